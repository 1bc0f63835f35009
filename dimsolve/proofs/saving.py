"""Writing a certificate's file, and never over a stronger one."""

import warnings
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from dimsolve.checker import checker
from dimsolve.classes.hypothesis_class import AnyClass, Family
from dimsolve.games.models.model import Model
from dimsolve.support.errors import InputError, LimitReached
from dimsolve.support.limits import Budget
from dimsolve.support.output import PathLike, free_name, replacing
from dimsolve.support.progress import with_budget

_PIECE = 1 << 20  # bytes between two polls


class Subject(NamedTuple):
    """What a certificate is about. A family replaces the class's own, and the model None stands for any."""

    H: AnyClass
    model: str | Model | None
    family: Family | None


def claims_more(one: checker.Verdict, other: checker.Verdict) -> bool:
    """Say whether either bound of one claim is tighter than the other's."""
    return one.lower > other.lower or (one.upper is not None and (other.upper is None or one.upper < other.upper))


class Savable(ABC):
    @property
    @abstractmethod
    def claim(self) -> checker.Verdict:
        """What `verify` returns if it accepts the file."""

    @abstractmethod
    def _subject(self) -> Subject: ...

    @abstractmethod
    def _pieces(self, budget: Budget) -> Iterable[bytes | bytearray]: ...

    def _text(self, budget: Budget) -> bytearray:
        return bytearray().join(checker.Limits(poll=budget.check).each(self._pieces(budget)))

    def save(self, path: PathLike, *, time_limit: float | None = None, progress: bool = False) -> None:
        """Write the file. It is gzipped if its name ends in .gz.

        If the path holds a proof of the same class and game with a tighter bound, that one stays, and this one
        is saved beside it, as NAME-1.json. If `time_limit` cuts saving short, nothing is written.
        """
        self._save(path, time_limit, progress)

    def _save(self, path: PathLike, time_limit: float | None = None, progress: bool = False) -> Path:
        """Save the file, and return the path that it went to."""
        with with_budget(time_limit, progress, f"the time limit cut saving short, so {path} is not written") as budget:
            if self._would_weaken(path, budget.part(budget.remaining / 2)):
                taken, path = path, free_name(path)
                warnings.warn(f"{taken} may prove more than this certificate, which goes to {path}", stacklevel=3)
            size = self._write(path, budget)
        warn_if_large(path, size)
        return Path(path)

    def _would_weaken(self, path: PathLike, budget: Budget) -> bool:
        if not Path(path).is_file() or (claim := self.claim).lower == claim.upper:
            return False
        # That module imports this one, since it takes a `Savable` in place of a file.
        from dimsolve.proofs.verification import claim_about, is_invalid

        try:
            earlier = claim_about(path, self._subject(), budget)
        except (checker.InvalidCertificate, InputError):
            return False
        except LimitReached:  # a file that there was no time to read may be the stronger
            return True
        is_stronger = earlier is not None and earlier.game == claim.game and claims_more(earlier, claim)
        return is_stronger and not is_invalid(path, budget)

    def _write(self, path: PathLike, budget: Budget) -> int:
        """Write the file, and return its size unpacked."""
        size, packer = 0, zlib.compressobj(6, wbits=31) if Path(path).suffix.lower() == ".gz" else None
        with replacing(path) as scratch, scratch.open("wb") as file:
            for piece in self._pieces(budget):
                for at in range(0, len(piece), _PIECE):
                    budget.check()
                    budget.report(f"saving the certificate: {(size + at) / 1e6:,.0f} MB")
                    file.write(packer.compress(piece[at : at + _PIECE]) if packer else piece[at : at + _PIECE])
                size += len(piece)
            file.write(packer.flush() if packer else b"")
        return size


def warn_if_large(path: PathLike, size: int) -> None:
    if size > checker.MAX_BYTES:
        warnings.warn(f"{path} holds {size:,} bytes, so checking it needs --max-bytes", stacklevel=4)
