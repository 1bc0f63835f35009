import Checker.Renaming
/-! The lower bound: trees, each of which wins a state and may use the earlier ones. -/

inductive Tree where
  /-- Some hypothesis has won. -/
  | leaf
  | use (earlier : Nat)
  | renamed (earlier : Nat) (names : Renaming)
  /-- Each edge is the position of a reply in the menu, and what follows it. -/
  | ask (x : Nat) (edges : List (Nat × Tree))
  /-- Only below an edge: the adversary has lost nothing and charged somebody, and asks the same node again (T6). -/
  | again
  deriving Inhabited

/-- The adversary wins this state in so many rounds, and asks only these instances. -/
structure Win where
  state : State
  rounds : Option Nat
  asked : Nat
  deriving Inhabited

structure Trees where
  menus : List Menu
  menuAt : Nat → Nat
  /-- The number of the last tree, which is the root. -/
  last : Nat
  win : Nat → Win
  tree : Nat → Tree

def Trees.menu (trees : Trees) (x : Nat) : Menu := trees.menus.getD (trees.menuAt x) default

def Win.covers (mine theirs : Win) : Bool := roundsLe theirs.rounds mine.rounds && isSubset theirs.asked mine.asked

/-- Checks a part of tree `i`. If the loss is to be `endless`, none is ever enough, and only spending wins. -/
def Trees.wins {n width} (trees : Trees) (T : Table n width) (endless : Bool) (i : Nat) :
    (fuel : Nat) → Win → Tree → Bool
  | 0, _, _ => false
  | _ + 1, _, .again => false
  | _ + 1, here, .leaf =>
    here.state.any fun (s, set) => (s.room.beq 0 || !endless && s.need.beq 0) && meets set (below n)
  | _ + 1, here, .use j => j.blt i && here.covers (trees.win j) && (trees.win j).state.isWithin here.state
  | _ + 1, here, .renamed j names =>
    j.blt i && roundsLe (trees.win j).rounds here.rounds &&
      (T.arena trees.menu).renames names (trees.win j).state here.state (trees.win j).asked here.asked
  | fuel + 1, here, .ask x edges =>
    let m := trees.menu x
    x.blt width && has here.asked x && roundsLe (some 1) here.rounds &&
    isSubset (below m.count) (unionOf (fun edge => (m.replies[edge.1]?).elim 0 (·.wrong)) edges) &&
    edges.all fun (reply, child) => m.replies[reply]?.all fun r =>
      let parts := (T.move x m.cells r).parts
      let next := here.state.after (fun _ => true) parts
      match child with
      | .again =>
        here.rounds.isNone && here.state.isWithin next &&
          parts.any fun part => part.1.charges && here.state.any fun group => meets (group.2.land part.2) (below n)
      | _ => trees.wins T endless i fuel ⟨next, here.rounds.map Nat.pred, here.asked⟩ child

/-- T6: if the learner's only escape is to be charged at no cost to the adversary, it is charged without end. -/
theorem Arena.not_holds_of_again {A : Arena} {asked : Nat → Prop} {x rounds} {L : Position A.hypotheses} (ok : asked x)
    (more : Allows rounds 1) (replies : ∀ p < (A.menu x).count, ∃ r ∈ (A.menu x).replies, r.answers p ∧
      (¬ A.Holds asked (rounds.map Nat.pred) (A.after x r L) ∨
        rounds = none ∧ L ≼ A.after x r L ∧ ¬ A.Harmless x r L)) :
    ¬ A.Holds asked rounds L := by
  suffices ∀ M, L ≼ M → ¬ A.Holds asked rounds M from this L (.refl L)
  intro M
  induction far : sumOf (fun e => e.2.need + e.2.room) M using Nat.strongRecOn generalizing M with
  | _ _ ih =>
    intro le holds
    have ⟨p, small, next⟩ := holds.answers more ok
    obtain ⟨r, listed, answers, lost | ⟨rfl, kept, charges⟩⟩ := replies p small
    · exact lost ((next r listed answers).of_le (after_le le))
    refine charges fun h s mem cost found charges =>
      ih _ ?_ (A.after x r M) rfl (kept.trans (after_le le)) (next r listed answers)
    have ⟨t, mem, _⟩ := le h s mem
    have isOpen := holds.open h t mem
    rw [← far, after, sumOf_filterMap]
    refine sumOf_gap (gap := 1) mem ?_ fun e _ => ?_
    · simp [Cost.charges, Standing.isWon_iff] at charges isOpen
      cases paid : t.pay cost with
      | none => simp [found, paid]; omega
      | some u => obtain ⟨_, rfl⟩ := Standing.pay_iff.1 paid; simp [found, paid]; omega
    · cases paid : (r.cost (A.code e.1 x)).bind e.2.pay with
      | none => simp [paid]
      | some u =>
        have ⟨_, _, same⟩ := Option.bind_eq_some_iff.1 paid
        obtain ⟨_, rfl⟩ := Standing.pay_iff.1 same
        simp [paid]; omega

