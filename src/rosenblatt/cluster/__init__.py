"""Partitions on Dask."""
