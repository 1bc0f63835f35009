"""Compute what the best randomised learner achieves: its expected mistakes or, with --regret, its regret.

examples:
  dimsolve randomized 'thresholds(300)'                 the randomised Littlestone dimension
  dimsolve randomized examples/answers.csv --horizon 3
  dimsolve randomized h3 --regret --horizon 4 --certificate proof.json --upper
  dimsolve randomized 'constants(2)' --regret --horizon 500 --json

It is `dimsolve solve` with each model M read as expected_mistakes(M) or minimax_regret(M).
"""

import argparse

from dimsolve.cli import common, options, solve
from dimsolve.quantities.expected_mistakes import ExpectedMistakes
from dimsolve.quantities.minimax_regret import MinimaxRegret


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    options.add(parser, *options.CLASS)
    add("--model", action="append", metavar="M", help=f"{options.GAME_HELP}; may repeat (default: all that fit)")
    add("--regret", action="store_true", help="on any stream, not only those that a hypothesis explains")
    options.add(parser, "--horizon", "--list-size", "--lies", *options.LIMITS, *options.CERTIFICATE, "--json")


def run(args: argparse.Namespace) -> int:
    H = common.read_class(args)
    value = MinimaxRegret() if args.regret else ExpectedMistakes()
    games = solve.named_quantities(args, H)
    return solve.solve_all(args, H, [value.of(game) for game in games], [game.file_word for game in games])
