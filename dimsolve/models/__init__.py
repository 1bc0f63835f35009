"""The rules of each model, and the round table that is made from them."""
