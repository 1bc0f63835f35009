"""Small changes to a certificate, one at a time."""

import copy

from dimsolve.certificates import checker

MODELS = ["Ldim", "LDset", "LDknown", "LDunknown", "SLdim", "MSdim", "BLdim", "ListLdim"]


def damaged(data):
    """Yield after each change: a number moved by one or nulled, an entry dropped, another model, another gamma."""

    def walk(item):
        for key in list(item) if isinstance(item, dict) else range(len(item)):
            old, whole = item[key], copy.copy(item)
            changes = {"model": MODELS, "gamma": ["0", "1/3", "5/12", "1/2", "2/3", "1"]}.get(key, [])
            for new in [old - 1, old + 1, None] if type(old) is int else [0] if old is None else changes:
                item[key] = new
                yield
            del item[key]
            yield
            item.clear()
            item.update(whole) if isinstance(item, dict) else item.extend(whole)
            if isinstance(old, dict | list):
                yield from walk(old)

    return walk(data)


def accepted(data):
    try:
        return checker.check(data)
    except checker.InvalidCertificate:
        return None
