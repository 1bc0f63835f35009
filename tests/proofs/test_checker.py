"""Whatever the checker accepts must be true by brute force, and whatever is malformed gets a clear refusal."""

import gzip
import random
from collections import Counter
from itertools import combinations, product
from pathlib import Path

import pytest
from brute import parse
from brute_files import is_true, value_of
from damage import accepted, certificate, damaged, refusal

from dimsolve import InvalidCertificate, verify
from dimsolve.checker import checker
from dimsolve.checker.checker import Limits

BY_HAND = Path(__file__).parents[2] / "examples" / "by_hand.certificate.json"
MODELS = ["Ldim", "LDset", "LDknown", "LDunknown", "SLdim", "MSdim"]
PAIRS = [{0, 1}, {1, 2}, {0, 2}]
GRID = [list(row) for row in product(range(3), repeat=2)]
CASES = [
    ("Ldim", [[int(x == h) for x in range(4)] for h in range(4)], {}),
    ("LDset", parse("0 0, 02 1, 1 0, 1 2"), {}),
    ("LDknown", parse("0 0 1, 1 2 1, 012 1 0, 012 1 1"), {}),
    ("LDunknown", parse("0 0 1, 1 2 1, 012 1 0, 012 1 1"), {}),
    ("LDunknown", parse("0 0 1, 1 2 1, 012 1 0, 012 1 1"), {"horizon": 2}),
    ("LDunknown", parse("01 0 2, 12 01 0, 02 1 12, 0 2 01, 01 0 2"), {"offsets": [0, 1, 0, 0, 1]}),
    ("SLdim", GRID[:6], {"family": PAIRS}),
    ("MSdim", GRID[:7], {"family": [*PAIRS, {0}], "gamma": "1/2"}),
    ("MSdim", GRID[:5], {"family": PAIRS, "gamma": "1/3"}),
]


@pytest.mark.slow
@pytest.mark.parametrize(("model", "rows", "options"), CASES)
def test_no_damaged_file_proves_a_false_bound(model, rows, options):
    data, outcomes = certificate(rows, model, **options), Counter()
    assert accepted(data).lower == accepted(data).upper == value_of(data)
    for _ in damaged(data):
        verdict = accepted(data)
        outcomes[verdict is None] += 1
        assert not verdict or is_true(data), data
    assert outcomes[True] > outcomes[False] > 0


def random_case(rng):
    model, width, size = rng.choice(MODELS), rng.randint(1, 3), rng.randint(2, 7)
    subsets = [set(s) for k in (1, 2, 3) for s in combinations(range(3), k)]
    rows = [[rng.choice(subsets[: 7 if model[:2] == "LD" else 3]) for _ in range(width)] for _ in range(size)]
    options = {"horizon": rng.choice([None, None, 1, 2])}
    if model == "LDunknown":
        options["offsets"] = [rng.choice([0, 0, 1, 2]) for _ in rows]
    if model in ("SLdim", "MSdim"):
        options["family"] = [*PAIRS[: rng.randint(2, 3)], rng.choice(subsets)]
    if model == "MSdim":
        options["gamma"] = rng.choice(["0", "1/3", "5/12", "1/2", "7/12"])
    return rows, model, options


def every_state(data, rng):
    """A strategy that lists every state that can be named, or a random part of them, whether refuted or not."""
    kept = {key: data["upper"][key] for key in ("facts", "menus") if "model" not in data["upper"]}
    data["upper"] = {key: data["upper"][key] for key in ("bound", "model") if key in data["upper"]} | kept
    rules, board, root = checker.read_board(data["upper"], checker.read_claim(data, Limits()))
    table, keep = rules.table, rng.choice([1, 1, 0.7])
    labels = range(len(data["class"]["labels"]))
    replies = {
        "LDknown": list(product(labels, repeat=2)),
        "LDunknown": list(product(labels, repeat=2)),
        "SLdim": [[i] for i in range(len(table.family))],
        "MSdim": [[i] for i in range(len(table.family))],
    }.get(data["upper"].get("model", data["model"]), [s for k in (1, 2, 3) for s in combinations(labels, k)])
    states, entries = [root] if root else [], []
    for (parent, state), x, reply in (
        (s, x, r) for s in enumerate(states) for x in range(table.width) for r in replies
    ):
        child = board.after(state, board.step(*checker.read_step([x, *reply], "", rules, board)))
        if child and not child.is_won and child not in states and rng.random() < keep:
            states.append(child)
            entries.append([parent, x, *reply])
    data["upper"] |= {"states": entries, "cites": [[n, *range(len(states))] for n in range(len(states))]}
    if data["model"] == "MSdim" and states:
        everywhere = [[n, x] for n in range(len(states)) for x in range(table.width)]
        data["upper"]["mixtures"] = [{"weights": [[y, rng.choice([1, 1, 2])] for y in labels], "at": everywhere}]


