"""Where rows stand in their source, for messages that name the line."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.messages import listed


@dataclass(frozen=True)
class Places:
    """Where some rows stand in their source."""

    numbers: Array
    unit: str = "line"
    file: str | None = None

    def __getitem__(self, rows: Any) -> "Places":
        return Places(self.numbers[rows], self.unit, self.file)

    def __len__(self) -> int:
        return len(self.numbers)

    def name(self, row: int, with_file: bool = True) -> str:
        return f"{self.file}, " * bool(self.file and with_file) + f"{self.unit} {self.numbers[row]}"


@dataclass
class Occurrences:
    """How many rows have some fault, and where the first few are."""

    count: int = 0
    first: list[Places] = field(default_factory=list)

    @classmethod
    def of(cls, places: Places) -> "Occurrences":
        return cls(len(places), [places[np.arange(min(len(places), 20))]] if len(places) else [])

    def __add__(self, other: "Occurrences") -> "Occurrences":
        return Occurrences(self.count + other.count, (self.first + other.first)[:20])

    def __str__(self) -> str:
        if len({places.file for places in self.first}) > 1:
            names = [places.name(i) for places in self.first for i in range(len(places))]
            return listed(names, 5, self.count)
        head, numbers = self.first[0], [n for places in self.first for n in places.numbers]
        file = f"{head.file}, " if head.file else ""
        return f"{file}{head.unit}{'s' * (self.count > 1)} {listed(numbers, 20, self.count)}"
