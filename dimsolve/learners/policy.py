"""The choices of the standard optimal algorithms, as functions of a position. Labels and instances are numbers here.

The solver's menus leave out predictions and replies that cannot change a dimension. They can change a score, so the
children are built again from the definitions.
"""

from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from functools import cache
from typing import Any, Self

from dimsolve.backends.matrix_game import equilibrium
from dimsolve.games.game import Position
from dimsolve.learners.feedback import as_feedback, explains, spell
from dimsolve.models.problem import model_name
from dimsolve.solving.solver import Solver
from dimsolve.support.bitsets import union
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Budget

Measure = tuple[tuple[int, Fraction], ...]

_UNUSED = -1  # stands for every label that no live hypothesis or usable set holds


def as_solver(H: Any, model: str | None, engine: str, **options: Any) -> Solver:
    """A new solver for a class, or the one given in its place."""
    if not isinstance(H, Solver):
        if model is None:
            raise InputError("a model is needed, such as 'LDunknown'")
        return Solver(H, model, engine=engine, **options)
    if model is not None and model_name(model) != H.model:
        raise InputError(f"the solver is for {H.model}, but {model_name(model)} is needed")
    for name, value in {"engine": None if engine == "auto" else engine, **options}.items():
        if value is not None:
            raise InputError(f"a Solver brings its own options; give {name} to the Solver")
    return H


def charge(position: Position, survivors: int, spared: int) -> Position:
    """Keep the survivors, and add a mistake to those that are not spared."""
    after: dict[int, int] = {}
    for offset, rows in position.items():
        for level, part in ((offset, rows & survivors & spared), (offset + 1, rows & survivors & ~spared)):
            if part:
                after[level] = after.get(level, 0) | part
    return after


