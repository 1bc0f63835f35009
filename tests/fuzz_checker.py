"""Coverage-guided fuzzing of the compiled checker against the one-file checker. CONTRIBUTING.md says how to run it."""

import json
import sys
from pathlib import Path
from random import Random

import atheris
from damage import certificate, spelt_out
from mutations import mutated
from own_models import KINDS, random_question

from dimsolve import InvalidCertificate, LimitReached, catalog
from dimsolve.checker import checker
from dimsolve.proofs import fast_checker
from dimsolve.proofs.checking import check_text
from dimsolve.support.limits import Timer


def seeds():
    yield from (json.loads(path.read_text()) for path in Path(__file__).parent.glob("data/certificate_*.json"))
    yield certificate(catalog.co_singleton_constants(7), "SLdim")
    yield certificate(catalog.random_binary(40, 70, 0.1), "Ldim")
    yield certificate(catalog.random_multilabel(70, 4, 4, 2), "LDunknown")
    for model in ("LDset", "LDknown", "LDunknown"):
        yield spelt_out(catalog.random_multilabel(14, 4, 3, 2), model)
    for H in (catalog.intervals(12), catalog.subsets(7, 2)):
        yield spelt_out(H, "Ldim")
    for H, model, options, _, _ in (random_question(kind, seed) for kind in KINDS for seed in range(25)):
        yield spelt_out(H, model, **options)


def verdict(check):
    timer = Timer(0.5)
    try:
        return check(checker.Limits(poll=timer.check), timer)
    except InvalidCertificate:
        return None


def compare(text):
    fast_checker.VECTOR_BITS = 256 * (len(text) % 3)
    try:
        fast = verdict(lambda limits, timer: check_text(bytearray(text), limits, timer).verdict)
        plain = verdict(lambda limits, _: checker.check(checker.parse(text, limits), limits))
    except LimitReached:
        return
    assert fast == plain


def mutate(text, most, seed):
    try:
        if seed % 2:
            return json.dumps(mutated(json.loads(text), Random(seed))[0], separators=(",", ":")).encode()[:most]
    except (ValueError, AttributeError, RecursionError):  # it is no certificate
        pass
    return atheris.Mutate(text, most)


if __name__ == "__main__":
    (corpus := Path(sys.argv[1])).mkdir(exist_ok=True)
    for i, data in enumerate(seeds()):
        (corpus / f"seed-{i}").write_text(json.dumps(data, separators=(",", ":")))
    atheris.Setup(sys.argv, compare, custom_mutator=mutate)
    atheris.Fuzz()
