"""A multi-label rule. An instance is the advice of n experts; any advice of the k good ones is a correct label."""

import cpmpy as cp

from dimsolve import RuleClass, solve_dimension


def experts(n: int, k: int, labels: int) -> RuleClass:
    return RuleClass(
        hypotheses=cp.boolvar(shape=(n,)),
        instances=cp.intvar(0, labels - 1, shape=(n,)),
        labels=range(labels),
        rule=lambda good, advice, y: cp.any(good & (advice == y)),
        hypothesis_constraints=lambda good: cp.sum(good) == k,
    )


if __name__ == "__main__":
    H = experts(6, 2, labels=3)
    for model in ("LDset", "LDknown", "LDunknown"):
        print(solve_dimension(H, model, time_limit=10))
