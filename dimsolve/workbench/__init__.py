"""Sweeps over a grid of parameters, and hunts for a class that meets a condition."""

from dimsolve.workbench.finds import Hunt
from dimsolve.workbench.hunting import hunt
from dimsolve.workbench.sweeping import sweep
from dimsolve.workbench.tables import Cell, Sweep

__all__ = ["Cell", "Hunt", "Sweep", "hunt", "sweep"]
