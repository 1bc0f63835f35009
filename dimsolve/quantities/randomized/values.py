"""What the values of a randomised learner share: each is a quantity of a model's game."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.games.models.arguments import Arguments
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.built_in import without_scale
from dimsolve.games.models.feedback import Labels
from dimsolve.games.problem import Problem
from dimsolve.quantities.dimension import Dimension, randomized_name
from dimsolve.quantities.quantity import Options, Quantity
from dimsolve.quantities.result import Result
from dimsolve.support.errors import InputError, whole_number
from dimsolve.support.limits import Timer

if TYPE_CHECKING:
    from dimsolve.checker.checker import Verdict

MAX_HORIZON = 1_000_000


@dataclass(frozen=True)
class RandomizedValue(Quantity):
    """`game` holds the model and every parameter. It is a blank until the name's arguments have been read."""

    game: Dimension = field(default=Dimension(BoundModel()))

    checker_file = "randomized_checker.py"

    @property
    @abstractmethod
    def is_regret(self) -> bool:
        """Whether the adversary may play any stream, and not only one that a hypothesis explains."""

    @property
    def usage(self) -> str:
        return f"{self.name}(MODEL, ROUNDS)"

    @property
    def kind(self) -> str:
        return self.name

    @property
    def model(self) -> BoundModel:
        return self.game.model

    @property
    def subject(self) -> Dimension:
        return self.game

    def __str__(self) -> str:
        return randomized_name(self.name, str(self.game.without("horizon")), self.game.horizon)

    def _name_in_files(self) -> str:
        return randomized_name(self.name, self.game.without("horizon").file_word, self.game.horizon)

    @property
    def takes(self) -> tuple[str, ...]:
        return tuple(name for name in self.game.takes if name != "offsets")

    @property
    def parameters(self) -> dict[str, Any]:
        return self.game.parameters

    def checked(self, parameter: str, value: Any) -> Any:
        if parameter == "horizon":
            return whole_number(value, "horizon", most=MAX_HORIZON)
        return self.game.checked(parameter, value)

    def _replaced(self, changes: Mapping[str, Any]) -> Self:
        return replace(self, game=replace(self.game, **changes))

    def read(self, arguments: Arguments) -> Self:
        """Read a model, and then perhaps the horizon."""
        match arguments:
            case ((Quantity() as game,), ()):
                return self.of(game)
            case ((Quantity() as game, horizon), ()) | ((Quantity() as game,), (("horizon", horizon),)):
                return self.of(game).with_parameters(horizon=horizon)
        raise InputError(f"{self.name} has the wrong arguments; write {self.name}(MODEL) or {self.usage}")

    def of(self, game: Quantity) -> Self:
        """Return this value of a model's game, or refuse a quantity that has no such value."""
        if not isinstance(game, Dimension):
            raise InputError(f"{game} is no game, so it has no {self.name}")
        plain = without_scale(game.model)
        if plain.name != game.model.name:
            raise InputError(f"{game.name} has a scale, not a game of its own; its rounds are those of {plain.name}")
        return replace(self, game=Dimension(game.model)).with_parameters(**game.parameters)

    def check_parameters(self) -> None:
        self.game.check_parameters()

    def problem(self, H: HypothesisClass) -> Problem[HypothesisClass]:
        """Return the game on this class, or refuse the class."""
        self.check_parameters()
        return self.game.problem(H)

    def check(self, H: HypothesisClass) -> None:
        self.problem(H)

    def solve(self, H: HypothesisClass, options: Options, timer: Timer) -> Result:
        from dimsolve.quantities.randomized.result import solve_game  # FLINT is slow to import

        return solve_game(self.kind, self.problem(H), self.is_regret, options, timer)

    def rules_read(self, model: BoundModel, cells: Sequence[Labels], timer: Timer) -> Iterator[object]:
        from dimsolve.games.stream_table import StreamTable, loss_scale, other_cells

        others = other_cells(model, any(len(cell) > 1 for cell in cells)) if self.is_regret else []
        table = StreamTable(model, cells, others, timer)
        yield table.signals
        yield from ((hex(move.wrong), move.lies) for move in table.moves)
        if loss_scale([table]):
            yield table.predictions, [move.losses for move in table.moves]

    def _is_stated(self, parameter: str, value: Any, verdict: "Verdict") -> bool:
        return self.game._is_stated(parameter, value, verdict)

    @property
    def takes_sets(self) -> bool:
        return self.game.takes_sets

    @property
    def ignores_label_names(self) -> bool:
        return self.game.ignores_label_names
