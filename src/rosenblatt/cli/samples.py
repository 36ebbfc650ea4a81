"""A file as exact rows and labels, for `trace`, `check` and `verify`."""

from typing import Any

from rosenblatt.cli.options import given
from rosenblatt.core.arrays import Array
from rosenblatt.core.messages import log, quoted
from rosenblatt.features.exact import Sample, read_sample
from rosenblatt.io.reading import Reading


def read_sides(
    file: str, positive: str | None, drop_incomplete: bool, **reading: Any
) -> tuple[Sample, Array, Any]:
    """The sample, its labels, and the positive one: None for many classes, if none is named."""
    sample = read_sample(file, Reading(**given(reading)), drop_incomplete)
    classes, chosen = sample.classes, None
    if positive is not None or len(classes.values) == 2:
        k = 1 if positive is None else classes.number(positive)
        chosen = classes.values[k]
        log.info("The positive class is %s.", quoted(classes.spellings[k]))
    return sample, classes.array()[sample.labels], chosen
