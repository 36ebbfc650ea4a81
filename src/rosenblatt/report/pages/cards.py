"""How results appear in a notebook: a short summary and a picture."""

from rosenblatt.core.language import say
from rosenblatt.core.messages import through_origin
from rosenblatt.report.pages.markup import Picture, figure, framed, render
from rosenblatt.report.pages.trace import trace_page
from rosenblatt.report.text.run import short_table
from rosenblatt.separability.verdict import Verdict
from rosenblatt.teaching.run import Run
from rosenblatt.training.model import Model

MAX_STEPS = 100
"""In a stepper, since a notebook keeps every card."""


def run_card(run: Run) -> str:
    lines, (table, note) = [*str(run).split("\n"), *run.record.origin.caveats], short_table(run)
    stepper = framed(
        trace_page(run, playable=False, most=MAX_STEPS), say("The perceptron, update by update")
    )
    picture = figure(run.plot, lines[0])
    return str(
        render(
            "run.html",
            lines=lines,
            warnings=run.warnings,
            picture=picture,
            table=table,
            note=note,
            stepper=stepper,
        )
    )


def verdict_card(verdict: Verdict) -> str:
    lines = [str(verdict), *verdict.evidence.problem.sample.origin.caveats]
    return str(
        render("card.html", lines=lines, warnings=verdict.warnings, picture=verdict_figure(verdict))
    )


def model_card(model: Model) -> str:
    lines = str(model).split("\n")
    return str(
        render(
            "card.html", lines=lines, warnings=model.warnings, picture=figure(model.plot, lines[0])
        )
    )


def verdict_figure(verdict: Verdict) -> Picture | None:
    origin = through_origin(verdict.intercept)
    description = say(
        "The rows and the convex hull of each class: {status}{origin}.",
        status=say(verdict.status),
        origin=origin,
    )
    return None if verdict.evidence.shard is None else figure(verdict.plot, description)
