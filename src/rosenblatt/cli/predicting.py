"""rosenblatt predict"""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from rosenblatt.cli import options as shared
from rosenblatt.core.errors import DataError
from rosenblatt.core.files import atomic_write
from rosenblatt.core.messages import plain
from rosenblatt.io.reading import Reading

if TYPE_CHECKING:
    from rosenblatt.results.model import Model


@click.command(cls=shared.Verb, short_help="Apply a saved model to new rows.")
@click.argument("model", type=click.Path(exists=True, dir_okay=False))
@click.argument("file", type=shared.SOURCE)
@click.option(
    "--output", "-o", type=shared.Output(allow_dash=True), help="Default: standard output."
)
@click.option("--copy", multiple=True, metavar="COLUMNS", help="Copy these columns too, or all.")
@click.option("--scores", is_flag=True, help="Add each row's scores.")
@click.option("--label", hidden=True, expose_value=False)  # Harmless, and easy to leave in.
@shared.file_options
def predict(
    model: str, file: str, output: str | None, copy: tuple[str, ...], scores: bool, **reading: Any
) -> None:
    """Write CSV with a prediction for each row of FILE, in order.

    Columns are matched by name, or by position if there is no header. Others are ignored.
    """
    texts = _as_csv(_load(model), file, Reading(**shared.given(reading)), copy, scores)
    if output not in (None, "-"):
        with atomic_write(str(output)) as stream:
            stream.writelines(text.encode() for text in texts)
        return
    with tempfile.SpooledTemporaryFile(2**24) as whole:  # A bad row must not leave half a result.
        for text in texts:
            whole.write(re.sub(r"[^\t\n -~]+", lambda found: plain(found[0]), text).encode())
        whole.seek(0)
        shutil.copyfileobj(whole, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _load(path: str) -> "Model":
    from rosenblatt.results.model import Model
    from rosenblatt.storage.models import load

    if not isinstance(model := load(path), Model):
        raise DataError(
            f"{path} holds a {type(model).__name__}, which takes arrays and not files; "
            "open it in Python with rosenblatt.load, or make a model with train"
        )
    return model


def _as_csv(
    model: "Model", file: str, reading: Reading, copy: tuple[str, ...], with_scores: bool
) -> Iterator[str]:
    from rosenblatt.features.columns.schema import column_names, find_columns
    from rosenblatt.io.cells import as_text
    from rosenblatt.learning.classifiers import winners
    from rosenblatt.report.text.tables import as_csv

    labels, copied = model._classes.spellings, None
    lines = [as_csv([[label]]) for label in labels]
    for table, batch, _, scores in model._scored(file, reading):
        if copied is None:
            names = column_names(table, batch) if copy else []
            everything = copy == ("all",) and "all" not in names
            copied = list(range(len(names))) if everything else find_columns(copy, names)
            header = [names[j] for j in copied]
            score_names = ["score"] if len(labels) == 2 else [f"score {x}" for x in labels]
            added = ["prediction", *score_names * with_scores]
            if clash := set(header) & set(added):
                raise DataError(f"cannot copy the column {min(clash)!r}, since predict writes one")
            yield as_csv([header + added])
        chosen = winners(scores).tolist()
        if not (copied or with_scores):
            yield "".join(map(lines.__getitem__, chosen))
            continue
        columns = [as_text(batch.columns[j]).to_pylist() for j in copied]
        columns.append([labels[k] for k in chosen])
        columns += [[f"{x:.6g}" for x in column] for column in scores.T.tolist() if with_scores]
        yield as_csv(zip(*columns, strict=True))
