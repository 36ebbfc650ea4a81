"""A verdict, its proof and its findings, in plain sentences."""

from fractions import Fraction

from rosenblatt.core.messages import counted, plain, quoted, through_origin
from rosenblatt.core.numerals import number, shortened
from rosenblatt.report.text.tables import aligned
from rosenblatt.results.findings import time_ran_out
from rosenblatt.results.verdict import Verdict

SHOWN = 12


def verdict_text(*verdicts: Verdict) -> str:
    """For one verdict, or one for each pair of classes."""
    caveats = verdicts[0].evidence.problem.sample.origin.caveats
    return ("\n\n" if len(verdicts) > 1 else "\n").join([*map(_text, verdicts), *caveats])


def _text(verdict: Verdict) -> str:
    proof = _hyperplane(verdict) if verdict.weights else _meeting(verdict) if verdict.rows else []
    return "\n".join([str(verdict), *proof, *findings(verdict)])


def _hyperplane(verdict: Verdict) -> list[str]:
    weights, (negative, positive) = verdict.weights or [], map(quoted, verdict.classes)
    names = verdict.columns or [f"x{j + 1}" for j in range(len(weights))]
    terms: list[tuple[int | Fraction, str]]
    terms = [(w, f"·{plain(name)}") for w, name in zip(weights, names, strict=True) if w]
    shown = terms[:SHOWN] + ([(verdict.bias, "")] if verdict.bias else [])
    signed = [f" {'-' if w < 0 else '+'} {number(max(w, -w))}{name}" for w, name in shown]
    signed.insert(SHOWN, f" + … ({len(terms) - SHOWN:,} more terms)" * (len(terms) > SHOWN))
    score = "".join(signed).replace(" 1·", " ").removeprefix(" +").strip()
    score = "-" + score[2:] if score.startswith("- ") else score
    return [f"  {score}", f"is above 0 for every {positive} and below 0 for every {negative}."]


def _meeting(verdict: Verdict) -> list[str]:
    sample, rows = verdict.evidence.problem.sample, verdict.rows or []
    if sample.blocks.remote and (core := verdict.evidence.core):  # The cluster may be gone by now.
        labels = [str(verdict.classes[point.sign > 0]) for point in core.points]
    else:
        labels = [sample.spellings[k] for k in sample.whole().codes[rows]]
    cells = (
        ("", sample.origin.place(row), label, number(share))
        for row, label, share in zip(rows[:SHOWN], labels, verdict.multipliers or [], strict=False)
    )
    table = aligned([("", "", "label", "multiplier"), *cells], (1, 2))
    more = [f"  … and {len(rows) - SHOWN:,} more rows"] * (len(rows) > SHOWN)
    how, point = (
        "average" if verdict.intercept else "sum",
        shortened(verdict.point or [], 8, number),
    )
    return [table, *more, f"So weighted, each class's rows {how} to the same point, ({point})."]


def findings(verdict: Verdict) -> list[str]:
    sample, lines = verdict.evidence.problem.sample, []
    if verdict.status == "separable" and verdict.chance >= 0.5:
        chance = f"{verdict.chance:.0%}" if verdict.chance < 0.995 else "over 99%"
        lines.append(
            f"Take care: with so few rows for {counted(sample.width, 'column')}, random "
            f"labels would probably be separable too ({chance}, by Cover's counting theorem)."
        )
    if verdict.status == "undecided":
        lines.append(time_ran_out("the search ended"))
    elif verdict.margin_sought and verdict.status != "separable":
        lines.append(
            f"Only rows that are separable{through_origin(verdict.intercept)} have a margin."
        )
    elif verdict.margin_sought and not verdict.mistake_bound:
        lacking = "mistake bound" if verdict.max_margin else "margin"
        lines.append(time_ran_out(f"the {lacking} was found"))
    if verdict.findings_skipped and verdict.status != "undecided":
        lines.append(time_ran_out("every finding was begun"))
    found = verdict.max_margin, verdict.mistake_bound, verdict.blocking_rows, verdict.separation
    lines += [line for finding in found if finding for line in str(finding).split("\n")]
    whole_file = sample.origin.path and verdict.n_rows == sample.n_rows
    if verdict.status == "inseparable" and whole_file and not lines:
        lines.append(
            "Add --blocking for the rows in the way, or --separation for whether a logistic "
            "regression has finite coefficients."
        )
    return lines
