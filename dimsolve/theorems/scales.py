"""Elaborating the counting rules of a strategy (U4, U5, U9, U14, U15) into scales, for the one rule of weights."""

from bisect import bisect_right
from collections.abc import Callable, Collection

from dimsolve.checker import checker
from dimsolve.checker.checker import CERTAIN, Board, Cost
from dimsolve.theorems.core import Counting, Ratio, Scale, Standing, Weight


class Scales:
    """The scales of one strategy, whose states need at most `most_need`."""

    def __init__(self, board: Board, costs: Collection[Cost], most_need: int) -> None:
        self.board, self.costs, self.most_need = board, costs, most_need
        self.lies = range(board.rules.terms.lies + 1)
        self.found: list[Scale] = []

    def add(
        self, weights: list[Weight], capacity: int, after: Callable[[Cost], int] | None = None, top: int = 0
    ) -> int:
        """Add a scale, and return its number. `after` gives the number of the scale to use after a round."""
        self.board.limits.poll()
        self.found.append(Scale(weights, capacity, [(cost, after(cost)) for cost in self.costs if after], top))
        return len(self.found) - 1

    def add_sizes(self) -> None:
        """U5, U14: fewer than N(d) hypotheses, all of which need d."""
        self.add([], 1)
        for need, least in enumerate(self.board.least[1 : self.most_need + 1], 1):
            is_top = need == 1 and self.board.facts.overlap > 0
            self.add([Weight(Standing(need, 0, 1), 1)], least, lambda _: len(self.found) - 1, int(is_top))

    def add_halving(self) -> None:
        """U4, U14: the weights 2^-need, below a threshold."""
        board, most = self.board, self.most_need
        board.limits.hold(most * most // 8, "the weights for Lean")
        threshold, unit = board.threshold.as_integer_ratio()
        weights = [Weight(Standing(need, 0, 1), unit << most - need) for need in range(most, 0, -1)]
        if weights:
            self.add(
                weights, (threshold << most) + board.must_pass, top=weights[-1].weight if board.facts.overlap else 0
            )

    def add_table(self, table: checker.Weights) -> None:
        """U9: one scale for the table or, if all the hypotheses of a state share an entry, one for each entry."""
        rows = list(zip(table.needs, table.rows, strict=True))[: bisect_right(table.needs, self.most_need)]
        entries = {
            (need, budget): [Weight(Standing(need, lies, budget + 1), weight[lies]) for lies in self.lies]
            for need, row in self.board.limits.each(rows)
            for budget, weight in enumerate(row)
        }
        if not self.board.is_uniform:
            self.add([weight for entry in reversed(entries.values()) for weight in entry], CERTAIN)
            return
        won = self.add([], CERTAIN)
        numbers = {entry: number for number, entry in enumerate(entries, won + 1)}

        def number_of(need: int, budget: int) -> int:
            if need <= 0 or budget < 0:
                return won
            least, row = rows[bisect_right(table.needs, need) - 1]
            return numbers[least, min(budget, len(row) - 1)]

        for (need, budget), weights in entries.items():
            after = {cost: number_of(need - cost.loss, budget - cost.spent) for cost in self.costs}
            self.add(weights, CERTAIN, after.__getitem__)

    def add_lives(self) -> None:
        """U15: at most so many lives, and a need that one mistake fewer cannot meet."""
        self.add([], 1)
        needs = range(1, self.most_need + 1, self.board.heaviest)[: self.board.table.size * len(self.lies)]
        for lives, need in enumerate(needs, 1):
            weights = [Weight(Standing(need, lies, 1), lies + 1) for lies in self.lies]
            self.add(weights, lives + 1, lambda _: len(self.found) - 1)


def elaborate_counting(board: Board, costs: Collection[Cost], most_need: int) -> Counting:
    """Make scales on which a state is light whenever `Board.counting_refutes` it. `costs` are those in the menus."""
    scales = Scales(board, costs, most_need)
    if board.weights:
        scales.add_table(board.weights)
    elif board.facts.visible:
        scales.add_sizes()
    elif board.facts.halving:
        scales.add_halving()
    # Without lies, the sizes and halving refute all that the lives do.
    if board.is_finite and (board.weights or board.rules.terms.lies or not board.has_short_paths):
        scales.add_lives()
    # The factor 1 says only that each cell has a safe prediction, which gives a little more.
    factor = board.factor if board.factor and board.factor > 1 else checker.trivial_factor(board.menus)
    lacks = 1 - board.facts.overlap
    return Counting(scales.found, Ratio(*factor.as_integer_ratio()), Ratio(*lacks.as_integer_ratio()))
