"""For each condition of each rule, a false bound that only that condition keeps out.

Both checkers refuse the file, and the one-file checker accepts it once the condition is cut from its source.
"""

import json
import sys
from itertools import product
from pathlib import Path
from types import ModuleType

import pytest
from brute_files import is_true
from damage import refusal

from dimsolve.checker import checker
from dimsolve.proofs import fast_reading


def claim(model, rows, lower=0, tree=None, upper=None, family=None, **keys):
    table = {"rows": rows, "family": family}
    data = {"format": checker.FORMAT, "version": 2, "model": model, **keys}
    data["class"] = {key: value for key, value in table.items() if value}
    nodes = []
    data["lower"] = {"bound": lower, "tree": listed(tree or leaf(0), nodes), "nodes": nodes}
    return data | ({"upper": upper} if upper else {})


def listed(tree, nodes):
    """Inner nodes go into the list, which is the form that the compiled checker reads."""
    if "witness" in tree:
        return tree
    if "renamed" in tree:
        nodes.append({**tree, "renamed": listed(tree["renamed"], nodes)})
    else:
        nodes.append({**tree, "edges": [{**e, "child": listed(e["child"], nodes)} for e in tree["edges"]]})
    return len(nodes) - 1


def leaf(h):
    return {"witness": h}


def node(x, *edges):
    return {"instance": x, "edges": list(edges)}


def edge(show, child, predict=None, **keys):
    return ({} if predict is None else {"predict": predict}) | keys | {"show": show, "child": child}


def split(x, if_0, if_1):
    return node(x, edge(0, if_0, [1]), edge(1, if_1))


def stated(*rounds):
    """Rules with two predictions and two kinds of feedback; rounds[y][p] is the feedback and the loss."""
    entries = [{"cell": [y], "outcomes": [[[*fate, 0]] for fate in fates]} for y, fates in enumerate(rounds)]
    return {"predictions": [0, 1], "feedbacks": [0, 1], "rounds": entries}


SPLIT = split(0, leaf(0), leaf(1))
TWO, THREE = [[0], [1]], [[0], [1], [2]]
SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1]]
CORNER = SQUARE[:3]
PAIRS = [[1, 2], [0, 2], [0, 1]]
# The label 2 at the first instance leaves four hypotheses of dimension 1, which counting cannot tell from a square.
CUBE = [[*row, 0, 0, 0, 0] for row in product((0, 1), repeat=3)]
CUBE += [[2, 0, 0, *(int(x == h) for x in range(4))] for h in range(4)]
SHOWN, MUTE = ([(0, 0), (0, 1)], [(1, 1), (1, 0)]), [(0, 0), (0, 0)]
BANDIT = {
    "predictions": [0, 1, 2],
    "feedbacks": [0, 1],
    "rounds": [{"cell": [y], "outcomes": [[[int(p != y)] * 2 + [0]] for p in range(3)]} for y in range(3)],
}
UNLIKE = [[0, 0], [0, 1], [1, 2], [1, 3]]
AS_IF_ALIKE = {"hypotheses": [[0, 2], [1, 3]], "labels": [[1, 0, 2], [1, 2, 0], [1, 1, 3], [1, 3, 1]]}


def with_copy(model, rows, renaming, sets=False, **keys):
    """Two mistakes: a true split at the second instance, and a renamed copy of it."""
    make = (lambda x, a, b: node(x, edge([0], a), edge([1], b))) if sets else split
    original = make(1, leaf(0), leaf(1))
    return claim(model, rows, 2, make(0, original, {"renamed": original, **renaming}), **keys)


def pair_tree():
    def without(y):
        one, other = PAIRS[y]
        return edge(PAIRS[y], node(0, edge([one], leaf(one)), edge([other], leaf(other))))

    return node(0, *map(without, range(3)))


