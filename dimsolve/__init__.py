"""Exact, certified dimensions of online learning with several correct answers."""

import sys
from importlib import import_module
from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

# Started in a checkout, Python finds the source folder first; the compiled kernel is in the installed one.
__path__ = extend_path(__path__, __name__)

from dimsolve.classes import catalog, families
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.games.models.abstention import Abstain, MistakeCap
from dimsolve.games.models.apple_tasting import AppleTasting
from dimsolve.games.models.cost_matrix import Costs
from dimsolve.games.models.false_positive_cap import FalsePositiveCap
from dimsolve.games.models.fat_shattering import FatShattering
from dimsolve.games.models.model import Model
from dimsolve.games.models.regression import AbsoluteLoss, SquaredLoss
from dimsolve.quantities.result import Result
from dimsolve.quantities.solver import Solver, expected_mistakes, minimax_regret, solve_dimension, vc_dimension
from dimsolve.support.errors import InputError, LimitReached

if TYPE_CHECKING:
    from dimsolve.checker.checker import InvalidCertificate
    from dimsolve.classes.io.files import load
    from dimsolve.proofs.certificate import Certificate
    from dimsolve.quantities.argument import prove_adversary
    from dimsolve.quantities.draw import draw
    from dimsolve.quantities.export import encode
    from dimsolve.quantities.helly import helly_number
    from dimsolve.quantities.msdim_profile import msdim_profile
    from dimsolve.quantities.verification import verify
    from dimsolve.rules import RuleClass as RuleClass
    from dimsolve.workbench import find_core, hunt, profile, sweep

__version__ = "0.1.0"

# As with os.path, so that `from dimsolve.catalog import intervals` works.
sys.modules.update({f"{__name__}.catalog": catalog, f"{__name__}.families": families})

# RuleClass is left out, so that `import *` works without the extra that it needs.
__all__ = [
    "AbsoluteLoss",
    "Abstain",
    "AppleTasting",
    "Certificate",
    "Costs",
    "FalsePositiveCap",
    "FatShattering",
    "HypothesisClass",
    "InputError",
    "InvalidCertificate",
    "LimitReached",
    "MistakeCap",
    "Model",
    "Result",
    "Solver",
    "SquaredLoss",
    "catalog",
    "draw",
    "encode",
    "expected_mistakes",
    "families",
    "find_core",
    "helly_number",
    "hunt",
    "load",
    "minimax_regret",
    "msdim_profile",
    "profile",
    "prove_adversary",
    "solve_dimension",
    "sweep",
    "vc_dimension",
    "verify",
]

# Loaded on first use, so that a process that only solves starts quickly.
_LATE = {
    "Certificate": "proofs.certificate",
    "InvalidCertificate": "checker.checker",
    "RuleClass": "rules",
    "draw": "quantities.draw",
    "encode": "quantities.export",
    "find_core": "workbench",
    "helly_number": "quantities.helly",
    "hunt": "workbench",
    "load": "classes.io.files",
    "msdim_profile": "quantities.msdim_profile",
    "profile": "workbench",
    "prove_adversary": "quantities.argument",
    "sweep": "workbench",
    "verify": "quantities.verification",
}


def __getattr__(name: str) -> Any:
    if name in _LATE:
        return getattr(import_module(f"dimsolve.{_LATE[name]}"), name)
    raise AttributeError(f"module 'dimsolve' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
