"""When a fit ends, and why."""

import math
from collections.abc import Callable

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.progress import clear_of_progress, progress
from rosenblatt.rule.settings import Settings
from rosenblatt.rule.sweep import LOSS, MISTAKES, UPDATES
from rosenblatt.training.fit.fitted import STOP_REASONS, History, StopReason

GAIN = 0.02
"""Under tol="auto", a pass makes progress if it has this share fewer updates than the best."""
ERROR_GAIN = 1e-3
"""With rows set aside, it must instead get this share more of them right."""
PATIENT_VISITS = 100_000
"""Under tol="auto", a plateau lasts at least so many visits, since small problems are cheap."""
PATIENT_MISTAKES = 500
"""On standardised columns it also ends after so many mistakes. Rows about to part make few."""
UNLIKE = 25
"""Columns are in unlike units if the mean squares of their values differ so many times over."""
EARLY_VISITS = 50_000
"""Under tol="auto", a fit that could memorise its rows ends after about so many visits."""


def make_passes(
    some_passes: Callable[[Array, int, float], Array],
    n_machines: int,
    n_rows: int,
    settings: Settings,
    overhead: int = 0,
    memorises: bool = False,
    errors: Callable[[Array], dict[int, float]] | None = None,
    sums: Callable[[], Array] | None = None,
) -> tuple[list[StopReason], Array]:
    """Call `some_passes` on the machines that are still learning, until none is.

    It is told how many passes and mistakes are sure to come before any of them stops, unless one
    has no update. It gives the tallies of one pass, or of more within those bounds.
    `overhead` is what it costs to start a pass, in visits. `memorises` says that the model could
    fit even random labels, so that updates go on falling long after it has stopped improving.
    `errors` gives each of some machines' share of mistakes on rows that were set aside.
    `sums` gives those of the columns, for `are_standardised`.
    Returns why each machine stopped, and the total tally of each pass.
    """
    tol, patience, limit = settings.tol, settings.patience, settings.pass_limit(n_rows)
    enough, longest, mistake_limit = limit + 1, limit + 1 if tol is None else patience, math.inf
    if tol == "auto" and errors:
        tol = ERROR_GAIN
    if tol == "auto":
        enough = max(patience, EARLY_VISITS // n_rows) if memorises else enough
        longest = max(patience, PATIENT_VISITS // (n_rows + overhead))
        plain = settings.margin and not (settings.penalty or overhead)
        if plain and patience < min(longest, limit) and sums and are_standardised(sums()):
            mistake_limit = PATIENT_MISTAKES
    reasons: list[StopReason] = ["limit"] * n_machines
    best, idle, idle_mistakes = [math.inf] * n_machines, [0] * n_machines, [0.0] * n_machines
    active, made = list(range(n_machines)), 0
    totals: list[Array] = []

    def judge(k: int, tally: list[float], wrong: float | None) -> None:
        if isinstance(tol, str):
            level, needed = tally[UPDATES], best[k] * (1 - GAIN)
        else:  # scikit-learn's rule, on the mean loss or on the rows set aside.
            level, needed = tally[LOSS] / n_rows if wrong is None else wrong, best[k] - (tol or 0)
        idle[k], idle_mistakes[k] = (
            (idle[k] + 1, idle_mistakes[k] + tally[MISTAKES]) if level > needed else (0, 0)
        )
        best[k] = min(best[k], level)
        # A penalty goes on moving the weights, and a bound can stop wrong rows' updates.
        if not tally[UPDATES] and (tol == "auto" or not settings.penalty):
            reasons[k] = "plateau" if tally[MISTAKES] or settings.penalty else "converged"
        elif idle[k] >= (longest if idle_mistakes[k] < mistake_limit else patience):
            reasons[k] = "plateau"
        elif made >= enough:
            reasons[k] = "early"

    with progress("Training", "passes") as advance:
        while active and made < limit:
            machines = np.array(active)
            sure = min(min(limit, enough) - made, longest - max(idle[k] for k in active))
            spare = mistake_limit - max(idle_mistakes[k] for k in active)
            tallies = some_passes(machines, 1 if errors or settings.verbose else sure, spare)
            wrong = errors(machines) if errors else {}
            for tally in tallies.tolist():
                made += 1
                for k in active:
                    judge(k, tally[k], wrong.get(k))
            active = [k for k in active if reasons[k] == "limit"]
            totals.append(tallies.sum(axis=1))
            if settings.verbose:
                _print_pass(made, totals[-1][0].tolist(), n_rows)
            advance(len(tallies))
    return reasons, np.concatenate(totals)


@np.errstate(all="ignore")
def are_standardised(sums: Array) -> bool:
    """Whether the columns are near the origin and in like units. Others are learned slowly."""
    rows, nonzero, total, squares = sums[:, sums[1] > 0]
    sizes = squares / nonzero
    centred = 2 * (total**2 / rows).sum() < squares.sum()
    return bool(centred and sizes.max() < UNLIKE * sizes.min())


def _print_pass(number: int, tally: list[float], n_rows: int) -> None:
    with clear_of_progress():
        print(
            f"Pass {number}: {tally[MISTAKES]:,.0f} wrong, {tally[UPDATES]:,.0f} updated, "
            f"mean loss {tally[LOSS] / n_rows:.6g}."
        )


def summarise(reasons: list[StopReason], tallies: Array) -> History:
    reason = next(r for r in STOP_REASONS if r in reasons)
    mistakes, updates = (tallies[:, column].astype(np.int64) for column in (MISTAKES, UPDATES))
    return History(reason, mistakes, updates, tallies[:, LOSS])
