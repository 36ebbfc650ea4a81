"""Which weights make the model. Each choice of `keep` is one small object."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rosenblatt.core.arrays import Array, is_sparse, stacked
from rosenblatt.core.errors import DataError
from rosenblatt.core.progress import progress
from rosenblatt.rule.classifiers import Classifier, Linear, Voted
from rosenblatt.rule.settings import KeepName
from rosenblatt.rule.state import Learner
from rosenblatt.training.fit.examples import Examples

MAX_LOGGED = 2**24
"""The updates that a vote or a pocket can keep."""
MAX_RESCORED = 2**32
"""Both score rows again for each update, so their work grows as the square of the table."""


def require_short_log(log: list[Array]) -> None:
    if sum(map(len, log)) > MAX_LOGGED:
        raise DataError(
            f"a vote or a pocket can keep {MAX_LOGGED:,} updates, which is the limit, and this fit "
            "makes more; keep the average instead, or make fewer passes"
        )


def require_few_scores(what: str, updates: int, rows: int) -> None:
    if updates * rows > MAX_RESCORED:
        raise DataError(
            f"{what} would score {rows:,} rows for each of {updates:,} updates, past the limit of "
            f"{MAX_RESCORED:,} scores; keep the average instead, which is usually as accurate"
        )


@dataclass(frozen=True)
class Replay:
    """All the updates of a fit."""

    data: Examples
    log: Array
    before: Learner
    after: Learner
    earlier: Classifier | None
    """What was kept of the fit that this one continues."""


def vote(replay: Replay) -> Voted:
    """All the weights of this run, after those of the run that it continues."""
    before, after, earlier = replay.before, replay.after, replay.earlier
    entries = replay.log[np.lexsort((replay.log["machine"], replay.log["visit"]))]
    rows, positions = np.unique(entries["row"], return_inverse=True)
    log = np.column_stack([entries["visit"], positions, entries["machine"]])
    start = Linear(before.state.w.astype(float), before.state.b)
    support, steps = replay.data.X[rows].astype(float), entries["step"].copy()
    bias_steps = steps * after.rule.bias_step
    if isinstance(earlier, Voted):
        log[:, 1] += earlier.support.shape[0]
        start, support = earlier.start, stacked([earlier.support, support])
        log, steps = np.vstack([earlier.log, log]), np.append(earlier.steps, steps)
        bias_steps = np.append(earlier.bias_steps, bias_steps)
    return Voted(start, support, log, steps, bias_steps, after.state.visits.copy(), after.joint)


def pocket(replay: Replay) -> Linear:
    """Each machine's earliest weights with the fewest errors on all the rows."""
    data, log, before, earlier = replay.data, replay.log, replay.before, replay.earlier
    w, b = before.state.w.copy(), before.state.b.copy()
    held = earlier if isinstance(earlier, Linear) else Linear(w, b)
    best = Linear(held.w.astype(w.dtype), held.b.copy())
    # With the hardest rows first, a count passes the record, and can stop, soonest.
    hardness = np.bincount(log["row"], minlength=len(data.labels))
    order = np.argsort(-hardness, kind="stable").astype(np.uint32)
    machines = [None] if before.joint else range(len(b))
    fewest = {k: data.errors(best.w, best.b, k, np.inf, order) for k in machines}
    last = replay.after.state
    wrong = sum(data.errors(last.w, last.b, k, np.inf) for k in machines) / len(machines)
    wrong /= data.mean_importance().mean  # A count ends at the record, which is seldom far below.
    require_few_scores("the pocket", len(log), min(data.n_rows, round(2 * wrong)))

    with progress("Filling the pocket", "updates", len(log)) as advance:
        for n, (_, i, k, step) in enumerate(log.tolist()):
            if is_sparse(data.X):
                cells = slice(*data.X.indptr[i : i + 2])
                np.add.at(w[k], data.X.indices[cells], step * data.X.data[cells])
            else:
                w[k] += step * data.X[i]
            b[k] += step * before.rule.bias_step
            advance(1)
            if before.joint and n % 2 == 0:  # A joint update is logged in two halves.
                continue
            machine = None if before.joint else k
            if (errors := data.errors(w, b, machine, fewest[machine], order)) < fewest[machine]:
                fewest[machine], span = errors, before.span(k)
                best.w[span], best.b[span] = w[span], b[span]
    return best


@dataclass(frozen=True)
class Keep:
    weights: Callable[[Learner], Linear]
    averages: bool = False
    """Whether the learner must track the average."""
    yields_to_last: bool = False
    """Whether the last weights are taken instead, if only they get every row right."""
    replay: Callable[[Replay], Classifier] | None = None
    """Builds the model from the log of updates, which needs all the rows in memory."""


KEEP: dict[KeepName, Keep] = {
    "last": Keep(Learner.last),
    "average": Keep(Learner.average, averages=True),
    "auto": Keep(Learner.average, averages=True, yields_to_last=True),
    "vote": Keep(Learner.last, averages=True, replay=vote),
    "pocket": Keep(Learner.last, replay=pocket),
}
