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
    """The rows come `Numbered`, and the other long lists `Packed`, unless they are spelt in an unusual way."""
    view = np.frombuffer(text, np.uint8)
    spans = {
        (outer[1:-1].decode("latin-1"), inner[1:-1].decode("latin-1")): slice(begin, end)
        for outer, inner, begin, end in _checker.find_values(view, lambda done: limits.poll())
    }
    found: dict[tuple[str, str], Any] = {}
    for outer in wanted:
        texts = {key: view[spans[outer, key]] for key in _LONG[outer] if (outer, key) in spans}
        if outer != "lower":
            lists = {key: _pack(_LONG[outer][key], [part], limits) for key, part in texts.items()}
        else:
            parts = [texts.get(key, np.frombuffer(b"[]", np.uint8)) for key in ("nodes", "tree")]
            lists = dict.fromkeys(texts, _pack("tree", parts, limits))
        if None not in lists.values():
            found |= {(outer, key): packed for key, packed in lists.items()}
    rest, at = bytearray(), 0
    for span in sorted((spans[place] for place in found), key=lambda span: span.start):
        rest += text[at : span.start] + b"[]"
        at = span.stop
    try:
        data = _parse(rest + text[at:], limits)
    except InvalidCertificate:
        if found and len(text) < 1 << 24:  # for the true line and column
            checker.parse(text, limits)
        raise
    for (outer, key), packed in found.items():
        if key == "rows":
            packed = Numbered(packed.arrays[0].reshape(-1, packed.arrays[1][0]), packed.pieces[0])
        data[outer][key] = packed
    return data


def _pack(kind: str, texts: list[Any], limits: Limits) -> Packed | None:
    if (found := _checker.read_list(kind, texts, lambda done: limits.poll())) is None:
        return None
    joined = (b",".join(form % text for text in some) for form, some in zip(_WRAPPING[kind], found[1], strict=True))
    try:
        return Packed(found[0], [_parse(b"[%b]" % text, limits) for text in joined])
    except InvalidCertificate:
        return None


def _parse(text: bytes | bytearray, limits: Limits) -> Any:
    size = 0
    for at in limits.each(range(0, len(text), 1 << 22)):
        size += checker.parsed_size(text[at : at + (1 << 22)])
        limits.hold(_SHARE * size, "the file is damaged, or not in the form that dimsolve writes: its values")
    collecting = gc.isenabled()
    gc.disable()  # collections would triple the time, and nothing here has a cycle
    try:
        return checker.parse(text, limits)
    finally:
        if collecting:
            gc.enable()
