"""The engines. Each answers one question about a game: does this state shatter its depth?"""
