"""What each row's response means to a family, and which rows take part."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rosenblatt.core.arrays import Array, is_sparse
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import (
    Label,
    Sides,
    choose_sides,
    require_two_classes,
)
from rosenblatt.core.messages import listed, quoted
from rosenblatt.core.sample import Sample
from rosenblatt.core.warnings import warn
from rosenblatt.features.samples import named_class
from rosenblatt.features.weights import as_amounts, require_no_gaps, require_one_each
from rosenblatt.io.options import Names, flat_names
from rosenblatt.io.spelling import PLAIN, key_of
from rosenblatt.regression.design import Family

ABSENT = -1
_GROUPED = 'for grouped data, write the successes and failures, as in "dead + I(n - dead) ~ dose"'


@dataclass(frozen=True)
class Outcomes:
    family: Family
    codes: Array
    """As in `Regression.outcome`, for every row, and ABSENT for one that takes no part."""
    classes: Sequence[Label]
    spellings: Sequence[str]

    def among(self, present: Array) -> "Outcomes":
        return replace(self, codes=np.where(present, self.codes, ABSENT))


def spelled(sample: Sample, sides: Sides) -> tuple[str, str]:
    """The negative side and the positive one, as the source writes them."""
    words = dict(zip(sample.classes, sample.spellings, strict=True))
    positive = words[sides.positive]
    return words[sides.negative[0]] if len(sides.negative) == 1 else f"not {positive}", positive


def of_classes(
    sample: Sample, present: Array, family: Family | None, positive: Label, order: Names | None
) -> Outcomes:
    codes = sample.whole().codes
    seen = np.unique(codes[present]).tolist()
    classes = [sample.classes[k] for k in seen]
    require_two_classes(classes, "without the rows of weight 0, the label")
    shares = all(isinstance(x, float) and 0 <= x <= 1 for x in classes)
    if family is None and positive is None and len(seen) > 2:
        family = "multinomial"
        if shares:
            warn(f"The labels look like proportions, but each is taken as a class: {_GROUPED}.")
    if family in (None, "binomial"):
        if positive is None and len(seen) > 2:
            advice = (
                "name one with positive= (--positive), or choose the family multinomial, ordinal "
                "or poisson"
            )
            raise DataError(
                f"a binomial model has two classes, but the label has {len(seen):,} "
                f"({listed(classes)}); {_GROUPED if shares else advice}"
            )
        sides = _sides(sample, seen, positive, order)
        successes = (sample.signs(sides) > 0).astype(np.int8)[codes]
        return Outcomes("binomial", successes, sides.pair, spelled(sample, sides)).among(present)

    ranked = _ranked(sample, seen, order, family == "ordinal")
    places = np.full(len(sample.classes), ABSENT)
    places[ranked] = np.arange(len(ranked))
    classes, spellings = [sample.classes[k] for k in ranked], [sample.spellings[k] for k in ranked]
    return Outcomes(family, places[codes], classes, spellings).among(present)


def _sides(sample: Sample, seen: list[int], positive: Label, order: Names | None) -> Sides:
    """The event is the positive class of every other verb, unless the caller says otherwise."""
    classes = [sample.classes[k] for k in seen]
    if positive is not None:
        return choose_sides(classes, named_class(sample, positive))
    last = _ranked(sample, seen, order, needed=False)[-1]
    sides = choose_sides(classes, sample.last_of_two if order is None else sample.classes[last])
    if sample.origin.label_order and sides.positive != sample.classes[last]:
        event, other = quoted(spelled(sample, sides)[1]), quoted(sample.spellings[last])
        warn(
            f"The signs are for the chance of {event}, though the label's own order ends with "
            f"{other}; choose with positive= (--positive)."
        )
    return sides


def _ranked(sample: Sample, seen: list[int], order: Names | None, needed: bool) -> list[int]:
    """The classes in the order that is given or declared, or else that of their numbers."""
    words = [sample.spellings[k] for k in seen]
    given = order.split(",") if isinstance(order, str) else None if order is None else order
    stated = sample.origin.label_order if given is None else flat_names(given)
    if given is None and not {*map(key_of, words)} <= {*map(key_of, stated or ())}:
        stated = None  # The first file of a folder declared only some of them.
    if stated is not None:
        places = {key_of(label): k for k, label in enumerate(stated)}
        if given is not None and len(places) < len(stated):
            raise DataError("the order of the classes names one of them twice")
        if lacking := [quoted(word) for word in words if key_of(word) not in places]:
            raise DataError(f"the order of the classes leaves out {listed(lacking)}")
        return sorted(seen, key=lambda k: places[key_of(sample.spellings[k])])
    if not needed or not any(isinstance(sample.classes[k], str) for k in seen):
        return seen
    if not all(re.fullmatch(PLAIN, word) for word in words):
        raise DataError(
            f"an ordinal model needs the order of its classes, and {listed([*map(quoted, words)])} "
            "state none; list them from the lowest with order= (--order), or code them as numbers"
        )
    return sorted(seen, key=lambda k: float(sample.spellings[k]))


def of_counts(counts: Array, family: Family | None) -> Outcomes:
    """One column of counts, or the successes and the failures."""
    if counts.shape[1] == 1:
        return Outcomes("poisson", (counts[:, 0] > 0).astype(np.int8), (), ("0", "above 0"))
    if family not in (None, "binomial"):
        raise DataError(f"successes and failures make a binomial model, not a {family} one")
    codes = np.array([ABSENT, 1, 0, 2], np.int8)[(counts > 0) @ np.array([1, 2])]
    return Outcomes("binomial", codes, (), ("failures", "successes", "both"))


def counts_in(y: object, family: Family | None) -> Array | None:
    """The caller's y if it is not classes: a column of counts, or the successes and failures."""
    if getattr(y, "shape", ())[1:] != (2,):
        return as_amounts(y, "count")[:, None] if family == "poisson" else None
    columns = np.asarray(y.toarray() if is_sparse(y) else y).T
    counts = np.column_stack([as_amounts(column, "count") for column in columns])
    if np.isin(counts, (0, 1)).all() and (counts.sum(axis=1) == 1).all():
        raise DataError("y marks each of two classes in a column; give the event's column alone")
    return counts


def present_rows(weights: Array, n_rows: int, place: Callable[[int], str]) -> Array:
    require_one_each(weights, n_rows)
    require_no_gaps(weights, place)
    if not weights.any():
        raise DataError("every weight is 0, so there are no rows")
    return weights > 0
