import Checker.Menu
/-! The game that proofs speak of, which has menus for rules, and what it means that the learner is safe in it. -/

/-- The loss that a hypothesis still needs, the lies that it has left, and what must be spent to pass the budget. -/
structure Standing where
  (need lies room : Nat)
  deriving DecidableEq

namespace Standing
variable {s t u : Standing} {cost : Cost}

def isWon (s : Standing) : Bool := s.need.beq 0 || s.room.beq 0

/-- Whether the adversary likes `t` at least as much as `s`. -/
@[inline] def le (s t : Standing) : Bool := t.need.ble s.need && (s.lies.ble t.lies && t.room.ble s.room)

/-- The standing after a round; `none` if that takes too many lies. -/
@[inline] def pay (s : Standing) (cost : Cost) : Option Standing :=
  bif cost.lies.ble s.lies then
    evaluated (s.need.sub cost.loss) fun need => evaluated (s.lies.sub cost.lies) fun lies =>
      evaluated (s.room.sub cost.spent) fun room => some ⟨need, lies, room⟩
  else none

theorem isWon_iff : s.isWon ↔ s.need = 0 ∨ s.room = 0 := by simp [isWon]
theorem le_iff : s.le t ↔ t.need ≤ s.need ∧ s.lies ≤ t.lies ∧ t.room ≤ s.room := by simp [le]
theorem pay_iff : s.pay cost = some t ↔
    cost.lies ≤ s.lies ∧ t = ⟨s.need - cost.loss, s.lies - cost.lies, s.room - cost.spent⟩ := by
  simp [pay, cond_eq_ite, eq_comm]

theorem le_refl (s : Standing) : s.le s := by simp [le]
theorem le_trans (one : s.le t) (other : t.le u) : s.le u := by simp only [le_iff] at *; omega
theorem isWon_of_le (le : s.le t) (won : s.isWon) : t.isWon := by simp only [le_iff, isWon_iff] at *; omega

theorem pay_le (le : s.le t) (paid : s.pay cost = some u) : ∃ v, t.pay cost = some v ∧ u.le v := by
  obtain ⟨_, rfl⟩ := pay_iff.1 paid
  simp only [le_iff] at le
  exact ⟨_, pay_iff.2 ⟨by omega, rfl⟩, by simp only [le_iff]; omega⟩

theorem le_of_free (free : ¬ cost.charges) (paid : s.pay cost = some t) : t.le s := by
  obtain ⟨_, rfl⟩ := pay_iff.1 paid
  simp [Cost.charges] at free
  simp [le_iff, free]

end Standing

structure Arena where
  hypotheses : Nat
  /-- The number of the cell of a hypothesis at an instance. -/
  code : Nat → Nat → Nat
  menu : Nat → Menu

/-- The live hypotheses, each with its standing. -/
abbrev Position (n : Nat) := List (Fin n × Standing)

/-- The adversary likes `M` at least as much as `L`. -/
def Position.Le {n} (L M : Position n) : Prop := ∀ h s, (h, s) ∈ L → ∃ t, (h, t) ∈ M ∧ s.le t

infix:50 " ≼ " => Position.Le

theorem Position.Le.of_subset {n} {L M : Position n} (sub : L ⊆ M) : L ≼ M := fun _ s mem => ⟨s, sub mem, s.le_refl⟩
theorem Position.Le.refl {n} (L : Position n) : L ≼ L := .of_subset fun _ => id

theorem Position.Le.trans {n} {L M N : Position n} (one : L ≼ M) (other : M ≼ N) : L ≼ N := fun h s mem =>
  have ⟨t, mem, le⟩ := one h s mem
  have ⟨u, mem, le'⟩ := other h t mem
  ⟨u, mem, Standing.le_trans le le'⟩

def Position.Open {n} (L : Position n) : Prop := ∀ h s, (h, s) ∈ L → ¬ s.isWon

/-- A limit on the rounds, if there is one, allows `n` of them. -/
def Allows (rounds : Option Nat) (n : Nat) : Prop := ∀ most ∈ rounds, n ≤ most

theorem allows_pred {rounds n} (allowed : Allows rounds (n + 1)) : Allows (rounds.map Nat.pred) n := by
  cases rounds <;> simp_all [Allows]; omega

