"""Compute the dimensions of a class.

examples:
  dimsolve solve examples/answers.csv
  dimsolve solve 'intervals(40)' --model Ldim --certificate proof.json --upper
  dimsolve solve 'mine.py:paths(8)' --model Ldim --model VC
  dimsolve solve 'thresholds(20)' --lies 2
  dimsolve solve big.csv --scheduler tcp://127.0.0.1:8786 --log big.jsonl
  dimsolve solve 'thresholds(20)' --model examples/apple_tasting.py:AppleTasting
  dimsolve solve 'constants(5)' --family co-singletons --model MSdim --gamma 1/5 --json
"""

import argparse
import json
import sys
import time
from contextlib import nullcontext
from functools import partial
from typing import Any, NamedTuple

from dimsolve.classes.hypothesis_class import AnyClass, HypothesisClass, as_class
from dimsolve.cli import common, proofs, runs
from dimsolve.cli.signals import Stop
from dimsolve.games.models.built_in import distinct_models, find_model, usual_models
from dimsolve.quantities.result import Bounds, Result
from dimsolve.quantities.solver import Solver, oracle_for_parts, solve_dimension
from dimsolve.quantities.vc import VCResult, check_binary, is_binary, is_compiled, vc_dimension
from dimsolve.support.errors import InputError
from dimsolve.support.progress import reporting
from dimsolve.support.stopping import stop_text

# The VC dimension is a side figure, so it never holds up the others for long.
_VC_SECONDS = 2.0
_VC = VCResult.model


def configure(parser: argparse.ArgumentParser) -> None:
    common.add_class_options(parser)
    parser.add_argument(
        "--model",
        action="append",
        metavar="M",
        help=f"{common.MODEL_HELP}; or {_VC}; may repeat (default: all that fit)",
    )
    common.add_game_options(parser)
    common.add_engine_options(parser)
    parser.add_argument(
        "--block-depth",
        type=lambda text: int(text) if text.isdecimal() else text,
        metavar="N",
        help="levels of the tree in one formula, or 'whole', for sat and cpsat",
    )
    runs.add_cluster_options(parser)
    proofs.add_certificate_options(parser)
    parser.add_argument("--json", action="store_true", help="print a list with one object for each model")


class _Row(NamedTuple):
    """One model's result. `details` has the further keys of its JSON object."""

    result: Bounds[int]
    counting_bound: int
    details: dict[str, Any]

    def as_json(self) -> dict[str, Any]:
        found = {key: getattr(self.result, key) for key in ("model", "value", "lower", "upper", "exact")}
        game = common.game_as_json(self.result._problem) if isinstance(self.result, Result) else {}
        return found | {"counting_bound": self.counting_bound, "stopped": self.result.stopped} | game | self.details


def run(args: argparse.Namespace) -> int:
    proofs.check_certificate_options(args)
    with_vc = any(model.upper() == _VC for model in args.model or ())
    needs_table = with_vc or args.upper or args.log or args.scheduler
    H = common.read_class(args) if needs_table else common.read_any_class(args)
    usual = usual_models(
        H.is_multi_label, family=H.family, offsets=args.offsets, gamma=args.gamma, list_size=args.list_size
    )
    games = [find_model(model, f" and {_VC}") for model in args.model or usual if str(model).upper() != _VC]
    models = list(distinct_models(games).values())
    names = [model.name for model in models] + [_VC] * with_vc
    logs = proofs.for_each_model(args.log, names)
    paths = proofs.certificate_paths(args, names, logs)
    options = {**common.engine_options(args), "block_depth": args.block_depth}
    if with_vc:
        _check_vc(as_class(H), args, alone=not models)
    problems = [(model, own | options) for model, own in zip(models, common.game_options(args, models), strict=True)]
    for model, own in problems:  # every model is checked before the first is solved
        solver = Solver(H, model, **own)
        if args.log or args.scheduler:
            oracle_for_parts(solver)
    rows: list[_Row] = []
    shown, proved = False, True
    try:
        with runs.cluster(args) if args.log or args.scheduler else nullcontext() as executor:
            limits: dict[str, Any] = {name: options[name] for name in ("time_limit", "memory_limit", "threads")}
            solves: list[partial[Any]] = [
                partial(solve_dimension, H, model, executor=executor, log=log, **own)
                for (model, own), log in zip(problems, logs, strict=False)
            ]
            solves += [partial(vc_dimension, H, **limits)] * with_vc
            for name, solve, path in zip(names, solves, paths, strict=True):
                rows.append(row := _solve(H, name, solve, args.stop))
                if not args.json and (args.stop or len(rows) == len(names)):
                    _print(common.class_summary(H, args), rows, None if with_vc else _vc_beside(H, limits, args.stop))
                    shown = True
                elif path:  # a proof may take long, so the value never waits for it
                    proofs.tell(args, row.result)
                if path:
                    proved &= proofs.save_certificate(args, row.result, path, row.details)
    finally:
        if args.json and rows:
            print(json.dumps([row.as_json() for row in rows], indent=2))
        elif rows and not shown:
            _print(common.class_summary(H, args), rows, None)
    return common.DONE if proved and all(row.result.exact for row in rows) else common.STOPPED


def _check_vc(H: HypothesisClass, args: argparse.Namespace, alone: bool) -> None:
    check_binary(H)
    if alone and args.engine not in ("auto", "search"):
        raise InputError(f"--engine {args.engine} is not for {_VC}")
    for option in (*common.GAME_OPTIONS, "horizon", "block_depth", "log", "scheduler") if alone else ():
        if getattr(args, option) is not None:
            raise InputError(f"--{option.replace('_', '-')} is not for {_VC}")


def _solve(H: AnyClass, name: str, solve: partial[Any], stop: Stop) -> _Row:
    uppers, begun = list[int](), time.perf_counter()

    def note(lower: int, upper: int) -> None:
        uppers.append(upper)
        show(lower, upper)

    with reporting(True, name) as show:
        result = stop.run(partial(solve, progress=note), Bounds)
    engine = result.engine if isinstance(result, Result) else "search" if is_compiled(as_class(H)) else "python"
    details = {"engine": engine, "seconds": round(time.perf_counter() - begun, 4)}
    return _Row(result, uppers[0] if uppers else result.upper, details)  # the first bounds are those of counting


def _vc_beside(H: AnyClass, limits: dict[str, Any], stop: Stop) -> VCResult | None:
    """Give the VC dimension a short time, if the class has one."""
    if stop or not isinstance(H, HypothesisClass) or not is_binary(H):
        return None
    seconds = _VC_SECONDS if limits["time_limit"] is None else min(limits["time_limit"], 0.5)
    limits = limits | {"time_limit": seconds}
    return stop.run(partial(vc_dimension, H, **limits), VCResult)


def _print(summary: str, rows: list[_Row], vc: VCResult | None) -> None:
    def value(lower: int, upper: int, stopped: str | None) -> str:
        return str(lower) if lower == upper else f"{lower} to {upper} ({stop_text(stopped)})"

    print(f"{summary}\n")
    lines = [
        [
            result.game,
            value(result.lower, result.upper, result.stopped),
            counting_bound,
            details["engine"],
            f"{details['seconds']:.2f}",
        ]
        for result, counting_bound, details in rows
    ]
    if vc is not None:
        plain = [row.result.upper for row in rows if row.result.game == usual_models(False)[0].name]  # VC <= Ldim
        lines.append([_VC, value(vc.lower, min([vc.upper, *plain]), vc.stopped), "", "", ""])
    common.print_table(["model", "value", "counting bound", "engine", "seconds"], lines)
    sys.stdout.flush()
