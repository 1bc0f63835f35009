"""A user's model in the certificate of a randomised game: its moves on the class's cells, and never its code."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

from dimsolve.classes.formats.json_values import value_to_json
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.table import in_order
from dimsolve.games.models.base import BoundModel
from dimsolve.games.stream_table import StreamMove, StreamTable, loss_scale, other_cells, tables_by_instance
from dimsolve.support.errors import naming
from dimsolve.support.limits import Timer


class StatedMoves:
    """`rules` and `unit` are the file's. All else in the file names a prediction, a feedback or a move by position.

    `names` replace those of the class's instances.
    """

    def __init__(
        self, model: BoundModel, H: HypothesisClass, regret: bool, timer: Timer, names: Sequence[Hashable] | None = None
    ) -> None:
        instances: dict[StreamTable, list[int]] = defaultdict(list)
        if model.varies:
            for x, table in enumerate(tables_by_instance(model, H, regret, timer, names)):
                instances[table].append(x)
        else:
            others = other_cells(model, H.is_multi_label) if regret else []
            instances[StreamTable(model, H.cell_sets, others, timer)] += range(len(H.instances))
        offered = dict.fromkeys(p for table in instances for p in table.predictions)
        told = in_order({feedback for table in instances for move in table.moves for feedback in move.feedbacks})
        self.predictions = {p: i for i, p in enumerate(offered)}
        self.feedbacks = {feedback: i for i, feedback in enumerate(told)}
        scale = loss_scale(instances)
        denominator = scale.denominator if scale else 1
        self.unit = f"1/{denominator}" if denominator > 1 else None
        written = {cell: list(positions) for cell, positions in zip(H.cell_sets, H.table.cells, strict=True)}

        def as_json(table: StreamTable, move: StreamMove) -> dict[str, Any]:
            pairs = zip(move.feedbacks, move.losses, strict=True)
            outcomes = [[self.feedbacks[feedback], int(loss * denominator)] for feedback, loss in pairs]
            item: dict[str, Any] = {
                "outcomes": [outcomes[table.position[p]] if p in table.position else None for p in offered],
                "cells": sorted([written[table.cells[c]], lies] for c, lies in move.lies.items()),
            }
            if regret and scale:
                losses = zip(table.cells, table.losses_of_cells(move), strict=True)
                item["losses"] = sorted([written[cell], int(loss * denominator)] for cell, loss in losses)
            return item | {"instances": instances[table]} if model.varies else item

        moves: list[dict[str, Any]] = []
        self.moves_at: dict[int, dict[tuple[Any, Hashable], int]] = {}  # by instance, and then by truth and shown
        for table, some in instances.items():
            timer.check()
            numbers = {(move.truth, move.shown): i for i, move in enumerate(table.moves, len(moves))}
            self.moves_at |= dict.fromkeys(some, numbers)
            moves += [as_json(table, move) for move in table.moves]
        with naming(f"the model {model.name}"):
            self.rules = {
                "predictions": list(map(value_to_json, self.predictions)),
                "feedbacks": list(map(value_to_json, self.feedbacks)),
                "moves": moves,
            }
