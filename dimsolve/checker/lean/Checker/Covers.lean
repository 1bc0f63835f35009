import Checker.Menu
/-! U12: two ways to confirm that the learner can cut any mass on the cells by a factor. -/

structure Ratio where
  (num den : Nat)

/-- The mass of those items whose cells are in a set. -/
def massOf {α : Type} (cell mass : α → Nat) (L : List α) (cells : Nat) : Nat :=
  sumOf (fun a => if cells.testBit (cell a) then mass a else 0) L

/-- Says whether any `k` more replies that the adversary picks can be made to keep cells that none before kept. -/
def Menu.isApart (m : Menu) : (k taken : Nat) → Bool
  | 0, _ => true
  | k + 1, taken =>
    match m.sparing Reply.honest taken with
    | none => false
    | some p => k.beq 0 || m.replies.all fun r => !r.answers p || r.honest.beq 0 || m.isApart k (taken.lor r.honest)

/-- Says whether no cover without a set to spare has more than `most` sets.

The sets that are chosen leave `left` uncovered, and each has predictions of its own in `owns`. -/
def hasSmallCovers (most : Nat) : (fuel : Nat) → (left owns usable : List Nat) → Bool
  | 0, _, _, _ => false
  | fuel + 1, left, owns, usable =>
    (owns.length.add left.length).ble most || (owns.length.add usable.length).ble most ||
    match left with
    | [] => false
    | p :: _ =>
      match usable.find? (has · p) with
      | none => true
      | some set =>
        let others := usable.filter (!·.beq set)
        let rest := left.filter (!has set ·)
        let kept := unionOf (fun q => bif has set q then single q else 0) left :: owns.map (minus · set)
        let wanted := unionOf single rest
        let following := others.filter fun other => meets other wanted && kept.all (!isSubset · other)
        hasSmallCovers most fuel rest kept following && hasSmallCovers most fuel left owns others

def Menu.hasFactor (m : Menu) (g : Ratio) : Bool :=
  m.isApart ((g.num + g.den - 1) / g.den) 0 ||
  (m.cells.all fun c => (m.sparing Reply.honest (single c)).isSome) &&
    hasSmallCovers (g.num / (g.num - g.den)) (m.replies.length + 1) (List.range m.count) []
      ((m.replies.filter (!·.honest.beq 0)).map (·.wrong))

/-- The sets cover `left`, and each has a member there that no other has. -/
structure IsTightCover (sets left : List Nat) : Prop where
  distinct : sets.Nodup
  covers : ∀ p ∈ left, ∃ set ∈ sets, set.testBit p
  tight : ∀ set ∈ sets, ∃ p ∈ left, set.testBit p ∧ ∀ other ∈ sets, other.testBit p → other = set

namespace IsTightCover
variable {sets left : List Nat}

