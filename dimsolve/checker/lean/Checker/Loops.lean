/-! Loops that are fast both in Lean's kernel and in compiled code.

The kernel is several times faster on a bare recursor than on a recursive definition, but the compiler refuses one. So
each loop has a twin for the compiler, which `csimp` puts in its place once the two are proved equal. -/

variable {α β : Type}

noncomputable def allBelow (test : Nat → Bool) (n : Nat) : Bool := n.rec true fun i rest => (test i).rec false rest

@[specialize] def allBelowCompiled (test : Nat → Bool) : Nat → Bool
  | 0 => true
  | n + 1 => test n && allBelowCompiled test n

theorem allBelow_succ (test n) : allBelow test (n + 1) = (test n && allBelow test n) := by
  simp only [allBelow]; cases test n <;> rfl

@[csimp] theorem allBelow_eq : @allBelow = @allBelowCompiled := by
  funext test n
  induction n with
  | zero => rfl
  | succ n ih => rw [allBelow_succ, ih, allBelowCompiled]

@[simp] theorem allBelow_iff {test n} : allBelow test n ↔ ∀ i < n, test i := by
  rw [allBelow_eq]; induction n <;> simp_all [allBelowCompiled, Nat.forall_lt_succ_right, and_comm]

/-- With this each test can be a theorem of its own. The kernel frees its memory only between theorems. -/
theorem allBelow_next {test n} (earlier : allBelow test n = true) (m) (next : n + 1 = m) (last : test n = true) :
    allBelow test m = true := by
  rw [← next, allBelow_succ, earlier, last]; rfl

noncomputable def allOf (L : List α) (test : α → Bool) : Bool := L.rec true fun a _ rest => (test a).rec false rest

@[inline] def allOfCompiled (L : List α) (test : α → Bool) : Bool := L.all test

@[simp] theorem allOf_eq_all (L : List α) (test) : allOf L test = L.all test := by
  induction L with
  | nil => rfl
  | cons a L ih => rw [List.all_cons, ← ih]; simp only [allOf]; cases test a <;> rfl

@[csimp] theorem allOf_eq : @allOf = @allOfCompiled := by funext _ L test; exact allOf_eq_all L test

noncomputable def anyOf (L : List α) (test : α → Bool) : Bool := L.rec false fun a _ rest => (test a).rec rest true

@[inline] def anyOfCompiled (L : List α) (test : α → Bool) : Bool := L.any test

@[simp] theorem anyOf_eq_any (L : List α) (test) : anyOf L test = L.any test := by
  induction L with
  | nil => rfl
  | cons a L ih => rw [List.any_cons, ← ih]; simp only [anyOf]; cases test a <;> rfl

@[csimp] theorem anyOf_eq : @anyOf = @anyOfCompiled := by funext _ L test; exact anyOf_eq_any L test

noncomputable def foldRight (L : List α) (last : β) (step : α → β → β) : β := L.rec last fun a _ rest => step a rest

@[specialize] def foldRightCompiled (L : List α) (last : β) (step : α → β → β) : β :=
  match L with
  | [] => last
  | a :: rest => step a (foldRightCompiled rest last step)

@[simp] theorem foldRight_nil {last : β} {step} : foldRight ([] : List α) last step = last := rfl
@[simp] theorem foldRight_cons {a : α} {L} {last : β} {step} :
    foldRight (a :: L) last step = step a (foldRight L last step) := rfl

@[csimp] theorem foldRight_eq : @foldRight = @foldRightCompiled := by
  funext _ _ L last step; induction L <;> simp_all [foldRightCompiled]

/-- Works out `n` before it is used. The kernel is lazy, and finds a result in its cache only for the same term. -/
noncomputable def evaluated (n : Nat) (use : Nat → α) : α := n.rec (use Nat.zero) fun less _ => use less.succ

@[inline] def evaluatedCompiled (n : Nat) (use : Nat → α) : α := use n

@[simp] theorem evaluated_eq_use (n : Nat) (use : Nat → α) : evaluated n use = use n := by cases n <;> rfl

@[csimp] theorem evaluated_eq : @evaluated = @evaluatedCompiled := by funext _ n use; exact evaluated_eq_use n use

/-- So many digits in base `2 ^ 32`, the highest first, and then `rest`. Lean reads this faster than a list. -/
noncomputable def unpacked (count digits : Nat) (rest : List Nat) : List Nat :=
  count.rec rest fun i later => ((digits.shiftRight (i.mul 32)).land 0xffffffff) :: later
