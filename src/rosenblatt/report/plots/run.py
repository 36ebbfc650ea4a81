"""The rows and the hyperplane of a run, at its end or at any step."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from rosenblatt.core.arrays import Array
from rosenblatt.core.language import say
from rosenblatt.core.matrix import Matrix
from rosenblatt.core.messages import counted
from rosenblatt.core.numbers import nearest_float
from rosenblatt.report.geometry.sampling import rows_to_draw
from rosenblatt.report.geometry.scene import (
    Scene,
    regions,
    remark_on_regions,
    scene_of_step,
    view_of_run,
)
from rosenblatt.report.geometry.shapes import Viewport
from rosenblatt.report.plots import canvas, marks
from rosenblatt.report.plots.canvas import LINE_STYLES, POSITIVE, SHAPES, grey, ink, line_colour
from rosenblatt.report.plots.fonts import legibly
from rosenblatt.report.wording import COLOURS, number, short, vector
from rosenblatt.separability.hyperplane import Hyperplane
from rosenblatt.teaching.exercise import Step
from rosenblatt.teaching.run import Run

MAX_NUMBERED, GRID = 8, 300


@legibly()
def plot_run(run: Run, ax: Axes | None = None, label: str | None = None) -> Axes:
    """Draw the state that is kept. On axes that already show a line, add this one to compare."""
    ax, kept = canvas.axes_or_new(ax), run.record.kept
    scene = scene_of_step(kept)
    name = name_of(kept) if label is None else short(label, 60)
    if kept.plane and canvas.marked(ax, "boundary") and canvas.marked(ax, "rows"):
        _add_run(ax, run, scene, name)
    else:
        view = scene.view(scene.line(kept.plane))
        notes = draw_step(ax, run, kept, scene, view, name)
        if scene.projected and kept.plane and not kept.misclassified:
            notes += marks.stretch(ax, scene.points[:, 0])
        canvas.headline(ax, _outcome(run), [remark_on(kept, scene, view), *notes])
    canvas.legend(ax)
    return ax


def draw_step(ax: Axes, run: Run, step: Step, scene: Scene, view: Viewport, name: str) -> list[str]:
    """Draw one state of the run. Returns the notes that help to read the picture."""
    record, codes, wrong = run.record, run.record.setup.codes, np.array(step.wrong, int)
    rows = _rows(run, scene)
    sizes = np.full(len(codes), marks.base_size(len(rows)))
    if run.updates:
        sizes += (120 + 2 * sizes) * np.array(step.alpha / run.last.alpha.max(), float)
    marks.frame(ax, scene, view)
    marks.draw_classes(
        ax, scene.points[rows], codes[rows], record.classes, sizes[rows], record.setup.joint
    )
    if len(codes) <= MAX_NUMBERED:
        marks.number_rows(ax, scene.points, sizes, record.named)
    if len(wrong := np.intersect1d(wrong, rows)):
        marks.draw_rings(
            ax,
            scene.points[wrong],
            sizes[wrong],
            edgecolors=ink(ax),
            linewidths=0.8,
            label=say("misclassified"),
            gid="detail",
        )
    if step.plane:
        draw_boundary(ax, scene, view, step.plane, name)
    else:
        for k, outlines in regions(step, scene, view.widened(0.02), GRID):
            marks.draw_region(ax, outlines, k)
    if line := scene.line(step.plane):
        side = partial(Viewport.positive_side, line=line)
        marks.shade(
            ax, view, side, color=POSITIVE, alpha=0.09, label=say("positive side"), gid="detail"
        )
    notes = [say("A larger marker has a larger α.")] if run.updates else []
    notes += marks.sampled(len(rows), len(codes))
    return [*projection_note(record.matrix, scene), *notes]


def remark_on(step: Step, scene: Scene, view: Viewport) -> str:
    return view.remark(scene.line(step.plane)) if step.plane else remark_on_regions(step, GRID)


def name_of(step: Step) -> str:
    return equation(step.plane) if step.plane else ""


def _rows(run: Run, scene: Scene) -> Array:
    return rows_to_draw(
        scene.points,
        run.record.setup.y,
        np.array(run.record.hardest(50) + run.record.kept.wrong[:50]),
    )


def _add_run(ax: Axes, run: Run, scene: Scene, name: str) -> None:
    """α, mistakes and shading belong to one run, so a comparison goes without them."""
    index, rows = len(canvas.marked(ax, "boundary")), _rows(run, scene)
    points, signs, size = scene.points[rows], run.record.setup.y[rows], marks.base_size(len(rows))
    for artist in canvas.marked(ax, "detail"):
        artist.remove()
    drawn = canvas.marked(ax, "rows")
    for artist in drawn:
        artist.set_sizes([size])

    own, old = scene.view(scene.line(run.hyperplane)), np.array([ax.get_xlim(), ax.get_ylim()]).T
    view = Viewport(np.minimum(own.low, old[0]), np.maximum(own.high, old[1]), own.to_scale)
    ax.set(xlim=(view.low[0], view.high[0]), ylim=(view.low[1], view.high[1]))
    notes = [view.remark(scene.line(run.hyperplane)), *projection_note(run.record.matrix, scene)]
    if scene.projected:
        for sign in (-1, 1):
            ax.scatter(
                points[signs == sign, 0],
                points[signs == sign, 1],
                s=size,
                marker=SHAPES[sign > 0],
                facecolors="none",
                edgecolors=line_colour(ax, index),
                zorder=3,
            )
        notes.append(say("Each later run has its own projection, in hollow markers of its colour."))
    elif not _shows(drawn[0].get_offsets(), points[signs > 0]):
        marks.draw_rows(ax, points, signs, run.record.classes, size)
    draw_boundary(ax, scene, view, run.hyperplane, name)
    notes += [
        say("Each arrow points to the positive side."),
        *marks.sampled(len(rows), len(run.alpha)),
    ]
    canvas.headline(ax, say("{n} runs compared", n=index + 1), notes)


def _shows(drawn: Array, points: Array) -> bool:
    """Whether these are the same rows. Two samples of them share their extremes."""
    if not (len(points) and len(drawn)):
        return not len(points)
    return all(np.array_equal(end(drawn, axis=0), end(points, axis=0)) for end in (np.min, np.max))


def draw_boundary(ax: Axes, scene: Scene, view: Viewport, plane: Hyperplane, name: str) -> None:
    index = len(canvas.marked(ax, "boundary"))
    colour = line_colour(ax, index)
    style = {"color": colour, "linestyle": LINE_STYLES[index % len(LINE_STYLES)], "linewidth": 2}
    if any(other.get_label() == name for other in canvas.marked(ax, "boundary")):
        name += say(" (run {n})", n=index + 1)
    if line := scene.line(plane):
        marks.draw_line(ax, view, line, label=name, gid="boundary", **style)
        marks.draw_arrow(ax, view, line, colour, 0.13 * index)
    else:
        ax.plot([], [], label=name, gid="boundary", **style)  # type: ignore[arg-type]


def equation(plane: Hyperplane) -> str:
    if len(plane.weights) > 3 or (digits := max(4, plane.digits)) > 10:
        return "w·x + b = 0"
    text = f"w = {vector(plane.weights, digits)}, b = {number(plane.bias, digits)}"
    return text.replace("-", "−")


def _outcome(run: Run) -> str:
    words = {
        "updates": counted(run.updates, "update"),
        "n": len(run.misclassified),
        "all": len(run.alpha),
    }
    if run.record.options.keep == "pocket":
        return say("The pocket after {updates}: {n:,} of {all:,} rows wrong", **words)
    if run.record.options.keep == "average":
        return say("The average after {updates}: {n:,} of {all:,} rows wrong", **words)
    if run.converged:
        return say("Every row is right after {updates}", **words)
    if run.stop_reason == "cycle":
        return say("A cycle after {updates}: {n:,} of {all:,} rows wrong", **words)
    return say("Stopped after {updates}: {n:,} of {all:,} rows wrong", **words)


def projection_note(matrix: Matrix, scene: Scene) -> list[str]:
    note = say(
        "A projection of {n:,} features: rows that look close may be far apart.", n=matrix.shape[1]
    )
    return [note] if scene.projected else []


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
    if step.used:
        ring_next(ax, step, scene)
        if not scene.projected and (line := scene.line(after.plane)):
            style = {"color": COLOURS[2], "linestyle": "--", "linewidth": 1.3}
            marks.draw_line(ax, view, line, label=say("line after it"), **style)
    if len(tips):
        origin, old, new = tips
        arrows = [
            ("w", origin, old, grey(ax), 4),
            (say("new w"), origin, new, ink(ax), 1.5),
            ("η·Σ y·x" if run.record.setup.batch else "η·y·x", old, new, COLOURS[2], 1.5),
        ]
        for name, tail, tip, colour, width in arrows[: 3 if step.used else 1]:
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
    current = scene.points[step.used]
    marks.draw_rings(
        ax, current, 220, edgecolors=COLOURS[2], linewidths=2.5, label=say("next update")
    )


def title_of(run: Run, step: Step) -> str:
    when = (
        say("Before update {k:,} of {n:,}", k=step.k, n=run.updates)
        if step.used
        else say("The end")
    )
    return say("{when}: {n:,} wrong", when=when, n=len(step.wrong))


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
