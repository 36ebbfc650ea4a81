"""Delimited text. The csv module defines the reading, and Arrow speeds up the regular stretches."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec, module_from_spec
from itertools import chain, islice, tee
from types import ModuleType
from typing import TextIO

import numpy as np
import pyarrow as pa

from rosenblatt.core.arrays import blocks
from rosenblatt.core.errors import DataError
from rosenblatt.core.places import Places
from rosenblatt.core.threads import ahead
from rosenblatt.io.batches import Batch, Expected, Table, require_few_columns
from rosenblatt.io.formats.layout import SAMPLE_ROWS, Layout, NumberedRow, filled, find_layout
from rosenblatt.io.formats.regular import Cutter
from rosenblatt.io.formats.sniffing import (
    BLANKS,
    NO_DELIMITER,
    find_delimiter,
    find_quote,
    quotes_protect,
)
from rosenblatt.io.numbers import plain_floats
from rosenblatt.io.options import Reading
from rosenblatt.io.streams import MAX_LINE, chunks

SAMPLE_CHARACTERS = 2**20
WIDE = 10_000
"""Past so many columns, Arrow spends longer on them than it saves on the cells."""


def _own_csv() -> ModuleType:
    """A copy of the module behind `csv`, whose limit on a cell is ours and not the process's."""
    spec = find_spec(csv.reader.__module__)
    assert spec and spec.loader
    spec.loader.exec_module(module := module_from_spec(spec))
    module.field_size_limit(MAX_LINE)
    return module


OWN_CSV = _own_csv()


