"""The update rule, and all that is compiled. Start with `sweep.py`."""
