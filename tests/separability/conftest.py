import csv
from decimal import Decimal

import pytest


@pytest.fixture(scope="session")
def read():
    """Gives a CSV file's features as the decimals typed, and its last column as labels."""

    def read(path, header=True):
        with open(path, newline="") as stream:
            rows = [row for row in csv.reader(stream) if row][header:]
        return [[Decimal(x) for x in row[:-1]] for row in rows], [row[-1] for row in rows]

    return read
