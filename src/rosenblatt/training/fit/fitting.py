"""The one fit, behind `train` and the estimators, in memory, from a disk or on a cluster."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import DTypeLike

from rosenblatt.core.arrays import Array, dense, quiet_underflow
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import Label
from rosenblatt.core.messages import listed
from rosenblatt.core.partitions import Parts, Spool
from rosenblatt.core.strata import set_aside
from rosenblatt.rule.classifiers import Classifier, Linear, Voted
from rosenblatt.rule.settings import ClassWeight, Settings
from rosenblatt.rule.state import Learner, Rule, Scale, Size
from rosenblatt.rule.sweep import MISTAKES
from rosenblatt.training.fit.examples import Examples
from rosenblatt.training.fit.fading import fading_sweep
from rosenblatt.training.fit.fitted import Fit, StopReason
from rosenblatt.training.fit.keep import KEEP, Keep, Replay, require_short_log
from rosenblatt.training.fit.kernels import fit_kernel
from rosenblatt.training.fit.partitioned import (
    Mixed,
    Partitioned,
    Streamed,
    is_skewed,
    join,
    look_alike,
    split,
)
from rosenblatt.training.fit.stopping import make_passes, summarise


@dataclass(frozen=True)
class TrainingSet:
    parts: Parts[Examples]
    classes: Sequence[Label]
    width: int
    dtype: DTypeLike

    def can_memorise(self, n_rows: int) -> bool:
        """Whether a hyperplane is likely to fit random labels, by Cover's counting theorem."""
        return n_rows <= 2 * (self.width + 1)


@quiet_underflow
def fit(data: TrainingSet, settings: Settings, start: Fit | Linear | None = None) -> Fit:
    """Learn from zero, from given weights, or on from an earlier fit. `start` is not changed."""
    keep, parts = KEEP[settings.keep], data.parts
    if settings.class_weight is not None:
        by_class = class_weights(settings.class_weight, data.classes, parts)
        parts = parts.map(Examples.weighted, by_class)
    resumed = _resumed(start, settings)
    scale = _scale_so_far(resumed, settings)
    if settings.margin:
        importance = sum(parts.gather(Examples.mean_importance), scale.importance)
        scale = replace(scale, importance=importance)
        parts = parts if importance.mean == 1 else parts.map(Examples.relative_to, importance.mean)
    validation = None
    if settings.validation is not None:
        validation = Validation(parts, settings.validation, settings.seed)
        parts = validation.training
    rows = _arranged(parts, len(data.classes), keep, settings)
    if settings.kernel:
        assert isinstance(rows, Examples)
        return fit_kernel(rows, len(data.classes), settings.kernel, keep, settings)

    learner = resumed.copy(data.dtype) if resumed else _begun(data, keep, settings, start)
    earlier = start.classifier if resumed and isinstance(start, Fit) else None
    if (factor := _set_rule(learner, rows, scale, settings)) < 1:
        learner.shrink(factor)
        earlier = earlier.times(factor) if isinstance(earlier, Voted) else earlier
    before = learner.copy() if keep.replay else learner
    log: list[Array] = []

    def some_passes(active: Array, most: int, mistakes: float) -> Array:
        if not isinstance(rows, Examples):
            return rows.sweep(learner, active, settings)[None]
        if settings.partial and settings.half_life:
            return fading_sweep(rows, learner, active, settings, settings.half_life)[None]
        if keep.replay:
            tally = rows.sweep(learner, active, settings, log)
            require_short_log(log)
            return tally[None]
        return rows.sweeps(learner, active, settings, most, mistakes)

    def errors(active: Array) -> dict[int, float]:
        assert validation
        weights = keep.weights(learner)
        return {k: validation.error(weights, None if learner.joint else k) for k in active.tolist()}

    # A round on a cluster learns too little for the early stop to suit.
    memorises = (settings.pliant or data.can_memorise(rows.n_rows)) and not rows.overhead
    reasons, tallies = make_passes(
        some_passes,
        learner.n_machines,
        rows.n_rows,
        settings,
        rows.overhead,
        memorises,
        errors if validation else None,
        rows.column_sums,
    )
    learner.penalty = None
    _require_no_underflow(parts, learner)

    # The weights can be right on every row although the margin still asked for updates.
    nearly_right = tallies[-1, MISTAKES] <= 10 * learner.n_machines + rows.n_rows / 100
    kept: Classifier = _kept(rows, learner, keep, settings, reasons, nearly_right)
    if keep.replay:
        assert isinstance(rows, Examples)
        kept = keep.replay(Replay(rows, np.concatenate(log), before, learner, earlier))
    return Fit(kept, summarise(reasons, tallies), learner)


