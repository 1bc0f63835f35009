"""Inequalities between dimensions, read from their menus. The games must have one menu, on the same cells."""

from typing import NamedTuple

from dimsolve.games.game import Game
from dimsolve.games.menus import answers
from dimsolve.support.bitsets import union
from dimsolve.support.limits import Budget


class Effect(NamedTuple):
    """What replies at one instance do to its cells."""

    kept: tuple[int, ...]  # kept[i]: the cells that survive with at most i lies
    charged: tuple[int, ...]  # charged[i]: those that are charged more than i times


def effects(game: Game, budget: Budget) -> list[list[Effect]]:
    """For each prediction, the replies that answer it."""
    replies, found = game.menu(0).replies(budget), []
    for reply in replies:
        dearer = (union(cells for lies, cells in reply.lying if lies > i) for i in range(game.facts.lies + 1))
        found.append(Effect(tuple(reply.survivors & ~cells for cells in dearer), (reply.charged,)))
    return [[found[r] for r in group] for group in answers(replies, len(game.menu(0).predictions))]


def can_imitate(harder: list[list[Effect]], easier: list[list[Effect]], budget: Budget, revealed: bool = False) -> bool:
    """Whether an adversary can carry any tree of the easier game over, so that the harder's value is never lower.

    It takes each prediction for one of the easier game, and gives a reply that keeps and charges no less than the
    tree's. With `revealed`, this holds only for trees in which every round is a mistake for the witness.
    """

    def covers(ours: Effect, theirs: Effect) -> bool:
        budget.check()
        needed = theirs.charged[0] if revealed else -1
        pairs = [*zip(ours.kept, theirs.kept, strict=False), (*ours.charged, *theirs.charged)]
        return len(ours.kept) >= len(theirs.kept) and not any(b & needed & ~a for a, b in pairs)

    return all(any(all(any(covers(a, b) for a in ours) for b in theirs) for theirs in easier) for ours in harder)
