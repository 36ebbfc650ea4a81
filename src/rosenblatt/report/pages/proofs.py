"""The tables that show a verdict's proof on a page."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import islice

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.language import say
from rosenblatt.core.matrix import Matrix
from rosenblatt.core.messages import counted, through_origin
from rosenblatt.core.numbers import exactly
from rosenblatt.core.places import Places
from rosenblatt.regression.design import Factor
from rosenblatt.report.geometry.projection import column_ends, distances, unit_normal
from rosenblatt.report.geometry.scene import proof_rows, rows_and_signs
from rosenblatt.report.pages.markup import Cell, Grid
from rosenblatt.report.text.pairs import CONTEST, contest
from rosenblatt.report.wording import number, rounded, short, short_names
from rosenblatt.separability.hyperplane import Hyperplane
from rosenblatt.separability.verdict import JointVerdict, Verdict

MAX_CITED = 1000


def proof_grids(verdict: Verdict, drawn: bool, cells: int) -> list[Grid]:
    if verdict.rows:
        return [_meeting(verdict, cells)]
    if (plane := verdict.hyperplane) is None:
        return []
    origin = through_origin(verdict.intercept)
    proved = say("This hyperplane{origin} is the one in the certificate.", origin=origin)
    grids = [_weights(verdict, plane, say("The hyperplane of the proof"), proved)]
    if margin := verdict.max_margin or (verdict.evidence.margin if drawn else None):
        plane = margin.hyperplane
        widest = say(
            "Many hyperplanes{origin} separate these rows. This one keeps furthest from "
            "them{drawn}; it need not use the same columns.",
            origin=origin,
            drawn=say(", and is the one in the picture") if drawn else "",
        )
        grids.append(_weights(verdict, plane, say("The widest hyperplane"), widest))
    return grids + _nearest(
        verdict,
        plane,
        say("The rows nearest the widest hyperplane")
        if margin
        else say("The rows nearest the hyperplane"),
    )


def _weights(verdict: Verdict, plane: Hyperplane, title: str, text: str) -> Grid:
    normal, _ = unit_normal(plane)
    shard, effect = verdict.evidence.shard, abs(normal)
    if shard is not None:
        low, high = column_ends(shard.matrix.values)
        with np.errstate(all="ignore"):
            ranged = effect * (high - low)
        effect = ranged if 0 < ranged.max() < np.inf else effect
    used = np.flatnonzero(plane.weights)
    columns = used[np.argsort(-effect[used], kind="stable")[:MAX_COLUMNS]]
    digits = max(4, plane.digits if len(columns) == len(used) else 0)
    rows = [
        [
            _column(verdict, j),
            number(plane.weights[j], digits),
            Cell.bar(effect[j] / effect.sum(), f"{effect[j] / effect.sum():.0%}"),
        ]
        for j in columns
    ]
    text += say(
        " It uses {n:,} of {columns}, and its bias is {bias}. A column's share is its "
        "|weight|{ranged}.",
        n=len(used),
        columns=counted(len(normal), "column"),
        bias=number(plane.bias, digits),
        ranged=say(" times its range") if shard is not None else "",
    )
    negative, positive = (f"'{name}'" for name in side_names(verdict, 40))
    text += say(
        " Its score, w·x + b, is above 0 for every {positive} and below 0 for every {negative}.",
        positive=positive,
        negative=negative,
    )
    if len(columns) < len(used):
        text += say(" These are the {n} largest.", n=len(columns))
    return Grid(title, [say("column"), say("weight"), say("share")], rows, text, narrow=True)


def _nearest(verdict: Verdict, plane: Hyperplane, title: str) -> list[Grid]:
    if (shard := verdict.evidence.shard) is None:
        return []
    found, ruler = distances(shard.matrix, plane)
    order = np.argsort(abs(found), kind="stable")
    nearest = np.concatenate([order[found[order] > 0][:3], order[found[order] < 0][:3]])
    numbers, place = shard.numbers[nearest], verdict.evidence.problem.sample.origin.place
    rows = [
        [place(int(row)), label, rounded(Fraction(abs(found[i])) * ruler.unit, 4)]
        for i, row, label in zip(nearest, numbers, _labels(verdict, nearest), strict=True)
    ]
    return [Grid(title, [say("where"), say("class"), say("distance")], rows, narrow=True)]


def _meeting(verdict: Verdict, cells: int) -> Grid:
    shares, numbers = verdict.multipliers or [], verdict.cited or []
    place, shard = verdict.evidence.problem.sample.origin.place, verdict.evidence.shard
    most = max(12, cells // (min(verdict.evidence.problem.sample.width, MAX_COLUMNS) + 4))
    heaviest = sorted(sorted(range(len(shares)), key=lambda i: -shares[i])[:most])
    head = [say("where"), say("multiplier")]
    rows = [[place(numbers[i]), _share(shares[i])] for i in heaviest]
    text = (
        say(
            "Weighted by their multipliers, the rows of each class have the same mean. No "
            "hyperplane can put that one point on both of its sides."
        )
        if verdict.intercept
        else say(
            "Weighted by their multipliers, the rows y·x sum to zero, so no w makes every y·(w·x) "
            "positive."
        )
    )
    below = ""
    if others := sorted(set(numbers) - {numbers[i] for i in heaviest}):
        text += say(
            " These are the {n} of {all:,} rows with the largest multipliers.",
            n=len(rows),
            all=len(shares),
        )
        below = say(
            "The others: {places}.", places=runs(verdict.evidence.problem.sample.origin.of(others))
        )
    if shard is not None:
        matrix, inside = shard.matrix, proof_rows(verdict)[heaviest]
        more = more_columns(matrix, columns := shown_columns(matrix, inside))
        head += [say("class"), *(_column(verdict, j) for j in columns), *more]
        found = zip(rows, _labels(verdict, inside), matrix.exact_rows(inside), strict=True)
        rows = [[*row, label, *(number(x.get(j, 0)) for j in columns)] for row, label, x in found]
        if verdict.intercept and verdict.point:
            rows.append(
                [say("shared point"), "", say("both"), *(_share(verdict.point[j]) for j in columns)]
            )
        rows = [row + ["…"] * len(more) for row in rows]
    return Grid(say("Rows that prove it"), head, rows, text, below, narrow=len(head) <= 6)


def joint_grid(found: JointVerdict) -> list[Grid]:
    if found.weights and found.bias:
        used = [j for j in range(found.sample.width) if any(w[j] for w in found.weights)]
        shown = used[: 10 * MAX_CITED // len(found.weights)]
        show = exactly if shown == used and len(used) <= MAX_COLUMNS else number
        rows = [
            [column_title(found.columns, j), *(show(w[j]) for w in found.weights)] for j in shown
        ]
        text = say("On every row, the score of its own class is the highest.")
        if shown != used:
            text += say(
                " These are {n:,} of the {all:,} columns that it uses.", n=len(shown), all=len(used)
            )
        head = [say("column"), *short_names(found.sample.spellings)]
        return [
            Grid(
                say("The model's weights"),
                head,
                [[say("bias"), *map(show, found.bias)], *rows],
                text,
            )
        ]
    rows = [list(map(short, row)) for row in contest(found)]
    rest = ""
    if len(rows) > MAX_CITED:
        rest = say("The certificate has the other {n:,}.", n=len(rows) - MAX_CITED)
    head = [say("where"), say("label"), say("rival"), say("multiplier")]
    if rows:
        return [Grid(say("Rows that prove it"), head, rows[:MAX_CITED], say(CONTEST), rest, True)]
    return []


def _share(x: Fraction) -> str:
    """Exact if that is short, and otherwise marked as rounded."""
    text = number(x, 4)
    return text if abs(x) < 1e300 and Fraction(text) == x else f"≈ {text}"


def side_names(verdict: Verdict, width: int = 24) -> list[str]:
    """The negative and the positive one, each unlike any other class."""
    return short_names([*verdict.classes, *verdict.evidence.problem.sample.classes], width)[:2]


def _column(verdict: Verdict, j: int) -> str:
    return column_title(verdict.columns, j)


def _labels(verdict: Verdict, rows: Array) -> list[str]:
    names = side_names(verdict)
    return [names[int(sign > 0)] for sign in rows_and_signs(verdict)[1][rows]]


MAX_COLUMNS = 30
MAX_RUNS = 20_000


def rows_grid(
    title: str,
    matrix: Matrix,
    rows: Array,
    places: Places,
    label: Callable[[int], str],
    cells: int,
    first: Sequence[int] = (),
    factors: Mapping[str, Factor] | None = None,
) -> Grid:
    """As many as fit in so many cells are in the table, and the rest are listed below it."""
    columns = shown_columns(matrix, rows, first)
    factors = dict(islice((factors or {}).items(), MAX_COLUMNS))
    shown = rows[: max(12, cells // (len(columns) + len(factors) + 3))]
    more = more_columns(matrix, columns)
    table = [
        [
            places.brief(i),
            label(i),
            *(short(factor[shown[i]], 24) for factor in factors.values()),
            *(number(x.get(j, 0)) for j in columns),
            *["…"] * len(more),
        ]
        for i, x in enumerate(matrix.exact_rows(shown))
    ]
    head = [say("where"), say("label"), *map(short, factors)]
    head += [*(column_title(matrix.names, j) for j in columns), *more]
    rest = ""
    if len(shown) < len(rows):
        rest = say(
            "The other {n:,}: {places}.",
            n=len(rows) - len(shown),
            places=runs(places[len(shown) :]),
        )
    return Grid(title, head, table, below=rest)


def shown_columns(matrix: Matrix, rows: Array, first: Sequence[int] = ()) -> list[int]:
    """Of too many, those that are 0 on all these rows are the first to go."""
    if matrix.shape[1] <= MAX_COLUMNS:
        return list(dict.fromkeys([*first, *range(matrix.shape[1])]))
    filled = np.flatnonzero((matrix.values[rows[:1000]] != 0).sum(axis=0))
    return list(dict.fromkeys([*first, *filled[: 2 * MAX_COLUMNS].tolist()]))[:MAX_COLUMNS]


def more_columns(matrix: Matrix, columns: Sequence[int]) -> list[str]:
    hidden = matrix.shape[1] - len(columns)
    return [say("{n:,} more columns, not shown", n=hidden)] if hidden else []


def column_title(names: Sequence[str] | None, j: int) -> str:
    return short(names[j]) if names else say("column {j}", j=j)


def runs(places: Places) -> str:
    """Such as "lines 3, 5–9, 12"."""
    if places.several_files or len(places) == 1:
        return places.listed(most=MAX_RUNS // 10)
    numbers = places.numbers
    starts = np.flatnonzero(np.diff(numbers, prepend=numbers[0] - 2) != 1)
    ends = np.append(starts[1:], len(numbers))[:MAX_RUNS] - 1
    spans = zip(numbers[starts].tolist(), numbers[ends].tolist(), strict=False)
    text = ", ".join(str(a) if a == b else f"{a}–{b}" for a, b in spans)
    rest = len(numbers) - 1 - int(ends[-1])
    return places.naming(text, several=True) + (
        say(" and {n:,} more, which --json lists", n=rest) if rest else ""
    )
