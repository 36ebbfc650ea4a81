"""Everything that the trace page shows at each step. The page's script only displays it."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.files import Json
from rosenblatt.core.language import phrase, say
from rosenblatt.core.numbers import Number, shortened
from rosenblatt.report.arithmetic import (
    Notation,
    contestants,
    moved_by,
    score,
    weights_and_bias,
    written_sum,
)
from rosenblatt.report.geometry.sampling import rows_to_draw
from rosenblatt.report.geometry.scene import (
    Scene,
    regions,
    remark_on_regions,
    scene_of_step,
    view_of_run,
)
from rosenblatt.report.geometry.shapes import SHAPE, Line, Viewport, ticks
from rosenblatt.report.lines import MAX_LISTED, first_lines, leading_cells, leading_names, lines_of
from rosenblatt.report.text.run import outcome
from rosenblatt.report.wording import COLOURS, MAX_COORDINATES, number, short, short_names, vector
from rosenblatt.teaching.exercise import Step
from rosenblatt.teaching.run import Run

MAX_ROWS = 400
MAX_GRAM_ROWS = 5
MAX_CLASSES = 6
WIDTH = 420
GRID = 70


@dataclass(frozen=True)
class StepData:
    run: Run

    @cached_property
    def scene(self) -> Scene:
        return scene_of_step(self.run.last)

    @cached_property
    def labels(self) -> list[str]:
        return short_names(self.run.classes)

    @cached_property
    def subscripts(self) -> list[str]:
        """The labels as they stand in w[...] and b[...]."""
        return short_names(self.run.classes, 12)

    @cached_property
    def rows(self) -> Array:
        """The rows that are drawn."""
        hardest = np.array(self.run.record.hardest(50))
        return rows_to_draw(self.scene.points, self.run.record.setup.y, hardest, MAX_ROWS)

    @cached_property
    def gram_rows(self) -> list[int]:
        """The rows whose α and Gram entries are listed."""
        return sorted(np.argsort(-self.run.last.alpha, kind="stable")[:MAX_GRAM_ROWS].tolist())

    @cached_property
    def size(self) -> Array:
        return np.array([WIDTH, round(WIDTH * (0.3 if self.scene.flat else SHAPE))])

    @cached_property
    def view(self) -> Viewport:
        return view_of_run(self.run, self.scene)

    @cached_property
    def largest_alpha(self) -> float | Fraction:
        return self.run.last.alpha.max() or 1

    def setting(self) -> Json:
        """What the steps share."""
        return {
            "size": self.size.tolist(),
            "flat": self.scene.flat,
            "classes": self.run.record.setup.codes[self.rows].tolist(),
            "colours": COLOURS,
            "rows": list(map(self.run.record.named, self.rows)),
            "gramRows": list(map(self.run.record.named, self.gram_rows)),
            "layout": self._layout(self.scene, self.view),
        }

    def frames(self, numbers: list[int]) -> Iterator[Json]:
        wanted = set(numbers)
        steps = self.run.record.steps(sorted({*wanted, *(k + 1 for k in numbers[:-1])}))
        before = next(steps)
        for after in steps:
            if before.k in wanted:
                yield self._frame(before, after)
            before = after
        yield self._frame(before, None)

    def _frame(self, step: Step, after: Step | None) -> Json:
        run, scene, view = self.run, self.scene, self.view
        plane, setup = step.plane, run.record.setup
        frame: Json = {}
        if scene.projected:
            scene = scene_of_step(step)
            view = scene.view(scene.line(plane))
            frame["layout"] = self._layout(scene, view)
        line = scene.line(plane)
        remark = view.remark(line) if plane else remark_on_regions(step, GRID)
        if line and remark:  # Bring it near, since a browser cannot draw to any distance.
            middle = float(line.scores(view.centre))
            line = Line(line.normal, 2 * middle / view.reach(line) - line.normal @ view.centre)
        growth = np.ceil(9 * np.sqrt(np.array(step.alpha[self.rows] / self.largest_alpha, float)))
        frame |= {
            "done": step.k - 1,
            "state": _state_cells(step)[-2:],
            "alpha": [number(step.alpha[i]) for i in self.gram_rows],
            "growth": _digits(growth),
            "wrong": _digits(np.isin(self.rows, step.wrong)),
            "side": self._pixels(view, view.positive_side(line)) if line else [],
            "remark": remark,
        }
        if not plane:
            found = regions(step, scene, view.widened(0.02), GRID)
            frame["regions"] = [
                [k, "".join(self._path(view, x) for x in outlines)] for k, outlines in found
            ]
        if after is None:
            return frame | {"heading": say("The end"), "story": outcome(run), "work": []}
        following = None if scene.projected else scene.line(after.plane)
        if following and view.reach(following) < 1:
            frame["next"] = self._pixels(view, view.across(following))
        frame["heading"] = say("Update {k:,} of {n:,}", k=step.k, n=run.updates)
        if setup.batch:
            rows = shortened(list(map(run.record.named, step.used)), MAX_LISTED)
            story = say("These rows call for an update: {rows}.", rows=rows)
            return frame | {"story": story, "work": _summed(step, after, self.subscripts)}
        (i,) = step.used
        y, row = int(setup.y[i]), run.record.named(i)
        story = phrase("Row {row} is a mistake: x = {x}, y\xa0=\xa0{y}.")
        if setup.margin and i not in step.wrong:
            story = phrase("Row {row} is within the margin: x = {x}, y\xa0=\xa0{y}.")
        label = self.labels[y] if setup.joint else f"{y:+}"
        return frame | {
            "story": say(story, row=row, x=vector(setup.X[i]), y=label),
            "work": worked(step, after, self.subscripts),
            "row": row,
            "kind": int(setup.codes[i]),
            "at": self._pixels(view, scene.points[i]),
        }

    def header(self) -> list[str]:
        """Of the table."""
        state = ["α"] if _lists_alpha(self.run.last) else []
        state += ["b"] if self.run.record.setup.kernel else ["w", "b"]
        return ["k", *leading_names(self.run), *state, say("loss"), say("misclassified")]

    def lines(self, numbers: list[int], most: int) -> Iterator[Json]:
        """Those of the table, each with the frame that it leads to. `numbers` are the frames'."""
        run, wanted = self.run, [k - 1 for k in numbers]
        if run.record.options.visits:
            wanted = first_lines(run, most)
        repeated = () if run.record.repeats is None else (run.record.repeats + 1, run.last.k)
        for line in lines_of(run, wanted):
            leading = [short(cell) for cell in leading_cells(run, line, MAX_LISTED, number)]
            state = [*_state_cells(line.step), number(line.step.loss, 4)]
            is_new = line.visit is None or line.visit.after is not line.visit.before
            yield {
                "position": bisect_left(numbers, line.step.k),
                "cells": [line.k, *leading, *state, line.misclassified(MAX_LISTED)],
                "repeated": is_new and line.step.k in repeated,
            }

    def _path(self, view: Viewport, outline: Array) -> str:
        return "M" + "L".join(f"{x:g},{y:g}" for x, y in self._pixels(view, outline)) + "Z"

    def _layout(self, scene: Scene, view: Viewport) -> Json:
        axes = []
        for j in (0, 1):
            values = [] if j and scene.flat else ticks(view.low[j], view.high[j])
            places = [self._pixels(view, np.array([x, x]))[j] for x in values]
            axes.append([[at, f"{x:.9g}"] for at, x in zip(places, values, strict=True)])
        points = self._pixels(view, scene.points[self.rows])
        return {"points": points, "ticks": axes, "captions": scene.captions}

    def _pixels(self, view: Viewport, points: Array) -> Any:
        """Coordinates on the page, where y runs down."""
        shares = [0, 1] + [1, -1] * (points - view.low) / view.size
        return np.round(shares * self.size, 1).tolist()


