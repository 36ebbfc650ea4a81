"""`playground`: a page on which the points and the settings can be changed."""

import os
import tempfile
import webbrowser
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Literal

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError, require_whole
from rosenblatt.core.files import Json, PathLike, require_unread, write_text
from rosenblatt.core.labels import Label
from rosenblatt.core.language import say, speaking
from rosenblatt.core.matrix import Matrix
from rosenblatt.core.messages import counted, listed, quoted
from rosenblatt.core.numbers import Number, as_printed, exactly
from rosenblatt.core.reporting import report
from rosenblatt.core.sample import Origin, Sample
from rosenblatt.core.warnings import Warned, collecting, warn
from rosenblatt.features.samples import read_sample, sides_of
from rosenblatt.io.options import Reading
from rosenblatt.rule.settings import Form, KernelName, Order
from rosenblatt.teaching.options import TraceOptions

MAX_POINTS = 500
MAX_DIGITS = 60
MAX_DEGREE = 5


@dataclass(frozen=True, eq=False, repr=False)
class Playground(Warned):
    """What `playground` returns."""

    _state: Json
    _source: str | None
    _lang: str | None
    notes: Callable[[], list[str]]
    """Gives the state's notes in the present language."""

    def to_dict(self) -> Json:
        """The points and the settings, with exact numbers as text."""
        return self._state | ({"warnings": self.warnings} if self.warnings else {})

    def to_html(self, path: PathLike, *, lang: str | None = None) -> None:
        """Write the page, which needs no server, network or Python."""
        require_unread(path, self._source)
        with speaking(lang or self._lang):
            write_text(path, report.playground_page(self))

    def open(self) -> Path:
        """Show the page in the browser, and return its new file in the temporary folder."""
        handle, name = tempfile.mkstemp(prefix="playground-", suffix=".html")
        os.close(handle)
        self.to_html(name)
        if not webbrowser.open(Path(name).as_uri()):
            warn(f"No browser was found. Open {name} in one, or choose the file with --html.")
        return Path(name)

    def _repr_html_(self) -> str:
        with speaking(self._lang):
            return report.playground_card(self)

    def __str__(self) -> str:
        return f"A playground with {counted(len(self._state['points']), 'point')}."

    def __repr__(self) -> str:
        return f"<Playground: {self} Call open() or to_html(path).>"


def playground_of(
    matrix: Matrix,
    signs: Array,
    classes: Sequence[Label],
    origin: Origin,
    options: TraceOptions,
    most: int,
    remarks: Sequence[str] = (),
) -> Playground:
    """With `most` of the rows, which have one feature or two.

    A float is the decimal that it prints as.
    """

    def written(x: Number, where: str) -> str:
        exact = as_printed(x)
        if max(abs(exact.numerator), exact.denominator) >= 10**MAX_DIGITS:
            raise DataError(
                f"{where}: the playground takes fractions of up to {MAX_DIGITS} digits above the "
                "line and below it; rescale or round the numbers, or use trace"
            )
        return exactly(exact)

    n, d = matrix.shape
    if options.order == "batch" or options.margin:
        raise DataError("the playground updates on one mistake at a time; for a batch, use trace")
    if options.kernel == "poly" and options.degree > MAX_DEGREE:
        raise DataError(
            f"the playground takes a degree of up to {MAX_DEGREE}, not {options.degree}"
        )
    rows = _sample(signs, most, options.seed) if n > most else np.arange(n)

    def notes() -> list[str]:
        sampled = say(
            "The points are a sample of {n:,} of the {all:,} rows, numbered afresh.", n=most, all=n
        )
        return [*origin.caveats, *([sampled] if n > most else []), *map(say, remarks)]

    matrix = matrix.take(rows)
    points = [
        [*(written(row.get(j, 0), origin.place(i)) for j in (0, 1)), int(signs[i])]
        for i, row in zip(rows.tolist(), matrix.all_exact_rows(), strict=True)
    ]
    start = [*options.start[:-1], *[0] * (2 - d), options.start[-1]]
    with speaking("en", insist=True):
        english = notes()
    state = {
        "points": points,
        "columns": [*(matrix.names or ["x1", "x2"][:d]), "x2 = 0"][:2],
        "classes": list(map(str, classes)),
        "notes": english,
        "form": options.form if options.kernel == "linear" else options.kernel,
        "order": options.order.replace("repeated", "cyclic"),
        "chosen": options.listed.tolist() if n <= most else [],
        "seed": str(options.seed % 2**63),
        "rate": written(options.rate, "the rate"),
        "start": [written(x, "the start") for x in start],
        "intercept": options.intercept,
    }
    if options.kernel != "linear":
        state |= {
            "degree": min(options.degree, MAX_DEGREE),
            "gamma": written(options.gamma, "gamma"),
        }
    state |= {"fromOne": True} if options.first else {}
    state |= {options.keep: True} if options.keep != "last" else {}
    return Playground(state, origin.path, options.lang, notes)


def _sample(signs: Array, most: int, seed: int) -> Array:
    """Rows at random, in their order, with at least one of each class."""
    draw = Random(seed).random  # Python promises this sequence for ever.
    keys = np.array([draw() for _ in signs])
    for side in filter(len, [np.flatnonzero(signs > 0), np.flatnonzero(signs < 0)]):
        keys[side[keys[side].argmin()]] = -1
    return np.sort(np.argsort(keys, kind="stable")[:most])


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

    with collecting() as warned:
        found = read_sample(X, y, how, drop_incomplete, screen=screen)
    if found.n_rows > MAX_POINTS and sample is None:
        raise _too_many_rows(found.width > 2)
    _require_plane(found)
    sides, block = sides_of(found, positive), found.whole()
    n = min(found.n_rows, sample or MAX_POINTS)
    if n < found.n_rows and not isinstance(order, str):
        raise DataError("an order that names rows cannot go with a sample of them")
    options = TraceOptions.checked(
        (n, found.width),
        kept=found.origin.kept,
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
    made = made.with_warnings(warned)
    if html is not None:
        made.to_html(html)
    return made


def _too_many_rows(wide: bool) -> DataError:
    advice = ", and choose two features with columns= (--columns)" if wide else ""
    return DataError(
        f"the playground holds {MAX_POINTS} points, and there are more rows; "
        f"take some with sample={MAX_POINTS} (--sample {MAX_POINTS}){advice}"
    )


def _require_plane(found: Sample) -> None:
    if found.width > 2:
        names = f" ({listed(list(map(quoted, found.names)), 6)})" if found.names else ""
        levels = ", since each level of a category is one" if found.origin.categories else ""
        raise DataError(
            f"the playground draws two features, but there are {found.width:,}{names}{levels}; "
            "choose two columns of numbers with columns= (--columns)"
        )
