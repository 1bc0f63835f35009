"""The search for a wired tree, one round at a time: see encodings/wired.md.

It first finds a *subcube*: a large family of hypotheses in which some groups of bits can be flipped at will. Each round
then finds an instance whose answer is one of these flips, whatever the others are.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress, cycle, islice
from typing import NamedTuple

import numpy as np

from dimsolve.classes.tree_circuit import MAX_ROUNDS, TreeCircuit
from dimsolve.encodings.circuit import FALSE, TRUE, Bits, Circuit, constants
from dimsolve.encodings.integers import weighted
from dimsolve.encodings.solvers.query import BYTES_PER_OPERAND, Query
from dimsolve.engines.base import Settings
from dimsolve.rules.menu import ReplyPair, RuleMenu
from dimsolve.rules.turns import Resumable, TimeShare, in_turns
from dimsolve.rules.wired import charged_cells, tree_circuit
from dimsolve.support.limits import Timer

_ATTEMPTS = 6
_PATIENCE = 1.0  # seconds that one new round earns for the next
_NEAR = 2  # bits of the instance in which a round differs from the last
_MOST_SELECTORS = 1 << 18
_TRIALS = 32  # members on which a group is tried before the solver is asked

_BitGroup = tuple[int, ...]


class FoundTree(NamedTuple):
    """A wired tree whose rounds are each proved by themselves."""

    tree: TreeCircuit
    replies: ReplyPair

    @property
    def rounds(self) -> int:
        return len(self.tree.instances)


class _Subcube(NamedTuple):
    """The hypotheses that differ from `base` by flips of some of the groups."""

    base: Bits
    groups: Sequence[_BitGroup]

    def member(self, flips: Sequence[int]) -> list[int]:
        """Return the bits of a member, given a literal for each group that says whether it is flipped."""
        bits = constants(self.base)
        for group, flip in zip(self.groups, flips, strict=True):
            for bit in group:
                bits[bit] = -flip if bits[bit] == TRUE else flip
        return bits


class _WiredRound(NamedTuple):
    """The answer is flip `target` with a sign. So is each bit of the instance, where None stands for true."""

    target: int
    sign: int
    sources: list[tuple[int | None, int]]

    def instance(self, flips: Sequence[int]) -> list[int]:
        return [sign * (TRUE if source is None else flips[source]) for source, sign in self.sources]


class _RoundProposal(NamedTuple):
    round: _WiredRound
    frozen: dict[int, int]  # the flips that are constants from then on, each TRUE or FALSE


class WiringSearch:
    """`best` is the deepest tree so far."""

    def __init__(self, menu: RuleMenu, settings: Settings, stats: Counter[str]) -> None:
        self.menu = menu
        self.settings = settings
        self.stats = stats
        self.best: FoundTree | None = None
        self.is_over = False
        self._time = TimeShare(Timer(), Timer(), 0)
        self._paused: Iterator[None] | None = None

    @property
    def depth(self) -> int:
        return self.best.rounds if self.best else 0

    def run(self, turn: Timer, most: Timer) -> None:
        """Go on for a turn. Each new round starts the turn again, within `most`."""
        self._time.question = most
        self._time.turn = turn
        self._time.seconds = turn.remaining
        search = self._paused or self._search()
        self._paused = None  # an error ends a generator, so after one the search starts anew
        try:
            next(search)
        except StopIteration:
            self.is_over = True
        self._paused = search

    def new_query(self) -> Query:
        return Query(self.settings.engine, stats=self.stats, short_calls=True)

    def solve(self, query: Query, assumptions: Sequence[int] = ()) -> Resumable[bool]:
        return in_turns(lambda timer: query.solve(timer, assumptions), self._time)

    def _search(self) -> Iterator[None]:
        """Grow a tree on each of a few random subcubes, with one pair of replies after another."""
        rule = self.menu.rule
        if rule.hypotheses.width * rule.instances.width > _MOST_SELECTORS:
            return
        random = np.random.default_rng(0)
        most = min(self.menu.depth(rule.hypotheses.count), MAX_ROUNDS)
        for replies in islice(cycle(self.menu.pairs()), _ATTEMPTS):
            # A uniform hypothesis is likely to lie in one of the largest subcubes, since those hold the most.
            (base,) = rule.hypotheses.sample(1, random, Timer())
            subcube = yield from self._subcube_around(base, random)
            if len(subcube.groups) <= self.depth:
                continue
            growing = _GrowingTree(self, replies, subcube, random)
            while self.depth < most:
                has_grown = yield from growing.add_round()
                if not has_grown:
                    break
                if len(growing.rounds) > self.depth:
                    self.best = FoundTree(growing.as_circuit(), replies)
                    self._time.turn = self._time.question.part(max(self._time.seconds, _PATIENCE))

    def _subcube_around(self, base: Bits, random: np.random.Generator) -> Resumable[_Subcube]:
        """Add single bits, the lowest places first, and then pairs, as long as every member meets the constraints."""
        side = self.menu.rule.hypotheses
        whole = _Subcube(base, [(bit,) for bit in range(side.width)])
        if (yield from self._is_in_class(whole)):
            return whole
        places = [place for width in side.widths for place in range(width)]
        ungrouped = sorted(range(side.width), key=places.__getitem__)
        groups: list[_BitGroup] = []
        trials = np.tile(base, (_TRIALS, 1))  # random members of the subcube so far
        for in_pairs in False, True:
            for bit in list(ungrouped):
                partners = sorted(set(ungrouped) - {bit}, key=lambda other: abs(other - bit))
                options: list[_BitGroup] = [(bit, other) for other in partners] if in_pairs else [(bit,)]
                if bit not in ungrouped or not options:
                    continue
                flips = np.zeros((len(options), 1, side.width), np.bool_)
                flips[np.arange(len(options))[:, None], 0, options] = True
                is_likely = side.holds((trials ^ flips).reshape(-1, side.width)).reshape(-1, _TRIALS).all(axis=1)
                for i in np.flatnonzero(is_likely):
                    if (yield from self._is_in_class(_Subcube(base, [*groups, options[i]]))):
                        groups.append(options[i])
                        ungrouped = [other for other in ungrouped if other not in options[i]]
                        trials = trials ^ (flips[i] & (random.random((_TRIALS, 1)) < 0.5))
                        break
        return _Subcube(base, groups)

    def _is_in_class(self, subcube: _Subcube) -> Resumable[bool]:
        """Return whether every member of the subcube meets the constraints."""
        query = self.new_query()
        member = subcube.member(query.circuit.new(len(subcube.groups)))
        query.require(-self.menu.rule.hypotheses.contains(query.circuit, member))
        has_a_stray = yield from self.solve(query)
        return not has_a_stray


class _GrowingTree:
    """The rounds so far on one subcube. Each of its flips is asked, frozen, or still free."""

    def __init__(
        self, search: WiringSearch, replies: ReplyPair, subcube: _Subcube, random: np.random.Generator
    ) -> None:
        self.search = search
        self.replies = replies
        self.subcube = subcube
        self.random = random
        self.rule = search.menu.rule
        self.reader = self.rule.reader([search.menu.replies[r].charged for r in replies])
        self.rounds: list[_WiredRound] = []
        self.frozen: dict[int, int] = {}

    def add_round(self) -> Resumable[bool]:
        """Try the cheapest first: a round much like the last, any round, and one that freezes flips."""
        unfrozen = [i for i in range(len(self.subcube.groups)) if i not in self.frozen]
        if len(unfrozen) == len(self.rounds):
            return False
        proposer = _RoundProposer(self, unfrozen, may_freeze=False)
        found = None
        if self.rounds:
            found = yield from proposer.find([proposer.is_near])
        if found is None:
            found = yield from proposer.find([])
        if found is None:
            found = yield from self._by_freezing(unfrozen)
        if found is None:
            return False
        self.frozen = found.frozen
        self.rounds = [*(known for known in self.rounds if known.target not in self.frozen), found.round]
        return True

    def is_right(self, circuit: Circuit, flips: Sequence[int], x: Sequence[int], answer: int) -> int:
        """Return the literal that says that x is an instance, at which the member with these flips gives the answer."""
        first, second = self.reader.copy(circuit, self.subcube.member(flips), x)
        return circuit.all([circuit.choose(answer, second, first), self.rule.instances.contains(circuit, x)])

    def as_circuit(self) -> TreeCircuit:
        circuit = Circuit()
        flips = [self.frozen.get(i, FALSE) for i in range(len(self.subcube.groups))]
        for known, answer in zip(self.rounds, circuit.new(len(self.rounds)), strict=True):
            flips[known.target] = known.sign * answer
        words = [*(known.instance(flips) for known in self.rounds), self.subcube.member(flips)]
        return tree_circuit(charged_cells(self.search.menu, self.replies), circuit, words)

    def _by_freezing(self, unfrozen: list[int]) -> Resumable[_RoundProposal | None]:
        """Find a round that freezes flips, and then try to do without each of those in turn."""
        proposer = _RoundProposer(self, unfrozen, may_freeze=True)
        found = yield from proposer.find([])
        for i in self.random.permutation(unfrozen).tolist():
            if found and i in found.frozen:
                stay_free = [-proposer.freezes[j] for j in unfrozen if j == i or j not in found.frozen]
                better = yield from proposer.find(stay_free)
                found = better or found
        return found


class _RoundProposer:
    """One solver proposes a round that is right on the examples so far; another finds a member on which it is wrong.

    `targets`, each of `sources`, `freezes` and `values` have a variable for each flip that they may be about.
    """

    def __init__(self, tree: _GrowingTree, unfrozen: Sequence[int], may_freeze: bool) -> None:
        self.tree = tree
        self.query = tree.search.new_query()
        self.room = tree.search.settings.memory // (4 * BYTES_PER_OPERAND)  # operands left for examples
        circuit = self.query.circuit

        def variables(flips: Sequence[int]) -> dict[int, int]:
            return dict(zip(flips, circuit.new(len(flips)), strict=True))

        asked = [known.target for known in tree.rounds]
        self.targets = variables([i for i in unfrozen if i not in asked])
        self.sources = [variables(asked) for _ in range(tree.rule.instances.width)]
        self.signs = circuit.new(len(self.sources))
        self.sign, self.is_near = circuit.new(2)
        self.freezes = variables(unfrozen if may_freeze else [])
        self.values = variables(unfrozen if may_freeze else [])
        self.query.require(*self.targets.values())
        for choice in self.targets, *self.sources:
            circuit.at_most_one.append(list(choice.values()))
            circuit.clauses += [(-choice[i], -freeze) for i, freeze in self.freezes.items() if i in choice]
        if tree.rounds:
            self._define_near(tree.rounds[-1])

    def find(self, assumptions: Sequence[int]) -> Resumable[_RoundProposal | None]:
        """Return a round that is right on every member, or None if there is none or the examples fill the memory."""
        tree, search = self.tree, self.tree.search
        while self.room > 0:
            has_proposal = yield from search.solve(self.query, assumptions)
            if not has_proposal:
                break
            proposal = self._read_proposal()
            judge = search.new_query()
            variables = judge.circuit.new(len(tree.subcube.groups))
            flips = [proposal.frozen.get(i, variable) for i, variable in enumerate(variables)]
            answer = proposal.round.sign * flips[proposal.round.target]
            judge.require(-tree.is_right(judge.circuit, flips, proposal.round.instance(flips), answer))
            is_wrong = yield from search.solve(judge)
            if not is_wrong:
                return proposal
            self._learn(judge.read(variables))
        return None

    def _define_near(self, last: _WiredRound) -> None:
        """Make `is_near` imply that few bits of the instance are wired otherwise than in the last round."""
        unchanged = []
        for sources, sign, (last_source, last_sign) in zip(self.sources, self.signs, last.sources, strict=True):
            same_source = [variable if i == last_source else -variable for i, variable in sources.items()]
            same_sign = sign * last_sign if last_source is None else -sign * last_sign  # see `_read_proposal`
            unchanged.append((self.query.circuit.all([*same_source, same_sign]), 1))
        self.query.require_weight(self.is_near, weighted(unchanged), len(self.sources) - _NEAR)

    def _read_proposal(self) -> _RoundProposal:
        def chosen(variables: dict[int, int]) -> list[int]:
            return list(compress(variables, self.query.read(list(variables.values()))))

        # With no source a bit is its sign. With one, a true sign negates it.
        answer_sign, *signs = constants(self.query.read([self.sign, *self.signs]))
        sources: list[tuple[int | None, int]] = []
        for variables, sign in zip(self.sources, signs, strict=True):
            copied = chosen(variables)
            sources.append((copied[0], -sign) if copied else (None, sign))
        ones = chosen(self.values)
        frozen = self.tree.frozen | {i: TRUE if i in ones else FALSE for i in chosen(self.freezes)}
        (target,) = chosen(self.targets)
        return _RoundProposal(_WiredRound(target, -answer_sign, sources), frozen)

    def _learn(self, example: Bits) -> None:
        """Make every later proposal right on the member with these flips, but for those that it freezes."""
        tree, circuit = self.tree, self.query.circuit
        flips = [tree.frozen.get(i, flip) for i, flip in enumerate(constants(example))]

        def wired(variables: dict[int, int], sign: int) -> int:
            """Return the value, on this example, of the flip that the variables choose, with its sign."""
            return circuit.xor(circuit.any([v for i, v in variables.items() if flips[i] == TRUE]), sign)

        x = list(map(wired, self.sources, self.signs))
        answer = wired(self.targets, self.sign)
        for i, freeze in self.freezes.items():
            flips[i] = circuit.choose(freeze, self.values[i], flips[i])
        self.query.require(tree.is_right(circuit, flips, x, answer))
        self.room -= tree.reader.size + tree.rule.instances.constraint.size + len(x) * len(tree.rounds)
