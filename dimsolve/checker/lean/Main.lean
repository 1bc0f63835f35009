import Checker
import Checker.Reading
import Words
/-! `dimcheck CLAIM PROOF` checks a proof. The exit status is 0 if it proves the claim, and 1 if not.

This file and `Words.lean` say what the claim's file means, and so are trusted with `Spec.lean`. -/

/-- A game with its bounds. The lower bound `none` is infinite, and the upper bound `none` claims nothing. -/
structure Statement where
  {n width : Nat}
  {Prediction Feedback : Type}
  game : Game (Fin n) (Fin width) Prediction Feedback
  setting : Setting game.round
  (lower upper : Option Nat)

def Statement.IsTrue (s : Statement) : Prop :=
  s.lower.elim s.game.IsInfinite s.game.AtLeast ∧ ∀ d ∈ s.upper, s.game.AtMost d

/-- The only way to accept a statement is to return a proof of it. -/
def Statement.check (s : Statement) (trees : Trees) (strategy : Option Strategy) : Except String (PLift s.IsTrue) := do
  let passes (what : String) (ok : Bool) : Except String (PLift (ok = true)) :=
    if is : ok then .ok ⟨is⟩ else .error what
  let ⟨fits⟩ ← passes "the tree's menus or its root" (trees.fits s.game s.setting (s.lower.getD 0))
  let ⟨valid⟩ ← passes "the tree" (allBelow (trees.isValid s.setting.table s.lower.isNone) (trees.last + 1))
  have lower : s.lower.elim s.game.IsInfinite s.game.AtLeast := by
    cases is : s.lower <;> rw [is] at fits valid
    · exact Trees.isInfinite fits valid
    · exact Trees.atLeast fits valid
  match is : s.upper, strategy with
  | none, _ => return ⟨lower, by simp [is]⟩
  | some _, none => throw "the lack of a strategy"
  | some d, some strategy =>
    let rounds := Array.ofFn fun x : Fin s.width => strategy.round s.game s.setting x
    let round (x : Nat) := rounds.getD x default
    let board := strategy.board s.n s.width round
    let ⟨fits⟩ ← passes "the strategy's menus, scales or start" (strategy.fits s.game s.setting board d)
    let ⟨valid⟩ ← passes "the strategy" (allBelow (strategy.isValid s.setting.table board) (strategy.last + 1))
    have upper := Strategy.atMost (fun x asked => by simp [round, rounds, asked]) fits valid
    return ⟨lower, by simpa [is] using upper⟩

/-- Reads a claim's file, and hands its statement to `use`. -/
def withStatement {α} (use : Statement → α) : Reader α := do
  let (n, width, k) : Nat × Nat × Nat ← take
  let (lies, budget, horizon) : Nat × Nat × Option Nat ← take
  let offsets : Array Nat ← take
  let (lower, upper) : Option Nat × Option Nat ← take
  let cells : Array (List (Fin k)) ← take
  let (bytes, first) := (← read, ← skip (n * width))
  let code (h x : Nat) := wordAt bytes (first + x * n + h)
  let sets (_ : Unit) := Coded.ofCodes (n := n) (width := width) cells code
  let labels (_ : Unit) := Coded.ofCodes (n := n) (width := width) (cells.map List.head?) code
  let play {Prediction Feedback : Type} (G : Game _ _ Prediction Feedback) (setting : Setting G.round) :=
    use { n, width, Prediction, Feedback, lower, upper, setting
          game := { G with lies, budget, horizon, offset := (offsets.getD · 0) } }
  let H := ofCodes n width cells code
  let labelOf := ofCodes n width (cells.map List.head?) code
  match String.ofList ((← take (α := List Nat)).map Char.ofNat) with
  | "Ldim" => return play (Ldim labelOf) (Ldim.setting (labels ()))
  | "LDset" => return play (LDset H) (LDset.setting (sets ()))
  | "LDknown" => return play (LDknown H) (LDknown.setting (sets ()))
  | "LDunknown" => return play (LDunknown H) (LDunknown.setting (sets ()))
  | "BLdim" => return play (BLdim H) (BLdim.setting (sets ()))
  | "ListLdim" =>
    let m ← take
    return play (ListLdim m labelOf) (ListLdim.setting (labels ()) m)
  | "SLdim" =>
    let family ← take
    return play (SLdim family labelOf) (SLdim.setting (labels ()) family)
  | "Stated" =>
    let (count, tables, tableAt) : Nat × List (RoundTable k) × Array Nat ← take
    return play (Stated count tables (tableAt.getD · 0) H) (Stated.setting (sets ()) count tables (tableAt.getD · 0))
  | model => throw s!"there is no model {model}"

def readFile {α} (path : String) (reader : Reader α) : IO α := do
  match reader (← IO.FS.readBinFile path) 0 with
  | .ok value _ => return value
  | .error cause _ => throw (.userError s!"{path}: {cause}")

def main : List String → IO UInt32
  | [claim, proof] => do
    let (trees, strategy) ← readFile proof take
    match ← readFile claim (withStatement fun s => (s.check trees strategy).map fun _ => ()) with
    | .ok () => IO.println "valid"; return 0
    | .error part => IO.println s!"refused: {part}"; return 1
  | _ => do IO.eprintln "usage: dimcheck CLAIM PROOF"; return 2
