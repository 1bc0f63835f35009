"""How far the papers' learners and bounds are from optimal: python benchmarks/optimal.py [--quick]

A learner's figure is its expected loss on the worst of all streams, found by trying each. The exit status is 1 if a
learner or a bound is on the wrong side of the optimum.
"""

import sys
from fractions import Fraction

from dimsolve import catalog, expected_mistakes, learners, minimax_regret, msdim_profile, solve_dimension
from dimsolve.learners import bounds


def measure_sides(H, T, regret):
    """RST's learner at the scale that is best for it, and the bounds of Theorems 4 and 6."""
    profile = msdim_profile(H)
    scales = [Fraction(0), *(gamma + Fraction(1, 1000) for gamma in profile.breakpoints)]
    if regret:
        players = {"`MeasureExperts`": [learners.MeasureExperts(H, T, gamma, seed=0) for gamma in scales]}
    else:
        players = {
            "`SOA`": [learners.SOA(H, "SLdim")],
            "`RandomizedSOA`": [learners.RandomizedSOA(H, gamma, seed=0) for gamma in scales],
        }
    theorem, upper = ("Theorem 6", bounds.measure_regret) if regret else ("Theorem 4", bounds.measure_mistakes)
    return players, {theorem: bounds.measure_lower(profile, T)}, {theorem: upper(profile, T)}


def rows(T):
    """(example, class, model, rounds, regret, learners, lower bounds, upper bounds)"""
    H = catalog.h3()
    d = solve_dimension(H, "LDunknown").value
    players = {"Algorithm 1": [learners.SOA(H, "LDunknown")], "`WeightedMajority`": [learners.WeightedMajority(H)]}
    yield "H3", H, "LDunknown", T, False, players, {}, {"Theorem 4.1": d, "Corollary 4.2": bounds.majority_mistakes(H)}
    players = {"Algorithm 4": [learners.SetWeightedMajority(H)], "`SetExperts`": [learners.SetExperts(H, T + 1)]}
    upper = {"Theorem 5.4": bounds.constant_regret(H), "Theorem 5.5": bounds.set_regret(d, T + 1)}
    yield "H3", H, "LDset", T + 1, True, players, {}, upper
    upper = {"Theorem 5.2": bounds.exp4_regret(d, T, 3)}
    yield "H3", H, "LDknown", T, True, {"`EXP4`": [learners.EXP4(H, T)]}, {}, upper
    players = {"`UniformLearner`": [learners.UniformLearner(H.labels)]}
    yield "H3", H, "LDunknown", T, True, players, {"Theorem 5.1": bounds.linear_regret(T)}, {}
    H = catalog.constants(2)
    players = {"Algorithm 4": [learners.SetWeightedMajority(H)], "`SetExperts`": [learners.SetExperts(H, 2 * T)]}
    yield "two constants", H, "LDset", 2 * T, True, players, {}, {"Theorem 5.5": bounds.set_regret(1, 2 * T)}
    H = catalog.co_singleton_constants(5)
    players, lower, upper = measure_sides(H, T, False)
    players["`UniformLearner`"] = [learners.UniformLearner(H.labels)]
    yield "5 co-singletons", H, "SLdim", T, False, players, lower, upper
    H = catalog.eight_labels()
    players, lower, upper = measure_sides(H, T, True)
    players["`LastSetLearner`"] = [learners.LastSetLearner([5, 6, 7, 8])]
    yield "8 labels", H, "SLdim", T, True, players, lower, upper
    for name, H in (
        ("ranking, K = 3", catalog.ranking_constants(3)),
        ("Hamming, K = 3, q = 2", catalog.hamming_constants(3, 2)),
    ):
        for regret in False, True:
            yield name, H, "SLdim", T, regret, *measure_sides(H, T, regret)


def main(argv):
    print("| Example | Game | T | Optimal | Learners | Lower bound | Upper bounds |\n|---|---|---|---|---|---|---|")
    is_sound = True
    for name, H, model, T, regret, players, lower, upper in rows(2 if "--quick" in argv else 4):
        best = (minimax_regret if regret else expected_mistakes)(H, model, horizon=T).value
        worst = {
            title: min(float(learners.worst_case(one, H, model, horizon=T, regret=regret).value) for one in some)
            for title, some in players.items()
        }
        is_sound &= max(lower.values(), default=0) <= best <= min([*worst.values(), *upper.values()]) + 1e-9
        sides = (
            "; ".join(f"{k}: {float(v):.3g} ({float(v / best):.1f}×)" for k, v in side.items())
            for side in (worst, lower, upper)
        )
        print(
            f"| {name} | {model} {'regret' if regret else 'mistakes'} | {T} | {best} | {' | '.join(sides)} |",
            flush=True,
        )
    return int(not is_sound)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
