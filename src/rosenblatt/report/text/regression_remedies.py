"""What to do about separation. Only what the model allows is offered."""

import numpy as np

from rosenblatt.core.arrays import dense
from rosenblatt.core.language import phrase, say, say_n
from rosenblatt.core.messages import counted, listed, quoted
from rosenblatt.regression.design import Regression
from rosenblatt.regression.separation import Name, Separation
from rosenblatt.report.text.regression import (
    column_names,
    level_names,
    only_effects,
)

FEW_VALUES = 5


def remedies(found: Separation) -> list[str]:
    model, lines = found.model, []
    if found.kind in ("none", "undecided"):
        return []
    if model.design.factors:
        named = list(map(quoted, model.cells_at_fault(found.decided)))
    else:
        dummies = level_names(found)
        named = [quoted(name) for name in found.columns if name in dummies]
    if named:
        levels = say_n("the level {names}", "the levels {names}", len(named), names=listed(named))
        lines.append(say("Merge {levels} with a similar one.", levels=levels))
    if found.columns:
        lines.append(say("Coarsen or drop a column that is named above."))
    if found.family == "cox":
        if few := _with_few_values(found):
            text = phrase("Make a stratum of {columns}, which then needs no estimate.")
            lines.append(say(text, columns=column_names(few)))
    elif len(found.rows) < len(model.rows):
        lines.append(_dropping(found))
    if _has_firth(model):
        lines.append(
            say(
                "Keep every row and use Firth's penalty, as the package firthmodels does, which "
                "holds the estimates finite."
            )
        )
    return lines


def _with_few_values(found: Separation) -> list[Name]:
    matrix = found.model.matrix()
    named = (j for j in range(matrix.shape[1]) if matrix.name(j) in found.columns)
    return [
        matrix.name(j) for j in named if len(np.unique(dense(matrix.values[:, [j]]))) <= FEW_VALUES
    ]


def _dropping(found: Separation) -> str:
    rows = counted(len(found.rows), "decided row")
    if only_effects(found):
        return say("Drop the {rows}. The regressors' estimates stay as they are.", rows=rows)
    return say(
        "Drop the {rows}, with any column that is then constant or aliased, and report the "
        "infinite estimates as such. ",
        rows=rows,
    ) + (
        say("The finite ones stay as they are.")
        if found.family in ("binomial", "poisson")
        else say("That loses what those rows say about the other classes.")
    )


def _has_firth(model: Regression) -> bool:
    """Whether firthmodels can fit it."""
    if model.groups:
        return False
    if model.periods is not None:
        return not model.weighted and model.periods[:, 0].max() < model.periods[:, 1].min()
    return model.family == "binomial" and model.link == "logit"
