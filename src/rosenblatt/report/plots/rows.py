"""Rows and hyperplanes that belong to no run."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import Label
from rosenblatt.core.language import say
from rosenblatt.core.matrix import Matrix, as_matrix
from rosenblatt.report.geometry.sampling import rows_to_draw
from rosenblatt.report.geometry.scene import as_given, scene_of
from rosenblatt.report.geometry.shapes import Viewport
from rosenblatt.report.plots import canvas, marks
from rosenblatt.report.plots.fonts import legibly
from rosenblatt.report.plots.run import MAX_NUMBERED, draw_boundary, equation, projection_note
from rosenblatt.report.wording import short
from rosenblatt.separability.hyperplane import Hyperplane


@legibly()
def plot_rows(
    matrix: Matrix,
    codes: Array,
    classes: Sequence[Label],
    plane: Hyperplane | None = None,
    ax: Axes | None = None,
    label: str | None = None,
    name: Callable[[int], int] = int,
) -> Axes:
    """`codes` holds the number of each row's class, and `first` is the number of the first row."""
    ax, signs = canvas.axes_or_new(ax), np.where(codes, 1, -1)
    scene = scene_of(matrix, signs, plane)
    view = scene.view(scene.line(plane))
    rows = rows_to_draw(scene.points, signs, np.empty(0, int))
    marks.frame(ax, scene, view)
    marks.draw_classes(ax, scene.points[rows], codes[rows], classes, marks.base_size(len(rows)))
    if len(codes) <= MAX_NUMBERED:
        marks.number_rows(ax, scene.points, None, name)
    notes = [*projection_note(matrix, scene), *marks.sampled(len(rows), len(codes))]
    if plane:
        draw_boundary(ax, scene, view, plane, _name(plane, label))
        notes.insert(0, view.remark(scene.line(plane)))
    canvas.headline(ax, say("The rows and the hyperplane") if plane else say("The data"), notes)
    canvas.legend(ax)
    return ax


@legibly()
def plot_plane(plane: Hyperplane, ax: Axes | None, label: str | None) -> Axes:
    """On axes that show something, within their limits; on others, near the origin."""
    if (d := len(plane.weights)) > 2:
        raise DataError(f"a hyperplane in {d:,} dimensions is drawn among rows: give X and y")
    ax = canvas.axes_or_new(ax)
    # These rows need no change of origin or unit, so the scene has the caller's own coordinates.
    scene = as_given(as_matrix(np.outer([-1, 1], np.ones(d))), plane.columns)
    line = scene.line(plane)
    if ax.has_data() or canvas.marked(ax, "boundary"):
        low, high = np.sort([ax.get_xlim(), ax.get_ylim()]).T
        view = Viewport(low, high, ax.get_aspect() == 1)
    else:
        foot = [scene.view().nearest(line)] if line else []
        view = Viewport.around(np.vstack([scene.points, *(2 * x for x in foot)]), d == 2)
        marks.frame(ax, scene, view)
        canvas.headline(ax, say("The hyperplane"), [view.remark(line)])
    draw_boundary(ax, scene, view, plane, _name(plane, label))
    canvas.legend(ax)
    return ax


def _name(plane: Hyperplane, label: str | None) -> str:
    return equation(plane) if label is None else short(label, 60)
