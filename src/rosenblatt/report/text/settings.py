"""The settings of a run, in sentences."""

from collections.abc import Callable

from rosenblatt.core.language import say
from rosenblatt.teaching.orders import rounds
from rosenblatt.teaching.run import Run


def order_sentence(run: Run, written: Callable[[list[int]], str]) -> str:
    """`written` lists some rows, which it is given by their numbers for people."""
    setup, options = run.record.setup, run.record.options
    fixed = next(rounds(options, len(setup.y))) if options.order == "permuted" else options.listed
    rows = written(list(map(run.record.named, fixed)))
    order = {
        "cyclic": say("The rows are visited in turn, pass after pass."),
        "first": say("After each update, the search for a mistake begins again at the first row."),
        "random": say("After each update, the rows are searched in a new random order."),
        "shuffle": say("Each pass visits the rows in a new random order."),
        "permuted": say("Every pass visits {rows}, an order that was drawn at random.", rows=rows),
        "repeated": say("Every pass visits {rows}.", rows=rows),
        "batch": say("Each pass tests every row, and then makes one update for all its mistakes."),
    }[options.order]
    begins_apart = options.order == "cyclic" and len(options.listed)
    first = say("The first visits are to {rows}. ", rows=rows) if begins_apart else ""
    return first + order


def seed_sentence(run: Run) -> str:
    options = run.record.options
    return say("The seed was {seed}.", seed=run.seed) if options.is_random or options.drawn else ""


def tie_sentence(run: Run) -> str:
    setup = run.record.setup
    if not setup.tie:
        if setup.joint:
            return say("A tie between classes is a mistake.")
        return say("A score of exactly 0 is a mistake.")
    if not setup.joint:
        return say("A score of exactly 0 predicts {y}.", y="+1" if setup.tie > 0 else "-1")
    if setup.tie > 0:
        return say("A tie goes to the last class.")
    return say("A tie goes to the first class.")


def margin_sentence(run: Run, written: str) -> str:
    """`written` is the margin."""
    if not run.record.setup.margin:
        return ""
    return say("A row that is right by no more than {margin} is updated too.", margin=written)
