// The offset game: for every prediction, some label must lead to a child that shatters.
//
// A hypothesis weighs 2^offset, and a child that weighs too little is refuted by counting. That makes this search good
// at refuting. To find trees it takes turns with the beam, and the two share the memo. The game with mistakes revealed
// is far cheaper, so at each state that is tried first.

#include "beam.hpp"

namespace dimsolve {

class OffsetSearch final : public RevealedSearch {
 public:
  OffsetSearch(Game game, Switches switches, const Loops& loops, const Poll& poll)
      : RevealedSearch(std::move(game), switches, loops, poll), table_(root_, switches.rows, loops, poll) {}

  bool has_sticky_predictions() const override { return false; }

  bool shatters(Worker& worker, const Frame& frame, Position at, Move* move) const override {
    if (at.revealed) return RevealedSearch::shatters(worker, frame, at, move);
    const Arena::Scope scope(worker.arena);
    const OffsetState state = OffsetState::of(worker.arena, at);
    const auto search_fully = [&] { return solve(worker, frame, state, 0, 0, move); };
    if (!switches_.beam) return search_fully();
    // Most questions of a proof are small, and are refuted. A move is wanted only where there is a tree.
    if (!move)
      if (const auto known = for_a_turn(worker, kFirstTurn, search_fully)) return *known;
    Beam beam(*this, table_, loops_, worker);
    const auto search_narrowly = [&] { return beam.finds(frame, state, 0, move); };
    bool beam_leads = true;
    for (std::int64_t turn = kFirstTurn;; turn *= 2) {
      const auto found = for_a_turn(worker, beam_leads ? turn : turn / kLead, search_narrowly);
      if (found == true) return true;
      if (found == false && beam.width() >= frame.instances) return search_fully();
      if (found == false) beam.widen();
      beam_leads = beam.has_done_well() && found != false;
      if (const auto known = for_a_turn(worker, beam_leads ? turn / kLead : turn, search_fully)) return *known;
    }
  }

  std::optional<Position> relax(Worker& worker, const Frame& frame, Position at) const override {
    if (at.revealed || !switches_.relaxation) return {};
    const OffsetState state = OffsetState::of(worker.arena, at);
    const int j = level_that_shatters_if_revealed(worker, frame, state, 0);
    if (j < 0) return {};
    return Position{state.level(j), at.words, at.depth - j, INT_MAX, 0, true};
  }

  Position after(Arena& arena, const Frame& frame, Position state, int index, int label,
                 int prediction) const override {
    if (state.revealed) return RevealedSearch::after(arena, frame, state, index, label, prediction);
    static constexpr Cost kChargedOrSpared[] = {{1}, {0}};
    const Word* shown = column(frame, index, label);
    const Word* predicted = column(frame, index, prediction);
    return state.after_reply(arena, game_.allowed, kChargedOrSpared, [=](int spared, int w) {
      return shown[w * kLanes] & (spared ? predicted[w * kLanes] : ~predicted[w * kLanes]);
    });
  }

 private:
  static constexpr std::int64_t kFirstTurn = 1 << 16;
  static constexpr int kFewCandidates = 4, kMostUnremembered = 2;
  static constexpr int kLead = 16;  // the more promising search gets so many times the work of the other

  // `unremembered` counts the states just above this one that have kept out of the memo.
  bool solve(Worker& worker, const Frame& wide, OffsetState state, int ply, int unremembered, Move* move) const {
    if (!state.normalise()) return false;
    Arena& arena = worker.arena;
    const Arena::Scope scope(arena);
    const Weight need = game_.bounds.threshold.least_weight(state.counted_depth());
    ++worker.states;
    if (!move && switches_.last_levels) {
      if (table_.tops_win(worker, wide, state)) return true;
      if (state.depth == 1) return false;
    }
    Weighing weighing = state.counted(arena);
    MemoLookup lookup(worker, state.depth, !move, [&] { return state.key(arena, wide, loops_); });
    const bool scan_first = 2 * slots_of(wide) * weighing.terms.count <= kCheapScan;
    if (!scan_first && lookup.knows()) return lookup.shatters();
    const std::span candidates = table_.scan(worker, wide, weighing, need);
    const int count = int(candidates.size());
    if (scan_first && !count) return false;
    // Most states have few candidates, are seldom met again, and take less to search than to look up. Some state on
    // every short path is looked up all the same, so little is lost where they are met again.
    const bool uses_memo =
        !scan_first || count > kFewCandidates || ply < kSharedPlies || unremembered == kMostUnremembered;
    if (scan_first && uses_memo && lookup.knows()) return lookup.shatters();
    const Key key = uses_memo ? lookup.key() : Key{};

    guard_stack(ply);
    Frame frame = wide;
    const int size = weighing.size;
    const int most_labels = slots(root_.instance[0]);
    if (count && !move && state.depth > 2 && worth_repacking(wide, size, count * std::max(4, most_labels))) {
      const Terms space = terms_of(arena, state.levels, state.words);
      frame = narrow(worker, wide, space, size).value();
      renumber(wide, frame, candidates, [](int, int) {});
      state = state.packed(arena, space, size, loops_);
      weighing = state.counted(arena);
    }
    bool shatters =
        count && !move && switches_.relaxation && level_that_shatters_if_revealed(worker, frame, state, ply) >= 0;
    if (count && !shatters) {
      const int child_words = state.words * (state.count + 1);
      Siblings siblings(arena, child_words, switches_.dominance && state.depth > 1 ? 8 : 0);
      Word* child = arena.take<Word>(child_words);
      const auto works = [&](const Candidate& candidate) {
        const int labels = slots(frame.instance[candidate.index]);
        const Children children(worker, frame, candidate.index, labels, weighing.terms);
        const auto heavy = [&](int prediction, WeighedLabel* replies) {
          return children.heavy(prediction, need, replies);
        };
        const auto wins = [&](int prediction, int label) {
          const OffsetState next = state.after(children.allowing(prediction), children.allowing(label), child);
          return next.won() || siblings.find_or_solve(child, [&] {
            return solve(worker, frame, next, ply + 1, uses_memo ? 0 : unremembered + 1, nullptr);
          });
        };
        return answers_all(worker, candidate.index, labels, candidate.hint, move, heavy, wins);
      };
      shatters = any_move(
          worker, frame, {state.depth, size, key, ply, move}, candidates, [&] { return state.position(arena); }, works);
    }
    if (uses_memo) worker.remember(key, state.depth, shatters);
    return shatters;
  }

  // The highest such level, or -1.
  int level_that_shatters_if_revealed(Worker& worker, const Frame& frame, OffsetState state, int ply) const {
    for (int j = state.count - 1; j >= 0 && state.depth - j <= state.rounds; --j)
      if (shatters_if_revealed(worker, frame, state.level(j), state.depth - j, ply + 1, nullptr)) return j;
    return -1;
  }

  const OffsetTable table_;
};

std::unique_ptr<Search> make_offset_search(Game game, Switches switches, const Loops& loops, const Poll& poll) {
  return std::make_unique<OffsetSearch>(std::move(game), switches, loops, poll);
}

}  // namespace dimsolve
