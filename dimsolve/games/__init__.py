"""Each model as a game: states, replies and closing bounds."""
