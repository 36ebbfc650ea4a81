"""The kinds of feature. `base.py` says what a term does, and each other file is one kind."""
