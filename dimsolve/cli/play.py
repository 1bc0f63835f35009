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
from collections.abc import Hashable, Set
from functools import cached_property
from typing import Any

from dimsolve import learners
from dimsolve.classes.cell_text import parse_name
from dimsolve.classes.formats.json_values import value_to_json
from dimsolve.classes.hypothesis_class import AnyClass, HypothesisClass
from dimsolve.classes.table import in_order
from dimsolve.cli import common, options
from dimsolve.games.models.base import BoundModel
from dimsolve.games.models.built_in import find_model, usual_models, without_scale
from dimsolve.games.problem import Problem
from dimsolve.learners.adversaries import AdaptiveAdversary
from dimsolve.learners.by_hand import HumanAdversary, HumanLearner
from dimsolve.learners.playing import agreed_model
from dimsolve.learners.transcript import Round, as_words
from dimsolve.quantities.dimension import Dimension, game_title
from dimsolve.quantities.expected_mistakes import ExpectedMistakes
from dimsolve.quantities.minimax_regret import MinimaxRegret
from dimsolve.quantities.names import read_game
from dimsolve.quantities.quantity import Options
from dimsolve.quantities.result import Result
from dimsolve.quantities.solver import Solver, solve
from dimsolve.support.errors import InputError, whole_number
from dimsolve.support.fractions import Value, in_brief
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
ADVERSARIES = {
    "tree": None,
    "measure": "MSdim",
    "linear": "LDunknown",
    "random": None,
    "optimal": None,
    "adaptive": None,
    "human": None,
}

_EXPERTS: dict[str, Any] = {
    "exp4": learners.EXP4,
    "set-experts": learners.SetExperts,
    "measure-experts": learners.MeasureExperts,
}
_EXACT = {"soa", "tree", "adaptive", "human"}  # they play by the dimension, with all its options
_DEFAULT_ROUNDS = 100


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    options.add(parser, *options.CLASS)
    add("--model", metavar="M", help=f"{options.GAME_HELP} (default: what the class and players fit)")
    add("--learner", choices=LEARNERS, help="default: soa, or randomized-soa for MSdim")
    opponent = parser.add_mutually_exclusive_group()
    usual = "default: tree; measure for MSdim; adaptive against you"
    opponent.add_argument("--adversary", choices=ADVERSARIES, help=usual)
    opponent.add_argument("--stream", metavar="CSV", help="a file of examples")
    add("--rounds", type=int, metavar="T", help=f"at most (default {_DEFAULT_ROUNDS}, if the adversary has no end)")
    add("--noise", type=float, metavar="P", help="the chance of a wrong set, for --adversary random")
    add("--target", metavar="NAME", help="the hypothesis behind --adversary random or linear")
    add("--seed", type=int, default=0, metavar="N", help="default: 0")
    add("--regret", action="store_true", help="the optimal players are those for regret")
    add("--json", action="store_true", help="print one JSON object")
    options.add(parser, *options.GAME, *options.SOLVING)


def _take_name_apart(args: argparse.Namespace, H: AnyClass) -> AnyClass:
    """Leave the bare model in `args.model`. Its name's parameters go to their flags, and a family to the class."""
    named = read_game(args.model)
    flags = options.values(args, *options.GAME) | {"family": None if args.family is None else H.family}
    named.fitted(**flags)  # which refuses a flag that differs from the name
    stated = named.parameters
    family = stated.pop("family", None)
    vars(args).update(stated, model=named.model)
    return H if family is None else H.with_family(family)


def _model(args: argparse.Namespace, H: AnyClass) -> BoundModel:
    """Return the model that the flags and the players call for, or else the most general that fits the class."""
    named = [args.model, LEARNERS.get(args.learner), ADVERSARIES.get(args.adversary)]
    if any(named):
        return agreed_model(*named)
    flags = options.values(args, "--offsets", "--gamma", "--list-size")
    return usual_models(H.is_multi_label and args.gamma is None, family=H.family, **flags)[-1]


def _usual_players(args: argparse.Namespace, is_scaled: bool) -> tuple[str, str]:
    """Return the learner and the adversary that play unless the flags name others."""
    named = args.learner, args.adversary
    if "optimal" in named:
        return "optimal", "optimal"
    if "human" in named:
        return "soa", "adaptive"
    return ("randomized-soa", "measure") if is_scaled else ("soa", "tree")