def _lists_alpha(step: Step) -> bool:
    setup = step.exercise.setup
    return bool(setup.kernel) or (setup.dual and len(setup.y) <= MAX_COORDINATES)


def _state_cells(step: Step) -> list[str]:
    """α in the dual form, the weights unless there is a kernel, and the bias."""
    if step.exercise.setup.joint:
        more = ["…"] if len(step.bias) > MAX_CLASSES else []
        return [" ".join([*map(vector, step.weights[:MAX_CLASSES]), *more]), vector(step.bias)]
    cells = [vector(step.alpha)] if _lists_alpha(step) else []
    cells += [] if step.weights is None else [vector(step.weights)]
    return [*cells, number(step.bias)]


def _digits(values: Array) -> str:
    return "".join(map(str, values.astype(int).tolist()))


def _factor(x: Number) -> str:
    text = number(x)
    return f"({text})" if x < 0 or "/" in text else text


PLAIN = Notation(_factor, "·", "…", most=6, few=3)


def worked(before: Step, after: Step, subscripts: list[str]) -> list[tuple[str, str]]:
    """The test that found the mistake, and what it changed: each a formula and its numbers."""
    setup, (i,) = before.exercise.setup, before.used
    if setup.joint:
        return _jointly(before, after, i, subscripts)
    sign = int(setup.y[i])
    step = f"{number(setup.rate)}·{_factor(sign)}"
    if setup.dual:
        grown = f"{number(before.alpha[i])} + {number(setup.rate)} = {number(after.alpha[i])}"
        change = say("αᵢ ← αᵢ + η, for i = {row}", row=before.exercise.named(i)), grown
    else:
        moved = f"{vector(before.weights)} + {step}·{vector(setup.X[i])} = {vector(after.weights)}"
        change = "w ← w + η·y·x", moved
    formula = ("Σ αⱼ·yⱼ·Gⱼᵢ" if setup.dual else "w·x") + (" + b" if setup.intercept else "")
    test = f"{_factor(sign)}·({written_sum(PLAIN, before, i)}) = {number(sign * score(before, i))}"
    test += f" ≤ {number(setup.margin)}"
    bias = "b ← b + η·y", f"{number(before.bias)} + {step} = {number(after.bias)}"
    return [(f"y·({formula})", test), change] + ([bias] if setup.intercept else [])


