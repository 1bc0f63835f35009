"""Regenerate the results of the two papers: print the numbers, and draw them against the bounds.

    python benchmarks/reproduce.py [--out docs/images] [--quick] [--only NAME]...

Every run is seeded. Expected regrets are sums of the learner's chances of a mistake, not counts of sampled mistakes.
"""

import argparse
import sys
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from dimsolve import HypothesisClass, Solver, catalog, helly_number, learners, minimax_regret, msdim_profile
from dimsolve.learners import bounds, play
from dimsolve.support.output import replacing

Axes = Any
BOUND = {"linestyle": "--", "linewidth": 1}


class FollowTheLeader:
    """Predicts the label shown most often so far."""

    def __init__(self, labels: Sequence[Hashable]) -> None:
        self.counts = dict.fromkeys(labels, 0)

    def predict(self, x: Hashable) -> Hashable:
        return max(self.counts, key=self.counts.__getitem__)

    def update(self, x: Hashable, prediction: Hashable, feedback: Hashable) -> None:
        self.counts[feedback] += 1


def report(name: str, values: Sequence[Any]) -> None:
    print(f"  {name:52}", *(f"{value:8.4g}" if isinstance(value, float) else f"{value!s:>8}" for value in values))


def trichotomy(axes: Axes, quick: bool) -> None:
    """PMB section 5: regret on H3 under the three kinds of feedback"""
    H = catalog.h3()
    seeds = range(2 if quick else 10)
    horizons = [1, 3, 10, 30, 100, 300, 1000, 3000]
    horizons = horizons[: 5 if quick else None]
    known = Solver(H, "LDknown")

    def regret(learner: learners.Learner, opponent: Any, rounds: int) -> float:
        return float(play(learner, opponent, rounds).regret(expected=True))

    def unknown(T: int, seed: int) -> float:
        return regret(FollowTheLeader(H.labels), learners.LinearRegretAdversary(H, seed=seed), T)

    def exp4(T: int, seed: int) -> float:
        return regret(learners.EXP4(known, T, seed=seed), learners.random_stream(H, "LDknown", T, seed=seed), T)

    def majority(T: int, seed: int) -> float:
        return regret(learners.SetWeightedMajority(H, seed=seed), learners.random_stream(H, "LDset", T, seed=seed), T)

    curves: list[tuple[str, Callable[[int, int], float], str, Callable[[int], Any]]] = [
        ("mistake-unknown: follow the leader", unknown, "T/9, forced on any learner", bounds.linear_regret),
        ("mistake-known: EXP4", exp4, "upper bound, Theorem 5.2", lambda T: bounds.exp4_regret(1, T, 3)),
        ("set-valued: Algorithm 4", majority, "log₂ 3, Theorem 5.1", lambda T: bounds.constant_regret(H)),
    ]
    solved = {"LDunknown": range(1, 11), "LDknown": range(1, 6), "LDset": [1, 2, 3, 5, 10, 30, 100, 300]}
    for (name, run, source, bound), (model, rounds), size in zip(curves, solved.items(), (7, 11, 6), strict=True):
        means = [fmean(run(T, seed) for seed in seeds) for T in horizons]
        limits = [float(bound(T)) for T in horizons]
        slope = np.polyfit(np.log(horizons[3:]), np.log(means[3:]), 1)[0]
        name = f"{name} (slope {abs(slope):.2f})"
        rounds = rounds[: 3 if quick else None]
        values = [float(minimax_regret(H, model, horizon=T).value) for T in rounds]
        report("T", horizons)
        report(name, means)
        report(f"  {source}", limits)
        report("  T", rounds)
        report("  minimax regret", values)
        (line,) = axes.loglog(horizons, means, ".-", label=name, linewidth=1)
        axes.loglog(horizons, limits, color=line.get_color(), label=source, **BOUND)
        style = {"color": line.get_color(), "markersize": size, "fillstyle": "none", "linewidth": 2}
        axes.loglog(rounds, values, "s-", label=f"exact minimax regret, {model}", **style)
    axes.set(xlabel="rounds T", ylabel=f"expected regret (learners: mean of {len(seeds)} runs)")


def gap(axes: Axes, quick: bool) -> None:
    """RST Theorem 2: n constants, and one wrong label revealed"""
    sizes = range(2, 6 if quick else 13)
    deterministic, randomised = [], []
    for n in sizes:
        H = catalog.co_singleton_constants(n)
        deterministic.append(play(learners.SOA(H, "SLdim"), learners.TreeAdversary(H, "SLdim")).mistakes)
        game = play(learners.UniformLearner(H.labels, seed=0), learners.MeasureAdversary(H, Fraction(1, n)))
        randomised.append(game.expected_mistakes)
    report("n", sizes)
    report("mistakes of the SOA", deterministic)
    report("expected mistakes of the uniform learner", randomised)
    axes.plot(sizes, deterministic, "o-", label="SOA against the tree adversary")
    axes.plot(sizes, randomised, "o-", label="uniform learner against the measure adversary")
    axes.axhline(1, color="C1", label="upper bound, Theorem 2", **BOUND)
    axes.set(xlabel="labels n", ylabel="expected mistakes in n − 1 rounds", ylim=0)


