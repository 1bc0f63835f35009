"""Write the formula that is satisfiable exactly if a class shatters a tree of some depth.

examples:
  dimsolve encode class.csv --model LDknown --depth 2 -o d2.cnf
  cadical d2.cnf > d2.out
  dimsolve encode class.csv --model LDknown --depth 2 --assignment d2.out --certificate tree.json
  dimsolve encode class.csv --model LDknown --depth 3 -o d3.cnf --proof d3.drat
"""

import argparse
import sys

from dimsolve.cli import common, options
from dimsolve.cli.outputs import check_outputs, inputs
from dimsolve.quantities.dimension import game_title
from dimsolve.quantities.export import encode
from dimsolve.quantities.names import read_game
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Timer, check_time_limit


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    options.add(parser, *options.CLASS)
    add("--model", required=True, metavar="M", help=options.GAME_HELP)
    add("--depth", required=True, type=int, metavar="D", help="the number of mistakes to force")
    options.add(parser, "--list-size", "--offsets", "--horizon")
    add("-o", "--output", metavar="OUT", help="DIMACS (.cnf), or a CP-SAT model (.pb, .pbtxt)")
    add("--no-cuts", action="store_true", help="leave out the counting cuts and symmetry breaking")
    add("--proof", metavar="OUT", help="solve the DIMACS formula, and write its DRAT refutation")
    add("--assignment", metavar="FILE", help="a solver's answer, to read back into a checked tree")
    add("--certificate", metavar="OUT", help="where to save that tree")
    add("--time-limit", type=float, metavar="S", help="seconds for encoding and refuting")
    add("--memory-limit", type=options.byte_count, metavar="SIZE", help="refuse a larger formula")


def run(args: argparse.Namespace) -> int:
    if not (args.output or args.assignment or args.proof):
        raise InputError("nothing to do: give -o to write the formula, or --assignment to read an answer")
    if args.certificate and not args.assignment:
        raise InputError("--certificate saves the tree of an --assignment")
    check_outputs([args.output, args.proof], [*inputs(args), args.assignment], [args.certificate])
    named = read_game(args.model)
    H = common.read_class(args)
    (game,) = options.with_parameters(args, [named], H)
    timer = Timer(check_time_limit(args.time_limit))
    limits = options.values(args, *options.LIMITS)
    formula = encode(H, game, args.depth, cuts=not args.no_cuts, **limits)
    if args.output:
        formula.save(args.output)
    if args.assignment:
        certificate = formula.read(args.assignment)
        if args.certificate:
            certificate.save(args.certificate)
        print(f"checked: {certificate.claim.game} >= {certificate.lower}")
    if args.proof:
        if not formula.refute(args.proof, time_limit=timer.remaining):
            print(f"dimsolve: depth {args.depth} is shattered, so there is no refutation to write", file=sys.stderr)
            return common.BAD_INPUT
        print(f"unsatisfiable: {game_title(formula._problem)} is below {args.depth}")
    return common.DONE
