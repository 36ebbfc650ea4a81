"""Pieces of words, through which a new word or name is like those that a model has seen."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rosenblatt.core.arrays import numbered
from rosenblatt.core.errors import DataError
from rosenblatt.core.messages import listed, quoted
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.schema import Schema
from rosenblatt.features.terms.base import TermOptions
from rosenblatt.features.terms.words import Words
from rosenblatt.features.words import Counts, count_words

SIZES = 2, 3, 4
"""In letters. The start and the end of a word count as one each."""
LONGEST = 40
"""A longer word is no word, and only so much of it is cut up."""


@dataclass(frozen=True, eq=False)
class Pieces(Words):
    """As `Words`. A piece is written as in "ko…", "…ko…" or "…ko", by where it stands."""

    kind = "pieces"
    reads = ("text", "name", "categorical")

    @classmethod
    def for_table(cls, schema: Schema, options: TermOptions) -> list[Self]:
        return []

    def counts(self, part: Parsed, column: str) -> Counts:
        from scipy.sparse import csr_array

        if column in part.texts:
            text, n_texts, chosen = part.texts[column], len(part), None
        else:
            levels, chosen = part.levels_of(column)
            text, n_texts = count_words(levels, "unicode"), len(levels)
        each = list(map(pieces_of, text.words))
        pieces, codes = numbered(piece for own in each for piece in own)
        ends = np.cumsum([0, *map(len, each)], dtype=np.int32)

        in_words = csr_array((np.ones_like(codes), codes, ends), (len(each), len(pieces)))
        in_texts = (
            csr_array((text.counts, (text.rows, text.codes)), (n_texts, len(each))) @ in_words
        )
        found = (in_texts if chosen is None else in_texts[chosen]).tocoo()
        return Counts(pieces, found.row, found.col, found.data)

    def require_exportable(self) -> None:
        raise DataError(
            f"the pieces of words in {listed(list(map(quoted, self.columns)))} cannot be exported "
            "to ONNX; train with --onnx, which leaves them out"
        )


def pieces_of(word: str) -> list[str]:
    """A pair of words has none.

    >>> pieces_of("ivan")
    ['i…', '…iv…', '…va…', '…an…', '…n', 'iv…', '…iva…', '…van…', '…an', 'iva…', '…ivan…', '…van']
    """
    if " " in word:
        return []
    marked = f" {word[:LONGEST]} "
    cuts = (marked[at : at + size] for size in SIZES for at in range(len(marked) - size + 1))
    return [f"…{cut}…".replace("… ", "").replace(" …", "") for cut in cuts if cut != marked]
