"""What a cell means: which are missing, which are alike, and what a number exactly is."""
