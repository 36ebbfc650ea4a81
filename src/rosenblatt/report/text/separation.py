"""A regression's diagnosis in plain sentences: the answer, the table, and what to do."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from rosenblatt.core.language import phrase, say, say_n
from rosenblatt.core.messages import counted, listed, plain, quoted, sentences, through_origin
from rosenblatt.regression.design import MAX_FREE, Estimate, Regression
from rosenblatt.regression.digits import SINGLE_DIGITS
from rosenblatt.regression.separation import Name, Separation, coefficient_names
from rosenblatt.report.text.regression import (
    all_fates,
    coefficient_title,
    column_names,
    described,
    level_names,
    only_effects,
    title,
)
from rosenblatt.report.text.regression_remedies import remedies
from rosenblatt.report.text.tables import aligned
from rosenblatt.separability.findings import time_ran_out

SHOWN = 40
RANKS = {"+inf": 0, "-inf": 0, "either": 1, "undecided": 2, "aliased": 3, "finite": 4}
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
)
"""The values in JSON that are shown as words too."""


def separation_text(found: Separation) -> str:
    if found.estimates is None:
        return "\n".join(about_a_pair(found))
    parts = [[*answer(found), *found.model.origin.caveats]]
    if found.kind != "undecided" and set(all_fates(found)) - {"finite"}:
        parts.append([*_table(found), *legend(found)])
    if advice := remedies(found):
        parts.append([say("What to do:"), *(f"  - {line}" for line in advice)])
    if methods := methods_sentence(found):
        parts.append([say("For a methods section: {methods}", methods=methods)])
    return "\n\n".join(map("\n".join, parts))


def answer(found: Separation) -> list[str]:
    """The first line is all that a reader in a hurry needs."""
    if found.kind == "undecided":
        what = say(
            "it was decided whether this {model} has finite coefficients", model=title(found.model)
        )
        return [time_ran_out(what)]
    lines = [sentences([_headline(found), fragility(found) if found.fragile else ""])]
    if undetermined := _names(found, "either"):
        estimates = _estimates_for(undetermined)
        lines.append(say("The data do not determine {estimates}.", estimates=estimates))
    if found.kind != "none":
        lines.append(_decided(found))
    lines += [*_groups(found), *_aliases(found)]
    if found.timed_out:
        lines.append(time_ran_out(say("the diagnosis was whole, so some columns may be needless")))
    elif "undecided" in all_fates(found):
        lines.append(
            say("Over {n:,} coefficients are in doubt, which is too many to examine.", n=MAX_FREE)
        )
    return [*lines, described(found.model)]


def about_a_pair(found: Separation) -> list[str]:
    """Two classes may be apart in a model of all the classes that has finite estimates."""
    origin = _origin(found)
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
            columns=column_names(found.fragile_columns),
        )
    return say(
        "Fragile: this answer rests on the last digits of {columns}, and a change in about the "
        "twelfth would alter it. If those are rounded, expect a fit to behave as if the numbers "
        "that nearly agree did agree. Check the numbers as typed in a text file, code factors as 0 "
        "and 1, not by polynomial contrasts, and let a formula do the arithmetic.",
        columns=column_names(found.fragile_columns),
    )


def _origin(found: Separation) -> str:
    return through_origin(not found.model.lacks_intercept)


def _scope(found: Separation) -> str:
    """What qualifies a finding of no separation."""
    return say(" within the strata") if found.model.is_stratified else _origin(found)


def _headline(found: Separation) -> str:
    model = title(found.model)
    if found.kind == "none":
        return say(
            "The estimates are finite: there is no separation{origin}, complete or "
            "quasi-complete, so this {model} has finite coefficients.",
            origin=_scope(found),
            model=model,
        )
    if names := _names(found, "+inf", "-inf"):
        infinite = say("The estimates for {names} are infinite", names=listed(names))
    elif not only_effects(found):
        infinite = say("Some estimates are infinite")
    else:
        infinite = say("Only fixed effects are infinite, and no regressor's estimate is")
    return say(
        "{infinite}: the {likelihood} of this {model} has no finite maximum, although software "
        "may report convergence.",
        infinite=infinite,
        likelihood=say("partial likelihood") if found.family == "cox" else say("likelihood"),
        model=model,
    )


def _groups(found: Separation) -> list[str]:
    """How many groups of each factor are decided whole."""
    if not any((decided := found.groups).values()):
        return []
    counts = [
        say(
            "{n:,} of {all:,} groups of {factor}",
            n=decided[name],
            all=len(np.unique(codes)),
            factor=quoted(name),
        )
        for name, codes in found.model.groups.items()
    ]
    if found.kind != "none":
        return [say("Every row is decided in {groups}.", groups=listed(counts))]
    return [
        say(
            "There is only one outcome in {groups} ({places}). Such a group says nothing about "
            "the regressors: a conditional logit leaves it out, and its fixed effect is infinite.",
            groups=counts[0],
            places=found.places.listed(),
        )
    ]


def _aliases(found: Separation) -> list[str]:
    """Which columns depend on one another."""
    if not (repeated := _names(found, "aliased")):
        return []
    lines = [say("Left out as a combination of earlier columns: {names}.", names=listed(repeated))]
    for name, others in islice(found.aliases.items(), 5):
        words = {
            "name": plain(coefficient_title(name)),
            "others": listed(list(map(coefficient_title, others))),
        }
        if others and found.model.absorbs_intercept:
            text = phrase(
                "Once the groups or risk sets are allowed for, {name} is a combination of "
                "{others}, so each of those estimates holds some of its effect."
            )
        elif others:
            text = phrase(
                "{name} is a combination of {others}, so each of those estimates holds some of "
                "its effect."
            )
        elif found.family == "cox":
            text = phrase("{name} does not vary within any risk set.")
        elif found.model.groups:
            text = phrase("{name} is absorbed by the fixed effects.")
        else:
            text = phrase("{name} is 0 on every row.")
        lines.append("  " + say(text, **words))
    return lines


def _decided(found: Separation) -> str:
    every = len(found.rows) == len(found.model.rows)
    some = say(
        "{rows}: {places}", rows=counted(len(found.rows), "row"), places=found.places.listed()
    )
    which = say("every row") if every else some
    which += (
        "" if found.only_class is None else say(" (all {label})", label=quoted(found.only_class))
    )
    n = len(found.columns) or (2 if found.model.groups else 1)
    effect = say_n("decides the label of {rows}", "decide the label of {rows}", n, rows=which)
    if found.family == "poisson":
        effect = say_n("forces a mean of 0 on {rows}", "force a mean of 0 on {rows}", n, rows=which)
    elif found.family == "cox":
        effect = say_n(
            "forces the relative hazard towards 0 for {rows}",
            "force the relative hazard towards 0 for {rows}",
            n,
            rows=which,
        )
    elif _is_partial(found):
        effect = say_n("rules out a class for {rows}", "rule out a class for {rows}", n, rows=which)
    return say(
        "The separation{origin} is {kind}, through {columns}, which {effect}.",
        origin=_origin(found),
        kind=say(found.kind),
        columns=column_names(found.columns)
        or (say("the fixed effects") if found.model.groups else say("the intercept")),
        effect=effect,
    )


def _is_partial(found: Separation) -> bool:
    """Whether a decided row may still be in doubt between other classes."""
    return found.family in ("multinomial", "ordinal") and found.kind != "complete"


def _names(found: Separation, *wanted: Estimate) -> list[str]:
    """A coefficient that is so for only some classes has them beside it."""
    tables, names = list((found.estimates or {}).values()), []
    if tables:
        for name in _levels_last(found):
            chosen = [k + 1 for k, table in enumerate(tables) if table[name] in wanted]
            if len(chosen) == len(tables):
                names.append(coefficient_title(name))
            elif chosen:
                names.append(
                    say(
                        "{name} (for {labels})",
                        name=coefficient_title(name),
                        labels=listed([found.model.spellings[k] for k in chosen], 3),
                    )
                )
    return names


def _estimates_for(names: Sequence[str]) -> str:
    return say_n(
        "the estimate for {names}", "the estimates for {names}", len(names), names=listed(names)
    )


def table_rows(found: Separation, most: int) -> tuple[list[str], list[list[str]], int]:
    """The head, the rows, and how many are left out. The infinite come first, and are all there."""
    tables, names = found.estimates or {}, _levels_last(found)
    head = [
        say("coefficient"),
        *(found.model.spellings[1:] if None not in tables else [say("estimate")]),
    ]
    ranks = _ranks(found)
    names.sort(key=ranks.__getitem__)
    if len(names) > most:
        running = sum(rank <= RANKS["either"] for rank in ranks.values())
        names = [name for name in names if ranks[name] < RANKS["finite"]][: max(most, running)]
    rows = [
        [coefficient_title(name), *(say(table[name]) for table in tables.values())]
        for name in names
    ]
    return head, rows, len(ranks) - len(rows)


def _ranks(found: Separation) -> dict[Name, int]:
    """For each coefficient, its worst fate in any class."""
    tables = list((found.estimates or {}).values())
    return {name: min(RANKS[table[name]] for table in tables) for name in tables[0]}


def _levels_last(found: Separation) -> list[Name]:
    """The coefficients, so that many dummies do not bury the one regressor that matters."""
    return sorted(coefficient_names(found.model), key=level_names(found).__contains__)


def _table(found: Separation) -> list[str]:
    head, rows, hidden = table_rows(found, SHOWN)
    table = aligned([["", *row] for row in [head, *rows]], range(len(head) + 1))
    finite = sum(rank == RANKS["finite"] for rank in _ranks(found).values())
    rest = say("which are finite") if hidden == finite else say("which --json and --html list")
    return [table, *([say("  … and {n:,} more, {which}", n=hidden, which=rest)] if hidden else [])]


def legend(found: Separation) -> list[str]:
    used = set(all_fates(found))
    meanings = [
        f"{say(word)}: {say(meaning)}" for word, meaning in MEANINGS.items() if word in used
    ]
    return [f"({'; '.join(meanings)})"] if meanings else []


def _method(model: Regression) -> str:
    if model.family == "cox":
        return say("maximum partial likelihood")
    return (
        say("conditional maximum likelihood") if model.is_stratified else say("maximum likelihood")
    )


def _fate(found: Separation, names: list[str], fate: str) -> str:
    """Of very many, only those that are not the levels of a category are named."""
    if len(names) <= 10:
        words = {"estimates": _estimates_for(names), "fate": fate}
        return say_n("{estimates} is {fate}", "{estimates} are {fate}", len(names), **words)
    text = say("the estimates for {n:,} terms are {fate}", n=len(names), fate=fate)
    levels = tuple(map(coefficient_title, level_names(found)))
    others = [name for name in names if not name.startswith(levels)]
    return text + (say(" (among them {names})", names=listed(others)) if others else "")


def methods_sentence(found: Separation) -> str | None:
    if found.estimates is None or found.timed_out or "undecided" in all_fates(found):
        return None
    start = say(
        "We checked the {model} for separation in exact arithmetic (rosenblatt)",
        model=title(found.model),
    )
    if dropped := found.model.origin.dropped:
        start += say(", leaving out {rows} with a missing value,", rows=counted(dropped, "row"))
    doubt = say(", though this rests on the last digits of the data") if found.fragile else ""
    if found.kind == "none":
        apart = say(", apart from aliased columns,") if "aliased" in all_fates(found) else ""
        return say(
            "{start} and found none{origin}, so{apart} its {method} estimates exist and are "
            "finite{doubt}.",
            method=_method(found.model),
            start=start,
            origin=_scope(found),
            apart=apart,
            doubt=doubt,
        )
    fates = [
        _fate(found, names, fate)
        for names, fate in (
            (_names(found, "+inf", "-inf"), say("infinite")),
            (_names(found, "either"), say("not determined")),
        )
        if names
    ] or [say("some fixed effects are infinite, but no regressor's estimate is")]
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
    if found.family == "cox":
        return say(
            "{start} and found monotone likelihood, so under maximum partial likelihood "
            "{fates}{doubt}.",
            start=start,
            fates=say(", and ").join(fates),
            doubt=doubt,
        )
    return say(
        "{start} and found {kind} separation{where}, so under maximum likelihood {fates}{doubt}.",
        start=start,
        kind=say(found.kind),
        where=where,
        fates=say(", and ").join(fates),
        doubt=doubt,
    )
