"""check and verify: prove that a hyperplane does or does not separate the classes."""

from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain, combinations
from typing import Any

import numpy as np

from rosenblatt.api.analyses import Margin, margin_of
from rosenblatt.core import files
from rosenblatt.core.arrays import Array
from rosenblatt.core.labels import Sides
from rosenblatt.core.matrix import Matrix
from rosenblatt.core.messages import counted, progress, quoted
from rosenblatt.results.hyperplane import Hyperplane
from rosenblatt.separability.analyses.cover import chance_of_separation
from rosenblatt.separability.certificate import verifier
from rosenblatt.separability.certificate import writer as certificates
from rosenblatt.separability.deadline import Deadline
from rosenblatt.separability.decision import Core, decide
from rosenblatt.separability.exact.rationals import BIAS, Vector, combine, fraction, primitive
from rosenblatt.separability.problem import Block, Problem, as_problem
from rosenblatt.separability.shards import Shard

QUICK = 2.0
"""The seconds that a picture may spend on the widest hyperplane."""


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    """The answer of `check`, with its proof. Fields that do not apply are None."""

    status: str
    """"separable", "inseparable", or "undecided" when the time limit ended."""
    n_rows: int
    columns: tuple[str, ...] | None
    classes: tuple[Any, Any]
    """The negative label, then the positive one."""
    chance: float
    """The probability that random labels on so many rows and columns would be separable."""
    _problem: Problem | None
    _sides: Sides
    _width: int
    _intercept: bool
    weights: list[int] | None = None
    bias: int | Fraction | None = None
    """y·(w·x + b) > 0 on every row."""
    rows: list[int] | None = None
    multipliers: list[Fraction] | None = None
    """The two classes' means of these rows, so weighted, are the same point."""
    _core: Core | None = None

    @cached_property
    def hyperplane(self) -> Hyperplane | None:
        return None if self.weights is None else Hyperplane(self.weights, self.bias, self.classes)

    @cached_property
    def point(self) -> list[Fraction] | None:
        """The point in both hulls. With no intercept, the weighted sum that both classes share."""
        if self._core is None:
            return None
        terms = zip(self._core.factors, self._core.points, strict=True)
        summed = combine((factor, p.entries) for factor, p in terms if p.sign > 0)
        total = _total(self._core, self._intercept)
        return [fraction(summed.get(j, 0), total) for j in range(self._width)]

    @property
    def certificate(self) -> dict[str, Any]:
        """The proof as a dict that `json.dumps` and `verify` accept."""
        texts = certificates.number_texts
        return certificates.header(self._intercept, self.columns) | {
            "status": self.status,
            "labels": certificates.label_texts(self._sides),
            "n_rows": self.n_rows,
            "weights": self.weights and texts(self.weights),
            "bias": None if self.bias is None else texts([self.bias])[0],
            "rows": self.rows and list(self.rows),
            "multipliers": self.multipliers and texts(self.multipliers),
        }

    def __str__(self) -> str:
        classes = f"{quoted(self.classes[1])} from {quoted(self.classes[0])}"
        plane = "hyperplane" if self._intercept else "hyperplane through the origin"
        if self.weights is not None:
            return f"Separable: a {plane} splits {classes} on all {self.n_rows:,} rows."
        if self.rows is not None:
            rows = counted(len(self.rows), "row")
            return f"Inseparable: no {plane} splits {classes}. The proof uses {rows}."
        return "Undecided: the time limit ended before there was a proof."

    def __repr__(self) -> str:
        return f"<Verdict: {self.status}, {counted(self.n_rows, 'row')}>"

    def plot(self, ax: Any = None) -> Any:
        """Draw the rows with the proof, on Matplotlib axes."""
        from rosenblatt.report.plots.verdict import plot_verdict

        return plot_verdict(self, self._margin(), ax)

    def to_html(self, path: files.PathLike) -> None:
        """Write a page that shows the proof, and needs no other file."""
        from rosenblatt.report.outputs import check_page

        files.write_text(path, check_page(self, self._margin()))

    def _repr_html_(self) -> str:
        from rosenblatt.report.outputs import verdict_card

        return verdict_card(self, self._margin())

    def _margin(self) -> Margin | None:
        if self._problem is not None and self.status == "separable":
            with suppress(TimeoutError):
                oracle = self._problem.oracle(self._sides, self._intercept, Deadline(QUICK))
                return margin_of(oracle, self._sides)
        return None

    @cached_property
    def _shard(self) -> Shard | None:
        """Made on demand, so that a list of pairs does not hold a copy of the data for each."""
        return None if self._problem is None else self._problem.shard(self._sides)

    @property
    def _matrix(self) -> Matrix | None:
        return None if self._shard is None else self._shard.matrix

    @property
    def _signs(self) -> Array | None:
        return None if self._shard is None else self._shard.signs

    @property
    def _numbers(self) -> Array | None:
        """For one pair among more classes, where its rows are in the whole data."""
        if self._problem is None or self.n_rows == sum(self._problem.counts.values()):
            return None
        return None if self._shard is None else self._shard.numbers


