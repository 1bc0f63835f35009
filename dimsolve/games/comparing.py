"""Inequalities between dimensions, read from their menus. The games must have one menu, on the same cells."""

from typing import NamedTuple

from dimsolve.games.game import Game
from dimsolve.games.menus import answers
from dimsolve.support.bitsets import union
from dimsolve.support.limits import Timer


class Effect(NamedTuple):
    """What replies at one instance do to its cells."""

    kept: tuple[int, ...]  # kept[i]: the cells that survive with at most i lies
    charged: tuple[int, ...]  # charged[i]: those that are charged more than i times


def effects(game: Game, timer: Timer) -> list[list[Effect]]:
    """List for each prediction the effects of the replies that answer it."""
    replies = game.menu(0).replies(timer)
    found = []
    for reply in replies:
        kept = []
        for most in range(game.facts.lies + 1):
            needing_more = union(cells for cost, cells in reply.costs if cost.lies > most)
            kept.append(reply.survivors & ~needing_more)
        found.append(Effect(tuple(kept), (reply.charged,)))
    return [[found[r] for r in group] for group in answers(replies, len(game.menu(0).predictions))]


def can_imitate(harder: list[list[Effect]], easier: list[list[Effect]], timer: Timer, revealed: bool = False) -> bool:
    """Tell whether an adversary can carry any tree of the easier game over, so that the harder's value is never lower.

    It takes each prediction for one of the easier game, and gives a reply that keeps and charges no less than the
    tree's. With `revealed`, this holds only for trees in which every round is a mistake for the witness.
    """

    def is_as_good(ours: Effect, theirs: Effect) -> bool:
        timer.check()
        if len(ours.kept) < len(theirs.kept):
            return False
        relevant = theirs.charged[0] if revealed else -1  # all bits
        pairs = [*zip(ours.kept, theirs.kept, strict=False), (*ours.charged, *theirs.charged)]
        return not any(their_cells & relevant & ~our_cells for our_cells, their_cells in pairs)

    def matches(our_replies: list[Effect], their_replies: list[Effect]) -> bool:
        return all(any(is_as_good(ours, theirs) for ours in our_replies) for theirs in their_replies)

    return all(any(matches(our_replies, their_replies) for their_replies in easier) for our_replies in harder)
