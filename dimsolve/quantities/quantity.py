"""`Quantity`, which is whatever can be asked of a class, and `Options`, which say how to compute it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

from dimsolve.classes.hypothesis_class import GivenByRule, as_class
from dimsolve.games.models.arguments import Arguments
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.feedback import Labels
from dimsolve.games.problem import misplaced
from dimsolve.quantities.inequalities import Bounds
from dimsolve.quantities.result import DIMENSION, Result
from dimsolve.support.errors import InputError, whole_number
from dimsolve.support.limits import Timer
from dimsolve.support.output import PathLike
from dimsolve.support.progress import Report

if TYPE_CHECKING:
    from dimsolve.checker.checker import Verdict
    from dimsolve.quantities.class_formulas import QuantityFormula, UnknownShape

# The options that only some quantities use. All of them take a memory limit, threads and progress.
SPECIAL_OPTIONS = ("engine", "block_depth", "without", "executor", "log")


class Options(NamedTuple):
    """How to compute a value. None of them changes it. `solve_dimension` says what each means."""

    engine: str = "auto"
    memory_limit: int | None = None
    threads: int | None = None
    progress: bool | Report = False
    block_depth: int | Literal["whole"] | None = None
    without: Iterable[str] = ()
    executor: Executor | None = None
    log: PathLike | None = None

    def unused_by(self, quantity: "Quantity") -> list[str]:
        """Return the options that are set, and that the quantity has no use for."""
        unused = [name for name in SPECIAL_OPTIONS if name not in quantity.uses and getattr(self, name)]
        if "engine" in unused and self.engine in ("auto", "search"):  # a quantity without engines has its own search
            unused.remove("engine")
        return unused

    def only_for(self, quantity: "Quantity") -> Self:
        """Return the options without those that are meant for other quantities."""
        unused = self.unused_by(quantity)
        return self._replace(**{name: self._field_defaults[name] for name in unused}) if unused else self


@dataclass(frozen=True)
class Quantity(ABC):
    """A number that a class has, such as a model's dimension or VC, with the parameters that it depends on.

    A subclass is a frozen dataclass. It needs `name`, `check` and `solve`, and the rest has safe defaults.
    Each of its parameters is a field, which is None until it is given, and is listed in `takes`.
    Any trait below may be overridden by a plain class attribute.
    """

    # What it is called.

    @property
    @abstractmethod
    def name(self) -> str:
        """The word that its name begins with, in any case."""

    @property
    def short_name(self) -> str | None:
        """Another word for it."""
        return None

    @property
    def letter(self) -> str | None:
        """If it is a value of another quantity's game, the letter for it in a table, with that game as a subscript."""
        return None

    @property
    def reserves_its_name(self) -> bool:
        """Whether a user's model of the same name gets "Own" in front. If not, the word then means the user's model."""
        return True

    @property
    def usage(self) -> str:
        """How a list of all quantities shows it."""
        return self.name

    @property
    def kind(self) -> str:
        """The `quantity` of its results and verdicts."""
        return DIMENSION

    def __str__(self) -> str:
        """Write the name with the parameters, as the parser reads it."""
        arguments = self._arguments()
        return f"{self.name}({arguments})" if arguments else self.name

    def _arguments(self) -> Arguments:
        given = self.parameters
        needed = tuple(given.pop(name) for name in self.needs if name in given)
        return Arguments(needed, tuple(given.items()))

    @property
    def file_word(self) -> str:
        """The name as a part of a file's name, as in MSdim-1-3."""
        return re.sub(r"\W+", "-", self._name_in_files()).strip("-")

    def _name_in_files(self) -> str:
        return str(self)

    # Its parameters.

    @property
    def takes(self) -> tuple[str, ...]:
        """The names of its parameters."""
        return ()

    @property
    def needs(self) -> Mapping[str, object]:
        """The parameters that must be given, each with an example. In a name they come first, without keywords."""
        return {}

    @property
    def parameters(self) -> dict[str, Any]:
        """The parameters that have been given."""
        values = {name: getattr(self, name) for name in self.takes}
        return {name: value for name, value in values.items() if value is not None}

    def checked(self, parameter: str, value: Any) -> Any:
        """Return a parameter's value in its one form, or refuse it. By default it is a whole number."""
        return whole_number(value, parameter)

    def read(self, arguments: Arguments) -> Self:
        """Return the quantity that this word stands for with these arguments."""
        if not arguments:
            return self
        given = dict(zip(self.needs, arguments.positional, strict=False)) | dict(arguments.named)
        if len(given) < len(arguments.positional) + len(arguments.named) or given.keys() - self.takes:
            allowed = ", ".join(f"{name}=" for name in self.takes)
            raise InputError(f"{self.name} has the wrong arguments; it takes {allowed or 'none'}")
        return self.with_parameters(**given)

    def with_parameters(self, **values: Any) -> Self:
        """Return it with more parameters. Refuse one that it does not take, or that its name gives another value."""
        changes = {}
        for name, value in values.items():
            if value is None:
                continue
            if name not in self.takes:
                raise misplaced(name, [self.name])
            changes[name] = self.checked(name, value)
            stated = self.parameters.get(name, changes[name])
            if stated != changes[name]:
                raise InputError(f"{name} is given twice: as {value!s:.60}, and as {stated!s:.60} in {self.name}(...)")
        return self._replaced(changes) if changes else self

    def fitted(self, **values: Any) -> Self:
        """Return it with those of a run's parameters that it takes."""
        return self.with_parameters(**{name: value for name, value in values.items() if name in self.takes})

    def without(self, parameter: str) -> Self:
        """Return it as if this parameter had not been given."""
        return self._replaced({parameter: None}) if parameter in self.takes else self

    def _replaced(self, changes: Mapping[str, Any]) -> Self:
        return replace(self, **changes)

    def check_parameters(self) -> None:
        """Refuse parameters with which no class has a value."""
        for name, example in self.needs.items():
            if name not in self.parameters:
                raise InputError(f"{self.name} needs {name}, as in {self.name}({example})")

    # Solving it.

    @property
    def uses(self) -> tuple[str, ...]:
        """Those of `SPECIAL_OPTIONS` that it heeds."""
        return ()

    @property
    def takes_rules(self) -> bool:
        """Whether it takes a class that is given by a rule. If not, `check` and `solve` get only tables."""
        return False

    def as_class(self, H: Any) -> Any:
        """Return a user's class in the form that `check` and `solve` take."""
        if not isinstance(H, GivenByRule):
            return as_class(H)
        if not self.takes_rules:
            raise InputError(f"{self.name} needs a table; if the class is small enough, use H.to_table()")
        return H

    @abstractmethod
    def check(self, H: Any) -> None:
        """Raise `InputError` if the class does not fit."""

    def check_options(self, H: Any, options: Options) -> None:
        """Raise `InputError` if the class cannot be solved with these options."""
        return None

    @abstractmethod
    def solve(self, H: Any, options: Options, timer: Timer) -> Result:
        """Return the value, or true bounds if a limit is hit. Refuse what `check` refuses.

        On Ctrl-C, leave the bounds so far with the interrupt, by `support.stopping.keeping`.
        """

    def solve_further(self, H: Any, earlier: Result | None, known: Bounds, options: Options, timer: Timer) -> Result:
        """Solve it again, with an earlier result on the class and with bounds that are known. It may ignore both."""
        return self.solve(H, options, timer)

    @property
    def is_side_figure(self) -> bool:
        """Whether `dimsolve solve` adds it to its table unasked, if it fits the class."""
        return False

    def is_at_most(self, other: Result) -> bool:
        """Say whether its value is known never to exceed that of another result on the same class."""
        return False

    # The game behind it, if there is one.

    @property
    def model(self) -> BoundModel | None:
        """The model whose game it is about."""
        return None

    @property
    def instead_of_a_tree(self) -> str | None:
        """What to tell a user who asks for its tree or its players, if it is no model's dimension."""
        return None

    @property
    def subject(self) -> "Quantity":
        """What its `kind` is a value of: LDknown for minimax_regret(LDknown), and otherwise itself."""
        return self

    @property
    def runs_own_code(self) -> bool:
        """Whether its model is a user's."""
        return self.model is not None and self.model.is_own

    def rules_read(self, model: BoundModel, cells: Sequence[Labels], timer: Timer) -> Iterator[object]:
        """Yield all that it reads of a user's model at one instance, on these cells. Run logs hold a digest of that."""
        return iter(())

    # Its certificates.

    @property
    def checker_file(self) -> str:
        """The file in dimsolve/checker/ that checks its certificates."""
        return "checker.py"

    def difference_from(self, verdict: "Verdict") -> str | None:
        """Say how a verdict is about something else, or return None. Parameters that were not given may be any."""
        model = self.subject.name
        if verdict.quantity != self.kind or (self.model is None and verdict.model != model):
            return f"model: the file is about {verdict.game}, not {self}"
        if self.model is None and self.subject is self and verdict.own_model:
            return f"model: the file is about a model of its own that has the name {self}"
        for name, value in self.parameters.items():
            if not self._is_stated(name, value, verdict):
                return f"{name}: the file is about {verdict.game}, not {self}"
        return None

    def _is_stated(self, parameter: str, value: Any, verdict: "Verdict") -> bool:
        return bool(getattr(verdict, parameter, None) == value)

    # What hunts may assume of it. They always assume that the order of hypotheses does not matter.

    @property
    def takes_sets(self) -> bool:
        """Whether a cell may hold several labels."""
        return False

    @property
    def ignores_instance_names(self) -> bool:
        """Whether exchanging two columns of the table keeps the value."""
        return self.model is None or not self.model.varies

    @property
    def ignores_label_names(self) -> bool:
        """Whether renaming the labels of one instance keeps the value."""
        return False

    @property
    def ignores_unused_cells(self) -> bool:
        """Whether the value stays if the table lists kinds of cell that no hypothesis has."""
        return False

    def formula(self, shape: "UnknownShape", timer: Timer) -> "QuantityFormula":
        """Return it as a formula over an unknown class, for hunts by SAT; or say why it has none."""
        raise InputError(f"{self} has no formula")


def refuse_unused(quantities: Sequence[Quantity], parameters: Mapping[str, Any]) -> None:
    """Refuse a parameter that is given to several quantities, and that none of them takes."""
    for name, value in parameters.items():
        if value is not None and not any(name in quantity.takes for quantity in quantities):
            raise misplaced(name, [quantity.name for quantity in quantities])
