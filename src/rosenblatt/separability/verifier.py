"""Checks a certificate against the data, in integers.

This module uses only the standard library and shares no code with the search, so that a sceptic
need read nothing else. The format is described in docs/reference/certificates.md.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

FORMAT = "rosenblatt-certificate"
VERSIONS = VERSION, JOINT_VERSION = 1, 2
MAX_BITS = 2**21

_INTEGER = "(0x[0-9a-f]+|[0-9]{1,640})"
_NUMBER = re.compile(f"(-?){_INTEGER}(?:/{_INTEGER})?")

Row = Mapping[int, Any]
"""Numbers by column, each with an exact `as_integer_ratio`. Zeros may be left out."""


class Rejected(Exception):
    """The message says why the certificate proves nothing about this data."""


@dataclass(frozen=True)
class Claim:
    positive: str
    labels: frozenset[str]
    """The labels of the rows that the claim is about."""
    intercept: bool
    plane: list[int] | None
    """Separable: the weights and then the bias, times a positive number."""
    multipliers: dict[int, int]
    """Inseparable: the numerator of each row's multiplier, by row number."""
    denominator: int


@dataclass(frozen=True)
class JointClaim:
    """About one model with a score for each class."""

    intercept: bool
    planes: dict[str, list[int]] | None
    """Separable: by label, the weights and then the bias, all times one positive number."""
    terms: list[tuple[int, str, int]]
    """Inseparable: a row's number, a rival label, and the numerator of their multiplier."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Rejected(reason)


def require_same(holds: object, difference: str) -> None:
    require(holds, f"{difference}, so the table differs from the one that it is about")


def read_claims(
    certificate: Any, counts: Mapping[str, int], width: int, names: Sequence[str] | None
) -> list[Claim] | list[JointClaim]:
    """Check all that needs no rows. `counts` holds the number of rows with each label."""
    require(isinstance(certificate, dict), "it is not a JSON object")
    get = certificate.get
    require(_is(get("format"), FORMAT), "it is not a rosenblatt certificate")
    require(type(get("version")) is int and get("version") >= 1, "it has no valid version")
    joint = _is(get("multiclass"), "joint") and get("version") > VERSION
    known = get("version") == (JOINT_VERSION if joint else VERSION)
    require(known, "its format is from a newer release; upgrade rosenblatt")
    require(_is(get("numbers"), "exact", "decimal"), "it does not say how the numbers were read")
    require(type(get("intercept")) is bool, "it does not say whether there is an intercept")
    if (columns := get("columns")) is not None:
        require(_is_list(columns, str), "its columns are not a list of names")
        require_same(
            len(columns) == width, f"it covers {len(columns)} columns, but the data has {width}"
        )
        require_same(
            names is None or columns == list(names), "its columns are not those of the data"
        )
    total = sum(counts.values())
    require_same(_is(get("n_rows"), total), f"its number of rows is not the data's {total}")

    if joint:
        return [_read_joint_claim(certificate, counts, width)]
    if get("pairs") is None:
        claim = _read_claim(certificate, get("intercept"), counts, width)
        require_same(claim.labels == set(counts), "it does not cover every label in the data")
        return [claim]
    require(_is_list(get("pairs"), dict), "its pairs are not a list of objects")
    claims = [_read_claim(pair, get("intercept"), counts, width) for pair in get("pairs")]
    pairs = set(map(frozenset, combinations(counts, 2)))
    covered = len(claims) == len(pairs) and {claim.labels for claim in claims} == pairs
    require(covered, "it does not cover each pair of the data's labels once")
    status = "separable" if all(claim.plane for claim in claims) else "inseparable"
    require(_is(get("status"), status), "its status is not that of its pairs")
    return claims


def _read_claim(entry: Any, intercept: bool, counts: Mapping[str, int], width: int) -> Claim:
    get = entry.get
    separable = _read_status(entry)
    require(isinstance(get("labels"), dict), "it does not name its labels")
    positive, negative = get("labels").get("positive"), get("labels").get("negative")
    named = type(positive) is str and _is_list(negative, str) and negative
    require(named, "it does not name a positive label and a list of negative ones")
    labels = frozenset([positive, *negative])
    require(len(labels) == 1 + len(negative), "it names a label twice")
    require_same(labels <= set(counts), "it names a label that is not in the data")
    covered = sum(counts[label] for label in labels)
    require(_is(get("n_rows"), covered), f"its number of rows is not the data's {covered}")

    if separable:
        (plane,) = _read_planes([get("weights")], [get("bias")], intercept, width)
        return Claim(positive, labels, intercept, plane, {}, 1)
    rows, numerators, denominator = _read_rows(entry, counts)
    require(len(set(rows)) == len(rows), "it names a row twice")
    by_row = dict(zip(rows, numerators, strict=True))
    return Claim(positive, labels, intercept, None, by_row, denominator)


def _read_joint_claim(entry: Any, counts: Mapping[str, int], width: int) -> JointClaim:
    get = entry.get
    separable, classes = _read_status(entry), get("classes")
    covered = _is_list(classes, str) and sorted(classes) == sorted(counts)
    require(covered, "its classes are not the data's labels, each once")
    if separable:
        each = all(
            type(get(x)) is list and len(get(x)) == len(classes) for x in ("weights", "bias")
        )
        require(each, "it does not have weights and a bias for each class")
        planes = _read_planes(get("weights"), get("bias"), get("intercept"), width)
        return JointClaim(get("intercept"), dict(zip(classes, planes, strict=True)), [])
    (rows, numerators, denominator), rivals = _read_rows(entry, counts), get("rivals")
    named = _is_list(rivals, str) and len(rivals) == len(rows) and set(rivals) <= set(counts)
    require(named, "it does not have one rival, among the labels, for each of its rows")
    require(sum(numerators) == denominator, "its multipliers do not sum to 1")
    return JointClaim(get("intercept"), None, list(zip(rows, rivals, numerators, strict=True)))


def _read_status(entry: Any) -> bool:
    """Whether it claims that the rows are separable."""
    status = entry.get("status")
    require(not _is(status, "undecided"), "it is undecided, so it proves nothing")
    require(_is(status, "separable", "inseparable"), "it has no valid status")
    others = ("rows", "multipliers") if status == "separable" else ("weights", "bias")
    require(all(entry.get(key) is None for key in others), "it holds both kinds of proof")
    return bool(status == "separable")


def _read_planes(weights: Any, biases: Any, intercept: bool, width: int) -> list[list[int]]:
    for some in weights:
        require(_is_list(some, str), "its weights are not a list of numbers in strings")
        require(len(some) == width, f"it does not have one weight for each of {width} columns")
    numbers, _ = _numerators([x for w, b in zip(weights, biases, strict=True) for x in (*w, b)])
    planes = [numbers[k : k + width + 1] for k in range(0, len(numbers), width + 1)]
    unbiased = intercept or not any(plane[-1] for plane in planes)
    require(unbiased, "it has a bias, but claims to have no intercept")
    return planes


def _read_rows(entry: Any, counts: Mapping[str, int]) -> tuple[list[int], list[int], int]:
    """The rows, the numerators of their multipliers, and the denominator."""
    rows, multipliers = entry.get("rows"), entry.get("multipliers")
    require(_is_list(rows, int) and rows, "its rows are not a list of row numbers")
    require(min(rows) >= 0 and max(rows) < sum(counts.values()), "it names a row not in the data")
    matched = _is_list(multipliers, str) and len(multipliers) == len(rows)
    require(matched, "it does not have one multiplier, in a string, for each of its rows")
    numerators, denominator = _numerators(multipliers)
    require(min(numerators) > 0, "one of its multipliers is not positive")
    return rows, numerators, denominator


def check_plane(claim: Claim, rows: Iterable[tuple[int, str, Row]]) -> None:
    """y·(w·x + b) > 0 on each of the rows, given as (number, label, row)."""
    assert claim.plane is not None
    for number, label, row in rows:
        score = _scaled_sum(claim.plane, row, claim.plane[-1])
        right = score > 0 if label == claim.positive else score < 0
        require(
            right, f"row {number} (counting from 0) is not strictly on its side of the hyperplane"
        )


def check_meeting(claim: Claim, rows: Sequence[tuple[int, str, Row]]) -> None:
    """Σ multiplier·y·x = 0 over the rows that the claim names, with the right totals."""
    require(
        sorted(n for n, _, _ in rows) == sorted(claim.multipliers), "one of its rows is missing"
    )
    require(all(label in claim.labels for _, label, _ in rows), "one of its rows has another label")
    signed = [claim.multipliers[n] * (1 if label == claim.positive else -1) for n, label, _ in rows]
    totals = [sum(m for m in signed if m > 0), -sum(m for m in signed if m < 0)]
    if claim.intercept:
        require(totals == [claim.denominator] * 2, "its multipliers do not sum to 1 in each class")
    else:
        require(sum(totals) == claim.denominator, "its multipliers do not sum to 1")
    columns: dict[int, dict[int, Any]] = {}
    for i, (_, _, row) in enumerate(rows):
        for j, x in row.items():
            columns.setdefault(j, {})[i] = x
    for j, column in columns.items():
        equal = _scaled_sum(signed, column, 0) == 0
        require(equal, f"the classes' weighted sums differ in column {j} (counting from 0)")


def check_scores(claim: JointClaim, rows: Iterable[tuple[int, str, Row]]) -> None:
    """On each of the rows, its own label has the highest score, and alone."""
    assert claim.planes is not None
    for number, label, row in rows:  # A row's sums are all scaled alike.
        scores = {k: _scaled_sum(plane, row, plane[-1]) for k, plane in claim.planes.items()}
        own = scores.pop(label)
        right = all(own > score for score in scores.values())
        require(right, f"row {number} (counting from 0) does not score highest in its own class")


def check_contest(claim: JointClaim, rows: Sequence[tuple[int, str, Row]]) -> None:
    """For each class, the rows that it owns and those that it rivals have the same weighted sum."""
    cited = {number: (label, row) for number, label, row in rows}
    factors, columns = list[int](), dict[tuple[str, int], dict[int, Any]]()
    for number, rival, multiplier in claim.terms:
        require(number in cited, "one of its rows is missing")
        label, row = cited[number]
        require(rival != label, "the rival of one of its rows is that row's own label")
        for name, factor in (label, multiplier), (rival, -multiplier):
            for j, x in [*row.items(), (-1, int(claim.intercept))]:
                columns.setdefault((name, j), {})[len(factors)] = x
            factors.append(factor)
    balanced = all(_scaled_sum(factors, column, 0) == 0 for column in columns.values())
    require(balanced, "its rows' leads over their rivals do not sum to 0 in every model")


def _scaled_sum(factors: Sequence[int], numbers: Row, total: int) -> int:
    """total + Σ factors[k]·numbers[k], times a positive integer."""
    denominator = 1
    for k, x in numbers.items():
        p, q = x.as_integer_ratio()
        if denominator % q:
            more = q // math.gcd(denominator, q)
            total, denominator = total * more, denominator * more
        total += factors[k] * (p * (denominator // q))
    return total


def _numerators(texts: list[Any]) -> tuple[list[int], int]:
    """The numbers over a common positive denominator."""
    ratios = [_ratio(text) for text in texts]
    denominators = {q for _, q in ratios}
    require(sum(q.bit_length() for q in denominators) <= MAX_BITS, "its numbers are too large")
    common = math.lcm(*denominators)
    return [p * (common // q) for p, q in ratios], common


def _ratio(text: Any) -> tuple[int, int]:
    require(type(text) is str, "one of its numbers is not in a string")
    require(len(text) <= MAX_BITS // 2, "its numbers are too large")
    if (match := _NUMBER.fullmatch(text)) is None:
        raise Rejected("one of its numbers is neither an integer nor a fraction")
    p, q = (int(part, 16 if "x" in part else 10) for part in (match[2], match[3] or "1"))
    require(q, "one of its numbers has a denominator of 0")
    return -p if match[1] else p, q


def _is(value: Any, *choices: Any) -> bool:
    return type(value) is type(choices[0]) and value in choices


def _is_list(value: Any, kind: type) -> bool:
    return type(value) is list and all(type(item) is kind for item in value)


if __name__ == "__main__":
    raise SystemExit("This file reads no data, so nothing was checked. Use: rosenblatt verify")
