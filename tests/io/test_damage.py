"""A damaged file ends in a message that names it, and the caller's process lives.

ROSENBLATT_DAMAGED_COPIES sets how many copies of each format are tried.
"""

import os
import random
import shutil

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from reader import FILES, read

import rosenblatt as rb
from rosenblatt.io.formats import readstat

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")

COPIES = int(os.environ.get("ROSENBLATT_DAMAGED_COPIES", 20))
TABLE = pd.DataFrame({"X": np.arange(40) / 8, "S": ["aa", "b"] * 20, "Y": [0, 1, 1, 0] * 10})
LABELS = {"variable_value_labels": {"Y": {0: "no", 1: "yes"}}}
WRITERS = {
    "dta": lambda path: pyreadstat.write_dta(TABLE, path, **LABELS),
    "old.dta": lambda path: pyreadstat.write_dta(TABLE, path, version=10, **LABELS),
    "sav": lambda path: pyreadstat.write_sav(TABLE, path, row_compress=True, **LABELS),
    "zsav": lambda path: pyreadstat.write_sav(TABLE, path, compress=True, **LABELS),
    "por": lambda path: pyreadstat.write_por(TABLE, path),
    "xpt": lambda path: pyreadstat.write_xport(TABLE, path),
    "sas7bdat": lambda path: shutil.copy(FILES / "trial.sas7bdat", path),
    "xls": lambda path: shutil.copy(FILES / "far_cell.xls", path),
    "xlsx": lambda path: TABLE.to_excel(path, index=False),
    "parquet": TABLE.to_parquet,
}


def damaged(content, draw):
    if draw.random() < 0.1:
        return content[: draw.randrange(len(content))]
    copy, filled = bytearray(content), [at for at, byte in enumerate(content[:-2]) if byte]
    for at in draw.sample(filled, draw.choice([1, 1, 3, 8])):
        copy[at + draw.randrange(3)] = draw.choice([0, 127, 255, draw.randrange(256)])
    return copy


@pytest.mark.slow
@pytest.mark.parametrize("format", WRITERS)
def test_damaged_copies_are_read_or_refused(tmp_path, format):
    WRITERS[format](path := tmp_path / f"table.{format}")
    content, draw, refused = path.read_bytes(), random.Random(0), 0
    for _ in range(COPIES):
        path.write_bytes(damaged(content, draw))
        try:
            rb.train(path, max_passes=1)
        except rb.DataError:
            refused += 1
    assert refused


@pytest.mark.parametrize("name", ["damaged.sav", "damaged.dta"])
def test_a_file_that_crashes_the_library_is_named(name):
    with pytest.raises(rb.DataError, match=f"{name} cannot be read as .* damaged"):
        read(FILES / name)


def test_so_is_a_broken_catalog_beside_sound_data(tmp_path):
    (tmp_path / "formats.sas7bcat").write_bytes((FILES / "trial.sas7bcat").read_bytes()[:500])
    with pytest.raises(rb.DataError, match=r"formats\.sas7bcat, the catalog .* cannot be read"):
        read(shutil.copy(FILES / "trial.sas7bdat", tmp_path))


def test_a_reader_that_never_ends_is_ended(monkeypatch):
    monkeypatch.setattr(readstat, "SECONDS", 0)
    with pytest.raises(rb.DataError, match="did not end"):
        read(FILES / "scale.sav")


def test_a_count_of_rows_that_the_file_cannot_hold_takes_no_memory(write):
    content = bytearray((FILES / "scale.sav").read_bytes())
    content[80:84] = (10**8).to_bytes(4, "little")
    with pytest.raises(rb.DataError, match="too small for its 100,000,000 rows"):
        read(write(bytes(content)))


def test_a_transport_file_that_is_cut_short_is_refused(tmp_path):
    with pytest.raises(rb.DataError, match="cut short: its size is no multiple of 80"):
        read(FILES / "cut_short.xpt")
    WRITERS["xpt"](path := tmp_path / "table")
    path.write_bytes(path.read_bytes()[:-160])
    with pytest.raises(rb.DataError, match="cut short in the middle of a row"):
        read(path)


@pytest.mark.parametrize(("name", "cell"), [("far_cell.xls", "IV65536"), ("far_cell.xlsb", "AU1")])
def test_a_far_cell_is_refused_in_the_binary_workbooks_too(name, cell):
    with pytest.raises(rb.DataError, match=f"reaches cell {cell}.* limit of 8,388,608 cells"):
        read(FILES / name)
