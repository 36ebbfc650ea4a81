"""Each visit of a run with its numbers substituted, and the gradient behind each update."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from rosenblatt.core.language import phrase, say
from rosenblatt.report.arithmetic import (
    Notation,
    contestants,
    moved_by,
    score,
    weights_and_bias,
    written_sum,
)
from rosenblatt.report.solution.documents import Markdown, factor, math, number, vector
from rosenblatt.teaching.exercise import Step
from rosenblatt.teaching.run import Run
from rosenblatt.teaching.setup import Setup
from rosenblatt.teaching.visits import visited_rows

MAX_VISITS = 600
TEX = Notation(factor, r" \cdot ", r"\cdots", most=12, few=12)


def write_visits(page: Markdown, run: Run) -> None:
    record, written = run.record, 0
    visited = visited_rows(record)
    for before, after in pairwise(record.steps(range(1, run.last.k + 1))):
        if written > MAX_VISITS:
            page.paragraph(
                say(
                    "The other {n:,} updates are made in the same way, and are not written out.",
                    n=run.last.k - before.k,
                )
            )
            return
        rows = next(visited)
        page.heading(say("Update {k:,}", k=before.k), 2)
        page.bullets([*(_visit(before, i) for i in rows), *_update(before, after)])
        written += len(rows)
    if run.converged:
        page.heading(say("No mistake is left"), 2)
        page.bullets([_visit(run.last, i) for i in next(visited)])


def first_parting(run: Run) -> int | None:
    """The first update that a reader who works in exact decimals would not make as the run did."""
    record = run.record
    if (record.setup.whole and not record.setup.kernel) or record.on_paper is record:
        return None
    paper, visits = record.on_paper.setup, 0
    state, stepper = paper.first_state, record.on_paper.stepper()
    for k, visited in enumerate(visited_rows(record), 1):
        used = record.log.rows_of(k - 1, k)
        if visits > MAX_VISITS or not (len(used) or run.converged):
            break
        due = replace(paper, y=paper.y[visited]).due(paper.scores(state, paper.X[visited]))
        if {visited[j] for j in due} != set(used.tolist()):
            return k
        state = stepper.after(state, used)
        visits += len(visited)
    return None


def owner_name(k: int) -> str:
    return f"c_{{{k + 1}}}"


def _visit(step: Step, row: int) -> str:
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
                f"s_{{{owner_name(own)}}} - s_{{{owner_name(rival)}}} = {_compared(margin, setup)}"
            ),
        )
    else:
        sign, bias = int(setup.y[row]), (" + b" if setup.intercept else "")
        formula = rf"\sum_j \alpha_j y_j G_{{j,{i[2:]}" if setup.dual else rf"w \cdot x{i}"
        margin = sign * score(step, row)
        test = math(
            rf"y{i}({formula}{bias}) = {factor(sign)} \cdot ({written_sum(TEX, step, row)}) = "
            f"{_compared(margin, setup)}"
        )
    if setup.tie and not margin:
        test = say("{test}, a tie", test=test)
    if row not in step.used:
        return say("{test}, so {x} is right.", test=test, x=math(f"x{i}"))
    if setup.margin and row not in step.wrong:
        return say("{test}, so {x} is within the margin.", test=test, x=math(f"x{i}"))
    return say("{test}, so {x} is misclassified.", test=test, x=math(f"x{i}"))


def _compared(value: float, setup: Setup) -> str:
    if setup.tie and not setup.margin:
        return number(value) + (" > 0" if value > 0 else " < 0" if value else "")
    if value > setup.margin:
        return f"{number(value)} > {number(setup.margin)}"
    return rf"{number(value)} \le {number(setup.margin) if value > 0 else 0}"


def _update(before: Step, after: Step) -> list[str]:
    setup, named = before.exercise.setup, before.exercise.named
    rate = factor(setup.rate)
    gradients, changes = [], []
    if setup.dual:
        changes = [
            rf"\alpha_{{{named(i)}}} \leftarrow \alpha_{{{named(i)}}} + \eta = "
            f"{number(before.alpha[i])} + {rate} = {number(after.alpha[i])}"
            for i in before.used
        ]
    for k, signs in moved_by(before).items():
        owner = f"_{{{owner_name(k)}}}" if setup.joint else ""
        w, b = weights_and_bias(before, k)
        new_w, new_b = weights_and_bias(after, k)
        of_w = 0 - sum(sign * setup.X[i] for i, sign in signs.items())
        of_b = -sum(signs.values())
        slope = _terms(before, signs, r"\phi(x_{i})" if setup.kernel else "x_{i}")
        slope += "" if setup.kernel else f" = {vector(np.ravel(of_w))}"
        gradients.append(rf"\nabla_{{w{owner}}} L = {slope}")
        if not setup.dual:
            changes.append(
                rf"w{owner} \leftarrow w{owner} - \eta \nabla_{{w{owner}}} L = "
                rf"{vector(w)} - {rate} \cdot {vector(np.ravel(of_w))} = {vector(new_w)}"
            )
        if setup.intercept:
            value = str(of_b) if setup.joint else f"{_terms(before, signs, '')} = {of_b}"
            gradients.append(rf"\nabla_{{b{owner}}} L = {value}")
            changes.append(
                rf"b{owner} \leftarrow b{owner} - \eta \nabla_{{b{owner}}} L = "
                rf"{number(b)} - {rate} \cdot {factor(of_b)} = {number(new_b)}"
            )
    text = phrase("The gradient of its loss is {gradient}.")
    if setup.batch:
        text = phrase("The gradient of the whole loss is {gradient}.")
    return [say(text, gradient=say(", ").join(map(math, gradients))), *map(math, changes)]


def _terms(step: Step, signs: Mapping[int, int], point: str) -> str:
    """−y·x for each of some rows. In `point`, {i} stands for the row's number."""
    terms = []
    for row, sign in list(signs.items())[: TEX.most]:
        i = f"{{{step.exercise.named(row)}}}"
        minus_y = ("-" if sign > 0 else "+") if step.exercise.setup.joint else f"-y_{i}"
        terms.append(f"{minus_y} {point.replace('{i}', i)}".strip())
    if len(signs) > TEX.most:
        terms.append(f"+ {TEX.dots}")
    return " ".join(terms).removeprefix("+ ")
