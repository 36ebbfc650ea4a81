"""Unseen rows that are not new, since a training row has the same features."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.partitions import Parts
from rosenblatt.features.fingerprints import fingerprints
from rosenblatt.features.parsing import Parsed
from rosenblatt.features.schema import Schema
from rosenblatt.training.splits import Split


@dataclass(frozen=True)
class Seen:
    """The fingerprints of some training rows, sorted."""

    prints: Array

    def has(self, prints: Array) -> Array:
        at = np.searchsorted(self.prints, prints).clip(max=len(self.prints) - 1)
        return np.asarray(self.prints[at] == prints)


@dataclass(frozen=True)
class Fingerprints:
    """Of every row of a table."""

    parts: Parts[Parsed]
    schema: Schema

    @cached_property
    def prints(self) -> Array:
        return np.concatenate(list(self.parts.gather(fingerprints, self.schema)))

    def seen(self, split: Split) -> Seen:
        (prints := self.prints[split.training]).sort()
        return Seen(prints)

    def repeats(self, split: Split) -> Array:
        """The rows that judge a model, although it learned from their like."""
        found = np.zeros(len(self.prints), bool)
        found[split.judged] = self.seen(split).has(self.prints[split.judged])
        return found
