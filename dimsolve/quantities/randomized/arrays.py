"""A game as arrays over all its instances, and the permutations that leave it as it is.

An *action* is a prediction at an instance. An *edge* is what the learner knows after a round: what it saw at the
instance, and its action too unless the game is `blind`.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

from dimsolve.encodings.solvers.automorphisms import Permutation, automorphisms
from dimsolve.quantities.randomized.game import StreamGame
from dimsolve.support.bitsets import to_flags
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Budget

_ENTRY_BYTES = 100
_LARGEST_GRAPH = 4_000_000  # entries; past that, the search for symmetry could afford too few steps


class GameSymmetry(NamedTuple):
    hypotheses: Permutation
    moves: Permutation
    actions: Permutation
    edges: Permutation


def _entries(game: StreamGame) -> int:
    width = max(len(table.predictions) for table in game.tables)
    return game.moves * (width + game.size)


def fits_a_search(game: StreamGame) -> bool:
    return _entries(game) <= min(_LARGEST_GRAPH, game.memory // _ENTRY_BYTES)


class Arrays:
    """`action`, `wrong` and `edge` are by move and prediction; past an instance's predictions, `action` is −1."""

    def __init__(self, game: StreamGame, blind: bool, budget: Budget) -> None:
        if _entries(game) * _ENTRY_BYTES > game.memory:
            raise LimitReached("memory")
        tables = [column.table for column in game.columns]
        moves, predictions = ([len(getattr(table, part)) for table in tables] for part in ("moves", "predictions"))
        self.first_move, self.first_action = np.cumsum([0, *moves]), np.cumsum([0, *predictions])
        self.move_at, self.action_at = (np.repeat(np.arange(len(tables)), counts) for counts in (moves, predictions))
        self.game, self.blind = game, blind
        self.costs = game.all_costs(budget)
        self.action = np.full((sum(moves), max(predictions)), -1)
        self.wrong, signal = np.zeros(self.action.shape, np.bool_), self.action.copy()
        for x, table in enumerate(tables):
            budget.check()
            block = slice(*self.first_move[x : x + 2]), slice(predictions[x])
            self.action[block] = np.arange(*self.first_action[x : x + 2])
            self.wrong[block] = np.reshape(
                [to_flags(m.wrong, predictions[x]) for m in table.moves], (-1, predictions[x])
            )
            signal[block] = np.transpose(table.signals) + self.first_move[x]
        self.pairs = move, _ = np.nonzero(self.action >= 0)
        keys = signal[self.pairs] if blind else signal[self.pairs] + self.action[self.pairs] * sum(moves)
        _, first, numbers = np.unique(keys, return_index=True, return_inverse=True)
        self.edge = np.zeros_like(self.action)
        self.edge[self.pairs] = numbers
        self.edge_at, self.edge_action = self.move_at[move[first]], self.action[self.pairs][first]
        self.edge_costs = np.full((len(first), game.size), np.iinfo(np.int16).max, np.int16)
        self.given = np.divmod(np.unique(move * len(first) + numbers), len(first))  # each move with its edges
        for m, e in zip(*self.given, strict=True):
            budget.check()
            np.minimum(self.edge_costs[e], self.costs[m], out=self.edge_costs[e])

    def place(self, move: int) -> tuple[int, int]:
        """Its instance, and its position in that instance's table."""
        return int(x := self.move_at[move]), int(move - self.first_move[x])

    def symmetries(self, budget: Budget) -> list[GameSymmetry]:
        """Generators of a group that may rename the labels of each instance apart."""
        if not fits_a_search(self.game):
            return []
        sizes = [self.costs.shape[1], len(self.move_at), len(self.action_at), len(self.edge_at)]
        _, moves, actions, edges, size = starts = np.cumsum([0, *sizes])
        cheaper = np.nonzero(margins := self.costs.max(initial=0) - self.costs)
        links = [
            (moves + cheaper[0], cheaper[1], margins[cheaper]),
            (moves + self.pairs[0], actions + self.action[self.pairs], 1 + self.wrong[self.pairs]),
            (moves + self.given[0], edges + self.given[1], np.ones_like(self.given[0])),
        ]
        if not self.blind:
            links.append((actions + self.edge_action, np.arange(edges, size), np.ones_like(self.edge_action)))
        tails, heads, colours = map(np.concatenate, zip(*links, strict=True))
        graph = coo_array((colours, (tails, heads)), shape=(size, size))
        found = automorphisms(graph + graph.T, np.repeat(np.arange(4), sizes), budget)
        return [GameSymmetry(*(images[a:b] - a for a, b in pairwise(starts))) for images in found]
