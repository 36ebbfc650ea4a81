"""Some rows of a parsed batch, and several such excerpts as one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from rosenblatt.core.arrays import Array, cut_into, numbered, stacked
from rosenblatt.core.places import Places
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.vocabulary import Vocabulary
from rosenblatt.features.words import Counts
from rosenblatt.io.batches import Entries

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def excerpt(part: Parsed, rows: Array) -> Parsed:
    """The rows with these numbers, which may repeat."""
    if np.array_equal(rows, np.arange(len(part))):
        return part
    return Parsed(
        part.numeric,
        part.numbers[:, rows],
        {name: _in_use(levels, codes[rows]) for name, (levels, codes) in part.categories.items()},
        {name: _texts_among(text, rows) for name, text in part.texts.items()},
        part.entries and part.entries.take(rows),
        part.labels and part.labels[rows],
        part.places[rows],
        _among(part.weights, rows),
        {name: seconds[rows] for name, seconds in part.dates.items()},
        _among(part.groups, rows),
        _among(part.times, rows),
    )


def _among(values: Array | None, rows: Array) -> Array | None:
    return None if values is None else values[rows]


def joined(parts: Sequence[Parsed]) -> Parsed:
    """Excerpts, one below another, without their labels and weights."""
    first = parts[0]
    if len(parts) == 1:
        return replace(first, labels=None, weights=None)
    return Parsed(
        first.numeric,
        np.hstack([part.numbers for part in parts]),
        {name: _recoded([part.categories[name] for part in parts]) for name in first.categories},
        {name: _joined_texts([part.texts[name] for part in parts]) for name in first.texts},
        first.entries and _joined_entries([part.entries for part in parts if part.entries]),
        None,
        Places.joined([part.places for part in parts]),
        dates={name: np.concatenate([part.dates[name] for part in parts]) for name in first.dates},
        groups=_end_to_end([part.groups for part in parts]),
        times=_end_to_end([part.times for part in parts]),
    )


def _end_to_end(each: Sequence[Array | None]) -> Array | None:
    present = [values for values in each if values is not None]
    return np.concatenate(present) if present else None


def _in_use(names: list[str], codes: Array) -> tuple[list[str], Array]:
    used = np.bincount(codes, minlength=len(names)) > 0
    return [names[k] for k in np.flatnonzero(used).tolist()], (np.cumsum(used) - 1)[codes]


def _recoded(each: Sequence[tuple[list[str], Array]]) -> tuple[list[str], Array]:
    whole, numbers = numbered(name for names, _ in each for name in names)
    by_part = cut_into(numbers, [len(names) for names, _ in each])
    return whole, np.concatenate([new[old] for new, (_, old) in zip(by_part, each, strict=True)])


def _texts_among(text: Counts, rows: Array) -> Counts:
    table, used = text.table[rows], np.zeros(len(text.vocabulary), bool)
    used[table.indices] = True
    vocabulary = text.vocabulary.among(used)
    return Counts(vocabulary, _renumbered(table, np.cumsum(used) - 1, len(vocabulary)))


def _joined_texts(each: Sequence[Counts]) -> Counts:
    vocabulary, numbers = Vocabulary.joined([text.vocabulary for text in each])
    both = zip(each, numbers, strict=True)
    return Counts(
        vocabulary, stacked([_renumbered(x.table, new, len(vocabulary)) for x, new in both])
    )


def _renumbered(table: "csr_array", numbers: Array, width: int) -> "csr_array":
    indices = numbers[table.indices].astype(table.indices.dtype)
    return type(table)((table.data, indices, table.indptr), (table.shape[0], width))


def _joined_entries(each: Sequence[Entries]) -> Entries:
    lengths = np.concatenate([np.diff(entries.indptr) for entries in each])
    return Entries(
        np.concatenate([entries.values for entries in each]),
        np.concatenate([entries.indices for entries in each]),
        np.append(0, lengths.cumsum()),
    )
