"""A sweep's folder of proofs: a certificate for each cell, the table that they prove, and the checker."""

import hashlib
import re
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from dimsolve.checker import checker, claim_checker
from dimsolve.checker.checker import InvalidCertificate, Verdict
from dimsolve.classes.cell_text import spreadsheet_bytes, spreadsheet_text
from dimsolve.proofs.saving import claims_more, warn_if_large
from dimsolve.proofs.verification import Subject, claim_about, is_invalid
from dimsolve.proofs.writing import with_lower_of
from dimsolve.quantities.quantity import Quantity
from dimsolve.quantities.result import Result
from dimsolve.quantities.verification import checker_files
from dimsolve.support.errors import InputError
from dimsolve.support.fractions import Value, in_full
from dimsolve.support.grids import as_csv
from dimsolve.support.limits import Timer
from dimsolve.support.output import PathLike, check_folder, printable, replacing
from dimsolve.support.run_log import Record
from dimsolve.support.user_code import digest

_CHECKER = b'"""Check dimsolve certificates'
_LONGEST_NAME = 100

SourceArguments = Mapping[str, Any]  # what a sweep's source is called with


class Proof(NamedTuple):
    """A certificate as a worker sends it, since a worker may not see the folder."""

    text: bytearray
    claim: Verdict

    def record(self) -> Record:
        """Return what a run log keeps of it."""
        return {"line": checker.as_line(self.claim, in_full), "sha256": hashlib.sha256(self.text).hexdigest()}


def prove(result: Result, time_limit: float | None, upper: bool) -> Proof:
    certificate = result.certificate(upper, time_limit)
    return Proof(certificate._text(Timer()), certificate.claim)


def file_name(arguments: SourceArguments, quantity: Quantity, horizon: int | None) -> str:
    """Name a cell's file, as in n=4.LDset.json."""
    rounds = None if horizon is None else f"horizon={horizon}"
    return ".".join(filter(None, (_stem(arguments), quantity.file_word, rounds, "json")))


def _stem(arguments: SourceArguments) -> str:
    """Return what the files of one point begin with. Unless the values are whole numbers, a digest keeps it apart."""
    point = ",".join(f"{name}={printable(value)}" for name, value in arguments.items())
    stem = re.sub(r"[^\w=,-]+", "_", point, flags=re.ASCII)[:_LONGEST_NAME]
    if stem != point or any(type(value) is not int for value in arguments.values()):
        stem += f"-{digest(repr(arguments))}"
    return stem


