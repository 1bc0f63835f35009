"""Top-down search on listed hypotheses. Instances are guessed, then proposed by the solver until none is left."""

from collections import Counter
from collections.abc import Hashable, Iterator
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from dimsolve.encodings.circuit import Bits
from dimsolve.engines.base import Settings
from dimsolve.proofs.tree import Node
from dimsolve.rules.menu import RuleMenu
from dimsolve.rules.pool import POOL, HypothesisPool
from dimsolve.rules.proposals import Proposer, Space
from dimsolve.rules.rule import Codes
from dimsolve.support.limits import Budget
from dimsolve.support.recursion import Recursive, unwind

Weights = NDArray[np.float64]

# Weights are floats, so a state is closed by counting only if it is short by more than any rounding.
_ENOUGH = 1 - 1e-9
_MUTANTS = 48
_MOST_RESCUED = 64


class Pool(NamedTuple):
    instances: Bits
    codes: Codes  # a row for each hypothesis of the space


class Splitter:
    """A space is won once some hypothesis needs no more mistakes. Trees and refutations are remembered."""

    def __init__(self, held: HypothesisPool, game: RuleMenu, settings: Settings, stats: Counter[str]) -> None:
        self.held, self.game, self.settings, self.stats = held, game, settings, stats
        self.memo: LRUCache[bytes, Node | None] = LRUCache(max(1, settings.memory // 4000))
        self._instances: LRUCache[bytes, Hashable] = LRUCache(1 << 16)
        self._leaves: dict[int, Node] = {}
        self._charges, self._spares = game.charges.T * 1.0, (game.keeps & ~game.charges).T * 1.0
        self._answers = np.array([r for replies in game.answers for r in replies], np.intp)
        self._starts = np.cumsum([0, *map(len, game.answers[:-1])])

    def search(self, space: Space, width: int, exact: bool, budget: Budget) -> Node | None:
        """A tree, from `width` guesses at each node. None is a refutation if `exact`, and otherwise says nothing."""
        pool = Pool(self.held.pool, self.held.codes(budget, space.rows))
        return unwind(self._visit(space, pool, space.rows, width, exact, set(), budget))

    def _visit(
        self,
        space: Space,
        pool: Pool,
        chosen: NDArray[np.intp],
        width: int,
        exact: bool,
        missed: set[bytes],
        budget: Budget,
    ) -> Recursive[Node | None]:
        """`chosen` are the space's rows in the pool, and `missed` the spaces that this pass has given up on."""
        if not len(space.rows):
            return None
        if space.needs.min() <= 0:
            return self._leaf(int(space.rows[space.needs.argmin()]))
        # A hypothesis that cannot get there in the rounds that are left is of no use as a witness.
        rounds = len(space.rows) - 1 if space.rounds is None else min(space.rounds, len(space.rows) - 1)
        if not (able := space.needs <= rounds).all():
            space, chosen = Space(space.rows[able], space.needs[able], space.rounds), chosen[able]
        if not len(space.rows) or not self.game.is_playable or (weights := self._weights(space)).sum() < _ENOUGH:
            return None
        binding = str(space.rounds if self.game.hides_mistakes and rounds == space.rounds else None).encode()
        key = blake2b(space.rows.tobytes() + space.needs.tobytes(), digest_size=20).digest() + binding
        if key in self.memo or key in missed:
            return self.memo.get(key)
        budget.check()
        self.stats["states"] += 1
        pool, scores = self._improve(space, weights, Pool(pool.instances, pool.codes[chosen]), width, budget)
        proposer = Proposer(self.game, self.held, space, self.settings, self.stats)

        def candidates() -> Iterator[tuple[Bits, Codes]]:
            tried: set[bytes] = set()
            for k in np.argsort(-scores, kind="stable"):
                if scores[k] < _ENOUGH or len(tried) >= width:
                    break
                if (split := pool.codes[:, k].tobytes()) not in tried:
                    tried.add(split)
                    yield pool.instances[k], pool.codes[:, k]
            # Without `exact` the solver is asked once, and only where it is quick and guessing found nothing.
            for x in proposer.instances(budget) if exact or (not tried and len(space.rows) <= _MOST_RESCUED) else ():
                yield x, self.game.rule.codes(self.held.bits[space.rows], x[None], budget)[:, 0]
                if not exact:
                    break

        for x, column in candidates():
            heft = self._reply_weights(space, weights, column[:, None])[0]
            children: dict[int, Node | None] = {}
            # The prediction that is hardest to answer comes first, and for each the heaviest reply.
            for replies in sorted(self.game.answers, key=lambda replies: heft[replies].max()):
                if any(children.get(r) for r in replies):
                    continue
                for r in sorted(replies, key=lambda r: -heft[r]):
                    if r not in children and heft[r] >= _ENOUGH:
                        kept = np.flatnonzero(self.game.keeps[r][column])
                        needs = space.needs[kept] - self.game.charges[r][column[kept]]
                        child = Space(space.rows[kept], needs, None if space.rounds is None else space.rounds - 1)
                        children[r] = yield self._visit(child, pool, kept, width, exact, missed, budget)
                        if children[r]:
                            break
                        if exact:
                            proposer.cut(kept, needs)
                else:
                    break
            else:
                node = self.game.node(self._instance(x), {r: child for r, child in children.items() if child})
                self.memo[key] = node
                return node
            if exact:
                proposer.exclude(column, [r for r, weight in enumerate(heft) if weight < _ENOUGH])
        if proposer.is_exhausted:
            self.memo[key] = None
        else:
            missed.add(key)
        return None

    def _weights(self, space: Space) -> Weights:
        """Each hypothesis's share of what the counting bound asks for."""
        if self.game.growth == 2:
            return np.exp2(-1.0 * np.minimum(space.needs, 1000))  # never 0
        return np.full(len(space.rows), 1 / self.game.fewest(int(space.needs[0])))

    def _reply_weights(self, space: Space, weights: Weights, codes: Codes) -> Weights:
        """For each instance and reply, the weight of the child; 0 if the reply charges nobody."""
        cells, columns = len(self.game.rule.cells), codes.shape[1]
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
        found: Weights = np.where(charged > 0, charged * self._gain(space) + totals @ self._spares, 0)
        return found

    def _gain(self, space: Space) -> float:
        """The factor by which a mistake raises a hypothesis's weight."""
        need, game = int(space.needs[0]), self.game
        return 2 if game.growth == 2 else game.fewest(need) / game.fewest(need - 1)

    def _scores(self, space: Space, weights: Weights, codes: Codes) -> Weights:
        """For each instance, the weight that the adversary keeps against the best prediction."""
        heft = self._reply_weights(space, weights, codes)[:, self._answers]
        scores: Weights = np.maximum.reduceat(heft, self._starts, axis=1).min(axis=1)
        return scores

    def _improve(self, space: Space, weights: Weights, pool: Pool, width: int, budget: Budget) -> tuple[Pool, Weights]:
        """Climb from the best instances of the pool by flipping bits, until one is even enough."""
        scores, total, depth = self._scores(space, weights, pool.codes), weights.sum(), int(space.needs.min())
        if not width:
            return pool, scores
        # Each level may use up a small share of the slack that counting leaves; the last needs none.
        even = total - weights.min() * (len(weights) % 2)
        goal = _ENOUGH * (1 if depth <= 1 else max(1, min(even, total ** (1 - 0.5 / depth / width))))
        stale, side, random = 0, self.game.rule.instances, self.held.random
        while scores.max() < goal and stale < 1 + width:
            parents = np.argsort(-(scores + random.random(len(scores)) * 1e-12 * total))[:3]
            mutants = _mutate(pool.instances[parents[np.arange(_MUTANTS) % len(parents)]], random)
            mutants = mutants[side.holds(mutants)]
            codes = self.game.rule.codes(self.held.bits[space.rows], mutants, budget)
            theirs = self._scores(space, weights, codes) if len(mutants) else np.zeros(0)
            stale = 0 if theirs.max(initial=0) > scores.max() / _ENOUGH else stale + 1
            scores = np.concatenate([scores, theirs])
            kept = np.argsort(-scores, kind="stable")[:POOL]
            instances, codes = np.concatenate([pool.instances, mutants]), np.concatenate([pool.codes, codes], axis=1)
            pool, scores = Pool(instances[kept], codes.take(kept, axis=1)), scores[kept]
        return pool, scores

    def _leaf(self, row: int) -> Node:
        if row not in self._leaves:
            self._leaves[row] = Node(witness=self.game.rule.hypotheses.value(self.held.bits[row]))
        return self._leaves[row]

    def _instance(self, bits: Bits) -> Hashable:
        key = bits.tobytes()
        if key not in self._instances:
            self._instances[key] = self.game.rule.instances.value(bits)
        return self._instances[key]


def _mutate(parents: Bits, random: np.random.Generator) -> Bits:
    """Flip one bit, two bits, or a run of bits, which is how a small step changes an integer."""
    count, size = parents.shape
    first, second = random.integers(size, size=(2, count, 1))
    kind, places = np.arange(count)[:, None] % 4, np.arange(size)
    last = np.where(kind == 3, first + 1 + second % 4, first)
    flips: Bits = ((places >= first) & (places <= last)) | ((places == second) & (kind == 2))
    return parents ^ flips
