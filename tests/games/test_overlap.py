"""The counting bound where any two cells of an instance share a safe prediction."""

from fractions import Fraction
from itertools import combinations, product
from random import Random

import brute_rounds
import pytest
from brute import reference
from damage import accepted, certificate
from quick_seeds import seeds

from dimsolve import HypothesisClass, Model, catalog, solve_dimension
from dimsolve.games.building import build_game
from dimsolve.games.problem import make_problem
from dimsolve.support.limits import Timer


def subsets(labels, *sizes):
    return [frozenset(cell) for size in sizes for cell in combinations(range(labels), size)]


# Each kind of cell, with its overlap.
CELLS = {
    "2 of 3": (subsets(3, 2), Fraction(1, 2)),
    "3 of 4": (subsets(4, 3), Fraction(2, 3)),
    "3 of 5": (subsets(5, 3), Fraction(1, 3)),
    "5 of 7": (subsets(7, 5), Fraction(3, 5)),
    "2 or 3 of 3": (subsets(3, 2, 3), Fraction(1, 2)),
    "lines of the Fano plane": ([frozenset((y + d) % 7 for d in (0, 1, 3)) for y in range(7)], Fraction(1, 3)),
    "2 of 4": (subsets(4, 2), Fraction(0)),
}


def overlap(H, model="LDunknown", **options):
    return build_game(make_problem(HypothesisClass(H), model), Timer(), **options).facts.overlap


class Near(Model):
    """On a circle of five labels, a neighbour of the label is right too, and the label is shown."""

    def outcomes(self, truth, p):
        (y,) = truth
        return [(y, (p - y) % 5 in (2, 3))]


@pytest.mark.parametrize("kind", CELLS)
@pytest.mark.parametrize("model", ["LDset", "LDknown", "LDunknown"])
def test_the_overlap_comes_from_the_cells(kind, model):
    cells, expected = CELLS[kind]
    assert overlap([[cell] for cell in cells], model) == expected
    assert overlap([[cell] for cell in cells], model, without={"overlap"}) == 0


def test_only_the_cells_of_one_instance_must_meet():
    low, high = subsets(3, 2), [frozenset(y + 3 for y in cell) for cell in subsets(3, 2)]
    rows = [[*row, {0}] for row in product(low, high, low, high, low)]
    assert overlap(rows) == Fraction(1, 2)
    assert overlap([*rows, [{0}, {3, 4}, {0, 1}, {3, 4}, {0, 1}, {0}]]) == 0


def test_a_share_with_a_large_denominator_is_rounded_down():
    rows = [[frozenset(range(250)) - {y}] for y in range(250)]
    assert overlap(rows, "LDset") == Fraction(239, 240) < Fraction(248, 249)
    assert accepted(certificate(rows, "LDset")).upper == 1


@pytest.mark.parametrize("seed", seeds(30, quick=4))
@pytest.mark.parametrize("kind", CELLS)
def test_values_and_proofs_agree_with_the_brute_force(kind, seed):
    rng = Random(f"{kind} {seed}")
    cells = CELLS[kind][0]
    size = rng.randint(3, 9)
    rows = [[rng.choice(cells) for _ in range(4 if len(cells) < 7 else 3)] for _ in range(size)]
    offsets = [rng.randrange(3) for _ in rows]
    questions = [("LDset", {}), ("LDknown", {}), ("LDunknown", {}), ("LDunknown", {"offsets": offsets})]
    for model, options in [*questions, ("LDunknown", {"offsets": offsets, "horizon": 2})]:
        value = reference(rows, model, **options)
        for engine in "search", "sat":
            verdict = accepted(certificate(rows, model, engine=engine, **options))
            assert (verdict.lower, verdict.upper) == (value, value)


@pytest.mark.parametrize("kind", ["2 of 3", "3 of 4"])
def test_the_bound_holds_and_is_reached_on_the_class_with_every_instance(kind):
    """Any class of so many hypotheses with these cells is a part of this one."""
    cells, share = CELLS[kind]
    size = len(cells) + 1
    columns = [column for column in product(cells, repeat=size) if len(set(column)) == len(cells)]
    rows = [list(row) for row in zip(*columns, strict=True)]
    threshold = (2 - share) / (2 - 2 * share)
    for offsets in {tuple(sorted(some)) for some in product(range(3), repeat=size)}:
        plain = solve_dimension(rows, "LDunknown", offsets=offsets, without=["overlap"])
        sharp = solve_dimension(rows, "LDunknown", offsets=offsets)
        assert plain.value == sharp.value <= sharp.counting_bound <= plain.counting_bound
        if plain.value > max(offsets):
            assert sum(2**offset for offset in offsets) >= threshold * 2**plain.value
    tight = [0] * len(cells)
    assert solve_dimension(rows[:-1], "LDunknown", offsets=tight).value == 1 and len(tight) == 2 * threshold


@pytest.mark.parametrize("seed", range(6))
def test_a_model_of_ones_own_gets_the_bound(seed):
    rng = Random(seed)
    rows = [[frozenset([rng.randrange(5)]) for _ in range(3)] for _ in range(7)]
    H = HypothesisClass([[min(cell) for cell in row] for row in rows], labels=range(5))
    data = certificate(H, Near())
    assert Fraction(data["upper"]["facts"]["overlap"]) >= Fraction(1, 3)
    assert accepted(data).upper == brute_rounds.value(rows, brute_rounds.of_methods(Near(), list(range(5))))


@pytest.mark.parametrize("model", ["LDknown", "LDunknown"])
def test_the_bound_spares_most_states(model):
    H = catalog.random_multilabel(36, 8, 5, 3) if model == "LDunknown" else catalog.random_multilabel(90, 12, 5, 3)
    sharp, plain = (solve_dimension(H, model, threads=1, without=off) for off in ([], ["overlap"]))
    assert sharp.value == plain.value and 4 * sharp.stats["states"] < plain.stats["states"]
