"""The command: parse, call one verb, print. Each verb is imported only when it runs."""

import gc
import io
import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from rosenblatt import __version__
from rosenblatt.cli.homework import assign, debug, mark
from rosenblatt.cli.separability import check, verify
from rosenblatt.cli.teaching import example, playground, trace
from rosenblatt.cli.training import predict, train
from rosenblatt.core.errors import DataError, DataWarning, MissingExtraError
from rosenblatt.core.language import speaking
from rosenblatt.core.messages import log, plain
from rosenblatt.core.progress import clear_of_progress
from rosenblatt.core.retelling import retold
from rosenblatt.core.signals import end_cleanly, exit_status


class _Unwanted:
    """Arrow imports pandas wherever it is installed, and does as well without."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


@contextmanager
def quick_start() -> Iterator[None]:
    """A small job is mostly imports, so the command's own process skips those it will not use."""
    finders = sys.meta_path.copy()
    needs_pandas = any(x.startswith(("--workers", "--scheduler", "--formula")) for x in sys.argv)
    if not needs_pandas and "numpy" not in sys.modules:
        sys.meta_path.insert(0, _Unwanted)
    gc.set_threshold(200_000)  # Imports make many objects and no garbage.
    # An idle thread of NumPy's would spin for 2^28 cycles, and slow the imports beside it.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    # glibc gives large blocks back as they are freed, so each batch would wait for fresh pages.
    # Once it has freed one of nearly 32 MB, it keeps the smaller ones to use again.
    bytes(2**25 - 2**16)
    try:
        yield
    finally:
        sys.meta_path[:] = finders
        gc.freeze()  # There is no need to search the heap on the way out.


def _for_the_reader(message: str, ctx: click.Context) -> str:
    with suppress(DataError), speaking(ctx.meta.get("lang"), insist=True):
        message = retold(message)  # An unknown language is reported in English.
    return plain(message)


class _Notes(logging.Handler):
    def __init__(self, ctx: click.Context) -> None:
        super().__init__()
        self.ctx = ctx

    def emit(self, record: logging.LogRecord) -> None:
        with clear_of_progress():
            click.echo(_for_the_reader(record.getMessage(), self.ctx), err=True)


class _Verbs(click.Group):
    """Sends notes and warnings to standard error, and turns a user's mistake into a message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> object:
        handler, level = _Notes(ctx), log.level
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
            click.echo(_for_the_reader(f"Error: {error}", ctx), err=True)
            ctx.exit(1)
        except click.UsageError as error:
            english = f"Error: {error.format_message()}"
            if (message := _for_the_reader(english, ctx)) == plain(english):
                raise
            click.echo(message, err=True)
            ctx.exit(error.exit_code)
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
    commands=[example, trace, playground, assign, mark, debug, check, verify, train, predict],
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
            # On Windows, Click would expand ~, ? and [1] in a formula, a mark or a name.
            command(prog_name="rosenblatt", windows_expand_args=False)
    finally:
        try:
            print(end="", flush=True)
        except OSError:  # It has been reported, and Python would report it again as it ends.
            sys.stdout = None
