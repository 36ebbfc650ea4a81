"""The one door for tables: every file and container becomes the same typed batches.

Start with `sources.py`.
"""
