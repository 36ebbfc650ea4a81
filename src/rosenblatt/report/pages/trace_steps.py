"""Everything that the trace page shows at each step. The page's script only displays it."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.files import Json
from rosenblatt.core.language import say
from rosenblatt.core.numbers import Number
from rosenblatt.report.arithmetic import Notation, contestants, score, written_sum
from rosenblatt.report.geometry.sampling import rows_to_draw
from rosenblatt.report.geometry.scene import Scene, regions, scene_of_step, view_of_run
from rosenblatt.report.geometry.shapes import SHAPE, Line, Viewport, ticks
from rosenblatt.report.text.run import outcome
from rosenblatt.report.wording import COLOURS, number, short_names, vector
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
        remark = view.remark(line) if plane else ""
        if line and remark:  # Bring it near, since a browser cannot draw to any distance.
            middle = float(line.scores(view.centre))
            line = Line(line.normal, 2 * middle / view.reach(line) - line.normal @ view.centre)
        growth = np.ceil(9 * np.sqrt(np.array(step.alpha[self.rows] / self.largest_alpha, float)))
        frame |= {
            "done": step.k - 1,
            "cells": [
                say("end") if after is None else str(step.k),
                *_state(step),
                f"{len(step.wrong):,}",
                number(step.loss, 4),
                "" if step.index is None else str(run.record.named(step.index)),
            ],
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
        if after is None or step.index is None:
            return frame | {"heading": say("The end"), "story": outcome(run), "work": []}
        x, y, row = (
            vector(setup.X[step.index]),
            int(setup.y[step.index]),
            run.record.named(step.index),
        )
        label = self.labels[y] if setup.joint else f"{y:+}"
        following = None if scene.projected else scene.line(after.plane)
        if following and view.reach(following) < 1:
            frame["next"] = self._pixels(view, view.across(following))
        return frame | {
            "heading": say("Update {k:,} of {n:,}", k=step.k, n=run.updates),
            "story": say("Row {row} is a mistake: x = {x}, y\xa0=\xa0{y}.", row=row, x=x, y=label),
            "work": worked(step, after, self.subscripts),
            "row": row,
            "kind": int(setup.codes[step.index]),
            "at": self._pixels(view, scene.points[step.index]),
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


def _state(step: Step) -> tuple[str, str]:
    """The weights, or a kernel's α, and the bias."""
    if step.exercise.setup.joint:
        return " ".join(map(vector, step.weights[:MAX_CLASSES])) + (
            " …" if len(step.bias) > MAX_CLASSES else ""
        ), vector(step.bias)
    return vector(step.alpha if step.weights is None else step.weights), number(step.bias)


def _digits(values: Array) -> str:
    return "".join(map(str, values.astype(int).tolist()))


def _factor(x: Number) -> str:
    text = number(x)
    return f"({text})" if x < 0 or "/" in text else text


PLAIN = Notation(_factor, "·", "…", most=6, few=3)


def worked(before: Step, after: Step, subscripts: list[str]) -> list[tuple[str, str]]:
    """The test that found the mistake, and what it changed: each a formula and its numbers."""
    setup, i = before.exercise.setup, before.index
    assert i is not None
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
    test = (
        f"{_factor(sign)}·({written_sum(PLAIN, before, i)}) = {number(sign * score(before, i))} ≤ 0"
    )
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
