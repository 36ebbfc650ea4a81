"""A model as the command prints it."""

from typing import cast

import numpy as np

from rosenblatt.core.files import Json
from rosenblatt.core.language import phrase, say
from rosenblatt.core.messages import counted, listed, quoted
from rosenblatt.core.numbers import number
from rosenblatt.report.text.tables import aligned
from rosenblatt.report.wording import short_names
from rosenblatt.rule.classifiers import Linear
from rosenblatt.separability.findings import advice
from rosenblatt.training.metrics import Score, amount
from rosenblatt.training.model import Model

SHOWN = 12
_STOPS = {
    "converged": phrase("its weights got every training row right"),
    "plateau": phrase("the updates had stopped falling"),
    "early": phrase("with so many features, more passes tend to memorise the rows"),
    "limit": phrase("it reached the limit on passes"),
}
_ADDED = {
    "curve": phrase("curves"),
    "gap": phrase("flags for missing cells"),
    "codes": phrase("weights for whole numbers"),
    "dates": phrase("parts of dates"),
    "pieces": phrase("pieces of words"),
    "pair": phrase("pairs of columns"),
}


def model_summary(model: Model) -> str:
    return "\n".join([*training_lines(model), *_measures(model), *advice_lines(model)])


def model_text(model: Model, suspects: int | None) -> str:
    doubted = [] if suspects is None else _suspects(model, suspects)
    features = _weights(model) if model.expand == "none" else _columns(model)
    return "\n".join([str(model), *_classes(model), *_confusion(model), *features, *doubted])


def training_lines(model: Model) -> list[str]:
    names, earlier = model.target.spellings, model.record.earlier_rows
    shown = listed(names)
    if len(names) == 2:
        shown += say("; {label} is positive", label=listed(names[1:]))
    why = say(_STOPS[model.stop_reason])
    if model.converged and model.train_accuracy < 1:
        why = say("its last weights got every training row right, though this model does not")
    rows = counted(model.n_rows, "row")
    if earlier:
        rows += say(", after {n:,} earlier,", n=earlier)
    features, passes = (
        counted(model.encoder.width, "feature"),
        counted(model.passes, "pass", "passes"),
    )
    counts = say(
        "By their weights they count as {n:,} rows, in the model and in its scores.",
        n=amount(model.record.trained.n_rows),
    )
    weighted = say(
        "The classes were weighted, which gives up some accuracy to find more of a class. So "
        "judge it by its balanced accuracy and recall, and not against the baseline."
    )
    return [
        say(
            "Trained on {rows} with {features} and {n} classes ({labels}).",
            rows=rows,
            features=features,
            n=len(names),
            labels=shown,
        ),
        *([counts] if model.record.trained.n_rows != model.n_rows else []),
        *_choice(model),
        say(
            "Stopped after {passes}: {why} ({code}).",
            passes=passes,
            why=why,
            code=model.stop_reason,
        ),
        *([weighted] if model.record.choices.class_weight else []),
        *_sides(model),
    ]


def _sides(model: Model) -> list[str]:
    """How the holdout and the folds were drawn, if not at random."""
    record, lines = model.record, []
    if not (record.folds or record.tested_on == "holdout"):
        return []
    if record.group is not None:
        lines.append(
            say(
                "No group of {column} has rows on both sides of a holdout or a fold.",
                column=quoted(record.group),
            )
        )
    if record.time is not None:
        lines.append(
            say(
                "A holdout or a fold is judged on later rows, by {column}, than it learned from.",
                column=quoted(record.time),
            )
        )
    return lines


def _choice(model: Model) -> list[str]:
    chosen, added = model.record.chosen, _added(model)
    if not chosen.n_rows or model.record.earlier_rows:
        has = say("It has {terms} (expand {name}).", terms=added, name=chosen.expand)
        return [has] if added else []
    if len(model.classes) == 2:
        measure, plain, best = "AUC", f"{chosen.plain:.3f}", f"{chosen.best:.3f}"
    else:
        measure, plain, best = say("accuracy"), percent(chosen.plain), percent(chosen.best)
    if chosen.expand == "none":
        line = say(
            "Kept the columns plain (expand none): on {n:,} rows that the weights did not see, "
            "no more features clearly beat their {measure} of {plain}.",
            n=chosen.n_rows,
            measure=measure,
            plain=plain,
        )
    else:
        line = say(
            "Added {terms} (expand {name}): on {n:,} rows that the weights did not see, that took "
            "the {measure} from {plain} to {best}.",
            terms=added,
            name=chosen.expand,
            n=chosen.n_rows,
            measure=measure,
            plain=plain,
            best=best,
        )
    return [line]


