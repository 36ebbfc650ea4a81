"""rosenblatt check, and rosenblatt verify"""

import json
import shlex
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rosenblatt.cli import options as shared
from rosenblatt.errors import DataError, require_extra
from rosenblatt.files import write_text
from rosenblatt.messages import counted, listed, log, plain, quoted
from rosenblatt.tables.reading import Reading

if TYPE_CHECKING:
    from rosenblatt.inputs import Array, Matrix
    from rosenblatt.verbs.checking import Verdict

MAX_CERTIFICATE = 2**28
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
    from rosenblatt.cli.findings import explain
    from rosenblatt.cli.samples import read_sides
    from rosenblatt.verbs import checking

    path, plot, html = (options.pop(name) for name in ("certificate", "plot", "html"))
    extras = [name for name in ("margin", "blocking", "separation") if options.pop(name)]
    cluster = options.pop("workers"), options.pop("scheduler")
    sample, labels, positive = read_sides(file, **options)

    if positive is None and len(sample.classes.values) > MAX_PAIRED_CLASSES:
        raise DataError(
            f"there are {len(sample.classes.values)} classes, and the limit for a verdict on each pair "
            f"is {MAX_PAIRED_CLASSES}; name one with --positive, or see --label"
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
        from rosenblatt.report.plots import save_plot

        if len(verdicts) > 1:
            log.info("The plot shows the first pair; name another class with --positive.")
        save_plot(plot, verdicts[0].plot)
    if html:
        from rosenblatt.report.pages import check_page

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
    from rosenblatt.distributed.clients import connect, on_cluster
    from rosenblatt.inputs import blocks
    from rosenblatt.tables.exact import detached

    parts = [
        (detached(matrix, rows), labels[rows]) for rows in blocks(matrix.values, PARTITION_CELLS)
    ]
    with connect(workers, scheduler) as client:
        return on_cluster(client, parts, lambda sent: decide(sent, None))


@click.command(cls=shared.Verb, short_help="Check a certificate against the data.")
@click.argument("file", type=shared.SOURCE)
@click.argument("certificate", type=click.Path(exists=True, dir_okay=False))
@click.option("--drop-incomplete", is_flag=True, default=None, help="As for check.")
@shared.json_option
@shared.table_options
def verify(file: str, certificate: str, as_json: bool, **options: Any) -> None:
    """Recompute, from FILE alone, the proof that CERTIFICATE claims.

    The file is read with the options that the certificate records, unless you give others.
    The exit status is 1 if the proof fails.
    """
    from rosenblatt.cli.samples import read_sides
    from rosenblatt.verbs.checking import rejection

    proof = _read_certificate(certificate)
    reading = {"drop_incomplete": False} | _recorded(proof) | shared.given(options)
    if shown := [f"{name} = {value}" for name, value in _recorded(proof).items()]:
        log.info("The certificate reads the file with %s.", listed(shown))
    sample, labels, _ = read_sides(file, None, **reading)
    reason = rejection(proof, sample.matrix, labels)
    if reason and sample.decimal and proof.get("numbers") == "exact":
        reason += " It was made from numbers in memory, which may differ from these decimals."
    if as_json:
        status = None if reason else proof["status"]
        shared.print_json(
            {"n_rows": len(labels), "valid": not reason, "status": status, "reason": reason}
        )
    if reason:
        click.echo(plain(reason), err=True)
        raise SystemExit(1)
    if not as_json:
        shared.print_lines(_claim(proof, sample.matrix.names or ()))


def _claim(proof: dict[str, Any], names: tuple[str, ...]) -> list[str]:
    status = proof["status"] + " through the origin" * (not proof["intercept"])
    if "pairs" in proof:
        count = sum(pair["status"] == proof["status"] for pair in proof["pairs"])
        claim = f"of the {len(proof['pairs'])} pairs of classes, {count} proved {status}"
    else:
        claim = f"the rows are {status}, with {quoted(proof['labels']['positive'])} positive"
    size = f"{counted(proof['n_rows'], 'row')} and {counted(len(names), 'column')}"
    return [f"The certificate holds: {claim}.", f"It covers {size}: {listed(names)}."]


def _read_certificate(path: str) -> dict[str, Any]:
    if Path(path).stat().st_size > MAX_CERTIFICATE:
        raise DataError(f"{path} is past the limit of {MAX_CERTIFICATE:,} bytes for a certificate")
    try:
        with open(path, "rb") as stream:
            proof = json.loads(stream.read(MAX_CERTIFICATE))
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path} is damaged, or is not a certificate ({error})") from None
    if not isinstance(proof, dict):
        raise DataError(f"{path} is not a certificate")
    return proof


def _recorded(proof: dict[str, Any]) -> dict[str, Any]:
    """The reading options in a certificate. Those of a newer release are left to the verifier."""
    kinds: dict[str, Any] = {field.name: str for field in fields(Reading)}
    kinds |= dict.fromkeys(("columns", "ignore", "numeric", "categorical", "text"), list)
    kinds |= {"header": bool, "drop_incomplete": bool, "skip": int}
    reading = proof.get("reading", {}) if proof.get("version") == 1 else {}
    if not isinstance(reading, dict) or any(
        type(v) is not kinds.get(k) for k, v in reading.items()
    ):
        raise DataError("the certificate is damaged: its `reading` is not a set of options")
    return reading
