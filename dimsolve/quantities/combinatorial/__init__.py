"""The combinatorial parameters of a class with one label in each cell: a file for each, and the searches they share."""
