"""The search for a wired tree, one round at a time: see encodings/wired.md.

Each round finds an instance whose answer is one free bit of the witness, whatever the others are.
"""

from collections import Counter
from collections.abc import Generator, Hashable, Iterator, Sequence
from itertools import compress, cycle, islice
from typing import NamedTuple

import numpy as np

from dimsolve.classes.tree_circuit import MAX_ROUNDS, TreeCircuit
from dimsolve.encodings.circuit import FALSE, TRUE, Bits, Circuit, constants
from dimsolve.encodings.integers import weighted
from dimsolve.encodings.solvers.query import BYTES_PER_OPERAND, Query
from dimsolve.engines.base import Settings
from dimsolve.rules.menu import RuleMenu
from dimsolve.rules.subcubes import Group, free_groups, member
from dimsolve.rules.wired import Pair, cells_of, wire
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Budget

_ATTEMPTS = 6
_PATIENCE = 1.0  # seconds that one new round earns for the next
_NEAR = 2  # bits of the instance in which a round differs from the last
_MOST_SELECTORS = 1 << 18

Steps = Generator[None, None, bool]


class Round(NamedTuple):
    """The answer is flip `target` with a sign. So is each bit of the instance, where None stands for true."""

    target: int
    sign: int
    sources: list[tuple[int | None, int]]

    def instance(self, flips: Sequence[int]) -> list[int]:
        return [sign * (TRUE if source is None else flips[source]) for source, sign in self.sources]


class WiringSearch:
    """`best` is the deepest wiring so far, with its replies. Each of its rounds is proved by itself."""

    def __init__(
        self, menu: RuleMenu, cell_sets: Sequence[frozenset[Hashable]], settings: Settings, stats: Counter[str]
    ) -> None:
        self.menu, self.cell_sets, self.settings, self.stats = menu, cell_sets, settings, stats
        self.best: tuple[TreeCircuit, Pair] | None = None
        self.depth, self.is_over, self.budget = 0, False, Budget()
        self._steps: Iterator[None] | None = None

    def run(self, turn: Budget, most: Budget) -> None:
        """Go on for a turn. Each new round starts the turn again, within `most`."""
        self.budget, self._seconds, self._most = turn, turn.remaining, most
        steps, self._steps = self._steps or self._attempts(), None  # an error ends a generator
        self.is_over, self._steps = next(steps, True) is True, steps

    def new_query(self) -> Query:
        return Query(self.settings.engine, stats=self.stats, short_calls=True)

    def solve(self, query: Query, assumptions: Sequence[int]) -> Steps:
        while True:
            try:
                return query.solve(self.budget, assumptions)
            except LimitReached as limit:
                if limit.reason != "time":
                    raise
            yield None

    def _attempts(self) -> Iterator[None]:
        rule, random = self.menu.rule, np.random.default_rng(0)
        most = min(self.menu.depth(rule.hypotheses.count), MAX_ROUNDS)
        if rule.hypotheses.width * rule.instances.width > _MOST_SELECTORS:
            return
        for pair in islice(cycle(self.menu.pairs()), _ATTEMPTS):
            base = rule.hypotheses.sample(1, random, Budget())[0]
            groups = yield from free_groups(rule.hypotheses, base, self.new_query, self.solve, random)
            if len(groups) <= self.depth:
                continue
            family = _Family(self, pair, base, groups, random)
            while self.depth < most and (yield from family.add_round()):
                if len(family.rounds) > self.depth:
                    self.depth, self.best = len(family.rounds), (family.wiring(), pair)
                    self.budget = self._most.part(max(self._seconds, _PATIENCE))


class _Family:
    """The hypotheses that differ from `base` by flips of the groups. Each flip is asked, frozen, or still free."""

    def __init__(
        self, search: WiringSearch, pair: Pair, base: Bits, groups: Sequence[Group], random: np.random.Generator
    ) -> None:
        self.search, self.pair, self.base, self.groups, self.random = search, pair, base, groups, random
        self.rule, self.rounds, self.frozen = search.menu.rule, list[Round](), dict[int, int]()
        self.reader = self.rule.reader([search.menu.replies[r].charged for r in pair])

    def add_round(self) -> Steps:
        """The cheapest first: a round much like the last, any round, and one that freezes as few flips as it can."""
        unfrozen = [i for i in range(len(self.groups)) if i not in self.frozen]
        if len(unfrozen) == len(self.rounds):
            return False
        proposer = _Proposer(self, unfrozen, may_freeze=False)
        found = (self.rounds and (yield from proposer.find([proposer.is_near]))) or (yield from proposer.find([]))
        if not found:
            proposer = _Proposer(self, unfrozen, may_freeze=True)
            found = yield from proposer.find([])
            for i in self.random.permutation(unfrozen).tolist():
                if found and i in found[1]:
                    kept = [-proposer.freezes[j] for j in unfrozen if j == i or j not in found[1]]
                    found = (yield from proposer.find(kept)) or found
        if not found:
            return False
        new, self.frozen = found
        self.rounds = [*(known for known in self.rounds if known.target not in self.frozen), new]
        return True

    def is_right(self, circuit: Circuit, flips: Sequence[int], x: Sequence[int], answer: int) -> int:
        first, second = self.reader.copy(circuit, member(self.base, self.groups, flips), x)
        return circuit.all([circuit.choose(answer, second, first), *self.rule.instances.constraint.copy(circuit, x)])

    def wiring(self) -> TreeCircuit:
        circuit = Circuit()
        flips = [self.frozen.get(i, FALSE) for i in range(len(self.groups))]
        for known, answer in zip(self.rounds, circuit.new(len(self.rounds)), strict=True):
            flips[known.target] = known.sign * answer
        words = [*(known.instance(flips) for known in self.rounds), member(self.base, self.groups, flips)]
        return wire(cells_of(self.search.menu, self.pair, self.search.cell_sets), circuit, words)


