"""Sweeps over a grid, hunts for a class that meets a condition, and the cores and the profile of a given class."""

from dimsolve.workbench.cell import Cell
from dimsolve.workbench.claim import SweepClaim
from dimsolve.workbench.class_profile import ClassProfile
from dimsolve.workbench.cores import Core, find_core
from dimsolve.workbench.hunt_result import Hunt
from dimsolve.workbench.hunting import hunt
from dimsolve.workbench.profiling import profile
from dimsolve.workbench.sweeping import sweep
from dimsolve.workbench.tables import Sweep

__all__ = ["Cell", "ClassProfile", "Core", "Hunt", "Sweep", "SweepClaim", "find_core", "hunt", "profile", "sweep"]
