import json
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from itertools import permutations, product

import pytest
from brute import as_sets, minimax

from dimsolve import InputError, LimitReached, hunt, load, solve_dimension, verify
from dimsolve.cli.main import main
from dimsolve.support import running


class Inline(Executor):
    def submit(self, function, *arguments):
        future = Future()
        future.set_result(function(*arguments))
        return future


def run(condition, hypotheses, instances, labels, **options):
    options = {"executor": Inline(), "workers": 1, **options}
    return hunt(condition, hypotheses=hypotheses, instances=instances, labels=labels, **options)


def smaller_classes(rows):
    yield from (rows[:h] + rows[h + 1 :] for h in range(len(rows)))
    yield from ([row[:x] + row[x + 1 :] for row in rows] for x in range(len(rows[0])))
    for y, z in permutations(frozenset().union(*(cell for row in rows for cell in row)), 2):
        yield [[cell - {y} or {z} for cell in row] for row in rows]
    for h, row in enumerate(rows):
        for x, cell in enumerate(row):
            for y in cell if len(cell) > 1 else ():
                yield [*rows[:h], [*row[:x], cell - {y}, *row[x + 1 :]], *rows[h + 1 :]]


@pytest.mark.slow
def test_the_command_finds_shrinks_and_certifies(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "find-1").mkdir()
    words = ["hunt", "LDknown < LDunknown", "--hypotheses=4", "--instances=3", "--labels=3", "--workers=1"]
    assert main([*words, "--method=exhaustive"]) == 0
    assert "of 635,903 classes" in capsys.readouterr().out
    H = load("find-2/class.json")
    for model, value in (("LDknown", 1), ("LDunknown", 2)):
        verdict = verify(f"find-2/{model}.certificate.json", H)
        assert verdict.lower == verdict.upper == minimax(H.rows, model) == value
    for rows in smaller_classes(as_sets(H.rows)):
        assert minimax(rows, "LDknown") == minimax(rows, "LDunknown")


def test_none_exists_with_two_labels():
    found = run("LDknown < LDunknown", 4, 3, 2)
    assert (found.none_exists, found.examined, found.total, found.H) == (True, 792, 792, None)
    assert not found
    with pytest.raises(InputError, match="no class"):
        found.save("nowhere")


def test_a_walk_finds_a_class_and_shrinking_leaves_nothing_spare():
    found = run("LDset < LDknown", 9, 4, 4, seed=3)
    rows = as_sets(found.H.rows)
    assert found.method == "walk" and found.minimal
    assert minimax(rows, "LDset") < minimax(rows, "LDknown") == found.results["LDknown"].value
    for smaller in smaller_classes(rows):
        assert not smaller[0] or minimax(smaller, "LDset") == minimax(smaller, "LDknown")


@pytest.mark.slow
def test_three_models_apart_from_random_starts():
    found = run("LDset < LDknown < LDunknown", 12, 4, 4)
    assert [minimax(found.H.rows, model) for model in ("LDset", "LDknown")] == [1, 2]
    assert minimax(found.H.rows, "LDunknown", horizon=4) == 3


def test_a_walk_never_says_that_none_exists():
    found = run("LDset > LDknown", 3, 2, 2, method="walk", walks=3, steps=50)
    assert (found.none_exists, found.examined, found.H) == (False, 150, None)
    assert "may still exist" in str(found)


def test_a_limit_never_gives_none_exists_or_a_find(tmp_path):
    log = tmp_path / "log"
    for condition in ("LDset > LDknown", "not LDset <= LDknown"):
        found = run(condition, 3, 2, 2, time_limit=0)
        assert found.undecided and not found.none_exists and not found
    assert run("LDset > LDknown", 3, 2, 2, time_limit=0, log=log).undecided
    again = run("LDset > LDknown", 3, 2, 2, log=log)
    assert again.none_exists and again.examined == again.total
    late = run("LDset > LDknown", 3, 2, 2, total_time=0)
    assert not late.none_exists and "time ran out" in str(late)


@pytest.mark.slow
def test_the_result_does_not_depend_on_the_order_of_arrival(monkeypatch):
    options = {"method": "walk", "steps": 12, "seed": 1}
    serial = run("LDset < LDknown", 5, 2, 3, **options)
    assert serial.examined > 24
    with ThreadPoolExecutor(3) as threads:
        threaded = run("LDset < LDknown", 5, 2, 3, executor=threads, workers=None, **options)

    held_back, overtaken = [], []

    def newest_only(finished, _):
        while not finished.empty():
            held_back.append(finished.get())
        overtaken.append(len(held_back) - 1)
        return {held_back.pop()}

    monkeypatch.setattr(running, "arrivals", newest_only)
    backwards = run("LDset < LDknown", 5, 2, 3, workers=100, **options)
    assert max(overtaken) > 1
    assert (serial.H, serial.examined) == (threaded.H, threaded.examined) == (backwards.H, backwards.examined)
    assert run("LDset < LDknown", 5, 2, 3, **options | {"seed": 2}).examined != serial.examined


def test_single_label_classes_and_vc(tmp_path):
    assert run("Ldim > VC", 4, 2, 2).none_exists
    found = run("Ldim > VC", 5, 4, 2)
    assert (len(found.H), len(found.H.instances), minimax(found.H.rows, "Ldim")) == (4, 3, 2)
    assert found.results["VC"].value == 1
    assert [path.name for path in found.save(tmp_path)] == [
        "class.json",
        "Ldim.certificate.json",
        "VC.certificate.json",
    ]


def test_repeated_rows_are_one_hypothesis():
    assert run("hypotheses > 2 ** instances", 5, 2, 2, single_label=True).none_exists
    found = run("hypotheses == 3 and labels >= 3", 5, 2, 4, single_label=True)
    assert (len(found.H), len(found.H.instances), len(found.H.labels)) == (3, 1, 3)


