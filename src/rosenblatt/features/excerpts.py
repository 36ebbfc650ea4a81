"""Some rows of a parsed batch, and several such excerpts as one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rosenblatt.core.arrays import Array, numbered
from rosenblatt.core.places import Places
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.words import Counts
from rosenblatt.io.batches import Entries


def excerpt(part: Parsed, kept: Array) -> Parsed:
    """The features of the rows that `kept` marks, without their labels and weights."""
    if kept.all():
        return replace(part, labels=None, weights=None)
    return Parsed(
        part.numeric,
        part.numbers[:, kept],
        {name: _in_use(levels, codes[kept]) for name, (levels, codes) in part.categories.items()},
        {name: _texts_among(text, kept) for name, text in part.texts.items()},
        part.entries and _entries_among(part.entries, kept),
        None,
        part.places[kept],
        dates={name: seconds[kept] for name, seconds in part.dates.items()},
    )


def joined(parts: Sequence[Parsed]) -> Parsed:
    """Excerpts, one below another."""
    first = parts[0]
    if len(parts) == 1:
        return first
    starts = np.cumsum([0, *map(len, parts[:-1])])
    return Parsed(
        first.numeric,
        np.hstack([part.numbers for part in parts]),
        {name: _recoded([part.categories[name] for part in parts]) for name in first.categories},
        {name: _joined_texts([part.texts[name] for part in parts], starts) for name in first.texts},
        first.entries and _joined_entries([part.entries for part in parts if part.entries]),
        None,
        Places.joined([part.places for part in parts]),
        dates={name: np.concatenate([part.dates[name] for part in parts]) for name in first.dates},
    )


def _in_use(names: list[str], codes: Array) -> tuple[list[str], Array]:
    used = np.bincount(codes, minlength=len(names)) > 0
    return [names[k] for k in np.flatnonzero(used).tolist()], (np.cumsum(used) - 1)[codes]


def _recoded(each: Sequence[tuple[list[str], Array]]) -> tuple[list[str], Array]:
    whole, numbers = numbered(name for names, _ in each for name in names)
    by_part = np.split(numbers, np.cumsum([len(names) for names, _ in each[:-1]]))
    return whole, np.concatenate([new[old] for new, (_, old) in zip(by_part, each, strict=True)])


def _texts_among(text: Counts, kept: Array) -> Counts:
    own = kept[text.rows]
    words, codes = _in_use(text.words, text.codes[own])
    return Counts(words, (np.cumsum(kept) - 1)[text.rows[own]], codes, text.counts[own])


def _joined_texts(each: Sequence[Counts], starts: Array) -> Counts:
    words, codes = _recoded([(text.words, text.codes) for text in each])
    rows = np.concatenate([start + text.rows for text, start in zip(each, starts, strict=True)])
    return Counts(words, rows, codes, np.concatenate([text.counts for text in each]))


def _entries_among(entries: Entries, kept: Array) -> Entries:
    lengths = np.diff(entries.indptr)
    own = np.repeat(kept, lengths)
    return Entries(entries.values[own], entries.indices[own], np.append(0, lengths[kept].cumsum()))


def _joined_entries(each: Sequence[Entries]) -> Entries:
    lengths = np.concatenate([np.diff(entries.indptr) for entries in each])
    return Entries(
        np.concatenate([entries.values for entries in each]),
        np.concatenate([entries.indices for entries in each]),
        np.append(0, lengths.cumsum()),
    )
