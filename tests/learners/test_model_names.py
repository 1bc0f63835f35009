"""Whatever takes a model takes its name with parameters."""

import pytest

from dimsolve import InputError, Solver, catalog
from dimsolve.learners import (
    SOA,
    RandomizedSOA,
    TreeAdversary,
    UniformLearner,
    WeightedMajority,
    demonstrations,
    online_to_batch,
    play,
    random_stream,
)

H = catalog.random_multiclass(30, 4, 4, seed=1)
NEAR = """
from dimsolve import Model

class Near(Model):
    def __init__(self, radius):
        self.radius = radius

    def outcomes(self, truth, p):
        (label,) = truth
        return [(label, abs(label - p) > self.radius)]
"""


class Lister:
    """A user's learner, which names no model."""

    def __init__(self, labels):
        self.chosen = labels

    def predict(self, x):
        return self.chosen

    def update(self, x, prediction, feedback):
        pass


@pytest.fixture
def mine(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(NEAR)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "model", "options"),
    [
        ("ListLdim(2)", "ListLdim", {"list_size": 2}),
        ("Ldim(lies=1)", "Ldim", {"lies": 1}),
        ("unknown(horizon=2)", "LDunknown", {"horizon": 2}),
        ("SLdim(family=[{0, 1}, {1, 2}, {2, 3}])", "SLdim", {"family": [{0, 1}, {1, 2}, {2, 3}]}),
    ],
)
def test_a_name_plays_as_its_keywords_do(name, model, options):
    by_keywords = play(SOA(H, model, **options), TreeAdversary(H, model, **options))
    assert play(SOA(H, name), TreeAdversary(H, name), model=name).rounds == by_keywords.rounds
    solver = Solver(H, model, **options)
    assert play(SOA(solver, name), TreeAdversary(solver, name)).rounds == by_keywords.rounds
    stream = random_stream(H, name, 20, seed=0)
    assert stream == random_stream(H, model, 20, family=options.get("family"), seed=0)
    by_name = online_to_batch(SOA(H, name), stream, model=name)
    assert by_name.error(stream) == online_to_batch(SOA(solver), stream).error(stream)


def test_a_users_model_with_arguments(mine):
    name = "mine.py:Near(1)"
    value = Solver(H, name).dimension().value
    assert play(SOA(H, name), TreeAdversary(H, name)).mistakes == value < Solver(H, "mine.py:Near(0)").dimension().value
    stream = random_stream(H, name, 30, seed=0)
    far = sum(example.shown > 1 for example in stream)
    assert play(UniformLearner([0]), stream, model=name, H=H).mistakes == far > 0
    with pytest.raises(InputError, match=r"the solver is for Near\(1\), but Near\(2\) is needed"):
        SOA(Solver(H, name), "mine.py:Near(2)")
    with pytest.raises(InputError, match="must play one model"):
        play(SOA(H, name), stream, model="mine.py:Near(2)")


def test_play_heeds_the_parameters_in_a_name():
    stream = random_stream(H, "Ldim", 9, seed=0)
    assert len(play(Lister(0), stream, model="Ldim(horizon=4)").rounds) == 4
    assert len(play(Lister({0, 1}), stream, model="ListLdim(2)").rounds) == 9
    assert stream[0].feedback("ListLdim(2)", {0, 1}) == stream[0].shown
    with pytest.raises(InputError, match="more than list_size = 2"):
        play(Lister({0, 1, 2}), stream, model="ListLdim(2)")


def test_a_scale_in_a_name():
    sets = catalog.co_singleton_constants(3)
    stream = random_stream(sets, "MSdim(1/3)", 5, seed=0)
    assert stream == random_stream(sets, "SLdim", 5, seed=0)
    assert play(RandomizedSOA(sets, "1/3"), stream, model="MSdim(1/3)").model == "MSdim"
    with pytest.raises(InputError, match="has another gamma"):
        play(RandomizedSOA(sets, "1/2"), stream, model="MSdim(1/3)")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: SOA(H, "ListLdim(2)", list_size=3), "given twice"),
        (lambda: SOA(Solver(H, "ListLdim(2)"), "ListLdim(3)"), r"but ListLdim\(3\) is needed"),
        (lambda: TreeAdversary(Solver(H, "Ldim"), "Ldim(lies=1)"), r"but Ldim\(lies=1\) is needed"),
        (lambda: SOA(Solver(H, "Ldim(lies=1)"), "Ldim(lies=0)"), "the solver is for"),
        (lambda: play(SOA(H, "ListLdim(2)"), [], model="ListLdim(3)"), "has another list_size"),
        (lambda: SOA(H, "MSdim(1/3)"), "RandomizedSOA"),
        (lambda: SOA(H, "minimax_regret(Ldim, 2)"), "is no game"),
        (lambda: random_stream(H, "VC", 1), "is no game"),
        (lambda: WeightedMajority(H, "Ldim(lies=1)"), "does not bound"),
        (lambda: demonstrations(H, 0.1, model="Ldim(horizon=1)"), "the sample bounds are for"),
    ],
)
def test_a_name_that_does_not_fit_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
