"""The update rule and what drives it. Start with `rule.py`."""
