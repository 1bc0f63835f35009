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
from dimsolve.cli import common, options, show
from dimsolve.quantities.names import Names, usual_quantities
from dimsolve.quantities.quantity import refuse_unused
from dimsolve.support.errors import InputError
from dimsolve.workbench.cores import Core, find_core


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    options.add(parser, *options.CLASS)
    add("condition", nargs="?", metavar="CONDITION", help="such as 'LDset < LDknown', or file.py:function")
    kept = "Its value is kept; repeatable (default: all that fit). With a condition: your own models that it names"
    add("--model", action="append", default=[], metavar="M", help=f"{options.quantity_help()}. {kept}")
    options.add(parser, *options.MODEL_PARAMETERS)
    add("--restarts", type=int, metavar="N", help="orders of deletion (default: up to 100, fewer on a large class)")
    add("--seed", type=int, default=0, metavar="N", help="of those orders (default: 0)")
    options.add(parser, "--engine", *options.LIMITS, "--total-time")
    show.add_view_options(parser)


def run(args: argparse.Namespace) -> int:
    show.check_view_options(args)
    H = common.read_class(args)
    given = options.values(args, "--gamma", "--list-size", "--lies")
    if args.condition is None:
        named = Names().read_all(args.model) or usual_quantities(H.is_multi_label, family=H.family, **given)
        refuse_unused(named, given | {"family": args.family})
        for quantity in named:
            quantity.fitted(horizon=args.horizon)  # which refuses a name with another horizon
        keep = [quantity.fitted(**given) for quantity in named]
        models = []
    else:
        keep = args.condition
        models = args.model
        if options.any_given(args, *given) or not all(".py:" in model for model in models):
            raise InputError("a condition names its own models and their parameters, as in 'MSdim(1/3) > Ldim(lies=1)'")
    flags = options.values(args, "--horizon", "--restarts", "--seed", "--engine", *options.LIMITS, "--total-time")
    core = args.stop.run(partial(find_core, H, keep, models=models, progress=True, **flags), Core)
    print(f"{common.class_summary(H, args)}\n{core}\n")
    show.print_class(View(core.H, args.max_rows, args.max_columns))
    print("", *core.results.values(), sep="\n")
    show.save_class(core.H, args)
    return common.DONE if core.minimal else common.STOPPED
