// The offset game: for every prediction, some label must lead to a child that shatters.
//
// The slots are the hypotheses that allow each label, and a reply is worked out from two of them. So the table has a
// bitset for each label and not for each pair, at the cost of more work in each scan. A hypothesis weighs 2^offset, and
// a child that weighs too little is refuted by counting.
//
// If mistakes are revealed, only the charged hypotheses survive and the offsets stay equal. That game is far cheaper,
// so it is also tried first when they are not.

#include "guess.hpp"
#include "slots.hpp"

namespace dimsolve {

class OffsetSearch final : public SlotSearch {
 public:
  OffsetSearch(Game game, Switches switches, const Loops& loops, const Poll& poll, bool revealed)
      : SlotSearch(std::move(game), switches, loops, poll), revealed_(revealed), sticky_(root_.instances) {
    Arena arena;
    Word* all = arena.take<Word>(root_.words);
    fill_lowest(all, root_.size);
    const Node whole{root_, {}, terms_of(arena, all, root_.words), 1, 0};
    Word* replies = arena.take<Word>(slots(root_.instance[0]));
    PollEvery polling(1 << 22, poll);
    for (int i = 0; i < root_.instances; ++i) {
      const int labels = slots(root_.instance[i]);
      if (labels > kMostWeighed) continue;
      Weight least = INT64_MAX;
      for (int p = 0; p < labels; ++p) {
        polling.spend(labels * root_.words);
        const Weight cost = excess(whole, {replies, std::size_t(heavy_replies<true>(whole, i, labels, p, replies))});
        if (cost < least) {
          least = cost;
          sticky_[root_.instance[i]] = p;
        }
      }
    }
  }

  bool shatters(Worker& worker, const Frame& frame, Position at, Move* move) const override {
    const State state{at.bits, at.levels, at.depth, at.rounds};
    return revealed_ || at.revealed ? solve<true>(worker, frame, state, 0, move)
                                    : solve<false>(worker, frame, state, 0, move);
  }

  bool has_sticky_predictions() const override { return switches_.sticky_prediction; }

  std::optional<Frame> narrow(Worker& worker, const Frame& frame, Terms space, int size) const override {
    return repack(worker, frame, space, size, shares_no_label);
  }

  std::optional<Position> relax(Worker& worker, const Frame& frame, Position at) const override {
    if (revealed_ || at.revealed || !switches_.relaxation) return {};
    const int j = level_that_shatters_if_revealed(worker, frame, {at.bits, at.levels, at.depth, at.rounds}, 0);
    if (j < 0) return {};
    return Position{at.plane(j), 1, 1, at.words, at.depth - j, INT_MAX, true};
  }

  void play(const Frame& frame, Position state, int index, int label, int prediction, Word* child) const override {
    const Word* shown = column(frame, index, label);
    const Word* predicted = column(frame, index, prediction);
    state.keep([&](int w) { return shown[w * kLanes] & ~predicted[w * kLanes]; }, 1, 0, child);
    if (!revealed_ && !state.revealed) state.keep([&](int w) { return shown[w * kLanes]; }, 0, 0, child);
  }

 private:
  struct State {
    const Word* levels;  // nested; the last is not empty
    int count, depth, rounds;
  };

  struct Node {
    Frame frame;
    State state;
    Terms terms;
    Weight need;
    int ply, candidates = 0;
  };

  // Offsets further than this below the depth are weighed as if they were not, which keeps weights within a word and
  // can only weaken the counting bound.
  static constexpr int kWidestSpread = 24;

