"""The two inequalities of Novikoff's proof, with the numbers of one run."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rosenblatt.core.language import say
from rosenblatt.core.messages import sentences
from rosenblatt.core.numbers import nearest_float
from rosenblatt.report.solution.documents import Markdown, math, number
from rosenblatt.separability.findings import MistakeBound
from rosenblatt.teaching.run import Run
from rosenblatt.teaching.setup import converted

BEST = r"\hat w_{\mathrm{opt}}"
ALONG, LENGTH = rf"\hat w_k \cdot {BEST}", r"\lVert \hat w_k \rVert"
FIRST_LENGTH = r"\lVert \hat w_0 \rVert"


class Chain(NamedTuple):
    """At the end of the run. Each is at most the next."""

    floor: float
    along: float
    length: float
    ceiling: float


def write_inequalities(page: Markdown, run: Run, found: MistakeBound) -> None:
    setup, chain = run.record.setup, _chain(run, found)
    count, radius = ("T", "N R^2") if setup.batch else ("k", "R^2")
    growth = rf"(\eta^2 {radius} + 2 \eta M)" if setup.margin else rf"\eta^2 {radius}"
    floor, ceiling = rf"{count} \eta \gamma", f"{count} {growth}"
    if not found.from_zero:
        floor, ceiling = rf"\hat w_0 \cdot {BEST} + {floor}", f"{FIRST_LENGTH}^2 + {ceiling}"

    def inequality(formula: str, numbers: str) -> None:
        page.formula(rf"{formula}, \qquad {numbers}" if chain else formula)

    shown = chain or Chain(0, 0, 0, 0)
    page.paragraph(_opening(run, has_numbers=bool(chain)))
    page.paragraph(
        say(
            r"First, each row that is added takes $\hat w$ at least $\eta \gamma$ along {best}:",
            best=math(BEST),
        )
    )
    inequality(rf"{ALONG} \ge {floor}", rf"{number(shown.along)} \ge {number(shown.floor)}")
    lead = r"s_{y_i} - s_c" if setup.joint else r"y_i \hat w \cdot \hat x_i"
    page.paragraph(
        say(
            "Second, a row is added only when {test}, so for each one the squared length grows by "
            "at most {growth}:",
            test=math(rf"{lead} \le {'M' if setup.margin else 0}"),
            growth=math(growth),
        )
    )
    squares = (number(x * x) for x in (shown.length, shown.ceiling))
    inequality(rf"{LENGTH}^2 \le {ceiling}", r" \le ".join(squares))
    page.paragraph(say("A vector is at least as long as its part along a unit vector, so"))
    page.formula(rf"{floor} \le {ALONG} \le {LENGTH} \le \sqrt{{{ceiling}}}")
    if chain:
        page.formula(r" \le ".join(map(number, chain)))

    bound = r"\left(\frac{R}{\gamma}\right)^2"
    if setup.margin or setup.batch:
        above = rf"{radius} + 2 M / \eta" if setup.margin else radius
        bound = rf"\frac{{{above}}}{{\gamma^2}}"
    if not found.from_zero:
        bound += rf" + \frac{{2 {FIRST_LENGTH}}}{{\eta \gamma}}"
    equals = "=" if found.bound.is_integer() and found.bound < 1e15 else r"\approx"
    page.paragraph(say("The left end grows faster than the right. Squaring the two gives"))
    updates = r"k \le T" if setup.batch else "k"
    page.formula(rf"{updates} \le {bound} {equals} {number(found.bound)}")


def _opening(run: Run, has_numbers: bool) -> str:
    texts = [say(r"Let $\hat w_k$ be the state after $k$ updates.")]
    if run.record.setup.batch:
        texts.append(
            say(
                "Together they add $T$ rows, and each adds at most {n}.",
                n=math(f"N = {len(run.alpha)}"),
            )
        )
    if has_numbers:
        at = f"k = {run.updates}" + (f", T = {len(run.rows)}" if run.record.setup.batch else "")
        texts.append(say("The numbers are those of this run, at {k}.", k=math(at)))
    return sentences(texts)


@np.errstate(all="ignore")
def _chain(run: Run, found: MistakeBound) -> Chain | None:
    """None where floats are too coarse to show it."""
    setup, last = run.record.setup.converted(nearest_float), run.last
    state, start = converted(last.state, nearest_float), setup.start.ravel()
    if setup.kernel:
        along = length = np.sqrt(state[:-1] @ setup.whole_gram @ state[:-1] + state[-1] ** 2)
        first_along = 0
    else:
        state = np.array([nearest_float(x) for x in last.numbers])
        length = np.linalg.norm(state)
        best = (
            state / length if found.weights is None else np.append(found.weights, found.bias or 0)
        )
        along, first_along = state @ best, start @ best
    rate, added = np.float64(setup.rate), len(run.rows)
    rows_at_once = len(setup.y) if setup.batch else 1
    growth = rows_at_once * (rate * found.radius) ** 2 + 2 * rate * setup.margin
    floor = first_along + added * rate * found.gamma
    chain = np.array([floor, along, length, np.sqrt(start @ start + added * growth)], float)
    if np.isfinite(chain).all() and all(a <= b + 1e-9 * abs(b) for a, b in pairwise(chain)):
        return Chain(*np.maximum.accumulate(chain).tolist())
    return None
