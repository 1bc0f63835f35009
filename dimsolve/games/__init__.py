"""A model becomes a table, and a class and that table become a game."""
