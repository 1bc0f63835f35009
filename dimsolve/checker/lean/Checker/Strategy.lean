import Checker.Lookahead
import Checker.Renaming
import Checker.Weights
/-! The upper bound: claims that support each other in any order, since each looks at least one round ahead. -/

inductive Reason where
  /-- Every instance is answered, with the help of the claims that are cited. Or it is spared: the pair `(x, y)` says
  that an automorphism takes `x` to `y`, which is answered or is spared later in the list. -/
  | answered (cites : List Nat) (automorphisms : List Renaming) (spared : List (Nat × Nat))
  | renamed (original : Nat) (names : Renaming)
  deriving Inhabited

def Reason.isRenamed : Reason → Bool
  | .renamed .. => true
  | .answered .. => false

structure Strategy where
  menus : List Menu
  menuAt : Nat → Nat
  counting : Counting
  heaviest : Cost
  /-- The state before the first round. -/
  start : State
  /-- The same with one of any equal rows, and the renaming that merges the others. -/
  distinct : State
  merging : Renaming
  /-- The horizon, or a length that no play of use can pass. -/
  rounds : Option Nat
  /-- The number of the last claim. Claim 0 is that of the start. -/
  last : Nat
  claim : Nat → Claim
  reason : Nat → Reason

namespace Strategy
variable {n width : Nat} (strategy : Strategy) (T : Table n width)

def menu (x : Nat) : Menu := strategy.menus.getD (strategy.menuAt x) default

/-- `round` must give the rounds of the table; a caller may have worked them out once for all. -/
def board (n width : Nat) (round : Nat → Round) : Board :=
  ⟨n, width, round, .of n, strategy.counting.scales, strategy.heaviest⟩

/-- Follows the spared instances from the last to the first, and returns all that are then known to be answered. -/
def withSpared (automorphisms : List Renaming) (answered : Nat) : List (Nat × Nat) → Nat
  | [] => answered
  | pair :: later =>
    let known := withSpared automorphisms answered later
    bif has known pair.2 && automorphisms.any (·.instances.contains pair) then known.lor (single pair.1) else known

/-- Says whether claim `i` answers an instance, or has no need to. -/
def answersAt (B : Board) (i x : Nat) : Bool :=
  match strategy.reason i with
  | .renamed .. => true
  | .answered cites _ spared =>
    has (unionOf (single ·.1) spared) x || B.answersWith (cites.map strategy.claim) (strategy.claim i) x

/-- Checks claim `i`, given a way to ask whether it answers at every instance. -/
@[inline] def isValidGiven (B : Board) (i : Nat) (answers : Unit → Bool) : Bool :=
  let claim := strategy.claim i
  let renames (names : Renaming) (other : Claim) :=
    (T.arena strategy.menu).renames names claim.state other.state (below width) (below width)
  claim.state.isOpen && match strategy.reason i with
  | .renamed j names =>
    j.ble strategy.last && !(strategy.reason j).isRenamed && roundsLe claim.rounds (strategy.claim j).rounds &&
      renames names (strategy.claim j)
  | .answered cites automorphisms spared =>
    let answered := minus (below width) (unionOf (single ·.1) spared)
    B.isLight claim.state ||
    cites.all (·.ble strategy.last) && automorphisms.all (renames · claim) &&
      isSubset (below width) (withSpared automorphisms answered spared) && answers () ||
    B.hasFixedPredictor claim.state

def isValid (B : Board) (i : Nat) : Bool :=
  strategy.isValidGiven T B i fun _ => allBelow (strategy.answersAt B i) width

/-- With this, each instance of a claim that takes long can be a theorem of its own. -/
theorem isValid_of_answers {B i} (answers : allBelow (strategy.answersAt B i) width = true)
    (rest : strategy.isValidGiven T B i (fun _ => true) = true) : strategy.isValid T B i = true := by
  rwa [isValid, answers]

def fitsMenu (m : Menu) : Bool :=
  m.doesSettle && strategy.counting.isKept m && m.replies.all fun r => r.parts.all fun part =>
    part.1.loss.ble strategy.heaviest.loss && part.1.spent.ble strategy.heaviest.spent

def fitsTable : Bool :=
  n.blt 4000000000 && strategy.counting.scales.all (·.isProper) && strategy.menus.all strategy.fitsMenu &&
    allBelow (fun x => (strategy.menuAt x).blt strategy.menus.length && T.hasOnly x (strategy.menu x).cells) width

