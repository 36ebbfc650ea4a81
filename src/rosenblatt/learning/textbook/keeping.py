"""The pocket and the average, read from the log of updates. Each is a state and its counts."""

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.progress import progress
from rosenblatt.teaching.setup import Setup, Updates


def pocket(setup: Setup, updates: Updates) -> tuple[Array, int]:
    """The earliest state with the fewest mistakes, and the number of updates that led to it."""
    state = setup.first_state
    best, fewest = (state, 0), len(setup.mistakes(setup.scores(state)))
    with progress("Filling the pocket", "updates", len(updates.rows)) as advance:
        for k in range(len(updates.rows)):
            state = setup.after(state, updates[k : k + 1])
            if (wrong := len(setup.mistakes(setup.scores(state)))) < fewest:
                best, fewest = (state, k + 1), wrong
            advance(1)
    return best


def average(setup: Setup, updates: Updates, before: Array, visits: int) -> tuple[Array, Array]:
    """The mean of the states after each visit, and of the updates on each row so far.

    `before` holds the number of visits that came before each update.
    """
    lasted = (visits - before).astype(setup.X.dtype)
    counts = np.full(len(setup.y), 0 * setup.rate)
    np.add.at(counts, updates.rows, lasted)
    return setup.after(setup.first_state * visits, updates, lasted) / visits, counts / visits


def affordable_updates(setup: Setup) -> int:
    """As many as the pocket, which scores every row after each, can follow in a few seconds."""
    cost = len(setup.y) ** 2 if setup.dual else len(setup.y) * setup.start.size
    return int(np.clip(2**29 // (cost * (500 if setup.exact else 1)), 100, 50_000))
