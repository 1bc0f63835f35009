"""Time long games: the agnostic learners on classes of dimension 3, and the SOA on any class.

    python benchmarks/learners.py [--rounds 10000]
    python benchmarks/learners.py --soa CLASS [--rounds 1000] [--engine E]

Each time covers building the learner and playing a seeded stream. The ratio is to the same stream played by
weighted majority (for the SOA) or by the uniform learner.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial

from dimsolve import HypothesisClass, catalog, families, learners
from dimsolve.classes.io.sources import resolve


def measure(H: HypothesisClass, model: str, make: Callable[[], learners.Learner], rounds: int, noise: float) -> None:
    stream = learners.random_stream(H, model, rounds, noise=noise, seed=0)
    seconds = []
    plain = (
        partial(learners.UniformLearner, H.labels, seed=0) if noise else partial(learners.WeightedMajority, H, model)
    )
    for build in (plain, make):
        start = time.perf_counter()
        learner = build()
        game = learners.play(learner, stream, model=model)
        seconds.append(time.perf_counter() - start)
    dimension = f"dimension {learner.dimension}, " if hasattr(learner, "dimension") else ""
    print(
        f"{type(learner).__name__:15}{model:10}{len(H):6} hypotheses, {dimension}{rounds} rounds, "
        f"{game.mistakes} mistakes: {seconds[1]:.2f} s, {seconds[1] / seconds[0]:.1f}x {plain.func.__name__}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--soa", metavar="CLASS", help="a class file or a named class")
    parser.add_argument("--rounds", type=int)
    parser.add_argument("--engine", default="auto")
    args = parser.parse_args()
    if args.soa:
        H = resolve(args.soa)
        for model in ("LDset", "LDknown", "LDunknown"):
            measure(H, model, partial(learners.SOA, H, model, engine=args.engine), args.rounds or 1000, 0)
        return
    rounds = args.rounds or 10_000
    options = {"engine": args.engine, "seed": 0}
    for model, make, H, scale in (
        ("LDknown", learners.EXP4, catalog.random_multilabel(24, 10, 4, 2), ()),
        ("LDset", learners.SetExperts, catalog.random_multilabel(64, 10, 4, 2), ()),
        (
            "MSdim",
            learners.MeasureExperts,
            catalog.random_multiclass(12, 8, 3).with_family(families.singletons(3)),
            [0],
        ),
        ("MSdim", learners.MeasureExperts, catalog.hamming_constants(3, 2), ["1/2"]),
    ):
        measure(H, model, partial(make, H, rounds, *scale, **options), rounds, 0.2)


if __name__ == "__main__":
    main()
