"""The choices behind a run or a fit."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, get_args

from rosenblatt.core.errors import (
    DataError,
    require_choice,
    require_real,
    require_share,
    require_whole,
)

if TYPE_CHECKING:
    from rosenblatt.core.arrays import Array, Values

Form = Literal["primal", "dual"]
Order = Literal["cyclic", "first", "random", "shuffle", "permuted", "batch"]
Ties = Literal["mistake", "positive", "negative"]
TraceKeep = Literal["last", "pocket", "average"]
KeepName = Literal["auto", "last", "average", "vote", "pocket"]
Multiclass = Literal["joint", "ovr"]
KernelName = Literal["linear", "poly", "rbf"]
PenaltyName = Literal["l2", "l1", "elasticnet"]
Expansion = Literal["none", "curves", "pairs"]
Expand = Literal["auto", "none", "curves", "pairs"]
FORMS, ORDERS, KEEPS, MULTICLASS, KERNELS, PENALTIES = map(
    get_args, (Form, Order, KeepName, Multiclass, KernelName, PenaltyName)
)
TIES, TRACE_KEEPS, EXPANDS = map(get_args, (Ties, TraceKeep, Expand))

AnyKernel = KernelName | Literal["precomputed"] | Callable[["Values", "Values"], "Array"]
Gamma = float | Literal["scale", "auto"] | None
Bound = int | Literal["auto"] | None
Tolerance = float | Literal["auto"] | None
ClassWeight = Literal["balanced"] | Mapping[Hashable, float] | None
Manner = tuple[str, str, float, bool]

MARGIN = 1.0
EXPANDED_MARGIN = 2.0
KERNEL_MARGIN = 0.3
MAX_PASSES = 1000
ALPHA, L1_RATIO = 1e-4, 0.15


@dataclass(frozen=True)
class KernelSettings:
    name: AnyKernel
    gamma: Gamma = None
    degree: int = 3
    coef0: float = 1.0
    bound: Bound = "auto"

    def __post_init__(self) -> None:
        if not callable(self.name):
            require_choice("kernel", self.name, (*KERNELS, "precomputed"))
        require_whole("degree", self.degree, 1)
        if self.gamma not in ("scale", "auto", None):
            require_real("gamma", self.gamma, above_zero=True)
        if self.bound not in ("auto", None):
            require_whole("bound, unless 'auto' or None,", self.bound, 1)


@dataclass(frozen=True)
class Penalty:
    """l2·‖w‖²/2 + l1·Σ|w|, for each visit."""

    l2: float
    l1: float

    @classmethod
    def named(cls, name: PenaltyName | None, alpha: float, l1_ratio: float) -> "Penalty | None":
        require_real("alpha", alpha)
        require_share("l1_ratio", l1_ratio)
        if name is None:
            return None
        require_choice("penalty", name, PENALTIES)
        ratio = {"l2": 0.0, "l1": 1.0}.get(name, l1_ratio)
        return cls(float(alpha * (1 - ratio)), float(alpha * ratio)) if alpha else None


@dataclass(frozen=True)
class Settings:
    keep: KeepName = "auto"
    multiclass: Multiclass = "joint"
    margin: float = MARGIN
    rate: float = 1.0
    intercept: bool = True
    max_passes: int | None = None
    """None leaves it to `pass_limit`."""
    tol: Tolerance = "auto"
    patience: int = 5
    shuffle: bool = True
    seed: int = 0
    threads: int = 1
    class_weight: ClassWeight = None
    kernel: KernelSettings | None = None
    partial: bool = False
    """Whether these rows are only one batch of the data."""
    penalty: Penalty | None = None
    validation: float | None = None
    """The share of the rows to set aside, whose errors then decide when to stop."""
    verbose: bool = False
    pliant: bool = False
    """Whether the features can follow noise, even if they are few beside the rows."""
    half_life: float | None = None
    """In rows. `train` weighs its steps by it, and a partial fit its average."""

    def __post_init__(self) -> None:
        require_choice("keep", self.keep, KEEPS)
        require_choice("multiclass", self.multiclass, MULTICLASS)
        require_real("margin", self.margin)
        require_real("the rate (eta0)", self.rate, above_zero=True)
        if self.max_passes is not None:
            require_whole("the limit on passes (max_iter)", self.max_passes, 1)
        require_whole("n_iter_no_change", self.patience, 1)
        require_whole("the seed", self.seed, 0)
        if self.tol not in ("auto", None):
            require_real("tol, unless 'auto' or None,", self.tol)
        if self.validation is not None:
            require_share("validation_fraction", self.validation)
        if self.half_life is not None:
            require_real("half_life, a number of rows,", self.half_life, above_zero=True)
            if self.partial and self.keep not in ("auto", "average"):
                raise DataError(
                    f"half_life makes the average forget, so it cannot go with keep={self.keep!r}"
                )
        if self.penalty and self.kernel:
            raise DataError(
                "a penalty cannot go with a kernel, which has no weights for the columns; "
                "its soft margin serves the same end (see bound)"
            )
        if self.keep in ("vote", "pocket") and (self.penalty or self.validation is not None):
            raise DataError(
                f"{'a penalty' if self.penalty else 'early_stopping'} cannot go with "
                f"keep={self.keep!r}, which is worked out afterwards from the updates alone; "
                "keep the last weights or the average"
            )

    @property
    def manner(self) -> Manner:
        """What must stay the same for one fit to go on just where another stopped."""
        return str(self.keep), str(self.multiclass), float(self.margin), self.intercept

    def pass_limit(self, n_rows: int) -> int:
        """With a kernel a pass costs the square of the rows, so large problems get few."""
        default = max(2, min(10**10 // n_rows**2, MAX_PASSES)) if self.kernel else MAX_PASSES
        return self.max_passes or default
