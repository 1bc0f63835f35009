import Checker.Scale
import Checker.Settling
import Checker.State
/-! Refuting one state on bitsets: by counting, by looking ahead, or by a fixed predictor. -/

/-- The menu of an instance, with sets of hypotheses in its replies. -/
structure Round where
  (count settling : Nat)
  moves : List Reply
  deriving Inhabited

def Table.round {n width} (T : Table n width) (m : Menu) (x : Nat) : Round :=
  ⟨m.count, m.settling, m.replies.map (T.move x m.cells)⟩

/-- Finds a reply to `p` that is not good. Returns what it answers, and all the replies not yet known to be good. -/
@[specialize] def firstBad (good : Reply → Bool) (p : Nat) : List Reply → Option (Nat × List Reply)
  | [] => none
  | move :: moves =>
    bif move.answers p then bif good move then firstBad good p moves else some (move.wrong, move :: moves)
    else match firstBad good p moves with
      | some (wrong, rest) => some (wrong, move :: rest)
      | none => none

/-- Says whether one of so many predictions from `p` on has only good replies. Those that are `lost` are skipped. -/
@[specialize] def hasAnswer (good : Reply → Bool) : (left p lost : Nat) → List Reply → Bool
  | 0, _, _, _ => false
  | left + 1, p, lost, moves =>
    bif has lost p then hasAnswer good left p.succ lost moves else
      match firstBad good p moves with
      | some (wrong, rest) => hasAnswer good left p.succ (lost.lor wrong) rest
      | none => true

theorem firstBad_sound {good p moves move} (mem : move ∈ moves) :
    good move ∨ match firstBad good p moves with
      | some (_, rest) => move ∈ rest
      | none => ¬ move.answers p := by
  induction moves with
  | nil => simp at mem
  | cons first moves ih => simp only [firstBad, cond_eq_ite]; grind

theorem hasAnswer_sound {good left p lost moves} (ok : hasAnswer good left p lost moves) :
    ∃ q < p + left, ∀ move ∈ moves, move.answers q → good move := by
  induction left generalizing p lost moves with
  | zero => simp [hasAnswer] at ok
  | succ left ih =>
    simp only [hasAnswer, cond_eq_ite] at ok
    have rest := @firstBad_sound good p moves
    split at ok
    · have ⟨q, _, all⟩ := ih ok; exact ⟨q, by omega, all⟩
    split at ok
    · have ⟨q, _, all⟩ := ih ok; exact ⟨q, by omega, by grind⟩
    · exact ⟨p, by omega, by grind⟩

/-- The claim that the learner is safe in a state for so many rounds. -/
structure Claim where
  state : State
  rounds : Option Nat
  deriving Inhabited

def Claim.isWithin (one other : Claim) : Bool := one.state.isWithin other.state && roundsLe one.rounds other.rounds

/-- All that the checks of a strategy's states share. -/
structure Board where
  (hypotheses instances : Nat)
  round : Nat → Round
  counter : Counter
  scales : List Scale
  /-- No round has a higher loss, or spends more. -/
  heaviest : Cost

namespace Board
variable (B : Board)

/-- Whether a hypothesis has the time to win. -/
def canWin (rounds : Option Nat) (s : Standing) : Bool :=
  match rounds with
  | none => true
  | some n => s.need.ble (n.mul B.heaviest.loss) || s.room.ble (n.mul B.heaviest.spent)

def isLight (S : State) : Bool :=
  let sizes := S.map fun group => (group.1, B.counter.size group.2)
  anyOf B.scales fun scale => (sumOf (fun size => size.2.mul (scale.weigh size.1)) sizes).blt scale.capacity

/-- U1: says whether some prediction at `x` has only replies that are harmless or lead to a refuted claim. -/
@[inline] def answers (refuted : Claim → Bool) (claim : Claim) (x : Nat) : Bool :=
  let round := B.round x
  let rounds := claim.rounds.map Nat.pred
  let good (move : Reply) :=
    let next := claim.state.after (B.canWin rounds) move.parts
    next.isWithin claim.state || refuted ⟨next, rounds⟩
  hasAnswer good round.count 0 0 round.moves

def answersByCounting (claim : Claim) (x : Nat) : Bool := B.answers (B.isLight ·.state) claim x

/-- U10: says whether counting refutes the claim one round later. -/
def isLast (claim : Claim) : Bool := claim.state.isOpen && allBelow (B.answersByCounting claim) B.instances

/-- Looking further is tried only once no prediction does without it. -/
def answersWith (cited : List Claim) (claim : Claim) (x : Nat) : Bool :=
  B.answers (fun next => B.isLight next.state || cited.any next.isWithin) claim x ||
    B.answers (fun next => B.isLight next.state || cited.any next.isWithin || B.isLast next) claim x

