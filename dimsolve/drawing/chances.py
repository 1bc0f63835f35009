"""A randomised strategy as a picture and as a table: the adversary's hard distribution, or the learner's chances."""

import html
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import pairwise
from math import ceil, floor, prod
from typing import Any, NamedTuple

from dimsolve.classes.cell_text import spreadsheet_text
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.typeset import Phrase, Worded, as_latex, joined, phrase, spelt_out
from dimsolve.drawing.figure import Style
from dimsolve.drawing.pictures import Box, Caption, Extent, Picture, TooLarge, levels_of
from dimsolve.drawing.renderers import picture_html
from dimsolve.games.models.base import BoundModel
from dimsolve.games.players import ADVERSARY
from dimsolve.support import grids
from dimsolve.support.fractions import Value, in_brief, in_full

TABLE_CASES = 500  # that a table goes through, unless it is given a depth

_MOST_NAMED = 3  # of the best hypotheses

Number = Callable[[Value], str]


class Drawn(NamedTuple):
    """A round that the adversary draws, with its chance after the rounds before it."""

    chance: Fraction
    move: tuple[Hashable, Any, Hashable] | None  # the instance, the truth and what is shown; None ends the stream
    best: tuple[Sequence[Hashable], Value] | None  # at the end of a stream: the best hypotheses, and their loss or lies


class Heard(NamedTuple):
    """What the learner knows of a round. The prediction and the mistake are None if it goes by the feedback alone."""

    prediction: Hashable
    feedback: Hashable
    is_mistake: bool | None


class Decision(NamedTuple):
    """The learner's chances at an instance."""

    heard: Heard | None  # of the round before
    instance: Hashable
    chances: Mapping[Hashable, Fraction]


@dataclass(frozen=True, eq=False)
class Case:
    """A node of a strategy's tree, which stands for so many that are `alike` after the cases above it."""

    step: Any  # `Drawn` or a `Decision`; None at the root
    alike: int
    find_later: Callable[[], Iterable["Case"]]

    @cached_property
    def later(self) -> list["Case"]:
        return list(self.find_later())

    @cached_property
    def goes_on(self) -> bool:
        """Whether any case follows. Only the first is worked out."""
        try:
            return any(True for _ in self.find_later())
        except TooLarge:
            return True


class MixedStrategy(NamedTuple):
    """One player's strategy in the game with this `name`. It forces, or concedes, the `bound`."""

    player: str
    name: str
    bound: Value
    first: Case
    model: BoundModel
    H: HypothesisClass
    is_regret: bool
    notes: Sequence[str]

    @property
    def claim(self) -> tuple[str, str, str]:
        if self.player == ADVERSARY:
            return self.name, ">=", in_brief(self.bound, floor)
        return self.name, "<=", in_brief(self.bound, ceil)


