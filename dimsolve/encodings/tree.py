"""A tree, or its top levels, as a formula: see encodings/tree.md.

An instance per node, a reply per edge, and per edge the hypotheses that are still alive, of which one is the witness.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from dimsolve.encodings.block import Draft
from dimsolve.encodings.formula import Count, Formula
from dimsolve.games.game import Game, Move
from dimsolve.games.menus import answers
from dimsolve.games.round_table import Reply
from dimsolve.games.state import State, from_nested, nested
from dimsolve.support.bitsets import members, union
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import Timer

# The Python objects and the solver's copy together: about 100 bytes for CaDiCaL, and up to 280 for CP-SAT.
_BYTES_PER_LITERAL = 300
_DEEPEST_COUNT = 12  # an offset game's count has 2^depth terms for each hypothesis


class _Askable(NamedTuple):
    """An instance that a node may ask, with the replies that charge a hypothesis of the root."""

    instance: int
    replies: list[Reply]
    survivors: list[int]  # for each reply, a bitset of hypotheses
    charged: list[int]
    slots: list[range]  # for each edge of the node, the positions in `replies` that it may take
    answers: list[list[int]]  # for each prediction, the positions of the replies that answer it

    def after(self, levels: Sequence[int], r: int) -> list[int]:
        """Return what reply r leaves of nested bitsets by offset."""
        raised = (high | low & self.charged[r] for low, high in zip(levels, [*levels[1:], 0], strict=True))
        kept = (level & self.survivors[r] for level in (levels[0], *raised))
        return [level for level in kept if level]


@dataclass
class _Vertex:
    """The variables of a node, and of the edge above it."""

    used: int
    alive: dict[int, Sequence[int]]  # alive[h][i]: h survives, and has been charged i times since the root
    picks: Sequence[int] = ()  # which reply of its slot the edge takes
    asks: Sequence[int] = ()
    children: list["_Vertex"] = field(default_factory=list)


@dataclass
class Branch:
    """A node of the tree that a model describes. `levels[j]` holds the hypotheses of offset j or more."""

    levels: list[int]
    move: Move | None = None
    children: list["Branch"] = field(default_factory=list)


def rounds_needed(game: Game, state: State) -> int:
    """Return a number of levels that is enough for the state's tree, if it has one."""
    if not game.keeps_offsets or not state.depth:
        return int(state.depth)
    size = state.space.bit_count()
    # Every round charges somebody, so in the end somebody has all the mistakes.
    return max(int(min(game.longest(size, state.rounds), size * (state.depth - 1) + 1)), 0)


