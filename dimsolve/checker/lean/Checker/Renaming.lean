import Checker.State
/-! One rule for all renamings, in trees and in strategies (T5, U11, U13, and equal rows in U2).

If the adversary can do to the images all that it can do to some hypotheses, and the images are safe, so are they. -/

structure Renaming where
  /-- Hypotheses, and their images in the same order. -/
  (sources images : List Nat)
  /-- Instances, each with one that does as much to the images. -/
  instances : List (Nat × Nat)

def Renaming.pairs (names : Renaming) : List (Nat × Nat) := names.sources.zip names.images

/-- The cells that survive at exactly this cost. -/
def cellsCosting (cost : Cost) : List (Cost × Nat) → Nat
  | [] => 0
  | part :: parts =>
    if part.1 = cost then part.2.lor (cellsCosting cost parts) else minus (cellsCosting cost parts) part.2

theorem Reply.cost_of_mem {r : Reply} {cost c} (mem : (cellsCosting cost r.parts).testBit c) :
    r.cost c = some cost := by
  obtain ⟨_, parts⟩ := r
  induction parts with
  | nil => simp [cellsCosting] at mem
  | cons part parts ih =>
    simp only [cellsCosting] at mem
    simp only [Reply.cost, List.find?_cons, has_eq] at ih ⊢
    split at mem <;> cases bit : part.2.testBit c <;> simp_all

/-- Says whether, for pairs of a cell and its image, each prediction in `other` has one in `m` that fares no worse. -/
def Menu.isSimulated (m other : Menu) (cells : List (Nat × Nat)) : Bool :=
  let everything := below other.count
  let sources := unionOf (single ·.1) cells
  -- For each mistake in `m`: the predictions that it answers, and those in `other` that have no reply like it.
  let mistakes := (m.replies.filter (meets sources ·.charged)).map fun r =>
    let images := r.parts.map fun part =>
      (part.1, unionOf (fun pair => bif has part.2 pair.1 then single pair.2 else 0) cells)
    (r.wrong, minus everything (other.risky fun like =>
      images.all fun part => isSubset part.2 (cellsCosting part.1 like.parts)))
  let served (p : Nat) := minus everything (unionOf (fun mistake => bif has mistake.1 p then mistake.2 else 0) mistakes)
  isSubset everything (unionOf served (List.range m.count))

