import Checker.Scale
/-! Keeping a scale light where there is no trap: each mistake takes a life, and so some weight (U15). -/

namespace Menu

/-- Guesses a prediction for these cells: one that is safe, or else the first whose every mistake takes a life. -/
def escape (m : Menu) (cells : Nat) : Nat :=
  (m.sparing (fun r => r.hurt.lor r.spending) cells).getD <|
    firstMissing (m.risky fun r => meets cells r.spending || meets cells r.hurt && isSubset cells r.honest)

/-- A prediction for some cells serves any fewer too, unless they all survive one of its mistakes. -/
def hasNoTrapIn (m : Menu) : (fuel cells : Nat) → Bool
  | 0, _ => false
  | fuel + 1, cells =>
    let p := m.escape cells
    p < m.count && m.replies.all fun r => !r.answers p ||
      !meets cells r.spending &&
        (!meets cells r.hurt || !isSubset cells r.honest && m.hasNoTrapIn fuel (cells.land r.honest))

def hasNoTrap (m : Menu) : Bool := m.hasNoTrapIn (m.cells.length + 1) (unionOf single m.cells)

theorem hasNoTrapIn_sound {m : Menu} {fuel cells} {items : List Item} (ok : m.hasNoTrapIn fuel cells)
    (within : ∀ a ∈ items, cells.testBit a.cell) : ∃ p < m.count, ∀ r ∈ m.replies, r.answers p →
      (∀ a ∈ items, ¬ r.spending.testBit a.cell) ∧
        ((∃ a ∈ items, ¬ r.honest.testBit a.cell) ∨ ∀ a ∈ items, ¬ r.hurt.testBit a.cell) := by
  induction fuel generalizing cells with
  | zero => simp [hasNoTrapIn] at ok
  | succ fuel ih =>
    simp only [hasNoTrapIn, Bool.and_eq_true, Bool.or_eq_true, List.all_eq_true, decide_eq_true_eq,
      Bool.not_eq_true', ← Bool.not_eq_true, meets_iff] at ok
    by_cases fewer : ∃ r ∈ m.replies, m.hasNoTrapIn fuel (cells.land r.honest) ∧ ∀ a ∈ items, r.honest.testBit a.cell
    · have ⟨r, _, ok, honest⟩ := fewer
      exact ih ok fun a among => by simp [within a among, honest a among]
    · exact ⟨_, ok.1, fun r listed answers => by have := ok.2 r listed; grind⟩

end Menu

def Scale.fitsLives (scale : Scale) (scales : List Scale) (m : Menu) : Bool :=
  m.replies.all fun r =>
    let next := scale.after scales r
    scale.capacity.ble (next.capacity + 1) && scale.weights.all fun w =>
      next.highest r (·.spent.beq 0) w.standing ≤ w.weight ∧
        next.highest r (fun cost => cost.spent.beq 0 && !cost.lies.beq 0) w.standing < w.weight

theorem Scale.kept_by_lives {scale : Scale} {scales m} (mem : scale ∈ scales) (fits : scale.fitsLives scales m)
    (noTrap : m.hasNoTrap) : scale.IsKept scales m := by
  intro items load
  have ⟨p, small, escapes⟩ := Menu.hasNoTrapIn_sound (items := items) noTrap fun a among =>
    testBit_unionOf.2 ⟨_, load.cells a among, by simp⟩
  refine ⟨p, small, fun r listed answers => ?_⟩
  have ⟨thrifty, takes⟩ := escapes r listed answers
  have free : ∀ a ∈ items, ∀ cost, r.cost a.cell = some cost → cost.spent = 0 := fun a among cost found => by
    simpa using mt (Reply.mem_cellsWith found) (thrifty a among)
  simp only [fitsLives, List.all_eq_true, Bool.and_eq_true, decide_eq_true_eq, ble_eq_decide] at fits
  have ⟨roomy, fits⟩ := fits r listed
  by_cases lying : ∃ a ∈ items, ∀ cost, r.cost a.cell = some cost → cost.lies ≠ 0
  · have ⟨a, among, lying⟩ := lying
    have := sumOf_gap (f := (scale.after scales r).weighAfter r) (g := (·.weight)) (gap := 1) among
      (Nat.lt_of_le_of_lt (weighAfter_le fun cost found => by simp [free a among cost found, lying cost found])
        (fits _ (load.listed a among)).2)
      fun b among => Nat.le_trans (weighAfter_le fun cost found => by simp [free b among cost found])
        (fits _ (load.listed b among)).1
    exact .inr ⟨_, after_mem (r := r) mem, by have := load.light; omega⟩
  have honest : ∀ a ∈ items, ∃ cost, r.cost a.cell = some cost ∧ cost.lies = 0 := by simpa using lying
  refine .inl fun a among cost found charges => ?_
  rcases takes with ⟨b, among, lying⟩ | safe
  · have ⟨_, found, zero⟩ := honest b among
    exact lying (Reply.mem_cellsWith found (by simp [zero]))
  · exact safe a among (Reply.mem_cellsWith found (by have := honest a among; simp_all))
