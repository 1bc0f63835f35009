import Checker.ByDuels
import Checker.ByFactor
import Checker.ByLives
import Checker.ByMajority
/-! The check that the learner can keep every scale light at a menu, in one of four ways. -/

structure Counting where
  scales : List Scale
  factor : Ratio
  /-- The most of one cell's safe predictions that another cell lacks. -/
  lacks : Ratio

def Counting.isKept (counting : Counting) (m : Menu) : Bool :=
  let ⟨scales, factor, lacks⟩ := counting
  -- Each fact about the menu is confirmed once, and only if some scale needs it.
  let isResolving := Thunk.mk fun _ => m.isResolving
  let hasOverlap := Thunk.mk fun _ => m.hasOverlap lacks
  let hasFactor := Thunk.mk fun _ => m.hasFactor factor
  let hasNoTrap := Thunk.mk fun _ => m.hasNoTrap
  0 < m.count && (!isSubset (below m.count) (m.risky fun _ => true) || scales.all fun scale =>
    scale.weights.isEmpty ||
    scale.fitsMajority m lacks && (scale.top.beq 0 || hasOverlap.get) &&
      (scale.weights.all (scale.isTop m) || isResolving.get) ||
    scale.fitsFactor scales m factor && hasFactor.get ||
    scale.fitsLives scales m && hasNoTrap.get ||
    scale.fitsDuels scales m)

theorem Counting.isKept_sound {counting : Counting} {m} (ok : counting.isKept m) {scale : Scale}
    (mem : scale ∈ counting.scales) : scale.IsKept counting.scales m := by
  simp only [isKept, Thunk.get, Bool.and_eq_true, Bool.or_eq_true, decide_eq_true_eq, beq_eq_decide] at ok
  obtain ⟨offers, useless | ok⟩ := ok
  · simp only [Bool.not_eq_true', ← Bool.not_eq_true, isSubset_iff, Menu.testBit_risky, testBit_below] at useless
    have ⟨p, small, never⟩ : ∃ p < m.count, ∀ r ∈ m.replies, ¬ r.answers p := by simpa using useless
    exact fun _ _ => ⟨p, small, fun r listed answers => (never r listed answers).elim⟩
  have ok := List.all_eq_true.1 ok scale mem
  simp only [Bool.and_eq_true, Bool.or_eq_true, decide_eq_true_eq] at ok
  rcases ok with (((empty | majority) | factor) | lives) | duels
  · exact fun items load => ⟨0, offers, fun _ _ _ => .inl fun a among => by
      simpa [List.isEmpty_iff.1 empty] using load.listed a among⟩
  · exact Scale.kept_by_majority mem offers majority.1.1 majority.1.2 majority.2
  · exact Scale.kept_by_factor mem offers factor.1 factor.2
  · exact Scale.kept_by_lives mem lives.1 lives.2
  · exact Scale.kept_by_duels mem duels
