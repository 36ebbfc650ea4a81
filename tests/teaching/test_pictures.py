"""The plots of a course, and what a notebook shows."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from oracles import EXAMPLES, THREE_POINTS

import rosenblatt as rb


@pytest.fixture
def ax():
    return Figure().subplots()


def marked(ax, gid):
    return [x for x in ax.get_children() if x.get_gid() == gid]


def on_the_plane(ax, w, b):
    (line,) = marked(ax, "boundary")
    return np.allclose(line.get_xydata() @ w + b, 0) and len(line.get_xydata()) > 1


def test_the_data_alone_and_then_any_hyperplane(ax):
    rb.plot(*THREE_POINTS, ax)
    drawn = np.vstack([x.get_offsets() for x in marked(ax, "rows")])
    assert sorted(drawn.tolist()) == sorted(THREE_POINTS[0]) and not marked(ax, "boundary")
    limits = ax.get_xlim(), ax.get_ylim()
    rb.Hyperplane([1, 2], -6).plot(ax=ax)
    assert on_the_plane(ax, [1, 2], -6) and (ax.get_xlim(), ax.get_ylim()) == limits


@pytest.mark.parametrize("rows", [(), THREE_POINTS])
def test_a_hyperplane_with_rows_or_without(ax, rows):
    assert on_the_plane(rb.Hyperplane([3, -1], -5).plot(*rows, ax=ax), [3, -1], -5)


def test_a_step_has_its_line_and_the_arrows_of_its_update(ax):
    rb.trace(*THREE_POINTS).plot(ax, step=2)
    arrows = [[*x.xyann, *x.xy] for x in marked(ax, "vector")]
    assert arrows == [[0, 0, 3, 3], [0, 0, 2, 2], [3, 3, 2, 2]] and on_the_plane(ax, [3, 3], 1)
    with pytest.raises(rb.DataError, match="from 1 to 8"):
        rb.trace(*THREE_POINTS).plot(step=9)


def test_the_loss_by_update_is_the_books(ax):
    rb.trace(*THREE_POINTS).plot(ax, kind="loss")
    curves = [line.get_ydata().tolist() for x in ax.figure.axes for line in x.lines]
    assert [0, 7, 4, 1, 4, 5, 2, 0] in curves and [3, 1, 1, 1, 2, 1, 1, 0] in curves


@pytest.mark.parametrize(
    ("y", "options"),
    [([1, 1, 1], {}), ([1, 1, -1], {"kernel": "rbf"}), (["a", "b", "c"], {"exact": True})],
)
@pytest.mark.parametrize("width", [1, 2, 3])
def test_each_variant_has_its_plots_and_its_page(tmp_path, y, options, width):
    run = rb.trace(
        [x[:width] for x in ([3, 3, 0], [4, 3, 1], [1, 1, 2])], y, max_updates=3, **options
    )
    for how in {}, {"step": 1}:
        ax = run.plot(Figure().subplots(), **how)
        assert sum(len(x.get_offsets()) for x in marked(ax, "rows")) == 3
    run.to_html(path := tmp_path / "page.html")
    assert str(run).splitlines()[0] in path.read_text(encoding="utf-8")


def test_a_notebook_gets_a_table_a_stepper_a_summary_and_pngs():
    run, model = rb.trace(*THREE_POINTS), rb.train(EXAMPLES / "three_points.csv")
    card = run._repr_html_()
    assert card.partition("<iframe")[0].count("<tr") == 1 + 8 and "srcdoc=" in card
    assert "Trained on 3 rows" in model._repr_html_()
    for result in run, model, rb.check(*THREE_POINTS):
        assert result._repr_png_().startswith(b"\x89PNG")


def test_a_rows_number_does_not_cover_the_point_above_it():
    """On a grid as small as that of a student's sheet."""
    ax = Figure((3, 3.5)).subplots()
    rb.plot(X := [[0, 4], [0, 3], [2, -1]], [-1, -1, 1], ax)
    ax.set(xlim=(-5.5, 5.5), ylim=(-5.5, 5.5))
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts if text.get_text().startswith("row")]
    assert len(boxes) == 3
    assert not any(box.contains(*point) for box in boxes for point in ax.transData.transform(X))
