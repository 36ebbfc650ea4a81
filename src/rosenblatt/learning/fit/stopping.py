"""When a fit ends, and why."""

import math
from collections.abc import Callable

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.host.progress import clear_of_progress, progress
from rosenblatt.learning.fitted import STOP_REASONS, History, StopReason
from rosenblatt.learning.rule import LOSS, MISTAKES, UPDATES
from rosenblatt.learning.settings import Settings

GAIN = 0.02
"""Under tol="auto", a pass makes progress if it has this share fewer updates than the best."""
ERROR_GAIN = 1e-3
"""With rows set aside, it must instead get this share more of them right."""
PATIENT_VISITS = 100_000
"""Under tol="auto", a plateau lasts at least so many visits, since small problems are cheap."""
PATIENT_MISTAKES = 2_000
"""With a margin, it also ends after so many mistakes. Rows that are about to part make few."""
EARLY_VISITS = 50_000
"""Under tol="auto", a fit that could memorise its rows ends after about so many visits."""


def make_passes(
    one_pass: Callable[[Array], Array],
    n_machines: int,
    n_rows: int,
    settings: Settings,
    overhead: int = 0,
    memorises: bool = False,
    errors: Callable[[Array], dict[int, float]] | None = None,
) -> tuple[list[StopReason], Array]:
    """Call `one_pass` on the machines that are still learning, until none is.

    `overhead` is what it costs to start a pass, in visits. `memorises` says that the model could
    fit even random labels, so that updates go on falling long after it has stopped improving.
    `errors` gives each of some machines' share of mistakes on rows that were set aside.
    Returns why each machine stopped, and the total tally of each pass.
    """
    tol, patience = settings.tol, settings.patience
    enough, longest, hopeless = math.inf, patience, math.inf
    if tol == "auto" and errors:
        tol = ERROR_GAIN
    if tol == "auto":
        enough = max(patience, EARLY_VISITS // n_rows) if memorises else enough
        longest = max(patience, PATIENT_VISITS // (n_rows + overhead))
        hopeless = PATIENT_MISTAKES if settings.margin and not overhead else hopeless
    reasons: list[StopReason] = ["limit"] * n_machines
    best, idle, wasted = [math.inf] * n_machines, [0] * n_machines, [0] * n_machines
    active, limit = np.arange(n_machines), settings.pass_limit(n_rows)
    tallies: list[list[float]] = []

    with progress("Training", "passes") as advance:
        while len(active) and len(tallies) < limit:
            tally = one_pass(active).tolist()
            tallies.append([sum(column) for column in zip(*tally, strict=True)])
            wrong = errors(active) if errors else None
            for k in active.tolist():
                if isinstance(tol, str):
                    level, needed = tally[k][UPDATES], best[k] * (1 - GAIN)
                else:  # scikit-learn's rule, on the mean loss or on the rows set aside.
                    level = wrong[k] if wrong else tally[k][LOSS] / n_rows
                    needed = best[k] - (tol or 0)
                idle[k] = idle[k] + 1 if level > needed else 0
                wasted[k] = wasted[k] + tally[k][MISTAKES] if idle[k] else 0
                best[k] = min(best[k], level)
                # A penalty goes on moving the weights, and a bound can stop wrong rows' updates.
                if not tally[k][UPDATES] and (tol == "auto" or not settings.penalty):
                    right = not (tally[k][MISTAKES] or settings.penalty)
                    reasons[k] = "converged" if right else "plateau"
                elif tol is not None and idle[k] >= (longest if wasted[k] < hopeless else patience):
                    reasons[k] = "plateau"
                elif len(tallies) >= enough:
                    reasons[k] = "early"
                if reasons[k] != "limit":
                    active = active[active != k]
            if settings.verbose:
                _print_pass(len(tallies), tallies[-1], n_rows)
            advance(1)
    return reasons, np.array(tallies)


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
