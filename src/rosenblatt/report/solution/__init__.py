"""A worked solution of a run, typeset as mathematics."""
