"""Sets of at most k points among 2^32. Neither the hypotheses nor the instances can be listed."""

import cpmpy as cp

from dimsolve import RuleClass, solve_dimension


def points(k: int, size: int = 2**32) -> RuleClass:
    def rule(h, x, y):
        places, used = h
        return cp.any((places == x) & used) == y

    hypotheses = cp.intvar(0, size - 1, shape=(k,)), cp.boolvar(shape=(k,))
    return RuleClass(hypotheses, cp.intvar(0, size - 1), [0, 1], rule)


if __name__ == "__main__":
    result = solve_dimension(points(3), "Ldim")
    print(result)
    node = result.tree
    while not node.is_leaf:
        shown, child = node.reply(0)
        print(f"At {node.instance} the learner says 0 and is shown {shown}.")
        node = child
    print("The witness is", node.witness)
