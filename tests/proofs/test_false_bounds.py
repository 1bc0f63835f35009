"""Both checkers refuse each false bound, and the one-file checker accepts it once one condition is cut."""

import json

import pytest
from brute_files import is_true
from damage import refusal
from false_bounds import FALSE, lax_checker

from dimsolve.checker import checker
from dimsolve.proofs import fast_reading


@pytest.mark.parametrize("name", FALSE)
def test_a_false_bound_passes_only_without_its_condition(name, monkeypatch):
    data = FALSE[name][0]
    assert not is_true(data)
    assert refusal(data)
    read = fast_reading.parse(bytearray(json.dumps(data).encode()), checker.Limits())
    assert isinstance(read["lower"]["tree"], fast_reading.Packed)
    lax = lax_checker(name, monkeypatch)
    assert lax.check(data, lax.Limits()).lower == float(data["lower"]["bound"])
