"""The referee's checker of the combinatorial parameters accepts no false bound, and no false witness."""

import copy
import json
import shutil
import subprocess
import sys
from itertools import combinations
from pathlib import Path
from random import Random

import brute_parameters as brute
import pytest
from pysat.solvers import Solver
from quick_seeds import seeds

from dimsolve import HypothesisClass, InvalidCertificate, LimitReached, catalog, solve_dimension, verify
from dimsolve.checker import checker, parameter_checker
from dimsolve.support.limits import Timer

DATA = Path(__file__).parent.parent / "data"


def proof_of(H, name):
    return json.loads(solve_dimension(H, name).certificate(upper=True)._text(Timer()))


def bounds_of(data):
    """Return the bounds that a file proves, or None if it is refused."""
    try:
        verdict, _ = checker.check_parameter(data, vars(parameter_checker), checker.Limits())
    except InvalidCertificate:
        return None
    return verdict.lower, verdict.upper


def random_class(seed):
    rng = Random(f"checker {seed}")
    labels = range(rng.choice([2, 2, 3]))
    return brute.random_rows(rng, len(labels), 14), labels, rng


@pytest.mark.parametrize("seed", seeds(200, 20))
def test_its_search_proves_exactly_the_true_bounds(seed):
    """The searches are asked directly, since a file whose bounds cross is refused before they start."""
    rows, labels, _ = random_class(seed)
    for name in brute.names_for(labels):
        value, parameter = brute.value(name, rows, labels), parameter_checker.PARAMETERS[name]
        H = parameter_checker.Class(map(tuple, rows), len(labels), lambda: None)
        for size in range(1, H.width + 1):
            if isinstance(parameter, parameter_checker.Largest):
                assert parameter.reaches(H, size) == (value >= size), (name, size)
            elif parameter.formula:
                clauses = parameter.formula(H, size - 1, list(range(H.size)))
                assert Solver(bootstrap_with=clauses).solve() == (value < size)
                assert parameter.suffices(H, size - 1, list(range(H.size))) or value >= size
            else:
                assert parameter.suffices(H, size - 1, list(range(H.size))) == (value < size), (name, size)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("WorstOrder", "0000 0011 0100 0110 1000 1001 1010 1101"),  # below Ldim
        ("BestOrder", "00000 00110 01000 01100 10000 10010 10011 10100 10110 10111 11001 11101"),  # above SelfDirected
    ],
)
def test_orders_are_searched_where_the_inequalities_do_not_settle_them(name, words):
    H = HypothesisClass.from_bitstrings(words.split())
    assert bounds_of(proof_of(H, name)) == (brute.value(name, H.rows),) * 2


def lists_in(value):
    if isinstance(value, list):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from lists_in(item)


def mutate(data, rng):
    """Change a bound, a cell or a witness."""
    side = rng.choice(["lower", "upper", "class", "lower", "upper"])
    if side != "class" and rng.random() < 0.4:
        data[side]["bound"] += rng.choice([-1, 1])
        return
    lists = [items for items in lists_in(data[side]["rows"] if side == "class" else data[side]) if items]
    if not lists:
        return
    items = rng.choice(lists)
    i, change = rng.randrange(len(items)), rng.random()
    if change < 0.2:
        del items[i]
    elif change < 0.4:
        items.insert(rng.randrange(len(items) + 1), copy.deepcopy(items[i]))
    elif isinstance(items[i], int):
        items[i] = rng.choice([items[i] + 1, items[i] - 1, 0, 1])


@pytest.mark.parametrize("seed", seeds(100, 6))
def test_a_changed_file_is_refused_or_still_true(seed):
    rows, labels, rng = random_class(seed)
    outcomes = set()
    for name in brute.names_for(labels):
        proof = proof_of(HypothesisClass(rows, labels=labels), name)
        for _ in range(40):
            data = copy.deepcopy(proof)
            for _ in range(rng.randint(1, 3)):
                mutate(data, rng)
            bounds = bounds_of(data)
            assert bounds is None or bounds[0] <= brute.value(name, data["class"]["rows"], labels) <= bounds[1], data
            outcomes.add(bounds is None)
    assert outcomes == {True, False}


def file_of(name, rows, lower, upper=None, labels=2):
    data = {"format": checker.PARAMETER_FORMAT, "version": 1, "model": name}
    return (
        data
        | {"class": {"labels": list(range(labels)), "rows": rows}, "lower": lower}
        | ({"upper": upper} if upper else {})
    )


def pattern(name, rows, labels=2, **more):
    """Claim that a whole table is the pattern."""
    width = len(rows[0])
    lower = {"bound": width, "instances": list(range(width)), "rows": list(range(len(rows)))}
    return file_of(name, rows, lower | more, labels=labels)


def at_most(name, rows, bound, **witness):
    return file_of(name, rows, {"bound": 0}, {"bound": bound, **witness})


SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1]]
CORNER = SQUARE[:3]
SINGLETONS = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
FALSE_CLAIMS = [
    (pattern("Natarajan", [[0, 0], [0, 2], [2, 0], [1, 1]], 3), "do not make the pattern"),
    (pattern("Graph", [[0, 0], [1, 0], [2, 0], [1, 1]], 3), "do not make the pattern"),
    (pattern("DS", [[0, 0], [0, 1], [1, 0], [1, 2]], 3), "do not make the pattern"),
    (file_of("DS", CORNER, {"bound": 2, "instances": [0, 1], "rows": []}), "do not make"),
    (pattern("Star", [[0, 0], [1, 1]]), "do not make the pattern"),
    (pattern("Star", [[0], [1]], instances=[0, 0], bound=2), "holds an instance twice"),
    (file_of("HollowStar", SQUARE, {"bound": 2, "instances": [0, 1], "rows": [2, 1], "centre": [0, 0]}), "is a trace"),
    (
        file_of("HollowStar", [[0], [1]], {"bound": 1, "instances": [0], "rows": [0], "centre": [2]}),
        "positions below 2",
    ),
    (pattern("Threshold", [[0, 1], [1, 1], [1, 0]]), "do not make the pattern"),
    (pattern("Threshold", [[0, 0], [1, 0], [1, 2]], 3), "at most two labels"),
    (pattern("Eluder", [[1, 1], [1, 1], [0, 0]]), "do not make the pattern"),
    (pattern("Star", [[0, 0], [1, 0], [0, 1]], bound=3), "the witness shows only 2"),
    (at_most("TD", CORNER, 1, sets=[[1, [1]], [2, [0]]]), "each distinct row once"),
    (at_most("TD", CORNER, 1, sets=[[1, [1]], [2, [0]], [0, []]]), "do not tell the rows apart"),
    (at_most("RTD", SQUARE, 1, sets=[[0, [0]], [1, [1]], [2, [1]], [3, [0]]]), "do not tell the rows apart"),
    (at_most("NCTD", [[0], [1]], 0, sets=[[0, []], [1, []]]), "do not tell the rows apart"),
    (at_most("SelfDirected", SQUARE, 1, moves=[[0, 0], [0, 0, 0, 1, 0], [0, 0, 1, 1, 0]]), "shows only 2"),
    (at_most("SelfDirected", [[0, 0], [0, 1]], 0, moves=[[0, 0]]), "does not split them"),
    (at_most("Membership", SQUARE, 1, moves=[[0]]), "shows only 2"),
    (at_most("Membership", SQUARE, 1, moves=[[0], [0, 0, 1, 1], [0, 0, 1, 1]]), "repeats a set of rows"),
    (at_most("Proper", SINGLETONS, 1, moves=[[0], [0, 0, 0, 0]]), "names a row that is not left"),
    (at_most("BestOrder", SQUARE, 1, order=[0]), "must list every instance"),
    (file_of("WorstOrder", CORNER, {"bound": 2, "order": [0, 1]}), "shows only 1"),
    (
        file_of("TD", CORNER, {"bound": 2, "rows": []}, {"bound": 2, "sets": [[0, [0, 1]], [1, [1]], [2, [0]]]}),
        "not shown",
    ),
    (file_of("Star", CORNER, {"bound": 0, "instances": [], "rows": [0]}, {"bound": 1}), "Star is more than 1"),
    (file_of("Star", [[[0, 1]]], {"bound": 0, "instances": [], "rows": [0]}), "one label in each cell"),
    (pattern("Star", [[0], [1]], centre=[0]), "with the keys bound, instances, rows"),
    (pattern("Star", [[0], [1]], bound=True), "must be a whole number"),
    (pattern("Star", [[0], [1]]) | {"version": 2}, "update dimsolve"),
    (pattern("Star", [[0], [1]]) | {"model": "Ldim"}, "model must be one of"),
    (pattern("Star", [[0], [1]]) | {"horizon": 1}, "does not belong here"),
    (file_of("TD", CORNER, {"bound": 0}), "upper must be an object"),
]


@pytest.mark.parametrize(("data", "message"), FALSE_CLAIMS)
def test_a_false_claim_is_refused_with_its_cause(data, message, tmp_path):
    (tmp_path / "proof.json").write_text(json.dumps(data))
    with pytest.raises(InvalidCertificate, match=message):
        verify(tmp_path / "proof.json")


@pytest.mark.parametrize("name", list(brute.DEFINITIONS))
def test_a_value_of_another_type_is_refused(name):
    proof = proof_of(catalog.warmuth(), name)
    for side in "lower", "upper":
        for key in proof[side]:
            for wrong in None, "0", {}, [None], [[None]], [[0, None]], 1.0:
                assert bounds_of(proof | {side: proof[side] | {key: wrong}}) is None