theorem Menu.isSimulated_sound {m other : Menu} {cells} (ok : m.isSimulated other cells) {q} (small : q < other.count) :
    ∃ p < m.count, ∀ r ∈ m.replies, r.answers p → (∀ pair ∈ cells, ¬ r.charged.testBit pair.1) ∨
      ∃ like ∈ other.replies, like.answers q ∧
        ∀ pair ∈ cells, ∀ cost, r.cost pair.1 = some cost → like.cost pair.2 = some cost := by
  have ⟨p, mem, served⟩ := testBit_unionOf.1 (isSubset_iff.1 ok q (by simpa using small))
  refine ⟨p, List.mem_range.1 mem, fun r listed answers => Classical.or_iff_not_imp_left.2 fun mistake => ?_⟩
  have charges : meets (unionOf (single ·.1) cells) r.charged := by
    have ⟨pair, mem, bit⟩ : ∃ pair ∈ cells, r.charged.testBit pair.1 := by grind
    exact meets_iff.2 ⟨_, testBit_unionOf.2 ⟨pair, mem, by simp⟩, bit⟩
  simp only [testBit_minus, Bool.and_eq_true, Bool.not_eq_true', ← Bool.not_eq_true, testBit_unionOf, not_exists,
    not_and, List.forall_mem_map] at served
  have reached := served.2 r (List.mem_filter.2 ⟨listed, charges⟩)
  simp only [testBit_cond, testBit_minus, show has r.wrong p from answers, served.1, Bool.true_and,
    Bool.not_eq_true', Bool.not_eq_false] at reached
  have ⟨like, listed, answers, same⟩ := Menu.testBit_risky.1 reached
  refine ⟨like, listed, answers, fun pair mem cost found => ?_⟩
  obtain ⟨part, among, rfl, bit⟩ := Reply.part_of_cost found
  exact Reply.cost_of_mem (isSubset_iff.1 (List.all_eq_true.1 same _ (List.mem_map.2 ⟨part, among, rfl⟩)) _
    (testBit_unionOf.2 ⟨pair, mem, by simp [bit]⟩))

/-- Each hypothesis of `L` has an image in `M` that the adversary likes at least as much. -/
def Position.MapsTo {n} (pairs : List (Nat × Nat)) (L M : Position n) : Prop :=
  ∀ h s, (h, s) ∈ L → ∃ k t, (k, t) ∈ M ∧ (h.val, k.val) ∈ pairs ∧ s.le t

namespace Arena
variable (A : Arena)

/-- The pairs of cells that the pairs of hypotheses have at `x` and `y`, each once. -/
def cellPairs (x y : Nat) (pairs : List (Nat × Nat)) : List (Nat × Nat) :=
  foldRight pairs [] fun pair found => evaluated (A.code pair.1 x) fun c => evaluated (A.code pair.2 y) fun d =>
    -- If `found` were returned as it came, the kernel would work it out again for each later pair.
    match found with
    | [] => [(c, d)]
    | first :: rest =>
      bif anyOf (first :: rest) fun cells => cells.1.beq c && cells.2.beq d then first :: rest
      else (c, d) :: first :: rest

/-- Says whether the renaming takes `S` into `T`, and each instance of `asked` to one of `theirs`. -/
def renames (names : Renaming) (S T : State) (asked theirs : Nat) : Bool :=
  let pairs := names.pairs
  pairs.all (·.2.blt A.hypotheses) &&
  (S.all fun group =>
    let images := T.atLeast group.1
    isSubset group.2 (unionOf (fun pair => bif has images pair.2 then single pair.1 else 0) pairs)) &&
  isSubset asked (unionOf (single ·.1) names.instances) &&
  names.instances.all fun (x, y) => has theirs y && (A.menu x).isSimulated (A.menu y) (A.cellPairs x y pairs)

variable {A} {L M : Position A.hypotheses} {names : Renaming} {S T : State} {asked theirs : Nat}

theorem mem_cellPairs {x y pairs h k} (mem : (h, k) ∈ pairs) : (A.code h x, A.code k y) ∈ A.cellPairs x y pairs := by
  induction pairs with
  | nil => simp at mem
  | cons first pairs ih =>
    simp only [cellPairs, foldRight_cons, evaluated_eq_use, anyOf_eq_any, cond_eq_ite, List.any_eq_true,
      Bool.and_eq_true, beq_eq_decide, decide_eq_true_eq] at ih ⊢
    split
    · grind
    · split <;> grind

theorem mapsTo_of_renames (ok : A.renames names S T asked theirs) :
    (S.position A.hypotheses).MapsTo names.pairs (T.position A.hypotheses) := by
  simp only [renames, Bool.and_eq_true, List.all_eq_true] at ok
  intro h s mem
  have ⟨set, mem, bit⟩ := State.mem_position.1 mem
  have ⟨(source, k), paired, bit⟩ := testBit_unionOf.1 (isSubset_iff.1 (ok.1.1.2 _ mem) h bit)
  simp only [testBit_cond, has_eq, testBit_single, Bool.and_eq_true, decide_eq_true_eq] at bit
  have ⟨t, image, le⟩ := State.testBit_atLeast.1 bit.1
  exact ⟨⟨k, by simpa using ok.1.1.1 _ paired⟩, t, State.mem_position.2 image, bit.2 ▸ paired, le⟩

theorem answers_of_image (ok : A.renames names S T asked theirs) {x y} (matched : (x, y) ∈ names.instances)
    (maps : L.MapsTo names.pairs M) {good : Position A.hypotheses → Prop}
    (answers : A.Answers y fun r => good (A.after y r M)) :
    A.Answers x fun r => A.after x r L ≼ L ∨ ∃ next, good next ∧ (A.after x r L).MapsTo names.pairs next := by
  simp only [renames, Bool.and_eq_true, List.all_eq_true] at ok
  have ⟨q, small, all⟩ := answers
  have ⟨p, small, replies⟩ := Menu.isSimulated_sound (ok.2 _ matched).2 small
  have cells {h k} (paired : (h, k) ∈ names.pairs) :=
    mem_cellPairs (A := A) (x := x) (y := y) paired
  refine ⟨p, small, fun r listed wrong => (replies r listed wrong).imp (fun free => Harmless.le ?_) ?_⟩
  · intro h s mem cost found charges
    have ⟨_, _, _, paired, _⟩ := maps h s mem
    exact free _ (cells paired) (Reply.mem_cellsWith found charges)
  · refine fun ⟨like, listed, wrong, same⟩ => ⟨_, all like listed wrong, fun h u mem => ?_⟩
    have ⟨s, cost, mem, found, paid⟩ := mem_after.1 mem
    have ⟨k, t, image, paired, le⟩ := maps h s mem
    have ⟨v, paid, le⟩ := Standing.pay_le le paid
    exact ⟨k, v, mem_after.2 ⟨t, cost, image, same _ (cells paired) cost found, paid⟩, paired, le⟩

theorem safe_of_image (ok : A.renames names S T asked theirs) {n} (maps : L.MapsTo names.pairs M)
    (safe : A.Safe (theirs.testBit ·) n M) : A.Safe (asked.testBit ·) n L := by
  have isOpen {L M : Position A.hypotheses} (maps : L.MapsTo names.pairs M) (other : M.Open) : L.Open :=
    fun h s mem won => have ⟨k, t, image, _, le⟩ := maps h s mem; other k t image (Standing.isWon_of_le le won)
  induction n generalizing L M with
  | zero => exact isOpen maps safe
  | succ n ih =>
    refine safe_of_answers (isOpen maps safe.1) fun x bit => ?_
    have parts := ok
    simp only [renames, Bool.and_eq_true, List.all_eq_true] at parts
    have ⟨(source, y), matched, same⟩ := testBit_unionOf.1 (isSubset_iff.1 parts.1.2 x bit)
    obtain rfl : source = x := by simpa using same
    exact (answers_of_image ok matched maps (safe.2 y (by simpa using (parts.2 _ matched).1))).imp
      fun _ _ => Or.imp_right fun ⟨_, safe, maps⟩ => ih maps safe

end Arena
