"""Rule classes against minimax on tables that plain Python builds from the same definitions."""

import copy
import itertools
import json
import pickle
import random
import runpy
import threading
import time
from math import comb
from pathlib import Path

import brute_rounds
import pytest
from brute import as_sets, feedbacks, forced, minimax
from own_models import Apple, Bandit, ShownLabel

from dimsolve import HypothesisClass, InputError, InvalidCertificate, Solver, encode, solve_dimension, verify
from dimsolve.learners import SOA, TreeAdversary, play

cp = pytest.importorskip("cpmpy")

from dimsolve import RuleClass  # noqa: E402
from dimsolve.rules import pool  # noqa: E402

EXAMPLES = Path(__file__).parents[2] / "examples" / "rules"
FAMILIES = [[{0, 1}, {0, 2}, {1, 2}], [{0}, {1, 2}, {2, 3}], [{0}, {1}, {2}, {0, 1}], [{0, 1}, {0, 2}]]
# Each leaves one way to an upper bound: the table, proposed instances, or formulas of trees.
METHODS = [(), ("table", "trees"), ("table", "trees", "guessing", "wiring"), ("table", "listing", "guessing", "wiring")]


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def example(name, *arguments):
    return runpy.run_path(str(EXAMPLES / f"{name}.py"))[name](*arguments)


def as_rule(rows, listed=""):
    """Any table as a rule on two integers; `listed` names the sides that are plain lists."""
    rows = as_sets(rows)
    labels = sorted(frozenset().union(*itertools.chain(*rows)))
    hs, xs = range(len(rows)), range(len(rows[0]))

    def rule(h, x, y):
        return cp.any([(h == i) & (x == j) for i in hs for j in xs if y in rows[i][j]])

    sides = (values if side in listed else cp.intvar(0, len(values) - 1) for side, values in (("h", hs), ("x", xs)))
    return RuleClass(*sides, labels, rule)


def random_case(seed, model):
    rng = random.Random(f"{model} {seed}")
    most = 1 if model in ("Ldim", "SLdim") or seed % 4 == 3 else 2
    width, height = rng.randint(2, 3), rng.randint(4, 7)
    rows = [[frozenset(rng.sample(range(3), rng.randint(1, most))) for _ in range(width)] for _ in range(height)]
    return rows, {"family": FAMILIES[seed % 4]} if model == "SLdim" else {}


def parse(text):
    return [[frozenset(map(int, cell)) for cell in row.split()] for row in text.split(",")]


def check(rows, model, H=None, *, engine="sat", without=(), **game):
    result = solve_dimension(H or as_rule(rows), model, engine=engine, without=without, **game)
    assert result.value == minimax(rows, model, **game)
    assert forced(result.tree, rows, model, game.get("family"), game.get("offsets")) >= result.value
    assert result.tree.depth <= game.get("horizon", len(rows))
    return result


@pytest.mark.parametrize(("engine", "seeds"), [("sat", [1]), slow("sat", [0, *range(2, 8)]), slow("cpsat", range(4))])
@pytest.mark.parametrize("model", ["Ldim", "LDset", "LDknown", "LDunknown", "SLdim"])
def test_every_method_agrees_with_minimax_and_the_table(model, engine, seeds):
    for seed in seeds:
        rows, game = random_case(seed, model)
        H = as_rule(rows, ["", "h", "x"][seed % 3])
        assert as_sets(H.to_table().rows) == rows
        values = {check(rows, model, H, engine=engine, without=without, **game).value for without in METHODS}
        assert values == {solve_dimension(H.to_table(), model, **game).value}


@pytest.mark.parametrize("without", METHODS[1:])
@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0 0, 02 1, 1 0, 1 2", [1, 2, 2]),
        ("0 0 1, 1 2 1, 012 1 0, 012 1 1", [1, 1, 2]),
        slow("2 1 012 0, 0 012 0 0, 12 0 02 0, 0 01 12 0, 012 02 12 1, 01 1 02 12, 01 1 1 2, 0 02 01 1", [1, 2, 3]),
        ("01 0, 0 02, 012 01", [0, 0, 0]),
    ],
)
def test_classes_that_separate_the_models(text, values, without):
    rows = parse(text)
    assert [check(rows, model, without=without).value for model in ("LDset", "LDknown", "LDunknown")] == values


