"""Wired trees, found and stated: every path of small ones in plain Python, and random paths of deep ones."""

import json
import operator
import pickle
import runpy
from itertools import product
from pathlib import Path
from random import Random

import pytest
from brute import forced, minimax
from own_models import Known

from dimsolve import (
    Certificate,
    InputError,
    InvalidCertificate,
    LimitReached,
    Solver,
    draw,
    prove_adversary,
    solve_dimension,
    verify,
)
from dimsolve.checker import checker
from dimsolve.cli.main import main
from dimsolve.learners import SOA, TreeAdversary, play
from dimsolve.oracles import certifying

cp = pytest.importorskip("cpmpy")

from dimsolve import RuleClass  # noqa: E402

INTERVALS = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "rules" / "intervals.py"))
# Then a wiring is the only way to a deep tree.
ONLY_WIRING = ["table", "guessing", "listing", "parts"]


def number(n, low=0):
    return cp.intvar(low, low + 2**n - 1)


def binary(h, x, condition, **options):
    return RuleClass(h, x, [0, 1], lambda h, x, y: condition(h, x) == y, **options)


def thresholds(n):
    return binary(number(n), number(n), operator.le)


# Each gives the class, its rule on plain values, and the depth that must be reached.
DEEP = {
    "thresholds": lambda: (thresholds(24), operator.le, 24),
    "a range that is no power of two": lambda: (
        binary(cp.intvar(0, 10**7), cp.intvar(0, 10**7), operator.gt),
        operator.gt,
        23,
    ),
    "sums": lambda: (binary(number(21, -(2**20)), number(21, -(2**20)), rule := lambda h, x: h + x >= 0), rule, 21),
    "disjunctions": lambda: (
        binary(cp.boolvar(shape=25), cp.boolvar(shape=25), lambda h, x: cp.any(h & x)),
        lambda h, x: any(map(min, h, x)),
        25,
    ),
    "parities": lambda: (
        binary(cp.boolvar(shape=22), cp.boolvar(shape=22), lambda h, x: cp.sum(h & x) % 2 == 1),
        lambda h, x: sum(map(min, h, x)) % 2,
        22,
    ),
    "quadrants": lambda: (
        binary(
            (number(11), number(11)), (number(11), number(11)), rule := lambda h, x: (h[0] <= x[0]) & (h[1] <= x[1])
        ),
        rule,
        22,
    ),
}


def walk(tree, meaning, rng):
    node, path = tree, []
    while not node.is_leaf:
        shown, child = node.reply(said := rng.randrange(2))
        node, path = child, [*path, (node.instance, said, shown)]
    assert all(said != shown == meaning(node.witness, x) for x, said, shown in path)
    return len(path)


@pytest.mark.parametrize("name", [n if n == "disjunctions" else pytest.param(n, marks=pytest.mark.slow) for n in DEEP])
def test_a_class_of_millions_is_settled_walked_saved_and_checked(name, tmp_path):
    H, meaning, value = DEEP[name]()
    result, rng = solve_dimension(H, "Ldim"), Random(0)
    assert result.value == value
    tree = pickle.loads(pickle.dumps(result.tree))
    assert {walk(tree, meaning, rng) for _ in range(30)} == {value}
    result.certificate().save(tmp_path / "tree.json")
    assert (verdict := verify(tmp_path / "tree.json", H)) == result.certificate().claim
    assert (verdict.lower, verdict.upper) == (value, None) and "wired tree" in str(verdict)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("build", "depth"),
    [
        (lambda: INTERVALS["intervals"](0, 2**10 - 1), 18),  # the constraint fixes the top bits
        (
            lambda: binary(
                cp.boolvar(shape=24),
                cp.intvar(0, 23),
                lambda h, x: h[x],
                hypothesis_constraints=lambda h: cp.sum(h) == 12,
            ),
            12,
        ),
        (
            lambda: binary(
                (cp.boolvar(shape=12), cp.boolvar(shape=12)),
                cp.boolvar(shape=12),
                lambda h, x: cp.all(h[0].implies(x) & h[1].implies(~x)),
            ),
            12,
        ),
    ],
    ids=["fixed bits", "paired bits", "frozen bits"],
)
def test_families_that_leave_some_bits_out(build, depth):
    solver = Solver(H := build(), "Ldim", without=ONLY_WIRING, horizon=depth)
    assert walk(solver.dimension().tree, lambda h, x: min(H.allowed(h, x)), Random(0)) == depth
    assert solver._oracle._methods._wiring_search.depth >= depth


