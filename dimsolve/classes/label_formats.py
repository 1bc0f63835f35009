"""The ways in which a class writes bit strings and rankings, so that a family can be written the same way."""

import re
from collections.abc import Callable, Hashable, Sequence
from itertools import permutations

from dimsolve.classes.cell_text import parse_label
from dimsolve.support.errors import InputError

Word = tuple[int, ...]
# Gives the label of a word: of its bits, or of its ranks from 1.
Spelling = Callable[[Word], Hashable]

_BIT_STRINGS = "bit strings such as 011 or (0, 1, 1)"
_RANKINGS = "rankings such as (3, 1, 2), 312 or b>c>a"


def _symbols(label: Hashable) -> tuple[str, ...]:
    """Split a label into the text of its bits, ranks or items."""
    if isinstance(label, tuple):
        return tuple(map(_text, label))
    text = _text(label)
    if text.isdecimal():
        return tuple(text)
    return tuple(re.split(r"\s*>\s*" if ">" in text else r"[\s,;-]+", text))


def _text(value: Hashable) -> str:
    return str(int(value) if isinstance(value, bool) else value)


def word_length(labels: Sequence[Hashable], option: str) -> int:
    """Return the number of bits or items that all the labels have."""
    lengths = {len(_symbols(label)): label for label in labels}
    if len(lengths) > 1:
        one, other, *_ = lengths.values()
        raise InputError(f"the labels {one!r} and {other!r} differ in length; if they are numbers, give {option}=")
    return len(_symbols(labels[0]))


def _spelling(words: Sequence[Word], labels: Sequence[Hashable], new: Spelling) -> Spelling:
    """Return the spelling by the class's own label for a word that it has, and by a `new` one for any other."""
    own: dict[Word, Hashable] = {}
    for word, label in zip(words, labels, strict=True):
        if own.setdefault(word, label) != label:
            raise InputError(f"the labels {own[word]!r} and {label!r} are two spellings of {word}")
    return lambda word: own[word] if word in own else new(word)


def _like(example: Hashable) -> Spelling:
    """Return the spelling that has the type and the separator of an example."""
    if isinstance(example, tuple):
        return tuple
    found = re.search(r"\D+", str(example))
    separator = found[0] if found else ""
    convert = str if isinstance(example, str) else parse_label
    return lambda word: convert(separator.join(map(str, word)))


def _are_positions(labels: Sequence[Hashable], count: int) -> bool:
    return all(isinstance(label, int) and 0 <= label < count for label in labels)


def bit_string_spelling(labels: Sequence[Hashable], bits: int) -> Spelling:
    """Return the way in which these labels write bit strings, or refuse them."""
    # A spreadsheet turns 011 into 11.
    symbols = [_symbols(f"{y:0{bits}d}" if isinstance(y, int) else y) for y in labels]
    stray = [y for y, word in zip(labels, symbols, strict=True) if len(word) != bits or set(word) - {"0", "1"}]
    may_be_numbers = _are_positions(labels, 1 << bits)
    if may_be_numbers and (stray or _are_positions(labels, 2)):
        return lambda word: int("".join(map(str, word)), 2)
    if stray:
        raise InputError(f"hamming needs {_BIT_STRINGS} of length {bits}, but the class has the label {stray[0]!r}")
    if may_be_numbers and any(len(str(label)) < bits for label in labels):
        raise InputError(f"the label {max(labels, key=str)} may be a number or a bit string; write all {bits} bits")
    return _spelling([tuple(map(int, word)) for word in symbols], labels, _like(labels[0]))


def ranking_spelling(labels: Sequence[Hashable], items: int) -> Spelling:
    """Return the way in which these labels write rankings, or refuse them."""
    symbols = [_symbols(label) for label in labels]
    lists_items = ">" in str(labels[0])  # as b>c>a does; any other label lists ranks
    best_rank = 0 if "0" in symbols[0] else 1  # argsort starts from 0
    alphabet = sorted(set(symbols[0])) if lists_items else [str(best_rank + i) for i in range(items)]
    stray = [
        label
        for label, word in zip(labels, symbols, strict=True)
        if len(word) != items or sorted(word) != sorted(alphabet) or (">" in str(label)) != lists_items
    ]
    if stray:
        number_of = {ranks: i for i, ranks in enumerate(permutations(range(1, items + 1)))}
        too_short_for_ranks = _are_positions(labels, 10 ** (items - 1))
        if len(stray) == len(labels) and too_short_for_ranks and _are_positions(labels, len(number_of)):
            return number_of.__getitem__
        raise InputError(f"ranking needs {_RANKINGS} of {items} items, but the class has the label {stray[0]!r}")
    if lists_items:
        words = [tuple(order.index(item) + 1 for item in alphabet) for order in symbols]
        return _spelling(words, labels, lambda ranks: ">".join(alphabet[ranks.index(r)] for r in range(1, items + 1)))
    write = _like(labels[0])
    shift = best_rank - 1
    words = [tuple(int(rank) - shift for rank in word) for word in symbols]
    return _spelling(words, labels, lambda ranks: write(tuple(rank + shift for rank in ranks)))
