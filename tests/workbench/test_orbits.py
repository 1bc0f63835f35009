"""The enumeration of classes, against orbits that are found by trying every symmetry."""

from itertools import permutations, product

import pytest

from dimsolve import InputError
from dimsolve.workbench import orbits
from dimsolve.workbench.orbits import Orbits
from dimsolve.workbench.space import Space


def orbit(table, labels, label_symmetry):
    orders = list(permutations(range(labels))) if label_symmetry else [range(labels)]
    renamings = [[sum(1 << o[y] for y in range(labels) if c >> y & 1) for c in range(1 << labels)] for o in orders]
    instances = range(len(table[0]))
    return {
        tuple(tuple(renaming[row[x]] for x, renaming in zip(columns, choice, strict=True)) for row in rows)
        for rows in permutations(table)
        for columns in permutations(instances)
        for choice in product(renamings, repeat=len(instances))
    }


@pytest.mark.parametrize("by_rows", [True, False])
@pytest.mark.parametrize(
    "sizes",
    [
        (1, 1, 1, False, True),
        (1, 3, 3, False, True),
        (4, 1, 3, False, True),
        (2, 2, 3, False, True),
        (3, 3, 2, False, True),
        (4, 2, 2, False, True),
        (3, 2, 2, False, False),
        (4, 3, 2, True, True),
        (5, 2, 2, True, True),
        (3, 4, 2, True, False),
        (3, 2, 3, True, True),
        (3, 2, 3, True, False),
    ],
)
def test_the_orbits_of_the_listed_tables_partition_all_tables(sizes, by_rows, monkeypatch):
    monkeypatch.setattr(orbits, "_entries", lambda space: (0, 1) if by_rows else (1, 0))
    hypotheses, instances, labels, single, symmetric = sizes
    listing = Orbits(Space(*sizes))
    tables = [table for batch in listing.batches(7) for table in batch.tolist()]
    found = [orbit(table, labels, symmetric) for table in tables]
    cells = [cell for cell in range(1, 1 << labels) if not single or cell.bit_count() == 1]
    everything = set(product(product(cells, repeat=instances), repeat=hypotheses))
    assert set().union(*found) == everything
    assert sum(map(len, found)) == len(everything)
    assert listing.count() == len(tables)


@pytest.mark.slow
def test_four_by_three_by_three():
    listing = Orbits(Space(4, 3, 3, False, True))
    assert sum(map(len, listing.batches(5000))) == listing.count() == 635_903


def test_rows_and_columns_agree_on_larger_sizes(monkeypatch):
    for entries in ((0, 1), (1, 0)):
        monkeypatch.setattr(orbits, "_entries", lambda space, entries=entries: entries)
        listing = Orbits(Space(4, 3, 2, False, True))
        assert sum(map(len, listing.batches(100))) == listing.count() == 792


def test_sizes_beyond_listing_are_refused():
    with pytest.raises(InputError, match="too many to list"):
        Orbits(Space(12, 4, 4, False, True))
