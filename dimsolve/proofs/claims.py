"""A problem as a verdict states it, so that a result and its certificate name their game in the same words."""

from typing import Any

from dimsolve.checker.checker import Verdict
from dimsolve.games.problem import Problem


def parameters_of(problem: Problem[Any]) -> dict[str, Any]:
    """Return the fields of a `Verdict` that say which game is played."""
    model = problem.model
    # A family may have 1.0 for the label 1, and a file holds the label.
    as_in_class = {label: label for label in (model.labels if model.family else ())}
    return {
        "model": model.name,
        "gamma": model.gamma,
        "offsets": problem.offsets,
        "horizon": problem.horizon,
        "list_size": model.list_size,
        "lies": model.lies,
        "own_model": model.is_own,
        "family": model.family and frozenset(frozenset(map(as_in_class.get, labels)) for labels in model.family),
    }


def name_of(problem: Problem[Any]) -> str:
    """Name the game: its model, with every parameter that changes the value."""
    return Verdict(lower=0, upper=None, hypotheses=0, instances=0, **parameters_of(problem)).game
