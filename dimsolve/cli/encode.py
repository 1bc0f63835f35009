"""Write the formula that is satisfiable exactly if a class shatters a tree of some depth.

examples:
  dimsolve encode class.csv --model LDknown --depth 2 -o d2.cnf
  cadical d2.cnf > d2.out
  dimsolve encode class.csv --model LDknown --depth 2 --assignment d2.out --certificate tree.json
  dimsolve encode class.csv --model LDknown --depth 3 -o d3.cnf --proof d3.drat
"""

import argparse
import sys

from dimsolve.cli import common
from dimsolve.cli.outputs import check_outputs, inputs
from dimsolve.proofs.claims import name_of
from dimsolve.quantities.export import encode
from dimsolve.support.errors import InputError
from dimsolve.support.limits import Budget, check_time_limit


def configure(parser: argparse.ArgumentParser) -> None:
    common.add_class_options(parser)
    parser.add_argument("--model", required=True, metavar="M", help=common.MODEL_HELP)
    parser.add_argument("--depth", required=True, type=int, metavar="D", help="the number of mistakes to force")
    common.add_game_options(parser, for_formula=True)
    parser.add_argument("-o", "--output", metavar="OUT", help="DIMACS (.cnf), or a CP-SAT model (.pb, .pbtxt)")
    parser.add_argument("--no-cuts", action="store_true", help="leave out the counting cuts and symmetry breaking")
    parser.add_argument("--proof", metavar="OUT", help="solve the DIMACS formula, and write its DRAT refutation")
    parser.add_argument("--assignment", metavar="FILE", help="a solver's answer, to read back into a checked tree")
    parser.add_argument("--certificate", metavar="OUT", help="where to save that tree")
    parser.add_argument("--time-limit", type=float, metavar="S", help="seconds for encoding and refuting")
    parser.add_argument("--memory-limit", type=common.byte_count, metavar="SIZE", help="refuse a larger formula")


def run(args: argparse.Namespace) -> int:
    if not (args.output or args.assignment or args.proof):
        raise InputError("nothing to do: give -o to write the formula, or --assignment to read an answer")
    if args.certificate and not args.assignment:
        raise InputError("--certificate saves the tree of an --assignment")
    check_outputs([args.output, args.proof], [*inputs(args), args.assignment], [args.certificate])
    H, (options,) = common.read_class(args), common.game_options(args, [args.model])
    budget = Budget(check_time_limit(args.time_limit))
    limits = {"time_limit": args.time_limit, "memory_limit": args.memory_limit}
    formula = encode(H, args.model, args.depth, cuts=not args.no_cuts, **options, **limits)
    if args.output:
        formula.save(args.output)
    if args.assignment:
        certificate = formula.read(args.assignment)
        if args.certificate:
            certificate.save(args.certificate)
        print(f"checked: {certificate.claim.game} >= {certificate.lower}")
    if args.proof:
        if not formula.refute(args.proof, time_limit=budget.remaining):
            print(f"dimsolve: depth {args.depth} is shattered, so there is no refutation to write", file=sys.stderr)
            return common.BAD_INPUT
        print(f"unsatisfiable: {name_of(formula._problem)} is below {args.depth}")
    return common.DONE
