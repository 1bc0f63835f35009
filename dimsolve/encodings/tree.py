"""Several levels of a tree, or all of it, as a formula: see encodings/tree.md.

An instance per node, a reply per edge, and per edge the hypotheses that are still alive, of which one is the witness.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dimsolve.backends.formula import Clause, Count, Formula
from dimsolve.encodings.block import Draft
from dimsolve.games.game import Game, Move, Reply, State
from dimsolve.games.menus import answers
from dimsolve.support.bitsets import members, union
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import Budget

# The Python objects and the solver's copy together: about 100 bytes for CaDiCaL, and up to 280 for CP-SAT.
BYTES_PER_LITERAL = 300
_DEEPEST_COUNT = 40


class _Choice(NamedTuple):
    """An instance that a node may ask, with the replies that leave a hypothesis of the root."""

    instance: int
    replies: list[Reply]
    survivors: list[int]
    charged: list[int]
    slots: list[range]  # for each edge of the node, the positions in `replies` that it may take
    answers: list[list[int]]


@dataclass
class _Vertex:
    """A node, and the edge above it."""

    used: int
    alive: dict[int, Sequence[int]]  # alive[h][i]: h survives, and has been charged i times since the root
    picks: Sequence[int] = ()
    asks: Sequence[int] = ()
    children: list["_Vertex"] = field(default_factory=list)


@dataclass
class Branch:
    """A node of the tree that a model describes. `levels[j]` holds the hypotheses of offset j or more."""

    levels: list[int]
    move: Move | None = None
    children: list["Branch"] = field(default_factory=list)


class TreeBlock:
    """Measures the formula at once, and builds it in `encode`. With `levels=None` it is the whole tree."""

    def __init__(self, game: Game, state: State, levels: int | None, without: Container[str], budget: Budget) -> None:
        if game.facts.lies:
            raise InputError(
                "a formula of several levels cannot count lies, so neither `encode` nor block_depth is for them"
            )
        self.game, self.state = game, state
        self.counting, self.symmetry = "counting" not in without, "symmetry" not in without
        self.hypotheses = state.space.bit_count()
        # Every round charges somebody, so in the end somebody has all the mistakes.
        rounds = min(game.longest(self.hypotheses, state.rounds), self.hypotheses * (state.depth - 1) + 1)
        whole = max(int(rounds), 0) if game.hides_mistakes and state.depth else state.depth
        self.levels = whole if levels is None else min(levels, whole)
        self.whole = self.levels == whole
        self.choices = self._choices(budget)
        self.width = max((len(choice.slots) for choice in self.choices), default=0)
        self.formula = Formula()
        self.frontier: list[_Vertex] = []

    def _choices(self, budget: Budget) -> list[_Choice]:
        game, space = self.game, self.state.space
        found: dict[object, _Choice] = {}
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
            found.setdefault(key, _Choice(x, replies, survivors, charged, slots, answering))
        return list(found.values())

    @property
    def literals(self) -> int:
        """About how many literals the clauses will have."""
        n, depth = self.hypotheses, self.state.depth
        tables = sum(3 * n * len(c.slots) + len(c.replies) * len(c.slots) * len(c.answers) for c in self.choices)
        for choice in self.choices:
            sizes = [mask.bit_count() for mask in choice.survivors]
            tables += sum(sum(sizes[slot.start : slot.stop]) for slot in choice.slots)
        order = max((len(choice.replies) for choice in self.choices), default=0) ** 2
        total, nodes = 0, 1
        for level in range(1, self.levels + 1):
            tiers = min(level, depth) + 1 if self.game.hides_mistakes else 1
            count = 5 * n * tiers * self._bound(level) if self._counts(level) else 0
            total += nodes * (tables * min(tiers, 2) + self.width * (7 * n * tiers + count + order))
            nodes *= self.width
            if total >> 60 or not nodes:
                break
        return total

    def encode(self, memory: int, budget: Budget) -> None:
        if (needed := self.literals * BYTES_PER_LITERAL) > memory:
            size = f"would take about {needed / 1e6:.3g} MB, above the memory limit of {memory / 1e6:.3g} MB"
            raise LimitReached("memory", f"the formula for {self.levels} levels {size}")
        self.offsets = {h: j for j, level in enumerate(self.state.levels) for h in members(level)}
        (true,) = self.formula.new()
        self.formula.add(true)
        self.root = _Vertex(true, dict.fromkeys(self.offsets, (true,)))
        self.frontier = [self.root]
        for level in range(1, self.levels + 1):
            if not self.frontier:
                break
            self.frontier = [child for vertex in self.frontier for child in self._expand(vertex, level, budget)]
        for vertex in self.frontier:
            budget.check()
            survivors = (tiers[0] for tiers in vertex.alive.values())
            self.formula.add(-vertex.used, *(self._witnesses(vertex) if self.whole else survivors))

    def _expand(self, vertex: _Vertex, level: int, budget: Budget) -> list[_Vertex]:
        formula = self.formula
        vertex.asks = formula.new(len(self.choices))
        formula.at_most_one.append(vertex.asks)
        formula.add(-vertex.used, *vertex.asks, *(self._witnesses(vertex) if self.game.hides_mistakes else ()))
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

    def _edge(self, parent: _Vertex, k: int, level: int, budget: Budget) -> _Vertex:
        formula, hidden = self.formula, self.game.hides_mistakes
        (used,) = formula.new()
        picks = formula.new(max(len(choice.slots[k]) for choice in self.choices if k < len(choice.slots)))
        formula.at_most_one.append(picks)
        formula.add(-used, *picks)
        formula.clauses += [(-pick, used) for pick in picks]
        alive: dict[int, Sequence[int]] = {}
        for h, above in parent.alive.items():
            budget.check()
            alive[h] = formula.new(1 + (min(level, self.state.depth - self.offsets[h]) if hidden else 0))
            formula.add(-alive[h][0], above[0])
        self._support(parent, k, picks, {h: tiers[0] for h, tiers in alive.items()}, False, budget)
        if hidden:
            charged = dict(zip(alive, formula.new(len(alive)), strict=True))
            self._support(parent, k, picks, charged, True, budget)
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
            terms = [(v, 1 << self.offsets[h] + max(i - 1, 0)) for h, ts in alive.items() for i, v in enumerate(ts)]
            formula.counts.append(Count(used, [v for v, _ in terms], [w for _, w in terms], self._bound(level)))
        return _Vertex(used, alive, picks)

    def _support(
        self, parent: _Vertex, k: int, picks: Sequence[int], claims: dict[int, int], charged: bool, budget: Budget
    ) -> None:
        """A claim about h holds only if the edge's reply, at the node's instance, keeps (or charges) h."""
        for ask, choice in zip(parent.asks, self.choices, strict=True):
            backing: dict[int, list[int]] = {h: [] for h in claims}
            slot = choice.slots[k] if k < len(choice.slots) else ()
            for pick, r in zip(picks, slot, strict=False):
                budget.check()
                for h in members((choice.charged if charged else choice.survivors)[r]):
                    backing[h].append(pick)
            self.formula.clauses += [(-ask, -claims[h], *backing[h]) for h in claims]

    def _bound(self, level: int) -> int:
        return self.game.fewest(self.state.depth - (0 if self.game.hides_mistakes else level))

    def _counts(self, level: int) -> bool:
        last = self.whole and level == self.levels  # there the witness says more
        return self.counting and not last and not (self.game.hides_mistakes and self.state.depth > _DEEPEST_COUNT)

    def _witnesses(self, vertex: _Vertex) -> list[int]:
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
            levels = branch.levels
            if len(levels) > self.state.depth or not vertex.asks:
                continue
            choice = next(choice for ask, choice in zip(vertex.asks, self.choices, strict=True) if ask in true)
            picked = {
                choice.replies[r]: (edge, r)
                for edge, slot in zip(vertex.children, choice.slots, strict=False)
                for pick, r in zip(edge.picks, slot, strict=False)
                if pick in true
            }
            branch.move = Move(choice.instance, self.game.menu(choice.instance).minimal_cover(list(picked)))
            for reply in branch.move.replies:
                edge, r = picked[reply]
                raised = (high | low & choice.charged[r] for low, high in zip(levels, [*levels[1:], 0], strict=True))
                below = [kept for level in (levels[0], *raised) if (kept := level & choice.survivors[r])]
                branch.children.append(Branch(below))
                stack.append((edge, branch.children[-1]))
        return root

    def read(self, true: Container[int], budget: Budget) -> Draft:
        draft, rounds = Draft([], []), self.state.rounds
        stack = [(self.decode(true, budget), 0)]
        while stack:
            branch, played = stack.pop()
            state = self.game.normal(branch.levels, self.state.depth, None if rounds is None else rounds - played)
            if branch.move is None:
                draft.frontier.append((state, branch.levels))
            elif state.space:
                draft.moves.append((state, branch.move))
            stack += [(child, played + 1) for child in branch.children]
        draft.frontier.sort(key=lambda pair: pair[0].weight)
        return draft

    def cut(self, refuted: list[int]) -> Iterator[Clause]:
        if self.game.hides_mistakes:  # the first tier at which h does better than in the refuted state
            reached = {h: j for j, level in enumerate(refuted) for h in members(level)}
            better = {h: reached[h] + 1 - offset if h in reached else 0 for h, offset in self.offsets.items()}
        else:
            better = dict.fromkeys(members(self.state.space & ~refuted[0]), 0)
        for vertex in self.frontier:
            yield (-vertex.used, *(v for h, i in better.items() for v in vertex.alive[h][i : i + 1]))


def _runs(answering: list[list[int]]) -> bool:
    """Whether the replies are listed prediction by prediction."""
    return all(run[-1] - run[0] + 1 == len(run) for run in answering)
