"""An optimal plan as a tree of cases that a person can read, in which cases that a symmetry makes alike are one.

A plan need not treat such cases alike. So the tree is that of another strategy: draw a symmetry of the game uniformly,
and play the plan under it. That one is optimal too, as any mixture of optimal strategies is.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from dimsolve.drawing.chances import Case, Decision, Drawn, Heard, MixedStrategy
from dimsolve.drawing.pictures import TooLarge
from dimsolve.encodings.solvers.automorphisms import Permutation
from dimsolve.games.players import ADVERSARY
from dimsolve.games.stream_table import StreamMove
from dimsolve.quantities.randomized.arrays import Arrays
from dimsolve.quantities.randomized.game import CostArray, StreamGame
from dimsolve.quantities.randomized.groups import Group, inverse
from dimsolve.quantities.randomized.plans import AdversaryPlan, LearnerPlan, Turn
from dimsolve.support.fractions import Value, as_fraction, simplest
from dimsolve.support.limits import Timer

_MOST_PLAYS = 300_000
_MOST_PLAY_POINTS = 50_000_000  # of the symmetries that the plays hold


class _Play(NamedTuple):
    """One of the plays that a case stands for. `symmetry` takes its rounds to those of the case."""

    state: Hashable  # of the plan
    symmetry: Permutation
    weight: Fraction


class _Place(NamedTuple):
    """A case: its plays, the symmetries that leave its rounds as they are, and the cost so far of each hypothesis.

    In a tree that lists all cases, it is shown under the symmetry `view`.
    """

    plays: Sequence[_Play]
    group: Group
    costs: CostArray
    view: Permutation
    depth: int


def readable(
    game: StreamGame,
    plan: Any,
    player: str,
    name: str,
    bound: Value,
    horizon: int | None,
    merged: bool,
    timer: Timer,
) -> MixedStrategy:
    """Return the strategy of one player, whose cases are worked out as they are asked for."""
    tree = (_AdversaryTree if player == ADVERSARY else _LearnerTree)(game, plan, horizon, merged, timer)
    notes = []
    if len(game.columns) < len(game.H.instances):
        notes.append("Of instances with equal columns, the first stands for all.")
    if player != ADVERSARY and not game.regret:
        notes.append("At an instance that is not listed, it predicts what it knows to be right, and ignores the round.")
    if player != ADVERSARY and game.regret and game.model.any_set and game.model.shows_set:
        notes.append("It takes a set that is not listed for one of its labels.")
    first = Case(None, 1, partial(tree.cases_after, tree.start))
    return MixedStrategy(player, name, bound, first, game.model, game.H, game.regret, notes)


class _Tree(ABC):
    """What the two players' trees share. A subclass says on which points the symmetries act."""

    def __init__(self, game: StreamGame, plan: Any, horizon: int | None, merged: bool, timer: Timer) -> None:
        self.game = game
        self.plan = plan
        self.horizon = horizon
        self.merged = merged
        self.timer = timer
        # Whether the feedback alone tells the learner's history, without its own predictions.
        says_the_same = all(len(set(move.feedbacks)) == 1 for table in game.tables for move in table.moves)
        self.arrays = Arrays(game, says_the_same and (game.is_open or not game.model.lies), timer)
        group = self._group()
        no_costs = np.zeros(game.size, np.int64)
        self.start = _Place([_Play(plan.start, group.identity, Fraction(1))], group, no_costs, group.identity, 0)
        self._room = min(_MOST_PLAYS, _MOST_PLAY_POINTS // max(1, group.size))

    @abstractmethod
    def _group(self) -> Group:
        """Return the symmetries of the game."""

    @abstractmethod
    def cases_after(self, place: _Place) -> list[Case]:
        """Return the cases of the next round."""

    def _moved(self, play: _Play, group: Group, point: int, state: Hashable, weight: Fraction) -> tuple[int, _Play]:
        """Return the point that stands for one of the case's, and the play turned so that it goes there."""
        self.timer.check()
        self._room -= 1
        if self._room < 0:
            raise TooLarge("the strategy has too many plays to go through")
        first = group.first_of(point)
        return first, _Play(state, group.orbit(first)[point][play.symmetry], weight)

    def _views(self, group: Group, first: int, view: Permutation) -> list[tuple[int, Permutation]]:
        """List how an orbit is shown, as one case or as each of its own: the number that are alike, and the view."""
        orbit = group.orbit(first)
        if self.merged:
            return [(len(orbit), view)]
        return sorted(((1, view[inverse(way_back)]) for way_back in orbit.values()), key=lambda pair: pair[1][first])

    def _move(self, number: int) -> tuple[Hashable, StreamMove]:
        """Return the instance of a move, and the move."""
        x, m = self.arrays.place(number)
        column = self.game.columns[x]
        return self.game.H.instances[column.instance], column.table.moves[m]


class _AdversaryTree(_Tree):
    """The points are the moves, and then the hypotheses."""

    plan: AdversaryPlan

    def _group(self) -> Group:
        count = self.game.move_count
        self._steps = cache(lambda state: self.plan.steps(state, self.timer))
        symmetries = self.arrays.symmetries(self.timer)
        generators = (np.concatenate([symmetry.moves, count + symmetry.hypotheses]) for symmetry in symmetries)
        return Group(count + self.game.size, generators, self.timer)

    def cases_after(self, place: _Place) -> list[Case]:
        by_move: dict[int, list[_Play]] = defaultdict(list)
        for play in place.plays:
            steps = self._steps(play.state)
            total = sum(step.weight for step in steps)
            for step in steps:
                point = int(play.symmetry[self.arrays.first_move[step.x] + step.move])
                weight = play.weight * as_fraction(step.weight / total)
                if weight:
                    first, moved = self._moved(play, place.group, point, step.after, weight)
                    by_move[first].append(moved)
        reached = sum(play.weight for play in place.plays)
        cases = []
        for move, plays in sorted(by_move.items()):
            chance = sum((play.weight for play in plays), Fraction(0)) / reached
            costs = place.costs + self.arrays.costs[move]
            later = _Place(plays, place.group.fixing(move), costs, place.view, place.depth + 1)
            ends = not any(self._steps(play.state) for play in plays)
            views = self._views(place.group, move, place.view)
            for alike, view in views:
                x, shown = self._move(int(view[move]))
                best = self._best(costs, view) if ends else None
                drawn = Drawn(chance / len(views), (x, shown.truth, shown.shown), best)
                cases.append(Case(drawn, alike, partial(self.cases_after, later._replace(view=view))))
        ended = sum((play.weight for play in place.plays if not self._steps(play.state)), Fraction(0))
        if ended and (cases or not place.depth):
            cases.append(Case(Drawn(ended / reached, None, self._best(place.costs, place.view)), 1, list))
        return cases

    def _best(self, costs: CostArray, view: Permutation) -> tuple[list[Hashable], Value]:
        """Return the best hypotheses, and their loss or their lies."""
        game, count = self.game, self.game.move_count
        least = int(costs.min())
        rows = game.rows[np.sort(view[count + np.flatnonzero(costs == least)] - count)]
        cost = simplest(Fraction(least, game.denominator)) if game.regret else least
        return [game.H.names[h] for h in rows.tolist()], cost


class _LearnerTree(_Tree):
    """The points are the instances, then the actions, and then the edges."""

    plan: LearnerPlan

    def _group(self) -> Group:
        arrays = self.arrays
        self._actions = len(self.game.columns)
        self._edges = self._actions + len(arrays.action_at)
        self._turn = cache(lambda state, x: self.plan.turn(state, x, self.timer))
        moves, predictions = arrays.pairs
        self._pairs: dict[int, list[tuple[int, int]]] = defaultdict(list)  # of a move and a prediction, by their edge
        for move, p in zip(moves.tolist(), predictions.tolist(), strict=True):
            self._pairs[int(arrays.edge[move, p])].append((move, p))
        self._edges_at = [np.flatnonzero(arrays.edge_at == x) for x in range(self._actions)]
        has_moves = np.array([len(edges) > 0 for edges in self._edges_at])
        generators = []
        for symmetry in arrays.symmetries(self.timer):
            # Nothing ties the actions of an instance without moves together, so those stay where they are.
            actions = np.where(has_moves[arrays.action_at], symmetry.actions, np.arange(len(arrays.action_at)))
            instances = arrays.action_at[actions[arrays.first_action[:-1]]]
            generators.append(np.concatenate([instances, self._actions + actions, self._edges + symmetry.edges]))
        return Group(self._edges + len(arrays.edge_at), generators, self.timer)

    def cases_after(self, place: _Place) -> list[Case]:
        return list(self._decisions(place, None, 1))

    def _decisions(self, place: _Place, heard: Heard | None, alike: int) -> Iterator[Case]:
        """Yield what the learner does at each instance, after a history that ends in what it `heard`."""
        if place.depth == self.horizon:
            return
        for x in range(self._actions):
            if place.group.first_of(x) != x or not self._possible_edges(place.costs, x):
                continue
            if self._is_idle(place.plays[0], x, place.costs):
                continue
            members = place.group.orbit(x)
            plays = [
                self._moved(play, place.group, y, play.state, play.weight)[1] for play in place.plays for y in members
            ]
            asked = place._replace(plays=plays, group=place.group.fixing(x))
            chances = self._chances(asked, x)
            for instances, view in self._views(place.group, x, place.view):
                column = self.game.columns[view[x]]
                first = self._actions + self.arrays.first_action[view[x]]
                shown = sorted((view[action] - first, chance) for action, chance in chances.items())
                named = {column.table.predictions[p]: chance for p, chance in shown}
                decision = Decision(heard, self.game.H.instances[column.instance], named)
                yield Case(decision, alike * instances, partial(self._cases_at, asked._replace(view=view), x))

    def _cases_at(self, asked: _Place, x: int) -> Iterator[Case]:
        """Yield the decisions that follow a round at an instance."""
        if asked.depth + 1 == self.horizon:
            return
        by_edge: dict[int, list[_Play]] = defaultdict(list)
        for play in asked.plays:
            for edge, state, chance in self._sequels(play, x, asked.costs):
                if state is not None:
                    first, moved = self._moved(play, asked.group, self._edges + edge, state, play.weight * chance)
                    by_edge[first].append(moved)
        for point, plays in sorted(by_edge.items()):
            costs = asked.costs + self.arrays.edge_costs[point - self._edges]
            later = _Place(plays, asked.group.fixing(point), costs, asked.view, asked.depth + 1)
            for alike, view in self._views(asked.group, point, asked.view):
                heard = self._heard(int(view[point]) - self._edges)
                yield from self._decisions(later._replace(view=view), heard, alike)

    def _possible_edges(self, costs: CostArray, x: int) -> list[int]:
        edges = self._edges_at[x]
        is_explained = (costs + self.arrays.edge_costs[edges]).min(axis=1) <= self.game.most_cost
        possible: list[int] = edges[is_explained].tolist()
        return possible

    def _turn_of(self, play: _Play, x: int) -> tuple[Turn, int, Permutation]:
        """Return the plan's turn in a play where the case has the instance x, the play's instance, and the way back."""
        back = inverse(play.symmetry)
        return self._turn(play.state, int(back[x])), int(back[x]), back

    def _sequels(self, play: _Play, x: int, costs: CostArray) -> Iterator[tuple[int, Hashable, Fraction]]:
        """Yield each edge of the case that a play may take, the plan's next state, and the learner's share in that."""
        turn, own_x, back = self._turn_of(play, x)
        total = sum(turn.weights.values())
        for edge in self._possible_edges(costs, x):
            move, p = self._pairs[int(back[self._edges + edge]) - self._edges][0]
            m = int(move - self.arrays.first_move[own_x])
            if self.arrays.blind:
                yield edge, turn.after(next(iter(turn.weights)), m), Fraction(1)
            elif turn.weights.get(p):
                yield edge, turn.after(p, m), as_fraction(turn.weights[p] / total)

    def _is_idle(self, play: _Play, x: int, costs: CostArray) -> bool:
        """Say whether the plan ignores a round. That depends only on what symmetries keep, so one play shows it."""
        return any(state == play.state for _, state, _ in self._sequels(play, x, costs))

    def _chances(self, asked: _Place, x: int) -> dict[int, Fraction]:
        """Return the chance of each action. Those that a symmetry of the case exchanges share theirs evenly."""
        group = asked.group
        by_orbit: dict[int, Fraction] = defaultdict(Fraction)
        for play in asked.plays:
            self.timer.check()
            turn, own_x, _ = self._turn_of(play, x)
            total = sum(turn.weights.values())
            for p, weight in turn.weights.items():
                action = int(play.symmetry[self._actions + self.arrays.first_action[own_x] + p])
                by_orbit[group.first_of(action)] += play.weight * as_fraction(weight / total)
        reached = sum(by_orbit.values())
        orbits = ((group.orbit(first), weight) for first, weight in by_orbit.items() if weight)
        return {action: weight / reached / len(orbit) for orbit, weight in orbits for action in orbit}

    def _heard(self, edge: int) -> Heard:
        move, p = self._pairs[edge][0]
        x, m = self.arrays.place(move)
        table = self.game.columns[x].table
        feedback = table.moves[m].feedbacks[p]
        if self.arrays.blind:
            return Heard(None, feedback, None)
        mistakes = {bool(self.arrays.wrong[pair]) for pair in self._pairs[edge]}
        return Heard(table.predictions[p], feedback, mistakes.pop() if len(mistakes) == 1 else None)
