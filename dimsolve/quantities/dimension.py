"""A model's dimension: the mistakes that the best deterministic learner can be forced to make."""

import time
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from math import inf
from typing import TYPE_CHECKING, Any

from dimsolve.classes.hypothesis_class import Family, GivenByRule
from dimsolve.engines.choice import make_settings
from dimsolve.games.cost import Cost
from dimsolve.games.models.arguments import Arguments
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.feedback import Labels
from dimsolve.games.models.user_model import UserModel
from dimsolve.games.problem import NEEDED, PARAMETERS, Problem, as_offsets, make_problem
from dimsolve.oracles.ladder import Deepening
from dimsolve.oracles.protocol import Oracle
from dimsolve.oracles.table import TableOracle
from dimsolve.proofs.tree import Node
from dimsolve.quantities.quantity import SPECIAL_OPTIONS, Options, Quantity
from dimsolve.quantities.result import Evidence, Result
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.fractions import Value
from dimsolve.support.limits import GRACE, Timer, check_executor
from dimsolve.support.progress import reporting
from dimsolve.support.sharing import Shared
from dimsolve.support.stopping import INTERRUPT, keeping

if TYPE_CHECKING:
    from dimsolve.checker.checker import Verdict
    from dimsolve.proofs.certificate import Certificate
    from dimsolve.quantities.class_formulas import QuantityFormula, UnknownShape

_NEEDS_A_TABLE = "a question about a version space or other offsets needs a table; use H.to_table()"


@dataclass(frozen=True)
class Dimension(Quantity):
    """The value of the game of the model `rules`, which has no labels or parameters of its own yet."""

    rules: BoundModel
    gamma: Fraction | None = None
    list_size: int | None = None
    lies: int | None = None
    horizon: int | None = None
    offsets: tuple[int, ...] | Mapping[Hashable, int] | None = None
    family: Family | None = None

    uses = SPECIAL_OPTIONS

    @property
    def model(self) -> BoundModel:
        return self.rules

    @property
    def name(self) -> str:
        return self.rules.title if isinstance(self.rules, UserModel) else self.rules.name

    @property
    def short_name(self) -> str | None:
        return self.rules.short_name

    def _arguments(self) -> Arguments:
        """Put a user's arguments to their model first, and leave out `lies=0`."""
        ours = super()._arguments()
        own = self.rules.arguments if isinstance(self.rules, UserModel) else Arguments()
        named = tuple(pair for pair in ours.named if pair != ("lies", 0))
        return Arguments(own.positional + ours.positional, own.named + named)

    def _name_in_files(self) -> str:
        """Use the model's identifier, since `Near(-1)` and `Near(1)` differ only in what a file's name drops."""
        if not isinstance(self.rules, UserModel):
            return str(self)
        return f"{self.rules.name}({super()._arguments()})"

    @property
    def takes(self) -> tuple[str, ...]:
        return tuple(name for name in PARAMETERS if name == "horizon" or name in self.rules.options)

    @property
    def needs(self) -> Mapping[str, object]:
        return {name: example for name, example in NEEDED.items() if name in self.rules.options}

    def checked(self, parameter: str, value: Any) -> Any:
        return PARAMETERS[parameter](value)

    @property
    def takes_rules(self) -> bool:
        return "gamma" not in self.rules.options

    @property
    def takes_sets(self) -> bool:
        return self.rules.takes_sets and not self.lies

    @property
    def ignores_label_names(self) -> bool:
        return not self.rules.is_own and "family" not in self.rules.options

    @property
    def ignores_unused_cells(self) -> bool:
        return not self.rules.is_own

    def problem(self, H: Any) -> Problem[Any]:
        """Return the game on this class, or refuse the class."""
        return make_problem(H, self.rules, **self.parameters)

    def check(self, H: Any) -> None:
        self.problem(H)

    def check_options(self, H: Any, options: Options) -> None:
        search = DimensionSearch(self, H, options)
        if options.executor is not None or options.log is not None:
            search._oracle_for_parts()

    def solve(self, H: Any, options: Options, timer: Timer) -> Result:
        search = DimensionSearch(self, H, options)
        if options.executor is None and options.log is None:
            return search._solve(timer)
        check_executor(options.executor)
        whole = search._oracle_for_parts()
        from dimsolve.oracles.spread import in_parts

        with in_parts(whole, options.executor, options.log) as search._oracle:
            return search._solve(timer)

    def rules_read(self, model: BoundModel, cells: Sequence[Labels], timer: Timer) -> Iterator[object]:
        numbers: dict[Hashable, int] = {}  # a feedback may print as another does, so it is known by its first place

        def as_numbers(cost: Cost) -> tuple[object, ...]:
            return (*cost, model.budget) if cost.spent else (cost.loss, cost.lies)

        for c, cell in enumerate(cells):
            for p in model.predictions(model.labels):
                fates = model.fates(cell, p).items()
                yield c, [(numbers.setdefault(feedback, len(numbers)), as_numbers(cost)) for feedback, cost in fates]

    def difference_from(self, verdict: "Verdict") -> str | None:
        """Accept for a bare model every value of its game, the randomised ones included."""
        return super().difference_from(verdict) if self.parameters else None

    def _is_stated(self, parameter: str, value: Any, verdict: "Verdict") -> bool:
        if parameter == "family":
            return frozenset(value) == verdict.family
        if parameter == "offsets" and verdict.offsets is None:
            return bool(value == (0,) * verdict.hypotheses)
        return super()._is_stated(parameter, value, verdict)

    def formula(self, shape: "UnknownShape", timer: Timer) -> "QuantityFormula":
        from dimsolve.quantities.class_formulas import GameFormula

        return GameFormula(str(self.without("family")), self.problem(shape.sample), shape, timer)


