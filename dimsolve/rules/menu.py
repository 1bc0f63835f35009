"""One round of a model's game, on the cells that a rule can give. It is the same at every instance."""

from bisect import bisect_right
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimsolve.encodings.circuit import Bits, Circuit
from dimsolve.games.bounds import fewest_hypotheses
from dimsolve.games.game import Game
from dimsolve.games.menus import answers
from dimsolve.oracles.trees import make_edges, plan_edges
from dimsolve.proofs.tree import Node
from dimsolve.rules.rule import Rule
from dimsolve.support.bitsets import to_flags
from dimsolve.support.limits import Timer

ReplyPair = tuple[int, int]  # two replies that answer every prediction between them


class PlayedRound(NamedTuple):
    """A round that has been played: the cells that survive it, and those of them for which it was a mistake."""

    instance: Bits
    survivors: int
    charged: int


class RulePosition(NamedTuple):
    """The game so far. `rows` are the live ones among the listed or sampled hypotheses, each with its offset."""

    history: tuple[PlayedRound, ...]
    rows: NDArray[np.intp]
    offsets: NDArray[np.int64]
    rounds: int | None  # left to play

    @property
    def charging_rounds(self) -> int:
        """The number of rounds so far that may have raised an offset."""
        return len([played for played in self.history if played.charged])


class RuleMenu:
    """The menu of a one-instance class that has a hypothesis for each cell; replies are known by their positions."""

    def __init__(self, rule: Rule, game: Game, timer: Timer) -> None:
        self.rule = rule
        self.growth = game.facts.growth
        self.keeps_offsets = game.keeps_offsets
        self.asks_once = game.asks_once
        self._menu = game.menu(0)
        self._fewest = fewest_hypotheses(game.bounds.growth, rule.hypotheses.count << 65)
        self.replies = self._menu.replies(timer)
        self.answers = answers(self.replies, len(self._menu.predictions))
        self.is_playable = all(self.answers)  # a prediction that no reply makes wrong ends the game
        masks = [mask for reply in self.replies for mask in (reply.survivors, reply.charged)]
        flags = np.array([to_flags(mask, len(rule.cells)) for mask in masks], np.bool_).reshape(-1, 2, len(rule.cells))
        self.keeps, self.charges = flags[:, 0], flags[:, 1]  # by reply and cell
        distinct = {mask: i for i, mask in enumerate(dict.fromkeys(masks))}
        self._reader = rule.reader(list(distinct))
        self._outputs = [distinct[mask] for mask in masks]
        self.size = self._reader.size + 3 * len(self.replies)  # the operands of one copy of `outcomes`

    @property
    def branching(self) -> int:
        """The most children that a node needs."""
        return self._menu.branching

    def outcomes(self, circuit: Circuit, h: Sequence[int], x: Sequence[int]) -> list[tuple[int, int]]:
        """Return for each reply at x the literals that say that h survives it, and that h is charged."""
        distinct = self._reader.copy(circuit, h, x)
        literals = [distinct[i] for i in self._outputs]
        return list(zip(literals[::2], literals[1::2], strict=True))

    def pairs(self) -> Iterator[ReplyPair]:
        """Yield every two replies that answer every prediction between them."""
        for (i, first), (j, second) in combinations(enumerate(self.replies), 2):
            if first.wrong | second.wrong == self._menu.everything:
                yield i, j

    def fewest(self, depth: int) -> int:
        """Return a number of hypotheses below which none shatter this depth."""
        return self._fewest[min(depth, len(self._fewest) - 1)]

    def depth(self, weight: int) -> int:
        """Return the counting bound for so many hypotheses of one offset."""
        return bisect_right(self._fewest, weight) - 1

    def node(self, instance: Hashable, children: Mapping[int, Node]) -> Node:
        """Return the node whose edges are these replies, which must answer every prediction."""
        below = {self.replies[r]: child for r, child in children.items()}
        plan = plan_edges(self._menu, list(below), set(range(len(self._menu.stand_in))))
        return Node(instance, make_edges(self._menu, plan, [below[edge.reply] for edge in plan]))
