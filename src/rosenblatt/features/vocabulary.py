"""Words and pairs of words, by number. Pairs run to millions, so each is two numbers, not text."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, repeat

import numpy as np
import pyarrow.compute as pc

from rosenblatt.core.arrays import Array, cut_into, numbered
from rosenblatt.io.cells import text_cells


def _paired(firsts: Array, seconds: Array) -> Array:
    """One number for each pair of words, which sorts as the pair does."""
    keys = np.left_shift(firsts, 32, dtype=np.int64)
    keys |= seconds
    return np.asarray(keys)


def distinct_pairs(firsts: Array, seconds: Array) -> tuple[Array, Array]:
    """The different ones in rising order, and the place of each pair among them."""
    word_bits = int(max(firsts.max(initial=0), seconds.max(initial=0))).bit_length()
    place_bits = len(firsts).bit_length()
    if 2 * word_bits + place_bits > 63:
        return np.unique(_paired(firsts, seconds), return_inverse=True)
    # Sorting numbers is five times as quick as finding their order, so each carries its own place.
    keys = np.left_shift(firsts, word_bits, dtype=np.int64)
    keys |= seconds
    keys <<= place_bits
    keys |= np.arange(len(keys), dtype=np.uint32)
    keys.sort()
    order = keys & 2**place_bits - 1
    keys >>= place_bits
    is_new = np.append(True, keys[1:] != keys[:-1])[: len(keys)]
    places, keys = np.empty(len(keys), np.int32), keys[is_new]
    places[order] = np.cumsum(is_new, dtype=np.int32) - 1
    return _paired(keys >> word_bits, keys & 2**word_bits - 1), places


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Its entries are the words, and then the pairs.

    >>> vocabulary, numbers = Vocabulary.of(["not bad", "bad"])
    >>> vocabulary.texts(np.arange(len(vocabulary))), numbers.tolist()
    (['not', 'bad', 'not bad'], [2, 1])
    """

    words: list[str]
    pairs: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    """In rising order, as `_paired` gives them."""

    @classmethod
    def of(cls, texts: Sequence[str]) -> tuple["Vocabulary", Array]:
        """One that has these entries, and the number of each."""
        halves = pc.split_pattern(text_cells(texts), " ", max_splits=1)
        coded, ends = halves.flatten().dictionary_encode(), halves.offsets.to_numpy()
        codes, is_pair = coded.indices.to_numpy(), np.diff(ends) == 2
        numbers, lasts = codes[ends[:-1]], codes[ends[1:] - 1]
        pairs, places = distinct_pairs(numbers[is_pair], lasts[is_pair])
        numbers[is_pair] = len(coded.dictionary) + places
        return cls(coded.dictionary.to_pylist(), pairs), numbers

    @classmethod
    def joined(cls, each: Sequence["Vocabulary"]) -> tuple["Vocabulary", list[Array]]:
        """One with all their entries, and for each of them its entries' new numbers.

        The words are as they first come, so the order does not depend on where a table was cut.
        """
        words, numbers = numbered(word for own in each for word in own.words)
        by_word = cut_into(numbers, [len(own.words) for own in each])
        halves = [[new[x] for x in own.halves] for own, new in zip(each, by_word, strict=True)]
        pairs, places = distinct_pairs(*np.hstack(halves))
        by_pair = cut_into(len(words) + places, [len(own.pairs) for own in each])
        return cls(words, pairs), list(map(np.append, by_word, by_pair))

    def __len__(self) -> int:
        return len(self.words) + len(self.pairs)

    @property
    def halves(self) -> tuple[Array, Array]:
        """The first word of each pair, and the second."""
        return self.pairs >> 32, self.pairs & 2**32 - 1

    def texts(self, numbers: Array) -> list[str]:
        """Those entries, with a space in each pair."""
        words, is_pair = np.array(self.words, object), numbers >= len(self.words)
        firsts, seconds = (half[numbers[is_pair] - len(words)] for half in self.halves)
        found = np.empty(len(numbers), object)
        found[~is_pair] = words[numbers[~is_pair]]
        found[is_pair] = (words + " ")[firsts] + words[seconds]
        return list(found)

    def among(self, kept: Array) -> "Vocabulary":
        """The entries that are marked, which must include the words of each such pair."""
        words, pairs = np.split(kept, [len(self.words)])
        keys = self.pairs_by(np.cumsum(words) - 1)
        return Vocabulary(list(compress(self.words, words.tolist())), keys[pairs])

    def numbers_of(self, other: "Vocabulary") -> Array:
        """For each entry of the other, its number here, or -1."""
        words = np.fromiter(map(self._numbers.get, other.words, repeat(-1)), int)
        keys = other.pairs_by(words)  # With an unknown word, a key is negative.
        if not len(self.pairs):
            return np.append(words, np.full(len(keys), -1))
        at = np.searchsorted(self.pairs[:-1], keys)
        return np.append(words, np.where(self.pairs[at] == keys, len(self.words) + at, -1))

    def pairs_by(self, numbers: Array) -> Array:
        """The pairs, if the words had these numbers."""
        return _paired(*(numbers[half] for half in self.halves))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))
