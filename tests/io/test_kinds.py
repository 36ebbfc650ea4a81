"""Columns that are hard to tell from numbers: codes, fractions and durations."""

from fractions import Fraction

import pytest
from reader import FILES, read

import rosenblatt as rb


def column(write, cells):
    return write("c,x,y\n" + "".join(f'"{c}",{i}.5,{i % 2}\n' for i, c in enumerate(cells)))


def test_many_different_codes_make_an_identifier():
    with pytest.warns(rb.DataWarning, match="Left out column 'ticket'.*codes.*--categorical"):
        assert rb.train(FILES / "mixed_codes.csv").features == ["fare"]
    assert len(read(FILES / "mixed_codes.csv", categorical="ticket")[0]) == 7


def test_the_titanic_table_trains(data):
    with pytest.warns(rb.DataWarning) as caught:
        model = rb.train(data("titanic.csv"), "Survived", holdout=0.2)
    assert any("Left out column 'Ticket'" in str(x.message) for x in caught)
    assert model.n_rows + model.record.tested.n_rows == 891 and model.test_accuracy > 0.72


@pytest.mark.parametrize(
    "cells",
    [
        [*range(1000, 1100), "A/5 21171", "1O5"],
        [1200, 3400, "5600 kg", "7800 kg", 9100],
        [120, 340, "about 560", "ca. 780", 910],
        [1200, 3400, "USD 5600", "USD 7800", 9100],
        [1.5, 2.5, "X1", "X2", 3.5],
    ],
)
def test_a_few_bad_cells_among_numbers_stay_an_error(write, cells):
    with pytest.raises(rb.DataError, match=r"line \d+, column 'c'.* is not a number"):
        read(column(write, cells))


@pytest.mark.parametrize(
    "cells", [["1/2", "-1/3", "3/4"], ["1/2", "2/4", "3"], ["1 ", " 1/2", "+3/4"]]
)
def test_fractions_are_numbers_even_when_most_cells_are(write, cells):
    assert [row[0] for row in read(column(write, cells))[1]] == list(map(Fraction, cells))


def test_an_exact_trace_takes_a_fraction_in_the_first_line(write, shell):
    path = write("1/2,1,1\n2,1/3,1\n-1,-1/2,-1\n")
    found = shell("trace", path, "--exact", "--json").json
    assert (found["n_rows"], found["weights"]) == (3, [1.5, 1.5])


@pytest.mark.parametrize("cells", [["0/0", "0/1", "1/1"], ["120/80", "131/85", "120/80"]])
def test_genotypes_and_pressures_are_not_fractions(write, cells):
    assert f"c={cells[0]}" in read(column(write, cells))[0]


@pytest.mark.parametrize("cell", ["12{}:00:00", "{} days 02:00:00", "{} days, 2:00:00", "PT2{}H0M"])
def test_durations_are_left_out_as_times_are(write, cell):
    with pytest.warns(rb.DataWarning, match="'c': it holds dates or times"):
        assert read(column(write, map(cell.format, range(4))))[0] == ["x"]


@pytest.mark.parametrize("cells", [["2019/20", "2020/21"], ["1/2", "12/25", "11/30"]])
def test_fractions_that_could_be_seasons_or_days_need_the_flag_that_the_warning_names(write, cells):
    with pytest.warns(rb.DataWarning, match="if it holds fractions.*--numeric"):
        assert f"c={cells[0]}" in read(column(write, cells))[0]
    assert [row[0] for row in read(column(write, cells), numeric="c")[1]] == [*map(Fraction, cells)]


def test_fortran_exponents(write):
    rows = read(write("0.35D+00 a\n-1.5d-01 b\n"))[1]
    assert rows == [[Fraction(35, 100)], [Fraction(-15, 100)]]
