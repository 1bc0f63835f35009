"""A sweep's computed columns and its claim, and the referee's check of that claim."""

import ast
import csv
import math
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import combinations, product
from pathlib import Path
from random import Random

import numpy as np
import pytest
from brute import minimax

from dimsolve import InputError, catalog, sweep
from dimsolve.checker import claim_checker
from dimsolve.checker.claim_checker import Span
from dimsolve.cli.main import main


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def duels(n):
    pairs = list(combinations(range(n), 2))
    return [[frozenset([0] if h == a else [1] if h == b else [0, 1]) for a, b in pairs] for h in range(n)]


def run(*arguments, **options):
    with ThreadPoolExecutor(1) as thread:
        return sweep(*arguments, executor=thread, **options)


def column(table, name):
    return [cell.value for cell in table.cells if cell.model == name]


def referee():
    return subprocess.run([sys.executable, "-I", "-S", "proofs/checker.py", "proofs"], capture_output=True, text=True)


def test_columns_of_expressions_and_of_functions():
    columns = {
        "gap": "LDunknown - known",
        "share": "gap / hypotheses",
        "bound": "log2(n)",
        "twice": lambda gap, n: 2 * gap + n,
        "cells": lambda H, n: len(H) * len(H.instances) - n,
        "mixed": lambda LDset, cells, labels, unused=5: LDset + cells + labels,
    }
    table = run(duels, {"n": range(2, 6)}, columns=columns)
    gaps = [minimax(duels(n), "LDunknown") - minimax(duels(n), "LDknown") for n in range(2, 6)]
    assert table.models == ("LDunknown", "LDknown", "LDset", *columns) and column(table, "gap") == gaps == [0, 0, 1, 1]
    assert column(table, "share") == [0, 0, Fraction(1, 4), Fraction(1, 5)] and column(table, "twice") == [2, 3, 6, 7]
    assert column(table, "bound") == [1, pytest.approx(math.log2(3)), 2, pytest.approx(math.log2(5))]
    assert column(table, "cells") == [0, 6, 20, 45] and column(table, "mixed") == [3, 9, 23, 48]
    line = list(csv.DictReader(table.to_csv().splitlines()))[2]
    assert (line["gap"], line["share"], line["share decimal"]) == ("1", "'1/4", "0.25")
    assert list(table.to_dataframe()["gap"]) == gaps


def test_a_column_never_makes_a_value_of_a_bound_or_of_an_error():
    def failing(n):
        return 1 / (n - 30)

    columns = {"more": "Ldim + 1", "called": lambda Ldim: Ldim, "none": "1 / (n - 30)", "bad": failing, "on": "bad + 1"}
    table = run("intervals", {"n": 30}, columns=columns | {"word": lambda n: "x"}, time_limit=0)
    ldim, more, *others = table.cells
    assert (more.lower, more.upper, more.value, more.stopped) == (ldim.lower + 1, ldim.upper + 1, None, "time")
    assert list(map(str, others)) == ["time limit", "undefined", "failed", "failed", "failed"]
    assert "ZeroDivisionError" in str(table) and "must return a number" in str(table)


@pytest.mark.parametrize(
    ("function", "claim", "holds"),
    [
        (lambda n: n / 3, "f >= n / 3", None),
        (lambda n: n / 3, "f < n / 3", None),
        (lambda n: n / 3, "thrice >= n", None),
        (lambda n: math.sqrt(n) ** 2, "f == n", None),
        (lambda n: math.exp(-250 * n), "f > 0", None),
        (lambda n: 0.1 + 0.2 - 0.3, "f == 0", None),
        (lambda n: n / 3, "f > n / 4 and thrice < n + 1 / 10**9", True),
        (lambda n: n / 3, "f > n / 2", False),
        (lambda n: Fraction(n, 3), "f == n / 3", True),
        (lambda n: n / 10, "f == n / 10 and thrice == 0.3 * n", True),
        (lambda n: math.log2(n), "Ldim <= f", True),
        (lambda n: math.log2(n), "Ldim < f", False),
        (lambda n: 1e-250, "thrice > f > 0", True),
        (lambda n: math.inf, "f > Ldim", True),
    ],
)
def test_the_rounding_of_a_functions_float_never_decides_a_claim(function, claim, holds):
    found = run("thresholds", {"n": [2]}, "Ldim", columns={"f": function, "thrice": "3 * f"}, claim=claim).claim
    assert found.holds is holds
    assert ("return a Fraction" in str(found)) == (holds is None)


