"""Whether more passes could help `train`, where that is quick to prove."""

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.labels import Labels
from rosenblatt.core.matrix import Matrix, as_matrix
from rosenblatt.core.partitions import Memory
from rosenblatt.core.sample import Origin, Status
from rosenblatt.features.coder import Coder
from rosenblatt.features.exact import exact_matrix, find_levels
from rosenblatt.features.parsing import parse
from rosenblatt.features.samples import Labelled, assemble
from rosenblatt.io.batches import Batch
from rosenblatt.separability.check import pairs_of, verdict_on
from rosenblatt.separability.problem import Problem

SECONDS = 0.5
FEW_CLASSES = 10


def training_status(batch: Batch, training: Array, coder: Coder) -> tuple[Status, bool]:
    """The verdict on the training rows as they were typed, and whether rounding undid it."""
    schema = coder.schema
    assert schema.label is not None
    coded = exact_matrix(batch, schema, find_levels(Memory([batch]), schema))
    labels = coder.classes.encode(schema.label.labels(batch))
    rows = np.flatnonzero(training & ~coded.incomplete)
    status = _multiclass_status(coded.matrix.take(rows), labels[rows])
    if status != "separable" or coded.lacking:
        return "undecided" if status == "separable" else status, False
    features = coder.coding.encode(parse(batch, schema))[training]
    return status, _multiclass_status(as_matrix(features), labels[training]) == "inseparable"


def _multiclass_status(matrix: Matrix, labels: Array) -> Status:
    """One inseparable pair defeats any linear model, but separable pairs promise nothing."""
    if not 2 <= len(set(labels.tolist())) <= FEW_CLASSES:
        return "undecided"
    sample = assemble(Memory([Labelled(matrix, Labels.given(labels))]), Origin())
    deadline = Deadline(SECONDS)
    statuses = [verdict_on(Problem(sample, x, True), deadline).status for x in pairs_of(sample)]
    if "inseparable" in statuses:
        return "inseparable"
    return statuses[0] if len(statuses) == 1 else "undecided"
