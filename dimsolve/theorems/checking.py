"""Checking a certificate with the compiled verified checker."""

import tempfile
from dataclasses import dataclass, fields
from pathlib import Path

from dimsolve.checker.checker import InvalidCertificate, Verdict
from dimsolve.proofs.checking import CheckedFile, Unsaved, check_file
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Timer
from dimsolve.support.output import PathLike
from dimsolve.theorems import toolchain
from dimsolve.theorems.elaboration import Proof, elaborate
from dimsolve.theorems.statement import statement_of

_REFUSED = "refused: "


@dataclass(frozen=True)
class LeanVerdict(Verdict):
    """A verdict that the verified checker has confirmed. `trusted` says what it then rests on."""

    trusted: str = "Spec.lean, Lean's kernel and compiler, and the reading of the file's class, rules and bounds"

    def __str__(self) -> str:
        return f"{super().__str__()}; proved by the verified checker, which trusts {self.trusted}"


def lean_refusal(claim: bytearray, proof: Proof, timer: Timer) -> str | None:
    """Run the verified checker on a statement's words. Return the part of the proof that it refuses, or None."""
    program = toolchain.compiled_checker(timer)
    timer.report("running the verified checker")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "claim").write_bytes(claim)
        Path(folder, "proof").write_bytes(proof.as_words(timer))
        status, printed = toolchain.run([program, "claim", "proof"], Path(folder), timer)
    if (status, printed) == (0, "valid"):
        return None
    if status == 1 and printed.startswith(_REFUSED):
        return printed.removeprefix(_REFUSED)
    raise InputError(
        f"the verified checker {program} ended with status {status}, so nothing is accepted: {printed[-500:]}"
    )


def read_for_lean(path: PathLike | Unsaved, max_bytes: int, timer: Timer) -> CheckedFile:
    """Read a file's claim. Before any long check, refuse one that Lean cannot check, or the lack of Lean."""
    read = check_file(path, max_bytes, timer, proofs=False)
    statement_of(read)
    toolchain.need_lake()
    return read


def confirmed(checked: CheckedFile, verdict: Verdict, timer: Timer) -> LeanVerdict:
    """Check again, with the verified checker, a file that has this verdict."""
    statement = statement_of(checked)
    claim = statement.as_words(timer)  # before the elaborator has seen the statement, so that it cannot change it
    part = lean_refusal(claim, elaborate(checked.text, statement, timer), timer)
    if part:
        raise InvalidCertificate(
            f"the verified checker refuses {part}, which the usual checker accepts; please report this as a fault"
        )
    return LeanVerdict(**{field.name: getattr(verdict, field.name) for field in fields(verdict)})
