"""Two families on which the models are as far apart as the number of hypotheses allows."""

from itertools import combinations


def duels(n):
    """An instance is a pair (a, b). Hypothesis a allows only 0 there, b only 1, and every other allows both."""
    pairs = list(combinations(range(n), 2))
    return [[{0} if h == a else {1} if h == b else {0, 1} for a, b in pairs] for h in range(n)]


def signed_bits(n):
    """At the instance i, hypothesis h allows its bit i, and a label 2 + h of its own."""
    return [[{h >> i & 1, 2 + h} for i in range(n)] for h in range(2**n)]
