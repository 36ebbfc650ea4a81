"""Delimited text. The csv module defines the reading, and Arrow speeds up the regular stretches."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import TextIO

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from rosenblatt.errors import DataError
from rosenblatt.tables.layout import SAMPLE_ROWS, Layout, Line, filled, find_layout
from rosenblatt.tables.reading import Reading
from rosenblatt.tables.streams import MAX_LINE, chunks
from rosenblatt.tables.table import Batch, Expected, Places, Table, require_few_columns

DELIMITERS = ",;\t|"
NO_DELIMITER = "\x1f"
SAMPLE_CHARACTERS = 2**20


class QuoteError(DataError):
    pass


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str | None
    guessed: bool = False
    """Whether the quote is our guess, so that a pair of them may only be strays."""

    def split(self, text: str, first_line: int, file: str) -> Iterator[Line]:
        """Each row of the text, with the line on which it begins."""
        delimiter, quote = self.delimiter, self.quote
        if quote and f"{quote} " in text and delimiter != " ":  # Spaces after a closing quote
            edge, cell = re.escape(delimiter), f"{quote}(?:[^{quote}]|{quote * 2})*+{quote}"
            text = re.sub(f"(?m)(^|{edge}) *({cell}) *(?={edge}|$)", r"\1\2", text)
        lines = text.split("\n")
        if delimiter == " ":
            lines = [line.replace("\t", " ").strip() for line in lines]
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
        reader = csv.reader(
            (line + "\n" for line in lines),
            delimiter=delimiter,
            quotechar=quote,
            quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        quoting = (line.rstrip(delimiter + " ") for line in lines if quote and quote in line)
        done, widest = 0, max((line.count(delimiter) for line in quoting), default=0)
        try:
            for cells in reader:
                spanned = lines[done : reader.line_num]
                if len(spanned) > 1 and self._may_swallow_rows(cells, spanned, widest):
                    raise QuoteError(
                        f"{file}, line {first_line + done}: a quoted cell spans lines that look "
                        f"like rows; give --quote none if they are, or --quote \\{quote} if not"
                    )
                yield first_line + done, cells
                done = reader.line_num
        except csv.Error:
            raise QuoteError(
                f"{file}, line {first_line + done}: a quotation mark opens a cell but does not "
                "close it there; correct it, or read such marks as text with --quote none"
            ) from None

    def _may_swallow_rows(self, cells: list[str], spanned: list[str], widest: int) -> bool:
        """Whether each line of these cells could be a row, caught between two stray quotes.

        Quotes that protect a delimiter anywhere are no strays: their line is wider than a row.
        """
        marks = min(line.count(self.delimiter) for line in spanned if line.strip())
        protects = any(self.delimiter in cell and "\n" not in cell for cell in cells)
        return self.guessed and not protects and marks >= max(len(cells) - 1, widest, 1)

    def regular(self, text: str, first_line: int, layout: Layout, file: str) -> Batch | None:
        """The batch, if every line is one whole row; otherwise None."""
        if self.quote and self.quote in text:
            if text.count(self.quote) % 2 or f"{self.delimiter} {self.quote}" in text:
                return None
            if f"\n {self.quote}" in text or f"  {self.quote}" in text or text.startswith(" "):
                return None
        if not self.delimiter.isascii() or (self.delimiter == " " and "  " in text):
            return None
        names, data = [str(j) for j in range(layout.width)], text.encode()
        try:
            table = arrow_csv.read_csv(
                pa.py_buffer(data),
                arrow_csv.ReadOptions(column_names=names, block_size=2**22),
                arrow_csv.ParseOptions(delimiter=self.delimiter, quote_char=self.quote or False),
                arrow_csv.ConvertOptions(
                    check_utf8=False, column_types=dict.fromkeys(names, pa.string())
                ),
            )
        except pa.ArrowInvalid:
            return None
        last = len(data) - len(data[-64:]) + len(data[-64:].rstrip(b"\n"))
        if table.num_rows != np.count_nonzero(np.frombuffer(data, np.uint8, last) == ord("\n")) + 1:
            return None
        return Batch(table.columns, Places(first_line + np.arange(len(table)), "line", file))


def read(stream: TextIO, file: str, reading: Reading, expected: Expected | None) -> Table:
    first_line = 1
    while first_line <= (reading.skip or 0) and stream.readline(MAX_LINE):
        first_line += 1
    sample = next(chunks(stream, file, '"', SAMPLE_CHARACTERS), "")
    delimiter = reading.delimiter
    if hint := re.match(r'(?i)"?sep=(.)"?.*\n', sample):  # Excel's own hint
        delimiter, sample, first_line = delimiter or hint[1], sample[hint.end() :], first_line + 1
    delimiter = delimiter or _find_delimiter(sample, expected)
    require_few_columns(sample[: sample.find("\n")].count(delimiter) // 2, file)

    def attempt(quote: str | None, guessed: bool = False) -> tuple[Dialect, Layout, Batch]:
        dialect = Dialect(delimiter, quote, guessed)
        lines = (line for line in dialect.split(sample, first_line, file) if filled(line[1]))
        head = list(islice(lines, SAMPLE_ROWS))
        layout = find_layout(head, file, reading, expected)
        start = next((number for number, _ in head if number >= layout.first_line), None)
        if len(head) == SAMPLE_ROWS and start:
            body = sample.split("\n", start - first_line)[-1]
            if (batch := dialect.regular(body, start, layout, file)) is not None:
                return dialect, layout, batch
        return dialect, layout, layout.batch(chain(head, lines), file)

    notes: tuple[str, ...] = ()
    quote = reading.quote or _find_quote(sample, delimiter)
    try:
        dialect, layout, first = attempt(None if quote == "none" else quote, not reading.quote)
    except QuoteError:
        if reading.quote:
            raise
        try:
            (dialect, layout, first), notes = attempt(None), ("quotation marks read as text",)
        except DataError:  # The lines are not rows without the quotes, so they are no strays.
            dialect, layout, first = attempt(quote)

    def rest(line: int) -> Iterator[Batch]:
        for text in chunks(stream, file, dialect.quote):
            batch = dialect.regular(text, line, layout, file)
            yield layout.batch(dialect.split(text, line, file), file) if batch is None else batch
            line += text.count("\n") if batch is None or text.endswith("\n\n") else len(batch)

    batches = chain([first], rest(first_line + sample.count("\n")))
    return Table(file, layout.header, batches, layout.notes + notes, delimiter=delimiter)


def _find_delimiter(sample: str, expected: Expected | None) -> str:
    lines = [line[:2000] for line in sample.split("\n", 200)[:200] if line.strip()]
    if expected and expected.alone and lines:
        # A file of one column has no delimiter, though its sentences have commas.
        name = expected.names[0].casefold() if expected.names else None
        if lines[0].strip(' "').casefold() == name:
            return NO_DELIMITER
        if not any(name in line.casefold() for line in lines[:5] if name):
            known = expected.delimiter or "\t"
            return known if all(known in line for line in lines) else NO_DELIMITER
    unquoted = re.sub(r'(?<![^\n,;\t| ])"[^"]*"(?![^\n,;\t| ])', "q", "\n".join(lines)).split("\n")
    for marks in DELIMITERS, " ":
        if found := [m for m in marks if sum(m in line for line in unquoted) > 0.8 * len(unquoted)]:
            break
    if found in ([], [" "]):  # A short table under long titles
        found = [m for m in DELIMITERS if all(m in line for line in unquoted[-2:])] or found
    if len(found) < 2:
        return found[0] if found else ","
    from clevercsv import Detector

    dialect = Detector().detect("\n".join(unquoted[:10] + unquoted[10:][-20:]), delimiters=found)
    return str(dialect.delimiter if dialect and dialect.delimiter else found[-1])


def _find_quote(sample: str, delimiter: str) -> str:
    edge, head = re.escape(delimiter), sample[:20_000]
    double, single = (
        len(re.findall(f"(?m)(^|{edge}) *{q}.*?{q} *(?={edge}|$)", head)) for q in "\"'"
    )
    return "'" if single > max(double, head.count("\n") / 2) else '"'
