import Checker.Setting
import Checker.Tree
/-! Trees that pass the check prove a lower bound of the specification. -/

variable {n width : Nat} {Prediction Feedback : Type} (G : Game (Fin n) (Fin width) Prediction Feedback)
  (setting : Setting G.round) (trees : Trees)

/-- Checks all but the trees themselves: their menus, and that the root's state is within the start. -/
def Trees.fits (goal : Nat) : Bool :=
  let root := trees.win trees.last
  trees.menus.all setting.allowsMenu &&
  allBelow (fun x => (trees.menuAt x).blt trees.menus.length && (trees.menu x).rules.beq (setting.rulesAt x) &&
    setting.table.hasOnly x (trees.menu x).cells) width &&
  roundsLe root.rounds G.horizon && isSubset root.asked (below width) &&
  root.state.all fun (s, set) =>
    allBelow (fun h => !has set h || if small : h < n then s.le (G.standing goal ⟨h, small⟩) else true) n

variable {G setting trees}

/-- A learner who can be beaten by no short stream shows that the position is safe. -/
theorem Trees.safe_of_learner {goal} (fits : trees.fits G setting goal) (A : Learner _ _ _) (k past) (L : Position n)
    (unbeaten : ∀ h s, (h, s) ∈ L → ∀ stream cost, G.total A h past stream = some cost → stream.length ≤ k →
      cost.lies ≤ s.lies → cost.loss < s.need ∧ cost.spent < s.room) :
    (setting.table.arena trees.menu).Safe (· < width) k L := by
  simp only [Trees.fits, Bool.and_eq_true, allBelow_iff, List.all_eq_true, Nat.blt_eq, beq_eq_decide,
    decide_eq_true_eq] at fits
  obtain ⟨⟨⟨⟨menus, instances⟩, _⟩, _⟩, _⟩ := fits
  induction k using Nat.strongRecOn generalizing past L with
  | _ k ih =>
  have isOpen : L.Open := fun h s mem => by
    have := unbeaten h s mem [] {} rfl (by simp) (by simp)
    rw [Standing.isWon_iff]; omega
  cases k with
  | zero => exact isOpen
  | succ k =>
    refine ⟨isOpen, fun x asked => ?_⟩
    have ⟨⟨listed, rules⟩, cells⟩ := instances x asked
    have ⟨i, small, replies⟩ := Setting.allowsMenu_sound (x := ⟨x, asked⟩) (m := trees.menu x)
      (menus _ (by simp [menu, listed])) rules cells (A past ⟨x, asked⟩)
    refine ⟨i, small, fun r listed answers => ?_⟩
    have ⟨f, gives⟩ := replies r listed answers
    refine ih k (by omega) ((⟨x, asked⟩, f) :: past) _ fun h t mem stream later total short few => ?_
    have ⟨s, now, alive, found, paid⟩ := (Arena.mem_after (A := setting.table.arena trees.menu)).1 mem
    have ⟨_, same⟩ := Standing.pay_iff.1 paid
    have := unbeaten h s alive _ _ (Game.total_cons.2 ⟨now, gives h now found, later, total, rfl⟩)
      (by simpa using short)
    simp only [same] at this few ⊢; omega

theorem Trees.atLeast_towards {goal d endless} (fits : trees.fits G setting goal)
    (valid : ∀ i < trees.last + 1, trees.isValid setting.table (Option.isSome endless) i)
    (meant : endless = some d ∨ endless = none ∧ goal = d) : G.AtLeast d := by
  intro A
  have safe := @safe_of_learner _ _ _ _ _ _ _ _ fits A
  simp only [Trees.fits, Bool.and_eq_true, allBelow_iff, List.all_eq_true] at fits
  obtain ⟨⟨⟨⟨_, instances⟩, rounds⟩, asked⟩, start⟩ := fits
  apply Classical.byContradiction
  refine fun no => isValid_sound (fun x asked => (instances x asked).2) valid fun k allowed => ?_
  refine (safe k [] _ fun h t mem stream cost total short few => ?_).shorter (Nat.le_refl _)
    fun x bit => by simpa using isSubset_iff.1 asked x bit
  obtain ⟨s, alive, rfl⟩ := Position.mem_towards.1 mem
  have ⟨set, group, bit⟩ := State.mem_position.1 alive
  have start := start _ group h h.2
  simp [bit, Standing.le_iff, Game.standing] at start
  have plays : G.CanCost A h cost := ⟨stream, total, Nat.le_trans few start.2.1, fun most is =>
    Nat.le_trans short (allowed.of_le rounds most is)⟩
  have := fun lost => no ⟨h, cost, plays, lost⟩
  obtain rfl | ⟨rfl, rfl⟩ := meant <;> simp only [Standing.towards, Option.getD, imp_false] at this ⊢ <;> omega

theorem Trees.atLeast {d} (fits : trees.fits G setting d)
    (valid : allBelow (trees.isValid setting.table false) (trees.last + 1)) : G.AtLeast d :=
  atLeast_towards (endless := none) fits (allBelow_iff.1 valid) (.inr ⟨rfl, rfl⟩)

theorem Trees.isInfinite (fits : trees.fits G setting 0)
    (valid : allBelow (trees.isValid setting.table true) (trees.last + 1)) : G.IsInfinite := fun d =>
  atLeast_towards (endless := some d) fits (allBelow_iff.1 valid) (.inl rfl)
