"""Writing a certificate's file, and never over a stronger one."""

import warnings
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path

from dimsolve.checker import checker
from dimsolve.proofs.verification import Subject, claim_about, is_invalid
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import Timer
from dimsolve.support.output import PathLike, free_name, replacing

_PIECE = 1 << 20  # bytes between two polls


def save_proof(
    pieces: Callable[[Timer], Iterable[bytes | bytearray]],
    claim: checker.Verdict,
    subject: Subject,
    path: PathLike,
    timer: Timer,
) -> Path:
    """Write a certificate's text at a path, or beside it if that holds a stronger one. Return where it went."""
    if _would_weaken(path, claim, subject, timer.part(timer.remaining / 2)):
        taken, path = path, free_name(path)
        warnings.warn(f"{taken} may prove more than this certificate, which goes to {path}", stacklevel=4)
    warn_if_large(path, _write(pieces(timer), path, timer))
    return Path(path)


def claims_more(one: checker.Verdict, other: checker.Verdict) -> bool:
    """Say whether either bound of one claim is tighter than the other's."""
    return one.lower > other.lower or (one.upper is not None and (other.upper is None or one.upper < other.upper))


def _would_weaken(path: PathLike, claim: checker.Verdict, subject: Subject, timer: Timer) -> bool:
    if not Path(path).is_file() or claim.lower == claim.upper:
        return False
    try:
        earlier = claim_about(path, subject, timer)
    except (checker.InvalidCertificate, InputError):
        return False
    except LimitReached:  # a file that there was no time to read may be the stronger
        return True
    is_stronger = earlier is not None and earlier.game == claim.game and claims_more(earlier, claim)
    return is_stronger and not is_invalid(path, timer)


def _write(pieces: Iterable[bytes | bytearray], path: PathLike, timer: Timer) -> int:
    """Write a file, gzipped if its name says so, and return its size unpacked."""
    packer = zlib.compressobj(6, wbits=31) if Path(path).suffix.lower() == ".gz" else None
    size = 0
    with replacing(path) as scratch, scratch.open("wb") as file:
        for piece in pieces:
            for start in range(0, len(piece), _PIECE):
                timer.check()
                timer.report(f"saving the certificate: {size / 1e6:,.0f} MB")
                part = piece[start : start + _PIECE]
                file.write(packer.compress(part) if packer else part)
                size += len(part)
        if packer:
            file.write(packer.flush())
    return size


def warn_if_large(path: PathLike, size: int) -> None:
    if size > checker.MAX_BYTES:
        warnings.warn(f"{path} holds {size:,} bytes, so checking it needs --max-bytes", stacklevel=5)
