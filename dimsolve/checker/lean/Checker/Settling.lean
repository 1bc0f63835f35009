import Checker.Arena
/-! Instances that are of no more use after one mistake: the fixed predictor, and short plays (U6, U16). -/

/-- Confirms what a menu says of its settling predictions. -/
def Menu.doesSettle (m : Menu) : Bool :=
  isSubset m.settling (below m.count) && m.replies.all fun r =>
    !meets r.wrong m.settling || r.parts.all (·.1.spent.beq 0) && (m.sparing Reply.charged r.survivors).isSome

theorem Menu.doesSettle_sound {m : Menu} (ok : m.doesSettle) {p} (settling : m.settling.testBit p) :
    p < m.count ∧ ∀ r ∈ m.replies, r.answers p →
      (∀ part ∈ r.parts, part.1.spent = 0) ∧ ∃ q, m.Spares Reply.charged r.survivors q := by
  simp only [doesSettle, Bool.and_eq_true, Bool.or_eq_true, List.all_eq_true] at ok
  refine ⟨by simpa using isSubset_iff.1 ok.1 p settling, fun r listed answers => ?_⟩
  have := (ok.2 r listed).resolve_left (by simp [meets_iff.2 ⟨p, Reply.answers_iff.1 answers, settling⟩])
  exact ⟨fun part mem => by simpa using this.1 part mem, exists_spares this.2⟩

namespace Arena
variable {A : Arena} {asked : Nat → Prop} {L : Position A.hypotheses} {x y : Nat} {r : Reply}

/-- Some prediction at `x` is a mistake for nobody. -/
def IsSettled (A : Arena) (x : Nat) (L : Position A.hypotheses) : Prop := A.Answers x (A.Harmless x · L)

theorem IsSettled.after (settled : A.IsSettled x L) : A.IsSettled x (A.after y r L) :=
  Answers.imp settled fun _ _ harmless h _ mem => have ⟨s, _, mem, _⟩ := mem_after.1 mem; harmless h s mem

theorem isSettled_of_survivors {q} (spares : (A.menu x).Spares Reply.charged r.survivors q)
    (all : ∀ h s, (h, s) ∈ L → (r.cost (A.code h x)).isSome) : A.IsSettled x L := by
  refine ⟨q, spares.1, fun other listed answers h s mem cost found charges => ?_⟩
  have ⟨_, survives⟩ := Option.isSome_iff_exists.1 (all h s mem)
  exact spares.2 other listed answers _ (Reply.mem_cellsWith survives rfl) (Reply.mem_cellsWith found charges)

theorem settled_or_mem_erase {q} {unsettled : List Nat} (spares : (A.menu x).Spares Reply.charged r.survivors q)
    (before : A.IsSettled y L ∨ y ∈ unsettled) : A.IsSettled y (A.after x r L) ∨ y ∈ unsettled.erase x := by
  by_cases same : y = x
  · subst same
    exact .inl (isSettled_of_survivors spares fun h _ mem => by have := mem_after.1 mem; grind)
  · exact before.imp (·.after) (List.mem_erase_of_ne same).2