theorem exists_within (covers : ∀ p ∈ left, ∃ set ∈ sets, set.testBit p) : ∃ few ⊆ sets, IsTightCover few left := by
  induction size : sets.length using Nat.strongRecOn generalizing sets with
  | _ n ih =>
    by_cases spare : ∃ set ∈ sets, ∀ p ∈ left, ∃ other ∈ sets.erase set, other.testBit p
    · have ⟨set, mem, still⟩ := spare
      have := List.length_pos_of_mem mem
      have ⟨few, sub, cover⟩ := ih _ (by rw [List.length_erase_of_mem mem]; omega) still rfl
      exact ⟨few, sub.trans List.erase_subset, cover⟩
    have needed : ∀ set ∈ sets, ∃ p ∈ left, ∀ other ∈ sets.erase set, ¬ other.testBit p := by
      simpa using spare
    have own : ∀ set ∈ sets, ∃ p ∈ left, set.testBit p ∧ ∀ other ∈ sets.erase set, ¬ other.testBit p := by
      intro set mem
      have ⟨p, among, alone⟩ := needed set mem
      have ⟨other, mem', bit⟩ := covers p among
      have : other = set := Classical.byContradiction fun ne => alone other ((List.mem_erase_of_ne ne).2 mem') bit
      exact ⟨p, among, this ▸ bit, alone⟩
    refine ⟨sets, fun _ => id, List.nodup_iff_count.2 fun set => ?_, covers, fun set mem => ?_⟩
    · by_cases mem : set ∈ sets
      · have ⟨p, _, bit, alone⟩ := own set mem
        have := List.count_eq_zero.2 fun twice => alone set twice bit
        rw [List.count_erase_self] at this; omega
      · simp [List.count_eq_zero.2 mem]
    · have ⟨p, among, bit, alone⟩ := own set mem
      exact ⟨p, among, bit, fun other mem' bit' => Classical.byContradiction fun ne =>
        alone other ((List.mem_erase_of_ne ne).2 mem') bit'⟩

theorem erase (cover : IsTightCover sets left) {set} (mem : set ∈ sets) :
    IsTightCover (sets.erase set) (left.filter (!set.testBit ·)) := by
  refine ⟨cover.distinct.erase set, fun p among => ?_, fun other among => ?_⟩
  · have := cover.covers p
    simp only [cover.distinct.mem_erase_iff]; grind
  · have ⟨p, _⟩ := cover.tight other (List.mem_of_mem_erase among)
    simp only [cover.distinct.mem_erase_iff] at among ⊢
    exact ⟨p, by grind⟩

theorem length_le (cover : IsTightCover sets left) : sets.length ≤ left.length := by
  induction sets generalizing left with
  | nil => simp
  | cons set sets ih =>
    have fewer := ih (by simpa using cover.erase (set := set) (by simp))
    have ⟨p, among, bit, _⟩ := cover.tight set (by simp)
    have := (List.length_filter_lt_length_iff_exists (p := (!set.testBit ·))).2 ⟨p, among, by simp [bit]⟩
    simp only [List.length_cons]; omega

end IsTightCover

/-- `sets` completes a cover: each chosen set keeps a prediction of its own. -/
theorem hasSmallCovers_sound {most fuel left owns usable sets} (ok : hasSmallCovers most fuel left owns usable)
    (cover : IsTightCover sets left) (sub : sets ⊆ usable)
    (owned : ∀ own ∈ owns, ∃ p, own.testBit p ∧ ∀ set ∈ sets, ¬ set.testBit p) : owns.length + sets.length ≤ most := by
  induction fuel generalizing left owns usable sets with
  | zero => simp [hasSmallCovers] at ok
  | succ fuel ih =>
    have := cover.length_le
    have := length_le_of_distinct cover.distinct sub
    unfold hasSmallCovers at ok
    simp only [Bool.or_eq_true, ble_eq_decide, decide_eq_true_eq, Nat.add_eq] at ok
    rcases ok with (few | few) | ok
    · omega
    · omega
    split at ok
    · contradiction
    rename_i p later
    split at ok
    · have ⟨set, mem, bit⟩ := cover.covers p (by simp)
      have := List.find?_eq_none.1 ‹_› set (sub mem)
      simp [bit] at this
    rename_i set _
    simp only [Bool.and_eq_true, has_eq] at ok
    by_cases mem : set ∈ sets
    case neg => exact ih ok.2 cover (fun other among => List.mem_filter.2 ⟨sub among, by simp; grind⟩) owned
    have rest := cover.erase mem
    have kept : ∀ own ∈ unionOf (fun q => bif set.testBit q then single q else 0) (p :: later) ::
        owns.map (minus · set), ∃ q, own.testBit q ∧ ∀ other ∈ sets.erase set, ¬ other.testBit q := by
      simp only [List.forall_mem_cons, List.forall_mem_map, cover.distinct.mem_erase_iff]
      constructor
      · have ⟨q, among, bit, alone⟩ := cover.tight set mem
        exact ⟨q, testBit_unionOf.2 ⟨q, among, by simp [bit]⟩, by grind⟩
      · intro own among
        have ⟨q, bit, alone⟩ := owned own among
        exact ⟨q, by simp [bit, alone set mem], by grind⟩
    have shorter := ih ok.1 rest (fun other among => ?_) kept
    · have := List.length_pos_of_mem mem
      simp only [List.length_cons, List.length_map, List.length_erase_of_mem mem] at shorter; omega
    have ⟨ne, among'⟩ := cover.distinct.mem_erase_iff.1 among
    have ⟨q, wanted, bit, _⟩ := rest.tight other among
    simp only [List.mem_filter, Bool.and_eq_true, List.all_eq_true]
    refine ⟨⟨sub among', by simp [ne]⟩, meets_iff.2 ⟨q, bit, testBit_unionOf.2 ⟨q, wanted, by simp⟩⟩, fun own is => ?_⟩
    have ⟨q, bit, alone⟩ := kept own is
    simpa only [Bool.not_eq_true', ← Bool.not_eq_true] using
      fun within => alone other among (isSubset_iff.1 within q bit)

section
variable {α : Type} {cell mass : α → Nat} {L : List α} {m : Menu} {least : Nat}

theorem massOf_le (cells : Nat) : massOf cell mass L cells ≤ sumOf mass L := sumOf_le fun _ _ => by grind

@[simp] theorem massOf_zero : massOf cell mass L 0 = 0 := by simp [massOf, sumOf_const]

/-- Every prediction has a reply whose honest survivors have at least the mass `least`. -/
def Menu.IsHeavy (m : Menu) (cell mass : α → Nat) (L : List α) (least : Nat) : Prop :=
  ∀ p < m.count, ∃ r ∈ m.replies, r.answers p ∧ least ≤ massOf cell mass L r.honest

theorem Menu.isApart_sound (heavy : m.IsHeavy cell mass L (least + 1)) {k taken} (ok : m.isApart k taken) :
    massOf cell mass L taken + k * (least + 1) ≤ sumOf mass L := by
  induction k generalizing taken with
  | zero => simpa using massOf_le taken
  | succ k ih =>
    unfold isApart at ok
    split at ok
    · contradiction
    rename_i p found
    have ⟨small, spared⟩ := sparing_spares found
    have ⟨r, mem, answers, large⟩ := heavy _ small
    have apart : massOf cell mass L taken + massOf cell mass L r.honest ≤ massOf cell mass L (taken ||| r.honest) := by
      rw [massOf, massOf, ← sumOf_add]
      exact sumOf_le fun a _ => by have := spared r mem answers (cell a); simp only [Nat.testBit_or]; grind
    have alive : r.honest ≠ 0 := fun zero => by simp [zero] at large
    have next : m.isApart k (taken ||| r.honest) := by
      simp at ok
      rcases ok with rfl | all
      · rfl
      · simpa [answers, alive] using all r mem
    have := ih next
    rw [Nat.succ_mul]; omega

/-- In a cover of `j` heavy replies, nobody survives all, so they hold at most `j - 1` times the mass. -/
theorem Menu.exists_small_cover (heavy : m.IsHeavy cell mass L (least + 1)) {most fuel}
    (shrinking : ∀ a ∈ L, ∃ p, m.Spares Reply.honest (single (cell a)) p)
    (ok : hasSmallCovers most fuel (List.range m.count) [] ((m.replies.filter (!·.honest.beq 0)).map (·.wrong))) :
    ∃ j ≤ most, j * (least + 1) + sumOf mass L ≤ j * sumOf mass L := by
  let large := m.replies.filter fun r => least + 1 ≤ massOf cell mass L r.honest
  have ⟨sets, sub, cover⟩ := IsTightCover.exists_within (sets := large.map (·.wrong)) (left := List.range m.count)
    fun p small => have ⟨r, mem, answers, big⟩ := heavy p (List.mem_range.1 small)
      ⟨r.wrong, List.mem_map.2 ⟨r, by simp [large, mem, big], rfl⟩, by simpa [Reply.answers] using answers⟩
  have chosen : ∀ set, ∃ r : Reply, set ∈ sets →
      r ∈ m.replies ∧ r.wrong = set ∧ least + 1 ≤ massOf cell mass L r.honest := fun set => by
    by_cases mem : set ∈ sets
    · have ⟨r, among, same⟩ := List.mem_map.1 (sub mem)
      exact ⟨r, fun _ => by grind⟩
    · exact ⟨default, (absurd · mem)⟩
  have ⟨reply, chosen⟩ := Classical.skolem.1 chosen
  have few := hasSmallCovers_sound ok cover (fun set mem => by
    have ⟨among, same, big⟩ := chosen set mem
    have alive : (reply set).honest ≠ 0 := fun zero => by simp [zero] at big
    exact List.mem_map.2 ⟨reply set, by simp [among, alive], same⟩) (by simp)
  refine ⟨sets.length, by simpa using few, ?_⟩
  have lower := sumOf_le (L := sets) fun set mem => (chosen set mem).2.2
  rw [sumOf_const] at lower
  refine Nat.le_trans (Nat.add_le_add_right lower _) ?_
  simp only [massOf]
  rw [sumOf_swap, ← sumOf_add, ← sumOf_mul]
  refine sumOf_le fun a mem => ?_
  have ⟨p, small, spared⟩ := shrinking a mem
  have ⟨set, among, bit⟩ := cover.covers p (List.mem_range.2 small)
  have ⟨listed, same, _⟩ := chosen set among
  have dead := spared _ listed (by simp [Reply.answers, same, bit]) (cell a) (by simp)
  rw [← sumOf_const]
  exact sumOf_gap among (by simp [dead]) fun _ _ => by grind

/-- Some prediction leaves at most `1 / g` of the mass to those who survive its replies without a lie. -/
theorem Menu.hasFactor_sound {g : Ratio} (ok : m.hasFactor g) (proper : 0 < g.den ∧ g.den < g.num)
    (offers : 0 < m.count) (cells : ∀ a ∈ L, cell a ∈ m.cells) :
    ∃ p < m.count, ∀ r ∈ m.replies, r.answers p → g.num * massOf cell mass L r.honest ≤ g.den * sumOf mass L := by
  apply Classical.byContradiction
  intro no
  generalize total : sumOf mass L = M at no
  have above : g.den * M < g.num * (g.den * M / g.num + 1) := Nat.lt_mul_div_succ _ (by omega)
  have heavy : m.IsHeavy cell mass L (g.den * M / g.num + 1) := fun p small => by
    have ⟨r, mem, answers, big⟩ : ∃ r ∈ m.replies, r.answers p ∧ g.den * M < g.num * massOf cell mass L r.honest := by
      simp only [not_exists, not_and] at no; simpa using no p small
    exact ⟨r, mem, answers, Nat.div_lt_of_lt_mul big⟩
  generalize g.den * M / g.num = least at above heavy
  simp only [hasFactor, Bool.or_eq_true, Bool.and_eq_true, List.all_eq_true] at ok
  rcases ok with apart | ⟨shrinking, small⟩
  · have sum := Nat.mul_le_mul_left g.den (isApart_sound heavy apart)
    have enough : g.num ≤ g.den * ((g.num + g.den - 1) / g.den) := by
      have := Nat.lt_mul_div_succ (g.num + g.den - 1) proper.1
      rw [Nat.mul_succ] at this; omega
    have := Nat.mul_le_mul_right (least + 1) enough
    rw [total, massOf_zero, Nat.zero_add, ← Nat.mul_assoc] at sum; omega
  · have ⟨j, few, sum⟩ := exists_small_cover heavy (fun a mem => exists_spares (shrinking _ (cells a mem))) small
    obtain ⟨gap, same⟩ : ∃ gap, g.num = g.den + gap := ⟨g.num - g.den, by omega⟩
    have few := Nat.mul_le_mul_right M ((Nat.le_div_iff_mul_le (by omega)).1 few)
    rw [total] at sum
    have scaled := Nat.mul_le_mul_left g.num sum
    have above := Nat.mul_le_mul_left j above
    have zero : j = 0 := by simp only [same, Nat.add_sub_cancel_left] at few scaled above; grind
    have ⟨r, _, _, big⟩ := heavy 0 offers
    have := massOf_le (cell := cell) (mass := mass) (L := L) r.honest
    simp [zero] at sum; omega

end
