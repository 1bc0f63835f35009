"""The one list of quantities. `solve_dimension`, commands, sweeps, hunts and cores take whatever is in it."""

from dimsolve.games.models.built_in import MODELS
from dimsolve.quantities.dimension import Dimension
from dimsolve.quantities.expected_mistakes import ExpectedMistakes
from dimsolve.quantities.minimax_regret import MinimaxRegret
from dimsolve.quantities.quantity import Quantity
from dimsolve.quantities.vc import VC

QUANTITIES: list[Quantity] = [
    *map(Dimension, MODELS.values()),
    VC(),
    ExpectedMistakes(),
    MinimaxRegret(),
]
