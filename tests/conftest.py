import gc
import os
import signal
import threading
from contextlib import contextmanager
from hashlib import sha256
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from dimsolve import load
from dimsolve.engines.choice import has_kernel

# Seeded, so that a failure repeats; no deadline, since no test is timed.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


def pytest_configure():
    """The Python under test is the checkout's, in child processes too. Only the C++ is the installed one."""
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    for name, folder in {"_kernel": "engines/kernel", "_checker": "checker/compiled"}.items() if has_kernel() else ():
        digests = (sha256(path.read_bytes()).hexdigest() for path in sorted(ROOT.glob(f"dimsolve/{folder}/*pp")))
        module = find_spec(f"dimsolve.{name}") and import_module(f"dimsolve.{name}")
        if getattr(module, "SOURCES", None) != sha256("".join(digests).encode()).hexdigest():
            raise pytest.UsageError(f"the installed {name} was built from other C++ than this; run `pip install .`")


@pytest.fixture
def read(tmp_path):
    """`read(content)` saves a file, and loads it as a class."""

    def read(content, name="class.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load(tmp_path / name, **options)

    return read


@pytest.fixture
def ctrl_c():
    """`with ctrl_c(after):` presses Ctrl-C, and the block must end in KeyboardInterrupt.

    Python drops one that lands in a finaliser or in Hypothesis's garbage-collection callback. So the callback is set
    aside, and the key is pressed again if nothing has happened.
    """

    @contextmanager
    def pressing(after):
        over, callbacks = threading.Event(), gc.callbacks[:]

        def press():
            wait = after
            while not over.wait(wait):
                signal.raise_signal(signal.SIGINT)
                wait = 10

        signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts with it ignored
        gc.callbacks.clear()
        finger = threading.Thread(target=press)
        try:
            with pytest.raises(KeyboardInterrupt):
                finger.start()
                yield
        finally:
            over.set()
            finger.join()
            gc.callbacks.extend(callbacks)

    return pressing
