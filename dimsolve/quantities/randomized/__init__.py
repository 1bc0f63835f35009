"""What the best randomised learner achieves: exact values, both players and both proofs."""
