"""Whatever can be asked of a class, and the result of asking it."""
