"""What the verbs return, as data."""
