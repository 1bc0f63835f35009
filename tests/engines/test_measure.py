"""MSdim, its profile, its learner and adversary, and the Helly number, against brute force in exact fractions."""

import pickle
from copy import deepcopy
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise
from random import Random

import brute
import pytest
from quick_seeds import seeds

from dimsolve import InputError, LimitReached, catalog, families, helly_number, msdim_profile, solve_dimension, verify
from dimsolve.encodings.solvers import matrix_game
from dimsolve.encodings.solvers.linear import Point, Program
from dimsolve.learners import SOA, MeasureAdversary, RandomizedSOA, UniformLearner, bounds, play


def solve_equations(rows):
    """Gauss-Jordan elimination; None for a singular system."""
    rows = [list(map(Fraction, row)) for row in rows]
    for i in range(len(rows)):
        pivot = next((r for r in range(i, len(rows)) if rows[r][i]), None)
        if pivot is None:
            return None
        rows[i], rows[pivot] = rows[pivot], rows[i]
        rows[i] = [entry / rows[i][i] for entry in rows[i]]
        rows = [r if r is rows[i] else [a - r[i] * b for a, b in zip(r, rows[i], strict=True)] for r in rows]
    return [row[-1] for row in rows]


@cache
def least_miss(sets):
    """1 − max over μ of min over the sets of μ(A), by trying every vertex of the polytope."""
    labels, best = sorted(frozenset().union(*sets)), 0
    for size in range(1, min(len(sets), len(labels)) + 1):
        for support in combinations(labels, size):
            for tight in combinations(sets, size):
                system = [[*(y in shown for y in support), -1, 0] for shown in tight] + [[*[1] * size, 0, 1]]
                found = solve_equations(system)
                if found and min(found[:-1]) >= 0:
                    measure = dict(zip(support, found, strict=False))
                    best = max(best, min(sum(measure.get(y, 0) for y in shown) for shown in sets))
    return 1 - Fraction(best)


def kept(rows, x, shown):
    return tuple(row for row in rows if row[x] in shown)


@cache
def shatters(rows, family, gamma, depth):
    if not rows or not depth:
        return bool(rows)
    for x in range(len(rows[0])):
        sets = tuple(shown for shown in family if shatters(kept(rows, x, shown), family, gamma, depth - 1))
        if sets and (least_miss(sets) >= gamma if gamma else least_miss(sets) > 0):
            return True
    return False


def msdim(rows, family, gamma):
    return next(d for d in range(len(rows) + 1) if not shatters(rows, family, gamma, d)) - 1


def drawn(seed):
    random = Random(seed)
    width, sizes = random.randint(1, 3), random.choice([(1, 2), (2, 3), (1, 3), (3, 3)])
    rows = [tuple(random.choices(range(4), k=width)) for _ in range(random.randint(3, 7))]
    sets = [{rows[0][0], random.randrange(4)}] + [random.sample(range(4), random.randint(*sizes)) for _ in range(4)]
    return tuple(rows), tuple(dict.fromkeys(map(frozenset, sets)))


def scales(family):
    """Every value that a round can have, and a point between any two."""
    parts = (part for size in range(1, len(family) + 1) for part in combinations(family, size))
    values = sorted({Fraction(0), Fraction(1), *map(least_miss, parts)})
    return sorted({*values, *((a + b) / 2 for a, b in pairwise(values))})


@pytest.mark.parametrize("seed", seeds(30, quick=10))
def test_msdim_and_its_profile_match_the_definition(seed):
    rows, family = drawn(seed)
    engine = ["auto", "auto", "auto", "sat", "cpsat"][seed % 5]
    values = {gamma: msdim(rows, family, gamma) for gamma in scales(family)}
    profile = msdim_profile(rows, family, engine=engine)
    for gamma, value in values.items():
        assert solve_dimension(rows, "MSdim", family=family, gamma=gamma, engine=engine).value == value
        assert profile(gamma) == value
    assert profile.breakpoints == tuple(a for a, b in pairwise(values) if values[a] > values[b])
    assert profile.sup == max(gamma * value for gamma, value in values.items())


