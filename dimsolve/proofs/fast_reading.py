"""A certificate's JSON value, with its long lists read into arrays by the compiled checker."""

import gc
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from dimsolve import _checker
from dimsolve.checker import checker
from dimsolve.checker.checker import InvalidCertificate, Limits
from dimsolve.classes.table import Numbered
from dimsolve.proofs.flat_tree import Numbers

# The keys of each object that are read together or not at all, with the kind of each.
_LONG = {
    "class": {"rows": "rows"},
    "lower": {"nodes": "tree", "tree": "tree"},
    "upper": {"states": "states", "cites": "links", "renamed": "links", "matched": "links"},
}
# What makes each kind of piece a JSON value.
_WRAPPING = {"rows": [b"%b"], "states": [b"[%b]"], "links": [], "tree": [b'{%b"child":0}', b'{"renamed":0%b}']}
# What is left to Python's parser cannot be interrupted everywhere, so it gets only this part of the memory.
_SHARE = 5


class Packed(NamedTuple):
    arrays: list[Numbers]
    pieces: list[list[Any]]  # the values that some of the numbers stand for


def parse(text: bytearray, limits: Limits, wanted: Iterable[str] = tuple(_LONG)) -> Any:
    """Parse a file. Its rows come `Numbered`, and its other long lists `Packed`, unless they are spelt unusually."""
    view = np.frombuffer(text, np.uint8)
    spans = {
        (outer[1:-1].decode("latin-1"), inner[1:-1].decode("latin-1")): slice(begin, end)
        for outer, inner, begin, end in _checker.find_values(view, lambda done: limits.poll())
    }
    found: dict[tuple[str, str], Any] = {}
    for outer in wanted:
        texts = {key: view[spans[outer, key]] for key in _LONG[outer] if (outer, key) in spans}
        if outer == "lower":
            parts = [texts.get(key, np.frombuffer(b"[]", np.uint8)) for key in ("nodes", "tree")]
            lists = dict.fromkeys(texts, _pack("tree", parts, limits))
        else:
            lists = {key: _pack(_LONG[outer][key], [part], limits) for key, part in texts.items()}
        if None not in lists.values():
            found |= {(outer, key): packed for key, packed in lists.items()}
    try:
        data = _parse(_without(text, [spans[place] for place in found]), limits)
    except InvalidCertificate:
        if found and len(text) < 1 << 24:  # for the true line and column
            checker.parse(text, limits)
        raise
    for (outer, key), packed in found.items():
        data[outer][key] = _as_rows(packed) if key == "rows" else packed
    return data


def _without(text: bytearray, spans: list[slice]) -> bytearray:
    """Put an empty array in the place of each span."""
    rest = bytearray()
    end = 0
    for span in sorted(spans, key=lambda span: span.start):
        rest += text[end : span.start] + b"[]"
        end = span.stop
    return rest + text[end:]


def _as_rows(packed: Packed) -> Numbered:
    codes, (width,) = packed.arrays
    return Numbered(codes.reshape(-1, width), packed.pieces[0])  # type: ignore[arg-type]


def _pack(kind: str, texts: list[Any], limits: Limits) -> Packed | None:
    """Read one long list; or return None if it is spelt unusually."""
    found = _checker.read_list(kind, texts, lambda done: limits.poll())
    if found is None:
        return None
    arrays, pieces = found
    joined = (b",".join(form % text for text in some) for form, some in zip(_WRAPPING[kind], pieces, strict=True))
    try:
        return Packed(arrays, [_parse(b"[%b]" % text, limits) for text in joined])
    except InvalidCertificate:
        return None


def _parse(text: bytes | bytearray, limits: Limits) -> Any:
    """Parse with Python's own parser, unless the values would not fit."""
    what = "the file is damaged, or not in the form that dimsolve writes: its values"
    checker.hold_values(text, limits, what, _SHARE)
    collecting = gc.isenabled()
    gc.disable()  # collections would triple the time, and nothing here has a cycle
    try:
        return checker.parse(text, limits)
    finally:
        if collecting:
            gc.enable()