class _Setup:
    """The two players that the arguments name. Where they play by the same dimension, they share a solver."""

    def __init__(self, args: argparse.Namespace, H: Any) -> None:
        self.args = args
        self.H = H
        self.model = _model(args, H)
        self.plain = without_scale(self.model)
        self.is_scaled = "gamma" in self.model.options
        usual_learner, usual_adversary = _usual_players(args, self.is_scaled)
        self.learner = args.learner or usual_learner
        self.adversary = None if args.stream else args.adversary or usual_adversary
        self.players = {self.learner, self.adversary}
        self.learners_model = find_model(LEARNERS[self.learner] or self.plain)
        self.adversarys_model = find_model(ADVERSARIES.get(self.adversary or "") or self.plain)
        self._check_flags()
        self.rounds = args.horizon if args.rounds is None else whole_number(args.rounds, "--rounds")
        if self.rounds is None and self.adversary in ("linear", "random"):
            self.rounds = _DEFAULT_ROUNDS
        self._solvers: dict[tuple[BoundModel, int | None], Solver] = {}

    def _check_flags(self) -> None:
        """Refuse a flag that neither player has a use for."""
        args = self.args
        is_optimal = "optimal" in self.players
        if "human" in self.players and (args.json or self.is_scaled):
            cause = "prompts are no JSON" if args.json else f"{self.model.name} is played with distributions"
            raise InputError(f"this game cannot be played by hand: {cause}")
        if args.regret and not is_optimal:
            raise InputError("--regret belongs to --learner optimal and --adversary optimal")
        if args.offsets is not None and is_optimal:
            raise InputError("the optimal randomised players take no --offsets")
        options.with_parameters(args, [Dimension(self.learners_model), Dimension(self.adversarys_model)], self.H)
        for flag, owners in (("--noise", ("random",)), ("--target", ("random", "linear"))):
            if options.any_given(args, flag) and self.adversary not in owners:
                raise InputError(f"{flag} belongs to --adversary {' or '.join(owners)}")
        if not is_optimal and self.players.isdisjoint(_EXACT):
            for flag in ("--offsets", "--lies"):
                if options.any_given(args, flag):
                    raise InputError(f"{flag} belongs to --learner soa and --adversary tree")

    def _game(self, model: BoundModel, horizon: int | None) -> Dimension:
        return Dimension(model).fitted(**options.values(self.args, *options.GAME) | {"horizon": horizon})

    def solver(self, model: BoundModel, horizon: int | None) -> Solver:
        if (model, horizon) not in self._solvers:
            settings = options.values(self.args, *options.SOLVING)
            self._solvers[model, horizon] = Solver(self.H, self._game(model, horizon), **settings)
        return self._solvers[model, horizon]

    @property
    def problem(self) -> Problem[Any]:
        """The game that is played, with the parameters that were given."""
        scaled = [model for model in (self.learners_model, self.adversarys_model) if "gamma" in model.options]
        model = scaled[0] if scaled and self.args.gamma is not None else self.plain
        return self._game(model, self.args.horizon).problem(self.H)

    @cached_property
    def optimal(self) -> Result:
        """The value of the game for a randomised learner, which has both optimal players."""
        args = self.args
        game = self._game(self.plain, self.rounds if args.horizon is None else args.horizon)
        value = MinimaxRegret() if args.regret else ExpectedMistakes()
        return solve(self.H, value.of(game), Options(memory_limit=args.memory_limit, progress=True), args.time_limit)

    def make_opponent(self) -> Any:
        """Return the adversary, or the stream."""
        args, H = self.args, self.H
        target = args.target if args.target is None or args.target in H.names else parse_name(args.target)
        match self.adversary:
            case "tree":
                return learners.TreeAdversary(self.solver(self.adversarys_model, args.horizon))
            case "adaptive":
                return AdaptiveAdversary(self.solver(self.adversarys_model, args.horizon))
            case "human":
                return HumanAdversary(self.solver(self.adversarys_model, args.horizon), self.learner == "soa")
            case "measure":
                return learners.MeasureAdversary(self.solver(self.adversarys_model, None))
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
                return learners.RandomizedSOA(self.solver(self.learners_model, None), seed=seed)
            case "set-majority":
                return learners.SetWeightedMajority(H, seed=seed)
            case "optimal":
                optimal: learners.Learner = self.optimal.learner(seed)
                return optimal
            case "uniform":
                return learners.UniformLearner(H.labels, seed=seed)
        horizon = args.horizon or self.rounds
        if not horizon:
            horizon = len(opponent) if isinstance(opponent, list) else opponent.result.lower
        solver = self.solver(self.learners_model, None)
        learner: learners.Learner = _EXPERTS[self.learner](solver, max(1, horizon), seed=seed)
        return learner


