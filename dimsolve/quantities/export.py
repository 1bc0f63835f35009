"""The whole-tree formula for other solvers: write it, read an assignment back, or refute it with a DRAT proof."""

from collections.abc import Hashable, Iterable
from copy import deepcopy
from pathlib import Path
from typing import Any

from dimsolve.classes.hypothesis_class import as_class
from dimsolve.classes.io.text_file import read_text
from dimsolve.encodings.solvers.dimacs import read_assignment, write_dimacs, write_proof
from dimsolve.encodings.tree import Branch, TreeBlock
from dimsolve.engines.choice import make_settings
from dimsolve.games.cost import FREE
from dimsolve.games.state import LOST, State
from dimsolve.oracles.table import TableOracle
from dimsolve.oracles.trees import NodeFactory
from dimsolve.proofs.certificate import Certificate
from dimsolve.proofs.tree import Node
from dimsolve.quantities.dimension import game_title
from dimsolve.quantities.names import Named, read_game
from dimsolve.quantities.verification import verify
from dimsolve.support.bitsets import lowest
from dimsolve.support.errors import InputError, whole_number
from dimsolve.support.limits import Timer, check_time_limit, in_worker
from dimsolve.support.output import PathLike, check_writable, replacing

DIMACS = (".cnf", ".dimacs")
CP_SAT = (".pb", ".pbtxt")


class TreeFormula:
    """A formula that is satisfiable exactly if the dimension is at least `depth`. Made by `encode`."""

    def __init__(self, oracle: TableOracle, depth: int, timer: Timer) -> None:
        self._problem = oracle.problem
        self.depth = depth
        game, settings = oracle.game(timer), oracle.settings
        self._block = TreeBlock(game, _root(oracle, depth, timer), None, settings.without, settings.memory, timer)

    def save(self, path: PathLike) -> None:
        """Write DIMACS (.cnf, .dimacs), or a CP-SAT model in binary (.pb) or text (.pbtxt)."""
        suffix = Path(path).suffix.lower()
        if suffix not in DIMACS + CP_SAT:
            raise InputError(f"cannot tell the format of {path}: its name must end in {', '.join(DIMACS + CP_SAT)}")
        with replacing(path) as scratch:
            if suffix in DIMACS:
                title = f"satisfiable exactly if {game_title(self._problem)} >= {self.depth}"
                with scratch.open("w", newline="\n") as file:
                    write_dimacs(self._block.formula, [title, *self._block.legend()], file, Timer())
                return
            from dimsolve.encodings.solvers.cpsat import CpSat

            backend = CpSat(deepcopy(self._block.formula))  # loading empties the formula
            backend.load(Timer())
            if suffix == ".pbtxt":
                scratch.write_text(str(backend.model.proto))
            elif not backend.model.export_to_file(str(scratch)):
                raise OSError(f"cannot write {path}")

    def read(self, assignment: PathLike | Iterable[int]) -> Certificate:
        """Return the checked certificate of the tree that an assignment describes.

        The assignment is a file of a solver's output, or the literals.
        """
        if isinstance(assignment, Iterable) and not isinstance(assignment, str):
            true = {literal for literal in assignment if literal > 0}
        else:
            true = read_assignment(read_text(assignment))
        if not self._block.formula.holds(true):
            raise InputError("the assignment does not satisfy this formula; use the same class, options and release")
        tree = self._tree(self._block.decode(true, Timer()), NodeFactory(self._problem.H))
        certificate = Certificate._of_game(self._problem, tree, self.depth)
        verify(certificate)
        return certificate

    def refute(self, path: PathLike, *, time_limit: float | None = None) -> bool:
        """Solve the DIMACS formula. If it is unsatisfiable, write its DRAT proof and return True."""
        from dimsolve.encodings.solvers.sat import refutation

        check_writable(path)
        proof = in_worker(lambda own: refutation(self._block.formula, own), Timer(check_time_limit(time_limit)))
        if proof is not None:
            write_proof(proof, path)
        return proof is not None

    def _tree(self, branch: Branch, factory: NodeFactory) -> Node:
        """Return a decoded branch in the user's terms."""
        if branch.move is None:
            return factory.leaf(lowest(branch.levels[-1]))
        game = self._block.game
        plan = factory.plan(game, branch.levels[0], branch.move)
        below = dict(zip(branch.move.replies, branch.children, strict=True))
        children = [self._tree(below[edge.reply], factory) for edge in plan]
        return factory.node(game, branch.move.instance, plan, children)


def _root(oracle: TableOracle, depth: int, timer: Timer) -> State:
    """Return the state at the root. No counting bound closes it: the refutation is the outside solver's to make."""
    game, horizon = oracle.game(timer), oracle.problem.horizon
    position = oracle.position().searched
    is_past_horizon = horizon is not None and depth > horizon
    if not game.keeps_offsets and not is_past_horizon:
        return State(position[FREE], depth)
    able = game.bounds.able(position, depth, game.longest(game.bounds.lives(position), horizon))
    return game.bounds.tidied(able, depth, horizon if game.keeps_offsets else None) or LOST


def encode(
    H: Any,
    model: Named,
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
    """Return the formula that says "H shatters a tree of this depth", for any model without a scale or lies.

    The model's name may hold its parameters, as in "ListLdim(2)". Without `cuts` the formula has no counting cuts and
    no symmetry breaking. One that would not fit in `memory_limit` raises `LimitReached` before it is built.

    >>> encode([[0], [1]], "Ldim", 1).read([1, 2, 3, 4, 6, 7, 8, 9]).lower
    1
    """
    game = read_game(model).with_parameters(family=family, offsets=offsets, horizon=horizon, list_size=list_size)
    if "gamma" in game.takes:
        raise InputError(f"{game.name} has no formula: its covers are fractional")
    if game.lies:
        raise InputError(f"{game} has no formula to write: that is for games without lies")
    settings = make_settings("sat", memory_limit, None, "whole", () if cuts else ("counting", "symmetry"))
    problem = game.problem(as_class(H))
    timer = Timer(check_time_limit(time_limit))
    return TreeFormula(TableOracle(problem, settings), whole_number(depth, "depth"), timer)
