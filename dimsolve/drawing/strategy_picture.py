"""The top of a learner's strategy as boxes, for the games with another order of moves."""

from collections import Counter
from collections.abc import Hashable
from functools import cache

from dimsolve.drawing.pictures import Box, Caption, Extent, Picture, levels_of, tagged
from dimsolve.drawing.sources import DrawnTurn


def unfold_strategy(first: DrawnTurn, extent: Extent) -> Picture:
    """Return the picture of a strategy. If subtrees are shared, it has each turn at a depth once."""
    answers_of = cache(lambda turn: turn.answers)
    levels: list[Counter[DrawnTurn]] = levels_of(first, lambda turn: answers_of(turn).values(), extent)
    depth = len(levels) - 1
    boxes: list[Box] = []
    first_boxes: dict[tuple[DrawnTurn, int], int] = {}
    originals: dict[int, int] = {}  # of each box that repeats a turn
    stack: list[tuple[DrawnTurn, int, Caption | None, int]] = [(first, -1, None, 0)]
    while stack:
        turn, parent, caption, level = stack.pop()
        number = len(boxes)
        if turn.is_leaf:
            boxes.append(Box("leaf", turn.hypothesis, caption, parent, level))
        elif level == depth:
            boxes.append(Box("cut", len(turn.alive), caption, parent, level))
        elif extent.shared and first_boxes.setdefault((turn, level), number) != number:
            boxes.append(Box("same", None, caption, parent, level))
            originals[number] = first_boxes[turn, level]
        else:
            boxes.append(
                Box("round", turn.hypothesis if turn.play == "names" else turn.instance, caption, parent, level)
            )
            predicted = frozenset[Hashable]([turn.prediction]) if turn.play == "predicts" else None
            for answer, later in reversed(answers_of(turn).items()):
                stack.append((later, number, Caption(predicted, answer, False), level + 1))
    is_cut = any(box.kind == "cut" for box in boxes)
    cut = f"The strategy is cut after round {depth}." if is_cut else None
    game, sign, bound = first.claim
    return Picture((game, sign, str(bound)), cut, tagged(boxes, originals), False, first.play)
