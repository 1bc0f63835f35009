"""A finite hypothesis class: a table of hypotheses by instances, or else a rule that gives its cells."""

import copy
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from numbers import Real
from typing import Any, Self

import numpy as np

from dimsolve.classes.cell_text import parse_name
from dimsolve.classes.class_data import ClassData
from dimsolve.classes.coerce import (
    aligned,
    as_axis,
    as_members,
    chosen_names,
    distinct,
    frame_cells,
    is_frame,
    is_graph,
    refuse_graph,
    refuse_indicator,
)
from dimsolve.classes.doubts import label_doubts, refuse_doubts
from dimsolve.classes.layout import TableEvidence
from dimsolve.classes.numbering import (
    drop_unused,
    number_array,
    number_indicator,
    number_rows,
    number_sets,
    number_sparse,
    number_words,
)
from dimsolve.classes.records import as_triples, number_records
from dimsolve.classes.table import (
    MAX_INSTANCES,
    CellNamer,
    Codes,
    Numbered,
    Table,
    build_table,
    check_size,
    first_cell,
    in_order,
    is_mark,
    is_missing,
    listed,
    plain_values,
)
from dimsolve.classes.tree_circuit import Fault, TreeCircuit
from dimsolve.classes.views import COLUMNS, ROWS, View, dataframe
from dimsolve.support.errors import InputError, whole_number
from dimsolve.support.limits import Timer
from dimsolve.support.output import PathLike
from dimsolve.support.sharing import Shared

Family = tuple[frozenset[Hashable], ...]


def as_family(family: Iterable[Iterable[Hashable]]) -> Family:
    """Check the sets that may be revealed, and drop repeats."""
    given = listed(family, "the family")
    refuse_indicator(given, "the family", "labels")
    sets = []
    checked: set[Hashable] = set()
    for i, members in enumerate(given):
        try:
            labels = frozenset(plain_values(listed(members, f"set {i} of the family")))
        except TypeError:
            raise InputError(f"set {i} of the family holds a value that is not hashable: {members!r}") from None
        if not labels or any(map(is_missing, labels - checked)):
            raise InputError(f"set {i} of the family is empty, or holds an empty label or NaN")
        checked |= labels
        sets.append(labels)
    if not sets:
        raise InputError("the family has no sets")
    return tuple(dict.fromkeys(sets))


