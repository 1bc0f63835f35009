"""A problem as a verdict states it, so that a result and its certificate name their game in the same words."""

from dataclasses import replace
from math import inf
from typing import Any

from dimsolve.checker.checker import Verdict
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.games.problem import Problem
from dimsolve.support.fractions import Value


def claim_of(problem: Problem[Any], lower: Value = 0, upper: Value | None = None) -> Verdict:
    """Return the claim of these bounds. A class that is given by a rule has no sizes."""
    H, model = problem.H, problem.model
    # A family may have 1.0 for the label 1, and a file holds the label.
    as_in_class = {label: label for label in model.labels} if model.family else {}
    claim = Verdict(
        model.name,
        lower,
        inf if lower == inf else upper,
        hypotheses=0,
        instances=0,
        gamma=model.gamma,
        offsets=problem.offsets,
        horizon=problem.horizon,
        list_size=model.list_size,
        lies=model.lies,
        budget=model.budget,
        own_model=model.is_own,
        family=frozenset(frozenset(map(as_in_class.get, labels)) for labels in model.family) if model.family else None,
    )
    return replace(claim, hypotheses=len(H), instances=len(H.instances)) if isinstance(H, HypothesisClass) else claim


def name_of(problem: Problem[Any]) -> str:
    """Name the game: its model, with every parameter that changes the value."""
    return claim_of(problem).game
