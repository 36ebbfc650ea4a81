"""The page of a trained model."""

from collections.abc import Sequence
from decimal import ROUND_FLOOR, Context
from functools import partial
from itertools import islice
from pathlib import PurePath

import numpy as np

from rosenblatt.core.labels import Label
from rosenblatt.core.language import phrase, say, speaking
from rosenblatt.core.messages import quoted
from rosenblatt.report.pages.markup import Cell, Grid, Picture, figure, render
from rosenblatt.report.text.model import (
    CLASS_HEAD,
    SUSPECT_HEAD,
    advice_lines,
    class_rows,
    headline,
    percent,
    suspect_rows,
    training_lines,
)
from rosenblatt.report.wording import rounded, sentence, short, short_names
from rosenblatt.training.metrics import amount
from rosenblatt.training.model import Model
from rosenblatt.training.quality import quality_warnings

MAX_CLASSES = 20
MAX_FEATURES = 14
MAX_EFFECTS = 8
MAX_SUSPECTS = 10
_MEANINGS = {
    "accuracy": phrase("the share of the rows that are right"),
    "balanced accuracy": phrase("the mean recall of the classes"),
    "AUC": phrase("how well it ranks: 0.5 is chance, 1 is perfect"),
    "Brier score": phrase("the squared error of its probabilities"),
}


def train_page(model: Model) -> str:
    record = model.record
    grids = [_classes(model), _confusion(model)]
    if model.metrics["thresholds"]:
        grids.append(_thresholds(model))
    if model.expand == "none" and (influential := model.influential(MAX_FEATURES)):
        grids.append(_influential(model, influential))
    if record.folds and record.folds.suspects:
        note = say("By models that did not see them. Where the lead is below 0, the rival wins.")
        rows = suspect_rows(model, MAX_SUSPECTS)
        grids.append(Grid(say("Labels most in doubt"), [*map(say, SUSPECT_HEAD)], rows, note))
    with speaking("en", insist=True):
        shown_apart = quality_warnings(model)
    return render(
        "train.html",
        subject=_subject(model),
        rows=record.judged_rows,
        numbers=_numbers(model),
        lacking=record.judged.unlabelled and say("Accuracy: {score}.", score=record.judged),
        flattered=record.judged is record.trained,
        spread=model.metrics.get("spread", {}).get("accuracy") is not None,
        quality=quality_warnings(model),
        warnings=[text for text in model.warnings if text not in shown_apart],
        sentences=[sentence(line) for line in training_lines(model) + advice_lines(model)],
        grids=grids,
        pictures=_pictures(model),
        importance=_importance(model),
        effects=_effects(model),
        average=rounded(average) if isinstance(average := model.average_score, float) else None,
    )


def _subject(model: Model) -> str:
    label, (data, test) = model.schema.label, model.record.names
    assert label is not None
    learned = say(" It learned from {file}.", file=short(PurePath(data).name, 80)) if data else ""
    tested = ""
    if test:
        tested = say(" The test rows are from {file}.", file=short(PurePath(test).name, 80))
    return say("It predicts the label {name}.", name=quoted(label.name)) + learned + tested


def _numbers(model: Model) -> list[tuple[str, str, str]]:
    """Each one's name, value and meaning."""
    metrics, record = model.metrics, model.record
    commonest = f"'{short_names(model.target.spellings)[record.judged.totals.argmax()]}'"
    found = [(say(name), value, say(_MEANINGS[name])) for name, value in headline(metrics).items()]
    found.insert(
        1,
        (
            say("baseline"),
            percent(metrics["baseline"]),
            say("from always answering {label}", label=commonest),
        ),
    )
    if (judged := record.judged).repeats_many and judged.others:
        meaning = say("without the {n:,} that also occur in training", n=amount(judged.repeated))
        found.append((say("accuracy on new rows"), percent(judged.others.accuracy), meaning))
    if judged.before:
        meaning = say("of the earlier model, on the same rows")
        found.append((say("accuracy before the update"), percent(judged.before.accuracy), meaning))
    if record.folds and record.tested:
        found.append(
            (
                say("accuracy in the folds"),
                headline(metrics["cv"])["accuracy"],
                say("of the training rows"),
            )
        )
    if record.judged is not record.trained:
        found.append(
            (
                say("training accuracy"),
                percent(model.train_accuracy),
                say("which flatters any model"),
            )
        )
    return [(name[0].upper() + name[1:], value, meaning) for name, value, meaning in found]


def _pictures(model: Model) -> dict[str, Picture]:
    from rosenblatt.report.plots.model import plot_precision, plot_roc

    pictures = {}
    if model.record.judged.curves is not None:
        pictures[say("ROC curve")] = figure(
            partial(plot_roc, model), say("Recall by false alarms"), 4.4
        )
        pictures[say("Precision-recall curve")] = figure(
            partial(plot_precision, model), say("Precision by recall"), 4.4
        )
    pictures[say("Learning curve")] = figure(
        partial(model.plot, kind="passes"), say("Mistakes by pass"), 4
    )
    if model.record.points is not None:
        pictures[say("Regions")] = figure(model.plot, say("Each class's region"))
    return pictures


