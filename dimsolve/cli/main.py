"""The `dimsolve` program: parse the arguments, run one command, and turn errors into exit statuses."""

import argparse
import gc
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from dimsolve import __version__
from dimsolve.cli.common import BAD_INPUT, STOPPED
from dimsolve.cli.outputs import Steady
from dimsolve.cli.signals import Stop
from dimsolve.engines.base import ENGINES
from dimsolve.engines.choice import has_kernel
from dimsolve.support.errors import InputError, LimitReached

# Each is a module of this package with `configure(parser)` and `run(args) -> exit status`, loaded when it is used.
COMMANDS = {
    "solve": "compute the dimensions of a class, or other quantities",
    "profile": "compute every parameter that fits a class, within one time limit",
    "randomized": "compute the best randomised learner's expected mistakes or regret",
    "verify": "check certificates, or a folder of them against its table",
    "lean": "write a Lean project in which a certificate's value is a theorem",
    "show": "print a class, or typeset it",
    "core": "shrink a class to the hypotheses and instances that keep a value",
    "draw": "draw a shattered tree or a strategy, or write a page on which to play",
    "encode": "write the formula for a depth, or read an outside solver's answer",
    "play": "run a learner against an adversary or a stream, or play either side by hand",
    "catalog": "list the named classes and families, with their known values",
    "sweep": "tabulate dimensions over a grid of parameters",
    "hunt": "find a class whose dimensions meet a condition",
}


def _version() -> str:
    engines = [name for name in ENGINES if name != "auto" and (name != "search" or has_kernel())]
    rest = "" if has_kernel() else " (no search engine or fast checker: there was no C++20 compiler at install)"
    return f"dimsolve {__version__}\nengines: {', '.join(engines)}{rest}"


def parser_for(command: str | None) -> tuple[argparse.ArgumentParser, argparse.ArgumentParser]:
    """Return the program's parser, and that of the one command that it loads."""
    own = parser = argparse.ArgumentParser(
        prog="dimsolve",
        description="The Littlestone dimension and its kin for several correct answers: exact, and certified.",
        epilog="Exit status: 0 done, 1 invalid certificate or false claim, 2 bad input, 3 a limit was hit, "
        "130 Ctrl-C, 143 SIGTERM.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=_version())
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        sub = commands.add_parser(name, help=summary, formatter_class=argparse.RawDescriptionHelpFormatter)
        if name == command:
            module = import_module(f"dimsolve.cli.{name}")
            sub.description = module.__doc__
            own = sub
            module.configure(sub)
            sub.set_defaults(run=module.run)
    return parser, own


def main(argv: Sequence[str] | None = None) -> int:
    """Run the program, or with `argv` one command inside another program. Return the exit status."""
    if argv is not None:
        return _run(list(argv), is_program=False)
    out = Steady(sys.stdout)
    sys.stdout, sys.stderr = out, Steady(sys.stderr)
    status = _run(sys.argv[1:], is_program=True)
    out.flush()
    # A reader such as `head` may leave when it has enough.
    if out.failure is None or isinstance(out.failure, BrokenPipeError):
        return status
    return _fail(f"error: cannot print: {out.failure}", BAD_INPUT)


def _run(words: list[str], is_program: bool) -> int:
    stop = Stop()
    with stop.listening(), suppress(KeyboardInterrupt):
        status = _run_command(words, is_program, stop)
        if not stop:
            return status
    return _fail("interrupted", stop.status)


def _run_command(words: list[str], is_program: bool, stop: Stop) -> int:
    try:
        parser, own = parser_for(words[0] if words else None)
        args, rest = parser.parse_known_args(words)
        if rest:  # such as a condition after an option, which argparse has by then taken for missing
            args = own.parse_intermixed_args(words[1:]) if own is not parser else parser.parse_args(words)
        if is_program:  # collecting the modules' own objects would take as long as most solving
            gc.freeze()
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(f"dimsolve: warning: {message}", file=sys.stderr)
            args.stop = stop
            status: int = args.run(args)
        return status
    except LimitReached as limit:
        return _fail(str(limit), STOPPED)
    except MemoryError:
        return _fail("out of memory", STOPPED)
    except (InputError, OSError, UnicodeEncodeError) as error:
        # The library's advice on listing a rule class is for Python.
        return _fail(f"error: {error}".replace("H.to_table()", "--as table"), BAD_INPUT)


def _fail(message: str, status: int) -> int:
    print(f"dimsolve: {message}", file=sys.stderr)
    return status
