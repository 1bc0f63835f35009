"""Run a learner against an adversary or a stream, and print the rounds.

  dimsolve play h3                                       the SOA against a shattered tree
  dimsolve play three_apart --learner human              you, against the optimal adversary
  dimsolve play three_apart --adversary human            you, against the SOA
  dimsolve play h3 --learner exp4 --adversary random --noise 0.2 --rounds 1000
  dimsolve play examples/answers.csv --stream examples/answers_stream.csv
  dimsolve play h3 --learner optimal --regret --horizon 6   the best randomised learner against its worst streams

A stream is a CSV with the columns instance, correct (as a|b) and optionally shown. In place of correct, it may have
relevance (with --family ranking) or bits (with --family 'hamming(q=2)').
"""

import argparse
import json
from collections.abc import Hashable, Set
from functools import cache, cached_property
from typing import Any

from dimsolve import learners
from dimsolve.classes.hypothesis_class import AnyClass, HypothesisClass
from dimsolve.classes.io.cells import parse_name
from dimsolve.classes.io.json_file import value_to_json
from dimsolve.classes.table import in_order
from dimsolve.cli import common
from dimsolve.cli.by_hand import HumanAdversary, HumanLearner
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.built_in import find_model, usual_models, without_scale
from dimsolve.games.problem import Problem, make_problem
from dimsolve.learners.game_state import AdaptiveAdversary
from dimsolve.learners.playing import agreed_model
from dimsolve.learners.transcript import as_words
from dimsolve.proofs.claims import name_of
from dimsolve.quantities.randomized.result import RandomizedResult
from dimsolve.quantities.randomized.values import pose, solve_problem
from dimsolve.quantities.solver import Solver
from dimsolve.support.errors import InputError, whole_number
from dimsolve.support.output import printable

# Each with the model that it is made for, if there is only one.
LEARNERS = {
    "soa": None,
    "majority": None,
    "randomized-soa": "MSdim",
    "set-majority": "LDset",
    "exp4": "LDknown",
    "set-experts": "LDset",
    "measure-experts": "MSdim",
    "uniform": None,
    "optimal": None,
    "human": None,
}
ADVERSARIES = {"tree": None, "measure": "MSdim", "linear": "LDunknown"} | dict.fromkeys(
    ("random", "optimal", "adaptive", "human")
)

_EXPERTS: dict[str, Any] = {
    "exp4": learners.EXP4,
    "set-experts": learners.SetExperts,
    "measure-experts": learners.MeasureExperts,
}
_EXACT = {"soa", "tree", "adaptive", "human"}  # they play by the dimension, with all its options
_DEFAULT_ROUNDS = 100


def configure(parser: argparse.ArgumentParser) -> None:
    common.add_class_options(parser)
    parser.add_argument("--model", metavar="M", help=f"{common.MODEL_HELP} (default: what the class and players fit)")
    parser.add_argument("--learner", choices=LEARNERS, help="default: soa, or randomized-soa for MSdim")
    opponent = parser.add_mutually_exclusive_group()
    opponent.add_argument(
        "--adversary", choices=ADVERSARIES, help="default: tree; measure for MSdim; adaptive against you"
    )
    opponent.add_argument("--stream", metavar="CSV", help="a file of examples")
    parser.add_argument("--rounds", type=int, metavar="T", help=f"at most (linear, random: default {_DEFAULT_ROUNDS})")
    parser.add_argument("--noise", type=float, metavar="P", help="the chance of a wrong set, for --adversary random")
    parser.add_argument("--target", metavar="NAME", help="the hypothesis behind --adversary random or linear")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    parser.add_argument("--regret", action="store_true", help="the optimal players are those for regret")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    common.add_game_options(parser)
    common.add_engine_options(parser)


def _model(args: argparse.Namespace, H: AnyClass) -> BoundModel:
    named = [args.model, LEARNERS.get(args.learner), ADVERSARIES.get(args.adversary)]
    options = {name: getattr(args, name) for name in ("offsets", "gamma", "list_size")}
    usual = usual_models(H.is_multi_label and args.gamma is None, family=H.family, **options)
    return agreed_model(*named) if any(named) else usual[-1]


