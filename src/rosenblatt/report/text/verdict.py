"""A verdict, its proof and its findings, in plain sentences."""

from collections.abc import Sequence
from fractions import Fraction

from rosenblatt.core.language import phrase, say
from rosenblatt.core.messages import counted, plain, quoted, through_origin
from rosenblatt.core.numbers import exactly, number, shortened
from rosenblatt.core.sample import Origin
from rosenblatt.regression.separation import Separation
from rosenblatt.report.text.tables import aligned
from rosenblatt.separability.chance import suits_covers_count
from rosenblatt.separability.findings import time_ran_out
from rosenblatt.separability.verdict import Verdict

SHOWN = 12
PENCIL_ROWS = 20
"""So few points in a plane are an exercise, and no sample from which to infer anything."""


def verdict_line(verdict: Verdict) -> str:
    negative, positive = map(quoted, verdict.classes)
    words = {
        "positive": positive,
        "negative": negative,
        "origin": through_origin(verdict.intercept),
    }
    if verdict.weights is not None:
        dropped = verdict.evidence.problem.sample.origin.dropped
        rows = (
            counted(verdict.n_rows, "complete row") if dropped else counted(verdict.n_rows, "row")
        )
        return say(
            "Separable: a hyperplane{origin} splits {positive} from {negative} on all {rows}.",
            rows=rows,
            **words,
        )
    if verdict.rows is not None:
        return say(
            "Inseparable: no hyperplane{origin} splits {positive} from {negative}. The proof uses "
            "{rows}.",
            rows=counted(len(verdict.rows), "row"),
            **words,
        )
    return say(
        "Undecided: the time limit ended before there was a proof for {positive} and {negative}.",
        **words,
    )


def verdict_text(verdict: Verdict) -> str:
    """A diagnosis comes first, and leaves the fractions of a proof to the certificate."""
    if verdict.only_diagnosis:
        return str(verdict.only_diagnosis)
    found = verdict.separation if verdict.separation and verdict.separation.estimates else None
    proof = [] if found and verdict.rows else proof_text(verdict)
    text = "\n".join([str(verdict), *proof, *reconciled(verdict), *findings(verdict)])
    return led_by(found, text, verdict.evidence.problem.sample.origin)


def led_by(diagnosis: Separation | None, text: str, origin: Origin) -> str:
    """The diagnosis if there is one, the text, and what the text does not cover."""
    lead = "" if diagnosis is None else f"{diagnosis}\n\n"
    return "\n".join([lead + text, *(x for x in origin.caveats if x not in lead)])


def proof_text(verdict: Verdict) -> list[str]:
    if not verdict.weights:
        return _meeting(verdict) if verdict.rows else []
    negative, positive = map(quoted, verdict.classes)
    score = score_text(verdict.weights, verdict.bias or 0, verdict.columns)
    return [
        f"  {score}",
        say(
            "is above 0 for every {positive} and below 0 for every {negative}.",
            positive=positive,
            negative=negative,
        ),
    ]


def score_text(weights: Sequence[int], bias: int | Fraction, columns: Sequence[str] | None) -> str:
    names = columns or [f"x{j + 1}" for j in range(len(weights))]
    terms: list[tuple[int | Fraction, str]]
    terms = [(w, f"·{plain(name)}") for w, name in zip(weights, names, strict=True) if w]
    shown = terms[:SHOWN] + ([(bias, "")] if bias else [])
    show = exactly if len(terms) <= SHOWN else number  # What is whole must separate as printed.
    signed = [f" {'-' if w < 0 else '+'} {show(max(w, -w))}{name}" for w, name in shown]
    signed.insert(
        SHOWN, (say(" + … ({n:,} more terms)", n=len(terms) - SHOWN) if len(terms) > SHOWN else "")
    )
    score = "".join(signed).replace(" 1·", " ").removeprefix(" +").strip()
    return "-" + score[2:] if score.startswith("- ") else score or "0"


