"""Spelling out a renaming of a strategy (U11): the image of each hypothesis, and the instances that match.

`Board` finds the same one hypothesis at a time, which takes far longer on a tall class.
"""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimsolve.checker.checker import Board, Likeness, Matches, State
from dimsolve.classes.table import Codes
from dimsolve.support.bitsets import from_flags, to_flags
from dimsolve.theorems import core
from dimsolve.theorems.numbering import survivors_of

Rows = NDArray[np.integer[Any]]


class Matcher:
    """Matches the states of one strategy, whose hypotheses have these ranks."""

    def __init__(self, board: Board, codes: Codes, ranks: list[int]) -> None:
        self.board, self.codes, self.order = board, codes, np.argsort(ranks)

    def renaming(self, like: Likeness, state: State, original: State) -> tuple[core.Renaming, Matches]:
        """Return the renaming with one image for each instance, and all the images of each instance of use."""
        sources = self._live(state, like.guides[::2])
        images = np.array(like.images) if like.images else self._live(original, like.guides[1::2])
        alike = defaultdict(set)
        for x, moves in self._moves(images).items():
            alike[moves].add(x)
        matches = {x: alike[moves] for x, moves in self._moves(sources).items()}
        instances = [(x, min(matches.get(x) or [x])) for x in range(self.board.table.width)]
        return core.Renaming(sources.tolist(), images.tolist(), instances), matches

    def _live(self, state: State, guides: list[int]) -> Rows:
        """List a state's hypotheses by rank; or, given a hypothesis and instances, by where they differ from it."""
        rows = self.order[to_flags(state.alive, len(self.order))[self.order]]
        if len(guides) < 2:
            return rows
        guide, *instances = guides
        differences = self.codes[rows[:, None], instances] != self.codes[guide, instances]
        return rows[np.lexsort(differences.T[::-1])]

    def _moves(self, rows: Rows) -> dict[int, Hashable]:
        """Describe what the adversary can do to these hypotheses at each instance of use."""
        found: dict[int, Hashable] = {}
        columns = np.ascontiguousarray(self.codes[rows].T)
        for x, menu in enumerate(self.board.limits.each(self.board.menu_at)):
            having = {cell: from_flags(columns[x] == cell) for cell in self.board.table.cells_at(x)}
            mistakes = []
            for reply in menu.replies:
                effect = frozenset((cost, some) for cost, some in survivors_of(reply, having) if some)
                if any(cost.charges for cost, _ in effect):
                    mistakes.append((reply.wrong, effect))
            answers = {frozenset(effect for wrong, effect in mistakes if wrong >> p & 1) for p in range(menu.count)}
            if all(answers):
                found[x] = frozenset(answers)
        return found
