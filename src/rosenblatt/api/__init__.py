"""The verbs: thin functions that join the layers below."""
