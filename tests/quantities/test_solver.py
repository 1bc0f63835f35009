"""The solver's interface: options, their errors, and trees in the user's own terms."""

import copy
import pickle
import subprocess
import sys
from fractions import Fraction
from itertools import combinations
from random import Random

import numpy as np
import pytest
from strategies import SEPARATING, chain

from dimsolve import HypothesisClass, InputError, Solver, solve_dimension
from dimsolve.engines import choice
from dimsolve.games.helly import largest_minimal_cover

H3 = [[{1, 2}], [{0, 2}], [{0, 1}]]


@pytest.mark.parametrize(
    ("rows", "model", "options", "cause"),
    [
        (H3, "Ldim", {}, "hypothesis 0 has a set at instance 0"),
        (H3, "SLdim", {"family": [{0}]}, "one label in each cell"),
        ([[0], [1]], "SLdim", {}, "needs a family"),
        ([[0], [1]], "SLdim", {"family": [{0}, set()]}, "set 1 of the family is empty"),
        ([[0], [1]], "Ldim", {"family": [{0}]}, "family belongs to SLdim"),
        ([[0], [1]], "VCdim", {}, "unknown model 'VCdim'"),
        ([[0], [1]], "MSdim", {"family": [{0}]}, "needs gamma"),
        ([[0], [1]], "MSdim", {"family": [{0}], "gamma": 0.5}, "must be exact"),
        ([[0], [1]], "MSdim", {"family": [{0}], "gamma": "3/2"}, "between 0 and 1"),
        ([[0], [1]], "MSdim", {"family": [{0}], "gamma": "1/0"}, "such as '1/3'"),
        ([[0], [1]], "Ldim", {"gamma": Fraction(1, 2)}, "gamma is for MSdim"),
        (H3, "LDknown", {"offsets": [0, 0, 0]}, "offsets belong to LDunknown"),
        (H3, "LDunknown", {"offsets": [0, 0]}, "one entry per hypothesis"),
        (H3, "LDunknown", {"offsets": [0, -1, 0]}, "at least 0, not -1"),
        (H3, "LDunknown", {"offsets": [0, 0.5, 0]}, "whole number"),
        (H3, "LDset", {"horizon": -1}, "horizon"),
        (H3, "LDset", {"engine": "z3"}, "unknown engine 'z3'"),
        (H3, "LDset", {"time_limit": float("nan")}, "time_limit"),
        (H3, "LDset", {"memory_limit": "lots"}, "memory_limit"),
        (H3, "LDset", {"threads": 0}, "threads"),
        (H3, "LDset", {"engine": "search", "block_depth": 2}, "sat and cpsat"),
        (H3, "LDset", {"without": ["luck"]}, "unknown switch 'luck'"),
    ],
)
def test_bad_options_name_their_cause(rows, model, options, cause):
    with pytest.raises(InputError, match=cause):
        solve_dimension(rows, model, **options)


def test_model_names_in_any_case_and_for_short():
    rows = SEPARATING[1, 2, 3]
    results = [solve_dimension(rows, name) for name in ("set", "ldKNOWN", "Unknown")]
    assert [str(result) for result in results] == ["LDset = 1", "LDknown = 2", "LDunknown = 3"]


def test_likely_slips_are_refused_unless_the_labels_are_listed():
    tuples, texts = [[(0, 1)], [(0, 2)]], [["0"], ["1"]]
    with pytest.raises(InputError, match="every cell is a tuple"):
        solve_dimension(tuples, "LDset")
    assert solve_dimension(HypothesisClass(tuples, labels=[(0, 1), (0, 2)]), "LDset").value == 1
    with pytest.raises(InputError, match="the family has the label 0, which the class lacks"):
        solve_dimension(texts, "SLdim", family=[{0}, {1}])
    assert solve_dimension(HypothesisClass(texts, labels=["0", "1", 0, 1]), "SLdim", family=[{0}, {1}]).value == 0