def test_a_search_that_is_too_long_leaves_the_witnesss_bound(monkeypatch):
    H = catalog.total_orders(4)
    whole = solve_dimension(H, "Star").certificate(upper=True)
    monkeypatch.setattr(parameter_checker, "STEPS", 300)
    with pytest.raises(InvalidCertificate, match="the checker's search is too long"):
        verify(whole)
    with pytest.warns(UserWarning, match=r"proves only Star >= 4 \(no upper bound is proved\): .* too long"):
        assert verify(solve_dimension(H, "Star").certificate(upper=True)).upper is None
    with pytest.warns(UserWarning, match="proves only 2 <= RTD <= 3"):
        monkeypatch.setattr(parameter_checker, "STEPS", 1000)
        assert verify(solve_dimension(H, "RTD").certificate()).upper == 3


def test_nctd_may_exceed_vc():
    """Both values are checked here too, by code that shares nothing with the package."""
    H = catalog.no_clash_above_vc()
    rows, instances = H.rows, range(12)
    assert all(len({tuple(row[x] for x in S) for row in rows}) < 8 for S in combinations(instances, 3))
    clauses = [[-(12 * h + x + 1) for x in S] for h in range(30) for S in combinations(instances, 3)]
    for pair in combinations(range(30), 2):
        clauses.append([12 * h + x + 1 for h in pair for x in instances if rows[pair[0]][x] != rows[pair[1]][x]])
    assert not Solver(bootstrap_with=clauses).solve()
    assert str(verify(solve_dimension(H, "VC").certificate(upper=True))).startswith("VC = 2")
    proof = proof_of(H, "NCTD")
    assert bounds_of(proof) == (3, 3)
    steps = proof["lower"].pop("drat")
    assert bounds_of(proof) is None
    for broken in steps[: len(steps) // 2], steps[len(steps) // 2 :], ["0"], ["1 x 0"], [], "0":
        assert bounds_of(proof | {"lower": proof["lower"] | {"drat": broken}}) is None
    assert bounds_of(proof | {"lower": {"bound": 3, "rows": list(range(29)), "drat": steps}}) is None


@pytest.mark.parametrize("seed", seeds(300, 30))
def test_unit_propagation_is_that_of_a_plain_loop(seed):
    rng = Random(seed)

    def clause(most):
        return frozenset(rng.choice([-1, 1]) * rng.randint(1, 6) for _ in range(rng.randint(1, most)))

    def conflicts(clauses, true):
        left = [{literal for literal in c if -literal not in true} for c in clauses if not c & true]
        units = [c for c in left if len(c) == 1]
        return (
            not all(left)
            or any(-literal in true for literal in true)
            or (bool(units) and conflicts(clauses, true | units[0]))
        )

    known, clauses = parameter_checker.Propagation(parameter_checker.Class([(0,)], 1, lambda: None)), []
    while not known.is_refuted and len(clauses) < 60:
        for lemma in (clause(2) for _ in range(5)):
            assert known.implies(lemma) == conflicts(clauses, {-literal for literal in lemma})
        clauses.append(clause(5))
        known.add(clauses[-1])
        assert known.is_refuted == conflicts(clauses, set())


def test_a_deleted_clause_implies_nothing():
    H = parameter_checker.Class([(0,)], 1, lambda: None)
    clauses = [[1, 2], [1, -2], [-1, 2], [-1, -2]]
    parameter_checker.check_drat(H, clauses, ["1 0", "0"])
    with pytest.raises(parameter_checker.Refused, match="does not follow"):
        parameter_checker.check_drat(H, clauses, ["d 2 1 0", "1 0", "0"])


def test_a_time_limit_accepts_nothing():
    with pytest.raises(LimitReached):
        verify(solve_dimension(catalog.warmuth(), "RTD").certificate(), time_limit=0)


def test_a_large_class_is_packed_and_checked():
    H = catalog.all_functions(10)
    assert "bits" in proof_of(H, "Natarajan")["class"] and bounds_of(proof_of(H, "Natarajan")) == (10, 10)


@pytest.mark.slow
def test_a_referee_needs_two_files_and_python(tmp_path):
    def run(program):
        words = [sys.executable, "-I", "-S", program, "proof.json"]
        return subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)

    solve_dimension(catalog.warmuth(), "RTD").certificate().save(tmp_path / "proof.json")
    shutil.copy(checker.__file__, tmp_path)
    assert run("checker.py").returncode == 1 and "needs parameter_checker.py" in run("checker.py").stderr
    shutil.copy(parameter_checker.__file__, tmp_path)
    for program in "checker.py", "parameter_checker.py":
        assert run(program).returncode == 0 and run(program).stdout.startswith("valid: RTD = 3 for the class")


@pytest.mark.parametrize(
    ("name", "value"), [("HollowStar", 4), ("RTD", 3), ("NCTD", 2), ("Proper", 3), ("WorstOrder", 3)]
)
def test_files_of_version_1_open(name, value):
    verdict = verify(DATA / f"parameter_v1_{name}.json", catalog.warmuth(), model=name)
    assert verdict.lower == verdict.upper == value
