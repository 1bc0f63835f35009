"""Opening a class file, by its suffix and by what the user says that it holds."""

import codecs
import csv
import io
import math
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from dimsolve.classes.cell_text import parse_label
from dimsolve.classes.doubts import label_doubts, refuse_doubts
from dimsolve.classes.formats.csv_table import read_table
from dimsolve.classes.formats.reading import OtherForm, Reading, menu_of_forms
from dimsolve.classes.formats.saving import looks_saved
from dimsolve.classes.formats.text_rows import split_lines
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.io.array_file import ARRAY_SUFFIXES, read_array
from dimsolve.classes.io.edges_file import class_from_edges, graph_class
from dimsolve.classes.io.graph_file import GRAPH_SUFFIXES, class_from_graph_file
from dimsolve.classes.io.json_file import class_from_document, parse_json, starts_as_json
from dimsolve.classes.io.matrix_file import class_from_matrix
from dimsolve.classes.io.records_file import class_from_records
from dimsolve.classes.io.sets_file import class_from_sets
from dimsolve.classes.io.text_file import decode_text, read_bytes, suffix_of
from dimsolve.classes.io.unread import refuse_content, refuse_suffix
from dimsolve.classes.io.words_file import class_from_words
from dimsolve.classes.io.workbook_file import workbook_text
from dimsolve.classes.layout import TableEvidence
from dimsolve.classes.numbering import number_array, number_sparse
from dimsolve.classes.table import check_size
from dimsolve.support.errors import InputError, naming
from dimsolve.support.output import PathLike

# The readers of text, for each form but the table.
_READERS: dict[str, Callable[[list[str], Reading], HypothesisClass]] = {
    "matrix": class_from_matrix,
    "words": class_from_words,
    "sets": class_from_sets,
    "edges": class_from_edges,
    "records": class_from_records,
}


def load(
    path: PathLike,
    *,
    form: str | None = None,
    columns: Iterable[str | int] | str | None = None,
    closed: bool = False,
    directed: bool = False,
    transpose: bool = False,
    undefined: Hashable = None,
    empty: Hashable = None,
) -> HypothesisClass:
    """Read a class from a file: text, JSON, an array, a workbook or a graph. Its family becomes `H.family`.

    form: what the file holds. It is never guessed: without it, a file must show that it is a table, or is refused.
        "table": a header of instances, then a row for each hypothesis, name first; `a|b` is a set. This also says
        that the labels are meant as they stand.
        "matrix": cells alone, with neither header nor names.
        "words": a hypothesis on each line, and a label in each character.
        "sets": a hypothesis on each line, as the instances that it contains.
        "edges": a graph; the hypotheses are its neighbourhoods.
        "records": a hypothesis, an instance and a label on each line.
    columns: those of a record or of an edge, by name, or by number from 1 if there is no header. A record of two
        columns says that the hypothesis contains the instance.
    closed: each vertex is in its own neighbourhood, in a graph or in a square table of 0s and 1s.
    directed: edges have a direction, and a hypothesis is the set of a vertex's successors.
    transpose: hypotheses are in columns.
    undefined: the mark of undefined cells, which make a partial class. It may be "", for empty cells.
    empty: the label that an empty cell stands for.
    """
    suffix = suffix_of(path)
    if directed and form != "edges" and suffix not in GRAPH_SUFFIXES:
        raise InputError("--directed belongs to --as edges")
    if closed and form in ("sets", "records"):
        raise InputError("--closed belongs to a graph, or to a square table or matrix of 0s and 1s")
    how = Reading.checked(form, columns, directed, transpose, undefined, empty)
    refuse_suffix(path)
    content = read_bytes(path)
    try:
        with naming(path):
            H = _read(content, suffix, how)
            H = _closed(H) if closed else H
            return H.transpose() if transpose else H
    except RecursionError:
        raise InputError(f"{path}: values are nested too deeply") from None


def _read(content: bytes, suffix: str, how: Reading) -> HypothesisClass:
    """Hand the content to the reader of its kind of file."""
    if suffix in GRAPH_SUFFIXES:
        if how.form not in (None, "edges") or (how.columns, how.mark, how.empty) != (None, None, None):
            raise InputError(f"a {suffix} file is a graph, and has no other form, no columns and no cells")
        return class_from_graph_file(content, suffix)
    if suffix in ARRAY_SUFFIXES:
        return _from_array(read_array(content, suffix), how, suffix)
    if suffix == ".xlsx":
        return _from_text(workbook_text(content), how, is_saved=False)
    text = decode_text(content)
    starts_with_a_set = how.form == "sets" and text.lstrip().startswith("{")
    if suffix == ".json" or (starts_as_json(text) and not starts_with_a_set):
        return _from_json(parse_json(text), how)
    refuse_content(text, suffix)
    is_saved = looks_saved(text)
    if is_saved and how.form is None and content.startswith(codecs.BOM_UTF8):
        how = replace(how, form="table")  # the first release wrote this mark, and no apostrophe before `b c` or `*`
    return _from_text(text, how, is_saved)


def _from_text(text: str, how: Reading, is_saved: bool) -> HypothesisClass:
    lines = split_lines(text)
    try:
        if how.form in _READERS:
            H = _READERS[how.form](lines, how)
        else:
            table = read_table(lines, how, is_saved)
            H = HypothesisClass._from_codes(table.codes, table.cells, names=table.names, instances=table.instances)
    except OtherForm as error:
        raise InputError(f"{error}{menu_of_forms(lines)}") from None
    H = _without_mark(H, how.mark)
    H._labels_are_listed = how.as_it_stands or is_saved
    return H


