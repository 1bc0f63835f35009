"""Classes that are too large to list, given by a rule."""

from importlib.util import find_spec

if find_spec("cpmpy") is None:
    raise ImportError('a RuleClass needs CPMpy; run pip install ".[rules]" in a clone of dimsolve')

from dimsolve.rules.rule_class import RuleClass

__all__ = ["RuleClass"]
