"""The true value of the game that a certificate describes, by brute force. Nothing here comes from dimsolve."""

import json
import math
from fractions import Fraction
from functools import cache
from itertools import product

import brute_rounds

# With at most three labels and three or four sets, each player has a best distribution in twelfths.
TWELFTHS = [shares for shares in product(range(13), repeat=3) if sum(shares) == 12]


def msdim(rows, family, gamma):
    @cache
    def evades(sets):
        return any(
            all(s == 12 or Fraction(12 - s, 12) < gamma for s in (sum(m[y] for y in a) for a in sets)) for m in TWELFTHS
        )

    @cache
    def reaches(alive, d):
        if not alive or not d:
            return bool(alive)
        return any(
            not evades(frozenset(a for a in family if reaches(tuple(r for r in alive if r[x] and r[x] <= a), d - 1)))
            for x in range(len(rows[0]))
        )

    return next(d for d in range(len(rows) + 1) if not reaches(rows, d + 1))


def stated_game(data, as_set):
    """The game of a file's own rules, in its units."""

    def table(predictions, entries):
        rounds = {as_set(entry["cell"]): dict(zip(predictions, entry["outcomes"], strict=True)) for entry in entries}
        return predictions, lambda cell, p: [
            (f, math.inf if loss == "inf" else loss, *rest) for f, loss, *rest in rounds[cell][p]
        ]

    rules = data["rules"]
    terms = data.get("lies", 0), data.get("budget", 0)
    if "rounds" in rules:
        return brute_rounds.Rounds(*table(range(len(rules["predictions"])), rules["rounds"]), *terms)
    tables = {x: table(item["predict"], item["rounds"]) for item in rules["tables"] for x in item["instances"]}
    return brute_rounds.Rounds(*tables[0], *terms, tables)


@cache
def _value(text):
    data = json.loads(text)
    table, lies = data["class"], data.get("lies", 0)

    def as_set(cell):
        return frozenset(cell if isinstance(cell, list) else [cell]) - {None}

    rows = [list(map(as_set, row)) for row in table["rows"]]
    family = [as_set(labels) for labels in table.get("family", ())]
    labels = set(range(len(table.get("labels", ())))).union(*family, *(cell for row in rows for cell in row))
    if data["model"] == "MSdim":
        return min(msdim(tuple(map(tuple, rows)), family, Fraction(data["gamma"])), data.get("horizon", math.inf))
    if "rules" in data:
        game = stated_game(data, as_set)
    else:
        game = brute_rounds.built_in(data["model"], labels or {0}, data.get("list_size"), lies, family)
    return brute_rounds.value(rows, game, data.get("offsets"), data.get("horizon"))


def value_of(data):
    """The true value of the game that a file describes."""
    return _value(json.dumps({key: value for key, value in data.items() if key not in ("lower", "upper")}))


def is_true(data):
    return float(data["lower"]["bound"]) <= value_of(data) <= data.get("upper", {"bound": math.inf})["bound"]
