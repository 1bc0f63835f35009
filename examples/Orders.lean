import Result
/-! The Littlestone dimension of the orders of six items is 9, for a class that is defined here and not listed.

    dimsolve solve 'total_orders(6)' --model Ldim --certificate orders.json --upper
    dimsolve lean orders.json -o orders
    cd orders && lake build && lake env lean ../examples/Orders.lean

A reader needs `Spec.lean`, the first three definitions here, and the last theorem. They need not look at the table. -/

/-- An order of six items gives each a rank of its own. -/
def Ranking := { ranks : List Nat // ranks.Perm [1, 2, 3, 4, 5, 6] }

def Pair := { items : Fin 6 × Fin 6 // items.1 < items.2 }

/-- The label is 1 if the first item of the pair comes before the second. -/
def comesBefore (order : Ranking) (pair : Pair) : Option (Fin 2) :=
  if order.val[pair.val.1]! < order.val[pair.val.2]! then some 1 else some 0

/-! ## The table lists these orders and these pairs -/

/-- The ways to arrange `n` numbers, in the order of the table's rows. -/
def arrangements : (n : Nat) → List Nat → List (List Nat)
  | 0, _ => [[]]
  | n + 1, numbers => numbers.flatMap fun first => (arrangements n (numbers.erase first)).map (first :: ·)

theorem mem_arrangements {n} {list numbers : List Nat} (size : numbers.length = n) :
    list ∈ arrangements n numbers ↔ list.Perm numbers := by
  induction n generalizing list numbers with
  | zero => simp [arrangements, List.length_eq_zero_iff.1 size]
  | succ n ih =>
    cases list with
    | nil => simp [arrangements]; grind
    | cons first rest =>
      have others (mem : first ∈ numbers) := @ih rest (numbers.erase first) (by grind)
      simp only [arrangements, List.mem_flatMap, List.mem_map, List.cons_perm_iff_perm_erase]; grind

@[irreducible] def rankings := arrangements 6 [1, 2, 3, 4, 5, 6]

def pairs : List Pair :=
  (List.finRange 6).flatMap fun a => (List.finRange 6).filterMap fun b =>
    if less : a < b then some ⟨(a, b), less⟩ else none

theorem rankings_length : rankings.length = 720 := by decide +kernel

theorem mem_rankings {ranks} : ranks ∈ rankings ↔ ranks.Perm [1, 2, 3, 4, 5, 6] := by
  rw [rankings, mem_arrangements (n := 6) rfl]

def ranking (h : Fin 720) : Ranking :=
  ⟨rankings[h.val]'(by rw [rankings_length]; exact h.2), mem_rankings.1 (List.getElem_mem _)⟩

def pair (x : Fin 15) : Pair := pairs[x.val]'x.2

theorem every_ranking (order : Ranking) : ∃ h, ranking h = order :=
  have ⟨h, small, same⟩ := List.getElem_of_mem (mem_rankings.2 order.2)
  ⟨⟨h, rankings_length ▸ small⟩, Subtype.ext same⟩

theorem every_pair (items : Pair) : ∃ x, pair x = items :=
  have listed : ∀ a b : Fin 6, a < b → ∃ x, (pair x).val = (a, b) := by decide +kernel
  (listed _ _ items.2).imp fun _ => Subtype.ext

/-- The kernel walks the orders beside the table's rows, and compares each digit. -/
theorem same_digits : numerals.length = 720 ∧ allOf (rankings.zip numerals) fun (ranks, numeral) =>
    allOf pairs.zipIdx fun (items, x) =>
      (numeral / 16 ^ (15 - 1 - x) % 16).beq (Nat.blt ranks[items.val.1]! ranks[items.val.2]!).toNat := by
  decide +kernel

theorem same_labels (h x) : comesBefore (ranking h) (pair x) = H h x := by
  have ⟨size, same⟩ := same_digits
  simp only [allOf_eq_all, List.all_eq_true] at same
  have digit := Nat.eq_of_beq_eq_true <| same ((ranking h).val, numerals[h.val]!)
    (List.mem_of_getElem? (i := h) (by simp [ranking, size, rankings_length]))
    (pair x, x) (List.mem_zipIdx_iff_getElem?.2 (List.getElem?_eq_getElem _))
  simp only at digit
  rw [H, digit, comesBefore]
  split
  · rw [Nat.blt_eq.mpr ‹_›]; rfl
  · rw [Bool.eq_false_iff.2 (mt Nat.blt_eq.mp ‹_›)]; rfl

/-! ## So the table's value is theirs -/

theorem orders_of_six : (Ldim comesBefore).HasValue 9 :=
  value.of_listing { round := fun h x => by simp only [Ldim, same_labels] } every_ranking every_pair

#print axioms orders_of_six
