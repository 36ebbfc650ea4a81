"""The two convex hulls, and the margin between them or the point that they share."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from rosenblatt.core.arrays import Array
from rosenblatt.core.language import phrase, say
from rosenblatt.report.geometry.sampling import MAX_ROWS, rows_to_draw
from rosenblatt.report.geometry.scene import (
    Scene,
    projected,
    proof_rows,
    rows_and_signs,
    scene_of,
    separator,
)
from rosenblatt.report.geometry.shapes import Viewport, hull
from rosenblatt.report.plots import canvas, marks
from rosenblatt.report.plots.canvas import grey, ink
from rosenblatt.report.plots.fonts import legibly
from rosenblatt.report.wording import COLOURS, rounded
from rosenblatt.separability.findings import Margin
from rosenblatt.separability.hyperplane import Hyperplane
from rosenblatt.separability.verdict import Verdict

HAIRLINE = 1e-6
"""Below this share of the axes, a gap is drawn in a projection that can stretch it."""
FEW = 12
"""Among so few rows, a point of the proof is drawn large and behind them, to hide none."""
TITLES = {
    "separable": phrase("Separable: the convex hulls do not meet"),
    "inseparable": phrase("Inseparable: the convex hulls meet"),
    "undecided": phrase("Undecided: the time limit ended first"),
}


@legibly()
def plot_verdict(verdict: Verdict, margin: Margin | None, ax: Axes | None = None) -> Axes:
    """Draw a verdict. `margin` is the result of `max_margin`, or None."""
    matrix, signs = rows_and_signs(verdict)
    ax = canvas.axes_or_new(ax)
    title = say(TITLES[verdict.status])
    if verdict.status != "undecided" and not verdict.intercept:
        title = say(
            "{status} by a hyperplane through the origin", status=say(verdict.status).capitalize()
        )
    if verdict.status == "separable":
        notes = _draw_gap(ax, verdict, margin)
    else:
        scene = scene_of(matrix, signs, None)
        proof = proof_rows(verdict)
        origin = [] if verdict.intercept else [scene.locate([0] * matrix.shape[1])]
        view = Viewport.around(np.vstack([scene.points, *origin]), scene.same_units)
        notes = _draw_classes(ax, verdict, scene, view, proof)
        if len(proof):
            _draw_proof(ax, verdict, scene, proof)
        _draw_findings(ax, verdict, scene)
        if scene.projected and (verdict.intercept or not len(proof)):
            notes.append(
                say(
                    "The star is shared in all of them; other overlap may be only the projection's."
                )
                if len(proof)
                else say("Hulls that overlap here may be apart in truth.")
            )
    canvas.headline(ax, title, notes + verdict.evidence.problem.sample.origin.caveats)
    canvas.legend(ax)
    return ax


def _draw_findings(ax: Axes, verdict: Verdict, scene: Scene) -> None:
    """Every row that a finding names, whether or not it is among those sampled."""
    shard, size = verdict.evidence.shard, marks.base_size(min(len(scene.points), MAX_ROWS))
    for found, name, marker, colour in (
        (verdict.blocking_rows, phrase("blocking rows"), "s", "#CC79A7"),
        (verdict.separation, phrase("decided rows"), "D", "#009E73"),
    ):
        if shard and found and 0 < len(found.rows) < len(shard):
            rows = verdict.evidence.problem.sample.origin.rows_at(found.rows)
            points = scene.points[shard.locate(rows)]
            if len(points) > MAX_ROWS:  # Of those that fall on one spot, one will do.
                spots = np.rint(
                    200 * (points - points.min(axis=0)) / (np.ptp(points, axis=0) + 1e-300)
                )
                points = points[np.unique(spots[:, 0] * 256 + spots[:, 1], return_index=True)[1]]
            style = {"marker": marker, "edgecolors": colour, "linewidths": 1.1, "label": say(name)}
            marks.draw_rings(ax, points, size, gid=name.replace(" ", "-"), **style)


def _draw_gap(ax: Axes, verdict: Verdict, margin: Margin | None) -> list[str]:
    matrix, signs = rows_and_signs(verdict)
    plane = separator(verdict, margin)
    scene = scene_of(matrix, signs, plane)
    if not scene.projected and _clearance(scene, plane, signs) < HAIRLINE:
        scene = projected(matrix, signs, plane)
    line = scene.line(plane)
    assert line is not None, "weights of 0 separate nothing"
    view, scores = scene.view(line), line.scores(scene.points)
    notes = _draw_classes(ax, verdict, scene, view, np.argsort(abs(scores))[:50])

    name = say("widest hyperplane") if margin else say("a separating hyperplane")
    marks.draw_line(ax, view, line, color=ink(ax), linewidth=1.8, label=name, gid="boundary")
    if margin:
        edges = [line.shifted(sign * abs(scores).min()) for sign in (1, -1)]
        for edge in edges:
            marks.draw_line(ax, view, edge, color=grey(ax), linewidth=1, linestyle="--")

        def band(box: Viewport) -> Array:
            return np.vstack([box.across(edges[0]), box.across(edges[1])[::-1]])

        width = ""
        if 1e-300 < margin.lower < 1e300:
            width = say(" {width} each side", width=rounded(margin.lower, 4))
        marks.shade(ax, view, band, color=grey(ax), alpha=0.1, label=say("margin") + width)
        if verdict.intercept and np.isfinite(margin.closest_points).all():
            closest = np.array([scene.locate(point) for point in margin.closest_points])
            # Points that were rounded to floats can miss a narrow margin altogether.
            if np.allclose(line.scores(closest), np.array([1, -1]) * abs(scores).min(), 0.1, 0):
                ax.plot(
                    *closest.T,
                    "D-",
                    color=ink(ax),
                    markersize=11 if len(signs) <= FEW else 4.5,
                    markerfacecolor=ax.get_facecolor(),
                    linewidth=1,
                    zorder=2.9,
                    label=say("closest points"),
                )
    if scene.projected:
        notes += (stretched := marks.stretch(ax, scores))
        if bool(stretched) and not scene.flat:
            notes.append(say("That bends the hulls."))
    elif _clearance(scene, plane, signs) < marks.VISIBLE / 3:
        notes.append(say("The gap is real, but too narrow to see at this scale."))
    return notes


def _clearance(scene: Scene, plane: Hyperplane, signs: Array) -> float:
    """The least distance from a row to the line, as a share of the axes."""
    line = scene.line(plane)
    assert line is not None
    scale = np.hypot(*line.normal * scene.view().size)
    return float((signs * line.scores(scene.points)).min() / scale)


def _draw_classes(
    ax: Axes, verdict: Verdict, scene: Scene, view: Viewport, keep: Array
) -> list[str]:
    matrix, signs = rows_and_signs(verdict)
    rows = rows_to_draw(scene.points, signs, keep)
    marks.frame(ax, scene, view)
    marks.draw_rows(
        ax, scene.points[rows], signs[rows], verdict.classes, marks.base_size(len(rows))
    )
    for sign in (1, -1):
        points, colour = scene.points[rows[signs[rows] == sign]], COLOURS[sign > 0]
        corners = points[hull(points)]
        width = 1.2 if len(corners) > 2 else 14 if scene.flat else 3
        marks.draw_area(
            ax,
            _subdivided(corners) if scene.projected else corners,
            gid="hull",
            zorder=2,
            facecolor=to_rgba(colour, 0.14),
            edgecolor=to_rgba(colour, 0.3 if scene.flat else 0.7),
            linewidth=width,
            joinstyle="round",
        )
    features = matrix.shape[1]
    if not verdict.intercept:
        ax.plot(
            *scene.locate([0] * features), "+", color=ink(ax), markersize=11, label=say("origin")
        )
    notes = []
    if scene.projected and features > 1:
        notes = [say("A projection of {n:,} features.", n=features)]
    return marks.sampled(len(rows), len(signs)) + notes


def _subdivided(corners: Array) -> Array:
    """Many points along each edge, so that a logarithmic axis bends the edge as it should."""
    edges = []
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        shares = np.linspace(0, 1, 12)
        across = start[0] + shares * (end[0] - start[0])
        if np.sign(start[0]) * np.sign(end[0]) > 0 and not np.isclose(start[0], end[0], atol=0):
            across = np.geomspace(start[0], end[0], 24)
            shares = (across - start[0]) / (end[0] - start[0])
        edges.append(np.column_stack([across, start[1] + shares * (end[1] - start[1])]))
    return np.vstack(edges)


def _draw_proof(ax: Axes, verdict: Verdict, scene: Scene, proof: Array) -> None:
    points, signs = scene.points[proof], rows_and_signs(verdict)[1][proof]
    size = marks.base_size(min(len(scene.points), MAX_ROWS))
    marks.draw_rings(
        ax, points, size, edgecolors=ink(ax), linewidths=1, label=say("rows of the proof")
    )
    if not verdict.intercept:
        return
    shared = scene.locate(verdict.point or [])
    few = len(scene.points) <= FEW
    if len(proof) <= 12 and not few:
        for point, sign in zip(points, signs, strict=True):
            ax.plot(*np.array([point, shared]).T, ":", color=COLOURS[int(sign > 0)], zorder=2.5)
    ax.plot(
        *shared,
        "*",
        color="#F0E442",
        markeredgecolor=ink(ax),
        markersize=24 if few else 13,
        zorder=2.9 if few else 5,
        label=say("shared point"),
    )
