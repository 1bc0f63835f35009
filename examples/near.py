"""A model with a parameter: a prediction is right if it is within `reach` of the label, which is then shown."""

from dimsolve import Model


class Near(Model):
    def __init__(self, reach):
        self.reach = reach

    def outcomes(self, truth, p):
        return [(truth, all(abs(label - p) > self.reach for label in truth))]
