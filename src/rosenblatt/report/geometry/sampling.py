"""Which rows and updates to show when there are too many. The same input gives the same choice."""

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.report.geometry.shapes import hull
from rosenblatt.teaching.run import Run

MAX_ROWS = 2000


def sample(items: Array, most: int) -> Array:
    """Some of the items, in order. An even stride could fall in step with a pattern in the file."""
    if len(items) <= most:
        return items
    return items[np.sort(np.random.default_rng(0).choice(len(items), most, replace=False))]


def rows_to_draw(points: Array, signs: Array, keep: Array, most: int = MAX_ROWS) -> Array:
    """A sample that holds the outline of each class, so that it opens no false gap."""
    if len(points) <= most:
        return np.arange(len(points))
    chosen = [sample(np.asarray(keep, int), most // 4)]
    for side in filter(len, [np.flatnonzero(signs > 0), np.flatnonzero(signs <= 0)]):
        ends = [*points[side].argmin(axis=0), *points[side].argmax(axis=0)]
        chosen += [side[ends], sample(side[hull(points[side])], most // 8)]
    needed = np.unique(np.concatenate(chosen))
    rest = np.delete(np.arange(len(points)), needed)
    return np.union1d(needed, sample(rest, most - len(needed)))


def steps_to_show(run: Run, most: int) -> list[int]:
    """Step numbers: the first few in a row, then evenly up to the final state."""
    setup, last = run.record.setup, run.updates + 1
    # Each step scores every row again, so large data gets fewer of them.
    cost = setup.X.size * (800 if setup.exact else 1)
    if setup.kernel:
        cost = len(setup.y) ** 2 * (800 if setup.exact else 1)
    elif setup.dual and not setup.exact:
        cost = (cost + 1000 * setup.X.shape[1]) * max(1, int(np.count_nonzero(run.last.alpha)))
    most = min(most, max(12, 2**27 // cost))
    if last <= most:
        return list(range(1, last + 1))
    first = most // 5
    return [*range(1, first + 1), *np.linspace(first + 1, last, most - first).astype(int).tolist()]
