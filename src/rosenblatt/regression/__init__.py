"""Which estimates of a regression are finite. Start with `find_separation.py`."""
