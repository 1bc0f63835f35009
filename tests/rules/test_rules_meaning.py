"""A rule means what it says in Python, or is refused."""

import cProfile
import itertools
import random
import sys
import threading

import numpy as np
import pytest

from dimsolve import InputError, solve_dimension

cp = pytest.importorskip("cpmpy")

from dimsolve import RuleClass  # noqa: E402

THREE = np.uint8(3)


def on_numbers(condition, **options):
    return RuleClass(cp.intvar(-5, 5), cp.intvar(0, 4), [0, 1], lambda h, x, y: condition(h, x) == y, **options)


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        (lambda h, x: h in {x, x + 1}, "in a set or a dict"),
        (lambda h, x: h in frozenset([1, 2]), "in a set or a dict"),
        (lambda h, x: h < {0: 3, 1: 0}.get(x, 1), "in a set or a dict"),
        (lambda h, x: len({h, x}) == 1, "in a set or a dict"),
        (lambda h, x: x / 2 > h, "divides with /"),
        (lambda h, x: 7 / (x + 1) > h, "divides with /"),
        (lambda h, x: x - THREE >= h, "unsigned"),
        (lambda h, x: h - np.int8(-128) > x, "overflows"),
        (lambda h, x: cp.InDomain(h, [0.5, 1]), "0.5 to a global constraint"),
        (lambda h, x: cp.InDomain(h, np.array(["1"])), "whole numbers"),
        (lambda h, x: cp.Table([h, x], [[1, 1.5]]), "whole numbers"),
        (lambda h, x: cp.NegativeTable([h, x], np.array([[1, 1.5]])), "whole numbers"),
        (lambda h, x: cp.InDomain(cp.cpm_array([h, x]), [1]), "whole numbers"),
        (lambda h, x: h == (1,), "whole numbers"),
        (lambda h, x: h + (1, 2) > x, "adds a list"),  # noqa: RUF005
        (lambda h, x: (h & True) == 1, "on a number"),
        (lambda h, x: h.value() == 1, "value"),
        (lambda h, x: cp.all(cp.sum(cp.cpm_array([[h, x]])) > 1), "one whole row"),
        (lambda h, x: cp.sum(~cp.cpm_array([True, False])) < h, "gives -1 or -2"),
        (lambda h, x: h // x > 1, "instance 0 divides by zero"),
        (lambda h, x: ~(h % x == 1) & (h > 0), "instance 0 divides by zero"),
        (lambda h, x: cp.cpm_array([1, 0, 0, 1, 0])[h] == 1, "hypothesis 5 .* index past the end"),
    ],
)
@pytest.mark.filterwarnings("ignore:We only support floordivision", "ignore:Bitwise inversion")
def test_what_cpmpy_would_take_in_another_sense_is_refused(condition, message):
    with pytest.raises(InputError, match=message):
        on_numbers(condition)


def random_term(rng, depth):
    if not depth:
        return rng.choice(["h", "x", "h", "x", str(rng.randint(-4, 4))])
    a, b = random_term(rng, depth - 1), random_term(rng, rng.randrange(depth))
    forms = ["{} + {}", "{} - {}", "{} * {}", "{} // {}", "{} % {}", "abs({}) - {}", "-{} + ({} > 0)", "{} ** 2 - {}"]
    return f"({rng.choice(forms).format(a, b)})"


@pytest.mark.parametrize("seed", range(60))
def test_a_random_rule_is_pythons_or_is_refused_where_python_fails(seed):
    rng = random.Random(seed)
    condition = eval(f"lambda h, x: {random_term(rng, 3)} + h >= {random_term(rng, 1)}")
    try:
        expected = [[int(condition(h, x)) for x in range(5)] for h in range(-5, 6)]
    except ZeroDivisionError:
        with pytest.raises(InputError, match="by zero"):
            on_numbers(condition)
    else:
        assert on_numbers(condition).to_table().rows == expected


def test_arcs_of_a_circle():
    H = RuleClass(cp.intvar(0, 15), cp.intvar(0, 15), [0, 1], lambda h, x, y: ((x - h) % (h.ub + 1) < 2) == y)
    rows = [[int((x - h) % 16 < 2) for x in range(16)] for h in range(16)]
    assert H.to_table().rows == rows and solve_dimension(H, "Ldim").value == 2