namespace Arena
variable (A : Arena) (asked : Nat → Prop)

def after (x : Nat) (r : Reply) (L : Position A.hypotheses) : Position A.hypotheses :=
  L.filterMap fun (h, s) => ((r.cost (A.code h x)).bind s.pay).map (h, ·)

/-- The learner has a prediction at `x` whose every reply is good. -/
def Answers (x : Nat) (good : Reply → Prop) : Prop :=
  ∃ p < (A.menu x).count, ∀ r ∈ (A.menu x).replies, r.answers p → good r

/-- For so many rounds, at the instances that may be asked, the learner can keep every hypothesis from winning. -/
def Safe : Nat → Position A.hypotheses → Prop
  | 0, L => L.Open
  | n + 1, L => L.Open ∧ ∀ x, asked x → A.Answers x fun r => Safe n (A.after x r L)

/-- The position is safe for as many rounds as are allowed. -/
def Holds (rounds : Option Nat) (L : Position A.hypotheses) : Prop := ∀ n, Allows rounds n → A.Safe asked n L

/-- The reply is a mistake for nobody. -/
def Harmless (x : Nat) (r : Reply) (L : Position A.hypotheses) : Prop :=
  ∀ h s, (h, s) ∈ L → ∀ cost, r.cost (A.code h x) = some cost → ¬ cost.charges

variable {A asked} {L M : Position A.hypotheses} {x n : Nat} {r : Reply}

theorem mem_after {h t} : (h, t) ∈ A.after x r L ↔
    ∃ s cost, (h, s) ∈ L ∧ r.cost (A.code h x) = some cost ∧ s.pay cost = some t := by
  simp [after, Option.bind_eq_some_iff]; grind

theorem after_le (le : L ≼ M) : A.after x r L ≼ A.after x r M := by
  intro h u mem
  have ⟨s, cost, mem, found, paid⟩ := mem_after.1 mem
  have ⟨t, mem, le⟩ := le h s mem
  have ⟨v, paid, le⟩ := Standing.pay_le le paid
  exact ⟨v, mem_after.2 ⟨t, cost, mem, found, paid⟩, le⟩

theorem Harmless.le (harmless : A.Harmless x r L) : A.after x r L ≼ L := fun h _ mem =>
  have ⟨s, cost, mem, found, paid⟩ := mem_after.1 mem
  ⟨s, mem, Standing.le_of_free (harmless h s mem cost found) paid⟩

theorem Answers.imp {good better : Reply → Prop} (answers : A.Answers x good)
    (so : ∀ r ∈ (A.menu x).replies, good r → better r) : A.Answers x better :=
  have ⟨p, small, all⟩ := answers
  ⟨p, small, fun r mem wrong => so r mem (all r mem wrong)⟩

theorem Safe.open (safe : A.Safe asked n L) : L.Open := by
  cases n with
  | zero => exact safe
  | succ => exact safe.1

/-- U3: a position is safe if the adversary likes a safe one at least as much. -/
theorem Safe.of_le (safe : A.Safe asked n M) (le : L ≼ M) : A.Safe asked n L := by
  have isOpen {L M : Position A.hypotheses} (le : L ≼ M) (other : M.Open) : L.Open := fun h s mem won =>
    have ⟨t, mem, le⟩ := le h s mem
    other h t mem (Standing.isWon_of_le le won)
  induction n generalizing L M with
  | zero => exact isOpen le safe
  | succ n ih => exact ⟨isOpen le safe.1, fun x ok => (safe.2 x ok).imp fun _ _ next => ih next (after_le le)⟩

/-- Fewer rounds and fewer instances help the learner. -/
theorem Safe.shorter {m} {fewer : Nat → Prop} (safe : A.Safe asked n L) (le : m ≤ n) (sub : ∀ x, fewer x → asked x) :
    A.Safe fewer m L := by
  induction m generalizing n L with
  | zero => exact safe.open
  | succ m ih =>
    obtain ⟨n, rfl⟩ : ∃ k, n = k + 1 := ⟨n - 1, by omega⟩
    exact ⟨safe.1, fun x ok => (safe.2 x (sub x ok)).imp fun _ _ next => ih next (by omega)⟩

