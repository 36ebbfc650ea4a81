"""The two inequalities of Novikoff's proof, with the numbers of one run."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rosenblatt.core.language import phrase, say
from rosenblatt.core.messages import sentences
from rosenblatt.core.numbers import nearest_float
from rosenblatt.report.solution.documents import Markdown, math, number
from rosenblatt.separability.findings import MistakeBound
from rosenblatt.teaching.run import Run
from rosenblatt.teaching.setup import Setup, converted

LENGTH, FIRST_LENGTH = r"\lVert \hat w_k \rVert", r"\lVert \hat w_0 \rVert"
ALONG = r"\hat w_k \cdot \hat u"


class Chain(NamedTuple):
    """At the end of the run. Each is at most the next."""

    floor: float
    along: float
    length: float
    ceiling: float


def bound_formula(setup: Setup) -> str:
    """The most updates that a run with these settings can make."""
    bound = r"\left(\frac{R}{\gamma}\right)^2"
    if setup.margin or setup.batch:
        above = _radius(setup) + (r" + 2 M / \eta" if setup.margin else "")
        bound = rf"\frac{{{above}}}{{\gamma^2}}"
    detour = rf" + \frac{{2 {FIRST_LENGTH}}}{{\eta \gamma}}"
    return bound + (detour if setup.start.any() else "")


def _radius(setup: Setup) -> str:
    return "N R^2" if setup.batch else "R^2"


def write_inequalities(page: Markdown, run: Run, found: MistakeBound) -> None:
    setup, chain = run.record.setup, _chain(run, found)
    count, growth = "T" if setup.batch else "k", rf"\eta^2 {_radius(setup)}"
    growth = rf"({growth} + 2 \eta M)" if setup.margin else growth
    floor, ceiling = rf"{count} \eta \gamma", f"{count} {growth}"
    if not found.from_zero:
        floor, ceiling = rf"\hat w_0 \cdot \hat u + {floor}", f"{FIRST_LENGTH}^2 + {ceiling}"

    def inequality(formula: str, numbers: str) -> None:
        page.formula(rf"{formula}, \qquad {numbers}" if chain else formula)

    shown = chain or Chain(0, 0, 0, 0)
    page.paragraph(_opening(run, has_numbers=bool(chain)))
    page.paragraph(
        say(r"First, each row that is added takes $\hat w$ at least $\eta \gamma$ along $\hat u$:")
    )
    inequality(rf"{ALONG} \ge {floor}", rf"{number(shown.along)} \ge {number(shown.floor)}")
    page.paragraph(_second(setup, growth))
    squares = (number(x * x) for x in (shown.length, shown.ceiling))
    inequality(rf"{LENGTH}^2 \le {ceiling}", r" \le ".join(squares))
    page.paragraph(say("A vector is at least as long as its part along a unit vector, so"))
    page.formula(rf"{floor} \le {ALONG} \le {LENGTH} \le \sqrt{{{ceiling}}}")
    if chain:
        page.formula(r" \le ".join(map(number, chain)))

    last = say("The left end grows faster than the right. Squaring the two gives")
    if not found.from_zero:
        last = say(
            "The left end is at least {least}. If that is negative, the next line holds at once. "
            "Otherwise square it and the right end, to get",
            least=math(rf"{count} \eta \gamma - {FIRST_LENGTH}"),
        )
    page.paragraph(last)
    updates = r"k \le T" if setup.batch else "k"
    equals = "=" if found.bound.is_integer() and found.bound < 1e15 else r"\approx"
    page.formula(rf"{updates} \le {bound_formula(setup)} {equals} {number(found.bound)}")


def _second(setup: Setup, growth: str) -> str:
    text = phrase(
        r"Second, a row is added only when {test}, so an update adds at most {growth} to the "
        "squared length:"
    )
    if setup.batch:
        text = phrase(
            r"Second, a row is added only when {test}. The $m \le N$ rows of an update have a sum "
            "no longer than $m R$, so it adds at most {growth} to the squared length:"
        )
    lead = r"\hat w \cdot z_i" if setup.joint else r"y_i \hat w \cdot \hat x_i"
    test = rf"{lead} \le {'M' if setup.margin else 0}"
    return say(text, test=math(test), growth=math(f"m {growth}" if setup.batch else growth))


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
        if 1e-9 * (abs(state) @ abs(best)) > abs(along):  # Too few of its digits are left.
            return None
    rate, added = np.float64(setup.rate), len(run.rows)
    rows_at_once = len(setup.y) if setup.batch else 1
    growth = rows_at_once * (rate * found.radius) ** 2 + 2 * rate * setup.margin
    floor = first_along + added * rate * found.gamma
    chain = np.array([floor, along, length, np.sqrt(start @ start + added * growth)], float)
    if np.isfinite(chain).all() and all(a <= b + 1e-9 * abs(b) for a, b in pairwise(chain)):
        return Chain(*np.maximum.accumulate(chain).tolist())
    return None
