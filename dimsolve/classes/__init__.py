"""Hypothesis classes, their files, the catalog of named classes, and feedback families.

From the bottom up: `table` and `class_data` hold a class as plain data. `views` and `formats/` show it and save it.
`hypothesis_class` is the class that users see, and `catalog/` and `io/` make one from a name or from a file.
"""