def test_a_tree_speaks_in_the_users_terms():
    H = HypothesisClass({"ann": [{"cat", "dog"}], "bob": [{"eel"}]}, instances=[("photo", 1)])
    tree = solve_dimension(H, "LDset").tree
    assert tree.instance == ("photo", 1)
    assert [(tree.reply(p)[0], tree.reply(p)[1].witness) for p in ("cat", "eel")] == [
        ({"eel"}, "bob"),
        ({"cat", "dog"}, "ann"),
    ]
    assert "yak" not in tree.reply("yak")[0]


def test_offsets_by_name_and_unknown_names():
    H = HypothesisClass(H3, names=["a", "b", "c"])
    assert solve_dimension(H, "LDunknown", offsets={"c": 1, "a": 1, "b": 1}).value == 2
    assert solve_dimension(H, "LDunknown", offsets=np.array([3, 0, 0])).value == 3
    with pytest.raises(InputError, match="no hypothesis 'd'"):
        Solver(H, "LDset").dimension(["a", "d"])


def test_equal_subtrees_are_shared():
    family = [set(range(8)) - {y} for y in range(8)]
    tree = solve_dimension([[y] for y in range(8)], "SLdim", family=family).tree
    assert tree.depth == 7
    nodes = tree.nodes()
    assert len(nodes) <= 7 * 2**8  # at most one for each version space and depth, where there are 8^7 paths
    assert sum(node.is_leaf for node in nodes) == 8


def test_a_tree_deeper_than_pythons_recursion_pickles():
    tree = solve_dimension(chain(400), "LDunknown").tree
    assert pickle.loads(pickle.dumps(tree)).depth == tree.depth == 399


def test_a_copy_shares_the_memo_and_a_pickle_drops_it():
    rows = np.random.default_rng(0).integers(3, size=(200, 8))
    solver = Solver(rows, "Ldim", threads=1)
    first = solver.dimension().stats["states"]
    assert copy.deepcopy(solver).dimension().stats["states"] - first < first / 5
    assert pickle.loads(pickle.dumps(solver)).dimension().stats["states"] == first


def test_progress_reports_each_bound():
    seen = []
    solve_dimension(SEPARATING[1, 2, 3], "LDknown", progress=lambda *bounds: seen.append(bounds))
    assert seen == [(0, 3), (1, 3), (2, 3), (2, 2)]


def test_without_the_kernel_auto_uses_sat_and_says_so_once(monkeypatch):
    monkeypatch.setattr(choice, "has_kernel", lambda: False)
    monkeypatch.setattr(choice, "_fastest", choice.cache(choice._fastest.__wrapped__))
    with pytest.warns(RuntimeWarning, match="without its search kernel") as said:
        assert [solve_dimension(H3, "LDset").engine for _ in range(2)] == ["sat", "sat"]
    assert len(said) == 1
    with pytest.raises(InputError, match="C\\+\\+20 compiler"):
        solve_dimension(H3, "LDset", engine="search")


def test_solving_by_search_loads_no_constraint_solver():
    program = "import sys, dimsolve; dimsolve.solve_dimension([[0], [1]], 'Ldim'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "dimsolve._kernel" in loaded
    assert not {"ortools", "pysat", "pandas"} & set(loaded)


@pytest.mark.parametrize("seed", range(150))
def test_the_bound_on_a_minimal_cover_is_exact_on_small_families(seed):
    rng = Random(seed)
    size = rng.randint(2, 7)
    sets = [frozenset(rng.sample(range(size), rng.randint(1, size - 1))) for _ in range(rng.randint(1, 8))]
    sets += [frozenset([y]) for y in set(range(size)).difference(*sets)]

    def covers(chosen):
        return len(frozenset().union(*chosen)) == size

    largest = max(
        count
        for count in range(1, size + 1)
        for chosen in combinations(sets, count)
        if covers(chosen) and not any(map(covers, combinations(chosen, count - 1)))
    )
    assert largest_minimal_cover([sum(1 << y for y in s) for s in sets], (1 << size) - 1) == largest
