"""What a sweep tabulates and a condition names: the models, their randomised values, VC, and a class's sizes."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple, Self

from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.built_in import MODELS, distinct_models, find_model
from dimsolve.games.models.model import Model
from dimsolve.games.problem import as_gamma, as_lies
from dimsolve.quantities.randomized.result import RandomizedResult, title
from dimsolve.quantities.randomized.values import QUANTITIES, REGRET, check_model
from dimsolve.quantities.result import Result
from dimsolve.quantities.solver import make_settings, solve_dimension
from dimsolve.quantities.vc import VCResult, vc_dimension
from dimsolve.support.errors import InputError, LimitReached, whole_number
from dimsolve.support.limits import check_memory_limit, check_time_limit
from dimsolve.support.stopping import last_limit

SIZES = ("hypotheses", "instances", "labels")
PARAMETERS = ("gamma", "list_size", "lies")
DIMENSION = "dimension"
KINDS = (DIMENSION, *QUANTITIES)

# By name; VC is no model, and has None.
Models = Mapping[str, BoundModel | None]

Solved = Result | RandomizedResult | VCResult

BUILT_IN: Models = {**MODELS, "VC": None}


class Quantity(NamedTuple):
    """A randomised value may have a `horizon` of its own, in place of the run's."""

    name: str
    gamma: Fraction | None = None
    list_size: int | None = None
    lies: int | None = None
    kind: str = DIMENSION
    horizon: int | None = None

    @property
    def options(self) -> dict[str, Any]:
        return {option: value for option in PARAMETERS if (value := getattr(self, option)) is not None}

    def check(self, model: BoundModel | None, horizon: int | None) -> None:
        """Refuse a randomised value that no class has. `horizon` is the run's."""
        if self.kind == DIMENSION:
            return
        if model is None:
            raise InputError(f"{self.kind} is that of a model's game, and {self.name} has none")
        lying = replace(model, lies=self.lies) if self.lies else model
        check_model(lying, self.kind == REGRET, horizon if self.horizon is None else self.horizon)

    @classmethod
    def of(cls, name: str, model: BoundModel | None, given: Mapping[str, Any]) -> Self:
        """With those of the parameters that the model takes."""
        gamma, size, lies = (given.get(option) if takes(model, option) else None for option in PARAMETERS)
        size = None if size is None else whole_number(size, "list_size", 1)
        return cls(
            name, None if gamma is None else as_gamma(gamma), size, None if lies is None else as_lies(lies) or None
        )

    def __str__(self) -> str:
        given = [str(value) for value in (self.gamma, self.list_size) if value is not None]
        given += [f"lies={self.lies}"] * bool(self.lies)
        game = f"{self.name}({', '.join(given)})" if given else self.name
        return game if self.kind == DIMENSION else title(self.kind, game, self.horizon)


def named_models(models: str | Model | Iterable[str | Model]) -> Models:
    given = [models] if isinstance(models, str) or not isinstance(models, Iterable) else models
    found = [None if str(model).lower() == "vc" else find_model(model, " and VC") for model in given]
    distinct_models(filter(None, found))
    return {model.name if model else "VC": model for model in found}


def takes(model: BoundModel | None, option: str) -> bool:
    return model is not None and option in model.options


@dataclass(frozen=True)
class TaskSettings:
    """How a task computes one value. It has one thread, since the tasks fill the cores."""

    engine: str
    time_limit: float | None
    memory_limit: int

    @classmethod
    def checked(cls, engine: str, time_limit: float | None, memory_limit: int | None, processes: int = 1) -> Self:
        """Check the options. By default, so many `processes` share the machine's memory."""
        settings = make_settings(engine, check_memory_limit(memory_limit, processes))
        # "auto" is left to each task, since a class given by a rule has other engines than a table.
        return cls(engine, check_time_limit(time_limit), settings.memory)

    def after_interrupt(self) -> Self:
        return replace(self, time_limit=last_limit(self.time_limit))

    def differs_from(self, logged: Mapping[str, Any]) -> bool:
        """What a limit stopped is tried again only with other limits or another engine."""
        return any(logged.get(name) != value for name, value in vars(self).items())

    def solve(self, H: Any, quantity: Quantity, models: Models, horizon: int | None, family: Any = None) -> Solved:
        if (model := models[quantity.name]) is None:
            return vc_dimension(H, time_limit=self.time_limit, memory_limit=self.memory_limit, threads=1)
        game: dict[str, Any] = {"family": family, "horizon": horizon if quantity.horizon is None else quantity.horizon}
        if quantity.kind == DIMENSION:
            return solve_dimension(H, model, threads=1, **game, **quantity.options, **vars(self))
        limits = {"time_limit": self.time_limit, "memory_limit": self.memory_limit}
        return QUANTITIES[quantity.kind](H, model, **game, **quantity.options, **limits)

    def solve_each(
        self, H: Any, quantities: Iterable[Quantity], models: Models, horizon: int | None
    ) -> dict[str, Solved]:
        """By name, for a class that a condition was tried on. A value that is infinite or refused there is left out."""
        results = {}
        for quantity in quantities:
            with suppress(InputError, LimitReached):
                results[str(quantity)] = self.solve(H, quantity, models, horizon)
        return results