/-- The standing that a proof's standing stands for: if the loss is to be endless, the need is any `goal`. -/
def Standing.towards (goal : Option Nat) (s : Standing) : Standing := { s with need := goal.getD s.need }

def Position.towards {n} (goal : Option Nat) (L : Position n) : Position n := L.map fun e => (e.1, e.2.towards goal)

section
variable {n width : Nat} {goal : Option Nat} {T : Table n width} {trees : Trees}

theorem Standing.towards_le {s t : Standing} (le : s.le t) : (s.towards goal).le (t.towards goal) := by
  cases goal <;> simp_all [towards, le_iff]

theorem Position.mem_towards {L : Position n} {h t} :
    (h, t) ∈ L.towards goal ↔ ∃ s, (h, s) ∈ L ∧ s.towards goal = t := by
  simp [towards]; grind

theorem Position.Le.towards {L M : Position n} (le : L ≼ M) : L.towards goal ≼ M.towards goal := fun h _ mem => by
  obtain ⟨s, alive, rfl⟩ := mem_towards.1 mem
  have ⟨t, mem, le⟩ := le h s alive
  exact ⟨_, mem_towards.2 ⟨t, mem, rfl⟩, Standing.towards_le le⟩

def Win.IsTrue (win : Win) (T : Table n width) (menu : Nat → Menu) (goal : Option Nat) : Prop :=
  ¬ (T.arena menu).Holds (win.asked.testBit ·) win.rounds ((win.state.position n).towards goal)

theorem Table.towards_after {x cells r menu} {S : State} (asked : x < width) (only : T.hasOnly x cells) :
    ((S.after (fun _ => true) (T.move x cells r).parts).position n).towards goal ≼
      (T.arena menu).after x r ((S.position n).towards goal) := fun h _ mem => by
  obtain ⟨t, alive, rfl⟩ := Position.mem_towards.1 mem
  have ⟨s, cost, before, found, paid⟩ := Arena.mem_after.1 ((Table.mem_after (menu := menu) asked only).1 alive).2
  obtain ⟨few, rfl⟩ := Standing.pay_iff.1 paid
  refine ⟨_, Arena.mem_after (A := T.arena menu) |>.2
    ⟨_, cost, Position.mem_towards.2 ⟨s, before, rfl⟩, found, Standing.pay_iff.2 ⟨few, rfl⟩⟩, ?_⟩
  cases goal <;> simp [Standing.towards, Standing.le_iff]