/-- The learner makes one fixed prediction at each instance until it is settled. `risks x h` if that can charge `h`. -/
theorem safe_of_fixed {heaviest} (bounded : A.Bounded asked heaviest) (risks : Nat → Nat → Bool)
    (settles : ∀ x, asked x → (A.menu x).doesSettle)
    (fixed : ∀ x, asked x → ∃ p, (A.menu x).settling.testBit p ∧ ∀ r ∈ (A.menu x).replies, r.answers p →
      ∀ h < A.hypotheses, ∀ cost, r.cost (A.code h x) = some cost → cost.charges → risks x h)
    (n) {unsettled : List Nat} (others : ∀ x, asked x → A.IsSettled x L ∨ x ∈ unsettled)
    (far : ∀ h s, (h, s) ∈ L → 0 < s.room ∧ heaviest.loss * unsettled.countP (risks · h) < s.need) :
    A.Safe asked n L := by
  induction n generalizing L unsettled with
  | zero => exact fun h s mem => by have := far h s mem; rw [Standing.isWon_iff]; omega
  | succ n ih =>
    refine safe_of_answers (ih others far).open fun x ok => ?_
    rcases others x ok with settled | among
    · exact Answers.imp settled fun _ _ harmless => .inl harmless.le
    have ⟨p, settling, risky⟩ := fixed x ok
    have ⟨small, replies⟩ := Menu.doesSettle_sound (settles x ok) settling
    refine ⟨p, small, fun r listed answers => .inr ?_⟩
    have ⟨thrifty, q, spares⟩ := replies r listed answers
    refine ih (fun y ok => settled_or_mem_erase spares (others y ok)) fun h t mem => ?_
    have ⟨s, cost, alive, found, paid⟩ := mem_after.1 mem
    have far := far h s alive
    have risky := risky r listed answers h h.2 cost found
    obtain ⟨part, is, rfl, _⟩ := Reply.part_of_cost found
    obtain ⟨_, rfl⟩ := Standing.pay_iff.1 paid
    have := thrifty part is
    have := bounded x ok r listed part is
    rw [(List.perm_cons_erase among).countP_eq, List.countP_cons, Nat.mul_add] at far
    simp [Cost.charges] at risky; grind

/-- If every prediction settles, each round of use takes an instance and a hypothesis. So more rounds do not help. -/
theorem Safe.for_ever {n} (safe : A.Safe asked n L)
    (settles : ∀ x, asked x → (A.menu x).doesSettle ∧ 0 < (A.menu x).count ∧
      ∀ p < (A.menu x).count, (A.menu x).settling.testBit p)
    {unsettled : List Nat} (others : ∀ x, asked x → A.IsSettled x L ∨ x ∈ unsettled)
    (enough : unsettled.length ≤ n ∨ L.length ≤ n + 1) (m) : A.Safe asked m L := by
  induction m generalizing n L unsettled with
  | zero => exact safe.open
  | succ m ih =>
    refine safe_of_answers safe.open fun x ok => ?_
    by_cases settled : A.IsSettled x L
    · exact Answers.imp settled fun _ _ harmless => .inl harmless.le
    have among := (others x ok).resolve_left settled
    have := List.length_pos_of_mem among
    have ⟨settles, offers, all⟩ := settles x ok
    have takes : ∀ p < (A.menu x).count, ∀ r ∈ (A.menu x).replies, r.answers p →
        (∃ q, (A.menu x).Spares Reply.charged r.survivors q) ∧ ∃ e ∈ L, r.cost (A.code e.1 x) = none := by
      intro p small r listed answers
      have ⟨_, q, spares⟩ := (Menu.doesSettle_sound settles (all p small)).2 r listed answers
      refine ⟨⟨q, spares⟩, Classical.byContradiction fun no => settled (isSettled_of_survivors spares ?_)⟩
      exact fun h s mem => Option.isSome_iff_ne_none.2 fun dies => no ⟨_, mem, dies⟩
    cases n with
    | zero =>
      refine (settled ⟨0, offers, fun r listed answers h s mem cost found _ => ?_⟩).elim
      have ⟨_, e, mem', dies⟩ := takes 0 offers r listed answers
      match L, enough.resolve_left (by omega) with
      | [_], _ => grind
    | succ n =>
      have ⟨p, small, next⟩ := safe.2 x ok
      refine ⟨p, small, fun r listed answers => .inr ?_⟩
      have ⟨⟨q, spares⟩, e, mem, dies⟩ := takes p small r listed answers
      have : (A.after x r L).length < L.length := List.length_filterMap_lt_length_iff_exists.2 ⟨e, mem, by simp [dies]⟩
      exact ih (next r listed answers) (fun y ok => settled_or_mem_erase spares (others y ok))
        (by rw [List.length_erase_of_mem among]; omega)

end Arena
