"""The expected regret of the best randomised learner, on the worst of all streams of so many rounds."""

from dataclasses import dataclass

from dimsolve.quantities.randomized.values import RandomizedValue
from dimsolve.support.errors import InputError


@dataclass(frozen=True)
class MinimaxRegret(RandomizedValue):
    """Regret is the learner's mistakes, less the loss of the best hypothesis."""

    name = "minimax_regret"
    letter = "R"
    is_regret = True

    def check_parameters(self) -> None:
        if self.game.lies or self.model.lies:
            raise InputError(
                f"regret ranges over every stream, so {self.model.name} cannot have lies; ask for expected mistakes"
            )
        if self.game.horizon is None:
            raise InputError("minimax regret needs a horizon")
        super().check_parameters()
