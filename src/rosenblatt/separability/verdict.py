"""What `check` returns: a verdict with its proof, for two classes or for many."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, NoReturn, Self

from rosenblatt.core.errors import DataError
from rosenblatt.core.files import Json, PathLike, require_unread, write_text
from rosenblatt.core.labels import Label
from rosenblatt.core.language import speaking
from rosenblatt.core.messages import counted, log
from rosenblatt.core.numbers import json_labels
from rosenblatt.core.reporting import report
from rosenblatt.core.sample import Sample, Status
from rosenblatt.core.warnings import Warned
from rosenblatt.regression.separation import Separation
from rosenblatt.separability.certificate import certificate, label_texts
from rosenblatt.separability.chance import chance_for_problem
from rosenblatt.separability.findings import Blocking, Margin, MistakeBound
from rosenblatt.separability.hyperplane import Hyperplane
from rosenblatt.solver.decision import Core
from rosenblatt.solver.oracle import Problem
from rosenblatt.solver.rationals import number_texts
from rosenblatt.solver.shards import Shard

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PICTURE_SECONDS = 2.0
"""What a picture may spend on the widest hyperplane."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """What a verdict rests on, and what its pictures are drawn from."""

    problem: Problem
    core: Core | None = None
    find_margin: Callable[[float], Margin | None] | None = None
    """The widest hyperplane, if the rows are separable and it is found in so many seconds."""
    spare: float = math.inf
    """What was left of the time limit. Pictures and pages keep within about that."""
    lang: str | None = None

    @cached_property
    def margin(self) -> Margin | None:
        seconds = min(PICTURE_SECONDS, self.spare / 4)
        return self.find_margin(seconds) if self.find_margin else None

    @cached_property
    def shard(self) -> Shard | None:
        """Made on demand, so that a list of pairs does not hold a copy of the data for each."""
        return None if self.problem.sample.blocks.remote else self.problem.shard()


@dataclass(frozen=True, eq=False, repr=False)
class Verdict(Warned):
    """The answer of `check`, with its proof. Fields that do not apply are None."""

    status: Status
    """"separable", "inseparable", or "undecided" when the time limit ended."""
    evidence: Evidence
    weights: list[int] | None = None
    """If separable, integers with y·(w·x + b) > 0 on every row."""
    bias: int | Fraction | None = None
    """b, to go with `weights`."""
    cited: list[int] | None = None
    multipliers: list[Fraction] | None = None
    """The two classes' means of these rows of the sample, so weighted, are the same point."""
    margin_sought: bool = False
    max_margin: Margin | None = None
    """With `margin=True`, the widest hyperplane."""
    mistake_bound: MistakeBound | None = None
    """With `margin=True`, Novikoff's bound."""
    blocking_rows: Blocking | None = None
    """With `blocking=True`, the rows in the way."""
    separation: Separation | None = None
    """With `separation=True`, the diagnosis of a regression."""
    findings_skipped: bool = False
    """Whether the time ended before some finding about this pair was begun."""

    @property
    def n_rows(self) -> int:
        """The rows that it covers."""
        return self.evidence.problem.n_rows

    @property
    def columns(self) -> tuple[str, ...] | None:
        """The features' names, if they have any."""
        return self.evidence.problem.sample.names

    @property
    def classes(self) -> tuple[Label, Label]:
        """The negative label, then the positive one."""
        return self.evidence.problem.sides.pair

    @property
    def intercept(self) -> bool:
        return self.evidence.problem.intercept

    @property
    def lang(self) -> str | None:
        return self.evidence.lang

    @property
    def timed_out(self) -> bool:
        """Whether the time limit cut short the verdict or any finding."""
        unmeasured = self.margin_sought and self.status == "separable" and not self.mistake_bound
        found = filter(None, [self.blocking_rows, self.separation])
        lacking = self.status == "undecided" or unmeasured or self.findings_skipped
        return lacking or any(finding.timed_out for finding in found)

    @property
    def findings_sought(self) -> bool:
        """Whether any was asked for that rests on the verdict, as a diagnosis does not."""
        return self.margin_sought or self.blocking_rows is not None

    @property
    def only_diagnosis(self) -> Separation | None:
        """The regression's, if nothing else was asked for. It is then all the text and the page."""
        is_whole = self.separation and self.separation.estimates is not None
        return self.separation if is_whole and not self.findings_sought else None

    @cached_property
    def chance(self) -> float | None:
        """The probability that random labels, on classes of these sizes, would be separable."""
        return chance_for_problem(self.evidence.problem)

    @property
    def rows(self) -> list[int] | None:
        """The rows of the proof, by their positions in the source."""
        return self.cited and self.evidence.problem.sample.origin.positions(self.cited)

    @property
    def lines(self) -> list[int] | None:
        """Where the rows of the proof are in the source."""
        return self.cited and self.evidence.problem.sample.origin.of(self.cited).numbers.tolist()

    @cached_property
    def hyperplane(self) -> Hyperplane | None:
        """The weights and the bias as a `Hyperplane`."""
        if self.weights is None:
            return None
        numbers = map(Fraction, [*self.weights, self.bias or 0])
        digits = (
            max(x.numerator.bit_length() + 4 * x.denominator.bit_length() for x in numbers) // 3
        )
        return Hyperplane(
            self.weights, self.bias, self.classes, columns=self.columns, digits=digits + 1
        )

    @cached_property
    def point(self) -> list[Fraction] | None:
        """The point in both hulls. With no intercept, the weighted sum that both classes share."""
        core, width = self.evidence.core, self.evidence.problem.sample.width
        return None if core is None else core.shared_point(width, self.intercept)

    @property
    def certificate(self) -> Json:
        """The proof as a dict that `json.dumps` and `verify` accept."""
        return certificate(self.evidence.problem.sample, self.intercept, _claim(self))

    def to_dict(self) -> Json:
        """What `check --json` prints."""
        head = {"n_rows": self.n_rows, "status": self.status, "intercept": self.intercept}
        head["n_dropped_rows"] = self.evidence.problem.sample.origin.dropped
        columns = self.columns and list(self.columns)
        return head | {"columns": columns} | _as_dict(self) | {"warnings": self.warnings}

    def with_warnings(self, found: list[str]) -> Self:
        separation = self.separation and self.separation.with_warnings(found)
        return replace(self, warnings=list(found), separation=separation)

    def to_text(self, *, lang: str | None = None) -> str:
        """What the command prints: the verdict, its proof and the findings."""
        with speaking(lang or self.lang):
            return report.verdict_text(self)

    def plot(self, ax: "Axes | None" = None, *, lang: str | None = None) -> "Axes":
        """Draw the rows with the proof, on Matplotlib axes."""
        with speaking(lang or self.lang):
            return report.plot_verdict(self, self.max_margin or self.evidence.margin, ax)

    def save_plot(self, path: PathLike, *, lang: str | None = None) -> None:
        """Write the plot as .png, .svg or .pdf."""
        require_unread(path, self.evidence.problem.sample.origin.path)
        with speaking(lang or self.lang):
            report.save_plot(path, self.plot)

    def to_html(self, path: PathLike, *, lang: str | None = None) -> None:
        """Write a page that shows the proof, and needs no other file."""
        require_unread(path, self.evidence.problem.sample.origin.path)
        with speaking(lang or self.lang):
            write_text(path, report.check_page(self))

    def _repr_html_(self) -> str:
        with speaking(self.lang):
            return report.verdict_card(self)

    def _repr_png_(self) -> bytes | None:
        with speaking(self.lang):
            return None if self.evidence.shard is None else report.png(self.plot)

    def __str__(self) -> str:
        with speaking(self.lang):
            return report.verdict_line(self)

    def __repr__(self) -> str:
        return f"<Verdict: {self.status}, {counted(self.n_rows, 'row')}>"


