"""The rule driven for accuracy and speed. Start with `fitting.py`."""
