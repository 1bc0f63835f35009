"""A rule class, a model and the options, all checked."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.engines.base import Settings
from dimsolve.engines.choice import make_settings
from dimsolve.models.problem import MULTI_LABEL, Problem, as_offsets, make_problem, model_name
from dimsolve.rules.rule import Rule
from dimsolve.rules.rule_class import RuleClass
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Budget

# Each method, for `without=`. None of them changes a value.
SWITCHES = ("guessing", "listing", "parts", "symmetry", "table", "trees")

_MOST_INSTANCES = 4096
_MOST_CELLS = 1 << 22


@dataclass(frozen=True, eq=False)
class RuleProblem:
    """`palette` poses the model on one instance, with a hypothesis for each cell that the rule can give."""

    H: RuleClass
    palette: Problem
    offsets: tuple[int, ...] | None
    horizon: int | None
    settings: Settings

    def as_table(self, budget: Budget) -> HypothesisClass | None:
        """The class as a table, if that is the better way to solve it."""
        H = self.H
        if isinstance(H._rule, Rule):
            if "table" in self.settings.without or (instances := H._instances.measure(budget)) > _MOST_INSTANCES:
                return None
            if instances * H._hypotheses.measure(budget) > min(_MOST_CELLS, self.settings.memory // 16):
                return None
        return H._whole_table(budget)


def pose_rule(
    H: RuleClass,
    model: str,
    family: Iterable[Iterable[Hashable]] | None,
    offsets: Any,
    horizon: int | None,
    engine: str,
    memory_limit: int | None = None,
    threads: int | None = None,
    without: Iterable[str] = (),
) -> RuleProblem:
    model = model_name(model)
    if model == "MSdim":
        raise InputError("MSdim needs a table; if the class is small enough, use H.to_table()")
    if str(engine).lower() == "search":
        raise InputError("the engine 'search' needs a table; use 'sat' or 'cpsat', or H.to_table()")
    if model not in MULTI_LABEL and isinstance(rule := H._rule, Rule) and H.is_multi_label:
        place = next(place for cell, place in zip(rule.cells, rule.examples, strict=True) if len(cell) > 1)
        raise InputError(
            f"{model} needs one label in each cell, but the rule allows several for {place}; "
            f"the models for sets are {', '.join(MULTI_LABEL)}"
        )
    if isinstance(H._rule, Rule):
        rows = [[cell] for cell in H._cell_sets]
        palette = make_problem(HypothesisClass(rows, labels=H.labels, family=H.family), model, family, horizon=horizon)
    else:
        palette = make_problem(H._rule, model, family, horizon=horizon)
    if offsets is not None:
        if (items := H._hypotheses.items) is None:
            raise InputError("offsets need one entry per hypothesis, so the hypotheses must be a plain list")
        offsets = as_offsets(HypothesisClass([[0]] * len(items), names=items), model, offsets)
        if max(offsets) >> 60:
            raise InputError("the offsets of a rule class must be below 2^60")
    switches = frozenset([without] if isinstance(without, str) else without)
    if unknown := switches.difference(SWITCHES):
        raise InputError(f"unknown switch {min(unknown)!r}; a rule class has {', '.join(SWITCHES)}")
    if switches >= {"listing", "trees"}:
        raise InputError("without both 'listing' and 'trees', nothing can prove an upper bound")
    settings = make_settings("sat" if str(engine).lower() == "auto" else engine, memory_limit, threads, None, ())
    return RuleProblem(H, palette, offsets, palette.horizon, settings._replace(without=switches))
