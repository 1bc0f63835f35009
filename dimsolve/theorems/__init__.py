"""A certificate as a theorem of Lean: its statement, its proof in the core format, and the two ways to check that."""
