"""Where each row goes in a picture: on a number line, in the plane, or in a projection."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import numpy as np

from rosenblatt.core.arrays import Array, Values, dense
from rosenblatt.core.errors import DataError
from rosenblatt.core.language import phrase, say
from rosenblatt.core.matrix import Matrix
from rosenblatt.core.numbers import Number, nearest_float
from rosenblatt.report.geometry import projection
from rosenblatt.report.geometry.projection import Ruler, bounded, column_ends, floats_suffice
from rosenblatt.report.geometry.shapes import Line, Viewport
from rosenblatt.report.wording import column_name
from rosenblatt.separability.findings import Margin
from rosenblatt.separability.hyperplane import Hyperplane
from rosenblatt.separability.verdict import Verdict
from rosenblatt.teaching.exercise import Step
from rosenblatt.teaching.run import Run
from rosenblatt.teaching.setup import converted

DISTANCE = phrase("signed distance from the hyperplane")
MAX_REACH, MAX_EARLIER_REACH = 20, 2


@dataclass(frozen=True)
class Scene:
    points: Array
    """Two coordinates for each row."""
    captions: tuple[str, str]
    locate: Callable[[Sequence[Number] | Array], Array]
    """The coordinates of any other point."""
    line: Callable[[Hyperplane | None], Line | None]
    """How a hyperplane appears. In a projection, only the one that it was made for does."""
    flat: bool
    """Whether the picture is a number line."""
    projected: bool = False
    same_units: bool = False
    original: Callable[[Array], Array] | None = None
    """The features at places in the picture, in floats. A projection has lost them."""

    def view(self, line: Line | None = None, earlier: Iterable[Line | None] = ()) -> Viewport:
        """A box around the rows, widened to take in lines unless that would crush the rows."""
        view = Viewport.around(self.points, self.same_units)
        limits = [(line, np.inf if self.projected else MAX_REACH)]
        limits += [(other, MAX_EARLIER_REACH) for other in earlier]
        extra = [view.nearest(x) for x, most in limits if x and 0.8 < view.reach(x) < most]
        return Viewport.around(np.vstack([self.points, *extra]), self.same_units)


def view_of_run(run: Run, scene: Scene) -> Viewport:
    """One box for all the steps of a run. Around a few rows, it has room for the first lines."""
    steps = run.record.steps(range(1, min(run.updates, 10) + 1) if len(run.alpha) <= 20 else ())
    earlier = [scene.line(step.plane) for step in steps]
    return scene.view(scene.line(run.last.plane), earlier)


def scene_of_step(step: Step) -> Scene:
    return scene_of(step.exercise.matrix, np.where(step.exercise.setup.codes, 1, -1), step.plane)


def scene_of(matrix: Matrix, signs: Array, plane: Hyperplane | None) -> Scene:
    return as_given(matrix) if matrix.shape[1] <= 2 else projected(matrix, signs, plane)


def as_given(matrix: Matrix, names: Sequence[str] | None = None) -> Scene:
    """One or two features, each on an axis of its own."""
    n, d = matrix.shape
    values, fractions = np.asarray(dense(matrix.values), float), cache(matrix.fractions)
    points, rulers = np.zeros((n, 2)), []
    for j, column in enumerate(values.T):
        if floats_suffice(column.min(), column.max()):
            rulers.append(Ruler.between(Fraction(column.min()), Fraction(column.max())))
            points[:, j] = rulers[j].read_floats(column)
        else:
            exact = fractions()[:, j]
            rulers.append(Ruler.between(exact.min(), exact.max()))
            points[:, j] = [rulers[j].read(x) for x in exact]

    def locate(point: Sequence[Number] | Array) -> Array:
        return np.array([*map(Ruler.read, rulers, point), 0.0][:2])

    def original(places: Array) -> Array:
        units, origins = (
            [bounded(getattr(x, name)) for x in rulers] for name in ("unit", "origin")
        )
        return np.asarray(places[:, :d] * units + origins)

    def line(plane: Hyperplane | None) -> Line | None:
        if plane is None:
            return None
        pairs = list(zip(map(Fraction, plane.weights), rulers, strict=True))
        normal = [*(w * ruler.unit for w, ruler in pairs), Fraction(0)][:2]
        offset = Fraction(plane.bias) + sum(w * ruler.origin for w, ruler in pairs)
        if not (size := max(map(abs, normal))):
            return None
        return Line(np.array([float(w / size) for w in normal]), bounded(offset / size))

    captions = [
        ruler.caption(column_name(names or matrix.names, j)) for j, ruler in enumerate(rulers)
    ]
    same_units = d == 2 and rulers[0].unit == rulers[1].unit
    return Scene(
        points,
        (captions[0], captions[1] if d == 2 else ""),
        locate,
        line,
        d == 1,
        False,
        same_units,
        original,
    )


def projected(matrix: Matrix, signs: Array, plane: Hyperplane | None) -> Scene:
    """The distance from the hyperplane, or a direction that parts the classes, and one more."""
    values, shift, unit = _resolved(matrix)
    plane = plane if plane and any(plane.weights) else None
    first = projection.unit_normal(plane)[0] if plane else projection.between_classes(values, signs)
    axes = np.column_stack([first, projection.main_direction(values, first)])
    points = projection.product(values, axes)
    centre = points.mean(axis=0)
    points -= centre
    flat = matrix.shape[1] == 1
    rulers = [Ruler.between(Fraction(0), Fraction(x) * unit) for x in np.ptp(points, axis=0)]
    scale = np.array([bounded(unit / ruler.unit) for ruler in rulers])
    points *= scale
    if plane:
        points[:, 0], rulers[0] = projection.distances(matrix, plane)

    def locate(point: Sequence[Number] | Array) -> Array:
        at: Array = (shift(point) @ axes - centre) * scale
        if plane:
            at[0] = rulers[0].read(projection.distance(plane, point))
        return at

    captions = (
        rulers[0].caption(
            say(DISTANCE) if plane else say("a direction that parts the class means")
        ),
        "" if flat else rulers[1].caption(say("main remaining direction")),
    )
    upright = Line(np.array([1.0, 0.0]), 0.0) if plane else None
    return Scene(points, captions, locate, lambda _: upright, flat, projected=True)


def _resolved(
    matrix: Matrix,
) -> tuple[Values, Callable[[Sequence[Number] | Array], Array], Fraction]:
    """Floats that keep the shape of the data, the map from a point to them, and their unit."""
    if floats_suffice(*column_ends(matrix.values)):
        return matrix.values, lambda point: np.array(point, float), Fraction(1)
    exact = matrix.fractions()
    unit = abs(exact - exact[0]).max() or Fraction(1)

    def shift(point: Sequence[Number] | Array) -> Array:
        return np.array((np.array([Fraction(x) for x in point]) - exact[0]) / unit, float)

    return np.array([shift(row) for row in exact]), shift, unit


def rows_and_signs(verdict: Verdict) -> tuple[Matrix, Array]:
    if (shard := verdict.evidence.shard) is None:
        raise DataError(
            "the rows are on a cluster, so they cannot be drawn; check a sample of them"
        )
    return shard.matrix, shard.signs


def separator(verdict: Verdict, margin: Margin | None) -> Hyperplane:
    """The widest hyperplane if it is known, and otherwise that of the proof."""
    plane = verdict.hyperplane if margin is None else margin.hyperplane
    assert isinstance(plane, Hyperplane), "only a separable verdict has one"
    return plane


def proof_rows(verdict: Verdict) -> Array:
    """Where the rows of the proof are in the verdict's own matrix."""
    rows, shard = np.array(verdict.cited or [], int), verdict.evidence.shard
    return rows if shard is None else shard.locate(rows)


