import os

import pytest

from dimsolve.support.limits import Timer
from dimsolve.theorems import toolchain


@pytest.fixture(scope="session")
def common_folder(tmp_path_factory):
    """A folder that all the processes of this run of the tests share."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(autouse=True)
def cache(common_folder, monkeypatch):
    """The checker is built once for the run, and not in the user's own cache."""
    monkeypatch.setattr(toolchain.platformdirs, "user_cache_path", lambda name: common_folder / name)


@pytest.fixture
def library(cache):
    """The folder in which the checker has been built."""
    return toolchain.compiled_checker(Timer()).parents[3]
