"""From a user's arguments to the game that a player plays: its solver, or only the rules of a round."""

from dataclasses import replace
from typing import Any

from dimsolve.games.models.base import BoundModel
from dimsolve.quantities.dimension import Dimension, game_title
from dimsolve.quantities.names import Named, read_game
from dimsolve.quantities.solver import Solver
from dimsolve.support.errors import InputError

# The parameters that a model holds. A horizon and offsets belong to the whole game, and change no round.
_OF_A_ROUND = ("family", "gamma", "list_size", "lies")


def as_solver(H: Any, model: Named | None, engine: str, **parameters: Any) -> Solver:
    """Return a new solver for a class, or the solver that was given in its place."""
    if not isinstance(H, Solver):
        if model is None:
            raise InputError("a model is needed, as in solve_dimension")
        return Solver(H, read_game(model).with_parameters(**parameters), engine=engine)
    if model is not None:
        game = read_game(model)
        if not _solves(H, game):
            raise InputError(f"the solver is for {game_title(H._problem)}, but {game} is needed")
    for name, value in {"engine": None if engine == "auto" else engine, **parameters}.items():
        if value is not None:
            raise InputError(f"a Solver brings its own options; give {name} to the Solver")
    return H


def _solves(solver: Solver, game: Dimension) -> bool:
    """Return whether a solver is for this game. The parameters that the game leaves out may have any value."""
    if game.rules.name != solver.model:
        return False
    if not game.parameters:
        return True
    solved = solver._problem.parameters()
    asked = Dimension(game.rules).fitted(**solved | game.parameters).problem(solver.H).parameters()
    return all(_is_same(name, asked.get(name), solved.get(name)) for name in game.parameters)


def _is_same(parameter: str, one: Any, other: Any) -> bool:
    if parameter == "family":
        return set(one or ()) == set(other or ())
    return bool(one == other)


def refuse_scale(H: Any, model: Named | None, message: str) -> None:
    """Refuse a model with a scale, which other players play with distributions. The message has {} for its name."""
    if isinstance(H, Solver):
        rules = H._problem.model
    elif model is not None:
        rules = read_game(model).rules
    else:
        return
    if "gamma" in rules.options:
        raise InputError(message.format(rules.name))


def as_rules(model: Any) -> BoundModel:
    """Return the rules of a round, with the parameters that a name gives. Only a player's own rules have labels."""
    if isinstance(model, BoundModel):
        return model
    game = read_game(model)
    return replace(game.rules, **_round_parameters(game)) if game.parameters else game.rules


def check_agreement(model: Any, rules: BoundModel) -> None:
    """Refuse a name whose parameters differ from those of the rules that a player brings."""
    game = read_game(model)
    for name, value in _round_parameters(game).items():
        if not _is_same(name, value, getattr(rules, name)):
            raise InputError(f"the two sides must play one model, but a player of {game} has another {name}")


def _round_parameters(game: Dimension) -> dict[str, Any]:
    return {name: value for name, value in game.parameters.items() if name in _OF_A_ROUND}
