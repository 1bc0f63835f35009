"""The proofs behind a result on a table, built from its oracle on request."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from dimsolve.certificates.tree import Node
from dimsolve.games.game import Position
from dimsolve.oracles.table import Oracle
from dimsolve.oracles.trees import build_tree
from dimsolve.solving.result import Result
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Budget

if TYPE_CHECKING:
    from dimsolve.certificates.certificate import Certificate


@dataclass
class TableEvidence:
    oracle: Oracle
    position: Position  # as asked, repeated rows included
    lower: int
    root: Node | None = None

    def tree(self, budget: Budget | None = None) -> Node:
        if not self.position:
            raise InputError("an empty version space has no tree")
        if self.root is None:
            game = self.oracle.game()
            state = game.state(game.without_twins(self.position), self.lower, self.oracle.problem.horizon)
            self.root = build_tree(self.oracle, state, budget or Budget())
        return self.root

    def certificate(self, result: Result, upper: bool, time_limit: float | None) -> "Certificate":
        from dimsolve.certificates.certificate import certify

        return certify(self.oracle, self.position, result, upper, time_limit)
