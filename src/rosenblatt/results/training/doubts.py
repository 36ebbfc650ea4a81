"""What a user must be told of a model that is no use, and which option helps."""

from collections.abc import Sequence

from rosenblatt.core.messages import counted, listed, quoted
from rosenblatt.learning.classifiers import Classifier, Dual
from rosenblatt.results.training.record import TrainingRecord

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
        remedy = "To give rare classes their due, use --class-weight balanced."
        remedy += " Or try a smaller --alpha." * bool(record.choices.penalty)
    elif record.choices.penalty:
        remedy = "Try a smaller --alpha."
    elif not isinstance(classifier, Dual):
        remedy = "Try --kernel rbf, or more telling columns."
    else:
        remedy = "Try another --gamma or --bound, or more telling columns."

    present = int((totals > 0).sum())
    if present > 1 and weighted and measures.balanced_accuracy <= 1 / present:
        found.append(
            f"The model does not beat the baseline on {record.judged_rows}: its balanced accuracy "
            f"is {measures.balanced_accuracy:.2%}, and any one answer gets {1 / present:.2%}."
        )
    elif present > 1 and not weighted and measures.accuracy <= measures.baseline:
        found.append(
            f"The model does not beat the baseline on {record.judged_rows}: it gets "
            f"{measures.accuracy:.2%} right, and always answering "
            f"{quoted(classes[int(totals.argmax())])} gets {measures.baseline:.2%}."
        )
    if ignored:
        caught = [f"{quoted(classes[k])} ({right[k]:,} of {totals[k]:,} found)" for k in ignored]
        what = "the class" if len(ignored) == 1 else counted(len(ignored), "class", "classes") + ":"
        found.append(f"The model nearly ignores {what} {listed(caught, 5)}.")
    return [f"{doubt} {remedy}" for doubt in found]
