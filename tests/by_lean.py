"""The verdict of the verified checker alone, on a certificate that no other checker has looked at."""

import json
import shutil
import subprocess

import pytest

from dimsolve.checker.checker import Limits
from dimsolve.proofs.checking import check_text
from dimsolve.support.limits import Timer
from dimsolve.theorems.checking import lean_refusal
from dimsolve.theorems.elaboration import elaborate
from dimsolve.theorems.statement import statement_of

AXIOMS = "[propext, Classical.choice, Quot.sound]"
# The first test to need it builds the checker, which takes about a minute.
NEEDS_LEAN = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("lake"), reason="Lean is not installed")]


def unchecked(data):
    """The file of a JSON value, of which only the claim is read."""
    return check_text(bytearray(json.dumps(data).encode()), Limits(), Timer(), proofs=False)


def elaborated(data):
    """The statement of a file, and its proof in the core format."""
    read = unchecked(data)
    statement = statement_of(read)
    return statement, elaborate(read.text, statement, Timer())


def is_proved(statement, proof):
    return lean_refusal(statement.as_words(Timer()), proof, Timer()) is None


def lake(*words, cwd):
    """The exit status, and all that is printed."""
    done = subprocess.run(["lake", *words], cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
    return done.returncode, done.stdout
