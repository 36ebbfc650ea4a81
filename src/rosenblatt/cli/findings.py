"""A verdict and its explanation, in plain sentences and as JSON."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from rosenblatt.api import analyses as explaining
from rosenblatt.api.checking import Verdict
from rosenblatt.core.arrays import Array
from rosenblatt.core.matrix import Matrix
from rosenblatt.core.messages import counted, listed, quoted
from rosenblatt.core.numerals import number, shortened
from rosenblatt.features.exact import Sample
from rosenblatt.report.text.tables import as_text

Finding = tuple[dict[str, Any], list[str]]

SHOWN = 12


def proof_lines(verdict: Verdict, sample: Sample) -> list[str]:
    negative, positive = map(quoted, verdict.classes)
    if verdict.weights is not None:
        names = sample.matrix.names or ()
        terms = [(w, f"·{name}") for w, name in zip(verdict.weights, names, strict=True) if w]
        rest = f" + … ({len(terms) - SHOWN:,} more terms)" * (len(terms) > SHOWN)
        shown: list[Any] = [*terms[:SHOWN], *[(verdict.bias, "")] * bool(verdict.bias)]
        signed = [f" {'-' if w < 0 else '+'} {number(abs(w))}{name}" for w, name in shown]
        signed.insert(SHOWN, rest)
        score = "".join(signed).replace(" 1·", " ").removeprefix(" +").strip()
        score = "-" + score[2:] if score.startswith("- ") else score
        return [f"  {score}", f"is above 0 for every {positive} and below 0 for every {negative}."]
    if verdict.rows is None or verdict.multipliers is None:
        return []
    labels = [sample.classes.spellings[k] for k in sample.labels[verdict.rows]]
    rows = zip(
        map(sample.place, verdict.rows), labels, map(number, verdict.multipliers), strict=True
    )
    table = as_text(
        [("", "", "label", "multiplier"), *(("", *row) for row in list(rows)[:SHOWN])], (1, 2)
    )
    more = [f"  … and {len(labels) - SHOWN:,} more rows"] * (len(labels) > SHOWN)
    point = f"({shortened(verdict.point or [], 8, number)})"
    if verdict._intercept:
        return [table, *more, f"So weighted, each class's rows average to the same point, {point}."]
    return [table, *more, f"So weighted, each class's rows sum to the same point, {point}."]


def explain(
    verdict: Verdict, sample: Sample, labels: Array, extras: list[str], time_limit: float | None
) -> Finding:
    proof = verdict.certificate
    result = {"n_rows": verdict.n_rows, "status": verdict.status, "classes": verdict.classes}
    result |= {key: proof[key] for key in ("weights", "bias", "rows", "multipliers") if proof[key]}
    result |= {"lines": list(map(sample.line, verdict.rows))} if verdict.rows else {}
    result["chance"], lines = verdict.chance, []
    if verdict.status == "separable" and verdict.chance >= 0.5:
        chance = f"{verdict.chance:.0%}" if verdict.chance < 0.995 else "over 99%"
        lines.append(
            f"Take care: with so few rows for {counted(sample.matrix.shape[1], 'column')}, random "
            f"labels would probably be separable too ({chance}, by Cover's counting theorem)."
        )

    rows = np.arange(len(labels))
    if verdict.n_rows < len(labels):
        rows = np.flatnonzero((labels == verdict.classes[0]) | (labels == verdict.classes[1]))
    given = {"intercept": verdict._intercept, "positive": verdict.classes[1]}
    for name in extras:
        problem = sample.matrix.take(rows), labels[rows], given
        if name == "margin":
            found = _margin(*problem, verdict.status, time_limit)
        elif name == "blocking":
            found = _blocking(*problem, sample, rows, time_limit)
        else:
            found = _separation(*problem, sample, rows)
        result, lines = result | found[0], lines + found[1]
    if verdict.status == "inseparable" and not extras and verdict.n_rows == len(labels):
        lines.append(
            "Add --blocking for the rows in the way, or --separation for whether a logistic "
            "regression has finite coefficients."
        )
    return result, lines


def _margin(X: Matrix, y: Array, given: Any, status: str, time_limit: float | None) -> Finding:
    if status != "separable":
        return {}, ["Only separable rows have a margin."]
    with suppress(TimeoutError):
        margin = explaining.max_margin(X, y, time_limit=time_limit, **given)
        bound = explaining.mistake_bound(X, y, time_limit=time_limit, **given)
        limit = f"{math.floor(bound.bound):,}" if bound.bound < 1e15 else f"about {bound.bound:.3g}"
        numbers = {
            "max_margin": {"lower": margin.lower, "upper": margin.upper},
            "mistake_bound": vars(bound),
        }
        finite = {
            name: {k: x if math.isfinite(x) else "inf" for k, x in d.items()}
            for name, d in numbers.items()
        }
        return finite, [
            f"The widest margin is {number(margin.lower)} (proved to lie between "
            f"{margin.lower!r} and {margin.upper!r}).",
            f"From zero, a perceptron makes at most {limit} updates (Novikoff's bound, with "
            f"R = {number(bound.radius)} and γ = {number(bound.gamma)}).",
        ]
    return {}, ["The time limit ended before the margin was found."]


def _blocking(
    X: Matrix, y: Array, given: Any, sample: Sample, rows: Array, time_limit: float | None
) -> Finding:
    limit: dict[str, Any] = {} if time_limit is None else {"time_limit": time_limit}
    found = explaining.blocking_rows(X, y, **limit, **given)
    blocking = rows[list(found.rows)].tolist()
    result = {"rows": blocking, "lines": list(map(sample.line, blocking))}
    result |= {"lower_bound": found.lower_bound, "fewest": found.fewest}
    if not blocking:
        return {"blocking_rows": result}, ["No row is in the way."]
    least = (
        "That is the fewest."
        if found.fewest
        else f"At least {found.lower_bound:,} must go (proved)."
    )
    where = f"{counted(len(blocking), 'row')} leaves the rest separable: {sample.listed(blocking)}"
    return {"blocking_rows": result}, [f"Removing {where}. {least}"]


def _separation(X: Matrix, y: Array, given: Any, sample: Sample, rows: Array) -> Finding:
    found = explaining.find_separation(X, y, **given)
    decided = rows[list(found.rows)].tolist()
    result = {"kind": found.kind, "columns": list(found.columns), "rows": decided}
    result["lines"] = list(map(sample.line, decided))
    if found.kind == "none":
        return {"separation": result}, [
            "There is no separation, complete or quasi-complete, so a logistic regression has "
            "finite coefficients."
        ]
    which = (
        "every row"
        if found.kind == "complete"
        else f"{counted(len(decided), 'row')}: {sample.listed(decided)}"
    )
    if len(labels := set(sample.labels[decided].tolist())) == 1:
        which += f" (all {quoted(sample.classes.spellings[labels.pop()])})"
    return {"separation": result}, [
        f"The separation is {found.kind}, through {listed(list(map(quoted, found.columns)), 20)}, "
        f"which decide{'s' * (len(found.columns) == 1)} the label of {which}.",
        "So some coefficients of a logistic regression grow without limit, and it cannot "
        "converge without a penalty such as Firth's.",
    ]
