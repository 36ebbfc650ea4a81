"""What `check` returns for a response that is not a column of classes."""

from dataclasses import dataclass
from typing import NoReturn

from rosenblatt.core.errors import DataError
from rosenblatt.core.files import Json, PathLike
from rosenblatt.core.language import speaking
from rosenblatt.regression.separation import Separation


def no_classes(what: str) -> DataError:
    return DataError(
        f"there is no {what}, which needs a column of classes: this response is counts, or is "
        "computed by the formula"
    )


@dataclass(frozen=True, eq=False)
class RegressionCheck:
    """Counts have no two sides for a hyperplane, so there is a diagnosis but no verdict."""

    separation: Separation
    lang: str | None = None

    @property
    def status(self) -> None:
        return None

    @property
    def timed_out(self) -> bool:
        return self.separation.timed_out

    @property
    def certificate(self) -> NoReturn:
        raise no_classes("certificate")

    def to_dict(self) -> Json:
        """What `check --json` prints."""
        model = self.separation.model
        found: Json = {
            "n_rows": model.design.matrix.shape[0],
            "n_dropped_rows": model.origin.dropped,
        }
        found |= {"status": None, "intercept": self.separation.intercept}
        return found | {"timed_out": self.timed_out, "separation": self.separation.to_dict()}

    def to_text(self, *, lang: str | None = None) -> str:
        with speaking(lang or self.lang):
            return str(self.separation)

    def save_plot(self, path: PathLike) -> None:
        raise no_classes("plot")

    def to_html(self, path: PathLike, *, lang: str | None = None) -> None:
        self.separation.to_html(path, lang=lang or self.lang)

    def __str__(self) -> str:
        return self.to_text()
