"""Random streams of examples, realizable or noisy."""

from collections.abc import Hashable, Iterable
from functools import cache
from numbers import Real
from random import Random
from typing import Any

from dimsolve.classes.hypothesis_class import as_class
from dimsolve.classes.table import in_order
from dimsolve.learners.base import as_seed
from dimsolve.learners.feedback import Example, explains
from dimsolve.models.problem import make_problem, model_name
from dimsolve.support.errors import InputError, whole_number


def random_stream(
    H: Any,
    model: str,
    rounds: int,
    *,
    target: Hashable = None,
    noise: float = 0,
    family: Iterable[Iterable[Hashable]] | None = None,
    seed: int | None = None,
) -> list[Example]:
    """Independent examples at uniform instances, whose sets go with the hypothesis `target` (by default random).

    For SLdim and MSdim the set is a random one of the family that holds the target's label; an instance without such a
    set is never drawn. With probability `noise` the set is instead one that the target does not explain, if there is
    one among the class's cells or in the family. The label shown is uniform in the set.

    >>> random_stream([[0], [1]], "Ldim", 1, target=1)
    [Example(instance=0, correct=frozenset({1}), shown=1)]
    """
    if isinstance(noise, bool) or not isinstance(noise, Real) or not 0 <= noise <= 1:
        raise InputError(f"noise must be a probability, not {noise!r}")
    problem = make_problem(as_class(H), "SLdim" if model_name(model) == "MSdim" else model, family)
    cls, random = problem.H, Random(f"stream {as_seed(seed)}")
    row = cls.table.codes[random.randrange(len(cls)) if target is None else cls.row_of(target)].tolist()

    @cache
    def sets(code: int, explained: bool) -> list[frozenset[Hashable]]:
        rule, cell = "SLdim" if problem.family else "LDset", cls.cell_sets[code]
        return [shown for shown in problem.family or cls.cell_sets if explains(rule, cell, None, shown) == explained]

    columns = [x for x, code in enumerate(row) if not problem.family or sets(code, True)]
    if not columns:
        raise InputError("no set of the family holds a label of the target, so no stream is realizable by it")
    stream = []
    for _ in range(whole_number(rounds, "rounds")):
        x = random.choice(columns)
        correct = random.choice((random.random() < noise and sets(row[x], False)) or sets(row[x], True))
        stream.append(Example(cls.instances[x], correct, random.choice(in_order(correct))))
    return stream
