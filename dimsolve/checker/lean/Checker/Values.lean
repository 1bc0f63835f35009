import Checker.Setting
/-! Facts about the specification: a game has at most one value, and other names do not change it. -/

namespace Game
variable {Hypothesis Instance Hypothesis' Instance' Prediction Feedback : Type}
  {G : Game Hypothesis Instance Prediction Feedback} {G' : Game Hypothesis' Instance' Prediction Feedback} {d : Nat}

theorem AtLeast.le {lower upper} (atLeast : G.AtLeast lower) (atMost : G.AtMost upper) : lower ≤ upper := by
  have ⟨A, keeps⟩ := atMost
  have ⟨h, cost, plays, _⟩ := atLeast A
  have := keeps h cost plays
  omega

theorem HasValue.unique {other} (one : G.HasValue d) (two : G.HasValue other) : d = other :=
  Nat.le_antisymm (one.2.le two.1) (two.2.le one.1)

/-- `G` is a part of `G'`, in which its hypotheses and its instances have these names. -/
structure IsPartOf (G : Game Hypothesis Instance Prediction Feedback)
    (G' : Game Hypothesis' Instance' Prediction Feedback)
    (hypothesis : Hypothesis → Hypothesis') (place : Instance → Instance') : Prop where
  round : ∀ h x, G'.round (hypothesis h) (place x) = G.round h x
  offset : ∀ h, G'.offset (hypothesis h) = G.offset h := by intro; rfl
  terms : G'.lies = G.lies ∧ G'.budget = G.budget ∧ G'.horizon = G.horizon := by exact ⟨rfl, rfl, rfl⟩

variable {hypothesis : Hypothesis → Hypothesis'} {place : Instance → Instance'}

/-- A learner for the whole game serves the part, and can be made to pay no more there. -/
theorem IsPartOf.exists_learner (part : G.IsPartOf G' hypothesis place) (A' : Learner _ _ _) :
    ∃ A, ∀ h cost, G.CanCost A h cost → G'.CanCost A' (hypothesis h) cost := by
  let named : List (Instance × Feedback) → _ := List.map fun (x, f) => (place x, f)
  refine ⟨fun past x => A' (named past) (place x), fun h cost ⟨stream, total, few, short⟩ => ?_⟩
  have same past : G'.total A' (hypothesis h) (named past) (named stream) =
      G.total (fun past x => A' (named past) (place x)) h past stream := by
    clear total short
    induction stream generalizing past with
    | nil => rfl
    | cons round stream ih => simp only [Game.total, ← ih, ← part.round]; rfl
  exact ⟨named stream, (same []).trans total, part.terms.1 ▸ few, by simpa [named, part.terms.2.2] using short⟩

theorem AtLeast.of_part (atLeast : G.AtLeast d) (part : G.IsPartOf G' hypothesis place) : G'.AtLeast d := fun A' =>
  have ⟨A, serves⟩ := part.exists_learner A'
  have ⟨h, cost, plays, lost⟩ := atLeast A
  ⟨_, cost, serves h cost plays, by rwa [part.offset, part.terms.2.1]⟩

theorem AtMost.to_part (atMost : G'.AtMost d) (part : G.IsPartOf G' hypothesis place) : G.AtMost d :=
  have ⟨A', keeps⟩ := atMost
  have ⟨A, serves⟩ := part.exists_learner A'
  ⟨A, fun h cost plays => by simpa only [part.offset, part.terms.2.1] using keeps _ cost (serves h cost plays)⟩

/-- If a table lists every hypothesis and every instance of a class, its value is the class's. -/
theorem HasValue.of_listing (value : G.HasValue d) (part : G.IsPartOf G' hypothesis place)
    (everyHypothesis : ∀ h', ∃ h, hypothesis h = h') (everyInstance : ∀ x', ∃ x, place x = x') : G'.HasValue d := by
  have ⟨row, rows⟩ := Classical.skolem.1 everyHypothesis
  have ⟨column, columns⟩ := Classical.skolem.1 everyInstance
  exact ⟨value.1.to_part (hypothesis := row) (place := column)
    ⟨fun h x => by rw [← part.round, rows, columns], fun h => by rw [← part.offset, rows], by simp [part.terms]⟩,
    value.2.of_part part⟩

end Game
