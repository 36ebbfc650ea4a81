"""The settings of a textbook run, checked, with their numbers as the caller gave them."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError, require_choice, require_whole
from rosenblatt.core.language import checked_language
from rosenblatt.core.numbers import Number, as_number
from rosenblatt.rule.settings import (
    FORMS,
    KERNELS,
    ORDERS,
    TIES,
    TRACE_KEEPS,
    Form,
    KernelName,
    Order,
    Ties,
    TraceKeep,
)
from rosenblatt.rule.state import given_start, is_listed
from rosenblatt.teaching.setup import MAX_DEGREE


@dataclass(frozen=True)
class TraceOptions:
    form: Form
    order: str
    """A name, or "repeated" if `listed` is every pass."""
    listed: Array
    lists_a_pass: bool
    """Whether `listed` names each row once, and so is the first pass."""
    rate: Number
    margin: Number
    start: Sequence[Number]
    """The weights and then the bias; under the joint rule, of each class in turn."""
    intercept: bool
    seed: int
    drawn: bool
    """Whether the seed was drawn afresh, and matters."""
    ties: Ties
    keep: TraceKeep
    kernel: KernelName
    degree: int
    gamma: Number
    max_passes: int | None
    max_updates: int | None
    first: int
    """The number that people give to the first row."""
    visits: bool
    """Whether a table has a line for each visit."""
    lang: str | None

    @classmethod
    def checked(
        cls,
        shape: tuple[int, int],
        n_joint: int = 0,
        kept: Array | None = None,
        *,
        form: Form,
        order: Order | Iterable[int],
        rate: Number,
        start: object,
        intercept: bool,
        seed: int | None,
        kernel: KernelName | None,
        degree: int,
        gamma: Number,
        from_one: bool,
        lang: str | None,
        margin: Number = 0,
        visits: bool = False,
        repeat: bool = False,
        ties: Ties = "mistake",
        keep: TraceKeep = "last",
        max_passes: int | None = None,
        max_updates: int | None = None,
    ) -> "TraceOptions":
        """`n_joint` is the number of classes, under the joint rule. `kept` is as in `Origin`."""
        require_choice("form", form, FORMS)
        require_choice("ties", ties, TIES)
        require_choice("keep", keep, TRACE_KEEPS)
        require_choice("kernel", kernel := kernel or "linear", KERNELS)
        require_whole("the degree", degree, 1)
        if degree > MAX_DEGREE:
            raise DataError(f"the degree can be at most {MAX_DEGREE}, not {degree}")
        for name, limit in ("max_passes", max_passes), ("max_updates", max_updates):
            if limit is not None:
                require_whole(name, limit, 1)
        form, fixed = form if kernel == "linear" else "dual", seed_or_fresh(seed)
        if n_joint and form == "dual":
            raise DataError(
                "the joint rule has only the primal form; for the dual form or a kernel, "
                "set one class against the rest with positive= (--positive)"
            )
        at_random = isinstance(start, str) and start == "random"
        size = shape[1], bool(intercept), n_joint
        begin = _random_start(fixed, *size) if at_random else given_start(start, *size)
        if form == "dual" and any(begin):
            raise DataError("the dual form starts from α = 0, so it takes no other start")
        name, listed = _order(order, shape[0], kept, int(bool(from_one)), repeat)
        return cls(
            form=form,
            order=name,
            listed=listed,
            lists_a_pass=_is_a_pass(listed, shape[0]),
            rate=_above_zero("the rate", rate),
            margin=_not_negative("the margin", margin),
            start=begin,
            intercept=bool(intercept),
            seed=fixed,
            drawn=seed is None and (at_random or name in ("random", "shuffle", "permuted")),
            ties=ties,
            keep=keep,
            kernel=kernel,
            degree=int(degree),
            gamma=_above_zero("gamma", gamma),
            max_passes=max_passes and int(max_passes),
            max_updates=max_updates and int(max_updates),
            first=int(bool(from_one)),
            visits=bool(visits),
            lang=checked_language(lang),
        )

    @property
    def restarts(self) -> bool:
        """Whether it begins again after each update, so that a pass is one update for each row."""
        return self.order in ("first", "random")

    @property
    def is_random(self) -> bool:
        """Whether each round has an order of its own, so that no cycle can be shown."""
        return self.order in ("random", "shuffle")

    @property
    def first_rows(self) -> Array:
        """Those that are visited once, before the passes begin."""
        return self.listed[:0] if self.lists_a_pass else self.listed

    @property
    def has_passes(self) -> bool:
        """Whether the whole run is made of passes, each of which visits every row once."""
        return not (self.restarts or len(self.first_rows))


def seed_or_fresh(seed: int | None) -> int:
    if seed is None:
        return random.SystemRandom().getrandbits(32)
    require_whole("the seed", seed, 0)
    return int(seed)


def not_above_zero(name: str, value: Number) -> DataError:
    return DataError(f"{name} must be a finite number above 0, not {value}")


def _above_zero(name: str, value: Number) -> Number:
    if (number := as_number(value, name)) <= 0:
        raise not_above_zero(name, value)
    return number


def _not_negative(name: str, value: Number) -> Number:
    if (number := as_number(value, name)) < 0:
        raise DataError(f"{name} must be a finite number of 0 or more, not {value}")
    return number


def _random_start(seed: int, width: int, intercept: bool, n_joint: int) -> list[Number]:
    draw = random.Random(seed).random  # Python promises this sequence for ever.
    used = ([True] * width + [intercept]) * (n_joint or 1)
    return [Fraction(round(200 * draw()) - 100, 100) * x for x in used]


def _order(
    order: Order | Iterable[int], n: int, kept: Array | None, first: int, repeat: bool
) -> tuple[str, Array]:
    if not is_listed(order):
        require_choice("order, unless it is a list of rows,", order, ORDERS)
        if repeat:
            raise DataError(
                "repeat needs an order that lists the rows; to repeat one that is drawn at random, "
                'use order="permuted"'
            )
        return str(order), np.empty(0, np.uint32)
    given, end = list(order), n if kept is None else int(kept[-1]) + 1
    for row in given:
        if not isinstance(row, int | np.integer) or not first <= row < end + first:
            is_one_past = row == end and not first
            raise DataError(
                f"the order names row {row}, but the rows run from {first} to {end - 1 + first}"
                + ("; to count from 1, see from_one (--from-one)" if is_one_past else "")
            )
    rows = np.array(given, int) - first
    if kept is not None:
        if len(absent := np.setdiff1d(rows, kept)):
            raise DataError(f"the order names row {absent[0] + first}, which was left out")
        rows = np.searchsorted(kept, rows)
    rows = rows.astype(np.uint32)
    if repeat and not _is_a_pass(rows, n):
        raise DataError(f"an order that is repeated must name each of the {n:,} rows once")
    return "repeated" if repeat else "cyclic", rows


def _is_a_pass(rows: Array, n: int) -> bool:
    return len(rows) == n == len(np.unique(rows))
