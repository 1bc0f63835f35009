/-! All that a referee must read: what a learner is, what it means to be forced into `d` mistakes, and the models. -/

/-- What a round costs the learner (`loss`, `spent`) and the adversary (`lies`). In most models a loss is a mistake. -/
structure Cost where
  (loss lies spent : Nat := 0)
  deriving DecidableEq

/-- A round: the adversary shows an instance, the learner predicts, and the adversary gives some feedback. -/
structure Game (Hypothesis Instance Prediction Feedback : Type) where
  /-- What the round costs if this hypothesis is the target; `none` if it cannot give that feedback. -/
  round : Hypothesis → Instance → Prediction → Feedback → Option Cost
  /-- The most lies that the adversary may tell, and the most that the learner may spend. -/
  (lies budget : Nat := 0)
  /-- The most rounds, if there is a limit. -/
  horizon : Option Nat := none
  /-- The loss before the first round, if this hypothesis is the target. -/
  offset : Hypothesis → Nat := fun _ => 0

/-- A learner sees the instances and the feedback so far, the latest first, and the new instance. -/
abbrev Learner (Instance Prediction Feedback : Type) := List (Instance × Feedback) → Instance → Prediction

namespace Game
variable {Hypothesis Instance Prediction Feedback : Type} (G : Game Hypothesis Instance Prediction Feedback)

/-- The total cost of a stream for the learner `A` and the target `h`; `none` if `h` does not explain the stream. -/
def total (A : Learner Instance Prediction Feedback) (h : Hypothesis) :
    (past stream : List (Instance × Feedback)) → Option Cost
  | _, [] => some {}
  | past, (x, f) :: rest => do
    let now ← G.round h x (A past x) f
    let later ← total A h ((x, f) :: past) rest
    some ⟨now.loss + later.loss, now.lies + later.lies, now.spent + later.spent⟩

/-- With the target `h`, some stream that keeps to the horizon and to the lies has this cost for `A`. -/
def CanCost (A : Learner Instance Prediction Feedback) (h : Hypothesis) (cost : Cost) : Prop :=
  ∃ stream, G.total A h [] stream = some cost ∧ cost.lies ≤ G.lies ∧ ∀ T ∈ G.horizon, stream.length ≤ T

/-- Some learner loses at most `d`, and keeps to the budget, for every target and on every stream. -/
def AtMost (d : Nat) : Prop :=
  ∃ A, ∀ h cost, G.CanCost A h cost → G.offset h + cost.loss ≤ d ∧ cost.spent ≤ G.budget

/-- Every learner can be forced to lose `d`, or else to pass the budget. -/
def AtLeast (d : Nat) : Prop :=
  ∀ A, ∃ h cost, G.CanCost A h cost ∧ (d ≤ G.offset h + cost.loss ∨ G.budget < cost.spent)

def HasValue (d : Nat) : Prop := G.AtMost d ∧ G.AtLeast d

def IsInfinite : Prop := ∀ d, G.AtLeast d

end Game

/-! ## The models

There are `k` labels. `H h x` is the label of `h` at `x`, or the list of the labels that it allows there. Where `h` is
undefined that is `none` or the empty list, and `h` explains no feedback. -/

variable {Hypothesis Instance : Type} {k : Nat}

/-- The cost of a round: a loss of 1 if the learner is `wrong`, and a lie if the adversary is `lying`. -/
def mistakeIf (wrong : Bool) (lying : Bool := false) : Option Cost := some { loss := wrong.toNat, lies := lying.toNat }

/-- The learner is shown the correct label `y`. To show another than the target's is a lie. -/
def Ldim (H : Hypothesis → Instance → Option (Fin k)) : Game Hypothesis Instance (Fin k) (Fin k) where
  round h x p y := if H h x ≠ none then mistakeIf (p ≠ y) (lying := H h x ≠ some y) else none

/-- The same, for a learner who names up to `m` labels. -/
def ListLdim (m : Nat) (H : Hypothesis → Instance → Option (Fin k)) :
    Game Hypothesis Instance { list : List (Fin k) // list.length ≤ m } (Fin k) where
  round h x p y := if H h x ≠ none then mistakeIf (y ∉ p.val) (lying := H h x ≠ some y) else none

/-- The learner is shown the set `S` of all correct labels. -/
def LDset (H : Hypothesis → Instance → List (Fin k)) : Game Hypothesis Instance (Fin k) (List (Fin k)) where
  round h x p S := if S ≠ [] ∧ S ⊆ H h x ∧ H h x ⊆ S then mistakeIf (p ∉ S) else none

/-- The learner is shown one correct label `y`, and whether it was wrong. -/
def LDknown (H : Hypothesis → Instance → List (Fin k)) : Game Hypothesis Instance (Fin k) (Fin k × Bool) where
  round h x p := fun (y, wrong) => if y ∈ H h x ∧ (wrong ↔ p ∉ H h x) then mistakeIf wrong else none

/-- The learner is shown one correct label `y`, and no more. -/
def LDunknown (H : Hypothesis → Instance → List (Fin k)) : Game Hypothesis Instance (Fin k) (Fin k) where
  round h x p y := if y ∈ H h x then mistakeIf (p ∉ H h x) else none

/-- The learner is shown a set `S` of the family that holds the target's label, and is right if `S` holds its own. -/
def SLdim (family : List (List (Fin k))) (H : Hypothesis → Instance → Option (Fin k)) :
    Game Hypothesis Instance (Fin k) (List (Fin k)) where
  round h x p S := if (∃ y ∈ H h x, y ∈ S) ∧ S ∈ family then mistakeIf (p ∉ S) else none

/-- The learner hears only whether it was wrong. A lie takes another label than the target's to be the correct one. -/
def BLdim (H : Hypothesis → Instance → List (Fin k)) : Game Hypothesis Instance (Fin k) Bool where
  round h x p wrong :=
    if H h x = [] then none
    else if wrong ↔ p ∉ H h x then mistakeIf wrong
    else if 1 < k then mistakeIf wrong (lying := true) else none

/-- For each cell and then for each prediction: the feedback that a target with that cell can give, with its cost. -/
abbrev RoundTable (k : Nat) := List (List (Fin k) × List (List (Nat × Cost)))

/-- A model that is stated by tables, of which number `tableAt x` holds at `x`. There are `n` predictions; a table that
offers fewer repeats them. An infinite loss is stated as spending more than the budget. -/
def Stated (n : Nat) (tables : List (RoundTable k)) (tableAt : Instance → Nat)
    (H : Hypothesis → Instance → List (Fin k)) : Game Hypothesis Instance (Fin n) Nat where
  round h x p f := do
    let outcomes ← (← tables[tableAt x]?).lookup (H h x)
    (← outcomes[p % outcomes.length]?).lookup f
