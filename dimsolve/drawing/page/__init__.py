"""One HTML file that holds a class, a tree that folds, and a game to play."""
