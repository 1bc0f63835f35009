"""The cells of a sweep. A *row* is one class: the points that differ only in the solver's options share it."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from dimsolve.checker.checker import family_text, game_name
from dimsolve.classes.hypothesis_class import Family
from dimsolve.classes.io.json_file import value_to_json
from dimsolve.games.models.built_in import usual_models
from dimsolve.games.problem import as_gamma, check_options
from dimsolve.quantities.randomized.result import title
from dimsolve.support.errors import InputError, naming, whole_number
from dimsolve.support.output import printable
from dimsolve.support.run_log import Record
from dimsolve.workbench.quantities import DIMENSION, PARAMETERS, Models, Quantity, named_models, takes

Point = dict[str, Any]


class CellTask(NamedTuple):
    """One value to compute. `key` is its task in a run log."""

    key: Record
    quantity: Quantity
    horizon: int | None

    @property
    def name(self) -> str:
        return repr(self.key)


class Row(NamedTuple):
    arguments: Point
    cells: dict[str, CellTask]  # by name. Points may share one: Ldim, say, in a sweep over gamma


class Plan(NamedTuple):
    """`columns` has the name and the heading of each, and `places` the point, the row, the column and the task of each
    cell in turn.
    """

    columns: dict[str, str]
    rows: dict[str, Row]
    places: list[tuple[Point, str, str, CellTask]]


@dataclass(frozen=True)
class Grid:
    """What a sweep was asked. `own` names the axes that go to the source, and `fixed` has the solver's options."""

    axes: dict[str, list[Any]]
    own: list[str]
    fixed: Point
    family: str | Family | None
    chosen: Models | None
    kinds: list[str]
    is_logged: bool

    @property
    def swept(self) -> list[str]:
        """The solver's options among the axes."""
        return [name for name in self.axes if name not in self.own]

    def models(self, traits: Iterable[str]) -> Models:
        """Return the user's models, or those that fit once a class with these traits has been seen."""
        if self.chosen is not None:
            return self.chosen
        options = {"multi_label": False, "family": self.family, **self.fixed}
        return named_models(usual_models(**options | dict.fromkeys([*self.swept, *traits], True)))

    def plan(self, models: Models) -> Plan:
        self._check_options(models)
        columns = [Quantity(name, kind=kind) for kind in self.kinds for name in models]
        plan = Plan({str(column): self._heading(column, models) for column in columns}, {}, [])
        for choice in product(*map(enumerate, self.axes.values())):
            places, point = (dict(zip(self.axes, side, strict=True)) for side in zip(*choice, strict=True))
            keys = {name: logged_value(name, point[name]) if self.is_logged else places[name] for name in self.own}
            row = plan.rows.setdefault(repr(keys), Row({name: point[name] for name in self.own}, {}))
            options = self.fixed | {name: point[name] for name in self.swept}
            horizon = None if options["horizon"] is None else whole_number(options["horizon"], "horizon")
            for column in columns:
                plain = Quantity.of(column.name, models[column.name], options)
                quantity = plain._replace(kind=column.kind)
                quantity.check(models[column.name], horizon)
                key = {"parameters": keys, "model": str(plain), "horizon": horizon}
                cell = CellTask(key if column.kind == DIMENSION else key | {"quantity": column.kind}, quantity, horizon)
                plan.places.append((point, repr(keys), str(column), row.cells.setdefault(cell.name, cell)))
        return plan

    def _heading(self, column: Quantity, models: Models) -> str:
        """Name a column's game, with each parameter that has no column of its own."""
        if (model := models[column.name]) is None:
            return column.name
        given = {name: self.fixed[name] if takes(model, name) else None for name in PARAMETERS}
        game = game_name(
            column.name,
            gamma=None if given["gamma"] is None else as_gamma(given["gamma"]),
            list_size=given["list_size"],
            lies=given["lies"] or model.lies or None,
            horizon=self.fixed["horizon"],
            family=self._family_text() if takes(model, "family") else None,
        )
        return game if column.kind == DIMENSION else title(column.kind, game, None)

    def _family_text(self) -> str:
        if self.family is None:
            return "of the class"
        return printable(self.family) if isinstance(self.family, str) else family_text(self.family)

    def _check_options(self, models: Models) -> None:
        if not models:
            raise InputError("a sweep needs at least one model")
        for name in self.swept:
            if self.fixed[name] is not None:
                raise InputError(f"{name} is given twice, in the grid and as an option")
        given = {name: True if name in self.swept else self.fixed[name] for name in PARAMETERS}
        check_options([model for model in models.values() if model], family=self.family, **given)


def logged_value(name: str, value: Any) -> Any:
    """Write the value of a parameter as a run log holds it."""
    if isinstance(value, list):
        return [logged_value(name, item) for item in value]
    with naming(f"the parameter {name} cannot go in a run log"):
        return value_to_json(frozenset(value) if isinstance(value, set) else value)
