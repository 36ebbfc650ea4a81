"""From typed batches to a matrix: exact for proofs, or scaled and coded for training."""
