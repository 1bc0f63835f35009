"""`Proof.lean`: a proof in the core format, and the theorems in which Lean's kernel runs the verified checker on it."""

from collections.abc import Iterator

from dimsolve.support.limits import Timer
from dimsolve.theorems.class_source import (
    cell_term,
    cell_type,
    game_term,
    is_spelt,
    model_arguments,
    numeral_base,
    numerals,
)
from dimsolve.theorems.core import Lookup
from dimsolve.theorems.elaboration import Proof
from dimsolve.theorems.kernel_time import long_claims
from dimsolve.theorems.numbering import Numbering
from dimsolve.theorems.statement import Statement
from dimsolve.theorems.terms import Definitions

_CELLS = 20_000  # that one theorem compares with the table
_KERNEL = "(by decide +kernel)"


def proof_source(statement: Statement, proof: Proof, timer: Timer) -> Iterator[str]:
    """Yield the lines, which end in the theorems `lower` and, if there is a strategy, `upper`."""
    table, definitions, column = statement.table, Definitions(timer), Numbering(statement).column
    cells, instances = range(len(table.cells)), table.limits.each(range(table.width))
    definitions.define("columns", Lookup([column(x).get(cell, 0) for cell in cells] for x in instances))
    definitions.define("trees", proof.trees)
    if proof.strategy:
        definitions.define("strategy", proof.strategy)
    yield from definitions.lines
    yield from _setting(statement)
    yield from _lower(statement, len(proof.trees.trees))
    if proof.strategy:
        yield from _upper(statement, len(proof.strategy.claims), long_claims(proof))


def _setting(statement: Statement) -> Iterator[str]:
    """Yield the lines which show that the columns are those of the class, and end in the game's `setting`."""
    size, width = statement.codes.shape
    yield f"noncomputable def table : Table {size} {width} := .ofColumns columns {_KERNEL}"
    cells = ", ".join(cell_term(cell, statement) for cell in statement.cells)
    yield f"def palette : Array ({cell_type(statement)}) := #[{cells}]"
    if is_spelt(statement):
        yield from numerals(statement)
    block = max(1, _CELLS // width)
    blocks = -(-size // block)
    written = f"palette cells {numeral_base(statement)} numerals {block}"
    yield from _one_by_one("block", f"table.hasRows {written}", blocks)
    coded = f"Coded.ofRows table {written} {blocks} {_KERNEL} block{blocks}"
    yield f"noncomputable def coded : Coded H := ({coded}){f'.spelt rows {_KERNEL}' if is_spelt(statement) else ''}"
    yield f"abbrev game := {game_term(statement)}"
    yield "noncomputable def setting : Setting game.round :="
    yield f"  {statement.model}.setting coded{model_arguments(statement)}"


def _lower(statement: Statement, count: int) -> Iterator[str]:
    is_infinite = statement.lower is None
    yield from _one_by_one("tree", f"trees.isValid table {str(is_infinite).lower()}", count)
    claim, rule = ("IsInfinite", "isInfinite") if is_infinite else (f"AtLeast {statement.lower}", "atLeast")
    yield f"theorem lower : game.{claim} := Trees.{rule} (setting := setting) (trees := trees) {_KERNEL} tree{count}"


def _upper(statement: Statement, count: int, long: set[int]) -> Iterator[str]:
    size, width = statement.codes.shape
    yield f"noncomputable abbrev board := strategy.board {size} {width} (strategy.round game setting)"
    proofs = {}
    for i in sorted(long):
        yield from _one_by_one(f"claim{i}At", f"strategy.answersAt board {i}", width)
        proofs[i] = f"(strategy.isValid_of_answers _ claim{i}At{width} {_KERNEL})"
    yield from _one_by_one("claim", "strategy.isValid table board", count, proofs)
    yield f"theorem upper : game.AtMost {statement.claim.upper} :="
    yield f"  Strategy.atMost (setting := setting) (strategy := strategy) (fun _ _ => rfl) {_KERNEL} claim{count}"


def _one_by_one(name: str, test: str, count: int, proofs: dict[int, str] | None = None) -> Iterator[str]:
    """Yield a theorem for each number up to `count`, that the test passes on all below it.

    The kernel frees its memory only between theorems. It runs the test on each number that has no other proof.
    """
    yield f"theorem {name}0 : allBelow ({test}) 0 = true := rfl"
    for i in range(count):
        proof = (proofs or {}).get(i, _KERNEL)
        yield f"theorem {name}{i + 1} : allBelow ({test}) {i + 1} = true := allBelow_next {name}{i} {i + 1} rfl {proof}"