@pytest.mark.slow
def test_no_list_of_states_proves_a_false_upper_bound():
    rng, refused = random.Random(1), Counter()
    for _ in range(600):
        rows, model, options = random_case(rng)
        data = certificate(rows, model, **options)
        value = value_of(data)
        assert (accepted(data).lower, accepted(data).upper) == (value, value)
        if value > max(options.get("offsets", [0])):
            data["lower"] = {"bound": 0, "tree": {"witness": 0}}
            data["upper"]["bound"] = value - 1
            if model in ("LDset", "LDknown"):
                data["upper"]["model"] = rng.choice(MODELS[MODELS.index(model) : 4])
            every_state(data, rng)
            assert "no safe prediction" in refusal(data)
            refused[model] += 1
    assert min(refused[model] for model in MODELS) >= 20


def test_dominance_compares_where_each_hypothesis_stands():
    def state(standings, rounds):
        groups = {one: sum(1 << h for h, other in enumerate(standings) if other == one) for one in standings if one}
        return checker.State(tuple(sorted(groups.items())), rounds)

    def is_no_better(mine, theirs):
        return not mine or (bool(theirs) and mine[0] >= theirs[0] and mine[1] <= theirs[1] and mine[2] >= theirs[2])

    standings = [None, *(checker.Standing(*numbers) for numbers in product((1, 2), (0, 1), (0, 1)))]
    every = [(pair, rounds) for pair in product(standings, repeat=2) if any(pair) for rounds in (3, 4)]
    for (mine, left), (theirs, more) in product(every, repeat=2):
        expected = left <= more and all(map(is_no_better, mine, theirs))
        assert checker.within(state(mine, left), state(theirs, more)) == expected


def test_a_strategy_for_a_harder_model_bounds_an_easier_one():
    rows = parse("0 0, 02 1, 1 0, 1 2")
    easy, hard = certificate(rows, "LDset"), certificate(rows, "LDunknown")
    assert accepted({**easy, "upper": {**hard["upper"], "model": "LDunknown"}}).upper == 2
    hard["lower"] = {"bound": 0, "tree": {"witness": 0}}
    assert "does not bound LDunknown" in refusal({**hard, "upper": {**easy["upper"], "model": "LDset"}})


def test_the_helly_number_against_all_subfamilies():
    rng = random.Random(2)
    for _ in range(300):
        family = [frozenset(rng.sample(range(6), rng.randint(3, 5))) for _ in range(rng.randint(1, 8))]
        sizes = [
            k
            for k in range(2, len(family) + 1)
            for part in combinations(family, k)
            if not frozenset.intersection(*part) and all(frozenset.intersection(*r) for r in combinations(part, k - 1))
        ]
        lacking = [sum(1 << y for y in range(6) if y not in labels) for labels in family]
        for k in range(1, 8):
            assert checker.has_small_covers(lacking, 63, k, Limits()) == (k >= max(sizes, default=0))
            assert checker.has_large_covers(lacking, 63, k, Limits()) == (k <= min(sizes, default=k))


