"""What the package raises and warns of."""

from importlib.util import find_spec


class DataError(ValueError):
    """The data, or a saved file, cannot be used. The message names the place and the cause."""


class FlagError(DataError):
    """A fault, and then pieces of advice on the reading options for a caller who has them."""

    def __str__(self) -> str:
        return "; ".join(self.args)

    def advising(self, advice: str) -> DataError:
        return DataError(f"{self.args[0]}; {advice}")


class TitleError(FlagError):
    """The first lines of a file are not rows. `skip` would pass over them."""

    skip = 0


class ArgumentError(DataError, TypeError):
    """A call has an unknown keyword, or an object of the wrong type."""


class TooLargeError(DataError):
    """An analysis is past its stated limit."""


class DataWarning(UserWarning):
    """The work went on, but something in the data deserves a look."""


class MissingExtraError(ImportError):
    """An optional dependency is not installed."""


def require_extra(extra: str, module: str, what: str = "this") -> None:
    if find_spec(module) is None:
        raise MissingExtraError(
            f"{what} needs the {extra!r} extra, rosenblatt[{extra}]: "
            f"in a clone of the project, run pip install '.[{extra}]'"
        )
