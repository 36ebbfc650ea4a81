"""`plot`: the data alone."""

from typing import TYPE_CHECKING

from rosenblatt.core.labels import Label
from rosenblatt.core.language import speaking
from rosenblatt.core.reporting import report
from rosenblatt.features.samples import read_sample
from rosenblatt.io.options import Reading
from rosenblatt.teaching.reading import known_sides

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot(
    X: object,
    y: object = None,
    ax: "Axes | None" = None,
    *,
    positive: Label = None,
    from_one: bool = False,
    lang: str | None = None,
    drop_incomplete: bool = False,
    **reading: object,
) -> "Axes":
    """Draw the rows by class, and return the Matplotlib axes. More than two features are projected.

    It takes its data as `trace` does. To add a line, pass the axes to `Hyperplane.plot`.
    """
    sample = read_sample(X, y, Reading.of(plot, reading), drop_incomplete, lone=True)
    block = sample.whole()
    codes, classes = block.codes, sample.classes
    if positive is not None or len(classes) <= 2:
        sides = known_sides(sample, positive)
        codes, classes = (sample.signs(sides) > 0)[codes], sides.pair
    with speaking(lang):
        return report.plot_rows(
            block.matrix,
            codes,
            classes,
            ax=ax,
            name=lambda row: sample.origin.position(row) + bool(from_one),
        )
