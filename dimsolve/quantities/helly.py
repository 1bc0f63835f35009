"""The Helly number of a family, by CP-SAT."""

from collections.abc import Hashable, Iterable
from typing import Self

from dimsolve.classes.hypothesis_class import Family, HypothesisClass, as_family
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import Timer, check_time_limit, in_worker


class HellyNumber(int):
    """An int whose `witness` is a largest minimal subfamily with empty intersection, or () if there is none."""

    witness: Family

    def __new__(cls, witness: Family) -> Self:
        number = super().__new__(cls, max(1, len(witness)))
        number.witness = witness
        return number

    def __reduce__(self) -> tuple[type[Self], tuple[Family]]:
        return type(self), (self.witness,)


def helly_number(
    family: Iterable[Iterable[Hashable]] | HypothesisClass, *, time_limit: float | None = None
) -> HellyNumber:
    """Return the least p such that sets of the family with empty intersection always include p or fewer with one too.

    This is Definition 8 of Raman, Subedi and Tewari (arXiv 2306.06247). It is 1 if all of the sets share a label.
    A class stands for its family. At the time limit it raises `LimitReached`.

    >>> number = helly_number([{0, 1}, {0, 2}, {1, 2}, {0, 1, 2}])
    >>> number, [sorted(labels) for labels in number.witness]
    (3, [[0, 1], [0, 2], [1, 2]])
    """
    given = family.family if isinstance(family, HypothesisClass) else family
    if given is None:
        raise InputError("the class has no family")
    sets = as_family(given)
    timer = Timer(check_time_limit(time_limit))
    if frozenset.intersection(*sets):
        return HellyNumber(())
    return HellyNumber(tuple(sets[i] for i in _largest_minimal(sets, timer)))


def _largest_minimal(sets: Family, timer: Timer) -> list[int]:
    """Return the positions of a largest minimal subfamily with empty intersection.

    Every label is missed by a chosen set, and each chosen set has a label of its own that no other misses.
    """
    from ortools.sat.python import cp_model

    from dimsolve.encodings.solvers.cpsat import solve_model

    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    chosen = [model.new_bool_var("") for _ in sets]
    missed_by = set()
    for label in frozenset().union(*sets):
        timer.check()
        missed_by.add(tuple(i for i, labels in enumerate(sets) if label not in labels))
    owns: list[list[cp_model.IntVar]] = [[] for _ in sets]
    own = [model.new_bool_var("") for _ in missed_by]
    for missing, is_own in zip(sorted(missed_by), own, strict=True):
        timer.check()
        model.add_bool_or(chosen[i] for i in missing)
        model.add(sum(chosen[i] for i in missing) <= 1).only_enforce_if(is_own)
        for i in missing:
            owns[i].append(is_own)
    for is_chosen, labels in zip(chosen, owns, strict=True):
        timer.check()
        model.add(sum(labels) == 1).only_enforce_if(is_chosen)
    model.add(sum(own) == sum(chosen))
    solver.parameters.num_workers = 1  # the same witness in every run
    solver.parameters.linearization_level = 0
    solver.parameters.cp_model_presolve = False  # it has been the cause of false refutations, and one ends the climb
    best: list[int] = []
    # Only a refutation ends the climb, so a solver that gives up never settles the number.
    try:
        while in_worker(lambda part: solve_model(solver, model, part), timer, solver.stop_search):
            best = [i for i, is_chosen in enumerate(chosen) if solver.value(is_chosen)]
            model.add(sum(chosen) > len(best))
    except LimitReached as limit:
        raise LimitReached(limit.reason, f"{limit}; the Helly number is at least {max(2, len(best))}") from None
    if not best:
        raise RuntimeError("CP-SAT found no minimal subfamily, although the family has an empty intersection")
    return best
