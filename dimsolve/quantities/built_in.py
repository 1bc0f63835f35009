"""The one list of quantities. `solve_dimension`, commands, sweeps, hunts and cores take whatever is in it."""

from dimsolve.games.models.built_in import MODELS
from dimsolve.quantities.combinatorial.best_order import BestOrder
from dimsolve.quantities.combinatorial.ds import DS
from dimsolve.quantities.combinatorial.eluder import Eluder
from dimsolve.quantities.combinatorial.graph import Graph
from dimsolve.quantities.combinatorial.hollow_star import HollowStar
from dimsolve.quantities.combinatorial.membership import Membership
from dimsolve.quantities.combinatorial.natarajan import Natarajan
from dimsolve.quantities.combinatorial.nctd import NCTD
from dimsolve.quantities.combinatorial.proper import Proper
from dimsolve.quantities.combinatorial.rtd import RTD
from dimsolve.quantities.combinatorial.self_directed import SelfDirected
from dimsolve.quantities.combinatorial.star import Star
from dimsolve.quantities.combinatorial.td import TD
from dimsolve.quantities.combinatorial.threshold import Threshold
from dimsolve.quantities.combinatorial.worst_order import WorstOrder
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
    *(Natarajan(), Graph(), DS(), Star(), HollowStar(), Threshold(), Eluder()),
    *(TD(), RTD(), NCTD()),
    *(SelfDirected(), BestOrder(), WorstOrder(), Proper(), Membership()),
]
