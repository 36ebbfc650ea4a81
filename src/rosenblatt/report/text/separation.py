"""A regression's diagnosis in plain sentences: the answer, the table, and what to do."""

from collections.abc import Sequence
from itertools import chain

from rosenblatt.core.design import Estimate, Regression
from rosenblatt.core.messages import counted, listed, quoted, through_origin
from rosenblatt.report.text.tables import aligned
from rosenblatt.results.findings import time_ran_out
from rosenblatt.results.separation import Name, Separation, coefficient_names
from rosenblatt.separability.regression.limits import MAX_FREE

SHOWN = 40
MODELS = {
    "binomial": "logistic regression",
    "multinomial": "multinomial regression",
    "ordinal": "ordinal regression",
    "poisson": "Poisson regression",
}
MEANINGS: dict[Estimate, str] = {
    "+inf": "grows without limit",
    "-inf": "falls without limit",
    "either": "can run off in both directions, so the data do not determine it",
    "aliased": "its column is a combination of earlier ones, and is left out",
    "undecided": "not examined to the end",
}


def separation_text(found: Separation) -> str:
    if found.estimates is None:
        return "\n".join(about_a_pair(found))
    parts = [[*answer(found), *found.model.origin.caveats]]
    if found.kind != "undecided" and set(_estimates(found)) != {"finite"}:
        parts.append([*_table(found), *legend(found)])
    if advice := remedies(found):
        parts.append(["What to do:", *(f"  - {line}" for line in advice)])
    if methods := methods_sentence(found):
        parts.append([f"For a methods section: {methods}"])
    return "\n\n".join(map("\n".join, parts))


def answer(found: Separation) -> list[str]:
    """The first line is all that a reader in a hurry needs."""
    model = f"this {_model(found.model)}"
    if found.kind == "undecided":
        return [time_ran_out(f"it was decided whether {model} has finite coefficients")]
    if found.kind == "none":
        lines = [
            f"The estimates are finite: there is no separation{through_origin(found.intercept)}, "
            f"complete or quasi-complete, so {model} has finite coefficients."
        ]
    else:
        lines = [
            f"{_infinite(found) or 'Some estimates are infinite'}, so {model} cannot converge."
        ]
        if undetermined := _names(found, "either"):
            lines.append(f"The data do not determine {_estimates_for(undetermined)}.")
        lines.append(_decided(found))
    if repeated := _names(found, "aliased"):
        lines.append(f"Left out as a combination of earlier columns: {listed(repeated)}.")
    lines += [fragility(found)] * found.fragile
    if found.timed_out:
        lines.append(time_ran_out("the diagnosis was whole, so some columns may be needless"))
    elif "undecided" in _estimates(found):
        lines.append(f"Over {MAX_FREE:,} coefficients are in doubt, which is too many to examine.")
    return [*lines, described(found.model)]


def about_a_pair(found: Separation) -> list[str]:
    """Two classes may be apart in a model of all the classes that has finite estimates."""
    origin, alone = through_origin(found.intercept), "Between these two classes alone"
    if found.kind == "undecided":
        return [time_ran_out(f"it was decided whether these two classes overlap{origin}")]
    if found.kind == "none":
        return [f"{alone} there is no separation{origin}, complete or quasi-complete."]
    late = [time_ran_out("the needless columns were dropped")] * found.timed_out
    return [f"{_decided(found)} That is {alone.lower()}.", *late]


def fragility(found: Separation) -> str:
    columns = _columns(found.fragile_columns)
    return (
        f"Fragile: this answer rests on the last digits of {columns}, and a change in about the "
        "twelfth would alter it. If those are rounded, expect a fit to behave as if the numbers "
        "that nearly agree did agree; code factors as 0 and 1, not by polynomial contrasts, "
        "and let a formula make the products."
    )


def described(model: Regression) -> str:
    label, words = (
        "" if model.response is None else f" of {quoted(model.response)}",
        model.spellings,
    )
    shown = list(map(quoted, words))
    detail = {
        "binomial": f"the chance of {shown[1] if model.classes else 'a success'}",
        "multinomial": f"each class against {shown[0]}",
        "ordinal": f"cumulative link, in the order {listed(shown)}",
        "poisson": "log link",
    }[model.family]
    absent = model.design.matrix.shape[0] - len(model.rows)
    rows = counted(len(model.rows), "row") + f", without {absent:,} of weight 0" * bool(absent)
    formula = "" if model.design.formula is None else f" Its formula is {model.design.formula}"
    return f"The model{label} is {model.family} ({detail}), on {rows}.{formula}"


def _model(model: Regression) -> str:
    return MODELS[model.family] + " with no intercept" * (not model.design.intercept)


def _decided(found: Separation) -> str:
    every = len(found.rows) == len(found.model.rows)
    which = "every row" if every else f"{counted(len(found.rows), 'row')}: {found.places.listed()}"
    which += "" if found.only_class is None else f" (all {quoted(found.only_class)})"
    columns = _columns(found.columns) or "the intercept"
    s = "s" * (len(found.columns) <= 1)
    effect = f"decide{s} the label of"
    if found.family == "poisson":
        effect = f"force{s} a mean of 0 on"
    elif _is_partial(found):
        effect = f"rule{s} out a class for"
    origin = through_origin(found.intercept)
    return f"The separation{origin} is {found.kind}, through {columns}, which {effect} {which}."


