import csv
import subprocess
import sys
import warnings
from decimal import Decimal

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from oracles import FIXTURES, THREE_POINTS, read_example
from PIL import Image
from scipy import sparse

import rosenblatt as rb
from rosenblatt import report
from rosenblatt.report.plots import animation, fonts

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error")]


@pytest.fixture
def ax():
    """Axes that must also survive being drawn."""
    figure = Figure()
    yield figure.add_subplot()
    figure.draw_without_rendering()


def marked(ax, role):
    return [artist for artist in ax.get_children() if artist.get_gid() == role]


def labelled(ax, label):
    (artist,) = [artist for artist in ax.get_children() if artist.get_label() == label]
    return artist


def rows(ax):
    """The positive rows as drawn, then the negative."""
    return [np.asarray(artist.get_offsets()) for artist in marked(ax, "rows")]


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def note(ax):
    return " ".join(" ".join(text.get_text() for text in marked(ax, "note")).split())


def on_axes(ax, points):
    """Coordinates from 0 to 1 across the axes."""
    return ax.transAxes.inverted().transform(ax.transData.transform(points))


def read_hard(name):
    with open(FIXTURES / "hard" / f"{name}.csv", newline="") as stream:
        lines = list(csv.reader(stream))[1:]
    return [[Decimal(x) for x in line[:-1]] for line in lines], [line[-1] for line in lines]


def test_a_vertical_boundary_crosses_the_whole_axes(ax):
    run = rb.trace([[1, 0], [2, 0]], [-1, 1])
    assert (run.weights.tolist(), run.bias) == ([2, 0], -3)
    assert run.plot(ax) is ax
    x, y = marked(ax, "boundary")[0].get_data()
    assert list(x) == [1.5, 1.5]
    assert min(y) <= ax.get_ylim()[0] < ax.get_ylim()[1] <= max(y)


def test_classes_differ_in_shape_and_colour_and_grow_with_alpha(ax):
    rb.trace(*THREE_POINTS).plot(ax)
    positive, negative = marked(ax, "rows")
    assert len(positive.get_paths()[0]) != len(negative.get_paths()[0])
    assert not np.array_equal(positive.get_facecolor(), negative.get_facecolor())
    assert negative.get_sizes()[0] > positive.get_sizes()[0] > positive.get_sizes()[1]


@pytest.mark.parametrize("positive", [-1, 1])
@pytest.mark.parametrize("data", [THREE_POINTS, ([[0, 1], [0, 2], [5, 2]], [1, -1, -1])])
def test_the_shaded_side_holds_just_the_positive_rows(ax, data, positive):
    rb.trace(*data, positive=positive).plot(ax)
    side = labelled(ax, "positive side").get_path()
    assert side.contains_points(rows(ax)[0]).all()
    assert not side.contains_points(rows(ax)[1]).any()


def test_misclassified_rows_are_ringed(ax):
    X, y = read_example("iris_sepals.csv")
    run = rb.trace(X, y, max_passes=30)
    run.plot(ax)
    assert labelled(ax, "misclassified").get_offsets().tolist() == [X[i] for i in run.misclassified]


def test_the_view_widens_to_a_line_outside_the_rows(ax):
    rb.trace([[1, 1], [2, 2]], [0, 1], start=[1, 0, 5], rate=1e-9, max_passes=1).plot(ax)
    assert ax.get_xlim()[0] < -5 and ax.get_xlim()[1] > 2


@pytest.mark.parametrize(
    ("data", "words"),
    [(([[100], [101]], [0, 1]), "out of view"), (read_example("xor.csv"), "no line")],
)
def test_a_line_that_cannot_be_seen_is_explained(ax, data, words):
    assert words in note(rb.trace(*data, max_passes=5).plot(ax))


