"""The page of a verdict: the sentence, the picture, the evidence and the certificate."""

import json
import shlex
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.files import Json
from rosenblatt.core.messages import counted, through_origin
from rosenblatt.core.sample import Origin
from rosenblatt.report.geometry.evidence import proof_rows, rows_and_signs, separator
from rosenblatt.report.geometry.projection import distances, unit_normal
from rosenblatt.report.geometry.rulers import column_ends
from rosenblatt.report.pages.cards import verdict_figure
from rosenblatt.report.pages.markup import Cell, Grid, data_url, fits, render
from rosenblatt.report.text.verdict import findings
from rosenblatt.report.wording import number, rounded, sentence, short
from rosenblatt.results.findings import Margin, time_ran_out
from rosenblatt.results.verdict import Verdict

MAX_PAIRS, MAX_PICTURES, MAX_FINDINGS = 45, 4, 100
MAX_ROWS, MAX_COLUMNS = 12, 8
GRACE = 0.5
"""The seconds past the time limit in which a picture or a table may still be begun."""
SECONDS_A_ROW = 2e-6


def check_page(verdicts: Sequence[Verdict], certificate: Json) -> str:
    """For one verdict, or one for each pair of classes."""
    several = len(verdicts) > 1
    deadline, articles, pictures = Deadline(verdicts[0].evidence.spare + GRACE), [], 0
    late = False
    for verdict in verdicts[:MAX_PAIRS]:
        in_time = deadline.remaining > verdict.n_rows * SECONDS_A_ROW
        pictures += (drawn := in_time and pictures < MAX_PICTURES)
        articles.append(_pair(verdict, drawn, in_time, several))
        late = late or not in_time
    while len(articles) > 1 and not fits("".join(articles * 2)):  # Half is for the rest.
        articles.pop()
    notes = list(verdicts[0].evidence.problem.sample.origin.caveats)
    if len(articles) < len(verdicts):
        notes.append(f"These are the first {len(articles)} of {len(verdicts):,} pairs of classes.")
    if late:
        notes.append(time_ran_out("all the pictures and tables were made"))
    elif len(verdicts) > MAX_PICTURES:
        notes.append(f"Only the first {MAX_PICTURES} pairs have a picture.")
    decided = any(verdict.status != "undecided" for verdict in verdicts)
    page = partial(
        render,
        "check.html",
        origin=through_origin(verdicts[0].intercept),
        articles=articles,
        notes=notes,
        findings=_findings(
            [f"{_name(x)}: {line}" for x in verdicts if several for line in findings(x)]
        ),
        command=decided and _command(verdicts[0].evidence.problem.sample.origin),
    )
    content = json.dumps(certificate).encode()
    whole = page(address=data_url("application/json", content))
    return whole if fits(whole) else page(address=None, megabytes=f"{len(content) / 1e6:.1f}")


def _command(origin: Origin) -> str:
    if origin.path is None or origin.reading is None:
        return f'rosenblatt.verify("certificate.json", {"X, y" if origin.reading is None else "X"})'
    return (
        f"rosenblatt verify {shlex.quote(Path(origin.path).name or origin.path)} certificate.json"
    )


def _name(verdict: Verdict) -> str:
    return " against ".join(map(short, verdict.classes[::-1]))


def _findings(lines: list[str]) -> list[str]:
    rest = [f"{len(lines) - MAX_FINDINGS:,} more."] * (len(lines) > MAX_FINDINGS)
    return [*map(sentence, lines[:MAX_FINDINGS]), *rest]


def _pair(verdict: Verdict, drawn: bool, tables: bool, among_others: bool) -> str:
    grids = [_proof(verdict)] if verdict.rows and tables else []
    if verdict.weights and tables:
        grids = _separation(
            verdict, verdict.max_margin or (verdict.evidence.margin if drawn else None)
        )
    return render(
        "pair.html",
        heading=among_others and _name(verdict),
        status=verdict.status,
        sentence=sentence(str(verdict)),
        remote=verdict.evidence.problem.sample.blocks.remote,
        findings=_findings([] if among_others else findings(verdict)),
        picture=verdict_figure(verdict) if drawn else None,
        grids=grids,
    )


