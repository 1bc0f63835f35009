"""The papers' bounds as numbers. `d` is the dimension of the model, and logarithms are natural unless marked.

PMB is Pour, Mansouri and Ben-David (arXiv 2602.09402); RST is Raman, Subedi and Tewari (arXiv 2306.06247).
"""

import math
from fractions import Fraction
from numbers import Real
from typing import Any

from dimsolve.classes.hypothesis_class import as_class
from dimsolve.learners.majority import overlap_violation
from dimsolve.quantities.msdim_profile import Profile
from dimsolve.support.errors import InputError, whole_number

__all__ = [
    "agnostic_sample_size",
    "batch_error",
    "constant_regret",
    "exp4_regret",
    "expected_sample_size",
    "expert_count",
    "linear_regret",
    "majority_mistakes",
    "measure_lower",
    "measure_mistakes",
    "measure_regret",
    "sample_size",
    "set_regret",
    "soa_mistakes",
]


def _probability(value: Any, name: str) -> Fraction:
    """Return a probability as it was written, so that 3/0.1 is 30."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) <= 1:
        raise InputError(f"{name} must be a number above 0 and at most 1, not {value!r}")
    return Fraction(str(value))


def _count(value: Any, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise InputError(f"{name} must be a number of at least 0, not {value!r}")
    return float(value)


def soa_mistakes(d: int, rounds: int) -> int:
    """Return min(d, T), the most mistakes that the SOA makes (PMB Theorem 4.1, RST Theorem 3).

    It can also be forced, except in LDunknown with few rounds, where `solve_dimension(..., horizon=T)` has the value.
    """
    return min(whole_number(d, "d"), whole_number(rounds, "rounds"))


def majority_mistakes(H: Any) -> float:
    """Return log2 |H|, which bounds the mistakes of `WeightedMajority` and PMB's three dimensions (Corollary 4.2)."""
    return math.log2(len(as_class(H)))


def linear_regret(rounds: int) -> Fraction:
    """Return T/9, the regret that every learner has on H3 under mistake-unknown feedback (PMB Theorem 5.1)."""
    return Fraction(whole_number(rounds, "rounds"), 9)


def constant_regret(H: Any) -> float:
    """Return log2 |H|, the regret of `SetWeightedMajority`. Refuse a class that fails PMB Theorem 5.4's condition."""
    cls = as_class(H)
    if violation := overlap_violation(cls):
        h, g, x = violation
        raise InputError(
            f"the condition of Theorem 5.4 fails: at instance {x!r}, the labels that hypothesis {g!r} adds to those of "
            f"{h!r} are more than half as many"
        )
    return math.log2(len(cls))


def expert_count(d: int, rounds: int) -> int:
    """Return N, the number of subsets of at most d rounds.

    >>> expert_count(3, 1000)
    166667501
    """
    return sum(math.comb(rounds, size) for size in range(soa_mistakes(d, rounds) + 1))


def exp4_regret(d: int, rounds: int, labels: int) -> float:
    """Return d + 2√((e − 1)·K·T·ln(N + 1)) for K labels: the regret of `EXP4` (PMB Theorem 5.2).

    >>> round(exp4_regret(1, 1000, 3), 3)
    378.458
    """
    spread = (math.e - 1) * whole_number(labels, "labels", 1) * math.log(expert_count(d, rounds) + 1)
    return d + 2 * math.sqrt(spread * rounds)


def set_regret(d: int, rounds: int) -> float:
    """Return d + √(2·T·ln N), the regret of `SetExperts` (PMB Theorem 5.5)."""
    return math.sqrt(2 * math.log(expert_count(d, rounds)) * rounds) + d


def _left_ends(profile: Profile) -> list[tuple[Fraction, int]]:
    """Return each step's left end and dimension. A bound that grows with γ is least there."""
    return list(zip((Fraction(0), *profile.breakpoints), (d for _, d in profile.steps), strict=True))


def measure_mistakes(profile: Profile, rounds: int) -> Fraction:
    """Return inf over γ of MSdim_γ + γT, the expected mistakes of the best `RandomizedSOA` (RST Theorem 4)."""
    return min(d + gamma * whole_number(rounds, "rounds") for gamma, d in _left_ends(profile))


