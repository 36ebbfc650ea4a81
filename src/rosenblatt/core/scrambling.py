"""Numbers that are as good as random, and the same in every process and on every machine."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

from rosenblatt.core.arrays import Array


def scrambled(numbers: Array) -> Array:
    """64 bits for each. Different numbers get different bits."""
    z = numbers.astype(np.uint64) + np.uint64(1)
    for _ in range(2):
        z *= np.uint64(0x9E3779B97F4A7C15)
        z ^= z >> np.uint64(29)
    return z


def lottery(rows: Array) -> Array:
    """A number from 0 to 1 for each row."""
    return scrambled(rows) / 2.0**64


def digests(texts: Iterable[str]) -> Array:
    """64 bits for each."""
    found = (blake2b(text.encode(errors="replace"), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(found), "<u8")