/-- Says whether claim 0 serves the start, for the whole horizon. -/
def leadsFromStart (B : Board) (horizon : Option Nat) : Bool :=
  (strategy.start.isWithin strategy.distinct ||
    (T.arena strategy.menu).renames strategy.merging strategy.start strategy.distinct (below width) (below width)) &&
  Claim.isWithin ⟨strategy.distinct.filter (B.canWin strategy.rounds ·.1), strategy.rounds⟩ (strategy.claim 0) &&
  (roundsLe horizon strategy.rounds ||
    strategy.menus.all (fun m => isSubset (below m.count) m.settling) &&
      strategy.rounds.all fun k => width.ble k || (sumOf (B.counter.size ·.2) strategy.distinct).ble (k + 1))

variable {strategy T} {B : Board}

theorem menu_mem (fits : strategy.fitsTable T) {x} (asked : x < width) : strategy.menu x ∈ strategy.menus := by
  simp only [fitsTable, Bool.and_eq_true, allBelow_iff, Nat.blt_eq] at fits
  simp [menu, (fits.2 x asked).1]

theorem plays (fits : strategy.fitsTable T) {round} (same : ∀ x < width, round x = T.round (strategy.menu x) x) :
    (strategy.board n width round).Plays T strategy.menu := by
  have listed := @menu_mem _ _ _ _ fits
  simp only [fitsTable, fitsMenu, Bool.and_eq_true, allBelow_iff, Nat.blt_eq, List.all_eq_true, ble_eq_decide,
    decide_eq_true_eq] at fits
  obtain ⟨⟨⟨small, proper⟩, menus⟩, instances⟩ := fits
  exact ⟨rfl, rfl, small, rfl, same, fun x asked => (instances x asked).2, fun x asked => (menus _ (listed asked)).1.1,
    fun x asked => (menus _ (listed asked)).2, fun scale mem k L =>
      Arena.safe_of_light (A := T.arena strategy.menu) (fun x asked _ => Table.code_mem asked (instances x asked).2)
        proper (fun x asked _ => Counting.isKept_sound (menus _ (listed asked)).1.2) k mem⟩

theorem safe_of_renames {names S U k} {menu : Nat → Menu} {L M : Position n}
    (ok : (T.arena menu).renames names S U (below width) (below width)) (maps : L.MapsTo names.pairs M)
    (safe : (T.arena menu).Safe (· < width) k M) : (T.arena menu).Safe (· < width) k L := by
  have := Arena.safe_of_image (n := k) ok maps
  simp only [testBit_below, decide_eq_true_eq] at this
  exact this safe

/-- If every claim lasts for `k` rounds, one that is answered lasts for one more. -/
theorem lasts_of_answered (plays : B.Plays T strategy.menu) {i k} (listed : i ≤ strategy.last)
    (ok : strategy.isValid T B i) (answered : ¬ (strategy.reason i).isRenamed)
    (all : ∀ j ≤ strategy.last, (strategy.claim j).Lasts T strategy.menu k) :
    (strategy.claim i).Lasts T strategy.menu (k + 1) := by
  intro allowed
  cases reason : strategy.reason i with
  | renamed => simp [reason, Reason.isRenamed] at answered
  | answered cites automorphisms spared =>
  simp only [isValid, isValidGiven, answersAt, reason, Bool.and_eq_true, Bool.or_eq_true, List.all_eq_true,
    allBelow_iff, ble_eq_decide, decide_eq_true_eq] at ok
  obtain ⟨isOpen, (light | ⟨⟨⟨cited, renames⟩, every⟩, answers⟩) | fixed⟩ := ok
  · exact Board.isLight_sound plays light
  rotate_left
  · exact Board.hasFixedPredictor_sound plays fixed
  refine ⟨State.open_of_isOpen isOpen, fun x asked => ?_⟩
  have known := isSubset_iff.1 every x (by simpa using asked)
  generalize unionOf _ spared = indirect at known answers
  clear every reason asked
  induction spared generalizing x with
  | nil =>
    have ⟨asked, direct⟩ : x < width ∧ ¬ has indirect x := by simpa [withSpared] using known
    exact Board.answersWith_sound plays ((answers x asked).resolve_left direct) asked allowed (all i listed)
      (List.forall_mem_map.2 fun j mem => all j (cited j mem))
  | cons pair later ih =>
    simp only [withSpared, cond_eq_ite, Bool.and_eq_true, List.any_eq_true, has_eq] at known
    split at known
    case isFalse => exact ih x known
    rename_i image
    simp only [Nat.lor_eq, Nat.testBit_or, Bool.or_eq_true, testBit_single, decide_eq_true_eq] at known
    obtain known | rfl := known
    · exact ih x known
    have ⟨known, names, mem, matched⟩ := image
    have ok := renames names mem
    have itself := all i listed fun most is => Nat.le_of_succ_le (allowed most is)
    exact (Arena.answers_of_image ok (List.contains_iff_mem.1 matched) (Arena.mapsTo_of_renames ok) (ih _ known)).imp
      fun _ _ next => next.elim itself.of_le fun ⟨_, safe, maps⟩ => safe_of_renames ok maps safe

