"""What the copies of a learner have in common."""

from typing import Any, Self


class Shared:
    """Play never changes it, or only adds to its memo, so a deep copy is the object itself."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self