@dataclass(frozen=True, eq=False, repr=False)
class PairVerdicts(Warned):
    """The answer of `check` for more than two classes."""

    pairs: list[Verdict]
    """One for each pair of classes, in sorted order. Their rows count in the whole data."""
    separation: Separation | None = None
    """Of the regression on all the classes. Each pair's is about its two classes alone."""

    @property
    def status(self) -> Status:
        """ "separable" if every pair is, "undecided" if any is, and otherwise "inseparable"."""
        order: list[Status] = ["undecided", "inseparable", "separable"]
        return min((pair.status for pair in self.pairs), key=order.index)

    @property
    def timed_out(self) -> bool:
        """Whether the time limit cut short any verdict or finding."""
        return any(x.timed_out for x in (*self.pairs, self.separation) if x)

    @property
    def intercept(self) -> bool:
        return self.pairs[0].intercept

    @property
    def lang(self) -> str | None:
        return self.pairs[0].lang

    @property
    def only_diagnosis(self) -> Separation | None:
        """As for a `Verdict`."""
        asked = isinstance(self, JointVerdict) or any(pair.findings_sought for pair in self.pairs)
        return None if asked else self.separation

    @property
    def sample(self) -> Sample:
        return self.pairs[0].evidence.problem.sample

    @property
    def n_rows(self) -> int:
        """The rows of all the classes."""
        return self.sample.n_rows

    @property
    def columns(self) -> tuple[str, ...] | None:
        """The features' names, if they have any."""
        return self.sample.names

    @property
    def classes(self) -> list[Label]:
        """The labels, in order."""
        return list(self.sample.classes)

    @property
    def certificate(self) -> Json:
        """One certificate for all the pairs."""
        claim = {"status": self.status, "n_rows": self.n_rows, "pairs": [*map(_claim, self.pairs)]}
        return certificate(self.sample, self.intercept, claim)

    def to_dict(self) -> Json:
        """What `check --json` prints."""
        found: Json = {"n_rows": self.n_rows, "status": self.status}
        found |= {"intercept": self.intercept, "timed_out": self.timed_out}
        found["n_dropped_rows"] = self.sample.origin.dropped
        found["columns"] = self.columns and list(self.columns)
        found |= next(({"lines": pair.lines} for pair in self.pairs if pair.rows), {})
        found |= {"separation": self.separation.to_dict()} if self.separation else {}
        found |= {"classes": json_labels(self.classes), "pairs": [*map(_as_dict, self.pairs)]}
        return found | {"warnings": self.warnings}

    def with_warnings(self, found: list[str]) -> Self:
        pairs = [replace(pair, warnings=list(found)) for pair in self.pairs]
        separation = self.separation and self.separation.with_warnings(found)
        return replace(self, warnings=list(found), pairs=pairs, separation=separation)

    def to_text(self, *, lang: str | None = None) -> str:
        """What the command prints."""
        with speaking(lang or self.lang):
            return report.pairs_text(self)

    def plot(self, ax: "Axes | None" = None, *, lang: str | None = None) -> "Axes":
        """Draw the first pair. Each of `pairs` can draw itself."""
        log.info("The plot shows the first pair; name another class with positive= (--positive).")
        return self.pairs[0].plot(ax, lang=lang)

    def save_plot(self, path: PathLike, *, lang: str | None = None) -> None:
        """Write a picture as .png, .svg or .pdf."""
        require_unread(path, self.sample.origin.path)
        with speaking(lang or self.lang):
            report.save_plot(path, self.plot)

    def to_html(self, path: PathLike, *, lang: str | None = None) -> None:
        """Write one page that needs no other file."""
        require_unread(path, self.sample.origin.path)
        with speaking(lang or self.lang):
            write_text(path, report.check_page(self))

    def __str__(self) -> str:
        with speaking(self.lang):
            return "\n".join([report.pairs_summary(self), *map(str, self.pairs)])

    def __repr__(self) -> str:
        return f"<PairVerdicts: {self.status}, {counted(len(self.pairs), 'pair')}>"


