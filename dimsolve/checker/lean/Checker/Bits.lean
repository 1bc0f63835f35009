import Checker.Loops
/-! Sets as the bits of a `Nat`, which both the kernel and compiled code hand to GMP. -/

@[inline] def minus (a b : Nat) : Nat := a.xor (a.land b)
@[inline] def isSubset (a b : Nat) : Bool := (a.land b).beq a
@[inline] def meets (a b : Nat) : Bool := !(a.land b).beq 0
/-- `Nat.testBit`, in the fewest steps of the kernel. -/
@[inline] def has (a i : Nat) : Bool := ((a.shiftRight i).land 1).beq 1

@[simp] theorem beq_eq_decide (a b : Nat) : a.beq b = decide (a = b) := by
  rw [Bool.eq_iff_iff]; simp

@[simp] theorem ble_eq_decide (a b : Nat) : a.ble b = decide (a ≤ b) := by
  rw [Bool.eq_iff_iff]; simp

@[simp] theorem has_eq (a i : Nat) : has a i = a.testBit i := by
  rw [Bool.eq_iff_iff]; simp [has, Nat.testBit, Nat.one_and_eq_mod_two]

@[simp] theorem testBit_minus (a b i : Nat) : (minus a b).testBit i = (a.testBit i && !b.testBit i) := by
  simp [minus]; cases a.testBit i <;> simp

theorem isSubset_iff {a b} : isSubset a b ↔ ∀ i, a.testBit i → b.testBit i := by
  simp only [isSubset, beq_eq_decide, Nat.land_eq, decide_eq_true_eq]
  constructor
  · intro same i mem; rw [← same] at mem; simp at mem; exact mem.2
  · intro sub; apply Nat.eq_of_testBit_eq; simpa using sub

theorem meets_iff {a b} : meets a b ↔ ∃ i, a.testBit i ∧ b.testBit i := by
  simp only [meets, beq_eq_decide, Nat.land_eq, Bool.not_eq_true', decide_eq_false_iff_not]
  constructor
  · intro ne; simpa using Nat.exists_testBit_of_ne_zero ne
  · intro ⟨i, one, other⟩ zero; simpa [one, other] using congrArg (Nat.testBit · i) zero

@[inline] def unionOf {α : Type} (set : α → Nat) (L : List α) : Nat :=
  foldRight L Nat.zero fun a rest => (set a).lor rest

@[simp] theorem testBit_unionOf {α} {set : α → Nat} {L i} : (unionOf set L).testBit i ↔ ∃ a ∈ L, (set a).testBit i := by
  induction L <;> simp_all [unionOf]

@[simp] theorem testBit_cond {test : Bool} {a i : Nat} :
    (bif test then a else 0).testBit i = (test && a.testBit i) := by
  cases test <;> simp

@[inline] def single (i : Nat) : Nat := Nat.shiftLeft 1 i

@[simp] theorem testBit_single (i j : Nat) : (single i).testBit j = decide (i = j) := by
  show (1 <<< i).testBit j = _
  rw [Nat.one_shiftLeft, Nat.testBit_two_pow]

/-- The numbers below `n`. -/
@[inline] def below (n : Nat) : Nat := (single n).sub 1

@[simp] theorem testBit_below (n i : Nat) : (below n).testBit i = decide (i < n) := by
  show (1 <<< n - 1).testBit i = _
  rw [Nat.one_shiftLeft, Nat.testBit_two_pow_sub_one]

/-- The least number that a set lacks. It only guides searches, so nothing is proved of it. -/
@[inline] def firstMissing (a : Nat) : Nat := (a.xor a.succ).log2

/-- The set of those `i` below `2 ^ k` for which `first + i` passes the test. -/
@[specialize] def setFrom (test : Nat → Bool) : (k first : Nat) → Nat
  | 0, first => (test first).toNat
  | k + 1, first => setFrom test k first ||| setFrom test k (first + 1 <<< k) <<< (1 <<< k)

theorem testBit_setFrom (test : Nat → Bool) (k first i : Nat) :
    (setFrom test k first).testBit i = (decide (i < 2 ^ k) && test (first + i)) := by
  induction k generalizing first i with
  | zero => cases i <;> cases h : test first <;> simp [setFrom, h, Nat.testBit_succ]
  | succ k ih =>
    simp only [setFrom, Nat.one_shiftLeft, Nat.testBit_or, Nat.testBit_shiftLeft, ih, Nat.pow_succ]
    by_cases h : i < 2 ^ k
    · simp [h, show i < 2 ^ k * 2 by omega, show ¬ 2 ^ k ≤ i by omega]
    · rw [show first + 2 ^ k + (i - 2 ^ k) = first + i by omega]; grind

/-- The numbers below `n` that pass a test. -/
@[inline] def setOf (n : Nat) (test : Nat → Bool) : Nat := setFrom (fun i => i < n && test i) (n.log2 + 1) 0

@[simp] theorem testBit_setOf (n : Nat) (test : Nat → Bool) (i : Nat) :
    (setOf n test).testBit i = (decide (i < n) && test i) := by
  have := @Nat.lt_log2_self n
  by_cases h : i < n <;> simp [setOf, testBit_setFrom, h]; omega