def _jointly(before: Step, after: Step, i: int, subscripts: list[str]) -> list[tuple[str, str]]:
    setup, scores, changes = before.exercise.setup, [], []
    for k, sign in zip(contestants(before, i), "+−", strict=True):
        w, b = (f"{x}[{subscripts[k]}]" for x in "wb")
        total = f"{written_sum(PLAIN, before, i, k)} = {number(score(before, i)[k])}"
        scores.append((f"{w}·x" + (f" + {b}" if setup.intercept else ""), total))
        bias = f", b = {number(after.bias[k])}" if setup.intercept else ""
        changes.append((f"{w} ← {w} {sign} η·x", vector(after.weights[k]) + bias))
    return scores + changes


def _summed(before: Step, after: Step, subscripts: list[str]) -> list[tuple[str, str]]:
    """The same for a batch, whose rows are too many to write out."""
    setup, work = before.exercise.setup, []
    rate = _factor(setup.rate)
    for k, signs in list(moved_by(before).items())[:MAX_CLASSES]:
        owner, y = (f"[{subscripts[k]}]", "±") if setup.joint else ("", "y·")
        w, b = weights_and_bias(before, k)
        new_w, new_b = weights_and_bias(after, k)
        if setup.dual:
            grown = f"{vector(before.alpha)} → {vector(after.alpha)}"
            work.append((say("αᵢ ← αᵢ + η, for each of them"), grown))
        else:
            total = vector(np.array([*signs.values()]) @ setup.X[[*signs]] + 0)
            moved = f"{vector(w)} + {rate}·{total} = {vector(new_w)}"
            work.append((f"w{owner} ← w{owner} + η·Σ {y}x", moved))
        if setup.intercept:
            moved = f"{number(b)} + {rate}·{_factor(sum(signs.values()))} = {number(new_b)}"
            work.append((f"b{owner} ← b{owner} + η·Σ {'±1' if setup.joint else 'y'}", moved))
    return work
