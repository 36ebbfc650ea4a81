"""Plots follow their axes, and pages do not follow the user's settings."""

import matplotlib
import numpy as np
import pytest
from matplotlib import style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from oracles import EXAMPLES, THREE_POINTS

import rosenblatt as rb

pytestmark = pytest.mark.slow

PLOTS = {
    "run": lambda ax: rb.trace(*THREE_POINTS).plot(ax),
    "verdict": lambda ax: rb.check(*THREE_POINTS).plot(ax),
    "model": lambda ax: rb.train(EXAMPLES / "three_points.csv").plot(ax),
}


def axes():
    return FigureCanvasAgg(Figure(layout="constrained")).figure.add_subplot()


def colour_at(ax, point):
    ax.figure.canvas.draw()
    x, y = ax.transData.transform(point).astype(int)
    return np.asarray(ax.figure.canvas.buffer_rgba())[-1 - y, x, :3] / 255


def is_tinted(ax, point):
    return colour_at(ax, point).min() < 0.98


@pytest.mark.parametrize("limits", [(0, 4), (-400, 400), (400, -400)])
def test_the_shading_and_the_line_follow_the_limits(limits):
    ax = PLOTS["run"](axes())
    ax.set(xlim=limits, ylim=limits)
    low, high = sorted(0.95 * np.array(limits) + 0.025 * sum(limits))
    assert is_tinted(ax, (high, high)) and is_tinted(ax, (high, 0.1 * high))
    assert not is_tinted(ax, (low, low))
    (line,) = ax.lines
    assert np.sum(line.get_xydata(), axis=1) == pytest.approx([3, 3])
    assert min(line.get_xdata()) < low and max(line.get_xdata()) > high


def test_the_margin_follows_the_limits():
    ax = PLOTS["verdict"](axes())
    ax.set(xlim=(96, 104), ylim=(-100, -92))
    assert is_tinted(ax, (100, -95)) and not is_tinted(ax, (103, -93))


def test_a_models_regions_follow_the_limits():
    ax = PLOTS["model"](axes())
    near = [colour_at(ax, point) for point in [(3.6, 3.2), (1.2, 0.9)]]
    ax.set(xlim=(-90, 90), ylim=(-90, 90))
    far = [colour_at(ax, point) for point in [(80, 80), (-80, -80)]]
    assert np.array(far) == pytest.approx(np.array(near), abs=0.01)
    assert (len(ax.images), ax.get_xlim()) == (1, (-90, 90))


@pytest.mark.parametrize("loc", ["center", "left"])
@pytest.mark.parametrize("plots", [1, 2])
def test_a_new_title_stays_above_the_note(loc, plots):
    ax = axes()
    for _ in range(plots):
        PLOTS["run"](ax)
    for _ in range(2):
        title = ax.set_title("Homework 1", loc=loc)
    ax.figure.canvas.draw()
    (note,) = [text for text in ax.texts if text.get_gid() == "note"]
    assert 0 <= title.get_window_extent().y0 - note.get_window_extent().y1 < 10


@pytest.mark.parametrize("name", ["run", "verdict"])
def test_the_line_and_the_title_show_on_dark_axes(name):
    with style.context("dark_background"):
        ax = PLOTS[name](axes())
    assert all(sum(to_rgb(x.get_color())) > 1.5 for x in [ax.title, *ax.lines])


@pytest.mark.parametrize(
    "settings", ["dark_background", {"text.usetex": True, "font.size": 30, "savefig.dpi": 10}]
)
def test_pages_and_saved_plots_ignore_the_users_settings(tmp_path, settings):
    run, verdict = rb.trace(*THREE_POINTS, max_passes=1), rb.check(*THREE_POINTS)
    model = rb.train(EXAMPLES / "three_points.csv")

    def outputs():
        for name, save in {
            "check.html": verdict.to_html,
            "train.html": model.to_html,
            "run.svg": run.save_plot,
            "run.gif": run.save_plot,
        }.items():
            save(tmp_path / name)
            yield (tmp_path / name).read_bytes()
        yield run._repr_html_()

    usual = list(outputs())
    with style.context(settings):
        before = dict(matplotlib.rcParams)
        assert [a == b for a, b in zip(outputs(), usual, strict=True)] == [True] * 5
        assert dict(matplotlib.rcParams) == before
