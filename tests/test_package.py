"""The package as a whole: which copy is tested, its imports, and which layers may name a model."""

import ast
import subprocess
import sys
from pathlib import Path

import dimsolve
from dimsolve.games.models.built_in import MODELS

PACKAGE = Path(__file__).parent.parent / "dimsolve"

# The checkers state the rules anew. The others are a paper's own learners, adversaries and facts, or a default.
MAY_NAME_A_MODEL = {
    "checker/checker.py",
    "checker/randomized_checker.py",
    "cli/play.py",
    "quantities/inequalities.py",
    "quantities/msdim_profile.py",
    "theorems/statement.py",
    *(f"learners/{name}.py" for name in ("adversaries", "batch", "experts", "majority", "simple", "soa")),
}


def test_the_checkout_is_tested_in_child_processes_too(tmp_path):
    program = "from dimsolve.catalog import intervals; import dimsolve.families; print(dimsolve.__file__)"
    child = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert Path(child.stdout.strip()) == Path(dimsolve.__file__) == PACKAGE / "__init__.py"


def test_no_layer_above_the_models_names_one():
    naming = set()
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            word = node.value if isinstance(node, ast.Constant) else node.name if isinstance(node, ast.alias) else None
            if word in MODELS and path.parent.name != "models":
                naming.add(path.relative_to(PACKAGE).as_posix())
    assert naming == MAY_NAME_A_MODEL
