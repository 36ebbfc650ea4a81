"""`playground`: a page on which the points and the settings can be changed."""

from collections.abc import Iterable
from typing import Literal

from rosenblatt.core.arguments import require_whole
from rosenblatt.core.errors import DataError
from rosenblatt.core.files import PathLike
from rosenblatt.core.labels import Label
from rosenblatt.core.messages import listed, quoted
from rosenblatt.core.numbers import Number
from rosenblatt.core.sample import Sample
from rosenblatt.features.samples import read_sample, sides_of
from rosenblatt.io.options import Reading
from rosenblatt.results.teaching.playground import MAX_POINTS, Playground, playground_of
from rosenblatt.rule.settings import Form, KernelName, Order
from rosenblatt.teaching.options import Options

THREE_POINTS = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]


def playground(
    X: object = None,
    y: object = None,
    *,
    html: PathLike | None = None,
    form: Form = "primal",
    order: Order | Iterable[int] = "cyclic",
    rate: Number = 1,
    start: Literal["random"] | Iterable[Number] | None = None,
    intercept: bool = True,
    seed: int | None = 0,
    kernel: KernelName | None = "linear",
    degree: int = 2,
    gamma: Number = 1,
    from_one: bool = False,
    lang: str | None = None,
    positive: Label = None,
    sample: int | None = None,
    drop_incomplete: bool = False,
    **reading: object,
) -> Playground:
    """Make the page on which a class can touch the perceptron.

    A notebook shows the result. Elsewhere, call its `open()` or `to_html(path)`.

    Args:
        X, y: Up to 500 rows of one feature or two, as `trace` takes them. The default is the
            book's three points. Here a float means the decimal that it prints as.
        html: Write the page to this file.
        form, order, rate, start, intercept, seed, kernel, degree, gamma, from_one, lang, positive:
            What it opens with, as in `trace`.
        sample: Take this many of the rows, at random by the seed.

    >>> print(playground([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1], rate=0.1))
    A playground with 4 points.
    """
    if sample is not None:
        require_whole("sample", sample, 2)
        if sample > MAX_POINTS:
            raise DataError(f"sample (--sample) can be at most {MAX_POINTS}, not {sample}")
    how = Reading.of(playground, reading)
    if X is None:
        if y is not None or how != Reading():
            raise DataError("the labels and the options for reading need rows: give X (FILE)")
        X, y = THREE_POINTS

    def screen(n_rows: int, width: int) -> None:
        if n_rows > MAX_POINTS and sample is None and not drop_incomplete:
            wide = width > 2 and not (how.columns or how.ignore)
            raise _too_many_rows(wide)

    found = read_sample(X, y, how, drop_incomplete, screen=screen)
    if found.n_rows > MAX_POINTS and sample is None:
        raise _too_many_rows(found.width > 2)
    _require_plane(found)
    sides, block = sides_of(found, positive), found.whole()
    n = min(found.n_rows, sample or MAX_POINTS)
    if n < found.n_rows and not isinstance(order, str):
        raise DataError("an order that names rows cannot go with a sample of them")
    options = Options.checked(
        (n, found.width),
        form=form,
        order=order,
        rate=rate,
        start=start,
        intercept=intercept,
        seed=seed,
        kernel=kernel,
        degree=degree,
        gamma=gamma,
        from_one=from_one,
        lang=lang,
    )
    signs = found.signs(sides)[block.codes]
    made = playground_of(block.matrix, signs, sides.pair, found.origin, options, n)
    if html is not None:
        made.to_html(html)
    return made


def _too_many_rows(wide: bool) -> DataError:
    return DataError(
        f"the playground holds {MAX_POINTS} points, and there are more rows; "
        f"take some with sample={MAX_POINTS} (--sample {MAX_POINTS})"
        + ", and choose two features with columns= (--columns)"
        * wide
    )


def _require_plane(found: Sample) -> None:
    if found.width > 2:
        names = f" ({listed(list(map(quoted, found.names)), 6)})" if found.names else ""
        levels = ", since each level of a category is one" * bool(found.origin.categories)
        raise DataError(
            f"the playground draws two features, but there are {found.width:,}{names}{levels}; "
            "choose two columns of numbers with columns= (--columns)"
        )