def check(
    X: Any, y: Any, intercept: bool = True, time_limit: float | None = None, positive: Any = None
) -> Verdict:
    """Prove that a hyperplane separates the two classes, or that none does.

    No tolerance takes part. With `intercept=False` the hyperplane must pass through the origin.
    `positive` sets one class against the rest. X and y may be Dask arrays.

    >>> verdict = check([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1])
    >>> verdict.status, verdict.weights, verdict.bias
    ('separable', [2, 2], -3)
    >>> check([[0], [1], [3]], ["a", "b", "a"]).multipliers
    [Fraction(2, 3), Fraction(1, 1), Fraction(1, 3)]
    """
    deadline = Deadline(time_limit)
    problem = as_problem(X, y)
    return _verdict(problem, problem.sides(positive), bool(intercept), deadline)


def check_pairs(
    X: Any, y: Any, intercept: bool = True, time_limit: float | None = None
) -> list[Verdict]:
    """A verdict for each pair of classes, in sorted order, within one time limit."""
    deadline = Deadline(time_limit)
    problem = as_problem(X, y)
    pairs, verdicts = list(combinations(problem.counts, 2)), []
    with progress("checking", "pairs", len(pairs)) as advance:
        for first, last in pairs:
            verdicts.append(_verdict(problem, Sides(last, (first,)), bool(intercept), deadline))
            advance(1)
    return verdicts


def bundle(verdicts: list[Verdict]) -> dict[str, Any]:
    """One certificate for all the verdicts of `check_pairs`."""
    statuses = {verdict.status for verdict in verdicts}
    n_classes = len({label for verdict in verdicts for label in verdict.classes})
    proofs = [verdict.certificate for verdict in verdicts]
    return certificates.header(verdicts[0]._intercept, verdicts[0].columns) | {
        "status": next(s for s in ("undecided", "inseparable", "separable") if s in statuses),
        "n_rows": sum(verdict.n_rows for verdict in verdicts) // (n_classes - 1),
        "pairs": [{key: proof[key] for key in certificates.PROOF_KEYS} for proof in proofs],
    }


def _verdict(problem: Problem, sides: Sides, intercept: bool, deadline: Deadline) -> Verdict:
    n_rows, width = problem.n_rows(sides), problem.width
    chance = chance_of_separation(n_rows, width + intercept)
    kept = problem if problem.in_memory else None
    verdict = Verdict(
        "undecided", n_rows, problem.names, sides.pair, chance, kept, sides, width, intercept
    )
    try:
        deadline.check()
        proof = decide(problem.oracle(sides, intercept, deadline))
    except TimeoutError:
        return verdict
    if not isinstance(proof, Core):
        weights, bias = _simplest(proof, width)
        return replace(verdict, status="separable", weights=weights, bias=bias)
    total = _total(proof, intercept)
    shares = [
        fraction(f * p.scale, total) for f, p in zip(proof.factors, proof.points, strict=True)
    ]
    return replace(verdict, status="inseparable", rows=proof.rows, multipliers=shares, _core=proof)


def _simplest(plane: Vector, width: int) -> tuple[list[int], int | Fraction]:
    """All integers if they are small; else the smallest integer weights, and a fraction."""
    small = primitive({j: w for j, w in plane.items() if j != BIAS})
    j = next(iter(small))
    if (stretch := plane[j] // small[j]) <= 4:
        small, stretch = plane, 1
    bias = fraction(plane.get(BIAS, 0), stretch)
    return [small.get(j, 0) for j in range(width)], int(bias) if bias.denominator == 1 else bias


def _total(core: Core, intercept: bool) -> int:
    """What turns the core's factors into multipliers. With an intercept, each class has half."""
    total = sum(f * p.scale for f, p in zip(core.factors, core.points, strict=True))
    return total // 2 if intercept else total


def verify(certificate: Any, X: Any, y: Any) -> bool:
    """Whether the certificate proves its verdict about this data. Nothing in it is trusted.

    >>> X, y = [[1], [2]], [0, 1]
    >>> certificate = check(X, y).certificate
    >>> verify(certificate, X, y), verify(certificate, X, [1, 0])
    (True, False)
    """
    return rejection(certificate, X, y) is None


def rejection(certificate: Any, X: Any, y: Any) -> str | None:
    """Why the certificate fails, or None if it holds."""
    problem = as_problem(X, y)
    counts = {certificates.label_text(label): n for label, n in problem.counts.items()}
    try:
        verifier.require(len(counts) == len(problem.counts), "two labels have the same text")
        for claim in verifier.read_claims(certificate, counts, problem.width, problem.names):
            if claim.plane is None:
                cited = problem.blocks.gather(_cited_rows, sorted(claim.multipliers))
                verifier.check_meeting(claim, list(chain.from_iterable(cited)))
            else:
                for reason in problem.blocks.gather(_plane_fault, claim):
                    verifier.require(reason is None, reason)
    except verifier.Rejected as reason:
        return f"The certificate fails: {reason}."
    return None


def _cited_rows(block: Block, numbers: list[int]) -> list[Any]:
    rows = np.array(numbers) - block.start
    here = block.exact(rows[(rows >= 0) & (rows < len(block.codes))])
    return [(number, certificates.label_text(label), row) for number, label, row in here]


def _plane_fault(block: Block, claim: verifier.Claim) -> str | None:
    texts = {label: certificates.label_text(label) for label in block.classes}
    rows = np.flatnonzero(block.having([text in claim.labels for text in texts.values()]))
    try:
        verifier.check_plane(claim, ((n, texts[label], x) for n, label, x in block.exact(rows)))
    except verifier.Rejected as reason:
        return str(reason)
    return None