  template <bool Revealed>
  bool solve(Worker& worker, const Frame& frame, State state, int ply, Move* move) const {
    if (!Revealed && !normalise(state, frame.words)) return false;
    Arena& arena = worker.arena;
    const Arena::Scope scope(arena);
    if (Revealed && state.depth > kWidestSpread) return false;  // there are fewer hypotheses than that needs
    const Weight need = Weight(1) << (Revealed ? state.depth - 1 : std::min(state.depth, kWidestSpread));
    const Terms terms = weighed_terms<Revealed>(arena, state, frame.words);
    const std::int64_t cost = 2 * slots_of(frame) * terms.count;
    const bool last = state.depth == 1 && switches_.last_levels && !move;
    ++worker.states;
    worker.spend(cost * slots(root_.instance[0]) / 4 + 20);

    const bool scan_first = cost <= kCheapScan || last;
    MemoLookup lookup(worker, state.depth, !move,
                      [&] { return Revealed ? loops_.key_of(frame, terms) : key_with_offsets(frame, state, terms); });
    if (!scan_first && lookup.knows()) return lookup.shatters();
    Weight* scratch = arena.take<Weight>((terms.count + std::size_t(slots(root_.instance[0]))) * kLanes);
    Candidate* candidates = arena.take<Candidate>(frame.instances + kLanes);
    int count = loops_.scan_labels(frame, terms, need, Revealed ? Charge::kRevealed : Charge::kDoubles,
                                   last ? 1 : INT_MAX, scratch, candidates);
    if (scan_first && (!count || last)) return count;
    Node node{frame, state, terms, need, ply, count};
    const int size = size_of(state.levels, frame.words);
    const int labels = slots(root_.instance[0]);
    // Sifting a few candidates costs less than a look-up in the memo.
    const bool sifting = Revealed && count && sifts(worker, size, state.depth, move);
    const bool few = scan_first && count <= kFewCandidates;
    if (sifting && few) {
      count = sift(worker, node, size, {candidates, std::size_t(count)});
      if (!count) return false;
    }
    if (scan_first && lookup.knows()) return lookup.shatters();
    if (sifting && !few) count = sift(worker, node, size, {candidates, std::size_t(count)});
    const Key key = lookup.key();

    guard_stack(ply);
    if (count && !move && state.depth > 2 &&
        worth_repacking(frame, size, count * std::max(2, labels / 2) * (Revealed ? 1 : 2))) {
      shrink<Revealed>(worker, node, size);
      renumber(frame, node.frame, {candidates, std::size_t(count)}, [](int, int) {});
    }
    bool shatters = count && !Revealed && !move && switches_.relaxation &&
                    level_that_shatters_if_revealed(worker, node.frame, node.state, ply) >= 0;
    if (count && !shatters) {
      if (!Revealed && switches_.order && count >= kManyCandidates)
        rescore(worker, node, {candidates, std::size_t(count)}, scratch);
      const int words = node.frame.words * (Revealed ? 1 : state.count + 1);
      Siblings siblings(arena, words, switches_.dominance && state.depth > 1 ? 8 : 0);
      const Position at{node.state.levels, state.count, 1, node.frame.words, state.depth, state.rounds, Revealed};
      shatters = any_move(worker, node.frame, at, key, ply, candidates, count, move, [&](const Candidate& candidate) {
        return answers_all<Revealed>(worker, node, candidate, siblings, move);
      });
    }
    worker.remember(key, state.depth, shatters);
    return shatters;
  }

  int sift(Worker& worker, const Node& node, int size, std::span<Candidate> candidates) const {
    const auto list = [&](const Frame& packed, Candidate candidate, auto add) {
      const Word* predicted = column(packed, candidate.index, candidate.hint);
      const Word* shown = column(packed, candidate.index);
      for (int y = slots(packed.instance[candidate.index]); y--; shown += packed.words * kLanes) {
        const auto word = [&](int w) { return shown[w * kLanes] & ~predicted[w * kLanes]; };
        Weight weight = 0;
        for (int w = 0; w < packed.words; ++w) weight += std::popcount(word(w));
        add(word, weight >= node.need);
      }
    };
    return SlotSearch::sift(worker, node.frame, node.terms, size, node.state.depth, candidates, loops_.sift_labels,
                            node.need / 2, list);
  }

  // A mistake hardly changes the sum of 2^offset, so that says little of which instance is best for the adversary.
  // The sum of 4^offset favours those that charge the same few hypotheses again.
  void rescore(Worker& worker, const Node& node, std::span<Candidate> candidates, Weight* scratch) const {
    const Arena::Scope scope(worker.arena);
    Term* terms = worker.arena.take<Term>(node.terms.count);
    std::copy_n(node.terms.at, node.terms.count, terms);
    const int excess = std::max(0, 2 * int(terms[node.terms.count - 1].shift) - kWidestSpread);
    for (Term& term : std::span(terms, node.terms.count)) term.shift = std::max(0, 2 * int(term.shift) - excess);
    Candidate* rated = worker.arena.take<Candidate>(node.frame.instances + kLanes);
    worker.spend(slots_of(node.frame) * node.terms.count * slots(root_.instance[0]));
    loops_.scan_labels(node.frame, {terms, node.terms.count}, 1, Charge::kQuadruples, INT_MAX, scratch, rated);
    for (Candidate& candidate : candidates) {
      while (rated->index != candidate.index) ++rated;
      candidate.score = rated->score;
    }
  }

