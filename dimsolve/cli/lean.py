"""Write a Lean project in which a certificate's value is a theorem. It needs no dimsolve: `lake build` proves it.

  dimsolve lean proof.json -o theorem && cd theorem && lake build
  dimsolve lean proofs -o theorems       a sweep's folder, with a theorem for each line of its table

Lean's kernel suits small proofs, and a warning says when one is too large. For those there is `verify --lean`.
"""

import argparse
import warnings
from itertools import count
from pathlib import Path

from dimsolve.checker import checker
from dimsolve.cli import common, verify
from dimsolve.proofs.checking import check_file, checking
from dimsolve.proofs.verification import verified
from dimsolve.support.errors import InputError
from dimsolve.theorems import toolchain
from dimsolve.theorems.project import Project, check_new_folder
from dimsolve.theorems.statement import NoTheorem, statement_of

_LONG = 600  # seconds of the kernel


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("certificate", metavar="CERTIFICATE", help="a JSON file, which may be gzipped, or a sweep's folder")
    add("-o", "--output", required=True, metavar="FOLDER", help="a new or empty folder for the project")
    add("--time-limit", type=float, metavar="S", help="for each file; if it is passed, nothing is written")
    verify.add_size_option(parser)


def run(args: argparse.Namespace) -> int:
    check_new_folder(args.output)
    project, lines = Project(), count(1)

    def prove(path: Path, point: dict[str, str] | None) -> checker.Proved:
        with checking(args.time_limit, progress=True) as timer:
            if point is None:
                read = check_file(path, args.max_bytes, timer, proofs=False)
                statement_of(read)  # which refuses what is no game, before a check that may be long
                verdict, checked = verified(read, None, None, args.max_bytes, timer)
                project.add(checked, timer)
            else:
                verdict, checked = verified(path, None, None, args.max_bytes, timer)
                place = ", ".join([*(f"{name} = {value}" for name, value in point.items()), path.name])
                try:
                    project.add(checked, timer, next(lines), place)
                except NoTheorem as cause:
                    project.leave_out(f"{place}: {cause}")
                    warnings.warn(f"no theorem for {place}: {cause}", stacklevel=1)
        return verify.as_proved(verdict, checked)

    if not checker.check_all([args.certificate], prove, lambda _: None, "dimsolve: "):
        return common.INVALID
    if not project.imports:
        raise InputError(f"Lean can check no line of {args.certificate}")
    project.save(args.output)
    theorems = "1 theorem" if len(project.imports) == 1 else f"{len(project.imports)} theorems"
    print(f"wrote {args.output}, with {theorems} in Result.lean; to prove that, run `lake build` there")
    if project.seconds > _LONG:
        warnings.warn(
            f"Lean's kernel will need very roughly {_in_words(project.seconds)} for this, and may run out of memory. "
            "`dimsolve verify --lean` runs the same checker compiled, hundreds of times as fast",
            stacklevel=1,
        )
    if toolchain.find_lake() is None:
        warnings.warn(f"there is no `lake` on the PATH. {toolchain.how_to_install()}", stacklevel=1)
    return common.DONE


def _in_words(seconds: float) -> str:
    """Write a time of some minutes or more."""
    minutes, hours = seconds / 60, seconds / 3600
    if hours >= 48:
        return f"{hours / 24:,.0f} days"
    return f"{hours:.0f} hours" if hours >= 2 else f"{minutes:.0f} minutes"
