"""Hypothesis classes, their files, the catalog of named classes, and feedback families."""
