"""Rows drawn so that every class gives its share. A draw depends on their order and a seed."""

from collections.abc import Callable

import numpy as np

from rosenblatt.core.arrays import Array

STRETCH = 2**20
"""Rows are drawn from so many at a time, which bounds the memory that the draws take."""


def set_aside(classes: Array, share: float, seed: int) -> Array:
    """Whether each row is taken. One is, whenever the share comes due."""

    def due(line: Array) -> Array:
        return np.asarray(np.floor((line + 1) * share + 0.5) > np.floor(line * share + 0.5))

    return _by_place_in_line(classes, seed, due) > 0


def dealt(classes: Array, count: int, seed: int) -> Array:
    """The number of each row's fold."""
    return _by_place_in_line(classes, seed, lambda line: line % count)


def _by_place_in_line(classes: Array, seed: int, choose: Callable[[Array], Array]) -> Array:
    """Stand the rows in a line, class after class. One of a negative class stays out, with -1."""
    chosen, n_classes = np.full(len(classes), -1, np.int8), int(classes.max(initial=0)) + 1
    starts = range(0, len(classes), STRETCH)
    stretches = [classes[start : start + STRETCH] for start in starts]
    counts = [np.bincount(some[some >= 0], minlength=n_classes) for some in stretches]
    totals = np.sum(counts, axis=0)
    before = np.cumsum(totals) - totals
    for k, (start, some, count) in enumerate(zip(starts, stretches, counts, strict=True)):
        order = np.lexsort((np.random.PCG64([seed, k]).random_raw(len(some)), some))
        order = order[some[order] >= 0]
        line = np.arange(len(order)) + np.repeat(before - (np.cumsum(count) - count), count)
        chosen[start + order] = choose(line)
        before += count
    return chosen