  // Makes the lowest offset 0, after dropping the hypotheses that the horizon leaves no time for.
  static bool normalise(State& state, int words) {
    int first = std::max(0, state.depth - state.rounds);
    if (first >= state.count) return false;
    const Word* levels = state.levels + std::size_t(first) * words;
    for (; first + 1 < state.count && is_subset(levels, levels + words, words); ++first) levels += words;
    state = {levels, state.count - first, state.depth - first, state.rounds};
    return true;
  }

  // The hypotheses of each offset as terms, whose shifts give their weights.
  template <bool Revealed>
  static Terms weighed_terms(Arena& arena, State state, int words) {
    if (Revealed) return terms_of(arena, state.levels, words);
    Term* terms = arena.take<Term>(std::size_t(state.count) * words);
    int count = 0;
    const Word* level = state.levels;
    for (int j = 0; j < state.count; ++j, level += words) {
      const int shift = std::max(0, j - std::max(0, state.depth - kWidestSpread));
      for (int w = 0; w < words; ++w) {
        const Word higher = j + 1 < state.count ? level[words + w] : 0;
        terms[count] = {std::uint32_t(w), std::uint32_t(shift), level[w] & ~higher};
        count += terms[count].bits != 0;
      }
    }
    return {terms, count};
  }

  // The terms are in the order of the levels.
  Key key_with_offsets(const Frame& frame, State state, Terms terms) const {
    Key key = absorb({}, Word(state.rounds));
    const Term* next = terms.at;
    const Term* end = next + terms.count;
    for (int j = 1; j <= state.count; ++j) {
      const Word* higher = state.levels + std::size_t(j) * frame.words;
      const Term* begin = next;
      while (next != end && (j == state.count || !(next->bits & higher[next->word]))) ++next;
      key = scramble(key + loops_.key_of(frame, {begin, int(next - begin)}));
    }
    return key;
  }

  // Moves the node to a frame of its own hypotheses.
  template <bool Revealed>
  void shrink(Worker& worker, Node& node, int size) const {
    Arena& arena = worker.arena;
    const Frame from = node.frame;
    const Terms space = terms_of(arena, node.state.levels, from.words);
    node.frame = repack(worker, from, space, size, shares_no_label);
    const int words = node.frame.words;
    node.state.levels =
        Position{node.state.levels, node.state.count, 1, from.words, 0, 0}.packed(arena, space, size, loops_).bits;
    node.terms = weighed_terms<Revealed>(arena, node.state, words);
  }

  static bool shares_no_label(const Frame& frame, const Word* slot, const Menu& menu) {
    for (int s = 0; s < menu.slots(); ++s) {
      int size = 0;
      for (int w = 0; w < frame.words; ++w, slot += kLanes) size += std::popcount(*slot);
      if (size == frame.size) return false;
    }
    return true;
  }

  // The highest such level, or -1.
  int level_that_shatters_if_revealed(Worker& worker, const Frame& frame, State state, int ply) const {
    for (int j = state.count - 1; j >= 0 && state.depth - j <= std::min(state.rounds, kWidestSpread); --j) {
      const Word* level = state.levels + std::size_t(j) * frame.words;
      if (size_of(level, frame.words) >> (state.depth - j) &&
          solve<true>(worker, frame, {level, 1, state.depth - j, INT_MAX}, ply + 1, nullptr))
        return j;
    }
    return -1;
  }

  // Writes the weight of each child that counting does not refute, with its label in the low bits. Returns how many.
  template <bool Revealed>
  static int heavy_replies(const Node& node, int index, int labels, int prediction, Word* replies) {
    const Word* predicted = column(node.frame, index, prediction);
    int count = 0;
    for (int y = 0; y < labels; ++y) {
      const Word* shown = column(node.frame, index, y);
      Word kept = 0, charged = 0;
      for (const Term& term : std::span(node.terms.at, node.terms.count)) {
        const Word survivors = shown[term.word * kLanes] & term.bits;
        if (!Revealed) kept += Word(std::popcount(survivors)) << term.shift;
        charged += Word(std::popcount(survivors & ~predicted[term.word * kLanes])) << term.shift;
      }
      replies[count] = std::min(kept + charged, kHeaviest) << kLabelBits | Word(y);
      count += charged && Weight(kept + charged) >= node.need;
    }
    return count;
  }

  static Weight excess(const Node& node, std::span<const Word> replies) {
    Weight total = 0;
    for (const Word reply : replies) total += Weight(reply >> kLabelBits) - node.need + 1;
    return total;
  }

