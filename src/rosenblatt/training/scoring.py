"""How a model does on labelled rows."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from rosenblatt.core.errors import DataError, TitleError
from rosenblatt.core.labels import Label
from rosenblatt.core.messages import counted, listed, log, quoted
from rosenblatt.core.places import Occurrences
from rosenblatt.core.warnings import warn
from rosenblatt.features.classes import UNKNOWN, require_few
from rosenblatt.io.options import Reading
from rosenblatt.io.spelling import key_of, tidy
from rosenblatt.training.metrics import Score, Tally, as_counts, tally_rows
from rosenblatt.training.model import Model


def score_test(model: Model, data: object, reading: Reading, weights: str | None) -> Score:
    """A test file has title lines of its own, so `skip` serves only if it is what they need."""
    try:
        return score_table(model, data, replace(reading, skip=None), weights)
    except TitleError as error:
        if error.skip != reading.skip:
            raise error.advising("if it is a title, remove it from this test file") from None
    return score_table(model, data, reading, weights)


def score_table(model: Model, data: object, reading: Reading, weights: str | None) -> Score:
    classes = model.target
    tally, unlabelled, start = Counter[Label](), Occurrences(), 0
    total: Tally | None = None
    unknown = defaultdict[str, float](float)
    for new, X in model.encode(data, reading, True, weights):
        table, part = new.table, new.part
        assert part.labels is not None
        truth = classes.encode(part.labels)
        rows = np.flatnonzero(truth >= 0)
        counts = np.bincount(truth[rows], minlength=len(classes.values))
        given = part.counts
        own = tally_rows(model.fit, X[rows], start + rows, truth[rows], counts, given[rows])
        for row in np.flatnonzero(truth == UNKNOWN):
            unknown[str(part.labels.levels[part.labels.codes[row]])] += given[row]
        total, start = total + own if total else own, start + len(part)
        tally += part.labels.tally()
        require_few(tally, f"of {table.name}")
        unlabelled += Occurrences.of(part.places[~part.labels.present])

    assert total
    known = listed(list(map(quoted, classes.spellings)))
    strangers = listed(list(map(quoted, unknown)), 5)
    if not total.confusion.any():
        found = f"it has {strangers}" if strangers else "it has no labels"
        raise DataError(f"no label in {table.name} is a training label: {found}, not {known}")
    if strangers:
        wrong = counted(sum(n for x, n in tally.items() if str(x) in unknown), "test row")
        warn(f"Counted as wrong {wrong} whose label is none of {known}: {strangers}.")
    if unlabelled.count:
        warn(f"Left out {counted(unlabelled.count, 'test row')} with no label: {unlabelled}.")
    spelt = {key_of(spelling): spelling for spelling in classes.spellings}
    respelt = [
        (x, spelt[key_of(x)]) for x in map(tidy, map(str, tally)) if spelt.get(key_of(x), x) != x
    ]
    if respelt:
        pairs = listed([f"{quoted(typed)} as {quoted(known)}" for typed, known in respelt], 5)
        log.info("Matched test labels despite case, spacing or a final full stop: %s.", pairs)
    sums = as_counts(np.array([*unknown.values()])).tolist()
    return replace(
        total.score(model.fit.calibration),
        strangers=dict(zip(unknown, sums, strict=True)),
        unlabelled=unlabelled.count,
    )
