"""A game as arrays over all its instances, and the permutations that leave it as it is.

An *action* is a prediction at an instance. An *edge* is what the learner knows after a round: what it saw at the
instance, and its action too unless the game is `blind`.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from dimsolve.encodings.solvers.automorphisms import Permutation, automorphisms
from dimsolve.quantities.randomized.game import StreamGame
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer

_ENTRY_BYTES = 100
_LARGEST_GRAPH = 4_000_000  # entries; past that, the search for symmetry could afford too few steps


class GameSymmetry(NamedTuple):
    hypotheses: Permutation
    moves: Permutation
    actions: Permutation
    edges: Permutation


def _entries(game: StreamGame) -> int:
    width = max(len(table.predictions) for table in game.tables)
    return game.move_count * (width + game.size)


def fits_a_search(game: StreamGame) -> bool:
    """Return whether the game is small enough to look for its symmetries."""
    return _entries(game) <= min(_LARGEST_GRAPH, game.memory // _ENTRY_BYTES)


class Arrays:
    """Moves, actions and edges are each numbered through all instances; `move_at` and its like give the instance.

    `action`, `loss`, `wrong` and `edge` are by move and prediction. Past an instance's predictions, `action` is −1.
    """

    def __init__(self, game: StreamGame, blind: bool, timer: Timer) -> None:
        if _entries(game) * _ENTRY_BYTES > game.memory:
            raise LimitReached("memory")
        self.game = game
        self.blind = blind
        self.costs = game.all_costs(timer)  # by move and hypothesis
        tables = [column.table for column in game.columns]
        move_counts = [len(table.moves) for table in tables]
        action_counts = [len(table.predictions) for table in tables]
        self.first_move = np.cumsum([0, *move_counts])
        self.first_action = np.cumsum([0, *action_counts])
        self.move_at = np.repeat(np.arange(len(tables)), move_counts)
        self.action_at = np.repeat(np.arange(len(tables)), action_counts)
        self.action = np.full((game.move_count, max(action_counts)), -1)
        self.loss = np.zeros(self.action.shape, np.int64)
        signal = np.full(self.action.shape, -1)  # the first move that looks the same after the prediction
        for x, table in enumerate(tables):
            timer.check()
            width = action_counts[x]
            block = slice(self.first_move[x], self.first_move[x + 1]), slice(width)
            self.action[block] = np.arange(self.first_action[x], self.first_action[x + 1])
            self.loss[block] = np.reshape(game.losses(table), (-1, width))
            signal[block] = np.transpose(table.signals) + self.first_move[x]
        self.wrong = self.loss > 0
        self.pairs = np.nonzero(self.action >= 0)  # each move with each prediction at its instance
        self._number_edges(signal, timer)

    def _number_edges(self, signal: NDArray[np.int_], timer: Timer) -> None:
        """Number what the learner can know after a round, and find the least that each hypothesis pays for it."""
        moves, _ = self.pairs
        actions = self.action[self.pairs]
        keys = signal[self.pairs] if self.blind else signal[self.pairs] + actions * self.game.move_count
        _, first_pairs, edges = np.unique(keys, return_index=True, return_inverse=True)
        edge_count = len(first_pairs)
        self.edge = np.zeros_like(self.action)
        self.edge[self.pairs] = edges
        self.edge_at = self.move_at[moves[first_pairs]]
        self.edge_action = actions[first_pairs]
        self.moves_with_edges = np.divmod(np.unique(moves * edge_count + edges), edge_count)
        self.edge_costs = np.full((edge_count, self.game.size), np.iinfo(self.costs.dtype).max, self.costs.dtype)
        for move, edge in zip(*self.moves_with_edges, strict=True):
            timer.check()
            np.minimum(self.edge_costs[edge], self.costs[move], out=self.edge_costs[edge])

    def actions_of(self, x: int) -> slice:
        return slice(self.first_action[x], self.first_action[x + 1])

    def wrong_actions(self, move: int) -> NDArray[np.int_]:
        """Return the actions for which a move is a mistake."""
        actions: NDArray[np.int_] = self.action[move, self.wrong[move]]
        return actions

    def losses(self, move: int) -> NDArray[np.int64]:
        """Return the loss of each of those actions."""
        losses: NDArray[np.int64] = self.loss[move, self.wrong[move]]
        return losses

    def weighted(self, chances: Any, losses: NDArray[np.int64]) -> Any:
        """Multiply the chances of some mistakes, in floats or rationals, by their losses."""
        return chances * losses.astype(chances.dtype) if self.game.has_costs else chances

    def place(self, move: int) -> tuple[int, int]:
        """Return a move's instance, and its position in that instance's table."""
        x = int(self.move_at[move])
        return x, int(move - self.first_move[x])

    def symmetries(self, timer: Timer) -> list[GameSymmetry]:
        """Return generators of a group that may rename the labels of each instance apart.

        They are the automorphisms of a coloured graph on the hypotheses, the moves, the actions and the edges.
        """
        if not fits_a_search(self.game):
            return []
        sizes = [self.game.size, len(self.move_at), len(self.action_at), len(self.edge_at)]
        starts = np.cumsum([0, *sizes])
        _, first_move, first_action, first_edge, size = starts
        margins = self.costs.max(initial=0) - self.costs  # so that the highest cost needs no link
        cheaper_moves, hypotheses = np.nonzero(margins)
        paired_moves, _ = self.pairs
        moves, edges = self.moves_with_edges
        links = [
            (first_move + cheaper_moves, hypotheses, margins[cheaper_moves, hypotheses]),
            (first_move + paired_moves, first_action + self.action[self.pairs], 1 + self.loss[self.pairs]),
            (first_move + moves, first_edge + edges, np.ones_like(moves)),
        ]
        if not self.blind:
            links.append((first_action + self.edge_action, np.arange(first_edge, size), np.ones_like(self.edge_action)))
        tails, heads, colours = map(np.concatenate, zip(*links, strict=True))
        graph = coo_array((colours, (tails, heads)), shape=(size, size))
        found = automorphisms(graph + graph.T, np.repeat(np.arange(4), sizes), timer)
        return [GameSymmetry(*(images[start:end] - start for start, end in pairwise(starts))) for images in found]
