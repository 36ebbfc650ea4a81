"""The verbs for a course: `trace`, `mark`, `example`, `plot` and `playground`."""
