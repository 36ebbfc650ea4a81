"""One table, given as a dict of columns, in each container that the verbs accept."""

import csv

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from pyarrow import parquet
from scipy import sparse


class Category(list):
    """A column that is declared a category wherever the container can say so."""


def arrow(table):
    def array(cells):
        return pa.array(cells).dictionary_encode() if isinstance(cells, Category) else cells

    return pa.table({name: array(cells) for name, cells in table.items()})


def pandas(table):
    def series(cells):
        if isinstance(cells, Category):
            return pd.Categorical(cells)
        return pd.array(cells, "Int64") if None in cells and kinds(cells) == {int} else cells

    return pd.DataFrame({name: series(cells) for name, cells in table.items()})


def polars(table):
    def series(cells):
        if isinstance(cells, Category):  # Its categories are text.
            return pl.Series([x if x is None else str(x) for x in cells], dtype=pl.Categorical)
        return cells

    return pl.DataFrame({name: series(cells) for name, cells in table.items()})


def kinds(cells):
    return {type(x) for x in cells if x is not None}


def on_dask(table):
    return dd.from_pandas(pandas(table), npartitions=4)


def filtered(table):
    """Twice the rows, less the second half, which leaves some partitions empty."""
    frame = pandas(table)
    both = pd.concat([frame.assign(real=True), frame[::-1].assign(real=False)], ignore_index=True)
    both = dd.from_pandas(both, npartitions=5)
    return both[both.real][list(table)]


def merged(table):
    """With fewer partitions, columns that are computed apart often stay in step by luck."""
    frame, (*features, label) = pandas(table).rename_axis("key").reset_index(), table
    left = dd.from_pandas(frame[["key", *features]], npartitions=5)
    right = dd.from_pandas(frame[["key", label]][::-1].reset_index(drop=True), npartitions=5)
    return left.merge(right, on="key")[list(table)]


def shuffled(table):
    frame = dd.from_pandas(pandas(table).rename_axis("key").reset_index(), npartitions=4)
    return frame.shuffle("key")[list(table)]


def rows_of(table):
    return [list(row) for row in zip(*table.values(), strict=True)]


def numpy(table):
    """Of floats only if they hold every cell exactly."""
    cells = [x for column in table.values() for x in column if x is not None]
    if any(isinstance(x, str) or abs(x) >= 2**53 for x in cells):
        return np.array(rows_of(table), object)
    return np.array(rows_of(table), float)


def csv_file(table, path):
    with open(path, "w", newline="") as stream:
        csv.writer(stream).writerows([list(table), *rows_of(table)])
    return path


def parquet_file(table, path):
    parquet.write_table(arrow(table), path, row_group_size=7)
    return path


def folder_of(write):
    def folder(table, path):
        path.mkdir()
        for start in range(0, len(rows_of(table)), 9):
            part = {name: type(cells)(cells[start : start + 9]) for name, cells in table.items()}
            write(part, path / f"part.{start}")
        return path

    return folder


IN_MEMORY = {
    "lists": rows_of,
    "numpy": numpy,
    "sparse": lambda table: sparse.csr_array(numpy(table)),
    "dict": lambda table: {name: list(cells) for name, cells in table.items()},
    "pandas": pandas,
    "polars": polars,
    "arrow": arrow,
    "dask": on_dask,
    "dask, filtered": filtered,
    "dask, merged": merged,
    "dask, shuffled": shuffled,
}
ON_DISK = {
    "csv": csv_file,
    "parquet": parquet_file,
    "csv folder": folder_of(csv_file),
    "parquet folder": folder_of(parquet_file),
}
UNNAMED = {"lists", "numpy", "sparse"}
UNDECLARED = UNNAMED | {"dict", "csv", "csv folder"}
REORDERED = {"dask, merged", "dask, shuffled"}
FRAMES = set(IN_MEMORY) - UNNAMED - {"dict"}
