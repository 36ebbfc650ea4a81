"""The model that was diagnosed, and its coefficients, in words."""

from collections.abc import Sequence
from itertools import chain

from rosenblatt.core.language import phrase, say
from rosenblatt.core.messages import counted, listed, plain, quoted
from rosenblatt.regression.design import Estimate, Regression
from rosenblatt.regression.separation import Name, Separation

MODELS = {
    "binomial": phrase("binomial regression"),
    "multinomial": phrase("multinomial regression"),
    "ordinal": phrase("ordinal regression"),
    "poisson": phrase("Poisson regression"),
    "cox": phrase("Cox regression"),
}
BY_LINK = {"logit": phrase("logistic regression"), "probit": phrase("probit regression")}
FAMILIES = (
    phrase("binomial"),
    phrase("multinomial"),
    phrase("ordinal"),
    phrase("poisson"),
    phrase("cox"),
)
"""As JSON has them."""


def title(model: Regression) -> str:
    name = MODELS[model.family]
    name = say(BY_LINK.get(model.link, name) if model.family == "binomial" else name)
    if model.is_stratified:
        return say("stratified {model}", model=name)
    if model.groups:
        return say("{model} with fixed effects", model=name)
    return name + (say(" with no intercept") if model.lacks_intercept else "")


def described(model: Regression) -> str:
    label = "" if model.response is None else say(" of {response}", response=quoted(model.response))
    rows = counted(len(model.rows), "row")
    if model.absent:
        absent = [say(reason, n=n) for reason, n in model.absent.items()]
        rows += say(", without {what}", what=listed(absent))
    text = say(
        "The model{label} is {family} ({detail}), on {rows}.",
        label=label,
        family=say(model.family),
        detail=_detail(model),
        rows=rows,
    )
    formula = model.design.formula
    return (
        text if formula is None else text + say(" Its formula is {formula}", formula=plain(formula))
    )


def _detail(model: Regression) -> str:
    shown = list(map(quoted, model.spellings))
    match model.family:
        case "binomial":
            return say(
                "the chance of {label}", label=shown[1] if model.classes else say("a success")
            )
        case "multinomial":
            return say("each class against {label}", label=shown[0])
        case "ordinal":
            return say("cumulative link, in the order {labels}", labels=listed(shown))
        case "poisson":
            return say("log link")
        case "cox":
            return say(
                "proportional hazards, with {events}",
                events=counted(int(model.outcome.sum()), "event"),
            )


def coefficient_title(name: Name) -> str:
    return say("column {j}", j=name) if isinstance(name, int) else name


def column_names(names: Sequence[Name]) -> str:
    return listed(
        [coefficient_title(x) if isinstance(x, int) else quoted(x) for x in names[:20]],
        20,
        len(names),
    )


def level_names(found: Separation) -> set[Name]:
    return set(map(found.model.design.matrix.name, found.model.design.levels))


def all_fates(found: Separation) -> list[Estimate]:
    return list(chain.from_iterable(table.values() for table in (found.estimates or {}).values()))


def only_effects(found: Separation) -> bool:
    return bool(found.model.groups) and set(all_fates(found)) <= {"finite", "aliased"}
