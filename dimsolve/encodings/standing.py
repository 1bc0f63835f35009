"""The top levels of a tree for every state of a class at once: see encodings/standing.md.

The version space and the depth are assumptions, so one solver keeps its cuts and its learnt clauses for a whole run.
"""

from collections.abc import Callable, Container, Mapping, Sequence
from functools import partial

from dimsolve.encodings.block import Draft
from dimsolve.encodings.tree import Choice, TreeBlock, Vertex
from dimsolve.games.game import Game, Move, State
from dimsolve.support.bitsets import members
from dimsolve.support.limits import Budget


class StandingBlock(TreeBlock):
    """It serves the states within `top`. In an offset game their offsets are raised until their depth is that of `top`.

    The edges of the last level have no variables for hypotheses, only a *claim* for each instance and reply, so
    `self.levels` counts the levels above it. `known` is the engine's memo.
    """

    def __init__(
        self,
        game: Game,
        top: State,
        levels: int,
        known: Mapping[State, Move | State],
        without: Container[str],
        budget: Budget,
    ) -> None:
        super().__init__(game, top, levels - 1, without, budget)
        self.known, self.added = known, 0  # literals since it was built
        self._claims: dict[int, Sequence[int]] = {}  # by the variable that asks their instance
        self._selectors: dict[int | None, int] = {}

    def serves(self, state: State, levels: int) -> bool:
        is_deep_enough = state.depth <= self.state.depth or not self.game.hides_mistakes
        return levels <= self.levels + 1 and is_deep_enough and not state.space & ~self.state.space

    @property
    def literals(self) -> int:
        # The repeats that stand for weights, or a count for each depth.
        depth = self.state.depth
        counts = 2 << min(depth, 60) if self.game.hides_mistakes else max(depth - self.levels - 1, 0)
        kept = sum(mask.bit_count() + 4 for choice in self.choices for mask in choice.survivors)
        return super().literals + int(self.width**self.levels) * kept * (1 + counts * self.counting)

    def _tiers(self, level: int) -> int:
        return self.state.depth + 1

    def _counts(self, level: int) -> bool:
        return self.counting and self.game.hides_mistakes  # a cover game's counts come with each depth

    def _start(self, true: int) -> dict[int, Sequence[int]]:
        self._stops = self.formula.new(self.levels + 1)
        alive = {h: self.formula.new(self.state.depth if self.game.hides_mistakes else 1) for h in self.offsets}
        self.formula.clauses += [(-v, v - 1) for tiers in alive.values() for v in tiers[1:]]
        self._tier_of = {v: (h, i) for h, tiers in alive.items() for i, v in enumerate(tiers)}
        return dict(alive)

    def _ends(self, vertex: Vertex, level: int) -> Sequence[int]:
        return super()._ends(vertex, level) if self.game.hides_mistakes else [self._stops[level]]

    def _finish(self, budget: Budget) -> None:
        """Leave nothing free once the instances and the replies are chosen, or the solver would search among that."""
        add = self.formula.add
        for stop, layer in zip(self._stops, self.layers, strict=False):
            for vertex in layer:
                budget.check()
                add(-vertex.used, *(tiers[0] for tiers in vertex.alive.values()))
                add(-stop, -vertex.used, *self._witnesses(vertex))
                self.formula.clauses += [(-ask, vertex.used) for ask in vertex.asks]
                for edge in vertex.children:
                    add(-edge.used, *vertex.asks)
                    add(-edge.used, -stop)
                    for h, tiers in edge.alive.items():
                        above = vertex.alive[h]
                        add(-tiers[0], edge.used)
                        for i in range(1, len(tiers)):
                            add(-edge.charged[h], -above[i - 1], tiers[i])
                            self.formula.clauses += [(-tiers[0], -v, tiers[i]) for v in above[i : i + 1]]
        for vertex in self.layers[-1]:
            vertex.asks = self.formula.new(len(self.choices))
            add(-vertex.used, *vertex.asks, *self._ends(vertex, self.levels))
            for ask, choice in zip(vertex.asks, self.choices, strict=True):
                claims = self._claims[ask] = self.formula.new(len(choice.replies))
                self.formula.clauses += [(-ask, *[claims[r] for r in replies]) for replies in choice.answers]
                for claim, charged in zip(claims, choice.charged, strict=True):
                    budget.check()
                    add(-claim, ask)
                    add(-claim, *[vertex.alive[h][0] for h in members(charged)])
        if self.counting and self.game.hides_mistakes:
            self._count_claims(lambda claim: claim, self.game.fewest(self.state.depth), budget)

    def _count_claims(self, guard: Callable[[int], int], bound: int, budget: Budget) -> None:
        for vertex in self.layers[-1]:
            for ask, choice in zip(vertex.asks, self.choices, strict=True):
                for claim, kept, charged in zip(self._claims[ask], choice.survivors, choice.charged, strict=True):
                    budget.check()
                    alive = {h: vertex.alive[h] for h in members(kept)}
                    self._count(guard(claim), alive, bound, charged)

    def _support(
        self, parent: Vertex, k: int, edge: Vertex, claims: dict[int, int], charged: bool, budget: Budget
    ) -> None:
        """A claim about a live h holds exactly if the edge's reply keeps (or charges) h."""
        clauses = self.formula.clauses
        literals = {h: (claim, -parent.alive[h][0]) for h, claim in claims.items()}
        for ask, choice in zip(parent.asks, self.choices, strict=True):
            budget.check()
            masks, slot = choice.charged if charged else choice.survivors, choice.slots[k : k + 1]
            picks = list(zip(edge.picks, *slot, strict=False)) if slot else []
            # The hypotheses, grouped by the picks that back them.
            groups: list[tuple[int, tuple[int, ...]]] = [(self.state.space, ())]
            for pick, r in picks:
                backed = [(rows & masks[r], (*backing, pick)) for rows, backing in groups if rows & masks[r]]
                groups = backed + [(rows & ~masks[r], backing) for rows, backing in groups if rows & ~masks[r]]
            for rows, backing in groups:
                some = [literals[h] for h in members(rows)]
                if len(backing) < len(edge.picks):
                    clauses += [(-ask, -claim, *backing) for claim, _ in some]
                for pick in backing if len(backing) < len(edge.picks) else [edge.used]:
                    clauses += [(-ask, -pick, dead, claim) for claim, dead in some]

    def _selector(self, state: State, budget: Budget) -> int:
        """The variable for the rounds that are left, which in a cover game are the depth."""
        rounds, formula = state.rounds if self.game.hides_mistakes else state.depth, self.formula
        if rounds in self._selectors:
            return self._selectors[rounds]
        (selector,) = formula.new()
        formula.clauses += [(-selector, -other) for other in self._selectors.values()]
        formula.clauses += [(-selector, v if level == rounds else -v) for level, v in enumerate(self._stops)]

        def guard(literal: int) -> int:
            (both,) = formula.new()
            formula.clauses += (-selector, -literal, both), (-both, selector), (-both, literal)
            return both

        if self.counting and not self.game.hides_mistakes:
            for level, layer in enumerate(self.layers[1 : state.depth], 1):
                for edge in layer:
                    budget.check()
                    self._count(guard(edge.used), edge.alive, self.game.fewest(state.depth - level))
            if (left := state.depth - self.levels - 1) > 0:
                self._count_claims(guard, self.game.fewest(left), budget)
        self.added += sum(len(count.literals) for count in formula.counts)
        self._selectors[rounds] = selector
        return selector

    def _reached(self, state: State) -> dict[int, int]:
        """For each hypothesis, the number of its tiers that hold in the state."""
        reached = dict.fromkeys(self.offsets, 0)
        if not self.game.hides_mistakes:
            return reached | dict.fromkeys(members(state.space), 1)
        for count, level in enumerate(state.levels, 1 + self.state.depth - state.depth):
            reached |= dict.fromkeys(members(level), count)
        return reached

    def assumptions(self, state: State, budget: Budget) -> Sequence[int]:
        alive, reached = self.root.alive, self._reached(state).items()
        holding = [alive[h][i - 1] for h, i in reached if i]
        return [self._selector(state, budget), *holding, *[-alive[h][i] for h, i in reached if i < len(alive[h])]]

    def widened(self, state: State, core: Sequence[int]) -> State:
        """A positive assumption holds in any larger state too, so only the negative ones set bounds."""
        levels = [self.state.space] * (self.state.depth if self.game.hides_mistakes else 1)
        for h, i in (self._tier_of[-literal] for literal in core if literal < 0):
            levels[i:] = [level & ~(1 << h) for level in levels[i:]]
        depth = self.state.depth if self.game.hides_mistakes else state.depth
        return State(levels[0], depth, tuple(filter(None, levels[1:])), state.rounds)

    def read(self, state: State, true: Container[int], budget: Budget) -> Draft:
        draft = Draft([], [])
        stack = [(self.root, list(state.levels), state.rounds)]
        while stack:
            budget.check()
            vertex, levels, rounds = stack.pop()
            if len(levels) > state.depth:
                continue
            at, left = self.game.normal(levels, state.depth, rounds), rounds and rounds - 1
            x = next(x for x, ask in enumerate(vertex.asks) if ask in true)
            choice, claims = self.choices[x], self._claims.get(vertex.asks[x])
            if claims is None:
                edges = self._picked(vertex, true)[1]
                cover = self._in_order(at, choice, list(edges))
                stack += [(edges[r], choice.after(levels, r), left) for r in reversed(cover)]
            else:
                cover = self._in_order(at, choice, [r for r, claim in enumerate(claims) if claim in true])
                for r in cover:
                    if len(below := choice.after(levels, r)) <= state.depth:
                        own = State(below[0], state.depth, tuple(below[1:]), left)
                        cut = partial(self._cut, self._selector(state, budget), x, r, own)
                        draft.frontier.append((self.game.normal(below, state.depth, left), cut))
            draft.moves.append((at, Move(choice.instance, [choice.replies[r] for r in cover])))
        return draft

    def _in_order(self, state: State, choice: Choice, offered: list[int]) -> list[int]:
        """A minimal cover by the heaviest replies; first the one to the prediction whose heaviest child is lightest.

        Refuting the children of one prediction refutes the instance, so the cuts should not be spread over several.
        """
        if not state.space or (state.depth == 1 and not self.game.hides_mistakes):
            return self._cover(choice, offered)
        children = self.game.children(state, choice.instance, choice.replies)
        weights = [0 if isinstance(self.known.get(c), State) else c.weight << state.depth - c.depth for c in children]
        heaviest = [(max([weights[r] for r in replies]), p) for p, replies in enumerate(choice.answers)]
        cover = self._cover(choice, sorted(offered, key=lambda r: -weights[r]))
        return sorted(cover, key=lambda r: min([heaviest[p] for p in members(choice.replies[r].wrong)]))

    def _cut(self, selector: int, x: int, r: int, own: State, refuted: State) -> None:
        """At each last node, reply r at x must leave some hypothesis better off than the refuted state does."""
        choice, reached = self.choices[x], self._reached(refuted if refuted.space else own)  # or counting refuted it
        if self.game.hides_mistakes:
            useful = 0 if own.rounds is None else self.state.depth - own.rounds  # a lower tier cannot get there in time
            tiers = ((h, max(reached[h], useful) - (choice.charged[r] >> h & 1)) for h in members(choice.survivors[r]))
            better = [(h, max(i, 0)) for h, i in tiers]
        else:
            better = [(h, 0) for h in members(choice.survivors[r]) if not reached[h]]
        for vertex in self.layers[-1]:
            escapes = [v for h, i in better for v in vertex.alive[h][i : i + 1]]
            self.formula.add(-selector, -self._claims[vertex.asks[x]][r], *escapes)
        self.added += len(better) * len(self.layers[-1])
