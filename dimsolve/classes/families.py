"""Feedback families: the sets of labels that may be revealed, for SLdim and MSdim.

Rankings and Hamming balls follow Raman, Subedi and Tewari (arXiv 2306.06247), section 6.
"""

from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, combinations, permutations, product
from math import comb, factorial, prod
from numbers import Real
from typing import Any

from dimsolve.classes.coerce import as_members
from dimsolve.classes.hypothesis_class import Family, as_family
from dimsolve.classes.label_formats import Word, bit_string_spelling, ranking_spelling
from dimsolve.classes.table import listed
from dimsolve.support.errors import InputError, whole_number

__all__ = ["co_singletons", "hamming", "hamming_ball", "ranking", "ranking_set", "singletons"]

MAX_ENTRIES = 10_000_000


def _check_entries(count: int) -> None:
    if count > MAX_ENTRIES:
        raise InputError(f"the family is too large: its sets hold more than the limit of {MAX_ENTRIES:,} labels in all")


def _list_labels(labels: Iterable[Hashable] | int) -> list[Hashable]:
    return listed(range(labels) if isinstance(labels, int) else labels, "labels")


def singletons(labels: Iterable[Hashable] | int) -> Family:
    """Return each label alone, which makes SLdim equal to Ldim. A number n stands for the labels 0..n-1.

    >>> singletons(2)
    (frozenset({0}), frozenset({1}))
    """
    return as_family([label] for label in _list_labels(labels))


def co_singletons(labels: Iterable[Hashable] | int) -> Family:
    """Return, for each label, all the others: the learner is told one wrong answer.

    >>> [sorted(labels) for labels in co_singletons(["a", "b", "c"])]
    [['b', 'c'], ['a', 'c'], ['a', 'b']]
    """
    given = _list_labels(labels)
    count = len(as_members(given, "labels"))
    _check_entries(count * (count - 1))
    if count < 2:
        raise InputError("co-singletons need at least two labels")
    alone = singletons(given)
    everything = frozenset[Hashable]().union(*alone)
    return tuple(everything - label for label in alone)


def _ball_size(bits: int, q: int) -> int:
    return sum(comb(bits, flips) for flips in range(min(q, bits + 1, 32)))  # 32 terms are past every limit


def _flips(bits: int, q: int) -> Iterator[tuple[int, ...]]:
    """Yield every choice of fewer than q places."""
    return (places for count in range(min(q, bits + 1)) for places in combinations(range(bits), count))


def hamming_ball(word: Iterable[int] | str, q: int) -> frozenset[Word]:
    """Return the bit strings that differ from `word` in fewer than `q` places.

    >>> sorted(hamming_ball((0, 0), 2))
    [(0, 0), (0, 1), (1, 0)]
    """
    given: list[Any] = list(word) if isinstance(word, str) else listed(word, "a word")
    if not given or any(bit not in (0, 1, "0", "1") for bit in given):
        raise InputError(f"a word is a sequence of 0s and 1s, not {word!r:.60}")
    _check_entries(_ball_size(len(given), whole_number(q, "q", 1)))
    centre = [int(bit) for bit in given]
    return frozenset(
        tuple(1 - bit if i in places else bit for i, bit in enumerate(centre)) for places in _flips(len(centre), q)
    )


def hamming(bits: int, q: int, *, labels: Iterable[Hashable] | None = None) -> Family:
    """Return the balls of radius q - 1 round every bit string: a prediction is wrong if q or more of its bits are.

    Labels are tuples of 0s and 1s. Given a class's `labels`, they are written as those are, such as "011".

    >>> len(hamming(3, 2)), sorted(hamming(2, 2, labels=["01", "10"])[0])
    (8, ['00', '01', '10'])
    """
    bits = whole_number(bits, "bits", 1)
    q = whole_number(q, "q", 1)
    _check_entries(1 << min(2 * bits, bits + 4, 64))  # every word is written out, whatever q is
    _check_entries(_ball_size(bits, q) << bits)
    spell = tuple if labels is None else bit_string_spelling(listed(labels, "labels"), bits)
    words = [spell(word) for word in product((0, 1), repeat=bits)]
    masks = [sum(1 << i for i in places) for places in _flips(bits, q)]
    return tuple(dict.fromkeys(frozenset(words[centre ^ mask] for mask in masks) for centre in range(1 << bits)))


def ranking_set(relevance: Iterable[float]) -> frozenset[Word]:
    """Return the rankings that put no item above a more relevant one.

    Entry i of a ranking is item i's rank, 1 the best.

    >>> sorted(ranking_set((0, 1, 1)))
    [(3, 1, 2), (3, 2, 1)]
    """
    scores = listed(relevance, "the relevance scores")
    if not scores or not all(isinstance(score, Real) and score == score for score in scores):
        raise InputError(f"relevance scores are numbers, one for each item, not {relevance!r:.60}")
    ties = [[i for i, score in enumerate(scores) if score == level] for level in sorted(set(scores), reverse=True)]
    _check_entries(prod(factorial(min(len(tie), 20)) for tie in ties))
    rankings = []
    for blocks in product(*map(permutations, ties)):
        ranks = {item: rank for rank, item in enumerate(chain(*blocks), 1)}
        rankings.append(tuple(ranks[item] for item in range(len(scores))))
    return frozenset(rankings)


def ranking(items: int, top: int = 1, *, labels: Iterable[Hashable] | None = None) -> Family:
    """Return the `ranking_set` of every vector of relevance scores from 0 to `top`.

    Labels are tuples of ranks from 1. Given a class's `labels`, they are written as those are, such as "b>c>a".

    >>> len(ranking(3))
    7
    """
    items = whole_number(items, "items", 1)
    cuts = min(whole_number(top, "top", 1), items - 1)
    # A ranking lies in one set for each way to cut it into at most top + 1 blocks.
    _check_entries(factorial(min(items, 20)))
    _check_entries(factorial(items) * sum(comb(items - 1, count) for count in range(cuts + 1)))
    spell = tuple if labels is None else ranking_spelling(listed(labels, "labels"), items)
    spelled = {ranks: spell(ranks) for ranks in permutations(range(1, items + 1))}
    # Scores that skip a level give the same set as those that do not.
    vectors = (scores for scores in product(range(cuts + 1), repeat=items) if len(set(scores)) == max(scores) + 1)
    return tuple(frozenset(spelled[ranks] for ranks in ranking_set(relevance)) for relevance in vectors)
