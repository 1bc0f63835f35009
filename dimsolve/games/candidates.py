"""The instances that counting does not rule out at a state, the most promising first."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dimsolve.games.game import Game, Reply
from dimsolve.games.menus import answers
from dimsolve.games.state import State
from dimsolve.support.bitsets import members, to_flags, union
from dimsolve.support.limits import Timer

_FEW_REPLIES = 32
_MOST_ENTRIES = 1 << 21
_MOST_LEVELS = 400  # past this, a weight may overflow a float


class Candidate(NamedTuple):
    """An instance whose replies still cover every prediction after counting, the heaviest child first."""

    instance: int
    replies: list[Reply]
    children: list[State]
    hardest: float  # the promise of the lightest child that a cover needs


class CandidateFinder:
    def __init__(self, game: Game, timer: Timer) -> None:
        self.game = game
        menus = [(game.menus[i].replies(timer), n) for i, n in Counter(game.menu_of).items()]
        self.replies = sum(len(replies) * n for replies, n in menus)
        entries = sum((r.survivors.bit_count() + r.wrong.bit_count()) * n for replies, n in menus for r in replies)
        pays = self.replies > _FEW_REPLIES and max(entries, game.table.codes.size) <= _MOST_ENTRIES
        self._screen = _Screen(game, timer) if pays and not game.facts.is_weighed else None

    def at(self, state: State, timer: Timer) -> Iterator[Candidate]:
        """Yield the candidates at a state, without repeats."""
        screen = self._screen if state.depth < _MOST_LEVELS else None
        instances = screen.ranked(state) if screen else range(self.game.instances)
        found = filter(None, (self._candidate(state, x, timer) for x in instances))
        seen = set()
        for candidate in found if screen else sorted(found, key=lambda candidate: -candidate.hardest):
            key = frozenset(zip([reply.wrong for reply in candidate.replies], candidate.children, strict=True))
            if key not in seen:
                seen.add(key)
                yield candidate

    def _candidate(self, state: State, x: int, timer: Timer) -> Candidate | None:
        menu = self.game.menu(x)
        replies = menu.replies(timer)
        children: list[State] = []
        for start in range(0, len(replies), 64):
            timer.check()
            children += self.game.children(state, x, replies[start : start + 64])
        live = [pair for pair in zip(replies, children, strict=True) if pair[1].space]
        if union(reply.wrong for reply, _ in live) != menu.everything:
            return None
        weighed = sorted(((self.game.bounds.promise(c), r, c) for r, c in live), key=lambda t: -t[0])
        covered, hardest = 0, 0.0
        for weight, reply, _ in weighed:
            if covered != menu.everything:
                covered, hardest = covered | reply.wrong, weight
        return Candidate(x, [r for _, r, _ in weighed], [c for _, _, c in weighed], hardest)


class _Groups:
    """Lists of positions, none of them empty, laid end to end."""

    def __init__(self, groups: list[list[int]]) -> None:
        self.positions = np.array([position for group in groups for position in group], np.intp)
        self.starts = np.cumsum([0, *map(len, groups)])[:-1]


class _Screen:
    """Weighs every child at once, in floats, so that only the instances that are tried have their children made."""

    def __init__(self, game: Game, timer: Timer) -> None:
        self.game = game
        self.cells = 0
        instances = []
        kept: list[list[int]] = []
        charged: list[list[int]] = []
        answering: list[list[int]] = []
        predictions: list[list[int]] = []
        self.places = np.empty(game.table.codes.shape, np.intp)  # each cell's place among all the palettes
        for x in range(game.instances):
            timer.check()
            menu = game.menu(x)
            replies = menu.replies(timer)
            self.places[:, x] = self.cells + np.searchsorted(menu.palette, game.table.codes[:, x])
            groups = answers(replies, len(menu.predictions))
            if all(groups):
                instances.append(x)
                predictions.append([len(answering) + p for p in range(len(groups))])
                answering += [[len(kept) + r for r in group] for group in groups]
                kept += [[self.cells + c for c in members(reply.survivors)] for reply in replies]
                charged += [[self.cells + c for c in members(reply.charged)] for reply in replies]
            self.cells += len(menu.palette)
        self.instances = np.array(instances, np.intp)
        self.kept, self.charged, self.answering, self.predictions = map(
            _Groups, (kept, charged, answering, predictions)
        )

    def ranked(self, state: State) -> list[int]:
        """List the instances that may pass counting. High offsets count for more in the order: they end a tree."""
        game = self.game
        if not len(self.instances):
            return []
        offsets = np.full(game.hypotheses, -1)
        for cost, rows in state.position.items():
            offsets[to_flags(rows, game.hypotheses)] = cost.loss
        live = np.flatnonzero(offsets >= 0)
        places = self.places[live].ravel()
        offsets = offsets[live]

        def weights(base: float) -> np.ndarray:
            cells = np.bincount(places, np.repeat(base**offsets, game.instances), self.cells)
            charged = np.add.reduceat(cells[self.charged.positions], self.charged.starts)
            if not game.keeps_offsets:
                return charged
            kept = np.add.reduceat(cells[self.kept.positions], self.kept.starts)
            return np.where(charged > 0, kept + (base - 1) * charged, 0)

        plain = weights(2.0)
        needed = game.bounds.fewest(int(state.depth) if game.keeps_offsets else int(state.depth) - 1)
        passes = plain >= needed * (1 - 1e-9)  # rounding may only let in
        merits = np.where(passes, weights(4.0) if game.keeps_offsets else plain, 0)
        best = np.maximum.reduceat(merits[self.answering.positions], self.answering.starts)
        hardest = np.minimum.reduceat(best, self.predictions.starts)
        order = np.argsort(-hardest, kind="stable")[: np.count_nonzero(hardest)]
        return list(self.instances[order].tolist())
