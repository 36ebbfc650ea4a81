"""Which columns are used, what kind each is, and what their cells hold."""
