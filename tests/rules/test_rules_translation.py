"""A rule's circuit against the same rule in plain Python, and the declarations that are refused."""

import itertools
import math
import random

import pytest

from dimsolve import InputError, solve_dimension

cp = pytest.importorskip("cpmpy")

from dimsolve import RuleClass  # noqa: E402
from dimsolve.rules import diagram  # noqa: E402

# Each condition in CPMpy, and in plain Python if that differs.
CONDITIONS = [
    (lambda a, b, c, p: a + 2 * b - 3 * c >= 1, None),
    (lambda a, b, c, p: a - b == c + p, None),
    (lambda a, b, c, p: -a != b * c, None),
    (lambda a, b, c, p: (a + b + c) * (a - p) < b * b, None),
    (lambda a, b, c, p: a**3 + b**2 + c**0 > 4, None),
    (lambda a, b, c, p: abs(a - c) <= abs(b) + p * c, None),
    (lambda a, b, c, p: (a > 0) + (b > 0) + (c > 2) + p == 2, None),
    (lambda a, b, c, p: 2 * (a > 0) - (a <= 0) - (b == c) - p >= 0, None),
    (lambda a, b, c, p: (a > b) ^ (b > c) ^ (p == 1), None),
    (lambda a, b, c, p: (a > b).implies(~p) | (c == 1), lambda a, b, c, p: a <= b or not p or c == 1),
    (lambda a, b, c, p: cp.max(a, b, p) == cp.min(c, a + 3), lambda a, b, c, p: max(a, b, p) == min(c, a + 3)),
    (lambda a, b, c, p: (b != 0) & (a // b == c - 3), lambda a, b, c, p: b != 0 and a // b == c - 3),
    (lambda a, b, c, p: (a * c % b == p) | (b == 0), lambda a, b, c, p: b == 0 or a * c % b == p),
    (lambda a, b, c, p: (b < 0).implies(-7 // b > c), lambda a, b, c, p: b >= 0 or -7 // b > c),
    (lambda a, b, c, p: cp.IfThenElse(b == 0, p, a % b < 1), lambda a, b, c, p: a % b < 1 if b else p),
    (lambda a, b, c, p: (a + 6) % 3 + c // 2 >= 7 // c, None),
    (lambda a, b, c, p: a % c + a // -c == b % -3 + abs(b // 2), None),
    (lambda a, b, c, p: (-c) // (b - 4) > (-c) % (b - 4) + 2, None),
    (
        lambda a, b, c, p: (a < 4) & (cp.cpm_array([b, c, 2, p])[a] != 2),
        lambda a, b, c, p: a < 4 and [b, c, 2, p][a] != 2,
    ),
    (
        lambda a, b, c, p: cp.cpm_array([[1, c, 3, 7], [4, 5, c, 0]])[a % 4 - 2, b] > 3,
        lambda a, b, c, p: [[1, c, 3, 7], [4, 5, c, 0]][a % 4 - 2][b] > 3,
    ),
    (lambda a, b, c, p: cp.IfThenElse(p, a < b, b < c), lambda a, b, c, p: a < b if p else b < c),
    (lambda a, b, c, p: cp.InDomain(a + b, [-1, 4]), lambda a, b, c, p: a + b in (-1, 4)),
    (lambda a, b, c, p: cp.AllDifferent(a, b, c), lambda a, b, c, p: len({a, b, c}) == 3),
    (lambda a, b, c, p: cp.AllDifferentExcept0(a, b, c), lambda a, b, c, p: (a != b or not a) and c not in (a, b)),
    (lambda a, b, c, p: cp.AllDifferentExceptN([a, b], [1, 2]), lambda a, b, c, p: a != b or a in (1, 2)),
    (lambda a, b, c, p: cp.AllEqual(a, b, c), lambda a, b, c, p: a == b == c),
    (lambda a, b, c, p: cp.AllEqualExceptN([a, b, c], 1), lambda a, b, c, p: len({a, b, c} - {1}) <= 1),
    (lambda a, b, c, p: cp.NValue([a, b, c]) == 2, lambda a, b, c, p: len({a, b, c}) == 2),
    (lambda a, b, c, p: cp.Count([a, b, 1], c) == p, lambda a, b, c, p: [a, b, 1].count(c) == p),
    (lambda a, b, c, p: cp.Among([a, b], [1, 2, 2]) == 1, lambda a, b, c, p: (a in (1, 2)) != (b in (1, 2))),
    (lambda a, b, c, p: cp.Increasing(a, b, c), lambda a, b, c, p: a <= b <= c),
    (lambda a, b, c, p: cp.IncreasingStrict(a, b, c), lambda a, b, c, p: a < b < c),
    (lambda a, b, c, p: cp.Decreasing(c, b, a), lambda a, b, c, p: a <= b <= c),
    (lambda a, b, c, p: cp.DecreasingStrict(c, b, a), lambda a, b, c, p: a < b < c),
    (lambda a, b, c, p: cp.LexLess([a, b], [b, c]), lambda a, b, c, p: (a, b) < (b, c)),
    (lambda a, b, c, p: cp.LexLessEq([a, b], [b, c]), lambda a, b, c, p: (a, b) <= (b, c)),
    (lambda a, b, c, p: cp.Table([a, c], [[0, 1], [2, 5]]), lambda a, b, c, p: (a, c) in ((0, 1), (2, 5))),
    (lambda a, b, c, p: cp.NegativeTable([a, c], [[0, 1], [2, 5]]), lambda a, b, c, p: (a, c) not in ((0, 1), (2, 5))),
    (lambda a, b, c, p: cp.ShortTable([a, c], [[0, "*"], [2, 5]]), lambda a, b, c, p: a == 0 or (a, c) == (2, 5)),
]


@pytest.mark.parametrize(("condition", "plain"), CONDITIONS)
def test_a_rule_means_what_python_computes(condition, plain):
    sides = (cp.intvar(-4, 6), cp.intvar(-3, 3)), (cp.intvar(1, 5), cp.boolvar())
    table = RuleClass(*sides, [0, 1], lambda h, x, y: condition(*h, *x) == y).to_table()
    assert table.names == tuple(itertools.product(range(-4, 7), range(-3, 4)))
    assert table.instances == tuple(itertools.product(range(1, 6), range(2)))
    assert table.rows == [[int((plain or condition)(*h, *x)) for x in table.instances] for h in table.names]


@pytest.mark.slow
def test_wide_integers_are_exact():
    wide, rng = 2**70, random.Random(0)
    H = RuleClass(cp.intvar(-wide, wide), cp.intvar(1, 2**20), range(3), lambda h, x, y: (h * h + x) % 3 == y)
    for _ in range(30):
        h, x = rng.randint(-wide, wide), rng.randint(1, 2**20)
        assert H.allowed(h, x) == {(h * h + x) % 3}


@pytest.mark.parametrize("steps", [0, 10**5])
def test_constraints_list_the_same_members_by_diagram_and_by_solver(steps, monkeypatch):
    monkeypatch.setattr(diagram, "_MOST_STEPS", steps)
    H = RuleClass(
        cp.intvar(0, 3, shape=4),
        cp.intvar(0, 3, shape=2),
        [False, True],
        lambda order, pair, y: (order[pair[0]] < order[pair[1]]) == y,
        hypothesis_constraints=cp.AllDifferent,
        instance_constraints=lambda pair: pair[0] < pair[1],
    )
    table = H.to_table()
    assert table.names == tuple(itertools.permutations(range(4)))
    assert table.rows == [[h[i] < h[j] for i, j in itertools.combinations(range(4), 2)] for h in table.names]
    assert solve_dimension(H, "Ldim", without="table").value == 4


def test_hypotheses_are_counted_without_being_listed():
    H = RuleClass(
        cp.boolvar(shape=90),
        cp.boolvar(shape=90),
        [0, 1],
        lambda h, x, y: cp.any(h & x) == y,
        hypothesis_constraints=lambda h: cp.sum(h) == 9,
    )
    with pytest.raises(InputError, match="too large"):
        H.to_table()
    assert solve_dimension(H, "Ldim", time_limit=0.3).upper == int(math.log2(math.comb(90, 9)))


def declare(**changes):
    h, x = cp.intvar(0, 3, name="h"), cp.intvar(0, 3, name="x")
    return RuleClass(
        **{"hypotheses": h, "instances": x, "labels": [0, 1], "rule": lambda h, x, y: (h < x) == y} | changes
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rule": lambda h, x, y: y == 1 if h == x else y == 0}, "asks Python whether"),
        ({"rule": lambda h, x, y: (h == 1 or x == 2) == y}, "asks Python whether"),
        ({"rule": lambda h, x, y: (x in [h, 2]) == y}, "asks Python whether"),
        ({"rule": lambda h, x, y: (max(h, x) > 1) == y}, "asks Python whether"),
        ({"hypothesis_constraints": lambda h: h == 1 or h == 2}, "hypothesis_constraints asks Python"),
        ({"rule": lambda h, x, y: (h + x > 0) & (y == 1)}, "allows no label for hypothesis 0 at instance 0"),
        ({"rule": lambda h, x, y: h + x}, "must give a condition"),
        ({"rule": lambda h, x, y: None}, "must give a condition"),
        ({"rule": lambda h, x: h < x}, "the rule at label 0 raised TypeError"),
        ({"rule": lambda h, x, y: (h < 1.5) == y}, "whole numbers only"),
        ({"rule": lambda h, x, y: (h < cp.intvar(0, 1, name="z")) == y}, "variable z, which is not one of"),
        ({"rule": lambda h, x, y: cp.Circuit([h, x]) == y}, "uses Circuit"),
        ({"rule": "h < x"}, "must be a function"),
        ({"instance_constraints": lambda x: x > 3}, "has no instances"),
        ({"instance_constraints": lambda x: cp.intvar(0, 3, name="x") > 0}, "variable x, which is not one of"),
        ({"instances": cp.intvar(0, 3, name="h")}, "both have a variable named h"),
        ({"instances": [cp.boolvar(name="b")] * 2}, "two variables named b"),
        ({"instances": [cp.boolvar(), 1]}, "not a mix"),
        ({"instances": []}, "has no instances"),
        ({"instances": [1, 1]}, "1 repeats"),
        ({"instances": [[0], [1]]}, "must be hashable"),
        ({"instances": {"x": 1}}, "not a dict"),
        ({"instances": 5}, "must be a list"),
        ({"instances": [1], "instance_constraints": True}, "filter the list"),
        ({"labels": []}, "no labels"),
        ({"labels": [0, 0]}, "must be distinct"),
        ({"labels": [0, None]}, "empty"),
        ({"labels": range(100)}, "limit of 64"),
    ],
)
def test_a_bad_declaration_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        declare(**changes)
    assert bool(cp.intvar(0, 1) == cp.intvar(0, 1)) is False  # CPMpy is left as it was
