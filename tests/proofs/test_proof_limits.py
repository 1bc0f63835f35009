"""Limits in building a tree, proving, saving and checking. benchmarks/limits.py times them."""

import gzip
import itertools
import json
import os
import pty
import subprocess
import sys
import warnings
from contextlib import contextmanager

import pytest
from damage import certificate, refusal

from dimsolve import Certificate, InputError, InvalidCertificate, LimitReached, Model, catalog, solve_dimension, verify
from dimsolve.checker import checker
from dimsolve.checker.checker import Limits
from dimsolve.cli.main import main
from dimsolve.oracles import certifying, trees
from dimsolve.proofs import checking, kernel_tree
from dimsolve.proofs.kernel_strategy import KernelLister
from dimsolve.support.limits import Timer

H = catalog.random_multilabel(80, 10, 4, 2)  # LDknown is 4


@contextmanager
def stopping(last, error):
    """From this poll on, every timer raises."""
    polls = itertools.count(1)

    def check(timer):
        if next(polls) >= last:
            raise error

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Timer, "check", check)
        yield


def stops(engine):
    """The kernel polls so seldom that each of the first polls must be tried."""
    return sorted({*range(1, 40 if engine == "search" else 0), *(int(1.6**i) for i in range(30))})


def proved(certificate):
    assert verify(certificate) == certificate.claim
    return certificate.lower, certificate.upper


@pytest.mark.parametrize("engine", ["search", pytest.param("sat", marks=pytest.mark.slow)])
def test_a_proof_stopped_at_any_poll_claims_only_what_it_proves(engine):
    seen = set()
    for last in stops(engine):
        result = solve_dimension(H, "LDknown", engine=engine)
        with warnings.catch_warnings(record=True, action="always") as told, stopping(last, LimitReached("time")):
            cut = result.certificate(upper=True)
        seen.add(bounds := proved(cut))
        assert len(told) == sum(bound != result.value for bound in bounds)
        assert proved(result.certificate(upper=True)) == (result.value, result.value)
        if not told:
            break
    assert {(0, 6), (result.value, 6), (result.value, result.value)} <= seen  # counting gives 6


@pytest.mark.parametrize("engine", ["search", "sat"])
def test_ctrl_c_at_any_poll_leaves_the_result_usable(engine):
    for last in (1, 3, 10):
        result = solve_dimension(H, "LDknown", engine=engine)
        with pytest.raises(KeyboardInterrupt), stopping(last, KeyboardInterrupt()):
            result.certificate(upper=True)
        assert proved(result.certificate(upper=True)) == (result.value, result.value)


def test_a_stopped_proof_keeps_the_best_bound_that_it_reached(monkeypatch):
    result, prove = solve_dimension(catalog.subsets(12, 3), "Ldim"), KernelLister.__call__

    def stopped_below_5(lister, bound, *rest):
        if bound < 5:
            raise LimitReached("time")
        return prove(lister, bound, *rest)

    with pytest.warns(UserWarning, match="only Ldim <= 7, not <= 3: certifying reached its time limit"):
        assert proved(result.certificate(upper=True, time_limit=0)) == (3, 7)
    monkeypatch.setattr(KernelLister, "__call__", stopped_below_5)
    with pytest.warns(UserWarning, match="only Ldim <= 5, not <= 3"):
        assert proved(result.certificate(upper=True)) == (3, 5)


def test_without_a_counting_rule_a_stopped_proof_has_no_upper_bound():
    class NoWayOut(Model):
        budget = 5

        def outcomes(self, truth, p):
            return [(truth if p else None, p not in truth, p not in truth)]

    result = solve_dimension(catalog.thresholds(4), NoWayOut(), engine="sat")
    assert result.tree.depth
    with pytest.warns(UserWarning, match="proves no upper bound: certifying reached its time limit"):
        assert proved(result.certificate(upper=True, time_limit=0)) == (result.value, None)


@pytest.mark.parametrize("engine", ["search", "sat"])
def test_the_memory_limit_stops_a_tree_and_a_strategy(engine, monkeypatch):
    result = solve_dimension(H, "LDknown", engine=engine, memory_limit=300)
    with pytest.warns(UserWarning, match="only LDknown <= .*memory limit"):
        lower, upper = proved(result.certificate(upper=True))
    assert lower == result.value < upper
    for module in (kernel_tree, trees):
        monkeypatch.setattr(module, "SMALL_TREE", 20_000)
    result = solve_dimension(catalog.all_functions(8), "Ldim", engine=engine, memory_limit=300)
    with pytest.warns(UserWarning, match="only Ldim >= .*memory limit"):
        assert 0 < proved(result.certificate())[0] < 8
    with pytest.raises(LimitReached, match="memory"):
        _ = result.tree


def test_ctrl_c_reaches_the_kernels_threads(ctrl_c, tmp_path):
    hard = solve_dimension(catalog.random_multilabel(500, 20, 6, 3), "LDknown")
    with ctrl_c(0.3):
        while True:
            hard.certificate(upper=True).save(tmp_path / "c.json")
            verify(tmp_path / "c.json")
    assert proved(hard.certificate(upper=True)) == (hard.value, hard.value)


