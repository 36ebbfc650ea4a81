"""A coding and its classes, extended by the rows of a later table. The old scaling is kept."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from rosenblatt.core.arrays import Array
from rosenblatt.core.labels import Label
from rosenblatt.features.classes import UNKNOWN, Classes
from rosenblatt.features.coding import Coding, idf_of
from rosenblatt.features.column_stats import MAX_TERMS, ColumnStats
from rosenblatt.io.spelling import key_of


@dataclass(frozen=True)
class Extension:
    coding: Coding
    sources: Array
    """For each feature, its place among the old ones, or -1."""
    news: Array
    """For each feature, the share of the rows with it that are in the later table."""

    def carried(self, old: Coding, w: Array) -> Array:
        """The old weights on the new features. A new level starts as the average one."""
        wide = np.where(self.sources >= 0, w[:, self.sources], 0)
        spans = zip(old.average_levels(), self.coding.average_levels(), strict=True)
        for (before, shares), (after, _) in spans:
            wide[:, after][:, self.sources[after] < 0] = (w[:, before] @ shares)[:, None]
        return wide


def extend(old: Coding, n_old: int, stats: ColumnStats) -> Extension:
    coding, sources, news = _numbers(old, n_old, stats)
    start, total = len(old.centre), n_old + stats.n_rows
    levels, terms, shares, idf = [], [], [], [np.zeros(0)]

    for k, (tally, (span, known)) in enumerate(
        zip(stats.levels, old.average_levels(), strict=True)
    ):
        at = old.find_levels(k, list(tally)).tolist()
        later = Counter[str]()
        for level, j in zip(tally, at, strict=True):
            later[level if j < 0 else old.levels[k][j]] += tally[level]
        places = {level: j for j, level in enumerate(old.levels[k])}
        levels.append(sorted({*places, *later}))
        own = np.array([places.get(level, -1) for level in levels[-1]])
        counts = np.array([later[level] for level in levels[-1]])
        both = np.where(own < 0, 0, known[own] * n_old) + counts
        sources.append(np.where(own < 0, -1, span.start + own))
        news.append(counts / np.maximum(both, 1))
        shares.append(both / total)
        start = span.stop

    first = start
    for tally, words in zip(stats.terms, old.terms, strict=True):
        fresh = tally.copy()
        for word in words:
            del fresh[word]
        added = dict(fresh.most_common(max(0, MAX_TERMS - len(words))))
        rarity = old.idf[start - first :][: len(words)]
        earlier = np.maximum((1 + n_old) * np.exp(1 - rarity) - 1, 1)  # The counts behind the idf
        counts = np.array([tally[word] for word in words])
        terms.append([*words, *added])
        idf += [rarity, idf_of(np.array([*added.values()]), total)]
        sources += [start + np.arange(len(words)), np.full(len(added), -1)]
        news += [counts / (earlier + counts), np.ones(len(added))]
        start += len(words)

    coding = replace(coding, levels=levels, terms=terms, idf=np.concatenate(idf))
    coding = replace(coding, shares=np.concatenate(shares) if levels else None)
    return Extension(coding, np.concatenate(sources), np.concatenate(news))


def _numbers(
    old: Coding, n_old: int, stats: ColumnStats
) -> tuple[Coding, list[Array], list[Array]]:
    """Only LIBSVM can bring new numeric columns."""
    coding, sources = old, np.arange(len(old.centre))
    if stats.indices:
        later = Coding.learn(stats)
        indices, at = np.unique(np.append(old.indices, later.indices), return_index=True)
        centre, scale = np.append(old.centre, later.centre), np.append(old.scale, later.scale)
        coding = replace(old, centre=centre[at], scale=scale[at], indices=indices)
        sources = np.where(at < len(old.indices), at, -1)
    return coding, [sources], [np.where(sources < 0, 1, stats.n_rows / (n_old + stats.n_rows))]


def extend_classes(old: Classes, tally: Counter[Label], column: str, typed: bool) -> Classes:
    """A new label is a new class, unless the model sets one class against the rest."""
    new = Counter({label: n for label, n in tally.items() if old.lookup(label) == UNKNOWN})
    if len(old.numbers) > 2 and old.spellings[0] == f"not {old.spellings[1]}":
        return replace(old, numbers=old.numbers | dict.fromkeys(map(key_of, new), 0))
    alike = {label: old.spellings[old.values.index(label)] for label in new if label in old.values}
    if added := Counter({label: n for label, n in new.items() if label not in alike}):
        known = dict.fromkeys(old.values if typed else old.spellings, tally.total() + 4)
        old = Classes.find(Counter[Label](known) + added, column, typed)
    spelt = {key_of(label): old.lookup(spelling) for label, spelling in alike.items()}
    return replace(old, numbers=old.numbers | spelt)  # Such as True for 1
