"""Guesses from the start of a text: its delimiter, its quotes, and whether it is a table at all."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from rosenblatt.core.warnings import warn
from rosenblatt.io.batches import Expected
from rosenblatt.io.formats.layout import filled
from rosenblatt.io.options import Reading
from rosenblatt.io.spelling import loosely

DELIMITERS = ",;\t|"
BLANKS = " \t\u3000"
_WIDE = {"，": ",", "；": ";"}
NO_DELIMITER = "\x1f"
_QUOTED = r'"(?<![^\n,;\t| ，；]")(?:[^"]++|"")*+"(?![^\n,;\t| ，；])'


def _first_lines(sample: str) -> list[str]:
    """With each quoted cell shortened to a letter, so that its marks and line ends do not count."""
    enclosed = re.sub(_QUOTED, "q", "\n".join(sample.split("\n", 1000)[:1000]))
    return [line for line in enclosed.split("\n", 200)[:200] if line.strip()]


def find_delimiter(sample: str, file: str, settled: str | None) -> str:
    """The mark between cells, or two marks if it is typed in both widths. " " is any blanks.

    A model may have `settled` that the cells between some mark are whole.
    """
    lines = _first_lines(sample)
    found = _usual_delimiter([line[:2000] for line in lines])
    doubtful = found != settled
    if found == "\t" and tabs_are_blanks(lines, may_split_cells=doubtful):
        return " "
    if found == "," and doubtful and commas_are_decimal(lines):
        return " "
    if found == "\t" and doubtful and tabs_may_be_blanks(lines):
        warn(
            f"Only the tabs of {file} are taken to part its cells. If the spaces do too, give "
            "--delimiter space, and otherwise --delimiter tab."
        )
    rivals = [marks for wide, narrow in _WIDE.items() for marks in (wide, narrow + wide)]
    rivals = [marks for marks in rivals if marks[-1] in "".join(lines)]
    lines = [re.sub(" *([,，;；]) *", r"\1", line) for line in lines] if rivals else lines
    best = max([found, *rivals], key=lambda marks: _agreeing(lines, marks))
    return best if _agreeing(lines, best) > MOST * len(lines) else found


def _usual_delimiter(lines: list[str]) -> str:
    found = [m for m in DELIMITERS if sum(m in line for line in lines) > MOST * len(lines)]
    if not found:  # A short table under long titles
        found = [m for m in DELIMITERS if all(m in line for line in lines[-2:])]
    if not found:
        spaced = sum(bool(re.search(f"[{BLANKS}]", line)) for line in lines)
        return " " if spaced > MOST * len(lines) else ","
    if len(found) == 1:
        return found[0]
    from clevercsv import Detector

    dialect = Detector().detect("\n".join(lines[:10] + lines[10:][-20:]), delimiters=found)
    return str(dialect.delimiter if dialect and dialect.delimiter else found[-1])


def _agreeing(lines: list[str], marks: str) -> int:
    """How many lines these marks cut into the same number of cells."""
    counts = Counter(sum(map(line.count, marks)) for line in lines)
    return max((n for count, n in counts.items() if count), default=0)


def find_quote(sample: str, delimiter: str) -> str:
    edge, head = re.escape(delimiter), sample[:20_000]
    double, single = (
        len(re.findall(f"(?m)(^|{edge}) *{q}.*?{q} *(?={edge}|$)", head)) for q in "\"'"
    )
    return "'" if single > max(double, head.count("\n") / 2) else '"'


def quotes_protect(text: str, delimiter: str, quote: str) -> bool:
    """Whether quotes enclose a delimiter or a doubled quote within a line, as programs do."""
    edge = re.escape(delimiter)
    cells = re.finditer(
        f"(?m)(?:^|{edge}){quote}((?:[^{quote}\n]|{quote * 2})*+){quote}(?={edge}|$)", text
    )
    return any(delimiter in cell[1] or quote in cell[1] for cell in cells)


def for_one_column(head: str, reading: Reading, expected: Expected) -> Reading:
    """How to read new rows for a model of one column. Plain lines have no delimiter."""
    lines = [line[:2000] for line in head.split("\n", 200)[reading.skip or 0 : 200] if line.strip()]
    name = loosely(expected.names[0]) if expected.names else None
    if not lines or reading.delimiter:
        return reading
    if _key(lines[0]) == name:
        return replace(reading, delimiter=NO_DELIMITER)
    if expected.prose:
        cells = re.split(f"[{DELIMITERS}\n]", "\n".join(lines[:5]))
        return (
            reading if name in {*map(_key, cells)} else _for_prose(head, lines, reading, expected)
        )
    if name and name in loosely(" ".join(lines[:5])):
        return reading
    known = expected.delimiter or "\t"
    return replace(reading, delimiter=known if all(known in x for x in lines) else NO_DELIMITER)


def _for_prose(head: str, lines: list[str], reading: Reading, expected: Expected) -> Reading:
    """Sentences hold commas and quotes, so these lines are a table only if something shows it."""
    for mark in dict.fromkeys([expected.delimiter or "\t", *DELIMITERS]):
        # In a sentence a space follows the mark, and in a table it does not.
        rows = [re.split(f"{re.escape(mark)}(?! )", line) for line in lines]
        labelled = [len(r) > 1 and bool({_key(r[0]), _key(r[-1])} & expected.labels) for r in rows]
        titled = len(rows) > 1 < len(rows[0]) and all(_key(x).isidentifier() for x in rows[0])
        numbered = len(rows) > 1 and all(len(r) > 1 and _key(r[0]).isdecimal() for r in rows)
        tabbed = mark == "\t" and all(mark in line for line in lines)
        if titled and not labelled[0] and reading.header is None:
            return replace(reading, delimiter=mark, header=True)
        if titled or numbered or tabbed or 2 * sum(labelled) > len(rows):
            return replace(reading, delimiter=mark)
    written = quotes_protect(head, ",", '"') and "," not in "".join(_first_lines(head)[:-1])
    quote = reading.quote or (None if written else "none")
    return replace(reading, delimiter=NO_DELIMITER, quote=quote)


def _key(cell: str) -> str:
    return loosely(cell.strip(' "'))


MOST = 0.8
_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}( \d{3})+([.,]\d*)?")
_WITH_COMMA = re.compile(r"[-+−]?\d+,\d+(?:[eE][-+]?\d+)?")


def tabs_are_blanks(lines: list[str], may_split_cells: bool) -> bool:
    """Whether the words line up, while the tabs do not, or else enclose several numbers."""
    rows, even, header_agrees = _between_tabs(lines)
    if rows and max(map(filled, rows)) > min(map(len, rows)):
        return even == len(rows)
    lined_up = may_split_cells and header_agrees and even > MOST * len(rows)
    return lined_up and any(map(_holds_several, _columns(rows)))


def tabs_may_be_blanks(lines: list[str]) -> bool:
    """Whether the words line up, and a column has a number and something more on every line."""
    rows, even, header_agrees = _between_tabs(lines)

    def mixed(cell: str) -> bool:
        return len(words := cell.split()) > 1 and any(map(_NUMBER.fullmatch, words))

    lined_up = header_agrees and even == len(rows) > 1
    return lined_up and any(all(map(mixed, cells[1:])) for cells in _columns(rows))


def commas_are_decimal(lines: list[str]) -> bool:
    """As in `0,5 1,5 yes`, which the commas would cut into 0, `5 1` and `5 yes`."""

    def fits(words: list[str]) -> bool:
        decimal = all(_WITH_COMMA.fullmatch(word) for word in words if "," in word)
        return decimal and sum(bool(_NUMBER.fullmatch(word)) for word in words) > 1

    rows = [line.split(None, 2000)[:2000] for line in lines if "," in line]
    return len(set(map(len, rows))) == 1 and len(rows[0]) > 2 and all(map(fits, rows))


def _between_tabs(lines: list[str]) -> tuple[list[list[str]], int, bool]:
    """The rows below any titles; how many have the usual number of words; and if a header has."""
    lines = [line for line in lines if not line.startswith("#")]
    first = next((i for i, line in enumerate(lines) if "\t" in line), None)
    if first is None:
        return [], 0, False
    counts = [len(line.split()) for line in lines]
    usual = Counter(counts[::-1]).most_common(1)[0][0]
    headed = not any(map(_NUMBER.fullmatch, lines[first].split()))
    titled = headed or (first and counts[first - 1] != usual)
    start = first + (headed and counts[first] == usual - 1) if titled else 0  # R's header is short.
    rows = [line.split("\t") for line in lines[start:]]
    return rows, counts[start:].count(usual), not headed or counts[first] == usual


def _columns(rows: list[list[str]]) -> list[Sequence[str]]:
    return list(zip(*(row[:2000] for row in rows), strict=False))


def _holds_several(cells: Sequence[str]) -> bool:
    """Groups of thousands are one number, and a sentence or a date may hold whole numbers."""

    def several(cell: str) -> bool:
        numbers = [word for word in cell.split() if _NUMBER.fullmatch(word)]
        measured = sum("." in number[1:-1] for number in numbers)
        return len(numbers) == len(cell.split()) > 1 or 2 * measured > max(2, len(cell.split()))

    found = [cell.strip() for cell in cells if several(cell)]
    return 2 * len(found) >= len(cells) and not all(map(_THOUSANDS.fullmatch, found))
