"""The measure shattering dimension: SLdim's rounds, against a learner who plays a distribution (RST Definition 7)."""

from dimsolve.games.models.sldim import SLdim


class MSdim(SLdim):
    options = ("family", "gamma")
