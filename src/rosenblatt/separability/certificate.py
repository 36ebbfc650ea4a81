"""Writes what `verifier` reads."""

import copy

from rosenblatt.core.files import Json
from rosenblatt.core.labels import Sides
from rosenblatt.core.sample import Sample


def certificate(sample: Sample, intercept: bool, claim: Json) -> Json:
    origin = sample.origin
    return {
        "format": "rosenblatt-certificate",
        "version": 1,
        "numbers": "decimal" if origin.decimal else "exact",
        "intercept": intercept,
        "columns": None if sample.names is None else list(sample.names),
        **claim,
        **({} if origin.missing is None else {"missing": list(origin.missing)}),
        **({} if origin.reading is None else {"reading": copy.deepcopy(origin.reading)}),
    }


def label_texts(sample: Sample, sides: Sides) -> Json:
    text = sample.label_text
    return {"positive": text(sides.positive), "negative": list(map(text, sides.negative))}
