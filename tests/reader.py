"""What a file is read as, for the tests of every format."""

from decimal import Decimal

import numpy as np
from oracles import FIXTURES

from rosenblatt.features.samples import read_sample
from rosenblatt.io.options import Reading

FILES = FIXTURES / "files"


def read(path, drop_incomplete=False, **options):
    """The names, the exact rows, the labels and the lines."""
    sample = read_sample(path, None, Reading.of(read, options), drop_incomplete)
    block, d = sample.whole(), sample.width
    rows = [[row.get(j, 0) for j in range(d)] for row in block.matrix.all_exact_rows()]
    floats = block.matrix.values
    assert np.array_equal(getattr(floats, "toarray", lambda: floats)(), np.array(rows, float))
    labels = [sample.classes[k] for k in block.codes]
    return list(block.matrix.names), rows, labels, sample.origin.places.numbers.tolist()


def decimals(rows):
    return [list(map(Decimal, row)) for row in rows]
