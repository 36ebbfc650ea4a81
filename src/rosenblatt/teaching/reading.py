"""The caller's data and settings, as the exercise that `trace` solves and `mark` replays."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any, Literal

import numpy as np

from rosenblatt.core.arrays import Array, quiet_underflow
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.errors import DataError, require_choice
from rosenblatt.core.labels import Label, Sides, label_column
from rosenblatt.core.matrix import as_matrix
from rosenblatt.core.messages import listed, log, quoted
from rosenblatt.core.numbers import Number, as_printed, nearest_float
from rosenblatt.core.partitions import Memory
from rosenblatt.core.sample import Block, Sample
from rosenblatt.features.samples import read_sample, sides_of
from rosenblatt.io.options import Reading
from rosenblatt.io.spelling import key_of
from rosenblatt.rule.state import is_listed
from rosenblatt.separability.findings import QuickVerdict, Stepping
from rosenblatt.teaching.exercise import Exercise
from rosenblatt.teaching.options import TraceOptions, not_above_zero
from rosenblatt.teaching.setup import FEW_ROWS, JointSetup, Setup, TextbookKernel, converted

MAX_CLASSES = 100
MAX_KERNEL_ROWS = 2000


def exercise_of(
    X: object,
    y: object,
    reading: Reading,
    *,
    drop_incomplete: bool,
    exact: bool,
    positive: Label,
    multiclass: Literal["joint"] | None,
    classes: Iterable[Label] | None,
    **settings: Any,
) -> Exercise:
    require_choice("multiclass", multiclass or "joint", ("joint",))
    sample = read_sample(X, y, reading, drop_incomplete, lone=True)
    block, sides = sample.whole(), None
    if multiclass or classes is not None or (positive is None and len(sample.classes) > 2):
        if positive is not None:
            raise DataError("the joint rule has no positive class: give positive or the classes")
        names, numbers = _joint_classes(sample, classes)
        labels = np.array(numbers)[block.codes]
    else:
        sides = known_sides(sample, positive)
        names, labels = sides.pair, sample.signs(sides)[block.codes]
    if exact:
        numeric = "rate", "margin", "start", "gamma"
        settings |= {name: _as_decimals(settings[name]) for name in numeric}
    options = TraceOptions.checked(
        block.matrix.shape, 0 if sides else len(names), sample.origin.kept, **settings
    )

    number = Fraction if exact else nearest_float
    for name, value in ("the rate", options.rate), ("gamma", options.gamma):
        if not 0 < number(value) < math.inf:
            raise not_above_zero(name, value)
    if options.margin and not 0 < number(options.margin) < math.inf:
        raise DataError("the margin is outside the range of floats; use exact arithmetic")
    kernel = _kernel(options, sample.n_rows, exact, number(options.gamma))
    rows = block.matrix.decimals() if exact else block.matrix.floats().copy()
    start = np.array([number(x) for x in options.start])
    setup = (Setup if sides else JointSetup)(
        rows,
        labels,
        start if sides else start.reshape(len(names), -1),
        number(options.rate),
        options.form == "dual",
        options.intercept,
        {"mistake": 0, "positive": 1, "negative": -1}[options.ties],
        kernel,
        number(options.margin),
        options.order == "batch",
    )
    if exact:
        matrix = replace(as_matrix(rows), names=block.matrix.names)
    else:
        values = block.matrix.values  # Copied, since the caller may change X later.
        matrix = replace(block.matrix, values=rows if values.dtype == rows.dtype else values.copy())
    kept = replace(sample, blocks=Memory([Block(matrix, block.codes)]))
    verdict = partial(quick_verdict, kept, sides)
    return Exercise(setup, matrix, tuple(names), sample.origin, options, verdict)


def _as_decimals(setting: Any) -> Any:
    if is_listed(setting):
        return list(map(_as_decimals, setting))
    is_float = isinstance(setting, float | np.floating) and np.isfinite(setting)
    return as_printed(setting) if is_float else setting


def known_sides(sample: Sample, positive: Label) -> Sides:
    """As `sides_of`, and one class will do if its sign is known."""
    if len(sample.classes) != 1:
        return sides_of(sample, positive)
    label, key = sample.classes[0], key_of(sample.classes[0])
    if positive is None and key not in ("1", "-1"):
        where = label_column(sample.origin.label) if sample.origin.label else "y"
        raise DataError(
            f"{where} has only one class, {quoted(label)}, and its sign is not known; "
            "label it +1 or -1, or name the positive class with positive= (--positive)"
        )
    if key != key_of(1 if positive is None else positive):
        return Sides(1 if positive is None else positive, (label,))
    return Sides(label, (-1 if key == "1" else f"not {label}",))


def _joint_classes(
    sample: Sample, given: Iterable[Label] | None
) -> tuple[Sequence[Label], list[int]]:
    """The classes, and the place among them of each of the sample's."""
    names = list(
        sample.classes if given is None else given.split(",") if isinstance(given, str) else given
    )
    if not 2 <= len(names) <= MAX_CLASSES:
        raise DataError(
            f"the joint rule takes 2 to {MAX_CLASSES} classes, not {len(names):,}; name them with "
            "classes= (--classes), set one against the rest with positive= (--positive), or see "
            "--label"
        )
    if given is None:
        log.info("There are %d classes, so this is the joint rule. See --positive.", len(names))
        return names, list(range(len(names)))
    if len(keys := {key_of(name): k for k, name in enumerate(names)}) < len(names):
        raise DataError(f"a class is named twice among {listed(names)}")
    if unknown := [x for x in sample.classes if key_of(x) not in keys]:
        raise DataError(f"the label {quoted(unknown[0])} is not among the classes, {listed(names)}")
    own = {key_of(x): x for x in sample.classes}
    return [own.get(key_of(x), x) for x in names], [keys[key_of(x)] for x in sample.classes]


