"""`FORMS` is in `formats.reading`."""

from dimsolve.classes.formats.reading import FORMS

__all__ = ["FORMS"]