class _Proposer:
    """One solver proposes a round that is right on the examples so far; another finds a member on which it is wrong."""

    def __init__(self, family: _Family, unfrozen: Sequence[int], may_freeze: bool) -> None:
        self.family, self.query = family, family.search.new_query()
        circuit, asked = self.query.circuit, [known.target for known in family.rounds]

        def variables(flips: Sequence[int]) -> dict[int, int]:
            return dict(zip(flips, circuit.new(len(flips)), strict=True))

        self.targets = variables([i for i in unfrozen if i not in asked])
        self.sources = [variables(asked) for _ in range(family.rule.instances.width)]
        *self.signs, self.sign, self.is_near = circuit.new(len(self.sources) + 2)
        self.freezes, self.values = (variables(unfrozen if may_freeze else []) for _ in range(2))
        self.query.require(*self.targets.values())
        for choice in self.targets, *self.sources:
            circuit.at_most_one.append(list(choice.values()))
            circuit.clauses += [(-choice[i], -freeze) for i, freeze in self.freezes.items() if i in choice]
        for last in family.rounds[-1:]:
            same = (
                circuit.all(
                    [
                        *(v if i == source else -v for i, v in sources.items()),
                        sign * was * (1 if source is None else -1),
                    ]
                )
                for sources, sign, (source, was) in zip(self.sources, self.signs, last.sources, strict=True)
            )
            self.query.require_weight(self.is_near, weighted((v, 1) for v in same), len(self.sources) - _NEAR)
        self.room = family.search.settings.memory // (4 * BYTES_PER_OPERAND)

    def find(self, assumptions: Sequence[int]) -> Generator[None, None, tuple[Round, dict[int, int]] | None]:
        """A round that is right on every member, and the flips that are then frozen, with their literals."""
        family, search = self.family, self.family.search
        while self.room > 0 and (yield from search.solve(self.query, assumptions)):
            new, frozen = self._proposal()
            judge = search.new_query()
            variables = judge.circuit.new(len(family.groups))
            flips = [frozen.get(i, variable) for i, variable in enumerate(variables)]
            judge.require(-family.is_right(judge.circuit, flips, new.instance(flips), new.sign * flips[new.target]))
            if not (yield from search.solve(judge, ())):
                return new, frozen
            self._learn(judge.read(variables))
        return None

    def _proposal(self) -> tuple[Round, dict[int, int]]:
        def chosen(variables: dict[int, int]) -> list[int]:
            return list(compress(variables, self.query.read(list(variables.values()))))

        # With no source a bit is its sign. With one, a true sign negates it.
        sign, *signs = constants(self.query.read([self.sign, *self.signs]))
        picks = zip(map(chosen, self.sources), signs, strict=True)
        sources: list[tuple[int | None, int]] = [(i[0], -bit) if i else (None, bit) for i, bit in picks]
        ones = chosen(self.values)
        frozen = self.family.frozen | {i: TRUE if i in ones else FALSE for i in chosen(self.freezes)}
        return Round(chosen(self.targets)[0], -sign, sources), frozen

    def _learn(self, example: Bits) -> None:
        """Every later proposal must be right on the member with these flips, but for those that it freezes."""
        family, circuit = self.family, self.query.circuit
        flips = [family.frozen.get(i, flip) for i, flip in enumerate(constants(example))]

        def chosen(variables: dict[int, int], sign: int) -> int:
            return circuit.xor(circuit.any([v for i, v in variables.items() if flips[i] == TRUE]), sign)

        x, answer = list(map(chosen, self.sources, self.signs)), chosen(self.targets, self.sign)
        for i, freeze in self.freezes.items():
            flips[i] = circuit.choose(freeze, self.values[i], flips[i])
        self.query.require(family.is_right(circuit, flips, x, answer))
        self.room -= family.reader.size + family.rule.instances.constraint.size + len(x) * len(family.rounds)
