"""The cells of a sweep. A *row* is one class: the points that differ only in the quantities' parameters share it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from dimsolve.checker.checker import family_text
from dimsolve.classes.formats.json_values import value_to_json
from dimsolve.classes.hypothesis_class import Family
from dimsolve.games.models.arguments import Arguments
from dimsolve.quantities.dimension import with_details
from dimsolve.quantities.names import Named, Names, one_or_several, usual_quantities
from dimsolve.quantities.quantity import Quantity, refuse_unused
from dimsolve.quantities.result import DIMENSION
from dimsolve.support.errors import InputError, naming, whole_number
from dimsolve.support.output import printable
from dimsolve.support.run_log import Record
from dimsolve.workbench.condition import refuse_parameters_of_a_class
from dimsolve.workbench.headings import Heading, heading_of

GridPoint = dict[str, Any]

# The parameters that a sweep passes to every quantity that takes them. Each may be a keyword or an axis.
RUN_PARAMETERS = ("gamma", "list_size", "lies", "horizon")


class CellTask(NamedTuple):
    """One value to compute. `key` is its task in a run log. The horizon is kept apart, as logs and files have it."""

    key: Record
    quantity: Quantity
    horizon: int | None

    @property
    def name(self) -> str:
        return repr(self.key)


class SweepRow(NamedTuple):
    arguments: GridPoint
    cells: dict[str, CellTask]  # by name. Points may share one: Ldim, say, in a sweep over gamma


class SweepPlan(NamedTuple):
    """`columns` has the name and the heading of each, and `places` the point, the row, the column and the task of each
    cell in turn.
    """

    columns: dict[str, Heading]
    rows: dict[str, SweepRow]
    places: list[tuple[GridPoint, str, str, CellTask]]


class NameInGrid:
    """A quantity's name in a sweep. Its arguments may be `words` of the grid, as in Near(k)."""

    def __init__(self, given: Named, names: Names, axes: Iterable[str]) -> None:
        self._names = names
        self.written = names.as_text(given)
        self.words = sorted(names.words_in(self.written).intersection(axes))
        self.text = self.written if self.words else str(names.read(self.written))
        self._read: dict[str, Quantity] = {}

    def at(self, point: Mapping[str, Any]) -> Quantity:
        """Return the quantity that the name stands for at a point of the grid."""
        values = {word: point[word] for word in self.words}
        key = str(Arguments(tuple(values.values())))
        if key not in self._read:
            self._read[key] = self._names.read(self.written, values)
            refuse_parameters_of_a_class(self._read[key])
        return self._read[key]


def read_names(models: Named | Iterable[Named], axes: Iterable[str], names: Names) -> list[NameInGrid]:
    """Read the names of a sweep's quantities. Its plan merges those that print alike."""
    return [NameInGrid(model, names, axes) for model in one_or_several(models)]


class SweepColumn(NamedTuple):
    """A name and, for `quantities=`, the entry of the list that is computed of its game."""

    named: NameInGrid
    of_game: Quantity | None

    def at(self, point: GridPoint) -> Quantity:
        quantity = self.named.at(point)
        return quantity if self.of_game is None else self.of_game.read(Arguments((quantity,)))

    @property
    def title(self) -> str:
        return self.titled(self.named.text)

    def titled(self, name: str) -> str:
        return name if self.of_game is None else f"{self.of_game.name}({name})"