theorem Trees.wins_sound (cells : ∀ x < width, T.hasOnly x (trees.menu x).cells) {i fuel here tree}
    (earlier : ∀ j < i, (trees.win j).IsTrue T trees.menu goal) (ok : trees.wins T goal.isSome i fuel here tree) :
    here.IsTrue T trees.menu goal := by
  induction fuel generalizing here tree with
  | zero => simp [wins] at ok
  | succ fuel ih =>
    cases tree <;> simp only [wins, Bool.and_eq_true, Nat.blt_eq, Win.covers, Bool.false_eq_true] at ok
    case leaf =>
      have ⟨(s, set), mem, won⟩ := List.any_eq_true.1 ok
      simp only [Bool.and_eq_true, meets_iff, testBit_below, decide_eq_true_eq] at won
      have ⟨won, h, bit, small⟩ := won
      refine fun holds => holds.open ⟨h, small⟩ _
        (Position.mem_towards.2 ⟨s, State.mem_position.2 ⟨set, mem, bit⟩, rfl⟩) ?_
      cases goal <;> simp_all [Standing.towards, Standing.isWon_iff]; omega
    case use j =>
      exact fun holds => earlier j ok.1.1 fun k allowed =>
        ((holds k (allowed.of_le ok.1.2.1)).shorter (Nat.le_refl _) (isSubset_iff.1 ok.1.2.2)).of_le
          (State.le_of_isWithin ok.2).towards
    case renamed j names =>
      refine fun holds => earlier j ok.1.1 fun k allowed =>
        Arena.safe_of_image ok.2 (fun h _ mem => ?_) (holds k (allowed.of_le ok.1.2))
      obtain ⟨s, alive, rfl⟩ := Position.mem_towards.1 mem
      have ⟨k, t, image, paired, le⟩ := Arena.mapsTo_of_renames ok.2 h s alive
      exact ⟨k, _, Position.mem_towards.2 ⟨t, image, rfl⟩, paired, Standing.towards_le le⟩
    case ask x edges =>
      obtain ⟨⟨⟨⟨small, asked⟩, more⟩, covers⟩, children⟩ := ok
      refine Arena.not_holds_of_again (x := x) (by simpa using asked) (.of_le (by simp [Allows]) more)
        fun p offered => ?_
      have ⟨(reply, child), mem, answers⟩ := testBit_unionOf.1 (isSubset_iff.1 covers p (by simpa using offered))
      have ok := List.all_eq_true.1 children _ mem
      cases found : (trees.menu x).replies[reply]? with
      | none => simp [found] at answers
      | some r =>
        simp only [found, Option.all_some, Option.elim_some] at ok answers
        refine ⟨r, List.mem_of_getElem? found, by simpa [Reply.answers] using answers, ?_⟩
        have round := T.towards_after (goal := goal) (r := r) (menu := trees.menu) (S := here.state)
          small (cells x small)
        split at ok
        case h_2 => exact .inl fun holds => ih ok (holds.of_le round)
        simp only [Bool.and_eq_true, List.any_eq_true, meets_iff, Nat.land_eq, Nat.testBit_and, testBit_below,
          decide_eq_true_eq, Option.isNone_iff_eq_none] at ok
        have ⟨⟨endless, kept⟩, (cost, paying), part, charges, (s, set), group, h, ⟨alive, pays⟩, valid⟩ := ok
        refine .inr ⟨endless, (State.le_of_isWithin kept).towards.trans round, fun harmless => ?_⟩
        exact harmless ⟨h, valid⟩ _ (Position.mem_towards.2 ⟨s, State.mem_position.2 ⟨set, group, alive⟩, rfl⟩) cost
          ((Table.mem_move small (cells x small) valid).1 ⟨paying, part, pays⟩) charges

/-- No tree is deeper than this. Deep ones are cut into several. -/
def Trees.deepest : Nat := 10000

def Trees.isValid (trees : Trees) (T : Table n width) (endless : Bool) (i : Nat) : Bool :=
  trees.wins T endless i deepest (trees.win i) (trees.tree i)

theorem Trees.isValid_sound (cells : ∀ x < width, T.hasOnly x (trees.menu x).cells)
    (ok : ∀ i < trees.last + 1, trees.isValid T goal.isSome i) : (trees.win trees.last).IsTrue T trees.menu goal := by
  suffices ∀ i, i < trees.last + 1 → (trees.win i).IsTrue T trees.menu goal from this _ (Nat.lt_succ_self _)
  exact fun i => Nat.strongRecOn i fun i ih small => wins_sound cells (fun j less => ih j less (by omega)) (ok i small)

end
