"""What every quantity must do. A new entry of the list needs a line in `CASES`, with a brute force of its own."""

import itertools
import json
import pickle
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import NamedTuple

import brute_parameters
import brute_rounds
import brute_streams
import pytest

from dimsolve import (
    HypothesisClass,
    InputError,
    InvalidCertificate,
    LimitReached,
    Result,
    find_core,
    hunt,
    solve_dimension,
    sweep,
    verify,
)
from dimsolve.cli import runs
from dimsolve.cli.main import main
from dimsolve.quantities.built_in import QUANTITIES
from dimsolve.quantities.class_formulas import BoundLiterals, QuantityFormula
from dimsolve.quantities.names import read_quantity
from dimsolve.quantities.quantity import Quantity
from dimsolve.quantities.result import Evidence
from dimsolve.support.limits import Timer
from dimsolve.support.stopping import INTERRUPT, keeping, reached

PAIRS = [{0, 1}, {1, 2}, {0, 2}]
SINGLETONS = [{0}, {1}, {2}]
WITH_A_SET = [[{0, 1}], [{1}]]
OF_TUPLES = [[(0, 1)], [(1, 2)]]  # which a model for sets takes for a slip


class Case(NamedTuple):
    """A name with its parameters; its brute force, from rows of sets and the labels; and the classes that it takes."""

    name: str
    brute: Callable
    labels: int = 3
    takes_sets: bool = False
    family: list | None = None

    def rows(self, seed, hypotheses=5, instances=3):
        rng = Random(f"{self.name} {seed}")
        sizes = [1, 1, 2] if self.takes_sets else [1]
        return [
            [frozenset(rng.sample(range(self.labels), rng.choice(sizes))) for _ in range(instances)]
            for _ in range(hypotheses)
        ]

    def as_class(self, rows):
        return HypothesisClass(rows, labels=range(self.labels), family=self.family)

    def value(self, H):
        found = self.brute([[H.allowed(h, x) for x in H.instances] for h in H.names], list(H.labels))
        return Fraction(found).limit_denominator(10_000)  # a linear program gives floats


def game(model, horizon=None, **parameters):
    def brute(rows, labels):
        return brute_rounds.value(rows, brute_rounds.built_in(model, labels, **parameters), None, horizon)

    return brute


def against_streams(model, horizon, regret):
    return lambda rows, labels: brute_streams.value(rows, brute_streams.built_in(model, rows, labels), horizon, regret)


def largest_shattered(rows, labels):
    sets = (s for size in range(len(rows[0]) + 1) for s in itertools.combinations(range(len(rows[0])), size))
    return max(len(s) for s in sets if len({tuple(row[x] for x in s) for row in rows}) == 2 ** len(s))


def parameter(name, labels):
    return Case(
        name, lambda rows, labels: brute_parameters.value(name, [[y for (y,) in row] for row in rows], labels), labels
    )


def contested(rows, labels):
    return sum(len(set(column)) >= 3 for column in zip(*rows, strict=True))


CASES = {
    "Ldim": Case("Ldim(lies=1)", game("Ldim", lies=1), labels=2),
    "LDset": Case("LDset", game("LDset"), takes_sets=True),
    "LDknown": Case("LDknown", game("LDknown"), takes_sets=True),
    "LDunknown": Case("LDunknown(horizon=2)", game("LDunknown", horizon=2), takes_sets=True),
    "SLdim": Case("SLdim", game("SLdim", family=PAIRS), family=PAIRS),
    "MSdim": Case("MSdim(2/3)", game("ListLdim", list_size=2), family=SINGLETONS),  # these two are one game
    "BLdim": Case("BLdim", game("BLdim"), takes_sets=True),
    "ListLdim": Case("ListLdim(2)", game("ListLdim", list_size=2)),
    "VC": Case("VC", largest_shattered, labels=2),
    "expected_mistakes": Case("expected_mistakes(Ldim, 2)", against_streams("Ldim", 2, False), labels=2),
    "minimax_regret": Case("minimax_regret(Ldim, 2)", against_streams("Ldim", 2, True), labels=2),
    **{name: parameter(name, 2 if name in ("Threshold", "RTD") else 3) for name in brute_parameters.DEFINITIONS},
    "Contested": Case("Contested(3)", contested),
}