/-- The hypotheses for which a prediction can be a mistake. -/
def _root_.Round.risk (round : Round) (p : Nat) : Nat :=
  unionOf (fun move => bif move.answers p then move.charged else 0) round.moves

/-- The first of the settling predictions that risk the fewest of these hypotheses. -/
def fixedAt (alive x : Nat) : Nat :=
  let round := B.round x
  let risks := ((List.range round.count).filter (has round.settling)).map fun p =>
    (p, B.counter.size (alive.land (round.risk p)))
  (risks.foldl (fun best other => bif other.2.blt best.2 then other else best) (risks.headD (0, 0))).1

/-- Charges each hypothesis the heaviest loss, once for each of these sets that holds it. -/
def chargeAll (S : State) : List Nat → State
  | [] => S
  | risk :: risks =>
    (chargeAll S risks).after (fun _ => true)
      [({ loss := B.heaviest.loss }, risk), ({}, minus (below B.hypotheses) risk)]

/-- U6, U16: says whether a fixed prediction at each instance keeps every hypothesis from its need. -/
def hasFixedPredictor (S : State) : Bool :=
  let fixed := B.fixedAt (unionOf (·.2) S)
  allBelow (fun x => has (B.round x).settling (fixed x)) B.instances &&
    (B.chargeAll S ((List.range B.instances).map fun x => (B.round x).risk (fixed x))).isOpen

/-- The board plays the arena of these menus, and what it relies on is true of them. -/
structure Plays {n width} (T : Table n width) (menu : Nat → Menu) : Prop where
  hypotheses : B.hypotheses = n
  instances : B.instances = width
  small : n < 4000000000
  counter : B.counter = .of n
  round : ∀ x < width, B.round x = T.round (menu x) x
  cells : ∀ x < width, T.hasOnly x (menu x).cells
  settles : ∀ x < width, (menu x).doesSettle
  bounded : (T.arena menu).Bounded (· < width) B.heaviest
  counts : ∀ scale ∈ B.scales, ∀ k L, scale.IsLight L → (T.arena menu).Safe (· < width) k L

variable {B} {n width k : Nat} {T : Table n width} {menu : Nat → Menu} (plays : B.Plays T menu) {claim : Claim}

/-- The claim is true as far as `k` rounds go. -/
def _root_.Claim.Lasts (claim : Claim) (T : Table n width) (menu : Nat → Menu) (k : Nat) : Prop :=
  Allows claim.rounds k → (T.arena menu).Safe (· < width) k (claim.state.position n)

theorem _root_.Claim.Lasts.of_isWithin {other : Claim} (lasts : other.Lasts T menu k) (within : claim.isWithin other) :
    claim.Lasts T menu k := fun allowed => by
  simp only [Claim.isWithin, Bool.and_eq_true] at within
  exact (lasts (allowed.of_le within.2)).of_le (State.le_of_isWithin within.1)

include plays

theorem isLight_sound {S} (light : B.isLight S) : (T.arena menu).Safe (· < width) k (S.position n) := by
  have ⟨scale, mem, light⟩ := List.any_eq_true.1 ((anyOf_eq_any ..).symm.trans light)
  simp only [sumOf_map, Nat.blt_eq, plays.counter] at light
  exact plays.counts scale mem _ _ (Nat.lt_of_le_of_lt (State.sumOf_position plays.small scale.weigh) light)

theorem safe_of_canWin {rounds} {L M : Position n} (allowed : Allows rounds k)
    (safe : (T.arena menu).Safe (· < width) k M) (kept : ∀ h s, (h, s) ∈ L → B.canWin rounds s → (h, s) ∈ M) :
    (T.arena menu).Safe (· < width) k L := by
  refine safe.of_dropped plays.bounded fun h s mem => Classical.or_iff_not_imp_right.2 fun near => kept h s mem ?_
  cases rounds with
  | none => rfl
  | some most =>
    have := Nat.mul_le_mul_right B.heaviest.loss (allowed most rfl)
    have := Nat.mul_le_mul_right B.heaviest.spent (allowed most rfl)
    simp [canWin]; omega

