"""The choices behind a practical fit."""

from dataclasses import dataclass

from rosenblatt.core.options import require_choice, require_real, require_whole

FORMS = ("primal", "dual")
ORDERS = ("cyclic", "first", "random", "shuffle")
KEEPS = ("auto", "last", "average", "vote", "pocket")
MULTICLASS = ("joint", "ovr")
KERNELS = ("linear", "poly", "rbf")

MARGIN = 1.0
KERNEL_MARGIN = 0.3
MAX_PASSES = 1000


@dataclass(frozen=True)
class Settings:
    keep: str = "auto"
    multiclass: str = "joint"
    margin: float = MARGIN
    rate: float = 1.0
    intercept: bool = True
    max_passes: int = MAX_PASSES
    tol: float | str | None = "auto"
    patience: int = 5
    shuffle: bool = True
    seed: int = 0
    threads: int = 1

    def __post_init__(self) -> None:
        require_choice("keep", self.keep, KEEPS)
        require_choice("multiclass", self.multiclass, MULTICLASS)
        require_real("margin", self.margin)
        require_real("the rate (eta0)", self.rate, above_zero=True)
        require_whole("the limit on passes (max_iter)", self.max_passes, 1)
        require_whole("n_iter_no_change", self.patience, 1)
        require_whole("the seed", self.seed, 0)
        if self.tol not in ("auto", None):
            require_real("tol, unless 'auto' or None,", self.tol)