def test_one_cell_of_a_wide_range_is_right_or_found():
    sides = cp.intvar(-1, 10**12), cp.intvar(2, 10**12)
    assert RuleClass(*sides, [0, 1], lambda h, x, y: (h // x >= 0) == y).allowed(-1, 10**9) == {0}
    with pytest.raises(InputError, match="instance 123456789 divides by zero"):
        RuleClass(*sides, [0, 1], lambda h, x, y: (7 // (x - 123456789) >= h) == y)


def test_constraints_have_pythons_meaning_and_can_rule_out_a_division_by_zero():
    H = on_numbers(lambda h, x: x // h < 0, hypothesis_constraints=lambda h: h % 2 == 1)
    assert H.to_table().rows == [[int(x // h < 0) for x in range(5)] for h in (-5, -3, -1, 1, 3, 5)]
    with pytest.raises(InputError, match="hypothesis_constraints on 0 divides by zero"):
        on_numbers(lambda h, x: h < x, hypothesis_constraints=lambda h: 4 % h == 0)


def test_a_condition_that_was_built_beforehand_is_refused():
    h, x = cp.intvar(0, 7), cp.intvar(0, 7)
    either = h == 1 or h == 2
    for rule, constraints, message in (
        (lambda h, x, y: (h <= x) == y, [either], "must be a function"),
        (lambda h, x, y: (h <= x) == y, lambda h: either, "inside the function"),
        (lambda h, x, y: (either & (h <= x)) == y, None, "inside the function"),
    ):
        with pytest.raises(InputError, match=message):
            RuleClass(h, x, [0, 1], rule, hypothesis_constraints=constraints)


@pytest.mark.parametrize("kind", [np.uint8, np.uint64, np.int8])
def test_listed_numpy_numbers_compute_as_pythons(kind):
    points = [(kind(x),) for x in (1, 2, 100)]
    H = RuleClass(cp.intvar(0, 3), points, np.array([0, 1], kind), lambda h, x, y: (h - 3 * x[0] + 4 >= 0) - y == 0)
    assert H.to_table().rows == [[int(h - 3 * x + 4 >= 0) for x in (1, 2, 100)] for h in range(4)]


def test_a_tilde_on_a_mask_is_pythons():
    H = RuleClass(range(4), range(4), [0, 1], lambda h, x, y: (h & ~x == 0) == y)
    assert H.to_table().rows == [[int(h | x == x) for x in range(4)] for h in range(4)]


@pytest.mark.filterwarnings("ignore:Bitwise inversion")
def test_a_tilde_on_a_comparison_of_listed_values_is_refused():
    with pytest.raises(InputError, match="~ on a listed value"):
        RuleClass(cp.boolvar(), [3, 5], [0, 1], lambda h, x, y: (cp.any([h, x > 4]) + ~(x > 3) > 0) == y)


@pytest.mark.filterwarnings("ignore:Bitwise inversion")
@pytest.mark.parametrize("flags", [(False, True), (0, 1)])
def test_a_tilde_on_a_listed_value_is_refused(flags):
    instances = list(itertools.product(flags, repeat=2))
    with pytest.raises(InputError, match="~ on a listed value"):
        RuleClass(cp.boolvar(shape=2), instances, [0, 1], lambda h, x, y: (h[0] + h[1] + ~x[0] > 0) == y)


def test_the_advised_forms_give_the_class_that_python_computes():
    H = on_numbers(lambda h, x: cp.any([h == x, h == x + 1]) | ((h - x + 9) % 3 == 1) & (x - int(THREE) >= h))
    expected = [[h in {x, x + 1} or ((h - x) % 3 == 1 and x - 3 >= h) for x in range(5)] for h in range(-5, 6)]
    assert H.to_table().rows == expected


def test_sets_and_dicts_of_plain_values_are_free():
    cut = {"a": 1, "b": 3}
    H = RuleClass(cp.intvar(0, 3), list(cut), [0, 1], lambda h, x, y: (h >= cut[x]) == (y in {1}))
    assert H.to_table().rows == [[0, 0], [1, 0], [1, 0], [1, 1]]


def test_other_threads_see_cpmpy_unchanged_during_a_declaration():
    seen = set()

    def condition(h, x):
        other = threading.Thread(target=lambda: seen.add(bool(cp.intvar(0, 1) == cp.intvar(0, 1))))
        other.start()
        other.join()
        return h < x

    on_numbers(condition)
    assert seen == {False}


def test_a_profiler_keeps_running():
    before = sys.getprofile()
    with cProfile.Profile() as profile:
        on_numbers(lambda h, x: h < x)
    assert any("_find_cells" in str(entry.code) for entry in profile.getstats())
    assert sys.getprofile() is before
