"""Opening and saving a class file, by its suffix and by what the user says that it holds."""

import codecs
import csv
import io
import json
import math
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dimsolve.classes.building import number_sparse
from dimsolve.classes.doubts import label_doubts, refuse_doubts
from dimsolve.classes.hypothesis_class import HypothesisClass, as_class
from dimsolve.classes.io.array_file import ARRAY_SUFFIXES, read_array
from dimsolve.classes.io.cells import parse_label, spreadsheet_bytes
from dimsolve.classes.io.csv_file import class_from_matrix, class_from_table, class_to_csv, looks_saved
from dimsolve.classes.io.edges_file import class_from_edges, graph_class
from dimsolve.classes.io.graph_file import GRAPH_SUFFIXES, class_from_graph_file
from dimsolve.classes.io.json_file import class_from_json, class_to_json
from dimsolve.classes.io.layout import Layout
from dimsolve.classes.io.reading import OtherForm, Reading, menu_of_forms
from dimsolve.classes.io.records_file import class_from_records
from dimsolve.classes.io.sets_file import class_from_sets
from dimsolve.classes.io.text_file import as_text, read_bytes, split_lines, suffix_of
from dimsolve.classes.io.unread import refuse_content, refuse_suffix
from dimsolve.classes.io.words_file import class_from_words
from dimsolve.classes.io.workbook_file import workbook_text
from dimsolve.classes.table import Numbered, check_size, number_array
from dimsolve.support.errors import InputError, naming
from dimsolve.support.output import PathLike, check_writable, replacing

FORMAT, VERSION = "dimsolve-class", 2

