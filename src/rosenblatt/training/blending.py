"""What a resumed model keeps: weights between those that it started from and those it ended at."""

import math

import numpy as np

from rosenblatt.core.arrays import Array, Values, dense
from rosenblatt.rule.classifiers import Linear
from rosenblatt.training.forgetting import Evidence
from rosenblatt.training.merits import Gain, is_better
from rosenblatt.training.resume import WILD
from rosenblatt.training.sample import Sample
from rosenblatt.training.scales import Anew

GROWTH = 1.5
"""A file with a small share of the rows may make the weights so many times larger, at most."""
MOST_ANEW = 100
"""More new weights than this stay as the rule left them."""
HALF_TRUSTED = 20
"""So many rows give a new weight half its value."""
FOR_WEIGHTS = Gain(least=0, errors=2)
FOR_A_BIAS = Gain(least=0.01, errors=1)
FOR_BOTH = Gain(least=0.01, errors=3)


def in_like_units(
    start: Linear, end: Linear, shares: Array, evidence: Evidence
) -> tuple[Linear, Linear]:
    """Weights grow without limit on rows that are nearly separable, and the larger of two sets
    would swamp the other whatever its share. Making a set smaller changes none of its answers."""
    before, after = (math.hypot(np.linalg.norm(x.w[:, shares < 1]), *x.b) for x in (start, end))
    if not (before and after):
        return start, end
    if after < before:
        return _times(start, max(after / before, evidence.fade)), end
    most = GROWTH * before * evidence.total / evidence.earlier
    return start, _times(end, min(1, most / after))


def _times(weights: Linear, factor: float) -> Linear:
    factor = float(f"{factor:.3g}")  # Later digits can differ between processors.
    return Linear(factor * weights.w, factor * weights.b)


def blended(start: Linear, end: Linear, shares: Array, share: float) -> Linear:
    """Each weight moves by the share of its evidence that is new, and the bias by that of all."""
    w = start.w + shares * (end.w - start.w)
    return Linear(w.astype(end.w.dtype), start.b + share * (end.b - start.b))


def settled(
    held: Linear, end: Linear, share: float, anew: Anew, X: Values, sample: Sample
) -> tuple[Linear, bool]:
    """New weights were learned beside others that the blend has since held back, such as the bias.

    So they are set again, by least squares, to bring the sample's scores near those of `end`, or
    stay at 0 if that gains nothing. `held` has the blended weights and the old bias, which the
    earlier kind of row keeps unless the later rows call for another. The flag says that they do.
    """
    n_rows, others = len(sample.labels), held.w.copy()
    others[:, anew.features] = 0
    rest = end.scores(X) - Linear(others, held.b).scores(X)
    is_tame = dense(abs(X).max(axis=1)).ravel() <= WILD
    roots = np.sqrt(sample.weights * is_tame)[:, None]
    moves = dense(X[:, anew.features]) - anew.origins

    def taking_up_the_rest(weights: bool, bias: bool, trust: float) -> Linear:
        A = np.column_stack([moves * weights, np.full(n_rows, bias)])
        found = (trust * np.linalg.lstsq(A * roots, rest * roots)[0]).astype(np.float32)
        w = others.copy()
        w[:, anew.features] = found[:-1].T * weights
        return Linear(w, held.b + found[-1] - anew.origins @ found[:-1])

    def beats(own: Linear, other: Linear, gain: Gain) -> bool:
        return is_better(sample, own.scores(X), other.scores(X), gain)

    trust = n_rows / (n_rows + HALF_TRUSTED)
    weights = taking_up_the_rest(weights=True, bias=False, trust=trust)
    bias = taking_up_the_rest(weights=False, bias=True, trust=trust)
    both = taking_up_the_rest(weights=True, bias=True, trust=trust)
    if beats(both, weights, FOR_A_BIAS) and beats(both, bias, FOR_BOTH):
        return both, True
    neither = taking_up_the_rest(weights=False, bias=True, trust=share)  # As in any blend
    if anew.outgrown and beats(bias, neither, FOR_A_BIAS):
        neither = bias  # The old bias was offsetting a weight that is gone.
    return (weights if beats(weights, neither, FOR_WEIGHTS) else neither), False
