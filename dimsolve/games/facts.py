"""What a round table shows about its game. Every bound rests on these; docs/models.md has the proofs."""

from collections.abc import Hashable

from dimsolve.games.round_table import RoundTable
from dimsolve.support.bitsets import members, union
from dimsolve.support.limits import Budget


def is_visible(table: RoundTable, budget: Budget) -> bool:
    """Whether a feedback that charges one survivor charges all."""
    for blocks in table.blocks.values():
        budget.check()
        charging = union([block.predictions for block in blocks if block.loss])
        if any(block.predictions & charging for block in blocks if not block.loss):
            return False
    return True


def is_resolving(table: RoundTable, budget: Budget, always: bool = False) -> bool:
    """Whether after each mistake, or `always`, some prediction is never wrong for any survivor, lies apart."""
    for reply in table.replies(budget):
        budget.check()
        if (always or reply.charged) and union(table.wrong[c] for c in members(reply.honest)) == table.everything:
            return False
    return True


def find_trap(table: RoundTable, cells: int, visible: bool, budget: Budget) -> int:
    """Some of the cells, such that every prediction has a reply that keeps them all, without a lie, and charges one.

    The adversary can repeat that round for ever. If there are none, each round with a mistake costs it a hypothesis
    or a lie. Where mistakes are `visible`, each cell of a trap is a trap by itself.
    """
    if (alone := next((1 << c for c in members(cells) if table.wrong[c] == table.everything), 0)) or visible:
        return alone
    replies = [(reply.honest, reply.charged & reply.honest, reply.wrong) for reply in table.replies(budget)]
    stack, seen = [cells], {cells}
    while stack:
        budget.check()
        cells = stack.pop()
        charging = [(kept & cells, wrong) for kept, charged, wrong in replies if charged & cells]
        if not (safe := table.everything & ~union(wrong for kept, wrong in charging if kept == cells)):
            return cells
        # A smaller trap lies within the survivors of a reply to any one prediction.
        smaller = {kept for kept, wrong in charging if wrong & safe & -safe} - seen
        seen |= smaller
        stack += smaller
    return 0


def has_one_reply_per_feedback(table: RoundTable) -> bool:
    """Whether the survivors of a mistake depend on the feedback alone, and not on the prediction."""
    return all(len({block.predictions for block in blocks if block.loss}) <= 1 for blocks in table.blocks.values())


def shown_labels(table: RoundTable, hidden: bool, budget: Budget) -> dict[int, Hashable] | None:
    """If the feedback amounts to naming a prediction that the target allows: the feedback for each. Otherwise None.

    Unless mistakes are `hidden`, only the rounds that are mistakes must have this form.
    """
    kept: dict[int, Hashable] = {}
    for feedback, blocks in table.blocks.items():
        budget.check()
        charging: dict[int, int] = {}  # the predictions, by the cells
        sparing: dict[int, int] = {}
        survivors = 0
        for cells, predictions, loss, _ in blocks:
            if loss or hidden:
                answered = charging if loss else sparing
                answered[cells], survivors = answered.get(cells, 0) | predictions, survivors | cells
        for cells in {*charging, *sparing}:
            wrong, right = charging.get(cells, 0), sparing.get(cells, 0)
            if hidden and wrong | right != table.everything:
                return None
            for c in members(cells):
                if table.wrong[c] != wrong:
                    return None
        kept.setdefault(survivors, feedback)
    scope = table.defined if hidden else sum(1 << c for c, wrong in enumerate(table.wrong) if wrong)
    allows = [cells & scope for cells in table.allowing]
    return {p: kept.get(cells) for p, cells in enumerate(allows)} if {0, *kept} == {0, *allows} else None