  template <bool Revealed>
  int first_prediction(const Node& node, Candidate candidate, int labels, Word* replies) const {
    const int sticky = sticky_[node.frame.instance[candidate.index]];
    if (!switches_.sticky_prediction || sticky == candidate.hint || !may_stick(node.candidates, node.frame.instances))
      return candidate.hint;
    const auto cost = [&](int p) {
      return excess(node, {replies, std::size_t(heavy_replies<Revealed>(node, candidate.index, labels, p, replies))});
    };
    const bool sticks = worth_sticking(cost(sticky), cost(candidate.hint), node.candidates, node.frame.instances);
    return sticks ? sticky : candidate.hint;
  }

  // Whether every prediction at this instance has a label whose child shatters.
  template <bool Revealed>
  bool answers_all(Worker& worker, const Node& node, Candidate candidate, Siblings& siblings, Move* move) const {
    const Arena::Scope scope(worker.arena);
    const int index = candidate.index;
    const int labels = slots(node.frame.instance[index]);
    Word* replies = worker.arena.take<Word>(2 * labels);
    Word* child = worker.arena.take<Word>(std::size_t(node.frame.words) * (node.state.count + 1));
    const auto answers = [&](int prediction) {
      worker.spend(labels * node.terms.count);
      const int count = heavy_replies<Revealed>(node, index, labels, prediction, replies);
      std::sort(replies, replies + count, std::greater());
      for (int r = 0; r < count; ++r) {
        const int shown = int(replies[r] & kLabel);
        if (!child_shatters<Revealed>(worker, node, column(node.frame, index, prediction),
                                      column(node.frame, index, shown), child, siblings))
          continue;
        if (move) move->slots.insert(move->slots.end(), {prediction, shown});
        return true;
      }
      return false;
    };
    if (move) move->slots.clear();
    const int first = first_prediction<Revealed>(node, candidate, labels, replies);
    if (!answers(first)) return false;

    // The other predictions, the learner's best first.
    Word* others = replies + labels;
    int count = 0;
    for (int p = 0; p < labels; ++p) {
      if (p == first) continue;
      worker.spend(labels * node.terms.count);
      const int heavy = heavy_replies<Revealed>(node, index, labels, p, replies);
      if (!heavy) return false;
      others[count++] = (*std::max_element(replies, replies + heavy) & ~kLabel) | Word(p);
    }
    std::sort(others, others + count);
    if (!std::all_of(others, others + count, [&](Word p) { return answers(int(p & kLabel)); })) return false;
    if (move) move->index = index;
    return true;
  }

  // Whether the child shatters in which one label is predicted and another is shown.
  template <bool Revealed>
  bool child_shatters(Worker& worker, const Node& node, const Word* predicted, const Word* shown, Word* child,
                      Siblings& siblings) const {
    const State& state = node.state;
    const std::size_t words = node.frame.words;
    State next = state;
    next.levels = child;
    if constexpr (Revealed) {
      --next.depth;
      if (!next.depth) return true;
      for (std::size_t w = 0; w < words; ++w) child[w] = state.levels[w] & shown[w * kLanes] & ~predicted[w * kLanes];
    } else {
      for (std::size_t w = 0; w < words; ++w) {
        const Word kept = shown[w * kLanes];
        const Word charged = kept & ~predicted[w * kLanes];
        Word raised = 0;
        for (int j = 0; j < state.count; ++j) {
          const Word level = state.levels[j * words + w];
          child[j * words + w] = (level & kept) | raised;
          raised = level & charged;
        }
        child[state.count * words + w] = raised;
      }
      ++next.count;
      while (!size_of(child + (next.count - 1) * words, int(words))) --next.count;
      if (next.count > state.depth) return true;
      if (state.rounds != INT_MAX) --next.rounds;
    }
    return siblings.find_or_solve(child,
                                  [&] { return solve<Revealed>(worker, node.frame, next, node.ply + 1, nullptr); });
  }

  static constexpr int kLabelBits = 24, kMostWeighed = 64, kFewCandidates = 6, kManyCandidates = 16;
  static constexpr Word kLabel = (Word(1) << kLabelBits) - 1, kHeaviest = ~Word(0) >> kLabelBits;

  const bool revealed_;
  std::vector<int> sticky_;  // for each instance of the game
};

std::unique_ptr<Search> make_offset_search(Game game, Switches switches, const Loops& loops, const Poll& poll,
                                           bool revealed) {
  return std::make_unique<OffsetSearch>(std::move(game), switches, loops, poll, revealed);
}

}  // namespace dimsolve
