"""The options that several commands share."""

import json
import os
from collections.abc import Callable
from dataclasses import fields
from itertools import pairwise
from pathlib import Path
from typing import Protocol

import click

from rosenblatt.core.errors import DataError
from rosenblatt.core.files import Json, is_stream, require_unread, warn_if_among_data, writing_to
from rosenblatt.core.language import LANGUAGES
from rosenblatt.core.messages import plain
from rosenblatt.core.progress import clear_of_progress, progress
from rosenblatt.io.options import FORMATS, Reading

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

SOURCE = click.Path(exists=True, allow_dash=True)
PICTURES = (".png", ".svg", ".pdf")
_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


class Output(click.Path):
    """A file to write, checked before the work begins."""

    def __init__(self, *suffixes: str, allow_dash: bool = False) -> None:
        super().__init__(dir_okay=False, writable=True, readable=False, allow_dash=allow_dash)
        self.suffixes = suffixes

    def convert(
        self,
        value: str | os.PathLike[str],
        param: click.Parameter | None,
        ctx: click.Context | None,
    ) -> str:
        path = Path(str(super().convert(value, param, ctx)))
        if self.suffixes and path.suffix.lower() not in self.suffixes:
            self.fail(f"the name must end in {', '.join(self.suffixes)}", param, ctx)
        if not path.parent.is_dir():
            self.fail(f"there is no folder {plain(path.parent)}", param, ctx)
        return os.fspath(value)


class Verb(click.Command):
    """Lists the options for reading apart, and never writes over one of its own files."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        reading = {field.name for field in fields(Reading)}
        options = [p for p in self.get_params(ctx) if isinstance(p, click.Option)]
        for title, wanted in (
            ("Options", False),
            ("Reading the file (each is guessed if not given)", True),
        ):
            records = [p.get_help_record(ctx) for p in options if (p.name in reading) == wanted]
            if records:
                with formatter.section(title):
                    formatter.write_dl([record for record in records if record])

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """The language is noted first, so that a slip in any other option can be told in it."""
        words = [part for word in args for part in word.split("=", 1)]
        ctx.meta["lang"] = dict(pairwise(words)).get("--lang")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        paths = [
            (p, ctx.params[str(p.name)]) for p in self.params if isinstance(p.type, click.Path)
        ]
        files = [(p, path) for p, path in paths if path is not None]
        inputs = {p.name: path for p, path in files if not isinstance(p.type, Output)}
        outputs = [(p, path) for p, path in files if isinstance(p.type, Output) and path != "-"]
        places = [os.path.realpath(path) for _, path in outputs]
        for param, path in [*outputs, (None, "-")]:
            updated = "resume" if param and param.name == "output" else None  # A model, in place
            try:
                require_unread(path, *(x for name, x in inputs.items() if name != updated))
            except DataError as error:
                raise click.BadParameter(str(error), ctx, param) from None
            if param and places.count(os.path.realpath(path)) > 1 and not is_stream(path):
                raise click.BadParameter("this command already uses that file", ctx, param)
        for _, path in outputs:
            warn_if_among_data(path, *inputs.values())
        with progress("Working"):  # For any step that has no bar of its own
            return super().invoke(ctx)


def together(*options: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _delimiter(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    if value is not None and len(value := _DELIMITERS.get(value, value)) != 1:
        raise click.BadParameter("give one character, or tab or space")
    return value


def joined(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> str | None:
    return ",".join(given) if given else None


def _columns(name: str, text: str) -> Decorator:
    return click.option(name, multiple=True, metavar="COLUMNS", help=text)


layout_options = together(
    click.option("--header/--no-header", default=None, help="Whether a line names the columns."),
    click.option("--skip", type=click.IntRange(0), metavar="N", help="Lines above the table."),
    click.option(
        "--delimiter", metavar="C", callback=_delimiter, help="A character, tab or space."
    ),
    click.option("--encoding", metavar="NAME", help="Such as utf-8, cp1252 or gbk."),
    click.option("--sheet", metavar="NAME", help="A workbook's sheet, by name or position."),
    click.option("--format", type=click.Choice(FORMATS), help="The kind of file."),
)
file_options = together(
    layout_options,
    click.option("--quote", type=click.Choice(['"', "'", "none"]), help="What encloses a cell."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option(
        "--missing",
        multiple=True,
        metavar="MARKS",
        callback=joined,
        help="All the marks of a missing cell, such as NA,-999. Give '' for none.",
    ),
)
table_options = together(
    click.option(
        "--label", metavar="COLUMN", help="By name, or position from 1. Default: the last."
    ),
    _columns("--columns", "The features, such as a,b or 2-5."),
    _columns("--ignore", "Columns to leave out."),
    _columns("--numeric", "Columns to read as numbers."),
    _columns("--categorical", "Columns to read as categories."),
    file_options,
)
text_option = _columns("--text", "Columns to read as free text.")
positive_option = click.option(
    "--positive", metavar="LABEL", help="Set this class against the rest. Default: the last of two."
)
intercept_option = click.option(
    "--intercept/--no-intercept", default=True, help="Whether there is a bias."
)
exact_options = together(
    positive_option,
    intercept_option,
    click.option("--drop-incomplete", is_flag=True, help="Leave out rows with a missing cell."),
)
cluster_options = together(
    click.option("--workers", type=click.IntRange(1), metavar="N", help="Start a Dask cluster."),
    click.option("--scheduler", metavar="ADDRESS", help="Join a Dask cluster."),
)
seed_option = click.option(
    "--seed", type=click.IntRange(0), default=0, metavar="N", help="Fixes all that is random."
)
html_option = click.option("--html", type=Output(), help="Write a page that works offline.")
lang_option = click.option(
    "--lang", type=click.Choice(LANGUAGES), help="zh for Chinese. Default: ROSENBLATT_LANG, or en."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def given(options: Json) -> Json:
    """The options that the user has set."""
    return {name: value for name, value in options.items() if value is not None and value != ()}


class Drawn(Protocol):
    def save_plot(self, path: str) -> None: ...

    def to_html(self, path: str) -> None: ...


def draw(result: Drawn, plot: str | None, html: str | None) -> None:
    if plot:
        result.save_plot(plot)
    if html:
        result.to_html(html)


def show(result: Json | str) -> None:
    text = (
        "\n".join(map(plain, result.split("\n"))) if isinstance(result, str) else json.dumps(result)
    )
    with clear_of_progress(), writing_to("standard output"):
        click.echo(text)