@pytest.mark.parametrize("engine", ["sat", pytest.param("cpsat", marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("LDset", {}),
        ("LDknown", {}),
        ("LDunknown", {}),
        ("BLdim", {}),
        ("Ldim", {}),
        ("SLdim", {"family": [{"a", "b"}, {"c"}]}),
    ],
)
def test_other_models_and_labels_on_every_path(model, options, engine, tmp_path, monkeypatch):
    low = "ab" if model[:2] == "LD" else "a"
    H = RuleClass(
        number(3), number(3), list("abc"), lambda h, x, y: h <= x if y in low else h > x if y == "c" else False
    )
    result = solve_dimension(H, model, engine=engine, without=ONLY_WIRING, **options)
    assert type(result.tree).__name__ == "WiredNode"
    rows = [[set(low) if h <= x else {"c"} for x in range(8)] for h in range(8)]
    assert result.value == 3 == minimax(rows, "LDset")
    if model != "BLdim":
        assert forced(result.tree, rows, model, options.get("family")) == 3
    result.certificate().save(tmp_path / "table.json")  # a small one needs no class
    assert verify(tmp_path / "table.json").lower == 3
    monkeypatch.setattr(certifying, "_MOST_UNFOLDED_ROUNDS", 0)
    result.certificate().save(tmp_path / "wired.json.gz")
    assert verify(tmp_path / "wired.json.gz", H, model=model).lower == 3


@pytest.mark.slow
def test_a_horizon_a_player_and_a_picture():
    H = thresholds(22)
    assert (short := solve_dimension(H, "Ldim", horizon=18)).value == short.tree.depth == 18
    assert walk(short.tree, operator.le, Random(0)) == 18

    class Stubborn:
        def predict(self, x):
            return 1

        def update(self, x, prediction, feedback):
            pass

    adversary = TreeAdversary(H, "LDunknown")
    assert play(Stubborn(), adversary).mistakes == 22
    assert "cut after round 2 of 22" in draw(adversary.result, max_depth=2)
    assert "cut after round" in adversary.result._repr_html_()
    with pytest.raises(InputError, match="too many nodes"):
        adversary.result.tree.nodes()
    small = thresholds(4)
    assert play(SOA(small, "Ldim"), TreeAdversary(Solver(small, "Ldim", without=ONLY_WIRING))).mistakes == 4


@pytest.fixture
def wired(tmp_path, monkeypatch):
    """A class, and the file of a wired tree with gates, small enough to be walked on every path."""
    monkeypatch.setattr(certifying, "_MOST_UNFOLDED_ROUNDS", 0)
    H = INTERVALS["intervals"](1, 11)
    prove_adversary(H, "Ldim", **INTERVALS["two_searches"](6, 2)).certificate().save(tmp_path / "tree.json")
    return H, tmp_path / "tree.json"


def is_a_tree(data):
    """The file's meaning for the intervals in 1..11, from the manual."""
    depth, asked = len(data["instances"]), {}
    for answers in product((False, True), repeat=depth):
        values = [None, True, *answers]
        for kind, *operands in data["gates"]:
            bits = [values[abs(v)] == (v > 0) for v in operands]
            values.append(all(bits) if kind == "and" else bits[0] != bits[1])
        words = [*data["instances"], data["witness"][:4], data["witness"][4:]]
        *points, low, high = (1 + sum((values[abs(v)] == (v > 0)) << i for i, v in enumerate(word)) for word in words)
        for t, x in enumerate(points):
            if (
                x > 11
                or asked.setdefault(answers[:t], x) != x
                or [[int(low <= x <= high)]] != data["answers"][answers[t]]
            ):
                return False
        if not low <= high <= 11:
            return False
    return data["answers"][0] != data["answers"][1]


def test_whatever_is_accepted_after_a_change_is_still_a_tree(wired):
    H, path = wired
    data, verdicts = json.loads(path.read_text()), []
    assert is_a_tree(data) and data["gates"]
    for word in [*data["gates"], *data["instances"], data["witness"], *data["answers"][0], *data["answers"][1]]:
        for i, old in enumerate(word):
            for word[i] in ["and", "xor", "or"] if isinstance(old, str) else [-old, old + 1, old - 1, 1, 5, 10**6]:
                path.write_text(json.dumps(data))
                try:
                    verdicts.append(verify(path, H).lower == 4 and is_a_tree(data))
                except InvalidCertificate:
                    verdicts.append(None)
            word[i] = old
    assert set(verdicts) == {True, None}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "newer format"),
        ({"lower": 9}, "does not belong"),
        ({"horizon": 3}, "horizon"),
        ({"model": "ListLdim", "list_size": 2}, "neither makes the prediction"),
        ({"model": "SLdim", "family": [[0, 1]]}, "neither makes the prediction"),
        ({"model": "MSdim", "family": [[0], [1]]}, "needs gamma"),
        ({"model": ["Ldim"]}, "model: "),
        ({"family": 3}, "family"),
        ({"answers": [[[0], [1]], [[0], [1]]]}, "neither makes the prediction"),
        ({"answers": [[[0]], [[2]]]}, "another class"),
        ({"answers": [[[0]], []]}, "answers"),
        ({"answers": [[[0]], [[{"x": 1}]]]}, "not a value"),
        ({"instances": [[2, 1, -1, -1]] * 4}, "has not been given yet"),
        ({"instances": [[1, 1, -1, -1]] * 2000}, "1,024 rounds"),
        ({"witness": [True] * 8}, "whole number"),
        ({"gates": [["and", 6, 1]]}, "below 6"),
        ({"ranges": {}}, "another class"),
    ],
)
def test_false_claims_and_damage_are_named(wired, change, message):
    H, path = wired
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InvalidCertificate, match=message):
        verify(path, H)


