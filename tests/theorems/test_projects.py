"""Lean's kernel proves the theorems of the projects that `dimsolve lean` writes."""

import json
import shutil
from pathlib import Path

import portalocker
import pytest
from by_lean import AXIOMS, NEEDS_LEAN, elaborated, lake, unchecked
from damage import certificate, spelt_out
from false_bounds import claim

from dimsolve import HypothesisClass, catalog, solve_dimension
from dimsolve.cli.main import main
from dimsolve.support.limits import Timer
from dimsolve.theorems.kernel_time import long_claims
from dimsolve.theorems.project import Project

pytestmark = NEEDS_LEAN
ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def orders(common_folder):
    """The project of the orders of six items, built."""
    folder, proof = common_folder / "orders", common_folder / "orders.json"
    with portalocker.Lock(common_folder / "orders.lock", timeout=1800):
        if not folder.exists():
            solve_dimension(catalog.total_orders(6), "Ldim").certificate(upper=True).save(proof)
            assert main(["lean", str(proof), "-o", str(folder)]) == 0
        status, printed = lake("build", "--wfail", cwd=folder)
    assert status == 0 and f"'value' depends on axioms: {AXIOMS}" in printed, printed
    return folder


def build(folder, orders):
    """Build a project. It takes the checker as the orders' project has built it, to save a minute."""
    if not (folder / ".lake").exists():
        shutil.copytree(orders / ".lake", folder / ".lake")
    return lake("build", "--wfail", cwd=folder)


def test_the_worked_example(orders):
    status, printed = lake("env", "lean", str(ROOT / "examples" / "Orders.lean"), cwd=orders)
    assert (status, printed.strip()) == (0, f"'orders_of_six' depends on axioms: {AXIOMS}")


def test_another_value_or_another_cell_fails(orders, tmp_path):
    project = Project()
    project.add(unchecked(certificate(catalog.three_apart(), "LDknown")), Timer())
    project.save(tmp_path)
    assert build(tmp_path, orders)[0] == 0
    for name, old, new in (
        ("Result.lean", "(LDknown H).HasValue 2", "(LDknown H).HasValue 3"),
        ("Result.lean", "(LDknown H).HasValue 2", "(LDset H).HasValue 2"),
        ("Class.lean", "[[2], [1], [0, 1, 2], [0]]", "[[2], [1], [0, 1], [0]]"),
    ):
        text = (tmp_path / name).read_text("utf-8")
        assert text.count(old) == 1
        (tmp_path / name).write_text(text.replace(old, new), "utf-8")
        assert build(tmp_path, orders)[0] == 1
        (tmp_path / name).write_text(text, "utf-8")


def test_every_kind_of_game_and_of_statement(orders, tmp_path):
    hostile = ["-/ #exit", "a\ntheorem broken : False := sorry", "/-", "«»\t\r"]
    named = HypothesisClass(
        [["-/", "/-"], ["/-", "\n"], ["\n", "\n"], ["/-", "/-"]], names=hostile, instances=hostile[:2]
    )
    partial = HypothesisClass([[0, "*"], [1, 0], [1, 1], [1, 1]], undefined="*")
    loose = certificate(catalog.thresholds(3), "Ldim")
    loose["upper"] = {"bound": 5}
    files = {
        "(Ldim H).HasValue 2": certificate(named, "Ldim"),
        "(LDset H).HasValue 1": spelt_out(catalog.three_apart(), "LDset"),
        "(LDknown H).HasValue 1": certificate(partial, "LDknown"),
        "{ LDunknown H with horizon := some 2, offset := offset }.HasValue 3": certificate(
            catalog.three_apart(), "LDunknown", horizon=2, offsets=[1] * 7 + [0]
        ),
        "(SLdim family H).HasValue 5": certificate(catalog.co_singleton_constants(6), "SLdim"),
        "{ BLdim H with lies := 1 }.HasValue 5": certificate(catalog.constants(3), "BLdim(lies=1)"),
        "(ListLdim 2 H).HasValue 2": certificate(catalog.all_functions(2, 3), "ListLdim(2)"),
        " H with budget := 1 }.HasValue 3": certificate(catalog.thresholds(8), "FalsePositiveCap(1)"),
        "units of 1/4": certificate(catalog.thresholds(8), "Abstain(1/4)"),
        ".IsInfinite": certificate(catalog.thresholds(2), "Costs([[0, inf], [inf, 0]])"),
        "(Ldim H).AtLeast 0 :=": claim("Ldim", [["a"], [3]]),
        "(Ldim H).AtLeast 2 ∧ (Ldim H).AtMost 5": loose,
        "(LDset H).AtLeast 0 :=": claim("LDset", [[[h % 7, 7 + x % 3] for x in range(50)] for h in range(50)]),
    }
    files["(LDknown H).HasValue 3"] = looks_far = certificate(catalog.random_multilabel(20, 12, 4, 2), "LDknown")
    assert long_claims(elaborated(looks_far)[1])
    for name in "tables", "endless", "weights":
        files[name] = json.loads((ROOT / "tests" / "data" / f"certificate_v3_{name}.json").read_text("utf-8"))
    project = Project()
    for line, data in enumerate(files.values()):
        project.add(unchecked(data), Timer(), line, about="\n".join(hostile))
    project.save(tmp_path)
    result = (tmp_path / "Result.lean").read_text("utf-8")
    assert [statement for statement in list(files)[:-3] if statement not in result] == []
    status, printed = build(tmp_path, orders)
    assert status == 0 and printed.count(f"depends on axioms: {AXIOMS}") == len(files), printed


def test_a_sweeps_folder(orders, tmp_path, capsys):
    proofs, project = str(tmp_path / "proofs"), tmp_path / "project"
    assert main(["sweep", "thresholds", "n=2..3", "--model", "Ldim", "--model", "VC", "--certificates", proofs]) == 0
    assert main(["lean", proofs, "-o", str(project)]) == 0
    printed = capsys.readouterr()
    assert "2 theorems" in printed.out and printed.err.count("Lean cannot check VC") == 2
    result = (project / "Result.lean").read_text("utf-8")
    assert "-- n = 3, n=3.Ldim.json" in result and "(Ldim H).HasValue 2" in result and "No theorem for n = 2" in result
    status, printed = build(project, orders)
    assert status == 0 and "'Line1.value' depends" in printed and "'Line3.value' depends" in printed
