"""The rule driven as the textbook does, for `trace`."""
