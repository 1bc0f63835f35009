"""One round of a model's game, on the cells that a rule can give. It is the same at every instance."""

from bisect import bisect_right
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimsolve.encodings.circuit import Bits, Circuit
from dimsolve.games.game import Game, fewest_hypotheses
from dimsolve.games.menus import answers
from dimsolve.oracles.trees import make_edges, plan_edges
from dimsolve.proofs.tree import Node
from dimsolve.rules.rule import Rule
from dimsolve.support.bitsets import to_flags
from dimsolve.support.limits import Budget


class Step(NamedTuple):
    """A round that has been played: the cells that survive it, and those of them for which it was a mistake."""

    instance: Bits
    survivors: int
    charged: int


class Position(NamedTuple):
    """The game so far. `rows` are the live ones among the listed or sampled hypotheses, each with its offset."""

    steps: tuple[Step, ...]
    rows: NDArray[np.intp]
    offsets: NDArray[np.int64]
    rounds: int | None  # left to play


class RuleMenu:
    """The menu of a one-instance class that has a hypothesis for each cell; replies are known by their positions."""

    def __init__(self, rule: Rule, game: Game, budget: Budget) -> None:
        self.rule, self.menu, self.growth = rule, game.menu(0), game.facts.growth
        self.hides_mistakes, self.asks_once = game.hides_mistakes, game.asks_once
        self._fewest = fewest_hypotheses(game.growth, rule.hypotheses.count << 65)
        self.replies = self.menu.replies(budget)
        self.answers = answers(self.replies, len(self.menu.predictions))
        # A prediction that no reply makes wrong ends the game.
        self.is_playable = all(self.answers)
        masks = [mask for reply in self.replies for mask in (reply.survivors, reply.charged)]
        flags = np.array([to_flags(mask, len(rule.cells)) for mask in masks], np.bool_).reshape(-1, 2, len(rule.cells))
        self.keeps, self.charges = flags[:, 0], flags[:, 1]
        distinct = {mask: i for i, mask in enumerate(dict.fromkeys(masks))}
        self._reader, self._outputs = rule.reader(list(distinct)), [distinct[mask] for mask in masks]
        self.size = self._reader.size + 3 * len(self.replies)

    def outcomes(self, circuit: Circuit, h: Sequence[int], x: Sequence[int]) -> list[tuple[int, int]]:
        """For each reply at x, whether h survives it and whether h is charged."""
        literals = self._reader.copy(circuit, h, x)
        spread = [literals[i] for i in self._outputs]
        return list(zip(spread[::2], spread[1::2], strict=True))

    def pairs(self) -> Iterator[tuple[int, int]]:
        """Two replies that answer every prediction between them."""
        for (i, a), (j, b) in combinations(enumerate(self.replies), 2):
            if a.wrong | b.wrong == self.menu.everything:
                yield i, j

    def fewest(self, depth: int) -> int:
        return self._fewest[min(depth, len(self._fewest) - 1)]

    def depth(self, weight: int) -> int:
        """The counting bound for so many hypotheses of one offset."""
        return bisect_right(self._fewest, weight) - 1

    def node(self, instance: Hashable, children: Mapping[int, Node]) -> Node:
        """The node for replies that answer every prediction."""
        below = {self.replies[r]: child for r, child in children.items()}
        plan = plan_edges(self.menu, list(below), set(range(len(self.menu.stand_in))))
        return Node(instance, make_edges(self.menu, plan, [below[edge.reply] for edge in plan]))
