"""`train`, `predict` and the estimators. Start with `train.py`."""
