"""The states of a game in which the learner sees each move, and one state for all that a symmetry makes alike."""

import numpy as np

from dimsolve.quantities.randomized.game import Costs, StreamGame
from dimsolve.support.bitsets import from_flags, to_flags
from dimsolve.support.limits import Timer

_PATIENCE = 300  # states, before symmetry is worth looking for
_MOST_IMAGES = 5040
_MOST_ENTRIES = 2_000_000


def advanced(game: StreamGame, costs: Costs, move: Costs) -> tuple[int, Costs]:
    """Return the best hypothesis's loss in a round, if that counts, and the next state: empty if nobody is left."""
    found: dict[int, int] = {}
    for before, live in costs:
        for added, paying in move:
            both = live & paying
            if both and before + added <= game.most_cost:
                found[before + added] = found.get(before + added, 0) | both
    least = min(found) if game.regret else 0
    return least, tuple(sorted([(cost - least, live) for cost, live in found.items()]))


class Representatives:
    """Maps a state to an image under the class's symmetries, the same for most states that are alike.

    It lists the group, or as much of it as is cheap, and moves to the image of the highest score until none is higher.
    """

    def __init__(self, game: StreamGame) -> None:
        self.game = game
        self.asked = 0
        self.images = np.zeros((0, game.size), np.intp)  # a row for each permutation; the first is the identity
        self.scores = np.zeros((game.size, 0))  # by hypothesis and permutation

    def __call__(self, costs: Costs, timer: Timer) -> Costs:
        self.asked += 1
        if self.asked == _PATIENCE:
            self._list_group(timer)
        if len(self.images) < 2:
            return costs
        ranks = np.zeros(self.game.size)  # 0 for a dead hypothesis, and highest for those of the lowest cost
        for rank, (_, live) in enumerate(reversed(costs), 1):
            ranks[to_flags(live, self.game.size)] = rank
        while True:
            live_rows = np.flatnonzero(ranks)
            best = (ranks[live_rows] @ self.scores[live_rows]).argmax()
            if best == 0:
                return tuple((cost, from_flags(ranks == len(costs) - i)) for i, (cost, _) in enumerate(costs))
            ranks[self.images[best]] = ranks.copy()

    def _list_group(self, timer: Timer) -> None:
        from dimsolve.quantities.randomized.arrays import Arrays, fits_a_search

        if not fits_a_search(self.game):
            return
        generators = [symmetry.hypotheses for symmetry in Arrays(self.game, True, timer).symmetries(timer)]
        most = min(_MOST_IMAGES, _MOST_ENTRIES // self.game.size)
        images = [np.arange(self.game.size)]
        seen = {images[0].tobytes()}
        for image in images:  # the list grows as it is read
            timer.check()
            for generator in generators:
                if len(images) >= most:
                    break
                product = generator[image]
                if product.tobytes() not in seen:
                    seen.add(product.tobytes())
                    images.append(product)
        # Whole numbers, so that their sums in floats are exact and the climb ends.
        weights = np.sort(np.random.default_rng(0).integers(1 << 30, size=self.game.size)).astype(float)
        self.images = np.array(images)
        self.scores = np.ascontiguousarray(weights[self.images].T)
