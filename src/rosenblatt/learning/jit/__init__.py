"""Compiling the rule. Only this folder knows of Numba."""
