"""Certificates as JSON values, ways to damage them, and the verdict of both checkers."""

import copy
import json
from unittest.mock import patch

from dimsolve import InvalidCertificate, solve_dimension
from dimsolve.checker import checker
from dimsolve.checker.checker import Limits
from dimsolve.oracles.table import TableOracle
from dimsolve.proofs.checking import check_text
from dimsolve.proofs.python_strategy import PythonLister
from dimsolve.support.limits import Timer

MODELS = ["Ldim", "LDset", "LDknown", "LDunknown", "SLdim", "MSdim", "BLdim", "ListLdim"]
GAMMAS = ["0", "1/3", "5/12", "1/2", "2/3", "1"]
FACTORS = ["1", "4/3", "3/2", "2", "3", "4"]


def changes(key, old):
    if type(old) is int:
        return [old - 1, old + 1, None]
    if type(old) is bool:
        return [not old]
    return [0] if old is None else {"model": MODELS, "gamma": GAMMAS, "factor": FACTORS}.get(key, [])


def damaged(data):
    """Yield after each change: a number moved by one or nulled, an entry dropped, another model, gamma or fact."""

    def walk(item):
        for key in list(item) if isinstance(item, dict) else range(len(item)):
            old, whole = item[key], copy.copy(item)
            for new in changes(key, old):
                item[key] = new
                yield
            del item[key]
            yield
            item.clear()
            item.update(whole) if isinstance(item, dict) else item.extend(whole)
            if isinstance(old, dict | list):
                yield from walk(old)

    return walk(data)


def certificate(H, model, **options):
    """The JSON value of a file with both proofs."""
    return json.loads(b"".join(solve_dimension(H, model, **options).certificate(upper=True)._pieces(Timer())))


def spelt_out(H, model, **options):
    """The same without U6 and U10, so that even a small strategy lists states."""
    with (
        patch.object(TableOracle, "is_compiled", False),
        patch.object(PythonLister, "is_last", lambda *_: False),
        patch.object(PythonLister, "has_fixed_predictor", lambda *_: False),
    ):
        return certificate(H, model, **options)


def refusal(data):
    """Why the one-file checker refuses, or None. The checker behind `verify` must come to the same verdict."""
    verdicts, causes = [], []
    text = bytearray(json.dumps(data).encode())
    for check in (lambda: checker.check(data, Limits()), lambda: check_text(text, Limits(), Timer()).verdict):
        try:
            verdicts.append(check())
        except checker.InvalidCertificate as error:
            verdicts.append(None)
            causes.append(str(error))
    assert verdicts[0] == verdicts[1], (causes, data)
    return causes[0] if causes else None


def accepted(data):
    """The verdict of both checkers, or None."""
    return None if refusal(data) else checker.read_claim(data, Limits()).verdict


def after_round(board, rules, state, step):
    """The state after an entry of upper.states, less its parent; None if the strategy may not list it."""
    try:
        return board.after(state, board.step(*checker.read_step(step, "", rules, board)))
    except InvalidCertificate:
        return None
