"""A sweep's claim: its outcome at each point, in words, and in the folder of proofs."""

import ast
from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from dimsolve.checker import claim_checker
from dimsolve.checker.claim_checker import FAILS, OPEN, Refused, Rough, Span, Undefined, Unknown
from dimsolve.support.fractions import in_full
from dimsolve.workbench.cell import point_text
from dimsolve.workbench.computed import Computing, Expression, SolvedLine, Written, parameter_value
from dimsolve.workbench.condition import SIZES
from dimsolve.workbench.proof_folder import ProofFolder

_SHORT_DIGITS = 9  # a float with no more digits, such as 0.1 or 3.0, is taken for the decimal that it prints as
_FLOAT_ERROR = Fraction(1, 10**12)  # allowed for in any other: of its size, or of 1 if that is more


@dataclass(frozen=True, repr=False)
class SweepClaim:
    """What a sweep found of its claim. As a truth value, it says whether the claim holds at every point.

    `counterexamples` has the points at which it fails, in the order of the grid, and `open` those that a limit or an
    error left open. In a sweep with certificates, `proved` says whether the folder's proofs settle the claim.
    """

    text: str
    counterexamples: tuple[Mapping[str, Any], ...]
    open: tuple[Mapping[str, Any], ...]
    proved: bool | None
    _summary: str

    @property
    def holds(self) -> bool | None:
        """True if it holds on the whole grid, False if it has a counterexample, and otherwise None."""
        if self.counterexamples:
            return False
        return None if self.open else True

    def __bool__(self) -> bool:
        return bool(self.holds)

    def __str__(self) -> str:
        return self._summary

    def __repr__(self) -> str:
        return f"<SweepClaim: {self}>"


def judge(
    computing: Computing, lines: Sequence[SolvedLine], of_the_class: list[str], folder: ProofFolder | None
) -> SweepClaim | None:
    """Test the claim, if there is one, on every line, and write it into the folder."""
    claim = computing.claim
    if claim is None:
        return None
    outcomes = [_outcome(claim, _allowing_for_floats(claim, computing, line)) for line in lines]
    failing = [line for line, outcome in zip(lines, outcomes, strict=True) if outcome == FAILS]
    unsettled = [line for line, outcome in zip(lines, outcomes, strict=True) if outcome == OPEN]
    if failing:
        verdict = f"is false. It fails at {_where(failing, lines, claim, computing)}."
        if OPEN in outcomes[: outcomes.index(FAILS)]:
            verdict += f" It is open at an earlier point, {point_text(unsettled[0].point)}."
    elif unsettled:
        verdict = f"is not settled. It is open at {_where(unsettled, lines, claim, computing)}."
        if _outcome(claim, computing.lookup(claim, unsettled[0])) != OPEN:
            verdict += " A column's float is too rough to decide it there; let its function return a Fraction."
    else:
        verdict = f"holds at all {len(lines):,} points." if len(lines) > 1 else "holds at the one point."
    proved = None
    if folder is not None:
        stated = []
        for line in lines:
            arguments = {name: line.point[name] for name in of_the_class}
            text = ast.unparse(_for_a_referee(claim.tree, claim, computing, line, arguments, folder))
            stated.append((arguments, text, line.measured.get("labels", 0)))
        proved = folder.write_claim(of_the_class, stated)
    counterexamples, open_points = (tuple(line.point for line in some) for some in (failing, unsettled))
    return SweepClaim(claim.text, counterexamples, open_points, proved, f"The claim {claim.text} {verdict}")


def _outcome(claim: Written, lookup: claim_checker.Lookup) -> str:
    try:
        return claim_checker.outcome_of(claim.tree, lookup)
    except Refused:  # a number that is too large to compute
        return OPEN


def _allowing_for_floats(written: Written, computing: Computing, line: SolvedLine) -> claim_checker.Lookup:
    """Return the bounds of each name at one point, with room for the rounding in a float that a function returned.

    Python's 1 / 3 is below a third, and that must not be a counterexample.
    """

    def lookup(node: ast.expr) -> Span:
        column = computing.columns.get(written.word_for(node))
        if isinstance(column, Expression):
            return claim_checker.span_of(column.tree, _allowing_for_floats(column, computing, line))
        span = computing.lookup(written, line)(node)
        return _around(float(span.lower)) if isinstance(span.lower, Rough) else span

    return lookup


def _around(number: float) -> Span:
    """Return bounds on the number that a float stands for."""
    short = f"{number:.{_SHORT_DIGITS}g}"
    if float(short) == number:
        return Span(Fraction(short), Fraction(short))
    middle = Fraction(number)
    error = _FLOAT_ERROR * Fraction(max(abs(number), 1.0))
    return Span(middle - error, middle + error)


def _where(some: Sequence[SolvedLine], lines: Sequence[SolvedLine], claim: Written, computing: Computing) -> str:
    """Count some of the lines, and describe the first by the values that the claim names."""
    first = some[0]
    values = []
    for word in claim.columns_and_words:
        if word in first.cells:
            cell = first.cells[word]
            values.append(f"{word} {'is' if cell.value is None else '='} {cell}")
        elif word in first.measured and word not in first.point:
            values.append(f"{word} = {first.measured[word]}")
    values += _troubles(claim, computing.lookup(claim, first))
    found = f"{len(some):,} of {len(lines):,} points, first at {point_text(first.point)}"
    return f"{found}, where {' and '.join(values)}" if values else found


def _troubles(claim: Written, lookup: claim_checker.Lookup) -> list[str]:
    """Name the sides of the claim's comparisons that are undefined, or too large to compute."""
    comparisons = [node for node in ast.walk(claim.tree) if isinstance(node, ast.Compare)]
    sides = [side for node in comparisons for side in (node.left, *node.comparators) if side not in claim.named]
    troubles = []
    for side in sides:
        try:
            claim_checker.span_of(side, lookup)
        except Undefined:
            troubles.append(f"{ast.unparse(side)} is undefined")
        except Refused as refusal:
            troubles.append(str(refusal))
        except Unknown:
            continue
    return troubles


def _for_a_referee(
    node: Any, written: Written, computing: Computing, line: SolvedLine, kept: Collection[str], folder: ProofFolder
) -> Any:
    """Return a part of a claim at one point, so that it names only what the folder's table has.

    Those are the games, the sizes, and the parameters of the class, which are `kept`.
    """
    if isinstance(node, list):
        return [_for_a_referee(part, written, computing, line, kept, folder) for part in node]
    if not isinstance(node, ast.expr):
        return node
    if node not in written.named:
        rewritten = copy(node)
        for field, part in ast.iter_fields(node):
            setattr(rewritten, field, _for_a_referee(part, written, computing, line, kept, folder))
        return rewritten
    word = written.word_for(node)
    given = computing.given_at(line)
    column = computing.columns.get(word)
    if isinstance(column, Expression):
        return _for_a_referee(column.tree, column, computing, line, kept, folder)
    if word in given and word not in kept:
        return ast.parse(in_full(parameter_value(word, given[word])), mode="eval").body
    if word in kept or word in SIZES:
        return ast.Name(word)
    game = folder.game_of(line.files[word]) or f"{word}, which has no proof"
    return ast.Name(game if game.isidentifier() and game not in kept else f"[{game}]")
