"""Conjunctions of literals on n variables. One that holds a variable and its negation is never true."""

import cpmpy as cp

from dimsolve import RuleClass, solve_dimension


def conjunctions(n: int) -> RuleClass:
    def rule(h, x, y):
        positive, negative = h
        return cp.all(positive.implies(x) & negative.implies(~x)) == y

    return RuleClass((cp.boolvar(shape=(n,)), cp.boolvar(shape=(n,))), cp.boolvar(shape=(n,)), [0, 1], rule)


if __name__ == "__main__":
    print(solve_dimension(conjunctions(6), "Ldim"))
