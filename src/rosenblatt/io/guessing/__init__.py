"""What the start of a file shows: its format, its delimiter, and where its table begins."""
