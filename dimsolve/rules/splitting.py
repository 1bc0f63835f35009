"""Top-down search on listed hypotheses. Instances are guessed, then proposed by the solver until none is left."""

from collections import Counter
from collections.abc import Generator, Hashable, Iterator
from hashlib import blake2b
from itertools import islice
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from dimsolve.encodings.circuit import Bits
from dimsolve.engines.base import Settings
from dimsolve.proofs.tree import Node
from dimsolve.rules.menu import RuleMenu
from dimsolve.rules.pool import INSTANCES_AT_HAND, HypothesisPool
from dimsolve.rules.proposals import Goal, InstanceProposer
from dimsolve.rules.rule import CellCodes
from dimsolve.support.limits import Timer
from dimsolve.support.recursion import Recursive, unwind

# A hypothesis's weight is its share of what the counting bound asks for, so a goal can be won only if they add up to 1.
_Shares = NDArray[np.float64]

# Weights are floats, so a goal is closed by counting only if it is short by more than any rounding.
_ENOUGH = 1 - 1e-9
_MUTANTS = 48
_MOST_RESCUED = 64  # hypotheses, up to which the solver is asked once where guessing has found nothing


class _Guesses(NamedTuple):
    """The instances at hand, and their cells."""

    instances: Bits
    codes: CellCodes  # a row for each hypothesis of a goal


class _Pass(NamedTuple):
    """What stays the same throughout one call of `Splitter.search`."""

    width: int
    is_exact: bool
    missed: set[bytes]  # the goals that it has given up on
    timer: Timer


