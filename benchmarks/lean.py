"""What a check by Lean costs. Needs `lake` on the PATH, and fails if a value is not proved.

python benchmarks/lean.py compiled     # the verified checker against checker.py, on the medium classes
python benchmarks/lean.py kernel       # `lake build`, against the forecast of `dimsolve lean`
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cases import MEDIUM, Case
from proofs import spread
from run import table

from dimsolve import solve_dimension
from dimsolve.checker import checker
from dimsolve.proofs.checking import check_file
from dimsolve.support.limits import Timer
from dimsolve.theorems import toolchain
from dimsolve.theorems.elaboration import elaborate
from dimsolve.theorems.project import Project
from dimsolve.theorems.statement import statement_of

FOR_THE_KERNEL = [
    Case("thresholds(3)", "Ldim"),  # its time is that of the checker's own proofs, which the others then share
    Case("total_orders(6)", "Ldim"),
    Case("intervals(60)", "Ldim"),
    Case("random_multilabel(64,10,4,2)", "LDknown"),
    Case("random_multilabel(40,8,5,3)", "LDunknown"),
    Case("co_singleton_constants(12)", "SLdim"),
    Case("thresholds(100)", "FalsePositiveCap(2)"),
]


def seconds(*words: object, cwd: Path) -> float:
    start = time.perf_counter()
    subprocess.run(list(map(str, words)), cwd=cwd, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def certify(case: Case, folder: Path) -> Path:
    path = folder / "proof.json"
    path.unlink(missing_ok=True)
    solve_dimension(case.build(0), case.model).certificate(upper=True).save(path)
    return path


def compiled(folder: Path) -> str:
    """Time three whole programs on each file."""
    timer, rows, alone, whole = Timer(), [], [], []
    program = toolchain.compiled_checker(timer)
    for case in MEDIUM:
        path = certify(case, folder)
        checked = check_file(path, checker.MAX_BYTES, timer)
        statement = statement_of(checked)
        (folder / "claim").write_bytes(statement.as_words(timer))
        (folder / "core").write_bytes(elaborate(checked.text, statement, timer).as_words(timer))
        python = seconds(sys.executable, checker.__file__, path, cwd=folder)
        lean = seconds(program, "claim", "core", cwd=folder)
        command = seconds(sys.executable, "-m", "dimsolve", "verify", path, "--lean", cwd=folder)
        rows.append([f"`{case}`", case.model, *(f"{t:.2f} s" for t in (python, lean, command))])
        print(*rows[-1], file=sys.stderr)
        alone.append(lean / python)
        whole.append(command / python)
    text = table(["Class", "Model", "`checker.py`", "The verified checker", "`verify --lean`"], rows)
    return f"{text}\nAgainst `checker.py`: the verified checker {spread(alone, 2)}, the command {spread(whole, 2)}."


def kernel(folder: Path) -> str:
    rows = []
    for number, case in enumerate(FOR_THE_KERNEL):
        project, written = Project(), folder / str(number)
        project.add(check_file(certify(case, folder), checker.MAX_BYTES, Timer()), Timer())
        project.save(written)
        if number:
            shutil.copytree(folder / "0" / ".lake", written / ".lake")
        built = seconds(toolchain.need_lake(), "build", cwd=written)
        rows.append([f"`{case}`", case.model, f"{built:.0f} s", f"{project.seconds:.0f} s"])
        print(*rows[-1], file=sys.stderr)
    return table(["Class", "Model", "`lake build`", "Forecast"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("way", choices=["compiled", "kernel"])
    way = {"compiled": compiled, "kernel": kernel}[parser.parse_args().way]
    with tempfile.TemporaryDirectory() as folder:
        print(way(Path(folder)))


if __name__ == "__main__":
    main()
