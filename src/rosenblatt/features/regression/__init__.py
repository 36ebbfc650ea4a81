"""A table, and what its author says of the model, as a `Regression`."""
