import Checker.Covers
import Checker.Scale
/-! Keeping a scale light by the weighted majority: predict what is safe for the most that is at stake (U4, U9, U14).

A *top* is a hypothesis whose weight would more than double. If the cells overlap, the majority is safe for each. -/

namespace Menu

/-- The predictions that can be a mistake for a cell without a lie. -/
def riskyFor (m : Menu) (c : Nat) : Nat := m.risky fun r => has r.hurt c

/-- Whether those who survive a reply without a lie always share a safe prediction. -/
def isResolving (m : Menu) : Bool := m.replies.all fun r => (m.sparing Reply.hurt r.honest).isSome

/-- Whether at most the share `lacks` of a cell's safe predictions is risky for any other cell. -/
def hasOverlap (m : Menu) (lacks : Ratio) : Bool :=
  let risks := m.cells.map m.riskyFor
  risks.all fun risky =>
    let safe := (List.range m.count).filter (!has risky ·)
    0 < safe.length && risks.all fun other => lacks.den * safe.countP (has other) ≤ lacks.num * safe.length

/-- The stakes of those items for which a prediction is risky. -/
def risk (m : Menu) (stake : Item → Nat) (items : List Item) (p : Nat) : Nat :=
  sumOf (fun a => if (m.riskyFor a.cell).testBit p then stake a else 0) items

variable {m : Menu} {items : List Item} {stake : Item → Nat}

/-- Among the predictions that are safe for one item, some risks no more than their mean. -/
theorem exists_low_risk {lacks top a} (overlap : m.hasOverlap lacks) (cells : ∀ a ∈ items, a.cell ∈ m.cells)
    (mem : a ∈ items) (large : top ≤ stake a) (light : lacks.num * sumOf stake items < (lacks.den + lacks.num) * top) :
    ∃ p < m.count, m.risk stake items p < top := by
  simp only [hasOverlap, List.all_eq_true, List.forall_mem_map, Bool.and_eq_true, decide_eq_true_eq] at overlap
  have overlap := overlap _ (cells a mem)
  generalize same : (List.range m.count).filter (!has (m.riskyFor a.cell) ·) = safe at overlap
  have isSafe : ∀ p ∈ safe, p < m.count ∧ ¬ (m.riskyFor a.cell).testBit p := by simp [← same]
  apply Classical.byContradiction
  intro no
  have lower := sumOf_le (L := safe) (f := fun _ => top) (g := m.risk stake items) fun p among =>
    Nat.le_of_not_lt fun low => no ⟨p, (isSafe p among).1, low⟩
  unfold risk at lower
  rw [sumOf_const, sumOf_swap] at lower
  simp only [sumOf_if] at lower
  have upper := sumOf_gap (gap := lacks.num * safe.length * top) (g := fun b => lacks.num * safe.length * stake b)
    (f := fun b => lacks.den * (stake b * safe.countP (m.riskyFor b.cell).testBit)) mem
    (by rw [List.countP_eq_zero.2 fun p among => (isSafe p among).2]; simpa using Nat.mul_le_mul_left _ large)
    fun b among => by
      have := Nat.mul_le_mul_right (stake b) (overlap.2 _ (cells b among))
      rw [funext (has_eq _)] at this; grind
  simp only [sumOf_mul] at upper
  have := Nat.mul_le_mul_left lacks.den lower
  have := Nat.mul_lt_mul_of_pos_left light overlap.1
  grind

/-- Some prediction has the least risk, and is safe for every top. -/
theorem exists_majority {lacks top most} (offers : 0 < m.count) (cells : ∀ a ∈ items, a.cell ∈ m.cells)
    (light : sumOf stake items ≤ most)
    (tops : top = 0 ∨ m.hasOverlap lacks ∧ lacks.num * (most + most / top) < (lacks.den + lacks.num) * (top + 1)) :
    ∃ p < m.count, (∀ q < m.count, m.risk stake items p ≤ m.risk stake items q) ∧
      ∀ a ∈ items, 0 < top → top ≤ stake a → ¬ (m.riskyFor a.cell).testBit p := by
  by_cases any : ∃ a ∈ items, 0 < top ∧ top ≤ stake a
  case neg =>
    have ⟨p, small, least⟩ := exists_least (m.risk stake items) offers
    exact ⟨p, small, least, by grind⟩
  have ⟨a, mem, positive, large⟩ := any
  have ⟨overlap, roomy⟩ := tops.resolve_left (by omega)
  -- One more on each top breaks ties in their favour.
  let extra (a : Item) := if top ≤ stake a then 1 else 0
  let raised (a : Item) := stake a + extra a
  have few : sumOf extra items ≤ most / top := by
    rw [Nat.le_div_iff_mul_le positive, Nat.mul_comm, ← sumOf_mul]
    exact Nat.le_trans (sumOf_le fun a _ => by grind) light
  have ⟨low, small, isLow⟩ := exists_low_risk (stake := raised) (top := top + 1) overlap cells mem (by grind)
    (Nat.lt_of_le_of_lt (Nat.mul_le_mul_left _ (by rw [sumOf_add]; omega)) roomy)
  have ⟨p, small', least⟩ := exists_least (m.risk raised items) offers
  have isLow := Nat.lt_of_le_of_lt (least low small) isLow
  have atRisk {stake q b} (among : b ∈ items) (risky : (m.riskyFor b.cell).testBit q) :
      stake b ≤ m.risk stake items q :=
    Nat.le_trans (by simp [risky]) (le_sumOf among)
  have below : m.risk stake items p ≤ m.risk raised items p := sumOf_le fun _ _ => by grind
  refine ⟨p, small', fun q small => ?_, fun b among _ large risky => ?_⟩
  · by_cases hit : ∃ b ∈ items, top ≤ stake b ∧ (m.riskyFor b.cell).testBit q
    · have ⟨b, among, _, risky⟩ := hit
      have := @atRisk stake _ _ among risky; omega
    · exact Nat.le_trans below (Nat.le_trans (least q small) (sumOf_le fun _ _ => by grind))
  · have := @atRisk raised _ _ among risky; grind