class QuoteError(DataError):
    pass


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str | None
    guessed: bool = False
    """Whether the quote is our guess, so that a pair of them may only be strays."""
    alike: str = ""
    """Other marks that stand for the delimiter."""
    escapes: bool = False
    """Whether a quote within a cell follows a backslash, as R's write.table has it."""

    def evened(self, text: str) -> str:
        """With the delimiter itself for each such mark outside quotes, and no escaped quote."""
        if self.escapes:
            text = text.replace('\\"', '""')
        if not any(mark in text for mark in self.alike):
            return text
        if not (self.quote and self.quote in text):
            return text.translate(dict.fromkeys(map(ord, self.alike), self.delimiter))
        quote, edges = self.quote, re.escape(self.delimiter + self.alike)
        cell = f"(?<![^\n {edges}]){quote}(?:[^{quote}]|{quote * 2})*+{quote}"
        return re.sub(f"({cell})|[{self.alike}]", lambda x: x[1] or self.delimiter, text)

    def split(self, text: str, first_line: int, file: str) -> Iterator[NumberedRow]:
        """Each row of the text, with the line on which it begins.

        A blank line is none, except among the rows of a lone column, where it has no cells.
        """
        delimiter, quote, text = self.delimiter, self.quote, self.evened(text)
        if quote and f"{quote} " in text and delimiter != " ":  # Spaces after a closing quote
            edge, cell = re.escape(delimiter), f"{quote}(?:[^{quote}]|{quote * 2})*+{quote}"
            text = re.sub(f"(?m)(^|{edge}) *({cell}) *(?={edge}|$)", r"\1\2", text)
        lines = text.split("\n")
        if delimiter == " ":
            lines = [line.strip() for line in lines]
        reader = OWN_CSV.reader(
            (line + "\n" for line in lines),
            delimiter=delimiter,
            quotechar=quote,
            quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        done, wary, blank = 0, self.guessed, list[NumberedRow]()
        try:
            for cells in reader:
                spanned = lines[done : reader.line_num]
                if wary and quote and len(spanned) > 1 and self._may_swallow_rows(cells, spanned):
                    if not quotes_protect(text, delimiter, quote):
                        raise QuoteError(
                            f"{file}, line {first_line + done}: a quoted cell spans lines that "
                            "look like rows; give --quote none if they are, "
                            f"or --quote \\{quote} if not"
                        )
                    wary = False
                if delimiter == NO_DELIMITER and not spanned[0].strip():
                    blank.append((first_line + done, []))
                elif filled(cells) or len(cells) > 1 or delimiter == NO_DELIMITER:
                    yield from blank
                    yield first_line + done, cells
                    blank = []
                done = reader.line_num
        except OWN_CSV.Error:
            raise QuoteError(
                f"{file}, line {first_line + done}: a quotation mark opens a cell but does not "
                "close it there; correct it, or read such marks as text with --quote none"
            ) from None

    def _may_swallow_rows(self, cells: list[str], spanned: list[str]) -> bool:
        """Whether each line of these cells could be a row, caught between two stray quotes."""
        mark, spaced = self.delimiter, self.delimiter + " "
        if "".join(spanned).count(spaced) == "\n".join(cells).count(spaced):
            spanned = [line.replace(spaced, "") for line in spanned]  # Those are punctuation.
        return min(line.count(mark) for line in spanned if line.strip()) >= max(len(cells) - 1, 1)

    def regular(self, text: str, cutter: Cutter) -> pa.Table | None:
        """The cells, if every line is one whole row; otherwise None."""
        text = self.evened(text)
        if quote := self.quote if self.quote and self.quote in text else None:
            if text.count(quote) % 2 or f"{self.delimiter} {quote}" in text:
                return None
            if f"\n {quote}" in text or f"  {quote}" in text or text.startswith(" "):
                return None
        if self.delimiter == NO_DELIMITER or not self.delimiter.isascii():
            return None
        if cutter.layout.width > WIDE:
            return None
        if self.delimiter == " " and any(x in f"\n{text}\n" for x in ("  ", "\n ", " \n")):
            return None
        data = text.encode()
        table = cutter.cut(data, quote)
        if table is None:
            return None
        last = len(data) - len(data[-64:]) + len(data[-64:].rstrip(b"\n"))
        codes = np.frombuffer(data, np.uint8, last)
        n_ends = sum(np.count_nonzero(codes[some] == ord("\n")) for some in blocks(codes))
        return table if len(table) == n_ends + 1 else None


def _on_lines(table: pa.Table, first_line: int, file: str) -> Batch:
    return Batch(table.columns, Places(first_line + np.arange(len(table)), "line", file))


def read(stream: TextIO, file: str, reading: Reading, expected: Expected | None) -> Table:
    first_line = 1
    while first_line <= (reading.skip or 0) and stream.readline(MAX_LINE):
        first_line += 1
    sample = next(chunks(stream, file, '"', SAMPLE_CHARACTERS), "")
    delimiter = reading.delimiter
    if hint := re.match(r'(?i)"?sep=(.)"?.*\n', sample):  # Excel's own hint
        delimiter, sample, first_line = delimiter or hint[1], sample[hint.end() :], first_line + 1
    settled = expected.delimiter if expected else None
    marks = delimiter or find_delimiter(sample, file, settled)
    delimiter, alike = marks[0], BLANKS[1:] if marks == " " else marks[1:]
    require_few_columns(sample[: sample.find("\n")].count(delimiter) // 2, file)

    def attempt(
        quote: str | None, guessed: bool = False, escapes: bool = False
    ) -> tuple[Dialect, Layout, Batch]:
        dialect = Dialect(delimiter, quote, guessed, alike, escapes)
        lines = dialect.split(sample, first_line, file)
        head, lines = _filled_head(lines, keeps_empty=delimiter == NO_DELIMITER)
        begun_quoted = bool(quote) and 2 * sample.count(f"\n{quote}") >= sample.count("\n")
        layout = find_layout(head, file, reading, expected, begun_quoted)
        layout = replace(layout, tabbed=delimiter == "\t")
        start = layout.first_line
        if len(head) == SAMPLE_ROWS and any(number == start for number, _ in head):
            body = sample.split("\n", start - first_line)[-1]
            if (table := dialect.regular(body, Cutter(layout, delimiter))) is not None:
                return dialect, layout, _on_lines(table, start, file)
        return dialect, layout, layout.batch(lines, file)

    def possible(quote: str | None, escapes: bool = False) -> tuple[Dialect, Layout, Batch] | None:
        with suppress(DataError):
            return attempt(quote, escapes=escapes)
        return None

    quote = reading.quote or find_quote(sample, delimiter)
    try:
        dialect, layout, first = attempt(None if quote == "none" else quote, not reading.quote)
    except DataError as error:
        escaped = quote == '"' and '\\"' in sample and possible(quote, escapes=True)
        if not escaped and (reading.quote or not isinstance(error, QuoteError)):
            raise
        bare, enclosed = (None, escaped) if escaped else (possible(None), possible(quote))
        if bare and enclosed and not _has_a_like_column(bare[2], enclosed[2]):
            raise
        dialect, layout, first = bare or enclosed or attempt(quote)
    notes = list(layout.notes)
    if dialect.quote is None and not reading.quote:
        notes.append("quotation marks read as text")
    if delimiter == NO_DELIMITER and not layout.header:
        notes.append("each line is a row")

    cutter = Cutter(layout, delimiter, reading.marks)

    def regular(text: str) -> tuple[str, pa.Table | None]:
        return text, dialect.regular(text, cutter)

    def rest(line: int) -> Iterator[Batch]:
        for text, table in ahead(regular, chunks(stream, file, dialect.quote)):
            if table is None:
                yield layout.batch(dialect.split(text, line, file), file)
            else:
                yield _on_lines(table, line, file)
            line += text.count("\n") if table is None or text.endswith("\n\n") else len(table)

    batches = chain([first], rest(first_line + sample.count("\n")))
    bare_names = not layout.header and _begin_named(sample, delimiter)
    row_names = layout.row_names or bare_names
    return Table(
        file,
        layout.header,
        batches,
        tuple(notes),
        delimiter=delimiter,
        row_names=row_names,
        floats=cutter.floats,
    )


def _filled_head(
    lines: Iterator[NumberedRow], keeps_empty: bool
) -> tuple[list[NumberedRow], Iterator[NumberedRow]]:
    """The first rows that hold something, and all the rows again."""
    once, again = tee(lines)
    head = (line for line in once if filled(line[1]) or (keeps_empty and line[1]))
    return list(islice(head, SAMPLE_ROWS)), again


def _begin_named(sample: str, delimiter: str) -> bool:
    """With no header, R's row names still show: they are quoted, and the other numbers are not."""
    edge, lines = re.escape(delimiter), sample.strip().split("\n", 50)[:50]
    found = [re.match(f'"(\\d+)"{edge}(.*{edge})?-?[\\d.]+({edge}|$)', line) for line in lines]
    return len({name and name[1] for name in found} - {None}) == len(lines) > 2


def _has_a_like_column(bare: Batch, enclosed: Batch) -> bool:
    """Whether the lines between quotes are like the other rows: in their labels, or in numbers."""
    return any(
        plain_floats(more) is not None or set(more.to_pylist()) <= set(fewer.to_pylist())
        for more, fewer in zip(bare.columns, enclosed.columns, strict=False)
    )
