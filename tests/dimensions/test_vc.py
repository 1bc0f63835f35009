from itertools import combinations, count

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dimsolve import HypothesisClass, InputError, LimitReached, catalog, vc_dimension
from dimsolve.dimensions import vc
from dimsolve.support.limits import Budget


def shatters(rows, chosen):
    return len({tuple(row[x] for x in chosen) for row in rows}) == 2 ** len(chosen)


def by_listing(rows):
    width = len(rows[0])
    return max(d for d in range(width + 1) if any(shatters(rows, chosen) for chosen in combinations(range(width), d)))


@settings(max_examples=300)
@given(st.integers(1, 60), st.integers(1, 8), st.sampled_from([0.1, 0.3, 0.5, 0.9]), st.integers(0, 999))
def test_against_every_subset(hypotheses, instances, density, seed):
    rows = (np.random.default_rng(seed).random((hypotheses, instances)) < density).tolist()
    result = vc_dimension(rows)
    assert result.value == result.lower == result.upper == len(result.shattered) == by_listing(rows)
    assert shatters(rows, result.shattered)


def test_every_class_on_three_instances():
    cube = catalog.all_functions(3).rows
    for size in range(1, 9):
        for rows in combinations(cube, size):
            assert vc_dimension(rows).value == by_listing(rows)


def test_a_stop_at_any_poll_gives_true_bounds(monkeypatch):
    H = catalog.random_binary(70, 8, 0.25)
    truth, stopped = by_listing(H.rows), set()
    monkeypatch.setattr(vc, "_CELLS_PER_STEP", 200)
    for allowed in count():
        polls = count()

        def check(budget, polls=polls, allowed=allowed):
            if next(polls) >= allowed:
                raise LimitReached("time")

        monkeypatch.setattr(Budget, "check", check)
        result = vc_dimension(H, time_limit=1)
        assert len(result.shattered) == result.lower <= truth <= result.upper and shatters(H.rows, result.shattered)
        if result.exact:
            break
        assert result.value is None
        stopped.add((result.lower, result.upper))
    assert len({lower for lower, _ in stopped}) > 1 and len({upper for _, upper in stopped}) > 1


def test_no_time_at_all():
    assert str(vc_dimension(catalog.boxes(3), time_limit=0)) == "0 <= VC <= 5 (stopped by the time limit)"


def test_any_two_labels_and_named_instances():
    H = HypothesisClass([["no", "no"], ["no", "yes"]], instances=["x", "y"], labels=["no", "maybe", "yes"])
    assert vc_dimension(H).shattered == ("y",)


@pytest.mark.parametrize(("rows", "message"), [([[0, 1, 2]], "3 labels"), ([[{0, 1}, 0]], "sets of labels")])
def test_other_classes_are_refused(rows, message):
    with pytest.raises(InputError, match=message):
        vc_dimension(rows)
