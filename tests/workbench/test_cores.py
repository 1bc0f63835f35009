import itertools
from fractions import Fraction
from pathlib import Path

import brute
import pytest

from dimsolve import HypothesisClass, InputError, LimitReached, Model, catalog, find_core, load
from dimsolve.cli.main import main
from dimsolve.support.limits import Timer

ROOT = Path(__file__).parents[2]


def sets(H):
    return [[H.allowed(h, x) for x in H.instances] for h in H.names]


def one_less(rows):
    yield from (rows[:h] + rows[h + 1 :] for h in range(len(rows)) if len(rows) > 1)
    yield from ([row[:x] + row[x + 1 :] for row in rows] for x in range(len(rows[0])) if len(rows[0]) > 1)


def values(rows, *models):
    return [brute.reference(rows, model) for model in models]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("models", [("LDset",), ("LDunknown",), None])
def test_a_core_keeps_the_values_and_nothing_more_can_go(seed, models):
    H = catalog.random_multilabel(10, 4, 3, seed=seed)
    core, models = find_core(H, models, restarts=3), models or ("LDset", "LDknown", "LDunknown")
    wanted = values(sets(H), *models)
    assert H.restrict(set(core.H.names), set(core.H.instances)) == core.H and core.minimal
    assert values(sets(core.H), *models) == wanted == [core.results[model].value for model in models]
    assert all(values(rows, *models) != wanted for rows in one_less(sets(core.H)))


def test_a_condition_that_smaller_classes_may_meet_again():
    def apart(rows):
        return brute.reference(rows, "LDset") < brute.reference(rows, "LDknown")

    classes = [H for seed in range(30) if apart(sets(H := catalog.random_multilabel(12, 4, 3, seed=seed)))]
    assert len(classes) > 2
    for H, keep in itertools.product(classes[:3], ("LDset < LDknown", lambda H: apart(sets(H)))):
        rows = sets(find_core(H, keep, restarts=3).H)
        assert apart(rows) and not any(map(apart, one_less(rows)))


@pytest.mark.slow
def test_restarts_find_the_smallest_of_different_cores():
    core = find_core(H := catalog.random_multilabel(40, 6, 4, 2), "LDknown", restarts=12)
    assert len(core.sizes) == 12 and len(set(core.sizes)) > 1 and core.H.table.codes.shape == min(core.sizes)
    assert core.H == find_core(H, "LDknown", restarts=12).H


@pytest.mark.slow
def test_parameters_expressions_and_own_models():
    class Bandit(Model):
        def outcomes(self, truth, p):
            return [(p in truth, p not in truth)]

    H = catalog.all_functions(2, 3)
    assert find_core(H, Bandit(), restarts=1).results["Bandit"].value == 4
    assert len(find_core(H, "Bandit > Ldim", models=[Bandit()]).H) == 3
    assert find_core(H, "Ldim", horizon=1).H.table.codes.shape == (2, 1)
    assert find_core(catalog.thresholds(5), "expected_mistakes(Ldim)").condition.endswith(
        f"== {Fraction(5, 4)}".replace("/", " / ")
    )
    assert (
        find_core(catalog.co_singleton_constants(4), "MSdim(1/4)").H.family == catalog.co_singleton_constants(4).family
    )


@pytest.mark.parametrize("polls", [0, 3, 12])
def test_a_stopped_search_keeps_a_true_core_and_does_not_call_it_minimal(polls, monkeypatch):
    class Short(Timer):
        left = polls

        def check(self):
            if (left := Short.left) <= 0:
                raise LimitReached("time")
            Short.left = left - 1

    monkeypatch.setattr("dimsolve.workbench.cores.Timer", Short)
    core = find_core(catalog.intervals(6), "Ldim", total_time=100)
    assert not core.minimal and "more may go" in str(core) and brute.reference(sets(core.H), "Ldim") == 4


@pytest.mark.parametrize(
    ("keep", "options", "message"),
    [
        ("Ldim < VC", {}, "does not meet the condition: Ldim = 2, VC = 1"),
        ("Ldimm", {}, "unknown"),
        ("Ldim <", {}, "cannot read"),
        ("Ldim / (VC - 1)", {}, "undefined"),
        ([], {}, "at least one"),
        (lambda H: None, {}, "True or False"),
        ("Ldim", {"restarts": 0}, "restarts"),
    ],
)
def test_what_is_refused(keep, options, message):
    with pytest.raises(InputError, match=message):
        find_core(catalog.thresholds(3), keep, **options)


def test_a_function_that_fails_on_a_part_still_has_its_core():
    core = find_core(catalog.thresholds(5), lambda H: H.allowed(3, 2) != H.allowed(1, 2))
    assert (core.H.names, core.H.instances) == ((1, 3), (2,))


def test_restrict_takes_instances():
    H = HypothesisClass({"f": [0, 1, 2], "g": [3, 4, 5]}, instances=["x", "y", "z"], family=[{0, 1}])
    part = H.restrict(instances=[True, False, True])
    assert (part.rows, part.instances, part.labels, part.family) == ([[0, 2], [3, 5]], ("x", "z"), H.labels, H.family)
    for instances, message in (([], "no instances"), (["w"], "no instance 'w'"), ([True], "one entry per instance")):
        with pytest.raises(InputError, match=message):
            H.restrict(instances=instances)


@pytest.mark.slow
def test_the_command(tmp_path, capsys):
    answers, saved = str(ROOT / "examples" / "answers.csv"), tmp_path / "core.json"
    for _ in range(2):
        assert main(["core", answers, "LDset < LDknown", "-o", str(saved), "-o", str(tmp_path / "core.tex")]) == 0
    assert "LDknown = 2" in capsys.readouterr().out and set(load(saved).names) < set(load(answers).names)
    assert all(name in (tmp_path / "core.tex").read_text() for name in load(saved).names)
    assert main(["core", answers, "--as", "table", "LDset < LDknown", "--restarts", "1"]) == 0
    assert main(["core", "thresholds(3)", "--model=Ldim", "--lies=1"]) == 0
    assert "Ldim(lies 1) = " in capsys.readouterr().out
    for words in (["-o", str(saved)], ["--gamma=1/2"], ["LDset > 0", "--lies=1"], ["-o", "core.pdf"]):
        assert main(["core", str(saved), *words]) == 2
