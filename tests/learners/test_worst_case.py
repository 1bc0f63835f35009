"""The worst case of a given learner, against every stream."""

import random
import weakref
from fractions import Fraction
from functools import cache
from itertools import product
from math import inf
from types import SimpleNamespace

import brute_streams
import numpy as np
import pytest
from randomized_questions import KINDS, random_question

from dimsolve import InputError, LimitReached, Model, catalog, minimax_regret, solve_dimension
from dimsolve.learners import EXP4, SOA, UniformLearner, WeightedMajority, play, worst_case


class Whimsical:
    """Its chances depend on all that it has seen, but only through a small number, so that its states come again."""

    def __init__(self, predictions, draws):
        self.predictions, self.draws, self.state = predictions, draws, 0

    def distribution(self, x):
        choices = brute_streams.at(x, self.predictions)
        first, second = (choices[(self.state + x + i) % len(choices)] for i in (0, self.draws))
        return {first: 1} if first == second else {first: Fraction(1, 3), second: Fraction(2, 3)}

    def predict(self, x):
        return next(iter(self.distribution(x)))

    def update(self, x, prediction, feedback):
        told = sorted(feedback) if isinstance(feedback, frozenset) else feedback
        own = brute_streams.at(x, self.predictions).index(prediction)
        self.state = (2 * self.state + sum(repr(told).encode()) + own) % 5


@pytest.mark.parametrize("seed", [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 20))])
@pytest.mark.parametrize("kind", KINDS)
def test_it_is_that_of_the_brute_force(kind, seed):
    question = random_question(kind, seed, work=3000)
    H, model, options = question.H, question.model, dict(question.options)
    horizon = options.pop("horizon")
    if "family" in options:
        H = H.with_family(options.pop("family"))
    if options:
        model = f"{model}({', '.join(f'{name}={value}' for name, value in options.items())})"
    learner = Whimsical(question.game[0], seed % 2)
    found = worst_case(learner, H, model, horizon=horizon, regret=question.regret)
    assert found.value == brute_streams.worst_case(*question.for_brute, learner) and learner.state == 0
    assert not isinstance(found.value, float) and found.value >= question.solve().value


@pytest.mark.parametrize("model", ["LDset", "LDknown", "LDunknown"])
def test_the_optimal_learners_attain_their_values_and_the_stream_plays(model):
    H = catalog.three_apart()
    found = worst_case(SOA(H, model), horizon=4)
    game = play(SOA(H, model), found.stream)
    assert found.value == solve_dimension(H, model).value == game.mistakes and game.losses()[found.target] == 0
    result = minimax_regret(catalog.h3(), model, horizon=3)
    assert worst_case(result.learner(), horizon=3, regret=True).value == result.value


class Consistent:
    """Predicts as the first hypothesis that fits."""

    def __init__(self, rows):
        self.rows = rows

    def predict(self, x):
        return self.rows[0][x]

    def update(self, x, prediction, label):
        self.rows = [row for row in self.rows if row[x] == label]


class Echo:
    last = 0

    def predict(self, x):
        return self.last

    def update(self, x, prediction, label):
        self.last = label


def test_a_learner_with_few_states_needs_no_horizon():
    rows = [[int(x < h) for x in range(7)] for h in range(8)]
    assert worst_case(Consistent(rows), rows, "Ldim").value == 7
    assert worst_case(SOA(rows, "Ldim")).value == worst_case(WeightedMajority(rows, "Ldim")).value == 3
    endless = worst_case(Echo(), rows, "Ldim")
    assert endless.value == inf and play(Echo(), endless.stream, model="Ldim").mistakes > 1
    assert worst_case(Echo(), [[0], [1]], "Ldim").value == 1


def test_an_adversary_may_choose_to_show_nothing():
    class Withholding(Model):
        def outcomes(self, truth, p):
            return [(min(truth), p not in truth), (None, p not in truth)]

    class Patient(Echo):
        def update(self, x, prediction, label):
            self.last = self.last if label is None else label

    assert worst_case(Patient(), [[0], [1]], Withholding(), horizon=3).value == 3


def test_floats_give_a_float():
    found = worst_case(EXP4(catalog.h3(), 2, seed=0), horizon=2, regret=True)
    assert isinstance(found.value, float) and found.value > 1 / 3 and "2 rounds" in str(found)


def test_a_limit_is_never_a_value():
    learner = UniformLearner([0, 1], seed=0)  # it counts its rounds
    with pytest.raises(LimitReached, match=r"at least .*give a horizon"):
        worst_case(learner, [[0], [1]], "Ldim", memory_limit=100_000)
    with pytest.raises(LimitReached, match="new states after 1,000 rounds"):
        worst_case(learner, [[0], [1]], "Ldim")
    with pytest.raises(LimitReached):
        worst_case(learner, [[0], [1]], "Ldim", horizon=9, time_limit=0)


ROWS = np.array([[0, 0, 0], [0, 0, 1], [0, 1, 1], [1, 1, 1]])


class Voting:
    """Predicts the label that it has seen most at an instance. It writes to one array, and reads a view of it."""

    def __init__(self, make, view, place):
        self.whole = make()
        self.part, self.place = view(self.whole), place

    def predict(self, x):
        return int(self.part[x] > 0)

    def update(self, x, prediction, label):
        self.whole[self.place(x)] += 2 * label - 1