def game_title(problem: Problem[Any]) -> str:
    """Name a game as a verdict does, but with a user's arguments as they were written: Near(1; horizon 4)."""
    from dimsolve.proofs.claims import claim_of  # the checker is slow to import

    model = problem.model
    if not isinstance(model, UserModel) or not model.arguments:
        return claim_of(problem).game
    parameters = replace(claim_of(problem), budget=None).game.removeprefix(model.name)[1:-1]  # the arguments fix that
    return with_details(f"{model.title}({model.arguments})", parameters)


def randomized_name(kind: str, game: str, horizon: int | None) -> str:
    """Name another kind of value of a game, as in minimax_regret(LDknown, 3)."""
    return f"{kind}({game})" if horizon is None else f"{kind}({game}, {horizon})"


def with_details(name: str, details: str) -> str:
    """Add details such as "horizon 4" to a name, inside its brackets if it has some."""
    if not details:
        return name
    return f"{name[:-1]}; {details})" if name.endswith(")") else f"{name}({details})"


@dataclass(frozen=True, eq=False)
class TreeEvidence(Evidence):
    """The oracle that proved the bounds, which makes the tree and the strategy when they are asked for."""

    problem: Problem[Any]  # as it was asked; the oracle's may be a rule class's table
    oracle: Oracle[Any]
    position: Any
    lower: Value
    upper: Value
    reached: Value  # the target that the oracle has reached; no value lies between that and `lower`
    built: list[Node] = field(default_factory=list)

    @property
    def game(self) -> str:
        return game_title(self.problem)

    @property
    def parameters(self) -> Mapping[str, Any]:
        return self.problem.parameters()

    def tree(self, timer: Timer) -> Node:
        if not self.built:
            self.built.append(self.oracle.tree(self.position, self.reached, timer))
        return self.built[0]

    def as_html(self, timer: Timer) -> str:
        """Return the picture of the tree, which any viewer shows, and then the page with its game."""
        from dimsolve.drawing.pictures import Extent
        from dimsolve.drawing.renderers import tree_html
        from dimsolve.oracles.game_graph import playable_page

        if self.lower < 0:
            return ""
        self.tree(timer)
        certificate = self.certificate(False, Timer())
        page = playable_page(certificate, Extent(), timer)._repr_html_()
        return f"{tree_html(certificate)}<details open><summary>Explore and play</summary>{page}</details>"

    def reason(self) -> str | None:
        if self.lower < inf or not isinstance(self.oracle, TableOracle):
            return None
        return self.oracle.why_infinite(self.position)

    def certificate(self, upper: bool, timer: Timer) -> "Certificate":
        from dimsolve.oracles.certifying import best_tree, certify, certify_by_rule

        by_rule = isinstance(self.problem.H, GivenByRule)
        if upper and by_rule:
            raise InputError(
                "a rule class's certificate holds a sub-table or a wired tree, which cannot prove an upper bound; "
                "if the class is small enough, solve H.to_table()"
            )
        tree, lower = best_tree(self.oracle, self.position, self.tree, self.lower, timer)
        if by_rule:
            return certify_by_rule(self.problem, tree, int(lower))
        assert isinstance(self.oracle, TableOracle)
        return certify(
            self.oracle, self.position, tree, lower, self.upper if upper and self.upper < inf else None, timer
        )


