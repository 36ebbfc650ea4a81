"""Classifiers and their histories, to and from an archive."""

from dataclasses import asdict

from rosenblatt.core.errors import DataError
from rosenblatt.learning.classifiers import Classifier, Dual, Kernel, Linear, Voted
from rosenblatt.learning.fitted import STOP_REASONS, History
from rosenblatt.learning.settings import KERNELS
from rosenblatt.storage.archive import Archive, require


def put_fit(archive: Archive, kept: Classifier, history: History) -> None:
    archive.meta["stop_reason"] = history.stop_reason
    archive.put(mistakes=history.mistakes, updates=history.updates, loss=history.loss)
    if isinstance(kept, Linear):
        archive.meta["classifier"] = {"type": "linear"}
        archive.put(w=kept.w, b=kept.b)
    elif isinstance(kept, Voted):
        archive.meta["classifier"] = {"type": "voted", "joint": kept.joint}
        archive.put(w=kept.start.w, b=kept.start.b, support=kept.support, log=kept.log)
        archive.put(steps=kept.steps, bias_steps=kept.bias_steps, visits=kept.visits)
    elif isinstance(kept, Dual):
        if callable(kept.kernel.name):
            raise DataError("a model file holds no code, so a callable kernel cannot be saved")
        archive.meta["classifier"] = {"type": "dual", "kernel": asdict(kept.kernel)}
        archive.put(w=kept.coefficients, b=kept.b, support=kept.support, rows=kept.support_rows)


def get_history(archive: Archive) -> History:
    mistakes = archive.get("mistakes", "iu", None)
    require(archive.meta["stop_reason"] in STOP_REASONS and len(mistakes), "no history")
    updates, loss = (
        archive.get("updates", "iu", len(mistakes)),
        archive.get("loss", "f", len(mistakes)),
    )
    return History(archive.meta["stop_reason"], mistakes, updates, loss)


def get_classifier(archive: Archive, n_classes: int, width: int) -> Classifier:
    require(n_classes >= 2, "too few classes")
    meta, k = archive.meta["classifier"], 1 if n_classes == 2 else n_classes
    b = archive.get("b", "f", k)
    if meta["type"] == "dual":
        given = meta["kernel"]
        kernel = Kernel(
            given["name"], float(given["gamma"]), int(given["degree"]), float(given["coef0"])
        )
        precomputed = kernel.name == "precomputed"
        support = archive.get_rows("support", 0 if precomputed else width)
        rows = archive.get("rows", "iu", support.shape[0])
        require(
            rows.max(initial=0) < width if precomputed else kernel.name in KERNELS, "bad kernel"
        )
        return Dual(kernel, support, rows, archive.get("w", "f", k, len(rows)), b)
    linear = Linear(archive.get("w", "f", k, width), b)
    if meta["type"] == "linear":
        return linear
    support, log = archive.get_rows("support", width), archive.get("log", "iu", None, 3)
    steps, bias_steps = (archive.get(name, "f", len(log)) for name in ("steps", "bias_steps"))
    visits = archive.get("visits", "iu", k)
    within = (log < [visits.max(), support.shape[0], k]).all()
    require(meta["type"] == "voted" and within and visits.all(), "bad vote")
    return Voted(linear, support, log, steps, bias_steps, visits, bool(meta["joint"]))