@dataclass(frozen=True)
class SweepRequest:
    """What a sweep was asked. `own` names the axes that go to the source, and `fixed` has the `RUN_PARAMETERS`.

    `needed` are the quantities that its computed columns and its claim name.
    """

    axes: dict[str, list[Any]]
    own: list[str]
    fixed: GridPoint
    family: str | Family | None
    chosen: list[NameInGrid] | None
    kinds: list[str]
    needed: list[NameInGrid]
    is_logged: bool

    @property
    def swept(self) -> list[str]:
        """The `RUN_PARAMETERS` among the axes."""
        return [name for name in self.axes if name in RUN_PARAMETERS and name not in self.own]

    def names(self, traits: Iterable[str]) -> list[NameInGrid]:
        """Return the user's names, or the models that fit once a class with these traits has been seen."""
        if self.chosen is not None:
            return self.chosen
        if self.needed and self.kinds == [DIMENSION]:
            return []
        known = {"multi_label": False, "family": self.family, **self.fixed}
        return read_names(usual_quantities(**known | dict.fromkeys([*self.swept, *traits], True)), (), Names())

    def plan(self, names: Sequence[NameInGrid]) -> SweepPlan:
        """List the cells of the table, and refuse a quantity that no class could have."""
        kinds = [None if kind == DIMENSION else Names().listed(kind) for kind in self.kinds]
        columns = [SweepColumn(name, kind) for kind in kinds for name in names]
        columns += [SweepColumn(name, None) for name in self.needed]
        first = {name: values[0] for name, values in self.axes.items()}
        self._check_parameters(columns, first)
        by_title = {column.title: column for column in columns}
        # Every spelling must fit each point: Ldim(lies=0) has the title of Ldim, but cannot take the grid's lies.
        spellings = {(column.title, column.named.written): column for column in columns}
        plan = SweepPlan({title: self._heading(column, first) for title, column in by_title.items()}, {}, [])
        for positions in product(*(range(len(values)) for values in self.axes.values())):
            places = dict(zip(self.axes, positions, strict=True))
            point = {name: self.axes[name][place] for name, place in places.items()}
            keys = {name: logged_value(name, point[name]) if self.is_logged else places[name] for name in self.own}
            row = plan.rows.setdefault(repr(keys), SweepRow({name: point[name] for name in self.own}, {}))
            tasks = {title: self._task(column, point, keys) for (title, _), column in spellings.items()}
            for title, cell in tasks.items():
                plan.places.append((point, repr(keys), title, row.cells.setdefault(cell.name, cell)))
        return plan

    def _task(self, column: SweepColumn, point: GridPoint, keys: Record) -> CellTask:
        parameters = self.fixed | {name: point[name] for name in self.swept}
        quantity = column.at(point).fitted(**parameters)
        quantity.check_parameters()
        horizon = quantity.parameters.get("horizon", parameters["horizon"])
        horizon = None if horizon is None else whole_number(horizon, "horizon")
        quantity = quantity.without("horizon")
        key = {"parameters": keys, "model": str(quantity.subject), "horizon": horizon}
        if quantity.kind != DIMENSION:
            key["quantity"] = quantity.kind
        return CellTask(key, quantity, horizon)

    def _heading(self, column: SweepColumn, point: GridPoint) -> Heading:
        """Name a column, with each parameter that is neither in its name nor an axis."""
        named = column.named.at(point)
        given = named.fitted(**self.fixed).parameters
        details = {name: given.get(name) or None for name in RUN_PARAMETERS}
        details |= {name: given.get(name) for name in ("gamma", "horizon")}  # for these, 0 is worth saying
        if named.model is not None and named.model.lies and not column.named.words:
            details["lies"] = named.model.lies
        if "family" in named.takes:
            details["family"] = self._family_text()
        shown = {name: value for name, value in details.items() if value is not None and name not in named.parameters}
        texts = tuple(f"{name} {value}" for name, value in shown.items())
        in_full = column.titled(with_details(column.named.text, "; ".join(texts)))
        return heading_of(column.at(point), column.title, in_full, texts)

    def _family_text(self) -> str:
        if self.family is None:
            return "of the class"
        return printable(self.family) if isinstance(self.family, str) else family_text(self.family)

    def _check_parameters(self, columns: Sequence[SweepColumn], point: GridPoint) -> None:
        if not columns:
            raise InputError("a sweep needs at least one model")
        for name in self.swept:
            if self.fixed[name] is not None:
                raise InputError(f"{name} is given twice, in the grid and as an option")
        in_names = {word for column in columns for word in column.named.words}
        given = self.fixed | {name: True for name in self.swept if name not in in_names} | {"family": self.family}
        del given["horizon"]  # a quantity without one is the same in every row
        refuse_unused([column.at(point) for column in columns], given)


def logged_value(name: str, value: Any) -> Any:
    """Write the value of a parameter as a run log holds it."""
    if isinstance(value, list):
        return [logged_value(name, item) for item in value]
    with naming(f"the parameter {name} cannot go in a run log"):
        return value_to_json(frozenset(value) if isinstance(value, set) else value)
