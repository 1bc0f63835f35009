"""Fractions, infinite values, budgets and rules by instance, in sweeps, conditions, hunts and cores."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from math import inf

import pytest

from dimsolve import Costs, InputError, Model, catalog, find_core, hunt, solve_dimension, sweep, verify
from dimsolve.workbench.condition import Condition


@pytest.fixture
def here():
    with ThreadPoolExecutor(1) as executor:
        yield {"executor": executor}


class LastCounts(Model):
    """Only a mistake at the instance 1 has a loss."""

    def at(self, x):
        return Costs([[0, 3 * (x == 1)], [3 * (x == 1), 0]])


def test_a_sweep_over_the_budget_gives_the_trade_off(here):
    table = sweep("thresholds", {"n": 30, "k": [*range(5), inf]}, "FalsePositiveCap(k)", **here)
    assert [cell.value for cell in table.cells] == [30, 7, 5, 5, 4, 4]


def test_fractions_and_infinity_come_back_from_a_log_and_are_proved_in_a_folder(tmp_path, here):
    def run(**options):
        grid = {"n": 3, "p": [Fraction(1, 4), 1, inf]}
        return sweep("thresholds", grid, "Abstain(p, inf)", log=tmp_path / "log", **options, **here)

    table = run(certificates=tmp_path / "proofs")
    assert [cell.value for cell in table.cells] == [Fraction(3, 4), 3, inf]
    checked = subprocess.check_output([sys.executable, "-I", tmp_path / "proofs/checker.py", tmp_path / "proofs"])
    assert b"3 of them as exact values" in checked
    log = (tmp_path / "log").read_text()
    assert [cell.value for cell in run().cells] == [Fraction(3, 4), 3, inf] and (tmp_path / "log").read_text() == log
    table.save(tmp_path / "table.tex")
    table.save(tmp_path / "plot.svg")
    assert r"$\infty$" in (tmp_path / "table.tex").read_text() and "∞" in (tmp_path / "plot.svg").read_text()


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("Ldim == inf", True),
        ("Ldim > 10 ** 400", True),
        ("Ldim >= Ldim + 1", True),
        ("Ldim > Ldim", False),
        ("Ldim < inf", False),
        ("1 / Ldim == 0", True),
        ("min(Ldim, 3) == 3 and log2(Ldim) == inf and -Ldim < 0", True),
        ("Ldim - Ldim == 0", False),
        ("not Ldim - Ldim == 0", False),
        ("0 * Ldim == 0", False),
    ],
)
def test_a_condition_compares_infinity_and_what_has_no_limit_meets_nothing(text, holds):
    assert (Condition(text).shortfall(lambda quantity: inf) == 0) == holds


def test_a_hunt_with_a_budget_is_shrunk_and_proved(tmp_path, here):
    found = hunt("MistakeCap(0) > 2 * Ldim", hypotheses=4, instances=3, **here)
    assert (len(found.H), len(found.H.instances)) == (4, 3)
    assert [verify(path).upper for path in found.save(tmp_path)[1:]] == [3, 1]
    assert hunt("Abstain(1/3) > Ldim", hypotheses=4, instances=2, **here).none_exists


def test_a_hunt_keeps_the_order_of_instances_whose_rules_differ(here):
    """In each order of its columns but one, the class below fails the condition."""
    sizes = {"hypotheses": 2, "instances": 2, "models": [LastCounts()], **here}
    for condition, value in (("LastCounts == 3", 3), ("LastCounts == 0 and Ldim == 1", 0)):
        assert solve_dimension(hunt(condition, **sizes).H, LastCounts()).value == value
    assert hunt("LastCounts > 3", **sizes).none_exists


@pytest.mark.parametrize("condition", ["Abstain(1/2) > 1", "LastCounts > 1"])
def test_a_hunt_by_sat_refuses_these_games_by_name(condition, here):
    with pytest.raises(InputError, match=r"Abstain|LastCounts"):
        hunt(condition, hypotheses=3, instances=2, method="sat", models=[LastCounts()], **here)


def test_a_core_keeps_a_fraction_infinity_and_the_names_of_instances():
    assert len(find_core(catalog.intervals(5), ["Abstain(1/4, inf)"], restarts=2).H) == 6
    assert len(find_core(catalog.intervals(5), ["Costs([[0, inf], [inf, 0]])"], restarts=2).H) == 2
    assert find_core(catalog.intervals(5), [LastCounts()], restarts=2).H.instances == (1,)