@dataclass(frozen=True)
class Contested(Quantity):
    """A toy that the package does not know: the number of instances at which `least` labels or more are used."""

    least: int | None = None

    name = "Contested"
    takes = ("least",)
    ignores_label_names = True

    @property
    def needs(self):
        return {"least": 2}

    def check(self, H):
        if H.is_multi_label:
            raise InputError("Contested needs one label in each cell")

    def solve(self, H, options, timer):
        self.check(H)
        lower, upper = 0, len(H.instances)

        def result(stopped):
            return Result(lower, upper, stopped, Evidence(str(self)))

        with keeping(lambda: result(INTERRUPT)):
            try:
                for column in H.table.codes.T:
                    timer.check()
                    if len(set(column)) >= self.least:
                        lower += 1
                    else:
                        upper -= 1
            except LimitReached as limit:
                return result(limit.reason)
        return result(None)

    def formula(self, shape, timer):
        return ContestedFormula(self.least, shape.instances)


class ContestedFormula(QuantityFormula):
    def __init__(self, labels, instances):
        self.labels, self.instances = labels, instances

    def most(self, rows):
        return self.instances if rows >= self.labels else 0

    def literals(self, table):
        def is_contested(column):
            return table.count([table.circuit.any(list(users)) for users in zip(*column, strict=True)], self.labels)

        columns = [is_contested(column) for column in zip(*table.allows, strict=True)]
        return BoundLiterals.exact(lambda value: table.count(columns, value))


@pytest.fixture
def with_the_toy():
    QUANTITIES.append(Contested())
    yield
    QUANTITIES.pop()


@pytest.fixture(params=[*(entry.name for entry in QUANTITIES), "Contested"])
def case(request, with_the_toy):
    return CASES[request.param]


@pytest.fixture
def here(tmp_path, monkeypatch):
    """The keywords that run tasks in this process. Commands run theirs here too."""
    monkeypatch.chdir(tmp_path)
    with ThreadPoolExecutor(1) as executor:
        monkeypatch.setattr(runs, "cluster", lambda args: nullcontext(executor))
        yield {"executor": executor}


def richest(case, **sizes):
    """Return the class of the highest value among a few, so that there is something to search for."""
    classes = [case.as_class(case.rows(seed, **sizes)) for seed in range(6)]
    return max(classes, key=lambda H: solve_dimension(H, case.name).value)


def stop_at_poll(patch, last, error, again):
    polls = itertools.count(1)

    def check(timer):
        poll = next(polls)
        if poll == last or (again and poll > last):
            raise error

    patch.setattr(Timer, "check", check)


def test_its_name_is_read_back(case):
    quantity = read_quantity(case.name)
    assert str(quantity) == case.name
    assert read_quantity(case.name.lower()) == quantity == pickle.loads(pickle.dumps(quantity))


@pytest.mark.parametrize("seeds", [range(3), pytest.param(range(3, 30), marks=pytest.mark.slow)])
def test_its_value_is_the_brute_forces(case, seeds):
    for seed in seeds:
        H = case.as_class(case.rows(seed, hypotheses=2 + seed % 4))
        result = pickle.loads(pickle.dumps(solve_dimension(H, case.name)))
        assert (result.value, result.stopped) == (case.value(H), None)


def test_renaming_the_labels_of_an_instance_keeps_it_if_it_says_so(case):
    rows = case.rows(0)
    renamed = [[frozenset((y + 1) % case.labels for y in row[0]), *row[1:]] for row in rows]
    values = {solve_dimension(case.as_class(table), case.name).value for table in (rows, renamed)}
    assert len(values) == 1 or not read_quantity(case.name).ignores_label_names


def test_a_limit_leaves_true_bounds(case, monkeypatch):
    H = richest(case)
    value = case.value(H)
    results = [solve_dimension(H, case.name, time_limit=0)]
    for last in (1, 2, 4, 8, 16, 32, 64):
        with monkeypatch.context() as patch:
            stop_at_poll(patch, last, LimitReached("time"), again=True)
            results.append(solve_dimension(H, case.name))
    for result in results:
        assert result.lower <= value <= result.upper
        assert (result.value, result.stopped) in [(value, None), (None, "time")]
    assert not all(result.exact for result in results)


def test_ctrl_c_is_raised_with_true_bounds(case, monkeypatch):
    H = richest(case)
    value = case.value(H)
    so_far = []
    for last in (1, 2, 4, 8, 16, 32, 64):
        with monkeypatch.context() as patch:
            stop_at_poll(patch, last, KeyboardInterrupt(), again=False)
            try:
                assert solve_dimension(H, case.name).value == value
            except KeyboardInterrupt as interrupt:
                so_far.append(reached(interrupt, Result))
    assert any(so_far)
    for result in filter(None, so_far):
        assert result.lower <= value <= result.upper
        assert result.exact or result.stopped == INTERRUPT


