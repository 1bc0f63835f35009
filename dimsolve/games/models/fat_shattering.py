"""The sequential fat-shattering dimension (Rakhlin, Sridharan and Tewari, arXiv 1006.1138), as the value of a game.

docs/models.md shows why the two are equal.
"""

from collections.abc import Hashable
from fractions import Fraction

from dimsolve.games.models.feedback import Labels, as_number, as_positive, only_label
from dimsolve.games.models.model import Model

# Why the value is the depth of the deepest γ-shattered tree. Fix an instance, and call a set of hypotheses deep if it
# reaches d. If both sides of a threshold s are deep, every p has a deep reply: "higher" if p < s + γ/2, and otherwise
# "lower". Conversely, let every p have a deep reply, and let b be the greatest label such that those with labels from
# b up are deep. The reply to b cannot be "higher", so those with labels up to b − γ are deep too.


class FatShattering(Model):
    """The depth of the deepest tree in which the labels on the two sides of each node are at least `gamma` apart.

    That is γ/2 on either side of a threshold; for a margin of γ on each side, give twice the scale. In the game, the
    learner names a label p, and is right if the target's lies in (p − γ, p]. It hears only on which side it erred.

    >>> from dimsolve import solve_dimension
    >>> [solve_dimension([[0], [1], [2], [3]], FatShattering(gamma)).value for gamma in (1, 2, 3, 4)]
    [2, 1, 1, 0]
    """

    def __init__(self, gamma: int | Fraction) -> None:
        self.gamma = as_positive(gamma, "gamma")

    def outcomes(self, truth: Labels, p: Hashable) -> list[tuple[str, int]]:
        gap = as_number(p) - as_number(only_label(truth, "FatShattering"))
        if gap < 0:
            return [("higher", 1)]
        return [("lower", 1)] if gap >= self.gamma else [("within", 0)]
