"""Sweeps and hunts over bandit feedback, lists, lies, partial classes and users' models."""

import math
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import brute_rounds
import pytest
from own_models import Apple, Bandit, Silent

from dimsolve import InputError, Model, hunt, load, sweep, verify


@pytest.fixture
def here():
    with ThreadPoolExecutor(1) as executor:
        yield {"executor": executor}


def values(table):
    return [cell.value for cell in table.cells]


def test_lies_and_lists_may_be_swept(here):
    assert values(sweep("constants", {"n": 2, "lies": range(4)}, ["Ldim", "VC"], **here)) == [1, 1, 3, 1, 5, 1, 7, 1]
    table = sweep("all_functions", {"n": 2, "labels": 3, "list_size": [1, 2, 3]}, ["list", "bandit"], **here)
    assert values(table) == [2, 4, 2, 4, 0, 4]
    for models, options, message in (("list", {}, "needs list_size"), ("LDset", {"lies": 1}, "lies belong to")):
        with pytest.raises(InputError, match=message):
            sweep("constants", {"n": 2}, models, **options, **here)


def test_a_model_travels_to_other_processes(tmp_path):
    class Local(Bandit):
        pass

    (tmp_path / "mine.py").write_text("import dimsolve\nclass Shown(dimsolve.Model): pass")
    table = sweep("constants", {"n": [3, 4]}, [Local(), f"{tmp_path}/mine.py:Shown"], workers=1)
    assert (table.models, values(table)) == (("Local", "Shown"), [2, 1, 3, 1])


def test_a_log_never_gives_one_models_value_for_another(tmp_path, here):
    class Tasting(Model):
        __slots__ = ("seen",)

        def __init__(self, seen):
            self.seen = seen

        def outcomes(self, truth, p):
            return [(truth if p in self.seen else p in truth, p not in truth)]

    def run(model, **options):
        return values(sweep("constants", {"n": 4}, model, log=tmp_path / "log", **options, **here))

    assert [run(Tasting(seen)) for seen in ([], [0], [])] == [[3], [1], [3]]
    assert [run("Ldim", lies=k) for k in (None, 1, 0)] == [[1], [3], [1]]
    assert len((tmp_path / "log").read_text().splitlines()) == 1 + 4
    sizes = {"hypotheses": 3, "instances": 1, "labels": 3, "single_label": True, "log": tmp_path / "hunt", **here}
    answers = [hunt("Tasting > 1", models=[Tasting(seen)], **sizes).none_exists for seen in ([0], [], [0])]
    assert answers == [True, False, True]


def test_a_hunt_compares_infinite_values_and_passes_over_rules_that_need_a_label(here):
    class Second(Apple):
        def predictions(self, labels):
            return labels[0], labels[1]

    sizes = {"hypotheses": 2, "instances": 1, "single_label": True, **here}
    assert hunt("Silent > 9", models=[Silent()], **sizes).results["Silent"].value == math.inf
    assert hunt("0 < Silent < inf", models=[Silent()], **sizes).none_exists
    assert hunt("Second == 0", models=[Second()], **sizes).H.labels == (0, 1)


def test_two_models_of_one_name_are_refused(here):
    with pytest.raises(InputError, match="two of the models have the name Apple"):
        sweep("constants", {"n": 2}, [Apple(), Apple()], **here)


@pytest.mark.parametrize(
    ("condition", "options", "sizes"),
    [
        ("BLdim > Ldim", {"labels": 3}, (3, 1)),
        ("ListLdim(2) == 1", {"labels": 3}, (3, 1)),
        ("Ldim(lies=1) >= Ldim + 2", {}, (2, 1)),
        ("list(list_size=1, lies=2) == 5", {}, (2, 1)),
        ("Apple > Ldim", {"models": [Apple()]}, (3, 2)),
    ],
)
def test_a_find_is_shrunk_and_certified(condition, options, sizes, tmp_path, here):
    found = hunt(condition, hypotheses=3, instances=2, **options, **here)
    assert (len(found.H), len(found.H.instances)) == sizes
    saved, *certificates = found.save(tmp_path)
    assert [verify(path, load(saved)).upper for path in certificates] == [r.value for r in found.results.values()]


@pytest.mark.parametrize("method", ["exhaustive", "walk"])
def test_a_hunt_among_partial_classes(method, tmp_path, here):
    options = {"hypotheses": 3, "instances": 2, "single_label": True, "partial": True, "method": method, **here}
    for _ in range(2):  # the second run reads the find from its log
        found = hunt(lambda H: H.is_partial and len(H) == 3, log=tmp_path / "log", unchanged=True, **options)
        assert load(found.save(tmp_path)[0]).is_partial


@pytest.mark.parametrize("method", ["exhaustive", "sat"])
def test_a_hunt_for_the_vc_dimension_of_partial_classes(method, here):
    options = {"instances": 2, "partial": True, "method": method, **here}
    assert hunt("VC > 1", hypotheses=3, **options).none_exists
    assert sorted(hunt("VC > 1", hypotheses=4, **options).H.rows) == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert hunt("VC > Ldim", hypotheses=4, **options).none_exists


def test_an_exhaustive_partial_hunt_sees_every_class(here):
    cells, game = (
        [frozenset(), frozenset([0]), frozenset([1]), frozenset([2])],
        brute_rounds.built_in("BLdim", range(3)),
    )
    seen = set()
    found = hunt(
        lambda H: (
            seen.add(brute_rounds.value([[H.allowed(h, x) for x in H.instances] for h in H.names], game)) or False
        ),
        hypotheses=2,
        instances=2,
        labels=3,
        single_label=True,
        partial=True,
        label_symmetry=True,
        **here,
    )
    tables = [(row, other) for row, other in product(product(cells, repeat=2), repeat=2)]
    assert found.none_exists and "no partial single-label class" in str(found)
    assert seen == {brute_rounds.value(rows, game) for rows in tables}
    assert found.total == 11  # two of five kinds of column, less the 4 pairs that swapping the rows identifies


@pytest.mark.parametrize(
    ("condition", "options", "message"),
    [
        ("ListLdim > 1", {}, r"needs list_size, as in ListLdim\(2\)"),
        ("Ldim(1) > 1", {}, "Ldim has the wrong arguments; it takes lies="),
        ("LDset(lies=1) > 1", {}, "it takes horizon=$"),
        ("Ldim(lies=-1) > 1", {}, "lies must be a whole number"),
        ("BLdim(lies=1) > 1", {"single_label": False}, "needs one label in each cell"),
        ("Apple > 1", {}, "is unknown"),
        (len, {"models": [Apple()]}, "models is for a written condition"),
    ],
)
def test_a_condition_that_makes_no_sense_is_refused(condition, options, message, here):
    with pytest.raises(InputError, match=message):
        hunt(condition, hypotheses=2, instances=1, **options, **here)