def measure_regret(profile: Profile, rounds: int) -> float:
    """Return inf over γ of MSdim_γ + γT + √(2·T·ln N), the regret of the best `MeasureExperts` (RST Theorem 6)."""
    return min(set_regret(d, rounds) + float(gamma * rounds) for gamma, d in _left_ends(profile))


def measure_lower(profile: Profile, rounds: int) -> Fraction:
    """Return sup over γ of γ·min(MSdim_γ, T), the expected mistakes forced on any learner (RST Theorems 4 and 6)."""
    return max(gamma * soa_mistakes(d, rounds) for gamma, d in profile.steps)


def _batch_numerator(mistakes: float, octave: int, delta: float) -> float:
    return 1 + 2 * _count(mistakes, "mistakes") + 12 * math.log(2 * octave / _probability(delta, "delta"))


def batch_error(mistakes: float, examples: int, delta: float) -> float:
    """Return the error of `online_to_batch` on m examples, with probability 1 − δ (PMB Lemma 6.1).

    It is (1 + 2·mistakes + 12·ln(2⌈log2 m⌉/δ))/m.

    >>> round(batch_error(10, 1000, 0.05), 6)
    0.092898
    """
    m = whole_number(examples, "examples", 1)
    return _batch_numerator(mistakes, max(1, (m - 1).bit_length()), delta) / m


def sample_size(d: float, epsilon: float, delta: float) -> int:
    """Return the m from which on `batch_error(d, m, δ)` stays below ε (PMB Corollaries 6.3 and 6.5)."""
    accuracy = _probability(epsilon, "epsilon")
    # The bound jumps up after each power of two, so look for the last m that fails in each octave.
    last_failing = 1
    octave = 1
    while True:
        fails_up_to = math.floor(Fraction(_batch_numerator(d, octave, delta)) / accuracy)
        if fails_up_to <= 2 ** (octave - 1):
            return last_failing + 1
        last_failing = min(fails_up_to, 2**octave)
        octave += 1


def expected_sample_size(d: float, epsilon: float) -> int:
    """Return ⌈d/ε⌉, the examples that bring the expected error of d/m down to ε (the proof of PMB Lemma 6.1)."""
    return max(1, math.ceil(Fraction(_count(d, "d")) / _probability(epsilon, "epsilon")))


def agnostic_sample_size(H: Any, epsilon: float, delta: float) -> int:
    """Return ⌈ln(|H|/δ)/ε⌉, the examples that bring a batch `SetWeightedMajority` within ε of the best hypothesis.

    This is PMB Corollary 6.7. A class that fails the condition of Theorem 5.4 is refused.
    """
    # With its factor 2, the paper's Lemma 6.1 gives only twice the best error. So here is a proof.
    #
    # Fix a round with correct set S, and let q be the share of Algorithm 4's weight on the hypotheses with h(x) = S.
    # Suppose q > 0, so that S is a cell of the class. For another hypothesis, let a be the number of its labels outside
    # S and c the number inside. Theorem 5.4's condition says 2a ≤ |S| and, with the roles swapped, 2(|S| − c) ≤ a + c;
    # hence a ≤ c. So 2a ≤ q|S| + (1 − q)(a + c), and summing over the weights shows that the learner's chance of a
    # mistake ℓ is at most (1 − q)/2. For q = 0 only ℓ ≤ 1 is needed.
    #
    # Let h* have the least error on the distribution, let L count the rounds lost, and put Φ = Σ_h 2^(L(h*) − L(h)).
    # Then Φ starts at |H| and is never below 1. A round multiplies it by (1 + q)/2 ≤ 1 − ℓ if h* is right, and by 1 + q
    # ≤ 2 − ℓ if not. In expectation the factor is therefore at most 1 − r ≤ e^(−r), where r is the current predictor's
    # error less that of h*. So Φ·exp(Σ r) is a supermartingale, and Markov's inequality gives Σ r < ln(|H|/δ) with
    # probability 1 − δ. The mixture's excess error is Σ r / m.
    logarithm = constant_regret(H) * math.log(2) - math.log(_probability(delta, "delta"))
    return max(1, math.ceil(logarithm / _probability(epsilon, "epsilon")))
