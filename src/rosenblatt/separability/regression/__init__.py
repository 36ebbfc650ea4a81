"""Separation in a regression: which rows are decided, and which estimates are infinite."""
