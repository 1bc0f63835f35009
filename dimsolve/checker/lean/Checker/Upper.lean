import Checker.Setting
import Checker.Strategy
/-! A strategy that passes the check proves an upper bound of the specification. -/

variable {n width : Nat} {Prediction Feedback : Type} (G : Game (Fin n) (Fin width) Prediction Feedback)
  (setting : Setting G.round) (strategy : Strategy)

/-- Checks all but the claims: the menus, the scales, and the way from the start to claim 0. -/
def Strategy.fits (B : Board) (d : Nat) : Bool :=
  strategy.fitsTable setting.table && strategy.leadsFromStart setting.table B G.horizon &&
  Nat.blt 0 setting.predictions.size && strategy.menus.all (setting.isWithinMenu G.lies) &&
  allBelow (fun x => (strategy.menu x).rules.beq (setting.rulesAt x)) width &&
  allBelow (fun h => if small : h < n then has (strategy.start.atLeast (G.standing (d + 1) ⟨h, small⟩)) h else true) n

def Strategy.round (x : Nat) : Round := setting.table.round (strategy.menu x) x

/-- The position after a round of the game itself. -/
def Game.after (x : Fin width) (p : Prediction) (f : Feedback) (L : Position n) : Position n :=
  L.filterMap fun (h, s) => (((G.round h x p f).filter (·.lies.ble G.lies)).bind s.pay).map (h, ·)

variable {G setting strategy}

theorem Game.mem_after {x p f L h t} : (h, t) ∈ G.after x p f L ↔
    ∃ s cost, (h, s) ∈ L ∧ G.round h x p f = some cost ∧ cost.lies ≤ G.lies ∧ s.pay cost = some t := by
  simp [after, Option.bind_eq_some_iff, Option.filter_eq_some_iff]; grind

/-- The learner keeps to good positions: those in which nobody has won, and from which a round leads to another. -/
theorem Game.atMost_of_good [Nonempty Prediction] {d} (Good : Option Nat → Position n → Prop) {start}
    (first : Good G.horizon start) (all : ∀ h, ∃ s, (h, s) ∈ start ∧ (G.standing (d + 1) h).le s)
    (isOpen : ∀ rounds L, Good rounds L → L.Open)
    (stays : ∀ rounds L x, Good rounds L → Allows rounds 1 → ∃ p, ∀ f, Good (rounds.map Nat.pred) (G.after x p f L)) :
    G.AtMost d := by
  have pick : ∀ (now : Option Nat × Position n) x, ∃ p,
      Good now.1 now.2 → Allows now.1 1 → ∀ f, Good (now.1.map Nat.pred) (G.after x p f now.2) := fun now x => by
    by_cases can : Good now.1 now.2 ∧ Allows now.1 1
    · exact (stays _ _ x can.1 can.2).imp fun _ next _ _ => next
    · exact ⟨Classical.ofNonempty, fun good more => (can ⟨good, more⟩).elim⟩
  let reached : List (Fin width × Feedback) → Option Nat × Position n :=
    List.foldr (fun (x, f) now => (now.1.map Nat.pred, G.after x (pick now x).choose f now.2)) (G.horizon, start)
  let A : Learner _ _ _ := fun past x => (pick (reached past) x).choose
  have unbeaten (h stream) : ∀ past cost s, G.total A h past stream = some cost →
      Good (reached past).1 (reached past).2 →
      Allows (reached past).1 stream.length → (h, s) ∈ (reached past).2 → cost.lies ≤ s.lies → cost.lies ≤ G.lies →
      cost.loss < s.need ∧ cost.spent < s.room := by
    induction stream with
    | nil =>
      intro past cost s total good _ alive _ _
      have := isOpen _ _ good h s alive
      cases total
      simp only [Standing.isWon_iff] at this ⊢; omega
    | cons round stream ih =>
      intro past cost s total good allowed alive few few'
      obtain ⟨x, f⟩ := round
      obtain ⟨now, gives, later, rest, rfl⟩ := total_cons.1 total
      simp only at few few'
      have := ih _ later _ rest
        ((pick (reached past) x).choose_spec good (fun most is => by have := allowed most is; grind) f)
        (allows_pred allowed) (mem_after.2 ⟨s, now, alive, gives, by omega, Standing.pay_iff.2 ⟨by omega, rfl⟩⟩)
      simp only at this ⊢; omega
  refine ⟨A, fun h cost ⟨stream, total, few, short⟩ => ?_⟩
  have ⟨s, alive, le⟩ := all h
  simp only [Standing.le_iff, standing] at le
  have := unbeaten h stream [] cost s total first short alive (by omega) few
  omega

theorem Strategy.atMost {round d} (same : ∀ x < width, round x = strategy.round G setting x)
    (fits : strategy.fits G setting (strategy.board n width round) d)
    (valid : allBelow (strategy.isValid setting.table (strategy.board n width round)) (strategy.last + 1)) :
    G.AtMost d := by
  simp only [Strategy.fits, Bool.and_eq_true, allBelow_iff, List.all_eq_true, Nat.blt_eq, beq_eq_decide,
    decide_eq_true_eq] at fits valid
  obtain ⟨⟨⟨⟨⟨fits, leads⟩, offers⟩, menus⟩, rules⟩, start⟩ := fits
  have : Nonempty Prediction := ⟨setting.predictions[0]⟩
  have plays := plays fits same
  have holds := leadsFromStart_sound fits plays leads fun k =>
    isValid_sound plays (fun i _ => valid i (by omega)) k 0 (by omega)
  refine Game.atMost_of_good ((setting.table.arena strategy.menu).Holds (· < width)) holds (fun h => ?_)
    (fun _ _ holds => holds.open) fun rounds L x holds more => ?_
  · simpa [State.mem_position, State.testBit_atLeast] using start h h.2
  have ⟨i, small, next⟩ := holds.answers more x.2
  have ⟨p, replies⟩ := Setting.isWithinMenu_sound (menus _ (menu_mem fits x.2)) (rules x x.2) (plays.cells x x.2) small
  refine ⟨p, fun f => ?_⟩
  obtain free | ⟨r, listed, answers, covers⟩ := replies f
  · refine fun k allowed => (holds k (allowed.of_le (by cases rounds <;> simp [roundsLe]))).of_le fun h t mem => ?_
    have ⟨s, cost, alive, gives, few, paid⟩ := Game.mem_after.1 mem
    exact ⟨s, alive, Standing.le_of_free (free h cost gives few) paid⟩
  · refine (next r listed answers).of_le fun h t mem => ?_
    have ⟨s, cost, alive, gives, few, paid⟩ := Game.mem_after.1 mem
    have ⟨more, found, le⟩ := (Option.any_eq_true ..).1 (covers h cost gives few)
    obtain ⟨_, rfl⟩ := Standing.pay_iff.1 paid
    simp only [Cost.le, Bool.and_eq_true, ble_eq_decide, decide_eq_true_eq] at le
    exact ⟨_, (Arena.mem_after (A := setting.table.arena strategy.menu)).2
      ⟨s, more, alive, found, Standing.pay_iff.2 ⟨by omega, rfl⟩⟩, by simp only [Standing.le_iff]; omega⟩
