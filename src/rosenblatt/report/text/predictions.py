"""Predictions as CSV."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from rosenblatt.core.arrays import Array, Features
from rosenblatt.core.errors import DataError
from rosenblatt.features.coder import NewRows
from rosenblatt.features.inference import column_names
from rosenblatt.io.cells_ import as_text
from rosenblatt.io.names import find_columns
from rosenblatt.io.options import Names, flat_names
from rosenblatt.learning.calibration import Calibration
from rosenblatt.report.text.tables import as_csv
from rosenblatt.results.training.reasons import Explainer
from rosenblatt.training.fit.fitted import Fit


@dataclass(frozen=True)
class Answers:
    """What is written for each row."""

    labels: list[str]
    decide: Callable[[Array], Array]
    scores: bool
    calibration: Calibration | None
    explain: Explainer | None

    @property
    def header(self) -> list[str]:
        names = ["prediction"]
        for name, wanted in ("score", self.scores), ("probability", self.calibration):
            each = [name] if len(self.labels) == 2 else [f"{name} {x}" for x in self.labels]
            names += each * bool(wanted)
        return names + [
            f"{x} {k + 1}" for k in range(self._reasons) for x in ("feature", "contribution")
        ]

    @property
    def _reasons(self) -> int:
        return min(self.explain.count, len(self.explain.names)) if self.explain else 0

    def columns(self, X: Features, rows: slice, scores: Array) -> list[list[str]]:
        chosen, numbers = self.decide(scores), [*scores.T] * self.scores
        if self.calibration:
            numbers += [*self.calibration(scores).T[-scores.shape[1] :]]
        columns = [[self.labels[k] for k in chosen.tolist()]]
        columns += [[f"{x:.6g}" for x in column.tolist()] for column in numbers]
        reasons = self.explain(X[rows], chosen) if self.explain else []
        for k in range(self._reasons):
            columns.append([own[k][0] if k < len(own) else "" for own in reasons])
            columns.append([f"{own[k][1]:.6g}" if k < len(own) else "" for own in reasons])
        return columns


def predictions_csv(
    fitted: Fit, batches: Iterable[tuple[NewRows, Features]], answers: Answers, copy: Names
) -> Iterator[str]:
    lines, copied, header = [as_csv([[label]]) for label in answers.labels], None, answers.header
    for new, X in batches:
        if copied is None:
            copied, header = _header(new, copy, header)
            yield as_csv([header])
        for rows, scores in fitted.scored(X):
            if len(header) == 1:
                yield "".join(map(lines.__getitem__, answers.decide(scores).tolist()))
                continue
            columns = [as_text(new.batch.columns[j][rows]).to_pylist() for j in copied]
            yield as_csv(zip(*columns, *answers.columns(X, rows, scores), strict=True))


def _header(new: NewRows, copy: Names, added: list[str]) -> tuple[list[int], list[str]]:
    """The positions of the columns to copy, and the names of all that are written."""
    wanted = flat_names(copy)
    names = column_names(new.table, new.batch) if wanted else []
    everything = wanted == ["all"] and "all" not in names
    copied = list(range(len(names))) if everything else find_columns(wanted, names)
    header = [names[j] for j in copied]
    if clash := set(header) & set(added):
        raise DataError(f"cannot copy the column {min(clash)!r}, since predict writes one")
    return copied, header + added
