"""Streams of examples, and random ones, realizable or noisy."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from numbers import Real
from random import Random
from typing import Any, NamedTuple

from dimsolve.classes.hypothesis_class import as_class
from dimsolve.classes.table import in_order
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.built_in import without_scale
from dimsolve.games.models.feedback import as_label, as_set, spell
from dimsolve.games.players import as_seed
from dimsolve.learners.arguments import as_rules
from dimsolve.quantities.dimension import Dimension
from dimsolve.quantities.names import Named, read_game
from dimsolve.support.errors import InputError, whole_number

MOST_ROUNDS = 100_000_000  # each is kept in memory


class Example(NamedTuple):
    """A round of a stream: the correct labels at an instance, and the one to show where the model shows only one."""

    instance: Hashable
    correct: frozenset[Hashable]
    shown: Hashable

    def feedback(self, model: object, prediction: Hashable) -> Any:
        """Return what the model tells a learner that made this prediction."""
        rules = as_rules(model).at(self.instance)
        return rules.respond(self.correct, self.shown, rules.check_prediction(prediction))


class _DrawnStream(list[Example]):
    """A stream that tells `play` its target."""

    target: Hashable


def as_example(item: object) -> Example:
    """Take (instance, correct) or (instance, correct, shown). By default the least correct label is shown."""
    if not isinstance(item, tuple | list) or len(item) not in (2, 3):
        raise InputError(f"an example is (instance, correct labels) or (instance, correct, shown), not {item!r:.80}")
    correct = as_set(item[1], "the set of correct labels")
    shown = in_order(correct)[0] if len(item) == 2 else as_label(item[2], "the label shown")
    if shown not in correct:
        raise InputError(f"the label shown, {shown!r}, is not among the correct labels {spell(correct)}")
    return Example(item[0], correct, shown)


def random_stream(
    H: Any,
    model: Named,
    rounds: int,
    *,
    target: Hashable = None,
    noise: float = 0,
    family: Iterable[Iterable[Hashable]] | None = None,
    seed: int | None = None,
) -> list[Example]:
    """Draw independent examples at uniform instances, whose sets go with the hypothesis `target` (by default random).

    For SLdim and MSdim the set is a random one of the family that holds the target's label; an instance without such a
    set is never drawn. With probability `noise` the set is instead one that the target does not explain, if there is
    one among the class's cells or in the family. The label shown is uniform in the set.

    >>> random_stream([[0], [1]], "Ldim", 1, target=1)
    [Example(instance=0, correct=frozenset({1}), shown=1)]
    """
    if isinstance(noise, bool) or not isinstance(noise, Real) or not 0 <= noise <= 1:
        raise InputError(f"noise must be a probability, not {noise!r}")
    game = read_game(model).with_parameters(family=family)
    # A stream is the same for every scale and every size of list, so the name need not give them.
    plain = Dimension(without_scale(game.rules)).fitted(**{"list_size": 1} | game.parameters)
    problem = plain.problem(as_class(H))
    cls, rules = problem.H, problem.model
    random = Random(f"stream {as_seed(seed)}")
    h = random.randrange(len(cls)) if target is None else cls.row_of(target)
    row = cls.table.codes[h].tolist()

    def truths(local: BoundModel, cell: frozenset[Hashable]) -> list[frozenset[Hashable]]:
        honest = [truth for truth, lies in local.truths(cell, local.labels) if not lies]
        if not all(truth and isinstance(truth, frozenset) for truth in honest):
            raise InputError(f"a stream holds sets of labels, but {rules.name} has other truths at {spell(cell)}")
        return honest

    @cache
    def pool(x: int | None) -> Sequence[frozenset[Hashable]]:
        """Return every set that may be correct at an instance, or at any."""
        local = rules if x is None else rules.at(cls.instances[x])
        return rules.family or list(dict.fromkeys(truth for cell in cls.cell_sets for truth in truths(local, cell)))

    @cache
    def sets_of(x: int | None, code: int, explained: bool) -> list[frozenset[Hashable]]:
        own = set(truths(rules if x is None else rules.at(cls.instances[x]), cls.cell_sets[code]))
        return [shown for shown in pool(x) if (shown in own) == explained]

    def sets(x: int, explained: bool) -> list[frozenset[Hashable]]:
        """Return the sets of the pool that the target explains at an instance, or those that it does not."""
        return sets_of(x if rules.varies else None, row[x], explained)

    columns = [x for x in range(len(row)) if sets(x, explained=True)]
    if not columns:
        cause = "no set of the family holds a label of the target" if rules.family else "the target is nowhere defined"
        raise InputError(f"{cause}, so no stream is realizable by it")
    stream = _DrawnStream()
    stream.target = cls.names[h]
    for _ in range(whole_number(rounds, "rounds", most=MOST_ROUNDS)):
        x = random.choice(columns)
        is_noisy = random.random() < noise and bool(sets(x, explained=False))
        correct = random.choice(sets(x, explained=not is_noisy))
        stream.append(Example(cls.instances[x], correct, random.choice(in_order(correct))))
    return stream
