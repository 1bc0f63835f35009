"""What a sweep tabulates and a condition names: the models, VC, and a class's sizes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, Self

from dimsolve.dimensions.vc import VCResult, vc_dimension
from dimsolve.models.base import BoundModel
from dimsolve.models.built_in import MODELS, distinct_models, find_model
from dimsolve.models.model import Model
from dimsolve.models.problem import as_gamma, as_lies
from dimsolve.solving.result import Result
from dimsolve.solving.solver import make_settings, solve_dimension
from dimsolve.support.errors import whole_number
from dimsolve.support.limits import check_time_limit

SIZES = ("hypotheses", "instances", "labels")
PARAMETERS = ("gamma", "list_size", "lies")

# By name; VC is no model, and has None.
Models = Mapping[str, BoundModel | None]

BUILT_IN: Models = {**MODELS, "VC": None}


class Quantity(NamedTuple):
    name: str
    gamma: Fraction | None = None
    list_size: int | None = None
    lies: int | None = None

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
        return f"{self.name}({', '.join(given)})" if given else self.name


def named_models(models: str | Model | Iterable[str | Model]) -> Models:
    given = [models] if isinstance(models, str) or not isinstance(models, Iterable) else models
    found = [None if str(model).lower() == "vc" else find_model(model, " and VC") for model in given]
    distinct_models(filter(None, found))
    return {model.name if model else "VC": model for model in found}


def takes(model: BoundModel | None, option: str) -> bool:
    return model is not None and option in model.options


@dataclass(frozen=True)
class TaskSettings:
    """How a task computes one dimension. It has one thread, since the tasks fill the cores."""

    engine: str
    time_limit: float | None
    memory_limit: int

    @classmethod
    def checked(cls, engine: str, time_limit: float | None, memory_limit: int | None) -> Self:
        settings = make_settings(engine, memory_limit)
        # "auto" is left to each task, since a class given by a rule has other engines than a table.
        return cls(engine, check_time_limit(time_limit), settings.memory)

    def differs_from(self, logged: Mapping[str, Any]) -> bool:
        """What a limit stopped is tried again only with other limits or another engine."""
        return any(logged.get(name) != value for name, value in vars(self).items())

    def solve(
        self, H: Any, quantity: Quantity, models: Models, horizon: int | None, family: Any = None
    ) -> Result | VCResult:
        if (model := models[quantity.name]) is None:
            return vc_dimension(H, time_limit=self.time_limit)
        _, gamma, size, lies = quantity
        return solve_dimension(
            H, model, family=family, gamma=gamma, list_size=size, lies=lies, horizon=horizon, threads=1, **vars(self)
        )
