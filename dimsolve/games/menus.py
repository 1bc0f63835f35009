"""A round table without what cannot change a value: the predictions worth making, and the replies to each.

A menu depends only on the cells that occur at the instance, its *palette*, so instances share menus. Its masks are
over positions in the palette, not over hypotheses.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from copy import copy
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from math import comb
from typing import Self

from dimsolve.games.helly import largest_minimal_cover
from dimsolve.games.round_table import Reply, RoundTable
from dimsolve.support.bitsets import members, union
from dimsolve.support.errors import LimitReached
from dimsolve.support.limits import Timer

# Comparing all pairs of predictions stops paying for itself past this many.
_MOST_COMPARED = 400
_MOST_REPLIES = 4_000_000
_MOST_COVERS = 60_000


class Menu(ABC):
    """`predictions` are positions in the table's, and a reply's `wrong` is a mask over them.

    `stand_in[p]` is the place in `predictions` of one that is at least as good as the table's p.
    """

    def __init__(self, palette: Sequence[int], table: RoundTable, merits: Sequence[int]) -> None:
        """Keep each prediction whose mask in `merits` lies inside no other's."""
        self.palette = palette
        self.table = table
        kept: dict[int, int] = {}
        self.stand_in = [0] * len(merits)
        self.predictions: list[int] = []
        for p in sorted(range(len(merits)), key=lambda p: -merits[p].bit_count()):
            merit = merits[p]
            better = kept.get(merit)
            if better is None and len(merits) <= _MOST_COMPARED:
                better = next((i for other, i in kept.items() if not merit & ~other), None)
            if better is None:
                better = kept[merit] = len(self.predictions)
                self.predictions.append(p)
            self.stand_in[p] = better
        self.everything = (1 << len(self.predictions)) - 1

    @abstractmethod
    def replies(self, timer: Timer) -> Sequence[Reply]:
        """List the replies that are a mistake for somebody."""

    @cached_property
    def named_predictions(self) -> list[Hashable]:
        """The predictions as the model has them."""
        return [self.table.predictions[p] for p in self.predictions]

    @property
    def branching(self) -> int:
        """No node needs more children than this."""
        return len(self.predictions)

    def minimal_cover(self, replies: Sequence[Reply]) -> list[Reply]:
        """Drop replies, the last first, while the others still answer every prediction."""
        before = [0]
        for reply in replies:
            before.append(before[-1] | reply.wrong)
        kept = []
        after = 0
        for i in reversed(range(len(replies))):
            if before[i] | after != self.everything:
                kept.append(replies[i])
                after |= replies[i].wrong
        return kept[::-1]


class ReplyMenu(Menu):
    """Listed replies. One that charges nobody is left out: it only shrinks the version space."""

    def __init__(self, palette: Sequence[int], table: RoundTable, timer: Timer) -> None:
        charging = [reply for reply in table.replies(timer) if reply.charged]
        escapes = [0] * len(table.predictions)  # the replies that do not answer each prediction
        spared = []  # the predictions that each reply does not answer
        for i, reply in enumerate(charging):
            timer.check()
            spared.append(list(members(table.everything ^ reply.wrong)))
            for p in spared[-1]:
                escapes[p] |= 1 << i
        super().__init__(palette, table, escapes)
        bits = {p: 1 << i for i, p in enumerate(self.predictions)}
        self.listed: list[Reply] = []
        for reply, others in zip(charging, spared, strict=True):
            timer.check()
            if wrong := self.everything - sum(bits.get(p, 0) for p in others):
                self.listed.append(reply._replace(wrong=wrong))
        if union(reply.wrong for reply in self.listed) != self.everything:
            self.listed = []

    def replies(self, timer: Timer) -> Sequence[Reply]:
        return self.listed

    @cached_property
    def branching(self) -> int:
        return largest_minimal_cover([reply.wrong for reply in self.listed], self.everything)

    @cached_property
    def is_disjoint(self) -> bool:
        """Whether no cell can give two replies without a lie."""
        honest = [reply.honest for reply in self.listed]
        return sum(honest) == union(honest)

    def growth(self, resolving: bool, helly: bool, timer: Timer) -> Fraction:
        """Return a factor g such that of any replies that answer every prediction, one keeps at most 1/g.

        That counts the hypotheses that survive without a lie. Mistakes must be visible, and there must be no trap.
        Only with `helly` are the covers searched.
        """
        timer.check()
        if not self.is_disjoint:
            if resolving:
                return Fraction(2)
            return Fraction(self.branching, self.branching - 1) if helly else Fraction(1)
        # Without a trap, a reply that covers alone keeps nobody without a lie, so 2 holds for it too.
        fewest = 2
        wrong = [reply.wrong for reply in self.listed]
        while helly and fewest < len(wrong) and comb(len(wrong), fewest) <= _MOST_COVERS:
            for some in combinations(wrong, fewest):
                timer.check()
                if union(some) == self.everything:
                    return Fraction(fewest)
            fewest += 1
        return Fraction(fewest)


class LabelMenu(Menu):
    """Any allowed label y may be shown. It keeps the cells that allow y, and charges those without the prediction.

    If the mistake is `revealed`, the uncharged cells do not survive. A reply that charges nobody is left out: it only
    shrinks the version space. A label that is no use to the learner is none to the adversary, so `allows` lists the
    cells of the predictions alone.
    """

    def __init__(
        self, palette: Sequence[int], table: RoundTable, feedbacks: Mapping[int, Hashable], revealed: bool
    ) -> None:
        super().__init__(palette, table, table.allowing)
        self.allows = [table.allowing[p] for p in self.predictions]
        self.feedbacks = feedbacks
        self.revealed = revealed
        self._replies: list[Reply] | None = None

    @cached_property
    def told(self) -> Self:
        """The same menu with mistakes revealed."""
        other = copy(self)
        other.revealed = True
        other._replies = None
        return other

    @property
    def useful_feedbacks(self) -> list[Hashable]:
        """The feedback of the replies. That of any other label leaves the adversary no more."""
        can_err = union(self.table.defined & ~cells for cells in self.allows)
        return [self.feedbacks[p] for p, cells in zip(self.predictions, self.allows, strict=True) if cells & can_err]

    def reply(self, prediction: int, shown: int) -> Reply:
        """Return the reply for two positions in `predictions`."""
        charged = self.allows[shown] & ~self.allows[prediction]
        survivors = charged if self.revealed else self.allows[shown]
        return Reply(self.feedbacks[self.predictions[shown]], survivors, charged, 1 << prediction)

    def replies(self, timer: Timer) -> Sequence[Reply]:
        if self._replies is None:
            count = len(self.predictions)
            merged: dict[tuple[int, int], Reply] = {}
            for p in range(count):
                timer.check()
                if len(merged) > _MOST_REPLIES:
                    raise LimitReached("memory", f"{count} labels at one instance give too many replies to list")
                for y in range(count):
                    reply = self.reply(p, y)
                    if reply.charged:
                        same = merged.get((reply.survivors, reply.charged), reply)
                        merged[reply.survivors, reply.charged] = same._replace(wrong=same.wrong | reply.wrong)
            self._replies = list(merged.values())
        return self._replies


def answers(replies: Sequence[Reply], predictions: int) -> list[list[int]]:
    """List, for each prediction, the positions of the replies that answer it."""
    found: list[list[int]] = [[] for _ in range(predictions)]
    for i, reply in enumerate(replies):
        for p in members(reply.wrong):
            found[p].append(i)
    return found
