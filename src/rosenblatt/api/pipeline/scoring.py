"""How a model does on labelled rows."""

from collections import Counter
from dataclasses import replace

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError, TitleError
from rosenblatt.core.labels import Label, Labels
from rosenblatt.core.messages import counted, listed, log, quoted, warn
from rosenblatt.core.places import Occurrences
from rosenblatt.features.columns.classes import UNKNOWN, Classes, key_of, require_few
from rosenblatt.io.reading import Reading
from rosenblatt.results.model import Model, Score


def confusion(truth: Array, chosen: Array, n_classes: int) -> Array:
    cells = truth.astype(int) * n_classes + chosen
    return np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)


def score_rows(labels: Labels, chosen: Array, classes: Classes) -> Score:
    truth = classes.encode(labels)
    strangers = Counter({str(x): n for x, n in labels[truth == UNKNOWN].tally().items()})
    return Score(confusion(truth[truth >= 0], chosen[truth >= 0], len(classes.values)), strangers)


def score_test(model: Model, data: object, reading: Reading) -> Score:
    """A test file has title lines of its own, so `skip` serves only if it is what they need."""
    try:
        return score_table(model, data, replace(reading, skip=None))
    except TitleError as error:
        if error.skip != reading.skip:
            raise error.advising("if it is a title, remove it from this test file") from None
    return score_table(model, data, reading)


def score_table(model: Model, data: object, reading: Reading) -> Score:
    classes = model.coder.classes
    score, tally, unlabelled = Score(0 * model.confusion), Counter[Label](), Occurrences()
    for new, X in model.coder.encode(data, reading, labelled=True):
        table, part = new.table, new.part
        assert part.labels is not None
        score += score_rows(part.labels, model.fit.choose(X), classes)
        tally += part.labels.tally()
        require_few(tally, f"of {table.name}")
        unlabelled += Occurrences.of(part.places[~part.labels.present])

    known = listed(list(map(quoted, classes.spellings)))
    strangers = listed(list(map(quoted, score.strangers)), 5)
    if not score.confusion.any():
        found = f"it has {strangers}" if strangers else "it has no labels"
        raise DataError(f"no label in {table.name} is a training label: {found}, not {known}")
    if strangers:
        rows = counted(score.strangers.total(), "test row")
        warn(f"Counted as wrong {rows} whose label is none of {known}: {strangers}.")
    if unlabelled.count:
        warn(f"Left out {counted(unlabelled.count, 'test row')} with no label: {unlabelled}.")
    own = {key_of(spelling): spelling for spelling in classes.spellings}
    respelt = [(x, own[key_of(x)]) for x in map(str, tally) if own.get(key_of(x), x) != x]
    if respelt:
        pairs = listed([f"{quoted(typed)} as {quoted(known)}" for typed, known in respelt], 5)
        log.info("Matched test labels despite case, spacing or a final full stop: %s.", pairs)
    return score