@pytest.mark.parametrize("without", METHODS)
def test_horizon(without):
    rows = parse("0 0 1, 1 2 1, 012 1 0, 012 1 1")
    assert [check(rows, "LDunknown", without=without, horizon=T).value for T in range(4)] == [0, 1, 1, 2]
    assert check(parse("0 0, 0 1, 1 0, 1 1"), "Ldim", without=without, horizon=1).value == 1


@pytest.mark.parametrize("without", [METHODS[0], METHODS[1], slow(METHODS[2])])
def test_offsets(without):
    for seed in range(6):
        rows, _ = random_case(seed, "LDunknown")
        offsets = random.Random(seed).choices([0, 20, 20, 21], k=len(rows) + 1)
        rows.append(rows[0])
        check(rows, "LDunknown", as_rule(rows, "h"), without=without, offsets=offsets)


@pytest.mark.parametrize("without", [METHODS[1], *map(slow, [METHODS[0], *METHODS[2:]])])
@pytest.mark.parametrize(
    ("model", "options"), [slow("BLdim", {}), ("ListLdim", {"list_size": 2}), (Bandit(), {}), slow(ShownLabel(), {})]
)
def test_other_models(model, options, without, tmp_path):
    for seed in range(3):
        rows, _ = random_case(seed, "Ldim" if options else "LDset")
        H = as_rule(rows)
        if isinstance(model, str):
            game = brute_rounds.built_in(model, H.labels, **options)
        else:
            game = brute_rounds.of_methods(model, H.labels)
        solver = Solver(H, model, without=without, **options)
        result = solver.dimension()
        result.certificate().save(tmp_path / "c.json")
        assert result.value == brute_rounds.value(rows, game) == verify(tmp_path / "c.json", H, model=model).lower
        assert play(SOA(solver), TreeAdversary(solver)).mistakes == result.value


@pytest.mark.parametrize(("model", "options", "value"), [("Ldim", {"lies": 1}, 3), (Apple(), {}, 1)])
def test_a_game_without_a_counting_bound_needs_a_table(model, options, value):
    H = as_rule([[0], [1]])
    assert solve_dimension(H, model, **options).value == value
    with pytest.raises(InputError, match="needs a table"):
        solve_dimension(H, model, **options, without=["table"])


def test_two_plain_lists():
    H = RuleClass(range(8), range(7), ["low", "high"], lambda h, x, y: (x >= h) == (y == "high"))
    assert solve_dimension(H, "Ldim").value == 3
    assert H.allowed(2, 5) == {"high"}
    assert SOA(H, "Ldim").predict(6) == "high"


@pytest.mark.parametrize("engine", ["sat", slow("cpsat")])
def test_proposals_refute_below_the_counting_bound(engine):
    pairs = list(itertools.combinations(range(4), 2))
    rows = [[int(i in h) for i in range(4)] for h in [(), *((i,) for i in range(4)), *pairs]]
    result = solve_dimension(example("points", 2, 4), "Ldim", engine=engine, without=["table", "trees"])
    assert result.value == minimax(rows, "Ldim") == 2
    assert result.stats["solver calls"] > 0


@pytest.mark.parametrize(
    ("name", "arguments", "engine", "value"),
    [
        slow("disjunctions", (16, 2), "cpsat", 6),
        slow("disjunctions", (32, 2), "sat", 8),
        slow("conjunctions", (6,), "sat", 7),
        ("points", (2,), "cpsat", 2),
        slow("points", (3,), "sat", 3),
    ],
)
def test_large_classes_and_their_certificates(name, arguments, engine, value, tmp_path):
    H = example(name, *arguments)
    result = pickle.loads(pickle.dumps(solve_dimension(H, "Ldim", engine=engine)))
    assert (result.value, result.engine) == (value, engine)
    result.certificate().save(tmp_path / "proof.json")
    verdict = verify(tmp_path / "proof.json", H)
    assert (verdict.lower, verdict.upper, verdict.subtable) == (value, None, True)


