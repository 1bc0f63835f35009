"""The choices of the standard optimal algorithm, as functions of a position.

The solver's menus leave out predictions and replies that cannot change a dimension. They can change a score, so the
children come from the whole round table.
"""

from collections.abc import Callable, Hashable
from functools import cache
from typing import Any

from dimsolve.games.models.built_in import find_model
from dimsolve.games.models.model import Model
from dimsolve.games.round_table import Reply, RoundTable
from dimsolve.quantities.solver import Solver
from dimsolve.support.bitsets import members, union
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Budget
from dimsolve.support.sharing import Shared


def as_solver(H: Any, model: str | Model | None, engine: str, **options: Any) -> Solver:
    """A new solver for a class, or the one given in its place."""
    if not isinstance(H, Solver):
        if model is None:
            raise InputError("a model is needed, as in solve_dimension")
        return Solver(H, model, engine=engine, **options)
    if model is not None and find_model(model).name != H.model:
        raise InputError(f"the solver is for {H.model}, but {find_model(model).name} is needed")
    for name, value in {"engine": None if engine == "auto" else engine, **options}.items():
        if value is not None:
            raise InputError(f"a Solver brings its own options; give {name} to the Solver")
    return H


def refuse_scale(H: Any, model: str | Model | None, message: str) -> None:
    """A model with a scale is played with distributions, by other players."""
    found = H._problem.model if isinstance(H, Solver) else None if model is None else find_model(model)
    if found and "gamma" in found.options:
        raise InputError(message.format(found.name))


class Policy(Shared):
    """It holds nothing that play changes, so copies of a learner share it."""

    def __init__(self, solver: Solver) -> None:
        self.solver, self.model = solver, solver._problem.model
        self.oracle = solver._prepared(self.budget())
        self.start, self.hides_mistakes = self.oracle.position(), self.oracle.hides_mistakes(self.budget())

    def reply(self, x: Hashable, prediction: Hashable, feedback: object) -> Reply:
        """What a user's prediction and feedback do to the cells at x."""
        checked = self.model.check_round(prediction, feedback)
        return self.oracle.round_table(x).reply(*checked)

    def choose(self, at: Any, x: Hashable, rounds: int | None) -> Hashable:
        """The prediction of the least score; on ties, the one that most live hypotheses allow, and then the first."""
        table, cells, budget = self.oracle.round_table(x), self.oracle.cells(at, x), self.budget()
        ranked = self.ranked(table, cells)
        # One that is right whatever is shown has the least score, unless another teaches more, and needs no search.
        decides = not self.model.lies and (self.model.by_membership or not self.hides_mistakes)
        wrong = union([table.wrong[c] for c in cells]) if decides else table.everything
        choices = [p for p in ranked if not wrong >> p & 1][:1] or ranked
        if len(choices) > 1:
            choices = [self.oracle.best(choices, self._children(at, x, table, rounds), budget)]
        return table.predictions[choices[0]]

    def scores(self, at: Any, x: Hashable, rounds: int | None) -> dict[Hashable, int]:
        """For each prediction, the highest value that a reply can leave: −1 if no reply counts."""
        table, budget = self.oracle.round_table(x), self.budget()
        predictions = self.model.predictions(self.model.labels)
        if not self.model.by_membership:
            table = RoundTable(self.model, table.cells, budget, predictions)
            predictions = table.predictions
        elif spare := [p for p in predictions if p not in table.position][:1]:  # unused labels at x fare alike
            table = RoundTable(self.model, table.cells, budget, [*table.predictions, *spare])
        children = self._children(at, x, table, rounds)
        scores = [self.oracle.highest(children(p), budget) for p in range(len(table.predictions))]
        return {p: scores[table.position.get(p, -1)] for p in predictions}

    def ranked(self, table: RoundTable, cells: dict[int, int]) -> list[int]:
        """The predictions that can be right for a live cell, in the order of ties."""
        support, live = [0] * len(table.predictions), sum([1 << c for c in cells])
        for c, count in cells.items():
            if self.model.by_membership:
                allowed = [table.position[label] for label in table.cells[c] if label in table.position]
            else:
                allowed = list(members(table.everything ^ table.wrong[c]))
            for p in allowed:
                support[p] += count
        useful = [p for p, right in enumerate(table.right) if right & live] or range(len(support))
        return sorted(useful, key=lambda p: -support[p])

    def _children(self, at: Any, x: Hashable, table: RoundTable, rounds: int | None) -> Callable[[int], list[Any]]:
        """The positions that the replies to a prediction leave. Unless mistakes are hidden, only mistakes count."""
        live, left = sum([1 << c for c in self.oracle.cells(at, x)]), None if rounds is None else rounds - 1
        replies = [r for r in table.replies(self.budget()) if r.survivors & live and (r.charged or self.hides_mistakes)]
        after = cache(lambda reply: self.oracle.after(at, x, reply, left))

        @cache
        def children(p: int) -> list[Any]:
            return [after(reply) for reply in replies if reply.wrong >> p & 1]

        return children

    def budget(self) -> Budget:
        return Budget(self.solver._time_limit)
