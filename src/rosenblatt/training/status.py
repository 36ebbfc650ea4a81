"""Whether more passes could help `train`, where that is quick to prove."""

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.labels import Labels
from rosenblatt.core.matrix import Matrix, as_matrix
from rosenblatt.core.partitions import Memory
from rosenblatt.core.sample import Labelled, Origin, Status, assemble
from rosenblatt.features.encoder import Encoder, exact_encoder
from rosenblatt.features.exact import ExactColumns
from rosenblatt.features.parsing import parse
from rosenblatt.features.schema import Schema
from rosenblatt.features.terms.base import Term
from rosenblatt.io.batches import Batch
from rosenblatt.separability.check import pairs_of, verdict_on
from rosenblatt.solver.oracle import Problem
from rosenblatt.training.job import Job

SECONDS = 0.5


FEW_CLASSES = 10


def training_status(
    batch: Batch, job: Job, schema: Schema, encoder: Encoder[Term]
) -> tuple[Status, bool]:
    """The verdict on the training rows as they were typed, and whether rounding undid it."""
    assert schema.label is not None
    training = job.split.training
    exact = exact_encoder(schema, Memory([batch])).exact(ExactColumns(batch, schema))
    labels = job.classes.encode(schema.label.labels(batch))
    rows = np.flatnonzero(training & ~exact.incomplete)
    status = _multiclass_status(exact.matrix.take(rows), labels[rows])
    if status != "separable":
        return status, False
    if exact.no_number:  # The rows with gaps are not covered.
        return "undecided", False
    features = encoder.floats(parse(batch, schema))[training]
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
