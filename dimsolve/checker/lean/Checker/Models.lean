import Checker.Setting
/-! The setting of each model of the specification: its predictions and its feedback, as finite lists. -/

/-- A class as a table of numbers, with the cell that each number stands for. -/
structure Coded {n width : Nat} {Cell : Type} [Inhabited Cell] (H : Fin n → Fin width → Cell) where
  table : Table n width
  cells : Array Cell
  agrees : ∀ h x, H h x = cells.getD (table.code h x) default

variable {n width k : Nat}

/-- The class with one hypothesis and one instance, whose cell has this number. -/
def Coded.alone {Cell} [Inhabited Cell] {H : Fin n → Fin width → Cell} (coded : Coded H)
    (cell : Nat) (_ _ : Unit) : Cell :=
  coded.cells.getD cell default

/-- The setting of a model with the same rules everywhere, whose predictions are the labels. -/
def Coded.setting {Cell Feedback} [Inhabited Cell] {H : Fin n → Fin width → Cell} (coded : Coded H)
    (rules : Cell → Fin k → Feedback → Option Cost) (feedbacks : List Feedback)
    (all : ∀ f, (∀ cell p, rules (coded.alone cell () ()) p f = none) ∨
      ∃ g ∈ feedbacks, ∀ cell p, rules cell p f = rules cell p g) : Setting fun h x => rules (H h x) where
  table := coded.table
  rulesAt _ := 0
  outcome _ cell := rules (coded.alone cell () ())
  describes h x := by rw [coded.agrees]; rfl
  predictions := (List.finRange k).toArray
  allPredictions p := ⟨p, by simp, by simp⟩
  feedbacks := feedbacks
  allFeedbacks f := (all f).imp (fun never _ => never) fun ⟨g, mem, same⟩ => ⟨g, mem, fun _ _ => same _⟩

section
variable {H : Fin n → Fin width → Option (Fin k)} (coded : Coded H)

def Ldim.setting : Setting (Ldim H).round :=
  coded.setting (fun cell => (Ldim fun (_ _ : Unit) => cell).round () ()) (List.finRange k) fun y => .inr ⟨y, by simp⟩

def SLdim.setting (family : List (List (Fin k))) : Setting (SLdim family H).round :=
  coded.setting (fun cell => (SLdim family fun (_ _ : Unit) => cell).round () ()) family fun S => by
    by_cases mem : S ∈ family
    · exact .inr ⟨S, mem, by simp⟩
    · exact .inl (by simp [SLdim, mem])

/-- The parts of a list that have at most so many members: those with its first member, and then those without. -/
def shortLists {α} : (most : Nat) → List α → List (List α)
  | _, [] | 0, _ => [[]]
  | most + 1, a :: rest => (shortLists most rest).map (a :: ·) ++ shortLists (most + 1) rest

theorem mem_shortLists {α} {part whole : List α} {most} (sub : part.Sublist whole) (short : part.length ≤ most) :
    part ∈ shortLists most whole := by
  induction sub generalizing most <;> cases most <;> simp_all [shortLists]

def ListLdim.setting (m : Nat) : Setting (ListLdim m H).round where
  table := coded.table
  rulesAt _ := 0
  outcome _ cell := (ListLdim m (coded.alone cell)).round () ()
  describes h x := by simp only [ListLdim, coded.agrees]; rfl
  predictions := ((shortLists m (List.finRange k)).filterMap fun list =>
    if short : list.length ≤ m then some ⟨list, short⟩ else none).toArray
  allPredictions p := by
    have short : ((List.finRange k).filter (· ∈ p.val)).length ≤ m :=
      Nat.le_trans (length_le_of_distinct ((List.nodup_finRange k).filter _) fun _ => by simp) p.2
    exact ⟨⟨_, short⟩, List.mem_toArray.2 (List.mem_filterMap.2 ⟨_, mem_shortLists List.filter_sublist short,
      by simp [short]⟩), by simp [ListLdim]⟩
  feedbacks := List.finRange k
  allFeedbacks y := .inr ⟨y, by simp⟩

