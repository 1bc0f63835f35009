"""A class as a matrix in NumPy's .npy and .npz files, or in Matrix Market's .mtx."""

import io
import re
from typing import Any

import numpy as np

from dimsolve.classes.io.text_file import check_zipped_bytes, refusing_damage
from dimsolve.classes.table import check_size
from dimsolve.support.errors import InputError

ARRAY_SUFFIXES = (".npy", ".npz", ".mtx")

_WHOLE = r"[-+]?\d{1,18}"
_REAL = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?i:nan|inf|infinity))"
# For each kind of Matrix Market file, the patterns of the value in an entry.
_VALUES = {"pattern": [], "integer": [_WHOLE], "unsigned-integer": [_WHOLE], "real": [_REAL], "double": [_REAL]}


def read_array(content: bytes, suffix: str) -> Any:
    """Return an array or a sparse matrix. No pickle is ever loaded."""
    with refusing_damage(f"{suffix} file of plain values"):
        found = _read_matrix_market(content) if suffix == ".mtx" else _read_numpy(content, suffix)
    if found.ndim != 2:
        raise InputError(f"the array has the shape {found.shape}, and a class needs rows and columns")
    return found


def _read_numpy(content: bytes, suffix: str) -> Any:
    if suffix == ".npy":
        return np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    check_zipped_bytes(content)
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        if len(arrays) == 1:
            return arrays[arrays.files[0]]
        if "format" not in arrays or "shape" not in arrays:
            raise InputError(f"the file must hold one array, but it has {arrays.files!r:.200}")
    from scipy.sparse import load_npz

    return load_npz(io.BytesIO(content))


def _read_matrix_market(content: bytes) -> Any:
    from scipy.io import mminfo, mmread

    lines = content.decode("utf-8-sig").splitlines()
    clean = "".join(f"{line}\n" for line in map(str.strip, lines) if line).encode()
    height, width, entries, layout, field, symmetry = mminfo(io.BytesIO(clean))
    check_size(height, width)
    if layout == "array" and symmetry != "general":  # one half is listed, and of a skew matrix without its diagonal
        entries = height * (height - 1) // 2
        if symmetry != "skew-symmetric":
            entries += height
    _check_entries(lines, layout, field, entries)
    matrix: Any = mmread(io.BytesIO(clean), spmatrix=False)
    if isinstance(matrix, np.ndarray):
        return matrix
    # SciPy adds up an entry that is listed twice.
    if field == "pattern":
        return matrix.astype(bool).tocsr().astype(np.uint8)
    if matrix.tocsr().nnz < matrix.nnz:
        raise InputError("an entry is listed twice, or in both halves of a symmetric matrix")
    return matrix


def _check_entries(lines: list[str], layout: str, field: str, count: int) -> None:
    """Hold each line to the format. SciPy drops the rest of a line after a number, and fills a short array with 0."""
    if field not in _VALUES:
        raise InputError(f"a matrix of {field} numbers holds no labels")
    parts = [r"\d+", r"\d+", *_VALUES[field]] if layout == "coordinate" else _VALUES[field]
    entry = re.compile(r"\s+".join(parts), re.ASCII)
    stripped = enumerate(map(str.strip, lines), 1)
    _sizes, *entries = [(number, text) for number, text in stripped if text and not text.startswith("%")]
    for number, text in entries:
        if not entry.fullmatch(text):
            raise InputError(f"line {number}: {text!r:.60} is not an entry of a {field} matrix in {layout} form")
    if len(entries) != count:
        raise InputError(f"the file announces {count:,} entries, and has {len(entries):,}; is it cut short?")
