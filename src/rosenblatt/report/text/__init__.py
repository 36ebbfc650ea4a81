"""Results as text for a terminal, and as tables in files."""
