import Spec
/-! The files of the compiled checker, which are words of 32 bits with the lowest byte first.

A number below `2 ^ 31` is one word. Any other is `2 ^ 31 + n`, and then its `n` words, the lowest first. A list is its
length and then its members, an option is a list of at most one, and a structure is its fields in order. -/

abbrev Reader := ReaderT ByteArray (EStateM String Nat)

@[inline] def wordAt (bytes : ByteArray) (i : Nat) : Nat :=
  let byte (k : Nat) := (bytes.get! (4 * i + k)).toUInt32
  (byte 0 ||| byte 1 <<< 8 ||| byte 2 <<< 16 ||| byte 3 <<< 24).toNat

/-- The number that `n` words spell. -/
def numberAt (bytes : ByteArray) (first n : Nat) : Nat :=
  if n ≤ 1 then n * wordAt bytes first
  else numberAt bytes first (n / 2) ||| numberAt bytes (first + n / 2) (n - n / 2) <<< (32 * (n / 2))

/-- Passes over `n` words, and returns the place of the first. -/
@[inline] def skip (n : Nat) : Reader Nat := do
  let first ← getModify (· + n)
  if (← read).size < 4 * (first + n) then throw "the file ends too soon"
  return first

class Readable (α : Type) where
  take : Reader α

export Readable (take)

instance : Readable Nat where
  take := do
    let word := wordAt (← read) (← skip 1)
    if word < 0x80000000 then return word
    let n := word - 0x80000000
    return numberAt (← read) (← skip n) n

@[specialize] def takeArray {α} (one : Reader α) : Reader (Array α) := do
  let mut all := #[]
  for _ in [:← take] do all := all.push (← one)
  return all

instance {α} [Readable α] : Readable (Array α) := ⟨takeArray take⟩
instance {α} [Readable α] : Readable (List α) := ⟨Array.toList <$> take⟩
instance {α} [Readable α] : Readable (Option α) := ⟨List.head? <$> take⟩
instance {α β} [Readable α] [Readable β] : Readable (α × β) := ⟨Prod.mk <$> take <*> take⟩
instance : Readable Cost := ⟨Cost.mk <$> take <*> take <*> take⟩

instance {k} : Readable (Fin k) where
  take := do
    let label ← take
    if small : label < k then return ⟨label, small⟩ else throw "a label is too large"

/-- Reads a list as the function from its positions to its members. -/
def takeLookup {α} [Readable α] [Inhabited α] : Reader (Nat → α) := do
  let all : Array α ← take
  return (all.getD · default)