class HypothesisClass(ClassData, Shared):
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
        if isinstance(undefined, set):
            undefined = frozenset(undefined)
        if undefined.__hash__ is None:
            raise InputError(f"`undefined` is one mark, such as '*', not {undefined!r:.60}")
        cells, own_names, own_instances = _cells_and_axes(rows)
        names = own_names if names is None else names
        instances = own_instances if instances is None else instances
        if names is not None:
            names = distinct(names, "names")
        if instances is not None:
            instances = distinct(instances, "instances", MAX_INSTANCES)

        place = partial(_place, names or (), instances or ())
        numbered = _number_cells(cells, place, instances)
        height, width = numbered.codes.shape
        if not height or not width:
            raise InputError(f"the class has no {'instances' if height else 'hypotheses'}")
        self.names = range(height) if names is None else names
        self.instances = range(width) if instances is None else instances
        if (len(self.names), len(self.instances)) != (height, width):
            raise InputError(
                f"there are {len(self.names)} names and {len(self.instances)} instances, "
                f"but the table has {height} rows and {width} columns"
            )

        self._labels_are_listed = labels is not None
        if labels is not None:
            labels = distinct(as_axis(labels, "labels"), "labels")
            if any(map(is_missing, labels)):
                raise InputError("`labels` holds an empty label or NaN")
        self.table = build_table(numbered, labels, place, undefined)
        self.family = None
        if family is not None:
            self._take_family(family)
        if undefined is not None and any(label != frozenset() and is_mark(label, undefined) for label in self.labels):
            raise InputError(f"{undefined!r} marks the undefined cells, so it cannot be a label too")
        if labels is None and not isinstance(rows, Numbered):
            self._refuse_doubts(rows)

    def _refuse_doubts(self, given: Any) -> None:
        """Refuse a DataFrame that may be no table, and labels that may be meant otherwise."""
        if not is_frame(given):
            # Numbers that are still text have come from a file.
            is_data = any(isinstance(y, str) and isinstance(parse_name(y), Real) for y in self.labels)
        elif getattr(given.columns, "name", None) == "instance":  # as `to_dataframe` gives it
            is_data = False
        else:
            is_data = True
            corner = str(getattr(getattr(given, "index", None), "name", None) or "")
            evidence = TableEvidence(self.table.codes, self.cell_sets, self.instances, self.names, corner)
            if doubt := evidence.doubt_of_frame():
                raise InputError(
                    f"the DataFrame may be no table: {doubt}. Make names its index, and use from_records for records, "
                    "from_graph for edges, and frame.T for hypotheses in columns; if it is a table, give labels="
                )
        doubts = label_doubts(self.labels, is_data=is_data)
        refuse_doubts(doubts.values(), "list them, as in HypothesisClass(rows, labels=[...])")

    def _take_family(self, family: Iterable[Iterable[Hashable]]) -> None:
        """Set the family, and add its labels to the class's."""
        self.family = as_family(family)
        self.table = copy.copy(self.table)
        self.table.labels += tuple(in_order(frozenset().union(*self.family).difference(self.labels)))

    @staticmethod
    def _from_checked(
        table: Table, names: Sequence[Hashable], instances: Sequence[Hashable], family: Family | None
    ) -> "HypothesisClass":
        """Return the class of parts that come from another class, and so need no check."""
        H = object.__new__(HypothesisClass)
        H.table = table
        H.names = names
        H.instances = instances
        H.family = family
        return H

    @classmethod
    def _from_codes(cls, codes: Codes, cells: Sequence[Any], **options: Any) -> Self:
        """Return the class whose cell [h, x] is `cells[codes[h, x]]`; an empty set is undefined."""
        return cls(drop_unused(codes, cells), undefined=frozenset(), **options)

    @classmethod
    def from_bitstrings(cls, strings: Iterable[str], **options: Any) -> Self:
        """Build a class from one string such as "0110" per hypothesis; character x is the label at instance x."""
        found = listed(strings, "hypotheses")
        for h, text in enumerate(found):
            if not isinstance(text, str) or text.count("0") + text.count("1") < len(text):
                raise InputError(f"hypothesis {h}: {text!r} is not a string of 0s and 1s")
        if len(set(map(len, found))) != 1 or not found[0]:  # the constructor names the cause
            return cls(map(list, found), **options)
        codes, digits, _ = number_words(found)
        return cls(Numbered(codes, list(map(int, digits))), **options)

    @classmethod
    def from_masks(cls, masks: Iterable[int], width: int, **options: Any) -> Self:
        """Build a class from one integer per hypothesis; bit x, the lowest first, is the label at instance x."""
        width = whole_number(width, "width", 1)
        found = [whole_number(mask, f"mask {h}") for h, mask in enumerate(listed(masks, "hypotheses"))]
        check_size(len(found), width)
        for h, mask in enumerate(found):
            if mask >> width:
                raise InputError(f"mask {h} ({mask}) does not fit in {width} bits")
        return cls.from_bitstrings((f"{mask:0{width}b}"[::-1] for mask in found), **options)

    @classmethod
    def from_sets(cls, sets: Iterable[Any], instances: Iterable[Hashable] | None = None, **options: Any) -> Self:
        """Build a class from one set of instances per hypothesis, or a dict of name to set: 1 inside, and 0 outside."""
        refuse_graph(sets)
        if isinstance(sets, Mapping):
            options.setdefault("names", sets.keys())
            sets = sets.values()
        given = listed(sets, "hypotheses")
        refuse_indicator(given, "the list of sets", "instances")
        found = [as_members(members, f"set {h}") for h, members in enumerate(given)]
        used = set().union(*found)
        # NaN pads sets of unequal sizes in an array, and each one would be an instance. None and "" can be meant.
        if gaps := [x for x in used - {None, ""} if is_missing(x)]:
            raise InputError(f"a set holds {gaps[0]}, which is a gap and no instance; leave the gaps out")
        domain = as_axis(used if instances is None else instances, "instances", MAX_INSTANCES)
        if stray := used.difference(domain):
            raise InputError(f"{in_order(stray)[0]!r} is in a set but not among the instances")
        return cls(number_sets(found, domain), instances=domain, **options)

    @classmethod
    def from_function(
        cls, f: Callable[[Any, Any], Any], hypotheses: Iterable[Hashable], instances: Iterable[Hashable], **options: Any
    ) -> Self:
        """Build the class whose cell of hypothesis h at instance x is `f(h, x)`."""
        names = as_axis(hypotheses, "hypotheses")
        domain = as_axis(instances, "instances", MAX_INSTANCES)
        check_size(len(names), len(domain))
        options.setdefault("names", names)
        return cls(([f(h, x) for x in domain] for h in names), instances=domain, **options)

    @classmethod
    def from_graph(cls, graph: Any, *, closed: bool = False, **options: Any) -> Self:
        """Build the class of the neighbourhoods in a NetworkX graph, or in a dict of vertex to neighbours.

        With `closed`, each vertex is in its own neighbourhood.
        """
        if not is_graph(graph):
            raise InputError(f"a graph is a NetworkX graph or a dict of vertex to neighbours, not {graph!r:.60}")
        neighbourhoods = {v: as_members(graph[v], f"the neighbours of {v!r}") for v in graph}
        if closed:
            for vertex, neighbours in neighbourhoods.items():
                neighbours.add(vertex)
        only_neighbours = set().union(*neighbourhoods.values()).difference(neighbourhoods)
        vertices = [*neighbourhoods, *in_order(only_neighbours)]
        return cls.from_sets(neighbourhoods, vertices, **options)

    @classmethod
    def from_indicator(cls, array: Any, *, labels: Iterable[Hashable] | None = None, **options: Any) -> Self:
        """Build a class from a Boolean array whose entry [h, x, y] says that h allows label y at x."""
        try:
            allows = np.asarray(array)
        except ValueError:
            raise InputError("ragged rows: an indicator must be an array [h, x, y] of 0s and 1s") from None
        if allows.ndim == 3:
            check_size(*allows.shape[:2])
        if allows.ndim != 3 or np.ma.is_masked(array) or not ((allows == 0) | (allows == 1)).all():
            raise InputError("an indicator must be an array [h, x, y] of 0s and 1s")
        labels = distinct(range(allows.shape[2]) if labels is None else labels, "labels")
        if len(labels) != allows.shape[2]:
            raise InputError(f"there are {len(labels)} labels, but the array has {allows.shape[2]}")
        return cls(number_indicator(allows, labels), labels=labels, **options)

    @classmethod
    def from_records(
        cls, records: Any, *, columns: Iterable[Hashable] | None = None, missing: Any = None, **options: Any
    ) -> Self:
        """Build a class from (hypothesis, instance, label) triples, or from a DataFrame of them.

        Several records for one cell make a set.
        `columns` names those three among the columns of a DataFrame, or among the keys or positions of each record.
        A cell without a record is an error, unless `missing` gives the label or set that it stands for.

        >>> rows = [{"item": "x", "rater": "f", "label": 0}, {"item": "x", "rater": "g", "label": 1}]
        >>> HypothesisClass.from_records(rows, columns=("rater", "item", "label")).names
        ('f', 'g')
        """
        table, names, instances = number_records(
            as_triples(records, columns),
            missing,
            "say what a gap means by missing=",
            options.pop("names", None),
            options.pop("instances", None),
        )
        H = cls(table, names=names, instances=instances, **options)
        if not H._labels_are_listed:
            refuse_doubts(label_doubts(H.labels, is_data=is_frame(records)).values(), "list them in labels=")
        return H

    def _first_set(self) -> str:
        """Say where the first cell with several labels is, for a message."""
        h, x = first_cell(np.array([len(cell) > 1 for cell in self.table.cells])[self.table.codes])
        return f"hypothesis {self.names[h]!r} has a set at instance {self.instances[x]!r}"

    @property
    def rows(self) -> list[list[Any]]:
        """The table as lists: frozensets in a multi-label class, and labels otherwise; undefined is an empty set."""
        as_sets = self.is_multi_label or any(isinstance(label, frozenset) for label in self.labels)
        cells = self.cell_sets if as_sets else [next(iter(cell), cell) for cell in self.cell_sets]
        return [[cells[code] for code in row] for row in self.table.codes.tolist()]

    def allowed(self, name: Hashable, instance: Hashable) -> frozenset[Hashable]:
        """Return the labels that the named hypothesis allows at the instance."""
        return self.cell_sets[int(self.table.codes[self.row_of(name), self.column_of(instance)])]

    def restrict(
        self, version_space: Iterable[Hashable] | None = None, instances: Iterable[Hashable] | None = None
    ) -> "HypothesisClass":
        """Return the class of some hypotheses on some instances, each by name or by a Boolean mask; by default all.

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
        columns = sorted(set(map(self.column_of, chosen_names(instances, self.instances, "instance"))))
        if not columns:
            raise InputError("the class has no instances: none are kept")
        return self._part(rows, columns)

    def _part(self, rows: Sequence[int], columns: Sequence[int] | None = None) -> "HypothesisClass":
        """Return the class of the rows and the columns at these positions; by default all the columns."""
        if columns is None:
            kept = self.table.codes[rows]
            instances = self.instances
        else:
            kept = self.table.codes[np.ix_(rows, columns)]
            instances = tuple(self.instances[x] for x in columns)
        codes, cells, _ = drop_unused(kept, self.table.cells)
        names = tuple(self.names[h] for h in rows)
        return self._from_checked(Table(codes, cells, self.labels), names, instances, self.family)

    def transpose(self) -> "HypothesisClass":
        """Return the dual class: each instance becomes a hypothesis, and each hypothesis an instance.

        >>> HypothesisClass([[0, 1, 2]]).transpose().rows
        [[0], [1], [2]]
        """
        check_size(len(self.instances), len(self))
        table = Table(self.table.codes.T, self.table.cells, self.labels)
        return self._from_checked(table, names=self.instances, instances=self.names, family=self.family)

    def with_family(self, family: Iterable[Iterable[Hashable]]) -> Self:
        """Return the same class with another family."""
        other = copy.copy(self)
        other._take_family(family)
        return other

    def save(self, path: PathLike) -> None:
        """Write the class as .json, .csv or .tsv, by the file's suffix."""
        from dimsolve.classes.formats.saving import save  # late, since most runs save no class

        save(self, path)

    def to_dataframe(self) -> Any:
        """Return the whole table for pandas: of frozensets in a multi-label class, and with None where undefined."""
        return dataframe(self)

    def to_latex(self, *, max_rows: int = ROWS, max_columns: int = COLUMNS, latex_names: bool = False) -> str:
        """Return a `tabular` that needs no package. Past the limits, dots stand for the middle rows and columns.

        Names are text, unless `latex_names` says that they are LaTeX.
        """
        return View(self, max_rows, max_columns).latex(latex_names)

    def row_of(self, name: Hashable) -> int:
        """Return the position of the named hypothesis."""
        return _look_up(self._rows, name, "hypothesis")

    def _rows_of(self, version_space: Iterable[Hashable]) -> list[int]:
        return sorted(set(map(self.row_of, chosen_names(version_space, self.names))))

    def column_of(self, instance: Hashable) -> int:
        """Return the position of the instance."""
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
        kind = "multi-label" if self.is_multi_label else "single-label"
        if self.is_partial:
            kind = f"partial, {kind}"
        sizes = f"{len(self)} hypotheses, {len(self.instances)} instances, {len(self.labels)} labels"
        return f"<HypothesisClass, {kind}: {sizes}>"

    def __str__(self) -> str:
        return f"{self!r}\n{View(self).text()}"

    def _repr_html_(self) -> str:
        return View(self).html(repr(self)[1:-1])


