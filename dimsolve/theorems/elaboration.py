"""From a certificate's proofs to the core format. Nothing here is trusted: a fault can only make Lean's check fail."""

from typing import NamedTuple

from dimsolve.checker import checker
from dimsolve.support.limits import Timer
from dimsolve.theorems import core
from dimsolve.theorems.numbering import Numbering
from dimsolve.theorems.statement import Statement
from dimsolve.theorems.strategies import StrategyElaborator
from dimsolve.theorems.trees import elaborate_tree
from dimsolve.theorems.words import as_words


class Proof(NamedTuple):
    trees: core.Trees
    strategy: core.Strategy | None
    listed: StrategyElaborator | None  # the strategy as the certificate has it

    def as_words(self, timer: Timer) -> bytearray:
        return as_words((self.trees, [self.strategy] if self.strategy else []), timer)


def elaborate(text: bytearray, statement: Statement, timer: Timer) -> Proof:
    """Turn the proofs in a certificate's text into the core format."""
    timer.report("writing the proof for Lean")
    numbering = Numbering(statement)
    with checker.shallow():
        data = checker.parse(text, statement.table.limits)
        trees = elaborate_tree(data["lower"], numbering)
    if "upper" not in data:
        return Proof(trees, None, None)
    elaborator = StrategyElaborator(data["upper"], numbering)
    return Proof(trees, elaborator.elaborate(), elaborator)
