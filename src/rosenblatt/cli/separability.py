"""rosenblatt check and verify"""

import json
from importlib import import_module
from typing import Any

import click

import rosenblatt as rb
from rosenblatt.cli import options as shared
from rosenblatt.core.files import write_text
from rosenblatt.core.messages import log

_DRAWING = "rosenblatt.report.pages.check", "rosenblatt.report.plots.verdict", "scipy.spatial"


@click.command(cls=shared.Verb, short_help="Prove whether a hyperplane separates the classes.")
@click.argument("file", type=shared.SOURCE)
@click.option("--certificate", type=shared.Output(), help="Write the proof, for verify.")
@click.option("--margin", is_flag=True, help="Find the widest margin and the mistake bound.")
@click.option("--blocking", is_flag=True, help="Find few rows whose removal would separate.")
@click.option(
    "--separation", is_flag=True, help="Say which estimates of a regression are infinite."
)
@click.option("--formula", metavar="TEXT", help="That regression, such as 'y ~ x * age | site'.")
@click.option(
    "--family",
    type=click.Choice(["binomial", "multinomial", "ordinal", "poisson", "cox"]),
    help="Its family. Default: binomial, multinomial for many classes, or cox with Surv().",
)
@click.option("--weights", metavar="COLUMN", help="Its frequencies, or the trials of a proportion.")
@click.option("--order", metavar="LABELS", help="Its classes in order, such as low,mid,high.")
@click.option(
    "--multiclass",
    type=click.Choice(["pairs", "joint"]),
    help="With joint, ask about one model for all the classes. Default: pairs.",
)
@click.option(
    "--time-limit",
    type=click.FloatRange(0),
    metavar="SECONDS",
    help="For all that follows the reading. Default: none.",
)
@shared.exact_options
@shared.cluster_options
@click.option("--plot", type=shared.Output(*shared.PICTURES), help="Draw the proof.")
@shared.html_option
@shared.lang_option
@shared.json_option
@shared.table_options
def check(
    file: str,
    certificate: str | None,
    plot: str | None,
    html: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Prove that a hyperplane separates the classes in FILE, or that none does.

    With more than two classes there is a verdict for each pair.

    \b
    rosenblatt check examples/xor.csv --blocking --certificate proof.json
    rosenblatt check examples/exposure.csv --separation --weights count
    """
    if options["time_limit"] is not None and (plot or html):  # Loading these would overrun it.
        for module in _DRAWING:
            import_module(module)
    verdict = rb.check(file, **shared.given(options))
    if certificate and verdict.status == "undecided":
        log.info("No certificate is written, since there is no proof.")
    elif certificate:
        write_text(certificate, json.dumps(verdict.certificate, indent=1) + "\n")
    shared.draw(verdict, plot, html)
    shared.show(verdict.to_dict() if as_json else verdict.to_text())


@click.command(cls=shared.Verb, short_help="Check a certificate against the data.")
@click.argument("file", type=shared.SOURCE)
@click.argument("certificate", type=click.Path(exists=True, dir_okay=False))
@click.option("--positive", metavar="LABEL", help="Require this class to be the positive one.")
@click.option("--drop-incomplete", is_flag=True, default=None, help="As for check.")
@shared.json_option
@shared.table_options
def verify(file: str, certificate: str, as_json: bool, **options: Any) -> None:
    """Recompute, from FILE alone, the proof that CERTIFICATE claims.

    The file is read with the options that the certificate records, unless you give others.
    The exit status is 1 if the proof fails.
    """
    found = rb.verification(certificate, file, **shared.given(options))
    if as_json or found.valid:
        shared.show(found.to_dict() if as_json else str(found))
    if not found.valid:
        log.error("%s", found)
        raise SystemExit(1)
