"""A run log gives back only results of the run that asks."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from types import SimpleNamespace

import cpmpy as cp
import numpy as np
import pytest
from brute import minimax

from dimsolve import InputError, Model, RuleClass, hunt, load, sweep
from dimsolve.support.run_log import RunLog


def thresholds(n):
    return [[int(x < h) for x in range(n)] for h in range(n + 1)]


SMALL, LARGE = (minimax(thresholds(n), "LDset") for n in (2, 4))


def values(build, log, sizes=(2,), **options):
    with ThreadPoolExecutor(1) as thread:
        return [cell.value for cell in sweep(build, {"n": sizes}, log=log, executor=thread, **options).cells]


def scaled(holder, read):
    return lambda n: thresholds(n * int(read(holder)))


class Scaler:
    def __init__(self, k):
        self.k = k

    def rows(self, n):
        return thresholds(n * self.k)


@pytest.mark.parametrize(
    "make",
    [
        lambda k: scaled(np.int64(k), int),
        lambda k: scaled(np.float32(k), int),
        lambda k: scaled((np.uint8(k),), max),
        lambda k: scaled([k], max),
        lambda k: scaled({"k": k}, lambda table: table["k"]),
        lambda k: scaled(SimpleNamespace(k=k), lambda options: options.k),
        lambda k: scaled(np.array([1] * 2000 + [k] + [1] * 2000), max),
        lambda k: partial(lambda n, k: thresholds(n * int(k)), k=np.int16(k)),
        lambda k: Scaler(k).rows,
    ],
)
def test_functions_that_differ_in_one_value_share_no_result(make, tmp_path):
    assert values(make(1), tmp_path / "log") == [SMALL] != [LARGE]
    assert values(make(2), tmp_path / "log") == [LARGE]
    assert values(make(1), tmp_path / "log") == [SMALL]
    assert len((tmp_path / "log").read_text().splitlines()) == 1 + 2


def test_a_data_file_that_changes_is_read_again(tmp_path):
    path = tmp_path / "class.json"
    for n, value in ((2, SMALL), (4, LARGE)):
        path.write_text(json.dumps(thresholds(n)))
        assert values(lambda n: load(path), tmp_path / "log") == [value]


@pytest.mark.parametrize(
    "size",
    [
        "int(open('size' + str(n) + '.txt').read())",
        "int(os.environ['SIZE'])",
        "__import__('settings').SIZE",
        "int(subprocess.check_output([sys.executable, '-c', 'import settings; print(settings.SIZE)']))",
    ],
)
@pytest.mark.slow
def test_whatever_a_function_reads_is_read_again(size, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import os, subprocess, sys\nfrom dimsolve import catalog\n"
        f"def rows(n):\n    return catalog.thresholds({size})\n"
    )
    for n, value in ((2, SMALL), (4, LARGE)):
        (tmp_path / "size1.txt").write_text(str(n))
        (tmp_path / "settings.py").write_text(f"SIZE = {n}")
        words = [sys.executable, "-m", "dimsolve", "sweep", "mine.py:rows", "n=1", "--log=log", "--workers=1"]
        settings = os.environ | {"SIZE": str(n), "PYTHONDONTWRITEBYTECODE": "1"}
        assert subprocess.check_output(words, cwd=tmp_path, env=settings).split()[-1] == b"%d" % value


def test_a_result_stands_for_its_class_whichever_function_builds_it(tmp_path):
    log = tmp_path / "log"
    assert values(scaled([2], max), log) == [LARGE]
    before = log.read_text()
    assert (values(lambda n: thresholds(4), log), log.read_text()) == ([LARGE], before)


def test_a_models_rules_are_read_again(tmp_path, monkeypatch):
    class Told(Model):
        def outcomes(self, truth, p):
            return [(truth if os.environ["TOLD"] else p in truth, p not in truth)]

    for told, value in (("yes", 1), ("", 3), ("yes", 1)):  # one mistake shows the constant, or rules out one of four
        monkeypatch.setenv("TOLD", told)
        assert values("constants", tmp_path / "log", [4], models=Told()) == [value]


def test_a_class_given_by_rules_is_known_by_them(tmp_path):
    def over(top):
        def rule(h, x, y):
            return ((x < h) & (h <= top)) == y

        return lambda n: RuleClass(cp.intvar(0, 4), cp.intvar(0, 3), [0, 1], rule)

    assert [values(over(top), tmp_path / "log", models="Ldim") for top in (2, 4, 2)] == [[SMALL], [LARGE], [SMALL]]


def test_a_result_that_does_not_say_what_was_solved_is_not_trusted(tmp_path):
    values(scaled([1], max), log := tmp_path / "log")
    header, line = log.read_text().splitlines()
    entry = json.loads(line)
    del entry["result"]["table"]
    log.write_text(f"{header}\n{json.dumps(entry)}\n")
    assert values(lambda n: thresholds(4), log) == [LARGE]


def test_a_hunt_with_a_function_resumes_only_on_the_users_word(tmp_path):
    def search(least, **options):
        with ThreadPoolExecutor(1) as thread:
            options |= {"hypotheses": 3, "instances": 2, "log": tmp_path / "log", "executor": thread}
            return hunt(lambda H: len(set(map(tuple, H.rows))) >= least, **options)

    assert search(4).none_exists
    before = (tmp_path / "log").read_text()
    with pytest.raises(InputError, match="unchanged=True"):
        search(3)
    assert search(4, unchanged=True).none_exists and (tmp_path / "log").read_text() == before


def test_a_log_serves_one_run_at_a_time(tmp_path):
    log = tmp_path / "log"
    first = RunLog(log, {}, bool)
    with pytest.raises(InputError, match="still going"):
        values("thresholds", log)
    first.close()
    log.unlink()
    assert values("thresholds", log) == [SMALL]


def test_a_run_that_fails_lets_go_of_its_log(tmp_path):
    def stop(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        values("thresholds", tmp_path / "log", progress=stop)
    assert values("thresholds", tmp_path / "log") == [SMALL]


def test_a_run_whose_log_is_made_again_does_not_write_to_the_new_one(tmp_path):
    log = tmp_path / "log"

    def replace_once(done, total):
        if not done:
            log.unlink()
            assert values("constants", log, [1]) == [0]

    with pytest.warns(UserWarning, match="deleted or replaced"):
        assert values("thresholds", log, [4], progress=replace_once) == [LARGE]
    assert values("constants", log, [1, 4]) == [0, minimax([[y] for y in range(4)], "LDset")] != [0, LARGE]
