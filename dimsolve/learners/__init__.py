"""The learners, adversaries and bounds of the two papers.

PMB is Pour, Mansouri and Ben-David (arXiv 2602.09402); RST is Raman, Subedi and Tewari (arXiv 2306.06247).
"""

from dimsolve.games.players import Learner
from dimsolve.learners import bounds
from dimsolve.learners.adversaries import Adversary, LinearRegretAdversary, MeasureAdversary, TreeAdversary
from dimsolve.learners.applications import Hamming, Ranking
from dimsolve.learners.batch import demonstrations, online_to_batch
from dimsolve.learners.experts import EXP4, MeasureExperts, SetExperts
from dimsolve.learners.majority import SetWeightedMajority, WeightedMajority, overlap_violation
from dimsolve.learners.playing import play
from dimsolve.learners.simple import LastSetLearner, UniformLearner
from dimsolve.learners.soa import SOA, RandomizedSOA
from dimsolve.learners.stream_file import load_stream
from dimsolve.learners.streams import random_stream
from dimsolve.learners.transcript import Transcript
from dimsolve.learners.worst_streams import WorstCase, worst_case

__all__ = [
    "EXP4",
    "SOA",
    "Adversary",
    "Hamming",
    "LastSetLearner",
    "Learner",
    "LinearRegretAdversary",
    "MeasureAdversary",
    "MeasureExperts",
    "RandomizedSOA",
    "Ranking",
    "SetExperts",
    "SetWeightedMajority",
    "Transcript",
    "TreeAdversary",
    "UniformLearner",
    "WeightedMajority",
    "WorstCase",
    "bounds",
    "demonstrations",
    "load_stream",
    "online_to_batch",
    "overlap_violation",
    "play",
    "random_stream",
    "worst_case",
]