def regions(
    step: Step, scene: Scene, view: Viewport, size: int
) -> Iterator[tuple[int, list[Array]]]:
    """Each class's number, and the outlines of its region. A hole runs the other way round."""
    from contourpy import contour_generator

    if scene.original is None:
        return
    setup = step.exercise.setup.converted(nearest_float)
    across, up = np.meshgrid(*np.linspace(view.low, view.high, size).T)
    with np.errstate(all="ignore"):
        grid = scene.original(np.column_stack([across.ravel(), up.ravel()]))
        scores = setup.scores(converted(step.state, nearest_float), grid)
        scores = scores if setup.joint else np.column_stack([0 * scores, scores])
        second, best = np.sort(scores, axis=1)[:, -2:].T
        leads = scores.T - np.where(best == scores.T, second, best)
    for k in range(not setup.joint, len(leads)):
        if (leads[k] > 0).any():
            outlines = contour_generator(
                across, up, leads[k].reshape(size, size), fill_type="ChunkCombinedOffset"
            )
            (points,), (ends,) = outlines.filled(1e-300, np.inf)  # type: ignore[misc]
            if points is not None:
                yield k, np.split(points, ends[1:-1])  # type: ignore[index]


def remark_on_regions(step: Step, size: int) -> str:
    """If a Gaussian kernel is so narrow that a grid of this size would miss its regions."""
    setup = step.exercise.setup
    if not (setup.kernel and setup.kernel.name == "rbf"):
        return ""
    with np.errstate(all="ignore"):
        is_narrow = setup.kernel.gamma * (np.ptp(setup.X, axis=0).max() / size) ** 2 > 1
    return say("The regions are too small to draw: lower --gamma.") if is_narrow else ""