@pytest.mark.slow
def test_a_tree_of_disjunctions_holds_by_the_definition():
    def depth(node, path):
        if node.is_leaf:
            assert sum(node.witness) == 2
            assert all(any(a & b for a, b in zip(node.witness, x, strict=True)) == y for x, y in path)
            return 0
        replies = [node.reply(p) for p in (0, 1)]
        assert [shown for shown, _ in replies] == [1, 0]
        return 1 + min(depth(child, [*path, (node.instance, shown)]) for shown, child in replies)

    assert depth(solve_dimension(example("disjunctions", 32, 2), "Ldim").tree, []) == 8
    assert comb(32, 2) < 2**9


@pytest.mark.parametrize("without", METHODS[1:2] + METHODS[3:])
@pytest.mark.parametrize(
    ("name", "arguments", "model"),
    [("halfspaces", (1, 1, 1), "Ldim"), ("conjunctions", (2,), "Ldim"), ("experts", (3, 2, 3), "LDunknown")],
)
def test_examples_agree_with_their_tables(name, arguments, model, without):
    H = example(name, *arguments)
    assert solve_dimension(H, model, without=without).value == solve_dimension(H.to_table(), model).value


def lopsided(seed):
    """A rule on arrays in which only some positions are interchangeable, or none."""
    rng = random.Random(seed)
    weights, slopes = (sorted(rng.choices([1, 1, 1, 2], k=4)) for _ in range(2))
    size, most, odd = rng.randint(2, 3), rng.randint(2, 4), rng.randrange(6)
    return RuleClass(
        cp.boolvar(shape=4),
        cp.boolvar(shape=4),
        [0, 1],
        lambda h, x, y: (cp.sum((h & x) * weights) >= 1 + seed % 2) == y,
        hypothesis_constraints=lambda h: cp.sum(h * slopes) <= size,
        instance_constraints=lambda x: [cp.sum(x) <= most, odd > 2 or x[odd] <= x[3]],
    )


@pytest.mark.parametrize("seeds", [range(4), slow(range(4, 30))])
def test_symmetry_is_used_only_where_it_holds(seeds):
    for seed in seeds:
        H = lopsided(seed)
        assert solve_dimension(H, "Ldim", without=METHODS[2]).value == solve_dimension(H.to_table(), "Ldim").value


@pytest.mark.slow
def test_symmetry_spares_solver_calls():
    H = example("experts", 5, 2, 3)
    plain, ordered = (solve_dimension(H, "LDset", without=[*METHODS[2], *off]) for off in (["symmetry"], []))
    assert plain.value == ordered.value == solve_dimension(H, "LDset").value
    assert ordered.stats["solver calls"] < plain.stats["solver calls"]


@pytest.mark.parametrize("size", [2, 3, 4, 5])
def test_wide_equalities_keep_the_value(size):
    H = RuleClass(
        cp.intvar(0, 255, shape=2),
        cp.intvar(0, 255),
        [0, 1],
        lambda h, x, y: cp.any(h == x) == y,
        hypothesis_constraints=lambda h: [h[0] < h[1], h[1] < size],
        instance_constraints=lambda x: x < size,
    )
    rows = [[int(i in pair) for i in range(size)] for pair in itertools.combinations(range(size), 2)]
    assert solve_dimension(H, "Ldim", without=METHODS[3]).value == minimax(rows, "Ldim")


@pytest.mark.parametrize("model", ["LDset", "LDknown", "LDunknown", "SLdim"])
@pytest.mark.parametrize("without", METHODS[1::2])
def test_certificates_of_every_model(model, without, tmp_path):
    rows, game = random_case(0, model)
    H = as_rule(rows, "h")
    if model == "LDunknown":
        game = {"offsets": [h % 2 for h in range(len(rows))], "horizon": 2}
    result = solve_dimension(H, model, without=without, **game)
    result.certificate().save(tmp_path / "proof.json")
    assert verify(tmp_path / "proof.json", H).lower == minimax(rows, model, **game)


