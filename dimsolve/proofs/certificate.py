"""A class and the proofs of its bounds, and the file that holds them."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from math import inf
from pathlib import Path
from typing import Any, Self

from dimsolve.checker import checker
from dimsolve.classes.hypothesis_class import HypothesisClass, as_class
from dimsolve.games.cost import as_loss
from dimsolve.games.models.model import Model
from dimsolve.games.problem import Problem, make_problem
from dimsolve.proofs.checking import check_file, checking
from dimsolve.proofs.claims import claim_of
from dimsolve.proofs.flat_tree import flatten
from dimsolve.proofs.model_table import rules_from_json
from dimsolve.proofs.saving import save_proof
from dimsolve.proofs.strategy import Strategy
from dimsolve.proofs.strategy_json import strategy_json
from dimsolve.proofs.tree import Node
from dimsolve.proofs.tree_json import tree_json, tree_of
from dimsolve.proofs.turn import Turn
from dimsolve.proofs.verification import Subject
from dimsolve.proofs.writing import FileNames, dump, problem_json
from dimsolve.support.errors import InputError, whole_number
from dimsolve.support.fractions import Value
from dimsolve.support.limits import Timer
from dimsolve.support.output import PathLike
from dimsolve.support.progress import with_timer


@dataclass(frozen=True, eq=False, repr=False)
class Certificate:
    """The proof of `lower` and, unless `upper` is None, that of `upper`, for any quantity.

    It is only a claim until `verify` has accepted its file. `H` is the class that the file carries, or for a wired tree
    the rule class.
    """

    _claim: checker.Verdict
    H: Any
    _subject: Subject
    _pieces: Callable[[Timer], Iterable[bytes | bytearray]]  # of the file's text
    _drawn: tuple[Problem[Any], Node] | None = None  # a deterministic game, and its tree
    _shattered: tuple[Hashable, ...] | None = None
    _strategy: Turn | None = None  # of a game with another order of moves

    @classmethod
    def from_tree(
        cls,
        H: Any,
        model: str | Model,
        tree: Node,
        lower: Value,
        *,
        family: Iterable[Iterable[Hashable]] | None = None,
        gamma: Fraction | int | str | None = None,
        offsets: Iterable[int] | None = None,
        horizon: int | None = None,
        list_size: int | None = None,
        lies: int | None = None,
        subtable: bool = False,
    ) -> Self:
        """Claim that a tree forces the loss `lower`. `subtable` says that H is a part of a larger class."""
        problem = make_problem(
            as_class(H),
            model,
            family=family,
            gamma=gamma,
            offsets=offsets,
            horizon=horizon,
            list_size=list_size,
            lies=lies,
        )
        bound = as_loss(lower, "lower") if problem.model.is_own else whole_number(lower, "lower")
        return cls._of_game(problem, tree, bound, subtable=bool(subtable))

    @classmethod
    def _of_game(
        cls,
        problem: Problem[HypothesisClass],
        tree: Node,
        lower: Value,
        strategy: Strategy | None = None,
        subtable: bool = False,
    ) -> Self:
        """Make the certificate of a deterministic game from its tree and its strategy."""
        claim = replace(claim_of(problem, lower, strategy.bound if strategy else None), subtable=subtable)
        pieces = partial(_game_text, problem, claim, tree, strategy)
        return cls(claim, problem.H, Subject.of(problem), pieces, (problem, tree))

    @classmethod
    def load(
        cls,
        path: PathLike,
        *,
        max_bytes: int = checker.MAX_BYTES,
        time_limit: float | None = None,
        progress: bool = False,
    ) -> Self:
        """Check a file as `verify` does, and read it back with its tree or its strategy."""
        with checking(time_limit, progress) as timer:
            checked = check_file(path, max_bytes, timer)
            if checked.verdict is None:
                raise InputError(f"{path} is a wired tree, which means nothing without its class; use verify(path, H)")
            if checked.data["format"] == checker.PARAMETER_FORMAT:
                H, verdict = checked.carried, checked.verdict
                strategy = Turn.from_file(checked.data, H, timer)
                if strategy is None:
                    raise InputError(f"{path} holds a witness for {verdict.model}, and no tree; use verify(path)")
                return cls(verdict, H, Subject(H, None, None), partial(_as_it_was, checked.text), _strategy=strategy)
            if checked.claim is None:
                raise InputError(f"{path} holds a randomised game's strategies, and no tree; use verify(path)")
            if checked.tree is None:
                raise InputError(f"{path} holds a shattered set, and no tree; use verify(path)")
            if any(offset % 1 for offset in checked.verdict.offsets or ()):
                raise InputError(f"{path} has offsets that are not whole, which no game here has; use verify(path)")
            H, verdict = checked.carried, checked.verdict
            options = {key: getattr(verdict, key) for key in ("gamma", "offsets", "horizon", "list_size")}
            if verdict.own_model:
                problem = make_problem(H, rules_from_json(checked.data, checked.claim, H), **options)
            else:
                problem = make_problem(H, verdict.model, lies=verdict.lies or None, **options)
            # It is saved again as it was, since its strategy follows its own numbering.
            pieces = partial(_as_it_was, checked.text)
            return cls(verdict, H, Subject.of(problem), pieces, (problem, tree_of(checked, H, problem.model, timer)))

    @property
    def claim(self) -> checker.Verdict:
        """What `verify` returns if it accepts the file."""
        return self._claim

    @property
    def model(self) -> str:
        return self.claim.model

    @property
    def lower(self) -> Value:
        return self.claim.lower

    @property
    def upper(self) -> Value | None:
        return self.claim.upper

    @property
    def subtable(self) -> bool:
        """Whether `H` is a part of a larger class."""
        return self.claim.subtable

    @property
    def tree(self) -> Node:
        """The shattered tree behind `lower`, in a deterministic game."""
        return self._game_and_tree()[1]

    @property
    def _problem(self) -> Problem[Any]:
        return self._game_and_tree()[0]

    def _game_and_tree(self) -> tuple[Problem[Any], Node]:
        if self._drawn is None:
            raise InputError(f"the certificate of {self.claim.game} has no tree")
        return self._drawn

    @property
    def shattered(self) -> tuple[Hashable, ...]:
        """The shattered set behind `lower`, for the VC dimension."""
        if self._shattered is None:
            raise InputError(f"the certificate of {self.claim.game} has no shattered set")
        return self._shattered

    def save(self, path: PathLike, *, time_limit: float | None = None, progress: bool = False) -> None:
        """Write the file. It is gzipped if its name ends in .gz.

        If the path holds a proof of the same class and game with a tighter bound, that one stays, and this one
        is saved beside it, as NAME-1.json. If `time_limit` cuts saving short, nothing is written.
        """
        self._save(path, time_limit, progress)

    def _save(self, path: PathLike, time_limit: float | None = None, progress: bool = False) -> Path:
        """Save the file, and return the path that it went to."""
        with with_timer(time_limit, progress, f"the time limit cut saving short, so {path} is not written") as timer:
            return save_proof(self._pieces, self.claim, self._subject, path, timer)

    def _text(self, timer: Timer) -> bytearray:
        text = bytearray()
        for piece in self._pieces(timer):
            timer.check()
            text += piece
        return text

    def __repr__(self) -> str:
        return f"<Certificate: {self.claim}>"


def _game_text(
    problem: Problem[HypothesisClass], claim: checker.Verdict, tree: Node, strategy: Strategy | None, timer: Timer
) -> Iterable[bytes]:
    denominator = 1 if claim.lower == inf else Fraction(claim.lower).denominator
    names = FileNames(problem, timer, strategy.game.bounds.denominator if strategy else denominator)
    proofs = {
        "subtable": claim.subtable or None,
        "lower": {"bound": names.units(claim.lower), **tree_json(flatten(tree, timer), names, timer)},
        "upper": strategy and strategy_json(strategy, names, timer),
    }
    return dump(problem_json(problem, names, timer) | proofs)


def _as_it_was(text: bytearray, timer: Timer) -> list[bytearray]:
    return [text]