def _arranged(
    parts: Parts[Examples], n_classes: int, keep: Keep, settings: Settings
) -> Examples | Streamed | Mixed:
    """The rows, ready for passes in the way that suits where they are."""
    needs_all = "a kernel" if settings.kernel else keep.replay and f"keep={settings.keep!r}"
    if parts.remote and needs_all:
        raise DataError(f"{needs_all} needs all the rows in one machine's memory")
    if not (n_rows := count_rows(parts)):
        raise DataError("every sample weight is zero, so there is nothing to learn from")
    if parts.remote:
        return Mixed(parts.deal(split, join) if is_skewed(parts, n_classes) else parts, n_rows)
    if isinstance(parts, Spool) and parts.spilled and not needs_all:
        uneven = settings.shuffle and (is_skewed(parts, n_classes) or not look_alike(parts))
        return Streamed(parts.deal(split, join) if uneven else parts, n_rows)
    return join(list(parts))


def count_rows(parts: Parts[Examples]) -> int:
    return sum(parts.gather(_count))


def _count(part: Examples) -> int:
    return part.n_rows


def _resumed(start: Fit | Linear | None, settings: Settings) -> Learner | None:
    """Under another rule, only the weights carry over."""
    learner = start.to_resume() if isinstance(start, Fit) else None
    return learner if learner and learner.manner == settings.manner else None


def _begun(
    data: TrainingSet, keep: Keep, settings: Settings, start: Fit | Linear | None
) -> Learner:
    given = start.weights if isinstance(start, Fit) else start
    given = given or Linear.zeros(len(data.classes), data.width, data.dtype)
    weights = Linear(dense(given.w).astype(data.dtype, copy=False), given.b)
    return Learner.start(Rule(1.0, 0.0, 1.0), weights, keep.averages, settings)


def _scale_so_far(learner: Learner | None, settings: Settings) -> Scale:
    """A batch adds to what is known of the units. The whole of the data sets them anew."""
    if not (learner and learner.scale and settings.margin):
        return Scale()
    return learner.scale if settings.partial else Scale(largest=learner.scale.largest)


def _set_rule(
    learner: Learner, rows: Examples | Partitioned, scale: Scale, settings: Settings
) -> float:
    """Put the margin and the bias in the rows' own units, and return a factor for the weights."""
    rate = float(settings.rate)
    if not settings.margin:  # The classic rule
        learner.scale = None
        learner.rule = Rule(rate, 0.0, float(settings.intercept))
        return 1.0
    size = scale.size.then(Size.of(rows.n_rows, *rows.sample()))
    gain = size.gain(settings.intercept)
    learner.rule = Rule(rate, float(settings.margin * rate * gain), size.value * settings.intercept)
    learner.scale, factor = replace(scale, size=size).fitted_to(gain)
    return factor


def _require_no_underflow(parts: Parts[Examples], learner: Learner) -> None:
    """A product too small for its type becomes 0 in silence. Small weights are the cheap sign."""
    w = learner.state.w
    largest = float(abs(w).max(initial=0))
    least = math.sqrt(np.finfo(w.dtype).tiny)
    if 0 < largest < least * max(1, learner.rule.rate):
        peak = max(parts.gather(Examples.peak))
        if peak and (largest / least) * (peak / least) < 1:
            raise DataError(
                f"the values are at most {peak:.3g}, so small that the scores fall below the range "
                f"of {w.dtype}; rescale the data, for example with StandardScaler"
            )