@pytest.mark.parametrize("extra", [[], [1]])
def test_runs_share_axes_with_one_line_each(ax, extra):
    X, y = read_example("two_squares.csv")
    for label, start in ("_zero", 0), (r"$\frac$", 1):
        start = [start] * (3 + len(extra))
        rb.trace([x + extra for x in X], y, "primal", "first", 0.01, start).plot(ax, label=label)
    assert sum(map(len, rows(ax))) == len(X)
    assert legend(ax) == ["class +1", "class −1", "_zero", r"$\frac$"]


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_a_projection_shows_true_signed_distances(ax, container):
    X = np.random.default_rng(0).normal(size=(60, 5))
    y = X[:, 0] * X[:, 1] > 0
    run = rb.trace(container(X), y, max_passes=3)
    run.plot(ax)
    expected = (X @ run.weights + run.bias) / np.linalg.norm(run.weights)
    assert rows(ax)[0][:, 0] == pytest.approx(expected[y])
    assert "projection" in note(ax)


def test_the_remaining_direction_is_the_one_of_most_variance(ax):
    X = np.array([[a, b, c] for a in (-1, 1) for b in (-5, 5) for c in (-2, 2)])
    rb.check(X, X[:, 0]).plot(ax)
    assert rows(ax)[0] == pytest.approx(X[4:, :2])


def test_a_sample_keeps_the_outline_of_each_class(ax):
    X = np.random.default_rng(0).normal(size=(20_000, 2))
    X[:10_000, 0] += 20
    X[-1] = 20, 0
    rb.check(X, np.arange(20_000) < 10_000).plot(ax)
    assert sum(map(len, rows(ax))) == 2000
    assert rows(ax)[1][:, 0].max() == 20
    assert "2,000 of the 20,000 rows" in note(ax)


def test_a_separable_verdict_shows_the_margin_and_the_closest_points(ax):
    rb.check(*THREE_POINTS).plot(ax)
    assert len(marked(ax, "hull")) == 2
    assert labelled(ax, "closest points").get_xydata().tolist() == [[3, 3], [1, 1]]
    assert labelled(ax, "widest hyperplane").get_xydata().sum(axis=1) == pytest.approx([4, 4])
    assert "margin 1.414 each side" in legend(ax)


def test_without_a_margin_the_proofs_own_hyperplane_is_drawn(ax):
    verdict = rb.check(*THREE_POINTS)
    ends = labelled(report.plot_verdict(verdict, None, ax), "a separating hyperplane").get_xydata()
    assert ends @ verdict.weights + float(verdict.bias) == pytest.approx([0, 0], abs=1e-9)


def test_an_inseparable_verdict_shows_the_shared_point_and_its_rows(ax):
    rb.check(*read_example("xor.csv")).plot(ax)
    assert labelled(ax, "shared point").get_xydata().tolist() == [[0, 0]]
    assert len(labelled(ax, "rows of the proof").get_offsets()) == 4


def test_a_pair_of_classes_rings_its_own_rows(ax):
    verdict = rb.check([[9], [8], [0], [1], [2]], list("aabcb")).pairs[-1]
    assert labelled(verdict.plot(ax), "rows of the proof").get_offsets()[:, 0].tolist() == [0, 1, 2]


def test_no_meeting_is_claimed_when_only_the_origin_is_in_the_way(ax):
    rb.check(*THREE_POINTS, intercept=False).plot(ax)
    assert "origin" in ax.get_title()
    assert "shared point" not in legend(ax)


def test_an_undecided_verdict_draws_only_the_classes(ax):
    verdict = rb.check(*THREE_POINTS, time_limit=1e-9)
    assert verdict.plot(ax).get_title().startswith("Undecided")
    assert legend(ax) == ["class +1", "class −1"]


HUGE = Decimal("1e400")
NARROW = {
    **{name: read_hard(name) for name in ("epoch_nanoseconds", "narrow_gap", "tiny_units")},
    "doubling weights": read_hard("doubling_weights"),
    "collinear but for rounding": ([[0.1, 0.3], [0.3, 0.9], [0.2, 0.6]], [1, 1, 0]),
    "beyond floats": ([[HUGE], [2 * HUGE]], [0, 1]),
    "below floats": ([[1 / HUGE, 0, 0], [2 / HUGE, 0, 0]], [0, 1]),
    "one float in three columns": ([[10**18 + i] * 3 for i in range(3)], [0, 0, 1]),
}


