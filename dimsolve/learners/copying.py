"""Copying a user's learner so that the copy plays as it does, and noticing where that cannot be done.

`deepcopy` alone is not enough. It parts a NumPy view from its array. It also leaves functions and classes as they are,
so all copies share what those hold: closures, class attributes and globals. A learner may read these, but not change
them.
"""

import dis
import hashlib
import io
import pickle
import random
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache
from numbers import Number
from types import BuiltinMethodType, CodeType, FunctionType, ModuleType, NoneType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.games.players import Learner
from dimsolve.oracles.follower import Follower
from dimsolve.support.errors import InputError
from dimsolve.support.sharing import Shared

OWN_STATE = "keep all its state in attributes that __init__ sets, and use it through methods"
NEEDS_CHANCES = "give it a method distribution(x) with its chances"

_DRAWS = f"the learner draws from a global generator; {NEEDS_CHANCES}"
_CACHED: Any = type(lru_cache(len))
_CODE = (type, FunctionType, BuiltinMethodType, _CACHED)
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
_UNCHANGING = (NoneType, Number, str, bytes, tuple, frozenset)


class _Survey(pickle.Pickler):
    """What a value consists of. Code, and the objects in `shared`, are not looked into.

    `met` has every part that could change, by its id. Equal `key`s mean equal parts; the key is None if the value
    cannot be pickled, and `failure` then says why.
    """

    def __init__(self, value: object, shared: Mapping[int, object]) -> None:
        text = io.BytesIO()
        super().__init__(text)
        self._shared = shared
        self.met: dict[int, object] = {}
        self.key: bytes | None = None
        try:
            self.dump(value)
            self.key = hashlib.sha256(text.getvalue()).digest()
        except (pickle.PicklingError, TypeError, AttributeError, RuntimeError) as error:
            self.failure = str(error)
        self.size = text.tell()

    @property
    def has_generator(self) -> bool:
        return any(isinstance(part, _GENERATORS) for part in self.met.values())

    def persistent_id(self, item: Any) -> Any:
        if isinstance(item, _UNCHANGING):
            return None
        if isinstance(item, Follower) and isinstance(item.problem.H, HypothesisClass):
            return id(item.oracle), sorted(item.position.costs.items()), item.rounds_left, item.mistakes
        if isinstance(item, Shared | ModuleType):
            return id(item)
        self.met[id(item)] = item
        if isinstance(item, BuiltinMethodType) and isinstance(item.__self__, type):  # a new object at each look
            return id(item.__self__), item.__name__
        return id(item) if isinstance(item, _CODE) or id(item) in self._shared else None


class Surroundings:
    """What the copies of a learner share: whatever its classes and functions hold, and the global generators."""

    def __init__(self, learner: Learner) -> None:
        methods = [getattr(learner, name, None) for name in ("predict", "update", "distribution")]
        modules = {getattr(code, "__module__", None) for code in (*type(learner).__mro__, *methods)}
        # Only the modules that define the learner are looked into, since a library has caches and registries.
        self._modules = {name for name in modules - {"builtins", "types"} if name and name.split(".")[0] != "dimsolve"}
        self._generators = _global_generators()
        self.shared: dict[int, object] = {}
        self._watched: dict[int, tuple[object, dict[str, bytes | None]]] = {}  # code, with the key of each holding

    def watch(self, survey: _Survey, learner: Learner) -> bool:
        """Take in what the code among a learner's parts holds. Say whether any of that code is new."""
        known = len(self._watched)
        waiting = list(survey.met.values())
        while waiting:
            code = waiting.pop()
            if not isinstance(code, _CODE) or id(code) in self._watched:
                continue
            surveys = self._surveys(code)
            self._watched[id(code)] = code, {name: held.key for name, held in surveys.items()}
            for name, held in surveys.items():
                if id(learner) in held.met:
                    raise InputError(f"the learner's copies would reach the original through {name}; {OWN_STATE}")
                waiting += held.met.values()
                if held.key is not None:
                    self.shared |= held.met
                    self.shared |= {id(root): root for root in map(_root, _arrays(held))}
        return len(self._watched) > known

    def check(self) -> None:
        """Refuse a learner that has changed any of it."""
        if _global_generators() != self._generators:
            raise InputError(_DRAWS)
        for code, keys in self._watched.values():
            for name, held in self._surveys(code).items():
                if name in keys and held.key == keys[name]:
                    continue
                if held.has_generator:
                    raise InputError(_DRAWS)
                raise InputError(f"the learner has changed {name}, which its copies share; {OWN_STATE}")

    def _surveys(self, code: object) -> dict[str, _Survey]:
        return {name: _Survey(value, {}) for name, value in self._holdings(code)}

    def _holdings(self, code: object) -> Iterator[tuple[str, object]]:
        """Yield each value that a class or a function holds, with its name for a message."""
        if isinstance(code, BuiltinMethodType):
            yield f"the owner of {code.__qualname__}", code.__self__
        elif isinstance(code, _CACHED):  # its memo may grow
            yield "a cached function", code.__wrapped__
        elif isinstance(code, FunctionType):
            yield f"a default or an attribute of {code.__name__}", (code.__defaults__, code.__kwdefaults__, vars(code))
            for name, cell in zip(code.__code__.co_freevars, code.__closure__ or (), strict=True):
                if name.startswith("__"):  # Python's own, such as __class__
                    continue
                with suppress(ValueError):  # the variable is not set yet
                    yield f"`{name}` in the closure of {code.__name__}", cell.cell_contents
            if code.__globals__.get("__name__") in self._modules:
                for name in _global_names(code.__code__) & code.__globals__.keys():
                    yield f"the global `{name}`", code.__globals__[name]
        elif isinstance(code, type) and code.__module__ in self._modules:
            yield f"the bases of {code.__name__}", code.__bases__
            for name, value in list(vars(code).items()):
                unwrapped = value.fget if isinstance(value, property) else getattr(value, "__func__", value)
                if isinstance(unwrapped, FunctionType) or not name.startswith("__"):  # Python adds names of its own
                    yield f"the class attribute {code.__name__}.{name}", unwrapped


