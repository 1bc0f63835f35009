"""Intervals of whole numbers, and an adversary of one's own: a binary search for each end, in its own half."""

import cpmpy as cp

from dimsolve import RuleClass, prove_adversary


def intervals(first: int, last: int) -> RuleClass:
    return RuleClass(
        hypotheses=(cp.intvar(first, last), cp.intvar(first, last)),
        instances=cp.intvar(first, last),
        labels=[0, 1],
        rule=lambda h, x, y: ((h[0] <= x) & (x <= h[1])) == y,
        hypothesis_constraints=lambda h: h[0] <= h[1],
    )


def two_searches(middle: int, steps: int) -> dict:
    """For the points from middle − 2^steps to middle + 2^steps − 1. It forces 2 · steps mistakes."""

    def reach(answers):
        """How far the interval is known to go on one side. The answer 1 says that the point asked is inside."""
        return sum(2 ** (steps - 1 - i) * answer for i, answer in enumerate(answers))

    def instance(answers):
        left, right = answers[:steps], answers[steps:]
        if len(left) < steps:
            return middle - 1 - reach([*left, 1])
        return middle + reach([*right, 1])

    def witness(answers):
        return middle - 1 - reach(answers[:steps]), middle + reach(answers[steps:])

    return {"rounds": 2 * steps, "instance": instance, "witness": witness}


if __name__ == "__main__":
    H = intervals(0, 2**32 - 1)
    argument = prove_adversary(H, "Ldim", **two_searches(2**31, 31))
    print(argument)
    print(argument.solve(time_limit=1))
    # With the middle out of place, the search on the right runs off the end.
    print(prove_adversary(H, "Ldim", **two_searches(2**31 + 1, 31)))
