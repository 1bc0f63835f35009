"""A game and a depth as constraints, free of any solver."""
