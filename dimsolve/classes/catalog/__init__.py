"""Named classes. Each function returns a `HypothesisClass`, and `CATALOG` holds them all by name."""

from collections.abc import Callable

from dimsolve.classes.catalog.combine import product, union
from dimsolve.classes.catalog.cube import (
    conjunctions,
    decision_lists,
    disjunctions,
    halfspaces,
    hamming_balls,
    parities,
)
from dimsolve.classes.catalog.papers import (
    chen_cheng_tang,
    co_singleton_constants,
    constants,
    eight_labels,
    h3,
    hamming_constants,
    known_below_unknown,
    no_clash_above_vc,
    ranking_constants,
    set_below_known,
    three_apart,
    two_constants,
    warmuth,
)
from dimsolve.classes.catalog.points import (
    all_functions,
    boxes,
    intervals,
    neighbourhoods,
    subsets,
    thresholds,
    total_orders,
)
from dimsolve.classes.catalog.seeded import random_binary, random_graph, random_multiclass, random_multilabel
from dimsolve.classes.hypothesis_class import HypothesisClass

# In the order in which `dimsolve catalog` lists them, with a line for each kind.
_ENTRIES: tuple[Callable[..., HypothesisClass], ...] = (
    *(thresholds, intervals, boxes, subsets, all_functions, total_orders, neighbourhoods),
    *(conjunctions, disjunctions, parities, decision_lists, halfspaces, hamming_balls),
    *(random_binary, random_multiclass, random_multilabel, random_graph),
    *(h3, two_constants, constants, co_singleton_constants, eight_labels, ranking_constants, hamming_constants),
    *(set_below_known, known_below_unknown, three_apart, warmuth, chen_cheng_tang, no_clash_above_vc),
    *(union, product),
)
CATALOG: dict[str, Callable[..., HypothesisClass]] = {entry.__name__: entry for entry in _ENTRIES}
__all__ = ["CATALOG", *CATALOG]