def test_the_random_classes_have_profiles_of_several_steps():
    assert sum(len(msdim_profile(*drawn(seed)).steps) > 2 for seed in range(30)) >= 5


@pytest.mark.parametrize("seed", range(10))
def test_rst_theorem_1(seed):
    rows, family = drawn(seed)
    profile, sldim = msdim_profile(rows, family), brute.minimax(rows, "SLdim", family, None, 4)
    assert min(profile(0), 4) == sldim
    assert profile(Fraction(1, max(2, helly_number(family)))) == profile(0)
    assert profile(1) == 0
    assert msdim_profile(rows, families.singletons(4))("1/2") == brute.minimax(rows, "Ldim", None, None, 3)


def test_a_breakpoint_is_decided_exactly(tmp_path):
    H, tiny = catalog.co_singleton_constants(9), Fraction(1, 10**40)
    assert [solve_dimension(H, "MSdim", gamma=Fraction(1, 9) + step).value for step in (-tiny, 0, tiny)] == [8, 8, 0]
    solve_dimension(H, "MSdim", gamma="1/9").certificate().save(tmp_path / "tree.json")
    assert verify(tmp_path / "tree.json", H).lower == 8


def test_a_stopped_profile_or_helly_number_has_no_value():
    H = catalog.hamming_constants(4, 2)
    for call in (msdim_profile, helly_number):
        with pytest.raises(LimitReached):
            call(H, time_limit=0)
    with pytest.raises(InputError, match="must be exact"):
        msdim_profile(catalog.eight_labels())(0.25)


def check_equilibrium(found, wrong, predictions):
    value, replies, labels = found
    assert sum(replies) == sum(labels) == 1 and min(*replies, *labels) >= 0
    assert (
        min(sum(w for w, mask in zip(replies, wrong, strict=True) if mask >> p & 1) for p in range(predictions))
        == value
    )
    assert max(sum(w for p, w in enumerate(labels) if mask >> p & 1) for mask in wrong) == value


@pytest.mark.parametrize("seed", range(20))
def test_glop_and_the_exact_simplex_solve_the_same_game(seed, monkeypatch):
    random = Random(seed)
    count = 4 if seed < 10 else 10
    wrong = [random.randrange(1, 2**count - 1) for _ in range(count)]
    wrong = tuple(wrong + [1 << p for p in range(count) if not any(mask >> p & 1 for mask in wrong)])
    found = []
    for small in (0, 10**6):
        monkeypatch.setattr(matrix_game, "_SMALL", small)
        solved = matrix_game.equilibrium.__wrapped__(wrong, count)
        check_equilibrium(solved, wrong, count)
        found.append(solved.value)
    assert found[0] == found[1]
    if count == 4:
        assert found[0] == least_miss(tuple(frozenset(p for p in range(4) if not mask >> p & 1) for mask in wrong))


def test_a_large_game_is_solved_from_glops_basis(monkeypatch):
    random = Random(0)
    wrong = tuple(random.getrandbits(30) for _ in range(90))
    monkeypatch.delattr(matrix_game, "_by_pivoting")
    found = matrix_game.equilibrium.__wrapped__(wrong, 30)
    check_equilibrium(found, wrong, 30)
    assert max(weight.denominator for weight in found.replies) > 10**6


@pytest.mark.parametrize(
    "fault", [lambda point: None, lambda point: Point(point.primal, {0: sum(point.dual.values())})]
)
def test_the_simplex_takes_over_if_the_basis_fails(monkeypatch, fault):
    random, vertex = Random(0), Program.vertex
    wrong = tuple(random.getrandbits(15) for _ in range(20))
    monkeypatch.setattr(Program, "vertex", lambda self, timer: fault(vertex(self, timer)))
    check_equilibrium(matrix_game.equilibrium.__wrapped__(wrong, 15), wrong, 15)


def test_a_prediction_that_no_reply_answers_has_value_zero():
    found = matrix_game.equilibrium((0b001, 0b101), 3)
    check_equilibrium(found, (0b001, 0b101), 3)
    assert found.value == 0


