"""The evidence that no class of a size meets a condition: a formula in DIMACS form, and its DRAT proof."""

import io
from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path

from dimsolve.encodings.solvers.dimacs import write_dimacs, write_proof
from dimsolve.encodings.unknown import Unknown
from dimsolve.quantities.class_formulas import Case
from dimsolve.support.limits import Timer, in_worker
from dimsolve.support.output import replacing
from dimsolve.workbench.cases import cases_of, formulas_for
from dimsolve.workbench.condition import Condition
from dimsolve.workbench.evaluate import Judge
from dimsolve.workbench.space import counted


def save_refutation(judge: Judge, folder: Path, timer: Timer) -> list[Path]:
    """Write a formula of every case, and its proof. It is solved anew, since the cubes' proofs would not add up."""
    from dimsolve.encodings.solvers.sat import refutation

    formulas = formulas_for(judge, timer)
    cases = cases_of(judge, formulas, timer)
    table = formulas.encode(cases, judge.space.label_symmetry, judge.solving.memory_limit, timer)
    formula = table.formula()
    proof = in_worker(lambda own: refutation(formula, own, simplify=True), timer)
    if proof is None:
        raise RuntimeError(f"a class with {judge.space} meets the condition after all; was the run log changed?")
    file = io.StringIO()
    write_dimacs(formula, _comments(judge, cases, table), file, timer)
    text = file.getvalue().encode()
    stem = "none-{}x{}x{}".format(*judge.space.sizes)
    # Another hunt's refutation at these sizes is kept.
    stems = chain([stem], (f"{stem}-{number}" for number in count(2)))
    paths = (folder / f"{name}.cnf" for name in stems)
    path = next(path for path in paths if not path.exists() or path.read_bytes() == text)
    with replacing(path) as scratch:
        scratch.write_bytes(text)
        write_proof(proof, path.with_suffix(".drat"))
    return [path, path.with_suffix(".drat")]


def _comments(judge: Judge, cases: list[Case], table: Unknown) -> Iterator[str]:
    assert isinstance(judge.condition, Condition)
    space = judge.space
    yield f"satisfiable exactly if a {space.kind} class with {space} has {judge.condition.normal_text}"
    if judge.horizon is not None:
        yield f"the horizon is {judge.horizon}"
    if judge.family is not None:
        yield f"the family is {sorted([y for y in range(space.labels) if y in shown] for shown in judge.family)}"
    yield table.legend()
    if table.circuit.lemmas:
        yield "the last clauses are lemmas: each rules out the parts of one class that was found to be below a bound"
    yield f"the known inequalities leave {counted(len(cases), 'case')}"
    for case in cases:
        yield " and ".join(f"{low} <= {name} <= {high}" for name, (low, high) in case.items())
