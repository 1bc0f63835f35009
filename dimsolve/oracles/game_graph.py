"""Every position that a person can reach against an optimal player, so that a page can play without a solver."""

from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, partial
from itertools import islice
from math import inf
from operator import attrgetter

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.drawing.page.data import Answer, GameGraph, Move, Spot
from dimsolve.drawing.page.document import Page, game_page, page_picture, tree_page
from dimsolve.drawing.pictures import Extent, unfold
from dimsolve.engines.choice import make_settings
from dimsolve.games.problem import Problem
from dimsolve.oracles.follower import Follower, Sequel
from dimsolve.oracles.policy import best_prediction
from dimsolve.oracles.table import TableOracle
from dimsolve.proofs.certificate import Certificate
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer

MOST_CELLS = 20_000
MOST_MOVES = 200_000
USUAL_SECONDS = 60.0

_NEEDS_A_TABLE = "A game needs the whole class as a table."
_ENDLESS_LEAD = 8  # in a game of infinite value, play stops once one target has lost this much more than another


class _TooManyMoves(Exception):
    pass


def playable_page(certificate: Certificate, extent: Extent, timer: Timer) -> Page:
    """Return the page of a certificate's tree, with the game on its class if that fits."""
    picture = page_picture(partial(unfold, certificate), extent)
    problem = certificate._problem
    if not isinstance(problem.H, HypothesisClass):
        return tree_page(picture, None, _NEEDS_A_TABLE)
    if certificate.subtable:
        return game_page(picture, problem, f"{_NEEDS_A_TABLE} This is only the part that the tree uses.")
    try:
        return game_page(picture, problem, game_graph(problem, timer))
    except LimitReached as limit:
        page = game_page(picture, problem, f"The {limit.reason} limit came before the two players were listed.")
        page.stopped = True
        return page


def game_graph(problem: Problem[HypothesisClass], timer: Timer) -> GameGraph | str:
    """Return both optimal players of a game, or a sentence that says why a page cannot hold them."""
    H = problem.H
    if problem.model.gamma is not None:
        return f"{problem.model.name} is played with distributions."
    if len(H) * len(H.instances) > MOST_CELLS:
        return f"The class has over {MOST_CELLS:,} cells."
    try:
        return _Lister(problem, timer).graph()
    except _TooManyMoves:
        return f"The two players need over {MOST_MOVES:,} moves."


class _Lister:
    """Positions that differ only by a loss that all targets share are one. A move says what it adds to that."""

    def __init__(self, problem: Problem[HypothesisClass], timer: Timer) -> None:
        self._timer = timer
        self._instances = problem.H.instances
        self._start = Follower.at_start(problem, TableOracle(problem, make_settings("auto", threads=1)), lambda: timer)
        self._replies = cache(self._start.replies)
        self._numbers: dict[Hashable, int] = {}
        self._followers: list[Follower] = []
        self._spots: list[Spot] = []
        self._moves = 0

    def graph(self) -> GameGraph:
        start = self._move(Sequel(None, None, self._start))
        for number, follower in self._reached(attrgetter("question"), 1):
            self._spots[number].question = self._question(follower, number)
        for number, follower in self._reached(attrgetter("answers"), len(self._instances)):
            self._spots[number].answers = self._answers(follower)
        return GameGraph(start.added, self._spots, self._start.keeps_offsets)

    def _reached(self, turn_at: Callable[[Spot], Sequence[Answer]], width: int) -> Iterator[tuple[int, Follower]]:
        """Yield each position of one player's game at which play goes on. Its moves are read once it is filled in.

        Each position that waits counts as `width` moves, so that a game which is too large is given up early.
        """
        queue = deque([] if self._spots[0].is_over else [0])
        seen = {0}
        while queue:
            if self._moves + width * len(queue) > MOST_MOVES:
                raise _TooManyMoves
            number = queue.popleft()
            yield number, self._followers[number]
            later = dict.fromkeys(move.after for answer in turn_at(self._spots[number]) for move in answer.moves)
            queue += (after for after in later if after not in seen and not self._spots[after].is_over)
            seen.update(later)

    def _question(self, follower: Follower, number: int) -> list[Answer]:
        """Return the adversary's instance and its reply to each prediction: its tree's, unless a slip allows more."""
        node = follower.tree()
        x, model = node.instance, follower.model.at(node.instance)
        found = []
        for p in islice(model.predictions(model.labels), MOST_MOVES + 1):
            sequels = self._sequels(follower, x, p)
            best = max(map(self._move, sequels), key=lambda move: move.added + self._spots[move.after].value)
            if best.added + self._spots[best.after].value <= self._spots[number].value:
                feedback = follower.model.told(node._edge_for(p).shown)
                best = self._move(next(sequel for sequel in sequels if sequel.feedback == feedback))
            found.append(Answer(x, p, [best]))
        return found

    def _answers(self, follower: Follower) -> list[Answer]:
        """Return the learner's prediction at each instance that can be asked, with every reply to it."""
        found = []
        for x in self._instances:
            p = best_prediction(follower, x)
            if sequels := self._sequels(follower, x, p):
                found.append(Answer(x, p, list(map(self._move, sequels))))
        return found

    def _sequels(self, follower: Follower, x: Hashable, prediction: Hashable) -> list[Sequel]:
        return follower.sequels_by(x, self._replies(x, prediction))

    def _move(self, sequel: Sequel) -> Move:
        self._timer.check()
        self._moves += 1
        if self._moves > MOST_MOVES:
            raise _TooManyMoves
        added, follower = sequel.follower.without_shared_loss()
        groups = tuple(sorted(follower.position.costs.items()))
        number = self._numbers.setdefault((groups, follower.rounds_left), len(self._spots))
        if number == len(self._spots):
            value = follower.value()
            highest = max(cost.harm(follower.model.budget) for cost, _ in groups)
            # Bad play may part the targets' losses without end. Once they are further apart than the value, it is lost.
            whole = self._spots[0].value if self._spots else value
            is_over = value == highest or highest > (whole if whole < inf else _ENDLESS_LEAD)
            self._followers.append(follower)
            self._spots.append(Spot(groups, value, is_over, follower.rounds_left))
            self._timer.report(f"listing the players: {len(self._spots):,} positions")
        return Move(sequel.feedback, sequel.is_mistake, added, number)
