"""Each visit of a run with its numbers substituted, and the gradient behind each update."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from rosenblatt.core.language import say
from rosenblatt.report.arithmetic import Notation, contestants, score, written_sum
from rosenblatt.report.solution.documents import Markdown, factor, math, number, vector
from rosenblatt.teaching.exercise import Step
from rosenblatt.teaching.orders import Walk
from rosenblatt.teaching.run import Run

MAX_VISITS = 600
TEX = Notation(factor, r" \cdot ", r"\cdots", most=12, few=12)


def write_visits(page: Markdown, run: Run) -> None:
    record, written = run.record, 0
    walk = Walk(record.options, len(run.alpha))
    for before, after in pairwise(record.steps(range(1, run.last.k + 1))):
        if written > MAX_VISITS:
            page.paragraph(
                say(
                    "The other {n:,} updates are made in the same way, and are not written out.",
                    n=run.last.k - before.k,
                )
            )
            return
        *right, wrong = walk.to([run.record.rows[before.k - 1]])
        page.heading(say("Update {k:,}", k=before.k), 2)
        page.bullets(
            [
                *(_visit(before, i, False) for i in right),
                _visit(before, wrong, True),
                *_update(before, after, wrong),
            ]
        )
        written += len(right) + 1
    if run.converged:
        page.heading(say("No mistake is left"), 2)
        page.bullets([_visit(run.last, i, False) for i in walk.to(())])


def first_parting(run: Run) -> int | None:
    """The first update that a reader who works in exact decimals would not make as the run did."""
    record = run.record
    if (record.setup.whole and not record.setup.kernel) or record.on_paper is record:
        return None
    paper, walk, visits = record.on_paper.setup, Walk(record.options, len(run.alpha)), 0
    state, stepper = paper.first_state, record.on_paper.stepper()
    for k, row in enumerate(
        [*run.record.rows[: MAX_VISITS + 1].tolist(), *([None] if run.converged else [])], 1
    ):
        if visits > MAX_VISITS:
            break
        visited = walk.to([row])
        wrong = replace(paper, y=paper.y[visited]).mistakes(paper.scores(state, paper.X[visited]))
        if wrong.tolist() != ([len(visited) - 1] if row is not None else []):
            return k
        if row is not None:
            state = stepper.after(state, np.array([row]))
        visits += len(visited)
    return None


def owner_name(k: int) -> str:
    return f"c_{{{k + 1}}}"


def _visit(step: Step, row: int, wrong: bool) -> str:
    setup, i = step.exercise.setup, f"_{{{step.exercise.named(row)}}}"
    if setup.joint:
        scores, (own, rival) = score(step, row), contestants(step, row)
        each = (
            math(f"s_{{{owner_name(k)}}} = {written_sum(TEX, step, row, k)} = {number(x)}")
            for k, x in enumerate(scores)
        )
        margin = scores[own] - scores[rival]
        test = say(
            "{scores}. The lead of its class over the best other is {lead}",
            scores=say(", ").join(each),
            lead=math(
                f"s_{{{owner_name(own)}}} - s_{{{owner_name(rival)}}} = "
                f"{_compared(margin, setup.tie)}"
            ),
        )
    else:
        sign, bias = int(setup.y[row]), (" + b" if setup.intercept else "")
        formula = rf"\sum_j \alpha_j y_j G_{{j,{i[2:]}" if setup.dual else rf"w \cdot x{i}"
        margin = sign * score(step, row)
        test = math(
            rf"y{i}({formula}{bias}) = {factor(sign)} \cdot ({written_sum(TEX, step, row)}) = "
            f"{_compared(margin, setup.tie)}"
        )
    if setup.tie and not margin:
        test = say("{test}, a tie", test=test)
    if wrong:
        return say("{test}, so {x} is misclassified.", test=test, x=math(f"x{i}"))
    return say("{test}, so {x} is right.", test=test, x=math(f"x{i}"))


def _compared(margin: float, tie: int) -> str:
    if tie and not margin:
        return "0"
    return number(margin) + (" > 0" if margin > 0 else " < 0" if tie else r" \le 0")


def _update(before: Step, after: Step, row: int) -> list[str]:
    setup, i = before.exercise.setup, f"_{{{before.exercise.named(row)}}}"
    x, rate = setup.X[row], factor(setup.rate)
    gradients, changes = [], []
    if setup.joint:
        moved = [
            (f"_{{{owner_name(k)}}}", sign, ("-" if sign > 0 else ""), k)
            for k, sign in zip(contestants(before, row), (1, -1), strict=True)
        ]
    else:
        moved = [("", int(setup.y[row]), f"-y{i}", 0)]
    for owner, sign, minus_y, k in moved:
        (w, b), (new_w, new_b) = (
            (s.weights[k], s.bias[k]) if setup.joint else (s.weights, s.bias)
            for s in (before, after)
        )
        slope = rf"\phi(x{i})" if setup.kernel else f"x{i} = {vector(-sign * x)}"
        gradients.append(rf"\nabla_{{w{owner}}} L = {minus_y} {slope}")
        if setup.dual:
            changes.append(
                rf"\alpha{i} \leftarrow \alpha{i} + \eta = {number(before.alpha[row])} + {rate} = "
                f"{number(after.alpha[row])}"
            )
        else:
            changes.append(
                rf"w{owner} \leftarrow w{owner} - \eta \nabla_{{w{owner}}} L = "
                rf"{vector(w)} - {rate} \cdot {vector(-sign * x)} = {vector(new_w)}"
            )
        if setup.intercept:
            value = str(-sign) if setup.joint else f"{minus_y} = {-sign}"
            gradients.append(rf"\nabla_{{b{owner}}} L = {value}")
            changes.append(
                rf"b{owner} \leftarrow b{owner} - \eta \nabla_{{b{owner}}} L = "
                rf"{number(b)} - {rate} \cdot {factor(-sign)} = {number(new_b)}"
            )
    gradient = say(
        "The gradient of its loss is {gradient}.", gradient=say(", ").join(map(math, gradients))
    )
    return [gradient, *map(math, changes)]