class TreeBlock:
    """The formula for the top `most_levels` of a state's tree, or with None for the whole tree.

    One that would take more than `memory` bytes raises `LimitReached` before it is built.
    """

    def __init__(
        self, game: Game, state: State, most_levels: int | None, without: Container[str], memory: int, timer: Timer
    ) -> None:
        if game.facts.is_weighed:
            counted = "lies" if game.facts.lies else "a budget, or losses other than 0 and 1"
            raise InputError(
                f"a formula of several levels cannot count {counted}, so neither `encode` nor block_depth is for them"
            )
        self.game = game
        self.state = state
        self.depth = int(state.depth)
        self.levels = nested(state.position)
        needed = rounds_needed(game, state)
        self.height = needed if most_levels is None else min(most_levels, needed)
        self.is_whole = self.height == needed
        too_deep_to_count = game.keeps_offsets and state.depth > _DEEPEST_COUNT
        self.counting = "counting" not in without and not too_deep_to_count
        self.symmetry = "symmetry" not in without
        self.askables = self._find_askables(timer)
        self.width = max((len(askable.slots) for askable in self.askables), default=0)
        size = self._estimate_literals() * _BYTES_PER_LITERAL
        if size > memory:
            raise LimitReached(
                "memory",
                f"the formula would take about {size / 1e6:.3g} MB, above the memory limit of {memory / 1e6:.3g} MB",
            )
        self.offsets = {h: j for j, level in enumerate(self.levels) for h in members(level)}
        self.formula = Formula()
        (true,) = self.formula.new()
        self.formula.add(true)
        self.root = _Vertex(true, dict.fromkeys(self.offsets, (true,)))
        self.last_layer = self._add_layers(timer)
        self._frontier: dict[State, list[int]] = {}  # of the last draft, each with its `Branch.levels`

    def read(self, true: Container[int], timer: Timer) -> Draft:
        """Return the moves of the tree that a model describes, and the states below them that are not yet won."""
        moves = []
        self._frontier = {}
        stack = [(self.decode(true, timer), self.state.rounds)]
        while stack:
            branch, rounds = stack.pop()
            state = self.game.state(from_nested(branch.levels), self.depth, rounds)
            if branch.move is not None:
                moves.append((state, branch.move))
                rounds_left = None if rounds is None else rounds - 1
                stack += [(child, rounds_left) for child in branch.children]
            elif state.depth:
                self._frontier[state] = branch.levels
        return Draft(moves, sorted(self._frontier, key=lambda state: state.weight))

    def cut(self, refuted: State) -> None:
        """Make every edge of the last level leave some hypothesis better off than the refuted state does."""
        levels = self._frontier[refuted]
        better = dict.fromkeys(members(self.state.space & ~levels[0]), 0)  # the charges with which h does better
        if self.game.keeps_offsets:
            for offset, level in enumerate(levels):
                better.update((h, offset + 1 - self.offsets[h]) for h in members(level))
        for vertex in self.last_layer:
            alive = vertex.alive
            self.formula.add(-vertex.used, *(alive[h][i] for h, i in better.items() if i < len(alive[h])))

    def decode(self, true: Container[int], timer: Timer) -> Branch:
        """Follow the instances and replies that a model picks, and work out the survivors anew."""
        root = Branch(self.levels)
        stack = [(self.root, root)]
        while stack:
            timer.check()
            vertex, branch = stack.pop()
            is_won = len(branch.levels) > self.depth
            if vertex.asks and not is_won:
                asked, edges = self._picked(vertex, true)
                branch.move = Move(asked.instance, [asked.replies[r] for r in edges])
                branch.children = [Branch(asked.after(branch.levels, r)) for r in edges]
                stack += zip(edges.values(), branch.children, strict=True)
        return root

    def legend(self) -> Iterator[str]:
        """Yield lines that say which variables are which. A node is named by the edges that lead to it."""
        columns = " ".join(str(askable.instance) for askable in self.askables)
        yield f"an ask variable for each of the columns {columns}"
        yield f"alive variables for each of the rows {' '.join(map(str, self.offsets))}"
        stack = [("root", self.root)]
        while stack:
            name, vertex = stack.pop()
            alive = [] if vertex is self.root else [v for tiers in vertex.alive.values() for v in tiers]
            parts = f"reply {_span(vertex.picks)}, alive {_span(alive)}, ask {_span(vertex.asks)}"
            yield f"{name}: used {vertex.used}, {parts}"
            stack += reversed([(f"{name}.{k}", child) for k, child in enumerate(vertex.children)])

    def _find_askables(self, timer: Timer) -> list[_Askable]:
        """Return the instances at which every prediction has an answer. With symmetry, equal ones are merged."""
        found: dict[object, _Askable] = {}
        for x in range(self.game.instances):
            if askable := self._askable(x, timer):
                wrong = tuple(reply.wrong for reply in askable.replies)
                key = (wrong, tuple(askable.survivors), tuple(askable.charged)) if self.symmetry else x
                found.setdefault(key, askable)
        return list(found.values())

    def _askable(self, x: int, timer: Timer) -> _Askable | None:
        menu, space = self.game.menu(x), self.state.space
        replies, survivors, charged = [], [], []
        for reply in menu.replies(timer):
            timer.check()
            kept, owing = self.game.rows(x, (reply.survivors, reply.charged))
            if owing & space:
                replies.append(reply)
                survivors.append(kept & space)
                charged.append(owing & space)
        if union(reply.wrong for reply in replies) != menu.everything:
            return None
        answering = answers(replies, len(menu.predictions))
        runs = [range(positions[0], positions[-1] + 1) for positions in answering]
        if not self.symmetry:
            slots = [range(len(replies))] * menu.branching
        elif all(reply.wrong.bit_count() == 1 for reply in replies) and list(map(list, runs)) == answering:
            slots = runs  # the replies are listed prediction by prediction, and each prediction gets an edge
        else:
            slots = [range(k, len(replies)) for k in range(menu.branching)]
        return _Askable(x, replies, survivors, charged, slots, answering)

    def _estimate_literals(self) -> int:
        """Return about how many literals the clauses will have."""
        hypotheses = self.state.space.bit_count()
        per_node = 0
        for askable in self.askables:
            per_node += len(askable.slots) * (3 * hypotheses + len(askable.replies) * len(askable.answers))
            sizes = [mask.bit_count() for mask in askable.survivors]
            per_node += sum(sum(sizes[slot.start : slot.stop]) for slot in askable.slots)
        for_order = max((len(askable.replies) for askable in self.askables), default=0) ** 2
        total, nodes = 0, 1
        for level in range(1, self.height + 1):
            tiers = min(level, self.depth) + 1 if self.game.keeps_offsets else 1
            for_count = 5 * hypotheses * tiers * self._least_weight(level) if self._has_count(level) else 0
            per_edge = 7 * hypotheses * tiers + for_count + for_order
            total += nodes * (per_node * min(tiers, 2) + self.width * per_edge)
            nodes *= self.width
            if total >> 60 or not nodes:
                break
        return total

    def _add_layers(self, timer: Timer) -> list[_Vertex]:
        """Add the constraints level by level, and return the vertices of the last level."""
        layer = [self.root]
        for level in range(1, self.height + 1):
            if not layer:
                break
            for vertex in layer:
                self._add_node(vertex, level, timer)
            layer = [child for vertex in layer for child in vertex.children]
        for vertex in layer:
            timer.check()
            self.formula.add(-vertex.used, *(self._witnesses(vertex) if self.is_whole else _survivors(vertex)))
        return layer

    def _add_node(self, vertex: _Vertex, level: int, timer: Timer) -> None:
        """Let the vertex ask an instance, and give it edges, at this level, that answer every prediction."""
        formula = self.formula
        vertex.asks = formula.new(len(self.askables))
        formula.at_most_one.append(vertex.asks)
        early_ends = self._witnesses(vertex) if self.game.keeps_offsets else []
        formula.add(-vertex.used, *vertex.asks, *early_ends)
        vertex.children = [self._add_edge(vertex, k, level, timer) for k in range(self.width)]
        for ask, askable in zip(vertex.asks, self.askables, strict=True):
            edges = list(zip(vertex.children, askable.slots, strict=False))
            for replies in askable.answers:
                timer.check()
                formula.add(-ask, *(edge.picks[r - slot.start] for edge, slot in edges for r in replies if r in slot))
        if self.symmetry:
            self._order_edges(vertex.children)

    def _order_edges(self, edges: Sequence[_Vertex]) -> None:
        """Put the unused edges last and, where they choose among the same replies, the others in that order."""
        share_replies = all(len(a.slots) < 2 or a.slots[0].stop == a.slots[1].stop for a in self.askables)
        for left, right in pairwise(edges):
            self.formula.add(-right.used, left.used)
            if share_replies:
                for r, pick in enumerate(right.picks):
                    self.formula.add(-pick, *left.picks[: r + 1])

    def _add_edge(self, parent: _Vertex, k: int, level: int, timer: Timer) -> _Vertex:
        """Add the parent's k-th edge, which takes a reply and keeps the hypotheses that survive it."""
        formula = self.formula
        (used,) = formula.new()
        picks = formula.new(max(len(askable.slots[k]) for askable in self.askables if k < len(askable.slots)))
        formula.at_most_one.append(picks)
        formula.add(-used, *picks)
        formula.clauses += [(-pick, used) for pick in picks]
        edge = _Vertex(used, {}, picks)
        for h, above in parent.alive.items():
            timer.check()
            most_charges = min(len(above), self.depth - self.offsets[h]) if self.game.keeps_offsets else 0
            edge.alive[h] = formula.new(1 + most_charges)
            formula.add(-edge.alive[h][0], above[0])
        survives = {h: tiers[0] for h, tiers in edge.alive.items()}
        for ask, askable in zip(parent.asks, self.askables, strict=True):
            self._add_support(ask, _picks(edge, askable, k), askable.survivors, survives, timer)
        if self.game.keeps_offsets:
            self._add_charges(parent, k, edge, timer)
        if self._has_count(level):
            self._add_count(edge, self._least_weight(level))
        return edge

    def _add_charges(self, parent: _Vertex, k: int, edge: _Vertex, timer: Timer) -> None:
        """Make an edge of an offset game charge somebody, and count each hypothesis's charges in unary."""
        formula = self.formula
        charged = dict(zip(edge.alive, formula.new(len(edge.alive)), strict=True))
        for ask, askable in zip(parent.asks, self.askables, strict=True):
            self._add_support(ask, _picks(edge, askable, k), askable.charged, charged, timer)
        formula.add(-edge.used, *charged.values())
        for h, tiers in edge.alive.items():
            timer.check()
            above = parent.alive[h]
            formula.add(-charged[h], tiers[0])
            for i in range(1, len(tiers)):
                formula.add(-tiers[i], tiers[i - 1])
                formula.add(-tiers[i], above[i - 1])
                formula.add(-tiers[i], charged[h], *above[i : i + 1])

    def _add_support(
        self, ask: int, picks: dict[int, int], masks: Sequence[int], claims: dict[int, int], timer: Timer
    ) -> None:
        """Under `ask`, let the claim about h hold only if the edge picks a reply whose mask holds h."""
        backing: dict[int, list[int]] = {h: [] for h in claims}
        for r, pick in picks.items():
            timer.check()
            for h in members(masks[r]):
                backing[h].append(pick)
        self.formula.clauses += [(-ask, -claims[h], *backing[h]) for h in claims]

    def _add_count(self, edge: _Vertex, least_weight: int) -> None:
        """Make the live hypotheses under a used edge weigh enough. In an offset game each weighs 2^offset."""
        literals: list[int] = []
        weights: list[int] = []
        for h, tiers in edge.alive.items():
            literals += tiers
            weight = 1 << self.offsets[h] if self.game.keeps_offsets else 1
            weights += [weight, *(weight << i for i in range(len(tiers) - 1))]  # each charge doubles the sum
        self.formula.counts.append(Count(edge.used, literals, weights, least_weight))

    def _least_weight(self, level: int) -> int:
        """Return the counting bound under an edge of this level."""
        return self.game.bounds.fewest(self.depth if self.game.keeps_offsets else self.depth - level)

    def _has_count(self, level: int) -> bool:
        has_witnesses = self.is_whole and level == self.height  # which say more than a count
        return self.counting and not has_witnesses

    def _witnesses(self, vertex: _Vertex) -> list[int]:
        """Return the literals of which each lets a path end at this vertex."""
        if not self.game.keeps_offsets:
            return _survivors(vertex)
        depth = self.depth
        return [v for h, tiers in vertex.alive.items() for v in tiers[depth - self.offsets[h] :]]

    def _picked(self, vertex: _Vertex, true: Container[int]) -> tuple[_Askable, dict[int, _Vertex]]:
        """Return the instance that a model asks at a node, and the edge of each reply in a minimal cover."""
        asked = next(askable for ask, askable in zip(vertex.asks, self.askables, strict=True) if ask in true)
        edges = {}
        for k, edge in enumerate(vertex.children):
            edges.update({r: edge for r, pick in _picks(edge, asked, k).items() if pick in true})
        positions = {asked.replies[r]: r for r in edges}
        cover = self.game.menu(asked.instance).minimal_cover(list(positions))
        return asked, {positions[reply]: edges[positions[reply]] for reply in cover}


def _picks(edge: _Vertex, askable: _Askable, k: int) -> dict[int, int]:
    """Return the variable of each reply that the k-th edge may take at this instance."""
    if k >= len(askable.slots):
        return {}
    return dict(zip(askable.slots[k], edge.picks, strict=False))


def _survivors(vertex: _Vertex) -> list[int]:
    return [tiers[0] for tiers in vertex.alive.values()]


def _span(variables: Sequence[int]) -> str:
    return f"{variables[0]}..{variables[-1]}" if variables else "none"
