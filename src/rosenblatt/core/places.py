"""Where rows stand in their source, for messages that name the line."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.language import phrase, say
from rosenblatt.core.messages import listed

SHOWN = 20
NAMES = (
    phrase("line {numbers}"),
    phrase("lines {numbers}"),
    phrase("row {numbers}"),
    phrase("rows {numbers}"),
)


@dataclass(frozen=True)
class Places:
    numbers: Array
    unit: str = "line"
    file: str | Array | None = None
    """The file of all the rows, or of each."""
    positions: Array | None = None
    """Each row's number from 0 among all those of the source, if it has been counted."""

    @classmethod
    def in_memory(cls, count: int, first: int = 0) -> "Places":
        return cls(np.arange(first, first + count), "row")

    @classmethod
    def joined(cls, pieces: Sequence["Places"]) -> "Places":
        first, numbers = pieces[0], np.concatenate([piece.numbers for piece in pieces])
        counted = [piece.positions for piece in pieces if piece.positions is not None]
        positions = np.concatenate(counted) if len(counted) == len(pieces) else None
        if all(not p.several_files and p.file == first.file for p in pieces):
            return cls(numbers, first.unit, first.file, positions)
        files = [np.broadcast_to(np.asarray(p.file, object), len(p)) for p in pieces]
        return cls(numbers, first.unit, np.concatenate(files), positions)

    def __getitem__(self, rows: Array | slice) -> "Places":
        file = self.file[rows] if isinstance(self.file, np.ndarray) else self.file
        positions = None if self.positions is None else self.positions[rows]
        return Places(self.numbers[rows], self.unit, file, positions)

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def several_files(self) -> bool:
        return isinstance(self.file, np.ndarray)

    def name(self, row: int) -> str:
        """Such as "data.csv, line 7"."""
        file = self.file[row] if isinstance(self.file, np.ndarray) else self.file
        line = self.naming(self.numbers[row])
        return f"{file}, {line}" if file else line

    def brief(self, row: int) -> str:
        """Such as "line 7", and with the file only if there are several."""
        return self.name(row) if self.several_files else self.naming(self.numbers[row])

    def listed(self, total: int | None = None, most: int = SHOWN) -> str:
        """Such as "lines 3, 5 and 8". These may be only the first of `total` rows."""
        total = total or len(self)
        if total == 1 or self.several_files:
            return listed(list(map(self.brief, range(min(len(self), most)))), most, total)
        return self.naming(listed(self.numbers, most, total), several=True)

    def naming(self, numbers: object, several: bool = False) -> str:
        unit = f"{self.unit}s" if several else self.unit
        return say(unit + " {numbers}", numbers=numbers)


@dataclass(frozen=True)
class Occurrences:
    """How many rows have some fault, and where the first few are."""

    count: int = 0
    first: Places = field(default_factory=lambda: Places.in_memory(0))

    @classmethod
    def of(cls, places: Places) -> "Occurrences":
        return cls(len(places), places[np.arange(min(len(places), SHOWN))])

    def __add__(self, other: "Occurrences") -> "Occurrences":
        if not (self.count and other.count):
            return self if self.count else other
        first = Places.joined([self.first, other.first])[:SHOWN]
        return Occurrences(self.count + other.count, first)

    def __str__(self) -> str:
        if self.first.several_files:
            return self.first.listed(self.count, 5)
        lines = self.first.listed(self.count)
        return f"{self.first.file}, {lines}" if self.first.file else lines
