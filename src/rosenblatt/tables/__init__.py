"""Files, to typed columns, to a feature matrix."""
