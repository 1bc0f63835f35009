"""The referee's checkers, each a file that stands alone, and the compiled checker. None imports dimsolve."""
