"""Seeds and other cases of a test, of which only a few are in the quick set."""

import pytest


def seeds(count, quick):
    """Return `count` seeds, of which all but the first `quick` are marked slow."""
    return slow_where(range(count), lambda seed: seed >= quick)


def slow_where(cases, is_slow):
    """Return the cases, with those marked slow for which `is_slow` holds."""
    return [pytest.param(case, marks=pytest.mark.slow) if is_slow(case) else case for case in cases]
