"""A finite hypothesis class: a table of hypotheses by instances."""

import copy
import os
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Set
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np

from dimsolve.classes.axes import as_axis, as_members, distinct
from dimsolve.classes.building import (
    number_indicator,
    number_sets,
    number_sparse,
    number_words,
    used_only,
)
from dimsolve.classes.coerce import aligned, frame_cells, names_in, refuse_graph, refuse_indicator
from dimsolve.classes.doubts import label_doubts, refuse_doubts
from dimsolve.classes.given_by_rule import GivenByRule
from dimsolve.classes.io.cells import parse_name
from dimsolve.classes.io.layout import Layout
from dimsolve.classes.records import as_triples, number_records
from dimsolve.classes.table import (
    MAX_INSTANCES,
    Codes,
    Each,
    Numbered,
    Table,
    build_table,
    check_size,
    first_cell,
    in_order,
    is_mark,
    is_missing,
    listed,
    number_array,
    number_rows,
    plain_values,
)
from dimsolve.classes.views import COLUMNS, ROWS, View, dataframe
from dimsolve.support.errors import InputError, whole_number
from dimsolve.support.limits import Budget
from dimsolve.support.output import PathLike
from dimsolve.support.sharing import Shared

Family = tuple[frozenset[Hashable], ...]

_MEANT = "list them, as in HypothesisClass(rows, labels=[...])"


def as_family(family: Iterable[Iterable[Hashable]]) -> Family:
    """Check the sets that may be revealed, and drop repeats."""
    sets, seen = [], set[Hashable]()
    refuse_indicator(given := listed(family, "the family"), "the family", "labels")
    for i, labels in enumerate(given):
        try:
            sets.append(frozenset(plain_values(listed(labels, f"set {i} of the family"))))
        except TypeError:
            raise InputError(f"set {i} of the family holds a value that is not hashable: {labels!r}") from None
        if not sets[-1] or any(map(is_missing, sets[-1] - seen)):
            raise InputError(f"set {i} of the family is empty, or holds an empty label or NaN")
        seen |= sets[-1]
    if not sets:
        raise InputError("the family has no sets")
    return tuple(dict.fromkeys(sets))


def is_graph(graph: object) -> bool:
    """NetworkX's view of the edges is a mapping too, but to their attributes; unlike a graph, it is also a set."""
    return hasattr(graph, "adj") or (isinstance(graph, Mapping) and not isinstance(graph, Set))


