"""rosenblatt verify"""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from rosenblatt.cli import options as shared
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import counted, listed, log, plain, quoted
from rosenblatt.io.reading import Reading

MAX_CERTIFICATE = 2**28


@click.command(cls=shared.Verb, short_help="Check a certificate against the data.")
@click.argument("file", type=shared.SOURCE)
@click.argument("certificate", type=click.Path(exists=True, dir_okay=False))
@click.option("--positive", metavar="LABEL", help="Require this class to be the positive one.")
@click.option("--drop-incomplete", is_flag=True, default=None, help="As for check.")
@shared.json_option
@shared.table_options
def verify(
    file: str, certificate: str, positive: str | None, as_json: bool, **options: Any
) -> None:
    """Recompute, from FILE alone, the proof that CERTIFICATE claims.

    The file is read with the options that the certificate records, unless you give others.
    The exit status is 1 if the proof fails.
    """
    from rosenblatt.api.checking import rejection
    from rosenblatt.cli.samples import read_sides
    from rosenblatt.separability.certificate.writer import label_text

    proof = _read_certificate(certificate)
    reading = {"drop_incomplete": False} | _recorded(proof) | shared.given(options)
    if shown := [f"{name} = {value}" for name, value in _recorded(proof).items()]:
        log.info("The certificate reads the file with %s.", listed(shown))
    sample, labels, chosen = read_sides(file, positive, **reading)
    reason = rejection(proof, sample.matrix, labels)
    if positive and not reason and proof.get("labels", {}).get("positive") != label_text(chosen):
        reason = f"The certificate does not set {quoted(positive)} against the rest."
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
