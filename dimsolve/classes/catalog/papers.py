"""The examples of the papers, and classes that part two dimensions.

PMB is Pour, Mansouri and Ben-David, arXiv 2602.09402. RST is Raman, Subedi and Tewari, arXiv 2306.06247.
"""

import numpy as np

from dimsolve.classes import families
from dimsolve.classes.hypothesis_class import Family, HypothesisClass
from dimsolve.classes.table import check_size, in_order
from dimsolve.support.errors import whole_number


def h3() -> HypothesisClass:
    """PMB Theorem 5.1: on one instance, hypothesis hi allows each of the labels 1, 2, 3 but i."""
    return HypothesisClass({"h1": [{2, 3}], "h2": [{1, 3}], "h3": [{1, 2}]}, instances=["x"])


def two_constants(labels: int = 100) -> HypothesisClass:
    """PMB Example 1: on one instance, h1 allows only 1 and h2 only 2, of the labels 1..labels."""
    return HypothesisClass(
        {"h1": [1], "h2": [2]}, instances=["x"], labels=range(1, whole_number(labels, "labels", 2) + 1)
    )


def constants(n: int) -> HypothesisClass:
    """The constant functions 0..n-1, on one instance."""
    check_size(whole_number(n, "n", 1), 1)
    return HypothesisClass(np.arange(n)[:, None])


def co_singleton_constants(n: int) -> HypothesisClass:
    """RST Theorem 2, cut to n labels: the constants, with the co-singletons as their family."""
    family = families.co_singletons(whole_number(n, "n", 2))
    return constants(n).with_family(family)


def eight_labels() -> HypothesisClass:
    """RST Theorem 6: the constants 1..4 of eight labels, with a family that makes the lower bound tight."""
    family = [{1, 5, 6, 7}, {2, 5, 6, 8}, {3, 6, 7, 8}, {4, 5, 7, 8}]
    return HypothesisClass({f"h{y}": [y] for y in range(1, 5)}, instances=["x"], family=family)


def _constants_of(family: Family) -> HypothesisClass:
    return HypothesisClass([[label] for label in in_order(frozenset().union(*family))], family=family)


def ranking_constants(items: int, top: int = 1) -> HypothesisClass:
    """RST section 6.1: every constant ranking, with relevance scores from 0 to top as feedback."""
    return _constants_of(families.ranking(items, top))


def hamming_constants(bits: int, q: int) -> HypothesisClass:
    """RST section 6.2: every constant bit string, with the Hamming balls of radius q - 1 as feedback."""
    return _constants_of(families.hamming(bits, q))


def _from_digits(*rows: str) -> HypothesisClass:
    """Build a class from rows of words. A word is a cell, and each digit of it is a label."""
    return HypothesisClass([[set(map(int, cell)) for cell in row.split()] for row in rows])


def set_below_known() -> HypothesisClass:
    """Four hypotheses with LDset 1, LDknown 2 and LDunknown 2."""
    return _from_digits("0 0", "02 1", "1 0", "1 2")


def known_below_unknown() -> HypothesisClass:
    """Four hypotheses with LDset 1, LDknown 1 and LDunknown 2."""
    return _from_digits("0 0 1", "1 2 1", "012 1 0", "012 1 1")


def three_apart() -> HypothesisClass:
    """Eight hypotheses with LDset 1, LDknown 2 and LDunknown 3."""
    return _from_digits(
        "2 1 012 0", "0 012 0 0", "12 0 02 0", "0 01 12 0", "012 02 12 1", "01 1 02 12", "01 1 1 2", "0 02 01 1"
    )


def _rotations(*words: str) -> HypothesisClass:
    rotated = dict.fromkeys(word[i:] + word[:i] for word in words for i in range(len(word)))
    return HypothesisClass.from_bitstrings(rotated)


def warmuth() -> HypothesisClass:
    """Manfred Warmuth's class, with VC 2 and RTD 3: the rotations of 10010 and 10011.

    It is reported by Doliwa, Fan, Simon and Zilles, JMLR 15, 2014.
    """
    return _rotations("10010", "10011")


def chen_cheng_tang() -> HypothesisClass:
    """Chen, Cheng and Tang's class, with VC 3 and RTD 5: the rotations of nine words of length 12.

    It is from their paper at NeurIPS 2016, with the words as in O. Bousquet's Combinatorial Parameters (CC0).
    """
    return _rotations(*(f"{word:012b}" for word in (85, 117, 213, 373, 469, 853, 885, 1399, 1911)))


def no_clash_above_vc() -> HypothesisClass:
    """Thirty hypotheses with VC 2 and NCTD 3: the rotations of three words of length 12, which a hunt found."""
    return _rotations("010101010111", "010101011111", "010111010111")
