"""What a sweep's source is: a function that builds a class from the parameters of a point."""

import inspect
import re
from collections.abc import Callable, Collection, Mapping
from functools import partial, wraps
from typing import Any, NamedTuple

from dimsolve.classes.catalog import CATALOG
from dimsolve.classes.hypothesis_class import GivenByRule, HypothesisClass
from dimsolve.classes.io.expressions import OwnClass, evaluate, own_names, with_own
from dimsolve.support.errors import InputError
from dimsolve.workbench.condition import is_bare_function
from dimsolve.workbench.sweep_plan import RUN_PARAMETERS


class Builder(NamedTuple):
    """A sweep's source, as a function of its parameters."""

    build: Callable[..., Any]
    title: str
    parameters: list[str]  # those that it takes
    identity: str | None = None  # its text, if it is made of the catalog's classes alone


def builder(source: Any, parameters: list[str], in_names: Collection[str] = ()) -> Builder:
    """Read a source, and check that it fits the grid. It need not take the parameters that the quantities use."""
    optional = {*RUN_PARAMETERS, *in_names}
    if isinstance(source, HypothesisClass | GivenByRule):
        if unused := set(parameters) - optional:
            raise InputError(f"one class has no parameter {min(unused)}; it takes {', '.join(sorted(optional))}")
        return Builder(partial(_itself, source), "", [])
    build: Callable[..., Any]
    if isinstance(source, str):
        title = source.strip().replace("-", "_")
        if title in CATALOG:
            build = CATALOG[title]
        elif is_bare_function(source):
            build = OwnClass(source)
            title = build.name
        else:
            return _expression(source, parameters, optional)
    elif callable(source):
        build = source
        title = getattr(source, "__name__", "").replace("<lambda>", "")
    else:
        raise InputError(f"the source must be a function that returns a class, or a name, not {source!r:.60}")
    signature = inspect.signature(build)
    own = [name for name in parameters if name not in optional or name in signature.parameters]
    try:
        signature.bind(**dict.fromkeys(own))
    except TypeError as error:
        has_spare = not signature.parameters.keys() >= set(own)
        advice = "; a model's parameter goes in its name, as in 'mine.py:Near(k)'" if has_spare else ""
        raise InputError(f"the grid does not fit {title}({', '.join(signature.parameters)}): {error}{advice}") from None
    return Builder(build, title, own, title if build is CATALOG.get(title) else None)


def _itself(value: Any) -> Any:
    return value


def _evaluate(text: str, own: Mapping[str, OwnClass], /, **values: Any) -> Any:
    return evaluate(text, {**CATALOG, **own, **{name: partial(_itself, values[name]) for name in values}}, "class")


def _expression(source: str, parameters: list[str], optional: set[str]) -> Builder:
    """Go through the expression once without building anything, so that a mistake in it is one error."""
    used: set[str] = set()
    if re.search(r"\.[A-Za-z]+$", source) and not own_names(source):
        raise InputError(f"cannot sweep {source}: give a named class, a loaded one, or a function as file.py:function")
    text, own = with_own(source, {*CATALOG, *parameters})

    def stand_in(function: Callable[..., Any]) -> Callable[..., Any]:
        return wraps(function, updated=())(lambda *_, **__: None)

    functions = {name: stand_in(function) for named in (CATALOG, own) for name, function in named.items()}
    evaluate(text, functions | {name: partial(lambda name: used.add(name), name) for name in parameters}, "class")
    if unused := set(parameters) - used - optional:
        raise InputError(f"{source!r} does not use the parameter {min(unused)}")
    taken = [name for name in parameters if name in used]
    build = partial(_evaluate, text, own)
    if own:
        return Builder(build, text, taken)
    return Builder(build, source, taken, "".join(source.split()))
