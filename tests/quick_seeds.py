"""Seeds for a randomised test, of which only the first few are in the quick set."""

import pytest


def seeds(count, quick):
    return [seed if seed < quick else pytest.param(seed, marks=pytest.mark.slow) for seed in range(count)]
