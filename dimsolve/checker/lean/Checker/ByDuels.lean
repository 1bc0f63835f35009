import Checker.Scale
/-! Keeping a scale light by duels: if a reply to one prediction is too heavy, none to a second one is (U9). -/

/-- The weights of a standing before a round, and after each of two replies. -/
structure Duel where
  (before first second : Nat)

/-- Guesses the shares of the two replies in a mean: the least share of the first that any duel asks for. -/
def leastShares (duels : List Duel) : Nat × Nat :=
  duels.foldl (init := (0, 1)) fun (first, second) duel =>
    let (more, less) := (duel.second - duel.before, duel.before - duel.first)
    if first * less < more * second then (more, less) else (first, second)

def winsDuels (duels : List Duel) : Bool :=
  let shares := leastShares duels
  0 < shares.1 + shares.2 &&
    duels.all fun duel => shares.1 * duel.first + shares.2 * duel.second ≤ (shares.1 + shares.2) * duel.before

namespace Scale

/-- Says whether one of two replies must leave a light position light. -/
def oneIsLight (scale : Scale) (scales : List Scale) (r other : Reply) : Bool :=
  !meets r.honest other.honest &&
  let (first, second) := (scale.after scales r, scale.after scales other)
  scale.capacity.ble first.capacity && scale.capacity.ble second.capacity &&
    winsDuels (scale.weights.flatMap fun w =>
      [⟨w.weight, first.ifHonest r w.standing, second.ifLying other w.standing⟩,
        ⟨w.weight, first.ifLying r w.standing, second.ifHonest other w.standing⟩])

def fitsDuels (scale : Scale) (scales : List Scale) (m : Menu) : Bool :=
  let predictions := List.range m.count
  predictions.any fun p => m.replies.all fun r => !r.answers p ||
    predictions.any fun q => m.replies.all fun other => !other.answers q || scale.oneIsLight scales r other

variable {scale : Scale} {scales : List Scale} {m : Menu}

theorem oneIsLight_sound {items r other} (mem : scale ∈ scales) (load : scale.Load m items)
    (ok : scale.oneIsLight scales r other) : StaysLight scales items r ∨ StaysLight scales items other := by
  simp only [oneIsLight, winsDuels, Bool.and_eq_true, ble_eq_decide, decide_eq_true_eq, List.all_eq_true] at ok
  have listed := @after_mem _ _ r mem
  have listed' := @after_mem _ _ other mem
  generalize scale.after scales r = first at ok listed
  generalize scale.after scales other = second at ok listed'
  generalize leastShares _ = shares at ok
  obtain ⟨apart, ⟨roomy, roomy'⟩, positive, duels⟩ := ok
  have mean := sumOf_le (L := items) (g := fun a => (shares.1 + shares.2) * a.weight)
    (f := fun a => shares.1 * first.weighAfter r a + shares.2 * second.weighAfter other a) fun a among => by
      have duel {one two} (is) := duels ⟨a.weight, one, two⟩ (List.mem_flatMap.2 ⟨_, load.listed a among, is⟩)
      by_cases honest : r.honest.testBit a.cell
      · have lying : ¬ other.honest.testBit a.cell := fun too => by simp [meets_iff.2 ⟨_, honest, too⟩] at apart
        exact Nat.le_trans (Nat.add_le_add (Nat.mul_le_mul_left _ (first.le_ifHonest r a))
          (Nat.mul_le_mul_left _ (second.le_ifLying lying))) (duel (.head _))
      · exact Nat.le_trans (Nat.add_le_add (Nat.mul_le_mul_left _ (first.le_ifLying honest))
          (Nat.mul_le_mul_left _ (second.le_ifHonest other a))) (duel (.tail _ (.head _)))
  simp only [sumOf_add, sumOf_mul] at mean
  have light := Nat.mul_lt_mul_of_pos_left load.light positive
  by_cases one : sumOf (first.weighAfter r) items < first.capacity
  · exact .inl (.inr ⟨_, listed, one⟩)
  refine .inr (.inr ⟨_, listed', Nat.lt_of_not_le fun heavy => ?_⟩)
  have := Nat.mul_le_mul_left shares.1 (Nat.le_trans roomy (Nat.le_of_not_lt one))
  have := Nat.mul_le_mul_left shares.2 (Nat.le_trans roomy' heavy)
  rw [Nat.add_mul _ _ scale.capacity] at light; omega

theorem kept_by_duels (mem : scale ∈ scales) (fits : scale.fitsDuels scales m) : scale.IsKept scales m := by
  intro items load
  simp only [fitsDuels, List.any_eq_true, List.all_eq_true, Bool.or_eq_true, List.mem_range] at fits
  have ⟨p, small, duels⟩ := fits
  by_cases heavy : ∃ r ∈ m.replies, r.answers p ∧ ¬ StaysLight scales items r
  case neg => exact ⟨p, small, by grind⟩
  have ⟨r, listed, answers, heavy⟩ := heavy
  have ⟨q, small, duels⟩ := (duels r listed).resolve_left (by simp [answers])
  exact ⟨q, small, fun other listed answers =>
    (oneIsLight_sound mem load ((duels other listed).resolve_left (by simp [answers]))).resolve_left heavy⟩

end Scale
