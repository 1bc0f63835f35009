"""The inequalities between the parameters of a class with one label in each cell. docs/parameters.md proves them."""

from collections.abc import Mapping
from itertools import pairwise
from math import inf
from typing import Any, NamedTuple

from dimsolve.classes.hypothesis_class import HypothesisClass

LITTLESTONE = "Ldim"


class Relation(NamedTuple):
    """`smaller` is at most `larger` + `offset`; without an offset, it is below 2^(larger + 1) − 1.

    One that is `binary` holds only with two labels.
    """

    smaller: str
    larger: str
    binary: bool = False
    offset: int | None = 0

    def limit(self, larger: int) -> int:
        """Return the most that `smaller` can be."""
        return (2 << larger) - 2 if self.offset is None else larger + self.offset

    def __str__(self) -> str:
        if self.offset is None:
            return f"{self.smaller} <= 2^({self.larger} + 1) - 2"
        return f"{self.smaller} <= {self.larger}" + f" + {self.offset}" * bool(self.offset)


def _chain(names: str, binary: bool = False) -> list[Relation]:
    return [Relation(smaller, larger, binary) for smaller, larger in pairwise(names.split())]


RELATIONS = [
    *_chain("Natarajan DS Graph Star Eluder"),
    *_chain(f"NCTD RTD SelfDirected BestOrder WorstOrder {LITTLESTONE} Proper Eluder"),
    *_chain("DS WorstOrder"),
    *_chain("RTD TD Membership Eluder"),
    *_chain("TD Star"),
    *(Relation("HollowStar", larger, offset=1) for larger in ("Star", "Proper")),
    *_chain("Graph VC Natarajan", binary=True),
    *_chain("VC Threshold Eluder", binary=True),
    Relation("Threshold", LITTLESTONE, binary=True, offset=None),
]
RELATED = frozenset(name for relation in RELATIONS for name in relation[:2])


class Bounds(NamedTuple):
    """Bounds on a parameter. A bound that came from another parameter has the relation that gave it."""

    lower: Any = 0
    upper: Any = inf
    lower_by: Relation | None = None
    upper_by: Relation | None = None


def is_binary(H: HypothesisClass) -> bool:
    """Say whether a class with one label in each cell uses at most two."""
    return len(H.table.cells) <= 2


def tightened(known: Mapping[str, Bounds], binary: bool) -> dict[str, Bounds]:
    """Return the bounds that follow from these, on a class that may have only two labels.

    If no class has such values, some lower bound comes out above its upper bound.

    >>> tightened({"RTD": Bounds(3, 3), "Ldim": Bounds(1, 3)}, binary=False)["BestOrder"][:2]
    (3, 3)
    """
    found = dict.fromkeys(RELATED, Bounds()) | dict(known)
    relations = [relation for relation in RELATIONS if binary or not relation.binary]
    before = None
    while found != before:
        before = dict(found)
        for relation in relations:
            smaller, larger = found[relation.smaller], found[relation.larger]
            if larger.upper < inf and relation.limit(larger.upper) < smaller.upper:
                found[relation.smaller] = smaller._replace(upper=relation.limit(larger.upper), upper_by=relation)
            least = larger.lower
            while relation.limit(least) < smaller.lower:
                least += 1
            if least > larger.lower:
                found[relation.larger] = larger._replace(lower=least, lower_by=relation)
    return found


def chain_up_to(name: str, bounds: Mapping[str, Bounds]) -> str:
    """Write the inequalities by which a parameter got its lower bound.

    >>> chain_up_to("BestOrder", tightened({"RTD": Bounds(3, 3)}, binary=False))
    'RTD <= SelfDirected <= BestOrder'
    """
    chain: list[Relation] = []
    while (relation := bounds[name].lower_by) and relation not in chain:
        chain.insert(0, relation)
        name = relation.smaller
    if all(relation.offset == 0 for relation in chain):
        return " <= ".join([name, *(relation.larger for relation in chain)])
    return " with ".join(map(str, chain))