def _kernel(options: TraceOptions, n: int, exact: bool, gamma: Number) -> TextbookKernel | None:
    if options.kernel == "linear":
        return None
    if exact and options.kernel == "rbf":
        raise DataError("the Gaussian kernel's values are not fractions, so it cannot be exact")
    if n > (most := FEW_ROWS if exact else MAX_KERNEL_ROWS):
        traced = "traced exactly" if exact else "traced"
        raise DataError(
            f"a kernel is {traced} on up to {most:,} rows, and there are {n:,}; for more, use train"
        )
    assert isinstance(gamma, float | Fraction)
    return TextbookKernel(options.kernel, gamma, options.degree)


QUICK_SECONDS = 1.0
QUICK_PRODUCTS = 200_000
"""So many can be made in fractions in about that time."""


@quiet_underflow
def quick_verdict(sample: Sample, sides: Sides | None, setup: Setup, last: Array) -> QuickVerdict:
    """`last` is the state in which a run ended."""
    if setup.planar and sides:
        return _of_hyperplanes(sample, sides, setup)
    if found := _shown_by(last, setup):
        return found
    return _of_classes(sample, setup) if setup.joint else QuickVerdict("undecided")


def _of_hyperplanes(sample: Sample, sides: Sides, setup: Setup) -> QuickVerdict:
    from rosenblatt.separability.analyses import bound_of
    from rosenblatt.separability.check import verdict_on
    from rosenblatt.solver.oracle import Problem

    problem = Problem(sample, sides, setup.intercept)
    verdict = verdict_on(problem, Deadline(QUICK_SECONDS))
    if verdict.status == "separable":
        with suppress(TimeoutError):
            oracle = problem.oracle(Deadline(QUICK_SECONDS))
            return QuickVerdict("separable", bound_of(oracle, _stepping(setup)))
    return QuickVerdict(verdict.status, None, verdict.cited or (), verdict.multipliers or ())


def _of_classes(sample: Sample, setup: Setup) -> QuickVerdict:
    from rosenblatt.separability.joint import Contest, decide_jointly

    if len(sample.classes) > 1:
        with suppress(TimeoutError):
            proof = decide_jointly(sample, setup.intercept, Deadline(QUICK_SECONDS))
            if not isinstance(proof, Contest):
                return QuickVerdict("separable")
            rivals = [int(setup.y[sample.members[k][0]]) for k in proof.rivals]
            return QuickVerdict("inseparable", None, proof.rows, proof.multipliers, rivals)
    return QuickVerdict("undecided")


def _shown_by(last: Array, setup: Setup) -> QuickVerdict | None:
    """Novikoff's proof holds for any solution, so one that was found gives a bound."""
    from rosenblatt.separability.analyses import novikoff

    cost = setup.X.size * (len(last) if setup.joint else len(setup.y))
    if cost > QUICK_PRODUCTS or (setup.kernel and setup.kernel.name == "rbf"):
        return None
    exact, state = setup.converted(Fraction), converted(last, Fraction)
    if (least := exact.margins(exact.scores(state)).min()) <= 0:
        return None
    if setup.joint:  # Kesler's rows hold x twice.
        radius, norm = 2 * ((exact.X**2).sum(axis=1).max() + setup.intercept), np.sum(state**2)
    else:
        radius = exact.whole_gram.diagonal().max() + setup.intercept
        norm = state[:-1] @ exact.whole_gram @ state[:-1] + state[-1] ** 2
    bound = novikoff(radius, least**2 / norm, _stepping(setup), setup.intercept)
    return QuickVerdict("separable", bound)


def _stepping(setup: Setup) -> Stepping:
    rows_at_once = len(setup.y) if setup.batch else 1
    return Stepping(setup.rate, setup.start.ravel().tolist(), setup.margin, rows_at_once)
