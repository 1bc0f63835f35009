"""Draw the tree of a certificate or, with --model, of a class.

dimsolve draw proof.json
dimsolve draw answers.csv --model LDunknown -o tree.svg
dimsolve draw 'thresholds(7)' --model Ldim --format tikz --max-depth 2
dimsolve draw 'mine.py:paths(8)' --model Ldim --width 240pt --shared -o tree.tex
"""

import argparse
import sys
from functools import partial
from pathlib import Path

from dimsolve.checker.checker import InvalidCertificate
from dimsolve.cli import common
from dimsolve.cli.outputs import check_outputs, inputs
from dimsolve.cli.verify import add_size_option, refuse
from dimsolve.drawing.figure import Style
from dimsolve.proofs.certificate import Certificate
from dimsolve.quantities.draw import FORMATS, check_request, draw
from dimsolve.quantities.result import Result
from dimsolve.quantities.solver import solve_dimension
from dimsolve.support.errors import InputError

_NEEDS_MODEL = "to draw a class, give --model"


def configure(parser: argparse.ArgumentParser) -> None:
    common.add_class_options(parser)
    parser.add_argument("--model", metavar="M", help=f"{common.MODEL_HELP}; without it, CLASS is a certificate")
    parser.add_argument("-o", "--output", metavar="OUT", help="a .txt, .dot, .svg, .png or .tex file (default: print)")
    parser.add_argument("--format", choices=FORMATS, help="default: that of OUT's suffix, or text")
    parser.add_argument("--max-depth", type=int, metavar="D", help="rounds to show (default: what fits in 64 boxes)")
    parser.add_argument("--shared", action="store_true", help="draw equal subtrees once")
    parser.add_argument("--width", type=common.points, metavar="W", help="to fit, such as 240pt or 8.5cm")
    parser.add_argument("--font-size", type=common.points, metavar="PT", help="default: 8 for TikZ or with --width")
    parser.add_argument("--latex-names", action="store_true", help="in TikZ, names and labels are LaTeX, not text")
    common.add_game_options(parser)
    common.add_engine_options(parser)
    add_size_option(parser)


def run(args: argparse.Namespace) -> int:
    source, status = Path(args.source), common.DONE
    style = Style(args.width, args.font_size, args.latex_names)
    if check_request(args.output, args.format, args.max_depth, style) == "png" and args.output is None:
        raise InputError("a PNG needs a file: give --output")
    check_outputs([args.output], inputs(args))
    if args.model is not None:
        (options,) = common.game_options(args, [args.model])
        H = common.read_any_class(args)
        solve = partial(solve_dimension, H, args.model, **options, **common.engine_options(args), progress=True)
        result = args.stop.run(solve, Result)
        if not result.exact:
            print(f"dimsolve: {result}", file=sys.stderr)
        certificate = args.stop.finish(partial(result.certificate, False, progress=True), args.time_limit)
        status = common.DONE if certificate.lower == result.upper else common.STOPPED
    elif not source.exists() or source.suffix.lower() in (".csv", ".tsv"):
        raise InputError(f"there is no certificate {source}; {_NEEDS_MODEL}")
    elif common.describes_class(args) or any(
        getattr(args, key) is not None for key in (*common.GAME_OPTIONS, "horizon")
    ):
        raise InputError(f"a certificate has its own class and parameters; {_NEEDS_MODEL}")
    else:
        try:
            certificate = Certificate.load(source, max_bytes=args.max_bytes, time_limit=args.time_limit, progress=True)
        except InvalidCertificate as error:
            return refuse(f"{error} ({_NEEDS_MODEL})" if "not a certificate" in str(error) else str(error))
    options = {"format": args.format, "max_depth": args.max_depth, "shared": args.shared, **style._asdict()}
    if drawn := draw(certificate, args.output and args.stop.output(args.output), **options):
        if not sys.stdout.isatty() and hasattr(sys.stdout, "reconfigure"):  # as in a file that draw writes
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        print(drawn, end="")
    return status
