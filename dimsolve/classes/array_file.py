"""A class as a matrix in NumPy's .npy and .npz files, or in Matrix Market's .mtx."""

import io
import zipfile
from typing import Any

import numpy as np

from dimsolve.classes.table import check_size
from dimsolve.classes.text_file import check_bytes
from dimsolve.support.errors import InputError, describe

SUFFIXES = (".npy", ".npz", ".mtx")


def read_array(content: bytes, suffix: str) -> Any:
    """An array or a sparse matrix. No pickle is ever loaded."""
    try:
        found = _matrix_market(content) if suffix == ".mtx" else _numpy(content, suffix)
    except InputError:
        raise
    except Exception as error:  # a damaged file raises errors of many kinds
        raise InputError(f"not a {suffix} file of plain values ({describe(error)})") from None
    if found.ndim != 2:
        raise InputError(f"the array has the shape {found.shape}, and a class needs rows and columns")
    return found


def _numpy(content: bytes, suffix: str) -> Any:
    if suffix == ".npy":
        return np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    check_bytes(sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist()))
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        if len(arrays) == 1:
            return arrays[arrays.files[0]]
        if "format" not in arrays or "shape" not in arrays:
            raise InputError(f"the file must hold one array, but it has {arrays.files!r:.200}")
    from scipy.sparse import load_npz

    return load_npz(io.BytesIO(content))


def _matrix_market(content: bytes) -> Any:
    from scipy.io import mminfo, mmread

    lines = content.decode("utf-8-sig").splitlines()
    clean = "".join(f"{line}\n" for line in map(str.strip, lines) if line).encode()
    height, width, entries, _, field, _ = mminfo(io.BytesIO(clean))
    check_size(height, width)
    if entries > height * width + len(lines):
        raise InputError(f"the file announces {entries:,} entries, which it cannot hold")
    matrix: Any = mmread(io.BytesIO(clean), spmatrix=False)
    if isinstance(matrix, np.ndarray):
        return matrix
    # SciPy adds up an entry that is listed twice.
    if field == "pattern":
        return matrix.astype(bool).tocsr().astype(np.uint8)
    if matrix.tocsr().nnz < matrix.nnz:
        raise InputError("an entry is listed twice, or in both halves of a symmetric matrix")
    return matrix
