"""`GivenByRule` is in `hypothesis_class`."""

from dimsolve.classes.hypothesis_class import GivenByRule

__all__ = ["GivenByRule"]
