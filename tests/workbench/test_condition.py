import pickle
from itertools import product

import pytest

from dimsolve import InputError, LimitReached
from dimsolve.workbench.condition import Condition


def shortfall(text, cap=float("inf"), **values):
    def value(quantity):
        if values[str(quantity)] is None:
            raise LimitReached("time")
        return values[str(quantity)]

    return Condition(text).shortfall(value, cap)


@pytest.mark.parametrize(
    "text",
    [
        "LDset < LDknown < LDunknown",
        "LDunknown > 2 * LDset + 1",
        "not LDset <= LDknown <= LDunknown",
        "LDset != LDknown and (LDunknown == 2 or not LDset >= 1)",
        "not (LDset == 1 or LDknown != 2 and LDunknown > 0)",
        "abs(LDset - LDknown) ** 2 >= max(1, LDunknown % 2) - min(LDset, -LDknown // 2, +1)",
        "LDset / 2 > LDknown - 0.5",
    ],
)
def test_it_holds_where_python_says_so(text):
    for numbers in product(range(4), repeat=3):
        values = dict(zip(("LDset", "LDknown", "LDunknown"), numbers, strict=True))
        for cap in (0, 1, float("inf")):
            assert (shortfall(text, cap, **values) == 0) == eval(text, {}, values)


@pytest.mark.parametrize(
    "text",
    [
        "0.1 + 0.2 == 0.3",
        "1 / 3 * 3 == 1",
        "log2(9) == 2 * log2(3)",
        "floor(log2(125) / log2(5)) == 3 == ceil(log2(8))",
        "sqrt(2) * sqrt(2) == 2 < sqrt(5) < 2.3",
        "2 ** log2(3) == 3 and 2 ** -1 == 0.5",
        "floor(log2(2 ** 60 - 1)) == 59",
    ],
)
def test_arithmetic_has_no_rounding_errors(text):
    assert shortfall(text) == 0
    assert shortfall(f"not ({text})") > 0


def test_an_undefined_comparison_is_met_neither_way():
    for text in ("1 / LDset > 0", "not 1 / LDset > 0", "log2(LDset) < 0", "sqrt(LDset - 1) >= 0", "LDset ** -1 > 0"):
        assert shortfall(text, LDset=0) > 0
    assert shortfall("1 / LDset > 0 or LDset == 0", LDset=0) == 0


def test_a_nearer_miss_has_a_lower_shortfall():
    text = "LDset < LDknown < LDunknown"
    found = [shortfall(text, LDset=a, LDknown=b, LDunknown=c) for a, b, c in ((2, 2, 2), (1, 2, 2), (1, 2, 3))]
    assert found == [2, 1, 0]
    assert shortfall("LDset > 4", LDset=1) > shortfall("LDset > 4", LDset=3)


def test_only_the_values_that_are_needed_are_asked_for():
    assert shortfall("LDset < LDknown < LDunknown", 0, LDset=1, LDknown=1) > 0
    assert shortfall("LDset == 1 or LDknown == 1", LDset=1) == 0


def test_a_stopped_dimension_decides_nothing():
    assert shortfall("LDset > 1 or VC == 1", LDset=None, VC=1) == 0
    assert shortfall("LDset > 1 and VC == 2", LDset=None, VC=1) > 0
    for text in ("LDset > 1", "not LDset > 1", "LDset > 1 or VC == 2", "LDset > 1 and VC == 1"):
        with pytest.raises(LimitReached):
            shortfall(text, LDset=None, VC=1)


def test_names_in_any_case_and_scales():
    condition = pickle.loads(pickle.dumps(Condition("known + vc < MSdim(1 / 3) + msdim(0) + Hypotheses + LDKNOWN")))
    assert list(map(str, condition.quantities)) == ["LDknown", "VC", "MSdim(1/3)", "MSdim(0)"]
    assert condition.sizes == ["hypotheses"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("LDset = 1", "column 7"),
        ("", "cannot read"),
        ("LDset", "not a comparison"),
        ("LDset in (1, 2)", "not a comparison"),
        ("LDsett > 1", "'LDsett' is unknown"),
        ("LDset ^ 2 > 1", "power as"),
        ("MSdim(0.1) > 1", "exact"),
        ("min(LDset) > 1", "two or more"),
        ("LDset.real > 1", "not a number"),
        ("print(1) > 1", "not a number"),
        ("'a' < 'b'", "not a number"),
        ("1e999 > 1", "not a number"),
        ("1" + " + 1" * 5000 + " > 1", "nested too deeply"),
        ("9 ** 9 ** 9 > 1", "too large"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_conditions(text, message):
    with pytest.raises(InputError, match=message):
        shortfall(text)
