"""Thresholds on n bits. The tree of a binary search has 2^n paths, so it is found as a wiring and never listed."""

import cpmpy as cp

from dimsolve import RuleClass, solve_dimension


def thresholds(n: int) -> RuleClass:
    return RuleClass(cp.intvar(0, 2**n - 1), cp.intvar(0, 2**n - 1), [0, 1], lambda h, x, y: (h <= x) == y)


if __name__ == "__main__":
    result = solve_dimension(thresholds(32), "Ldim")
    print(result)
    node = result.tree
    for _ in range(4):
        shown, child = node.reply(0)
        print(f"At {node.instance} the learner says 0 and is shown {shown}.")
        node = child
