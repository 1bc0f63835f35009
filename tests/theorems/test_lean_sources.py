"""The proofs rest on Lean's three axioms alone, and the specification means what a brute force plays."""

import math
import re
from pathlib import Path
from random import Random

import brute_rounds
from by_lean import NEEDS_LEAN, lake, unchecked
from damage import certificate
from own_models import KINDS, random_question, true_value
from strategies import MODELS, random_problem

from dimsolve import Costs, FalsePositiveCap
from dimsolve.theorems import toolchain
from dimsolve.theorems.class_source import class_source, game_term
from dimsolve.theorems.statement import statement_of

pytestmark = NEEDS_LEAN
HERE = Path(__file__).parent


def run_lean(text, library, tmp_path):
    (tmp_path / "Test.lean").write_text(text, "utf-8")
    return lake("env", "lean", str(tmp_path / "Test.lean"), cwd=library)


def test_the_proofs_build_without_a_warning(library):
    status, printed = lake("build", "--wfail", "--no-build", cwd=library)
    assert status == 0, printed


def test_no_sorry_and_no_other_axiom(library, tmp_path):
    """The audit finds these four, which are planted, and nothing in the checker."""
    faults = """
theorem unproved : 1 = 2 := sorry
theorem compiled : 10 * 10 = 100 := by native_decide
axiom assumed : False
@[implemented_by Nat.succ] def replaced (n : Nat) := n
"""
    _, printed = run_lean((HERE / "Axioms.lean").read_text("utf-8") + f"{faults}#audit\n", library, tmp_path)
    findings = re.findall(r"^(\S+) (?:uses \S+|is taken on trust)$", printed, re.M)
    assert {name.partition(".")[0] for name in findings} == {"unproved", "compiled", "assumed", "replaced"}, printed
    assert int(re.search(r"audited (\d+)", printed)[1]) > 500


def test_the_specification_imports_nothing():
    assert not re.search(r"^\s*import\b", toolchain.sources()["Spec.lean"], re.M)


def tiny_games():
    """Yield a certificate with a short horizon, and the value by brute force."""
    for model in Costs([[0, math.inf], [math.inf, 0]]), Costs([[0, math.inf], [1, 0]]), FalsePositiveCap(1):
        rows = [[frozenset([int(x < h)]) for x in range(3)] for h in range(4)]
        yield (
            certificate(rows, model, horizon=3),
            brute_rounds.value(rows, brute_rounds.of_methods(model, (0, 1)), None, 3),
        )
    for seed in range(8):
        horizon = 2 + seed % 2
        for kind in KINDS:
            question = H, model, options, _, _ = random_question(kind, seed)
            options["horizon"] = horizon
            yield certificate(H, model, **options), true_value(question)
        for model in MODELS:
            rows, options = random_problem(Random(seed), model, 6, 2, 3)
            sets = [[cell if isinstance(cell, frozenset) else frozenset([cell]) for cell in row] for row in rows]
            game = brute_rounds.built_in(model, range(3), **options)
            yield certificate(rows, model, horizon=horizon, **options), brute_rounds.value(sets, game, None, horizon)


def test_the_specification_agrees_with_a_brute_force(library, tmp_path):
    lines, expected = ["import Spec", (HERE / "Minimax.lean").read_text("utf-8")], []
    for number, (data, value) in enumerate(tiny_games()):
        statement = statement_of(unchecked(data))
        feedbacks = len(data.get("rules", {}).get("feedbacks", ()))
        lines += [f"namespace Game{number}", *class_source(statement, data)]
        lines += [f"local instance : Finite Nat := ⟨List.range {feedbacks}⟩"]
        lines += [f"#eval valueOf {game_term(statement)}", f"end Game{number}"]
        expected.append(1_000_000 if value == math.inf else value / statement.claim.unit)
    status, printed = run_lean("\n".join(lines), library, tmp_path)
    assert status == 0, printed
    assert list(map(int, printed.split())) == expected
    assert {0, 1, 2, 3, 1_000_000} <= set(expected)