def eight_labels(axes: Axes, quick: bool) -> None:
    """RST Theorem 6: the 8-label example meets the lower bound"""
    H = catalog.eight_labels()
    horizons = range(1, 4 if quick else 7)
    worst = []
    for T in horizons:
        streams = product([("x", shown) for shown in H.family or ()], repeat=T)
        games = (play(learners.LastSetLearner([5, 6, 7, 8], seed=0), stream, H=H) for stream in streams)
        regrets = sorted({game.regret(expected=True) for game in games})
        worst.append(regrets[-1])
        axes.plot([T] * len(regrets), regrets, ".", color="0.6", label="the regret on some stream" if T == 1 else "")
    sup = msdim_profile(H).sup
    report("SLdim, Helly number, sup γ·MSdim", [Solver(H, "SLdim").dimension().value, helly_number(H), sup])
    report("T", horizons)
    report("worst expected regret over all streams", worst)
    axes.plot(horizons, worst, "o", label="the worst of all streams")
    axes.axhline(float(sup), color="C0", label=f"sup γ·MSdim = {sup}, forced on any learner", **BOUND)
    axes.set(xlabel="rounds T", ylabel="expected regret", xticks=list(horizons))


def profiles(axes: Axes, quick: bool) -> None:
    """RST Definition 7: MSdim at every scale"""
    classes: dict[str, HypothesisClass] = {
        "6 constants, co-singletons": catalog.co_singleton_constants(6),
        "Hamming, 4 bits, q = 3": catalog.hamming_constants(4, 3),
        "ranking, 4 items": catalog.ranking_constants(4),
        "the 8-label example": catalog.eight_labels(),
    }
    for i, (name, H) in enumerate(classes.items()):
        profile = msdim_profile(H)
        print(f"  {name:30}{profile}, sup γ·MSdim = {profile.sup}")
        ends = [float(end) for end, _ in profile.steps]
        heights = [d + 0.06 * (1.5 - i) for _, d in profile.steps]  # nudged, so that equal values stay visible
        axes.hlines(heights, [0, *ends[:-1]], ends, color=f"C{i}", label=name)
        axes.plot(ends, heights, "o", color=f"C{i}", markersize=4)
    axes.set(xlabel="scale γ (a step includes its right end)", ylabel="MSdim")


def batch(axes: Axes, quick: bool) -> None:
    """PMB Corollary 6.3: learning from demonstrations"""
    H = catalog.random_multilabel(64, 10, 4, 2, seed=0)
    delta = 0.05
    sizes = [10, 30] if quick else [3, 10, 30, 100, 300, 1000, 3000]
    seeds = range(3 if quick else 40)
    solver = Solver(H, "LDunknown")
    d = solver.dimension().lower

    def error(m: int, seed: int) -> float:
        target = H.names[seed]
        sample = [(x, y) for x, _, y in learners.random_stream(H, "LDunknown", m, target=target, seed=seed)]
        predictor = learners.online_to_batch(learners.SOA(solver), sample)
        return float(predictor.error((x, H.allowed(target, x)) for x in H.instances))

    errors = [[error(m, seed) for seed in seeds] for m in sizes]
    report("m", sizes)
    for name, values, style in (
        (f"worst of {len(seeds)} runs", list(map(max, errors)), {"color": "C1", "marker": "o"}),
        (f"Lemma 6.1, δ = {delta}", [bounds.batch_error(d, m, delta) for m in sizes], {"color": "C1", **BOUND}),
        (f"mean of {len(seeds)} runs", list(map(fmean, errors)), {"color": "C0", "marker": "o"}),
        (f"d/m in expectation, LDunknown = {d}", [d / m for m in sizes], {"color": "C0", **BOUND}),
    ):
        report(name, values)
        axes.loglog(sizes, values, label=name, **style)
    axes.set(xlabel=f"demonstrations m, for a random class of {len(H)} hypotheses", ylabel="error")


FIGURES = {figure.__name__: figure for figure in (trichotomy, gap, eight_labels, profiles, batch)}


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, help="the folder of the pictures (default: docs/images)")
    parser.add_argument("--quick", action="store_true", help="fewer and shorter runs")
    parser.add_argument("--only", action="append", choices=FIGURES)
    args = parser.parse_args(argv)
    if args.quick and args.out is None:
        parser.error("--quick needs --out, so that it does not replace the pictures of the docs")
    try:
        from matplotlib.figure import Figure
    except ImportError:
        sys.exit('the pictures need Matplotlib: run pip install ".[plot]" in a clone')
    folder = args.out or Path(__file__).parent.parent / "docs" / "images"
    folder.mkdir(parents=True, exist_ok=True)
    for name in args.only or FIGURES:
        print(FIGURES[name].__doc__)
        figure = Figure(figsize=(9, 6.5 if name == "trichotomy" else 5.5), layout="constrained")
        axes = figure.subplots()
        FIGURES[name](axes, args.quick)
        axes.set_title(str(FIGURES[name].__doc__))
        axes.grid(alpha=0.25)
        figure.legend(
            loc="outside lower center",
            ncols=min(3, (len(axes.get_legend_handles_labels()[1]) + 1) // 2),
            frameon=False,
            fontsize="small",
        )
        with replacing(folder / f"{name}.png") as path:
            figure.savefig(path, dpi=100)


if __name__ == "__main__":
    main()
