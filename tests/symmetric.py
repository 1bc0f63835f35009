"""Seeded classes with a symmetry that the order of their rows and columns, and the names of their labels, hide."""

from itertools import combinations
from random import Random

from own_models import Apple, Bandit, Known

from dimsolve import HypothesisClass


def orbit_union(rng, cells, instances, size, relabellings):
    """Whole orbits of random rows, under one or two maps of the instances and of each instance's labels."""
    maps = [
        [(x, rng.choice(relabellings)) for x in rng.sample(range(instances), instances)]
        for _ in range(rng.choice([1, 1, 2]))
    ]
    rows = {}
    for _ in range(size):
        waiting = [tuple(rng.choice(cells) for _ in range(instances))]
        while waiting and len(rows) < 2 * size:
            row = waiting.pop()
            if row not in rows:
                rows[row] = None
                waiting += [tuple(frozenset(moved[y] for y in row[x]) for x, moved in one) for one in maps]
        if len(rows) >= size:
            break
    spoils_symmetry = rng.random() < 0.2 and len(rows) > 1
    return rng.sample(list(rows), len(rows) - 1 if spoils_symmetry else len(rows))


def shuffled(rows, seed=0):
    rng = Random(seed)
    order = rng.sample(range(len(rows[0])), len(rows[0]))
    return [[row[x] for x in order] for row in rng.sample(list(rows), len(rows))]


# The model, its options, the labels, the sizes of the cells, the most instances, and about the most rows.
KINDS = {
    "split": ("Ldim", {}, 2, [1], 9, 90),
    "wide": ("Ldim", {}, 2, [1], 40, 24),
    "multiclass": ("Ldim", {}, 3, [1], 6, 90),
    "partial": ("Ldim", {}, 2, [0, 1, 1], 7, 90),
    "set": ("LDset", {}, 3, [1, 1, 2], 6, 90),
    "known": ("LDknown", {}, 4, [1, 2], 5, 60),
    "known, many cells": ("LDknown", {}, 9, [2], 4, 50),
    "unknown": ("LDunknown", {}, 3, [1, 2], 5, 30),
    "offsets": ("LDunknown", {"offsets": True}, 3, [1, 2], 4, 16),
    "horizon": ("LDunknown", {"horizon": 4}, 3, [1, 2], 6, 40),
    "family": ("SLdim", {"family": [{y, (y + 1) % 4, (y + 2) % 4} for y in range(4)]}, 4, [1], 3, 12),
    "bandit": ("BLdim", {}, 3, [1], 4, 14),
    "lies": ("Ldim", {"lies": 1}, 2, [1], 5, 10),
    "own": (Known(), {}, 3, [1, 2], 5, 40),
    "own, with offsets": (Bandit(), {"offsets": True}, 3, [1], 3, 5),
    "unlike labels": (Apple(), {"horizon": 5}, 2, [1], 6, 14),
}


def symmetric_question(kind, seed):
    """(H, model, options, the rows as sets)."""
    rng = Random(f"{kind} {seed}")
    model, options, labels, sizes, instances, size = KINDS[kind]
    cells = [frozenset(some) for count in sizes for some in combinations(range(labels), count)]
    turns = [[(y + step) % labels for y in range(labels)] for step in range(rng.choice([1, labels]))]
    rows = orbit_union(rng, cells, rng.randint(instances - 1, instances), rng.randint(size // 2, size), turns)
    if "offsets" in options:
        options = {"offsets": [len(set(row)) % 2 for row in rows]}
    H = HypothesisClass([[cell or "*" for cell in row] for row in rows], labels=range(labels), undefined="*")
    return H, model, options, rows