@cache
def column_of(x):
    return ROWS[:, x].copy()


class Halving:
    """It reads what its copies share in every way, and changes none of it."""

    start = np.ones(4)
    unset = object()

    def __init__(self):
        self.rows = rows = ROWS.tolist()
        self.experts = [lambda x, h=h: rows[h][x] for h in range(4)]
        self.weights, self.column = self.start.copy(), self.unset

    def predict(self, x):
        assert self.column is self.unset
        self.column = ROWS[:, x]
        return int(sum(w * (2 * expert(x) - 1) for w, expert in zip(self.weights, self.experts, strict=True)) > 0)

    def update(self, x, prediction, label):
        self.weights *= (self.column == label) & (column_of(x) == label)
        self.column = self.unset


@pytest.mark.parametrize(
    "make",
    [
        lambda: Voting(lambda: np.zeros(4), lambda whole: whole[1:], lambda x: x + 1),
        lambda: Voting(lambda: np.zeros(9)[2:], lambda whole: whole[::-2], lambda x: 6 - 2 * x),
        lambda: Voting(lambda: np.zeros((2, 3), int, order="F"), lambda whole: whole[1], lambda x: (1, x)),
        lambda: Voting(lambda: np.full((3, 2), Fraction(0)), lambda whole: whole[:, 1], lambda x: (x, 1)),
        Halving,
    ],
)
def test_copies_play_as_a_learner_does_that_is_never_copied(make):
    def mistakes(stream, target):
        learner, count = make(), 0
        for x in stream:
            prediction = learner.predict(x)
            count += prediction != target[x]
            learner.update(x, prediction, target[x])
        return count

    most = max(mistakes(stream, target) for stream in product(range(3), repeat=4) for target in ROWS.tolist())
    assert worst_case(make(), ROWS, "Ldim", horizon=4).value == most < 4


class Tossing(Echo):
    def predict(self, x):
        return random.randrange(2)


DIE = np.random.default_rng(0)


class Rolling(Echo):
    def predict(self, x):
        return DIE.integers(2)


class Seeded(Echo):
    def __init__(self):
        self.generator = random.Random(0)


class Leaking(Echo):
    seen = []  # noqa: RUF012

    def predict(self, x):
        return int(len(self.seen) < 2)

    def update(self, x, prediction, label):
        self.seen.append(label)


class Flipping(Echo):
    """It has put its class's attribute back by the time that a search ends."""

    def update(self, x, prediction, label):
        type(self).last = 1 - label


NOTES = []


def note(label):
    NOTES.append(label)


class Noting(Echo):
    def update(self, x, prediction, label):
        note(label)


class Guessing(Echo):
    def __init__(self):
        self.predict = lambda x: self.last


class Looking:
    def __init__(self):
        self.seen = {}
        self.look = self.seen.get

    def predict(self, x):
        return self.look(x, 0)

    def update(self, x, prediction, label):
        self.seen[x] = label


def of_closures():
    last = 0

    def update(x, prediction, label):
        nonlocal last
        last = label

    return SimpleNamespace(predict=lambda x: last, update=update)


class Defaulting(Echo):
    def update(self, x, prediction, label, seen=[]):  # noqa: B006
        seen.append(label)


class Forgetful(Echo):
    def __deepcopy__(self, memo):
        return Forgetful()


class Inseparable(Echo):
    def __deepcopy__(self, memo):
        return self


class Caching(Echo):
    def __init__(self):
        self.predict = cache(self.predict)


class Weak(Echo):
    def __init__(self):
        self.itself = weakref.ref(self)


class Overconfident(Echo):
    def distribution(self, x):
        return {0: 1, 1: 1}


class Misspelling(Echo):
    last = "0"


@pytest.mark.parametrize(
    ("learner", "options", "message"),
    [
        (Tossing(), {}, "global generator"),
        (Rolling(), {}, "global generator"),
        (Seeded(), {}, "holds a random generator"),
        (Echo, {}, "is an object with"),
        (Leaking(), {}, "changed the class attribute Leaking.seen"),
        (Flipping(), {}, "changed the class attribute Flipping.last"),
        (Noting(), {}, "changed the global `NOTES`"),
        (Guessing(), {}, "reach the original through `self` in the closure"),
        (Looking(), {}, "changed the owner of dict.get"),
        (of_closures(), {}, "changed `last` in the closure of"),
        (Defaulting(), {}, "changed a default"),
        (Forgetful(), {}, "does not play as the learner does"),
        (Inseparable(), {}, "shares its state"),
        (Caching(), {}, "reach the original through a cached function"),
        (Weak(), {}, "cannot be copied.*weakref"),
        (Overconfident(), {}, "add up to 1"),
        (Misspelling(), {}, "did you mean 0"),
        (Echo(), {"regret": True, "horizon": None}, "needs a horizon"),
        (Echo(), {"H": None}, "give H"),
        (Echo(), {"model": None}, "give model="),
        (Echo(), {"model": "FalsePositiveCap(1)"}, "worst case"),
    ],
)
def test_what_has_no_worst_case(learner, options, message):
    with pytest.raises(InputError, match=message):
        worst_case(learner, **{"H": [[0], [1]], "model": "Ldim", "horizon": 2} | options)
