"""No command loses a result to a closed pipe, a bad path or an earlier file, or starts on an absurd size."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from dimsolve import InputError, catalog, hunt, load, solve_dimension, verify
from dimsolve.cli import hunt as hunt_command
from dimsolve.cli import solve as solve_command
from dimsolve.cli import sweep as sweep_command
from dimsolve.cli.main import main

HUNT = ["hunt", "--hypotheses=3", "--instances=2", "--labels=2", "--single-label", "--workers=1"]
SOLVE = ["solve", "thresholds(7)", "--model=Ldim"]
SWEEP = ["sweep", "thresholds", "n=1..3", "--workers=1"]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(words, stdout, stderr=subprocess.PIPE):
    return subprocess.run([sys.executable, "-u", "-m", "dimsolve", *words], stdout=stdout, stderr=stderr, text=True)


@pytest.mark.parametrize(
    ("words", "is_saved"),
    [
        ([*SOLVE, "--certificate=p.json", "--upper"], lambda: verify("p.json").upper == 3),
        ([*HUNT, "Ldim == 1", "--out=find"], lambda: verify("find/Ldim.certificate.json").lower == 1),
        ([*SWEEP, "--out=t.csv"], lambda: len(Path("t.csv").read_text().splitlines()) == 4),
        (["show", "h3()", "--output=h.json"], lambda: load("h.json") == catalog.h3()),
    ],
)
@pytest.mark.slow
def test_a_closed_pipe_costs_nothing(words, is_saved):
    reader, writer = os.pipe()
    os.close(reader)
    done = run(words, writer, writer)
    os.close(writer)
    assert done.returncode == 0 and is_saved()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_output_that_cannot_be_printed_is_an_error_after_the_files_are_saved():
    with open("/dev/full", "w") as full:
        done = run([*SOLVE, "--certificate=p.json"], full)
    assert (done.returncode, verify("p.json").lower) == (2, 3) and "cannot print" in done.stderr


@pytest.mark.skipif(os.name != "posix", reason="links")
@pytest.mark.parametrize("path", ["dangling.csv", "loop.csv", "nowhere/out.csv", "file/out.csv", "/proc/out.csv"])
@pytest.mark.parametrize("words", [[*SOLVE, "--certificate"], [*SWEEP, "--out"], [*HUNT, "Ldim == 1", "--out"]])
def test_a_path_that_cannot_be_written_is_found_before_the_run(words, path, monkeypatch, capsys):
    os.symlink("gone/out.csv", "dangling.csv")
    os.symlink("loop.csv", "loop.csv")
    Path("file").touch()
    for module, work in ((solve_command, "solve"), (sweep_command, "sweep"), (hunt_command, "hunt")):
        monkeypatch.setattr(module, work, lambda *_, **__: pytest.fail("the work began"))
    assert main([*words, path]) == 2
    assert re.search(f"cannot (write|save in) {path}", capsys.readouterr().err)


@pytest.mark.slow
def test_a_second_find_does_not_replace_the_first(capsys):
    assert main([*HUNT, "Ldim == 1", "--out=find"]) == main([*HUNT, "Ldim == 1", "--out=find"]) == 0
    before = {path: path.read_bytes() for path in Path("find").iterdir()}
    assert main([*HUNT, "Ldim == 0", "--out=find"]) == 2
    assert "earlier find" in capsys.readouterr().err
    assert verify("find-1/Ldim.certificate.json", load("find-1/class.json")).upper == 0
    with pytest.raises(InputError, match="earlier find"):
        hunt("Ldim == 0", hypotheses=2, instances=1, labels=2, single_label=True, workers=1).save("find")
    assert {path: path.read_bytes() for path in Path("find").iterdir()} == before


@pytest.mark.parametrize("name", ["saved.json", "saved.csv", "typed.json", "edges.txt"])
def test_a_certificate_never_replaces_a_class(name, capsys):
    for suffix in ("json", "csv"):
        catalog.h3().save(f"saved.{suffix}")
    Path("typed.json").write_text("[[0], [1]]")
    Path("edges.txt").write_text("1 2\n2 3\n")
    before = Path(name).read_bytes()
    assert (main([*SOLVE, "--certificate", name]), Path(name).read_bytes()) == (2, before)
    assert "class file" in capsys.readouterr().err


def test_a_certificate_replaces_a_certificate():
    assert main([*SOLVE, "--certificate=p.json"]) == main([*SOLVE, "--certificate=p.json", "--upper"]) == 0
    assert verify("p.json").upper == 3


@pytest.mark.parametrize("name", ["p.json", "p.json.gz"])
def test_a_weaker_proof_is_saved_beside_a_stronger_one(name):
    result = solve_dimension(catalog.thresholds(7), "Ldim")
    result.certificate(upper=True).save(name)
    with pytest.warns(UserWarning, match="goes to p-1.json"):
        result.certificate().save(name)
    assert (verify(name).upper, verify(name.replace("p", "p-1")).upper) == (3, None)


def test_a_false_claim_does_not_keep_its_place():
    result = solve_dimension(catalog.thresholds(7), "Ldim")
    result.certificate(upper=True).save("p.json")
    claimed = json.loads(Path("p.json").read_text())
    claimed["lower"]["bound"] = claimed["upper"]["bound"] = 4
    Path("p.json").write_text(json.dumps(claimed))
    result.certificate().save("p.json")
    assert (os.listdir(), verify("p.json").lower) == (["p.json"], 3)


@pytest.mark.parametrize("size", [10**10, 10**25, 10**400])
@pytest.mark.parametrize(
    "command",
    [
        "solve thresholds({})",
        "solve thresholds(3) --lies {}",
        "encode thresholds(3) --model Ldim -o f.cnf --depth {}",
        "sweep thresholds n=1..{}",
        "sweep thresholds n=1 --workers {}",
        "hunt Ldim==1 --hypotheses {} --instances 2 --labels 2",
        "hunt Ldim==1 --hypotheses 2 --instances {} --labels 2",
        "hunt Ldim==1 --hypotheses 2 --instances 2 --labels {}",
        "play thresholds(3) --model Ldim --adversary random --rounds {}",
    ],
)
def test_an_absurd_size_is_refused(command, size, capsys):
    assert main(command.format(size).split()) in (2, 3)
    assert re.search("limit|at most|up to|too ", capsys.readouterr().err) and not os.listdir()