def test_the_file_needs_its_own_class(wired, capsys, tmp_path):
    H, path = wired
    other = binary((cp.intvar(1, 11), cp.intvar(1, 11)), cp.intvar(1, 11), lambda h, x: (h[0] < x) & (x <= h[1]))
    for wrong, message in (
        (other, "on the path of the answers"),
        (thresholds(4), "another class"),
        ([[0]], "another class"),
    ):
        with pytest.raises(InvalidCertificate, match=message):
            verify(path, wrong)
    with pytest.raises(InvalidCertificate, match="not LDset"):
        verify(path, H, model="LDset")
    for needs_it in verify, Certificate.load, draw:
        with pytest.raises(InputError, match=r"verify\(path, H\)"):
            needs_it(path)
    with pytest.raises(InvalidCertificate, match="wired tree"):
        checker.check(json.loads(path.read_text()), checker.Limits())
    assert main(["verify", str(path)]) == 2 and "wired tree" in capsys.readouterr().err
    with pytest.raises(LimitReached):
        verify(path, H, time_limit=0)
    path.write_text(json.dumps(json.loads(path.read_text()), sort_keys=True, indent=2), "utf-8-sig")
    assert verify(path, H).lower == 4
    (tmp_path / "mine.py").write_text("open(__file__ + '.ran', 'w')")
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"model": f"{tmp_path}/mine.py:Mine"}))
    with pytest.raises(InputError, match="model="):
        verify(path, H)
    assert not (tmp_path / "mine.py.ran").exists()


def test_a_model_of_ones_own_is_checked_by_its_methods(tmp_path):
    H = INTERVALS["intervals"](0, 2**12 - 1)
    prove_adversary(H, Known(), **INTERVALS["two_searches"](2**11, 11)).certificate().save(tmp_path / "tree.json")
    assert verify(tmp_path / "tree.json", H, model=Known()).lower == 22
    with pytest.raises(InputError, match="model="):
        verify(tmp_path / "tree.json", H)


@pytest.mark.parametrize("engine", ["sat", pytest.param("cpsat", marks=pytest.mark.slow)])
def test_a_stated_adversary_is_proved_exactly_if_it_works_on_every_path(engine):
    H = INTERVALS["intervals"](1, 12)
    rows = {(low, high): [int(low <= x <= high) for x in range(13)] for low in range(1, 13) for high in range(low, 13)}
    for middle in range(3, 12):
        argument = prove_adversary(H, "Ldim", engine=engine, **(stated := INTERVALS["two_searches"](middle, 2)))

        def works(path, stated=stated):
            points, row = [stated["instance"](path[:t]) for t in range(4)], rows.get(stated["witness"](path))
            return row and all(1 <= x <= 12 and row[x] == answer for x, answer in zip(points, path, strict=True))

        assert bool(argument) == all(map(works, product((0, 1), repeat=4))) == (5 <= middle <= 9)
        if argument:
            assert walk(argument.tree, lambda h, x: rows[h][x], Random(0)) == 4
            assert argument.solve().value == 5  # from 9 points to 12
        else:
            assert not works(argument.path) and "outside its variables' ranges" in str(argument)
            with pytest.raises(InputError, match="nothing is proved"):
                argument.certificate()