def _added(model: Model) -> str:
    """The kinds of term that it has beyond the plain ones."""
    kinds = set()
    for term in model.encoder.terms:
        dated = len(term.columns) == 1 and term.columns[0] in model.schema.date_parts
        kinds.add("dates" if dated else term.kind)
    return listed([say(text) for kind, text in _ADDED.items() if kind in kinds], len(_ADDED))


def advice_lines(model: Model) -> list[str]:
    record, two = model.record, len(model.classes) == 2
    if record.lost_to_rounding:
        return [
            say(
                "A hyperplane does separate the training rows as typed (proved), but not once "
                "they are rounded to about seven digits for training, so more passes cannot help."
            )
        ]
    if model.train_accuracy == 1 or not isinstance(model.fit.classifier, Linear):
        return []
    if model.expand != "none" or not model.encoder.is_exact:
        return []
    if record.choices.penalty or record.earlier_rows:  # It did not try to get every row right.
        return []
    apart = record.row_weights or record.group is not None or record.time is not None
    if record.status == "undecided" and (apart or record.gaps or record.trained.unlabelled):
        return []  # `check` would read other columns, or refuse the rows.
    rows = say("these rows") if record.judged is record.trained else say("the training rows")
    rows = rows if two else say("one pair of the training classes")
    more = [say("To make more, add --no-early-stop and raise --max-passes.")]
    return [
        advice(record.status, rows=rows, joint=not two),
        *(more if record.status == "separable" else []),
    ]


def _measures(model: Model) -> list[str]:
    record, metrics = model.record, model.metrics
    lines = [say("Accuracy on the training rows: {score}.", score=record.trained)]
    lines += _beside(record.trained)
    if folds := record.folds:
        if len(folds.each) == 1:
            line = say("Accuracy on unseen rows: {score}.", score=folds.pooled)
        else:
            line = say(
                "Accuracy on the unseen rows of {n} folds: {score}, with a standard deviation of "
                "{spread:.2f} points.",
                n=len(folds.each),
                score=folds.pooled,
                spread=100 * folds.spread()["accuracy"],
            )
        lines += [line, *_beside(folds.pooled)]
    if record.tested:
        lines.append(say("Accuracy on unseen rows: {score}.", score=record.tested))
        lines += _beside(record.tested)
    if record.earlier_rows and record.judged is not record.trained:
        lines.append(say("Those rows are unseen only if the earlier model had none of them."))
    commonest = quoted(model.target.spellings[record.judged.totals.argmax()])
    shown = [
        say(
            "baseline {share} (always {label})",
            share=percent(metrics["baseline"], 2),
            label=commonest,
        )
    ]
    shown += [f"{say(name)} {value}" for name, value in headline(metrics, 2).items()][1:]
    return [
        *lines,
        say("On {rows}: {measures}.", rows=record.judged_rows, measures=say(", ").join(shown)),
    ]


def _beside(score: Score) -> list[str]:
    """What to read a score against: the model that was resumed, and the rows that are new."""
    lines, counts = [], {"n": amount(score.repeated), "all": amount(score.n_rows)}
    if score.before:
        lines.append(
            say("Before this update, the model's accuracy on them was {score}.", score=score.before)
        )
    if score.repeats_many and score.others:
        line = say(
            "{n:,} of these {all:,} rows also occur in training. On the others the accuracy is "
            "{score}",
            **counts,
            score=score.others,
        )
        auc = score.others.auc
        lines.append(line + (say(".") if auc is None else say(", and the AUC {auc:.4f}.", auc=auc)))
    elif score.repeats_many:
        lines.append(say("{n:,} of these {all:,} rows also occur in training.", **counts))
    return lines


def _classes(model: Model) -> list[str]:
    names, rows = model.target.spellings, class_rows(model, 2 * SHOWN)
    note = [
        say(
            "These are the {n} of {all:,} classes with the lowest recall.",
            n=len(rows),
            all=len(names),
        )
    ]
    table = aligned([[*map(say, CLASS_HEAD)], *rows], left=[0])
    return ["", table, *(note if len(rows) < len(names) else [])]


def _suspects(model: Model, count: int) -> list[str]:
    title = say(
        "The labels most in doubt, by models that did not see them. Below 0, the rival wins:"
    )
    return [
        "",
        title,
        aligned([[*map(say, SUSPECT_HEAD)], *suspect_rows(model, count)], left=[0, 1, 2]),
    ]