/-- U1: a reply that does not help the adversary needs no proof. -/
theorem safe_of_answers (isOpen : L.Open)
    (answers : ∀ x, asked x → A.Answers x fun r => A.after x r L ≼ L ∨ A.Safe asked n (A.after x r L)) :
    A.Safe asked (n + 1) L := by
  suffices ∀ m, m ≤ n + 1 → A.Safe asked m L from this _ (Nat.le_refl _)
  intro m
  induction m with
  | zero => exact fun _ => isOpen
  | succ m ih =>
    exact fun le => ⟨isOpen, fun x ok => (answers x ok).imp fun _ _ next =>
      next.elim (ih (by omega)).of_le (·.shorter (by omega) fun _ => id)⟩

theorem Holds.open {rounds} (holds : A.Holds asked rounds L) : L.Open := (holds 0 (by simp [Allows])).open

theorem Holds.of_le {rounds} (holds : A.Holds asked rounds M) (le : L ≼ M) : A.Holds asked rounds L :=
  fun n allowed => (holds n allowed).of_le le

/-- One prediction serves for any number of rounds, since there are only finitely many predictions. -/
theorem Holds.answers {rounds} (holds : A.Holds asked rounds L) (more : Allows rounds 1) (ok : asked x) :
    A.Answers x fun r => A.Holds asked (rounds.map Nat.pred) (A.after x r L) := by
  match rounds with
  | some 0 => simp [Allows] at more
  | some (n + 1) =>
    exact ((holds (n + 1) (by simp [Allows])).2 x ok).imp fun _ _ safe m le => safe.shorter (le n rfl) fun _ => id
  | none =>
    apply Classical.byContradiction
    intro no
    have fails : ∀ p, ∃ n, p < (A.menu x).count →
        ∃ r ∈ (A.menu x).replies, r.answers p ∧ ¬ A.Safe asked n (A.after x r L) := by
      intro p
      apply Classical.byContradiction
      refine fun never => no ⟨p, by have := not_exists.1 never 0; grind,
        fun r mem wrong n _ => by have := not_exists.1 never n; grind⟩
    have ⟨depth, fails⟩ := Classical.skolem.1 fails
    have ⟨p, small, all⟩ := (holds (maxOf depth (List.range (A.menu x).count) + 1) (by simp [Allows])).2 x ok
    have ⟨r, mem, wrong, lost⟩ := fails p small
    exact lost ((all r mem wrong).shorter (le_maxOf (List.mem_range.2 small)) fun _ => id)

/-- No round costs more than `heaviest`. -/
def Bounded (A : Arena) (asked : Nat → Prop) (heaviest : Cost) : Prop :=
  ∀ x, asked x → ∀ r ∈ (A.menu x).replies, ∀ part ∈ r.parts, part.1.loss ≤ heaviest.loss ∧ part.1.spent ≤ heaviest.spent

/-- U2: a hypothesis that has no time to win can be dropped. -/
theorem Safe.of_dropped {heaviest} (bounded : A.Bounded asked heaviest) (safe : A.Safe asked n M)
    (kept : ∀ h s, (h, s) ∈ L → (h, s) ∈ M ∨ (n * heaviest.loss < s.need ∧ n * heaviest.spent < s.room)) :
    A.Safe asked n L := by
  have isOpen {n} {L M : Position A.hypotheses} (other : M.Open) (kept : ∀ h s, (h, s) ∈ L →
      (h, s) ∈ M ∨ (n * heaviest.loss < s.need ∧ n * heaviest.spent < s.room)) : L.Open := fun h s mem =>
    (kept h s mem).elim (other h s) (by rw [Standing.isWon_iff]; omega)
  induction n generalizing L M with
  | zero => exact isOpen safe kept
  | succ n ih =>
    refine ⟨isOpen safe.1 kept, fun x ok => (safe.2 x ok).imp fun r reply next => ih next fun h t mem => ?_⟩
    have ⟨s, cost, mem, found, paid⟩ := mem_after.1 mem
    refine (kept h s mem).imp (fun mem => mem_after.2 ⟨s, cost, mem, found, paid⟩) fun far => ?_
    obtain ⟨part, among, rfl, _⟩ := Reply.part_of_cost found
    have := bounded x ok r reply part among
    obtain ⟨_, rfl⟩ := Standing.pay_iff.1 paid
    simp only [Nat.succ_mul] at far ⊢; omega

end Arena
