"""The core format: the structures of the verified checker in `checker/lean`, with the same names and fields.

The Lean files say what each field means. A set of hypotheses, cells, instances or predictions is a bitset.
"""

from typing import NamedTuple, TypeAlias, TypeVar

from dimsolve.checker.checker import Cost

T = TypeVar("T")


class Lookup(list[T]):
    """A list that Lean takes as the function from its positions to its members."""


class Some(NamedTuple):
    """Lean's `some`; None is its `none`."""

    value: int


def optional(value: int | None) -> Some | None:
    return None if value is None else Some(value)


class Standing(NamedTuple):
    need: int
    lies: int
    room: int  # one more than the budget that is left


State: TypeAlias = list[tuple[Standing, int]]


class Reply(NamedTuple):
    wrong: int
    parts: list[tuple[Cost, int]]


class Menu(NamedTuple):
    rules: int
    predictions: list[int]
    cells: list[int]
    replies: list[Reply]
    settling: int


class Renaming(NamedTuple):
    sources: list[int]
    images: list[int]
    instances: list[tuple[int, int]]


class Leaf(NamedTuple):
    pass


class Use(NamedTuple):
    earlier: int


class RenamedTree(NamedTuple):
    earlier: int
    names: Renaming


class Ask(NamedTuple):
    x: int
    edges: "list[tuple[int, Tree]]"


class Again(NamedTuple):
    pass


Tree: TypeAlias = Leaf | Use | RenamedTree | Ask | Again


class Win(NamedTuple):
    state: State
    rounds: Some | None
    asked: int


class Trees(NamedTuple):
    menus: list[Menu]
    menu_at: Lookup[int]
    last: int
    wins: Lookup[Win]
    trees: Lookup[Tree]


class Weight(NamedTuple):
    standing: Standing
    weight: int


class Scale(NamedTuple):
    weights: list[Weight]
    capacity: int
    next: list[tuple[Cost, int]]
    top: int = 0


class Ratio(NamedTuple):
    num: int
    den: int


class Counting(NamedTuple):
    scales: list[Scale]
    factor: Ratio
    lacks: Ratio


class Claim(NamedTuple):
    state: State
    rounds: Some | None


class Answered(NamedTuple):
    cites: list[int]
    automorphisms: list[Renaming]
    spared: list[tuple[int, int]]


class RenamedClaim(NamedTuple):
    original: int
    names: Renaming


Reason: TypeAlias = Answered | RenamedClaim


class Strategy(NamedTuple):
    menus: list[Menu]
    menu_at: Lookup[int]
    counting: Counting
    heaviest: Cost
    start: State
    distinct: State
    merging: Renaming
    rounds: Some | None
    last: int
    claims: Lookup[Claim]
    reasons: Lookup[Reason]


class Constructor(NamedTuple):
    """One case of an inductive type of Lean, and its position among the cases."""

    type: str
    name: str
    position: int


CONSTRUCTORS: dict[type, Constructor] = {
    Some: Constructor("Option", "some", 1),
    Leaf: Constructor("Tree", "leaf", 0),
    Use: Constructor("Tree", "use", 1),
    RenamedTree: Constructor("Tree", "renamed", 2),
    Ask: Constructor("Tree", "ask", 3),
    Again: Constructor("Tree", "again", 4),
    Answered: Constructor("Reason", "answered", 0),
    RenamedClaim: Constructor("Reason", "renamed", 1),
}
