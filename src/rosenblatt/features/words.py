"""Free text as counts of words and of pairs of neighbouring words."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from rosenblatt.core.arrays import Array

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
    """How often each word or pair occurs in each row, ordered by row."""

    words: list[str]
    """The words, and then the pairs."""
    rows: Array
    codes: Array
    counts: Array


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


def count_words(texts: list[str], splitting: Splitting) -> Counts:
    split = list(map(split_words if splitting == "unicode" else _split_by_ranges, texts))
    coded = pa.array(list(chain.from_iterable(split)), pa.large_string()).dictionary_encode()
    words, codes = coded.dictionary.to_pylist(), coded.indices.to_numpy().astype(np.int64)
    rows = np.repeat(np.arange(len(split)), list(map(len, split)))

    adjacent, base = rows[1:] == rows[:-1], max(1, len(words))
    pairs, pair_codes = np.unique((codes[:-1] * base + codes[1:])[adjacent], return_inverse=True)
    firsts, seconds = (half.tolist() for half in divmod(pairs, base))

    rows, codes = np.append(rows, rows[1:][adjacent]), np.append(codes, len(words) + pair_codes)
    words += [f"{words[a]} {words[b]}" for a, b in zip(firsts, seconds, strict=True)]
    cells, counts = np.unique(rows * len(words) + codes, return_counts=True)
    found = (*divmod(cells, max(1, len(words))), counts)
    return Counts(words, *(numbers.astype(np.int32) for numbers in found))
