"""The page of a verdict: the sentence, the picture, the evidence and the certificate."""

import json
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from rosenblatt.core.messages import counted
from rosenblatt.report.geometry.evidence import proof_rows, rows_and_signs, separator
from rosenblatt.report.geometry.projection import distances, unit_normal
from rosenblatt.report.geometry.rulers import column_ends
from rosenblatt.report.pages import markup
from rosenblatt.report.pages.cards import verdict_figure
from rosenblatt.report.pages.markup import Html, bar, note, section, table, tag
from rosenblatt.report.wording import number, rounded, sentence, short

if TYPE_CHECKING:
    from rosenblatt.api.checking import Verdict

MAX_PAIRS, MAX_PICTURES, MAX_FINDINGS = 45, 4, 100
MAX_ROWS, MAX_COLUMNS = 12, 8
COMMAND = 'rosenblatt.verify(json.load(open("certificate.json")), X, y)'


def check_page(
    verdict: "Verdict",
    margin: Any,
    findings: Sequence[str] = (),
    command: str | None = None,
    place: Callable[[int], str] | None = None,
    certificate: dict[str, Any] | None = None,
    others: Sequence[tuple["Verdict", Any]] = (),
) -> str:
    """`others` are the further pairs of classes in a file, each with its margin."""
    pairs = [(verdict, margin), *others]
    body = [
        _pair(*pair, place, i < MAX_PICTURES, bool(others), () if others else findings)
        for i, pair in enumerate(pairs[:MAX_PAIRS])
    ]
    while len(body) > 1 and not markup.fits(markup.join(body, body)):  # Half is for the rest.
        body.pop()
    if len(body) < len(pairs):
        body.append(note(f"These are the first {len(body)} of {len(pairs):,} pairs of classes."))
    if len(pairs) > MAX_PICTURES:
        body.append(note(f"Only the first {MAX_PICTURES} pairs have a picture."))
    if others:
        body.append(_findings(findings))

    title = "Can a hyperplane separate the classes?"
    if all(pair[0].status == "undecided" for pair in pairs):
        return markup.page(title, body)
    content = json.dumps(verdict.certificate if certificate is None else certificate).encode()
    address = markup.data_url("application/json", content)
    offer = tag("a", "Download the certificate", href=address, download="certificate.json")
    if markup.fits(whole := markup.page(title, body, _verification(offer, command))):
        return whole
    excuse = (
        f"The certificate, at {len(content) / 1e6:.1f} MB, is too large for this page. "
        "Write it with rosenblatt check --certificate certificate.json."
    )
    return markup.page(title, body, _verification(excuse, command))


def _findings(findings: Sequence[str]) -> Html:
    shown = [tag("li", sentence(text)) for text in findings[:MAX_FINDINGS]]
    rest = [tag("li", f"{len(findings) - len(shown):,} more.")] * (len(findings) > len(shown))
    return section("Findings", tag("ul", shown, rest)) if findings else markup.join()


def _verification(offer: str, command: str | None) -> Html:
    return section(
        "Check the proof yourself",
        tag("p", offer),
        tag("p", "With the data beside it, this verifies the verdict in exact arithmetic:"),
        tag("pre", tag("code", command or COMMAND)),
    )


def _pair(
    verdict: "Verdict",
    margin: Any,
    place: Callable[[int], str] | None,
    drawn: bool,
    named: bool,
    findings: Sequence[str],
) -> Html:
    place = place or "row {}".format
    first, *rest = map(sentence, str(verdict).splitlines())
    heading = " against ".join(short(label) for label in verdict.classes[::-1])
    evidence = []
    if verdict.status == "separable":
        evidence = _separation(verdict, margin, place)
    elif verdict.status == "inseparable":
        evidence = _proof(verdict, place)
    picture = verdict_figure(verdict, margin) if drawn else None
    if verdict._matrix is None:
        rest.append("The rows are on a cluster, so there is no picture.")
    return tag(
        "article",
        tag("h2", heading) if named else None,
        tag("p", first, class_=f"verdict {verdict.status}"),
        [tag("p", line) for line in rest],
        _findings(findings),
        tag("div", picture, tag("div", evidence), class_="columns"),
    )


