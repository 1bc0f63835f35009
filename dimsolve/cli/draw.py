"""Draw the tree of a certificate or, with --model, of a class; or a randomised strategy.

dimsolve draw proof.json
dimsolve draw answers.csv --model LDunknown -o tree.svg
dimsolve draw answers.csv --model LDunknown -o game.html            one file to explore and play
dimsolve draw 'mine.py:paths(8)' --model Ldim --width 229pt --shared -o tree.tex
dimsolve draw h3 --model 'minimax_regret(LDunknown, 2)'             the hard distribution, as a table
dimsolve draw h3 --model 'minimax_regret(LDunknown, 2)' --player learner -o learner.svg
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
from dimsolve.drawing.page.document import Page
from dimsolve.drawing.pictures import Extent
from dimsolve.games.players import PLAYERS
from dimsolve.proofs.certificate import Certificate
from dimsolve.quantities.dimension import Dimension
from dimsolve.quantities.draw import FORMATS, Request, check_request, drawing_of, save_drawing
from dimsolve.quantities.names import read_quantity
from dimsolve.quantities.result import DIMENSION, Result
from dimsolve.quantities.solver import solve
from dimsolve.support.errors import InputError

_NEEDS_MODEL = "to draw a class, give --model"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    options.add(parser, *options.CLASS)
    add("--model", metavar="M", help=f"{options.quantity_help()}; without it, CLASS is a certificate")
    add("-o", "--output", metavar="OUT", help="a .txt, .dot, .svg, .png, .tex, .html or .csv file (default: print)")
    add("--format", choices=FORMATS, help="default: that of OUT's suffix, or text; csv and tabular are tables")
    add("--max-depth", type=int, metavar="D", help="rounds to show (default: what fits)")
    add("--shared", action="store_true", help="draw equal subtrees once")
    add("--player", choices=PLAYERS, help="whose randomised strategy (default: the adversary's)")
    add("--unmerged", action="store_true", help="list cases of it that a symmetry makes alike one by one")
    add("--width", type=options.points, metavar="W", help="to fit, such as 229pt or 8.5cm")
    add("--font-size", type=options.points, metavar="PT", help="default: 8 for TikZ or with --width")
    options.add(parser, "--latex-names", *options.GAME, *options.SOLVING)
    add_size_option(parser)


def run(args: argparse.Namespace) -> int:
    style = Style(args.width, args.font_size, args.latex_names)
    extent = Extent(args.max_depth, args.shared)
    request = check_request(args.output, args.format, extent, style, args.player, not args.unmerged)
    if request.format == "png" and args.output is None:
        raise InputError("a PNG needs a file: give --output")
    check_outputs([args.output], inputs(args))
    source: Certificate | Result
    if args.model is not None:
        source, status = _solved(args, request)
    else:
        try:
            source, status = _loaded(args), common.DONE
        except InvalidCertificate as error:
            return refuse(f"{error} ({_NEEDS_MODEL})" if "not a certificate" in str(error) else str(error))
    drawn = args.stop.finish(partial(drawing_of, source, request, progress=True), args.time_limit)
    if args.output:
        save_drawing(drawn, args.stop.output(args.output), request.format)
    else:
        if not sys.stdout.isatty() and hasattr(sys.stdout, "reconfigure"):  # as in a file that draw writes
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        print(drawn, end="")
    return common.STOPPED if isinstance(drawn, Page) and drawn.stopped else status


def _solved(args: argparse.Namespace, request: Request) -> tuple[Certificate | Result, int]:
    """Solve the class, and return the certificate of its tree, or else its result, with the exit status."""
    named = read_quantity(args.model)
    request.check_kind(named.kind != DIMENSION)
    H = common.read_any_class(args) if named.takes_rules else common.read_class(args)
    (quantity,) = options.with_parameters(args, [named], H)
    result = args.stop.run(partial(solve, H, quantity, options.solving_options(args), args.time_limit), Result)
    if not result.exact:
        print(f"dimsolve: {result}", file=sys.stderr)
    if not isinstance(quantity, Dimension):
        return result, common.DONE if result.exact else common.STOPPED
    certificate = args.stop.finish(partial(result.certificate, False, progress=True), args.time_limit)
    return certificate, common.DONE if certificate.lower == result.upper else common.STOPPED


def _loaded(args: argparse.Namespace) -> Certificate:
    source = Path(args.source)
    if not source.exists() or source.suffix.lower() in (".csv", ".tsv"):
        raise InputError(f"there is no certificate {source}; {_NEEDS_MODEL}")
    if common.describes_class(args) or options.any_given(args, *options.GAME):
        raise InputError(f"a certificate has its own class and parameters; {_NEEDS_MODEL}")
    return Certificate.load(source, max_bytes=args.max_bytes, time_limit=args.time_limit, progress=True)
