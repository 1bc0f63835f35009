import Checker.Arena
import Checker.Popcount
/-! The class and its positions as bitsets of hypotheses, on which the checker computes. -/

/-- A class, by the numbers of its cells. -/
structure Table (hypotheses instances : Nat) where
  code : (h x : Nat) → Nat
  /-- The hypotheses that have a cell at an instance. -/
  column : (x cell : Nat) → Nat
  agrees : ∀ x < instances, ∀ h < hypotheses, ∀ cell, (column x cell).testBit h ↔ code h x = cell

/-- The live hypotheses, in groups of one standing. -/
abbrev State := List (Standing × Nat)

namespace State

def Has (S : State) (h : Nat) (s : Standing) : Prop := ∃ set, (s, set) ∈ S ∧ set.testBit h

def position (n : Nat) (S : State) : Position n :=
  S.flatMap fun group => ((List.finRange n).filter (group.2.testBit ·.val)).map (·, group.1)

def add (s : Standing) (set : Nat) : State → State
  | [] => [(s, set)]
  | (t, other) :: rest => bif s.le t && t.le s then (t, set.lor other) :: rest else (t, other) :: add s set rest

@[inline] def addSurvivors (keep : Standing → Bool) (s : Standing) (set : Nat) (S : State)
    (parts : List (Cost × Nat)) : State :=
  foldRight parts S fun part rest => evaluated (set.land part.2) fun survivors =>
    bif survivors.beq 0 then rest else
      match s.pay part.1 with
      | some t => bif keep t then add t survivors rest else rest
      | none => rest

/-- The state after a round in which these sets survive at these costs, with only the standings to `keep`. -/
@[inline] def after (keep : Standing → Bool) (parts : List (Cost × Nat)) (S : State) : State :=
  foldRight S [] fun group rest => addSurvivors keep group.1 group.2 rest parts

/-- The hypotheses whose standings the adversary likes at least as much as `s`. -/
def atLeast (S : State) (s : Standing) : Nat := unionOf (fun group => bif s.le group.1 then group.2 else 0) S

def isWithin (S T : State) : Bool := allOf S fun group => isSubset group.2 (T.atLeast group.1)

def isOpen (S : State) : Bool := S.all (!·.1.isWon)

variable {S T : State} {h n : Nat} {s t : Standing}

@[simp] theorem has_nil : ¬ Has [] h s := by simp [Has]
@[simp] theorem has_cons {set} : Has ((t, set) :: S) h s ↔ (s = t ∧ set.testBit h) ∨ S.Has h s := by
  simp only [Has]; grind

theorem mem_position {h : Fin n} : (h, s) ∈ S.position n ↔ S.Has h s := by
  simp [position, Has]; grind

theorem has_add {set} : (add t set S).Has h s ↔ (s = t ∧ set.testBit h) ∨ S.Has h s := by
  induction S with
  | nil => simp [add]
  | cons group S ih =>
    obtain ⟨u, other⟩ := group
    simp only [add, cond_eq_ite, Bool.and_eq_true, Standing.le_iff]
    split
    · obtain rfl : t = u := by cases t; cases u; grind
      simp; grind
    · simp [ih]; grind

theorem has_after {keep parts} : (after keep parts S).Has h t ↔
    keep t ∧ ∃ s cost, S.Has h s ∧ (∃ set, (cost, set) ∈ parts ∧ set.testBit h) ∧ s.pay cost = some t := by
  have group (s : Standing) (set : Nat) (S : State) : (addSurvivors keep s set S parts).Has h t ↔ S.Has h t ∨
      keep t ∧ set.testBit h ∧ ∃ part ∈ parts, part.2.testBit h ∧ s.pay part.1 = some t := by
    induction parts with
    | nil => simp [addSurvivors]
    | cons part parts ih =>
      have both := Nat.testBit_and set part.2 h
      simp only [addSurvivors, foldRight_cons, evaluated_eq_use, cond_eq_ite, List.mem_cons, exists_eq_or_imp,
        beq_eq_decide, Nat.land_eq] at ih ⊢
      split
      · have := Nat.zero_testBit h; grind
      · split
        · split <;> simp only [has_add, ih] <;> grind
        · grind
  induction S with
  | nil => simp [after]
  | cons first S ih =>
    obtain ⟨s, set⟩ := first
    simp only [after, foldRight_cons] at ih ⊢
    simp only [group, ih, has_cons, Prod.exists]; grind