def test_a_float_of_low_precision_is_refused_and_a_small_one_is_not_printed_as_zero():
    columns = {"low": lambda n: np.float32(n) / 10, "small": lambda n: -(3.0**-n), "root": "sqrt(2) / 10**n"}
    table = run(lambda n: [[0], [1]], {"n": [1, 4, 20]}, "Ldim", columns=columns, claim="low == n / 10")
    assert table.claim.holds is None and "float32, which has too few digits" in str(table)
    printed = [str(cell) for cell in table.cells if cell.model in ("small", "root")]
    assert printed == ["-0.3333", "0.1414", "-0.0123", "0.000141", "-2.87e-10", "1.41e-20"]


@pytest.mark.parametrize("pair", [("Ldim(lies=0)", "Ldim"), ("Ldim", "Ldim(lies=0)")])
@pytest.mark.parametrize("name", ["{}", "expected_mistakes({}, 2)"])
def test_a_name_that_says_no_lies_never_takes_those_of_the_run(name, pair, capsys):
    one, other = map(name.format, pair)
    for asked in ({"claim": f"{one} == {other}"}, {"models": [one, other]}, {"models": one, "columns": {"a": other}}):
        with pytest.raises(InputError, match="lies is given twice"):
            run("thresholds", {"n": 3, "lies": [0, 1]}, **asked)
        with pytest.raises(InputError, match="lies is given twice"):
            run("thresholds", {"n": 3}, lies=1, **asked)
        assert run("thresholds", {"n": 3}, **asked).models.count(name.format("Ldim")) == 1
    assert main(["solve", "thresholds(3)", "--model", one, "--model", other, "--lies=1"]) == 2
    assert "as 1, and as 0 in" in capsys.readouterr().err


def test_a_parameter_may_not_stand_for_a_quantity_too():
    for name in ("Ldim", "inf"):
        with pytest.raises(InputError, match="rename the parameter"):
            run(f"thresholds({name})", {name: 3}, claim=f"{name} <= 2")
    assert run("thresholds(threshold)", {"threshold": 3}, claim="Ldim < threshold == 3").claim.holds
    assert run("thresholds(hypotheses)", {"hypotheses": 3}, claim="Ldim < hypotheses == 3").claim.holds


@pytest.mark.slow
def test_the_command_that_a_sweep_prints_can_check_a_wired_tree(capsys):
    source = f"{Path(__file__).parents[2]}/examples/rules/thresholds.py:thresholds"
    assert main(["sweep", source, "n=18", "--claim=Ldim >= n", "--certificates=proofs", "--workers=1"]) == 0
    program, *words = shlex.split(capsys.readouterr().out.partition("to check them: ")[2])
    assert (program, main(words)) == ("dimsolve", 0) and referee().returncode == 1
    assert "holds at all 1 points" in capsys.readouterr().out


def test_a_multiple_of_a_root_is_never_rounded_to_zero_or_to_a_whole_number():
    columns = {"small": "sqrt(2) / 2**n", "large": "sqrt(2) * 2**(2 * n) % 1"}
    table = run(lambda n: [[0], [1]], {"n": [100, 700]}, "Ldim", columns=columns, claim="small > 0")
    fraction = math.isqrt(2 << 2 * 300) % 2**100 / 2**100  # the 100 bits of the root that follow its first 200
    assert column(table, "small") == [math.sqrt(2) / 2**100, None]
    assert column(table, "large") == [pytest.approx(fraction), None]
    assert (table.claim.counterexamples, table.claim.open) == ((), ({"n": 700},))
    assert "too small or too large" in str(table)


@pytest.mark.parametrize(
    ("claim", "status", "said", "checked"),
    [
        ("LDunknown == floor(log2(n))", 0, "holds at all 8 points", "floor(log2(n)) holds at all 8 points"),
        (
            "gap <= 1",
            1,
            "2 of 8 points, first at n = 8, where gap = 2",
            "FALSE: it fails at 2 of 8 points, first at n = 8",
        ),
        ("instances == n * (n - 1) / labels == hypotheses * (n - 1) / 2 > LDset - 1", 0, "holds", "holds at all"),
        ("LDset / (n - 3) != 9", 1, "n = 3, where LDset = 1 and LDset / (n - 3) is undefined", "first at n = 3"),
    ],
)
@pytest.mark.slow
def test_a_claim_is_reported_and_both_checkers_confirm_that(claim, status, said, checked, capsys):
    words = [
        "sweep",
        f"{__file__}:duels",
        "n=2..9",
        "--column=gap=LDunknown - LDknown",
        "--claim",
        claim,
        "--workers=1",
    ]
    assert main([*words, "--certificates=proofs"]) == status and said in capsys.readouterr().out
    assert (done := referee()).returncode == main(["verify", "proofs"]) == 0
    assert checked in done.stdout.splitlines()[-1] and checked in capsys.readouterr().out.splitlines()[-1]


