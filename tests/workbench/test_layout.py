"""A sweep's table in a paper's column and in a narrow terminal, and its plot."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import pytest
from typesetting import in_a_column, needs_tex

from dimsolve import InputError, sweep
from dimsolve.cli.main import main
from dimsolve.workbench import Cell

MODELS = ["LDset", "LDknown", "LDunknown"]


def run(*arguments, **options):
    with ThreadPoolExecutor(1) as thread:
        return sweep(*arguments, executor=thread, **options)


@pytest.fixture(scope="module")
def regrets():
    return run("h3", {"horizon": [1, 2, 3]}, MODELS, quantities="minimax_regret", columns={"line": "horizon / 9"})


def test_constant_parameters_and_sizes_are_said_once_and_values_stay(regrets):
    header, *rows, note = str(regrets).splitlines()
    assert header.split() == ["horizon", *(f"minimax_regret({model})" for model in MODELS), "line"]
    assert rows[2].split() == ["3", "1/3", "1/3", "3/5", "1/3"] and note == "In every row, |H| = 3, |X| = 1."
    assert regrets.table()[0][:3] == ["horizon", "|H|", "|X|"] and regrets.to_csv().startswith("horizon,|H|,|X|,")


@needs_tex
def test_the_regret_table_fits_the_column_of_an_article(regrets, tmp_path):
    latex = regrets.to_latex()
    assert r"$T$ & $R_{\mathrm{set}}$ & $R_{\mathrm{known}}$ & $R_{\mathrm{unknown}}$ &" in latex
    texts = "".join(text for text, *_ in in_a_column(tmp_path, latex, r"\textwidth=469pt"))
    assert "minimax regret" in texts and "3/5" in texts


@needs_tex
@pytest.mark.slow
def test_a_wide_table_is_set_to_fit_a_width(tmp_path):
    table = run("thresholds", {"n": [1, 2]}, [*MODELS, "Ldim", "VC", "Star"], columns={"gap": "Ldim - VC"})
    with pytest.raises(AssertionError, match="Overfull"):
        in_a_column(tmp_path, table.to_latex())
    table.save(tmp_path / "wide.tex", width=240)
    assert "Star" in "".join(text for text, *_ in in_a_column(tmp_path, r"\input{wide}"))
    table.save(tmp_path / "wide.tex", width=100)
    with pytest.raises(AssertionError, match="dimsolve Warning"):
        in_a_column(tmp_path, r"\input{wide}")


def test_a_short_heading_loses_no_parameter():
    def latex(models, **options):
        return run("thresholds", {"n": [1, 2], "m": [1]}, models, columns={"x_1": "m - n"}, **options).to_latex()

    shared = latex(["Ldim", "expected_mistakes(ListLdim(m))"], horizon=2)
    assert r"Ldim & $M_{\mbox{\scriptsize ListLdim(m)}}$ & $x_{1}$" in shared and shared.count("horizon 2") == 1
    assert "$-1$" in shared and "$m$ = 1" in shared
    assert r"Ldim(lies 1) & VC" in latex(["Ldim", "VC"], lies=1)
    assert r"$\mathrm{LD}_{\mathrm{known}}$ &" in latex(["known"])


def test_a_choice_of_columns_and_decimals(regrets):
    shown = regrets.showing(["minimax_regret( ldunknown )", "horizon", "|H|"], decimals=2)
    assert [line.split() for line in str(shown).splitlines()][1:] == [
        [value, horizon, "3"] for value, horizon in (("0.33", "1"), ("0.44", "2"), ("0.60", "3"))
    ]
    assert "0.44 & 2 & 3" in shown.to_latex() and shown.to_csv() == regrets.to_csv()
    assert [line.get_label() for line in shown.plot().lines] == ["minimax_regret(LDunknown)"]
    with pytest.raises(InputError, match="no column 'LDset'; the columns are horizon, hypotheses"):
        regrets.showing("LDset")


def test_rounded_bounds_stay_true():
    cell = Cell({}, "a", Fraction(-2, 3), Fraction(1, 3), "time")
    assert (cell.text(2), cell.text(0), str(cell)) == ("[-0.67, 0.34]", "[-1, 1]", "[-2/3, 1/3]")
    assert Cell({}, "a", Fraction(2, 3), Fraction(2, 3)).text(40) == "0." + "6" * 39 + "7"


@pytest.mark.slow
@pytest.mark.parametrize(("width", "blocks"), [(40, 1), (24, 2)])
def test_a_narrow_terminal_gets_short_headings_and_then_blocks(width, blocks, monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", str(width))
    assert main(["sweep", "h3", "horizon=1..2", "--quantity=minimax_regret", "--workers=1"]) == 0
    *table, _, legend = capsys.readouterr().out.splitlines()
    assert max(map(len, table)) <= width and sum(line.startswith("T  ") for line in table) == blocks
    assert "R_unknown" in "".join(table) and "4/9" in table[-1] and legend == "T: horizon; R: minimax regret."


@pytest.mark.slow
def test_a_column_that_turns_out_to_be_missing_loses_no_work(tmp_path, capsys):
    assert main(["sweep", "thresholds", "n=1..2", "--show=LDset", f"--output={tmp_path}/t.csv", "--workers=1"]) == 2
    assert "no column 'LDset'" in capsys.readouterr().err and "2,3,2,1" in Path(tmp_path, "t.csv").read_text()


def test_logarithmic_axes_and_reference_curves():
    table = run("thresholds", {"n": [1, 3, 7]}, columns={"curve": "log2(n + 1)", "gap": "Ldim - VC"})
    with pytest.warns(UserWarning, match="leaves out some points: at n = 1, gap has no place"):
        ax = table.plot(log_x=True, log_y=True)
    lines = {line.get_label(): line for line in ax.lines}
    assert (ax.get_xscale(), ax.get_yscale()) == ("log", "log")
    assert [name for name, line in lines.items() if line.get_linestyle() == "--"] == ["curve"]
    assert lines["curve"].get_xydata().tolist() == [[1, 1], [3, 2], [7, 3]]
    against_size = table.showing("Ldim").plot(x="hypotheses")
    assert against_size.lines[0].get_xydata().tolist() == [[2, 1], [4, 2], [8, 3]]
    with pytest.raises(InputError, match="needs finite numbers"):
        run("neighbourhoods", {"graph": ["path", "cycle"], "n": [4]}).plot(log_x=True)


def test_a_trade_off_curve():
    table = run("thresholds", {"n": [7], "k": range(3)}, "FalsePositiveCap(k)")
    (line,) = table.plot().lines
    assert line.get_xydata().tolist() == [[k, cell.value] for k, cell in enumerate(table.cells)]
    assert table.cells[0].value == 7 > table.cells[1].value