def _claim(verdict: Verdict) -> Json:
    texts = number_texts
    return {
        "status": verdict.status,
        "labels": label_texts(verdict.evidence.problem.sample, verdict.evidence.problem.sides),
        "n_rows": verdict.n_rows,
        "weights": verdict.weights and texts(verdict.weights),
        "bias": None if verdict.bias is None else texts([verdict.bias])[0],
        "rows": verdict.cited and list(verdict.cited),
        "multipliers": verdict.multipliers and texts(verdict.multipliers),
    }


def _as_dict(verdict: Verdict) -> Json:
    claim = _claim(verdict)
    found = {key: claim[key] for key in ("n_rows", "status")}
    found["classes"] = json_labels(verdict.classes)
    found |= {key: claim[key] for key in ("weights", "bias", "rows", "multipliers") if claim[key]}
    found |= {"rows": verdict.rows, "lines": verdict.lines} if verdict.rows else {}
    found |= {"chance": verdict.chance, "timed_out": verdict.timed_out}
    for name in "max_margin", "mistake_bound", "blocking_rows", "separation":
        if finding := getattr(verdict, name):
            found[name] = finding.to_dict()
    return found


@dataclass(frozen=True, eq=False, repr=False)
class JointVerdict(PairVerdicts):
    """Whether one linear model gets every row right. Fields that do not apply are None."""

    weights: list[list[int]] | None = None
    bias: list[int] | None = None
    """For each of `classes`. On every row, w·x + b is highest for its own class alone."""
    cited: list[int] | None = None
    rivals: list[Label] | None = None
    """For each row of the proof, the class that it is set against."""
    multipliers: list[Fraction] | None = None
    """In every model, these rows' leads over these classes, so weighted, sum to 0."""

    @property
    def status(self) -> Status:
        return "separable" if self.weights else "inseparable" if self.cited else "undecided"

    @property
    def timed_out(self) -> bool:
        return self.status == "undecided" or super().timed_out

    @property
    def rows(self) -> list[int] | None:
        """The rows of the proof, by their positions in the source."""
        return self.cited and self.sample.origin.positions(self.cited)

    @property
    def lines(self) -> list[int] | None:
        """Where the rows of the proof are in the source."""
        return self.cited and self.sample.origin.of(self.cited).numbers.tolist()

    @property
    def certificate(self) -> Json:
        claim = self._claim() | {"classes": list(map(self.sample.label_text, self.classes))}
        claim["rivals"] = self.rivals and list(map(self.sample.label_text, self.rivals))
        return certificate(self.sample, self.intercept, claim | {"version": 2})

    def to_dict(self) -> Json:
        """What `check --multiclass joint --json` prints."""
        found = {key: value for key, value in super().to_dict().items() if key != "lines"}
        found |= {key: value for key, value in self._claim().items() if value is not None}
        if self.rivals:
            found |= {"rows": self.rows, "rivals": json_labels(self.rivals), "lines": self.lines}
        return found

    def _claim(self) -> Json:
        texts = number_texts
        return {
            "multiclass": "joint",
            "status": self.status,
            "n_rows": self.n_rows,
            "weights": self.weights and list(map(texts, self.weights)),
            "bias": self.bias and texts(self.bias),
            "rows": self.cited and list(self.cited),
            "multipliers": self.multipliers and texts(self.multipliers),
        }

    def __str__(self) -> str:
        with speaking(self.lang):
            return report.joint_line(self)

    def __repr__(self) -> str:
        return f"<JointVerdict: {self.status}, {len(self.classes)} classes>"