def test_a_claim_over_a_models_parameters_names_each_game_and_number():
    grid = {"n": [7], "k": [0, 1, math.inf], "horizon": [2]}
    claim = "FalsePositiveCap(k) <= horizon and expected_mistakes(Ldim) >= horizon / 2 and min(k, 1) * 0.5 <= 1/2"
    table = run("thresholds", grid, claim=claim, certificates="proofs")
    assert table.claim and table.claim.proved and "holds at all 3 points" in referee().stdout
    written = Path("proofs/claims.csv").read_text("utf-8-sig")
    assert (
        "[expected_mistakes of Ldim(horizon 2)] >= 2 / 2" in written
        and "min(inf, 1)" in written
        and "budget 1" in written
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("3,Ldim == floor(log2(n + 1))", "3,Ldim == floor(log2(n))", "by the proofs it is 'fails'"),
        ("3,Ldim", "3,VC", "by the proofs it is 'open'"),
        ("3,Ldim", "5,Ldim", "no proof is about that class"),
        ("3,Ldim == floor(log2(n + 1)),holds", "3,Ldim > 0,fails", "given as 'fails'"),
        ("3,Ldim == floor(log2(n + 1)),holds", "3,Ldim > 0,true", "given as 'true'"),
        ("3,Ldim", "3,__import__('os').getpid()", "no number, name or operation"),
        ("3,Ldim", "3,9 ** 9 ** 9", "too large"),
        ("3,Ldim", "3,Ldim + sqrt(2) / 2 ** 700", "too small"),
        ("3,Ldim ==", "3,Ldim =", "cannot check"),
        ("n,claim", "m,claim", "parameters of table.csv"),
    ],
)
def test_both_checkers_refuse_an_outcome_that_does_not_follow(old, new, message, capsys):
    run("thresholds", {"n": [2, 3]}, claim="Ldim == floor(log2(n + 1))", certificates="proofs")
    path = Path("proofs/claims.csv")
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    assert (done := referee()).returncode == main(["verify", "proofs"]) == 1
    assert message in done.stderr and message in capsys.readouterr().err and "holds at all" not in done.stdout


def test_a_claim_is_not_passed_over_when_its_checker_is_missing():
    run("thresholds", {"n": [2]}, claim="Ldim == 1", certificates="proofs")
    Path("proofs/claim_checker.py").unlink()
    assert referee().returncode == 1


@pytest.mark.parametrize(
    ("claim", "holds", "status"),
    [("Ldim == 8", None, 3), ("Ldim <= log2(hypotheses)", True, 0), ("Ldim > 9", False, 1)],
)
@pytest.mark.slow
def test_bounds_settle_only_what_they_settle(claim, holds, status):
    table = run("intervals", {"n": [30]}, claim=claim, time_limit=0, certificates="proofs")
    assert table.cells[0].value is None and table.claim.holds is holds and bool(table.claim) == (holds is True)
    assert ("NOT SETTLED" in referee().stdout) == (holds is None) == (not table.claim.proved)
    assert main(["sweep", "intervals", "n=30", "--claim", claim, "--time-limit=0", "--workers=1"]) == status


def test_a_failed_point_leaves_the_claim_open_in_the_folder_too():
    def build(n):
        return catalog.thresholds(n if n != 2 else -1)

    claim = run(build, {"n": [1, 2, 3]}, claim="Ldim >= 1", certificates="proofs").claim
    assert (claim.holds, claim.open, claim.proved) == (None, ({"n": 2},), False)
    assert "NOT SETTLED: 1 of 3" in referee().stdout
    assert "open at an earlier point, n = 2" in str(run(build, {"n": [1, 2, 3]}, claim="Ldim <= 1").claim)


@pytest.mark.slow
def test_a_class_given_by_a_rule_proves_only_what_its_lower_bound_does():
    source = f"{Path(__file__).parents[2]}/examples/rules/points.py:points"
    grid = {"k": [1], "size": [4, 2**32]}
    table = run(source, grid, columns={"rows": "hypotheses"}, claim="Ldim >= k", certificates="proofs")
    assert table.claim.holds and table.claim.proved and "holds at all 2 points" in referee().stdout
    assert column(table, "rows") == [table.cells[0].hypotheses, None] and "has no sizes" in str(table)
    exact = run(source, grid, claim="Ldim == k", certificates="proofs").claim
    assert exact.holds and not exact.proved and "NOT SETTLED" in referee().stdout


