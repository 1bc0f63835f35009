"""What a round table shows about its game. Every bound rests on these; docs/models.md has the proofs."""

from collections.abc import Hashable, Iterable
from fractions import Fraction
from functools import reduce
from operator import and_

from dimsolve.games.cost import Cost
from dimsolve.games.round_table import RoundTable
from dimsolve.support.bitsets import members, union
from dimsolve.support.limits import Timer

_MOST_COMPARED = 256  # sets of safe predictions
_FINEST_SHARE = 240  # a certificate takes no overlap with a larger denominator


def is_visible(table: RoundTable, timer: Timer) -> bool:
    """Tell whether a feedback that charges one survivor charges all, and at the same price."""
    for blocks in table.blocks.values():
        timer.check()
        by_price: dict[Cost, int] = {}  # the predictions
        for _, predictions, cost in blocks:
            price = cost.price if cost.lies else cost
            by_price[price] = by_price.get(price, 0) | predictions
        if sum(by_price.values()) != union(by_price.values()):
            return False
    return True


def is_resolving(table: RoundTable, timer: Timer, always: bool = False) -> bool:
    """Tell whether after each mistake, or `always`, some prediction is never wrong for any survivor, lies apart."""
    for reply in table.replies(timer):
        timer.check()
        if (always or reply.charged) and not safe_for(table, reply.honest):
            return False
    return True


def can_settle(table: RoundTable, timer: Timer) -> bool:
    """Tell whether some prediction spends nothing, and after each mistake leaves one that is safe for all survivors."""
    unfit = 0
    for reply in table.replies(timer):
        timer.check()
        if reply.spending or (reply.charged and not safe_for(table, reply.survivors)):
            unfit |= reply.wrong
    return unfit != table.everything


def safe_for(table: RoundTable, cells: int) -> int:
    """Return the predictions that can charge none of the cells without a lie."""
    return table.everything & ~union(table.wrong[c] for c in members(cells))


def overlap_at(table: RoundTable, cells: Iterable[int], predictions: Iterable[int], timer: Timer) -> Fraction:
    """Return a share of each cell's safe predictions that are safe for any other cell too; 1 if one is safe for all."""
    offered = union(1 << p for p in predictions)
    safe_sets = {offered & ~table.wrong[c] for c in cells}
    if reduce(and_, safe_sets, offered):
        return Fraction(1)
    if len(safe_sets) > _MOST_COMPARED:
        return Fraction(0)
    shares = []
    for safe in safe_sets:
        timer.check()
        common = min((safe & other).bit_count() for other in safe_sets)
        if not common:
            return Fraction(0)
        shares.append(Fraction(common, safe.bit_count()))
    share = min(shares)
    return share if share.denominator <= _FINEST_SHARE else Fraction(int(share * _FINEST_SHARE), _FINEST_SHARE)


def find_trap(table: RoundTable, cells: int, visible: bool, timer: Timer) -> int:
    """Return a trap among the cells, or 0 if there is none.

    In a *trap*, every prediction has a reply that keeps all of the cells, without a lie, and charges one; or else one
    that spends. The adversary can repeat the first kind for ever. Without a trap, the learner need never spend, and
    each round with a mistake costs the adversary a hypothesis or a lie. Where mistakes are `visible` and nothing is
    spent, each cell of a trap is a trap by itself.
    """
    for c in members(cells):
        if table.wrong[c] == table.everything:
            return 1 << c
    if visible and not any(cost.spent for cost in table.costs):
        return 0
    replies = [(reply.honest, reply.charged & reply.honest, reply.wrong) for reply in table.replies(timer)]
    spending = [(reply.spending, reply.wrong) for reply in table.replies(timer) if reply.spending]
    stack, seen = [cells], {cells}
    while stack:
        timer.check()
        cells = stack.pop()
        charging = [(kept & cells, wrong) for kept, charged, wrong in replies if charged & cells]
        safe = table.everything & ~union(wrong for kept, wrong in charging if kept == cells)
        safe &= ~union(wrong for spenders, wrong in spending if spenders & cells)
        if not safe:
            return cells
        # A smaller trap lies within the survivors of a reply to any one prediction.
        first_safe = safe & -safe
        smaller = {kept for kept, wrong in charging if wrong & first_safe} - seen
        seen |= smaller
        stack += smaller
    return 0


def has_one_reply_per_feedback(table: RoundTable) -> bool:
    """Tell whether the survivors of a mistake depend on the feedback alone, and not on the prediction."""
    return all(len({block.predictions for block in blocks if block.cost.loss}) <= 1 for blocks in table.blocks.values())


def shown_labels(table: RoundTable, hidden: bool, timer: Timer) -> dict[int, Hashable] | None:
    """Return the feedback that names each prediction, or None unless all feedback is of that kind.

    Feedback *names* a prediction if it amounts to saying that the target allows it. Unless mistakes are `hidden`, only
    the rounds that are mistakes must have this form.
    """
    feedback_keeping: dict[int, Hashable] = {}  # by its survivors
    for feedback, blocks in table.blocks.items():
        timer.check()
        charging: dict[int, int] = {}  # the predictions, by the cells
        sparing: dict[int, int] = {}
        survivors = 0
        for cells, predictions, (loss, _, _) in blocks:
            if loss or hidden:
                answered = charging if loss else sparing
                answered[cells] = answered.get(cells, 0) | predictions
                survivors |= cells
        for cells in {*charging, *sparing}:
            wrong, right = charging.get(cells, 0), sparing.get(cells, 0)
            if hidden and wrong | right != table.everything:
                return None
            for c in members(cells):
                if table.wrong[c] != wrong:
                    return None
        feedback_keeping.setdefault(survivors, feedback)
    scope = table.defined if hidden else sum(1 << c for c, wrong in enumerate(table.wrong) if wrong)
    allows = [cells & scope for cells in table.allowing]
    if {0, *feedback_keeping} != {0, *allows}:
        return None
    return {p: feedback_keeping.get(cells) for p, cells in enumerate(allows)}
