import Checker.State
/-! What ties a game of the specification to the menus of a proof. -/

/-- A game whose rounds depend on a hypothesis only through its cell, with finitely many moves that differ. -/
structure Setting {n width : Nat} {Prediction Feedback : Type}
    (round : Fin n → Fin width → Prediction → Feedback → Option Cost) where
  table : Table n width
  /-- Instances with the same number here have the same rules. -/
  rulesAt : Nat → Nat
  outcome : (rules cell : Nat) → Prediction → Feedback → Option Cost
  describes : ∀ h x, round h x = outcome (rulesAt x) (table.code h x)
  predictions : Array Prediction
  allPredictions : ∀ p, ∃ q ∈ predictions, ∀ rules cell, outcome rules cell p = outcome rules cell q
  feedbacks : List Feedback
  allFeedbacks : ∀ f, (∀ rules cell p, outcome rules cell p f = none) ∨
    ∃ g ∈ feedbacks, ∀ rules cell p, outcome rules cell p f = outcome rules cell p g

namespace Setting
variable {n width : Nat} {Prediction Feedback : Type} {round : Fin n → Fin width → Prediction → Feedback → Option Cost}
  (setting : Setting round)

/-- Says whether the adversary of a menu can do no more than the game's, against every prediction of the game. -/
def allowsMenu (m : Menu) : Bool :=
  m.count.beq setting.predictions.size && m.replies.all fun r =>
    let survivors := m.cells.filterMap fun c => (r.cost c).map (c, ·)
    setting.predictions.toList.zipIdx.all fun (p, i) => !r.answers i ||
      setting.feedbacks.any fun f => survivors.all fun (c, cost) => setting.outcome m.rules c p f == some cost

/-- U7, U8: says whether the adversary of a menu can do all that the game's can, against the menu's predictions. -/
def isWithinMenu (lies : Nat) (m : Menu) : Bool :=
  m.predictions.zipIdx.all fun (number, i) => setting.predictions[number]?.any fun p =>
    let replies := m.replies.filter (·.answers i)
    setting.feedbacks.all fun f =>
      let survivors := m.cells.filterMap fun c => ((setting.outcome m.rules c p f).filter (·.lies.ble lies)).map (c, ·)
      survivors.all (!·.2.charges) || replies.any fun r => survivors.all fun (c, cost) => (r.cost c).any cost.le

variable {setting} {m : Menu} {x : Fin width}

theorem allowsMenu_sound (ok : setting.allowsMenu m) (rules : m.rules = setting.rulesAt x)
    (cells : setting.table.hasOnly x m.cells) (p : Prediction) :
    ∃ i < m.count, ∀ r ∈ m.replies, r.answers i →
      ∃ f, ∀ (h : Fin n) cost, r.cost (setting.table.code h x) = some cost → round h x p f = some cost := by
  simp only [allowsMenu, Bool.and_eq_true, beq_eq_decide, decide_eq_true_eq, List.all_eq_true] at ok
  have ⟨q, mem, same⟩ := setting.allPredictions p
  have ⟨i, small, found⟩ := Array.getElem_of_mem mem
  refine ⟨i, by omega, fun r listed answers => ?_⟩
  have gives := ok.2 r listed (q, i) (List.mem_zipIdx_iff_getElem?.2 (by simp [small, found]))
  simp only [answers, Bool.not_true, Bool.false_or, List.any_eq_true, List.all_eq_true, beq_iff_eq] at gives
  have ⟨f, _, gives⟩ := gives
  refine ⟨f, fun h cost found => ?_⟩
  rw [setting.describes, same, ← rules]
  exact gives (_, cost) (List.mem_filterMap.2 ⟨_, Table.code_mem x.2 cells h.2, by simp [found]⟩)

theorem isWithinMenu_sound {lies i} (ok : setting.isWithinMenu lies m) (rules : m.rules = setting.rulesAt x)
    (cells : setting.table.hasOnly x m.cells) (small : i < m.count) :
    ∃ p, ∀ f, (∀ h cost, round h x p f = some cost → cost.lies ≤ lies → ¬ cost.charges) ∨
      ∃ r ∈ m.replies, r.answers i ∧
        ∀ h cost, round h x p f = some cost → cost.lies ≤ lies → (r.cost (setting.table.code h x)).any cost.le := by
  have ok := List.all_eq_true.1 ok (m.predictions[i], i)
    (List.mem_zipIdx_iff_getElem?.2 (List.getElem?_eq_getElem small))
  have ⟨p, _, ok⟩ := (Option.any_eq_true ..).1 ok
  refine ⟨p, fun f => ?_⟩
  rcases setting.allFeedbacks f with never | ⟨g, mem, same⟩
  · exact .inl (by simp [setting.describes, never])
  have survives h cost (gives : round h x p f = some cost) (few : cost.lies ≤ lies) : (setting.table.code h x, cost) ∈
      m.cells.filterMap fun c => ((setting.outcome m.rules c p g).filter (·.lies.ble lies)).map (c, ·) := by
    rw [setting.describes, same, ← rules] at gives
    exact List.mem_filterMap.2 ⟨_, Table.code_mem x.2 cells h.2, by simp [gives, few, Option.filter]⟩
  have ok := List.all_eq_true.1 ok g mem
  simp only [Bool.or_eq_true, List.any_eq_true, List.all_eq_true, List.mem_filter] at ok
  exact ok.imp (fun free h cost gives few => by simpa using free _ (survives h cost gives few))
    fun ⟨r, ⟨listed, answers⟩, all⟩ => ⟨r, listed, answers, fun h cost gives few => all _ (survives h cost gives few)⟩

end Setting

namespace Game
variable {Hypothesis Instance Prediction Feedback : Type} {G : Game Hypothesis Instance Prediction Feedback}

theorem total_cons {A h past x f rest cost} : G.total A h past ((x, f) :: rest) = some cost ↔
    ∃ now, G.round h x (A past x) f = some now ∧ ∃ later, G.total A h ((x, f) :: past) rest = some later ∧
      ⟨now.loss + later.loss, now.lies + later.lies, now.spent + later.spent⟩ = cost := by
  simp [total, Option.bind_eq_some_iff]

/-- The standing of a hypothesis before the first round, if the adversary is to force the loss `goal`. -/
def standing (G : Game Hypothesis Instance Prediction Feedback) (goal : Nat) (h : Hypothesis) : Standing :=
  ⟨goal - G.offset h, G.lies, G.budget + 1⟩

end Game