def random_expression(rng, depth):
    if not depth:
        return rng.choice(["a", "b", "a", "b", "0", "2", "-1", "(1/2)"])
    left, right = (random_expression(rng, rng.randrange(depth)) for _ in range(2))
    forms = [f"({left} {sign} {right})" for sign in ("+", "-", "*", "/", "//", "%")]
    forms += [f"{name}({left})" for name in ("abs", "floor", "ceil", "-")]
    return rng.choice([*forms, f"min({left}, {right})", f"max({left}, {right})", f"({left}) ** ({rng.choice('ab2')})"])


def test_an_outcome_on_bounds_is_that_of_every_value_within_them():
    settled = 0
    for seed in range(1500):
        rng = Random(seed)
        text = f"{random_expression(rng, 3)} {rng.choice(['<', '<=', '==', '!='])} {random_expression(rng, 2)}"
        text = rng.choice(["{}", "not {}", "{} and a < 2", "not ({} or b < 1)"]).format(text)
        spans = {name: Span(*sorted(rng.choices(range(-2, 4), k=2))) for name in "ab"}
        outcome = claim_checker.outcome_of(ast.parse(text, mode="eval").body, lambda node: spans[node.id])  # noqa: B023
        exact = ast.unparse(Exact().visit(ast.parse(text)))
        names = {"F": Fraction, "floor": lambda x: Fraction(math.floor(x)), "ceil": lambda x: Fraction(math.ceil(x))}
        for a, b in product(*(range(low, high + 1) for low, high in spans.values())):
            try:
                truth = eval(exact, names | {"a": Fraction(a), "b": Fraction(b)})
            except ZeroDivisionError:
                truth = False
            assert outcome == "open" or (outcome == "holds") == truth, (text, spans)
        settled += outcome != "open"
    assert settled > 500


class Exact(ast.NodeTransformer):
    def visit_Constant(self, node):
        return ast.Call(ast.Name("F"), [node], [])

    def visit_BinOp(self, node):
        return ast.Call(ast.Name("F"), [self.generic_visit(node)], [])


@pytest.mark.parametrize(
    ("claim", "outcome"),
    [
        ("floor(log2(2**250 - 1)) == 249 < log2(2**249 + 1)", "holds"),
        ("ceil(sqrt(10**70 + 1)) == 10**35 + 1", "holds"),
        ("log2(2**5000) == 5000 and floor(log2(3**20) / log2(3)) == 20", "holds"),
        ("log2(a) >= 1 and sqrt(a) > 1 and 2**a >= 4 and 1/a <= 1/2", "holds"),
        ("a - a == 0", "open"),
        ("a < inf", "open"),
    ],
)
def test_logarithms_roots_and_a_missing_upper_bound(claim, outcome):
    assert claim_checker.outcome_at(claim, {}, [(["4", "2", "a", "2", ""], 2)]) == outcome


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"claim": "Ldim"}, "in the claim, 'Ldim' is not a comparison"),
        ({"claim": "Ldim < m"}, "'m' is unknown; the names are n, word"),
        ({"claim": "Ldim < word"}, "word is used as a number"),
        ({"claim": len}, "must be text"),
        ({"columns": {"n": "1"}}, "name of a parameter"),
        ({"columns": {"vc": "1"}}, "name of a parameter"),
        ({"columns": {"a b": "1"}}, "one word"),
        ({"columns": {"a": "b", "b": "1"}}, "in the column, 'b' is unknown"),
        ({"columns": {"a": 3}}, "an expression or a function"),
        ({"columns": {"a": lambda row: 1}}, "'row' is unknown"),
        ({"columns": {"a": lambda H, Ldim: 1}}, "cannot also take Ldim"),
        (
            {"columns": {"a": lambda n: 1, "b": "a"}, "claim": "b > 0", "certificates": "proofs"},
            "cannot run the function",
        ),
    ],
)
def test_bad_columns_and_claims_are_refused_before_any_work(options, message):
    built = []
    with pytest.raises(InputError, match=message):
        run(lambda n, word: built.append(n), {"n": [1], "word": ["x"]}, **options)
    assert not built and not list(Path().iterdir())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--column=Ldim+1", "not a name with its expression"),
        ("--column=Ldim==1", "not a name with its expression"),
        ("--column=a=1 --column=a=2", "twice"),
        ("--show=n,gap", "no such column"),
        ("--decimals=-1", "whole number"),
    ],
)
def test_bad_flags(words, message, capsys):
    assert main(["sweep", "intervals", "n=1", *words.split()]) == 2 and message in capsys.readouterr().err


@pytest.mark.slow
def test_several_claims_must_all_hold(capsys):
    assert main(["sweep", "thresholds", "n=1..3", "--claim=Ldim < 2", "--claim=VC == 1", "--workers=1"]) == 1
    assert "first at n = 3" in capsys.readouterr().out
