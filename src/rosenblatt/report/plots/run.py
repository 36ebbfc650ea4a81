"""The rows and the hyperplane of a run, at its end or at any step."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from rosenblatt.core.arrays import Array
from rosenblatt.core.messages import counted
from rosenblatt.report.geometry.sampling import rows_to_draw
from rosenblatt.report.geometry.scene import Scene, scene_of
from rosenblatt.report.geometry.shapes import Viewport
from rosenblatt.report.plots import canvas, marks
from rosenblatt.report.plots.palette import LINE_STYLES, POSITIVE, SHAPES, ink, line_colour
from rosenblatt.report.wording import number, short, vector
from rosenblatt.results.hyperplane import Hyperplane
from rosenblatt.results.teaching.run import Run, Step

SIZES = "A larger marker has a larger α."
MAX_NUMBERED = 8


def plot_run(run: Run, ax: Axes | None = None, label: str | None = None) -> Axes:
    """Draw where a run ended. On axes that already show a run, add this one for comparison."""
    ax = canvas.axes_or_new(ax)
    plane = run.hyperplane
    scene = scene_of(run.record.matrix, run.record.setup.y, plane)
    name = equation(plane) if label is None else short(label, 60)
    if canvas.marked(ax, "boundary"):
        _add_run(ax, run, scene, name)
    else:
        view = scene.view(scene.line(plane))
        notes = draw_step(ax, run, run.record.last, scene, view, name)
        if scene.projected and run.converged:
            notes += marks.stretch(ax, scene.points[:, 0])
        canvas.headline(ax, _outcome(run), [view.remark(scene.line(plane)), *notes])
    canvas.legend(ax)
    return ax


def draw_step(ax: Axes, run: Run, step: Step, scene: Scene, view: Viewport, name: str) -> list[str]:
    """Draw one state of the run. Returns the notes that help to read the picture."""
    signs, wrong = run.record.setup.y, np.array(step.misclassified, int)
    rows = _rows(run, scene)
    sizes = np.full(len(signs), marks.base_size(len(rows)))
    if run.updates:
        sizes += (120 + 2 * sizes) * np.array(step.alpha / run.alpha.max(), float)
    marks.frame(ax, scene, view)
    marks.draw_rows(ax, scene.points[rows], signs[rows], run.record.classes, sizes[rows])
    if len(signs) <= MAX_NUMBERED:
        marks.number_rows(ax, scene.points, sizes)
    if len(wrong := np.intersect1d(wrong, rows)):
        marks.draw_rings(
            ax,
            scene.points[wrong],
            sizes[wrong],
            edgecolors=ink(ax),
            linewidths=0.8,
            label="misclassified",
            gid="detail",
        )
    plane = Hyperplane(step.weights, step.bias)
    _draw_boundary(ax, scene, view, plane, name, 0)
    if line := scene.line(plane):
        side = partial(Viewport.positive_side, line=line)
        marks.shade(ax, view, side, color=POSITIVE, alpha=0.09, label="positive side", gid="detail")
    notes = [SIZES] * bool(run.updates) + marks.sampled(len(rows), len(signs))
    return [*_projection_note(run, scene), *notes]


def _rows(run: Run, scene: Scene) -> Array:
    return rows_to_draw(
        scene.points, run.record.setup.y, np.array(run.hardest(50) + run.misclassified[:50])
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
    notes = [view.remark(scene.line(run.hyperplane)), *_projection_note(run, scene)]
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
        notes.append("Each later run has its own projection, in hollow markers of its colour.")
    elif not _shows(drawn[0].get_offsets(), points[signs > 0]):
        marks.draw_rows(ax, points, signs, run.record.classes, size)
    _draw_boundary(ax, scene, view, run.hyperplane, name, index)
    notes += ["Each arrow points to the positive side.", *marks.sampled(len(rows), len(run.alpha))]
    canvas.headline(ax, f"{index + 1} runs compared", notes)


def _shows(drawn: Array, points: Array) -> bool:
    """Whether these are the same rows. Two samples of them share their extremes."""
    return all(np.array_equal(end(drawn, axis=0), end(points, axis=0)) for end in (np.min, np.max))


def _draw_boundary(
    ax: Axes, scene: Scene, view: Viewport, plane: Hyperplane, name: str, index: int
) -> None:
    colour = line_colour(ax, index)
    style = {"color": colour, "linestyle": LINE_STYLES[index % len(LINE_STYLES)], "linewidth": 2}
    if any(other.get_label() == name for other in canvas.marked(ax, "boundary")):
        name += f" (run {index + 1})"
    if line := scene.line(plane):
        marks.draw_line(ax, view, line, label=name, gid="boundary", **style)
        marks.draw_arrow(ax, view, line, colour, 0.13 * index)
    else:
        ax.plot([], [], label=name, gid="boundary", **style)  # type: ignore[arg-type]


def equation(plane: Hyperplane) -> str:
    if len(plane.weights) > 3:
        return "w·x + b = 0"
    return f"w = {vector(plane.weights, 4)}, b = {number(plane.bias, 4)}".replace("-", "−")


def _outcome(run: Run) -> str:
    updates = counted(run.updates, "update")
    if run.converged:
        return f"Every row is right after {updates}"
    wrong = f"{len(run.misclassified):,} of {len(run.alpha):,} rows wrong"
    return f"{'A cycle' if run.stop_reason == 'cycle' else 'Stopped'} after {updates}: {wrong}"


def _projection_note(run: Run, scene: Scene) -> list[str]:
    note = f"A projection of {len(run.weights):,} features: rows that look close may be far apart."
    return [note] * scene.projected
