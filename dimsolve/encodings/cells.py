"""Sets of cells as conditions on the labels that a cell allows. A cell is the positions of its labels."""

from collections.abc import Sequence

from dimsolve.encodings.circuit import Circuit
from dimsolve.support.bitsets import members

# A disjunction of conjunctions of (label, +1 if it is allowed or −1 if not).
LabelCondition = list[list[tuple[int, int]]]


def condition_for(cells: Sequence[tuple[int, ...]], mask: int, labels: int) -> LabelCondition:
    """Return a condition that the cells of the mask meet, and no others: one conjunction, or else one for each cell."""
    if not mask:
        return []
    inside = [cells[c] for c in members(mask)]
    others = [cell for c, cell in enumerate(cells) if not mask >> c & 1]
    shared = []
    for sign, is_allowed in (1, True), (-1, False):
        for y in range(labels):
            if all((y in cell) == is_allowed for cell in inside):
                still_alike = [cell for cell in others if (y in cell) == is_allowed]
                if len(still_alike) < len(others):
                    shared.append((y, sign))
                    others = still_alike
    if not others:
        return [shared]
    return [conjunction for c in members(mask) for conjunction in condition_for(cells, 1 << c, labels)]


def meets(circuit: Circuit, allows: Sequence[int], condition: LabelCondition) -> int:
    """Return the literal that says that a cell, with these literals for its labels, meets the condition."""
    return circuit.any([circuit.all([sign * allows[y] for y, sign in conjunction]) for conjunction in condition])
