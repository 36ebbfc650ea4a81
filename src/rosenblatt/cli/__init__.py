"""The command: parse, call one verb, print. Each verb is imported only when it runs."""

import io
import logging
import os
import sys
import warnings

import click

from rosenblatt import __version__
from rosenblatt.cli.examples import example
from rosenblatt.cli.marking import mark
from rosenblatt.cli.playing import playground
from rosenblatt.cli.predicting import predict
from rosenblatt.cli.separability import check
from rosenblatt.cli.startup import quick_start
from rosenblatt.cli.teaching import trace
from rosenblatt.cli.training import train
from rosenblatt.cli.verifying import verify
from rosenblatt.core.errors import DataError, DataWarning, MissingExtraError
from rosenblatt.core.messages import log, plain
from rosenblatt.core.progress import clear_of_progress
from rosenblatt.core.signals import end_cleanly, exit_status


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        with clear_of_progress():
            click.echo(plain(record.getMessage()), err=True)


class _Verbs(click.Group):
    """Sends notes and warnings to standard error, and turns a user's mistake into a message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> object:
        handler, level = _Notes(), log.level
        log.addHandler(handler)
        log.setLevel(logging.INFO)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("always", DataWarning)
                warnings.showwarning = lambda text, *_, **__: log.warning("Warning: %s", text)
                return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (DataError, MissingExtraError, OSError) as error:
            raise click.ClickException(plain(error)) from None
        except MemoryError:
            raise click.ClickException("there is not enough memory for this") from None
        except KeyboardInterrupt as interrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(exit_status(interrupt))
        finally:
            log.removeHandler(handler)
            log.setLevel(level)


@click.group(
    "rosenblatt",
    cls=_Verbs,
    commands=[example, trace, mark, playground, check, verify, train, predict],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__)
def command() -> None:
    """The perceptron: trace every update, prove separability exactly, and train fast."""


def main() -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    end_cleanly()
    os.environ.setdefault("DASK_LOGGING__DISTRIBUTED", "critical")
    try:
        with quick_start():
            command(prog_name="rosenblatt")
    finally:
        try:
            print(end="", flush=True)
        except OSError:  # It has been reported, and Python would report it again as it ends.
            sys.stdout = None