def _kept(
    rows: Examples | Partitioned,
    learner: Learner,
    keep: Keep,
    settings: Settings,
    reasons: list[StopReason],
    nearly_right: bool,
) -> Linear:
    """The weights to keep. A machine that gets every row right is marked as converged."""
    with np.errstate(all="ignore"):
        kept, (w, b, *_) = keep.weights(learner), learner.state
    if not (np.isfinite(kept.w).all() and np.isfinite(kept.b).all()):
        raise DataError("the weights overflowed the range of floats; rescale the data")
    if keep.yields_to_last and settings.penalty and settings.penalty.l1:
        kept.w[w == 0] = 0  # The average would remember every weight that the penalty has removed.
    differ = not (np.array_equal(kept.w, w) and np.array_equal(kept.b, b))
    for k, reason in enumerate(reasons):
        machine, span = None if learner.joint else k, learner.span(k)
        converged = reason == "converged"
        if differ and (nearly_right or converged) and rows.separated_by(kept.w, kept.b, machine):
            reasons[k] = "converged"
        elif converged or (nearly_right and rows.separated_by(w, b, machine)):
            reasons[k] = "converged"
            if keep.yields_to_last and not settings.partial:  # One batch is not the data.
                kept.w[span], kept.b[span] = w[span], b[span]
    return kept


def as_weights(given: object, count: int, name: str) -> Array:
    try:
        weights = np.asarray(given, float)
    except (TypeError, ValueError):
        raise DataError(f"{name} must be numbers") from None
    if weights.shape not in ((), (count,)):
        raise DataError(f"{name} must have the shape ({count},), not {weights.shape}")
    if not np.all((weights >= 0) & (weights < np.inf)):
        raise DataError(f"{name} must be finite, and not negative")
    return np.broadcast_to(weights, count)


def class_weights(given: ClassWeight, classes: Sequence[Label], parts: Parts[Examples]) -> Array:
    if isinstance(given, str) and given == "balanced":
        totals = np.sum(list(parts.gather(Examples.class_totals, len(classes))), axis=0)
        return np.asarray(totals.sum() / (len(classes) * np.where(totals, totals, 1)))
    if not isinstance(given, Mapping):
        raise DataError(f"class_weight must be None, 'balanced' or a dict, not {given!r}")
    strangers = [repr(label) for label in given if label not in classes]
    if strangers and any(label not in given for label in classes):
        raise DataError(
            f"class_weight names {listed(strangers)}, but the classes are "
            f"{listed(list(map(repr, classes)))}"
        )
    return as_weights([given.get(label, 1) for label in classes], len(classes), "class_weight")


class Validation:
    """Both sides share the rows, and each gives the other's no importance."""

    def __init__(self, parts: Parts[Examples], share: float, seed: int) -> None:
        self.training, self._held = (parts.map(_side, share, seed, held) for held in (False, True))
        left, self._total = (sum(x.gather(_total)) for x in (self.training, self._held))
        if not (left and self._total):
            raise DataError(
                f"a validation_fraction of {share} leaves no rows on one side; "
                "change it, or turn off early_stopping"
            )

    def error(self, weights: Linear, machine: int | None) -> float:
        """The share of the rows that are wrong, by importance."""
        errors = self._held.gather(Examples.errors, weights.w, weights.b, machine, np.inf)
        return sum(errors) / self._total


def _side(part: Examples, share: float, seed: int, held: bool) -> Examples:
    given: Array = part.importance if len(part.importance) else np.ones(len(part.labels))
    taken = set_aside(np.where(given > 0, part.labels.astype(np.int16), -1), share, seed)
    return replace(part, importance=given * (taken == held))


def _total(part: Examples) -> float:
    return float(part.importance.sum())
