"""Shrink a class to a core: hypotheses and instances that keep its values or a condition, none of which can go.

examples:
  dimsolve core 'intervals(6)' --model Ldim
  dimsolve core answers.csv 'LDset < LDknown' -o core.json -o core.tex
  dimsolve core 'mine.py:paths(8)' 'MSdim(1/3)' --family co-singletons --restarts 200

A condition is written as for `dimsolve hunt`. An expression without a comparison keeps its value.
Exit status: 0 done, 2 bad input, 3 a limit left open whether more can go.
"""

import argparse
from functools import partial

from dimsolve.classes.views import View
from dimsolve.cli import common, show
from dimsolve.games.models.built_in import usual_models
from dimsolve.games.problem import check_options
from dimsolve.support.errors import InputError
from dimsolve.workbench.cores import Core, find_core
from dimsolve.workbench.quantities import PARAMETERS, Quantity, named_models


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    common.add_class_options(parser)
    add("condition", nargs="?", metavar="CONDITION", help="such as 'LDset < LDknown', or file.py:function")
    kept = "whose value is kept; repeatable (default: all that fit). With a condition: your own models that it names"
    add("--model", action="append", default=[], metavar="M", help=f"VC, or {common.MODEL_HELP}, {kept}")
    common.add_model_parameters(parser)
    add("--horizon", type=int, metavar="T", help="the number of rounds")
    add("--restarts", type=int, metavar="N", help="orders of deletion (default: up to 100, fewer on a large class)")
    add("--seed", type=int, default=0, metavar="N", help="of those orders (default: 0)")
    common.add_engine(parser)
    common.add_limits(parser)
    add("--total-time", type=float, metavar="S", help="seconds for the whole search")
    show.add_view_options(parser)


def run(args: argparse.Namespace) -> int:
    show.check_view_options(args)
    H, given = common.read_class(args), {name: getattr(args, name) for name in PARAMETERS}
    if args.condition is None:
        models = named_models(args.model or usual_models(H.is_multi_label, family=H.family, **given))
        check_options(list(filter(None, models.values())), family=args.family, **given)
        keep = [str(Quantity.of(name, model, given)) for name, model in models.items()]
    else:
        models, keep = named_models(args.model), args.condition
        if any(value is not None for value in given.values()) or not all(m and m.is_own for m in models.values()):
            raise InputError("a condition names its own models and their parameters, as in 'MSdim(1/3) > Ldim(lies=1)'")
    names = ("horizon", "restarts", "seed", "engine", "time_limit", "memory_limit", "total_time")
    options = {name: getattr(args, name) for name in names}
    core = args.stop.run(
        partial(find_core, H, keep, models=filter(None, models.values()), progress=True, **options), Core
    )
    print(f"{common.class_summary(H, args)}\n{core}\n")
    show.print_class(View(core.H, args.max_rows, args.max_columns))
    print("", *core.results.values(), sep="\n")
    show.save_class(core.H, args)
    return common.DONE if core.minimal else common.STOPPED
