"""The choices behind a run or a fit."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, get_args

from rosenblatt.core.options import require_choice, require_real, require_whole

if TYPE_CHECKING:
    from rosenblatt.core.arrays import Array, Values

Form = Literal["primal", "dual"]
Order = Literal["cyclic", "first", "random", "shuffle"]
KeepName = Literal["auto", "last", "average", "vote", "pocket"]
Multiclass = Literal["joint", "ovr"]
KernelName = Literal["linear", "poly", "rbf"]
FORMS, ORDERS, KEEPS, MULTICLASS, KERNELS = map(
    get_args, (Form, Order, KeepName, Multiclass, KernelName)
)

AnyKernel = KernelName | Literal["precomputed"] | Callable[["Values", "Values"], "Array"]
Gamma = float | Literal["scale", "auto"] | None
Bound = int | Literal["auto"] | None
Tolerance = float | Literal["auto"] | None
ClassWeight = Literal["balanced"] | Mapping[Hashable, float] | None
Manner = tuple[str, str, float, bool]

MARGIN = 1.0
KERNEL_MARGIN = 0.3
MAX_PASSES = 1000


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

    @property
    def manner(self) -> Manner:
        """What must stay the same for one fit to go on just where another stopped."""
        return str(self.keep), str(self.multiclass), float(self.margin), self.intercept

    def pass_limit(self, n_rows: int) -> int:
        """With a kernel a pass costs the square of the rows, so large problems get few."""
        default = max(2, min(10**10 // n_rows**2, MAX_PASSES)) if self.kernel else MAX_PASSES
        return self.max_passes or default
