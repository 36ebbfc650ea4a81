"""A `Fit`, to and from an archive. Models and estimators are both saved through it."""

import math
import sys
from collections.abc import Mapping
from dataclasses import asdict, astuple
from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import Struct

from rosenblatt.rule.classifiers import Classifier, Dual, Kernel, Linear, Voted
from rosenblatt.rule.settings import KeepName, KernelName, Multiclass
from rosenblatt.rule.state import Learner, Rule, Scale, State, Units
from rosenblatt.training.fit.calibration import Calibration
from rosenblatt.training.fit.fitted import Fit, History, StopReason
from rosenblatt.training.storage.archive import Archive, require


class _Kernel(Struct):
    name: KernelName | Literal["precomputed"]
    gamma: float
    degree: int
    coef0: float


class _Classifier(Struct):
    type: Literal["linear", "voted", "dual"]
    joint: bool = False
    kernel: _Kernel | None = None


class _Learner(Struct):
    rule: tuple[Annotated[float, msgspec.Meta(gt=0)], float, float]
    joint: bool
    passes: Annotated[int, msgspec.Meta(ge=0, le=2**62)]
    manner: tuple[KeepName, Multiclass, int | float, bool | int]
    scale: Scale | None = None


class _Fit(Struct):
    stop_reason: StopReason
    classifier: _Classifier
    learner: _Learner | None = None
    slope: Annotated[float, msgspec.Meta(ge=0, le=sys.float_info.max)] | None = None


def put_fit(archive: Archive, fitted: Fit, description: Mapping[str, object]) -> None:
    """`description` is what the model or the estimator adds to the metadata."""
    history, kept = fitted.history, fitted.classifier
    archive.meta["stop_reason"] = history.stop_reason
    archive.put(mistakes=history.mistakes, updates=history.updates, loss=history.loss)
    if isinstance(kept, Linear):
        archive.meta["classifier"] = {"type": "linear"}
        archive.put(w=kept.w, b=kept.b)
    elif isinstance(kept, Voted):
        archive.meta["classifier"] = {"type": "voted", "joint": kept.joint}
        archive.put(w=kept.start.w, b=kept.start.b, support=kept.support, log=kept.log)
        archive.put(steps=kept.steps, bias_steps=kept.bias_steps, visits=kept.visits)
    else:
        archive.meta["classifier"] = {"type": "dual", "kernel": asdict(kept.kernel)}
        archive.put(w=kept.coefficients, b=kept.b, support=kept.support, rows=kept.support_rows)
    if fitted.calibration:
        archive.meta["slope"] = fitted.calibration.slope
        archive.put(offsets=fitted.calibration.offsets)
    archive.meta |= description
    if learner := fitted.to_resume():
        keys = "joint", "passes", "manner"
        scale = {"scale": asdict(learner.scale)} if learner.scale else {}
        archive.meta["learner"] = (
            {"rule": learner.rule[:3]} | {key: getattr(learner, key) for key in keys} | scale
        )
        archive.put(**{f"learner.{key}": array for key, array in learner.state._asdict().items()})
        if learner.units:
            archive.put(**{f"learner.{key}": x for key, x in learner.units._asdict().items()})


def get_fit(archive: Archive, n_classes: int, width: int) -> Fit:
    require(n_classes >= 2, "too few classes")
    meta, k = archive.read(_Fit), 1 if n_classes == 2 else n_classes
    mistakes = archive.get("mistakes", "iu", None)
    require(len(mistakes), "no history")
    updates, loss = (
        archive.get("updates", "iu", len(mistakes)),
        archive.get("loss", "f", len(mistakes)),
    )
    return Fit(
        _classifier(archive, meta.classifier, k, width),
        History(meta.stop_reason, mistakes, updates, loss),
        _learner(archive, meta.learner, k, width) if meta.learner else None,
        calibration=None
        if meta.slope is None
        else Calibration(meta.slope, archive.get("offsets", "f", n_classes)),
    )


def _classifier(archive: Archive, meta: _Classifier, k: int, width: int) -> Classifier:
    b = archive.get("b", "f", k)
    if meta.type == "dual" and meta.kernel:
        kernel = Kernel(*msgspec.structs.astuple(meta.kernel))
        precomputed = kernel.name == "precomputed"
        support = archive.get_rows("support", 0 if precomputed else width)
        rows = archive.get("rows", "iu", support.shape[0])
        require(not precomputed or rows.max(initial=0) < width, "bad kernel")
        return Dual(kernel, support, rows, archive.get("w", "f", k, len(rows)), b)
    if meta.type == "linear":
        w = archive.get_rows("w", width)
        require(w.shape[0] == k, "w is misshapen")
        return Linear(w, b)
    linear = Linear(archive.get("w", "f", k, width), b)
    support, log = archive.get_rows("support", width), archive.get("log", "iu", None, 3)
    steps, bias_steps = (archive.get(name, "f", len(log)) for name in ("steps", "bias_steps"))
    visits = archive.get("visits", "iu", k)
    require((log < [visits.max(), support.shape[0], k]).all() and visits.all(), "bad vote")
    return Voted(linear, support, log, steps, bias_steps, visits, meta.joint)


def _learner(archive: Archive, meta: _Learner, k: int, width: int) -> Learner:
    from rosenblatt.training.fit.keep import KEEP

    keep, multiclass, margin, intercept = meta.manner
    state = State(
        archive.get("learner.w", "f", k, width),
        archive.get("learner.b", "f", k).astype(float),
        archive.get("learner.visits", "iu", k).astype(np.int64),
        archive.get("learner.lag_w", "f", k, width * KEEP[keep].averages).astype(float),
        archive.get("learner.lag_b", "f", k).astype(float),
    )
    manner = keep, multiclass, margin, bool(intercept)
    if scale := meta.scale:
        numbers = *astuple(scale.importance), *astuple(scale.size), scale.largest
        require(all(0 <= x < math.inf for x in numbers) and scale.importance.mean, "a bad scale")
    units = None
    if "learner.centre" in archive.arrays:
        units = Units(*(archive.get(f"learner.{key}", "f", width) for key in Units._fields))
        require(units.scale.all(), "bad units")
    return Learner(Rule(*meta.rule), state, k > 1 and meta.joint, manner, meta.passes, scale, units)