theorem answers_sound {refuted x} (ok : B.answers refuted claim x) (asked : x < width)
    (allowed : Allows claim.rounds (k + 1)) (itself : claim.Lasts T menu k)
    (sound : ∀ next, refuted next → next.Lasts T menu k) :
    (T.arena menu).Answers x fun r =>
      (T.arena menu).Safe (· < width) k ((T.arena menu).after x r (claim.state.position n)) := by
  have ⟨p, small, all⟩ := hasAnswer_sound ok
  rw [plays.round x asked] at small all
  refine ⟨p, by simpa [Table.round] using small, fun r listed wrong => ?_⟩
  have good := all _ (List.mem_map.2 ⟨r, listed, rfl⟩) wrong
  refine safe_of_canWin plays (allows_pred allowed) ?_ fun h s mem keep =>
    (Table.mem_after asked (plays.cells x asked)).2 ⟨keep, mem⟩
  rcases (Bool.or_eq_true ..).mp good with within | refuted
  · exact (itself fun most is => Nat.le_of_succ_le (allowed most is)).of_le (State.le_of_isWithin within)
  · exact sound _ refuted (allows_pred allowed)

theorem isLast_sound (last : B.isLast claim) : claim.Lasts T menu k := by
  simp only [isLast, Bool.and_eq_true, allBelow_iff, plays.instances] at last
  have isOpen := State.open_of_isOpen (n := n) last.1
  induction k with
  | zero => exact fun _ => isOpen
  | succ k ih =>
    exact fun allowed => ⟨isOpen, fun x asked =>
      answers_sound plays (last.2 x asked) asked allowed ih fun _ light _ => isLight_sound plays light⟩

theorem answersWith_sound {cited x} (ok : B.answersWith cited claim x) (asked : x < width)
    (allowed : Allows claim.rounds (k + 1)) (itself : claim.Lasts T menu k)
    (others : ∀ other ∈ cited, other.Lasts T menu k) :
    (T.arena menu).Answers x fun r =>
      (T.arena menu).Safe (· < width) k ((T.arena menu).after x r (claim.state.position n)) := by
  have near (next : Claim) (refuted : B.isLight next.state || cited.any next.isWithin) : next.Lasts T menu k := by
    simp only [Bool.or_eq_true, List.any_eq_true] at refuted
    exact refuted.elim (fun light _ => isLight_sound plays light)
      fun ⟨_, mem, within⟩ => (others _ mem).of_isWithin within
  rcases (Bool.or_eq_true ..).mp ok with ok | ok
  · exact answers_sound plays ok asked allowed itself near
  · exact answers_sound plays ok asked allowed itself fun next refuted =>
      ((Bool.or_eq_true ..).mp refuted).elim (near next) (isLast_sound plays)

theorem has_chargeAll {S : State} {h s} (small : h < n) (alive : S.Has h s) (risks : List Nat) :
    (B.chargeAll S risks).Has h ⟨s.need - B.heaviest.loss * risks.countP (·.testBit h), s.lies, s.room⟩ := by
  induction risks with
  | nil => exact alive
  | cons risk risks ih =>
    by_cases bit : risk.testBit h
    · exact State.has_after.2 ⟨rfl, _, _, ih, ⟨_, .head _, bit⟩, by simp [Standing.pay_iff, bit, Nat.mul_add]; omega⟩
    · exact State.has_after.2 ⟨rfl, _, _, ih, ⟨_, .tail _ (.head _), by simp [bit, small, plays.hypotheses]⟩,
        by simp [Standing.pay_iff, bit]⟩

theorem hasFixedPredictor_sound {S} (ok : B.hasFixedPredictor S) :
    (T.arena menu).Safe (· < width) k (S.position n) := by
  simp only [hasFixedPredictor, Bool.and_eq_true, allBelow_iff, plays.instances, has_eq] at ok
  generalize B.fixedAt _ = fixed at ok
  refine Arena.safe_of_fixed plays.bounded (fun x => ((B.round x).risk (fixed x)).testBit) plays.settles
    (fun x asked => ?_) k (unsettled := List.range width) (fun _ asked => .inr (List.mem_range.2 asked))
    fun h s mem => ?_
  · have settling := ok.1 x asked
    rw [plays.round x asked] at settling ⊢
    refine ⟨fixed x, settling, fun r listed wrong h small cost found charges => ?_⟩
    have ⟨set, mem, bit⟩ := (Table.mem_move asked (plays.cells x asked) small).2 found
    refine testBit_unionOf.2 ⟨_, List.mem_map.2 ⟨r, listed, rfl⟩, ?_⟩
    rw [testBit_cond, Bool.and_eq_true]
    exact ⟨wrong, testBit_unionOf.2 ⟨_, mem, by simp [charges, bit]⟩⟩
  · have isOpen := State.open_of_isOpen ok.2 h _
      (State.mem_position.2 (has_chargeAll plays h.2 (State.mem_position.1 mem) _))
    simp only [Standing.isWon_iff, List.countP_map, Function.comp_def] at isOpen; omega

end Board