theorem isValid_sound (plays : B.Plays T strategy.menu) (ok : ∀ i ≤ strategy.last, strategy.isValid T B i) (k) :
    ∀ i ≤ strategy.last, (strategy.claim i).Lasts T strategy.menu k := by
  induction k with
  | zero => exact fun i listed _ => State.open_of_isOpen ((Bool.and_eq_true ..).mp (ok i listed)).1
  | succ k ih =>
    intro i listed
    have valid := ok i listed
    cases reason : strategy.reason i with
    | answered => exact lasts_of_answered plays listed valid (by simp [reason, Reason.isRenamed]) ih
    | renamed j names =>
      simp only [isValid, isValidGiven, reason, Bool.and_eq_true, ble_eq_decide, decide_eq_true_eq] at valid
      obtain ⟨_, ⟨⟨listed, answered⟩, rounds⟩, renames⟩ := valid
      exact fun allowed => safe_of_renames renames (Arena.mapsTo_of_renames renames)
        (lasts_of_answered plays listed (ok j listed) (by simpa using answered) ih (allowed.of_le rounds))

theorem leadsFromStart_sound (fits : strategy.fitsTable T) (plays : B.Plays T strategy.menu) {horizon}
    (ok : strategy.leadsFromStart T B horizon) (first : ∀ k, (strategy.claim 0).Lasts T strategy.menu k) :
    (T.arena strategy.menu).Holds (· < width) horizon (strategy.start.position n) := by
  simp only [leadsFromStart, Bool.and_eq_true, Bool.or_eq_true, List.all_eq_true] at ok
  obtain ⟨⟨merges, within⟩, long⟩ := ok
  have short : (T.arena strategy.menu).Holds (· < width) strategy.rounds (strategy.distinct.position n) :=
    fun k allowed =>
    Board.safe_of_canWin plays allowed ((first k).of_isWithin within allowed) fun h s mem keep =>
      have ⟨set, mem, bit⟩ := State.mem_position.1 mem
      State.mem_position.2 ⟨set, List.mem_filter.2 ⟨mem, keep⟩, bit⟩
  intro k allowed
  suffices safe : (T.arena strategy.menu).Safe (· < width) k (strategy.distinct.position n) from
    merges.elim (safe.of_le <| State.le_of_isWithin ·) fun ok => safe_of_renames ok (Arena.mapsTo_of_renames ok) safe
  obtain long | ⟨settling, enough⟩ := long
  · exact short k (allowed.of_le long)
  cases rounds : strategy.rounds with
  | none => exact short k (by simp [rounds, Allows])
  | some most =>
    refine (short most (by simp [rounds, Allows])).for_ever (unsettled := List.range width) (fun x asked => ?_)
      (fun _ asked => .inr (List.mem_range.2 asked)) ?_ k
    · have listed := menu_mem fits asked
      simp only [fitsTable, fitsMenu, Counting.isKept, Bool.and_eq_true, List.all_eq_true, decide_eq_true_eq] at fits
      exact ⟨plays.settles x asked, (fits.1.2 _ listed).1.2.1, fun p small =>
        isSubset_iff.1 (settling _ listed) p (by simpa using small)⟩
    · have size := State.sumOf_position (S := strategy.distinct) plays.small fun _ => 1
      simp only [sumOf_const, Nat.mul_one] at size
      simp [rounds, plays.counter] at enough
      simp only [List.length_range]; omega

end Strategy
