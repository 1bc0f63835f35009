"""Digests of what is solved, by which a logged result is known: a class's table, and a user's model on its cells.

No digest of the code that makes them could be complete, so a resumed run makes them again. They are part of the run
log's format.
"""

import hashlib
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from dimsolve.classes.hypothesis_class import AnyClass, HypothesisClass
from dimsolve.classes.table import in_order
from dimsolve.games.models.feedback import Labels
from dimsolve.quantities.quantity import Quantity
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import Timer
from dimsolve.support.user_code import digest


def class_digest(H: AnyClass) -> str:
    """Digest a class's cells, labels and family. Its names change no value."""
    sets = list(map(in_order, H.family or ()))
    if isinstance(H, HypothesisClass):
        return digest(repr((hashlib.sha256(H.table.codes.data).hexdigest(), H.table.cells, H.labels, sets)))
    return digest(repr((H._translation(), list(map(in_order, H.cell_sets)), H.labels, sets)))


def rules_digest(
    quantity: Quantity, labels: Sequence[Hashable], cells: Sequence[Labels], instances: Iterable[Hashable], timer: Timer
) -> str | None:
    """Digest what a quantity reads of a user's model. Return None if that cannot be made."""
    assert quantity.model is not None
    model = replace(quantity.model, labels=tuple(labels))
    hashed = hashlib.sha256(repr(model.lies).encode())
    try:
        for local in map(model.at, instances) if model.varies else [model]:
            for part in quantity.rules_read(local, cells, timer):
                timer.check()
                hashed.update(repr(part).encode())
    except (InputError, LimitReached):
        return None
    return hashed.hexdigest()[:16]
