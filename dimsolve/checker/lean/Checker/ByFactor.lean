import Checker.Covers
import Checker.Scale
/-! Keeping a scale light by a factor: at most `1 / g` of what is at stake survives without a lie (U5, U9). -/

def Scale.fitsFactor (scale : Scale) (scales : List Scale) (m : Menu) (g : Ratio) : Bool :=
  let replies := m.replies.map fun r => (r, scale.after scales r)
  let least := (replies.head?.elim 0 (·.2.capacity))
  (0 < g.den ∧ g.den < g.num ∧ 1 < scale.capacity ∧ 0 < least) && replies.all (least.ble ·.2.capacity) &&
  scale.weights.all fun w =>
    let honest := maxOf (fun (r, next) => next.ifHonest r w.standing) replies
    let lying := maxOf (fun (r, next) => next.ifLying r w.standing) replies
    -- Weights are whole numbers, so a light position weighs at most the capacity less 1.
    (scale.capacity - 1) * (g.num * lying + g.den * (honest - lying)) ≤ (g.num * least - 1) * w.weight

theorem Scale.kept_by_factor {scale : Scale} {scales m g} (mem : scale ∈ scales) (offers : 0 < m.count)
    (fits : scale.fitsFactor scales m g) (factor : m.hasFactor g) : scale.IsKept scales m := by
  intro items load
  simp only [fitsFactor, Bool.and_eq_true, List.all_eq_true, decide_eq_true_eq, ble_eq_decide] at fits
  generalize pairs : (m.replies.map fun r => (r, scale.after scales r)) = replies at fits
  generalize replies.head?.elim 0 (·.2.capacity) = least at fits
  obtain ⟨⟨⟨positive, proper, roomy, _⟩, capacities⟩, fits⟩ := fits
  let honest (a : Item) := maxOf (fun (r, next) => next.ifHonest r a.standing) replies
  let lying (a : Item) := maxOf (fun (r, next) => next.ifLying r a.standing) replies
  have ⟨p, small, cut⟩ := Menu.hasFactor_sound (mass := fun a => honest a - lying a) factor ⟨positive, proper⟩ offers
    load.cells
  refine ⟨p, small, fun r listed answers => .inr ⟨_, after_mem (r := r) mem, ?_⟩⟩
  have paired : (r, scale.after scales r) ∈ replies := pairs ▸ List.mem_map.2 ⟨r, listed, rfl⟩
  generalize scale.after scales r = next at paired
  have each : sumOf (next.weighAfter r) items ≤
      sumOf lying items + massOf Item.cell (fun a => honest a - lying a) items r.honest := by
    rw [massOf, ← sumOf_add]
    refine sumOf_le fun a _ => ?_
    split
    · have : _ ≤ honest a := Nat.le_trans (next.le_ifHonest r a)
        (le_maxOf (f := fun pair : Reply × Scale => pair.2.ifHonest pair.1 a.standing) paired)
      omega
    · exact Nat.le_trans (next.le_ifLying ‹_›)
        (le_maxOf (f := fun pair : Reply × Scale => pair.2.ifLying pair.1 a.standing) paired)
  have total := sumOf_le (L := items) (g := fun a => (g.num * least - 1) * a.weight)
    (f := fun a => (scale.capacity - 1) * (g.num * lying a + g.den * (honest a - lying a)))
    fun a among => fits _ (load.listed a among)
  simp only [sumOf_mul, sumOf_add] at total
  have light := Nat.mul_le_mul_left (g.num * least - 1) (Nat.le_sub_one_of_lt load.light)
  rw [Nat.mul_comm _ (scale.capacity - 1)] at light
  have bound := Nat.le_of_mul_le_mul_left (Nat.le_trans total light) (by omega)
  have scaled := Nat.mul_le_mul_left g.num each
  have := cut r listed answers
  have : 0 < g.num * least := Nat.mul_pos (by omega) ‹_›
  rw [Nat.mul_add] at scaled
  exact Nat.lt_of_lt_of_le (Nat.lt_of_mul_lt_mul_left (a := g.num) (by omega)) (capacities _ paired)
