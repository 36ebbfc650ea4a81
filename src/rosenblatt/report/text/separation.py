"""A regression's diagnosis in plain sentences: the answer, the table, and what to do."""

from collections.abc import Sequence
from itertools import chain

from rosenblatt.core.language import phrase, say, say_n
from rosenblatt.core.messages import counted, listed, quoted, through_origin
from rosenblatt.regression.design import MAX_FREE, Estimate, Regression
from rosenblatt.regression.digits import SINGLE_DIGITS
from rosenblatt.regression.separation import Name, Separation, coefficient_names
from rosenblatt.report.text.tables import aligned
from rosenblatt.separability.findings import time_ran_out

SHOWN = 40
MODELS = {
    "binomial": phrase("logistic regression"),
    "multinomial": phrase("multinomial regression"),
    "ordinal": phrase("ordinal regression"),
    "poisson": phrase("Poisson regression"),
}
MEANINGS: dict[Estimate, str] = {
    "+inf": phrase("grows without limit"),
    "-inf": phrase("falls without limit"),
    "either": phrase("can run off in both directions, so the data do not determine it"),
    "aliased": phrase("its column is a combination of earlier ones, and is left out"),
    "undecided": phrase("not examined to the end"),
}
TERMS = (
    phrase("finite"),
    phrase("either"),
    phrase("aliased"),
    phrase("complete"),
    phrase("quasi-complete"),
    phrase("binomial"),
    phrase("multinomial"),
    phrase("ordinal"),
    phrase("poisson"),
)
"""The values in JSON that are shown as words too."""


def separation_text(found: Separation) -> str:
    if found.estimates is None:
        return "\n".join(about_a_pair(found))
    parts = [[*answer(found), *found.model.origin.caveats]]
    if found.kind != "undecided" and set(_estimates(found)) != {"finite"}:
        parts.append([*_table(found), *legend(found)])
    if advice := remedies(found):
        parts.append([say("What to do:"), *(f"  - {line}" for line in advice)])
    if methods := methods_sentence(found):
        parts.append([say("For a methods section: {methods}", methods=methods)])
    return "\n\n".join(map("\n".join, parts))


def answer(found: Separation) -> list[str]:
    """The first line is all that a reader in a hurry needs."""
    model = _model(found.model)
    if found.kind == "undecided":
        return [
            time_ran_out(
                say("it was decided whether this {model} has finite coefficients", model=model)
            )
        ]
    if found.kind == "none":
        lines = [
            say(
                "The estimates are finite: there is no separation{origin}, complete or "
                "quasi-complete, so this {model} has finite coefficients.",
                origin=through_origin(found.intercept),
                model=model,
            )
        ]
    else:
        lines = [
            say(
                "{infinite}, so this {model} cannot converge.",
                infinite=_infinite(found),
                model=model,
            )
        ]
        if undetermined := _names(found, "either"):
            lines.append(
                say(
                    "The data do not determine {estimates}.", estimates=_estimates_for(undetermined)
                )
            )
        lines.append(_decided(found))
    if repeated := _names(found, "aliased"):
        lines.append(
            say("Left out as a combination of earlier columns: {names}.", names=listed(repeated))
        )
    if found.fragile:
        lines.append(fragility(found))
    if found.timed_out:
        lines.append(time_ran_out(say("the diagnosis was whole, so some columns may be needless")))
    elif "undecided" in _estimates(found):
        lines.append(
            say("Over {n:,} coefficients are in doubt, which is too many to examine.", n=MAX_FREE)
        )
    return [*lines, described(found.model)]


def about_a_pair(found: Separation) -> list[str]:
    """Two classes may be apart in a model of all the classes that has finite estimates."""
    origin = through_origin(found.intercept)
    if found.kind == "undecided":
        return [
            time_ran_out(
                say("it was decided whether these two classes overlap{origin}", origin=origin)
            )
        ]
    if found.kind == "none":
        return [
            say(
                "Between these two classes alone there is no separation{origin}, complete or "
                "quasi-complete.",
                origin=origin,
            )
        ]
    late = [time_ran_out(say("the needless columns were dropped"))] if found.timed_out else []
    return [_decided(found) + " " + say("That is between these two classes alone."), *late]


