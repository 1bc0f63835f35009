"""The order of the parameters as a picture, with one class's values on it."""

from collections.abc import Mapping
from typing import Any

from matplotlib import rcParams
from matplotlib.axes import Axes

from dimsolve.quantities.inequalities import LITTLESTONE, RELATIONS
from dimsolve.support.output import printable

# A column and a height for each parameter, such that every inequality points up and no line runs through a box.
PLACES = {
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


def plot_order(boxes: Mapping[str, tuple[str, bool]], binary: bool, ax: Axes) -> Axes:
    """Draw a box for each name, with its text and whether that is an exact value, and the inequalities between them."""
    others = [name for name in boxes if name not in PLACES]
    places = {name: place for name, place in PLACES.items() if name in boxes}
    places |= {name: (1.3 * (i % _COLUMNS), -1 - i // _COLUMNS) for i, name in enumerate(others)}
    size = 0.8 * rcParams["font.size"]
    for name, (x, y) in places.items():
        text, is_exact = boxes[name]
        frame: dict[str, Any] = {"boxstyle": "round", "facecolor": "#dbe9f6" if is_exact else "white", "linewidth": 0.5}
        label = f"{printable(name)} {'= ' if is_exact else ''}{text}"
        ax.text(x, y, label, ha="center", va="center", size=size, bbox=frame, parse_math=False, usetex=False)
    kinds = set()
    for relation in RELATIONS:
        ends = [places[name] for name in relation[:2] if name in places]
        if (
            len(ends) == 2
            and (binary or not relation.binary)
            and ends[0][1] <= ends[1][1]
            and relation.offset is not None
        ):
            is_equality = relation.binary and ends[0][1] == ends[1][1]
            kind = ":" if relation.offset else "--" if is_equality else "-"
            kinds.add(kind)
            ax.plot(*zip(*ends, strict=True), kind, color="0.5", linewidth=0.8)
    meanings = {
        "-": "A line: the lower is at most the upper.",
        ":": "Dotted: at most one more.",
        "--": "Dashed: equal.",
    }
    ax.set_xlabel("\n".join(meaning for kind, meaning in meanings.items() if kind in kinds), size=size)
    xs, ys = zip(*places.values(), strict=True)
    ax.set(
        xlim=(min(xs) - 0.7, max(xs) + 0.7), ylim=(min(ys) - 0.5, max(ys) + 0.5), xticks=[], yticks=[], frame_on=False
    )
    return ax
