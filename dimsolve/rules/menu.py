"""One round of a model's game, on the cells that a rule can give. It is the same at every instance."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimsolve.backends.circuit import Bits, Circuit
from dimsolve.certificates.tree import Edge, Node
from dimsolve.games.game import least
from dimsolve.games.menus import answers
from dimsolve.models.problem import Problem, build_game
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

    def __init__(self, rule: Rule, palette: Problem, revealed: bool, budget: Budget) -> None:
        game = build_game(palette, budget, revealed=revealed)
        self.rule, self.labels, self.menu = rule, palette.labels, game.menu(0)
        self.hidden, self.helly, self.once = game.hidden, game.helly, game.once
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

    def depth(self, count: int) -> int:
        """The counting bound for so many hypotheses of one offset."""
        depth = 0
        while least(depth + 1, self.helly) <= count:
            depth += 1
        return depth

    def node(self, instance: Hashable, children: Mapping[int, Node]) -> Node:
        """The node for replies that answer every prediction."""
        edges: list[Edge] = []
        waiting = dict(self.menu.stand_in)
        for r, child in children.items():
            shown, _, _, wrong = self.replies[r]
            if answered := [label for label, p in waiting.items() if wrong >> p & 1]:
                waiting = {label: p for label, p in waiting.items() if not wrong >> p & 1}
                told = self.labels[shown] if isinstance(shown, int) else frozenset(self.labels[y] for y in shown)
                edges.append(Edge(frozenset(self.labels[y] for y in answered) if edges else None, told, child))
        return Node(instance, edges)
