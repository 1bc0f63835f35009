import Checker.Strategy
import Checker.Tree
import Words
/-! Reading a proof for the compiled checker. A fault here can only make a check fail. -/

instance : Readable Standing := ⟨Standing.mk <$> take <*> take <*> take⟩
instance : Readable Reply := ⟨Reply.mk <$> take <*> take⟩
instance : Readable Menu := ⟨Menu.mk <$> take <*> take <*> take <*> take <*> take⟩
instance : Readable Renaming := ⟨Renaming.mk <$> take <*> take <*> take⟩
instance : Readable Ratio := ⟨Ratio.mk <$> take <*> take⟩
instance : Readable Weight := ⟨Weight.mk <$> take <*> take⟩
instance : Readable Scale := ⟨Scale.mk <$> take <*> take <*> take <*> take⟩
instance : Readable Counting := ⟨Counting.mk <$> take <*> take <*> take⟩
instance : Readable Win := ⟨Win.mk <$> take <*> take <*> take⟩
instance : Readable Claim := ⟨Claim.mk <$> take <*> take⟩

partial def takeTree : Reader Tree := do
  match ← take (α := Nat) with
  | 0 => return .leaf
  | 1 => .use <$> take
  | 2 => .renamed <$> take <*> take
  | 3 => .ask <$> take <*> (Array.toList <$> takeArray do return (← take, ← takeTree))
  | _ => return .again

instance : Readable Tree := ⟨takeTree⟩

instance : Readable Reason where
  take := do
    match ← take (α := Nat) with
    | 0 => .answered <$> take <*> take <*> take
    | _ => .renamed <$> take <*> take

instance : Readable Trees := ⟨Trees.mk <$> take <*> takeLookup <*> take <*> takeLookup <*> takeLookup⟩

instance : Readable Strategy where
  take := Strategy.mk <$> take <*> takeLookup <*> take <*> take <*> take <*> take <*> take <*> take <*> take
    <*> takeLookup <*> takeLookup
