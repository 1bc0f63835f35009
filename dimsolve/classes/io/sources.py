"""What the command line takes for a class and for a family: a file or an expression."""

import os
import re
from collections.abc import Hashable
from typing import Any

from dimsolve.classes import families
from dimsolve.classes.catalog import CATALOG
from dimsolve.classes.cell_text import parse_cell, parse_name, split_cell
from dimsolve.classes.coerce import refuse_indicator
from dimsolve.classes.doubts import refuse_misspelt_family
from dimsolve.classes.hypothesis_class import AnyClass, Family, GivenByRule, as_family, as_table
from dimsolve.classes.io.expressions import Functions, evaluate, own_names, with_own
from dimsolve.classes.io.files import load
from dimsolve.classes.io.json_file import family_from_json, parse_json, starts_as_json
from dimsolve.classes.io.text_file import read_rows, read_text, suffix_of
from dimsolve.classes.label_formats import word_length
from dimsolve.support.errors import InputError, naming
from dimsolve.support.output import PathLike

_EXPRESSION = re.compile(r"\s*([A-Za-z][\w-]*)\s*(\(.*)?", re.DOTALL)


def names_a_file(text: str) -> bool:
    """Say whether a source is meant as a class file, even one that does not exist."""
    if os.path.isfile(text):
        return True
    if own_names(text):
        return False
    has_suffix = re.search(r"\.[A-Za-z]+$", text) is not None
    return has_suffix or not _EXPRESSION.fullmatch(text)


def resolve(source: PathLike, *, family: str | None = None, transpose: bool = False, **reading: Any) -> AnyClass:
    """Return a named class, a user's, or the one in a file, read as `load` is told.

    `family`, the text of `--family`, replaces its own. The form "table" lists a class that is given by a rule.

    >>> resolve("product(thresholds(3), intervals(n=4))", family="singletons")
    <HypothesisClass, single-label: 44 hypotheses, 7 instances, 2 labels>
    """
    text = os.fspath(source)
    H = load(text, transpose=transpose, **reading) if names_a_file(text) else _build(text, transpose, reading)
    return H if family is None else H.with_family(fit_family(family, H))


def _build(text: str, transpose: bool, reading: dict[str, Any]) -> AnyClass:
    """Return the class of an expression. The options that describe a file are refused."""
    given = {key: value for key, value in reading.items() if value not in (None, False)}
    must_be_listed = given.get("form") == "table" and bool(own_names(text))
    if must_be_listed:
        del given["form"]
    if given:
        flag = next(iter(given)).replace("form", "as")
        raise InputError(f"--{flag} is an option of a file, not of a named class")
    plain, own = with_own(text, CATALOG)
    built = evaluate(plain, CATALOG | own, "class")
    if isinstance(built, GivenByRule) and not must_be_listed and not transpose:
        return built
    with naming(text):
        H = as_table(built)
    return H.transpose() if transpose else H


def named_families(labels: tuple[Hashable, ...]) -> Functions:
    """Return the families that `--family` can name, fitted to a class's labels."""

    def singletons() -> Family:
        """Each label alone, which makes SLdim equal to Ldim."""
        return families.singletons(labels)

    def co_singletons() -> Family:
        """For each label, all the others."""
        return families.co_singletons(labels)

    def hamming(bits: int | None = None, q: int | None = None) -> Family:
        """Balls of radius q - 1, for labels such as 011 or (0, 1, 1)."""
        if q is None:
            raise InputError("give q, the number of wrong bits that make a mistake, as in 'hamming(q=2)'")
        return families.hamming(word_length(labels, "bits") if bits is None else bits, q, labels=labels)

    def ranking(items: int | None = None, top: int = 1) -> Family:
        """The rankings that agree with relevance scores from 0 to top, for labels such as 312 or b>c>a."""
        return families.ranking(word_length(labels, "items") if items is None else items, top, labels=labels)

    return {function.__name__: function for function in (singletons, co_singletons, hamming, ranking)}


def fit_family(text: str, H: AnyClass) -> Family:
    """Read a named family, sets such as `a|b,b|c`, or a file of sets, in the class's own labels."""
    looks_like_path = re.search(r"\.(csv|tsv|json|txt)$|^/", text, re.IGNORECASE)
    with naming("--family"):
        if os.path.isfile(text) or ("|" not in text and looks_like_path):
            sets = _family_file(text, H)
        elif _EXPRESSION.fullmatch(text) and text not in H.labels and "|" not in text:
            return as_family(evaluate(text, named_families(H.labels), "family"))
        else:
            # A comma inside brackets belongs to a tuple.
            sets = as_family(_own_set(part, H) for part in re.split(r"[,;](?![^()]*\))", text))
        _check_match(sets, H)
    return sets


def _own_set(text: str, H: AnyClass) -> frozenset[Hashable]:
    """Read a set such as `a|b` in the class's own labels."""
    # Where the class has the bit string 011, the label 110 is text too.
    widths = {len(label) for label in H.labels if isinstance(label, str) and label.isdecimal()}
    words = [part for part in split_cell(text) if part.isdecimal() and len(part) in widths]
    return parse_cell(text, {*H.labels, *words})


def _family_file(path: str, H: AnyClass) -> Family:
    """Read a family from JSON as in a class file, or from a set on each line."""
    text = read_text(path)
    if suffix_of(path) == ".json" or starts_as_json(text):
        with naming(path):
            return as_family(family_from_json(parse_json(text)))
    rows = read_rows(path)
    refuse_indicator([list(map(parse_name, " ".join(cells).split())) for _, cells in rows], path, "labels")
    sets = []
    for line, cells in rows:
        filled = [cell for cell in cells if cell]
        with naming(f"{path}: line {line}"):
            if len(filled) > 1 and any("|" in cell for cell in filled):
                raise InputError("write one set on each line, as a|b or with a label in each cell")
            sets.append(_own_set("|".join(filled), H))
    return as_family(sets)


def _check_match(sets: Family, H: AnyClass) -> None:
    """Refuse a label that may be misspelt. It would silently be a new one, and leave the class's own in no set."""
    revealed = frozenset[Hashable]().union(*sets)
    used = frozenset[Hashable]().union(*H.cell_sets)
    remedy = 'if both are meant, put the family in a JSON class file that lists both in its "labels"'
    refuse_misspelt_family(revealed.difference(H.labels), used - revealed, remedy)
