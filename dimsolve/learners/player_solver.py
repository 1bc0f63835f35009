"""The solver behind a player, which takes either a class with options or a `Solver` to share."""

from typing import Any

from dimsolve.games.models.built_in import find_model
from dimsolve.games.models.model import Model
from dimsolve.quantities.solver import Solver
from dimsolve.support.errors import InputError


def as_solver(H: Any, model: str | Model | None, engine: str, **options: Any) -> Solver:
    """Return a new solver for a class, or the solver that was given in its place."""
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
    """Refuse a model with a scale, which other players play with distributions. The message has {} for its name."""
    if isinstance(H, Solver):
        model = H._problem.model
    if model is None:
        return
    found = find_model(model)
    if "gamma" in found.options:
        raise InputError(message.format(found.name))
