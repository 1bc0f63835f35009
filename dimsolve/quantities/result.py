"""The answer to one question: true bounds, and the evidence behind them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from dimsolve.classes.given_by_rule import GivenByRule
from dimsolve.games.problem import Problem
from dimsolve.oracles.protocol import Oracle
from dimsolve.oracles.table import TableOracle
from dimsolve.proofs.tree import Node
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import Budget
from dimsolve.support.progress import with_budget
from dimsolve.support.stopping import INTERRUPT

if TYPE_CHECKING:
    from dimsolve.proofs.certificate import Certificate


N = TypeVar("N", int, Fraction)


class Bounds(Generic[N]):
    """`lower` and `upper` are always true bounds. `stopped` is None, or the limit that was hit: "time" or "memory"."""

    model: str
    lower: N
    upper: N
    stopped: str | None

    @property
    def exact(self) -> bool:
        return self.lower == self.upper

    @property
    def value(self) -> N | None:
        """None if a limit stopped the run."""
        return self.lower if self.exact else None

    @property
    def game(self) -> str:
        """What was asked: the model, with every parameter that changes the value."""
        return self.model

    def _why_open(self) -> str:
        return "(interrupted)" if self.stopped == INTERRUPT else f"(stopped by the {self.stopped} limit)"

    def __str__(self) -> str:
        if self.exact:
            return f"{self.game} = {self.lower}"
        return f"{self.lower} <= {self.game} <= {self.upper} {self._why_open()}"


@dataclass(frozen=True, eq=False)
class Result(Bounds[int]):
    """A model's bounds, with the tree behind `lower`."""

    model: str
    lower: int
    upper: int
    engine: str
    stopped: str | None
    stats: Mapping[str, float]
    _problem: Problem[Any]  # as it was asked; the oracle's may be a rule class's table
    _oracle: Oracle[Any]
    _position: Any
    _built: list[Node] = field(default_factory=list)

    @property
    def game(self) -> str:
        """What was asked: the model, with every parameter that changes the value."""
        from dimsolve.proofs.claims import name_of  # the checker is slow to import

        return name_of(self._problem)

    @property
    def tree(self) -> Node:
        """The shattered tree behind `lower`, built on first use."""
        return self._tree(Budget())

    def _tree(self, budget: Budget) -> Node:
        if not self._built:
            self._built.append(self._oracle.tree(self._position, self.lower, budget))
        return self._built[0]

    def certificate(
        self, upper: bool = False, time_limit: float | None = None, *, progress: bool = False
    ) -> "Certificate":
        """The class and the tree, ready to save; with `upper`, also the learner's strategy.

        If `time_limit` or the solver's memory limit stops a proof, the certificate has the best bound that was proved,
        and a warning says so. `progress` shows a line on a terminal.
        """
        from dimsolve.oracles.certifying import best_tree, certify, certify_by_rule

        by_rule = isinstance(self._problem.H, GivenByRule)
        if upper and by_rule:
            raise InputError(
                "a rule class's certificate holds a sub-table or a wired tree, which cannot prove an upper bound; "
                "if the class is small enough, solve H.to_table()"
            )
        with with_budget(time_limit, progress) as budget:
            tree, lower = best_tree(self._oracle, self._position, self._tree, self.lower, budget)
            if by_rule:
                return certify_by_rule(self._problem, tree, lower)
            assert isinstance(self._oracle, TableOracle)
            return certify(self._oracle, self._position, tree, lower, self.upper if upper else None, budget)

    def __repr__(self) -> str:
        return f"<Result: {self}>"

    def _repr_html_(self) -> str:
        """For Jupyter, with the tree unless that would take long to build."""
        import html

        from dimsolve.drawing.renderers import tree_html

        try:
            tree = tree_html(self.certificate()) if self.lower >= 0 and self._tree(Budget(1)) else ""
        except (LimitReached, InputError):
            tree = "<p>The tree is large; <code>result.tree</code> builds it and <code>draw</code> shows it.</p>"
        return f"<p><b>{html.escape(str(self))}</b></p>{tree}"