class ProofFolder:
    """A new or empty folder, or one whose proofs are all about this sweep's classes. Its table lists every one."""

    def __init__(self, path: PathLike, axes: Mapping[str, Sequence[Any]]) -> None:
        self.path = Path(path)
        for name, values in axes.items():
            if len(set(map(printable, values))) < len(values):
                raise InputError(f"two values of {name} print alike, so a table of certificates cannot tell them apart")
        check_folder(path)
        ours = (self.path / "checker.py").is_file() and (self.path / "checker.py").read_bytes().startswith(_CHECKER)
        if self.path.is_dir() and not ours and any(not file.name.startswith(".") for file in self.path.iterdir()):
            raise self._refusal("it holds other files")
        self._has_parameters = bool(axes)
        self._is_used = False
        self._files: dict[str, dict[str, Verdict | None]] = {}  # by stem and name, each with its claim once it is read
        if ours:
            for name in sorted(checker.certificates_in(self.path)):
                self._beside(name)[name] = None

    @property
    def has_wired_tree(self) -> bool:
        return any(claim and claim.wired for files in self._files.values() for claim in files.values())

    def has_files(self, arguments: SourceArguments) -> bool:
        return _stem(arguments) in self._files

    def refuse_other_points(self, points: Iterable[SourceArguments]) -> None:
        """Refuse a folder with a file that no class of this sweep can be compared with."""
        if others := self._files.keys() - set(map(_stem, points)):
            raise self._refusal(f"it holds {min(self._files[min(others)])}, whose point is not in this grid")

    def read_files(self, arguments: SourceArguments, subject_of: Callable[[str], Subject]) -> None:
        """Read the claims of the files that a point has already, and refuse the folder if one is another source's."""
        files = self._files[_stem(arguments)]
        for name in files:
            try:
                files[name] = claim_about(self.path / name, subject_of(name), Timer())
            except (InvalidCertificate, InputError) as error:
                raise self._refusal(f"{name} is not of this sweep ({error})") from None

    def holds(self, name: str, result: Record) -> bool:
        """Say whether the file is the one that a logged result was saved with."""
        if "proof" not in result or not self._beside(name).get(name):
            return False
        with open(self.path / name, "rb") as file:
            is_same = bool(hashlib.file_digest(file, "sha256").hexdigest() == result["proof"].get("sha256"))
        self._is_used |= is_same
        return is_same

    def proves(self, name: str, lower: Value, upper: Value) -> bool:
        """Say whether the file claims both bounds."""
        claim = self._beside(name).get(name)
        return claim is not None and claim.upper is not None and claim.lower >= lower and claim.upper <= upper

    def put(self, name: str, proof: Proof, time_limit: float | None) -> None:
        """Save a proof, unless the file that is there proves more."""
        self._is_used = True
        earlier = self._beside(name).get(name)
        if earlier and claims_more(earlier, proof.claim) and not is_invalid(self.path / name, Timer(time_limit)):
            return
        if not (self.path / "checker.py").exists():
            self._copy(checker_files())
        with replacing(self.path / name) as scratch:
            scratch.write_bytes(proof.text)
        self._beside(name)[name] = proof.claim
        warn_if_large(name, len(proof.text))

    def joined(self, shorter: str, longer: str) -> Proof | None:
        """Return a longer game's proof with the adversary of a shorter one, if that proves a higher lower bound."""
        source, claim = self._beside(shorter).get(shorter), self._beside(longer).get(longer)
        if source is None or claim is None or source.lower <= claim.lower:
            return None
        text = with_lower_of((self.path / longer).read_bytes(), (self.path / shorter).read_bytes())
        return None if text is None else Proof(bytearray(text), replace(claim, lower=source.lower))

    def game_of(self, name: str) -> str | None:
        """Return what the table calls the game of a file, if the file is there."""
        claim = self._beside(name).get(name)
        return None if claim is None else checker.as_line(claim, in_full)[2]

    def write_claim(self, parameters: list[str], stated: Iterable[tuple[SourceArguments, str, int]]) -> bool:
        """Write a claim with its outcome by the proofs, and say whether they settle it.

        Each point has its class's parameters, the claim in the words of the table, and the number of labels.
        """
        if not self._is_used:
            return False
        lines = []
        for arguments, text, labels in stated:
            claims = filter(None, self._files.get(_stem(arguments), {}).values())
            proved = [(checker.as_line(claim, in_full), labels) for claim in claims]
            point = _point(arguments)
            outcome = claim_checker.OPEN
            if proved:
                with suppress(claim_checker.Refused):  # a number may be too large to compute
                    outcome = claim_checker.outcome_at(text, dict(zip(parameters, point, strict=True)), proved)
            lines.append([*point, spreadsheet_text(text), outcome])
        self._copy([Path(claim_checker.__file__)])
        self._write(checker.CLAIMS, parameters, checker.CLAIM_COLUMNS, lines)
        outcomes = {line[-1] for line in lines}
        return claim_checker.FAILS in outcomes or claim_checker.OPEN not in outcomes

    def write_table(self, parameters: list[str], points: Iterable[tuple[SourceArguments, list[str]]]) -> None:
        """List every file, and put the checkers beside them. A file that this run has not read keeps its line.

        Each point comes with the names of its cells' files, which are listed first.
        """
        if not self._is_used:
            return
        earlier: dict[str, list[str]] = {}
        with suppress(InvalidCertificate):
            earlier = {line[-1]: line for line in checker.read_lines(self.path)[1]}
        lines = []
        for arguments, planned in points:
            claims = self._files.get(_stem(arguments), {})
            for name in dict.fromkeys([*planned, *sorted(claims)]):
                claim = claims.get(name)
                if claim is not None:
                    lines.append(_line(arguments, claim, name))
                elif name in claims and name in earlier:
                    lines.append(earlier[name])
        read = [claim for files in self._files.values() for claim in files.values() if claim]
        self._copy(checker_files().union(*map(checker_files, read)))
        self._write(checker.TABLE, parameters, checker.COLUMNS, lines)

    def _write(self, name: str, parameters: list[str], columns: list[str], lines: list[list[str]]) -> None:
        header = [*(spreadsheet_text(printable(parameter)) for parameter in parameters), *columns]
        with replacing(self.path / name) as scratch:
            scratch.write_bytes(spreadsheet_bytes(as_csv([header, *lines])))

    def _beside(self, name: str) -> dict[str, Verdict | None]:
        """Return the files of the point that a file belongs to."""
        return self._files.setdefault(name.partition(".")[0] if self._has_parameters else "", {})

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"cannot save certificates in {self.path}: {cause}; give a new or empty folder")

    def _copy(self, files: Iterable[Path]) -> None:
        self.path.mkdir(exist_ok=True)
        for file in files:
            with replacing(self.path / file.name) as scratch:
                shutil.copyfile(file, scratch)


def _point(arguments: SourceArguments) -> list[str]:
    return [str(v) if isinstance(v, int | float) else spreadsheet_text(printable(v)) for v in arguments.values()]


def _line(arguments: SourceArguments, claim: Verdict, name: str) -> list[str]:
    """Return a file's line of the table. An apostrophe keeps a spreadsheet from making a date of 1/3."""
    proved = [f"'{text}" if re.fullmatch(r"-?\d+/\d+", text) else text for text in checker.as_line(claim, in_full)]
    return [*_point(arguments), *proved, name]
