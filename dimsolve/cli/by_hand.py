"""A person at the terminal as the learner or as the adversary."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import chain, count, islice, product
from string import ascii_lowercase
from typing import Any, TypeVar

from dimsolve.classes.views import View
from dimsolve.cli.common import print_table
from dimsolve.games.models.base import MAX_PREDICTIONS, BoundModel
from dimsolve.games.players import Distribution
from dimsolve.learners.game_state import Option, Umpire, Umpired
from dimsolve.learners.playing import GivingUp
from dimsolve.learners.transcript import as_words
from dimsolve.quantities.solver import Solver
from dimsolve.support.grids import MORE, ends
from dimsolve.support.output import printable

T = TypeVar("T")

_LISTED = 12


def _key(text: str) -> tuple[str, ...]:
    """Return what an answer is known by. Spaces do not count, and neither does the order of a set."""
    return tuple(sorted("".join(text.split()).split("|")))


def _named(values: Iterable[T]) -> dict[str, T]:
    """Give each value a text of its own, by which it can be typed."""
    named: dict[str, T] = {}
    keys = set()
    for value in values:
        text = printable(as_words(value))
        while _key(text) in keys:  # such as 1 and "1"
            text += "'"
        named[text] = value
        keys.add(_key(text))
    return named


def _ask(question: str, choices: Mapping[str, T], hint: Callable[[], str]) -> T:
    """Ask until the answer is one of the choices."""
    by_key = {_key(text): value for text, value in choices.items()}
    listed = ends(list(choices), _LISTED)
    while True:
        try:
            answer = input(f"{question} [{', '.join(text or MORE for text in listed)}]: ")
        except EOFError:
            print()
            raise GivingUp from None
        if _key(answer) in by_key:
            return by_key[_key(answer)]
        word = answer.strip().lower()
        if word in ("quit", "q"):
            raise GivingUp
        print(hint() if word in ("hint", "?") else f"{answer!r:.60} is none of the choices; or type hint, or quit.")


def _show(umpire: Umpire, x: Hashable | None = None) -> None:
    """Print who is alive: on every instance, or if they are too many, on the one that is asked."""
    alive = umpire.alive()
    if not alive:
        print("\nNo hypothesis explains the feedback so far.")
        return
    part = umpire.H.restrict(set(alive), [x] if x is not None and len(umpire.H.instances) > _LISTED else None)
    view = View(part, 16, _LISTED)
    counts = list(alive.values())
    header, *rows = view.grid()
    if umpire.policy.hides_mistakes:
        header = [*header, "mistakes if it is the target"]
        rows = [[*row, MORE if h is None else str(counts[h])] for row, h in zip(rows, view.rows, strict=True)]
    so_far = "" if umpire.policy.hides_mistakes else f"; mistakes so far: {counts[0]}"
    print(f"\nAlive: {len(alive):,} of {len(umpire.H):,}{so_far}")
    print_table(header, rows)


def _told(model: BoundModel, feedback: Any, is_mistake: bool | None) -> str:
    """Put a reply in words. `is_mistake` is None if the learner is not told."""
    shown = f"show {printable(as_words(model.shown(feedback)))}"
    if is_mistake is None:
        return shown
    outcome = "wrong" if is_mistake else "right"
    return outcome if model.is_silent else f"{shown}, {outcome}"


class HumanLearner:
    """A learner that asks the person for each prediction."""

    def __init__(self, solver: Solver) -> None:
        self.solver = solver
        self.H = solver.H
        self.model = solver.model
        self._umpire = Umpire(solver)
        rules = self._umpire.policy.model
        self._choices = _named(islice(rules.predictions(rules.labels), MAX_PREDICTIONS))
        print(f"You are the learner, and {solver.dimension()}. At any prompt, type hint or quit.")

    def predict(self, x: Hashable) -> Hashable:
        _show(self._umpire, x)
        return _ask(f"The instance is {printable(x)}. Your prediction", self._choices, lambda: self._hint(x))

    def _hint(self, x: Hashable) -> str:
        umpire = self._umpire
        lines = []
        if not umpire.alive():
            return "With no hypothesis alive, no prediction is better than another."
        for text, p in islice(self._choices.items(), _LISTED):
            if totals := list(map(umpire.total, umpire.options(x, p))):
                lines.append(f"  after {text}, the adversary can force {max(totals)} in all")
        return "\n".join([f"The SOA would predict {printable(as_words(umpire.best_prediction(x)))}.", *lines])

    def update(self, x: Hashable, prediction: Hashable, feedback: Any) -> None:
        is_mistake = self._umpire.advance(x, prediction, feedback).is_mistake
        print(f"The reply: {_told(self._umpire.policy.model, feedback, is_mistake)}.")


class HumanAdversary(Umpired):
    """An adversary that asks the person for each move. Against the SOA, the game ends once no more can be forced."""

    def __init__(self, solver: Solver, against_soa: bool) -> None:
        super().__init__(solver)
        self._against_soa = against_soa
        self._instances = _named(self.H.instances)
        self._x: Hashable = None
        print(f"You are the adversary, and {self.result}. At any prompt, type hint or quit.")

    @property
    def finished(self) -> bool:
        is_over = self._against_soa and self.umpire.total() == max(self.umpire.alive().values())
        if is_over:
            _show(self.umpire)
            print("No more mistakes can be forced.")
        return is_over

    def instance(self) -> Hashable:
        def hint() -> str:
            tree = self.umpire.tree()
            if tree.is_leaf:
                return "The best learner would make no more mistakes."
            return f"Ask {printable(tree.instance)}: you can force {self.umpire.total()} in all."

        _show(self.umpire)
        while True:
            self._x = _ask("Your instance", self._instances, hint)
            if self.umpire.can_ask(self._x):
                return self._x
            print("No live hypothesis can answer there.")

    def respond(self, prediction: Hashable, distribution: Distribution | None = None) -> Any:
        umpire = self.umpire
        letters = chain.from_iterable(product(ascii_lowercase, repeat=n) for n in count(1))
        options: dict[str, Option] = dict(zip(map("".join, letters), umpire.options(self._x, prediction), strict=False))
        print(f"The learner predicts {printable(as_words(prediction))}. You may reply:")
        for letter, option in options.items():
            told = _told(umpire.policy.model, option.feedback, option.is_mistake)
            print(f"  {letter}) {told}; {len(umpire.alive(option)):,} alive")

        def hint() -> str:
            totals = {letter: umpire.total(option) for letter, option in options.items()}
            # A reply that changes nothing keeps the total, and gets no nearer to it.
            best = max(totals, key=lambda letter: (totals[letter], umpire.alive(options[letter]) != umpire.alive()))
            return "\n".join([f"Reply {best}.", *(f"  after {k}, you can force {n} in all" for k, n in totals.items())])

        feedback = _ask("Your reply", options, hint).feedback
        umpire.advance(self._x, prediction, feedback)
        return feedback
