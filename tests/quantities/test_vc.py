import json
from itertools import combinations, count
from unittest.mock import patch

import numpy as np
import pytest
from damage import accepted, damaged, refusal
from hypothesis import given, settings
from hypothesis import strategies as st
from symmetric import shuffled, symmetric_question

from dimsolve import (
    Certificate,
    HypothesisClass,
    InputError,
    InvalidCertificate,
    LimitReached,
    catalog,
    vc_dimension,
    verify,
)
from dimsolve.cli.main import main
from dimsolve.quantities import vc
from dimsolve.support.limits import Timer


def shatters(rows, chosen):
    patterns = {tuple(row[x] for x in chosen) for row in rows}
    return sum("*" not in pattern for pattern in patterns) == 2 ** len(chosen)


def by_listing(rows):
    width = len(rows[0])
    return max(d for d in range(width + 1) if any(shatters(rows, chosen) for chosen in combinations(range(width), d)))


@pytest.fixture(params=["kernel", "python"])
def search(request):
    with patch.object(vc, "has_kernel", lambda: request.param == "kernel"):
        yield request.param


@pytest.mark.parametrize("compiled", [True, False])
@settings(max_examples=150)
@given(st.integers(1, 60), st.integers(1, 8), st.sampled_from([0.1, 0.3, 0.5, 0.9]), st.integers(0, 999))
def test_against_every_subset(compiled, hypotheses, instances, density, seed):
    rows = (np.random.default_rng(seed).random((hypotheses, instances)) < density).tolist()
    with patch.object(vc, "has_kernel", lambda: compiled):
        result = vc_dimension(rows)
    assert result.value == result.lower == result.upper == len(result.shattered) == by_listing(rows)
    assert shatters(rows, result.shattered)


@pytest.mark.parametrize("seed", range(60))
def test_a_partial_class_shatters_a_set_only_where_it_is_defined(seed):
    chance = (0.1, 0.3, 0.6)[seed % 3]
    cells = np.random.default_rng(seed).choice(3, (5 + seed, 3 + seed % 5), p=[*[(1 - chance) / 2] * 2, chance])
    rows = [[(0, 1, "*")[y] for y in row] for row in cells]
    result, truth = vc_dimension(H := HypothesisClass(rows, undefined="*")), by_listing(rows)
    assert result.value == truth and shatters(rows, result.shattered)
    certificate = result.certificate(upper=True)
    assert (verify(certificate, H).lower, verify(certificate, H).upper) == (truth, truth)
    data = json.loads(certificate._text(Timer())) | {"lower": {"bound": 0, "shattered": []}}
    assert [bool(accepted(data | {"upper": {"bound": d}})) for d in range(6)] == [d >= truth for d in range(6)]


def test_every_class_on_three_instances(search):
    cube = catalog.all_functions(3).rows
    for size in range(1, 9):
        for rows in combinations(cube, size):
            assert vc_dimension(rows).value == by_listing(rows)


def test_a_stop_at_any_poll_gives_true_bounds(search, monkeypatch):
    H = catalog.random_binary(70, 8, 0.25)
    truth, stopped = by_listing(H.rows), set()
    monkeypatch.setattr(vc, "_CELLS_PER_STEP", 200)
    for allowed in count():
        polls = count()

        def check(timer, polls=polls, allowed=allowed):
            if next(polls) >= allowed:
                raise LimitReached("time")

        monkeypatch.setattr(Timer, "check", check)
        result = vc_dimension(H, time_limit=1)
        assert len(result.shattered) == result.lower <= truth <= result.upper and shatters(H.rows, result.shattered)
        if result.exact:
            break
        assert result.value is None
        stopped.add((result.lower, result.upper))
    assert len({lower for lower, _ in stopped}) > 1


def test_a_run_that_may_be_stopped_also_comes_down_from_above(search, monkeypatch):
    H, seconds, seen = catalog.random_binary(600, 14, 0.15), iter([0, None]), []
    monkeypatch.setattr(Timer, "part", lambda *_: Timer(next(seconds)))
    value = vc_dimension(H, time_limit=1000, progress=lambda *bounds: seen.append(bounds)).value
    assert (0, value + 1) in seen and (0, value) in seen
    assert seen[-1] == (value, value) == (vc_dimension(H).value,) * 2


def test_no_time_at_all():
    assert str(vc_dimension(catalog.boxes(3), time_limit=0)) == "0 <= VC <= 5 (stopped by the time limit)"


def test_any_two_labels_and_named_instances():
    H = HypothesisClass([["no", "no"], ["no", "yes"]], instances=["x", "y"], labels=["no", "maybe", "yes"])
    assert vc_dimension(H).shattered == ("y",)


@pytest.mark.parametrize(("rows", "message"), [([[0, 1, 2]], "3 labels"), ([[{0, 1}, 0]], "sets of labels")])
def test_other_classes_are_refused(rows, message):
    with pytest.raises(InputError, match=message):
        vc_dimension(rows)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(16))