def test_the_intervals_of_32_bits(tmp_path):
    H = INTERVALS["intervals"](0, 2**32 - 1)
    argument = prove_adversary(H, "Ldim", **INTERVALS["two_searches"](2**31, 31))
    result = argument.solve(time_limit=0)
    assert (result.lower, result.value, result.tree) == (62, None, argument.tree)
    assert walk(result.tree, lambda h, x: h[0] <= x <= h[1], Random(0)) == 62
    result.certificate().save(tmp_path / "tree.json")
    assert verify(tmp_path / "tree.json", H).lower == 62


def test_the_one_bad_path_among_2_to_the_40_is_returned():
    H, bad = binary(cp.boolvar(shape=40), cp.intvar(0, 39), lambda h, x: h[x]), [t % 3 == 0 for t in range(40)]

    def witness(answers):
        return [*answers[:-1], answers[-1] & cp.any([a != b for a, b in zip(answers, bad, strict=True)])]

    argument = prove_adversary(H, "Ldim", rounds=40, instance=len, witness=witness)
    assert (bool(argument), argument.path, argument.tree) == (False, tuple(map(int, bad)), None)
    assert argument.cause.startswith("round 40 asks 39 and answers 1") and argument.cause.endswith("allows [0] there")


@pytest.mark.parametrize(
    ("constraints", "cause"),
    [
        ({"hypothesis_constraints": lambda h: ~cp.all(h)}, "witness is (1, 1), which is no"),
        ({"instance_constraints": lambda x: x != 1}, "round 2 asks 1, which is no"),
    ],
)
def test_constraints_hold_on_every_path(constraints, cause):
    H = binary(cp.boolvar(shape=2), cp.intvar(0, 1), lambda h, x: h[x], **constraints)
    assert cause in prove_adversary(H, "Ldim", rounds=2, instance=len, witness=list).cause


def test_listed_instances_and_chosen_labels():
    H = RuleClass(cp.intvar(0, 2, shape=2), ["p", "q"], list("abc"), lambda h, x, y: h["pq".index(x)] == "abc".index(y))
    argument = prove_adversary(
        H, "Ldim", rounds=2, instance=len, witness=lambda answers: 2 - answers, labels=["c", "b"]
    )
    shown, child = argument.tree.reply("c")
    assert (argument.tree.instance, shown, child.instance, child.reply("b")[1].witness) == ("p", "b", "q", (1, 2))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"H": [[0], [1]]}, "for a RuleClass"),
        ({"rounds": 0}, "rounds must be"),
        ({"rounds": 10**6}, "1,024"),
        ({"instance": 3}, "must be functions"),
        ({"instance": lambda answers: (1, 2)}, "has 2 values, but the class declares 1"),
        ({"instance": lambda answers: 0.5}, "whole numbers only"),
        ({"instance": lambda answers: 1 if len(answers) and answers[0] else 0}, "asks Python whether"),
        ({"instance": lambda answers: answers[0]}, "round 1 raised IndexError"),
        ({"instance": lambda answers: cp.boolvar()}, "not one of its arguments"),
        ({"labels": [0]}, "must be two"),
        ({"labels": [0, 7]}, "allows exactly 7"),
        ({"labels": [0, 0]}, "a mistake for neither"),
        ({"model": "SLdim", "family": [{0, 1}]}, "a mistake for neither"),
    ],
)
def test_a_bad_statement_is_named(options, message):
    H = binary(cp.boolvar(shape=2), cp.intvar(0, 1), lambda h, x: h[x])
    with pytest.raises(InputError, match=message):
        prove_adversary(**{"H": H, "model": "Ldim", "rounds": 2, "instance": len, "witness": list, **options})


@pytest.mark.slow
def test_limits_raise_or_leave_true_bounds(ctrl_c):
    H, stated = INTERVALS["intervals"](0, 2**32 - 1), INTERVALS["two_searches"](2**31, 31)
    for limit in {"time_limit": 0}, {"memory_limit": 1000}:
        with pytest.raises(LimitReached):
            prove_adversary(H, "Ldim", **stated, **limit)
    solver = Solver(thresholds(40), "Ldim")
    with ctrl_c(0.5):
        solver.dimension()
    assert solver.shatters(21)
    result = solve_dimension(thresholds(60), "Ldim", time_limit=1)
    assert result.lower == walk(result.tree, operator.le, Random(0)) <= result.upper == 60
