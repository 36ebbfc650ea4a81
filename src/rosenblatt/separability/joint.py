"""Whether one linear model, with a score for each class, puts every row's own class first.

That is a hyperplane through the origin for Kesler's rows: one for each row and each rival class.
They are made only as they are needed.
"""

from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations

import numpy as np

from rosenblatt.core.deadline import Deadline
from rosenblatt.core.progress import progress
from rosenblatt.core.sample import Sample
from rosenblatt.regression.families import CoefficientLayout, against
from rosenblatt.solver.decision import Core, decide
from rosenblatt.solver.oracle import oracle_on
from rosenblatt.solver.rationals import BIAS, Vector, combine
from rosenblatt.solver.shards import Shard, spread


@dataclass(frozen=True)
class Contest:
    """Rows, each with a rival class. Their leads over those, so weighted, always sum to 0."""

    rows: list[int]
    rivals: list[int]
    multipliers: list[Fraction]


def decide_jointly(sample: Sample, intercept: bool, deadline: Deadline) -> list[Vector] | Contest:
    """A hyperplane for each class, of which the first is 0, or a proof that there are none."""
    whole, members, count = sample.whole(), sample.members, len(sample.classes)
    shards = (Shard.of_signed(whole.matrix.take(rows)) for rows in members)
    oracles = [oracle_on(shard, intercept, deadline) for shard in shards]
    layout = CoefficientLayout.of_classes("multinomial", sample.width, count, intercept)
    pairs, share = list(permutations(range(count), 2)), min(2 * sample.width // count + 4, 100)
    pool = {(int(row), rival) for own, rival in pairs for row in spread(members[own], share)}
    with progress("checking all classes at once", "rounds") as advance:
        while True:
            rows, rivals = np.array(sorted(pool)).T
            X, owners = whole.matrix.take(rows), np.arange(len(rows))
            signed = against(X, owners, whole.codes[rows], rivals, count, intercept)
            proof = decide(oracle_on(signed.shard, False, deadline))
            if isinstance(proof, Core):
                cited = rows[proof.rows].tolist(), rivals[proof.rows].tolist()
                return Contest(*cited, proof.multipliers(intercept=False))
            planes = [
                {},
                *(_plane(proof, x, intercept) for x in layout.tables(range(sample.width))),
            ]
            wrong = {
                (int(members[own][i]), rival)
                for own, rival in pairs
                for i in oracles[own].offenders(
                    combine([(1, planes[own]), (-1, planes[rival])]), share
                )
            }
            if not wrong:
                return planes
            pool |= wrong
            advance(1)


def _plane(weights: Vector, columns: list[int], intercept: bool) -> Vector:
    places = enumerate(columns, BIAS if intercept else 0)
    return {j: weights[column] for j, column in places if column in weights}
