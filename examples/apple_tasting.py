"""Apple tasting: the label is seen only after predicting 1."""

import dimsolve


class AppleTasting(dimsolve.Model):
    def outcomes(self, truth, p):
        return [(truth if p == 1 else None, p not in truth)]