@pytest.mark.parametrize("name", NARROW)
def test_a_narrow_gap_is_wide_enough_to_see(ax, name):
    rb.check(*NARROW[name]).plot(ax)
    positive, negative = (on_axes(ax, side)[:, 0] for side in rows(ax))
    line = on_axes(ax, marked(ax, "boundary")[0].get_xydata())[0, 0]
    assert 0 < negative.min() <= negative.max() < line - 0.02
    assert line + 0.02 < positive.min() <= positive.max() < 1


@pytest.mark.parametrize("name", ["collinear_decimals", "same_row_both_labels"])
def test_hulls_that_only_touch_are_drawn_touching(ax, name):
    rb.check(*read_hard(name)).plot(ax)
    shared = labelled(ax, "shared point").get_xydata()[0]
    for outline in marked(ax, "hull"):
        a, b = outline.get_xy()[0], outline.get_xy()[1]
        detour = np.hypot(*a - shared) + np.hypot(*b - shared) - np.hypot(*a - b)
        assert detour == pytest.approx(0, abs=1e-12)


def test_sonar_has_a_gap_in_its_projection(ax, data):
    table = pd.read_csv(data("sonar.csv"), header=None)
    rb.check(table.iloc[:, :-1], table.iloc[:, -1]).plot(ax)
    positive, negative = (on_axes(ax, side)[:, 0] for side in rows(ax))
    assert positive.min() - negative.max() > 0.03
    assert "projection" in note(ax)


def test_penguin_hulls_both_hold_the_shared_point(ax, data):
    table = pd.read_csv(data("penguins.csv")).dropna()
    rb.check(table.iloc[:, 2:6], table.species, positive="Chinstrap").plot(ax)
    shared = labelled(ax, "shared point").get_xydata()[0]
    assert [hull.get_path().contains_point(shared) for hull in marked(ax, "hull")] == [True, True]


def test_passes_show_mistakes_and_loss(ax):
    rb.trace(*THREE_POINTS).plot(ax, kind="passes")
    assert ax.lines[0].get_ydata().tolist() == [2, 1, 1, 2, 1, 0]
    assert ax.figure.axes[1].lines[0].get_ydata()[-1] == 0


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (read_example("two_squares.csv"), {"order": "first"}),
        (read_example("two_squares.csv"), {"order": "random", "form": "dual"}),
        (THREE_POINTS, {"max_passes": 5}),
    ],
)
def test_a_converged_run_without_a_clean_pass_is_drawn_by_update_down_to_zero(ax, data, options):
    run = rb.trace(*data, **options)
    updates, wrong = run.plot(ax, kind="passes").lines[0].get_data()
    assert run.converged and ax.get_xlabel() == "update"
    assert updates.tolist() == list(range(run.updates + 1))
    assert wrong.tolist() == [*(len(step.misclassified) for step in run.steps()), 0]


@pytest.mark.parametrize("classes", [3, 200])
def test_regions_follow_the_predictions(ax, classes):
    X = np.column_stack([np.arange(classes) + 0.5, np.arange(classes) % 2])

    def predict(grid):
        return grid[:, 0].clip(0, classes - 1).astype(int)

    report.plot_regions(predict, np.arange(classes), X, predict(X), ["a", "b"], ax)
    assert legend(ax) == [str(i) for i in range(min(classes, 12))]
    first = np.asarray(ax.images[0].get_array())[0, 0]
    assert first == pytest.approx(0.82 + 0.18 * ax.collections[-classes].get_facecolor()[0, :3])


