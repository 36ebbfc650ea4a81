"""One table with numbers, categories and missing cells gives one answer from every format."""

import gzip

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import rosenblatt as rb

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::rosenblatt.DataWarning")]

N = 40
TABLE = pd.DataFrame(
    {
        "DOSE": [np.nan if i % 13 == 5 else i * 7 % 11 / 4 for i in range(N)],
        "AGE": [20 + i * 5 % 17 for i in range(N)],
        "SITE": [None if i % 17 == 3 else ["east", "north", "west"][i % 3] for i in range(N)],
        "ILL": [np.nan if i == 8 else float(i % 3 == 1 or i % 5 == 0) for i in range(N)],
    }
)
COMPLETE = len(TABLE.dropna())
CODED = TABLE.assign(SITE=TABLE.SITE.map({"west": 1, "east": 2, "north": 3}))
LABELS = {"variable_value_labels": {"SITE": {1: "west", 2: "east", 3: "north"}}}
TEXT = TABLE.astype({"ILL": "Int64"})
JSON = TEXT.to_json(orient="records", lines=True)
ARFF = """@relation t
@attribute DOSE real
@attribute AGE integer
@attribute SITE {west,east,north}
@attribute ILL {0,1}
@data
"""


def aligned(path):
    path.write_text(TABLE.fillna({"SITE": "."}).to_string(index=False, na_rep="."))


def by_r(path):
    TEXT.set_axis(range(N, 0, -1)).to_csv(path, sep=" ", index_label=False, na_rep="NA")


def stata_by_pandas(path):
    TABLE.astype({"SITE": "category"}).to_stata(path, write_index=False)


def records(path):
    columns = [TABLE.DOSE, TABLE.AGE, TABLE.SITE.fillna("").to_numpy("U5"), TABLE.ILL]
    with path.open("wb") as stream:
        np.save(stream, np.rec.fromarrays(columns, names=list(TABLE)))


def workbook(path):
    with path.open("wb") as stream:
        TABLE.to_excel(stream, index=False)


WRITERS = {
    "tabs": lambda path: TEXT.to_csv(path, sep="\t", index=False),
    "aligned, with dots": aligned,
    "R": by_r,
    "full-width": lambda path: TEXT.to_csv(path, sep="，", index=False),
    "arff": lambda path: path.write_text(ARFF + TEXT.to_csv(index=False, header=False, na_rep="?")),
    "jsonl": lambda path: path.write_text(JSON),
    "jsonl, packed": lambda path: path.write_bytes(gzip.compress(JSON.encode())),
    "parquet": TEXT.to_parquet,
    "excel": workbook,
    "numpy": records,
    "stata": lambda path: pyreadstat.write_dta(CODED, path, **LABELS),
    "stata, by pandas": stata_by_pandas,
    "spss": lambda path: pyreadstat.write_sav(CODED, path, **LABELS),
    "spss, packed": lambda path: pyreadstat.write_sav(CODED, path, compress=True, **LABELS),
    "spss, portable": lambda path: pyreadstat.write_por(TABLE, path),
    "sas": lambda path: pyreadstat.write_xport(TABLE, path),
    "sas, version 5": lambda path: pyreadstat.write_xport(TABLE, path, file_format_version=5),
}


@pytest.mark.parametrize("format", WRITERS)
def test_the_model_and_the_verdict_are_those_of_the_csv(tmp_path, format):
    TEXT.to_csv(csv := tmp_path / "table.csv", index=False)
    WRITERS[format](path := tmp_path / "table")
    want, model = rb.train(csv), rb.train(path)
    assert (model.features, model.classes, model.n_rows) == (want.features, [0, 1], N - 1)
    assert (model.weights.tolist(), model.bias) == (want.weights.tolist(), want.bias)
    assert want.scores(path).tolist() == model.scores(csv).tolist()

    proved, verdict = (rb.check(x, drop_incomplete=True, separation=True) for x in (csv, path))
    assert (verdict.status, verdict.n_rows) == ("inseparable", COMPLETE)
    declared = TEXT.astype({"SITE": pd.CategoricalDtype(["west", "east", "north"], ordered=True)})
    alike = declared if format in ("arff", "stata", "spss", "spss, packed") else csv
    assert verdict.rows == proved.rows
    assert verdict.separation == rb.find_separation(alike, drop_incomplete=True)
    assert rb.verify(verdict.certificate, path) and rb.verify(proved.certificate, path)


