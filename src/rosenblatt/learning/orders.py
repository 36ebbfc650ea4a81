"""Random orders that depend on the seed alone, on every machine and NumPy version."""

import numpy as np

from rosenblatt.inputs import Array
from rosenblatt.learning.compiler import compiled, inlined

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def shuffle(order: Array, seed: int, draw: int) -> None:
    """Fill `order` with permutation number `draw` of its own positions."""
    _fisher_yates(order, seed % 2**63, draw)


@inlined
def _mix(z: np.uint64) -> np.uint64:
    """The output function of the SplitMix64 generator."""
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@compiled
def _fisher_yates(order: Array, seed: int, draw: int) -> None:
    state = _mix(_mix(np.uint64(seed) + _GOLDEN) + np.uint64(draw))
    for i in range(len(order)):
        state += _GOLDEN
        j = ((_mix(state) >> np.uint64(32)) * np.uint64(i + 1)) >> np.uint64(32)
        order[i] = order[j]
        order[j] = i
