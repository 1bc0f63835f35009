"""The certificate of a wired tree. It holds no class and no code, so it is checked against the class at hand."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from dimsolve.checker.checker import WIRED_FORMAT, InvalidCertificate, Verdict, array, number, record
from dimsolve.classes.formats.json_values import sets_to_json, value_from_json
from dimsolve.classes.hypothesis_class import GivenByRule
from dimsolve.classes.io.json_file import family_from_json
from dimsolve.classes.tree_circuit import MAX_ROUNDS, TreeCircuit
from dimsolve.games.cost import MISTAKE
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.built_in import MODELS, find_model
from dimsolve.games.models.feedback import spell
from dimsolve.games.models.model import Model
from dimsolve.games.problem import Problem, make_problem
from dimsolve.proofs.claims import claim_of
from dimsolve.proofs.writing import dump
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Timer

VERSION = 1


def wired_claim(problem: Problem[GivenByRule], rounds: int) -> Verdict:
    """Return the claim of a wired tree, whose sizes count its leaves and its inner nodes."""
    leaves = 1 << rounds
    return replace(claim_of(problem, rounds), hypotheses=leaves, instances=leaves - 1, subtable=True, wired=True)


def wired_text(problem: Problem[GivenByRule], circuit: TreeCircuit, timer: Timer) -> Iterable[bytes]:
    """Return the text of a wired tree's file."""
    model = problem.model
    data = {
        "format": WIRED_FORMAT,
        "version": VERSION,
        "model": model.name,
        "list_size": model.list_size,
        "family": model.family and sets_to_json(model.family),
        "horizon": problem.horizon,
        "ranges": problem.H._ranges(),
        "answers": [sets_to_json(cells) for cells in circuit.cells],
        "gates": [["xor" if is_xor else "and", *operands] for is_xor, operands in circuit.gates],
        "instances": circuit.instances,
        "witness": circuit.witness,
    }
    return dump(data)


def check_wired(data: dict[str, Any], H: Any, model: str | Model | None, timer: Timer) -> Verdict:
    """Check a wired tree against the rule class that it is about."""
    if number(data.get("version"), "version", 1) > VERSION:
        raise InvalidCertificate(f"the file has a newer format than version {VERSION}; update dimsolve")
    required = "format version model ranges answers gates instances witness"
    record(data, "the file", required, "list_size family horizon comment")
    if H is None:
        raise InputError(
            "the file is a wired tree, which holds no class; give the RuleClass, as verify(path, H) or --class"
        )
    if not isinstance(H, GivenByRule) or data["ranges"] != json.loads(json.dumps(H._ranges())):
        raise InvalidCertificate("ranges: the file is about another class, which is given by a rule on other variables")
    name = data["model"]
    if model is None and type(name) is str and name not in MODELS:  # a name in a file is never looked up as code
        raise InputError(f"the file is about the model {name!r:.40}; give it as verify(path, H, model=...)")
    found = MODELS.get(str(name)) if model is None else find_model(model)
    if found is None or found.name != name:
        raise InvalidCertificate(f"model: the file is about {name!r:.40}, not {found.name if found else 'a model'}")
    try:
        family = family_from_json(data["family"]) if "family" in data else None
        problem = make_problem(H, found, family=family, list_size=data.get("list_size"), horizon=data.get("horizon"))
        circuit = _read_circuit(data, H, timer)
    except (InputError, RecursionError) as error:
        raise InvalidCertificate(str(error)) from None
    if problem.model.family and H.family and set(H.family) != set(problem.model.family):
        raise InvalidCertificate("family: the file is about another family")
    if problem.horizon is not None and len(circuit.instances) > problem.horizon:
        raise InvalidCertificate("the tree has more rounds than the horizon")
    _check_answers(circuit, problem.model, H, timer)
    if fault := H._fault(circuit, timer):
        answers = "".join("1" if answer else "0" for answer in fault.answers)
        raise InvalidCertificate(f"on the path of the answers {answers}, {fault.cause}")
    return replace(wired_claim(problem, len(circuit.instances)), compared=True)


def _read_circuit(data: dict[str, Any], H: GivenByRule, timer: Timer) -> TreeCircuit:
    instances = array(data["instances"], "instances")
    if len(instances) > MAX_ROUNDS:
        raise InvalidCertificate(f"instances: the limit is {MAX_ROUNDS:,} rounds")
    needs = [0, 0, *range(1, len(instances) + 1)]  # for each variable, the answers that must have been given

    def literals(item: Any, place: str, least: int, most: float) -> int:
        """Check an array of literals, and return the answers that they need."""
        timer.check()
        found = [number(v, place, 1 - len(needs), len(needs)) for v in array(item, place, least, most)]
        if 0 in found:
            raise InvalidCertificate(f"{place}: 0 is no literal")
        return max(needs[abs(literal)] for literal in found)

    for i, gate in enumerate(array(data["gates"], "gates", 0)):
        place = f"gates[{i}]"
        if array(gate, place)[0] not in ("and", "xor"):
            raise InvalidCertificate(f'{place} must start with "and" or "xor"')
        needs.append(literals(gate[1:], f"the operands of {place}", 2, 2 if gate[0] == "xor" else len(gate)))
    h_bits, x_bits = (sum(max(1, (high - low).bit_length()) for low, high in side) for side in H._ranges().values())
    literals(data["witness"], "witness", h_bits, h_bits)
    for t, bits in enumerate(instances):
        if literals(bits, f"instances[{t}]", x_bits, x_bits) > t:
            raise InvalidCertificate(f"instances[{t}] depends on an answer that has not been given yet")
    cells = [
        frozenset(frozenset(map(value_from_json, array(cell, "a cell of answers"))) for cell in array(side, "answers"))
        for side in array(data["answers"], "answers", 2, 2)
    ]
    return TreeCircuit(cells, [(gate[0] == "xor", gate[1:]) for gate in data["gates"]], instances, data["witness"])


def _check_answers(circuit: TreeCircuit, model: BoundModel, H: GivenByRule, timer: Timer) -> None:
    """Check that every prediction has an answer, and a feedback that all its cells can give truthfully as a mistake."""
    if model.varies:
        raise InvalidCertificate(f"model: a wired tree cannot be about {model.name}, whose rules differ by instance")
    if any(not cells <= set(H.cell_sets) for cells in circuit.cells):
        raise InvalidCertificate("answers: the file is about another class, which has other sets of labels")
    for p in model.predictions(model.labels):
        timer.check()
        mistakes = (
            [{told for told, fate in model.fates(cell, p).items() if fate == MISTAKE} for cell in cells]
            for cells in circuit.cells
        )
        if not any(set.intersection(*feedbacks) for feedbacks in mistakes):
            raise InvalidCertificate(f"answers: neither makes the prediction {spell(p)} a mistake")