def _is_partial(found: Separation) -> bool:
    """Whether a decided row may still be in doubt between other classes."""
    return found.family in ("multinomial", "ordinal") and found.kind != "complete"


def _estimates(found: Separation) -> list[Estimate]:
    return list(chain.from_iterable(table.values() for table in (found.estimates or {}).values()))


def _names(found: Separation, *wanted: Estimate) -> list[str]:
    """A coefficient that is so for only some classes has them beside it."""
    tables, names = list((found.estimates or {}).values()), []
    for name in tables[0] if tables else ():
        chosen = [k + 1 for k, table in enumerate(tables) if table[name] in wanted]
        if len(chosen) == len(tables):
            names.append(_title(name))
        elif chosen:
            names.append(
                f"{_title(name)} (for {listed([found.model.spellings[k] for k in chosen], 3)})"
            )
    return names


def _title(name: Name) -> str:
    return f"column {name}" if isinstance(name, int) else name


def _columns(names: Sequence[Name]) -> str:
    return listed(
        [_title(x) if isinstance(x, int) else quoted(x) for x in names[:20]], 20, len(names)
    )


def _estimates_for(names: Sequence[str]) -> str:
    return f"the estimate{'s' * (len(names) > 1)} for {listed(names)}"


def _infinite(found: Separation) -> str:
    if not (names := _names(found, "+inf", "-inf")):
        return ""
    return f"The estimates for {listed(names)} are infinite"


def table_rows(found: Separation, most: int) -> tuple[list[str], list[list[str]], int]:
    """The head, the rows, and how many are left out. The finite ones are the first to go."""
    tables, names = found.estimates or {}, coefficient_names(found.model)
    head = ["coefficient", *(found.model.spellings[1:] if None not in tables else ["estimate"])]
    rows = [[_title(name), *(table[name] for table in tables.values())] for name in names]
    if len(rows) > most:
        rows = [row for row in rows if set(row[1:]) != {"finite"}][:most]
    return head, rows, len(names) - len(rows)


def _table(found: Separation) -> list[str]:
    head, rows, hidden = table_rows(found, SHOWN)
    table = aligned([["", *row] for row in [head, *rows]], range(len(head) + 1))
    rest = "which are finite" if len(rows) < SHOWN else "which --json and --html list"
    return [table, *[f"  … and {hidden:,} more, {rest}"] * bool(hidden)]


def legend(found: Separation) -> list[str]:
    used = set(_estimates(found))
    meanings = [f"{word}: {meaning}" for word, meaning in MEANINGS.items() if word in used]
    return [f"({'; '.join(meanings)})"] * bool(meanings)


def remedies(found: Separation) -> list[str]:
    if not found.rows:
        return []
    design = found.model.design
    if design.formula:
        named = list(map(quoted, found.model.cells_at_fault(found.rows)))
    else:
        levels = {design.matrix.name(j) for j in design.levels}
        named = [quoted(name) for name in found.columns if name in levels]
    merge = f"the level{'s' * (len(named) > 1)} {listed(named)}" if named else "any level at fault"
    lines = [f"Merge {merge} with a similar one, or coarsen or drop a column that is named above."]
    if len(found.rows) < len(found.model.rows):
        lines.append(
            f"Drop the {counted(len(found.rows), 'decided row')}, with any column that is then "
            "constant or aliased, and report the infinite estimates as such. "
            + (
                "The finite ones stay as they are."
                if found.family in ("binomial", "poisson")
                else "That loses what those rows say about the other classes."
            )
        )
    return [*lines, "Keep every row and use Firth's penalty, which holds the estimates finite."]


def methods_sentence(found: Separation) -> str | None:
    if found.estimates is None or found.timed_out or "undecided" in _estimates(found):
        return None
    start = f"We checked the {_model(found.model)} for separation in exact arithmetic (rosenblatt)"
    origin = through_origin(found.intercept)
    doubt = ", though this rests on the last digits of the data" * found.fragile
    if found.kind == "none":
        apart = ", apart from aliased columns," * ("aliased" in _estimates(found))
        return (
            f"{start} and found none{origin}, so{apart} its maximum likelihood estimates exist and "
            f"are finite{doubt}."
        )
    fates = [
        f"the estimates for {len(names):,} terms are {fate}"
        if len(names) > 10
        else f"{_estimates_for(names)} {'are' if len(names) > 1 else 'is'} {fate}"
        for names, fate in (
            (_names(found, "+inf", "-inf"), "infinite"),
            (_names(found, "either"), "not determined"),
        )
        if names
    ]
    grouped = found.model.weighted or (found.family == "binomial" and not found.model.classes)
    rows = f"{len(found.rows):,} of {counted(len(found.model.rows), 'row')}"
    rows += " of the grouped data" * grouped
    where = f", which rules out a class for {rows}" if _is_partial(found) else f" in {rows}"
    return (
        f"{start} and found {found.kind} separation{where}, so under maximum likelihood "
        f"{', and '.join(fates)}{doubt}."
    )
