"""The verdicts on many classes: one line, a matrix, and then whatever else was asked for."""

from collections import Counter
from itertools import combinations

from rosenblatt.core.language import phrase, say
from rosenblatt.core.messages import counted, listed, through_origin
from rosenblatt.core.numbers import number
from rosenblatt.report.text.tables import aligned
from rosenblatt.report.text.verdict import SHOWN, findings, led_by, proof_text, score_text
from rosenblatt.report.wording import short_names
from rosenblatt.separability.findings import time_ran_out
from rosenblatt.separability.verdict import JointVerdict, PairVerdicts, Verdict

MARKS = {"separable": "S", "inseparable": "x", "undecided": "?"}
FEW_PAIRS = 3
"""So few are given with their proofs."""


def joint_line(found: JointVerdict) -> str:
    if found.status == "undecided":
        return say("Undecided: the time limit ended before there was a proof for all the classes.")
    origin = through_origin(found.intercept)
    if found.rows is None:
        return say(
            "Separable: one linear model{origin}, with a score for each class, gets all {n:,} "
            "rows right.",
            origin=origin,
            n=found.n_rows,
        )
    apart = all(pair.status == "separable" for pair in found.pairs)
    return say(
        "Inseparable: no linear model{origin}, with a score for each class, gets every row "
        "right{though}. The proof uses {rows}.",
        origin=origin,
        though=say(", though each pair of classes can be split") if apart else "",
        rows=counted(len(set(found.rows)), "row"),
    )


def pairs_text(found: PairVerdicts) -> str:
    if found.only_diagnosis:
        return str(found.only_diagnosis)
    parts = [[pairs_summary(found), _matrix(found), *remarks(found)]]
    if isinstance(found, JointVerdict):
        parts.insert(0, [str(found), *_joint_proof(found)])
    elif found.separation is None and len(found.pairs) <= FEW_PAIRS:
        parts += [[str(pair), *proof_text(pair), *findings(pair)] for pair in found.pairs]
    if len(parts) == 1 or isinstance(found, JointVerdict):
        parts += [[str(x), *findings(x, separation=False)] for x in found.pairs if _has_findings(x)]
    return led_by(found.separation, "\n\n".join(map("\n".join, parts)), found.sample.origin)


def pairs_summary(found: PairVerdicts) -> str:
    counts = Counter(pair.status for pair in found.pairs)
    tally = listed(
        [
            say("{n:,} {status}", n=count, status=say(status))
            for status, count in sorted(counts.items())
        ]
    )
    origin = "" if found.intercept else say(", by hyperplanes through the origin")
    return say(
        "Of the {n:,} pairs of classes{origin}: {tally}.",
        n=len(found.pairs),
        origin=origin,
        tally=tally,
    )


def _has_findings(pair: Verdict) -> bool:
    return bool(pair.blocking_rows or (pair.margin_sought and pair.status == "separable"))


def statuses(found: PairVerdicts) -> list[list[Verdict | None]]:
    """The verdict for each class against each other."""
    count = len(found.classes)
    table: list[list[Verdict | None]] = [[None] * count for _ in range(count)]
    for (a, b), pair in zip(combinations(range(count), 2), found.pairs, strict=True):
        table[a][b] = table[b][a] = pair
    return table


def _matrix(found: PairVerdicts) -> str:
    names = heads = short_names(found.sample.spellings)
    if sum(len(name) + 2 for name in names) > 70:
        heads = [f"[{k + 1}]" for k in range(len(names))]
        names = [f"{head} {name}" for head, name in zip(heads, names, strict=True)]
    rows = [
        ["", name, *(MARKS[pair.status] if pair else "" for pair in row)]
        for name, row in zip(names, statuses(found), strict=True)
    ]
    used = {pair.status for pair in found.pairs}
    origin = through_origin(found.intercept)
    key = ", ".join(f"{mark} = {say(status)}" for status, mark in MARKS.items() if status in used)
    return (
        aligned([["", "", *heads], *rows], [1])
        + "\n"
        + say("({key}{origin})", key=key, origin=origin)
    )


def remarks(found: PairVerdicts) -> list[str]:
    """What the pairs do not show."""
    lines, origin = [], through_origin(found.intercept)
    apart = [pair for pair in found.pairs if pair.status == "separable"]
    if len(apart) == len(found.pairs) and not isinstance(found, JointVerdict):
        lines.append(
            say(
                "That does not show that one model of all the classes can get every row right; "
                'multiclass="joint" (--multiclass joint) decides that.'
            )
        )
    if found.separation and apart and found.separation.kind == "none":
        lines.append(
            say(
                "A pair may be separable{origin} though the estimates are finite, because the "
                "other classes hold the model's scores in place.",
                origin=origin,
            )
        )
    if len(found.pairs) > FEW_PAIRS and (lucky := sum((pair.chance or 0) >= 0.5 for pair in apart)):
        lines.append(
            say(
                "Take care: {n:,} of the separable pairs have so few rows that random labels "
                "would probably be separable too (by Cover's counting theorem).",
                n=lucky,
            )
        )
    if any(pair.timed_out for pair in found.pairs):
        lines.append(time_ran_out(say("every pair was examined to the end")))
    return lines


def _joint_proof(found: JointVerdict) -> list[str]:
    if found.weights and found.bias:
        scores = (
            score_text(w, b, found.columns) for w, b in zip(found.weights, found.bias, strict=True)
        )
        rows = [["", name, x] for name, x in zip(found.sample.spellings, scores, strict=True)]
        return [
            aligned(rows, [1, 2]),
            say("On every row, the score of its own class is the highest."),
        ]
    if not found.rows:
        return [time_ran_out(say("the search ended"))]
    rows = [["", *row] for row in contest(found)]
    table = aligned(
        [["", "", say("label"), say("rival"), say("multiplier")], *rows[:SHOWN]], (1, 2, 3)
    )
    return [
        table,
        *([say("  … and {n:,} more", n=len(rows) - SHOWN)] if len(rows) > SHOWN else []),
        say(CONTEST),
    ]


CONTEST = phrase(
    "So weighted, the leads of these rows' labels over their rivals sum to 0 in every model, so "
    "they cannot all be ahead."
)


def contest(found: JointVerdict) -> list[list[str]]:
    """The place, label, rival and multiplier of each row of the proof."""
    sample = found.sample
    codes, words = sample.whole().codes, dict(zip(sample.classes, sample.spellings, strict=True))
    cited = zip(found.cited or [], found.rivals or [], found.multipliers or [], strict=True)
    return [
        [sample.origin.place(row), sample.spellings[codes[row]], words[rival], number(share)]
        for row, rival, share in cited
    ]