ROWS = np.arange(600)
ARMS, FATES = {1: "placebo", 2: "low", 3: "high"}, {0: "Survived", 1: "Died"}
STORED = pd.DataFrame(
    {
        "id": ROWS + 1,
        "user": [f"u{i % 40}" for i in ROWS],
        "code": [["007", "07", "7"][i // 5 % 3] for i in ROWS],
        "seen": pd.Timestamp("2020-01-01") + pd.to_timedelta(ROWS % 90, "D"),
        "arm": ROWS // 3 % 3 + 1,
        "n": ROWS % 7,
        "fate": ((ROWS % 40 < 3) | (ROWS // 3 % 3 + ROWS // 5 % 3 + ROWS % 11 // 6 > 2)) * 1,
    }
)
FRAME = STORED.assign(
    arm=pd.Categorical(STORED.arm.map(ARMS), ARMS.values(), ordered=True),
    fate=pd.Categorical(STORED.fate.map(FATES), FATES.values(), ordered=True),
)
CODES = {"variable_value_labels": {"arm": ARMS, "fate": FATES}}
WEIGHTED, ORDERED = {"weights": "n"}, {"weights": "n", "positive": "Died"}


def weighted_spss(path):
    pyreadstat.write_sav(STORED, path, **CODES)
    content = path.read_bytes()
    path.write_bytes(content[:76] + (6).to_bytes(4, "little") + content[80:])


def weighted_arff(path):
    kinds = "real", "string", "string", "date", "{placebo,low,high}", "{Survived,Died}"
    table = FRAME.drop(columns="n")
    head = "".join(f"@attribute {x} {kind}\n" for x, kind in zip(table, kinds, strict=True))
    rows = table.assign(n=FRAME.n.map("{{{}}}".format)).to_csv(index=False, header=False)
    path.write_text(f"@relation t\n{head}@data\n{rows}")


def json_lines(path):
    FRAME.to_json(path, orient="records", lines=True, date_format="iso")


def sheet(path):
    with path.open("wb") as stream:
        FRAME.to_excel(stream, index=False)


DECLARING = {
    "spss": (weighted_spss, {}),
    "arff": (weighted_arff, {}),
    "stata": (lambda path: pyreadstat.write_dta(STORED, path, **CODES), WEIGHTED),
    "parquet": (FRAME.to_parquet, WEIGHTED),
    "sas": (
        lambda path: pyreadstat.write_xport(FRAME.astype({"arm": str, "fate": str}), path),
        ORDERED,
    ),
    "jsonl": (json_lines, ORDERED),
    "excel": (sheet, ORDERED),
    "csv": (lambda path: FRAME.to_csv(path, index=False), ORDERED),
}


@pytest.mark.parametrize("format", DECLARING)
def test_codes_weights_dates_strings_and_ids_give_what_the_frame_gives(tmp_path, format):
    """The options say what a format cannot hold."""
    write, options = DECLARING[format]
    write(path := tmp_path / "table")
    want, model = rb.train(FRAME, **WEIGHTED), rb.train(path, **options)
    assert (len(want.features), want.classes) == (46, ["Survived", "Died"])
    assert (model.features, model.classes) == (want.features, want.classes)
    assert (model.weights.tolist(), model.bias) == (want.weights.tolist(), want.bias)
    assert want.scores(path).tolist() == model.scores(FRAME).tolist()

    proved, verdict = rb.check(FRAME, **WEIGHTED), rb.check(path, separation=True, **options)
    assert (verdict.status, verdict.columns) == (proved.status, proved.columns)
    assert verdict.separation.kind == proved.separation.kind == "quasi-complete"
    assert verdict.separation.rows == proved.separation.rows
