"""Marks, for a terminal and for a spreadsheet."""

from collections import Counter

from rosenblatt.core.files import as_csv
from rosenblatt.core.language import phrase, say, say_n
from rosenblatt.core.messages import listed, plain
from rosenblatt.core.retelling import retold
from rosenblatt.report.text.tables import aligned
from rosenblatt.report.wording import short
from rosenblatt.teaching.homework.marks import Fault, Mark, Marks

_PLACES = {
    "line": phrase("line {numbers}"),
    "row": phrase("row {numbers}"),
    "column": phrase("column {numbers}"),
}
_ERRORS = {
    "sign": phrase("a wrong sign"),
    "bias": phrase("a forgotten bias"),
    "tie": phrase("a score of exactly 0"),
    "rate": phrase("a forgotten rate"),
    "other_row": phrase("an update with another row"),
    "not_a_mistake": phrase("an update on a row that was right"),
    "missed_update": phrase("a mistake with no update"),
    "arithmetic": phrase("other arithmetic"),
    "stopped_early": phrase("stopping too soon"),
    "out_of_order": phrase("leaving the order"),
    "no_such_row": phrase("a row that does not exist"),
    "past_the_limit": phrase("going past the limit"),
    "conclusion": phrase("a wrong conclusion"),
}


def fault_text(fault: Fault) -> str:
    if not fault.cause:
        return _finding(fault)
    return say(
        "{finding}; the likely cause is {cause}",
        finding=_finding(fault),
        cause=say(_ERRORS[fault.cause]),
    )


def _finding(fault: Fault) -> str:
    values = {name: short(x, 400) for name, x in fault.values.items()}
    for name, ours in ("name", ("loss", "rival", "misclassified")), ("true", ("the opposite",)):
        if values.get(name) in ours:
            values[name] = say(values[name])
    if "error" in values:
        values["error"] = retold(values["error"])
    if isinstance(place := fault.values.get("place"), tuple):
        values["place"] = say(_PLACES[place[0]], numbers=place[1])
    return say("; ").join([say(fault.text, **values), *map(say, fault.hints)])


def mark_text(mark: Mark, fault: Fault | None) -> str:
    if fault is None:
        text = say_n("The {n} update is right.", "All {n} updates are right.", mark.updates)
    elif mark.status == "missing":
        text = say("Missing: {reason}.", reason=fault_text(fault))
    elif mark.status == "review":
        text = say("For review: {reason}.", reason=fault_text(fault))
    else:
        text = say("Step {k:,} is wrong: {reason}.", k=fault.step, reason=_finding(fault))
        if fault.cause:
            text += say(" The likely cause is {cause}.", cause=say(_ERRORS[fault.cause]))
        text += say(" Credit: {score:.0%}.", score=_rounded_down(mark.score, 2))
    if mark.unchecked:
        text += say(" Not checked: {names}.", names=listed([*map(short, mark.unchecked)]))
    blanks = say_n(" {n} cell was left blank.", " {n} cells were left blank.", mark.blanks)
    return text + (blanks if mark.blanks else "")


def marks_text(marks: Marks) -> str:
    names = marks.names or {}
    lines = [[f"{who} {names.get(who, '')}".strip(), str(found)] for who, found in marks.items()]
    counts = Counter(found.status for found in marks.values())
    summary = [
        say("Right: {n:,} of {all:,}.", n=counts["right"], all=len(marks))
        + say(
            " Wrong: {wrong:,}. For review: {review:,}. Missing: {missing:,}.",
            wrong=counts["wrong"],
            review=counts["review"],
            missing=counts["missing"],
        )
    ]
    if marks.errors:
        errors = [[f"  {n:,}", say(_ERRORS[error])] for error, n in marks.errors.items()]
        summary += [say("The commonest first errors:"), aligned(errors, left=[1])]
    if marks.unmatched:
        summary.append(say("Not marked, for want of one student's id in the name:"))
        summary += [f"  {plain(file)}" for file in marks.unmatched]
    return "\n".join([aligned(lines, left=[0, 1]), "", *summary])


def marks_csv(marks: Marks) -> str:
    names = [
        "file",
        "valid",
        "step",
        "kind",
        "reason",
        "updates",
        "blanks",
        "status",
        "score",
        "cause",
    ]
    if marks.names is not None:
        names = [
            "id",
            "name",
            "status",
            "score",
            "reason",
            "step",
            "kind",
            "cause",
            "file",
            "unchecked",
        ]
    lines = []
    for found in marks.to_dict()["marks"]:
        found |= {
            "score": f"{_rounded_down(found['score'], 4):g}",
            "unchecked": "; ".join(found["unchecked"]),
        }
        lines.append(["" if found[name] is None else plain(found[name]) for name in names])
    return as_csv([names, *lines])


def _rounded_down(score: float, places: int) -> float:
    """Only where rounding would give full marks to an answer that lacks them."""
    return score if score == 1 else min(round(score, places), 1 - 10.0**-places)