def test_verify_holds_the_sub_table_to_the_rule(tmp_path):
    path = tmp_path / "proof.json"
    result = solve_dimension(example("disjunctions", 14, 2), "Ldim", horizon=3)
    result.certificate().save(path)
    h, x = cp.boolvar(shape=14), cp.boolvar(shape=14)
    others = {
        "breaks the class's hypothesis_constraints": example("disjunctions", 14, 3),
        "has no hypothesis": example("disjunctions", 15, 2),
        "by the rule, but": RuleClass(h, x, [0, 1], lambda h, x, y: cp.any(h & x) != y),
        "breaks the class's instance_constraints": RuleClass(
            h, x, [0, 1], lambda h, x, y: cp.any(h & x) == y, instance_constraints=lambda x: cp.sum(x) == 0
        ),
        "lacks the label 2": RuleClass(h, x, [0, 1, 2], lambda h, x, y: y == 2 or cp.any(h & x) == y),
    }
    for message, other in others.items():
        with pytest.raises(InvalidCertificate, match=message):
            verify(path, other)
    assert json.loads(path.read_text())["subtable"] is True
    with pytest.raises(InputError, match="cannot prove an upper bound"):
        result.certificate(upper=True)


@pytest.mark.parametrize("engine", ["sat", "cpsat"])
@pytest.mark.parametrize("seconds", [0, slow(0.7)])
def test_a_time_limit_leaves_true_bounds(engine, seconds, tmp_path):
    H, told = example("disjunctions", 30, 3), []
    result = solve_dimension(H, "Ldim", engine=engine, time_limit=seconds, progress=lambda *b: told.append(b))
    assert result.lower <= 11 <= result.upper
    assert result.exact or (result.value, result.stopped) == (None, "time")
    assert all(lower <= result.lower and result.upper <= upper for lower, upper in told)
    result.certificate().save(tmp_path / "proof.json")
    assert verify(tmp_path / "proof.json", H).lower == result.lower


def test_a_memory_limit_leaves_true_bounds():
    result = solve_dimension(example("points", 3), "Ldim", memory_limit=100_000)
    assert (result.value, result.stopped) == (None, "memory")
    assert result.lower <= 3 <= result.upper


@pytest.mark.parametrize("engine", ["sat", slow("cpsat")])
def test_ctrl_c(engine, ctrl_c):
    H, before = example("halfspaces", 4, 100, 1000), threading.active_count()
    with ctrl_c(0.6):
        solve_dimension(H, "Ldim", engine=engine, without="guessing", time_limit=60)
    time.sleep(0.05)
    assert threading.active_count() <= before


def worst_case(rows, model, family, learner, position, rounds):
    """The most mistakes on a stream of informative rounds."""
    worst = max(position.values())
    for x in range(len(rows[0]) if rounds else 0):
        prediction, after = learner.predict(x), {}
        for h, mistakes in position.items():
            for feedback, loss in feedbacks(model, rows[h][x], prediction, family):
                after.setdefault(feedback, {})[h] = mistakes + loss
        for feedback, child in after.items():
            if child != position:
                taught = copy.deepcopy(learner)
                taught.update(x, prediction, feedback)
                worst = max(worst, worst_case(rows, model, family, taught, child, rounds - 1))
    return worst


@pytest.mark.parametrize("listing", [True, False])
@pytest.mark.parametrize("model", ["Ldim", *map(slow, ["LDset", "LDknown", "LDunknown", "SLdim"])])
def test_the_soa_is_optimal_and_scores_like_the_table(model, listing, monkeypatch):
    if not listing:
        monkeypatch.setattr(pool, "_MOST_LISTED", 0)
        monkeypatch.setattr(pool, "_SAMPLE", 2)
    rows, game = random_case(0, model)
    rows = parse("0 0 1, 1 2 1, 012 1 0, 012 1 1") if model == "LDunknown" else rows
    family, start = game.get("family"), dict.fromkeys(range(len(rows)), 0)
    rounds = len(rows) - 1
    learner, table = (
        SOA(Solver(as_rule(rows), model, **game, without=["table"])),
        SOA(HypothesisClass(rows), model, **game),
    )
    assert worst_case(rows, model, family, learner, start, rounds) == minimax(rows, model, family)
    rng = random.Random(model)
    for _ in range(5):
        x, prediction = rng.randrange(len(rows[0])), rng.randrange(3)
        assert learner.scores(x) == table.scores(x)
        feedback, _ = rng.choice(feedbacks(model, rows[-1][x], prediction, family))
        for player in (learner, table):
            player.update(x, prediction, feedback)
        learner = pickle.loads(pickle.dumps(learner))
        expected = (table.version_space, table.offsets) if listing else (None, None)
        assert (learner.version_space, learner.offsets) == expected


