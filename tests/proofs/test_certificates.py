"""Certificates from the solver: both bounds, limits, and the ways in and out of a file."""

import gzip
import json
import pickle
import shutil
import subprocess
import sys
from fractions import Fraction
from itertools import combinations, product
from pathlib import Path

import pytest
from brute import forced, minimax, parse
from hypothesis import given, settings
from hypothesis import strategies as st

from dimsolve import HypothesisClass, InputError, InvalidCertificate, Solver, solve_dimension, verify
from dimsolve.checker import checker
from dimsolve.classes.hypothesis_class import GivenByRule
from dimsolve.cli.main import main
from dimsolve.proofs.certificate import Certificate
from dimsolve.proofs.tree import Edge, Node

BY_HAND = Path(__file__).parents[2] / "examples" / "by_hand.certificate.json"
DATA = Path(__file__).parents[1] / "data"
APART = parse("2 1 012 0, 0 012 0 0, 12 0 02 0, 0 01 12 0, 012 02 12 1, 01 1 02 12, 01 1 1 2, 0 02 01 1")
SUBSETS = [[int(x in s) for x in range(9)] for s in combinations(range(9), 3)]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("certificates") / "proof.json"


def bounds(result, path, H=None, **options):
    result.certificate(upper=True, **options).save(path)
    verdict = verify(path, H)
    return verdict.lower, verdict.upper


def tables(cell):
    return st.integers(1, 3).flatmap(lambda n: st.lists(st.lists(cell, min_size=n, max_size=n), min_size=1, max_size=7))


sets = st.frozensets(st.integers(0, 3), min_size=1, max_size=3)
horizons = st.none() | st.integers(0, 3)


@settings(max_examples=150)
@given(tables(sets), st.sampled_from(["LDset", "LDknown", "LDunknown"]), horizons, st.data())
def test_both_bounds_of_the_multi_label_models(path, rows, model, horizon, data):
    offsets = None
    if model == "LDunknown":
        offsets = data.draw(st.lists(st.integers(0, 2), min_size=len(rows), max_size=len(rows)))
    value = minimax(rows, model, offsets=offsets, horizon=horizon)
    assert bounds(solve_dimension(rows, model, offsets=offsets, horizon=horizon), path, rows) == (value, value)
    assert forced(Certificate.load(path).tree, rows, model, offsets=offsets) >= value


@given(tables(st.integers(0, 3)), st.none() | st.lists(sets, min_size=1, max_size=5), horizons)
def test_both_bounds_of_the_single_label_models(path, rows, family, horizon):
    model = "SLdim" if family else "Ldim"
    value = minimax(rows, model, family, horizon=horizon)
    assert bounds(solve_dimension(rows, model, family=family, horizon=horizon), path, rows) == (value, value)


@pytest.mark.parametrize(("gamma", "value"), [("0", 8), ("1/9", 8), ("1000001/9000000", 0), ("1", 0)])
def test_msdim_is_exact_at_a_breakpoint(path, gamma, value):
    family = [set(range(9)) - {y} for y in range(9)]
    result = solve_dimension([[y] for y in range(9)], "MSdim", family=family, gamma=gamma)
    assert bounds(result, path) == (value, value)
    assert verify(path).gamma == Fraction(gamma)


@pytest.mark.parametrize("engine", ["auto", "sat", "cpsat"])
def test_any_engine_gives_the_learners_moves(path, engine):
    for model, value in (("LDset", 1), ("LDknown", 2), ("LDunknown", 3)):
        assert bounds(solve_dimension(APART, model, engine=engine), path, APART) == (value, value)


def test_huge_offsets_and_horizons(path):
    result = solve_dimension(parse("12, 02, 01, 0"), "LDunknown", offsets=[10**30] * 3 + [0], horizon=10**400)
    assert bounds(result, path) == (10**30 + 1, 10**30 + 1)
    assert "offsets" in str(verify(path)) and "horizon" in str(verify(path))


def test_the_file_follows_the_labels_in_use(path):
    H = HypothesisClass([[{y, y + 1}, {y % 3}] for y in range(300)], labels=range(5000))
    assert bounds(solve_dimension(H, "LDknown"), path, H) == (2, 2)
    assert len(json.dumps(json.loads(path.read_text())["lower"])) < 50_000


def test_few_instances_need_no_list(path):
    assert bounds(solve_dimension(list(product(range(4), repeat=4)), "Ldim"), path) == (4, 4)
    assert json.loads(path.read_text())["upper"].keys() == {"bound", "facts", "menus"}


def test_a_deep_tree_with_shared_subtrees(path):
    node = Node(witness=0)
    for _ in range(3000):  # 2^3000 paths, on which only the prediction 1 is a mistake
        node = Node(0, [Edge(frozenset({0}), 0, node), Edge(None, 0, node)])
    Certificate.from_tree([[0], [1]], "LDunknown", node, 0).save(path)
    assert Certificate.load(path).tree.depth == 3000
    Certificate.from_tree([[0], [1]], "LDunknown", node, 1).save(path)
    with pytest.raises(InvalidCertificate, match="only 0 of 1"):
        verify(path)


