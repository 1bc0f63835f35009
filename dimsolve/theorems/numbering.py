"""The checker's menus and replies in the core format, whose predictions are numbered as in `Checker/Models.lean`."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations

from dimsolve.checker import checker
from dimsolve.checker.checker import Cost, Label, Labels
from dimsolve.support.bitsets import from_flags
from dimsolve.theorems import core
from dimsolve.theorems.statement import NoTheorem, Statement


class Numbering:
    """The numbers by which the verified checker knows the predictions and the hypotheses of one statement."""

    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.predictions = cache(self._predictions)
        self.column = cache(self._column)
        self._numbers = cache(lambda rules: {p: number for number, p in enumerate(self.predictions(rules))})

    def _predictions(self, rules: checker.ModelRules) -> list[Labels]:
        """List all predictions under the rules of some instance."""
        statement = self.statement
        if isinstance(rules, checker.StatedRules):
            return [Labels([rules.offered[p % len(rules.offered)]]) for p in range(statement.most_predictions)]
        if statement.terms.list_size:
            return short_lists(statement.terms.list_size, statement.labels)
        return [Labels([y]) for y in statement.labels]

    def _column(self, x: int) -> dict[int, int]:
        """Return the hypotheses that have each cell at an instance."""
        codes, table = self.statement.codes[:, x], self.statement.table
        return {cell: from_flags(codes == cell) for cell in table.limits.each(table.cells_at(x))}

    def menu(self, x: int, menu: checker.Menu, replies: Iterable[checker.Reply], settling: int = 0) -> core.Menu:
        """Write a menu that holds at x, with these replies."""
        statement = self.statement
        rules = statement.claim.rules.at(x)
        numbers = self._numbers(rules)
        # Any label will do for one that the class lacks, which is never right.
        known = rules.predictions or Labels(statement.labels)
        predictions = [numbers.get(p & known, 0) for p in menu.predictions]
        written = [core.Reply(reply.wrong, parts_of(reply)) for reply in statement.table.limits.each(replies)]
        return core.Menu(statement.rules[rules], predictions, sorted(menu.cells), written, settling)


def parts_of(reply: checker.Reply) -> list[tuple[Cost, int]]:
    """Return the cells that survive a reply, by their costs."""
    cells = defaultdict(list)
    for cell, cost in reply.costs.items():
        cells[cost].append(cell)
    return [(cost, checker.bitset(some)) for cost, some in cells.items()]


def survivors_of(reply: checker.Reply, column: dict[int, int]) -> list[tuple[Cost, int]]:
    """Return the hypotheses that survive a reply, by their costs. `column` has those with each cell."""
    found = defaultdict[Cost, int](int)
    for cell, cost in reply.costs.items():
        found[cost] |= column.get(cell, 0)
    return list(found.items())


def short_lists(most: int, labels: Sequence[Label]) -> list[Labels]:
    """List the sets of at most so many labels, as `shortLists` does: first those with the first label, and so on."""
    count, sizes = len(labels), range(min(most, len(labels)) + 1)
    if any(math.comb(count, size) > checker.MAX_LISTS for size in sizes):
        raise NoTheorem(f"Lean cannot check ListLdim with more than {checker.MAX_LISTS:,} lists of one length")
    lists = [(*some, count) for size in sizes for some in combinations(range(count), size)]
    return [Labels(labels[y] for y in some[:-1]) for some in sorted(lists)]
