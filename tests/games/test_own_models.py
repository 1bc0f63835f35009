"""What a user's model is told when it is wrong, endless or slow."""

import itertools
import math
import pickle
import re
from fractions import Fraction

import pytest
from own_models import Apple, Bandit, Silent

from dimsolve import HypothesisClass, InputError, Model, Solver, catalog, solve_dimension

H = HypothesisClass({"f": [0, 0], "g": [0, 1], "h": [1, 1]}, instances=["x", "z"])


def model(**members):
    return type("Mine", (Model,), {name: staticmethod(f) if callable(f) else f for name, f in members.items()})()


@pytest.mark.parametrize(
    ("members", "message"),
    [
        (
            {"budget": 1, "outcomes": lambda truth, p: [("a", 0, 1), ("a", p)]},
            r"cell \{0\} and the prediction 1: .*two ways",
        ),
        ({"outcomes": lambda truth, p: [(truth, 0)] * p}, r"cell \{0\} and the prediction 0: .*nothing to say"),
        ({"outcomes": lambda truth, p: [(truth, -p)]}, r"prediction 1: a loss in `outcomes` must be .* not -1"),
        ({"outcomes": lambda truth, p: [(truth, 0.5)]}, r"write Fraction\(1, 2\)"),
        ({"outcomes": lambda truth, p: [(truth, 0.1 + 0.2)]}, r"write Fraction\(3, 10\)"),
        ({"outcomes": lambda truth, p: [(truth, 2.0)]}, "write 2$"),
        ({"outcomes": lambda truth, p: [(truth, math.nan)]}, "not nan"),
        ({"outcomes": lambda truth, p: [(truth, "1/2")]}, "must be an int or a Fraction"),
        ({"outcomes": lambda truth, p: [(truth, Fraction(1, 1000 + p))]}, "no common denominator within the limit"),
        ({"outcomes": lambda truth, p: [(truth, 10**9 + p)]}, "above the limit of 1,000,000,000"),
        ({"outcomes": lambda truth, p: [(truth, 0, p)]}, "budget"),
        ({"budget": 1, "outcomes": lambda truth, p: [(truth, 0, Fraction(1, 2))]}, "whole"),
        ({"budget": 1, "outcomes": lambda truth, p: [(truth, 0, -1)]}, "whole"),
        ({"budget": 1.5}, "budget.* whole number"),
        ({"budget": 1001}, "at most the limit of 1,000"),
        ({"at": lambda x: None}, "instance 'x': `at` must return a Model"),
        ({"at": lambda x: {"x": Bandit()}[x]}, "'z'.*`at` failed: KeyError"),
        ({"outcomes": lambda truth, p: (truth, 1)}, r"a list of pairs \(feedback, loss\)"),
        ({"outcomes": lambda truth, p: None}, "`outcomes` failed: TypeError"),
        ({"outcomes": lambda truth, p: [(1 // p, 0)]}, "prediction 0: `outcomes` failed: ZeroDivisionError"),
        ({"outcomes": lambda truth, p: [([p], 0)]}, "the feedback .0. is not hashable"),
        ({"outcomes": lambda truth, p: [(float("nan"), 0)]}, "the feedback is NaN"),
        ({"outcomes": lambda truth, p: [(0 if 0 in truth else False, 0)]}, "False equals 0 in Python"),
        ({"outcomes": lambda truth, p: itertools.repeat((0, 0))}, "more than the limit of 50,000"),
        ({"truths": lambda cell, labels: [cell]}, r"cell \{0\} .* pairs \(truth, lies\)"),
        ({"truths": lambda cell, labels: [(cell, -1)]}, "gives -1 lies"),
        ({"predictions": lambda labels: []}, "nothing to say"),
        ({"predictions": lambda labels: itertools.count()}, "more than the limit of 50,000"),
        ({"predictions": lambda labels: [*labels, False]}, "are equal in Python"),
        ({"lies": 0.5}, "lies must be a whole number"),
    ],
)
def test_a_fault_in_the_methods_is_named(members, message):
    with pytest.raises(InputError, match=message):
        solve_dimension(H, model(**members))


def test_an_infinite_value_has_a_reason():
    result = solve_dimension(H, Silent())
    assert result.value == math.inf and solve_dimension(H, Bandit()).reason is None
    assert re.fullmatch(r"Silent = ∞: .* instance 'x' for ever.* hypotheses 'f', 'h'.*", str(result))
    assert re.search(r"instance 'x' .* the hypothesis 'h'", solve_dimension(H, model(predictions=lambda _: [0])).reason)


def test_a_trap_counts_only_where_its_hypotheses_are_alive():
    solver = Solver(H, Silent())
    assert (solver.dimension(["g"]).value, solver.shatters(9), solver.shatters(1, ["g"])) == (0, True, False)
    assert solve_dimension([[0, 1], [0, 1]], Silent()).value == 0  # the two cells never meet at one instance
    assert [solve_dimension(H, Silent(), horizon=t).value for t in range(6)] == [0, 1, 1, 2, 2, 3]


def test_an_endless_game_with_a_long_horizon_stops_with_bounds():
    result = solve_dimension([[0], [1]], model(predictions=lambda labels: [0]), horizon=10**30, time_limit=30)
    assert (result.value, result.upper) == (None, 10**30) and result.lower > 0


def test_with_no_time_for_the_table_there_is_no_finite_bound():
    slow = model(predictions=lambda labels: range(40_000), outcomes=lambda truth, p: [(sum(range(9999)), 0)])
    result = solve_dimension(catalog.constants(100), slow, time_limit=0, horizon=7)
    assert (result.lower, result.upper, result.value, result.stopped) == (0, math.inf, None, "time")


def test_two_models_of_one_class_do_not_share_their_rules():
    class Tasting(Model):
        def __init__(self, seen):
            self.seen = seen

        def outcomes(self, truth, p):
            return [(truth if p in self.seen else p in truth, p not in truth)]

    assert [solve_dimension(catalog.constants(4), Tasting(seen)).value for seen in ((), (0,))] == [3, 1]


def test_offsets_must_be_known_when_the_solver_is_made():
    with pytest.raises(InputError, match="make the Solver with offsets"):
        Solver(H, Bandit()).dimension(offsets=[1, 0, 0])
    assert Solver(H, Bandit(), offsets=[0, 0, 0]).dimension(offsets=[5, 0, 0]).value == 5


def test_a_class_stands_for_its_instance_and_results_pickle():
    result = pickle.loads(pickle.dumps(solve_dimension(catalog.thresholds(5), Apple)))
    assert (str(result), result.certificate(upper=True).upper) == ("Apple = 5", 5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("class Mine: pass", "Mine is not a subclass of dimsolve.Model"),
        ("import dimsolve\nclass Mine(dimsolve.Model):\n def __init__(self, k): pass", "cannot make the model Mine"),
        ("class Other: pass", "has no function or class 'Mine'"),
        ("class Mine(", "cannot load .* SyntaxError"),
    ],
)
def test_a_file_that_holds_no_model(text, message, tmp_path):
    (tmp_path / "mine.py").write_text(text)
    with pytest.raises(InputError, match=message):
        solve_dimension(H, f"{tmp_path}/mine.py:Mine")


def test_a_single_reply_may_answer_every_prediction():
    mine = model(
        lies=2,
        truths=lambda cell, labels: [("calm", 0), ("storm", 1)],
        outcomes=lambda truth, p: [(truth, truth == "storm")],
    )
    result = solve_dimension(H, mine)
    assert (result.value, result.certificate(upper=True).upper) == (2, 2)


def told_only_after_a_one(self, truth, p):
    return [(truth if p == 1 else None, p not in truth)]


@pytest.mark.parametrize(
    ("members", "meant"),
    [
        *(({name: told_only_after_a_one}, "outcomes") for name in ("outcome", "Outcomes", "get_outcomes", "outcmoes")),
        ({"outcomes": told_only_after_a_one, "prediction": lambda self, labels: [1]}, "predictions"),
        ({"outcomes": told_only_after_a_one, "truth": lambda self, cell, labels: []}, "truths"),
        ({"lie": 1}, "lies"),
        ({"feedback": told_only_after_a_one}, "outcomes"),
    ],
)
def test_a_near_miss_of_a_members_name_is_refused(members, meant):
    with pytest.raises(InputError, match=f"`{list(members)[-1]}`.*`{meant}`"):
        solve_dimension(catalog.thresholds(5), type("Mine", (Model,), members))


def test_a_helper_beside_the_method_is_no_near_miss():
    members = {"outcome": told_only_after_a_one, "outcomes": lambda self, truth, p: self.outcome(truth, p)}
    assert solve_dimension(catalog.thresholds(5), type("Mine", (Model,), members)).value == 5
