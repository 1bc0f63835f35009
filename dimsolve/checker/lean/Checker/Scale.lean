import Checker.Arena
/-! The one rule that counts: a position is safe if it is light on a scale that the learner can keep light.

A scale gives each standing a weight. Halving, counting with a factor, Berlekamp's count, the weights of costs and the
count of lives are all scales. `Weights.lean` checks that they can be kept. -/

structure Weight where
  standing : Standing
  weight : Nat

structure Scale where
  /-- A standing has the weight of the first of these that the adversary likes at least as much. -/
  weights : List Weight
  /-- A position is light if it weighs less than this. -/
  capacity : Nat
  /-- The scale to use after a round, by the cost of the reply's first part. By default it is this one. -/
  next : List (Cost × Nat)
  /-- If not 0, the least weight of a hypothesis that must never be charged. -/
  top : Nat

/-- A hypothesis in one round: its cell, and its place on the scale. -/
structure Item extends Weight where
  cell : Nat

namespace Scale

def find (scale : Scale) (s : Standing) : Option Weight := scale.weights.find? (s.le ·.standing)

def weigh (scale : Scale) (s : Standing) : Nat :=
  match scale.find s with
  | some found => found.weight
  | none => scale.capacity

def IsLight (scale : Scale) {n} (L : Position n) : Prop := sumOf (scale.weigh ·.2) L < scale.capacity

def after (scale : Scale) (scales : List Scale) (r : Reply) : Scale :=
  (do scales[← scale.next.lookup (← r.parts.head?).1]?).getD scale

/-- The weight after a round of this cost; nothing if the hypothesis does not survive. -/
def weighPaid (scale : Scale) (s : Standing) (cost : Cost) : Nat := (s.pay cost).elim 0 scale.weigh

def weighAfter (scale : Scale) (r : Reply) (a : Item) : Nat := (r.cost a.cell).elim 0 (scale.weighPaid a.standing)

/-- The highest weight that a standing can have after the reply, at a cost that passes the test. -/
@[specialize] def highest (scale : Scale) (r : Reply) (test : Cost → Bool) (s : Standing) : Nat :=
  maxOf (fun part => bif test part.1 then scale.weighPaid s part.1 else 0) r.parts

def ifHonest (scale : Scale) (r : Reply) : Standing → Nat := scale.highest r fun _ => true
def ifLying (scale : Scale) (r : Reply) : Standing → Nat := scale.highest r (!·.lies.beq 0)

/-- Some items with cells of the menu, which are light on the scale. -/
structure Load (scale : Scale) (m : Menu) (items : List Item) : Prop where
  cells : ∀ a ∈ items, a.cell ∈ m.cells
  listed : ∀ a ∈ items, a.toWeight ∈ scale.weights
  light : sumOf (·.weight) items < scale.capacity

/-- The reply is a mistake for none of the items, or leaves them light on one of the scales. -/
def StaysLight (scales : List Scale) (items : List Item) (r : Reply) : Prop :=
  (∀ a ∈ items, ∀ cost, r.cost a.cell = some cost → ¬ cost.charges) ∨
    ∃ next ∈ scales, sumOf (next.weighAfter r) items < next.capacity

def IsKept (scale : Scale) (scales : List Scale) (m : Menu) : Prop :=
  ∀ items, scale.Load m items → ∃ p < m.count, ∀ r ∈ m.replies, r.answers p → StaysLight scales items r

/-- A hypothesis that has won is too heavy by itself. -/
def isProper (scale : Scale) : Bool := scale.weights.all (!·.standing.isWon)

variable {scale : Scale} {scales : List Scale} {r : Reply} {a : Item}

theorem after_mem (mem : scale ∈ scales) : scale.after scales r ∈ scales := by
  unfold after
  generalize found : (do scales[← scale.next.lookup (← r.parts.head?).1]? : Option Scale) = next
  cases next with
  | none => exact mem
  | some next =>
    simp only [bind, Option.bind_eq_some_iff] at found
    have ⟨_, _, _, _, found⟩ := found
    exact List.mem_of_getElem? found

