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
from rosenblatt.features.vocabulary import Vocabulary
from rosenblatt.features.words import Counts, count_words
from rosenblatt.io.cells import text_cells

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
            text, chosen = part.texts[column], None
        else:
            levels, chosen = part.levels_of(column)
            text = count_words(text_cells(levels), "unicode")
        each = list(map(pieces_of, text.vocabulary.words))
        pieces, codes = numbered(piece for own in each for piece in own)
        lengths = np.pad(np.fromiter(map(len, each), int), (1, len(text.vocabulary.pairs)))
        ends = np.cumsum(lengths, dtype=np.int32)  # A pair of words has no pieces.

        shape = len(text.vocabulary), len(pieces)
        in_texts = text.table @ csr_array((np.ones_like(codes), codes, ends), shape)
        return Counts(Vocabulary(pieces), in_texts if chosen is None else in_texts[chosen])

    def require_exportable(self) -> None:
        raise DataError(
            f"the pieces of words in {listed(list(map(quoted, self.columns)))} cannot be exported "
            "to ONNX; train with --onnx, which leaves them out"
        )


def pieces_of(word: str) -> list[str]:
    """Its runs of letters.

    >>> pieces_of("ivan")
    ['i…', '…iv…', '…va…', '…an…', '…n', 'iv…', '…iva…', '…van…', '…an', 'iva…', '…ivan…', '…van']
    """
    marked = f" {word[:LONGEST]} "
    cuts = (marked[at : at + size] for size in SIZES for at in range(len(marked) - size + 1))
    return [f"…{cut}…".replace("… ", "").replace(" …", "") for cut in cuts if cut != marked]
