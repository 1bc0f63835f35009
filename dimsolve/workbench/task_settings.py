"""How a task of a sweep, a hunt or a core computes one value."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

from dimsolve.engines.choice import make_settings
from dimsolve.quantities.quantity import Options, Quantity
from dimsolve.quantities.result import Result
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import Timer, check_memory_limit, check_time_limit
from dimsolve.support.stopping import last_limit


@dataclass(frozen=True)
class TaskSettings:
    """The engine and the limits for each value. Run logs hold these fields. A task has one thread."""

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
        """Return the settings for the few values that are still computed after Ctrl-C."""
        return replace(self, time_limit=last_limit(self.time_limit))

    def differs_from(self, logged: Mapping[str, Any]) -> bool:
        """Say whether a logged result had other limits or another engine. Only then is a stopped one tried again."""
        return any(logged.get(name) != value for name, value in vars(self).items())

    def solve(self, H: Any, quantity: Quantity) -> Result:
        options = Options(self.engine, self.memory_limit, threads=1).only_for(quantity)
        return quantity.solve(quantity.as_class(H), options, Timer(self.time_limit))

    def solve_each(self, H: Any, quantities: Mapping[Quantity, Quantity]) -> dict[str, Result]:
        """Solve each posed quantity, under the name that it was given. One that is stopped or refused is left out."""
        results = {}
        for named, posed in quantities.items():
            with suppress(InputError, LimitReached):
                results[str(named)] = self.solve(H, posed)
        return results
