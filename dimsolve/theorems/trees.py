"""Elaborating a certificate's tree: each shared node becomes a tree of its own, with the state that it wins."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeAlias

from dimsolve.checker import checker
from dimsolve.checker.checker import Cells, Cost, Edge, Labels, Node, bitset, members, union
from dimsolve.support.recursion import Recursive, unwind
from dimsolve.theorems import core
from dimsolve.theorems.core import Standing, State
from dimsolve.theorems.numbering import Numbering, survivors_of

# Lean's kernel keeps all that it has computed until a theorem ends, so no tree may be large.
_MOST_NODES, _DEEPEST = 200, 30
_EVERYONE = -1  # as a bitset

# What must still be spent to pass the budget, for each set of hypotheses. It decides how the witness of a leaf wins.
Rooms: TypeAlias = tuple[tuple[int, int], ...]


class Subtree(NamedTuple):
    state: State  # that it wins
    rounds: int
    asked: int
    tree: core.Tree
    nodes: int = 1  # in `tree` itself
    depth: int = 0


class FullMenu:
    """Every prediction under some rules, and every reply that is a mistake for somebody."""

    def __init__(self, rules: checker.ModelRules, cells: Cells, predictions: list[Labels]) -> None:
        self.menu = checker.Menu(rules, cells, predictions)
        self.replies: list[checker.Reply] = []
        self.giving: dict[Labels, range] = defaultdict(lambda: range(0))  # the replies of each feedback
        for shown in rules.limits.each(self.menu.feedbacks):
            first = len(self.replies)
            self.replies += self.menu.replies_of(shown)
            self.giving[shown] = range(first, len(self.replies))

    def free_edge(self, edges: list[Edge]) -> Edge | None:
        """Find an edge that is a mistake for nobody at one of its predictions. Its subtree can replace the node."""
        for edge, predictions in zip(edges, self._listed(edges), strict=True):
            if predictions & ~union(self.replies[i].wrong for i in self.giving[edge.shown]):
                return edge
        return None

    def answers(self, edges: list[Edge]) -> Iterator[tuple[Edge, int]]:
        """Yield edges with their replies, until every prediction is answered. Any edge takes those that none lists."""
        left = self.menu.everything
        for masks in self._listed(edges), [left] * len(edges):
            for edge, predictions in zip(edges, masks, strict=True):
                for i in self.giving[edge.shown]:
                    if self.replies[i].wrong & predictions & left:
                        left &= ~self.replies[i].wrong
                        yield edge, i

    def _listed(self, edges: list[Edge]) -> list[int]:
        """Return the predictions that each edge must answer; none, if they go to the first edge that can."""
        rules = self.menu.rules
        if rules.terms.list_size or (rules.shows_right_predictions and all(e.predictions is None for e in edges)):
            return [0] * len(edges)
        masks = [self.menu.holding(edge.predictions or Labels()) for edge in edges]
        others = self.menu.everything & ~union(masks)
        return [others if edge.predictions is None else mask for edge, mask in zip(edges, masks, strict=True)]


class TreeElaborator:
    """Works out, from the leaves up, the state that each node wins."""

    def __init__(self, nodes: list[Node], numbering: Numbering) -> None:
        self.nodes, self.numbering, self.statement = nodes, numbering, numbering.statement
        self.goal = self.statement.lower or 0  # an endless loss needs no count
        self.full_room = self.statement.terms.budget + 1
        self.uses = Counter(child for node in nodes for child in node.children)
        self.menus = [self._full_menu(rules, number) for rules, number in self.statement.rules.items()]
        self.wins, self.trees = core.Lookup[core.Win](), core.Lookup[core.Tree]()
        self.shared: dict[tuple[int, Rooms], Subtree] = {}
        self.survivors = lru_cache(1 << 12)(self._survivors)
        self.witnesses = cache(self._witnesses)

    def _full_menu(self, rules: checker.ModelRules, number: int) -> FullMenu:
        instances = [x for x, at in enumerate(self.statement.rules_at) if at == number]
        cells = Cells().union(*map(self.statement.table.cells_at, instances))
        return FullMenu(rules, cells, self.numbering.predictions(rules))

    def _survivors(self, x: int, reply: int) -> list[tuple[Cost, int]]:
        """Return the hypotheses that survive a reply, by their costs."""
        return survivors_of(self.menus[self.statement.rules_at[x]].replies[reply], self.numbering.column(x))

    def _witnesses(self) -> list[int]:
        """Return the witnesses below each node."""
        found: list[int] = []
        for node in self.statement.table.limits.each(self.nodes):
            if node.renaming:
                found.append(_moved(found[node.subject], node.renaming.hypotheses))
            else:
                found.append(union(found[child] for child in node.children) if node.edges else 1 << node.subject)
        return found

    def elaborate(self) -> core.Trees:
        root = unwind(self._subtree(len(self.nodes) - 1, ((self.full_room, _EVERYONE),)))
        self._add(root)
        rules_at = self.statement.rules_at
        menus = [self.numbering.menu(rules_at.index(i), full.menu, full.replies) for i, full in enumerate(self.menus)]
        return core.Trees(menus, core.Lookup(rules_at), len(self.trees) - 1, self.wins, self.trees)

    def _add(self, part: Subtree) -> Subtree:
        """Make a subtree a tree of its own, and return a use of that."""
        rounds = None if self.statement.terms.horizon is None else core.Some(part.rounds)
        self.wins.append(core.Win(part.state, rounds, part.asked))
        self.trees.append(part.tree)
        return Subtree(part.state, part.rounds, part.asked, core.Use(len(self.trees) - 1))

    def _subtree(self, n: int, rooms: Rooms, is_repeated: bool = False) -> Recursive[Subtree]:
        self.statement.table.limits.poll()
        if len(rooms) > 1:  # forget the others, so that more paths share the node
            rooms = tuple((room, some & self.witnesses()[n]) for room, some in rooms if some & self.witnesses()[n])
        if (n, rooms) in self.shared:
            return self.shared[n, rooms]
        node = self.nodes[n]
        if not node.children:
            room = next((room for room, some in rooms if some >> node.subject & 1), self.full_room)
            return Subtree([(Standing(0 if room else self.goal, 0, room), 1 << node.subject)], 0, 0, core.Leaf())
        if node.renaming:
            part = yield self._renamed(node.subject, node.renaming, rooms)
        else:
            part = yield self._asking(node, rooms)
        if is_repeated or self.uses[n] > 1 or part.nodes > _MOST_NODES or part.depth > _DEEPEST:
            part = self.shared[n, rooms] = part if isinstance(part.tree, core.Use) else self._add(part)
        return part

    def _renamed(self, n: int, renaming: checker.Renaming, rooms: Rooms) -> Recursive[Subtree]:
        moved = renaming.hypotheses
        if rooms and rooms[0][1] != _EVERYONE:
            witnesses = members(self.witnesses()[n])
            rooms = tuple((room, bitset(h for h in witnesses if some >> moved.get(h, h) & 1)) for room, some in rooms)
        original = yield self._subtree(n, rooms, is_repeated=True)
        use = original.tree if isinstance(original.tree, core.Use) else self._add(original).tree
        assert isinstance(use, core.Use)
        sources = members(union(some for _, some in original.state))
        instances = [(x, renaming.instances.get(x, x)) for x in members(original.asked)]
        names = core.Renaming(sources, [moved.get(h, h) for h in sources], instances)
        state = [(standing, _moved(some, moved)) for standing, some in original.state]
        asked = _moved(original.asked, renaming.instances)
        return Subtree(state, original.rounds, asked, core.RenamedTree(use.earlier, names), 1 + len(sources))

    def _asking(self, node: Node, rooms: Rooms) -> Recursive[Subtree]:
        x = node.subject
        menu = self.menus[self.statement.rules_at[x]]
        if free := menu.free_edge(node.edges):
            return (yield self._subtree(free.child, rooms))
        answers = list(menu.answers(node.edges))
        visits = Counter(edge.child for edge, _ in answers)
        state, edges, parts = defaultdict[Standing, int](int), [], []
        for edge, reply in answers:
            survivors = self.survivors(x, reply)
            child = yield self._subtree(edge.child, _after(rooms, survivors), visits[edge.child] > 1)
            if edge.again:
                charged = union(some for _, some in child.state)
                state[Standing(self.goal, 0, self.full_room)] |= charged
                child = Subtree([], 0, 0, core.Again())
            for standing, some in self._before(child.state, survivors):
                state[standing] |= some
            edges.append((reply, child.tree))
            parts.append(child)
        part = Subtree(
            list(state.items()),
            1 + max((part.rounds for part in parts), default=0),
            union(part.asked for part in parts) | 1 << x,
            core.Ask(x, edges),
            1 + sum(part.nodes for part in parts),
            1 + max((part.depth for part in parts), default=0),
        )
        # To be asked again, a node must have no live hypotheses but its own witnesses.
        return self._add(part) if any(edge.again for edge, _ in answers) else part

    def _before(self, state: State, survivors: list[tuple[Cost, int]]) -> Iterable[tuple[Standing, int]]:
        """Return the groups that a reply takes to those of a state."""
        return (
            (Standing(min(need + cost.loss, self.goal), lies + cost.lies, room + cost.spent), some & paying)
            for (need, lies, room), some in state
            for cost, paying in survivors
            if some & paying
        )


def _after(rooms: Rooms, survivors: list[tuple[Cost, int]]) -> Rooms:
    """Return the rooms after a reply. If it spends the same for all, they need not be told apart."""
    is_alike = len({cost.spent for cost, _ in survivors}) == 1
    found = defaultdict[int, int](int)
    for room, some in rooms:
        for cost, paying in survivors:
            found[max(room - cost.spent, 0)] |= some if is_alike else some & paying
    return tuple(sorted(found.items()))


def _moved(numbers: int, images: dict[int, int]) -> int:
    return bitset(images.get(n, n) for n in members(numbers))


def elaborate_tree(lower: dict[str, Any], numbering: Numbering) -> core.Trees:
    return TreeElaborator(checker.read_tree(lower, numbering.statement.claim.rules), numbering).elaborate()