def _separation(verdict: Verdict, margin: Margin | None) -> list[Grid]:
    plane, widest = separator(verdict, margin), margin is not None
    normal, length = unit_normal(plane)
    shard, effect = verdict.evidence.shard, abs(normal)
    if shard is not None:
        low, high = column_ends(shard.matrix.values)
        with np.errstate(all="ignore"):
            ranged = effect * (high - low)
        effect = ranged if 0 < ranged.max() < np.inf else effect
    used = np.flatnonzero(plane.weights)
    columns = used[np.argsort(-effect[used], kind="stable")[:MAX_COLUMNS]]
    rows = [
        [
            _column(verdict, j),
            rounded(Fraction(plane.weights[j]) / length, 4),
            Cell.bar(effect[j] / effect.sum(), f"{effect[j] / effect.sum():.0%}"),
        ]
        for j in columns
    ]
    text = (
        f"The {'widest' if widest else 'proved'} hyperplane{through_origin(verdict.intercept)} "
        f"uses {len(used):,} of {counted(len(normal), 'column')}. With ‖w‖ = 1, its bias is about "
        f"{rounded(Fraction(plane.bias) / length, 4)}. "
        f"A column's share is its |weight|{' times its range' * (shard is not None)}."
    )
    text += f" These are the {len(columns)} largest." * (len(columns) < len(used))
    head = ["column", "weight", "share"]
    parts = [Grid("Columns that separate", head, rows, text)]
    if shard is None:
        return parts

    found, ruler = distances(shard.matrix, plane)
    order = np.argsort(abs(found), kind="stable")
    nearest = np.concatenate([order[found[order] > 0][:3], order[found[order] < 0][:3]])
    numbers, place = shard.numbers[nearest], verdict.evidence.problem.sample.origin.place
    rows = [
        [place(int(row)), label, rounded(Fraction(abs(found[i])) * ruler.unit, 4)]
        for i, row, label in zip(nearest, numbers, _labels(verdict, nearest), strict=True)
    ]
    return [*parts, Grid("The nearest rows on each side", ["where", "class", "distance"], rows)]


def _proof(verdict: Verdict) -> Grid:
    shares, numbers = verdict.multipliers or [], verdict.rows or []
    place, shard = verdict.evidence.problem.sample.origin.place, verdict.evidence.shard
    heaviest = sorted(sorted(range(len(shares)), key=lambda i: -shares[i])[:MAX_ROWS])
    head = ["where", "multiplier"]
    rows = [[place(numbers[i]), _share(shares[i])] for i in heaviest]
    text = (
        "Weighted by their multipliers, the rows of each class have the same mean. "
        "No hyperplane can put that one point on both of its sides."
        if verdict.intercept
        else "Weighted by their multipliers, the rows y·x sum to zero, "
        "so no w makes every y·(w·x) positive."
    )
    if len(rows) < len(shares):
        text += f" These are the {len(rows)} of {len(shares):,} rows with the largest multipliers."
    if shard is not None:
        matrix = shard.matrix
        inside, columns = proof_rows(verdict)[heaviest], range(min(matrix.shape[1], MAX_COLUMNS))
        head += ["class", *(_column(verdict, j) for j in columns)]
        cells = zip(rows, _labels(verdict, inside), matrix.exact_rows(inside), strict=True)
        rows = [[*row, label, *(number(x.get(j, 0)) for j in columns)] for row, label, x in cells]
        if verdict.intercept and verdict.point:
            rows.append(["shared point", "", "both", *(_share(verdict.point[j]) for j in columns)])
        if len(columns) < matrix.shape[1]:
            text += f" The first {len(columns)} of {matrix.shape[1]:,} columns are shown."
    return Grid("Rows that prove it", head, rows, text)


def _share(x: Fraction) -> str:
    """Exact if that is short, and otherwise marked as rounded."""
    text = number(x, 4)
    return text if abs(x) < 1e300 and Fraction(text) == x else f"≈ {text}"


def _column(verdict: Verdict, j: int) -> str:
    return short(verdict.columns[j]) if verdict.columns else f"column {j}"


def _labels(verdict: Verdict, rows: Array) -> list[str]:
    return [short(verdict.classes[int(sign > 0)], 24) for sign in rows_and_signs(verdict)[1][rows]]