end Menu

namespace Scale

/-- What a hypothesis is sure to lose unless it survives without a lie. -/
def stake (scale : Scale) (m : Menu) (w : Weight) : Nat := w.weight - maxOf (scale.ifLying · w.standing) m.replies

def isTop (scale : Scale) (m : Menu) (w : Weight) : Bool := 0 < scale.top ∧ scale.top ≤ scale.stake m w

def fitsMajority (scale : Scale) (m : Menu) (lacks : Ratio) : Bool :=
  let most := scale.capacity - 1
  (scale.top = 0 ∨ lacks.num * (most + most / scale.top) < (lacks.den + lacks.num) * (scale.top + 1)) &&
  scale.weights.all fun w =>
    let raised := w.weight + scale.stake m w
    let isTop := scale.isTop m w
    m.replies.all fun r =>
      (scale.ifLying r w.standing).ble w.weight && (scale.highest r (!·.charges) w.standing).ble w.weight &&
        (isTop || (scale.ifHonest r w.standing).ble raised)

theorem kept_by_majority {scale : Scale} {scales m lacks} (mem : scale ∈ scales) (offers : 0 < m.count)
    (fits : scale.fitsMajority m lacks) (overlap : scale.top = 0 ∨ m.hasOverlap lacks)
    (resolving : scale.weights.all (scale.isTop m) ∨ m.isResolving) : scale.IsKept scales m := by
  intro items load
  simp only [fitsMajority, Bool.and_eq_true, Bool.or_eq_true, List.all_eq_true, decide_eq_true_eq,
    ble_eq_decide] at fits
  let stake (a : Item) := scale.stake m a.toWeight
  have light : sumOf stake items ≤ scale.capacity - 1 :=
    Nat.le_trans (sumOf_le fun _ _ => Nat.sub_le ..) (Nat.le_sub_one_of_lt load.light)
  have ⟨p, small, least, tops⟩ := Menu.exists_majority (lacks := lacks) (top := scale.top) offers load.cells light
    (by grind)
  refine ⟨p, small, fun r listed answers => .inr ⟨scale, mem, Nat.lt_of_le_of_lt ?_ load.light⟩⟩
  have ifSafe : ∀ a ∈ items, ¬ (m.riskyFor a.cell).testBit p → scale.weighAfter r a ≤ a.weight := by
    intro a among safe
    have ⟨⟨lying, free⟩, _⟩ := fits.2 _ (load.listed a among) r listed
    by_cases charged : ∃ cost, r.cost a.cell = some cost ∧ cost.charges
    · have ⟨cost, found, charges⟩ := charged
      have lies : cost.lies ≠ 0 := fun zero => safe (Menu.testBit_risky.2 ⟨r, listed, answers, by
        rw [has_eq]; exact Reply.mem_cellsWith found (by simp [zero, charges])⟩)
      exact Nat.le_trans (weighAfter_le (by simp [found, lies])) lying
    · exact Nat.le_trans (weighAfter_le (by simpa using charged)) free
  have topIsSafe : ∀ a ∈ items, scale.isTop m a.toWeight → ¬ (m.riskyFor a.cell).testBit p := fun a among top => by
    simp only [isTop, decide_eq_true_eq] at top
    exact tops a among top.1 top.2
  rcases resolving with allTops | resolving
  · exact sumOf_le fun a among =>
      ifSafe a among (topIsSafe a among (List.all_eq_true.1 allTops _ (load.listed a among)))
  have ⟨q, small, spared⟩ := Menu.exists_spares (List.all_eq_true.1 resolving r listed)
  suffices sumOf (scale.weighAfter r) items + m.risk stake items q ≤ sumOf (·.weight) items + m.risk stake items p by
    have := least q small; omega
  simp only [Menu.risk, ← sumOf_add]
  refine sumOf_le fun a among => ?_
  by_cases honest : r.honest.testBit a.cell
  · have safe : ¬ (m.riskyFor a.cell).testBit q := fun risky =>
      have ⟨other, listed, answers, hurt⟩ := Menu.testBit_risky.1 risky
      spared other listed answers _ honest (by simpa using hurt)
    have := (fits.2 _ (load.listed a among) r listed).2
    have := ifSafe a among
    have := topIsSafe a among
    have := scale.le_ifHonest r a
    grind
  · have := Nat.le_trans (scale.le_ifLying honest) (le_maxOf (f := (scale.ifLying · a.standing)) listed)
    have := Nat.le_trans (scale.le_ifLying honest) (fits.2 _ (load.listed a among) r listed).1.1
    have : stake a = a.weight - maxOf (scale.ifLying · a.standing) m.replies := rfl
    grind

end Scale
