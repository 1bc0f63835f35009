"""The order of the parameters as a picture, with one class's values on it."""

from collections.abc import Mapping
from typing import Any

from matplotlib import rcParams
from matplotlib.axes import Axes

from dimsolve.quantities.inequalities import LITTLESTONE, RELATIONS, Relation
from dimsolve.support.output import printable

# A column and a height for each parameter, such that every inequality points up and no line runs through a box.
_PLACES = {
    "Eluder": (2, 7),
    "Threshold": (-0.4, 6),
    "Star": (1, 6),
    "Membership": (2.5, 6),
    "Proper": (4.4, 6),
    "HollowStar": (3, 5),
    LITTLESTONE: (4.4, 5),
    "TD": (1.6, 4),
    "WorstOrder": (4.4, 4),
    "Graph": (0.6, 3),
    "BestOrder": (4.4, 3),
    "DS": (1.1, 2),
    "SelfDirected": (4.4, 2),
    "VC": (-0.4, 1),
    "Natarajan": (1.1, 1),
    "RTD": (3, 1),
    "NCTD": (3, 0),
}
_COLUMNS = 4  # of the quantities that are in no inequality
_MEANINGS = {"-": "A line: the lower is at most the upper.", ":": "Dotted: at most one more.", "--": "Dashed: equal."}


def _line(relation: Relation) -> str | None:
    """Return the kind of line that shows a relation, if one does. That from VC to its equal shows both directions."""
    rise = _PLACES[relation.larger][1] - _PLACES[relation.smaller][1]
    if relation.offset is None or rise < 0:
        return None
    if relation.offset:
        return ":"
    return "-" if rise else "--"


def plot_order(boxes: Mapping[str, tuple[str, bool]], binary: bool, ax: Axes) -> Axes:
    """Draw a box for each name, with its text and whether that is an exact value, and the inequalities between them."""
    others = [name for name in boxes if name not in _PLACES]
    places = {name: place for name, place in _PLACES.items() if name in boxes}
    places |= {name: (1.3 * (i % _COLUMNS), -1 - i // _COLUMNS) for i, name in enumerate(others)}
    size = 0.8 * rcParams["font.size"]
    for name, (x, y) in places.items():
        text, is_exact = boxes[name]
        frame: dict[str, Any] = {"boxstyle": "round", "facecolor": "#dbe9f6" if is_exact else "white", "linewidth": 0.5}
        label = f"{printable(name)} {'= ' if is_exact else ''}{text}"
        ax.text(x, y, label, ha="center", va="center", size=size, bbox=frame, parse_math=False, usetex=False)
    lines = [(relation, _line(relation)) for relation in RELATIONS if binary or not relation.binary]
    drawn = [(relation, line) for relation, line in lines if line and places.keys() >= set(relation[:2])]
    for relation, line in drawn:
        ax.plot(*zip(places[relation.smaller], places[relation.larger], strict=True), line, color="0.5", linewidth=0.8)
    used = {line for _, line in drawn}
    ax.set_xlabel("\n".join(meaning for line, meaning in _MEANINGS.items() if line in used), size=size)
    xs, ys = zip(*places.values(), strict=True)
    ax.set(
        xlim=(min(xs) - 0.7, max(xs) + 0.7), ylim=(min(ys) - 0.5, max(ys) + 0.5), xticks=[], yticks=[], frame_on=False
    )
    return ax
