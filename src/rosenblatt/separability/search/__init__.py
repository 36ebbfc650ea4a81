"""Searches in floats, which only propose."""
