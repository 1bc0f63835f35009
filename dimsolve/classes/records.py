"""A table from (hypothesis, instance, label) records."""

from collections.abc import Hashable, Iterable, Mapping, Set
from typing import Any

from dimsolve.classes.coerce import as_axis, distinct, refuse_graph
from dimsolve.classes.layout import HYPOTHESIS, INSTANCE
from dimsolve.classes.numbering import as_cell, number_entries
from dimsolve.classes.table import MAX_CELLS, Numbered, in_order, is_missing, listed
from dimsolve.support.errors import InputError


def as_triples(records: Any, columns: Iterable[Hashable] | None) -> Any:
    """Return the hypothesis, instance and label of each record. `columns` picks them from records that hold more."""
    refuse_graph(records)
    is_frame = hasattr(records, "itertuples")
    if columns is None:
        if not is_frame:
            return records
        _check_titles(list(map(str, records.columns)))
        return records.itertuples(index=False)
    keys = distinct(columns, "columns")
    if len(keys) != 3:
        raise InputError(f"columns are those of the hypothesis, the instance and the label, not {keys!r:.200}")
    try:
        if is_frame:
            return records[list(keys)].itertuples(index=False)
        return [[record[key] for key in keys] for record in listed(records, "records", MAX_CELLS)]
    except (LookupError, TypeError) as error:
        raise InputError(f"the records do not have the columns {keys!r:.200}: {error}") from None


def _check_titles(titles: list[str]) -> None:
    """Refuse a DataFrame unless it has three columns, whose titles suggest no other order."""
    if len(titles) != 3 or any(map(INSTANCE.fullmatch, titles[::2])) or any(map(HYPOTHESIS.fullmatch, titles[1:])):
        raise InputError(f"say by columns= which of {titles!r:.200} are the hypothesis, the instance and the label")


def number_records(
    triples: Any,
    missing: Any,
    advice: str,
    names: Iterable[Hashable] | None = None,
    instances: Iterable[Hashable] | None = None,
) -> tuple[Numbered, tuple[Hashable, ...], tuple[Hashable, ...]]:
    """Return the table, its names and its instances. Unless they are given, those are in the order of the records.

    A cell that has no record is `missing`. If that is None, it is refused, with `advice` at the end of the message.
    """
    cells = _labels_by_cell(triples)
    row_of = _positions([h for h, _ in cells], names, "names")
    column_of = _positions([x for _, x in cells], instances, "instances")
    if missing is None and len(cells) < len(row_of) * len(column_of):
        h, x = next((h, x) for h in row_of for x in column_of if (h, x) not in cells)
        raise InputError(f"hypothesis {h!r} has no record at instance {x!r}; {advice}")
    code_of: dict[Hashable, int] = {}  # from 1, since 0 is the code of a missing cell
    codes = [code_of.setdefault(frozenset(labels), len(code_of) + 1) for labels in cells.values()]
    values = [as_cell(missing, lambda: "missing"), *code_of]
    rows = [row_of[h] for h, _ in cells]
    columns = [column_of[x] for _, x in cells]
    table = number_entries((len(row_of), len(column_of)), rows, columns, codes, values)
    return table, tuple(row_of), tuple(column_of)


def _labels_by_cell(triples: Any) -> dict[tuple[Hashable, Hashable], set[Hashable]]:
    cells: dict[tuple[Hashable, Hashable], set[Hashable]] = {}
    for i, record in enumerate(listed(triples, "records", MAX_CELLS)):
        try:
            if isinstance(record, Mapping | Set):
                raise TypeError("its parts have no order")
            h, x, y = listed(record, "a record", 3)
            cells.setdefault((h, x), set()).update(y if isinstance(y, set | frozenset) else [y])
        except (TypeError, ValueError):
            raise InputError(f"record {i} is not a hashable (hypothesis, instance, label): {record!r}") from None
        if is_missing(h) or is_missing(x):
            raise InputError(f"record {i} has an empty hypothesis or instance: {record!r}")
    return cells


def _positions(recorded: list[Hashable], given: Iterable[Hashable] | None, noun: str) -> dict[Hashable, int]:
    """Return the position of each name or instance, among those `given` or else among those of the records."""
    seen = dict.fromkeys(recorded)
    axis = distinct(as_axis(seen if given is None else given, noun), noun)
    position = {value: i for i, value in enumerate(axis)}
    if stray := seen.keys() - position.keys():
        raise InputError(f"{in_order(stray)[0]!r} is in a record but not among the {noun}")
    return position
