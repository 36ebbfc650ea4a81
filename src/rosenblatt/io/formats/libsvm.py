"""LIBSVM files: a label, and then `index:value` for each number that is not 0."""

import re
from collections.abc import Iterator
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rosenblatt.core.arrays import first_true
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import quoted
from rosenblatt.core.places import Places
from rosenblatt.io.batches import Batch, Entries, Table
from rosenblatt.io.cells import matches
from rosenblatt.io.streams import chunks

MAX_INDEX = 100_000_000
_ASIDES = r"#.*|\bqid:\d+"


def resembles(head: str) -> bool:
    """Whether the first line begins as a row does, and half the lines are rows throughout."""
    lines = [line for line in re.sub(_ASIDES, "", head).split("\n")[:20] if line.strip()]
    label, pair = r"\s*([^\s:,;]+(,\d+)*(\s+|$))?", r"(-?\d+:[^\s:,;]*(\s+|$))"
    begun = [bool(re.match(label + pair, line)) for line in lines]
    whole = [bool(re.fullmatch(f"{label}{pair}*+\\d*", line)) for line in lines]
    return any(begun) and (begun[0] or whole[0]) and 2 * sum(whole) >= len(lines)


def read(stream: TextIO, file: str) -> Table:
    def batches() -> Iterator[Batch]:
        line = 1
        for text in chunks(stream, file):
            yield _batch(text, line, file)
            line += text.count("\n")

    return Table(file, ("label",), batches(), ("LIBSVM",))


def _batch(text: str, first_line: int, file: str) -> Batch:
    if "#" in text or "qid:" in text:
        text = re.sub(_ASIDES, "", text)
    numbers, labels, rests = [], [], []
    for number, line in enumerate(text.split("\n"), first_line):
        if words := line.split(None, 1):
            unlabelled = ":" in words[0]
            numbers.append(number)
            labels.append("" if unlabelled else words[0])
            rests.append(line.strip() if unlabelled else "".join(words[1:]).rstrip())
    places = Places(np.array(numbers, int), "line", file)
    split = pc.ascii_split_whitespace(pa.array([rest or None for rest in rests], pa.string()))
    pairs, indptr = split.flatten(), split.offsets.to_numpy()
    rows = np.repeat(np.arange(len(places)), np.diff(indptr))

    def refuse(wrong: np.ndarray, cause: str) -> None:
        if (at := first_true(wrong)) is not None:
            raise DataError(f"{places.name(rows[at])}: {quoted(pairs[at].as_py())} {cause}")

    if several := [row for row, label in enumerate(labels) if "," in label]:
        raise DataError(f"{places.name(several[0])} has several labels, and a row may have one")
    refuse(~matches(pairs, "[0-9]+:[^:]+"), "is not of the form index:value")
    halves = pc.split_pattern(pairs, ":")
    indices = pc.list_element(halves, 0).cast(pa.float64()).to_numpy()
    refuse(indices > MAX_INDEX, f"has an index past the limit of {MAX_INDEX:,}")
    cells = rows * (MAX_INDEX + 1) + indices.astype(np.int64)
    values = pc.list_element(halves, 1)
    if np.any(np.diff(cells) <= 0):
        order = np.argsort(cells, kind="stable")
        indices, values, pairs = indices[order], values.take(order), pairs.take(order)
        refuse(np.diff(cells[order]) == 0, "has the same index as another value on its line")
    entries = Entries(values, indices.astype(np.int32), indptr)
    return Batch([pa.array(labels, pa.string())], places, entries)
