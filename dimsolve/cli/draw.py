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
from dimsolve.cli import common, options
from dimsolve.cli.outputs import check_outputs, inputs
from dimsolve.cli.verify import add_size_option, refuse
from dimsolve.drawing.figure import Style
from dimsolve.proofs.certificate import Certificate
from dimsolve.quantities.draw import FORMATS, check_request, draw
from dimsolve.quantities.names import read_game
from dimsolve.quantities.result import Result
from dimsolve.quantities.solver import solve
from dimsolve.support.errors import InputError

_NEEDS_MODEL = "to draw a class, give --model"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    options.add(parser, *options.CLASS)
    add("--model", metavar="M", help=f"{options.GAME_HELP}; without it, CLASS is a certificate")
    add("-o", "--output", metavar="OUT", help="a .txt, .dot, .svg, .png or .tex file (default: print)")
    add("--format", choices=FORMATS, help="default: that of OUT's suffix, or text")
    add("--max-depth", type=int, metavar="D", help="rounds to show (default: what fits in 64 boxes)")
    add("--shared", action="store_true", help="draw equal subtrees once")
    add("--width", type=options.points, metavar="W", help="to fit, such as 240pt or 8.5cm")
    add("--font-size", type=options.points, metavar="PT", help="default: 8 for TikZ or with --width")
    options.add(parser, "--latex-names", *options.GAME, *options.SOLVING)
    add_size_option(parser)


def run(args: argparse.Namespace) -> int:
    style = Style(args.width, args.font_size, args.latex_names)
    if check_request(args.output, args.format, args.max_depth, style) == "png" and args.output is None:
        raise InputError("a PNG needs a file: give --output")
    check_outputs([args.output], inputs(args))
    if args.model is not None:
        certificate, status = _solved(args)
    else:
        try:
            certificate, status = _loaded(args), common.DONE
        except InvalidCertificate as error:
            return refuse(f"{error} ({_NEEDS_MODEL})" if "not a certificate" in str(error) else str(error))
    flags = options.values(args, "--format", "--max-depth", "--shared")
    drawn = draw(certificate, args.output and args.stop.output(args.output), **flags, **style._asdict())
    if drawn:
        if not sys.stdout.isatty() and hasattr(sys.stdout, "reconfigure"):  # as in a file that draw writes
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        print(drawn, end="")
    return status


def _solved(args: argparse.Namespace) -> tuple[Certificate, int]:
    """Solve the class, and return the certificate of its tree with the exit status."""
    named = read_game(args.model)
    H = common.read_any_class(args)
    (game,) = options.with_parameters(args, [named], H)
    result = args.stop.run(partial(solve, H, game, options.solving_options(args), args.time_limit), Result)
    if not result.exact:
        print(f"dimsolve: {result}", file=sys.stderr)
    certificate = args.stop.finish(partial(result.certificate, False, progress=True), args.time_limit)
    return certificate, common.DONE if certificate.lower == result.upper else common.STOPPED


def _loaded(args: argparse.Namespace) -> Certificate:
    source = Path(args.source)
    if not source.exists() or source.suffix.lower() in (".csv", ".tsv"):
        raise InputError(f"there is no certificate {source}; {_NEEDS_MODEL}")
    if common.describes_class(args) or options.any_given(args, *options.GAME):
        raise InputError(f"a certificate has its own class and parameters; {_NEEDS_MODEL}")
    return Certificate.load(source, max_bytes=args.max_bytes, time_limit=args.time_limit, progress=True)
