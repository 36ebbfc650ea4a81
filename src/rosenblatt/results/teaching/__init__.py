"""What the verbs for a course return."""
