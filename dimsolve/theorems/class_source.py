"""`Class.lean`: a certificate's class and rules, written so that a reader can compare them with their own."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from dimsolve.checker.checker import Cost, label_text, value_of
from dimsolve.theorems.statement import HAS_ONE_LABEL, STATED, Statement

_MOST_SPELT = 2000  # cells; Lean takes some milliseconds over each
_BLOCK = 500  # rows in one list


def cell_type(statement: Statement) -> str:
    return "Option Label" if HAS_ONE_LABEL[statement.model] else "List Label"


def cell_term(cell: list[int], statement: Statement) -> str:
    if HAS_ONE_LABEL[statement.model]:
        return f"some {cell[0]}" if cell else "none"
    return str(cell)


def model_arguments(statement: Statement) -> str:
    """Write what a model takes before the class."""
    if statement.model == STATED:
        return f" {statement.most_predictions} tables tableAt"
    if statement.terms.list_size:
        return f" {statement.terms.list_size}"
    return " family" if statement.family else ""


def game_term(statement: Statement) -> str:
    """Write the game, by the names that `class_source` defines."""
    terms = statement.terms
    model = (
        f"{_own_name(statement)} H" if statement.model == STATED else f"{statement.model}{model_arguments(statement)} H"
    )
    given = {
        "lies": terms.lies or None,
        "budget": terms.budget or None,
        "horizon": None if terms.horizon is None else f"some {terms.horizon}",
        "offset": terms.offsets and "offset",
    }
    fields = ", ".join(f"{field} := {value}" for field, value in given.items() if value is not None)
    return f"{{ {model} with {fields} }}" if fields else f"({model})"


def class_source(statement: Statement, data: dict[str, Any]) -> Iterator[str]:
    """Yield the lines. Users' names stand only in line comments, escaped so that they cannot end one."""
    table, names = statement.table, data["class"]
    labels = _texts(names["labels"]) if "labels" in names else list(map(label_text, statement.labels))
    yield from _legend("The labels", labels)
    yield f"abbrev Label := Fin {len(labels)}\n"
    if "instances" in names:
        yield from _legend("The instances, which are the columns", _texts(names["instances"]))
    hypotheses = _texts(names["names"]) if "names" in names else [f"row {h}" for h in range(table.size)]
    head = f"def H (h : Fin {table.size}) (x : Fin {table.width}) : {cell_type(statement)} :="
    if is_spelt(statement):
        terms = [cell_term(cell, statement) for cell in statement.cells]
        rows = (f"[{', '.join(terms[code] for code in row)}]" for row in statement.codes.tolist())
        yield from _listed(f"def rows : List (List ({cell_type(statement)}))", rows, hypotheses)
        yield f"{head} rows[h.val]![x.val]!\n"
    else:
        yield from numerals(statement, hypotheses)
        base = numeral_base(statement)
        yield f"{head} cells[numerals[h.val]! / {base} ^ ({table.width} - 1 - x.val) % {base}]!\n"
    if statement.family:
        yield from _listed("def family : List (List Label)", map(str, statement.family))
    if statement.terms.offsets:
        yield f"def offsets : List Nat := {list(statement.terms.offsets)}\n"
        yield f"def offset (h : Fin {table.size}) : Nat := offsets[h.val]!\n"
    if statement.model == STATED:
        yield from _rules(statement, data["rules"])


def _own_name(statement: Statement) -> str:
    return f"Own.«{statement.claim.verdict.model}»"


def _texts(values: Iterable[Any]) -> list[str]:
    return [label_text(value_of(value)) for value in values]


def _legend(title: str, names: Sequence[str]) -> Iterator[str]:
    """Say what each number stands for, unless that is the number itself."""
    if all(name == str(number) for number, name in enumerate(names)):
        return
    yield f"-- {title}:"
    yield from (f"--   {number} is {name}" for number, name in enumerate(names))


def _listed(head: str, items: Iterable[str], comments: Sequence[str] = ()) -> Iterator[str]:
    yield f"{head} := ["
    for i, item in enumerate(items):
        yield f"  {item},  -- {comments[i]}" if comments else f"  {item},"
    yield "]\n"


def is_spelt(statement: Statement) -> bool:
    """Say whether a class is small enough to be written cell by cell."""
    return statement.codes.size <= _MOST_SPELT


def numeral_base(statement: Statement) -> int:
    return 1 << 4 * _hex_digits(statement)


def _hex_digits(statement: Statement) -> int:
    return len(f"{len(statement.cells) - 1:x}")


def numerals(statement: Statement, names: Sequence[str] = ()) -> Iterator[str]:
    """Define `cells`, and `numerals`: for each row, a number whose digits are positions in `cells`."""
    cells = sorted(statement.cells, key=lambda cell: (not cell, cell))  # so that a lone label is its own digit
    digits = {tuple(cell): f"{number:0{_hex_digits(statement)}x}" for number, cell in enumerate(cells)}
    terms = (cell_term(cell, statement) for cell in cells)
    yield from _listed(
        f"def cells : List ({cell_type(statement)})", terms, [f"is written {d}" for d in digits.values()]
    )
    spelt = [digits[tuple(cell)] for cell in statement.cells]
    rows = [
        f"0x{'_'.join(spelt[code] for code in row.tolist())}" for row in statement.table.limits.each(statement.codes)
    ]
    starts = range(0, len(rows), _BLOCK)
    blocks = ["numerals"] if len(starts) == 1 else [f"numeralsFrom{first}" for first in starts]
    for block, first in zip(blocks, starts, strict=True):
        some = slice(first, first + _BLOCK)
        yield from _listed(f"def {block} : List Nat", rows[some], names[some])
    if len(blocks) > 1:
        yield f"def numerals := [{', '.join(blocks)}].flatten\n"


def _rules(statement: Statement, rules: dict[str, Any]) -> Iterator[str]:
    predictions = _texts(rules["predictions"])
    yield from _legend("The feedback", _texts(rules["feedbacks"]))
    yield ""
    for number, (local, table) in enumerate(zip(statement.stated_rules, statement.round_tables, strict=True)):
        yield f"def table{number} : RoundTable {len(statement.labels)} := ["
        for cell, by_prediction in table:
            yield f"  ({cell}, [  -- if the target has this cell"
            for p, outcomes in zip(local.offered, by_prediction, strict=True):
                listed = ", ".join(f"({feedback}, {_cost(cost)})" for feedback, cost in outcomes)
                yield f"    [{listed}],  -- and the learner predicts {predictions[p]}"
            yield "  ]),"
        yield "]\n"
    yield f"def tables := [{', '.join(f'table{number}' for number in statement.rules.values())}]\n"
    width = statement.table.width
    at = (
        f"(_ : Fin {width}) : Nat := 0"
        if len(statement.rules) == 1
        else f"(x : Fin {width}) : Nat := {statement.rules_at}[x.val]!"
    )
    yield f"def tableAt {at}\n"
    yield f"abbrev {_own_name(statement)} (H : Fin {statement.table.size} → Fin {width} → List Label) :="
    yield f"  Stated{model_arguments(statement)} H\n"


def _cost(cost: Cost) -> str:
    fields = ", ".join(f"{field} := {value}" for field, value in cost._asdict().items() if value)
    return f"{{ {fields} }}" if fields else "{}"
