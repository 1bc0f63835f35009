"""A rule means what it says in Python, or is refused."""

import cProfile
import itertools
import sys
import threading

import numpy as np
import pytest

from dimsolve import InputError

cp = pytest.importorskip("cpmpy")

from dimsolve import RuleClass  # noqa: E402

THREE = np.uint8(3)


def on_numbers(condition, **options):
    return RuleClass(cp.intvar(-5, 5), cp.intvar(0, 4), [0, 1], lambda h, x, y: condition(h, x) == y, **options)


def on_bits(condition):
    return RuleClass(cp.boolvar(shape=4), cp.boolvar(shape=4), [0, 1], lambda h, x, y: condition(h, x) == y)


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        (lambda h, x: h in {x, x + 1}, "in a set or a dict"),
        (lambda h, x: h in frozenset([1, 2]), "in a set or a dict"),
        (lambda h, x: h < {0: 3, 1: 0}.get(x, 1), "in a set or a dict"),
        (lambda h, x: len({h, x}) == 1, "in a set or a dict"),
        (lambda h, x: x / 2 > h, "divides with /"),
        (lambda h, x: 7 / (x + 1) > h, "divides with /"),
        (lambda h, x: h // 2 >= -x, "towards zero"),
        (lambda h, x: (h - x) % 3 == 1, "towards zero"),
        (lambda h, x: cp.cpm_array([1, 0, 0, 1, 0, 1])[h] == 1, "negative index"),
        (lambda h, x: x - THREE >= h, "unsigned"),
        (lambda h, x: isinstance(h, int) & (h > x), "in Python"),
    ],
)
def test_what_cpmpy_would_take_in_another_sense_is_refused(condition, message):
    with pytest.raises(InputError, match=message):
        on_numbers(condition)


@pytest.mark.parametrize(
    "condition",
    [
        lambda h, x: cp.sum(h & x) - THREE == 0,
        lambda h, x: cp.any(h & ~x) & (cp.sum(h) - THREE >= 0),
        lambda h, x: cp.all(h.implies(x)) & ((cp.sum(h) - cp.sum(x)) % 3 == 2),
        lambda h, x: ~cp.any([a & ~b for a, b in zip(h, x, strict=True)]) & ((cp.sum(h) - 3) // 2 == -1),
    ],
)
def test_rules_on_arrays_of_bits_are_compared_too(condition):
    with pytest.raises(InputError, match="in Python, but"):
        on_bits(condition)


def test_a_difference_at_the_end_of_a_wide_range_is_found():
    with pytest.raises(InputError, match="hypothesis -1,"):
        RuleClass(cp.intvar(-1, 10**12), cp.intvar(2, 10**12), [0, 1], lambda h, x, y: (h // x >= 0) == y)


def test_constraints_are_compared_too():
    with pytest.raises(InputError, match=r"hypothesis_constraints on -\d is True in Python"):
        on_numbers(lambda h, x: h < x, hypothesis_constraints=lambda h: h % 2 == 1)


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
    assert any("check_rule" in str(entry.code) for entry in profile.getstats())
    assert sys.getprofile() is before
