/-! Counting the members of a bitset in 21 operations on whole numbers, since Lean has no such operation.

Neighbouring digits are added in pairs, five times over, and the digits that are left are summed by one division. -/

/-- The sum of the first `k` digits of `n` in base `2 ^ width`. -/
def digitSum (width : Nat) : (k n : Nat) → Nat
  | 0, _ => 0
  | k + 1, n => n % 2 ^ width + digitSum width k (n / 2 ^ width)

theorem digitSum_one (k n : Nat) : digitSum 1 k n = (List.range k).countP n.testBit := by
  induction k generalizing n with
  | zero => rfl
  | succ k ih =>
    have : n % 2 = 0 ∨ n % 2 = 1 := by omega
    have shifted : n.testBit ∘ Nat.succ = (n / 2).testBit := by funext i; simp [Nat.testBit_succ]
    rcases this with h | h <;> simp [digitSum, ih, List.range_succ_eq_map, shifted, h]; omega

/-- `k` runs of `width` ones, each followed by as many zeros. -/
def stripes (width : Nat) : Nat → Nat
  | 0 => 0
  | k + 1 => (2 ^ width - 1) + 2 ^ (width + width) * stripes width k

def stripesByDivision (width k : Nat) : Nat := (1 <<< ((width + width) * k) - 1) / (2 ^ width + 1)

theorem stripesByDivision_eq (w k : Nat) : stripesByDivision w k = stripes w k := by
  have : 2 ^ ((w + w) * k) = stripes w k * (2 ^ w + 1) + 1 := by
    induction k with
    | zero => simp [stripes]
    | succ k ih =>
      obtain ⟨b, hb⟩ : ∃ b, 2 ^ w = b + 1 := ⟨2 ^ w - 1, by have := Nat.two_pow_pos w; omega⟩
      rw [Nat.mul_succ, Nat.pow_add, ih, stripes, Nat.pow_add, hb, Nat.add_sub_cancel]; grind
  simp [stripesByDivision, Nat.one_shiftLeft, this]

theorem and_stripes (w k n : Nat) :
    n &&& stripes w (k + 1) = n % 2 ^ w + 2 ^ (w + w) * (n / 2 ^ (w + w) &&& stripes w k) := by
  have lt : 2 ^ w - 1 < 2 ^ (w + w) := by
    have := Nat.two_pow_pos w; have := Nat.pow_le_pow_right (n := 2) (by omega) (Nat.le_add_left w w); omega
  rw [← Nat.mod_add_div (n &&& _) (2 ^ (w + w)), Nat.and_mod_two_pow, Nat.and_div_two_pow, stripes,
    Nat.add_mul_mod_self_left, Nat.mod_eq_of_lt lt, Nat.add_mul_div_left _ _ (Nat.two_pow_pos _),
    Nat.div_eq_of_lt lt, Nat.and_two_pow_sub_one_eq_mod, Nat.zero_add,
    Nat.mod_mod_of_dvd _ (Nat.pow_dvd_pow 2 (Nat.le_add_left w w))]

/-- Adds the digits of `n` in pairs, if `mask` is the stripes of that width. -/
@[inline] def addPairs (width mask n : Nat) : Nat := (n.land mask).add ((n.shiftRight width).land mask)

theorem addPairs_succ (w k n : Nat) : addPairs w (stripes w (k + 1)) n =
    (n % 2 ^ w + n / 2 ^ w % 2 ^ w) + 2 ^ (w + w) * addPairs w (stripes w k) (n / 2 ^ w / 2 ^ w) := by
  show (n &&& _) + (n >>> w &&& _) = _ + _ * ((_ &&& _) + (_ >>> w &&& _))
  simp only [and_stripes, Nat.shiftRight_eq_div_pow, Nat.pow_add, ← Nat.div_div_eq_div_mul]; grind

theorem digitSum_addPairs {w : Nat} (positive : 0 < w) (k n : Nat) :
    digitSum (w + w) k (addPairs w (stripes w k) n) = digitSum w (2 * k) n := by
  induction k generalizing n with
  | zero => rfl
  | succ k ih =>
    have lt : n % 2 ^ w + n / 2 ^ w % 2 ^ w < 2 ^ (w + w) := by
      have := Nat.mod_lt n (Nat.two_pow_pos w); have := Nat.mod_lt (n / 2 ^ w) (Nat.two_pow_pos w)
      have := Nat.pow_le_pow_right (n := 2) (by omega) (show w + 1 ≤ w + w by omega); omega
    rw [addPairs_succ, digitSum, Nat.add_mul_mod_self_left, Nat.mod_eq_of_lt lt,
      Nat.add_mul_div_left _ _ (Nat.two_pow_pos _), Nat.div_eq_of_lt lt, Nat.zero_add, ih]
    simp [Nat.mul_succ, digitSum, Nat.add_assoc]

theorem addPairs_mod (k n : Nat) :
    addPairs 16 (stripes 16 k) n % 4294967295 = digitSum 16 (2 * k) n % 4294967295 := by
  induction k generalizing n with
  | zero => simp [addPairs, stripes, digitSum]
  | succ k ih => have := ih (n / 2 ^ 16 / 2 ^ 16); rw [addPairs_succ]; simp only [Nat.mul_succ, digitSum]; omega

/-- The stripes of the widths 1 to 16. -/
structure Counter where
  (ones twos fours eights sixteens : Nat)

/-- A counter for sets of numbers below `n`. -/
def Counter.of (n : Nat) : Counter :=
  let k := n / 32 + 1
  ⟨stripesByDivision 1 (2 * (2 * (2 * (2 * k)))), stripesByDivision 2 (2 * (2 * (2 * k))),
    stripesByDivision 4 (2 * (2 * k)), stripesByDivision 8 (2 * k), stripesByDivision 16 k⟩

def Counter.size (c : Counter) (set : Nat) : Nat :=
  let bytes := addPairs 4 c.fours (addPairs 2 c.twos (addPairs 1 c.ones set))
  (addPairs 16 c.sixteens (addPairs 8 c.eights bytes)).mod 4294967295

theorem Counter.le_size {n : Nat} (small : n < 4000000000) (set : Nat) :
    (List.range n).countP set.testBit ≤ (Counter.of n).size set := by
  show _ ≤ addPairs 16 _ _ % 4294967295
  simp only [Counter.of, stripesByDivision_eq]
  rw [addPairs_mod, digitSum_addPairs (w := 8) (by omega), digitSum_addPairs (w := 4) (by omega),
    digitSum_addPairs (w := 2) (by omega), digitSum_addPairs (w := 1) (by omega), digitSum_one,
    Nat.mod_eq_of_lt (Nat.lt_of_le_of_lt List.countP_le_length (by simp; omega))]
  exact (List.range_sublist.2 (by omega)).countP_le