def _cells_and_axes(rows: Any) -> tuple[Any, Iterable[Hashable] | None, Iterable[Hashable] | None]:
    """Return the cells of what the constructor takes, and the names and the instances that it brings, if any."""
    refuse_graph(rows)
    if hasattr(rows, "tocoo") and rows.ndim == 2:  # before Mapping, which one kind of sparse matrix is
        return number_sparse(rows), None, None
    if isinstance(rows, Mapping):
        return rows.values(), rows.keys(), None
    if is_frame(rows):
        return frame_cells(rows), getattr(rows, "index", None), rows.columns
    if isinstance(rows, str | os.PathLike):
        raise InputError(f"{rows!r:.60} is not a table of cells; dimsolve.load reads a file")
    if not isinstance(rows, np.ndarray) and hasattr(rows, "__array__"):  # a tensor's cells compare by identity
        return np.asarray(rows), None, None
    return rows, None, None


def _number_cells(cells: Any, place: CellNamer, instances: Sequence[Hashable] | None) -> Numbered:
    if isinstance(cells, Numbered):
        return cells
    is_plain_array = isinstance(cells, np.ndarray) and cells.dtype.kind in "biufU" and cells.size > 0
    if not is_plain_array:
        return number_rows(cells, place, partial(aligned, instances=instances))
    if cells.ndim != 2:
        raise InputError(f"an array of {cells.ndim} dimensions is no table; from_indicator reads [h, x, y]")
    check_size(*cells.shape)
    if isinstance(cells, np.ma.MaskedArray):
        return number_rows(cells.tolist(), place)  # masked cells become None
    return number_array(np.asarray(cells))


