"""What a sweep's source is: a function that builds a class from the parameters of a point."""

import inspect
import re
from collections.abc import Callable, Mapping
from functools import partial, wraps
from typing import Any, NamedTuple

from dimsolve.classes.catalog import CATALOG
from dimsolve.classes.given_by_rule import GivenByRule
from dimsolve.classes.hypothesis_class import HypothesisClass
from dimsolve.classes.io.expressions import OwnClass, evaluate, own_names, with_own
from dimsolve.support.errors import InputError
from dimsolve.support.user_code import names_a_function
from dimsolve.workbench.quantities import PARAMETERS

SOLVER_OPTIONS = {*PARAMETERS, "horizon"}


class Builder(NamedTuple):
    build: Callable[..., Any]
    title: str
    parameters: list[str]  # those that it takes
    identity: str | None = None  # its text, if it is made of the catalog's classes alone


def builder(source: Any, parameters: list[str]) -> Builder:
    if isinstance(source, HypothesisClass | GivenByRule):
        if unused := set(parameters) - SOLVER_OPTIONS:
            raise InputError(f"one class has no parameter {min(unused)}; it takes {', '.join(sorted(SOLVER_OPTIONS))}")
        return Builder(partial(_itself, source), "", [])
    build: Callable[..., Any]
    if isinstance(source, str) and (name := source.strip().replace("-", "_")) in CATALOG:
        build, title = CATALOG[name], name
    elif isinstance(source, str) and names_a_function(source) and source.rpartition(":")[2].isidentifier():
        title = (build := OwnClass(source)).name
    elif isinstance(source, str):
        return _expression(source, parameters)
    elif callable(source):
        build, title = source, getattr(source, "__name__", "").replace("<lambda>", "")
    else:
        raise InputError(f"the source must be a function that returns a class, or a name, not {source!r:.60}")
    signature = inspect.signature(build)
    own = [name for name in parameters if name not in SOLVER_OPTIONS or name in signature.parameters]
    try:
        signature.bind(**dict.fromkeys(own))
    except TypeError as error:
        raise InputError(f"the grid does not fit {title}({', '.join(signature.parameters)}): {error}") from None
    return Builder(build, title, own, title if build is CATALOG.get(title) else None)


def _itself(value: Any) -> Any:
    return value


def _evaluate(text: str, own: Mapping[str, OwnClass], /, **values: Any) -> Any:
    return evaluate(text, {**CATALOG, **own, **{name: partial(_itself, values[name]) for name in values}}, "class")


def _expression(source: str, parameters: list[str]) -> Builder:
    """Go through the expression once without building anything, so that a mistake in it is one error."""
    used: set[str] = set()
    if re.search(r"\.[A-Za-z]+$", source) and not own_names(source):
        raise InputError(f"cannot sweep {source}: give a named class, a loaded one, or a function as file.py:function")
    text, own = with_own(source, {*CATALOG, *parameters})

    def stand_in(function: Callable[..., Any]) -> Callable[..., Any]:
        return wraps(function, updated=())(lambda *_, **__: None)

    functions = {name: stand_in(function) for named in (CATALOG, own) for name, function in named.items()}
    evaluate(text, functions | {name: partial(lambda name: used.add(name), name) for name in parameters}, "class")
    if unused := set(parameters) - used - SOLVER_OPTIONS:
        raise InputError(f"{source!r} does not use the parameter {min(unused)}")
    taken = [name for name in parameters if name in used]
    return Builder(
        partial(_evaluate, text, own), text if own else source, taken, None if own else "".join(source.split())
    )
