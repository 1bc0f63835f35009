"""The libraries that solve formulas and linear programs, behind small interfaces."""