class HypothesisClass(Shared):
    """A class whose cell `rows[h][x]` holds the labels that hypothesis h allows at instance x.

    A `set` or `frozenset` holds several labels; any other hashable value, a tuple included, is one label.
    `rows` may be nested lists, a NumPy array, a sparse matrix, a DataFrame, or a dict of name to row. `instances` and
    `names` default to 0, 1, 2, ...; `labels` may name labels that no hypothesis uses; `family` is the default for
    SLdim and MSdim, and its labels join the class's. A cell equal to the mark `undefined` holds no label, which makes
    the class partial: the adversary cannot ask x of a target that is undefined there.

    Text that may be meant as a set or a gap, and a DataFrame that may be laid out otherwise, are refused, unless
    `labels` is given.

    >>> H = HypothesisClass({"a": [{1, 2}], "b": [{0, 2}], "c": [{0, 1}]}, instances=["x"])
    >>> sorted(H.allowed("b", "x"))
    [0, 2]
    """

    _labels_are_listed = True  # or else a tuple may be meant as a set, and a label of the family may be misspelt

    def __init__(
        self,
        rows: Any,
        *,
        instances: Iterable[Hashable] | None = None,
        names: Iterable[Hashable] | None = None,
        labels: Iterable[Hashable] | None = None,
        family: Iterable[Iterable[Hashable]] | None = None,
        undefined: Hashable = None,
    ) -> None:
        undefined = frozenset(undefined) if isinstance(undefined, set) else undefined
        if undefined.__hash__ is None:
            raise InputError(f"`undefined` is one mark, such as '*', not {undefined!r:.60}")
        refuse_graph(rows)
        self._labels_are_listed, given = labels is not None, rows
        if hasattr(rows, "tocoo") and rows.ndim == 2:  # before Mapping, which one kind of sparse matrix is
            rows = number_sparse(rows)
        elif isinstance(rows, Mapping):
            names, rows = rows.keys() if names is None else names, rows.values()
        elif _is_frame(rows):
            names = getattr(rows, "index", None) if names is None else names
            instances, rows = rows.columns if instances is None else instances, frame_cells(rows)
        elif isinstance(rows, str | os.PathLike):
            raise InputError(f"{rows!r:.60} is not a table of cells; dimsolve.load reads a file")
        elif not isinstance(rows, np.ndarray) and hasattr(rows, "__array__"):  # a tensor's cells compare by identity
            rows = np.asarray(rows)
        given_names = None if names is None else distinct(names, "names")
        given_instances = None if instances is None else distinct(instances, "instances", MAX_INSTANCES)

        def place(h: int, x: int) -> str:
            row = f"hypothesis {given_names[h] if given_names and h < len(given_names) else h!r}"
            instance = given_instances[x] if given_instances and x < len(given_instances) else x
            return row if x < 0 else f"{row}, instance {instance!r}"

        each: Each = iter
        if isinstance(rows, Numbered):
            codes, values, each = rows
        elif isinstance(rows, np.ndarray) and rows.dtype.kind in "biufU" and rows.size:
            if rows.ndim != 2:
                raise InputError(f"an array of {rows.ndim} dimensions is no table; from_indicator reads [h, x, y]")
            check_size(*rows.shape)
            if isinstance(rows, np.ma.MaskedArray):
                codes, values = number_rows(rows.tolist(), place)  # masked cells become None
            else:
                codes, values = number_array(np.asarray(rows))
        else:
            codes, values = number_rows(rows, place, lambda found: aligned(found, given_instances))
        if not codes.size:
            raise InputError(f"the class has no {'instances' if len(codes) else 'hypotheses'}")
        self.names: Sequence[Hashable] = range(len(codes)) if given_names is None else given_names
        self.instances: Sequence[Hashable] = range(codes.shape[1]) if given_instances is None else given_instances
        if (len(self.names), len(self.instances)) != codes.shape:
            raise InputError(
                f"there are {len(self.names)} names and {len(self.instances)} instances, "
                f"but the table has {len(codes)} rows and {codes.shape[1]} columns"
            )
        if labels is not None:
            labels = distinct(as_axis(labels, "labels"), "labels")
            if any(map(is_missing, labels)):
                raise InputError("`labels` holds an empty label or NaN")
        self.table: Table = build_table(Numbered(codes, values, each), labels, place, undefined)
        self.family: Family | None = None
        if family is not None:
            self._take_family(family)
        if undefined is not None and any(label != frozenset() and is_mark(label, undefined) for label in self.labels):
            raise InputError(f"{undefined!r} marks the undefined cells, so it cannot be a label too")
        if labels is None and not isinstance(given, Numbered):
            self._refuse_doubts(given)

    def _refuse_doubts(self, given: Any) -> None:
        """Refuse a DataFrame that may be no table, and labels that may be meant otherwise."""
        # Numbers that are still text have come from a file.
        is_data = _is_frame(given) or any(isinstance(y, str) and isinstance(parse_name(y), Real) for y in self.labels)
        if _is_frame(given) and getattr(given.columns, "name", None) == "instance":  # as `to_dataframe` gives it
            is_data = False
        elif _is_frame(given):
            corner = str(getattr(getattr(given, "index", None), "name", None) or "")
            if doubt := Layout(self.table.codes, self.cell_sets, self.instances, self.names, corner).doubt_of_frame():
                raise InputError(
                    f"the DataFrame may be no table: {doubt}. Make names its index, and use from_records for records, "
                    "from_graph for edges, and frame.T for hypotheses in columns; if it is a table, give labels="
                )
        refuse_doubts(label_doubts(self.labels, (), is_data).values(), _MEANT)

    def _take_family(self, family: Iterable[Iterable[Hashable]]) -> None:
        self.family = as_family(family)
        self.table = copy.copy(self.table)
        self.table.labels += tuple(in_order(frozenset().union(*self.family).difference(self.labels)))

    @classmethod
    def _from_codes(cls, codes: Codes, cells: Sequence[Any], **options: Any) -> Self:
        """The class whose cell [h, x] is `cells[codes[h, x]]`; an empty set is undefined."""
        return cls(used_only(codes, cells), undefined=frozenset(), **options)

    @classmethod
    def from_bitstrings(cls, strings: Iterable[str], **options: Any) -> Self:
        """One string such as "0110" per hypothesis; character x is the label at instance x."""
        found = listed(strings, "hypotheses")
        for h, text in enumerate(found):
            if not isinstance(text, str) or text.count("0") + text.count("1") < len(text):
                raise InputError(f"hypothesis {h}: {text!r} is not a string of 0s and 1s")
        if len(set(map(len, found))) != 1 or not found[0]:  # the constructor names the cause
            return cls(map(list, found), **options)
        codes, digits = number_words(found)
        return cls(Numbered(codes, list(map(int, digits))), **options)

    @classmethod
    def from_masks(cls, masks: Iterable[int], width: int, **options: Any) -> Self:
        """One integer per hypothesis; bit x, the lowest first, is the label at instance x."""
        width = whole_number(width, "width", 1)
        found = [whole_number(mask, f"mask {h}") for h, mask in enumerate(listed(masks, "hypotheses"))]
        check_size(len(found), width)
        for h, mask in enumerate(found):
            if mask >> width:
                raise InputError(f"mask {h} ({mask}) does not fit in {width} bits")
        return cls.from_bitstrings((f"{mask:0{width}b}"[::-1] for mask in found), **options)

    @classmethod
    def from_sets(cls, sets: Iterable[Any], instances: Iterable[Hashable] | None = None, **options: Any) -> Self:
        """One set of instances per hypothesis (or a dict of name to set): label 1 inside it, and 0 outside."""
        refuse_graph(sets)
        if isinstance(sets, Mapping):
            options, sets = {"names": sets.keys(), **options}, sets.values()
        refuse_indicator(given := listed(sets, "hypotheses"), "the list of sets", "instances")
        found = [as_members(s, f"set {h}") for h, s in enumerate(given)]
        used = set().union(*found)
        domain = as_axis(used if instances is None else instances, "instances", MAX_INSTANCES)
        if stray := used.difference(domain):
            raise InputError(f"{in_order(stray)[0]!r} is in a set but not among the instances")
        return cls(number_sets(found, domain), instances=domain, **options)

    @classmethod
    def from_function(
        cls, f: Callable[[Any, Any], Any], hypotheses: Iterable[Hashable], instances: Iterable[Hashable], **options: Any
    ) -> Self:
        """The cell of hypothesis h at instance x is `f(h, x)`."""
        found, domain = as_axis(hypotheses, "hypotheses"), as_axis(instances, "instances", MAX_INSTANCES)
        check_size(len(found), len(domain))
        return cls(([f(h, x) for x in domain] for h in found), **{"names": found, "instances": domain, **options})

    @classmethod
    def from_graph(cls, graph: Any, *, closed: bool = False, **options: Any) -> Self:
        """The neighbourhoods of a NetworkX graph, or of a dict of vertex to neighbours; `closed` adds the vertex."""
        if not is_graph(graph):
            raise InputError(f"a graph is a NetworkX graph or a dict of vertex to neighbours, not {graph!r:.60}")
        neighbourhoods = {
            v: as_members(graph[v], f"the neighbours of {v!r}") | ({v} if closed else set()) for v in graph
        }
        vertices = [*neighbourhoods, *in_order(set().union(*neighbourhoods.values()).difference(neighbourhoods))]
        return cls.from_sets(neighbourhoods, vertices, **options)

    @classmethod
    def from_indicator(cls, array: Any, *, labels: Iterable[Hashable] | None = None, **options: Any) -> Self:
        """A Boolean array whose entry [h, x, y] says that h allows label y at x."""
        try:
            allows = np.asarray(array)
        except ValueError:
            raise InputError("ragged rows: an indicator must be an array [h, x, y] of 0s and 1s") from None
        if allows.ndim == 3:
            check_size(*allows.shape[:2])
        if allows.ndim != 3 or np.ma.is_masked(array) or not ((allows == 0) | (allows == 1)).all():
            raise InputError("an indicator must be an array [h, x, y] of 0s and 1s")
        ys = distinct(range(allows.shape[2]) if labels is None else labels, "labels")
        if len(ys) != allows.shape[2]:
            raise InputError(f"there are {len(ys)} labels, but the array has {allows.shape[2]}")
        return cls(number_indicator(allows, ys), labels=ys, **options)

    @classmethod
    def from_records(
        cls, records: Any, *, columns: Iterable[Hashable] | None = None, missing: Any = None, **options: Any
    ) -> Self:
        """(hypothesis, instance, label) triples, or a DataFrame of them; several for one cell make a set.

        `columns` names those three among the columns of a DataFrame, or among the keys or positions of each record.
        A cell without a record is an error, unless `missing` gives the label or set that it stands for.

        >>> rows = [{"item": "x", "rater": "f", "label": 0}, {"item": "x", "rater": "g", "label": 1}]
        >>> HypothesisClass.from_records(rows, columns=("rater", "item", "label")).names
        ('f', 'g')
        """
        table, axes = number_records(as_triples(records, columns), missing, "say what a gap means by missing=", options)
        H = cls(table, **options | axes)
        if not H._labels_are_listed:
            refuse_doubts(label_doubts(H.labels, (), _is_frame(records)).values(), "list them in labels=")
        return H

    @property
    def labels(self) -> tuple[Hashable, ...]:
        return self.table.labels

    @property
    def is_multi_label(self) -> bool:
        """Whether some cell holds several labels."""
        return any(len(cell) > 1 for cell in self.table.cells)

    @property
    def is_partial(self) -> bool:
        """Whether some cell is undefined."""
        return () in self.table.cells

    def _first_set(self) -> str:
        h, x = first_cell(np.array([len(cell) > 1 for cell in self.table.cells])[self.table.codes])
        return f"hypothesis {self.names[h]!r} has a set at instance {self.instances[x]!r}"

    @property
    def rows(self) -> list[list[Any]]:
        """The table as lists: frozensets in a multi-label class, and labels otherwise; undefined is an empty set."""
        as_sets = self.is_multi_label or any(isinstance(label, frozenset) for label in self.labels)
        cells = self.cell_sets if as_sets else [next(iter(cell), cell) for cell in self.cell_sets]
        return [[cells[code] for code in row] for row in self.table.codes.tolist()]

    @cached_property
    def cell_sets(self) -> list[frozenset[Hashable]]:
        return [frozenset(self.labels[y] for y in cell) for cell in self.table.cells]

    def allowed(self, name: Hashable, instance: Hashable) -> frozenset[Hashable]:
        """The labels that the named hypothesis allows at the instance."""
        return self.cell_sets[int(self.table.codes[self.row_of(name), self.column_of(instance)])]

    def restrict(
        self, version_space: Iterable[Hashable] | None = None, instances: Iterable[Hashable] | None = None
    ) -> "HypothesisClass":
        """The class of some hypotheses on some instances, each by name or by a Boolean mask; by default all.

        Their order, the labels and the family stay as they are.

        >>> H = HypothesisClass({"f": [0, 1, 2], "g": [3, 4, 5]}, instances=["x", "y", "z"])
        >>> H.restrict(["g"], instances=["z", "x"]).rows
        [[3, 5]]
        """
        rows = range(len(self)) if version_space is None else self._rows_of(version_space)
        if not rows:
            raise InputError("the class has no hypotheses: the version space is empty")
        if instances is None:
            return self._part(rows)
        if not (columns := sorted(set(map(self.column_of, names_in(instances, self.instances, "instance"))))):
            raise InputError("the class has no instances: none are kept")
        return self._part(rows, columns)

    def _part(self, rows: Sequence[int], columns: Sequence[int] | None = None) -> "HypothesisClass":
        kept = self.table.codes[rows] if columns is None else self.table.codes[np.ix_(rows, columns)]
        codes, cells, _ = used_only(kept, self.table.cells)
        smaller = object.__new__(HypothesisClass)
        smaller.names = tuple(self.names[h] for h in rows)
        smaller.instances = self.instances if columns is None else tuple(self.instances[x] for x in columns)
        smaller.table = Table(codes, cells, self.labels)
        smaller.family = self.family
        return smaller

    def transpose(self) -> "HypothesisClass":
        """The dual class: each instance becomes a hypothesis, and each hypothesis an instance.

        >>> HypothesisClass([[0, 1, 2]]).transpose().rows
        [[0], [1], [2]]
        """
        check_size(len(self.instances), len(self))
        dual = object.__new__(HypothesisClass)
        dual.names, dual.instances, dual.family = self.instances, self.names, self.family
        dual.table = Table(self.table.codes.T, self.table.cells, self.labels)
        return dual

    def with_family(self, family: Iterable[Iterable[Hashable]]) -> Self:
        """The same class with another family."""
        other = copy.copy(self)
        other._take_family(family)
        return other

    def save(self, path: PathLike) -> None:
        """Write the class as .json, .csv or .tsv, by the file's suffix."""
        from dimsolve.classes.io.files import save

        save(self, path)

    def to_dataframe(self) -> Any:
        """The whole table for pandas: of frozensets in a multi-label class, and with None where it is undefined."""
        return dataframe(self)

    def to_latex(self, *, max_rows: int = ROWS, max_columns: int = COLUMNS, latex_names: bool = False) -> str:
        """A `tabular` that needs no package. Past the limits, dots stand for the middle rows and columns.

        Names are text, unless `latex_names` says that they are LaTeX.
        """
        return View(self, max_rows, max_columns).latex(latex_names)

    def row_of(self, name: Hashable) -> int:
        return _look_up(self._rows, name, "hypothesis")

    def _rows_of(self, version_space: Iterable[Hashable]) -> list[int]:
        return sorted(set(map(self.row_of, names_in(version_space, self.names))))

    def column_of(self, instance: Hashable) -> int:
        return _look_up(self._columns, instance, "instance")

    @cached_property
    def _rows(self) -> dict[Hashable, int]:
        return {name: h for h, name in enumerate(self.names)}

    @cached_property
    def _columns(self) -> dict[Hashable, int]:
        return {instance: x for x, instance in enumerate(self.instances)}

    def __len__(self) -> int:
        return len(self.names)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, HypothesisClass)
            and (tuple(self.names), tuple(self.instances)) == (tuple(other.names), tuple(other.instances))
            and (self.labels, self.family, self.table.cells) == (other.labels, other.family, other.table.cells)
            and np.array_equal(self.table.codes, other.table.codes)
        )

    def __hash__(self) -> int:
        return hash((self.table.codes.shape, self.labels, self.table.cells))

    def __repr__(self) -> str:
        kind = "partial, " * self.is_partial + ("multi-label" if self.is_multi_label else "single-label")
        sizes = f"{len(self)} hypotheses, {len(self.instances)} instances, {len(self.labels)} labels"
        return f"<HypothesisClass, {kind}: {sizes}>"

    def __str__(self) -> str:
        return f"{self!r}\n{View(self).text()}"

    def _repr_html_(self) -> str:
        return View(self).html(repr(self)[1:-1])


AnyClass = HypothesisClass | GivenByRule


def _is_frame(given: object) -> bool:
    """Whether it is a DataFrame, without importing pandas."""
    return hasattr(given, "columns") and hasattr(given, "to_numpy")


def _look_up(positions: Mapping[Hashable, int], key: Hashable, noun: str) -> int:
    try:
        return positions[key]
    except (KeyError, TypeError):
        raise InputError(f"the class has no {noun} {key!r}") from None


def as_class(H: Any) -> HypothesisClass:
    """Take a class, or anything that the constructor takes."""
    if isinstance(H, HypothesisClass):
        return H
    if isinstance(H, GivenByRule):
        raise InputError("a RuleClass is not a table: give it to solve_dimension or SOA, or list it with to_table()")
    return HypothesisClass(H)


def as_table(H: Any, budget: Budget | None = None) -> HypothesisClass:
    """As `as_class`, but a class that is given by a rule is listed."""
    return H._whole_table(budget or Budget()) if isinstance(H, GivenByRule) else as_class(H)
