"""Predictions as CSV."""

from collections.abc import Iterable, Iterator

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.features.coder import NewRows
from rosenblatt.features.columns.inference import column_names
from rosenblatt.io.cells.columns import as_text
from rosenblatt.io.names import find_columns
from rosenblatt.io.reading import Names, flat_names
from rosenblatt.learning.classifiers import winners
from rosenblatt.report.text.tables import as_csv


def predictions_csv(
    batches: Iterable[tuple[NewRows, slice, Array]],
    labels: list[str],
    copy: Names,
    with_scores: bool,
) -> Iterator[str]:
    lines, copied = [as_csv([[label]]) for label in labels], None
    for new, rows, scores in batches:
        if copied is None:
            copied, header = _header(new, labels, copy, with_scores)
            yield as_csv([header])
        chosen = winners(scores).tolist()
        if not (copied or with_scores):
            yield "".join(map(lines.__getitem__, chosen))
            continue
        columns = [as_text(new.batch.columns[j][rows]).to_pylist() for j in copied]
        columns.append([labels[k] for k in chosen])
        columns += [[f"{x:.6g}" for x in column] for column in scores.T.tolist() if with_scores]
        yield as_csv(zip(*columns, strict=True))


def _header(
    new: NewRows, labels: list[str], copy: Names, with_scores: bool
) -> tuple[list[int], list[str]]:
    """The positions of the columns to copy, and the names of all that are written."""
    wanted = flat_names(copy)
    names = column_names(new.table, new.batch) if wanted else []
    everything = wanted == ["all"] and "all" not in names
    copied = list(range(len(names))) if everything else find_columns(wanted, names)
    score_names = ["score"] if len(labels) == 2 else [f"score {x}" for x in labels]
    header, added = [names[j] for j in copied], ["prediction", *score_names * with_scores]
    if clash := set(header) & set(added):
        raise DataError(f"cannot copy the column {min(clash)!r}, since predict writes one")
    return copied, header + added
