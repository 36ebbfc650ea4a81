"""What is wrong with a model's scores, and the remedy if one is known to help."""

import math

from rosenblatt.core.language import phrase, say, say_n
from rosenblatt.core.messages import listed, quoted, sentences
from rosenblatt.training.metrics import Score, amount
from rosenblatt.training.model import Model
from rosenblatt.training.record import Remedy, TrainingRecord

IGNORED, FEW_ROWS = 0.2, 5
"""A class is nearly ignored if under this share of its rows is found, and it has so many."""
RARE = 1.5
"""A class is rare if another has so many times its rows."""
LEAST_GAP, ERRORS = 0.02, 2
"""Accuracies differ clearly by so much, and by so many standard errors."""

_REMEDIES: dict[Remedy, str] = {
    "class_weight": phrase("To give rare classes their due, use --class-weight balanced."),
    "alpha": phrase("Try a smaller --alpha, or 0."),
    "kernel": phrase("Try --kernel rbf."),
    "pairs": phrase("Try --expand pairs."),
}


def quality_warnings(model: Model) -> list[str]:
    record = model.record
    remedy = record.remedy or ("class_weight" if ranks_a_rare_class(model) else None)
    advice = say(_REMEDIES[remedy]) if remedy else ""
    found = [sentences([fault, advice]) for fault in faults(model)]
    return found + _flattered(model) + _made_worse(record)


def faults(model: Model) -> list[str]:
    record, classes, found = model.record, model.target.spellings, []
    score, by_class = record.judged, bool(record.choices.class_weight)
    own, chance = aim(score, by_class)
    words = {"rows": record.judged_rows, "own": own, "other": chance}
    if own <= chance and (score.totals > 0).sum() > 1:
        if by_class:
            text = say(
                "The model does not beat the baseline on {rows}: its balanced accuracy is "
                "{own:.2%}, and any one answer gets {other:.2%}.",
                **words,
            )
        else:
            text = say(
                "The model does not beat the baseline on {rows}: it gets {own:.2%} right, and "
                "always answering {label} gets {other:.2%}.",
                **words,
                label=quoted(classes[int(score.totals.argmax())]),
            )
        found.append(text)
    caught = [
        say(
            "{label} ({right:,} of {n:,} found)",
            label=quoted(classes[k]),
            right=amount(score.confusion[k, k]),
            n=amount(score.totals[k]),
        )
        for k in ignored(score)
    ]
    if caught:
        text = say_n(
            "The model nearly ignores the class {which}.",
            "The model nearly ignores {n} classes: {which}.",
            len(caught),
            which=listed(caught, 5),
        )
        found.append(text)
    return found


def aim(score: Score, by_class: bool) -> tuple[float, float]:
    """The measure that a model is trained for, and what any one answer gets at best."""
    measures = score.measures()
    if by_class:
        return measures.balanced_accuracy, 1 / int((score.totals > 0).sum())
    return measures.accuracy, measures.baseline


def ignored(score: Score) -> list[int]:
    right = score.confusion.diagonal()
    return [k for k, n in enumerate(score.totals) if n >= FEW_ROWS and right[k] < IGNORED * n]


def has_rare_class(record: TrainingRecord) -> bool:
    sizes = record.trained.totals
    return bool(RARE * sizes.min() < sizes.max())


def ranks_a_rare_class(model: Model) -> bool:
    """Of two classes. Then only the threshold is amiss, and class weights are sure to move it."""
    record, score = model.record, model.record.judged
    if (
        len(model.classes) > 2
        or record.choices.class_weight
        or record.earlier_rows
        or not score.auc
    ):
        return False
    error = 1 / math.sqrt(12 * min(score.totals.min(), record.n_rows))  # Of an AUC, by chance
    errors = ERRORS + (math.sqrt(model.encoder.width) if score is record.trained else 0)
    return has_rare_class(record) and score.auc > 0.5 + errors * error


def is_clearly_below(share: float, other: float, n_rows: float) -> bool:
    error = math.sqrt(max(share * (1 - share), other * (1 - other)) / n_rows)
    return other - share > max(LEAST_GAP, ERRORS * error)


def _flattered(model: Model) -> list[str]:
    record, score = model.record, model.record.judged
    if not (others := score.others) or not score.repeats_many:
        return []
    if not is_clearly_below(others.accuracy, score.accuracy, others.n_rows):
        return []
    text = say(
        "Repeated rows flatter the score: {n:,} of {all:,} unseen rows also occur in training. "
        "The accuracy is {usual:.2%} with them, and {own:.2%} on the others.",
        n=amount(score.repeated),
        all=amount(score.n_rows),
        usual=score.accuracy,
        own=others.accuracy,
    )
    texts = model.schema.names_of("text")
    if texts and record.group is None and record.judged_on != "test":
        advice = say(
            "To judge it on new texts only, add --group {name} --text {name}.",
            name=quoted(texts[0]),
        )
        text = sentences([text, advice])
    return [text]


def _made_worse(record: TrainingRecord) -> list[str]:
    if not (before := (score := record.judged).before):
        return []
    (own, _), (old, _) = (aim(x, bool(record.choices.class_weight)) for x in (score, before))
    if not is_clearly_below(own, old, score.n_rows):
        return []
    text = say(
        "The update made the model worse on {rows}: it scores {own:.2%}, and scored {old:.2%}.",
        rows=record.judged_rows,
        own=own,
        old=old,
    )
    return [text]


def seen_before(record: TrainingRecord, earlier: Model) -> list[str]:
    """A model does not record which rows it saw, so only its score can show that."""
    if record.judged is record.trained or not (before := record.judged.before):
        return []
    usual, n_rows = earlier.record.judged, min(earlier.record.judged.n_rows, before.n_rows)
    scores = earlier.train_accuracy, before.accuracy
    if not all(is_clearly_below(usual.accuracy, score, n_rows) for score in scores):
        return []
    text = say(
        "The earlier model seems to have learned from some of these rows, and if so the scores are "
        "too high: it gets {own:.2%} of them right, and {usual:.2%} of rows that it had not seen. "
        "Resume with new rows only, or train a new model on all of them.",
        own=before.accuracy,
        usual=usual.accuracy,
    )
    return [text]
