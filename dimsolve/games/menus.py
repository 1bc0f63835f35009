"""The rules of one round: the predictions worth making at an instance, and the replies to each.

A menu depends only on the cells that occur at the instance, its *palette*, so instances share menus. Its masks are
over positions in the palette, not over hypotheses.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from dimsolve.games.helly import largest_minimal_cover
from dimsolve.support.bitsets import members, union
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Budget

Shown = int | frozenset[int]

# Comparing all pairs of predictions stops paying for itself past this many.
_MOST_COMPARED = 400
_MOST_REPLIES = 4_000_000


class Reply(NamedTuple):
    shown: Shown  # a label or a set of labels
    survivors: int  # the cells that can give this reply
    charged: int  # the survivors for which the round is a mistake
    wrong: int  # the predictions that it answers, as a mask over Menu.predictions


class Menu:
    """What both shapes of game have in common.

    `right[p]` holds the cells under which predicting p can be correct. A label outside it, or whose cells are all
    gone, is answered by any reply. `stand_in[p]` is the position of a prediction that is at least as good as p.
    """

    def __init__(self, palette: Sequence[int], right: Mapping[int, int], merits: Mapping[int, int]) -> None:
        """A prediction whose mask in `merits` lies inside another's is never worth making."""
        self.palette, self.right = palette, right
        kept: dict[int, int] = {}
        self.stand_in: dict[int, int] = {}
        predictions: list[int] = []
        for label in sorted(merits, key=lambda label: (-merits[label].bit_count(), label)):
            merit = merits[label]
            better = kept.get(merit)
            if better is None and len(merits) <= _MOST_COMPARED:
                better = next((i for other, i in kept.items() if not merit & ~other), None)
            if better is None:
                better = kept[merit] = len(predictions)
                predictions.append(label)
            self.stand_in[label] = better
        self.predictions = tuple(predictions)
        self.everything = (1 << len(predictions)) - 1

    def replies(self, budget: Budget) -> Sequence[Reply]:
        raise NotImplementedError

    @property
    def branching(self) -> int:
        """No node needs more children than this."""
        return len(self.predictions)

    def minimal_cover(self, replies: Sequence[Reply]) -> list[Reply]:
        """Drop replies, the last first, while the others still answer every prediction."""
        before = [0]
        for reply in replies:
            before.append(before[-1] | reply.wrong)
        kept, after = [], 0
        for i in reversed(range(len(replies))):
            if before[i] | after != self.everything:
                kept.append(replies[i])
                after |= replies[i].wrong
        return kept[::-1]


class CoverMenu(Menu):
    """Listed replies: each shows some labels, keeps some cells, and makes every other prediction wrong."""

    def __init__(self, palette: Sequence[int], shows: Iterable[tuple[Shown, int]], budget: Budget) -> None:
        usable = [(shown, survivors) for shown, survivors in shows if survivors]
        right: dict[int, int] = {}
        holders: dict[int, int] = {}
        for i, (shown, survivors) in enumerate(usable):
            budget.check()
            for label in _labels(shown):
                right[label] = right.get(label, 0) | survivors
                holders[label] = holders.get(label, 0) | 1 << i
        # With no usable reply the learner still predicts something, and is never wrong.
        super().__init__(palette, right, holders or {0: 0})
        bits = {label: 1 << i for i, label in enumerate(self.predictions)}
        self.listed: list[Reply] = []
        for shown, survivors in usable:
            budget.check()
            if wrong := self.everything - sum(bits.get(label, 0) for label in _labels(shown)):
                self.listed.append(Reply(shown, survivors, survivors, wrong))
        if union(reply.wrong for reply in self.listed) != self.everything:
            self.listed = []

    def replies(self, budget: Budget) -> Sequence[Reply]:
        return self.listed

    @cached_property
    def branching(self) -> int:
        return largest_minimal_cover([reply.wrong for reply in self.listed], self.everything)


class LabelMenu(Menu):
    """Any allowed label y may be shown. It keeps the cells that allow y, and charges those without the prediction.

    If the mistake is `revealed`, the uncharged cells do not survive. A reply that charges nobody is left out: it only
    shrinks the version space. A label that is no use to the learner is none to the adversary, so `allows` lists the
    cells of the predictions alone.
    """

    def __init__(self, palette: Sequence[int], allows: Mapping[int, int], revealed: bool) -> None:
        super().__init__(palette, allows, allows)
        self.allows = [allows[label] for label in self.predictions]
        self.revealed = revealed
        self._replies: list[Reply] | None = None

    def reply(self, prediction: int, shown: int) -> Reply:
        """The reply for two positions in `predictions`."""
        charged = self.allows[shown] & ~self.allows[prediction]
        survivors = charged if self.revealed else self.allows[shown]
        return Reply(self.predictions[shown], survivors, charged, 1 << prediction)

    def replies(self, budget: Budget) -> Sequence[Reply]:
        if self._replies is None:
            count = len(self.predictions)
            merged: dict[tuple[int, int], Reply] = {}
            for p in range(count):
                budget.check()
                if len(merged) > _MOST_REPLIES:
                    raise LimitReached("memory", f"{count} labels at one instance give too many replies to list")
                for y in range(count):
                    reply = self.reply(p, y)
                    if reply.charged:
                        same = merged.get((reply.survivors, reply.charged), reply)
                        merged[reply.survivors, reply.charged] = same._replace(wrong=same.wrong | reply.wrong)
            self._replies = list(merged.values())
        return self._replies


def _labels(shown: Shown) -> Iterable[int]:
    return (shown,) if isinstance(shown, int) else shown


def answers(replies: Sequence[Reply], predictions: int) -> list[list[int]]:
    """For each prediction, the positions of the replies that answer it."""
    found: list[list[int]] = [[] for _ in range(predictions)]
    for i, reply in enumerate(replies):
        for p in members(reply.wrong):
            found[p].append(i)
    return found
