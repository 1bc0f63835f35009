"""A tree as a formula: see encodings/tree.md.

An instance per node, a reply per edge, and per edge the hypotheses that are still alive, of which one is the witness.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dimsolve.encodings.block import Block, Draft
from dimsolve.encodings.formula import Count, Formula
from dimsolve.games.game import Game, Move, Reply, State
from dimsolve.games.menus import answers
from dimsolve.support.bitsets import members, union
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import Budget

# The Python objects and the solver's copy together: about 100 bytes for CaDiCaL, and up to 280 for CP-SAT.
BYTES_PER_LITERAL = 300
_DEEPEST_COUNT = 12  # an offset game's count has 2^depth terms for each hypothesis


class Choice(NamedTuple):
    """An instance that a node may ask, with the replies that leave a hypothesis of the root."""

    instance: int
    replies: list[Reply]
    survivors: list[int]
    charged: list[int]
    slots: list[range]  # for each edge of the node, the positions in `replies` that it may take
    answers: list[list[int]]

    def after(self, levels: Sequence[int], r: int) -> list[int]:
        """What reply r leaves of nested bitsets by offset."""
        raised = (high | low & self.charged[r] for low, high in zip(levels, [*levels[1:], 0], strict=True))
        return [kept for level in (levels[0], *raised) if (kept := level & self.survivors[r])]


@dataclass
class Vertex:
    """A node, and the edge above it."""

    used: int
    alive: dict[int, Sequence[int]]  # alive[h][i]: h survives, and has been charged i times since the root
    picks: Sequence[int] = ()
    charged: dict[int, int] = field(default_factory=dict)
    asks: Sequence[int] = ()
    children: list["Vertex"] = field(default_factory=list)


@dataclass
class Branch:
    """A node of the tree that a model describes. `levels[j]` holds the hypotheses of offset j or more."""

    levels: list[int]
    move: Move | None = None
    children: list["Branch"] = field(default_factory=list)


def rounds_needed(game: Game, state: State) -> int:
    """No tree for the state needs more levels than this."""
    if not game.hides_mistakes or not state.depth:
        return state.depth
    size = state.space.bit_count()
    # Every round charges somebody, so in the end somebody has all the mistakes.
    return max(int(min(game.longest(size, state.rounds), size * (state.depth - 1) + 1)), 0)


class TreeBlock(Block):
    """Measures the formula at once, and builds it in `encode`. `levels` is what `rounds_needed` gives."""

    def __init__(self, game: Game, state: State, levels: int, without: Container[str], budget: Budget) -> None:
        if game.facts.lies:
            raise InputError(
                "a formula of several levels cannot count lies, so neither `encode` nor block_depth is for them"
            )
        self.game, self.state, self.levels = game, state, levels
        self.counting = "counting" not in without and not (game.hides_mistakes and state.depth > _DEEPEST_COUNT)
        self.symmetry = "symmetry" not in without
        self.hypotheses = state.space.bit_count()
        self.choices = self._choices(budget)
        self.width = max((len(choice.slots) for choice in self.choices), default=0)
        self.formula = Formula()

    def _choices(self, budget: Budget) -> list[Choice]:
        game, space = self.game, self.state.space
        found: dict[object, Choice] = {}
        for x in range(game.instances):
            menu, replies, survivors, charged = game.menu(x), [], [], []
            for reply in menu.replies(budget):
                budget.check()
                kept, owing = game.rows(x, (reply.survivors, reply.charged))
                if owing & space:
                    replies.append(reply)
                    survivors.append(kept & space)
                    charged.append(owing & space)
            if union(reply.wrong for reply in replies) != menu.everything:
                continue
            answering = answers(replies, len(menu.predictions))
            if self.symmetry and all(reply.wrong.bit_count() == 1 for reply in replies) and _runs(answering):
                slots = [range(run[0], run[-1] + 1) for run in answering]  # one edge for each prediction
            else:
                slots = [range(k if self.symmetry else 0, len(replies)) for k in range(menu.branching)]
            key = (tuple(reply.wrong for reply in replies), tuple(survivors), tuple(charged)) if self.symmetry else x
            found.setdefault(key, Choice(x, replies, survivors, charged, slots, answering))
        return list(found.values())

    @property
    def literals(self) -> int:
        """About how many literals the clauses will have."""
        n = self.hypotheses
        tables = sum(3 * n * len(c.slots) + len(c.replies) * len(c.slots) * len(c.answers) for c in self.choices)
        for choice in self.choices:
            sizes = [mask.bit_count() for mask in choice.survivors]
            tables += sum(sum(sizes[slot.start : slot.stop]) for slot in choice.slots)
        order = max((len(choice.replies) for choice in self.choices), default=0) ** 2
        total, nodes = 0, 1
        for level in range(1, self.levels + 1):
            tiers = self._tiers(level) if self.game.hides_mistakes else 1
            count = 5 * n * tiers * self._bound(level) if self._counts(level) else 0
            total += nodes * (tables * min(tiers, 2) + self.width * (7 * n * tiers + count + order))
            nodes *= self.width
            if total >> 60 or not nodes:
                break
        return total

    def _tiers(self, level: int) -> int:
        return min(level, self.state.depth) + 1

    def encode(self, memory: int, budget: Budget) -> None:
        if (needed := self.literals * BYTES_PER_LITERAL) > memory:
            size = f"would take about {needed / 1e6:.3g} MB, above the memory limit of {memory / 1e6:.3g} MB"
            raise LimitReached("memory", f"the formula {size}")
        self.offsets = {h: j for j, level in enumerate(self.state.levels) for h in members(level)}
        (true,) = self.formula.new()
        self.formula.add(true)
        self.root = Vertex(true, self._start(true))
        self.layers = [[self.root]]
        while len(self.layers) <= self.levels and self.layers[-1]:
            level = len(self.layers)
            self.layers.append([child for vertex in self.layers[-1] for child in self._expand(vertex, level, budget)])
        self._finish(budget)

    def _start(self, true: int) -> dict[int, Sequence[int]]:
        return dict.fromkeys(self.offsets, (true,))

    def _finish(self, budget: Budget) -> None:
        for vertex in self.layers[-1]:
            budget.check()
            self.formula.add(-vertex.used, *self._witnesses(vertex))

    def _ends(self, vertex: Vertex, level: int) -> Sequence[int]:
        """The literals that let a path end at a node above the last level."""
        return self._witnesses(vertex) if self.game.hides_mistakes else ()

    def _expand(self, vertex: Vertex, level: int, budget: Budget) -> list[Vertex]:
        formula = self.formula
        vertex.asks = formula.new(len(self.choices))
        formula.at_most_one.append(vertex.asks)
        formula.add(-vertex.used, *vertex.asks, *self._ends(vertex, level - 1))
        vertex.children = [self._edge(vertex, k, level, budget) for k in range(self.width)]
        for ask, choice in zip(vertex.asks, self.choices, strict=True):
            edges = list(zip(vertex.children, choice.slots, strict=False))
            for replies in choice.answers:
                budget.check()
                formula.add(-ask, *(e.picks[r - slot.start] for e, slot in edges for r in replies if r in slot))
        if self.symmetry:
            # The edges of a node are in the order of their replies, and the unused ones come last.
            for left, right in zip(vertex.children, vertex.children[1:], strict=False):
                formula.add(-right.used, left.used)
                if all(len(c.slots) < 2 or c.slots[0].stop == c.slots[1].stop for c in self.choices):
                    for r, pick in enumerate(right.picks):
                        formula.add(-pick, *left.picks[: r + 1])
        return vertex.children

    def _edge(self, parent: Vertex, k: int, level: int, budget: Budget) -> Vertex:
        formula, hidden = self.formula, self.game.hides_mistakes
        (used,) = formula.new()
        picks = formula.new(max(len(choice.slots[k]) for choice in self.choices if k < len(choice.slots)))
        formula.at_most_one.append(picks)
        formula.add(-used, *picks)
        formula.clauses += [(-pick, used) for pick in picks]
        alive: dict[int, Sequence[int]] = {}
        for h, above in parent.alive.items():
            budget.check()
            alive[h] = formula.new(1 + (min(len(above), self.state.depth - self.offsets[h]) if hidden else 0))
            formula.add(-alive[h][0], above[0])
        edge = Vertex(used, alive, picks)
        self._support(parent, k, edge, {h: tiers[0] for h, tiers in alive.items()}, False, budget)
        if hidden:
            edge.charged = charged = dict(zip(alive, formula.new(len(alive)), strict=True))
            self._support(parent, k, edge, charged, True, budget)
            formula.add(-used, *charged.values())
            for h, tiers in alive.items():
                budget.check()
                above = parent.alive[h]
                formula.add(-charged[h], tiers[0])
                for i in range(1, len(tiers)):
                    formula.add(-tiers[i], tiers[i - 1])
                    formula.add(-tiers[i], above[i - 1])
                    formula.add(-tiers[i], charged[h], *above[i : i + 1])
        if self._counts(level):
            self._count(used, alive, self._bound(level))
        return edge

    def _count(self, guard: int, alive: Mapping[int, Sequence[int]], bound: int, doubled: int = 0) -> None:
        """Under the guard, the live hypotheses weigh `bound`, if those in `doubled` are charged once more."""
        literals = [v for tiers in alive.values() for v in tiers]
        weights = [1] * len(literals)
        if self.game.hides_mistakes:
            shifts = ((self.offsets[h] + (doubled >> h & 1), len(tiers)) for h, tiers in alive.items())
            weights = [1 << shift + max(i - 1, 0) for shift, tiers in shifts for i in range(tiers)]
        self.formula.counts.append(Count(guard, literals, weights, bound))

    def _support(
        self, parent: Vertex, k: int, edge: Vertex, claims: dict[int, int], charged: bool, budget: Budget
    ) -> None:
        """A claim about h holds only if the edge's reply, at the node's instance, keeps (or charges) h."""
        for ask, choice in zip(parent.asks, self.choices, strict=True):
            backing: dict[int, list[int]] = {h: [] for h in claims}
            slot = choice.slots[k] if k < len(choice.slots) else ()
            for pick, r in zip(edge.picks, slot, strict=False):
                budget.check()
                for h in members((choice.charged if charged else choice.survivors)[r]):
                    backing[h].append(pick)
            self.formula.clauses += [(-ask, -claims[h], *backing[h]) for h in claims]

    def _bound(self, level: int) -> int:
        return self.game.fewest(self.state.depth - (0 if self.game.hides_mistakes else level))

    def _counts(self, level: int) -> bool:
        return self.counting and level < self.levels  # on the last, the witness says more

    def _witnesses(self, vertex: Vertex) -> list[int]:
        if not self.game.hides_mistakes:
            return [tiers[0] for tiers in vertex.alive.values()]
        depth = self.state.depth
        return [v for h, tiers in vertex.alive.items() for v in tiers[depth - self.offsets[h] :]]

    def legend(self) -> Iterator[str]:
        """Which variables are which. A node is named by the edges that lead to it."""

        def span(variables: Sequence[int]) -> str:
            return f"{variables[0]}..{variables[-1]}" if variables else "none"

        yield f"an ask variable for each of the columns {' '.join(str(choice.instance) for choice in self.choices)}"
        yield f"alive variables for each of the rows {' '.join(map(str, self.offsets))}"
        stack = [("root", self.root)]
        while stack:
            name, vertex = stack.pop()
            alive = [v for tiers in vertex.alive.values() for v in tiers] if vertex is not self.root else []
            parts = f"reply {span(vertex.picks)}, alive {span(alive)}, ask {span(vertex.asks)}"
            yield f"{name}: used {vertex.used}, {parts}"
            stack += [(f"{name}.{k}", child) for k, child in enumerate(vertex.children)][::-1]

    def decode(self, true: Container[int], budget: Budget) -> Branch:
        """Follow the instances and replies that a model picks, and work out the survivors anew."""
        root = Branch(list(self.state.levels))
        stack = [(self.root, root)]
        while stack:
            budget.check()
            vertex, branch = stack.pop()
            if len(branch.levels) <= self.state.depth and vertex.asks:
                choice, picked = self._picked(vertex, true)
                branch.move = Move(choice.instance, [choice.replies[r] for r in picked])
                branch.children = [Branch(choice.after(branch.levels, r)) for r in picked]
                stack += zip(picked.values(), branch.children, strict=True)
        return root

    def _picked(self, vertex: Vertex, true: Container[int]) -> tuple[Choice, dict[int, Vertex]]:
        """The instance that a model asks at a node, and the edge of each reply in a minimal cover."""
        choice = next(choice for ask, choice in zip(vertex.asks, self.choices, strict=True) if ask in true)
        slots = zip(vertex.children, choice.slots, strict=False)
        edges = {r: edge for edge, slot in slots for pick, r in zip(edge.picks, slot, strict=False) if pick in true}
        return choice, {r: edges[r] for r in self._cover(choice, list(edges))}

    def _cover(self, choice: Choice, positions: Sequence[int]) -> list[int]:
        replies = {choice.replies[r]: r for r in positions}
        return [replies[reply] for reply in self.game.menu(choice.instance).minimal_cover(list(replies))]

    def read(self, state: State, true: Container[int], budget: Budget) -> Draft:
        moves, stack = [], [(self.decode(true, budget), state.rounds)]
        while stack:
            branch, rounds = stack.pop()
            if branch.move is not None:
                moves.append((self.game.normal(branch.levels, state.depth, rounds), branch.move))
                stack += [(child, rounds and rounds - 1) for child in branch.children]
        return Draft(moves, [])


def _runs(answering: list[list[int]]) -> bool:
    """Whether the replies are listed prediction by prediction."""
    return all(run[-1] - run[0] + 1 == len(run) for run in answering)