class _Shown:
    """The cases of a strategy down to some depth, in words."""

    def __init__(self, strategy: MixedStrategy, extent: Extent, number: Number = in_brief) -> None:
        self.strategy = strategy
        self.number = number
        self.is_adversary = strategy.player == ADVERSARY
        levels = levels_of(strategy.first, lambda case: case.later, extent)
        self.depth = len(levels) - 1
        self.paths = list(self._paths())
        self.is_merged = any(path[-1].alike > 1 for path in self.paths)
        self.is_cut = any(map(self.goes_on, self.paths)) if self.depth else strategy.first.goes_on

    def _paths(self) -> Iterator[tuple[Case, ...]]:
        """Yield the way from below the root to each case, in preorder."""
        stack: list[tuple[Case, ...]] = [()]
        while stack:
            path = stack.pop()
            if path:
                yield path
            if len(path) < self.depth:
                stack += [(*path, case) for case in reversed((path[-1] if path else self.strategy.first).later)]

    def goes_on(self, path: Sequence[Case]) -> bool:
        """Say whether the strategy has more after a case at the last depth that is shown."""
        if len(path) < self.depth:
            return False
        return path[-1].step.best is None if self.is_adversary else path[-1].goes_on

    def round_drawn(self, drawn: Drawn) -> Phrase:
        if drawn.move is None:
            return ("end",)
        x, truth, shown = drawn.move
        if isinstance(truth, frozenset) and len(truth) == 1 and not self._has_sets:
            (truth,) = truth
        return (*self._at(x), *phrase(truth), *(() if shown is None else (" show ", *phrase(shown))))

    @property
    def _has_sets(self) -> bool:
        model = self.strategy.model
        return self.strategy.H.is_multi_label or model.any_set or model.shows_set

    def _at(self, x: Hashable) -> Phrase:
        return (*phrase(x), ": ") if len(self.strategy.H.instances) > 1 else ()

    def best(self, drawn: Drawn) -> Phrase:
        if drawn.best is None:
            return ()
        names, cost = drawn.best
        words = joined([*map(phrase, names[:_MOST_NAMED]), *([("...",)] if names[_MOST_NAMED:] else [])], ", ")
        return (*words, f" ({self.number(cost)})") if self.strategy.is_regret or self.strategy.model.lies else words

    @property
    def best_heading(self) -> str:
        if self.strategy.is_regret:
            return "best (loss)"
        return "target (lies)" if self.strategy.model.lies else "target"

    def heard(self, decision: Decision) -> Phrase:
        if decision.heard is None:
            return ()
        prediction, feedback, is_mistake = decision.heard
        model = self.strategy.model
        told = phrase(feedback)
        if is_mistake is not None and not model.is_own:
            outcome = "wrong" if is_mistake else "right"
            told = (outcome,) if model.is_silent else (*phrase(model.shown(feedback)), f" {outcome}")
        return told if prediction is None else (*phrase(prediction), " → ", *told)

    def chances(self, decision: Decision) -> Phrase:
        if len(decision.chances) == 1:
            return phrase(next(iter(decision.chances)))
        return joined(((*phrase(p), f" ({self.number(chance)})") for p, chance in decision.chances.items()), ", ")

    def decision(self, decision: Decision) -> Phrase:
        return (*self._at(decision.instance), *self.chances(decision))

    def history(self, path: Sequence[Case]) -> Phrase:
        rounds = [(*self._at(one.step.instance), *self.heard(after.step)) for one, after in pairwise(path)]
        return joined(rounds, "; ") or ("start",)

    @property
    def cut(self) -> str | None:
        return f"The strategy is cut after round {self.depth}." if self.is_cut else None

    @property
    def instance_key(self) -> str:
        return "the instance, then " if len(self.strategy.H.instances) > 1 else ""

    @property
    def round_key(self) -> str:
        has_choice = any(path[-1].step.move and path[-1].step.move[2] is not None for path in self.paths)
        return f"{self.instance_key}the correct answer{' and what is shown of it' * has_choice}"

    @property
    def heard_key(self) -> str:
        has_predictions = any(path[-1].step.heard.prediction is not None for path in self.paths if len(path) > 1)
        return "the prediction and, after →, the feedback" if has_predictions else "the feedback"


_SYMMETRY = "A symmetry renames hypotheses, instances and each instance's labels, and keeps the game."
_UNMERGED = "To list every case, give --unmerged, or merged=False."


def unfold_chances(strategy: MixedStrategy, extent: Extent) -> Picture:
    """Return the picture of a strategy: a box for each case."""
    shown = _Shown(strategy, extent)
    boxes = [Box("round" if shown.paths else "leaf", Worded(("start",)), None, -1, 0)]
    numbers = {strategy.first: 0}
    for path in shown.paths:
        case, step = path[-1], path[-1].step
        edge: Phrase
        if shown.is_adversary:
            edge, words = (in_brief(step.chance),), shown.round_drawn(step)
            words = joined(filter(None, (words, shown.best(step))), "; ")
        else:
            edge, words = shown.heard(step), shown.decision(step)
        edge = joined(filter(None, (edge, (f"×{case.alike}",) * (case.alike > 1))), " ")
        is_last = len(path) == shown.depth or not case.later
        kind = "cut" if shown.goes_on(path) else "leaf" if is_last else "round"
        numbers[case] = len(boxes)
        parent = numbers[path[-2]] if len(path) > 1 else 0
        boxes.append(Box(kind, Worded(words), Caption(None, Worded(edge), False), parent, len(path)))
    if shown.is_adversary:
        key = [("round", f"a round, with {shown.round_key}."), ("leaf", f"a last round; {shown.best_heading}.")]
        key += [("", "An edge is the chance of the next round.")]
        alike = "With ×k, that is split evenly over k rounds that a symmetry makes alike."
    else:
        key = [("round", f"{shown.instance_key}the predictions (their chances)."), ("leaf", "a last round.")]
        key += [("", f"An edge is {shown.heard_key}.")]
        alike = "With ×k, it stands for k cases that a symmetry makes alike."
    sentences = [*[alike] * shown.is_merged, *strategy.notes]
    key += [("cut", "more follows."), *(("", sentence) for sentence in sentences)]
    return Picture(strategy.claim, shown.cut, boxes, False, key=key)