# The file, a piece of the checker's source, and what stands there once the condition is gone.
FALSE = {
    "T1 every label has an edge": (
        claim("Ldim", [[0]], 1, node(0, edge(0, leaf(0), [1]))),
        "rules.menu(x).holding.keys() - listed",
        "None",
    ),
    "T1 every label is often wrong": (
        claim(
            "MSdim", TWO, 1, node(0, edge([0], leaf(0), weight=1), edge([1], leaf(1), weight=1)), family=TWO, gamma="1"
        ),
        "not costly(1 - Fraction(share, total), gamma)",
        "False",
    ),
    "T1 no list holds all": (
        claim("ListLdim", TWO, 1, node(0, edge(0, leaf(0)), edge(1, leaf(1))), list_size=2),
        "<= list_size:",
        "< list_size:",
    ),
    "T2 the witness gives the label": (
        claim("Ldim", [[0]], 1, split(0, leaf(0), leaf(0))),
        "{shown: (1, 0)} if shown in cells else {}",
        "dict.fromkeys(cells, (1, 0))",
    ),
    "T2 the set is in the family": (
        claim("SLdim", THREE, 2, pair_tree(), family=THREE),
        "shown in self.family",
        "True",
    ),
    "T3 the prediction is not shown": (
        claim("Ldim", [[0]], 1, node(0, edge(0, leaf(0)))),
        "if p in shown:",
        "if False:",
    ),
    "T3 the witness does not allow it": (
        claim("LDknown", [[[0, 1]]], 1, split(0, leaf(0), leaf(0))),
        '(p not in cell, 0) for cell in able if p not in cell or self.model == "LDunknown"',
        "(1, 0) for cell in able",
    ),
    "T4 enough mistakes": (claim("Ldim", TWO, 2, SPLIT), "else 0)) < claim.lower", "else 0)) < 0"),
    "T4 the horizon": (claim("Ldim", TWO, 1, SPLIT, horizon=0), "depth > claim.horizon", "False"),
    "T4 few lies": (
        claim("Ldim", TWO, 4, split(0, *[split(0, *[split(0, SPLIT, SPLIT)] * 2)] * 2), lies=1),
        "lies > claim.lies",
        "False",
    ),
    "T5 the same cells": (
        with_copy("Ldim", CORNER, {"hypotheses": [[0, 2], [1, 2]]}),
        "cell != renamed(table.rows[h][x], renaming.labels.get(x, {}))",
        "False",
    ),
    "T5 a permutation": (
        with_copy("Ldim", CORNER, {"hypotheses": [[0, 2], [1, 2]], "labels": [[1, 1, 0]]}),
        "!= Labels(moved.values())",
        "is None",
    ),
    "T5 the family is kept": (
        with_copy("SLdim", UNLIKE, AS_IF_ALIKE, sets=True, family=[[0], [1], [2, 3]]),
        "renamed(s, moved) not in rules.family",
        "False",
    ),
    "T5 stated rules keep their labels": (
        with_copy("Mine", UNLIKE, AS_IF_ALIKE, rules=stated(*SHOWN, MUTE, MUTE)),
        "if rules.own or any(",
        "if any(",
    ),
    "U1 every instance": (
        claim("Ldim", [[0, 0], [0, 1]], upper={"bound": 0}),
        "range(table.width) if not game.holds",
        "range(1) if not game.holds",
    ),
    "U1 no listed state is won": (
        claim("Ldim", TWO, upper={"bound": 0, "states": [[0, 0, 0]]}),
        "is_won(state := found)",
        "not (state := found)",
    ),
    "U1 a mixture is seldom wrong": (
        claim(
            "MSdim",
            TWO,
            upper={"bound": 0, "mixtures": [{"weights": [[0, 1], [1, 1]], "at": [[0, 0]]}]},
            family=TWO,
            gamma="1/2",
        ),
        "share >= gamma",
        "share > gamma",
    ),
    "U2 the highest offset": (
        claim("LDunknown", [[0], [0], [1]], upper={"bound": 1}, offsets=[0, 1, 1]),
        "reverse=True",
        "reverse=False",
    ),
    "U2 the rounds left": (
        claim("LDunknown", SQUARE, upper={"bound": 0}, horizon=1),
        "need > rounds",
        "need >= rounds",
    ),
    "U3 the same hypotheses": (
        claim("Ldim", CUBE, upper={"bound": 2, "states": [[0, 0, 2]]}),
        "within(child, other) for other in others",
        "child[0] >= other[0] for other in others",
    ),
    "U3 no greater need": (
        claim("Ldim", SQUARE, upper={"bound": 1, "cites": [[0, 0]]}),
        "shift = their_need - need",
        "shift = 0",
    ),
    "U4 the weight": (
        claim("LDunknown", [[0, 0], [1, 0], [1, 1]], upper={"bound": 1}, offsets=[1, 0, 0]),
        "weight(levels) >> need)",
        "weight(levels) > 1 << need)",
    ),
    "U4 a resolving game": (
        claim("Mine", THREE, upper={"bound": 1}, rules=BANDIT),
        "if resolving and not",
        "if not",
    ),
    "U5 sets do not halve": (
        claim("SLdim", THREE, upper={"bound": 1}, family=PAIRS),
        "return False, False, Fraction(1)",
        "return False, False, Fraction(2)",
    ),
    "U5 the most labels": (
        claim("BLdim", THREE, upper={"bound": 1}),
        "max(2, *(len(menu.holding) for menu in self.menus))",
        "2",
    ),
    "U5 each cell has a safe prediction": (
        claim("Mine", [[0]], upper={"bound": 0}, rules=stated([(0, 1), (0, 1)])),
        "if shrinking and not hidden",
        "if not hidden",
    ),
    "U6 few errors": (
        claim("Ldim", SQUARE, upper={"bound": 1}),
        "more | fewer & wrong",
        "more | fewer & wrong & ~erring[1]",
    ),
    "U6 a game that halves": (
        claim("BLdim", THREE, upper={"bound": 1}),
        "if not self.halving:\n",
        "if False:\n",
    ),
    "U6 long paths elsewhere": (
        claim("BLdim", THREE, upper={"bound": 1}),
        "table.width) if self.halving else longest",
        "table.width)",
    ),
    "U7 all allow the other label": (
        claim("LDknown", [[pair] for pair in PAIRS], upper={"bound": 0}),
        "allows[y] <= a",
        "allows[y] & a",
    ),
    "U8 a harder model": (
        claim("LDknown", [[0, 0], [[0, 2], 1], [1, 0], [1, 2]], upper={"bound": 1, "model": "LDset"}),
        "MULTI_LABEL[MULTI_LABEL.index(claim.model) :]",
        "MULTI_LABEL",
    ),
    "U9 the chances": (claim("Ldim", TWO, upper={"bound": 2}, lies=1), ">= CERTAIN", "> CERTAIN"),
    "U9 the lives": (claim("Ldim", TWO, upper={"bound": 2}, lies=1), "need < sum(counts)", "need + 1 < sum(counts)"),
    "U10 the child is not won": (claim("Ldim", TWO, upper={"bound": 0}), "not is_won(state) and all(", "all("),
    "U10 every instance": (claim("Ldim", SQUARE, upper={"bound": 1}), "all(self.holds(", "any(self.holds("),
    "U11 the same moves": (
        claim(
            "Ldim",
            CUBE,
            upper={
                "bound": 2,
                "states": [[0, 0, 2], [0, 0, 1], [0, 1, 1], [0, 2, 1]],
                "renamed": [[2, 1], [3, 1], [4, 1]],
            },
        ),
        "all(matches.values())",
        "True",
    ),
    "U11 no greater need": (
        claim(
            "Ldim",
            SQUARE,
            upper={"bound": 1, "states": [[0, 0, 0], [0, 1, 0]], "renamed": [[1, 0, 0, 1], [2, 0, 0, 2]]},
        ),
        "within(state, (other[0], levels, other[2]))",
        "True",
    ),
    "U11 not of itself": (
        claim("Ldim", SQUARE, upper={"bound": 1, "renamed": [[0, 0]]}),
        "in renamings if n != original}",
        "in renamings if n == original}; renamings = []",
    ),
    "U11 not of each other": (
        claim("Ldim", SQUARE, upper={"bound": 1, "states": [[0, 0, 0], [0, 1, 0]], "renamed": [[1, 2], [2, 1]]}),
        "original in copies",
        "False",
    ),
    "U11 matched by the same moves": (
        claim(
            "Ldim",
            CUBE,
            upper={
                "bound": 2,
                "states": [[0, 0, 2], [0, 0, 1], [0, 1, 1], [0, 2, 1]],
                "matched": [[n, 1, 7, 8, 1, 3, 2, 4] for n in (2, 3, 4)],
            },
        ),
        "all(matches.values())",
        "True",
    ),
    "U13 one instance of the orbit is answered": (
        claim("Ldim", SQUARE, upper={"bound": 1, "matched": [[0, 0, 0, 0, 0, 1, 1, 0]]}),
        "not matches[x] <= left",
        "matches[x] != {x}",
    ),
    "U13 the same moves": (
        claim("Ldim", CUBE, upper={"bound": 2, "renamed": [[0, 0, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3]]}),
        "{x: alike[move] for x, move in self.moves(rows).items()}",
        "{x: {3} for x in self.moves(rows)}",
    ),
    "U13 the same needs": (
        claim(
            "LDunknown", [[0, 0], [1, 0], [1, 1]], upper={"bound": 1, "renamed": [[0, 0, 2, 1, 0]]}, offsets=[1, 0, 0]
        ),
        "within(state, (other[0], levels, other[2]))",
        "True",
    ),
    "U12 small covers": (
        claim("SLdim", THREE, upper={"bound": 1, "helly": 2}, family=PAIRS),
        "growth // (growth - 1)",
        "growth // (growth - 1) + 1",
    ),
    "U12 large covers": (claim("Ldim", SQUARE, upper={"bound": 1, "cover": 3}), "math.ceil(growth))", "2)"),
    "U12 the replies are disjoint": (
        claim("SLdim", THREE, upper={"bound": 1, "cover": 3}, family=PAIRS),
        "len(honest) == len(set(honest))",
        "True",
    ),
}


@pytest.mark.parametrize("name", FALSE)
def test_a_false_bound_passes_only_without_its_condition(name, monkeypatch):
    data, condition, without = FALSE[name]
    assert not is_true(data)
    assert refusal(data)
    read = fast_reading.parse(bytearray(json.dumps(data).encode()), checker.Limits())
    assert isinstance(read["lower"]["tree"], fast_reading.Packed)
    source, lax = Path(checker.__file__).read_text(), ModuleType("lax")
    assert source.count(condition) == 1
    monkeypatch.setitem(sys.modules, "lax", lax)
    exec(source.replace(condition, without), vars(lax))
    assert lax.check(data, lax.Limits()).lower == data["lower"]["bound"]