class Policy:
    """It holds nothing that play changes, so copies of a learner share it."""

    def __init__(self, solver: Solver) -> None:
        self.solver, self.oracle, self.problem = solver, solver._oracle, solver._oracle.problem
        self.start = self.oracle.position(None, self.problem.offsets)
        # Equal rows never part, and their offsets rise together: the solver needs to see only one of them.
        self.distinct = union(self.oracle.game(self._budget()).without_twins(self.start).values())
        self.number = {label: y for y, label in enumerate(self.problem.labels)}
        self._family = {sets: frozenset(map(self.number.__getitem__, sets)) for sets in self.problem.family or ()}

    def check(self, prediction: Hashable, feedback: object) -> Any:
        """The feedback in its model's form."""
        checked = as_feedback(self.problem.model, prediction, feedback)
        if self._family and checked not in self._family:
            raise InputError(f"the feedback {spell(checked)} is not a set of the family")
        return checked

    def rows_where(self, x: int, test: Callable[[frozenset[Hashable]], bool]) -> int:
        """The hypotheses whose cell at x passes the test."""
        game, cells = self.oracle.game(), self.problem.H.cell_sets
        return game.rows(x, [sum(1 << i for i, code in enumerate(game.menu(x).palette) if test(cells[code]))])[0]

    def survivors(self, x: int, prediction: Hashable, feedback: Any) -> int:
        """The hypotheses that explain checked feedback."""
        return self.rows_where(x, lambda cell: explains(self.problem.model, cell, prediction, feedback))

    def choose(self, position: Position, x: int, rounds: int | None) -> int:
        """The label of the least score; on ties, the one that most live hypotheses allow, and then the first."""
        ranked, children = self._round(position, x)
        budget, left = self._budget(), None if rounds is None else rounds - 1
        best, *rivals = ranked
        # The best label's score is at most the bar, which comes down only while some rival may be under it.
        bar = self._ceiling(children(best), left) if rivals else -1
        while bar >= 0 and not all(self._surely(children(label), bar, left, budget) for label in rivals):
            if self._reach(children(best), bar, left, budget):
                while rivals and self._reach(children(rivals[0]), bar, left, budget):
                    del rivals[0]
                best, *rivals = rivals or [best]
            bar -= 1
        return best

    def scores(self, position: Position, x: int, rounds: int | None) -> list[int]:
        """For each label, the highest dimension that a reply can leave: −1 if no reply makes it a mistake."""
        _, children = self._round(position, x)
        budget, left = self._budget(), None if rounds is None else rounds - 1

        def score(label: int) -> int:
            downwards = range(self._ceiling(children(label), left), -1, -1)
            return next((d for d in downwards if self._reach(children(label), d, left, budget)), -1)

        space = union(position.values())
        used = set(self._allows(space, x)).union(*self._sets(space, x))
        unused = score(_UNUSED) if len(used) < len(self.number) else -1
        return [score(y) if y in used else unused for y in range(len(self.number))]

    def measure(self, space: int, x: int) -> Measure:
        """The randomised SOA's distribution: above 1 − γ on each set that keeps MSdim at m, for the least m."""
        space, budget, gamma = space & self.distinct, self._budget(), self.problem.gamma
        assert gamma is not None
        sets, allows = self._sets(space, x), self._allows(space, x)
        ranked = _by_support(set().union(*sets) or allows, allows)
        best: Measure | None = None
        for depth in range(self._ceiling([{0: rows} for rows in sets.values()], None), -1, -1):
            if keeping := [shown for shown, rows in sets.items() if self._reach([{0: rows}], depth, None, budget)]:
                value, measure = _safest(keeping, ranked, budget)
                if value and value >= gamma:
                    # If no set keeps more, every measure ties, and the one that concedes least here is played.
                    return best or measure
                best = measure
        return best or ((ranked[0], Fraction(1)),)

    def _round(self, position: Position, x: int) -> tuple[list[int], Callable[[int], list[Position]]]:
        """The labels worth predicting, in the order of ties, and the positions that the replies to a label leave."""
        position = charge(position, self.distinct, self.distinct)
        space, model = union(position.values()), self.problem.model
        allows = self._allows(space, x)
        sets = self._sets(space, x)

        @cache
        def children(label: int) -> list[Position]:
            spared = allows.get(label, 0)
            if model == "LDunknown":
                found = [charge(position, rows, spared) for rows in dict.fromkeys(allows.values())]
                return sorted(found, key=lambda child: -self._weight(child, position))
            if model == "LDknown":
                spaces = {rows & ~spared for rows in allows.values()} - {0}
            else:
                spaces = {rows for shown, rows in sets.items() if label not in shown}
            return [{0: rows} for rows in sorted(spaces, key=int.bit_count, reverse=True)]

        ranked = _by_support(set().union(*sets) or allows, allows)
        # A label that is right whatever is shown has the least score, and needs no search.
        return [label for label in ranked if all(label in shown for shown in sets)][:1] or ranked, children

    @staticmethod
    def _weight(child: Position, parent: Position) -> float:
        return sum(rows.bit_count() * 2.0 ** max(offset - max(parent), -64) for offset, rows in child.items())

    def _cells(self, space: int, x: int) -> dict[tuple[int, ...], int]:
        game = self.oracle.game()
        palette = game.menu(x).palette
        holders = zip(palette, game.rows(x, [1 << i for i in range(len(palette))]), strict=True)
        return {game.table.cells[code]: live for code, rows in holders if (live := rows & space)}

    def _allows(self, space: int, x: int) -> dict[int, int]:
        allows: dict[int, int] = {}
        for cell, rows in self._cells(space, x).items():
            for label in cell:
                allows[label] = allows.get(label, 0) | rows
        return allows

    def _sets(self, space: int, x: int) -> dict[frozenset[int], int]:
        """The sets that can be the correct labels at x, each with the live hypotheses that go with it."""
        if not self._family:
            return {frozenset(cell): rows for cell, rows in self._cells(space, x).items()}
        allows = self._allows(space, x)
        found = ((shown, union(allows[y] for y in shown.intersection(allows))) for shown in self._family.values())
        return {shown: rows for shown, rows in found if rows}

    def _ceiling(self, children: list[Position], rounds: int | None) -> int:
        return max((self.oracle.game().bounds(child, rounds)[1] for child in children), default=-1)

    def _reach(self, children: list[Position], target: int, rounds: int | None, budget: Budget) -> bool:
        """Whether some child's value is at least the target."""
        return self._surely(children, target, rounds, budget) or any(
            self.oracle.reaches(child, target, rounds, budget) for child in children
        )

    def _surely(self, children: list[Position], target: int, rounds: int | None, budget: Budget) -> bool:
        """A yes without a search among offsets, which can take far longer than every other question of a game."""
        states = (self.oracle.game().state(child, target, rounds) for child in children)
        return any(state.space and (not state.depth or self.oracle.relax(state, budget)) for state in states)

    def _budget(self) -> Budget:
        return Budget(self.solver._time_limit)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


def _by_support(labels: Iterable[int], allows: dict[int, int]) -> list[int]:
    return sorted(labels, key=lambda label: (-allows.get(label, 0).bit_count(), label))


def _safest(sets: list[frozenset[int]], ranked: list[int], budget: Budget) -> tuple[Fraction, Measure]:
    """The measure whose greatest chance of missing one of the sets is least, with that chance."""
    alike: dict[tuple[bool, ...], int] = {}
    for label in ranked:
        alike.setdefault(tuple(label in shown for shown in sets), label)
    labels = list(alike.values())
    wrong = tuple(sum(1 << i for i, label in enumerate(labels) if label not in shown) for shown in sets)
    value, _, weights = equilibrium(wrong, len(labels), budget)
    return value, tuple(sorted((label, weight) for label, weight in zip(labels, weights, strict=True) if weight))