def test_a_class_that_does_not_fit_is_refused(case):
    quantity = read_quantity(case.name)
    assert quantity.takes_sets == case.takes_sets
    H = HypothesisClass(OF_TUPLES if case.takes_sets else WITH_A_SET)
    with pytest.raises(InputError) as checking:
        quantity.check(H)
    with pytest.raises(InputError) as solving:
        solve_dimension(H, case.name)
    assert str(solving.value) == str(checking.value)


def test_its_certificate_proves_the_same_bounds(case, tmp_path):
    H = richest(case)
    result = solve_dimension(H, case.name)
    if case is CASES["Contested"]:
        with pytest.raises(InputError, match=r"Contested\(3\) has no certificate"):
            result.certificate()
        return
    result.certificate(upper=True).save(tmp_path / "proof.json")
    verdict = verify(tmp_path / "proof.json", H, model=case.name)
    assert (verdict.lower, verdict.upper, verdict.quantity) == (result.lower, result.upper, result.quantity)
    for other in CASES.values():
        if other is not case:
            with pytest.raises(InvalidCertificate, match="the file is about"):
                verify(tmp_path / "proof.json", model=other.name)


def test_a_sweep_tabulates_it_and_resumes(case, here, monkeypatch):
    def build(seed):
        return case.as_class(case.rows(seed, hypotheses=3))

    folder = None if case is CASES["Contested"] else "proofs"
    table = sweep(build, {"seed": range(2)}, case.name, log="log", certificates=folder, **here)
    assert table.models == (case.name,)
    assert [cell.value for cell in table.cells] == [case.value(build(seed)) for seed in range(2)]
    assert folder is None or main(["verify", folder]) == 0
    monkeypatch.delattr("dimsolve.workbench.task_settings.TaskSettings.solve")
    assert sweep(build, {"seed": range(2)}, case.name, log="log", certificates=folder, **here) == table


@pytest.mark.parametrize("method", ["exhaustive", "sat"])
def test_a_hunt_finds_its_largest_value(case, method, here):
    sizes = {"hypotheses": 3, "instances": 1, "labels": case.labels, "single_label": True, "family": case.family}
    try:
        found = hunt(maximize=case.name, method=method, **sizes, **here)
    except InputError as error:
        assert method == "sat" and f"{case.name} has no formula" in str(error)
        return
    tables = itertools.combinations_with_replacement([[y] for y in range(case.labels)], 3)
    assert found.optimal and found.value == max(case.value(case.as_class(rows)) for rows in tables)
    assert found.results[case.name].value == case.value(found.H) == found.value
    assert found.save("find")[0].name == "class.json"


def test_a_core_keeps_it(case, here):
    H = richest(case, hypotheses=4, instances=2)
    core = find_core(H, case.name, restarts=1)
    assert core.minimal and core.results[case.name].value == case.value(core.H) == case.value(H)


def test_the_commands_take_its_name(case, here, capsys):
    H = richest(case, hypotheses=4, instances=2)
    H.save("class.json")
    value = case.value(H)

    def run(*words):
        assert main(words) == 0
        return capsys.readouterr().out

    (row,) = json.loads(run("solve", "class.json", "--model", case.name, "--json"))
    assert Fraction(row["value"]) == value
    assert f" = {value}\n" in run("core", "class.json", "--model", case.name, "--restarts=1")
    assert run("sweep", "class.json", "horizon=2", "--model", case.name).splitlines()[2].split()[-1] == str(
        solve_dimension(H, read_quantity(case.name).fitted(horizon=2)).value
    )
    family = ["--family=singletons"] if case.family else []
    sizes = ["--hypotheses=3", "--instances=1", f"--labels={case.labels}", "--method=exhaustive", *family]
    assert "Found a class" in run("hunt", f"{case.name} > 0", *sizes)


@pytest.mark.slow
def test_a_new_quantity_reaches_workers_whose_list_lacks_it(with_the_toy):
    table = sweep("all_functions", {"n": 2, "labels": 3, "k": [3, 4]}, "Contested(k)", workers=1)
    assert [cell.value for cell in table.cells] == [2, 0]
    found = hunt("Contested(2) > Ldim", hypotheses=2, instances=2, method="exhaustive", workers=1)
    assert (len(found.H), len(found.H.instances)) == (2, 2)
