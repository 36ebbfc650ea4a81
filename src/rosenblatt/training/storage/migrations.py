"""Bring the contents of an older model file up to the present format. Nothing else knows them."""

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.files import Json
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.schema import Schema
from rosenblatt.features.terms.base import Term
from rosenblatt.features.terms.levels import Levels
from rosenblatt.features.terms.numbers import Numbers
from rosenblatt.features.terms.words import Words
from rosenblatt.io.spelling import COMMON_MARKS
from rosenblatt.training.influence import Groups, Influence, pulls
from rosenblatt.training.storage.archive import Archive


def migrate(archive: Archive) -> None:
    meta: Json = archive.meta
    if meta["version"] >= 3:
        return
    if meta["kind"] == "Model":
        _list_the_terms(meta, archive.arrays)
        meta["schema"]["splitting"] = "ranges"
    if (learner := meta.get("learner")) and not learner.get("scale") and learner["manner"][2]:
        learner["scale"] = _scale_of_rule(learner, int(archive.arrays["learner.visits"].max()))


def _list_the_terms(meta: Json, arrays: dict[str, Array]) -> None:
    """Formats 1 and 2 held the numbers, then the levels, then the words."""
    schema, as_missing = meta["schema"], []
    if "marks" not in schema:  # Release 1 had these, and took them for missing in any category.
        schema["marks"] = {"listed": (as_missing := list(COMMON_MARKS))}
    numeric, categorical, text = (
        [column["name"] for column in schema["features"] if column["kind"] == kind]
        for kind in ("numeric", "categorical", "text")
    )
    terms: list[Json] = []
    scaling = {"centre": "centre", "scale": "scale"}
    if numeric:
        terms.append({"kind": "numbers", "columns": numeric, **scaling})
    if not schema["features"]:
        terms.append({"kind": "indices", "columns": [], "indices": "indices", **scaling})
    start = 0
    for column, levels in zip(categorical, meta["levels"], strict=True):
        name, count = f"shares.{start}", len(levels)
        if "shares" in arrays:
            arrays[name] = arrays["shares"][start : start + count]
        else:  # Release 1 saved none.
            arrays[name] = np.full(count, 1 / count)
        saved = {"levels": levels, "shares": name, "as_missing": as_missing}
        terms.append({"kind": "levels", "columns": [column], **saved})
        start += count
    if text:
        saved = {"words": meta["terms"], "idf": "rarity", "typical_idf": meta.get("typical_idf")}
        terms.append({"kind": "words", "columns": text, **saved})
    meta["encoder"] = terms


def _scale_of_rule(learner: Json, rows: int) -> Json:
    """Release 1 saved the rule of a learner with a margin, but not the units behind it."""
    rate, margin, value = learner["rule"]
    gain = margin / rate / learner["manner"][2]
    size = {"rows": rows, "row": gain - value, "value": value or 1.0} if gain > value else {}
    return {"importance": {"rows": rows}, "size": size, "largest": gain}


def estimated_influence(schema: Schema, encoder: Encoder[Term], w: Array) -> Influence:
    """For a file that does not record it: from each feature's spread, as if they were unrelated."""
    spreads, ranges = np.ones(encoder.width), np.zeros((0, 2))
    for term, span in encoder.placed():
        if isinstance(term, Levels):
            spreads[span] = np.sqrt(abs(term.shares * (1 - term.shares)))
        elif isinstance(term, Words):  # As in a text of 16 words and pairs
            spreads[span] = np.exp((1 - abs(term.idf)) / 2) / 4
        elif isinstance(term, Numbers):
            ranges = term.centre[:, None] + np.outer(term.scale, [-2, 2])
    moves = pulls(encoder, w) * spreads
    subjects, reasons = Groups.subjects(encoder, schema), Groups.reasons(encoder)
    columns = np.sqrt(np.bincount(subjects.of, np.mean(moves**2, axis=0)))
    moves = (np.vstack([-moves, moves]) if len(moves) == 1 else moves)[:, reasons.firsts]
    return Influence(columns, moves.max(axis=0), moves.argmax(axis=0), np.nan_to_num(ranges))