def test_a_version_space_never_passes_for_the_whole_class(path):
    H, space = HypothesisClass(APART), [1, 2, 4, 5, 6, 7]
    value = minimax([APART[h] for h in space], "LDunknown", offsets=[0, 0, 0, 1, 0, 0])
    result = Solver(H, "LDunknown").dimension(space, [5, 0, 0, 5, 0, 1, 0, 0])
    assert bounds(result, path, H.restrict(space)) == (value, value)
    with pytest.raises(InvalidCertificate, match="version space"):
        verify(path, H)
    assert bounds(Solver(SUBSETS, "Ldim").dimension(range(1, 84, 2)), path) == (3, 3)
    with pytest.raises(InputError, match="empty"):
        Solver(H, "LDset").dimension([]).certificate()


def test_the_file_must_be_about_the_class_and_its_family(path):
    rows = [["a"], ["b"], ["c"]]
    solve_dimension(rows, "SLdim", family=[{"a", "b"}, {"c", "z"}]).certificate().save(path)
    assert verify(path, rows).upper is None
    assert verify(path, HypothesisClass(rows, labels=["c", "b", "a"], family=[{"c", "z"}, {"a", "b"}])).lower == 1
    with pytest.raises(InvalidCertificate, match="another family"):
        verify(path, HypothesisClass(rows, family=[{"a"}, {"c"}]))
    with pytest.raises(InvalidCertificate, match="hypothesis 2, instance 0"):
        verify(path, [["a"], ["b"], ["b"]])


def test_a_sub_table_is_confirmed_by_its_class(path):
    class Rules(GivenByRule):
        allowed = family = _sub_table = _first_set = _ranges = _fault = _translation = with_family = None

        def __init__(self, rows):
            self.rows = rows

        def _whole_table(self, timer):
            return HypothesisClass(self.rows)

        def confirm(self, table):
            if table.rows != self.rows:
                raise InputError("row 0 breaks a rule")

    rows = [[0], [1]]
    tree = solve_dimension(rows, "Ldim").tree
    Certificate.from_tree(rows, "Ldim", tree, 1).save(path)
    assert not verify(path, Rules(rows)).subtable
    with pytest.raises(InvalidCertificate, match="another class"):
        verify(path, Rules(rows[::-1]))
    Certificate.from_tree(rows, "Ldim", tree, 1, subtable=True).save(path)
    assert verify(path, Rules(rows)).subtable
    with pytest.raises(InvalidCertificate, match="breaks a rule"):
        verify(path, Rules([]))
    with pytest.raises(InvalidCertificate, match="no upper bound"):
        checker.check({**json.loads(path.read_text()), "upper": {"bound": 1}}, checker.Limits())


def test_gzip_pickle_and_loading(tmp_path):
    H = HypothesisClass({("a", 1): [{(0, 1), "é"}], 2.5: [{Fraction(1, 3)}]}, instances=[frozenset({1})])
    certificate = pickle.loads(pickle.dumps(solve_dimension(H, "LDset").certificate(upper=True)))
    certificate.save(tmp_path / "a.json.gz")
    loaded = Certificate.load(tmp_path / "a.json.gz")
    loaded.save(tmp_path / "b.json")
    assert gzip.decompress((tmp_path / "a.json.gz").read_bytes()) == (tmp_path / "b.json").read_bytes()
    assert loaded.claim == certificate.claim == verify(tmp_path / "b.json", H)
    assert loaded.H == H and loaded.tree.reply("é")[0] == {Fraction(1, 3)}


def test_a_failed_save_keeps_the_old_file(path):
    path.write_text("old")
    with pytest.raises(InputError, match="cannot be saved"):
        solve_dimension([[object()], [1]], "Ldim").certificate().save(path)
    assert path.read_text() == "old"


@pytest.mark.parametrize(("name", "value"), [("unknown", 3), ("msdim", 2)])
def test_version_1_files_still_open(name, value):
    certificate = Certificate.load(DATA / f"certificate_v1_{name}.json")
    assert (certificate.lower, certificate.upper) == (value, value)


def test_the_checker_runs_by_itself(tmp_path):
    (tmp_path / "bad.json").write_text(BY_HAND.read_text().replace('"bound": 1,', '"bound": 2,'))
    copy = shutil.copy(checker.__file__, tmp_path)
    for command, status, words in (
        (["-I", "-S", copy, BY_HAND], 0, "valid: LDset = 1"),
        (["-S", "-B", checker.__file__, BY_HAND], 0, "valid: LDset = 1"),
        (["-I", "-S", copy, "bad.json"], 1, "only 1 of 2"),
        (["-I", "-S", copy, "none.json"], 2, "none.json"),
    ):
        done = subprocess.run([sys.executable, *command], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == status and words in done.stdout + done.stderr


def test_the_command(tmp_path, capsys):
    assert main(["verify", str(BY_HAND), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[0].items() >= {"model": "LDset", "lower": 1, "upper": 1}.items()
    (tmp_path / "class.csv").write_text("h,x\na,green|blue\nb,red|blue\nc,red|green\n")
    assert main(["verify", str(BY_HAND), "--class", str(tmp_path / "class.csv")]) == 0
    assert main(["verify", str(BY_HAND), "--class", "h3()"]) == 1
    assert main(["verify", str(BY_HAND), "--max-bytes", "100"]) == 1
    assert main(["verify", str(tmp_path / "class.csv")]) == 1
    assert main(["verify", str(tmp_path / "none.json")]) == 2
    assert main(["verify", str(BY_HAND), "--transpose"]) == 2
    capsys.readouterr()
    assert main(["verify", "--checker"]) == 0
    assert capsys.readouterr().out.strip() == checker.__file__
