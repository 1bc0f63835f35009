"""The whole-tree formula for other solvers: write it, read an assignment back, or refute it with a DRAT proof."""

from collections.abc import Hashable, Iterable
from copy import deepcopy
from pathlib import Path
from typing import Any

from dimsolve.classes.hypothesis_class import as_class
from dimsolve.classes.io.text_file import read_text
from dimsolve.encodings.solvers.dimacs import read_assignment, write_dimacs, write_proof
from dimsolve.encodings.tree import Branch, TreeBlock, rounds_needed
from dimsolve.engines.choice import make_settings
from dimsolve.games.game import State
from dimsolve.games.models.built_in import find_model
from dimsolve.games.models.model import Model
from dimsolve.games.problem import make_problem
from dimsolve.oracles.table import TableOracle
from dimsolve.oracles.trees import NodeFactory
from dimsolve.proofs.certificate import Certificate
from dimsolve.proofs.claims import name_of
from dimsolve.proofs.tree import Node
from dimsolve.proofs.verification import verify
from dimsolve.support.bitsets import lowest
from dimsolve.support.errors import InputError, whole_number
from dimsolve.support.limits import Budget, check_time_limit, in_worker
from dimsolve.support.output import PathLike, check_writable, replacing

DIMACS = (".cnf", ".dimacs")
CP_SAT = (".pb", ".pbtxt")


class TreeFormula:
    """A formula that is satisfiable exactly if the dimension is at least `depth`. Made by `encode`."""

    def __init__(self, oracle: TableOracle, depth: int, budget: Budget) -> None:
        self._problem = problem = oracle.problem
        self.depth = depth
        game = oracle.game(budget)
        position = oracle.position().searched
        # No bound closes the state here: the refutation is the outside solver's to make.
        if game.hides_mistakes or (problem.horizon is not None and depth > problem.horizon):
            levels, above = game.nest(position, depth, problem.horizon)
        else:
            levels, above = [position[0]], depth
        state = State(levels[0], above, tuple(levels[1:]), problem.horizon if game.hides_mistakes else None)
        self._block = TreeBlock(game, state, rounds_needed(game, state), oracle.settings.without, budget)
        self._block.encode(oracle.settings.memory, budget)

    def save(self, path: PathLike) -> None:
        """Write DIMACS (.cnf, .dimacs), or a CP-SAT model in binary (.pb) or text (.pbtxt)."""
        suffix = Path(path).suffix.lower()
        if suffix not in DIMACS + CP_SAT:
            raise InputError(f"cannot tell the format of {path}: its name must end in {', '.join(DIMACS + CP_SAT)}")
        with replacing(path) as scratch:
            if suffix in DIMACS:
                title = f"satisfiable exactly if {name_of(self._problem)} >= {self.depth}"
                with scratch.open("w", newline="\n") as file:
                    write_dimacs(self._block.formula, [title, *self._block.legend()], file, Budget())
                return
            from dimsolve.encodings.solvers.cpsat import CpSat

            (backend := CpSat(deepcopy(self._block.formula))).load(Budget())
            model = backend.model
            if suffix == ".pbtxt":
                scratch.write_text(str(model.proto))
            elif not model.export_to_file(str(scratch)):
                raise OSError(f"cannot write {path}")

    def read(self, assignment: PathLike | Iterable[int]) -> Certificate:
        """The tree that an assignment describes, checked. It is a file of a solver's output, or the literals."""
        if isinstance(assignment, Iterable) and not isinstance(assignment, str):
            true = {literal for literal in assignment if literal > 0}
        else:
            true = read_assignment(read_text(assignment))
        if not self._block.formula.holds(true):
            raise InputError("the assignment does not satisfy this formula; use the same class, options and release")
        problem, factory = self._problem, NodeFactory(self._problem.H)

        def node(branch: Branch) -> Node:
            if branch.move is None:
                return factory.leaf(lowest(branch.levels[-1]))
            plan = factory.plan(self._block.game, branch.levels[0], branch.move)
            children = dict(zip(branch.move.replies, branch.children, strict=True))
            return factory.node(
                self._block.game, branch.move.instance, plan, [node(children[edge.reply]) for edge in plan]
            )

        certificate = Certificate(problem, node(self._block.decode(true, Budget())), self.depth)
        verify(certificate)
        return certificate

    def refute(self, path: PathLike, *, time_limit: float | None = None) -> bool:
        """Solve the DIMACS formula. If it is unsatisfiable, write its DRAT proof and return True."""
        from dimsolve.encodings.solvers.sat import refutation

        check_writable(path)
        proof = in_worker(lambda own: refutation(self._block.formula, own), Budget(check_time_limit(time_limit)))
        if proof is not None:
            write_proof(proof, path)
        return proof is not None


def encode(
    H: Any,
    model: str | Model,
    depth: int,
    *,
    family: Iterable[Iterable[Hashable]] | None = None,
    offsets: Iterable[int] | None = None,
    horizon: int | None = None,
    list_size: int | None = None,
    cuts: bool = True,
    time_limit: float | None = None,
    memory_limit: int | None = None,
) -> TreeFormula:
    """The formula that says "H shatters a tree of this depth", for any model without a scale or lies.

    Without `cuts` it has no counting cuts and no symmetry breaking. One that would not fit in `memory_limit` raises
    `LimitReached` before it is built.

    >>> encode([[0], [1]], "Ldim", 1).read([1, 2, 3, 4, 6, 7, 8, 9]).lower
    1
    """
    if "gamma" in (found := find_model(model)).options:
        raise InputError(f"{found.name} has no formula: its covers are fractional")
    settings = make_settings("sat", memory_limit, None, "whole", () if cuts else ("counting", "symmetry"))
    problem = make_problem(as_class(H), found, family=family, offsets=offsets, horizon=horizon, list_size=list_size)
    return TreeFormula(
        TableOracle(problem, settings), whole_number(depth, "depth"), Budget(check_time_limit(time_limit))
    )