def no_verdict(what: str) -> DataError:
    return DataError(
        f"there is no {what}, which would be about the table's own rows, columns and classes, and "
        "so not about this regression; for the table, check it without a formula, family or weights"
    )


@dataclass(frozen=True, eq=False)
class RegressionCheck(Warned):
    """A diagnosis with no verdict, since one on the table would be about something else."""

    separation: Separation
    lang: str | None = None

    @property
    def status(self) -> None:
        """None, since there is no verdict."""
        return None

    @property
    def timed_out(self) -> bool:
        """Whether the time limit cut the diagnosis short."""
        return self.separation.timed_out

    @property
    def certificate(self) -> NoReturn:
        raise no_verdict("certificate")

    def to_dict(self) -> Json:
        """What `check --json` prints."""
        model = self.separation.model
        found: Json = {
            "n_rows": model.design.matrix.shape[0],
            "n_dropped_rows": model.origin.dropped,
        }
        found |= {"status": None, "intercept": self.separation.intercept}
        found |= {"timed_out": self.timed_out, "separation": self.separation.to_dict()}
        return found | {"warnings": self.warnings}

    def with_warnings(self, found: list[str]) -> Self:
        return replace(self, warnings=list(found), separation=self.separation.with_warnings(found))

    def to_text(self, *, lang: str | None = None) -> str:
        """What the command prints."""
        with speaking(lang or self.lang):
            return str(self.separation)

    def save_plot(self, path: PathLike) -> None:
        raise no_verdict("plot")

    def to_html(self, path: PathLike, *, lang: str | None = None) -> None:
        """Write one page that needs no other file."""
        self.separation.to_html(path, lang=lang or self.lang)

    def __str__(self) -> str:
        return self.to_text()