end

variable {H : Fin n → Fin width → List (Fin k)} (coded : Coded H)

def LDset.setting : Setting (LDset H).round :=
  coded.setting (fun cell => (LDset fun (_ _ : Unit) => cell).round () ()) coded.cells.toList fun S => by
    by_cases shown : ∃ cell ∈ coded.cells, S ⊆ cell ∧ cell ⊆ S
    · have ⟨cell, mem, one, other⟩ := shown
      have same : ∀ y, y ∈ S ↔ y ∈ cell := fun _ => ⟨(one ·), (other ·)⟩
      exact .inr ⟨cell, by simpa using mem, by simp [LDset, List.subset_def, List.eq_nil_iff_forall_not_mem, same]⟩
    · refine .inl fun cell p => if_neg fun ⟨defined, one, other⟩ => ?_
      by_cases listed : cell < coded.cells.size
      · exact shown ⟨_, by simp [Coded.alone, listed], one, other⟩
      · exact defined (List.subset_nil.1 (by simpa [Coded.alone, listed, default] using one))

def LDknown.setting : Setting (LDknown H).round :=
  coded.setting (fun cell => (LDknown fun (_ _ : Unit) => cell).round () ())
    ((List.finRange k).flatMap fun y => [(y, true), (y, false)])
    fun (y, wrong) => .inr ⟨(y, wrong), by cases wrong <;> simp, by simp⟩

def LDunknown.setting : Setting (LDunknown H).round :=
  coded.setting (fun cell => (LDunknown fun (_ _ : Unit) => cell).round () ()) (List.finRange k)
    fun y => .inr ⟨y, by simp⟩

def BLdim.setting : Setting (BLdim H).round :=
  coded.setting (fun cell => (BLdim fun (_ _ : Unit) => cell).round () ()) [true, false]
    fun wrong => .inr ⟨wrong, by cases wrong <;> simp, by simp⟩

theorem mem_of_lookup {α β} [BEq α] [LawfulBEq α] {pairs : List (α × β)} {a b} (found : pairs.lookup a = some b) :
    (a, b) ∈ pairs := by
  obtain ⟨_, _, rfl, _⟩ := List.lookup_eq_some_iff.1 found
  simp

def Stated.setting (count : Nat) (tables : List (RoundTable k)) (tableAt : Fin width → Nat) :
    Setting (Stated count tables tableAt H).round :=
  let given := unionOf (unionOf (unionOf (unionOf (single ·.1)) ·.2)) tables
  { table := coded.table
    rulesAt x := if asked : x < width then tableAt ⟨x, asked⟩ else 0
    outcome rules cell := (Stated count tables (fun _ => rules) (coded.alone cell)).round () ()
    describes h x := by simp [Stated, coded.agrees, Coded.alone]
    predictions := (List.finRange count).toArray
    allPredictions p := ⟨p, by simp, by simp⟩
    feedbacks := (List.range (given.log2 + 1)).filter (has given)
    allFeedbacks f := Classical.or_iff_not_imp_left.2 fun gives => ⟨f, by
      simp only [Classical.not_forall, ← ne_eq, Option.ne_none_iff_exists', Stated, bind,
        Option.bind_eq_some_iff] at gives
      obtain ⟨_, _, _, _, table, listed, _, cell, _, prediction, feedback⟩ := gives
      have bit : given.testBit f := testBit_unionOf.2 ⟨_, List.mem_of_getElem? listed, testBit_unionOf.2
        ⟨_, mem_of_lookup cell, testBit_unionOf.2 ⟨_, List.mem_of_getElem? prediction, testBit_unionOf.2
          ⟨_, mem_of_lookup feedback, by simp⟩⟩⟩⟩
      have := Nat.lt_of_le_of_lt (Nat.ge_two_pow_of_testBit bit) Nat.lt_log2_self
      simpa [bit] using (Nat.pow_lt_pow_iff_right (by omega)).1 this, by simp⟩ }