def _separation(verdict: "Verdict", margin: Any, place: Callable[[int], str]) -> list[Html]:
    plane, widest = separator(verdict, margin), margin is not None
    normal, length = unit_normal(plane)
    matrix, effect = verdict._matrix, abs(normal)
    if matrix is not None:
        low, high = column_ends(matrix.values)
        with np.errstate(all="ignore"):
            ranged = effect * (high - low)
        effect = ranged if 0 < ranged.max() < np.inf else effect
    used = np.flatnonzero(plane.weights)
    columns = used[np.argsort(-effect[used], kind="stable")[:MAX_COLUMNS]]
    rows = [
        [
            _column(verdict, j),
            rounded(Fraction(plane.weights[j]) / length, 4),
            bar(effect[j] / effect.sum(), f"{effect[j] / effect.sum():.0%}"),
        ]
        for j in columns
    ]
    text = (
        f"The {'widest' if widest else 'proved'} hyperplane uses {len(used):,} of "
        f"{counted(len(normal), 'column')}. With ‖w‖ = 1, its bias is about "
        f"{rounded(Fraction(plane.bias) / length, 4)}. "
        f"A column's share is its |weight|{' times its range' * (matrix is not None)}."
    )
    text += f" These are the {len(columns)} largest." * (len(columns) < len(used))
    head = ["column", "weight", "share"]
    parts = [section("Columns that separate", note(text), table("Columns", head, rows))]
    if matrix is None:
        return parts

    found, ruler = distances(matrix, plane)
    order = np.argsort(abs(found), kind="stable")
    nearest = np.concatenate([order[found[order] > 0][:3], order[found[order] < 0][:3]])
    numbers = nearest if verdict._numbers is None else np.asarray(verdict._numbers)[nearest]
    rows = [
        [place(int(row)), label, rounded(Fraction(abs(found[i])) * ruler.unit, 4)]
        for i, row, label in zip(nearest, numbers, _labels(verdict, nearest), strict=True)
    ]
    nearest_rows = table("Nearest rows", ["where", "class", "distance"], rows)
    return [*parts, section("The nearest rows on each side", nearest_rows)]


def _proof(verdict: "Verdict", place: Callable[[int], str]) -> list[Html]:
    shares, numbers, matrix = verdict.multipliers or [], verdict.rows or [], verdict._matrix
    heaviest = sorted(sorted(range(len(shares)), key=lambda i: -shares[i])[:MAX_ROWS])
    head = ["where", "multiplier"]
    rows = [[place(numbers[i]), _share(shares[i])] for i in heaviest]
    text = (
        "Weighted by their multipliers, the rows of each class have the same mean. "
        "No hyperplane can put that one point on both of its sides."
        if verdict._intercept
        else "Weighted by their multipliers, the rows y·x sum to zero, "
        "so no w makes every y·(w·x) positive."
    )
    if len(rows) < len(shares):
        text += f" These are the {len(rows)} of {len(shares):,} rows with the largest multipliers."
    if matrix is not None:
        inside, columns = proof_rows(verdict)[heaviest], range(min(matrix.shape[1], MAX_COLUMNS))
        head += ["class", *(_column(verdict, j) for j in columns)]
        cells = zip(rows, _labels(verdict, inside), matrix.exact_rows(inside), strict=True)
        rows = [[*row, label, *(number(x.get(j, 0)) for j in columns)] for row, label, x in cells]
        if verdict._intercept and verdict.point:
            rows.append(["shared point", "", "both", *(_share(verdict.point[j]) for j in columns)])
        if len(columns) < matrix.shape[1]:
            text += f" The first {len(columns)} of {matrix.shape[1]:,} columns are shown."
    return [section("Rows that prove it", note(text), table("Rows of the proof", head, rows))]


def _share(x: Any) -> str:
    """Exact if that is short, and otherwise marked as rounded."""
    text = number(x, 4)
    return text if abs(x) < 1e300 and Fraction(text) == x else f"≈ {text}"


def _column(verdict: "Verdict", j: int) -> str:
    return short(verdict.columns[j]) if verdict.columns else f"column {j}"


def _labels(verdict: "Verdict", rows: Any) -> list[str]:
    return [short(verdict.classes[int(sign > 0)], 24) for sign in rows_and_signs(verdict)[1][rows]]