theorem weighAfter_le {test : Cost → Bool} (passes : ∀ cost, r.cost a.cell = some cost → test cost) :
    scale.weighAfter r a ≤ scale.highest r test a.standing := by
  cases found : r.cost a.cell with
  | none => simp [weighAfter, found]
  | some cost =>
    obtain ⟨part, mem, rfl, _⟩ := Reply.part_of_cost found
    exact Nat.le_trans (by simp [weighAfter, found, passes _ found]) (le_maxOf mem)

theorem le_ifHonest (scale : Scale) (r a) : scale.weighAfter r a ≤ scale.ifHonest r a.standing :=
  weighAfter_le fun _ _ => rfl

theorem le_ifLying (scale : Scale) (lying : ¬ r.honest.testBit a.cell) :
    scale.weighAfter r a ≤ scale.ifLying r a.standing :=
  weighAfter_le fun cost found => by
    have := mt (Reply.mem_cellsWith (test := (·.lies.beq 0)) found) lying
    simpa using this

end Scale

/-- The rule of weights. -/
theorem Arena.safe_of_light {A : Arena} {asked : Nat → Prop} {scales : List Scale}
    (cells : ∀ x, asked x → ∀ h < A.hypotheses, A.code h x ∈ (A.menu x).cells)
    (proper : ∀ scale ∈ scales, scale.isProper) (kept : ∀ x, asked x → ∀ scale ∈ scales, scale.IsKept scales (A.menu x))
    (n : Nat) {scale} (mem : scale ∈ scales) {L : Position A.hypotheses} (light : scale.IsLight L) :
    A.Safe asked n L := by
  induction n using Nat.strongRecOn generalizing scale L with
  | _ n ih =>
  -- Move each hypothesis to its place on the scale, which can only help the adversary.
  let place (s : Standing) : Weight := (scale.find s).getD ⟨s, scale.capacity⟩
  have weight s : (place s).weight = scale.weigh s := by simp only [place, Scale.weigh]; split <;> simp [*]
  have placed : ∀ e ∈ L, place e.2 ∈ scale.weights ∧ e.2.le (place e.2).standing := fun e among => by
    have small := Nat.lt_of_le_of_lt (le_sumOf (f := (scale.weigh ·.2)) among) light
    cases found : scale.find e.2 with
    | none => simp [Scale.weigh, found] at small
    | some w =>
      have le := List.find?_some (p := fun w : Weight => e.2.le w.standing) found
      simpa [place, found] using ⟨List.mem_of_find?_eq_some found, le⟩
  let M : Position A.hypotheses := L.map fun e => (e.1, (place e.2).standing)
  refine Safe.of_le (M := M) ?_ fun h s among => ⟨_, List.mem_map.2 ⟨_, among, rfl⟩, (placed _ among).2⟩
  have isOpen : M.Open := fun h s among => by
    obtain ⟨e, alive, same⟩ := List.mem_map.1 among
    cases same
    simpa using List.all_eq_true.1 (proper _ mem) _ (placed e alive).1
  cases n with
  | zero => exact isOpen
  | succ n =>
    refine safe_of_answers isOpen fun x ok => ?_
    have answers : A.Answers x _ := kept x ok scale mem (L.map fun e => ⟨place e.2, A.code e.1 x⟩)
      ⟨List.forall_mem_map.2 fun e _ => cells x ok _ e.1.2, List.forall_mem_map.2 fun e among => (placed e among).1,
        by simpa only [sumOf_map, weight, Scale.IsLight] using light⟩
    refine answers.imp fun r _ stays => stays.imp (fun free => Harmless.le fun h s among => ?_) ?_
    · obtain ⟨e, alive, same⟩ := List.mem_map.1 among
      cases same
      exact free _ (List.mem_map.2 ⟨e, alive, rfl⟩)
    · refine fun ⟨next, listed, light⟩ => ih n (by omega) listed (Nat.lt_of_le_of_lt ?_ light)
      simp only [after, sumOf_filterMap, sumOf_map, M]
      refine sumOf_le fun e _ => ?_
      simp only [Scale.weighAfter]
      cases r.cost (A.code e.1 x) <;> simp [Scale.weighPaid, Function.comp_def]
