"""Trees, upper-bound proofs, their file, the checker and pictures."""