def _from_json(data: Any, how: Reading) -> HypothesisClass:
    if not how.has_cells:
        return _from_lists(data, how)
    _refuse_empty_cells(how, "JSON has null, which --undefined null reads")
    H = _without_mark(class_from_document(data, null_is_undefined=how.mark == "null"), how.mark)
    H._labels_are_listed = how.as_it_stands or (isinstance(data, dict) and "labels" in data)
    if not H._labels_are_listed:
        _refuse_doubts(H, how, is_known_as_table=isinstance(data, dict))
    return H


def _from_array(array: Any, how: Reading, suffix: str) -> HypothesisClass:
    is_sparse = hasattr(array, "tocoo")
    if how.form == "edges" and (is_sparse or suffix == ".mtx"):
        return _from_adjacency(array, how.directed, first_vertex=1 if suffix == ".mtx" else 0)
    if not how.has_cells:
        return _from_lists(None if is_sparse else array.tolist(), how)
    _refuse_empty_cells(how, "an array has NaN, which --undefined nan reads")
    check_size(*array.shape)
    if array.dtype.kind not in "biufSU" or 0 in array.shape:
        raise InputError(f"a matrix of {array.dtype} with the shape {array.shape} holds no labels")
    table = number_sparse(array) if is_sparse else number_array(array)
    values = [value.decode(errors="backslashreplace") if isinstance(value, bytes) else value for value in table.values]
    gap = math.nan if str(how.mark).lower() == "nan" else None
    if gap is None and any(value != value for value in values):
        raise InputError("the matrix holds NaN; for a partial class, use --undefined nan")
    H = _without_mark(HypothesisClass(table._replace(values=values), undefined=gap), how.mark)
    if not how.as_it_stands:
        _refuse_doubts(H, how, is_known_as_table=is_sparse)
    return H


def _from_adjacency(matrix: Any, directed: bool, first_vertex: int) -> HypothesisClass:
    """Read a graph that has an edge for each entry other than 0."""
    height, width = matrix.shape
    if height != width:
        raise InputError(f"the matrix of a graph is square, and this one has the shape {matrix.shape}")
    edges = (np.transpose(matrix.nonzero()) + first_vertex).tolist()
    return graph_class(edges, range(first_vertex, first_vertex + height), directed)


def _refuse_empty_cells(how: Reading, instead: str) -> None:
    if how.takes_empty_cells:
        raise InputError(f"only a text file or a workbook has empty cells; {instead}")


def _from_lists(rows: Any, how: Reading) -> HypothesisClass:
    """Read the words, sets, edges or records that an array holds, as its lines would be read."""
    if how.form == "words" and isinstance(rows, list) and all(isinstance(word, str) for word in rows):
        rows = [[word] for word in rows]
    if not isinstance(rows, list) or not all(map(_is_plain_row, rows)):
        raise InputError(f"--as {how.form} needs a text file, or an array of rows of plain values")
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    text = out.getvalue()
    if how.form == "sets":  # in braces, no set can be taken for sizes or for an empty line
        text = "".join(f"{{{line.rstrip()}}}\n" for line in split_lines(text))
    return _from_text(text, how, is_saved=False)


def _is_plain_row(row: object) -> bool:
    return isinstance(row, list) and all(isinstance(item, str | int | float) for item in row)


def _refuse_doubts(H: HypothesisClass, how: Reading, is_known_as_table: bool) -> None:
    """Refuse labels that are in doubt, and rows that may be edges or records unless the file says that they are not."""
    if how.form is None and not is_known_as_table:
        _refuse_other_form(H)
    refuse_doubts(label_doubts(H.labels, is_data=True).values(), "use --as table")


def _refuse_other_form(H: HypothesisClass) -> None:
    """Refuse a matrix whose rows may be edges or records."""
    if doubt := TableEvidence(H.table.codes, H.cell_sets, H.instances, H.names, "").doubt_of_array():
        rows = H.restrict(H.names[:4], H.instances[:40]).rows
        raise InputError(doubt + menu_of_forms(map(str, rows)))


def _closed(H: HypothesisClass) -> HypothesisClass:
    """Put each vertex in its own neighbourhood. It is known by its name if the instances have the same names."""
    if len(H) != len(H.instances) or not all(cell in ({0}, {1}) for cell in H.cell_sets):
        raise InputError(f"--closed needs a graph, as with --as edges, or a square table of 0s and 1s, and not {H!r}")
    own = list(map(H.column_of, H.names)) if set(H.names) == set(H.instances) else range(len(H))
    flags = np.array([1 in cell for cell in H.cell_sets], np.uint8)[H.table.codes]
    flags[range(len(H)), own] = 1
    return HypothesisClass(flags, family=H.family, **_axes(H))


def _axes(H: HypothesisClass) -> dict[str, Any]:
    """Return the names and the instances as options of the constructor, but for those that are its default."""
    axes = {"names": H.names, "instances": H.instances}
    return {key: axis for key, axis in axes.items() if not isinstance(axis, range)}


def _without_mark(H: HypothesisClass, mark: str | None) -> HypothesisClass:
    """Make the cells that hold the mark undefined.

    It has been read as a label where JSON holds it, or where a spreadsheet wrote -1 as -1.0.
    """
    if mark is None:
        return H
    marks: set[Hashable] = {mark}
    with suppress(InputError):
        marks.add(parse_label(mark))
    if marks.isdisjoint(H.labels):
        return H
    is_beside_a_label = any(cell & marks and cell - marks for cell in H.cell_sets)
    is_in_family = any(members & marks for members in H.family or ())
    if is_beside_a_label or is_in_family:
        raise InputError(f"{mark!r} marks a whole cell as undefined, so it cannot be in a set")
    cells = [cell - marks for cell in H.cell_sets]
    labels = [label for label in H.labels if label not in marks]
    return HypothesisClass._from_codes(H.table.codes, cells, labels=labels, family=H.family, **_axes(H))
