"""rosenblatt verify"""

from typing import Any

import click

import rosenblatt as rb
from rosenblatt.cli import options as shared
from rosenblatt.core.messages import log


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
