"""A person at the terminal as the learner or as the adversary."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from itertools import chain, count, islice, product
from string import ascii_lowercase
from typing import Any, TypeVar

from dimsolve.classes.views import View
from dimsolve.drawing.pictures import reply_in_words
from dimsolve.games.models.base import MAX_PREDICTIONS
from dimsolve.games.players import Distribution
from dimsolve.learners.adversaries import FollowingAdversary
from dimsolve.learners.playing import GivingUp, Person, TakingBack
from dimsolve.learners.transcript import as_words
from dimsolve.oracles.follower import Follower, Sequel
from dimsolve.oracles.policy import best_prediction
from dimsolve.quantities.solver import Solver
from dimsolve.support.fractions import in_brief
from dimsolve.support.grids import MORE, as_text, ends
from dimsolve.support.output import printable

T = TypeVar("T")

_LISTED = 12
_UNDO = "undo", "u"


def _key(text: str) -> tuple[str, ...]:
    """Return what an answer is known by. Spaces do not count, and neither does the order of a set."""
    return tuple(sorted("".join(text.split()).split("|")))


def _loose_key(text: str) -> tuple[str, ...]:
    """Return the key of an answer without its brackets and quotes, so that 0,1 stands for (0, 1)."""
    return _key(re.sub(r"""[(){}'"]|,(?=\))""", "", text))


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


def _ask(question: str, choices: Mapping[str, T], hint: Callable[[], str], rounds_back: int = 1) -> T:
    """Ask until the answer is one of the choices. To undo is to go back by so many rounds, to the start of one."""
    by_key = {_key(text): value for text, value in choices.items()}
    counts = Counter(map(_loose_key, choices))
    by_loose_key = {_loose_key(text): value for text, value in choices.items() if counts[_loose_key(text)] == 1}
    listed = ends(list(choices), _LISTED)
    while True:
        try:
            answer = input(f"{question} [{', '.join(text or MORE for text in listed)}]: ")
        except EOFError:
            print()
            raise GivingUp from None
        if _key(answer) in by_key:
            return by_key[_key(answer)]
        if _loose_key(answer) in by_loose_key:
            return by_loose_key[_loose_key(answer)]
        word = answer.strip().lower()
        if word in _UNDO:
            raise TakingBack(rounds_back)
        if word in ("quit", "q"):
            raise GivingUp
        print(
            hint() if word in ("hint", "?") else f"{answer!r:.60} is none of the choices; or type hint, undo or quit."
        )


def _show(follower: Follower, x: Hashable | None = None) -> None:
    """Print who is alive: on every instance, or if they are too many, on the one that is asked."""
    alive = follower.costs_by_target()
    if not alive:
        print("\nNo hypothesis explains the feedback so far.")
        return
    H = follower.problem.H
    part = H.restrict(set(alive), [x] if x is not None and len(H.instances) > _LISTED else None)
    view = View(part, 16, _LISTED)
    costs = list(alive.values())
    header, *rows = view.grid()
    columns: dict[str, list[str]] = {}
    if follower.keeps_offsets:
        noun = "loss" if follower.model.is_own else "mistakes"
        columns[f"{noun} if it is the target"] = [in_brief(cost.loss) for cost in costs]
    if follower.model.budget is not None:
        columns[f"spent of {follower.model.budget}"] = [str(cost.spent) for cost in costs]
    for name, texts in columns.items():
        header = [*header, name]
        rows = [[*row, MORE if h is None else texts[h]] for row, h in zip(rows, view.rows, strict=True)]
    so_far = "" if follower.keeps_offsets else f"; mistakes so far: {costs[0].loss}"
    print(f"\nAlive: {len(alive):,} of {len(H):,}{so_far}")
    print(as_text([header, *rows], flush_left=True))


class _Prompted(Person):
    def last_word(self) -> None:
        with suppress(EOFError):
            if input("The game is over. Press Enter, or type undo: ").strip().lower() in _UNDO:
                raise TakingBack(1)


class HumanLearner(_Prompted):
    """A learner that asks the person for each prediction."""

    def __init__(self, solver: Solver) -> None:
        self.solver = solver
        self.H = solver.H
        self.model = solver.model
        self._follower = solver._follower()
        print(f"You are the learner, and {solver.dimension()}. At any prompt, type hint, undo or quit.")

    def predict(self, x: Hashable) -> Hashable:
        _show(self._follower, x)
        return _ask(f"The instance is {printable(x)}. Your prediction", self._choices(x), lambda: self._hint(x))

    def _choices(self, x: Hashable) -> dict[str, Hashable]:
        rules = self._follower.model.at(x)
        return _named(islice(rules.predictions(rules.labels), MAX_PREDICTIONS))

    def _hint(self, x: Hashable) -> str:
        follower = self._follower
        lines = []
        if not follower.losses_by_target():
            return "With no hypothesis alive, no prediction is better than another."
        for text, p in islice(self._choices(x).items(), _LISTED):
            if totals := [sequel.follower.value() for sequel in follower.sequels(x, p)]:
                lines.append(f"  after {text}, the adversary can force {in_brief(max(totals))} in all")
        return "\n".join([f"The SOA would predict {printable(as_words(best_prediction(follower, x)))}.", *lines])

    def update(self, x: Hashable, prediction: Hashable, feedback: Any) -> None:
        _, is_mistake, self._follower = self._follower.sequel(x, prediction, feedback)
        print(f"The reply: {reply_in_words(self._follower.model, feedback, is_mistake)}.")


class HumanAdversary(FollowingAdversary, _Prompted):
    """An adversary that asks the person for each move. Against the SOA, the game ends once no more can be forced."""

    def __init__(self, solver: Solver, against_soa: bool) -> None:
        super().__init__(solver)
        self._against_soa = against_soa
        self._instances = _named(self.H.instances)
        self._x: Hashable = None
        print(f"You are the adversary, and {self.result}. At any prompt, type hint, undo or quit.")

    @property
    def finished(self) -> bool:
        is_over = self._against_soa and self.follower.value() == max(self.follower.losses_by_target().values())
        if is_over:
            _show(self.follower)
            print("No more mistakes can be forced.")
        return is_over

    def instance(self) -> Hashable:
        def hint() -> str:
            tree = self.follower.tree()
            if tree.is_leaf:
                return "The best learner would make no more mistakes."
            return f"Ask {printable(tree.instance)}: you can force {in_brief(self.follower.value())} in all."

        _show(self.follower)
        while True:
            self._x = _ask("Your instance", self._instances, hint)
            if self.follower.can_ask(self._x):
                return self._x
            print("No live hypothesis can answer there.")

    def respond(self, prediction: Hashable, distribution: Distribution | None = None) -> Any:
        letters = chain.from_iterable(product(ascii_lowercase, repeat=n) for n in count(1))
        sequels = self.follower.sequels(self._x, prediction)
        by_letter: dict[str, Sequel] = dict(zip(map("".join, letters), sequels, strict=False))
        print(f"The learner predicts {printable(as_words(prediction))}. You may reply:")
        for letter, (feedback, is_mistake, later) in by_letter.items():
            told = reply_in_words(later.model, feedback, is_mistake)
            print(f"  {letter}) {told}; {len(later.losses_by_target()):,} alive")

        def changes_something(letter: str) -> bool:
            return by_letter[letter].follower.costs_by_target() != self.follower.costs_by_target()

        def hint() -> str:
            totals = {letter: sequel.follower.value() for letter, sequel in by_letter.items()}
            # A reply that changes nothing keeps the total, and gets no nearer to it.
            best = max(totals, key=lambda letter: (totals[letter], changes_something(letter)))
            lines = [f"  after {letter}, you can force {in_brief(total)} in all" for letter, total in totals.items()]
            return "\n".join([f"Reply {best}.", *lines])

        return self.answer(self._x, prediction, _ask("Your reply", by_letter, hint, rounds_back=0))
