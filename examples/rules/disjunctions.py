"""Monotone disjunctions of exactly k of n variables. On 32 variables there are 2^32 instances."""

import cpmpy as cp

from dimsolve import RuleClass, solve_dimension


def disjunctions(n: int, k: int) -> RuleClass:
    return RuleClass(
        hypotheses=cp.boolvar(shape=(n,)),
        instances=cp.boolvar(shape=(n,)),
        labels=[0, 1],
        rule=lambda h, x, y: cp.any(h & x) == y,
        hypothesis_constraints=lambda h: cp.sum(h) == k,
    )


if __name__ == "__main__":
    result = solve_dimension(disjunctions(32, 2), "Ldim")
    print(result)
    print("The adversary opens with", "".join(map(str, result.tree.instance)))