def test_symmetric_classes_against_every_subset(seed):
    rows = symmetric_question("split" if seed % 8 else "wide", seed)[0].rows
    truth, sets = 0, [()]
    while sets := [(*s, x) for s in sets for x in range(min(s, default=len(rows[0]))) if shatters(rows, (*s, x))]:
        truth += 1
    switches = [[], ["gates"], ["symmetry"], ["avx512"], ["avx512", "avx2"]]
    results = [vc_dimension(rows, without=without) for without in switches]
    with patch.object(vc, "has_kernel", lambda: False):
        results.append(vc_dimension(rows))
    assert all(result.value == truth and shatters(rows, result.shattered) for result in results)


@pytest.mark.parametrize(("prime", "value"), [(101, 5), (157, 6), (293, 7)])
def test_the_squares_modulo_a_prime(prime, value):
    """The values are those of McDonald, Sahay and Wyman, arXiv 2210.03789."""
    squares = {x * x % prime for x in range(prime)}
    rows = shuffled([[int((x - c) % prime in squares) for x in range(prime)] for c in range(prime)])
    result = vc_dimension(rows)
    assert result.value == value and shatters(rows, result.shattered)


def test_no_thread_count_or_memo_size_changes_the_value(search):
    H = catalog.random_binary(150, 70 if search == "kernel" else 12, 0.4)
    results = [
        vc_dimension(H, threads=threads, memory_limit=memory) for threads, memory in [(1, None), (2, None), (5, 1)]
    ]
    assert len({result.value for result in results}) == 1 and all(shatters(H.rows, r.shattered) for r in results)


def test_ctrl_c(search, ctrl_c):
    H = catalog.random_binary(3000, 2000, 0.5)
    with ctrl_c(0.5):
        vc_dimension(H)


@pytest.mark.parametrize("H", [catalog.intervals(6, 2), HypothesisClass([["a"]]), catalog.boxes(3)])
def test_the_set_is_a_certificate(H, tmp_path):
    certificate = vc_dimension(H).certificate()
    certificate.save(path := tmp_path / "set.json")
    assert verify(path, H, model="vc") == certificate.claim == accepted(json.loads(path.read_text()))
    assert str(certificate.claim).startswith(f"VC >= {by_listing(H.rows)} (no upper bound is proved)")
    with pytest.raises(InvalidCertificate, match="about VC, not Ldim"):
        verify(path, model="Ldim")
    with pytest.raises(InvalidCertificate, match="another class"):
        verify(path, catalog.thresholds(3))
    with pytest.raises(InputError, match="a shattered set, and no tree"):
        Certificate.load(path)


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.slow
def test_the_checker_accepts_an_upper_bound_exactly_if_it_is_true(seed):
    H = catalog.random_binary(4 + seed, 3 + seed % 6, (0.15, 0.5)[seed % 2], seed)
    truth, certificate = by_listing(H.rows), vc_dimension(H).certificate(upper=True)
    assert verify(certificate, H).upper == truth
    data = json.loads(certificate._text(Timer())) | {"lower": {"bound": 0, "shattered": []}}
    for bound in (*range(7), 10**30):
        assert bool(accepted(data | {"upper": {"bound": bound}})) == (bound >= truth)


@pytest.mark.slow
def test_no_damage_makes_a_false_set_pass(tmp_path):
    vc_dimension(catalog.intervals(3)).certificate().save(path := tmp_path / "set.json")
    data, refused = json.loads(path.read_text()), 0
    for _ in damaged(data):
        refused += not (verdict := accepted(data))
        assert not verdict or (verdict.model == "VC" and verdict.lower <= by_listing(data["class"]["rows"]))
    assert refused > 50


@pytest.mark.parametrize(
    ("rows", "shattered", "more", "cause"),
    [
        ([[0, 0], [0, 1], [1, 1], [1, 1]], [0, 1], {}, "only 3 patterns"),
        ([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0], {}, "only 2 patterns"),
        ([[0, 0], [1, 1], [2, 2], [3, 3]], [0, 1], {}, "two labels"),
        ([[0], [None]], [0], {}, "only 1 patterns"),
        ([[0, 0], [0, 1], [1, 0], [1, None]], [0, 1], {}, "only 3 patterns"),
        ([[0], [[0, 1]]], [0], {}, "one label in each cell"),
        ([[0], [1]], [0], {"upper": {"bound": 1, "states": []}}, "does not belong"),
        ([[0], [1]], [0], {"version": 1}, "is not one of"),
    ],
)
def test_false_sets_are_refused(rows, shattered, more, cause):
    data = {"format": "dimsolve-certificate", "version": 2, "model": "VC", "class": {"rows": rows}}
    assert cause in refusal({**data, "lower": {"bound": len(shattered), "shattered": shattered}, **more})


def test_the_command_saves_the_set(tmp_path, capsys):
    words = ["solve", "intervals(8,2)", "--model=vc", f"--certificate={tmp_path}/set.json"]
    assert main([*words, "--json"]) == 0
    (row,) = json.loads(capsys.readouterr().out)
    assert (row["model"], row["value"], row["certified_lower"]) == ("VC", 4, 4)
    assert main(["verify", f"{tmp_path}/set.json", "--class=intervals(8,2)", "--model=VC"]) == 0
    assert main([*words, "--model=Ldim"]) == 0 and verify(tmp_path / "set.VC.json").lower == 4
    assert capsys.readouterr().out.count("VC") == 2
    for option in "--horizon=2", "--lies=1", f"--log={tmp_path}/log":
        assert main([*words, option]) == 2 and "VC" in capsys.readouterr().err
