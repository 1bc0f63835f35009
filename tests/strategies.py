"""Small classes for Hypothesis, and random ones of middle size."""

from random import Random

from brute import parse
from hypothesis import strategies as st

# (LDset, LDknown, LDunknown) for the smallest classes that separate the models.
SEPARATING = {
    (1, 2, 2): parse("0 0, 02 1, 1 0, 1 2"),
    (1, 1, 2): parse("0 0 1, 1 2 1, 012 1 0, 012 1 1"),
    (1, 2, 3): parse("2 1 012 0, 0 012 0 0, 12 0 02 0, 0 01 12 0, 012 02 12 1, 01 1 02 12, 01 1 1 2, 0 02 01 1"),
}

MODELS = ["Ldim", "LDset", "LDknown", "LDunknown", "SLdim"]


@st.composite
def problems(draw, model):
    """(rows, options). The cells come from a drawn seed: Hypothesis's own lists are mostly of dimension 0 or 1."""
    rng = Random(draw(st.integers(0, 2**32)))
    if model in MODELS[1:4] and rng.random() < 0.4:  # random classes rarely separate the models, but these do
        rows = [list(row) for row in rng.choice(list(SEPARATING.values()))][:6]
        rng.choice(rows)[rng.randrange(len(rows[0]))] = frozenset(rng.sample(range(3), rng.randint(1, 3)))
        options = {}
    else:
        rows, options = random_problem(rng, model, rng.randint(1, 7), rng.randint(1, 3), rng.randint(2, 4))
    if rng.random() < 0.3:
        options["horizon"] = rng.randint(0, 3)
    if model == "LDunknown" and rng.random() < 0.5:
        options["offsets"] = [rng.choice([0, 0, 1, 1, 2, 4]) for _ in rows]
    return rows, options


def random_problem(rng, model, hypotheses, instances, labels):
    def some_labels(most):
        return frozenset(rng.sample(range(labels), rng.randint(1, most)))

    if model in ("Ldim", "SLdim"):
        rows = [[rng.randrange(labels) for _ in range(instances)] for _ in range(hypotheses)]
    else:
        most = rng.randint(1, labels)
        rows = [[some_labels(most) for _ in range(instances)] for _ in range(hypotheses)]
    if model != "SLdim":
        return rows, {}
    family = [some_labels(labels) for _ in range(rng.randint(1, 2 * labels))]
    return rows, {"family": [*family, frozenset([rows[0][0], labels])]}


def chain(n):
    """n hypotheses whose LDunknown is 2, though it takes n - 1 rounds to force the second mistake."""

    def cell(h, x):
        if x < h - 1:
            return {0, 1, 2}
        return {0} if x == h else {1}

    rows = [[cell(h, x) for x in range(n - 1)] for h in range(n)]
    rows[0][1], rows[1][1], rows[-1][-2] = {0}, {2}, {1}
    return rows


def hard(model):
    """(rows, options) that no engine settles in the time of a test."""
    rng = Random(0)
    if model in ("Ldim", "SLdim"):
        rows = [[rng.randrange(6 if model == "Ldim" else 4) for _ in range(200)] for _ in range(3000)]
        return rows, {"family": [{0, 1}, {1, 2}, {0, 2}, {3}, {0, 3}]} if model == "SLdim" else {}
    return [[frozenset(rng.sample(range(5), 2)) for _ in range(200)] for _ in range(3000)], {}
