"""Which features a model gets. Start with `choosing.py`."""
