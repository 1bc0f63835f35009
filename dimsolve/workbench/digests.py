"""Digests of what is solved, by which a logged result is known: a class's table, and a user's model on its cells.

No digest of the code that makes them could be complete, so a resumed run makes them again. They are part of the run
log's format.
"""

import hashlib
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace

from dimsolve.classes.hypothesis_class import AnyClass, HypothesisClass
from dimsolve.classes.table import in_order
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.feedback import Labels
from dimsolve.games.stream_table import StreamTable, other_cells
from dimsolve.quantities.randomized.values import REGRET
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import Budget
from dimsolve.support.user_code import digest
from dimsolve.workbench.quantities import DIMENSION


def class_digest(H: AnyClass) -> str:
    """Digest a class's cells, labels and family. Its names change no value."""
    sets = list(map(in_order, H.family or ()))
    if isinstance(H, HypothesisClass):
        return digest(repr((hashlib.sha256(H.table.codes.data).hexdigest(), H.table.cells, H.labels, sets)))
    return digest(repr((H._translation(), list(map(in_order, H.cell_sets)), H.labels, sets)))


def rules_digest(
    model: BoundModel, kind: str, labels: Sequence[Hashable], cells: Sequence[Labels], budget: Budget
) -> str | None:
    """Digest the round table that a quantity of this kind reads. Return None if that cannot be made."""
    hashed, bound = hashlib.sha256(repr(model.lies).encode()), replace(model, labels=tuple(labels))
    try:
        for part in _fates(bound, cells) if kind == DIMENSION else _moves(bound, cells, kind == REGRET, budget):
            budget.check()
            hashed.update(repr(part).encode())
    except (InputError, LimitReached):
        return None
    return hashed.hexdigest()[:16]


def _fates(model: BoundModel, cells: Iterable[Labels]) -> Iterator[object]:
    numbers: dict[Hashable, int] = {}  # a feedback may print as another does, so it is known by its first place
    for c, cell in enumerate(cells):
        for p in model.predictions(model.labels):
            yield c, [(numbers.setdefault(told, len(numbers)), fate) for told, fate in model.fates(cell, p).items()]


def _moves(model: BoundModel, cells: Sequence[Labels], regret: bool, budget: Budget) -> Iterator[object]:
    others = other_cells(model, any(len(cell) > 1 for cell in cells)) if regret else []
    table = StreamTable(model, cells, others, budget)
    yield table.signals
    yield from ((hex(move.wrong), move.lies) for move in table.moves)
