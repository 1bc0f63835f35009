"""Formulas and circuits, and the solvers for them. Nothing here knows of a game."""
