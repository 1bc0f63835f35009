"""Yes-or-no questions about positions, and the proofs of their answers."""