def _importance(model: Model) -> Grid | None:
    found = model.importance()
    if len(found) < 2 or not (largest := found[0][1]):
        return None
    rows = [
        [short(name, 60), Cell.bar(x / largest, rounded(x))] for name, x in found[:MAX_FEATURES]
    ]
    text = say(
        "The standard deviation of what each column, or pair of columns, adds to the scores of "
        "the training rows."
    )
    if len(rows) < len(found):
        text += say(" These are the first {n} of {all:,}.", n=len(rows), all=len(found))
    return Grid(
        say("What matters most"), [say("column"), say("importance")], rows, text, narrow=True
    )


def _effects(model: Model) -> list[Picture]:
    from rosenblatt.report.plots.effects import plot_effect

    if not model.record.influence:
        return []
    return [
        figure(
            partial(plot_effect, model, effect),
            say("What {name} adds to the score", name=short(effect.name)),
            3.8,
        )
        for effect in islice(model.effects, MAX_EFFECTS)
    ]


def _classes(model: Model) -> Grid:
    rows, count = class_rows(model, MAX_CLASSES), len(model.classes)
    text = say(
        "Precision is the share of the rows given this class that have it. "
        "Recall is the share of its own rows that are found."
    )
    if len(rows) < count:
        text += " " + say(
            "These are the {n} of {all:,} classes with the lowest recall.", n=len(rows), all=count
        )
    return Grid(say("Each class"), [*map(say, CLASS_HEAD)], rows, text)


def _thresholds(model: Model) -> Grid:
    calibration, score = model.fit.calibration, model.record.judged
    measure = phrase("probability") if calibration else phrase("score")
    others, own = score.totals.tolist()

    def cells(found: float, alarms: float) -> list[str]:
        precision = found / (found + alarms) if found + alarms else None
        shares = found / own, precision, alarms / others
        counts = (round(x) if isinstance(own, int) else amount(x) for x in (found, alarms))
        return [*(f"{x:,}" for x in counts), *map(percent, shares)]

    rows: list[list[object]] = []
    table = model.metrics["thresholds"]
    for x in table:
        counts = x["recall"] * own, x["false_positive_rate"] * others
        rows.append([_rounded_down(x[measure]), *cells(*counts)])
    zero = float(calibration(np.zeros((1, 1)))[0, 1]) if calibration else 0
    alarms, found = score.confusion[:, 1].tolist()
    current = [Cell(text, "current") for text in cells(found, alarms)]
    name = say("{threshold} (now)", threshold=_rounded_down(zero))
    rows.insert(sum(x["score"] >= 0 for x in table), [name, *current])

    text = say(
        "What comes of answering {label} whenever the {measure} is at least this.",
        label=f"'{short_names(model.target.spellings)[1]}'",
        measure=say(measure),
    )
    text += say(
        " Of its {own:,} rows, some are found. A false alarm is one of the other {others:,} that "
        "gets this answer too. The marked line is what predict does now.",
        own=amount(own),
        others=amount(others),
    )
    use = say("Give one to predict --threshold.")
    use = use if calibration else say("To use --threshold, train with --probabilities.")
    head = [say(measure), say("found"), say("wrongly"), say("recall"), say("precision")]
    return Grid(say("Thresholds"), [*head, say("false alarms")], rows, text, use)


def _rounded_down(threshold: float) -> str:
    """So that the row which lies on it still reaches it."""
    return f"{Context(4, ROUND_FLOOR).create_decimal(threshold):g}"


def _confusion(model: Model) -> Grid:
    classes, counts = model.target.spellings, model.confusion
    totals, right = counts.sum(axis=1), counts.diagonal()
    shown = np.sort(np.argsort(right - totals, kind="stable")[:MAX_CLASSES])
    names = short_names([classes[i] for i in shown])

    def cell(i: int, j: int) -> Cell:
        share = counts[i, j] / (totals[i] or 1)
        tint = 0.1 + 0.3 * share if share else 0
        kind = "right" if i == j else "wrong"
        return Cell(f"{amount(counts[i, j]):,}", kind, f"--tint:{tint:.2f}")

    rows = [[name, *(cell(i, j) for j in shown)] for i, name in zip(shown, names, strict=True)]
    text = say("Each row is a true class, and each column a predicted one.")
    if len(shown) < len(classes):
        text += say(
            " These are the {n} of {all:,} classes with the most errors.",
            n=len(shown),
            all=len(classes),
        )
    title = (
        say("Confusion matrix, training rows")
        if model.record.judged is model.record.trained
        else say("Confusion matrix, unseen rows")
    )
    return Grid(title, [say("true class"), *names], rows, text)


def _influential(model: Model, features: Sequence[tuple[str, Label, float]]) -> Grid:
    names = dict(zip(model.classes, short_names(model.target.spellings), strict=True))
    largest = max(weight for *_, weight in features)
    rows = [
        [short(name), names[label], Cell.bar(weight / largest, rounded(weight))]
        for name, label, weight in features
    ]
    text = say(
        "Influence is the standard deviation of what a feature adds to the scores of the training "
        "rows, so a rare level or word has little, whatever its weight."
    )
    head = [say("feature"), say("favours"), say("influence")]
    return Grid(say("Most influential features"), head, rows, text)