def fragility(found: Separation) -> str:
    design = found.model.design
    single = {design.matrix.name(j) for j, n in enumerate(design.digits) if n == SINGLE_DIGITS}
    if not single.isdisjoint(found.fragile_columns):
        return say(
            "Fragile: this answer rests on the last digits of {columns}, and a change in about "
            "the sixth would alter it, which is all that single precision holds. Check the "
            "numbers as they were typed or computed, before they were stored as floats.",
            columns=_columns(found.fragile_columns),
        )
    return say(
        "Fragile: this answer rests on the last digits of {columns}, and a change in about the "
        "twelfth would alter it. If those are rounded, expect a fit to behave as if the numbers "
        "that nearly agree did agree; code factors as 0 and 1, not by polynomial contrasts, and "
        "let a formula make the products.",
        columns=_columns(found.fragile_columns),
    )


def described(model: Regression) -> str:
    label = "" if model.response is None else say(" of {response}", response=quoted(model.response))
    shown = list(map(quoted, model.spellings))
    detail = {
        "binomial": say(
            "the chance of {label}", label=shown[1] if model.classes else say("a success")
        ),
        "multinomial": say("each class against {label}", label=shown[0]),
        "ordinal": say("cumulative link, in the order {labels}", labels=listed(shown)),
        "poisson": say("log link"),
    }[model.family]
    rows = counted(len(model.rows), "row")
    if model.absent:
        rows += say(", without {what}", what=_absent(model))
    formula = (
        ""
        if model.design.formula is None
        else say(" Its formula is {formula}", formula=model.design.formula)
    )
    return (
        say(
            "The model{label} is {family} ({detail}), on {rows}.",
            label=label,
            family=say(model.family),
            detail=detail,
            rows=rows,
        )
        + formula
    )


def _absent(model: Regression) -> str:
    return listed([say(reason, n=n) for reason, n in model.absent.items()])


def _model(model: Regression) -> str:
    return say(MODELS[model.family]) + (
        say(" with no intercept") if not model.design.intercept else ""
    )


def _decided(found: Separation) -> str:
    every = len(found.rows) == len(found.model.rows)
    some = say(
        "{rows}: {places}", rows=counted(len(found.rows), "row"), places=found.places.listed()
    )
    which = say("every row") if every else some
    which += (
        "" if found.only_class is None else say(" (all {label})", label=quoted(found.only_class))
    )
    n = max(1, len(found.columns))
    effect = say_n("decides the label of {rows}", "decide the label of {rows}", n, rows=which)
    if found.family == "poisson":
        effect = say_n("forces a mean of 0 on {rows}", "force a mean of 0 on {rows}", n, rows=which)
    elif _is_partial(found):
        effect = say_n("rules out a class for {rows}", "rule out a class for {rows}", n, rows=which)
    return say(
        "The separation{origin} is {kind}, through {columns}, which {effect}.",
        origin=through_origin(found.intercept),
        kind=say(found.kind),
        columns=_columns(found.columns) or say("the intercept"),
        effect=effect,
    )


def _is_partial(found: Separation) -> bool:
    """Whether a decided row may still be in doubt between other classes."""
    return found.family in ("multinomial", "ordinal") and found.kind != "complete"


def _estimates(found: Separation) -> list[Estimate]:
    return list(chain.from_iterable(table.values() for table in (found.estimates or {}).values()))


def _names(found: Separation, *wanted: Estimate) -> list[str]:
    """A coefficient that is so for only some classes has them beside it."""
    tables, names = list((found.estimates or {}).values()), []
    if tables:
        for name in tables[0]:
            chosen = [k + 1 for k, table in enumerate(tables) if table[name] in wanted]
            if len(chosen) == len(tables):
                names.append(_title(name))
            elif chosen:
                names.append(
                    say(
                        "{name} (for {labels})",
                        name=_title(name),
                        labels=listed([found.model.spellings[k] for k in chosen], 3),
                    )
                )
    return names


def _title(name: Name) -> str:
    return say("column {j}", j=name) if isinstance(name, int) else name


def _columns(names: Sequence[Name]) -> str:
    return listed(
        [_title(x) if isinstance(x, int) else quoted(x) for x in names[:20]], 20, len(names)
    )


def _estimates_for(names: Sequence[str]) -> str:
    return say_n(
        "the estimate for {names}", "the estimates for {names}", len(names), names=listed(names)
    )


def _infinite(found: Separation) -> str:
    if not (names := _names(found, "+inf", "-inf")):
        return say("Some estimates are infinite")
    return say("The estimates for {names} are infinite", names=listed(names))


