"""A learner's strategy in a game with another order of moves: its move for each set of rows that may be left."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

from dimsolve.classes.splits import Splits, narrowed
from dimsolve.support.bitsets import lowest
from dimsolve.support.limits import Timer

# How a strategy is played.
ASKS = "asks"  # the learner asks for the label of an instance
PREDICTS = "predicts"  # it predicts that label first
NAMES = "names"  # it names a row, and hears an example on which that is wrong
PLAYS = {"Membership": ASKS, "Proper": NAMES}  # in the other games it predicts


class Move(NamedTuple):
    """What the learner does: it has an instance, an instance and a prediction, or a row."""

    instance: int | None = None
    prediction: int | None = None
    row: int | None = None


class Answer(NamedTuple):
    """An example that the adversary may show, and the rows that it leaves."""

    instance: int
    label: int
    rows: int


def answers(splits: Splits, rows: int, move: Move) -> Iterator[Answer]:
    """Yield all that the adversary may answer to a move."""
    if move.instance is not None:
        yield from (Answer(move.instance, *pair) for pair in splits.split(rows, move.instance).items())
        return
    assert move.row is not None
    for x, named in enumerate(splits.row(move.row)):
        yield from (Answer(x, label, left) for label, left in splits.split(rows, x).items() if label != named)


@dataclass(frozen=True, eq=False)
class Policy:
    """It costs at most `size`. Where it has no move, so few rows or instances are left that any move will do.

    With an `order` of all the instances, the moves are the best predictions in that order.
    """

    splits: Splits
    play: str
    size: int
    moves: Mapping[int, Move]
    order: Sequence[int] | None = None

    def move(self, rows: int) -> Move:
        """Return the move for two or more rows."""
        if rows in self.moves:
            return self.moves[rows]
        if self.play == NAMES:
            return Move(row=lowest(rows))
        x = next(x for x in range(self.splits.width) if len(self.splits.split(rows, x)) > 1)
        return Move(x, self.splits.label_of(rows, x) if self.play == PREDICTS else None)

    def cost(self, rows: int) -> int:
        """Return the most that it costs from a set of rows on."""
        return self._costs[rows] if rows in self._costs else self._cost_of_any_moves(rows)

    def _cost_of_any_moves(self, rows: int) -> int:
        return rows & (rows - 1) and min(rows.bit_count() - 1, len(narrowed(self.splits.distinct, rows)))

    @cached_property
    def _costs(self) -> dict[int, int]:
        costs: dict[int, int] = {}
        for rows in sorted(self.moves, key=int.bit_count):
            move = self.moves[rows]
            costs[rows] = max(
                (label != move.prediction) + (costs[left] if left in costs else self._cost_of_any_moves(left))
                for _, label, left in answers(self.splits, rows, move)
            )
        return costs

    @classmethod
    def of_order(cls, splits: Splits, first: Sequence[int], timer: Timer) -> Self:
        """Return the best learner for the order that begins with these instances, and goes on with the others."""
        order = list(dict.fromkeys([*first, *range(splits.width)]))
        rounds: list[tuple[int, int, dict[int, int]]] = []
        waiting = [(splits.everyone, 0)]
        while waiting:
            rows, place = waiting.pop()
            while rows & (rows - 1):
                timer.check()
                parts = splits.split(rows, order[place])
                place += 1
                if len(parts) > 1:
                    rounds.append((rows, order[place - 1], parts))
                    waiting += [(part, place) for part in parts.values()]
                    break
        mistakes: dict[int, int] = {}
        moves = {}
        for rows, x, parts in reversed(rounds):
            timer.check()
            after = {label: mistakes.get(part, 0) for label, part in parts.items()}
            moves[rows] = Move(x, max(after, key=after.__getitem__))
            mistakes[rows] = round_value(list(after.values()))
        return cls(splits, PREDICTS, mistakes.get(splits.everyone, 0), moves, order)

    @classmethod
    def from_json(cls, side: dict[str, Any], play: str, splits: Splits, timer: Timer) -> Self:
        """Read what `as_json` writes, from a file that has been checked."""
        if "order" in side:
            return cls.of_order(splits, side["order"], timer)
        moves: dict[int, Move] = {}
        reached: list[int] = []
        for entry in side["moves"]:
            timer.check()
            rows = reached[entry[0]] & splits.parts[entry[1]][entry[2]] if reached else splits.everyone
            chosen = entry[3:] if reached else entry
            moves[rows] = Move(row=splits.row_of(chosen[0])) if play == NAMES else Move(*chosen)
            reached.append(rows)
        return cls(splits, play, side["bound"], moves)

    def as_json(self, timer: Timer) -> dict[str, Any]:
        """Return the order, or else the moves. Each move but the first follows an earlier one and an example."""
        if self.order is not None:
            return {"order": list(self.order)}
        splits = self.splits
        reached: list[tuple[int, list[int]]] = [(splits.everyone, [])] if splits.everyone in self.moves else []
        seen = set()
        entries = []
        for number, (rows, way) in enumerate(reached):
            timer.check()
            move = self.moves[rows]
            chosen = [move.instance, move.prediction] if move.row is None else [splits.firsts[move.row]]
            entries.append([*way, *(item for item in chosen if item is not None)])
            for x, label, left in answers(splits, rows, move):
                if left in self.moves and left not in seen:
                    seen.add(left)
                    reached.append((left, [number, x, label]))
        return {"moves": entries}


def round_value(after: Sequence[int]) -> int:
    """Return the mistakes of the best learner in a round and after it, given those after each label that may come."""
    most = max(after)
    return most + 1 if after.count(most) > 1 else most
