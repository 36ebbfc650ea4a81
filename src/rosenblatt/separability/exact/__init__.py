"""Arithmetic in integers, which decides."""
