"""Where each class is predicted, for a run whose boundary is not one line."""

from collections.abc import Iterator

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.numbers import nearest_float
from rosenblatt.report.geometry.scene import Scene
from rosenblatt.report.geometry.shapes import Viewport
from rosenblatt.teaching.exercise import Step
from rosenblatt.teaching.setup import converted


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
