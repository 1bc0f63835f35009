"""Sets of cells as conditions on the labels that a cell allows. A cell is the positions of its labels."""

from collections.abc import Sequence

from dimsolve.encodings.circuit import Circuit
from dimsolve.support.bitsets import members

# Conjunctions of (label, +1 if it is allowed or −1 if not).
Union = list[list[tuple[int, int]]]


def conjunctions(cells: Sequence[tuple[int, ...]], mask: int, labels: int) -> Union:
    """One of them holds for each cell of the mask, and none for any other."""
    if not mask:
        return []
    inside = [cells[c] for c in members(mask)]
    others = [cell for c, cell in enumerate(cells) if not mask >> c & 1]
    shared = []
    for sign in (1, -1):
        for y in range(labels):
            if all((y in cell) == (sign > 0) for cell in inside):
                rest = [cell for cell in others if (y in cell) == (sign > 0)]
                if len(rest) < len(others):
                    shared.append((y, sign))
                    others = rest
    return [one for c in members(mask) for one in conjunctions(cells, 1 << c, labels)] if others else [shared]


def meets(circuit: Circuit, allows: Sequence[int], union: Union) -> int:
    """Whether the cell with these literals for its labels meets one of the conjunctions."""
    return circuit.any([circuit.all([sign * allows[y] for y, sign in part]) for part in union])
