"""The first state of a strategy, and those that follow from it, exactly as a checker makes them."""

from collections.abc import Iterator
from math import inf

from dimsolve.games.game import Game
from dimsolve.games.state import Position, State, top_offset
from dimsolve.support.fractions import Value
from dimsolve.support.limits import Timer


def first_state(game: Game, position: Position, target: Value, horizon: int | None) -> State | None:
    """Return the question whether a position reaches a target above its offsets; None if counting refutes it."""
    facts, bounds = game.facts, game.bounds
    if facts.settles and target - top_offset(position) > bounds.heaviest * game.instances:
        return None
    longest = game.longest(bounds.lives(position))
    if horizon is not None and horizon >= longest:
        horizon = None
    able = bounds.able(position, target, min(longest, inf if horizon is None else horizon))
    return bounds.open_state(able, target, horizon if facts.keeps_offsets else None)


def open_children(game: Game, state: State, x: int, timer: Timer) -> Iterator[tuple[int, State]]:
    """Yield each reply at x that counting leaves open, by its position in the menu, with the state after it."""
    timer.check()
    for number, reply in enumerate(game.menu(x).replies(timer)):
        if child := game.child(state, x, reply):
            yield number, child
