"""The question that a proof answers: these rows, these two sides, with or without a bias."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.deadline import Deadline
from rosenblatt.core.labels import Sides
from rosenblatt.core.partitions import Memory, Parts
from rosenblatt.core.sample import Block, Sample
from rosenblatt.solver.oracle import Oracle
from rosenblatt.solver.shards import Shard


@dataclass(frozen=True)
class Problem:
    sample: Sample
    sides: Sides
    intercept: bool

    @cached_property
    def n_rows(self) -> int:
        """The rows of the classes on either side."""
        signs = self.sample.signs(self.sides)
        return sum(count for count, sign in zip(self.sample.counts, signs, strict=True) if sign)

    def oracle(self, deadline: Deadline, copy: Parts[Block] | None = None) -> Oracle:
        """On the sample's own partitions, or on a copy of its rows that was sent elsewhere."""
        shards = (copy or self.sample.blocks).map(_shard, self.sample.signs(self.sides))
        return Oracle.over(shards, self.n_rows, self.intercept, deadline)

    def sides_rows(self) -> tuple[Array, Array]:
        """The numbers of the positive rows and of the negative ones, with no pass over the rest."""
        signs, members = self.sample.signs(self.sides), self.sample.members
        sides = ([members[k] for k in np.flatnonzero(signs == sign)] for sign in (1, -1))
        positive, negative = (x[0] if len(x) == 1 else np.sort(np.concatenate(x)) for x in sides)
        return positive, negative

    def shard(self) -> Shard:
        """The rows on either side, in memory."""
        return _shard(self.sample.whole(), self.sample.signs(self.sides))


def oracle_on(shard: Shard, intercept: bool, deadline: Deadline) -> Oracle:
    """For searches that number the rows from 0, whatever their numbers in the whole data."""
    renumbered = replace(shard, numbers=np.arange(len(shard)))
    return Oracle.over(Memory([renumbered]), len(shard), intercept, deadline)


def _shard(block: Block, signs: Array) -> Shard:
    numbers = np.arange(block.start, block.start + len(block.codes))
    shard = Shard(block.matrix, signs[block.codes], numbers, block.matrix.values)
    return shard if signs.all() else shard.take(np.flatnonzero(shard.signs))
