"""From online to batch learning (PMB section 6)."""

from collections.abc import Hashable, Iterable
from copy import deepcopy
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from dimsolve.classes.hypothesis_class import as_class
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.feedback import spell
from dimsolve.games.players import Distribution, Learner, as_seed, distribution_of, draw
from dimsolve.learners import bounds
from dimsolve.learners.majority import HALVING
from dimsolve.learners.playing import agreed_model, check_labels, examples, model_of
from dimsolve.quantities.names import Named, read_game
from dimsolve.quantities.result import Result
from dimsolve.quantities.solver import solve_dimension
from dimsolve.support.errors import InputError, naming


class BatchPredictor:
    """The uniform mixture of a learner's states, as `online_to_batch` returns it."""

    def __init__(self, states: list[Learner], counts: list[int], model: BoundModel, seed: int) -> None:
        self._states = states
        self._counts = counts  # of the rounds before which the learner was in each state
        self._model = model
        self.seed = seed

    def distribution(self, x: Hashable) -> Distribution:
        """Return the probability of each label that may be predicted at x."""
        mixed: dict[Hashable, float | Fraction] = {}
        total = sum(self._counts)
        for state, count in zip(self._states, self._counts, strict=True):
            chances = distribution_of(state, x) or {state.predict(x): 1}
            for label, chance in chances.items():
                mixed[label] = mixed.get(label, 0) + chance * Fraction(count, total)
        return mixed

    def predict(self, x: Hashable) -> Hashable:
        """Draw a label from `distribution(x)`. The draw is fixed by the seed and x."""
        return draw(self.distribution(x), f"batch {self.seed} {spell(x)}")

    def error(self, test: Iterable[Any]) -> float | Fraction:
        """Return the mean chance of a mistake, or the mean loss, on examples (instance, all of its correct labels)."""
        found = examples(test)
        if not found:
            raise InputError("the error needs at least one example")
        measures = {x: self.distribution(x) for x in {example.instance for example in found}}
        shares = ((x, truth, p, share) for x, truth, _ in found for p, share in measures[x].items() if share)
        losses = ((share, self._model.at(x).price(truth, p).loss) for x, truth, p, share in shares)
        return sum(share * loss for share, loss in losses if loss) / Fraction(len(found))


def online_to_batch(
    learner: Learner, sample: Iterable[Any], *, model: Named | None = None, seed: int | None = None
) -> BatchPredictor:
    """Run a copy of any learner through a stream, and mix its states as they were before each update (PMB Lemma 6.1).

    In LDunknown the sample may be plain demonstrations (instance, one correct label).

    >>> from dimsolve.learners import SOA
    >>> predictor = online_to_batch(SOA([[0], [1]], "LDunknown"), [(0, 1)] * 4)
    >>> predictor.distribution(0), predictor.error([(0, {1})])
    ({0: Fraction(1, 4), 1: Fraction(3, 4)}, Fraction(1, 4))
    """
    rules = agreed_model(model, model_of(learner))
    seed = as_seed(seed)
    found = examples(sample)
    if not found:
        raise InputError("the sample is empty")
    learner = deepcopy(learner)
    states: list[Learner] = []
    counts: list[int] = []
    predictions = []
    last_fingerprint = None
    for number, example in enumerate(found, 1):
        # An SOA soon stops changing, and need not be copied again. Any other learner counts as new in each round.
        fingerprint = learner._fingerprint() if hasattr(learner, "_fingerprint") else object()
        if fingerprint == last_fingerprint:
            counts[-1] += 1
        else:
            states.append(deepcopy(learner))
            counts.append(1)
        last_fingerprint = fingerprint
        with naming(f"round {number}"):
            prediction = rules.at(example.instance).check_prediction(learner.predict(example.instance))
            learner.update(example.instance, prediction, example.feedback(rules, prediction))
        predictions.append([prediction])
    check_labels(predictions, (example.correct for example in found), rules, learner)
    return BatchPredictor(states, counts, rules, seed)


@dataclass(frozen=True, repr=False)
class Demonstrations:
    """Sample sizes that are enough for an error of ε: with probability 1 − δ, and in expectation.

    The first two come from the dimension in `result` (its upper bound, if a limit stopped the run), and those `by_size`
    from log2 |H|.
    """

    result: Result
    epsilon: float
    delta: float
    log2_size: float
    high_probability: int
    in_expectation: int
    high_probability_by_size: int
    in_expectation_by_size: int

    def __repr__(self) -> str:
        rows = (
            (self.result, self.high_probability, self.in_expectation),
            (f"log2|H| = {self.log2_size:.4g}", self.high_probability_by_size, self.in_expectation_by_size),
        )
        return f"Examples that are enough for an error of {self.epsilon}:" + "".join(
            f"\n  from {source}: {likely} with probability 1 - {self.delta}, {expected} in expectation"
            for source, likely, expected in rows
        )


def demonstrations(
    H: Any,
    epsilon: float,
    delta: float = 0.05,
    *,
    model: Named = "LDunknown",
    engine: str = "auto",
    time_limit: float | None = None,
) -> Demonstrations:
    """Return how many demonstrations suffice to learn a class, by `online_to_batch` of its SOA (PMB Corollary 6.3).

    With the model LDset an example shows all of its correct labels (Corollary 6.5).

    >>> demonstrations([[{1, 2}], [{0, 2}], [{0, 1}]], 0.1)
    Examples that are enough for an error of 0.1:
      from LDunknown = 1: 749 with probability 1 - 0.05, 10 in expectation
      from log2|H| = 1.585: 761 with probability 1 - 0.05, 16 in expectation
    """
    game = read_game(model)
    if str(game) not in HALVING:
        raise InputError(f"the sample bounds are for {', '.join(HALVING)}, not {game}")

    def sizes(mistakes: float) -> tuple[int, int]:
        return bounds.sample_size(mistakes, epsilon, delta), bounds.expected_sample_size(mistakes, epsilon)

    cls = as_class(H)
    log2_size = bounds.majority_mistakes(cls)
    by_size = sizes(log2_size)  # first, so that a bad ε or δ is refused before the solve
    result = solve_dimension(cls, game, engine=engine, time_limit=time_limit)
    return Demonstrations(result, epsilon, delta, log2_size, *sizes(result.upper), *by_size)