def _confusion(model: Model) -> list[str]:
    if model.record.judged is model.record.trained:
        return []
    if len(names := short_names(model.target.spellings, 20)) > 2 * SHOWN:
        return ["", say("The confusion matrix is too large to show here: see --json.")]
    rows = (
        [name, *(str(amount(x)) for x in row)]
        for name, row in zip(names, model.confusion, strict=True)
    )
    return ["", aligned([[say("true \\ predicted"), *names], *rows], left=[0])]


def _columns(model: Model) -> list[str]:
    """A column with a curve has no one weight."""
    if not (top := model.importance()[:SHOWN]):
        return []
    rows = [[say("column"), say("importance")], *([name[:50], number(x, 3)] for name, x in top)]
    title = say(
        "The most important columns, by the standard deviation of what each adds to the score:"
    )
    return ["", title, aligned(rows, left=[0]), say("To see what each one does, add --html.")]


def _weights(model: Model) -> list[str]:
    if (weights := model.weights) is None or not (top := model.influential(SHOWN)):
        return []
    names, two = model.features, weights.ndim == 1
    # Far from 0, the terms nearly cancel the bias, and only their later digits decide.
    typical = float(abs(model.fit.weights.w).sum() + abs(model.fit.weights.b).sum())
    cancelled = float(np.max(np.abs(cast(float, model.bias)))) / typical
    digits = 4 + int(np.log10(np.clip(cancelled, 100, 1e13)))
    rows = [[say("feature"), say("favours"), say("influence"), say("weight")]]
    for name, label, size in top:
        k, j = model.classes.index(label), names.index(name)
        weight = weights[j] if two else weights[k, j]
        rows.append([name[:50], model.target.spellings[k], number(size, 3), number(weight, digits)])
    rows += [[say("(bias)"), "", "", number(cast(float, model.bias), digits)]] if two else []
    title = say("The most influential features, with their weights in the file's own units:")
    note = [say("A level's influence is measured from the average level of its column.")]
    return ["", title, aligned(rows, left=[0, 1]), *(note if model.encoder.categories else [])]


CLASS_HEAD = [phrase("class"), phrase("rows"), phrase("precision"), phrase("recall")]
SUSPECT_HEAD = [phrase("where"), phrase("label"), phrase("rival"), phrase("lead")]


def percent(share: float | None, places: int = 1) -> str:
    """Never rounded up to 100%."""
    if share is None:
        return "–"
    return "100%" if share == 1 else f"{min(share, 1 - 0.1 ** (places + 2)):.{places}%}"


def headline(metrics: Json, places: int = 1) -> dict[str, str]:
    """The main measures by name, with their spread if they are from folds."""
    found, spread = {}, metrics.get("spread", {})
    for key, name in (
        ("accuracy", phrase("accuracy")),
        ("balanced_accuracy", phrase("balanced accuracy")),
    ):
        found[name] = _with_spread(metrics[key], spread.get(key), places)
    for key, name in ("auc", "AUC"), ("brier", phrase("Brier score")):
        if (value := metrics[key]) is not None:
            digits = places + 2
            shown = f"{min(value, 1 - 0.1**digits) if value < 1 else value:.{digits}f}"
            found[name] = shown + (
                "" if spread.get(key) is None else f" ± {spread[key]:.{digits}f}"
            )
    return found


def _with_spread(share: float | None, spread: float | None, places: int = 1) -> str:
    return percent(share, places) + ("" if spread is None else f" ± {100 * spread:.{places}f}")


def class_rows(model: Model, most: int) -> list[list[str]]:
    """In order. If there are too many, those with the lowest recall."""
    metrics, names = model.metrics, short_names(model.target.spellings)
    recall, totals = np.array(metrics["recall"], float), model.record.judged.totals
    spread = metrics.get("spread") or dict.fromkeys(CLASS_HEAD[2:], [None] * len(names))
    return [
        [names[k], f"{amount(totals[k]):,}"]
        + [_with_spread(metrics[key][k], spread[key][k]) for key in CLASS_HEAD[2:]]
        for k in np.sort(np.argsort(recall, kind="stable")[:most])
    ]


def suspect_rows(model: Model, count: int) -> list[list[str]]:
    names = short_names(model.target.spellings)
    found = model.record.suspects(count).to_dicts(names)
    return [[x["place"], x["label"], x["rival"], number(x["lead"], 3)] for x in found]
