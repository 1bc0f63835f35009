"""The search's symmetry. Without its gate it is applied to every state, so that small classes put it to work."""

import json
from itertools import product
from random import Random

import numpy as np
import pytest
from brute import reference
from damage import accepted, certificate
from quick_seeds import slow_where
from symmetric import KINDS, shuffled, symmetric_question

from dimsolve import Solver, catalog, solve_dimension, verify

ALWAYS = {"without": ["gates"]}
NEVER = {"without": ["symmetry", "sifting", "sticky-prediction", "beam"]}


def states(H, model, without=(), **options):
    return solve_dimension(H, model, threads=1, without=without, **options).stats["states"]


@pytest.mark.parametrize("kind", KINDS)
def test_symmetric_classes_are_solved_and_proved(kind):
    """The one-file checker shares nothing with the search, and its two proofs fix the value."""
    for seed in range(6):
        H, model, options, _ = symmetric_question(kind, seed)
        verdict = accepted(certificate(H, model, **options, **ALWAYS))
        assert verdict.lower == verdict.upper == solve_dimension(H, model, **options, **NEVER).value


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["split", "multiclass", "set", "known", "unknown", "offsets", "horizon", "family"])
def test_symmetric_classes_match_the_brute_force(kind):
    for seed in range(2):
        H, model, options, rows = symmetric_question(kind, seed)
        assert solve_dimension(H, model, **options, **ALWAYS).value == reference(rows, model, **options)


@pytest.mark.parametrize("kind", KINDS)
def test_nearly_equal_tables_are_not_taken_for_each_other(kind):
    H, model, options, rows = symmetric_question(kind, 0)
    shared, plain = (Solver(H, model, **options, **way) for way in (ALWAYS, NEVER))
    rng = Random(kind)
    for _ in range(60):
        kept = rng.sample(range(len(rows)), rng.choice([len(rows) - 1, len(rows) // 2 + 1, min(len(rows), 16)]))
        assert shared.dimension(kept).value == plain.dimension(kept).value


def neighbourhoods(steps):
    points = list(product(range(4), repeat=2))
    return [[int(((a - c) % 4, (b - d) % 4) in steps) for c, d in points] for a, b in points]


def test_tables_that_colours_cannot_tell_apart():
    """The rook's graph and Shrikhande's are strongly regular with the same parameters."""
    rook = neighbourhoods({(0, 1), (0, 2), (0, 3), (1, 0), (2, 0), (3, 0)})
    shrikhande = neighbourhoods({(0, 1), (0, 3), (1, 0), (3, 0), (1, 1), (3, 3)})
    rows = [[0, *row] for row in rook] + [[1, *row] for row in shrikhande]
    for seed in range(5):
        verdict = accepted(certificate(shuffled(rows, seed), "Ldim", **ALWAYS))
        assert verdict.lower == verdict.upper == solve_dimension(rows, "Ldim", engine="sat").value


def signs(dimensions, most, cells):
    """Affine functions on the cube, with a cell for each sign. Each instance has its own names for the labels."""
    points, rng = list(product((1, -1), repeat=dimensions)), Random(0)
    weights = product(range(-most, most + 1), repeat=dimensions + 1)
    rows = {tuple(np.sign(np.dot(points, rest) + first).tolist()) for first, *rest in weights}
    names = [rng.sample(range(3), 3) for _ in points]
    return shuffled(
        [[{moved[y] for y in cells[sign]} for sign, moved in zip(row, names, strict=True)] for row in sorted(rows)]
    )


STRUCTURED = {
    "split": lambda: ("Ldim", shuffled(catalog.disjunctions(11, 3).rows)),
    "cover": lambda: ("Ldim", signs(4, 2, [{0}, {1}, {2}])),
    "offset": lambda: ("LDunknown", signs(3, 2, [{1, 2}, {0, 2}, {0, 1}])),
}


@pytest.mark.parametrize("search", STRUCTURED)
def test_each_search_finds_the_symmetry_by_itself(search):
    model, rows = STRUCTURED[search]()
    assert 5 * states(rows, model) < states(rows, model, ["symmetry"])


@pytest.mark.parametrize("search", STRUCTURED)
def test_orbits_spare_states_that_keys_alone_do_not(search):
    model, rows = STRUCTURED[search]()
    assert states(rows, model, ["gates"]) < states(rows, model, ["gates", "orbits"])


@pytest.mark.parametrize("search", slow_where([*STRUCTURED, "tall"], lambda search: search == "split"))
def test_renamings_and_automorphisms_go_into_the_proof(search, tmp_path):
    model, rows = STRUCTURED[search]() if search in STRUCTURED else ("Ldim", shuffled(catalog.intervals(21, 2).rows))
    path = tmp_path / "proof.json"
    sizes = []
    for without in ["symmetry"], []:
        result = solve_dimension(rows, model, threads=1, without=without)
        result.certificate(upper=True).save(path)
        assert verify(path, rows).upper == result.value
        upper = json.loads(path.read_text())["upper"]
        sizes.append(len(upper["states"]))
    entries = upper["matched" if search == "tall" else "renamed"]
    assert any(state == original for state, original, *_ in entries) and 3 * sizes[1] < sizes[0]


def test_the_tree_of_a_shuffled_class_is_renamed_too():
    """Unfolded, it has more than 2^20 nodes."""
    rows = shuffled(list(product(range(12), repeat=2)))
    data = certificate(rows, "SLdim", family=[set(range(12)) - {y} for y in range(12)])
    assert data["lower"]["bound"] == 22 and len(data["lower"]["nodes"]) < 20_000


def test_hypotheses_are_matched_by_more_instances_than_fit_in_a_word(tmp_path):
    H = shuffled(catalog.intervals(70).rows)
    path = tmp_path / "proof.json"
    solve_dimension(H, "Ldim", **ALWAYS).certificate(upper=True).save(path)
    assert max(map(len, json.loads(path.read_text())["upper"]["matched"])) > 4 + 2 * 64
    assert verify(path, H).upper == 10