def table_rows(found: Separation, most: int) -> tuple[list[str], list[list[str]], int]:
    """The head, the rows, and how many are left out. The finite ones are the first to go."""
    tables, names = found.estimates or {}, coefficient_names(found.model)
    head = [
        say("coefficient"),
        *(found.model.spellings[1:] if None not in tables else [say("estimate")]),
    ]
    rows = [[_title(name), *(say(table[name]) for table in tables.values())] for name in names]
    if len(rows) > most:
        rows = [row for row in rows if set(row[1:]) != {say("finite")}][:most]
    return head, rows, len(names) - len(rows)


def _table(found: Separation) -> list[str]:
    head, rows, hidden = table_rows(found, SHOWN)
    table = aligned([["", *row] for row in [head, *rows]], range(len(head) + 1))
    rest = say("which are finite") if len(rows) < SHOWN else say("which --json and --html list")
    return [table, *([say("  … and {n:,} more, {which}", n=hidden, which=rest)] if hidden else [])]


def legend(found: Separation) -> list[str]:
    used = set(_estimates(found))
    meanings = [
        f"{say(word)}: {say(meaning)}" for word, meaning in MEANINGS.items() if word in used
    ]
    return [f"({'; '.join(meanings)})"] if meanings else []


def remedies(found: Separation) -> list[str]:
    if not found.rows:
        return []
    design = found.model.design
    if design.formula:
        named = list(map(quoted, found.model.cells_at_fault(found.decided)))
    else:
        levels = {design.matrix.name(j) for j in design.levels}
        named = [quoted(name) for name in found.columns if name in levels]
    merge = (
        say_n("the level {names}", "the levels {names}", len(named), names=listed(named))
        if named
        else say("any level at fault")
    )
    lines = [
        say(
            "Merge {levels} with a similar one, or coarsen or drop a column that is named above.",
            levels=merge,
        )
    ]
    if len(found.rows) < len(found.model.rows):
        lines.append(
            say(
                "Drop the {rows}, with any column that is then constant or aliased, and report "
                "the infinite estimates as such. ",
                rows=counted(len(found.rows), "decided row"),
            )
            + (
                say("The finite ones stay as they are.")
                if found.family in ("binomial", "poisson")
                else say("That loses what those rows say about the other classes.")
            )
        )
    return [
        *lines,
        say("Keep every row and use Firth's penalty, which holds the estimates finite."),
    ]


def methods_sentence(found: Separation) -> str | None:
    if found.estimates is None or found.timed_out or "undecided" in _estimates(found):
        return None
    start = say(
        "We checked the {model} for separation in exact arithmetic (rosenblatt)",
        model=_model(found.model),
    )
    if dropped := found.model.origin.dropped:
        start += say(", leaving out {rows} with a missing value,", rows=counted(dropped, "row"))
    origin = through_origin(found.intercept)
    doubt = say(", though this rests on the last digits of the data") if found.fragile else ""
    if found.kind == "none":
        apart = say(", apart from aliased columns,") if "aliased" in _estimates(found) else ""
        return say(
            "{start} and found none{origin}, so{apart} its maximum likelihood estimates exist and "
            "are finite{doubt}.",
            start=start,
            origin=origin,
            apart=apart,
            doubt=doubt,
        )
    fates = [
        say("the estimates for {n:,} terms are {fate}", n=len(names), fate=fate)
        if len(names) > 10
        else say_n(
            "{estimates} is {fate}",
            "{estimates} are {fate}",
            len(names),
            estimates=_estimates_for(names),
            fate=fate,
        )
        for names, fate in (
            (_names(found, "+inf", "-inf"), say("infinite")),
            (_names(found, "either"), say("not determined")),
        )
        if names
    ]
    weighted = found.model.weighted or found.model.origin.weightless is not None
    grouped = weighted or (found.family == "binomial" and not found.model.classes)
    rows = say("{n:,} of {rows}", n=len(found.rows), rows=counted(len(found.model.rows), "row"))
    if grouped:
        rows += say(" of the grouped data")
    where = (
        say(", which rules out a class for {rows}", rows=rows)
        if _is_partial(found)
        else say(" in {rows}", rows=rows)
    )
    return say(
        "{start} and found {kind} separation{where}, so under maximum likelihood {fates}{doubt}.",
        start=start,
        kind=say(found.kind),
        where=where,
        fates=say(", and ").join(fates),
        doubt=doubt,
    )