def _global_generators() -> object:
    return random.getstate(), pickle.dumps(np.random.get_state())


@lru_cache(maxsize=1024)
def _global_names(code: CodeType) -> frozenset[str]:
    """Return the globals that a function uses, in its inner functions and comprehensions too."""
    own = (step.argval for step in dis.get_instructions(code) if step.opname.endswith("_GLOBAL"))
    return frozenset(own).union(*(_global_names(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


class Snapshot:
    """A learner that is only copied from now on. Equal `key`s mean equal play, and `size` is that of its pickle."""

    def __init__(self, learner: Learner, surroundings: Surroundings) -> None:
        survey = _Survey(learner, surroundings.shared)
        if surroundings.watch(survey, learner):
            survey = _Survey(learner, surroundings.shared)
        if survey.key is None:  # as with a weak reference, which a copy would share
            raise InputError(f"the learner cannot be copied: {survey.failure}")
        self._learner, self._contents = learner, survey.key
        arrays = [array for array in _arrays(survey) if id(array) not in surroundings.shared]
        parts = [*survey.met.values(), *map(_root, arrays)]
        self._shared = {id(part): part for part in parts if id(part) in surroundings.shared}
        users = Counter(id(_root(array)) for array in arrays)
        self._views = [
            array
            for array in arrays
            if _root(array) is not array and (users[id(_root(array))] > 1 or id(_root(array)) in self._shared)
        ]
        self.key = survey.key, tuple((_offset(view), view.strides) for view in self._views)
        self.size = survey.size
        self.has_generator = survey.has_generator

    def copy(self) -> Learner:
        copies: dict[int, Any] = dict(self._shared)
        try:
            for view in self._views:
                memory = deepcopy(_root(view), copies).ravel("K")
                copies[id(view)] = np.ndarray(view.shape, view.dtype, memory, _offset(view), view.strides)
            return deepcopy(self._learner, copies)
        except TypeError as error:
            raise InputError(f"the learner cannot be copied: {error}") from None

    def check(self) -> None:
        """Refuse a learner that has changed with a copy of it."""
        if _Survey(self._learner, self._shared).key != self._contents:
            raise InputError(f"a deep copy of the learner shares its state; {OWN_STATE}")


def _arrays(survey: _Survey) -> list[NDArray[Any]]:
    return [part for part in survey.met.values() if type(part) is np.ndarray and part.size]


def _root(array: NDArray[Any]) -> NDArray[Any]:
    """Return the array whose memory this one is a view of, or else this one."""
    base = array.base
    return base if isinstance(base, np.ndarray) and (base.flags.owndata or base.flags.forc) else array


def _offset(view: NDArray[Any]) -> int:
    return int(view.ctypes.data - _root(view).ctypes.data)
