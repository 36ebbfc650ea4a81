"""rosenblatt check"""

import json
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rosenblatt.cli import options as shared
from rosenblatt.core.errors import DataError, require_extra
from rosenblatt.core.files import write_text
from rosenblatt.core.messages import log

if TYPE_CHECKING:
    from rosenblatt.api.checking import Verdict
    from rosenblatt.core.arrays import Array
    from rosenblatt.core.matrix import Matrix

MAX_PAIRED_CLASSES = 100
PARTITION_CELLS = 2**21


@click.command(cls=shared.Verb, short_help="Prove whether a hyperplane separates the classes.")
@click.argument("file", type=shared.SOURCE)
@click.option("--certificate", type=shared.Output(), help="Write the proof, for verify.")
@click.option("--margin", is_flag=True, help="Find the widest margin and the mistake bound.")
@click.option("--blocking", is_flag=True, help="Find few rows whose removal would separate.")
@click.option("--separation", is_flag=True, help="Say if a logistic regression can converge.")
@click.option(
    "--time-limit",
    type=click.FloatRange(0),
    metavar="SECONDS",
    help="For the verdict. Default: none.",
)
@shared.exact_options
@shared.cluster_options
@click.option("--plot", type=shared.Output(*shared.PICTURES), help="Draw the proof.")
@shared.html_option
@shared.json_option
@shared.table_options
def check(
    file: str, intercept: bool, time_limit: float | None, as_json: bool, **options: Any
) -> None:
    """Prove that a hyperplane separates the classes in FILE, or that none does.

    With more than two classes there is a verdict for each pair.

    \b
    rosenblatt check examples/xor.csv --blocking --certificate proof.json
    """
    from rosenblatt.api import checking
    from rosenblatt.cli.findings import explain
    from rosenblatt.cli.samples import read_sides

    path, plot, html = (options.pop(name) for name in ("certificate", "plot", "html"))
    extras = [name for name in ("margin", "blocking", "separation") if options.pop(name)]
    cluster = options.pop("workers"), options.pop("scheduler")
    sample, labels, positive = read_sides(file, **options)

    if positive is None and len(sample.classes.values) > MAX_PAIRED_CLASSES:
        raise DataError(
            f"there are {len(sample.classes.values)} classes, and the limit for a verdict on "
            f"each pair is {MAX_PAIRED_CLASSES}; name one with --positive, or see --label"
        )

    def decide(X: Any, y: Any) -> list["Verdict"]:
        if positive is None:
            return checking.check_pairs(X, y, intercept, time_limit)
        return [checking.check(X, y, intercept, time_limit, positive)]

    if any(cluster):
        verdicts = _on_cluster(decide, sample.matrix, labels, *cluster)
    else:
        verdicts = decide(sample.matrix, labels)
    certificate = verdicts[0].certificate if len(verdicts) == 1 else checking.bundle(verdicts)
    reading = {
        k: v
        for k, v in shared.given(options).items()
        if k != "positive" and (v or k != "drop_incomplete")
    }
    certificate |= {"numbers": "decimal" if sample.decimal else "exact", "reading": reading}
    if path and certificate["status"] == "undecided":
        log.info("No certificate is written, since there is no proof.")
    elif path:
        write_text(path, json.dumps(certificate, indent=1) + "\n")

    findings = [explain(verdict, sample, labels, extras, time_limit) for verdict in verdicts]
    if plot:
        from rosenblatt.report.plots.saving import save_plot

        if len(verdicts) > 1:
            log.info("The plot shows the first pair; name another class with --positive.")
        save_plot(plot, verdicts[0].plot)
    if html:
        from rosenblatt.report.outputs import check_page

        pictured = [(v, v._margin() if i < 6 else None) for i, v in enumerate(verdicts)]
        sentences = [line for _, lines in findings for line in lines]
        command = f"rosenblatt verify {shlex.quote(Path(file).name or file)} certificate.json"
        page = check_page(*pictured[0], sentences, command, sample.place, certificate, pictured[1:])
        write_text(html, page)

    if as_json:
        results = [result for result, _ in findings]
        whole = {
            "n_rows": len(labels),
            "status": certificate["status"],
            "columns": sample.matrix.names,
        }
        if len(results) == 1:
            shared.print_json(whole | results[0])
        else:
            lines = next((result["lines"] for result in results if "lines" in result), None)
            whole |= {"lines": lines} if lines else {}
            shared.print_json(whole | {"classes": sample.classes.values, "pairs": results})
    else:
        from rosenblatt.cli.findings import proof_lines

        parts = (
            [str(v), *proof_lines(v, sample), *more]
            for v, (_, more) in zip(verdicts, findings, strict=True)
        )
        shared.print_lines(["\n\n".join("\n".join(part) for part in parts)])


def _on_cluster(
    decide: Callable[[Any, Any], list["Verdict"]],
    matrix: "Matrix",
    labels: "Array",
    workers: int | None,
    scheduler: str | None,
) -> list["Verdict"]:
    require_extra("dask", "distributed")
    from rosenblatt.cluster.clients import connect, on_cluster
    from rosenblatt.core.arrays import blocks
    from rosenblatt.features.exact import detached

    parts = [
        (detached(matrix, rows), labels[rows]) for rows in blocks(matrix.values, PARTITION_CELLS)
    ]
    with connect(workers, scheduler) as client:
        return on_cluster(client, parts, lambda sent: decide(sent, None))
