"""Results drawn with Matplotlib."""
