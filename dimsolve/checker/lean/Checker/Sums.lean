import Checker.Loops
/-! Sums, greatest values and least values over lists. -/

variable {α β : Type} {L : List α} {f g : α → Nat}

@[inline] def sumOf (f : α → Nat) (L : List α) : Nat := foldRight L Nat.zero fun a rest => (f a).add rest

@[simp] theorem sumOf_nil : sumOf f [] = 0 := rfl
@[simp] theorem sumOf_cons {a} : sumOf f (a :: L) = f a + sumOf f L := rfl

theorem sumOf_le (le : ∀ a ∈ L, f a ≤ g a) : sumOf f L ≤ sumOf g L := by
  induction L <;> simp_all; omega

theorem sumOf_add : sumOf (fun a => f a + g a) L = sumOf f L + sumOf g L := by
  induction L <;> simp_all; omega

theorem sumOf_mul (k : Nat) : sumOf (fun a => k * f a) L = k * sumOf f L := by
  induction L <;> simp_all [Nat.mul_add]

theorem sumOf_const (k : Nat) : sumOf (fun _ => k) L = L.length * k := by
  induction L <;> simp_all [Nat.add_mul]; omega

theorem sumOf_if (test : α → Bool) (k : Nat) : sumOf (fun a => if test a then k else 0) L = k * L.countP test := by
  induction L <;> simp_all [List.countP_cons]; grind

theorem sumOf_append {M} : sumOf f (L ++ M) = sumOf f L + sumOf f M := by
  induction L <;> simp_all; omega

theorem sumOf_map {f : β → Nat} (move : α → β) : sumOf f (L.map move) = sumOf (fun a => f (move a)) L := by
  induction L <;> simp_all

theorem sumOf_filterMap {f : β → Nat} (move : α → Option β) :
    sumOf f (L.filterMap move) = sumOf (fun a => (move a).elim 0 f) L := by
  induction L with
  | nil => rfl
  | cons a L ih => cases h : move a <;> simp [h, ih]

theorem sumOf_swap (f : α → β → Nat) (M : List β) :
    sumOf (fun a => sumOf (f a) M) L = sumOf (fun b => sumOf (f · b) L) M := by
  induction L <;> simp_all [sumOf_add, sumOf_const]

/-- If one term is less by `gap`, so is the sum. -/
theorem sumOf_gap {a gap} (mem : a ∈ L) (less : f a + gap ≤ g a) (le : ∀ a ∈ L, f a ≤ g a) :
    sumOf f L + gap ≤ sumOf g L := by
  induction L with
  | nil => simp at mem
  | cons b L ih =>
    have := @sumOf_le _ L f g
    simp only [sumOf_cons]; grind

theorem le_sumOf {a} (mem : a ∈ L) : f a ≤ sumOf f L := by
  simpa [sumOf_const] using sumOf_gap (f := fun _ => 0) (g := f) (gap := f a) mem (by simp) (by simp)

@[specialize] def maxOf (f : α → Nat) : List α → Nat
  | [] => 0
  | a :: rest => max (f a) (maxOf f rest)

theorem le_maxOf {a} (mem : a ∈ L) : f a ≤ maxOf f L := by
  induction L <;> grind [maxOf]

theorem exists_least (f : Nat → Nat) {n} (positive : 0 < n) : ∃ p < n, ∀ q < n, f p ≤ f q := by
  induction n with
  | zero => omega
  | succ n ih =>
    by_cases first : n = 0
    · exact ⟨0, by omega, by grind⟩
    have ⟨p, _, _⟩ := ih (by omega)
    by_cases f p ≤ f n
    · exact ⟨p, by omega, by grind⟩
    · exact ⟨n, by omega, by grind⟩

theorem length_le_of_distinct {α} [DecidableEq α] {L M : List α} (distinct : L.Nodup) (sub : L ⊆ M) :
    L.length ≤ M.length := by
  induction L generalizing M with
  | nil => simp
  | cons a L ih =>
    have mem : a ∈ M := sub (by simp)
    have := @ih (M.erase a) (by grind) fun b among => (List.mem_erase_of_ne (by grind)).2 (sub (by simp [among]))
    have := List.length_pos_of_mem mem
    grind
