"""Each column's kind. Whether values repeat, or come at all, is a fact about all the rows."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rosenblatt.core.partitions import Parts, Spool
from rosenblatt.core.progress import progress
from rosenblatt.features.kinds import (
    MAX_LEVELS,
    Tally,
    is_settled,
    kind_of,
    short_columns_of_numbers,
)
from rosenblatt.io.batches import Batch, Table
from rosenblatt.io.cells import as_text
from rosenblatt.io.spelling import MissingMarks


def find_kinds(
    table: Table, first: Batch, names: Mapping[int, str], marks: MissingMarks
) -> tuple[dict[int, str], Table]:
    """The kinds of the columns with these positions and names, and the table to go on reading."""
    numbers, kinds, doubtful = short_columns_of_numbers(first.columns, marks), {}, []
    for j, name in names.items():
        tally, declared = Tally(first.columns[j]), first.declared.get(j)
        kinds[j] = kind_of(name, tally, declared, marks, all_numbers=j in numbers)
        if not is_settled(name, kinds[j], tally, declared):
            doubtful.append(j)
    if not doubtful:
        return kinds, table

    counters, batches = {j: _Counter() for j in doubtful}, table.batches
    if isinstance(batches, Parts):
        for tallies in batches.gather(_tallies, doubtful):
            for j, tally in zip(doubtful, tallies, strict=True):
                counters[j].add(tally)
    else:
        rest = iter(batches)
        head = list(islice(rest, 2))
        if sum(map(len, head)) == len(first):
            return kinds, replace(table, batches=head)
        counted = _counting(chain(head, rest), counters)
        held = list(counted) if len(head) == 1 else Spool(counted)
        table = replace(table, batches=chain(held, rest))
    for j, counter in counters.items():
        whole = counter.total()
        if kinds[j] not in ("id", "row id") or not whole.never_repeats:
            kinds[j] = kind_of(names[j], whole, first.declared.get(j), marks)
    return kinds, table


@dataclass
class _Counter:
    """Counts a column's cells, until it has too many different ones for a category."""

    pieces: list[Tally] = field(default_factory=list)
    size: int = 0
    full: bool = False

    def add(self, tally: Tally) -> None:
        if self.full:
            return
        self.pieces.append(tally)
        self.size += len(tally.cells)
        if self.size > 2 * MAX_LEVELS:
            self.pieces = [self.total()]
            self.size = len(self.pieces[0].cells)
            self.full = self.size > MAX_LEVELS

    def total(self) -> Tally:
        """With the cells in the order in which they first come."""
        coded = pa.concat_arrays([piece.cells for piece in self.pieces]).dictionary_encode()
        counts = np.concatenate([piece.each for piece in self.pieces])
        return Tally(coded.dictionary, np.bincount(coded.indices.to_numpy(), counts))


def _tallies(batch: Batch, positions: list[int]) -> list[Tally]:
    found = (pc.value_counts(as_text(batch.columns[j]).cast(pa.large_string())) for j in positions)
    return [Tally(x.field("values"), x.field("counts").to_numpy()) for x in found]


def _counting(batches: Iterable[Batch], counters: dict[int, _Counter]) -> Iterator[Batch]:
    """The batches, for as long as there is something to count."""
    with progress("Counting values", "rows") as advance:
        for batch in batches:
            counted = [j for j, counter in counters.items() if not counter.full]
            for j, tally in zip(counted, _tallies(batch, counted), strict=True):
                counters[j].add(tally)
            advance(len(batch))
            yield batch
            if all(counter.full for counter in counters.values()):
                return