def _place(names: Sequence[Hashable], instances: Sequence[Hashable], h: int, x: int | None) -> str:
    """Name a row or a cell for a message. A position stands in for a name that was not given."""
    name = names[h] if h < len(names) else h
    if x is None:
        return f"hypothesis {name!r}"
    instance = instances[x] if x < len(instances) else x
    return f"hypothesis {name!r}, instance {instance!r}"


def _look_up(positions: Mapping[Hashable, int], key: Hashable, noun: str) -> int:
    try:
        return positions[key]
    except (KeyError, TypeError):
        raise InputError(f"the class has no {noun} {key!r}") from None


class GivenByRule(Shared, ABC):
    """What the layers below `rules` know of a class that is given by a rule."""

    labels: tuple[Hashable, ...]
    family: Family | None
    cell_sets: list[frozenset[Hashable]]
    _labels_are_listed = True
    _names: Sequence[Hashable] | None  # if the hypotheses are a plain list

    @property
    def is_multi_label(self) -> bool:
        """Whether some hypothesis allows several labels at some instance."""
        return any(len(cell) > 1 for cell in self.cell_sets)

    @abstractmethod
    def allowed(self, hypothesis: Any, instance: Any) -> frozenset[Hashable]:
        """Return the labels that the hypothesis allows at the instance."""

    @abstractmethod
    def with_family(self, family: Iterable[Iterable[Hashable]]) -> Self:
        """Return the same class with another family."""

    @abstractmethod
    def confirm(self, sub_table: HypothesisClass) -> None:
        """Refuse a table unless the rule gives every one of its cells."""

    @abstractmethod
    def _whole_table(self, timer: Timer) -> HypothesisClass:
        """List the class as a table."""

    @abstractmethod
    def _sub_table(self, hypotheses: Sequence[Hashable], instances: Sequence[Hashable]) -> HypothesisClass:
        """List some hypotheses on some instances."""

    @abstractmethod
    def _ranges(self) -> dict[str, list[tuple[int, int]]]:
        """Return the ranges of the variables of the hypotheses, and of the instances."""

    @abstractmethod
    def _translation(self) -> object:
        """Return plain values that, with the labels and the cells, settle the whole table."""

    @abstractmethod
    def _fault(self, wiring: TreeCircuit, timer: Timer) -> Fault | None:
        """Return a path on which the tree breaks the rule, if there is one."""

    @abstractmethod
    def _first_set(self) -> str:
        """Say where some cell with several labels is, for a message."""


AnyClass = HypothesisClass | GivenByRule


def as_class(H: Any) -> HypothesisClass:
    """Take a class, or anything that the constructor takes."""
    if isinstance(H, HypothesisClass):
        return H
    if isinstance(H, GivenByRule):
        raise InputError("a RuleClass is not a table: give it to solve_dimension or SOA, or list it with to_table()")
    return HypothesisClass(H)


def as_table(H: Any, timer: Timer | None = None) -> HypothesisClass:
    """Take what `as_class` takes, or list a class that is given by a rule."""
    return H._whole_table(timer or Timer()) if isinstance(H, GivenByRule) else as_class(H)