_KEYS = ("format", "version", "comment", "labels", "instances", "names", "rows", "family")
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
    bare: bool = False,
) -> HypothesisClass:
    """Read a class from a file: text, JSON, an array, a workbook or a graph. Its family becomes `H.family`.

    form: what the file holds. It is never guessed: without it, a file must show that it is a table, or is refused.
        "table": a header of instances, then a row for each hypothesis, name first; `a|b` is a set. This also says
        that the labels are meant as they stand.
        "matrix": cells alone. `bare=True` reads the same, but refuses what may be edges or records.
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
    if bare and form not in (None, "matrix"):
        raise InputError(f"--bare says that the file is a matrix, so it cannot go with --as {form}")
    if directed and form != "edges" and suffix not in GRAPH_SUFFIXES:
        raise InputError("--directed belongs to --as edges")
    if closed and form in ("sets", "records"):
        raise InputError("--closed belongs to a graph, or to a square table or matrix of 0s and 1s")
    how = Reading.checked("matrix" if bare else form, columns, directed, transpose, undefined, empty)
    refuse_suffix(path)
    content = read_bytes(path)
    try:
        with naming(path):
            H = _read(content, suffix, how)
            if bare and form is None:  # it says only that there is no header, which is true of edges too
                _refuse_other_form(H)
            H = _closed(H) if closed else H
            return H.transpose() if transpose else H
    except RecursionError:
        raise InputError(f"{path}: values are nested too deeply") from None


def _read(content: bytes, suffix: str, how: Reading) -> HypothesisClass:
    if suffix in GRAPH_SUFFIXES:
        if how.form not in (None, "edges") or (how.columns, how.mark, how.empty) != (None, None, None):
            raise InputError(f"a {suffix} file is a graph, and has no other form, no columns and no cells")
        return class_from_graph_file(content, suffix)
    if suffix in ARRAY_SUFFIXES:
        return _from_array(read_array(content, suffix), how, suffix)
    if suffix == ".xlsx":
        return _from_text(workbook_text(content), how, is_saved=False)
    text = as_text(content)
    if suffix == ".json" or (starts_as_json(text) and not (how.form == "sets" and text.lstrip().startswith("{"))):
        return _from_json(parse_json(text), how)
    refuse_content(text, suffix)
    is_saved = looks_saved(text)
    if is_saved and how.form is None and content.startswith(codecs.BOM_UTF8):
        how = replace(how, form="table")  # the first release wrote this mark, and no apostrophe before `b c` or `*`
    return _from_text(text, how, is_saved)


def _from_text(text: str, how: Reading, is_saved: bool) -> HypothesisClass:
    lines = split_lines(text)
    try:
        H = _READERS[how.form](lines, how) if how.form in _READERS else class_from_table(lines, how, is_saved)
    except OtherForm as error:
        raise InputError(f"{error}{menu_of_forms(lines)}") from None
    H = _without_mark(H, how.mark)
    H._labels_are_listed = how.as_it_stands or is_saved
    return H


def _from_json(data: Any, how: Reading) -> HypothesisClass:
    if not how.has_cells:
        return _from_lists(data, how)
    _refuse_empty_cells(how, "JSON has null, which --undefined null reads")
    H = _without_mark(_from_document(data, how.mark), how.mark)
    H._labels_are_listed = how.as_it_stands or (isinstance(data, dict) and "labels" in data)
    return H if H._labels_are_listed else _undoubted(H, how, has_layout=isinstance(data, dict))


def _from_array(array: Any, how: Reading, suffix: str) -> HypothesisClass:
    is_sparse = hasattr(array, "tocoo")
    if how.form == "edges" and (is_sparse or suffix == ".mtx"):
        if array.shape[0] != array.shape[1]:
            raise InputError(f"the matrix of a graph is square, and this one has the shape {array.shape}")
        first = int(suffix == ".mtx")
        edges = (np.transpose(array.nonzero()) + first).tolist()
        return graph_class(edges, range(first, first + array.shape[0]), how.directed)
    if not how.has_cells:
        return _from_lists(None if is_sparse else array.tolist(), how)
    _refuse_empty_cells(how, "an array has NaN, which --undefined nan reads")
    check_size(*array.shape)
    if array.dtype.kind not in "biufSU" or 0 in array.shape:
        raise InputError(f"a matrix of {array.dtype} with the shape {array.shape} holds no labels")
    table = number_sparse(array) if is_sparse else Numbered(*number_array(array))
    values = [value.decode(errors="backslashreplace") if isinstance(value, bytes) else value for value in table.values]
    gap = math.nan if str(how.mark).lower() == "nan" else None
    if gap is None and any(value != value for value in values):
        raise InputError("the matrix holds NaN; for a partial class, use --undefined nan")
    H = _without_mark(HypothesisClass(table._replace(values=values), undefined=gap), how.mark)
    return H if how.as_it_stands else _undoubted(H, how, has_layout=is_sparse)


def _refuse_empty_cells(how: Reading, instead: str) -> None:
    if how.takes_empty_cells:
        raise InputError(f"only a text file or a workbook has empty cells; {instead}")


def _from_lists(rows: Any, how: Reading) -> HypothesisClass:
    """Read the words, sets, edges or records that an array holds, as its lines would be read."""
    if how.form == "words" and isinstance(rows, list) and all(isinstance(word, str) for word in rows):
        rows = [[word] for word in rows]
    if not isinstance(rows, list) or not all(
        isinstance(row, list) and all(isinstance(item, str | int | float) for item in row) for row in rows
    ):
        raise InputError(f"--as {how.form} needs a text file, or an array of rows of plain values")
    csv.writer(out := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    text = out.getvalue()
    if how.form == "sets":  # in braces, no set can be taken for sizes or for an empty line
        text = "".join(f"{{{line.rstrip()}}}\n" for line in split_lines(text))
    return _from_text(text, how, is_saved=False)


def _undoubted(H: HypothesisClass, how: Reading, has_layout: bool) -> HypothesisClass:
    """Refuse labels that are in doubt, and rows that may be edges or records unless the file says that they are not."""
    if how.form is None and not has_layout:
        _refuse_other_form(H)
    refuse_doubts(label_doubts(H.labels, (), is_data=True).values(), "use --as table")
    return H


def _refuse_other_form(H: HypothesisClass) -> None:
    if doubt := Layout(H.table.codes, H.cell_sets, H.instances, H.names, "").doubt_of_array():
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
    return {key: axis for key in ("names", "instances") if not isinstance(axis := getattr(H, key), range)}


def _without_mark(H: HypothesisClass, mark: str | None) -> HypothesisClass:
    """The mark has been read as a label where JSON holds it, or where a spreadsheet wrote -1 as -1.0."""
    if mark is None:
        return H
    marks: set[Hashable] = {mark}
    with suppress(InputError):
        marks.add(parse_label(mark))
    if marks.isdisjoint(H.labels):
        return H
    if any(labels & marks and labels - marks for labels in H.cell_sets) or any(marks & s for s in H.family or ()):
        raise InputError(f"{mark!r} marks a whole cell as undefined, so it cannot be in a set")
    cells, labels = [cell - marks for cell in H.cell_sets], [label for label in H.labels if label not in marks]
    return HypothesisClass._from_codes(H.table.codes, cells, labels=labels, family=H.family, **_axes(H))


def starts_as_json(text: str) -> bool:
    return bool(re.match(r'\s*(\{\s*"|\[\s*\[)', text))


def parse_json(text: str) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            raise InputError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} appears twice")
        return found

    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}") from None


def _from_document(data: Any, mark: str | None) -> HypothesisClass:
    if isinstance(data, list):
        data = {"rows": data}
    if not isinstance(data, dict):
        raise InputError('a class is an object with "rows", or an array of rows')
    if data.get("format", FORMAT) != FORMAT:
        hint = "; `dimsolve verify FILE --save-class OUT` saves its class" * ("certificate" in str(data["format"]))
        raise InputError(f"the format is {data['format']!r:.60}, not {FORMAT!r}, so this is no class file{hint}")
    version = data.get("version", 1)
    if type(version) is not int or version < 1:
        raise InputError(f'"version" must be a whole number from 1, not {version!r:.60}')
    if version > VERSION:
        raise InputError(f"the file has format version {version}, and this release reads {VERSION}; upgrade dimsolve")
    if key := next((repr(key) for key in data if key not in _KEYS), None):
        raise InputError(f'unknown key {key:.60}; a class has "rows", and may have {", ".join(_KEYS[:-2])}, family')
    labels = data.get("labels") if "format" not in data else None
    if isinstance(labels, list) and any(type(y) is int and y != i for i, y in enumerate(labels)):
        raise InputError(
            'a number in "rows" may be a label or a position in "labels"; leave "labels" out if it is a label, '
            f'or add "format": "{FORMAT}" if it is a position'
        )
    return class_from_json(data, partial=version > 1 or mark == "null")


def _to_document(H: HypothesisClass) -> str:
    """One row to a line, so that the file can be read and compared. It has the lowest version that holds the class."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    entries = []
    for key, value in {"format": FORMAT, "version": 1 + H.is_partial, **class_to_json(H)}.items():
        text = "[\n    " + ",\n    ".join(map(encode, value)) + "\n  ]" if key in ("rows", "family") else encode(value)
        entries.append(f'  "{key}": {text}')
    return "{\n" + ",\n".join(entries) + "\n}\n"


def save(H: HypothesisClass, path: PathLike) -> None:
    """Write a class as .json, .csv or .tsv, by the suffix. A class that would not read back the same is refused."""
    check_writable(path)
    match Path(path).suffix.lower():
        case ".json":
            content = _to_document(as_class(H)).encode(errors="backslashreplace")
        case ".csv" | ".tsv" as suffix:
            content = spreadsheet_bytes(class_to_csv(as_class(H), "," if suffix == ".csv" else "\t"))
        case _:
            raise InputError(f"cannot write {path}: a class file ends in .json, .csv or .tsv")
    with replacing(path) as scratch:
        scratch.write_bytes(content)
