"""Halfspaces w·x >= t with integer weights and threshold in [-bound, bound], on the grid [-reach, reach]^n."""

import cpmpy as cp

from dimsolve import RuleClass, solve_dimension


def halfspaces(n: int, bound: int, reach: int) -> RuleClass:
    def rule(h, x, y):
        weights, threshold = h
        return (cp.sum(weights * x) >= threshold) == y

    hypotheses = cp.intvar(-bound, bound, shape=(n,)), cp.intvar(-bound, bound)
    return RuleClass(hypotheses, cp.intvar(-reach, reach, shape=(n,)), [0, 1], rule)


if __name__ == "__main__":
    print(solve_dimension(halfspaces(3, bound=1, reach=1000), "Ldim", time_limit=10))