def test_the_tree_adversary_forces_the_dimension_on_the_soa():
    H = example("disjunctions", 16, 2)
    assert play(SOA(H, "Ldim"), TreeAdversary(H, "Ldim")).mistakes == 6


def test_the_soa_on_points_among_2_to_the_32():
    learner, target, mistakes = SOA(example("points", 2), "Ldim"), {5, 2**32 - 1}, 0
    for x in (1, 5, 2, 5, 2**32 - 1, 3, 2**32 - 1):
        prediction = learner.predict(x)
        mistakes += prediction != (x in target)
        learner.update(x, prediction, int(x in target))
    assert mistakes == 2
    with pytest.raises(InputError, match="no hypothesis of the version space explains"):
        learner.update(9, 0, 1)
    with pytest.raises(InputError, match="has no instance 4294967296"):
        learner.predict(2**32)
    assert learner.predict(5) == 1


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("Ldim", {}, "allows several for hypothesis 0 at instance 0"),
        ("LDset", {"engine": "search"}, "needs a table"),
        ("LDset", {"engine": "minisat"}, "unknown engine"),
        ("LDset", {"gamma": "1/2"}, "gamma is for MSdim"),
        ("LDset", {"family": [{0}]}, "a family belongs to"),
        ("LDset", {"block_depth": 2}, "block_depth is for tables"),
        ("LDset", {"without": ["helly"]}, "unknown switch"),
        ("LDset", {"without": ["listing", "trees"]}, "nothing can prove"),
        ("LDset", {"horizon": -1}, "horizon must be"),
        ("LDunknown", {"offsets": [0, 1]}, "must be a plain list"),
    ],
)
def test_options_that_make_no_sense_are_refused(model, options, message):
    with pytest.raises(InputError, match=message):
        solve_dimension(as_rule(parse("01 0, 1 1")), model, **options)


def test_msdim_needs_a_table():
    with pytest.raises(InputError, match="MSdim needs a table"):
        solve_dimension(as_rule(parse("0 0, 1 1")), "MSdim", gamma="1/2", family=[{0}, {1}])


def test_the_tree_adversary_counts_a_rule_classs_offsets():
    H = RuleClass(["a", "b", "c"], cp.intvar(0, 2**32 - 1), [0, 1], lambda h, x, y: (x == "abc".index(h)) == y)
    adversary = TreeAdversary(H, "LDunknown", offsets=[0, 1, 1])
    assert adversary.result.value == 2
    x = adversary.instance()
    adversary.respond(0)
    assert adversary.target in "bc" and 0 not in H.allowed(adversary.target, x)


def test_what_needs_a_table_says_so():
    H = RuleClass(cp.boolvar(), cp.boolvar(), [0, 1], lambda h, x, y: (h & x) == y)
    with pytest.raises(InputError, match="not a table"):
        encode(H, "Ldim", 1)
    with pytest.raises(InputError, match="needs a table"):
        Solver(H, "Ldim").dimension([0])


@pytest.mark.parametrize("without", [(), ("table",)])
def test_one_solver_serves_rule_classes_too(without):
    rows = parse("0 0, 02 1, 1 0, 1 2")
    solver = Solver(as_rule(rows), "LDknown", without=without)
    assert (solver.shatters(2), solver.shatters(3), solver.dimension().value) == (True, False, 2)
    assert play(SOA(solver), TreeAdversary(solver)).mistakes == 2
