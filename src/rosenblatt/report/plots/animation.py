"""A run as a GIF: one frame for each update, or for a sample of them."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from rosenblatt.core.files import PathLike, atomic_write
from rosenblatt.core.language import say
from rosenblatt.report.geometry.sampling import steps_to_show
from rosenblatt.report.geometry.scene import scene_of_step, view_of_run
from rosenblatt.report.plots import canvas, marks
from rosenblatt.report.plots.canvas import grey, ink
from rosenblatt.report.plots.fonts import legibly, make_plain
from rosenblatt.report.plots.run import draw_step, name_of, remark_on, ring_next, title_of
from rosenblatt.teaching.run import Run

MAX_FRAMES = 50


@legibly()
def save_animation(run: Run, path: PathLike) -> None:
    with canvas.own_style():
        first, *rest = _frames(run)
    milliseconds = [min(900, 15_000 // (len(rest) + 1))] * len(rest) + [3000]
    with atomic_write(path) as stream:
        first.save(stream, "GIF", save_all=True, append_images=rest, duration=milliseconds, loop=0)


def _frames(run: Run) -> Iterator[Image.Image]:
    screen, ax = canvas.offscreen(dpi=110)
    numbers = steps_to_show(run, MAX_FRAMES)
    scene = scene_of_step(run.last)
    view = view_of_run(run, scene)
    skipped = [say("{n} of the {all:,} updates are shown.", n=len(numbers) - 1, all=run.updates)]
    skipped *= len(numbers) <= run.updates

    for step in run.record.steps(numbers):
        if scene.projected:
            scene = scene_of_step(step)
            view = scene.view(scene.line(step.plane))
        ax.clear()
        notes = draw_step(ax, run, step, scene, view, "w·x + b = 0")
        # Every frame has the same legend, so that it keeps still.
        for artist in canvas.marked(ax, "detail"):
            artist.set_label("")
        marks.draw_rings(ax, np.empty((0, 2)), 1, edgecolors=ink(ax), label=say("misclassified"))
        ring_next(ax, step, scene)
        state = [name_of(step) + "."] if step.plane and len(step.weights) <= 3 else []
        canvas.headline(ax, title_of(run, step), state + notes + skipped)
        remark = remark_on(step, scene, view)
        make_plain(
            ax.text(0.02, 0.02, remark, transform=ax.transAxes, color=grey(ax), in_layout=False)
        )
        canvas.legend(ax)
        if step.k == 1:  # The axes, too, keep the place that the first frame gives them.
            screen.figure.draw_without_rendering()
            screen.figure.draw_without_rendering()
        screen.figure.set_layout_engine("none")
        screen.draw()  # type: ignore[no-untyped-call]
        yield Image.fromarray(np.array(screen.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]
