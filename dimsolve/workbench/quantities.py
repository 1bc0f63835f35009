"""What a sweep tabulates and a condition names: the models, VC, and a class's sizes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, Self

from dimsolve.dimensions.vc import VCResult, vc_dimension
from dimsolve.models.base import BoundModel
from dimsolve.models.built_in import MODELS, find_model
from dimsolve.solving.result import Result
from dimsolve.solving.solver import make_settings, solve_dimension
from dimsolve.support.errors import InputError
from dimsolve.support.limits import check_time_limit

SIZES = ("hypotheses", "instances", "labels")


class Quantity(NamedTuple):
    name: str
    gamma: Fraction | None = None

    def __str__(self) -> str:
        return self.name if self.gamma is None else f"{self.name}({self.gamma})"


def dimension_name(name: object) -> str:
    try:
        return "VC" if str(name).lower() == "vc" else find_model(name).name
    except InputError:
        raise InputError(f"unknown model {name!r}; the models are {', '.join(MODELS)} and VC") from None


def dimension_names(models: str | Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(dimension_name, [models] if isinstance(models, str) else models)))


def models_among(names: Iterable[str]) -> list[BoundModel]:
    return [MODELS[name] for name in names if name in MODELS]


def takes(name: str, option: str) -> bool:
    return name in MODELS and option in MODELS[name].options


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

    def solve(self, H: Any, quantity: Quantity, horizon: int | None, family: Any = None) -> Result | VCResult:
        if quantity.name == "VC":
            return vc_dimension(H, time_limit=self.time_limit)
        return solve_dimension(
            H, quantity.name, family=family, gamma=quantity.gamma, horizon=horizon, threads=1, **vars(self)
        )
