"""Trees and strategies from the kernel: renamings, nodes on demand, and an install without a compiler."""

import json
import pickle
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from brute import forced
from damage import accepted, certificate
from own_models import Apple, Bandit

from dimsolve import Certificate, Costs, HypothesisClass, MistakeCap, Solver, catalog, draw, solve_dimension, verify
from dimsolve.cli.main import main
from dimsolve.proofs.tree import Node

DATA = Path(__file__).parents[1] / "data"
PAIRS = [{0, 1}, {1, 2}, {0, 2}]
GRID = catalog.all_functions(4, 3)

# Each has states that are renamings of others.
SYMMETRIC = {
    "split": (catalog.total_orders(7), "Ldim", {}),
    "sets": (GRID, "SLdim", {"family": PAIRS}),
    "bandit": (GRID, "BLdim", {}),
    "stated": (GRID, Bandit(), {}),
    "hidden": (catalog.subsets(9, 2), Apple(), {"horizon": 6}),
    "priced": (catalog.total_orders(5), Costs([[0, 3], [1, 0]]), {}),
    "budget": (catalog.subsets(8, 3), MistakeCap(1), {}),
    "lies": (catalog.all_functions(3, 3), "BLdim", {"lies": 2}),
}


@pytest.mark.parametrize("name", SYMMETRIC)
def test_renamed_states_pass_both_checkers(name):
    H, model, options = SYMMETRIC[name]
    data = certificate(H, model, threads=1, without=["gates"], **options)
    value = solve_dimension(H, model, without=["symmetry"], **options).value
    assert data["upper"].keys() & {"renamed", "matched"}
    assert accepted(data).lower == data["upper"]["bound"] == value
    plain = json.dumps(certificate(H, model, without=["symmetry"], **options))
    assert "renamed" not in plain and "matched" not in plain


def test_a_saved_file_with_every_kind_of_link_opens_whole():
    data = json.loads((path := DATA / "certificate_v2_renamed.json").read_text())
    assert {"states", "cites", "renamed", "order"} <= data["upper"].keys() and "renamed" in json.dumps(data["lower"])
    loaded = Certificate.load(path)
    assert accepted(data) == loaded.claim and loaded.lower == loaded.upper == 8
    assert forced(loaded.tree, loaded.H.rows, "SLdim", PAIRS) == 8


@pytest.mark.slow
def test_a_tree_of_2_to_the_39_paths_is_walked_drawn_played_and_checked(tmp_path, capsys):
    result = solve_dimension(H := catalog.co_singleton_constants(40), "SLdim")
    result.certificate(upper=True).save(tmp_path / "c.json")
    assert verify(tmp_path / "c.json", H).lower == 39
    rng = Random(0)
    for root in (result.tree, pickle.loads(pickle.dumps(result.tree)), Certificate.load(tmp_path / "c.json").tree):
        for _ in range(10):
            node, alive, rounds = root, set(H.names), 0
            while not node.is_leaf:
                shown, node = node.reply(p := rng.choice(H.labels))
                assert p not in shown and shown in H.family
                alive, rounds = {h for h in alive if H.allowed(h, 0) <= shown}, rounds + 1
            assert rounds == 39 and node.witness in alive
    assert "cut after round 1 of 39" in draw(result, max_depth=1)
    assert main(["play", "co_singleton_constants(30)", "--model", "SLdim", "--rounds", "1"]) == 0
    assert "mistakes: 1" in capsys.readouterr().out


@pytest.mark.parametrize("model", ["SLdim", "BLdim"])
def test_nodes_made_on_demand_are_a_tree_like_any_other(model, tmp_path):
    labels = "abcdefg"
    family = {"family": [set(labels) - {y} for y in labels]} if model == "SLdim" else {}
    H = HypothesisClass({f"h{y}": [y, "a"] for y in labels}, instances=["x", "y"])
    part = H.names[1:]
    for result, carried in (
        (solve_dimension(H, model, **family), H),
        (Solver(H, model, **family).dimension(part), H.restrict(part)),
    ):
        result.certificate().save(path := tmp_path / "c.json")
        assert '"renamed"' in path.read_text() and verify(path, carried).lower == len(carried) - 1
        tree = result.tree
        assert {node.witness for node in tree.nodes() if node.is_leaf} == set(carried.names)
        assert tree.edges[0].child is tree.edges[0].child
        for node in (tree, Node(tree.instance, tree.edges), *(edge.child for edge in tree.edges)):
            backwards = HypothesisClass({h: H.rows[H.names.index(h)] for h in H.names[::-1]}, instances=H.instances)
            certificate = Certificate.from_tree(backwards, model, node, node.depth, **family)
            assert verify(certificate, backwards).lower == node.depth


def test_without_a_compiler_proofs_are_made_and_checked_in_python(tmp_path):
    program = """
import sys
sys.modules["dimsolve._kernel"] = sys.modules["dimsolve._checker"] = None
from dimsolve import Certificate, catalog, solve_dimension, verify
result = solve_dimension(H := catalog.three_apart(), "LDunknown")
result.certificate(upper=True).save("c.json")
print(result.engine, verify("c.json", H).upper, Certificate.load(sys.argv[1]).tree.depth)
"""
    words = [sys.executable, "-c", program, DATA / "certificate_v2_renamed.json"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["sat", "3", "8"]
    assert verify(tmp_path / "c.json").upper == 3
