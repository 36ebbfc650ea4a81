"""The shared vocabulary: rows, labels, partitions, errors and messages."""
