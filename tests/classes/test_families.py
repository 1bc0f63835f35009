from itertools import permutations, product

import pytest
from brute import minimax

from dimsolve import HypothesisClass, InputError, catalog, families
from dimsolve.classes.io.sources import fit_family, resolve


@pytest.mark.parametrize(("bits", "q"), [(1, 1), (3, 1), (3, 2), (4, 3), (2, 9)])
def test_hamming_by_its_loss(bits, q):
    words = list(product((0, 1), repeat=bits))
    balls = [frozenset(p for p in words if sum(a != b for a, b in zip(p, y, strict=True)) < q) for y in words]
    assert [families.hamming_ball(y, q) for y in words] == balls
    assert families.hamming(bits, q) == tuple(dict.fromkeys(balls))


@pytest.mark.parametrize(("items", "top"), [(1, 1), (3, 1), (3, 2), (4, 1), (4, 2), (3, 5)])
def test_ranking_by_its_loss(items, top):
    pairs, sets = list(permutations(range(items), 2)), set()
    for r in product(range(top + 1), repeat=items):
        right = {p for p in permutations(range(1, items + 1)) if not any(r[i] < r[j] and p[i] < p[j] for i, j in pairs)}
        assert families.ranking_set(r) == right
        sets.add(frozenset(right))
    assert sorted(map(sorted, families.ranking(items, top))) == sorted(map(sorted, sets))


@pytest.mark.parametrize(
    "labels",
    [["001", "010", "111"], [1, 10, 111], [1, 2, 7], ["0 0 1", "0 1 0", "1 1 1"], [(0, 0, 1), (0, 1, 0), (1, 1, 1)]],
)
def test_hamming_in_the_classs_own_labels(labels):
    family = fit_family("hamming(3, 2)", HypothesisClass([labels]))
    holders = [{i for i, ball in enumerate(family) if label in ball} for label in labels]
    assert holders == [{0, 1, 3, 5}, {0, 2, 3, 6}, {3, 5, 6, 7}]
    assert len(set().union(*family)) == 8


@pytest.mark.parametrize(
    "labels", [[(3, 1, 2), (1, 3, 2)], [312, 132], ["3-1-2", "1-3-2"], ["201", "021"], ["b>c>a", "a > c > b"], [4, 1]]
)
def test_ranking_in_the_classs_own_labels(labels):
    family = fit_family("ranking(3)", HypothesisClass([labels]))
    for label, ranks in zip(labels, [(3, 1, 2), (1, 3, 2)], strict=True):
        assert [label in labels for labels in family] == [ranks in rankings for rankings in families.ranking(3)]
    assert len(set().union(*family)) == 6


def test_a_csv_of_bit_strings(tmp_path):
    path = tmp_path / "words.csv"
    path.write_text("h,x\n" + "".join(f"h{y},{y:03b}\n" for y in range(8)))
    H = resolve(path, family="hamming(q=2)")
    assert minimax(H.rows, "SLdim", H.family, horizon=4) == 3
    assert resolve(path, family="011|110,000").family == ({"011", "110"}, {"000"})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (None, "co-singletons"),
        (None, "co_singletons()"),
        (None, "2|3, 1|3.0; 1|2"),
        ("family.txt", "2|3\n\n1|3\n1|2\n"),
        ("family.csv", "2;3;\r\n1;3;\r\n1;2;\r\n"),
        ("family.json", "[[2, 3], [1, 3], [1, 2]]"),
        ("class.json", '{"labels": [3, 2, 1], "rows": [[0]], "family": [[1, 0], [2, 0], [2, 1]]}'),
    ],
)
def test_ways_to_give_a_family(tmp_path, name, text):
    if name:
        (tmp_path / name).write_text(text)
    assert fit_family(str(tmp_path / name) if name else text, catalog.h3()) == ({2, 3}, {1, 3}, {1, 2})


def test_inline_sets_of_tuples():
    assert fit_family("(0,1)|(1, 1),(1,1)", HypothesisClass([[(0, 1), (1, 1)]])) == ({(0, 1), (1, 1)}, {(1, 1)})


@pytest.mark.parametrize(
    ("labels", "text", "message"),
    [
        (["cat", "dog"], "cat|dgo", "'dgo', which the class lacks.*'dog'"),
        (["1", "x"], "singeltons", "did you mean singletons"),
        ([0, 1], "0|1,", "empty"),
        ([0, 1], "absent.json", "cannot read absent.json"),
        ([0], "co-singletons", "two labels"),
        (["011"], "hamming", "give q"),
        (["011"], "hamming(q=0)", "q must be"),
        (["011", "cat"], "hamming(3, 2)", "has the label 'cat'"),
        ([1, 10, 111], "hamming(q=2)", "differ in length.*bits="),
        ([1, 10, 11], "hamming(4, 2)", "a number or a bit string"),
        (["011", (0, 1, 1)], "hamming(q=2)", "two spellings"),
        ([312, 311], "ranking", "has the label 311"),
        ([0, 1], "hamming(40, 2)", "too large"),
        ([0, 1], "ranking(1000000)", "too large"),
    ],
)
def test_a_family_that_does_not_fit(labels, text, message):
    with pytest.raises(InputError, match=f"--family: .*{message}"):
        fit_family(text, HypothesisClass([labels], labels=labels))


@pytest.mark.parametrize(
    "build",
    [
        lambda: families.co_singletons(10**4),
        lambda: families.hamming_ball([0] * 100, 50),
        lambda: families.hamming_ball("012", 1),
        lambda: families.ranking_set([0] * 30),
        lambda: families.ranking_set([0, float("nan")]),
        lambda: families.singletons([]),
    ],
)
def test_bad_parameters(build):
    with pytest.raises(InputError):
        build()


@pytest.mark.parametrize("build", [families.co_singletons, catalog.co_singleton_constants])
def test_a_huge_family_is_refused_before_any_of_its_sets_is_built(build, monkeypatch):
    monkeypatch.setattr(families, "singletons", lambda _: pytest.fail("sets were built"))
    with pytest.raises(InputError, match="too large"):
        build(100_000)
