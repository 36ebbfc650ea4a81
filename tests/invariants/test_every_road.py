"""One table gives one answer by every road: each verb and estimator, on each container."""

import json
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest
from containers import FRAMES, IN_MEMORY, ON_DISK, REORDERED, UNDECLARED, UNNAMED, Category
from oracles import naive_perceptron

import rosenblatt as rb

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]

N = 40
LEVEL = [1 + i // 2 % 3 for i in range(N)]
SIDE = [int(i % 4 == 1) for i in range(N)]
# Quarters, so that a float and its decimal are the same number.
X1 = [(i * 7 % 11) / 4 + 3 * SIDE[i] for i in range(N)]
X2 = [i * 5 % 7 - 3 for i in range(N)]


def without(cells, *rows):
    return type(cells)(None if i in rows else x for i, x in enumerate(cells))


@dataclass
class Case:
    table: dict
    status: str
    separation: str
    incomplete: tuple = ()


CASES = {
    "numbers": Case({"a": X1, "b": X2, "y": SIDE}, "separable", "complete"),
    # As a number, g separates nothing. As a category, its middle level is all of one class.
    "declared category": Case(
        {"g": Category(LEVEL), "y": [int(g == 2 or i % 2) for i, g in enumerate(LEVEL)]},
        "inseparable",
        "quasi-complete",
    ),
    "integers past 2^53": Case(
        {"t": [17 * 10**17 + side for side in SIDE], "z": [0.5] * N, "y": SIDE},
        "separable",
        "complete",
    ),
    "missing number": Case(
        {"t": without([2**60 + side for side in SIDE], 12), "a": without(X1, 30), "y": SIDE},
        "separable",
        "complete",
        (12, 30),
    ),
    "missing float": Case({"a": without(X1, 3), "b": X2, "y": SIDE}, "separable", "complete", (3,)),
    "missing label": Case(
        {"a": X1, "b": X2, "y": without(SIDE, 22)}, "separable", "complete", (22,)
    ),
    "missing category": Case(
        {"a": X1, "g": without(Category("uvw"[g - 1] for g in LEVEL), 0, 17), "y": SIDE},
        "separable",
        "complete",
    ),
}


def holds(container, case):
    """A sparse matrix has only floats."""
    return container != "sparse" or IN_MEMORY["numpy"](CASES[case].table).dtype == float


ROADS = [(c, case) for case in CASES for c in (*IN_MEMORY, *ON_DISK) if holds(c, case)]


@dataclass
class Road:
    container: str
    case: Case
    data: object
    options: dict
    """What the container cannot declare is said with an option."""

    def names(self, found):
        """With the table's own names, for a container that has none."""
        for j, name in enumerate(self.case.table if self.container in UNNAMED else ()):
            found = [x.replace(f"column {j + 1}", name) for x in found]
        return list(found)

    def split(self):
        """X and y apart, and the options for X."""
        *features, label = self.case.table
        if self.container in FRAMES:
            take = self.data.select if self.container == "arrow" else self.data.__getitem__
            return take(features), self.data[label]
        rest = {name: self.case.table[name] for name in features}
        return IN_MEMORY[self.container](rest), self.case.table[label]


def road_to(container, case, folder):
    table = CASES[case].table
    data = ON_DISK[container](table, folder / "data") if container in ON_DISK else None
    declared = [j + 1 for j, cells in enumerate(table.values()) if isinstance(cells, Category)]
    options = {"categorical": declared} if declared and container in UNDECLARED else {}
    return Road(container, CASES[case], data or IN_MEMORY[container](table), options)


@pytest.fixture(params=ROADS, ids=" - ".join)
def road(request, tmp_path):
    return road_to(*request.param, tmp_path)


def coded(case):
    """The names, exact rows and signs of the complete rows, worked out here."""
    *features, label = case.table
    columns = {}
    for name in features:
        if isinstance(cells := case.table[name], Category):
            for level in sorted({"" if x is None else str(x) for x in cells}):
                found = [int(("" if x is None else str(x)) == level) for x in cells]
                columns[f"{name}={level or '(missing)'}"] = found
        else:
            columns[name] = cells
    kept = [i for i in range(N) if i not in case.incomplete]
    rows = [[Fraction(cells[i]) for cells in columns.values()] for i in kept]
    return list(columns), rows, [2 * case.table[label][i] - 1 for i in kept]


def test_the_exact_verbs_agree(road):
    names, rows, signs = coded(road.case)
    options = road.options | {"drop_incomplete": bool(road.case.incomplete)}
    verdict = rb.check(road.data, **options)
    assert (verdict.status, road.names(verdict.columns)) == (road.case.status, names)
    assert verdict.n_rows == len(rows)
    certificate = json.loads(json.dumps(verdict.certificate))
    assert rb.verify(certificate, road.data) is True

    kept = np.delete(np.arange(N), list(road.case.incomplete))
    whole = [
        k for k, i in enumerate(kept) if all(x[i] is not None for x in road.case.table.values())
    ]
    found = rb.find_separation(road.data, **road.options)
    want = rb.find_separation([rows[k] for k in whole], [signs[k] for k in whole])
    assert (found.kind, len(found.rows)) == (road.case.separation, len(want.rows))
    blocking = rb.blocking_rows(road.data, time_limit=0, **options)
    assert len(blocking.rows) == min(signs.count(1), signs.count(-1))
    for verb, figure in (rb.max_margin, "lower"), (rb.mistake_bound, "bound"):
        if verdict.status == "separable":
            got, known = verb(road.data, **options), verb(rows, signs)
            assert getattr(got, figure) == pytest.approx(getattr(known, figure), rel=1e-5)
        else:
            with pytest.raises(rb.DataError, match="no hyperplane separates"):
                verb(road.data, **options)

    run = rb.trace(road.data, exact=True, max_passes=3, **options)
    assert road.names(run.columns) == names
    if road.container not in REORDERED:
        w, b, updated, _ = naive_perceptron(rows, signs, run.passes)
        assert (list(run.weights), run.bias, run.rows.tolist()) == (w, b, kept[updated].tolist())
        assert found.rows == kept[whole][want.rows].tolist()
        assert rb.verify(certificate | {"columns": None}, rows, [int(s > 0) for s in signs])


@pytest.mark.parametrize("verb", [rb.trace, rb.check, rb.max_margin])
@pytest.mark.parametrize("way", [x for x in ROADS if CASES[x[1]].incomplete], ids=" - ".join)
def test_a_missing_cell_is_the_same_error(way, verb, tmp_path):
    road = road_to(*way, tmp_path)
    what = "label" if way[1] == "missing label" else "number"
    count = len(road.case.incomplete)
    with pytest.raises(rb.DataError, match=f"the {what} is missing.* {count} incomplete row"):
        verb(road.data, **road.options)


@pytest.mark.parametrize("way", [x for x in ROADS if x[0] in IN_MEMORY], ids=" - ".join)
def test_labels_given_apart_give_the_verdict_of_a_label_column(way, tmp_path):
    road = road_to(*way, tmp_path)
    (X, y), names = road.split(), coded(road.case)[0]
    options = road.options | {"drop_incomplete": bool(road.case.incomplete)}
    verdict = rb.check(X, y, **options)
    assert (verdict.status, verdict.n_rows) == (road.case.status, N - len(road.case.incomplete))
    assert road.container in UNNAMED or list(verdict.columns) == names
    assert rb.verify(verdict.certificate, X, y, **options)
    if road.case.incomplete:
        with pytest.raises(rb.DataError, match=r"missing|None' is not a number"):
            rb.check(X, y)
    elif verdict.hyperplane and not road.options and road.container not in REORDERED:
        assert verdict.hyperplane.predict(X).tolist() == road.case.table["y"]


def test_train_gives_the_same_features_shares_and_predictions(road):
    table, options = road.case.table, {"holdout": 0.25, "max_passes": 8}
    model = rb.train(road.data, **options, **road.options)
    home = rb.train(IN_MEMORY["pandas"](table), **options)
    labels = [x for x in table["y"] if x is not None]
    shares = np.array([labels.count(0), labels.count(1)]) / 4
    assert abs(model.confusion.sum(axis=1) - shares).max() < 1
    assert model.confusion.sum(axis=1).tolist() == home.confusion.sum(axis=1).tolist()
    assert (model.n_rows, model.classes) == (home.n_rows, [0, 1])
    if road.container in REORDERED:  # Other rows are held out, and a rare level may be among them.
        whole = rb.train(road.data, max_passes=1)
        assert whole.features == rb.train(IN_MEMORY["pandas"](table), max_passes=1).features
    else:
        assert road.names(model.features) == home.features
        for own, wanted in zip(model.encoder.terms, home.encoder.terms, strict=True):
            learned = "shares" if own.kind == "levels" else "centre"
            assert getattr(own, learned) == pytest.approx(getattr(wanted, learned))
    if not road.container.startswith("dask"):  # There, partitions learn side by side.
        assert model.weights.tolist() == home.weights.tolist()
    found, want = home.scores(road.data).tolist(), home.scores(table).tolist()
    arrange = sorted if road.container in REORDERED else list
    assert arrange(found) == pytest.approx(arrange(want), rel=1e-5)


ESTIMATORS = [rb.Perceptron(max_iter=3), rb.KernelPerceptron(max_iter=3)]
ERRORS = {
    "missing number": "NaN|None",
    "missing float": "NaN|None",
    "missing label": "the label is missing",
    "missing category": "is not a number",
}


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda x: type(x).__name__)
@pytest.mark.parametrize("way", [x for x in ROADS if x[0] in FRAMES | UNNAMED], ids=" - ".join)
def test_an_estimator_gives_the_same_model_or_the_same_error(way, estimator, tmp_path):
    road, (container, case) = road_to(*way, tmp_path), way
    X, y = road.split()
    if case in ERRORS:
        with pytest.raises(rb.DataError, match=f"{ERRORS[case]}|one machine's memory"):
            estimator.fit(X, y)
        return
    *columns, labels = road.case.table.values()
    floats = np.array(columns, float).T
    if container.startswith("dask") and isinstance(estimator, rb.KernelPerceptron):
        with pytest.raises(rb.DataError, match="one machine's memory"):
            estimator.fit(X, y)
    else:
        want = estimator.fit(floats, labels).decision_function(floats)
        estimator.fit(X, y)
        names = getattr(estimator, "feature_names_in_", None)
        assert container in UNNAMED or names.tolist() == list(road.case.table)[:-1]
        assert container.startswith("dask") or estimator.decision_function(X) == pytest.approx(want)
    estimator.fit(floats, labels)
    found = np.asarray(estimator.decision_function(X)).tolist()
    arrange = sorted if container in REORDERED else list
    assert arrange(found) == pytest.approx(arrange(estimator.decision_function(floats).tolist()))


@pytest.mark.parametrize("container", [*IN_MEMORY, *ON_DISK])
def test_a_saved_estimator_predicts_from_any_container(container, tmp_path):
    road = road_to(container, "numbers", tmp_path)
    frame = IN_MEMORY["pandas"](road.case.table)
    rb.save(rb.Perceptron().fit(frame[["a", "b"]], frame.y), tmp_path / "model")
    arrange = sorted if container in REORDERED else list
    assert arrange(rb.predict(tmp_path / "model", road.data)) == arrange(SIDE)
