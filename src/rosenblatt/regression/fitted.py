"""A model of statsmodels as a `Regression`, from its own arrays. statsmodels is never imported."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from rosenblatt.core.arrays import Array, first_true, is_table
from rosenblatt.core.errors import DataError
from rosenblatt.core.language import phrase
from rosenblatt.core.matrix import as_matrix
from rosenblatt.core.messages import listed, quoted
from rosenblatt.core.places import Occurrences, Places
from rosenblatt.core.sample import Origin
from rosenblatt.features.tables import warn_of_incomplete
from rosenblatt.regression import outcomes
from rosenblatt.regression.design import Design, Regression, with_own_intercept
from rosenblatt.regression.outcomes import Outcomes

CONCORDANT = phrase("{n:,} in groups of one outcome")


def is_fit(X: object) -> bool:
    """Whether it is a model or a result of any library, as opposed to data."""
    return not is_table(X) and (hasattr(X, "fit") or hasattr(X, "predict"))


def regression_of_fit(fit: Any) -> Regression:
    model = fit if hasattr(fit, "endog") and hasattr(fit, "fit") else getattr(fit, "model", fit)
    name = type(model).__name__
    # A subclass, such as GEE or a penalised model, maximises something else.
    if name not in _READERS or not type(model).__module__.startswith("statsmodels."):
        raise DataError(
            f"{name} is not a model that can be diagnosed; give the table and a formula, or one of "
            f"statsmodels' {listed(list(_READERS))}"
        )
    if hasattr(fit, "constraints") or type(fit).__name__.startswith(("L1", "Regularized")):
        raise DataError(
            "this fit has constraints or a penalty, which can hold its estimates finite; to "
            "diagnose the model without them, give fit.model"
        )
    if model.endog is None or model.exog is None:
        raise DataError(f"this {name} has no regressors, or has lost its data to remove_data()")
    origin = _origin(model)
    design, found = _design(model), _READERS[name](model)
    stated = (getattr(model, x, None) for x in ("freq_weights", "var_weights", "n_trials"))
    weights = [np.ones(len(model.endog)), *(np.asarray(x) for x in stated if x is not None)]
    present = np.all(np.array(weights) > 0, axis=0)
    if (row := first_true(np.isnan(model.endog) & present)) is not None:
        raise DataError(f"{origin.place(row)}: the response is NaN; fit with missing='drop'")
    found = found.among(present)
    for part in "exposure", "offset":  # statsmodels keeps the log of an exposure.
        if (offset := getattr(model, part, None)) is not None:
            title = "log(exposure)" if part == "exposure" else part
            found = found.with_offset(np.asarray(offset, float), title, origin.place)

    strata = {"ConditionalLogit": "groups", "PHReg": "strata"}.get(name, "")
    groups = {}
    if getattr(model, strata, None) is not None:
        groups[strata] = np.unique(np.asarray(getattr(model, strata)), return_inverse=True)[1]
    response = model.endog_names if isinstance(model.endog_names, str) else None
    regression = found.regression(
        replace(design, intercept=True) if name == "OrderedModel" else design,
        origin,
        response,
        any(np.any(weight != 1) for weight in weights),
        groups,
        _periods(model) if name == "PHReg" else None,
    )
    thresholds = model.exog_names[model.exog.shape[1] :] if name == "OrderedModel" else ()
    return replace(regression, link=_link(model), thresholds=thresholds)


def _origin(model: Any) -> Origin:
    """The source is the table that the model was given, before it dropped any rows."""
    missing = np.array(getattr(model.data, "missing_row_idx", ()), int)
    kept = np.delete(np.arange(len(model.endog) + len(missing)), missing)
    warn_of_incomplete(Occurrences.of(left_out := Places(missing, "row")))
    return Origin(Places(kept, "row"), left_out=left_out, kept=kept)


def _design(model: Any) -> Design:
    X = np.asarray(model.exog)
    names = tuple(map(str, model.exog_names[: X.shape[1]]))
    dummies = (j for j, name in enumerate(names) if re.fullmatch(r"[^:]+\[.+\]", name))
    design = Design(
        replace(as_matrix(X), names=names),
        intercept=False,
        levels=frozenset(j for j in dummies if np.isin(X[:, j], (0, 1)).all()),
        formula=model.formula if isinstance(getattr(model, "formula", None), str) else None,
    )
    if type(model).__name__ == "PHReg":  # It has no intercept for such a column to be.
        return design
    return with_own_intercept(design, range(X.shape[1]))


def _link(model: Any) -> str:
    name = type(model.family.link if type(model).__name__ == "GLM" else model).__name__.lower()
    return "logit" if name == "conditionallogit" else name


def _binary(model: Any) -> Outcomes:
    """A response between 0 and 1 is a share of successes."""
    shares, names = np.asarray(model.endog, float), model.endog_names
    if (row := first_true((shares < 0) | (shares > 1))) is not None:
        raise DataError(f"a binomial response lies from 0 to 1, but one here is {shares[row]:g}")
    found = outcomes.of_counts(np.column_stack([shares, 1 - shares]), "binomial")
    if outcomes.are_proportions(shares) or np.any(getattr(model, "n_trials", 1) != 1):
        return found
    if isinstance(names, str):
        return replace(found, classes=(0, 1), spellings=("0", "1"))
    return replace(found, classes=names[::-1], spellings=names[::-1])  # The first is the success.


def _counts(model: Any) -> Outcomes:
    counts = np.asarray(model.endog, float)
    if (row := first_true(counts < 0)) is not None:
        raise DataError(f"a count cannot be negative, but one here is {counts[row]:g}")
    return outcomes.of_counts(counts[:, None], "poisson")


def _generalised(model: Any) -> Outcomes:
    """Under another link a mean can reach its bound at finite estimates, or pass it."""
    family, link = type(model.family).__name__, type(model.family.link)
    kinds = {kind.__name__ for kind in link.__mro__}  # Each distribution function extends Logit.
    if family == "Binomial" and "Logit" in kinds:
        return _binary(model)
    if family == "Poisson" and "Log" in kinds:
        return _counts(model)
    raise DataError(
        f"a GLM of the {family} family with the {link.__name__} link cannot be diagnosed; it must "
        "be Binomial, with a link such as Logit, Probit or CLogLog, or Poisson with the Log link"
    )


def _multinomial(model: Any) -> Outcomes:
    names = list(map(str, model._ynames_map.values()))  # noqa: SLF001
    return Outcomes("multinomial", np.asarray(model.endog), names, names)


def _ordinal(model: Any) -> Outcomes:
    names, codes = list(map(str, model.labels)), np.asarray(model.endog, int)
    if empty := [quoted(name) for k, name in enumerate(names) if k not in codes]:
        raise DataError(f"no row has the class {listed(empty)}, so its thresholds have no estimate")
    return Outcomes("ordinal", codes, names, names)


def _conditional(model: Any) -> Outcomes:
    """It drops the groups that have one outcome."""
    groups = np.unique(np.asarray(model.groups), return_inverse=True)[1]
    cases = np.bincount(groups, model.endog)
    return _binary(model).among(((cases > 0) & (cases < np.bincount(groups)))[groups], CONCORDANT)


def _hazards(model: Any) -> Outcomes:
    status = np.asarray(model.status, float)
    if (row := first_true(~np.isin(status, (0, 1)))) is not None:
        raise DataError(f"a status is 1, or 0 for a censored time, but one here is {status[row]:g}")
    return outcomes.of_events(status, np.ones(len(status), bool))


def _periods(model: Any) -> Array:
    """Unlike in R, a subject is at risk at the very time of entry."""
    entry = np.zeros(len(model.endog)) if model.entry is None else np.asarray(model.entry, float)
    return np.column_stack([np.nextafter(entry, -np.inf), model.endog])


_READERS: dict[str, Callable[[Any], Outcomes]] = {
    "Logit": _binary,
    "Probit": _binary,
    "GLM": _generalised,
    "Poisson": _counts,
    "MNLogit": _multinomial,
    "OrderedModel": _ordinal,
    "ConditionalLogit": _conditional,
    "PHReg": _hazards,
}