def test_names_and_labels_stay_plain_text(ax):
    before = dict(matplotlib.rcParams.copy())
    X = pd.DataFrame(THREE_POINTS[0], columns=[r"$\frac$", "a\x1b\n" + "z" * 500])
    rb.check(X, ["_</script><b>", "_</script><b>", r"$\frac$"]).plot(ax)
    assert ax.get_xlabel() == r"$\frac$"
    assert ax.get_ylabel().startswith(r"a\x1b\n") and len(ax.get_ylabel()) <= 40
    assert legend(ax)[:2] == ["_</script><b> (+1)", r"$\frac$ (−1)"]
    assert dict(matplotlib.rcParams.copy()) == before


@pytest.mark.parametrize("listed", [True, False])
def test_chinese_is_drawn_in_a_font_that_has_it(ax, monkeypatch, listed):
    if all(fonts._lacking(path, set("密度")) for path in fonts._files()):
        pytest.skip("no installed font has Chinese glyphs")
    if not listed:
        monkeypatch.setattr(fonts, "_families", list)
    rb.trace(pd.DataFrame({"密度": [1, 2]}), [0, 1]).plot(ax)
    assert ax.get_xlabel() == "密度"


def test_glyphs_that_no_font_has_are_reported_once(ax):
    fonts._say_that_none_has_them.cache_clear()
    run = rb.trace(pd.DataFrame({"\U0010fffd": [1, 2]}), ["a\U0010fffd", "b\U0010fffd"])
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        run.plot(ax).figure.draw_without_rendering()
    assert [warning.category for warning in caught] == [rb.DataWarning]
    assert ax.get_xlabel() == r"\U0010fffd"


@pytest.mark.parametrize(
    ("name", "start"), [("a.PNG", b"\x89PNG"), ("a.svg", b"<?xml"), ("a.pdf", b"%PDF")]
)
def test_a_saved_plot_has_its_format_and_the_same_bytes_each_time(tmp_path, name, start):
    saved = []
    for _ in range(2):
        report.save_plot(tmp_path / name, rb.trace(*THREE_POINTS).plot)
        saved.append((tmp_path / name).read_bytes())
    assert saved[0].startswith(start)
    assert saved[0] == saved[1]


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(rb.DataError, match=r"\.png, \.svg or \.pdf"):
        report.save_plot(tmp_path / "a.bmp", print)
    assert not list(tmp_path.iterdir())


def test_pages_load_no_matplotlib_until_they_draw_and_never_pyplot():
    script = """
import sys, rosenblatt as rb
from rosenblatt import report
run = rb.trace([[1], [2]], [0, 1], exact=True)
report.trace_page(run)
assert "matplotlib" not in sys.modules
report.run_card(run)
assert "matplotlib.pyplot" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("extra", [[], [0]])
def test_an_animation_has_a_frame_for_each_update_and_the_end(tmp_path, extra):
    run = rb.trace([x + extra for x in THREE_POINTS[0]], THREE_POINTS[1], order=[1, 2, 2, 2])
    animation.save_animation(run, tmp_path / "run.gif")
    with Image.open(tmp_path / "run.gif") as gif:
        assert gif.n_frames == 5


def test_a_long_animation_is_sampled(tmp_path, monkeypatch):
    monkeypatch.setattr(animation, "MAX_FRAMES", 6)
    animation.save_animation(rb.trace([[100], [101]], [0, 1]), tmp_path / "run.gif")
    with Image.open(tmp_path / "run.gif") as gif:
        assert gif.n_frames == 6


@pytest.mark.parametrize("name", ["iris_sepals.csv", "xor.csv"])
@pytest.mark.parametrize("verb", [rb.trace, rb.check])
def test_a_new_figure_cuts_nothing_off(name, verb):
    pyplot.switch_backend("agg")
    figure = verb(*read_example(name)).plot().figure
    pyplot.close(figure)
    figure.draw_without_rendering()
    drawn = figure.get_tightbbox()
    assert (drawn.min >= 0).all() and (drawn.max <= figure.get_size_inches()).all()