@pytest.mark.parametrize("version", [2, 3])
def test_a_false_helly_number_is_refused(version, monkeypatch):
    def upper(bound, helly):
        facts = {"facts": {"visible": True, "factor": f"{helly}/{helly - 1}"}} if version == 3 else {"helly": helly}
        return {"version": version, "upper": {"bound": bound, **facts}}

    data = certificate([[0], [1], [2]], "SLdim", family=PAIRS) | {"lower": {"bound": 0, "tree": {"witness": 0}}}
    assert "do not confirm the factor 2" in refusal(data | upper(1, 2))
    data = certificate([[0], [1], [2]], "SLdim", family=[*PAIRS, {0}, {1}, {2}])
    assert accepted(data | upper(2, 3))
    monkeypatch.setattr(checker, "COVER_STEPS", 0)
    assert "do not confirm" in refusal(data | upper(2, 2))


@pytest.mark.parametrize("case", [CASES[1], CASES[5], CASES[7]])
def test_a_value_of_the_wrong_type_is_never_a_crash(case):
    model, rows, options = case
    data, refused = certificate(rows, model, **options), 0
    containers = [data]
    for item in containers:
        for key in list(item) if isinstance(item, dict) else range(len(item)):
            old = item[key]
            for item[key] in (None, True, 0.5, "x", [], [[[]]], {}, {"a": 1}, -1, 10**400):
                refused += accepted(data) is None
            item[key] = old
            containers += [old] * isinstance(old, dict | list)
    assert refused > 300


def edited(old, new):
    assert old in BY_HAND.read_text()
    return BY_HAND.read_text().replace(old, new).encode()


def nested(depth):
    tree = '{"instance": 0, "edges": [{"show": ["red"], "child": ' * depth + '{"witness": 0}' + "}]}" * depth
    return edited('{"witness": "no red"}', tree)


LOOP = '"nodes": [{"instance": 0, "edges": [{"show": ["red"], "child": 0}]}], "bound": 1,'
MALFORMED = {
    "empty": (b"", "not JSON"),
    "cut short": (BY_HAND.read_bytes()[:300], "line"),
    "binary": (b"\xff\xfe\xfd", "not JSON"),
    "cut gzip": (gzip.compress(BY_HAND.read_bytes())[:-20], "damaged"),
    "bad gzip": (b"\x1f\x8b" + b"x" * 40, "damaged"),
    "bomb": (gzip.compress(b" " * 5_000_000), "more than 1,000,000 bytes"),
    "brackets": (b"[" * 500_000, "nested too deeply"),
    "deep tree": (nested(5000), "nested too deeply"),
    "cycle": (edited('"bound": 1,', LOOP), r"nodes\[0\].edges\[0\].child"),
    "huge number": (edited('"bound": 1,', f'"bound": {"9" * 100_000},'), "damaged"),
    "newer": (edited('"version": 1', '"version": 4, "more": 1'), "newer"),
    "other JSON": (b'{"rows": [[0]]}', "not a certificate"),
    "key twice": (edited('"bound": 1,', '"bound": 2, "bound": 1,'), "twice"),
    "misspelt": (edited('"version": 1', '"version": 1, "horizen": 0'), "horizen"),
    "stray offsets": (edited('"version": 1', '"version": 1, "offsets": [1, 1, 1]'), "offsets"),
    "sets in Ldim": (edited("LDset", "Ldim"), "one label in each cell"),
    "same name": (edited('"no green", ', '"no red", '), "names holds a value twice"),
    "unanswered": (edited('"predict": ["blue"]', '"predict": []'), "no edge answers the prediction 'blue'"),
    "right": (edited('"predict": ["blue"]', '"predict": ["blue", "red"]'), r"edges\[2\]: a prediction is right"),
    "horizon": (edited('"version": 1', '"version": 1, "horizon": 0'), "the horizon is 0"),
}


@pytest.mark.parametrize("name", MALFORMED)
def test_a_malformed_file_is_refused_with_its_cause(tmp_path, name):
    content, words = MALFORMED[name]
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(InvalidCertificate, match=words):
        verify(tmp_path / "file", max_bytes=1_000_000)


def test_a_file_as_an_editor_saves_it(tmp_path):
    (tmp_path / "file").write_text(BY_HAND.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert verify(tmp_path / "file") == verify(BY_HAND)
