"""What a user must be told of a model that is no use, and which option helps."""

from collections.abc import Sequence

from rosenblatt.core.language import say, say_n
from rosenblatt.core.messages import listed, quoted
from rosenblatt.rule.classifiers import Classifier, Dual
from rosenblatt.training.record import TrainingRecord

IGNORED, FEW_ROWS = 0.2, 5
"""A class is nearly ignored if under this share of its rows is found, and it has so many."""


def doubts(record: TrainingRecord, classes: Sequence[str], classifier: Classifier) -> list[str]:
    score, measures, found = record.judged, record.judged.measures(), []
    by_class, sizes = bool(record.choices.class_weight), record.trained.totals
    weighted = by_class or record.row_weights  # Then the count of right rows is not its aim.
    right, totals = score.confusion.diagonal(), score.totals
    ignored = [k for k, n in enumerate(totals) if n >= FEW_ROWS and right[k] < IGNORED * n]
    rare = any(1.5 * sizes[k] < sizes.max() for k in ignored or range(len(sizes)))

    if rare and not by_class:
        remedy = say("To give rare classes their due, use --class-weight balanced.")
        remedy += say(" Or try a smaller --alpha.") * bool(record.choices.penalty)
    elif record.choices.penalty:
        remedy = say("Try a smaller --alpha.")
    elif not isinstance(classifier, Dual):
        remedy = say("Try --kernel rbf, or more telling columns.")
    else:
        remedy = say("Try another --gamma or --bound, or more telling columns.")

    present = int((totals > 0).sum())
    if present > 1 and weighted and measures.balanced_accuracy <= 1 / present:
        found.append(
            say(
                "The model does not beat the baseline on {rows}: its balanced accuracy is "
                "{own:.2%}, and any one answer gets {other:.2%}.",
                rows=record.judged_rows,
                own=measures.balanced_accuracy,
                other=1 / present,
            )
        )
    elif present > 1 and not weighted and measures.accuracy <= measures.baseline:
        found.append(
            say(
                "The model does not beat the baseline on {rows}: it gets {own:.2%} right, and "
                "always answering {label} gets {other:.2%}.",
                rows=record.judged_rows,
                own=measures.accuracy,
                label=quoted(classes[int(totals.argmax())]),
                other=measures.baseline,
            )
        )
    if ignored:
        caught = [
            say(
                "{label} ({right:,} of {n:,} found)",
                label=quoted(classes[k]),
                right=right[k],
                n=totals[k],
            )
            for k in ignored
        ]
        found.append(
            say_n(
                "The model nearly ignores the class {which}.",
                "The model nearly ignores {n} classes: {which}.",
                len(ignored),
                which=listed(caught, 5),
            )
        )
    return [f"{doubt} {remedy}" for doubt in found]
