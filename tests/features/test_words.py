"""Words are counted by number, in bulk. Counting their strings one by one must give the same."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rosenblatt as rb
from rosenblatt.features import words
from rosenblatt.features.terms import words as term
from rosenblatt.features.vocabulary import Vocabulary, distinct_pairs
from rosenblatt.io import sources, streams
from rosenblatt.io.cells import text_cells
from rosenblatt.io.formats import delimited

ASCII = st.text(st.characters(max_codepoint=127), max_size=12)
TEXTS = ASCII | st.text("aAb_1 \t\n!$'é你ΣΑكَ\xa0😀", max_size=12) | st.text(max_size=6)
ENTRIES = st.lists(st.from_regex("[abc]( [abc])?", fullmatch=True), unique=True)


def entries_of(found):
    return [*found, *map(" ".join, pairwise(found))]


def every(vocabulary):
    return vocabulary.texts(np.arange(len(vocabulary)))


@pytest.mark.parametrize(
    ("splitting", "split"), [("unicode", words.split_words), ("ranges", words._split_by_ranges)]
)
@given(st.lists(TEXTS, max_size=6))
def test_the_counts_are_those_of_each_text_alone(splitting, split, texts):
    counts = words.count_words(text_cells(texts), splitting)
    names = every(counts.vocabulary)
    found = [{x: n for x, n in zip(names, row, strict=True) if n} for row in counts.table.toarray()]
    assert found == [Counter(entries_of(split(text))) for text in texts]
    assert counts.table.nnz == sum(map(len, found))


def test_a_word_may_come_more_often_than_a_byte_can_count():
    counts = words.count_words(text_cells(["a " * 256, "a " * 70_000]), "unicode")
    assert counts.table.toarray().tolist() == [[256, 255], [70_000, 69_999]]


@pytest.mark.parametrize("top", [1, 9, 2**28, 2**29, 2**31])
@given(st.data())
def test_pairs_are_sorted_and_numbered_however_many_the_words(top, data):
    number = st.integers(max(0, top - 3), top - 1) | st.just(0)
    pairs = data.draw(st.lists(st.tuples(number, number), max_size=70))
    keys, places = distinct_pairs(*np.array(pairs, np.int32).reshape(-1, 2).T)
    distinct = [divmod(key, 2**32) for key in keys.tolist()]
    assert distinct == sorted(set(pairs))
    assert [distinct[k] for k in places] == pairs


@given(ENTRIES, ENTRIES)
def test_entries_keep_their_text_when_joined_or_looked_up(some, others):
    (first, numbers), (second, _) = Vocabulary.of(some), Vocabulary.of(others)
    assert first.texts(numbers) == some
    both, each = Vocabulary.joined([first, second])
    assert [both.texts(new) for new in each] == [every(first), every(second)]
    places = {text: k for k, text in enumerate(every(first))}
    assert first.numbers_of(second).tolist() == [places.get(x, -1) for x in every(second)]


def some_texts(write, monkeypatch, seed=0):
    """In a file of many batches."""
    monkeypatch.setattr(streams, "BATCH_BYTES", 600)
    monkeypatch.setattr(delimited, "SAMPLE_CHARACTERS", 600)
    monkeypatch.setattr(sources, "HEAD_BYTES", 1)
    rng = np.random.default_rng(seed)
    texts = [[f"w{k}" for k in rng.zipf(1.5, 8) % 50] for _ in range(200)]
    lines = (f"{' '.join(text)},{k % 2}\n" for k, text in enumerate(texts))
    return texts, write("t,y\n" + "".join(lines), f"{seed}.csv")


def test_a_models_scores_are_tf_idf_by_the_book(write, monkeypatch):
    texts, path = some_texts(write, monkeypatch)
    model = rb.train(path, text="t", expand="none")
    rows_with = Counter(x for text in texts for x in set(entries_of(text)))
    weights = dict(zip(model.features, model.weights, strict=True))
    assert set(weights) == {f"t: {x}" for x in rows_with}

    new, later = some_texts(write, monkeypatch, seed=1)
    for text, score in zip(new, model.scores(later), strict=True):
        counts = Counter(x for x in entries_of(text) if x in rows_with)
        x = {k: (1 + np.log(n)) * (1 + np.log(201 / (1 + rows_with[k]))) for k, n in counts.items()}
        total = sum(weights[f"t: {k}"] * x[k] for k in x) / np.linalg.norm([*x.values()])
        assert score == pytest.approx(total + model.bias, abs=1e-4)


@pytest.mark.parametrize("most", [10, 40, 300])
def test_a_column_keeps_its_commonest_entries_with_their_words(write, monkeypatch, most):
    texts, path = some_texts(write, monkeypatch)
    monkeypatch.setattr(term, "MAX_WORDS", most)
    kept = {name.removeprefix("t: ") for name in rb.train(path, text="t", expand="none").features}
    rows_with = Counter(x for text in texts for x in set(entries_of(text)))
    assert len(kept) == most
    assert {word for entry in kept for word in entry.split()} <= kept
    assert {x for x, _ in rows_with.most_common(most // 2)} <= kept
