"""Recursion without the call stack: a mistake-unknown tree can be as deep as the class is large."""

from collections.abc import Generator
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")

Recursive: TypeAlias = Generator[Any, T, T]


def unwind(call: Recursive[T]) -> T:
    """Run a generator that writes a recursive call as `answer = yield f(...)`."""
    stack = [call]
    answer: Any = None
    try:
        while stack:
            try:
                stack.append(stack[-1].send(answer))
                answer = None
            except StopIteration as returned:
                stack.pop()
                answer = returned.value
    finally:
        for waiting in reversed(stack):
            waiting.close()
    return answer  # type: ignore[no-any-return]
