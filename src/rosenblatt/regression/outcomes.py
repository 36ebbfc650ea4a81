"""What each row's response means to a family, and which rows take part."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from rosenblatt.core.arrays import Array, first_true, is_sparse
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import (
    Label,
    Sides,
    choose_sides,
    require_two_classes,
)
from rosenblatt.core.language import phrase
from rosenblatt.core.messages import counted, listed, quoted
from rosenblatt.core.numbers import number
from rosenblatt.core.sample import Origin, Sample
from rosenblatt.core.warnings import warn
from rosenblatt.features.samples import named_class, usual_positive
from rosenblatt.features.weights import as_amounts
from rosenblatt.io.options import Names, flat_names
from rosenblatt.io.spelling import PLAIN, key_of
from rosenblatt.regression.design import Design, Family, Regression

ABSENT = -1
WEIGHTLESS, UNEXPOSED = phrase("{n:,} of weight 0"), phrase("{n:,} with no exposure")


@dataclass(frozen=True)
class Outcomes:
    family: Family
    codes: Array
    """As in `Regression.outcome`, for every row, and ABSENT for one that takes no part."""
    classes: Sequence[Label]
    spellings: Sequence[str]
    absent: Mapping[str, int] = field(default_factory=dict)

    @property
    def rows(self) -> Array:
        """Those that take part."""
        if not len(rows := np.flatnonzero(self.codes != ABSENT)):
            raise DataError("no row has any weight, exposure, successes or failures")
        return rows

    def among(self, present: Array, reason: str = WEIGHTLESS) -> "Outcomes":
        codes = np.where(present, self.codes, ABSENT)
        count = int(np.sum(codes == ABSENT)) - sum(self.absent.values())
        return replace(self, codes=codes, absent=Counter(self.absent) + Counter({reason: count}))

    def with_offset(self, offset: Array, name: str, place: Callable[[int], str]) -> "Outcomes":
        """A finite offset has no bearing on separation. With no exposure, a mean is always 0."""
        unexposed = (offset == -np.inf) & (self.family == "poisson")
        if (row := first_true(unexposed & (self.codes == 1))) is not None:
            raise DataError(
                f"{place(row)}: the count is above 0, which it cannot be with no exposure, and "
                f"{quoted(name)} is -inf"
            )
        if (row := first_true(~np.isfinite(offset) & ~unexposed & (self.codes >= 0))) is not None:
            raise DataError(f"{place(row)}: {quoted(name)} is {offset[row]}, not a finite number")
        if count := int(np.sum(unexposed & (self.codes != ABSENT))):
            warn(
                f"Left out {counted(count, 'row')} with no exposure, where {quoted(name)} is -inf."
            )
        return self.among(~unexposed, UNEXPOSED)

    def regression(
        self,
        design: Design,
        origin: Origin,
        response: str | None,
        weighted: bool,
        groups: Mapping[str, Array],
        periods: Array | None,
    ) -> Regression:
        """The groups and the periods are those of all the design's rows."""
        if groups and self.family in ("multinomial", "ordinal"):
            terms = " + ".join(":".join(f"C({x})" for x in name.split(":")) for name in groups)
            raise DataError(
                f"the {self.family} family takes no fixed effects after the bar, as the binomial, "
                f"Poisson and Cox families do; write them among the terms, as {terms}, or for "
                "counts give family='poisson' (--family poisson)"
            )
        rows = self.rows
        model = Regression(
            design,
            self.family,
            rows,
            self.codes[rows],
            self.classes,
            self.spellings,
            origin,
            response,
            weighted,
            dict(self.absent),
            {name: codes[rows] for name, codes in groups.items()},
            None if periods is None else periods[rows],
        )
        if model.absorbs_intercept:
            return replace(model, design=replace(design, intercept=False))
        return model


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
    amounts = np.array([x for x in classes if isinstance(x, int | float)], float)
    look_like_proportions = len(amounts) == len(classes) and are_proportions(amounts)
    if look_like_proportions and may_be_proportions(family, positive, order):
        raise DataError(
            f"the labels look like proportions ({listed(classes, 4)}); give the number of trials "
            'with weights= (--weights), or write the successes and failures, as in "dead + '
            'I(n - dead) ~ dose". If they are classes, list them with order= (--order)'
        )
    if family is None and positive is None and len(seen) > 2:
        family = "multinomial"
    if family in (None, "binomial"):
        if positive is None and len(seen) > 2:
            raise DataError(
                f"a binomial model has two classes, but the label has {len(seen):,} "
                f"({listed(classes)}); name one with positive= (--positive), or choose the family "
                "multinomial, ordinal or poisson"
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
    sides = choose_sides(classes, usual_positive(sample) if order is None else sample.classes[last])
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


def as_periods(columns: Array, place: Callable[[int], str]) -> Array:
    """The start, the end and the event, from the columns of a Surv(). NaN is a missing cell."""
    *start, end, event = columns.T
    if (row := first_true(np.isinf(columns).sum(axis=1) > 0)) is not None:
        raise DataError(f"{place(row)}: a number is infinite")
    if (row := first_true(~np.isin(event, (0, 1)) & ~np.isnan(event))) is not None:
        raise DataError(
            f"{place(row)}: the event is {number(event[row])}, but it must be 1, or 0 for a "
            "censored time; put it last, and say which code it is, as in Surv(days, status == 2)"
        )
    if (row := first_true(end <= start[0] if start else end < 0)) is not None:
        cause = f"is not after the start, {number(start[0][row])}" if start else "is negative"
        raise DataError(f"{place(row)}: the time, {number(end[row])}, {cause}")
    return np.column_stack([*(start or [np.full(len(end), -np.inf)]), end, event])


def of_events(events: Array, present: Array) -> Outcomes:
    if not events[present].any():
        raise DataError("every time is censored, and a Cox model needs an event")
    return Outcomes("cox", events.astype(np.int8), (), ("censored", "event")).among(present)


def may_be_proportions(family: Family | None, positive: Label, order: Names | None) -> bool:
    """Whether nothing says that the response is classes, or of another family."""
    return family in (None, "binomial") and positive is None and order is None


def are_proportions(values: Array) -> bool:
    """Whether they lie from 0 to 1, and not only at the ends. NaN is a missing one."""
    return not np.any((values < 0) | (values > 1)) and bool(np.any((values > 0) & (values < 1)))


def split_proportions(values: Array) -> Array | None:
    """The shares of successes and of failures, if the values are proportions."""
    return np.column_stack([values, 1 - values]) if are_proportions(values) else None


def counts_in(y: object, family: Family | None, has_trials: bool) -> Array | None:
    """The caller's y if it is not classes: a column of counts, or the successes and failures."""
    if getattr(y, "shape", ())[1:] == (2,):
        columns = np.asarray(y.toarray() if is_sparse(y) else y).T
        counts = np.column_stack([as_amounts(column, "count") for column in columns])
        if np.isin(counts, (0, 1)).all() and (counts.sum(axis=1) == 1).all():
            raise DataError(
                "y marks each of two classes in a column; give the event's column alone"
            )
        return counts
    if family == "poisson":
        return as_amounts(y, "count")[:, None]
    if has_trials:
        with suppress(DataError):  # Words and negative numbers are no proportions.
            return split_proportions(as_amounts(y, "proportion"))
    return None