theorem testBit_atLeast : (S.atLeast s).testBit h ↔ ∃ t, S.Has h t ∧ s.le t := by
  simp [atLeast, Has]; grind

theorem le_of_isWithin (within : S.isWithin T) : S.position n ≼ T.position n := fun h s mem => by
  have ⟨set, mem, bit⟩ := mem_position.1 mem
  simpa only [mem_position] using
    testBit_atLeast.1 (isSubset_iff.1 (List.all_eq_true.1 ((allOf_eq_all ..).symm.trans within) _ mem) h bit)

theorem open_of_isOpen (isOpen : S.isOpen) : (S.position n).Open := fun _ _ mem => by
  have ⟨set, mem, _⟩ := mem_position.1 mem
  simpa using List.all_eq_true.1 isOpen _ mem

theorem sumOf_position (small : n < 4000000000) (weight : Standing → Nat) :
    sumOf (weight ·.2) (S.position n) ≤ sumOf (fun group => (Counter.of n).size group.2 * weight group.1) S := by
  induction S with
  | nil => simp [position]
  | cons group S ih =>
    simp only [position, List.flatMap_cons, sumOf_append, sumOf_cons, sumOf_map, sumOf_const] at ih ⊢
    refine Nat.add_le_add (Nat.mul_le_mul_right _ (Nat.le_trans ?_ (Counter.le_size small _))) ih
    have numbers : (List.finRange n).map (·.val) = List.range n := by apply List.ext_getElem <;> simp
    simp [← numbers, List.countP_map, ← List.countP_eq_length_filter, Function.comp_def]

end State

/-- Whether the second limit allows as many rounds as the first. -/
def roundsLe : Option Nat → Option Nat → Bool
  | _, none => true
  | none, some _ => false
  | some fewer, some more => fewer.ble more

theorem Allows.of_le {fewer more n} (allowed : Allows fewer n) (le : roundsLe fewer more) : Allows more n := by
  cases fewer <;> cases more <;> simp_all [roundsLe, Allows]; omega

namespace Table
variable {n width : Nat} (T : Table n width)

abbrev arena (menu : Nat → Menu) : Arena := ⟨n, T.code, menu⟩

/-- Whether every hypothesis has one of these cells at `x`. -/
def hasOnly (x : Nat) (cells : List Nat) : Bool := isSubset (below n) (unionOf (T.column x) cells)

/-- A reply at `x`, with sets of hypotheses for its sets of cells. -/
def move (x : Nat) (cells : List Nat) (r : Reply) : Reply where
  wrong := r.wrong
  parts := r.parts.map fun part =>
    (part.1, unionOf (fun c => bif r.cost c == some part.1 then T.column x c else 0) cells)

variable {T} {x : Nat} {cells : List Nat} {r : Reply}

theorem code_mem (asked : x < width) (only : T.hasOnly x cells) {h} (small : h < n) : T.code h x ∈ cells := by
  have ⟨cell, mem, bit⟩ := testBit_unionOf.1 (isSubset_iff.1 only h (by simpa using small))
  rwa [(T.agrees x asked h small cell).1 bit]

theorem mem_move (asked : x < width) (only : T.hasOnly x cells) {h cost} (small : h < n) :
    (∃ set, (cost, set) ∈ (T.move x cells r).parts ∧ set.testBit h) ↔ r.cost (T.code h x) = some cost := by
  constructor
  · intro ⟨set, mem, bit⟩
    obtain ⟨part, _, same⟩ := List.mem_map.1 mem
    cases same
    have ⟨cell, _, bit⟩ := testBit_unionOf.1 bit
    simp [T.agrees x asked h small] at bit; simp [bit]
  · intro found
    obtain ⟨part, mem, rfl, _⟩ := Reply.part_of_cost found
    exact ⟨_, List.mem_map.2 ⟨part, mem, rfl⟩,
      testBit_unionOf.2 ⟨_, code_mem asked only small, by simp [found, T.agrees x asked h small]⟩⟩

/-- The round on bitsets is the round of the arena. -/
theorem mem_after (asked : x < width) (only : T.hasOnly x cells) {menu keep} {S : State} {h : Fin n} {t} :
    (h, t) ∈ (S.after keep (T.move x cells r).parts).position n ↔
      keep t ∧ (h, t) ∈ (T.arena menu).after x r (S.position n) := by
  rw [Arena.mem_after (A := T.arena menu)]
  simp only [State.mem_position, State.has_after, mem_move asked only h.2]

end Table
