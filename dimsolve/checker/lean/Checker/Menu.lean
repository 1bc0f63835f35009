import Spec
import Checker.Bits
import Checker.Sums
/-! A round as a proof states it. Cells and predictions are numbers, and sets of them are bitsets. -/

/-- Whether a round with this cost is a mistake. -/
def Cost.charges (cost : Cost) : Bool := !(cost.loss.beq 0 && cost.spent.beq 0)

/-- Whether the adversary likes the second cost at least as much. -/
def Cost.le (one other : Cost) : Bool := one.loss.ble other.loss && other.lies.ble one.lies && one.spent.ble other.spent

structure Reply where
  /-- The predictions that it answers. -/
  wrong : Nat
  /-- The cells that survive it, by their costs. -/
  parts : List (Cost × Nat)
  deriving DecidableEq, Inhabited

structure Menu where
  /-- The number of the rules that hold here. -/
  rules : Nat
  /-- The learner's choices, by their numbers in the game. Elsewhere, a prediction is a position in this list. -/
  predictions : List Nat
  cells : List Nat
  replies : List Reply
  /-- Predictions that spend nothing, and after whose every reply some prediction is never a mistake. -/
  settling : Nat
  deriving Inhabited

namespace Reply

@[inline] def answers (r : Reply) (p : Nat) : Bool := has r.wrong p

/-- What the reply costs if the target has the cell `c`; `none` if that does not survive. -/
def cost (r : Reply) (c : Nat) : Option Cost := (r.parts.find? fun part => has part.2 c).map (·.1)

/-- The cells that survive at a cost that passes the test. -/
@[inline] def cellsWith (r : Reply) (test : Cost → Bool) : Nat :=
  unionOf (fun part => bif test part.1 then part.2 else 0) r.parts

def survivors (r : Reply) : Nat := r.cellsWith fun _ => true
def charged (r : Reply) : Nat := r.cellsWith (·.charges)
def spending (r : Reply) : Nat := r.cellsWith fun cost => !cost.spent.beq 0
/-- The cells that survive without a lie. -/
def honest (r : Reply) : Nat := r.cellsWith (·.lies.beq 0)
/-- The cells for which the reply is a mistake without a lie. -/
def hurt (r : Reply) : Nat := r.cellsWith fun cost => cost.lies.beq 0 && cost.charges

variable {r : Reply} {c : Nat} {cost : Cost}

theorem answers_iff {p} : r.answers p ↔ r.wrong.testBit p := by simp [answers]

theorem part_of_cost (found : r.cost c = some cost) : ∃ part ∈ r.parts, part.1 = cost ∧ part.2.testBit c := by
  obtain ⟨part, first, rfl⟩ := Option.map_eq_some_iff.1 found
  exact ⟨part, List.mem_of_find?_eq_some first, rfl, by simpa using List.find?_some first⟩

theorem mem_cellsWith {test} (found : r.cost c = some cost) (passes : test cost) : (r.cellsWith test).testBit c := by
  obtain ⟨part, mem, rfl, bit⟩ := part_of_cost found
  exact testBit_unionOf.2 ⟨part, mem, by simp [passes, bit]⟩

end Reply

namespace Menu
variable {m : Menu}

def count (m : Menu) : Nat := m.predictions.length

/-- The predictions to which some reply passes the test. -/
@[inline] def risky (m : Menu) (test : Reply → Bool) : Nat :=
  unionOf (fun r => bif test r then r.wrong else 0) m.replies

theorem testBit_risky {test p} : (m.risky test).testBit p ↔ ∃ r ∈ m.replies, r.answers p ∧ test r := by
  simp [risky, Reply.answers, and_comm]

/-- No reply to the prediction `p` has one of these cells on its `side`, such as among its survivors. -/
def Spares (m : Menu) (side : Reply → Nat) (cells p : Nat) : Prop :=
  p < m.count ∧ ∀ r ∈ m.replies, r.answers p → ∀ c, cells.testBit c → ¬ (side r).testBit c

/-- The first prediction that spares these cells. -/
@[specialize] def sparing (m : Menu) (side : Reply → Nat) (cells : Nat) : Option Nat :=
  let risky := m.risky fun r => meets cells (side r)
  let p := firstMissing risky
  if p < m.count ∧ !has risky p then some p else none

theorem sparing_spares {side cells p} (found : m.sparing side cells = some p) : m.Spares side cells p := by
  simp only [sparing, Option.ite_none_right_eq_some, Option.some.injEq] at found
  obtain ⟨⟨small, safe⟩, same⟩ := found
  rw [same] at small safe
  refine ⟨small, fun r mem answers c one other => ?_⟩
  have : (m.risky fun r => meets cells (side r)).testBit p :=
    testBit_risky.2 ⟨r, mem, answers, meets_iff.2 ⟨c, one, other⟩⟩
  simp [this] at safe

theorem exists_spares {side cells} (found : (m.sparing side cells).isSome) : ∃ p, m.Spares side cells p :=
  have ⟨p, found⟩ := Option.isSome_iff_exists.1 found
  ⟨p, sparing_spares found⟩

end Menu