class _Setup:
    """The two players that the arguments name. Where they play by the same dimension, they share a solver."""

    def __init__(self, args: argparse.Namespace, H: Any) -> None:
        self.args, self.H, self.model = args, H, _model(args, H)
        self.plain, scaled = without_scale(self.model), "gamma" in self.model.options
        usual = ("randomized-soa", "measure") if scaled else ("soa", "tree")
        usual = ("soa", "adaptive") if "human" in (args.learner, args.adversary) else usual
        usual = ("optimal", "optimal") if "optimal" in (args.learner, args.adversary) else usual
        self.learner, self.adversary = args.learner or usual[0], None if args.stream else args.adversary or usual[1]
        is_optimal = "optimal" in (self.learner, self.adversary)
        if "human" in (self.learner, self.adversary) and (args.json or scaled):
            cause = "prompts are no JSON" if args.json else f"{self.model.name} is played with distributions"
            raise InputError(f"this game cannot be played by hand: {cause}")
        if args.regret and not is_optimal:
            raise InputError("--regret belongs to --learner optimal and --adversary optimal")
        if args.offsets is not None and is_optimal:
            raise InputError("the optimal randomised players take no --offsets")
        sides = [
            find_model(side or self.plain) for side in (LEARNERS[self.learner], ADVERSARIES.get(self.adversary or ""))
        ]
        options = common.game_options(args, sides)
        for option, owners in (("noise", ("random",)), ("target", ("random", "linear"))):
            if getattr(args, option) is not None and self.adversary not in owners:
                raise InputError(f"--{option} belongs to --adversary {' or '.join(owners)}")
        for option in () if is_optimal else ("offsets", "lies"):
            if getattr(args, option) is not None and not _EXACT.intersection((self.learner, self.adversary)):
                raise InputError(f"--{option} belongs to --learner soa and --adversary tree")
        self.rounds = args.horizon if args.rounds is None else whole_number(args.rounds, "--rounds")
        if self.rounds is None and self.adversary in ("linear", "random"):
            self.rounds = _DEFAULT_ROUNDS
        self.solver = cache(
            lambda side, horizon: Solver(
                H, side, **options[sides.index(side)] | {"horizon": horizon}, **common.engine_options(args)
            )
        )
        self.sides = sides

    @property
    def problem(self) -> Problem[Any]:
        """The game that is played, with the parameters that were given."""
        args = self.args
        given = {name: getattr(args, name) for name in ("gamma", "list_size", "lies", "offsets")}
        model = next((side for side in self.sides if "gamma" in side.options and args.gamma), self.plain)
        taken = {name: value for name, value in given.items() if name in model.options}
        return make_problem(self.H, model, horizon=args.horizon, **taken)

    @cached_property
    def optimal(self) -> RandomizedResult:
        args = self.args
        horizon = self.rounds if args.horizon is None else args.horizon
        problem = pose(self.H, self.plain, args.regret, horizon, list_size=args.list_size, lies=args.lies)
        return solve_problem(problem, args.regret, args.time_limit, args.memory_limit, progress=True)

    def make_opponent(self) -> Any:
        args, H = self.args, self.H
        target = args.target if args.target is None or args.target in H.names else parse_name(args.target)
        match self.adversary:
            case "tree":
                return learners.TreeAdversary(self.solver(self.sides[1], args.horizon))
            case "adaptive":
                return AdaptiveAdversary(self.solver(self.sides[1], args.horizon))
            case "human":
                return HumanAdversary(self.solver(self.sides[1], args.horizon), self.learner == "soa")
            case "measure":
                return learners.MeasureAdversary(self.solver(self.sides[1], None))
            case "optimal":
                return self.optimal.adversary(args.seed)
            case "linear":
                return learners.LinearRegretAdversary(H, target=target, seed=args.seed)
            case "random":
                noise = args.noise or 0
                return learners.random_stream(H, self.model, self.rounds, target=target, noise=noise, seed=args.seed)
        return learners.load_stream(args.stream, H)

    def make_learner(self, opponent: Any) -> learners.Learner:
        args, H, seed = self.args, self.H, self.args.seed
        match self.learner:
            case "soa":
                return learners.SOA(self.solver(self.plain, args.horizon))
            case "human":
                return HumanLearner(self.solver(self.plain, args.horizon))
            case "majority":
                return learners.WeightedMajority(H, self.model)
            case "randomized-soa":
                return learners.RandomizedSOA(self.solver(self.sides[0], None), seed=seed)
            case "set-majority":
                return learners.SetWeightedMajority(H, seed=seed)
            case "optimal":
                return self.optimal.learner(seed)
            case "uniform":
                return learners.UniformLearner(H.labels, seed=seed)
        horizon = (
            args.horizon or self.rounds or (len(opponent) if isinstance(opponent, list) else opponent.result.lower)
        )
        solver = self.solver(self.sides[0], None)
        learner: learners.Learner = _EXPERTS[self.learner](solver, max(1, horizon), seed=seed)
        return learner