def test_a_family_switches_the_label_symmetry_off(tmp_path):
    # Only the labels 1 and 2 force a mistake, and up to renaming a table of two rows would hold 0 and 1.
    found = run("SLdim > 0", 2, 1, 3, family=[{1}, {2}, {0, 1, 2}])
    assert sorted(found.H.rows) == [[1], [2]]
    assert run("SLdim > 0", 3, 2, 3, family=[{0, 1}, {0, 2}]).none_exists
    found = run("MSdim(1/2) < MSdim(1/3) == 2", 3, 1, 3, family="co-singletons")
    assert [verify(path, found.H).upper for path in found.save(tmp_path)[1:]] == [0, 2]


def test_the_horizon_reaches_the_solver():
    assert run("Ldim > 1", 4, 2, 2)
    assert run("Ldim > 1", 4, 2, 2, horizon=1).none_exists


@pytest.mark.slow
def test_a_lambda_runs_in_other_processes():
    depth = 2
    found = hunt(lambda H: solve_dimension(H, "LDset").value == depth, hypotheses=4, instances=2, workers=1)
    assert minimax(found.H.rows, "LDset") == 2 and set(found.results) == {"LDset", "LDknown", "LDunknown"}


def test_a_function_that_tells_labels_apart():
    found = run(lambda H: H.rows[0][0] == 2, 1, 1, 3, single_label=True, label_symmetry=False)
    assert (found.H.rows, found.H.labels) == ([[2]], (2,))


def test_a_score_guides_the_walk():
    def full_cells(H):
        return sum(len(cell) == 3 for row in as_sets(H.rows) for cell in row)

    options = {"method": "walk", "walks": 1, "steps": 1500}
    assert run(lambda H: full_cells(H) == 20, 1, 20, 3, score=full_cells, **options)
    assert not run(lambda H: full_cells(H) == 20, 1, 20, 3, **options)


def test_a_function_that_cannot_decide():
    def only_large(H):
        if len(H) < 3:
            raise LimitReached("time")
        return True

    found = run(only_large, 4, 2, 2)
    assert len(found.H) == 3 and not found.minimal and found.undecided


TABLES = list(product(product((0, 1), repeat=2), repeat=3))


@pytest.mark.parametrize("table", [table for table in TABLES if len(set(table)) == 3], ids=str)
def test_a_function_is_shown_every_table(table):
    """It may tell the order of the rows, that of the columns, and the labels apart."""
    found = run(lambda H: tuple(map(tuple, H.rows)) == table, 3, 2, 2, single_label=True)
    assert tuple(map(tuple, found.H.rows)) == table and found.minimal


def test_a_function_is_spared_tables_only_on_the_users_word():
    words = [{}, {"any_order": True}, {"label_symmetry": True}]
    totals = [run(lambda H: False, 3, 2, 2, single_label=True, **word).total for word in words]
    up_to_order = {min(tuple(sorted(row[::step] for row in table)) for step in (1, -1)) for table in TABLES}
    assert totals[0] == len(TABLES) and totals[1] == len(up_to_order) > totals[2]


def test_a_function_that_fails_on_a_smaller_class_keeps_its_find():
    found = run(lambda H: len(H) == 3 and H.rows[2][1] == 1, 3, 2, 2, single_label=True)
    assert found.H.rows[2][1] == 1


def test_a_resumed_hunt_repeats_nothing(tmp_path):
    log, calls = tmp_path / "log", []

    def never(H):
        calls.append(1)
        return False

    def interrupt(done, total):
        if done == 30:
            raise KeyboardInterrupt

    options = {"method": "walk", "walks": 6, "steps": 10, "log": log}
    with pytest.raises(KeyboardInterrupt):
        run(never, 3, 2, 2, progress=interrupt, **options)
    calls.clear()
    assert run(never, 3, 2, 2, unchanged=True, **options).examined == 60
    assert len(calls) == 30
    assert [json.loads(line)["task"] for line in log.read_text().splitlines()[1:]] == list(range(6))
    with pytest.raises(InputError, match="different run: it has seed = 0"):
        run(never, 3, 2, 2, seed=1, **options)


@pytest.mark.parametrize(
    ("condition", "options", "message"),
    [
        ("VC > 1", {}, "two labels"),
        ("Ldim > 1", {"single_label": False}, "one label in each cell"),
        ("SLdim > 1", {}, "need a family"),
        ("SLdim > 1", {"family": [{0}, {7}]}, "label 7"),
        ("SLdim > 1", {"family": [{0}, {1}], "label_symmetry": True}, "must be off"),
        ("LDset > 1", {"method": "guess"}, "unknown method"),
        ("LDset > 1", {"score": len}, "score is for a function"),
        ("LDset > 1", {"workers": 0}, "workers"),
        ("LDset > 1", {"executor": "dask"}, "Executor"),
        (lambda H: None, {}, "True or False"),
        (lambda H: solve_dimension(H, "LDset"), {}, "True or False"),
        (lambda H: 1 / 0, {}, "ZeroDivisionError"),
        (7, {}, "text or a function"),
    ],
)
def test_bad_hunts(condition, options, message):
    with pytest.raises(InputError, match=message):
        run(condition, 2, 2, 3, **options)


def test_a_bad_folder_is_refused_before_the_search(tmp_path, capsys):
    log = tmp_path / "log"
    words = ["hunt", "LDset > 0", "--hypotheses=2", "--instances=1", f"--log={log}", f"--output={tmp_path}/a/b"]
    assert main(words) == 2
    assert "does not exist" in capsys.readouterr().err and not log.exists()
