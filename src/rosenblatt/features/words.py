"""Free text as counts of words and of pairs of neighbouring words."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rosenblatt.core.arrays import Array
from rosenblatt.features.vocabulary import Vocabulary, distinct_pairs
from rosenblatt.io.cells import Cells, text_cells

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Splitting = Literal["ranges", "unicode"]
"""A model splits new texts as it did those that it learned from. Only old ones have "ranges"."""

_UNSPACED = r"[[\p{Line_Break=SA}\p{Han}\p{scx=Hiragana}\p{scx=Katakana}]&&[\w--\p{M}]]"
"""Thai, Lao, Khmer, Burmese, Chinese and Japanese have no spaces between words."""
_SYMBOL = r"[!?%\p{Currency_Symbol}\p{Other_Symbol}\p{Extended_Pictographic}]"
_WORD = rf"(?={_UNSPACED}|{_SYMBOL})\X|[\w--{_UNSPACED}]+"
"""There, a letter with its marks counts as a word, and pairs catch the rest."""
_POINTS = r"(?<=[\p{Arabic}\p{Hebrew}\p{Syriac}])[\p{Mn}\N{ARABIC TATWEEL}]+"
"""The vowel marks that a writer of these scripts may put in or leave out."""
_ASCII_WORD = re.compile(r"\w+|[!?$%]")


@dataclass(frozen=True)
class Counts:
    vocabulary: Vocabulary
    table: "csr_array"
    """How often each row has each word or pair."""


@cache
def _compiled(pattern: str) -> Any:
    import regex  # It knows Unicode's classes. Text in ASCII does without its import.

    return regex.compile(pattern, regex.VERSION1)


def unspaced_letters(text: str) -> list[str]:
    return list(_compiled(_UNSPACED).findall(text))


def split_words(text: str) -> list[str]:
    """A word with optional vowel marks counts without them, and at the end as it is written.

    >>> split_words("Déjà vu, 你好!")
    ['déjà', 'vu', '你', '好', '!']
    """
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    text, points = unicodedata.normalize("NFKC", text).lower(), _compiled(_POINTS)
    words: list[str] = _compiled(_WORD).findall(text)
    if not points.search(text):
        return words
    return [points.sub("", word) for word in words] + list(filter(points.search, words))


def _split_by_ranges(text: str) -> list[str]:
    if not text.isascii():
        unspaced = "[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]"
        text = re.sub(unspaced, r" \g<0> ", unicodedata.normalize("NFKC", text))
    word = "[\\w\u0300-\u036f\u0900-\u0963\u0966-\u0dff]+"
    return re.findall(f"{word}|[!?$£€%\u2600-\u27bf\U0001f300-\U0001faff]", text.lower())


def _spaced(texts: Cells, splitting: Splitting) -> Cells:
    """Just the words of each text, with spaces between. Arrow is quicker to find those of ASCII."""
    texts = pa.chunked_array([*getattr(texts, "chunks", [texts])], texts.type)
    texts = texts.cast(pa.large_string()).combine_chunks()
    is_ascii = pc.string_is_ascii(texts)
    spaced = pc.ascii_lower(pc.if_else(is_ascii, texts, ""))
    for pattern, replacement in (r"[^\w!?$% ]", " "), (r"[!?$%]", r" \0 "):
        spaced = pc.replace_substring_regex(spaced, pattern, replacement)
    split, others = split_words if splitting == "unicode" else _split_by_ranges, pc.invert(is_ascii)
    joined = [" ".join(split(text)) for text in texts.filter(others).to_pylist()]
    return pc.replace_with_mask(spaced, others, text_cells(joined)) if joined else spaced


def _coded(texts: Cells, splitting: Splitting) -> tuple[list[str], Array, Array]:
    """The different words, the number of each word in turn, and where each text ends among them."""
    spaced = pc.ascii_trim_whitespace(_spaced(texts, splitting))
    split = pc.ascii_split_whitespace(pc.if_else(pc.equal(spaced, ""), None, spaced))
    coded = split.flatten().dictionary_encode()
    ends = np.cumsum(pc.list_value_length(split).fill_null(0).to_numpy())
    return coded.dictionary.to_pylist(), coded.indices.to_numpy(), ends


def count_words(texts: Cells, splitting: Splitting) -> Counts:
    from scipy.sparse import csr_array

    words, codes, ends = _coded(texts, splitting)
    goes_on = np.ones(len(codes), bool)
    goes_on[ends[ends > 0] - 1] = False
    pairs, places = distinct_pairs(codes[goes_on], codes[1:][goes_on[:-1]])

    # Each word is followed by the pair that it begins. The last of a text begins none, and adds 0.
    entries, ones = np.repeat(codes, 2), np.ones(2 * len(codes), np.int32)
    entries[1::2][goes_on], ones[1::2] = len(words) + places, goes_on
    starts = np.append(0, 2 * ends).astype(np.int32)
    table = csr_array((ones, entries, starts), (len(ends), len(words) + len(pairs)))
    table.sum_duplicates()
    table.data = table.data.astype(np.min_scalar_type(table.data.max(initial=0)))
    return Counts(Vocabulary(words, pairs), table)