class Splitter:
    """A goal is won once some hypothesis needs no more mistakes. Trees and refutations are remembered."""

    def __init__(self, pool: HypothesisPool, menu: RuleMenu, settings: Settings, stats: Counter[str]) -> None:
        self.pool = pool
        self.menu = menu
        self.settings = settings
        self.stats = stats
        self.memo: LRUCache[bytes, Node | None] = LRUCache(max(1, settings.memory // 4000))
        self._instances: LRUCache[bytes, Hashable] = LRUCache(1 << 16)
        self._leaves: dict[int, Node] = {}
        self._charges = menu.charges.T.astype(float)  # by cell and reply
        self._spares = (menu.keeps & ~menu.charges).T.astype(float)
        # The replies to each prediction, laid end to end.
        self._answers = np.array([r for replies in menu.answers for r in replies], np.intp)
        self._starts = np.cumsum([0, *map(len, menu.answers[:-1])])

    def search(self, goal: Goal, width: int, is_exact: bool, timer: Timer) -> Node | None:
        """Return a tree, from `width` guesses at each node. None is a refutation only if `is_exact`."""
        guesses = _Guesses(self.pool.instances, self.pool.codes(goal.rows, timer))
        return unwind(self._visit(goal, guesses, goal.rows, _Pass(width, is_exact, set(), timer)))

    def _visit(self, goal: Goal, above: _Guesses, chosen: NDArray[np.intp], this: _Pass) -> Recursive[Node | None]:
        """Search one goal. `above` holds its parent's guesses, and `chosen` the places of its rows in those."""
        if not len(goal.rows):
            return None
        if goal.needs.min() <= 0:
            return self._leaf(int(goal.rows[goal.needs.argmin()]))
        # A hypothesis that cannot get there in the rounds that are left is of no use as a witness.
        rounds = len(goal.rows) - 1 if goal.rounds is None else min(goal.rounds, len(goal.rows) - 1)
        able = goal.needs <= rounds
        if not able.all():
            goal, chosen = goal.among(able), chosen[able]
        if not len(goal.rows) or not self.menu.is_playable:
            return None
        weights = self._weights(goal)
        if weights.sum() < _ENOUGH:
            return None
        horizon_binds = self.menu.keeps_offsets and rounds == goal.rounds
        key = blake2b(goal.rows.tobytes() + goal.needs.tobytes(), digest_size=20).digest()
        key += str(goal.rounds if horizon_binds else None).encode()
        if key in self.memo or key in this.missed:
            return self.memo.get(key)
        this.timer.check()
        self.stats["states"] += 1
        guesses, scores = self._improve(goal, weights, _Guesses(above.instances, above.codes[chosen]), this)
        proposer = InstanceProposer(self.menu, self.pool, goal, self.settings, self.stats)
        for x, column in self._candidates(goal, guesses, scores, proposer, this):
            (reply_weights,) = self._reply_weights(goal, weights, column[:, None])
            children = yield from self._answer_all(goal, guesses, column, reply_weights, proposer, this)
            if children is not None:
                node = self.memo[key] = self.menu.node(self._instance(x), children)
                return node
            if this.is_exact:
                proposer.exclude(column, [r for r, weight in enumerate(reply_weights) if weight < _ENOUGH])
        if proposer.is_exhausted:
            self.memo[key] = None
        else:
            this.missed.add(key)
        return None

    def _candidates(
        self, goal: Goal, guesses: _Guesses, scores: _Shares, proposer: InstanceProposer, this: _Pass
    ) -> Iterator[tuple[Bits, CellCodes]]:
        """Yield instances with their cells: the best guesses that split the rows differently, and then the solver's."""
        tried: set[bytes] = set()
        for k in np.argsort(-scores, kind="stable"):
            if scores[k] < _ENOUGH or len(tried) >= this.width:
                break
            column = guesses.codes[:, k]
            if column.tobytes() not in tried:
                tried.add(column.tobytes())
                yield guesses.instances[k], column
        proposals = proposer.instances(this.timer)
        if not this.is_exact:
            if tried or len(goal.rows) > _MOST_RESCUED:
                return
            proposals = islice(proposals, 1)
        for x in proposals:
            yield x, self.menu.rule.codes(self.pool.bits[goal.rows], x[None], this.timer)[:, 0]

    def _answer_all(
        self,
        goal: Goal,
        guesses: _Guesses,
        column: CellCodes,
        reply_weights: _Shares,
        proposer: InstanceProposer,
        this: _Pass,
    ) -> Generator[Recursive[Node | None], Node | None, dict[int, Node] | None]:
        """Return a tree for each of some replies that answer every prediction at an instance, or None."""
        menu = self.menu
        rounds_left = None if goal.rounds is None else goal.rounds - 1
        children: dict[int, Node] = {}
        failed: set[int] = set()
        # The prediction that is hardest to answer comes first, and for each the heaviest reply.
        for replies in sorted(menu.answers, key=lambda replies: reply_weights[replies].max()):
            if any(r in children for r in replies):
                continue
            for r in sorted(replies, key=lambda r: -reply_weights[r]):
                if r in failed or reply_weights[r] < _ENOUGH:
                    continue
                kept = np.flatnonzero(menu.keeps[r][column])
                needs = goal.needs[kept]
                needs[menu.charges[r][column[kept]]] -= 1
                tree = yield self._visit(Goal(goal.rows[kept], needs, rounds_left), guesses, kept, this)
                if tree:
                    children[r] = tree
                    break
                failed.add(r)
                if this.is_exact:
                    proposer.cut(kept, needs)
            else:
                return None
        return children

    def _weights(self, goal: Goal) -> _Shares:
        """Return each hypothesis's weight."""
        if self.menu.growth == 2:
            return np.exp2(-1.0 * np.minimum(goal.needs, 1000))  # never 0
        return np.full(len(goal.rows), 1 / self.menu.fewest(int(goal.needs[0])))

    def _gain(self, goal: Goal) -> float:
        """Return the factor by which a mistake raises a hypothesis's weight."""
        if self.menu.growth == 2:
            return 2
        need = int(goal.needs[0])
        return self.menu.fewest(need) / self.menu.fewest(need - 1)

    def _reply_weights(self, goal: Goal, weights: _Shares, codes: CellCodes) -> _Shares:
        """Return for each instance and reply the weight of the child; 0 if the reply charges nobody."""
        cells, columns = len(self.menu.rule.cells), codes.shape[1]
        totals = np.zeros((columns, cells))
        for top in range(0, len(codes), 4096):
            block, shares = codes[top : top + 4096], weights[top : top + 4096]
            if cells <= 4:
                for cell in range(cells):
                    totals[:, cell] += np.einsum("h,hx->x", shares, block == cell)
            else:
                places = (block + cells * np.arange(columns)).ravel()
                totals += np.bincount(places, np.repeat(shares, columns), totals.size).reshape(columns, cells)
        charged = totals @ self._charges
        found: _Shares = np.where(charged > 0, charged * self._gain(goal) + totals @ self._spares, 0)
        return found

    def _scores(self, goal: Goal, weights: _Shares, codes: CellCodes) -> _Shares:
        """Return for each instance the weight that the adversary keeps against the best prediction."""
        by_prediction = self._reply_weights(goal, weights, codes)[:, self._answers]
        scores: _Shares = np.maximum.reduceat(by_prediction, self._starts, axis=1).min(axis=1)
        return scores

    def _improve(self, goal: Goal, weights: _Shares, guesses: _Guesses, this: _Pass) -> tuple[_Guesses, _Shares]:
        """Climb from the best guesses by flipping bits, until one is even enough. Return the guesses and scores."""
        scores = self._scores(goal, weights, guesses.codes)
        if not this.width:
            return guesses, scores
        rule, random = self.menu.rule, self.pool.random
        total = weights.sum()
        wanted = _wanted_score(weights, int(goal.needs.min()), this.width)
        steps_without_gain = 0
        while scores.max() < wanted and steps_without_gain <= this.width:
            tie_breaks = random.random(len(scores)) * 1e-12 * total
            parents = np.argsort(-(scores + tie_breaks))[:3]
            mutants = _mutate(guesses.instances[parents[np.arange(_MUTANTS) % len(parents)]], random)
            mutants = mutants[rule.instances.holds(mutants)]
            codes = rule.codes(self.pool.bits[goal.rows], mutants, this.timer)
            new_scores = self._scores(goal, weights, codes) if len(mutants) else np.zeros(0)
            has_gained = new_scores.max(initial=0) > scores.max() / _ENOUGH
            steps_without_gain = 0 if has_gained else steps_without_gain + 1
            scores = np.concatenate([scores, new_scores])
            instances = np.concatenate([guesses.instances, mutants])
            codes = np.concatenate([guesses.codes, codes], axis=1)
            best = np.argsort(-scores, kind="stable")[:INSTANCES_AT_HAND]
            guesses, scores = _Guesses(instances[best], codes.take(best, axis=1)), scores[best]
        return guesses, scores

    def _leaf(self, row: int) -> Node:
        if row not in self._leaves:
            self._leaves[row] = Node(witness=self.menu.rule.hypotheses.value(self.pool.bits[row]))
        return self._leaves[row]

    def _instance(self, bits: Bits) -> Hashable:
        key = bits.tobytes()
        if key not in self._instances:
            self._instances[key] = self.menu.rule.instances.value(bits)
        return self._instances[key]


def _wanted_score(weights: _Shares, depth: int, width: int) -> float:
    """Return a score that is good enough. Each level may use up a small share of the slack; the last needs none."""
    if depth <= 1:
        return _ENOUGH
    total = float(weights.sum())
    most_even = total - float(weights.min()) if len(weights) % 2 else total
    with_less_slack: float = total ** (1 - 0.5 / depth / width)
    return _ENOUGH * max(1, min(most_even, with_less_slack))


def _mutate(parents: Bits, random: np.random.Generator) -> Bits:
    """Flip one bit, two bits, or a run of bits, which is how a small step changes an integer."""
    count, size = parents.shape
    first, second = random.integers(size, size=(2, count, 1))
    kind = np.arange(count)[:, None] % 4
    flips_two, flips_a_run = kind == 2, kind == 3
    last = np.where(flips_a_run, first + 1 + second % 4, first)
    places = np.arange(size)
    flips: Bits = ((places >= first) & (places <= last)) | ((places == second) & flips_two)
    return parents ^ flips
