"""Free text as counts of words and of pairs of neighbouring words."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa

from rosenblatt.core.arrays import Array

# Thai, kana and Han are written without spaces. Each character is a word, so pairs catch the rest.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff"  # Vowel signs, which `\w` leaves out
UNSPACED = re.compile(f"[{_UNSPACED}]")
_WORD = re.compile(
    f"[\\w{_MARKS}]+|[!?$£€%\u2600-\u27bf\U0001f300-\U0001faff]"
)  # Saved models depend on this pattern.


@dataclass(frozen=True)
class Counts:
    """How often each word or pair occurs in each row, ordered by row."""

    words: list[str]
    """The words, and then the pairs."""
    rows: Array
    codes: Array
    counts: Array


def unspaced_letters(text: str) -> list[str]:
    return UNSPACED.findall(text)


def split_words(text: str) -> list[str]:
    if not text.isascii():
        text = UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFKC", text))
    return _WORD.findall(text.lower())


def count_words(texts: list[str]) -> Counts:
    split = list(map(split_words, texts))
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
