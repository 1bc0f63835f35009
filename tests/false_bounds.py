"""For each condition of each rule, a false bound that only that condition keeps out."""

import sys
from itertools import product
from pathlib import Path
from types import ModuleType

from dimsolve.checker import checker


def claim(model, rows, lower=0, tree=None, upper=None, family=None, **keys):
    table = {"rows": rows, "family": family}
    data = {"format": checker.FORMAT, "version": 3, "model": model, **keys}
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
    """Rules with two predictions and three kinds of feedback; rounds[y][p] is the feedback, the loss and any spent."""
    entries = [
        {"cell": [y], "outcomes": [[[feedback, loss, 0, *spent]] for feedback, loss, *spent in fates]}
        for y, fates in enumerate(rounds)
    ]
    return {"predictions": [0, 1], "feedbacks": [0, 1, 2], "rounds": entries}


def by_instance(*rules):
    """The same rules, each at one instance."""
    tables = [{"instances": [x], "predict": [0, 1], "rounds": some["rounds"]} for x, some in enumerate(rules)]
    return {"predictions": [0, 1], "feedbacks": [0, 1, 2], "tables": tables}


def for_ever(if_0, if_1):
    """Whatever is predicted, show something and ask again."""
    return node(0, edge(if_0, leaf(0), [1], again=True), edge(if_1, leaf(1), again=True))


