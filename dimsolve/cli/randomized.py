"""Compute what the best randomised learner achieves: its expected mistakes or, with --regret, its regret.

examples:
  dimsolve randomized 'thresholds(300)'                 the randomised Littlestone dimension
  dimsolve randomized examples/answers.csv --horizon 3
  dimsolve randomized h3 --regret --horizon 4 --certificate proof.json --upper
  dimsolve randomized 'constants(2)' --regret --horizon 500 --json

For a range of horizons, see `dimsolve sweep --quantity`.
"""

import argparse
import json
from functools import partial
from math import ceil, floor
from typing import Any

from dimsolve.cli import common, proofs
from dimsolve.games.models.built_in import distinct_models, usual_models
from dimsolve.quantities.randomized.result import RandomizedResult
from dimsolve.quantities.randomized.values import pose, solve_problem
from dimsolve.support.fractions import in_brief, in_full
from dimsolve.support.stopping import stop_text


def configure(parser: argparse.ArgumentParser) -> None:
    common.add_class_options(parser)
    parser.add_argument(
        "--model", action="append", metavar="M", help="as for `dimsolve solve`; may repeat (default: all that fit)"
    )
    parser.add_argument(
        "--regret", action="store_true", help="on any stream, not only those that a hypothesis explains"
    )
    parser.add_argument("--horizon", type=int, metavar="T", help="the number of rounds; Ldim's mistakes need none")
    common.add_model_parameters(parser, without=["gamma"])
    common.add_limits(parser)
    proofs.add_certificate_options(parser)
    parser.add_argument("--json", action="store_true", help="print a list with one object for each model")


def run(args: argparse.Namespace) -> int:
    proofs.check_certificate_options(args)
    H = common.read_class(args)
    usual = usual_models(H.is_multi_label, family=H.family, list_size=args.list_size)
    models = list(distinct_models(args.model or usual).values())
    paths = proofs.certificate_paths(args, [model.name for model in models])
    options = common.game_options(args, models)
    problems = [pose(H, model, args.regret, **own) for model, own in zip(models, options, strict=True)]
    rows: list[tuple[RandomizedResult, dict[str, Any]]] = []
    proved = True
    try:
        for problem, path in zip(problems, paths, strict=True):
            solve = partial(solve_problem, problem, args.regret, args.time_limit, args.memory_limit, progress=True)
            result = args.stop.run(solve, RandomizedResult)
            rows.append((result, {}))
            if path:
                proofs.tell(args, result)  # a proof may take long, so the value never waits for it
                proved &= proofs.save_certificate(args, result, path, rows[-1][1])
    finally:
        if args.json and rows:
            print(json.dumps([_as_json(result) | details for result, details in rows], indent=2, default=in_full))
        elif rows:
            print(f"{common.class_summary(H, args)}\n")
            common.print_table(["quantity", "value", "decimal", "seconds"], [_line(result) for result, _ in rows])
    return common.DONE if proved and all(result.exact for result, _ in rows) else common.STOPPED


def _as_json(result: RandomizedResult) -> dict[str, Any]:
    found = {key: getattr(result, key) for key in ("quantity", "model", "value", "lower", "upper", "exact", "stopped")}
    decimal = None if result.value is None else float(result.value)
    found |= {"decimal": decimal, "seconds": round(result.stats["seconds"], 4)}
    return found | common.game_as_json(result._problem)


def _line(result: RandomizedResult) -> list[str]:
    seconds = f"{result.stats['seconds']:.2f}"
    if result.exact:
        return [result.game, in_brief(result.lower), f"{float(result.lower):.6f}", seconds]
    bounds = f"{in_brief(result.lower, floor)} to {in_brief(result.upper, ceil)} ({stop_text(result.stopped)})"
    return [result.game, bounds, "", seconds]
