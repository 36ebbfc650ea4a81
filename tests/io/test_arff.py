"""ARFF as Weka reads it."""

import numpy as np
import pytest
from reader import FILES, read

import rosenblatt as rb
from rosenblatt.io import sources

HEAD = "@relation t\n@attribute x numeric\n@attribute c {a,b}\n@data\n"


@pytest.mark.parametrize(
    "rows",
    [
        "1\ta\n5\tb",
        "1 a\n5   b % note",
        "1, a {2}\n5,b,{0.5}",
        "1,'a',{ 2 } % {3}\n5\t\"b\"\t{1e-1}",
        "{0 1}, {2}\n{0 5, 1 b} {3}",
        "{0\t1 1 a}\n{ 0 5,1 'b' }",
        "1,,a\n5,b,",
    ],
)
def test_values_are_parted_by_commas_or_blanks_and_may_have_a_weight(write, rows):
    assert read(write(HEAD + rows)) == (["x"], [[1], [5]], ["a", "b"], [5, 6])


def test_the_declarations_in_all_their_forms(write):
    head = """@Relation 'a b' % note
        @attribute\t"x, 1"\tinteger [0, 9] % note
        @attribute bag relational
          @attribute inner numeric
        @end bag
        @attribute when date "yyyy-MM-dd HH:mm"
        @attribute c{low '5% or {so}'} % note, {here}
        @DATA
    """
    rows = """1 '1\\n2' "2020-01-01 10:00" low\n2,"3",?,'5% or {so}'\n"""
    with pytest.warns(rb.DataWarning, match="Left out column '(bag|when)'"):
        assert read(write(head + rows))[:3] == (["x, 1"], [[1], [2]], ["low", "5% or {so}"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            HEAD + "1,a\n2,c",
            "line 6, column 'c': 'c' is not among the declared values, 'a' and 'b'",
        ),
        (HEAD + "1,a\n2,B", "line 6.*'B' is not among"),
        (HEAD + "1,a\n{0 2, 1 c}", "line 6.*'c' is not among"),
        (HEAD + "1,a,{-1}\n2,b", "line 5: the weight '-1' is not"),
        (HEAD + "1,a,{heavy}\n2,b", "line 5: the weight 'heavy' is not"),
        (HEAD + "1,a,{1e999}\n2,b", "line 5: the weight '1e999' is not"),
        (HEAD + "1 a b\n2,b", "line 5 has"),
        (HEAD.replace("numeric", "numbers"), "line 2.*not an ARFF declaration"),
    ],
)
def test_what_weka_refuses_is_refused(write, text, message):
    with pytest.raises(rb.DataError, match=message):
        read(write(text))


def test_a_string_is_not_a_number(write):
    assert read(write(HEAD.replace("numeric", "string") + "1,a\n02,b"))[0] == ["x=02", "x=1"]


def test_a_question_mark_is_missing_whatever_the_marks_unless_it_is_quoted(write):
    path = write(HEAD.replace("a,b", "a,'?'") + "1,a\n?,a\n2,'?'\n3,?")
    with pytest.warns(rb.DataWarning, match="lines 6 and 8"):
        assert read(path, True, missing=[])[2] == ["a", "?"]


@pytest.mark.filterwarnings("ignore:Stopped at the limit")
@pytest.mark.parametrize("parts", [1, 2])
def test_row_weights_are_the_sample_weights_of_the_fit(write, parts, monkeypatch):
    monkeypatch.setattr(sources, "HEAD_BYTES", 1)
    x, y, weights = np.array([-1, 1] * 6), [0, 1, 1, 0] * 3, [1] * 6 + [9, 9, 0.5, 0.5, 9, 9]
    rows = [f"{a},{'ab'[b]},{{{w}}}\n" for a, b, w in zip(x, y, weights, strict=True)]
    for k, some in enumerate(np.array_split(rows, parts)):
        folder = write(HEAD + "".join(some), f"parts/{k}.arff").parent
    model = rb.train(folder, shuffle=False)
    X = x[:, None].astype(np.float32)
    fits = [rb.Perceptron(shuffle=False).fit(X, y, sample_weight=w) for w in (weights, None)]
    assert model.weights == pytest.approx(fits[0].coef_[0])
    assert model.weights != pytest.approx(fits[1].coef_[0])


def test_a_row_of_weight_zero_is_absent_but_is_predicted(write):
    assert read(FILES / "weights.arff")[2] == list("aabb")
    path = write(HEAD + "1,a\n2,b\n3,a,{0}")
    with pytest.warns(rb.DataWarning, match="1 row of weight 0.*line 7"):
        verdict, model = rb.check(path), rb.train(path)
    assert (verdict.status, model.n_rows, len(model.predict(path))) == ("separable", 2, 3)
