"""A hunt says which inequality rules a condition out, and which sizes it has refuted."""

from concurrent.futures import ThreadPoolExecutor
from itertools import product
from random import Random

import pytest

from dimsolve import LimitReached, hunt
from dimsolve.workbench.space import in_boxes


def run(*arguments, **options):
    with ThreadPoolExecutor(1) as thread:
        return hunt(*arguments, executor=thread, **options)


@pytest.mark.parametrize(
    ("condition", "labels", "reason"),
    [
        ("LDset > LDknown", 3, "by LDset <= LDknown, among"),
        ("LDset > LDknown or LDknown > LDunknown + 1", 3, "by LDset <= LDknown and LDknown <= LDunknown, among"),
        ("LDset > 5", 3, "by counting, by which these sizes have LDset <= 3."),
        ("LDunknown == 3 and LDknown == 2", 3, "by min(LDunknown, 3) <= LDknown if LDunknown >= 3,"),
        ("VC > Ldim", 2, "by VC <= Ldim,"),
        ("RTD > BestOrder", 2, "by RTD <= SelfDirected <= BestOrder,"),
        ("HollowStar > Star + 1", 2, "by HollowStar <= Star + 1,"),
        ("Ldim > log2(hypotheses)", 2, "by the bound on Ldim by counting the hypotheses,"),
        ("instances > 3", 2, "The sizes rule it out."),
    ],
)
def test_the_inequality_is_named(condition, labels, reason):
    found = run(condition, hypotheses=8, instances=3, labels=labels, method="sat")
    assert found.none_exists and reason in str(found)


def test_a_refutation_stands_if_the_time_runs_out_while_its_reason_is_sought(monkeypatch):
    def out_of_time(*_):
        raise LimitReached("time")

    monkeypatch.setattr("dimsolve.workbench.methods.why_no_case", out_of_time)
    found = run("LDset > LDknown", hypotheses=8, instances=3, labels=3, method="sat")
    assert found.none_exists and "The known inequalities rule it out." in str(found)


def test_a_hunt_that_is_left_open_lists_the_sizes_that_it_refuted():
    def undecided_from_three_rows(H):
        if len(H) > 2:
            raise LimitReached("time")
        return False

    found = run(undecided_from_three_rows, hypotheses="1..3", instances="1..2", single_label=True)
    assert found.refuted_sizes == ((1, 1, 2), (1, 2, 2), (2, 1, 2), (2, 2, 2), (3, 1, 2)) and not found.none_exists
    assert "hypotheses x instances x labels: 1..2 x 1..2 x 2; 3 x 1 x 2." in str(found)
    stopped = run("LDset < LDknown", hypotheses="4..5", instances=2, labels=3, total_time=0)
    assert "the time ran out" in str(stopped) and "No size is refuted." in str(stopped)


def test_boxes_hold_exactly_their_sizes():
    for seed in range(50):
        rng = Random(seed)
        sizes = rng.sample(list(product(range(1, 5), range(1, 4), range(2, 4))), rng.randint(1, 24))
        ends = ([side.split("..") for side in box.split(" x ")] for box in in_boxes(sizes).split("; "))
        listed = [size for box in ends for size in product(*(range(int(e[0]), int(e[-1]) + 1) for e in box))]
        assert sorted(listed) == sorted(sizes)