def run(args: argparse.Namespace) -> int:
    by_rule = args.learner in (None, "soa") and args.adversary in (None, "tree") and args.stream is None
    setup = _Setup(args, common.read_any_class(args) if by_rule else common.read_class(args))
    opponent = setup.make_opponent()
    learner = setup.make_learner(opponent)
    table = setup.H if isinstance(setup.H, HypothesisClass) else None
    transcript = learners.play(learner, opponent, setup.rounds, model=setup.model, H=table)
    result = getattr(opponent, "result", None)
    if args.json:
        print(json.dumps(_as_json(transcript, setup.model) | common.game_as_json(setup.problem), indent=1))
    else:
        print(end="\n" * ("human" in (setup.learner, setup.adversary)))
        randomised = hasattr(learner, "distribution") and not getattr(opponent, "sees_draw", False)
        _print(transcript, setup.model, name_of(setup.problem), randomised)
        if result is not None:
            print(
                f"the adversary's tree: {result}" if setup.adversary in ("tree", "measure") else f"the value: {result}"
            )
        if "optimal" in (setup.learner, setup.adversary):
            print(f"the value of the game: {setup.optimal}")
    return common.STOPPED if result is not None and not result.exact else common.DONE


def _papers(transcript: learners.Transcript) -> tuple[str, ...]:
    """The definitions of regret, which need a table, and sets of labels as truths."""
    has_sets = all(isinstance(played.correct, Set) for played in transcript.rounds)
    return ("PMB", "RST") if has_sets and transcript.H is not None else ()


def _print(transcript: learners.Transcript, model: BoundModel, game: str, randomised: bool) -> None:
    shows = model.takes_sets and not model.shows_set
    rows = [
        [
            number,
            played.instance,
            as_words(played.prediction),
            *([as_words(model.shown(played.feedback))] if shows else []),
            as_words(played.correct),
            "yes" if played.mistake else "no",
            *[f"{float(played.risk):.4f}"] * randomised,
        ]
        for number, played in enumerate(transcript.rounds, 1)
    ]
    header = ["round", "instance", "prediction", *["shown"] * shows, "correct", "mistake", *["risk"] * randomised]
    common.print_table(header, rows)
    print(f"\nmodel: {game}\nrounds: {len(rows)}")
    if transcript.target is not None:
        print(f"target: {printable(transcript.target)}")
    totals = {"mistakes": (transcript.mistakes, transcript.expected_mistakes)}
    for paper in _papers(transcript):
        totals[f"regret ({paper})"] = int(transcript.regret(paper)), transcript.regret(paper, expected=True)
    for name, (count, expected) in totals.items():
        print(f"{name}: {count}" + f" (expected {float(expected):.4f})" * randomised)


def _as_json(transcript: learners.Transcript, model: BoundModel) -> dict[str, Any]:
    def plain(value: Hashable) -> Any:
        return [value_to_json(label) for label in in_order(value)] if isinstance(value, Set) else value_to_json(value)

    return {
        "model": transcript.model,
        "target": None if transcript.target is None else value_to_json(transcript.target),
        "mistakes": transcript.mistakes,
        "expected_mistakes": float(transcript.expected_mistakes),
        "regret": {paper: transcript.regret(paper) for paper in _papers(transcript)},
        "expected_regret": {paper: float(transcript.regret(paper, expected=True)) for paper in _papers(transcript)},
        "rounds": [
            {
                "instance": value_to_json(played.instance),
                "prediction": plain(played.prediction),
                "shown": plain(model.shown(played.feedback)),
                "correct": plain(played.correct),
                "mistake": played.mistake,
                "risk": float(played.risk),
            }
            for played in transcript.rounds
        ],
    }