class ChanceTable(NamedTuple):
    """A strategy as a table: a row for each stream, or for each decision."""

    title: str
    grid: list[list[Phrase]]
    notes: list[str]

    def words(self) -> list[list[str]]:
        return [["".join(words) for words in row] for row in self.grid]


def tabulate(strategy: MixedStrategy, extent: Extent, number: Number = in_brief) -> ChanceTable:
    shown = _Shown(strategy, extent, number)
    rows: list[list[Phrase]] = []
    if shown.is_adversary:
        streams = [path for path in shown.paths if len(path) == shown.depth or not path[-1].later]
        rounds = [[case.step for case in path if case.step.move] for path in streams]
        width = max(map(len, rounds), default=0)
        header = ["chance", "streams", *(f"round {t + 1}" for t in range(width)), shown.best_heading]
        for path, drawn in zip(streams, rounds, strict=True):
            chance, count = prod(case.step.chance for case in path), prod(case.alike for case in path)
            played = [*map(shown.round_drawn, drawn), *[()] * (width - len(drawn))]
            rows.append([(number(chance),), (str(count),), *played, shown.best(path[-1].step) or ("...",)])
        last = "the best hypotheses, with their loss" if strategy.is_regret else "the possible targets"
        notes = [f"The adversary draws one row. Each round gives {shown.round_key}.", f"The last column has {last}."]
        alike = "A row's chance is split evenly over its streams, which a symmetry makes alike."
    else:
        header = ["after", "cases", "instance", "predicts (chance)"]
        for path in sorted(shown.paths, key=len):
            step, count = path[-1].step, prod(case.alike for case in path)
            rows.append([shown.history(path), (str(count),), phrase(step.instance), shown.chances(step)])
        notes = [f"The first column lists the rounds so far. Each gives {shown.instance_key}{shown.heard_key}."]
        alike = "A row stands for so many cases, which a symmetry makes alike."
    notes += [*[alike, _SYMMETRY, _UNMERGED] * shown.is_merged, *strategy.notes, *filter(None, [shown.cut])]
    grid: list[list[Phrase]] = [[(word,) for word in header], *rows]
    if not shown.is_merged:
        grid = [[row[0], *row[2:]] for row in grid]
    return ChanceTable(f"The {strategy.player} for {' '.join(strategy.claim)}", grid, notes)


def table_text(strategy: MixedStrategy, extent: Extent, _: Style) -> str:
    table = tabulate(strategy, extent)
    return f"{table.title}\n{grids.as_text(table.words(), table.notes, flush_left=True)}\n"


def table_csv(strategy: MixedStrategy, extent: Extent, _: Style) -> str:
    """Return the table with every number in full. Its notes follow in a last column."""
    table = tabulate(strategy, extent, in_full)
    header, *rows = table.words()
    notes = [" ".join([f"{table.title}.", *table.notes]), *[""] * len(rows)]
    lines = [[*header, "notes"], *([*row, note] for row, note in zip(rows, notes, strict=False))]
    return grids.as_csv([word if word.isdecimal() else spreadsheet_text(word) for word in row] for row in lines)


def table_latex(strategy: MixedStrategy, extent: Extent, style: Style) -> str:
    table = tabulate(strategy, extent)
    grid = [[as_latex(words, style.latex_names) for words in row] for row in table.grid]
    columns = "@{}" + r"@{\hspace{0.8em}}".join("l" * len(grid[0])) + "@{}"
    return grids.fitted(grids.as_tabular(grid, columns, [spelt_out(table.title), *table.notes]), style.width)


def players_html(strategies: Sequence[MixedStrategy], max_depth: int | None = None) -> str:
    """Return the picture and the table of each strategy."""
    parts = []
    for strategy in strategies:
        table = tabulate(strategy, Extent(max_depth, boxes=TABLE_CASES))
        picture = picture_html(partial(unfold_chances, strategy))
        rows = f'<div style="overflow: auto; max-height: 40em">{grids.as_html(table.words(), table.notes)}</div>'
        parts.append(f"<h3>{html.escape(table.title)}</h3>{picture}{rows}")
    return "".join(parts)
