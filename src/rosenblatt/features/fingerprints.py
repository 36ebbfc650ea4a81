"""A number for each row, which is the same for rows whose features are the same."""

import numpy as np

from rosenblatt.core.arrays import Array, blocks
from rosenblatt.core.scrambling import digests, scrambled
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.schema import Schema
from rosenblatt.features.vocabulary import Vocabulary


def fingerprints(part: Parsed, schema: Schema) -> Array:
    """64 bits, by the schema's own features. A text counts by its words and pairs of words."""
    found = np.zeros(len(part), np.uint64)
    salts = scrambled(np.arange(len(part.numeric)))[:, None]
    for some in blocks(part.numbers, 2**15):
        found += _mixed(part.numbers[some], salts[some]).sum(axis=0)
    for column in schema.features:
        if column.kind == "categorical":
            levels, codes = part.categories[column.name]
            found = scrambled(found) + digests(levels)[codes]
        elif column.kind == "date":
            found = scrambled(found) + _mixed(part.dates[column.name], np.zeros(1, np.uint64))
        elif column.kind in ("text", "name"):
            text = part.texts[column.name]
            found = scrambled(found) + text.table @ _digests(text.vocabulary)
    if entries := part.entries:
        pairs = _mixed(entries.values, scrambled(entries.indices))
        np.add.at(found, entries.rows, np.where(entries.values == 0, 0, pairs))
    return found


def _digests(vocabulary: Vocabulary) -> Array:
    words = digests(vocabulary.words)
    firsts, seconds = (words[half] for half in vocabulary.halves)
    return np.append(words, scrambled(scrambled(firsts) + seconds))


def _mixed(numbers: Array, salts: Array) -> Array:
    """Adding 0 makes -0 the same as 0."""
    bits = np.where(np.isnan(numbers), np.inf, numbers + 0.0).view(np.uint64)
    return scrambled(bits ^ salts)
