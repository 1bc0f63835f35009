/-! The value of a tiny game for a few rounds, by trying every play on `Game.total`. It uses nothing of the checker. -/

class Finite (α : Type) where
  all : List α

instance {n} : Finite (Fin n) := ⟨List.finRange n⟩
instance : Finite Bool := ⟨[true, false]⟩
instance {α β} [Finite α] [Finite β] : Finite (α × β) := ⟨Finite.all.flatMap fun a => Finite.all.map (a, ·)⟩
instance {k} : Finite (List (Fin k)) := ⟨(List.finRange k).foldr (fun y sets => sets ++ sets.map (y :: ·)) [[]]⟩
instance {α} {p : α → Prop} [DecidablePred p] [Finite α] : Finite (Subtype p) :=
  ⟨Finite.all.filterMap fun a => if h : p a then some ⟨a, h⟩ else none⟩

def infinite := 1000000

section
variable {H X P F : Type} [Finite H] [Finite X] [Finite P] [Finite F]

/-- The most that any target has cost the learner who made these predictions; `none` if no target is left. -/
def worst (G : Game H X P F) (predictions : List P) (last : P) (stream : List (X × F)) : Option Nat :=
  List.max? <| Finite.all.filterMap fun h => do
    let cost ← G.total (fun past _ => predictions.getD past.length last) h [] stream
    guard (cost.lies ≤ G.lies)
    return if G.budget < cost.spent then infinite else G.offset h + cost.loss

def minimax (G : Game H X P F) : (rounds : Nat) → List P → List (X × F) → (soFar : Nat) → Nat
  | 0, _, _, soFar => soFar
  | rounds + 1, predictions, stream, soFar =>
    let after (x : X) (p : P) (f : F) := (worst G predictions p (stream ++ [(x, f)])).elim 0
      (minimax G rounds (predictions ++ [p]) (stream ++ [(x, f)]))
    let best (x : X) := (Finite.all.map fun p => (Finite.all.map (after x p)).foldl max 0).min?.getD 0
    (Finite.all.map best).foldl max soFar

def valueOf (G : Game H X P F) : Nat := minimax G (G.horizon.getD 0) [] [] ((Finite.all.map G.offset).foldl max 0)

end