def risky(measure, shown, gamma):
    miss = sum(chance for label, chance in measure.items() if label not in shown)
    return miss >= gamma and miss > 0


@pytest.mark.parametrize("seed", seeds(12, quick=3))
def test_the_randomized_soa_risks_gamma_in_at_most_msdim_rounds(seed):
    rows, family = drawn(seed)

    def most_risky(learner, live, gamma):
        worst = 0
        for x in range(len(rows[0])):
            measure = learner.distribution(x)
            assert sum(measure.values()) == 1
            for shown in family:
                if kept(live, x, shown) == live:
                    assert not risky(measure, shown, gamma)
                elif kept(live, x, shown):
                    taught = deepcopy(learner)
                    taught.update(x, learner.predict(x), shown)
                    worst = max(worst, risky(measure, shown, gamma) + most_risky(taught, kept(live, x, shown), gamma))
        return worst

    for gamma in (0, Fraction(1, 3), Fraction(1, 2), Fraction(3, 5)):
        assert most_risky(RandomizedSOA(rows, gamma, family=family, seed=0), rows, gamma) == msdim(rows, family, gamma)


@pytest.mark.parametrize("seed", range(12))
def test_the_measure_adversary_forces_gamma_in_each_of_msdim_rounds(seed):
    rows, family = drawn(seed)
    profile = msdim_profile(rows, family)
    for gamma in profile.breakpoints:
        players = RandomizedSOA(rows, gamma, family=family), UniformLearner(range(4)), SOA(rows, "SLdim", family=family)
        for learner in players:
            adversary = MeasureAdversary(rows, gamma, family=family)
            game = play(learner, adversary)
            assert len(game.rounds) == msdim(rows, family, gamma)
            assert all(played.risk >= gamma and played.correct in family for played in game.rounds)
            assert game.losses("RST")[adversary.target] == 0


def test_the_bounds_of_rst_theorems_4_and_6():
    profile = msdim_profile(catalog.co_singleton_constants(5))
    assert [bounds.measure_lower(profile, T) for T in (0, 2, 100)] == [0, Fraction(2, 5), Fraction(4, 5)]
    assert [bounds.measure_mistakes(profile, T) for T in (5, 100)] == [1, 4]
    assert bounds.measure_regret(profile, 100) == 20
    assert bounds.measure_regret(profile, 10**6) == bounds.set_regret(4, 10**6)


def test_the_randomized_soa_refuses_a_set_that_nothing_explains():
    learner = RandomizedSOA(catalog.eight_labels(), "1/4")
    learner.update("x", 5, {1, 5, 6, 7})
    with pytest.raises(InputError, match="no hypothesis of the version space explains"):
        learner.update("x", 5, {2, 5, 6, 8})
    assert learner.version_space == {"h1"}


def is_minimal_and_disjoint(sets):
    smaller = combinations(sets, len(sets) - 1)
    return len(sets) > 1 and not frozenset.intersection(*sets) and all(frozenset.intersection(*s) for s in smaller)


@pytest.mark.parametrize("seed", range(30))
def test_the_helly_number_and_its_witness(seed):
    random = Random(seed)
    family = list({frozenset(random.sample(range(6), random.randint(2 + seed % 4, 5))) for _ in range(2 + seed % 7)})
    parts = (part for size in range(len(family) + 1) for part in combinations(family, size) if part)
    number = helly_number(family)
    assert number == max(map(len, filter(is_minimal_and_disjoint, parts)), default=1)
    assert number.witness == () if number == 1 else is_minimal_and_disjoint(number.witness)
    assert set(number.witness) <= set(family) and len(number.witness) in (0, number)
    assert pickle.loads(pickle.dumps(number)).witness == number.witness


def test_a_solver_that_gives_up_gives_no_helly_number(monkeypatch):
    from ortools.sat.python import cp_model

    answers, solve = iter([True, False]), cp_model.CpSolver.solve
    monkeypatch.setattr(cp_model.CpSolver, "solve", lambda *given: solve(*given) if next(answers) else cp_model.UNKNOWN)
    with pytest.raises(LimitReached, match="at least 3"):
        helly_number(families.co_singletons(3))