def weighed(bound, *weights):
    """A strategy by counting, with these parts of 1 as the weights for the needs 1, 2, ..."""
    rows = [[need, [checker.CERTAIN // part]] for need, part in enumerate(weights, 1)]
    return {"bound": bound, "facts": {"factor": "2"}, "weights": rows}


def factor(g):
    return {"facts": {"visible": True, "factor": str(g)}}


def overlap(share, **facts):
    return {"facts": {"halving": True, "overlap": share, **facts}}


SPLIT = split(0, leaf(0), leaf(1))
TWO, THREE = [[0], [1]], [[0], [1], [2]]
SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1]]
CORNER = SQUARE[:3]
PAIRS = [[1, 2], [0, 2], [0, 1]]
H3 = [[pair] for pair in PAIRS]
# The label 2 at the first instance leaves four hypotheses of dimension 1, which counting cannot tell from a square.
CUBE = [[*row, 0, 0, 0, 0] for row in product((0, 1), repeat=3)]
CUBE += [[2, 0, 0, *(int(x == h) for x in range(4))] for h in range(4)]
SHOWN, MUTE = ([(0, 0), (0, 1)], [(1, 1), (1, 0)]), [(2, 0), (2, 0)]
UNTOLD = [(2, 0), (2, 1)], [(2, 1), (2, 0)]  # the feedback is always the same
DOUBLED = [(0, 0), (0, 2)], [(1, 2), (1, 0)]  # the label is shown, and a mistake costs 2
SPENDING = [(0, 0), (0, 0, 1)], [(1, 0, 1), (1, 0)]  # the label is shown, and a mistake spends 1
NOISY = stated(*SHOWN) | {  # any label may be shown, by a lie
    "rounds": [
        {"cell": [y], "outcomes": [[[f, int(f != p), int(f != y)] for f in (0, 1)] for p in (0, 1)]} for y in (0, 1)
    ]
}
ONLY_WRONG = {  # the one prediction that is offered is a mistake
    "predictions": [0, 1],
    "feedbacks": [0],
    "tables": [{"instances": [0], "predict": [0], "rounds": [{"cell": [1], "outcomes": [[[0, 1, 0]]]}]}],
}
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


def moved_to_the_second_instance(*hypotheses):
    return {"renamed": split(0, leaf(0), leaf(2)), "instances": [[0, 1]], "hypotheses": list(hypotheses)}


def pair_tree():
    def without(y):
        one, other = PAIRS[y]
        return edge(PAIRS[y], node(0, edge([one], leaf(one)), edge([other], leaf(other))))

    return node(0, *map(without, range(3)))


# The file, a piece of the checker's source, and what stands there once the condition is gone.
FALSE = {
    "T1 every label has an edge": (
        claim("Ldim", [[0]], 1, node(0, edge(0, leaf(0), [1]))),
        "if missing:",
        "if False:",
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
        "honest = cells & {self.table.code_of.get(shown)}",
        "honest = cells",
    ),
    "T2 the set is in the family": (
        claim("SLdim", THREE, 2, pair_tree(), family=THREE),
        "self.holders.get(shown, Cells())",
        "self.holders.get(shown, cells)",
    ),
    "T3 the prediction is not shown": (
        claim("Ldim", [[0]], 1, node(0, edge(0, leaf(0)))),
        "len(costs) < len(tried)",
        "False",
    ),
    "T3 the witness does not allow it": (
        claim("LDknown", [[[0, 1]]], 1, split(0, leaf(0), leaf(0))),
        "MISTAKE, self.table.cells[cell], all_but=True)",
        "MISTAKE, Labels(), all_but=True)",
    ),
    "T4 enough mistakes": (claim("Ldim", TWO, 2, SPLIT), "if total < bound and", "if False and"),
    "T4 the horizon": (claim("Ldim", TWO, 1, SPLIT, horizon=0), "depth > terms.horizon", "False"),
    "T4 few lies": (
        claim("Ldim", TWO, 4, split(0, *[split(0, *[split(0, SPLIT, SPLIT)] * 2)] * 2), lies=1),
        "lies > terms.lies",
        "False",
    ),
    "T5 the same cells": (
        with_copy("Ldim", CORNER, {"hypotheses": [[0, 2], [1, 2]]}),
        "!= expected:",
        "is None:",
    ),
    "T5 a permutation": (
        with_copy("Ldim", CORNER, {"hypotheses": [[0, 2], [1, 2]], "labels": [[1, 1, 0]]}),
        "set(moved) != set(moved.values())",
        "False",
    ),
    "T5 the family is kept": (
        with_copy("SLdim", UNLIKE, AS_IF_ALIKE, sets=True, family=[[0], [1], [2, 3]]),
        "renamed(shown, moved) in self.holders",
        "True",
    ),
    "T5 stated rules are alike after a cycle": (
        with_copy("Mine", UNLIKE, AS_IF_ALIKE, rules=stated(*SHOWN, MUTE, MUTE)),
        "self.without_names(cycle) == original",
        "original",
    ),
    "T5 stated rules are alike after a swap": (
        with_copy(
            "Mine",
            [[0, 0], [0, 1], [1, 0], [1, 2]],
            {"hypotheses": [[0, 2], [1, 3]], "labels": [[1, 1, 2], [1, 2, 1]]},
            rules=stated(*SHOWN, *SHOWN),
        ),
        "self.without_names(swap) ==",
        "",
    ),
    "T2 each of an edge's predictions has the feedback": (
        claim("Mine", [[0]], 1, node(0, edge(0, leaf(0))), rules=stated([(0, 1), (1, 0)])),
        "len(costs) < len(tried)",
        "False",
    ),
    "T3 the least loss counts": (
        claim("Mine", [[0]], 1, node(0, edge(0, leaf(0))), rules=stated(SHOWN[0])),
        "Cost(min(other.loss, path.loss)",
        "Cost(max(other.loss, path.loss)",
    ),
    "U1 a visible mistake costs one unit": (
        claim("Mine", TWO, upper={"bound": 1, **factor(2)}, rules=stated(*DOUBLED), unit="1"),
        "prices - {ONE_MISTAKE})",
        "prices - {ONE_MISTAKE, (2, 0)})",
    ),
    "U2 the heaviest loss": (
        claim("Mine", TWO, upper={"bound": 1}, rules=stated(*DOUBLED), unit="1", horizon=1),
        "need <= rounds * self.heaviest",
        "need <= rounds",
    ),
    "U4 losses of one unit": (
        claim("Mine", SQUARE, upper={"bound": 2, "facts": {"halving": True}}, rules=stated(*DOUBLED), unit="1"),
        "or prices - {FREE, ONE_MISTAKE} or",
        "or",
    ),
    "U4 no lies": (
        claim("Ldim", TWO, upper={"bound": 1, "facts": {"visible": True, "halving": True}}, lies=1),
        "(lies or prices",
        "(prices",
    ),
    "U1 every instance": (
        claim("Ldim", [[0, 0], [0, 1]], upper={"bound": 0}),
        "range(board.table.width) if not board.holds",
        "range(1) if not board.holds",
    ),
    "U1 no listed state is won": (
        claim("Ldim", TWO, upper={"bound": 0, "states": [[0, 0, 0]]}),
        "if child.is_won:",
        "if False:",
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
        "need <= rounds * self.heaviest",
        "need < rounds * self.heaviest",
    ),
    "U3 the same hypotheses": (
        claim("Ldim", CUBE, upper={"bound": 2, "states": [[0, 0, 2]]}),
        "within(child, other) for other in others",
        "child.groups[0][0] >= other.groups[0][0] for other in others",
    ),
    "U3 no greater need": (
        claim("Ldim", SQUARE, upper={"bound": 1, "cites": [[0, 0]]}),
        "self.need <= other.need and",
        "",
    ),
    "U4 the weight": (
        claim("LDunknown", [[0, 0], [1, 0], [1, 1]], upper={"bound": 1}, offsets=[1, 0, 0]),
        "+ self.must_pass",
        "+ 1",
    ),
    "U4 a resolving game": (
        claim("Mine", THREE, upper={"bound": 1, "facts": {"halving": True}}, rules=BANDIT),
        "or not all(menu.is_resolving for menu in useful)",
        "",
    ),
    "U5 sets do not halve": (
        claim("SLdim", THREE, upper={"bound": 1, **factor(2)}, family=PAIRS),
        "(factor <= 2 and self.is_resolving)",
        "(factor <= 2)",
    ),
    "U5 the factor is confirmed": (
        claim("BLdim", THREE, upper={"bound": 1, **factor(2)}),
        "factor == 1 or",
        "factor <= 2 or",
    ),
    "U5 each cell has a safe prediction": (
        claim("Mine", [[0]], upper={"bound": 0, **factor(1)}, rules=stated([(0, 1), (0, 1)])),
        "if not self.is_shrinking:",
        "if False:",
    ),
    "U6 few errors": (
        claim("Ldim", SQUARE, upper={"bound": 1}),
        "more | fewer & wrong",
        "more | fewer & wrong & ~erring[1]",
    ),
    "U6 a game that halves": (
        claim("BLdim", THREE, upper={"bound": 1}),
        "if not self.facts.halving:\n",
        "if False:\n",
    ),
    "U6 long paths elsewhere": (
        claim("BLdim", THREE, upper={"bound": 1}),
        "if self.facts.halving:\n",
        "if True:\n",
    ),
    "U7 a kept feedback does as much": (
        claim("LDknown", [[pair] for pair in PAIRS], upper={"bound": 0, "menus": [{"predict": [0], "show": [0]}]}),
        "does_as_much(kept, other) for kept",
        "True for kept",
    ),
    "U8 a harder model": (
        claim("LDknown", [[0, 0], [[0, 2], 1], [1, 0], [1, 2]], upper={"bound": 1, "model": "LDset"}),
        "MULTI_LABEL[MULTI_LABEL.index(model) :]",
        "MULTI_LABEL",
    ),
    "U9 the chances": (claim("Ldim", TWO, upper={"bound": 2}, lies=1), "sizes) < CERTAIN", "sizes) <= CERTAIN"),
    "U9 a round keeps the weight": (
        claim("Mine", TWO, upper=weighed(1, 4), rules=stated(*DOUBLED)),
        "if not is_kept(need, budget, before):",
        "if False:",
    ),
    "U9 one mean serves both replies of a duel": (
        claim("Mine", TWO, upper=weighed(1, 3), rules=stated(*DOUBLED)),
        "return least <= most",
        "return True",
    ),
    "U9 hidden mistakes need a resolving game": (
        claim("Mine", TWO, upper=weighed(1, 2, 4), rules=stated(*UNTOLD), horizon=4),
        "return factor <= 2 and self.is_resolving",
        "return True",
    ),
    "U15 the lives": (claim("Ldim", TWO, upper={"bound": 2}, lies=1), "least_need > self", "least_need >= self"),
    "U15 no trap": (
        claim("Mine", TWO, upper={"bound": 1, "facts": {"finite": True}}, rules=stated(*UNTOLD)),
        "if facts.finite and not all(",
        "if False and not all(",
    ),
    "U15 no trap among fewer cells": (
        claim("Mine", THREE, upper={"bound": 2, "facts": {"finite": True}}, rules=stated(*UNTOLD, SHOWN[0])),
        "waiting += fewer",
        "pass",
    ),
    "U15 nothing need be spent": (
        claim("Mine", TWO, upper={"bound": 1, "facts": {"finite": True}}, rules=stated(*SPENDING)),
        "if not self.spending(self.cells) and (",
        "if (",
    ),
    "U16 a mistake leaves a safe prediction": (
        claim("Mine", THREE, upper={"bound": 1, "facts": {"settles": True}}, rules=BANDIT),
        "if facts.settles and (",
        "if False and (",
    ),
    "U16 no lies": (
        claim("Mine", [[0]], upper={"bound": 1, "facts": {"settles": True}}, rules=NOISY, lies=2),
        "(lies or not all(menu.settling",
        "(not all(menu.settling",
    ),
    "U16 nothing is spent": (
        claim("Mine", TWO, upper={"bound": 1, "facts": {"settles": True}}, rules=stated(*SPENDING)),
        "unsettled | self.spending(self.cells)",
        "unsettled",
    ),
    "U2 no round is heavier": (
        claim("Mine", TWO, upper={"bound": 1, "facts": {"heaviest": [1, 0]}}, rules=stated(*DOUBLED), horizon=1),
        "if facts.heaviest and not all(",
        "if False and not all(",
    ),
    "U2 the time to pass the budget": (
        claim("Mine", TWO, upper={"bound": 1}, rules=stated(*SPENDING), horizon=1),
        "budget < rounds * self.most_spent",
        "False",
    ),
    "U3 no more budget left": (
        claim("Mine", SQUARE, upper={"bound": 0, "cites": [[0, 0]]}, rules=stated(*SPENDING), budget=1),
        "and self.budget <= other.budget",
        "",
    ),
    "U7 a prediction that the instance offers": (
        claim("Mine", [[1]], upper={"bound": 0, "menus": [{"predict": [1]}]}, rules=ONLY_WRONG),
        "not in self.predictions:",
        "< 0:",
    ),
    "T3 what each prediction spends": (
        claim("Mine", [[0]], 2, node(0, edge(0, leaf(0))), rules=stated([(0, 1), (0, 0, 1)]), horizon=1),
        "return set(costs)",
        "return {max(costs, key=lambda cost: cost.spent)}",
    ),
    "T4 the budget is passed": (
        claim("Mine", TWO, "inf", SPLIT, rules=stated(*SPENDING), budget=1),
        "spent <= terms.budget",
        "spent < terms.budget",
    ),
    "T5 the same rules": (
        claim(
            "Mine",
            SQUARE,
            4,
            split(0, moved_to_the_second_instance([2, 1]), moved_to_the_second_instance([0, 2], [2, 3])),
            rules=by_instance(stated(*DOUBLED), stated(*SHOWN)),
        ),
        "if rules.at(x) is not rules.at(",
        "if None is rules.at(",
    ),
    "T6 the witness is charged": (
        claim("Mine", [[0]], "inf", node(0, edge(0, leaf(0), again=True)), rules=stated(SHOWN[0])),
        "if edge.again and not cost.charges:",
        "if False:",
    ),
    "T6 every witness survives": (
        claim("Mine", TWO, "inf", for_ever(0, 1), rules=stated(*SHOWN)),
        "enumerate(edges) if edge.again]",
        "enumerate(edges) if False]",
    ),
    "T6 without a lie": (
        claim("Mine", TWO, "inf", for_ever(0, 1), rules=NOISY, lies=1),
        "if any(cost.lies for cost in costs(i, h)):",
        "if not costs(i, h):",
    ),
    "T6 no horizon": (
        claim("Mine", TWO, 2, for_ever(2, 2), rules=stated(*UNTOLD), horizon=1),
        "and rules.terms.horizon is None",
        "",
    ),
    "U10 the child is not won": (claim("Ldim", TWO, upper={"bound": 0}), "not state.is_won and all(", "all("),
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
        "within(state, pulled_back)",
        "True",
    ),
    "U11 not of itself": (
        claim("Ldim", SQUARE, upper={"bound": 1, "renamed": [[0, 0]]}),
        "if like.state != like.original}",
        "if like.state == like.original}; strategy.likenesses = []",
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
        "within(state, pulled_back)",
        "True",
    ),
    "U12 small covers": (
        claim("SLdim", THREE, upper={"bound": 1, **factor(2)}, family=PAIRS),
        "factor // (factor - 1)",
        "factor // (factor - 1) + 1",
    ),
    "U12 large covers": (claim("Ldim", SQUARE, upper={"bound": 1, **factor(3)}), "math.ceil(factor)", "2"),
    "U12 the replies are disjoint": (
        claim("SLdim", THREE, upper={"bound": 1, **factor(3)}, family=PAIRS),
        "len(honest) == len(set(honest))",
        "True",
    ),
    "U14 the cells meet": (
        claim("LDunknown", TWO, upper={"bound": 0, **overlap("1/3")}),
        "if facts.overlap and not all(",
        "if False and not all(",
    ),
    "U14 the share": (
        claim("LDunknown", H3, upper={"bound": 0, **overlap("2/3")}),
        "if common < share * safe.bit_count():",
        "if not common:",
    ),
    "U14 the threshold": (
        claim("LDunknown", H3, upper={"bound": 0, **overlap("1/2")}),
        "(1 + meeting) / 2",
        "(1 + meeting) / 2 + Fraction(1, 240)",
    ),
    "U14 a tie is open if tops can make it": (
        claim("LDunknown", H3, upper={"bound": 0, **overlap("1/2")}),
        "meeting.denominator != 1",
        "True",
    ),
    "U14 the fewest for one mistake": (
        claim("LDknown", H3, upper={"bound": 0, **overlap("1/2", visible=True)}),
        "math.ceil(meeting) + 1",
        "math.ceil(meeting) + 2",
    ),
}


def lax_checker(name, monkeypatch):
    """The one-file checker, with the condition that keeps this false bound out cut from its source."""
    _, condition, without = FALSE[name]
    source, lax = Path(checker.__file__).read_text(), ModuleType("lax")
    assert source.count(condition) == 1
    monkeypatch.setitem(sys.modules, "lax", lax)
    exec(source.replace(condition, without), vars(lax))
    return lax
