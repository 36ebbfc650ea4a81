"""Cover's counting theorem."""

import math


def chance_of_separation(n_rows: int, n_weights: int) -> float:
    """The share of all labellings of rows in general position that a hyperplane separates.

    It is the chance of fewer than `n_weights` heads in `n_rows - 1` tosses of a coin.

    >>> chance_of_separation(4, 3)
    0.875
    """
    n = n_rows - 1
    if n_weights > n:
        return 1.0
    if n <= 200:
        return sum(math.comb(n, k) for k in range(n_weights)) / (1 << n)
    if 2 * n_weights > n + 1:
        return 1 - chance_of_separation(n_rows, n_rows - n_weights)
    whole = math.lgamma(n + 1) - n * math.log(2)
    heads = range(max(0, n_weights - 10 * math.isqrt(n)), n_weights)  # The rest add nothing.
    return math.fsum(math.exp(whole - math.lgamma(k + 1) - math.lgamma(n - k + 1)) for k in heads)
