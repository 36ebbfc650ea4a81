"""What the caller has asked of `train`."""

from dataclasses import dataclass, replace

from rosenblatt.core.errors import DataError, require_choice, require_real, require_whole
from rosenblatt.core.labels import Label
from rosenblatt.features.classes import Classes
from rosenblatt.features.terms.base import TermOptions
from rosenblatt.features.weights import by_class
from rosenblatt.rule.settings import EXPANDED_MARGIN, EXPANDS, Expand, Settings
from rosenblatt.training.fit.keep import KEEP
from rosenblatt.training.resume import Earlier
from rosenblatt.training.splits import MAX_FOLDS


@dataclass(frozen=True)
class Plan:
    settings: Settings
    holdout: float | None
    positive: Label
    cv: int | None
    probabilities: bool
    class_weight: dict[str, float] | str | None
    earlier: Earlier | None
    exports: bool
    """Whether the model is to be exported to ONNX."""
    expand: Expand
    own_margin: bool
    """Whether the margin in `settings` holds for an expanded model too."""

    def __post_init__(self) -> None:
        require_choice("expand", self.expand, EXPANDS)
        if self.earlier and self.expand not in ("auto", kept := self.earlier.model.expand):
            raise DataError(
                f"a resumed model keeps its features, and this one has expand={kept!r}; "
                "leave expand out, or train a new model"
            )
        if self.earlier and self.settings.kernel:
            raise DataError("a resumed model stays linear, so it cannot take a kernel")
        if self.holdout is not None:
            require_real("holdout", self.holdout, above_zero=True)
            if self.holdout >= 1:
                raise DataError("holdout must be a share below 1")
        if self.cv is not None:
            require_whole("cv, the number of folds,", self.cv, 2)
            if self.cv > MAX_FOLDS:
                raise DataError(f"{self.cv:,} folds are past the limit of {MAX_FOLDS}")

    @property
    def may_expand(self) -> bool:
        return (self.earlier.model.expand if self.earlier else self.expand) != "none"

    @property
    def term_options(self) -> TermOptions:
        return TermOptions(prunable=bool(self.settings.penalty and self.settings.penalty.l1))

    def blends(self, classes: Classes) -> bool:
        """Whether an earlier model's average goes on. A new class changes every other's place."""
        keep = KEEP[self.settings.keep]
        averages = keep.averages and not keep.replay
        return bool(averages and self.earlier and not self.earlier.gains(classes))

    def settings_for(self, classes: Classes, expanded: bool) -> Settings:
        settings = replace(self.settings, pliant=expanded)
        if expanded and not self.own_margin:
            settings = replace(settings, margin=EXPANDED_MARGIN)
        if isinstance(self.class_weight, dict):
            return replace(settings, class_weight=by_class(self.class_weight, classes))
        return replace(settings, class_weight="balanced" if self.class_weight else None)