def run(args: argparse.Namespace) -> int:
    by_rule = args.learner in (None, "soa") and args.adversary in (None, "tree") and args.stream is None
    H = common.read_any_class(args) if by_rule else common.read_class(args)
    if args.model is not None:
        H = _take_name_apart(args, H)
    setup = _Setup(args, H)
    opponent = setup.make_opponent()
    learner = setup.make_learner(opponent)
    table = setup.H if isinstance(setup.H, HypothesisClass) else None
    rounds = _DEFAULT_ROUNDS if setup.rounds is None and getattr(opponent, "endless", False) else setup.rounds
    transcript = learners.play(learner, opponent, rounds, model=setup.model, H=table)
    result = getattr(opponent, "result", None)
    if args.json:
        parameters = common.parameters_as_json(setup.problem.parameters())
        common.print_json(_as_json(transcript, setup.model) | parameters, indent=1)
    else:
        if "human" in setup.players:
            print()
        randomised = hasattr(learner, "distribution") and not getattr(opponent, "sees_draw", False)
        _print(transcript, setup.model, game_title(setup.problem), randomised)
        if result is not None:
            noun = "the adversary's tree" if setup.adversary in ("tree", "measure") else "the value"
            print(f"{noun}: {result}")
        if "optimal" in setup.players:
            print(f"the value of the game: {setup.optimal}")
    return common.STOPPED if result is not None and not result.exact else common.DONE


def _papers(transcript: learners.Transcript) -> tuple[str, ...]:
    """Return the definitions of regret that apply. They need a table, and sets of labels as truths."""
    try:
        transcript.regret()
    except InputError:
        return ()
    return ("costs",) if transcript._priced else ("PMB", "RST")


def _regret(transcript: learners.Transcript, paper: str, expected: bool = False) -> Value:
    return transcript.regret(None if transcript._priced else paper, expected=expected)


def _print(transcript: learners.Transcript, model: BoundModel, game: str, randomised: bool) -> None:
    header = ["round", "instance", "prediction", "shown", "correct", "mistake", "risk"]
    if model.shows_set or not model.takes_sets:  # what is shown is then what is correct
        header.remove("shown")
    if not randomised:
        header.remove("risk")
    if transcript._priced:
        header[header.index("mistake")] = "loss"
    if model.budget is not None:
        header.append("spent")
    rows = []
    for number, played in enumerate(transcript.rounds, 1):
        line = {
            "round": number,
            "instance": played.instance,
            "prediction": as_words(played.prediction),
            "shown": as_words(model.shown(played.feedback)),
            "correct": as_words(played.correct),
            "mistake": "yes" if played.mistake else "no",
            "loss": in_brief(played.loss),
            "risk": f"{float(played.risk):.4f}",
            "spent": played.spent,
        }
        rows.append([line[column] for column in header])
    common.print_table(header, rows)
    print(f"\nmodel: {game}\nrounds: {len(rows)}")
    if transcript.target is not None:
        print(f"target: {printable(transcript.target)}")
    totals = {"loss" if transcript._priced else "mistakes": (transcript.loss, transcript.expected_mistakes)}
    for paper in _papers(transcript):
        totals[f"regret ({paper})"] = _regret(transcript, paper), _regret(transcript, paper, expected=True)
    for name, (total, expected) in totals.items():
        mean = f" (expected {float(expected):.4f})" if randomised else ""
        print(f"{name}: {in_brief(total)}{mean}")
    if model.budget is not None:
        print(f"spent: {transcript.spent} of {model.budget}")


def _as_json(transcript: learners.Transcript, model: BoundModel) -> dict[str, Any]:
    def plain(value: Hashable) -> Any:
        return [value_to_json(label) for label in in_order(value)] if isinstance(value, Set) else value_to_json(value)

    def price(of: Round | learners.Transcript) -> dict[str, Value]:
        return {"loss": of.loss, "spent": of.spent} if transcript._priced else {}

    papers = _papers(transcript)
    return {
        "model": transcript.model,
        "target": None if transcript.target is None else value_to_json(transcript.target),
        "mistakes": transcript.mistakes,
        **price(transcript),
        "expected_mistakes": float(transcript.expected_mistakes),
        "regret": {paper: _regret(transcript, paper) for paper in papers},
        "expected_regret": {paper: float(_regret(transcript, paper, expected=True)) for paper in papers},
        "rounds": [
            {
                "instance": value_to_json(played.instance),
                "prediction": plain(played.prediction),
                "shown": plain(model.shown(played.feedback)),
                "correct": plain(played.correct),
                "mistake": played.mistake,
                "risk": float(played.risk),
                **price(played),
            }
            for played in transcript.rounds
        ],
    }
