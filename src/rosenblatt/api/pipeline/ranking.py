"""How well scores put each class's rows above the others: AUC, and the curves behind it."""

from collections.abc import Iterator

import numpy as np

from rosenblatt.core.arrays import Array

MAX_CURVES, POINTS = 12, 100


def _leads(scores: Array) -> Iterator[tuple[int, Array]]:
    """By how much each class's score is above the best of the others. Of two, the positive's."""
    if scores.shape[1] == 1:
        yield 1, scores[:, 0]
        return
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T.copy()
    for k, own in enumerate(scores.T):
        yield k, own - np.where(own == best, second, best)


def ranking(scores: Array, truth: Array, weights: Array) -> tuple[float | None, Array | None]:
    """The mean AUC of each class against the rest, and `Score.curves`."""
    if len(present := np.unique(truth)) < 2:
        return None, None
    areas, curves = [], []
    for k, column in _leads(scores):
        curve = np.zeros((3, 1))
        if k in present:
            curve = _roc(column, truth == k, weights)
            areas.append(np.trapezoid(np.append(0, curve[1]), np.append(0, curve[2])))
        if scores.shape[1] <= MAX_CURVES:
            curves.append(_thinned(curve))
    return float(np.mean(areas)), np.array(curves) if curves else None


def _roc(scores: Array, own: Array, weights: Array) -> Array:
    order = np.argsort(-scores, kind="stable")
    scores, own, weights = scores[order], own[order], weights[order]
    last_of_ties = np.append(scores[1:] != scores[:-1], True)
    caught, alarms = np.cumsum(weights * own), np.cumsum(weights * ~own)
    return np.array([scores, caught / caught[-1], alarms / alarms[-1]])[:, last_of_ties]


def _thinned(curve: Array) -> Array:
    """The first point to reach each hundredth of either share."""
    marks = np.arange(POINTS + 1) / POINTS
    chosen = np.sort(np.ravel([np.searchsorted(shares, marks) for shares in curve[1:]]))
    return curve[:, chosen.clip(max=curve.shape[1] - 1)]
