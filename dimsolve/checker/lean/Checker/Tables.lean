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

def partOf (h : Nat) : List Nat → Nat
  | [] => 0
  | part :: parts => bif has part h then 0 else (partOf h parts).succ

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
  code h x := partOf h (columns x)
  column x cell := (columns x).getD cell 0
  agrees x asked h small cell := by rw [isPartition_sound (allBelow_iff.1 ok x asked)]; simp [small]

/-- Says whether block number `block` of so many rows is as the table has it. -/
def Table.hasRows [DecidableEq Cell] (T : Table n width) (cells : Array Cell) (rows : List (List Cell)) (size block : Nat) : Bool :=
  let first := block * size
  (((rows.drop first).take size).zipIdx first).all fun (row, h) =>
    row == (List.range width).map fun x => cells.getD (T.code h x) default

def Coded.ofRows [DecidableEq Cell] (T : Table n width) (cells : Array Cell) (rows : List (List Cell)) (size blocks : Nat)
    (all : rows.length = n ∧ n ≤ blocks * size) (ok : allBelow (T.hasRows cells rows size) blocks) :
    Coded fun (h : Fin n) (x : Fin width) => rows[h.val]![x.val]! where
  table := T
  cells := cells
  agrees h x := by
    have small := h.2
    have positive : 0 < size := Nat.pos_of_ne_zero fun zero => by simp [zero] at all; omega
    have block := allBelow_iff.1 ok (h / size) ((Nat.div_lt_iff_lt_mul positive).2 (by omega))
    have place := Nat.div_add_mod' h size
    have inside := Nat.mod_lt h positive
    have same := List.all_eq_true.1 block (rows[h.val]!, h) (List.mem_zipIdx_iff_le_and_getElem?_sub.2 ⟨by omega, by
      rw [List.getElem?_take, if_pos (by omega), List.getElem?_drop, Nat.add_sub_cancel' (by omega)]
      simp [all.1]⟩)
    rw [show rows[h.val]! = _ from beq_iff_eq.1 same]; simp
