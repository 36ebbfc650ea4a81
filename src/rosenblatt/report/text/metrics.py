"""A model's metrics as text, for the command and the page."""

import numpy as np

from rosenblatt.core.files import Json
from rosenblatt.core.language import phrase
from rosenblatt.core.numerals import number
from rosenblatt.report.wording import short
from rosenblatt.training.model import Model

CLASS_HEAD = [phrase("class"), phrase("rows"), phrase("precision"), phrase("recall")]
SUSPECT_HEAD = [phrase("where"), phrase("label"), phrase("rival"), phrase("lead")]


def percent(share: float | None, places: int = 1) -> str:
    """Never rounded up to 100%."""
    if share is None:
        return "–"
    return "100%" if share == 1 else f"{min(share, 1 - 0.1 ** (places + 2)):.{places}%}"


def headline(metrics: Json, places: int = 1) -> dict[str, str]:
    """The main measures by name, with their spread if they are from folds."""
    found, spread = {}, metrics.get("spread", {})
    for key, name in (
        ("accuracy", phrase("accuracy")),
        ("balanced_accuracy", phrase("balanced accuracy")),
    ):
        found[name] = _with_spread(metrics[key], spread.get(key), places)
    for key, name in ("auc", "AUC"), ("brier", phrase("Brier score")):
        if (value := metrics[key]) is not None:
            digits = places + 2
            shown = f"{min(value, 1 - 0.1**digits) if value < 1 else value:.{digits}f}"
            found[name] = shown + (
                "" if spread.get(key) is None else f" ± {spread[key]:.{digits}f}"
            )
    return found


def _with_spread(share: float | None, spread: float | None, places: int = 1) -> str:
    return percent(share, places) + ("" if spread is None else f" ± {100 * spread:.{places}f}")


def class_rows(model: Model, most: int) -> list[list[str]]:
    """In order. If there are too many, those with the lowest recall."""
    metrics, names = model.metrics, model.coder.classes.spellings
    recall, totals = np.array(metrics["recall"], float), model.record.judged.totals
    spread = metrics.get("spread") or dict.fromkeys(CLASS_HEAD[2:], [None] * len(names))
    return [
        [short(names[k], 24), f"{totals[k]:,}"]
        + [_with_spread(metrics[key][k], spread[key][k]) for key in CLASS_HEAD[2:]]
        for k in np.sort(np.argsort(recall, kind="stable")[:most])
    ]


def suspect_rows(model: Model, count: int) -> list[list[str]]:
    names = [short(name, 24) for name in model.coder.classes.spellings]
    found = model.record.suspects(count).to_dicts(names)
    return [[x["place"], x["label"], x["rival"], number(x["lead"], 3)] for x in found]
