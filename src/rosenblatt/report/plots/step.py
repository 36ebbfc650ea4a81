"""One step of a run: its state, and its update as arrows."""

import numpy as np
from matplotlib.axes import Axes

from rosenblatt.core.arrays import Array
from rosenblatt.core.language import say
from rosenblatt.core.numbers import nearest_float
from rosenblatt.report.geometry.scene import Scene, scene_of_step, view_of_run
from rosenblatt.report.geometry.shapes import Viewport
from rosenblatt.report.plots import canvas, marks
from rosenblatt.report.plots.fonts import legibly
from rosenblatt.report.plots.palette import COLOURS, grey, ink
from rosenblatt.report.plots.run import draw_step, name_of, remark_on
from rosenblatt.teaching.exercise import Step
from rosenblatt.teaching.run import Run


@legibly()
def plot_step(run: Run, k: int, ax: Axes | None = None) -> Axes:
    ax = canvas.axes_or_new(ax)
    step, after = run.record.steps([k, min(k + 1, run.last.k)])
    scene = scene_of_step(step)
    view = scene.view(scene.line(step.plane)) if scene.projected else view_of_run(run, scene)
    tips, notes = _tips(step, after, scene, view)
    if len(tips):
        view = Viewport.around(
            np.vstack([view.centre + np.outer([-0.4, 0.4], view.size), tips]), True
        )
    notes = [*draw_step(ax, run, step, scene, view, name_of(step)), *notes]
    if step.row is not None:
        ring_next(ax, step, scene)
        if not scene.projected and (line := scene.line(after.plane)):
            style = {"color": COLOURS[2], "linestyle": "--", "linewidth": 1.3}
            marks.draw_line(ax, view, line, label=say("line after it"), **style)
    if len(tips):
        origin, old, new = tips
        arrows = [
            ("w", origin, old, grey(ax), 4),
            (say("new w"), origin, new, ink(ax), 1.5),
            ("η·y·x", old, new, COLOURS[2], 1.5),
        ]
        for name, tail, tip, colour, width in arrows[: 1 if step.row is None else 3]:
            look = {
                "arrowstyle": "-|>",
                "color": colour,
                "linewidth": width,
                "mutation_scale": 16,
                "shrinkA": 0,
                "shrinkB": 0,
            }
            if np.any(tail != tip):
                ax.annotate("", tuple(tip), tuple(tail), arrowprops=look, zorder=5, gid="vector")
                ax.plot([], [], ">-", color=colour, label=name)
    canvas.headline(ax, title_of(run, step), [remark_on(step, scene, view), *notes])
    canvas.legend(ax)
    return ax


def ring_next(ax: Axes, step: Step, scene: Scene) -> None:
    current = scene.points[[] if step.row is None else [step.row]]
    marks.draw_rings(
        ax, current, 220, edgecolors=COLOURS[2], linewidths=2.5, label=say("next update")
    )


def title_of(run: Run, step: Step) -> str:
    when = (
        say("The end")
        if step.row is None
        else say("Before update {k:,} of {n:,}", k=step.k, n=run.updates)
    )
    return say("{when}: {n:,} wrong", when=when, n=len(step.misclassified))


def _tips(step: Step, after: Step, scene: Scene, view: Viewport) -> tuple[Array, list[str]]:
    """The origin, w and the new w in the picture, and a note on any change of place or scale."""
    if not (step.plane and scene.same_units):
        return np.empty((0, 2)), []
    origin, *ends = (scene.locate(x) for x in ([0, 0], step.weights, after.weights))
    w, notes = np.array(ends) - origin, []
    if np.any(abs(origin - view.centre) > view.size):
        origin = view.centre
        w = np.array([[*map(nearest_float, x.weights)] for x in (step, after)])
        notes.append(say("The arrows start in the middle, since the origin is far away."))
    size = abs(w).max() / view.size.min()
    if size and (notes or not 0.1 < size < 1.5):
        w = w * 0.4 / size
        notes.append(say("The arrows have a scale of their own."))
    return np.vstack([origin, origin + w]), notes
