"""A proof as JSON: its writer, and a verifier that shares no code with the search."""