def reconciled(verdict: Verdict) -> list[str]:
    """Why the verdict and the diagnosis may seem to differ."""
    if (found := verdict.separation) is None:
        return []
    if verdict.status == "inseparable" and found.kind == "quasi-complete":
        return [
            say(
                "Yet the separation is quasi-complete: a hyperplane{origin} gets {rows} right and "
                "has all the others exactly on it. A separable verdict would need every row right.",
                origin=through_origin(verdict.intercept),
                rows=counted(len(found.rows), "row"),
            )
        ]
    return []


def _meeting(verdict: Verdict) -> list[str]:
    sample, rows = verdict.evidence.problem.sample, verdict.cited or []
    if sample.blocks.remote and (core := verdict.evidence.core):  # The cluster may be gone by now.
        labels = [str(verdict.classes[point.sign > 0]) for point in core.points]
    else:
        labels = [sample.spellings[k] for k in sample.whole().codes[rows]]
    cells = (
        ("", sample.origin.place(row), label, number(share))
        for row, label, share in zip(rows[:SHOWN], labels, verdict.multipliers or [], strict=False)
    )
    table = aligned([("", "", say("label"), say("multiplier")), *cells], (1, 2))
    more = [say("  … and {n:,} more rows", n=len(rows) - SHOWN)] if len(rows) > SHOWN else []
    point = shortened(verdict.point or [], 8, number)
    text = phrase("So weighted, each class's rows sum to the same point, ({point}).")
    if verdict.intercept:
        text = phrase("So weighted, each class's rows average to the same point, ({point}).")
    return [table, *more, say(text, point=point)]


def findings(verdict: Verdict, separation: bool = True) -> list[str]:
    """Of a separation, only that of a pair among others."""
    sample, lines = verdict.evidence.problem.sample, []
    is_for_pencil = sample.width <= 2 and verdict.n_rows <= PENCIL_ROWS
    if (
        verdict.status == "separable"
        and not is_for_pencil
        and (share := verdict.chance or 0) >= 0.5
    ):
        chance = f"{share:.0%}" if share < 0.995 else say("over 99%")
        text = phrase(
            "Take care: with so few rows for {columns}, random labels would probably be "
            "separable too ({chance}, by Cover's counting theorem)."
        )
        if not suits_covers_count(verdict.evidence.problem.sizes, sample.width + verdict.intercept):
            text = phrase(
                "Take care: with so small a class for {columns}, random labels would probably be "
                "separable too ({chance}, as estimated for classes of these sizes)."
            )
        lines.append(say(text, columns=counted(sample.width, "feature"), chance=chance))
    if verdict.status == "undecided":
        lines.append(time_ran_out(say("the search ended")))
    elif verdict.margin_sought and verdict.status != "separable":
        lines.append(
            say(
                "Only rows that are separable{origin} have a margin.",
                origin=through_origin(verdict.intercept),
            )
        )
    elif verdict.margin_sought and not verdict.mistake_bound:
        lacking = (
            say("the mistake bound was found")
            if verdict.max_margin
            else say("the margin was found")
        )
        lines.append(time_ran_out(lacking))
    if verdict.findings_skipped and verdict.status != "undecided":
        lines.append(time_ran_out(say("every finding was begun")))
    tied = verdict.separation if separation and verdict.separation else None
    tied = None if tied and tied.estimates else tied
    found = verdict.max_margin, verdict.mistake_bound, verdict.blocking_rows, tied
    lines += [line for finding in found if finding for line in str(finding).split("\n")]
    whole_file = sample.origin.path and verdict.n_rows == sample.n_rows
    if verdict.status == "inseparable" and whole_file and not (lines or verdict.separation):
        lines.append(
            say(
                "Add --blocking for the rows in the way."
                if is_for_pencil
                else "Add --blocking for the rows in the way, or --separation for whether a "
                "logistic regression has finite coefficients."
            )
        )
    return lines
