"""A Lake project that stands alone, in which Lean's kernel proves what some certificates claim."""

import os
import shutil
import textwrap
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from dimsolve.checker.checker import label_text
from dimsolve.proofs.checking import CheckedFile
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Timer
from dimsolve.support.output import PathLike, check_folder, scratch_name
from dimsolve.theorems import toolchain
from dimsolve.theorems.class_source import class_source, game_term
from dimsolve.theorems.elaboration import elaborate
from dimsolve.theorems.kernel_time import kernel_seconds
from dimsolve.theorems.proof_source import proof_source
from dimsolve.theorems.statement import Statement, statement_of

_FOR_THE_PROGRAM = {"Main.lean", "Words.lean", "Checker/Reading.lean"}
_LAKEFILE = 'name = "result"\ndefaultTargets = ["Result"]\nleanOptions = { autoImplicit = false }\n' + "".join(
    f'\n[[lean_lib]]\nname = "{name}"\n' for name in ("Spec", "Checker", "Class", "Proof", "Result")
)
_README = """\
# A dimension as a theorem

Run `lake build` in this folder, with Lean {version}. If it succeeds, Lean's kernel has proved the theorems of
`Result.lean`, and prints the axioms that they use: at most `propext`, `Classical.choice` and `Quot.sound`.

To see what they say, read:

1. `Result.lean`, the theorems;
2. `Spec.lean`, which defines learners, values and the models;
3. `{classes}`, which lists the hypotheses and any stated rules.

The rest is their proof: `Checker/` is a checker with the proof that it is sound, and `{proofs}` is what it checks.
"""
# Long lists are deep terms, the kernel takes as long as it needs, and the linter would walk all the data.
_OPTIONS = "set_option maxRecDepth 100000\nset_option maxHeartbeats 0\nset_option linter.unusedVariables false\n"


class Project:
    """The files of a project. The theorems of each line of a sweep's table are in a namespace of their own."""

    def __init__(self) -> None:
        self.files = {name: text for name, text in toolchain.sources().items() if name not in _FOR_THE_PROGRAM}
        self.imports: list[str] = []
        self.results: list[str] = []
        self.seconds = 0.0  # about so long the kernel will take

    def add(self, checked: CheckedFile, timer: Timer, line: int | None = None, about: str = "") -> None:
        """Add the theorem of a file whose proofs are valid. `about` is a comment on it."""
        statement = statement_of(checked)
        proof = elaborate(checked.text, statement, timer)
        space = "" if line is None else f"Line{line}"
        suffix = space and f".{space}"
        self._add_module(f"Class{suffix}", ["Spec"], space, class_source(statement, checked.data))
        body = ["namespace Proof\n", *proof_source(statement, proof, timer), "\nend Proof"]
        self._add_module(f"Proof{suffix}", ["Checker", f"Class{suffix}"], space, body)
        self.imports.append(f"Proof{suffix}")
        verdict = replace(statement.claim.verdict, compared=None)
        comments = [_comment(text) for text in (about, str(verdict), _unit_of(statement)) if text]
        self.results += _within(space, [*comments, _theorem(statement), "\n#print axioms value"])
        self.seconds += kernel_seconds(statement, proof)

    def leave_out(self, about: str) -> None:
        self.results.append(_comment(f"No theorem for {about}") + "\n")

    def _add_module(self, name: str, imports: list[str], space: str, lines: Iterable[str]) -> None:
        head = [*(f"import {module}" for module in imports), "", _OPTIONS]
        self.files[f"{name.replace('.', '/')}.lean"] = "\n".join([*head, *_within(space, lines)])

    def save(self, folder: PathLike) -> None:
        """Write the project, all of it or nothing."""
        check_new_folder(folder)
        classes, proofs = ("Class.lean", "Proof.lean") if "Class.lean" in self.files else ("Class/", "Proof/")
        files = self.files | {
            "Result.lean": "\n".join([*(f"import {module}" for module in self.imports), "", *self.results]),
            "lakefile.toml": _LAKEFILE,
            "README.md": _README.format(version=toolchain.pinned_version(), classes=classes, proofs=proofs),
        }
        target = Path(folder).resolve()
        existed = target.exists()
        # A folder that exists may be someone's working directory, so it is filled and not replaced.
        scratch = (target if existed else target.parent) / scratch_name("")
        try:
            toolchain.write_files(scratch, files)
            for path in list(scratch.iterdir()) if existed else [scratch]:
                path.rename(target / path.name if existed else target)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def check_new_folder(folder: PathLike) -> None:
    """Refuse a folder that holds anything, since a project's files have common names and may have been edited."""
    check_folder(folder)
    if Path(folder).is_dir() and os.listdir(folder):
        raise InputError(f"cannot write the project in {folder}: the folder is not empty; give another name")


def _theorem(statement: Statement) -> str:
    game, lower, upper = game_term(statement), statement.lower, statement.claim.upper
    if lower is None:
        return f"theorem value : {game}.IsInfinite := Proof.lower"
    if upper is None:
        return f"theorem value : {game}.AtLeast {lower} := Proof.lower"
    if lower == upper:
        return f"theorem value : {game}.HasValue {lower} := ⟨Proof.upper, Proof.lower⟩"
    return f"theorem value : {game}.AtLeast {lower} ∧ {game}.AtMost {upper} := ⟨Proof.lower, Proof.upper⟩"


def _unit_of(statement: Statement) -> str:
    unit = statement.claim.unit
    return "" if unit == 1 else f"Lean counts every loss, offset and bound in units of {unit}."


def _within(space: str, lines: Iterable[str]) -> list[str]:
    return [f"namespace {space}\n", *lines, f"\nend {space}\n"] if space else [*lines, ""]


def _comment(text: str) -> str:
    """Write any text as line comments, which nothing in it can end."""
    return textwrap.fill(
        text if text.isprintable() else label_text(text), 120, initial_indent="-- ", subsequent_indent="-- "
    )
