"""A table from (hypothesis, instance, label) records."""

from collections.abc import Hashable, Iterable, Mapping, Set
from typing import Any

from dimsolve.classes.axes import as_axis, distinct
from dimsolve.classes.building import number_entries
from dimsolve.classes.coerce import refuse_graph
from dimsolve.classes.io.layout import HYPOTHESIS, INSTANCE
from dimsolve.classes.table import MAX_CELLS, Numbered, as_cell, in_order, is_missing, listed
from dimsolve.support.errors import InputError


def as_triples(records: Any, columns: Iterable[Hashable] | None) -> Any:
    refuse_graph(records)
    is_frame = hasattr(records, "itertuples")
    if columns is None:
        titles = list(map(str, records.columns)) if is_frame else []
        is_clear = len(titles) == 3 and not any(map(INSTANCE.fullmatch, titles[::2]))
        if is_frame and not (is_clear and not any(map(HYPOTHESIS.fullmatch, titles[1:]))):
            raise InputError(f"say by columns= which of {titles!r:.200} are the hypothesis, the instance and the label")
        return records.itertuples(index=False) if is_frame else records
    if len(keys := distinct(columns, "columns")) != 3:
        raise InputError(f"columns are those of the hypothesis, the instance and the label, not {keys!r:.200}")
    try:
        if is_frame:
            return records[list(keys)].itertuples(index=False)
        return [[record[key] for key in keys] for record in listed(records, "records", MAX_CELLS)]
    except (LookupError, TypeError) as error:
        raise InputError(f"the records do not have the columns {keys!r:.200}: {error}") from None


def number_records(triples: Any, missing: Any, advice: str, axes: Mapping[str, Any]) -> tuple[Numbered, dict[str, Any]]:
    """The table, and its "names" and "instances", which `axes` may give.

    `advice` ends the message about a cell that has no record.
    """
    cells: dict[tuple[Hashable, Hashable], set[Hashable]] = {}
    for i, record in enumerate(listed(triples, "records", MAX_CELLS)):
        try:
            h, x, y = [] if isinstance(record, Mapping | Set) else listed(record, "a record", 3)
            cells.setdefault((h, x), set()).update(y if isinstance(y, set | frozenset) else [y])
        except (TypeError, ValueError):
            raise InputError(f"record {i} is not a hashable (hypothesis, instance, label): {record!r}") from None
        if is_missing(h) or is_missing(x):
            raise InputError(f"record {i} has an empty hypothesis or instance: {record!r}")

    def axis(noun: str, side: int) -> tuple[tuple[Hashable, ...], list[int]]:
        seen, given = dict.fromkeys(key[side] for key in cells), axes.get(noun)
        found = distinct(as_axis(seen if given is None else given, noun), noun)
        position = {name: i for i, name in enumerate(found)}
        if stray := seen.keys() - position.keys():
            raise InputError(f"{in_order(stray)[0]!r} is in a record but not among the {noun}")
        return found, [position[key[side]] for key in cells]

    (names, rows), (instances, places) = axis("names", 0), axis("instances", 1)
    if missing is None and len(cells) < len(names) * len(instances):
        h, x = next((h, x) for h in names for x in instances if (h, x) not in cells)
        raise InputError(f"hypothesis {h!r} has no record at instance {x!r}; {advice}")
    numbers: dict[Hashable, int] = {}
    codes = [numbers.setdefault(frozenset(labels), len(numbers) + 1) for labels in cells.values()]
    values = [as_cell(missing, lambda: "missing"), *numbers]
    table = number_entries((len(names), len(instances)), rows, places, codes, values)
    return table, {"names": names, "instances": instances}
