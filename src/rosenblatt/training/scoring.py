"""How a model does on a table of test rows."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

import numpy as np

from rosenblatt.core.errors import DataError, TitleError
from rosenblatt.core.labels import Label
from rosenblatt.core.messages import counted, listed, log, quoted
from rosenblatt.core.places import Occurrences
from rosenblatt.core.warnings import warn
from rosenblatt.features.classes import UNKNOWN, Classes, require_few
from rosenblatt.features.excerpts import excerpt
from rosenblatt.features.fingerprints import fingerprints
from rosenblatt.io.options import Reading
from rosenblatt.io.spelling import key_of, tidy
from rosenblatt.training.judging import Judge, Judged
from rosenblatt.training.metrics import Score, as_counts
from rosenblatt.training.model import Model
from rosenblatt.training.repeats import Seen
from rosenblatt.training.resume import Earlier


@dataclass(frozen=True)
class Tester:
    model: Model
    earlier: Earlier | None
    seen: Seen
    weights: str | None
    """The name of the training table's column of weights."""

    def score(self, data: object, reading: Reading) -> Score:
        """A test file has title lines of its own, so `skip` serves only if they need it."""
        try:
            return self._score(data, replace(reading, skip=None))
        except TitleError as error:
            if error.skip != reading.skip:
                raise error.advising("if it is a title, remove it from this test file") from None
        return self._score(data, reading)

    def _score(self, data: object, reading: Reading) -> Score:
        model, classes = self.model, self.model.target
        judge = Judge(model.encoder, model.fit, classes, self.earlier)
        labels, unlabelled, start = Counter[Label](), Occurrences(), 0
        strangers, new_strangers = defaultdict[str, float](float), defaultdict[str, float](float)
        total: Judged | None = None
        for new in model.read(data, reading, True, self.weights):
            name, part = new.table.name, new.part
            assert part.labels is not None
            truth, weights = classes.encode(part.labels), part.counts
            rows, repeats = (
                np.flatnonzero(truth >= 0),
                self.seen.has(fingerprints(part, model.schema)),
            )
            sizes = np.bincount(truth[rows], minlength=len(classes.values))
            own = judge(excerpt(part, rows), start + rows, repeats[rows], sizes)
            total, start = total + own if total else own, start + len(part)
            labels += part.labels.tally()
            require_few(labels, f"of {name}")
            unlabelled += Occurrences.of(part.places[~part.labels.present])
            for row in np.flatnonzero(truth == UNKNOWN):
                strangers[label := str(part.labels.levels[part.labels.codes[row]])] += weights[row]
                if not repeats[row]:
                    new_strangers[label] += weights[row]

        assert total
        _report(name, labels, unlabelled, classes)
        score = _with(total.score(model.fit.calibration), strangers)
        return replace(
            score,
            unlabelled=unlabelled.count,
            others=score.others and _with(score.others, new_strangers),
            before=score.before and _with(score.before, strangers),
        )


def _with(score: Score, strangers: dict[str, float]) -> Score:
    sums = as_counts(np.array([*strangers.values()])).tolist()
    return replace(score, strangers=dict(zip(strangers, sums, strict=True)))


def _report(table: str, labels: Counter[Label], unlabelled: Occurrences, classes: Classes) -> None:
    unknown = Counter({x: n for x, n in labels.items() if classes.lookup(x) == UNKNOWN})
    known = listed(list(map(quoted, classes.spellings)))
    strangers = listed(list(map(quoted, unknown)), 5)
    if unknown == labels:
        found = f"it has {strangers}" if strangers else "it has no labels"
        raise DataError(f"no label in {table} is a training label: {found}, not {known}")
    if strangers:
        wrong = counted(unknown.total(), "test row")
        warn(f"Counted as wrong {wrong} whose label is none of {known}: {strangers}.")
    if unlabelled.count:
        warn(f"Left out {counted(unlabelled.count, 'test row')} with no label: {unlabelled}.")
    spelt = {key_of(spelling): spelling for spelling in classes.spellings}
    respelt = [
        (x, spelt[key_of(x)]) for x in map(tidy, map(str, labels)) if spelt.get(key_of(x), x) != x
    ]
    if respelt:
        pairs = listed([f"{quoted(typed)} as {quoted(known)}" for typed, known in respelt], 5)
        log.info("Matched test labels despite case, spacing or a final full stop: %s.", pairs)
