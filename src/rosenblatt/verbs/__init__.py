"""The five verbs: thin functions that join the other rooms, and their results."""
