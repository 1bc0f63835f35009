"""What the layers above need to know of engines."""

from dimsolve.engines.base import ENGINES
from dimsolve.engines.choice import make_settings

__all__ = ["ENGINES", "make_settings"]
