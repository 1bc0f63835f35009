"""`verify`: check a certificate, and that it is about the class and the quantity that the user means."""

from pathlib import Path
from typing import Any

from dimsolve.checker import checker
from dimsolve.checker.checker import InvalidCertificate, Verdict
from dimsolve.proofs.certificate import Certificate
from dimsolve.proofs.checking import CheckedFile, Unsaved, checking
from dimsolve.proofs.verification import verified
from dimsolve.quantities.names import Named, Names, read_quantity
from dimsolve.quantities.quantity import Quantity
from dimsolve.support.output import PathLike


def verify(
    path: PathLike | Certificate,
    H: Any = None,
    *,
    model: Named | None = None,
    max_bytes: int = checker.MAX_BYTES,
    time_limit: float | None = None,
    progress: bool = False,
    lean: bool = False,
) -> Verdict:
    """Check a certificate or its file from the definitions alone. Return what it proves, or raise `InvalidCertificate`.

    The verdict's `game` says, with every parameter, which game its `lower` and `upper` bound. For a randomised game
    they are `Fraction`s, and `quantity` says which value they bound.

    H: the class that the file must be about: the same cells in the same order and, if H has a family, the same family.
        A wired tree needs its `RuleClass` here, and is checked by a SAT solver.
    model: what the file must be about, such as "VC", "Ldim(lies=1)" or "minimax_regret(LDknown, 3)". A parameter that
        is left out may have any value, and a bare model also stands for its randomised values. A `Model` of your own
        is run again, and must give the file's rules.
    max_bytes: the largest file to read, unpacked.
    time_limit: a check that it cuts short raises `LimitReached`.
    progress: show a line on a terminal.
    lean: check it also with the checker that is proved sound in Lean, which must be installed. The verdict then has
        `trusted`, which says what it rests on.

    >>> from dimsolve import solve_dimension
    >>> H = [[{1, 2}], [{0, 2}], [{0, 1}]]
    >>> print(verify(solve_dimension(H, "LDset").certificate(upper=True), H))
    LDset = 1 for the class in the file (hypotheses: 3, instances: 1); it is the class given
    """
    quantity = None if model is None else read_quantity(model)
    return verify_file(path, H, quantity, max_bytes, time_limit, progress, lean)[0]


def verify_file(
    path: PathLike | Unsaved,
    H: Any,
    quantity: Quantity | None,
    max_bytes: int,
    time_limit: float | None,
    progress: bool,
    lean: bool,
) -> tuple[Verdict, CheckedFile]:
    """Return the verdict, and the file as it was read."""
    with checking(time_limit, progress) as timer:
        if lean:
            from dimsolve.theorems import checking as by_lean

            path = by_lean.read_for_lean(path, max_bytes, timer)
        verdict, checked = verified(path, H, None if quantity is None else quantity.model, max_bytes, timer)
        difference = None if quantity is None else quantity.difference_from(verdict)
        if difference:
            raise InvalidCertificate(difference)
        return by_lean.confirmed(checked, verdict, timer) if lean else verdict, checked


def checker_files(verdict: Verdict | None = None) -> set[Path]:
    """Return the files that a referee needs to check a claim: the main checker, and that of the claim's quantity."""
    main = Path(checker.__file__)
    if verdict is None:
        return {main}
    entry = Names().listed(verdict.quantity) or Names().listed(verdict.model)
    return {main} if entry is None else {main, main.with_name(entry.checker_file)}
