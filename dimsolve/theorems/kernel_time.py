"""A rough forecast of the work that Lean's kernel will have with a proof."""

from random import Random

from dimsolve.checker.checker import State, Step
from dimsolve.theorems import core
from dimsolve.theorems.elaboration import Proof
from dimsolve.theorems.statement import Statement

# Rough seconds for each. benchmarks/lean.py sets the forecast beside the true time.
_CELL = 0.0002  # of the class
_EDGE = 0.005  # of a tree
_ROUND = 0.001  # that the check of a strategy plays
_ENTRY = 0.001  # of a menu, of a scale or of a renaming

_SAMPLES = 40  # of a state and an instance
_LONG_CLAIM = 2000  # rounds


def rounds_to_play(proof: Proof) -> float:
    """Estimate from a sample how many rounds the check of a strategy plays, as it looks ahead from each state."""
    listed = proof.listed
    if listed is None or not listed.states:
        return 0
    board, played, random = listed.board, 0, Random(0)
    answering = [n for n in range(len(listed.states)) if n not in listed.copies]
    after = board.after

    def counted(state: State, step: Step) -> State | None:
        nonlocal played
        played += 1
        return after(state, step)

    board.after = counted  # type: ignore[method-assign]
    for n in random.choices(answering, k=_SAMPLES):
        board.holds(listed.states[n], random.choice(listed.instances), listed.is_refuted_under(n))
    del board.after
    return played / _SAMPLES * len(answering) * len(listed.instances)


def long_claims(proof: Proof) -> set[int]:
    """Return the claims whose instances each need a theorem of their own, since they look far ahead."""
    listed = proof.listed
    if listed is None or rounds_to_play(proof) <= _LONG_CLAIM * (len(listed.states) - len(listed.copies)):
        return set()
    states = enumerate(listed.each(listed.states))
    return {n for n, state in states if n not in listed.copies and not listed.board.has_fixed_predictor(state)}


def kernel_seconds(statement: Statement, proof: Proof) -> float:
    trees, strategy = proof.trees, proof.strategy
    menus = [*trees.menus, *(strategy.menus if strategy else ())]
    entries = sum(len(menu.predictions) * len(menu.replies) * len(menu.cells) for menu in menus)
    edges, renamings, waiting = 0, [], list(trees.trees)
    while waiting:
        tree = waiting.pop()
        if isinstance(tree, core.Ask):
            edges += len(tree.edges)
            waiting += [child for _, child in tree.edges]
        elif isinstance(tree, core.RenamedTree):
            renamings.append(tree.names)
    if strategy:
        renamings.append(strategy.merging)
        for reason in strategy.reasons:
            renamings += reason.automorphisms if isinstance(reason, core.Answered) else [reason.names]
        replies = sum(len(menu.replies) for menu in strategy.menus)
        entries += replies * sum(len(scale.weights) ** 2 for scale in strategy.counting.scales)
    most_replies = max(len(menu.replies) for menu in menus)
    entries += sum(len(names.instances) * (len(names.sources) + most_replies**2) for names in renamings)
    return _CELL * statement.codes.size + _EDGE * edges + _ROUND * rounds_to_play(proof) + _ENTRY * entries
