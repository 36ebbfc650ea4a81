"""Random orders that depend on the seed alone, on every machine and NumPy version."""

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.rule.compiler import compiled, inlined

RUN = 64
MANY_ROWS = 2**17
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def shuffle(order: Array, seed: int, draw: int) -> None:
    """Fill `order` with permutation number `draw` of its own positions."""
    fisher_yates.for_work(len(order) * 32)(order, seed % 2**63, draw)


def shuffle_runs(order: Array, seed: int, draw: int) -> None:
    """Like `shuffle`, but rows stay in runs, which memory delivers about three times as fast."""
    count = len(order) // RUN
    shuffle(runs := np.empty(count, order.dtype), seed, draw)
    within = np.arange(RUN, dtype=order.dtype)
    np.add(runs[:, None] * RUN, within, out=order[: count * RUN].reshape(count, RUN))
    order[count * RUN :] = np.arange(count * RUN, len(order))


def suits_runs(labels: Array) -> bool:
    """Whether the rows are many, and neighbours' labels are no more alike than distant ones."""
    if len(labels) < MANY_ROWS:
        return False
    near, far = (np.mean(labels[gap:] != labels[:-gap]) for gap in (1, len(labels) // 3))
    return bool(near > 0.9 * far)


@inlined
def _mix(z: np.uint64) -> np.uint64:
    """The output function of the SplitMix64 generator."""
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@compiled
def fisher_yates(order: Array, seed: int, draw: int) -> None:
    state = _mix(_mix(np.uint64(seed) + _GOLDEN) + np.uint64(draw))
    for i in range(len(order)):
        state += _GOLDEN
        j = ((_mix(state) >> np.uint64(32)) * np.uint64(i + 1)) >> np.uint64(32)
        order[i] = order[j]
        order[j] = i
