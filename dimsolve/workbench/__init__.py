"""Sweeps over a grid of parameters, hunts for a class that meets a condition, and the cores of a given class."""

from dimsolve.workbench.cell import Cell
from dimsolve.workbench.cores import Core, find_core
from dimsolve.workbench.hunt_result import Hunt
from dimsolve.workbench.hunting import hunt
from dimsolve.workbench.sweeping import sweep
from dimsolve.workbench.tables import Sweep

__all__ = ["Cell", "Core", "Hunt", "Sweep", "find_core", "hunt", "sweep"]
