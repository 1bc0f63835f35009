"""`prove_adversary`: a user's own argument for a lower bound, proved on all its paths."""

from collections.abc import Callable, Hashable, Iterable
from copy import copy
from dataclasses import dataclass
from typing import Any

from dimsolve.classes.hypothesis_class import GivenByRule
from dimsolve.classes.tree_circuit import MAX_ROUNDS, Fault
from dimsolve.oracles.certifying import certify_by_rule
from dimsolve.proofs.certificate import Certificate
from dimsolve.proofs.claims import name_of
from dimsolve.proofs.tree import Node
from dimsolve.quantities.names import Named
from dimsolve.quantities.result import Result
from dimsolve.quantities.solver import Solver
from dimsolve.support.errors import InputError, whole_number
from dimsolve.support.limits import Timer, check_time_limit


@dataclass(frozen=True, eq=False)
class Argument:
    """True if the adversary forces a mistake in each of its `rounds`; then it has a `tree`.

    Otherwise `path` holds the answers, each 0 or 1, on which it fails, and `cause` says how.
    """

    rounds: int
    tree: Node | None
    path: tuple[int, ...] | None
    cause: str | None
    _solver: Solver

    def certificate(self) -> Certificate:
        """Return the certificate of the lower bound, ready to save."""
        return certify_by_rule(self._solver._problem, self._proved(), self.rounds)

    def solve(self, time_limit: float | None = None) -> Result:
        """Solve for the dimension, from this lower bound up."""
        self._proved()
        solver = copy(self._solver)
        solver._time_limit = check_time_limit(time_limit)
        return solver.dimension()

    def _proved(self) -> Node:
        if self.tree is None:
            raise InputError(f"nothing is proved: {self}")
        return self.tree

    def __bool__(self) -> bool:
        return self.tree is not None

    def __str__(self) -> str:
        if self.path is None:
            return f"{name_of(self._solver._problem)} >= {self.rounds}, on all 2^{self.rounds} paths"
        return f"the adversary fails on the answers {''.join(map(str, self.path))}: {self.cause}"

    def __repr__(self) -> str:
        return f"<Argument: {self}>"


def prove_adversary(
    H: Any,
    model: Named,
    *,
    rounds: int,
    instance: Callable[[Any], Any],
    witness: Callable[[Any], Any],
    labels: Iterable[Any] | None = None,
    family: Iterable[Iterable[Hashable]] | None = None,
    engine: str = "auto",
    time_limit: float | None = None,
    memory_limit: int | None = None,
) -> Argument:
    """Prove that an adversary forces `rounds` mistakes on a `RuleClass`, or find a path on which it fails.

    In each round it gives the *answer*, 0 or 1, that makes the learner wrong.

    instance: a function of the answers so far, an array of CPMpy variables. It returns the next instance: a number or
        an expression for each of the class's variables, nested like them. For a plain list it returns a position.
    witness: the same for all the answers. It returns a hypothesis that gives them.
    labels: what the witness allows for the answers 0 and 1, each a label or a set; by default the first two labels.
    time_limit, memory_limit: a limit raises `LimitReached`.

    >>> import cpmpy as cp
    >>> from dimsolve import RuleClass
    >>> H = RuleClass(cp.boolvar(shape=50), cp.intvar(0, 49), [0, 1], lambda h, x, y: h[x] == y)
    >>> prove_adversary(H, "Ldim", rounds=50, instance=len, witness=lambda answers: answers)
    <Argument: Ldim >= 50, on all 2^50 paths>
    """
    if not isinstance(H, GivenByRule):
        raise InputError("prove_adversary is for a RuleClass; for a table, check a tree with Certificate.from_tree")
    from dimsolve.rules.oracle import RuleOracle
    from dimsolve.rules.user_adversary import prove

    if not (callable(instance) and callable(witness)):
        raise InputError("instance and witness must be functions of the answers")
    rounds = whole_number(rounds, "rounds", 1, MAX_ROUNDS)
    timer = Timer(check_time_limit(time_limit))
    solver = Solver(H, model, family=family, engine=engine, memory_limit=memory_limit)
    assert isinstance(solver._oracle, RuleOracle)
    found = prove(solver._oracle, rounds, instance, witness, labels, timer)
    if isinstance(found, Fault):
        return Argument(rounds, None, tuple(map(int, found.answers)), found.cause, solver)
    solver._oracle.trees[rounds] = found
    return Argument(rounds, found, None, None, solver)
