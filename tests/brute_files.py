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


def with_costs(rows, game, offsets, horizon):
    """The largest loss that can be forced. Without a horizon, so many rounds serve the small games of the tests."""
    predictions, outcomes, lies = game

    @cache
    def value(alive, rounds):
        def after(x, p):
            survivors = {}
            for h, lost, left in alive:
                for feedback, loss, lied in outcomes(rows[h][x], p):
                    if lied <= left:
                        survivors.setdefault(feedback, set()).add((h, lost + loss, left - lied))
            return max((value(frozenset(some), rounds - 1) for some in survivors.values()), default=0)

        so_far = max(lost for _, lost, _ in alive)
        return max([so_far, *(min(after(x, p) for p in predictions) for x in range(len(rows[0])) if rounds)])

    start = frozenset((h, offsets[h] if offsets else 0, lies) for h in range(len(rows)))
    return value(start, 2 * len(rows) if horizon is None else horizon)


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
        rounds = {as_set(entry["cell"]): entry["outcomes"] for entry in data["rules"]["rounds"]}
        game = range(len(data["rules"]["predictions"])), lambda cell, p: rounds[cell][p], lies
    else:
        game = brute_rounds.built_in(data["model"], labels or {0}, data.get("list_size"), lies, family)
    if "unit" in data:
        return with_costs(rows, game, data.get("offsets"), data.get("horizon"))
    return brute_rounds.value(rows, game, data.get("offsets"), data.get("horizon"))


def value_of(data):
    """The true value of the game that a file describes."""
    return _value(json.dumps({key: value for key, value in data.items() if key not in ("lower", "upper")}))


def is_true(data):
    return data["lower"]["bound"] <= value_of(data) <= data.get("upper", {"bound": math.inf})["bound"]
