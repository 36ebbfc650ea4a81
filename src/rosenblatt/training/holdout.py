"""The rows that `train` sets aside, and what it says when they cannot be."""

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.errors import DataError
from rosenblatt.core.labels import Label
from rosenblatt.core.messages import counted, listed, quoted
from rosenblatt.core.warnings import warn
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.roles import NO_GROUP, Roles
from rosenblatt.training.job import Job
from rosenblatt.training.plan import Plan
from rosenblatt.training.splits import Keys, Split


def hold_out(keys: Keys, roles: Roles, plan: Plan) -> Split:
    labelled = keys.classes >= 0
    if roles.group and (count := int(np.sum(labelled & (keys.groups == NO_GROUP)))):
        warn(
            f"Column {quoted(roles.group.name)} gives no group for {counted(count, 'row')}. "
            "Such rows are kept together, as one group."
        )
    if not (plan.holdout and labelled.any()):
        return Split(labelled, np.zeros_like(labelled))
    if not keys.are_plain and not keys.can_hold_out(labelled):
        raise DataError(
            f"a holdout needs rows on both sides, but {scarcity(keys, roles, labelled)}"
        )
    lone = never_judged(keys, plan)
    split = keys.holdout(labelled & ~lone, plan.holdout, plan.settings.seed)
    split = Split(split.training | lone, split.judged)
    if count := int(np.sum(labelled & ~split.training & ~split.judged)):
        warn(
            f"Left out {counted(count, 'row')} from both training and the holdout: those whose "
            "group is on one side, and whose time is on the other."
        )
    return split


def never_judged(keys: Keys, plan: Plan) -> Array:
    """No model that lacks the only row of a class can get it right, and the final one has it.

    A group or a time decides a row's side by itself, and against the rest a label is no class.
    """
    return keys.lone() & (keys.are_plain and plan.positive is None)


def report_never_judged(job: Job) -> None:
    lone = never_judged(job.keys, job.plan)
    if lone.any():
        found = job.parts.gather_with(job.keys.cut(lone), _labels_among)
        names = [quoted(label) for labels in found for label in labels]
        warn(
            f"The only row of a class is trained on and not judged. That is so for {listed(names)}."
        )


def _labels_among(part: Parsed, rows: Array) -> list[Label]:
    assert part.labels is not None
    return list(part.labels[rows].tally())


def scarcity(keys: Keys, roles: Roles, among: Array) -> str:
    """Such as "column 'shop' has only 3 groups", for whichever there are fewer of."""
    found = [
        (len(np.unique(values[among])), noun, column.name)
        for column, values, noun in (
            (roles.group, keys.groups, "group"),
            (roles.time, keys.times, "different time"),
        )
        if column and values is not None
    ]
    count, noun, name = min(found)
    return f"column {quoted(name)} has only {counted(count, noun)}"


def require_both_sides(job: Job) -> None:
    share = job.plan.holdout
    if not (job.split.training.any() and job.split.judged.any()):
        raise DataError(f"a holdout of {share} leaves no rows on one side")
    if not (job.keys.are_plain or job.plan.earlier) and np.count_nonzero(job.sizes) < 2:
        only = quoted(job.classes.spellings[job.sizes.argmax()])
        raise DataError(f"a holdout of {share} leaves only the class {only} to learn from")