class DimensionSearch(Shared):
    """One game on one class, with the oracle that remembers what it has proved. `Solver` is its public form."""

    def __init__(self, dimension: Dimension, H: Any, options: Options) -> None:
        self._problem = dimension.problem(H)
        self._progress = options.progress
        self._oracle: Oracle[Any]
        settings = options.engine, options.memory_limit, options.threads, options.block_depth, options.without
        if isinstance(H, GivenByRule):
            from dimsolve.rules.oracle import RuleOracle

            self._oracle = RuleOracle(self._problem, *settings)
        else:
            self._oracle = TableOracle(self._problem, make_settings(*settings))

    def _solve(
        self, timer: Timer, version_space: Iterable[Hashable] | None = None, offsets: Iterable[int] | None = None
    ) -> Result:
        """Return the dimension of a version space, or the bounds that the timer allows."""
        start = time.perf_counter()
        name = self._problem.model.name
        offsets = None if offsets is None else self._checked_offsets(offsets)
        asked = self._problem if offsets is None else replace(self._problem, offsets=offsets)
        bounds: Deepening | None = None

        def result(stopped: str | None) -> Result:
            assert bounds is not None
            evidence = TreeEvidence(name, asked, oracle, at, bounds.lower, bounds.upper, bounds.reached)
            stats = {"seconds": time.perf_counter() - start, "states": 0, **oracle.stats()}
            return Result(bounds.lower, bounds.upper, stopped, evidence, oracle.settings.engine, counting_bound, stats)

        with keeping(lambda: None if bounds is None else result(INTERRUPT)):
            # A small class takes no time to prepare, and its bounds may settle the value.
            preparing = Timer(timer.remaining + GRACE)
            with suppress(LimitReached):  # the limit comes up again below, once there are bounds to return
                self._prepared(preparing)
            oracle = self._oracle
            at = self._position(version_space, offsets)
            bounds = Deepening(partial(oracle.reaches, at), oracle.first_bounds(at))
            counting_bound = bounds.upper
            try:
                with reporting(self._progress, name) as report:
                    bounds = Deepening(bounds.reaches, oracle.bounds(at, preparing))
                    counting_bound = bounds.upper
                    bounds.run(timer, report)
            except LimitReached as limit:
                return result(limit.reason)
            except MemoryError:
                return result("memory")
            return result(None)

    def _prepared(self, timer: Timer) -> Oracle[Any]:
        """Return the oracle, after a small rule class has been replaced by its table."""
        self._oracle = self._oracle.prepared(timer)
        return self._oracle

    def _position(self, version_space: Iterable[Hashable] | None, offsets: Iterable[int] | None) -> Any:
        if isinstance(self._problem.H, GivenByRule) and version_space is not None:
            raise InputError(_NEEDS_A_TABLE)
        return self._oracle.position(version_space, None if offsets is None else self._checked_offsets(offsets))

    def _checked_offsets(self, offsets: Iterable[int]) -> tuple[int, ...] | None:
        H, model = self._problem.H, self._problem.model
        if isinstance(H, GivenByRule):
            raise InputError(_NEEDS_A_TABLE)
        checked = as_offsets(H, model, offsets)
        if not model.hides_mistakes and self._problem.offsets is None:
            raise InputError(f"to ask {model.name} about other offsets, make the Solver with offsets")
        return checked

    def _oracle_for_parts(self) -> TableOracle:
        """Return the oracle if its work can be cut into parts, for an executor or a log."""
        oracle = self._oracle
        if not isinstance(oracle, TableOracle):
            raise InputError("an executor or a log needs a table; if the class is small enough, use H.to_table()")
        if not oracle.is_compiled:
            engine = oracle.settings.engine
            cause = self._problem.model.name if engine == "search" else f"the engine {engine}"
            raise InputError(f"an executor or a log needs the compiled search, which {cause} does not use")
        return oracle
