"""A user's model in the certificate of a randomised game: its moves on the class's cells, and never its code."""

from collections.abc import Hashable
from typing import Any

from dimsolve.classes.formats.json_values import value_to_json
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.table import in_order
from dimsolve.games.models.base import BoundModel
from dimsolve.games.stream_table import StreamMove, StreamTable, other_cells
from dimsolve.support.errors import naming
from dimsolve.support.limits import Timer


class StatedMoves:
    """`rules` is the file's. All else in the file names a prediction, a feedback or a move by its position here."""

    def __init__(self, model: BoundModel, H: HypothesisClass, regret: bool, timer: Timer) -> None:
        table = StreamTable(model, H.cell_sets, other_cells(model, H.is_multi_label) if regret else [], timer)
        told = in_order({feedback for move in table.moves for feedback in move.feedbacks})
        self.predictions = table.position
        self.feedbacks = {feedback: i for i, feedback in enumerate(told)}
        self.moves: dict[tuple[Any, Hashable], int] = {(m.truth, m.shown): i for i, m in enumerate(table.moves)}

        def as_json(move: StreamMove) -> dict[str, Any]:
            return {
                "outcomes": [[self.feedbacks[f], move.wrong >> p & 1] for p, f in enumerate(move.feedbacks)],
                "cells": sorted([list(H.table.cells[c]), lies] for c, lies in move.lies.items()),
            }

        with naming(f"the model {model.name}"):
            self.rules = {
                "predictions": list(map(value_to_json, self.predictions)),
                "feedbacks": list(map(value_to_json, self.feedbacks)),
                "moves": list(map(as_json, table.moves)),
            }
