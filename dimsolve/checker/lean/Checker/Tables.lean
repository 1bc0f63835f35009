import Checker.Models
/-! Two ways to make the table of a class: from its codes, for compiled code; and from its columns, for the kernel. -/

variable {n width : Nat} {Cell : Type} [Inhabited Cell]

/-- The class in which `h` has at `x` the cell with the number `code h x`. -/
def ofCodes (n width : Nat) (cells : Array Cell) (code : Nat → Nat → Nat) (h : Fin n) (x : Fin width) : Cell :=
  cells.getD (code h x) default

@[inline] def Coded.ofCodes (cells : Array Cell) (code : Nat → Nat → Nat) : Coded (ofCodes n width cells code) :=
  let column (x cell : Nat) := setOf n (code · x == cell)
  -- A column is made when it is first used, and then kept.
  let kept := Array.ofFn fun x : Fin width => Array.ofFn fun cell : Fin cells.size => Thunk.mk fun _ => column x cell
  { cells, agrees := fun _ _ => rfl
    table := { code
               column x cell := match kept[x]?.bind (·[cell]?) with
                 | some made => made.get
                 | none => column x cell
               agrees x asked h small cell := by
                 by_cases listed : cell < cells.size <;> simp [kept, column, asked, small, listed, Thunk.get] } }

def isPartition (whole : Nat) : List Nat → Bool
  | [] => whole.beq 0
  | part :: parts => isSubset part whole && isPartition (minus whole part) parts

def partOf (h : Nat) (parts : List Nat) : Nat :=
  foldRight parts 0 fun part later => bif has part h then 0 else later.succ

theorem isPartition_sound {whole parts} (ok : isPartition whole parts) (h i : Nat) :
    (parts.getD i 0).testBit h ↔ whole.testBit h ∧ partOf h parts = i := by
  induction parts generalizing whole i with
  | nil => simp_all [isPartition]
  | cons part parts ih =>
    simp only [isPartition, Bool.and_eq_true, isSubset_iff] at ok
    have within := ok.1 h
    cases i with
    | zero => cases bit : part.testBit h <;> simp [partOf, bit, within]
    | succ i => rw [List.getD_cons_succ, ih ok.2]; cases bit : part.testBit h <;> simp [partOf, bit]

/-- `columns x` lists, for each cell, the hypotheses that have it at `x`. -/
def Table.ofColumns (columns : Nat → List Nat) (ok : allBelow (fun x => isPartition (below n) (columns x)) width) :
    Table n width where
  code h x := evaluated x fun x => partOf h (columns x)
  column x cell := (columns x).getD cell 0
  agrees x asked h small cell := by rw [isPartition_sound (allBelow_iff.1 ok x asked)]; simp [small]

/-- The hypotheses that have this cell at `x`. -/
def Table.having [DecidableEq Cell] (T : Table n width) (cells : Array Cell) (x : Nat) (cell : Cell) : Nat :=
  let code := cells.toList.idxOf cell
  if cells.getD code default = cell then T.column x code else 0

/-- Says whether one block of `size` rows is as the table has it. A row's digits are positions in `legend`. -/
def Table.hasRows [DecidableEq Cell] (T : Table n width) (cells : Array Cell) (legend : List Cell) (base : Nat)
    (rows : List Nat) (size block : Nat) : Bool :=
  let first := block * size
  allOf (((rows.drop first).take size).zipIdx first) fun row => evaluated row.1 fun digits => evaluated row.2 fun h =>
    allBelow (fun x => evaluated ((digits.div (base.pow (width.pred.sub x))).mod base) fun digit =>
      has (T.having cells x legend[digit]!) h) width

/-- The class whose rows are written as numbers, with a digit for each cell. -/
def Coded.ofRows [DecidableEq Cell] (T : Table n width) (cells : Array Cell) (legend : List Cell) (base : Nat)
    (rows : List Nat) (size blocks : Nat) (all : rows.length = n ∧ n ≤ blocks * size)
    (ok : allBelow (T.hasRows cells legend base rows size) blocks) :
    Coded fun (h : Fin n) (x : Fin width) => legend[rows[h.val]! / base ^ (width - 1 - x) % base]! where
  table := T
  cells := cells
  agrees h x := by
    have small := h.2
    have positive : 0 < size := Nat.pos_of_ne_zero fun zero => by simp [zero] at all; omega
    have block := allBelow_iff.1 ok (h / size) ((Nat.div_lt_iff_lt_mul positive).2 (by omega))
    have place := Nat.div_add_mod' h size
    have inside := Nat.mod_lt h positive
    simp only [Table.hasRows, allOf_eq_all, evaluated_eq_use, List.all_eq_true, allBelow_iff, has_eq] at block
    have bit : (T.having cells x legend[rows[h.val]! / base ^ (width - 1 - x) % base]!).testBit h :=
      block (rows[h.val]!, h) (List.mem_zipIdx_iff_le_and_getElem?_sub.2 ⟨by omega, by
        rw [List.getElem?_take, if_pos (by omega), List.getElem?_drop, Nat.add_sub_cancel' (by omega)]
        simp [all.1]⟩) x x.2
    simp only [Table.having] at bit
    split at bit
    · rw [(T.agrees x x.2 h h.2 _).1 bit]; exact Eq.symm ‹_›
    · simp at bit

/-- The same class, written cell by cell. -/
def Coded.spelt {legend : List Cell} {base : Nat} {numerals : List Nat}
    (coded : Coded fun (h : Fin n) (x : Fin width) => legend[numerals[h.val]! / base ^ (width - 1 - x) % base]!)
    (rows : List (List Cell)) (same : numerals.length = n ∧ rows = numerals.map fun numeral =>
      (List.range width).map fun x => evaluated (numeral / base ^ (width - 1 - x) % base) (legend[·]!)) :
    Coded fun (h : Fin n) (x : Fin width) => rows[h.val]![x.val]! :=
  ⟨coded.table, coded.cells, fun h x => by rw [← coded.agrees, same.2]; simp [same.1]⟩