@pytest.mark.parametrize("name", ["c.json", "c.json.gz"])
def test_a_stopped_save_keeps_the_old_file(name, tmp_path):
    (path := tmp_path / name).write_text("old")
    whole = solve_dimension(H, "LDknown").certificate(upper=True)
    with pytest.raises(LimitReached, match="is not written"):
        whole.save(path, time_limit=0)
    for last in (1, 5, 20):
        with pytest.raises(KeyboardInterrupt), stopping(last, KeyboardInterrupt()):
            whole.save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("compiled", [True, False])
def test_a_check_that_is_cut_short_accepts_nothing(compiled, tmp_path, monkeypatch):
    monkeypatch.setattr(checking, "has_fast_checker", lambda: compiled)
    solve_dimension(H, "LDknown").certificate(upper=True).save(path := tmp_path / "c.json")
    for check in (verify, Certificate.load):
        with pytest.raises(LimitReached, match="nothing is accepted"):
            check(path, time_limit=0)
        with pytest.raises(InputError, match="time_limit"):
            check(path, time_limit=-1)
        for last in (1, 10, 100, 300):
            with pytest.raises(LimitReached), stopping(last, LimitReached("time")):
                check(path)
        assert check(path, time_limit=1000).upper == 4
    assert main(["verify", str(path), "--time-limit", "0"]) == main(["draw", str(path), "--time-limit", "0"]) == 3


@pytest.mark.parametrize("item", [b"[],", b"{},"])
def test_a_small_file_of_many_values_is_refused_unparsed(item, tmp_path, monkeypatch):
    (path := tmp_path / "c.gz").write_bytes(gzip.compress(b"[") + gzip.compress(item * 2**22) * 21)
    monkeypatch.setattr(json, "loads", lambda *_, **__: pytest.fail("the file was parsed"))
    for check in (verify, lambda path: checker.read(path, Limits())):
        with pytest.raises(InvalidCertificate, match="too much memory"):
            check(path)


@pytest.mark.parametrize("text", [b"[1]", b"[0.5]", b"[{}]"])
def test_the_parser_can_be_stopped(text):
    with pytest.raises(LimitReached):
        checker.parse(text, Limits(poll=Timer(0).check))


def test_what_a_check_holds_is_limited(monkeypatch):
    wide = certificate(catalog.all_functions(8), "Ldim")
    shared = certificate(catalog.random_multilabel(40, 8, 4, 2), "LDunknown")
    shared["lower"] = {"bound": 0, "tree": {"witness": 0}}
    cited = json.loads(json.dumps(shared))
    cited["upper"]["cites"] = [[0] * 10_000]
    hold = Limits.hold
    for data, memory, what in ((wide, 30_000, "witnesses"), (shared, 20_000, "replies"), (cited, 300_000, "states")):
        assert refusal(data) is None
        with monkeypatch.context() as patch:
            patch.setattr(Limits, "memory", memory)
            patch.setattr(Limits, "hold", lambda limits, size, part: "values" in part or hold(limits, size, part))
            assert f"{what} would take too much memory" in refusal(data)


@pytest.mark.parametrize("words", [[], ["--model", "Ldim", "--model", "BLdim"]])
def test_the_value_is_printed_before_its_proof(words, tmp_path, monkeypatch, capsys):
    printed, best_tree = [], certifying.best_tree

    def watched(*args):
        printed.append(" ".join("".join(capsys.readouterr()).split()))
        return best_tree(*args)

    monkeypatch.setattr(certifying, "best_tree", watched)
    assert main(["solve", "intervals(8)", "--certificate", str(tmp_path / "c.json"), "--upper", *words]) == 0
    assert ("Ldim = 4" if words else "Ldim 4 5 search") in printed[0]


def test_the_command_keeps_what_it_proved(tmp_path, monkeypatch, capsys):
    words = ["solve", "subsets(12,3)", "--certificate", str(path := tmp_path / "c.json"), "--upper", "--json"]
    assert main([*words, "--certify-time-limit", "0"]) == 3
    (row,) = json.loads(capsys.readouterr().out)
    assert (row["value"], row["certified_lower"], row["certified_upper"], verify(path).upper) == (3, 3, 7, 7)
    assert main(words) == 0
    errors = iter([KeyboardInterrupt()])

    def stopped(*_):
        raise next(errors, LimitReached("time"))

    monkeypatch.setattr(KernelLister, "__call__", stopped)
    assert (main(words), verify(path).upper) == (130, 3)  # the stronger file stays
    assert (verify(beside := tmp_path / "c-1.json").lower, verify(beside).upper) == (3, 7)


def test_a_terminal_shows_progress(tmp_path):
    def shown(*words):
        reader, writer = pty.openpty()
        command, settings = [sys.executable, "-m", "dimsolve", *words], {**os.environ, "TERM": "xterm"}
        subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=writer, check=True, env=settings)
        text = os.read(reader, 1 << 16)
        os.close(reader), os.close(writer)
        return text

    text = shown("solve", "subsets(9,3)", "--certificate", "c.json", "--upper", "--json")
    assert text.index(b"Ldim = 3") < text.index(b"proving the bound 3")
    assert b"saving the certificate" in text
    assert b"checking the strategy" in shown("verify", "c.json")
