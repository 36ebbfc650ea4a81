"""How likely it is that rows would be separable whatever their labels."""

import math

USUAL_SPREAD = 3
"""A fair coin gives class sizes within so many standard deviations of even."""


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


def chance_for_classes(sizes: tuple[int, int], width: int, intercept: bool) -> float | None:
    """The same for labels that are dealt at random to classes of these sizes.

    A rare class is far easier to split off than Cover's count says, since nearly all the
    labellings that it counts are even. With no intercept, that depends on where the origin lies.
    """
    n = sum(sizes)
    if abs(sizes[0] - sizes[1]) <= USUAL_SPREAD * math.sqrt(n) or width + intercept >= n:
        return chance_of_separation(n, width + intercept)
    if not intercept:
        return None
    return chance_of_separation(round(2 * n * _columns_a_row(min(sizes) / n)), width + 1)


def _columns_a_row(share: float) -> float:
    """Gardner's threshold: Gaussian rows become separable at so many columns for each row.

    It is the least mean of (Z - t·y)₊² over the bias t, where y is -1 in this share of the rows.
    """

    def beyond(t: float) -> float:
        density = math.exp(-t * t / 2) / math.sqrt(2 * math.pi)
        return (1 + t * t) * math.erfc(t / math.sqrt(2)) / 2 - t * density

    return min((1 - share) * beyond(k / 100) + share * beyond(-k / 100) for k in range(700))
