"""`check`, `verify`, and what lies behind a verdict. Start with `check.py`."""
