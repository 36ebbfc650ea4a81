"""One reader for each file format, and the guesses that text needs."""
