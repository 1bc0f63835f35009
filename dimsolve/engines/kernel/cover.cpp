// The cover game: some instance must have replies that answer every prediction, each with a child that shatters.
//
// A child needs some least number of hypotheses, so one scan of the sizes of all replies rules out most instances. At
// the others a cover is built greedily. One prediction with no answer refutes the instance, so nothing is undone.

#include "guess.hpp"
#include "slots.hpp"

namespace dimsolve {

class CoverSearch final : public SlotSearch {
 public:
  CoverSearch(Game game, Switches switches, const Loops& loops, const Poll& poll)
      : SlotSearch(std::move(game), switches, loops, poll), least_(game_.bounds.sizes) {
    for (const Menu* menu : game_.menus) exact_scan_ &= menu->predictions <= 64;
  }

  bool shatters(Worker& worker, const Frame& frame, Position state, Move* move) const override {
    const int size = size_of(state.bits, frame.words);
    const int depth = int(state.depth);
    return depth < int(least_.size()) && size >= least_[depth] &&
           solve(worker, frame, state.bits, size, depth, 0, move);
  }

  // Where the replies are alike and far above the counting bound, the choice hardly matters. Making the same one in
  // every state then lets different orders of the same instances meet in the memo.
  bool is_indifferent(int depth, Weight score, Weight need, Weight heaviest) const override {
    return switches_.sticky_prediction && game_.bounds.halves_sizes && depth >= 4 && score >= 2 * need &&
           3 * heaviest <= 4 * score;
  }

  std::optional<Frame> narrow(Worker& worker, const Frame& frame, Terms space, int size) const override {
    return repack(worker, frame, space, size, can_cover);
  }

  Position after(Arena& arena, const Frame& frame, Position state, int index, int reply, int) const override {
    return state.after_mistake(arena, [mask = column(frame, index, reply)](int w) { return mask[w * kLanes]; });
  }

 private:
  struct Node {
    Frame frame;
    const Word* space;
    int depth, ply;
    Weight* counts;
    Word* child = nullptr;  // room for one, and for its terms
    Term* terms = nullptr;

    // Of the replies at an instance, kLanes apart.
    Weight* sizes(int index) const { return counts + frame.first[index / kLanes] * kLanes + index % kLanes; }
  };

  // A state that is `open` is known to pass its scan.
  bool solve(Worker& worker, const Frame& frame, const Word* space, int size, int depth, int ply, Move* move,
             bool open = false) const {
    Arena& arena = worker.arena;
    const Arena::Scope scope(arena);
    const Terms terms = terms_of(arena, space, frame.words);
    const std::int64_t cost = slots_of(frame) * terms.count;
    ++worker.states;
    worker.spend(cost + 20);

    const bool scan_first = cost <= kCheapScan && !open;
    MemoLookup lookup(worker, depth, !move, [&] { return loops_.key_of(frame, terms); });
    if (!scan_first && lookup.knows()) return lookup.shatters();
    Node node{frame, space, depth, ply, arena.take<Weight>(slots_of(frame) * kLanes)};
    Candidate* candidates = arena.take<Candidate>(frame.instances + kLanes);
    const bool sifting = exact_scan_ && sifts(worker, size, depth, move);
    const int enough = sifting ? kUnscored : INT_MAX;
    int count = loops_.scan_covers(frame, terms, least_[depth - 1], enough, node.counts, candidates);
    if (scan_first && !count) return false;
    if (scan_first && lookup.knows()) return lookup.shatters();
    const Key key = lookup.key();

    guard_stack(ply);
    if (sifting && count) count = sift(worker, node, terms, size, {candidates, std::size_t(count)});
    const int scans = count * std::max(2, slots(frame.instance[0]) / 2);
    if (count && !move && depth > 2 && worth_repacking(frame, size, scans)) {
      node.frame = repack(worker, frame, terms, size, can_cover);
      node.space = everyone(arena, size);
      renumber(frame, node.frame, {candidates, std::size_t(count)}, [&](int from, int to) {
        for (int s = slots(frame.instance[from]); s--;) node.sizes(to)[s * kLanes] = node.sizes(from)[s * kLanes];
      });
    }
    node.child = arena.take<Word>(node.frame.words);
    node.terms = arena.take<Term>(node.frame.words);
    Siblings siblings(arena, node.frame.words, switches_.dominance && depth > 2 ? 16 : 0);
    const auto make_state = [&] { return Position{node.space, node.frame.words, depth}; };
    const auto works = [&](const Candidate& candidate) { return covers(worker, node, candidate, siblings, move); };
    const bool shatters = count && any_move(worker, node.frame, {depth, size, key, ply, move},
                                            std::span(candidates, count), make_state, works);
    worker.remember(key, depth, shatters);
    return shatters;
  }

  int sift(Worker& worker, const Node& node, Terms terms, int size, std::span<Candidate> candidates) const {
    const Weight need = least_[node.depth - 1];
    const auto list = [&](const Frame& packed, Candidate candidate, auto add) {
      const Arena::Scope scope(worker.arena);
      const Menu& menu = *game_.menus[packed.instance[candidate.index]];
      const int slots = menu.slots();
      const Weight* counts = node.sizes(candidate.index);
      const auto excess = [&](int s) { return std::max<Weight>(0, counts[s * kLanes] - need + 1); };
      const PredictionCosts costs(worker, loops_, menu.predictions, slots,
                                  [&](int s) { return std::pair(excess(s), &menu.wrong[s]); });
      const int p = costs.cheapest(packed.everything + candidate.index);
      const Word* child = column(packed, candidate.index);
      for (int s = 0; s < slots; ++s, child += packed.words * kLanes)
        add([&](int w) { return child[w * kLanes]; }, (excess(s) > 0) & (menu.wrong[s] >> p));
    };
    return SlotSearch::sift(worker, node.frame, terms, size, node.depth, candidates, loops_.sift_covers,
                            least_[node.depth - 2], list);
  }

  // A reply's size and slot in one number, so that comparing is cheap.
  static int size_in(Word reply) { return int(reply >> 32); }
  static int slot_in(Word reply) { return int(std::uint32_t(reply)); }

  // Takes the unanswered prediction that the learner would like best, since it is the likeliest to have no answer.
  bool covers(Worker& worker, const Node& node, Candidate candidate, Siblings& siblings, Move* move) const {
    const Arena::Scope scope(worker.arena);
    const int index = candidate.index;
    const Menu& menu = *game_.menus[node.frame.instance[index]];
    const int words = words_for(menu.predictions);
    const int slots = menu.slots();
    const Weight need = least_[node.depth - 1];
    const auto wrong = [&](Word reply) { return menu.wrong.data() + std::size_t(slot_in(reply)) * words; };
    worker.spend(slots);

    Word* replies = worker.arena.take<Word>(2 * slots + words);
    Word* answers = replies + slots;
    Word* open = answers + slots;
    const Weight* counts = node.sizes(index);
    int heavy = 0;
    Weight heaviest = 0;
    // This loop and the next always write, and only count what is wanted, which spares them a branch.
    for (int s = 0; s < slots; ++s) {
      replies[heavy] = Word(counts[s * kLanes]) << 32 | Word(s);
      heavy += counts[s * kLanes] >= need;
      heaviest = std::max(heaviest, counts[s * kLanes]);
    }
    fill_lowest(open, menu.predictions);
    if (node.depth == 1 && !move) {  // each of them wins, so the loop below, which is quadratic, can be spared
      worker.spend(heavy * words);
      for (const Word reply : std::span(replies, heavy))
        for (int w = 0; w < words; ++w) open[w] &= ~wrong(reply)[w];
      return !size_of(open, words);
    }
    const bool indifferent = is_indifferent(node.depth, candidate.score, need, heaviest);
    const PredictionCosts costs(worker, loops_, menu.predictions, indifferent ? 0 : heavy,
                                [&](int r) { return std::pair(size_in(replies[r]) - need + 1, wrong(replies[r])); });
    if (move) move->slots.clear();
    while (size_of(open, words)) {
      worker.spend(heavy + menu.predictions / 4);
      const int p = costs.cheapest(open);
      int kept = 0, count = 0;
      for (const Word reply : std::span(replies, heavy)) {
        const bool is_answer = is_member(wrong(reply), p);
        answers[count] = reply;
        replies[kept] = reply;
        kept += !is_answer;
        count += is_answer;
      }
      const Word* answer = first_win(worker, node, index, {answers, std::size_t(count)}, siblings);
      if (!answer) return false;
      for (int w = 0; w < words; ++w) open[w] &= ~wrong(*answer)[w];
      if (move) move->slots.push_back(slot_in(*answer));
      // The answers after the one that won have not been tried, and may serve another prediction.
      heavy = kept;
      for (const Word* untried = answer + 1; untried != answers + count; ++untried) replies[heavy++] = *untried;
    }
    if (move) move->index = index;
    return true;
  }

  // A reply whose child shatters, or null. Those that it leaves before that one are refuted.
  //
  // Most children are refuted by their scan. So after the heaviest, which is the likeliest to win, the others are all
  // scanned in one loop, with no keys, scores or sorting.
  const Word* first_win(Worker& worker, const Node& node, int index, std::span<Word> replies,
                        Siblings& siblings) const {
    if (replies.empty()) return nullptr;
    Word* next = replies.data();
    Word* const end = next + replies.size();
    std::iter_swap(next, std::max_element(next, end));
    if (node.depth == 1) return next;
    const Frame& frame = node.frame;
    const auto make_child = [&](Word reply) {
      const Word* survivors = column(frame, index, slot_in(reply));
      int count = 0;
      for (int w = 0; w < frame.words; ++w) {
        const Word bits = node.space[w] & survivors[w * kLanes];
        node.child[w] = bits;
        node.terms[count] = {std::uint32_t(w), bits};
        count += node.child[w] != 0;
      }
      return Terms{node.terms, count};
    };
    const bool last = node.depth == 2 && exact_scan_ && switches_.last_levels;
    const bool scans = last || (switches_.last_levels && slots_of(frame) * frame.words <= kCheapScan);
    const auto survives = [&](Word reply) {
      const Terms terms = make_child(reply);
      worker.spend(slots_of(frame) * terms.count + 10);
      const bool covered = loops_.has_cover(frame, terms, least_[node.depth - 2]);
      worker.states += !covered;  // the others are counted when they are searched
      return covered;
    };
    const auto wins = [&](Word reply) {
      const auto search = [&] {
        return solve(worker, frame, node.child, size_in(reply), node.depth - 1, node.ply + 1, nullptr, scans);
      };
      if (last) return true;
      make_child(reply);
      return siblings.find_or_solve(node.child, search);
    };
    if ((!scans || survives(*next)) && wins(*next)) return next;
    ++next;
    for (Word* other = next; scans && other != end; ++other)
      if (!survives(*other)) std::iter_swap(next++, other);
    std::sort(next, end, std::greater());
    next = std::find_if(next, end, wins);
    return next == end ? nullptr : next;
  }

  // Whether the replies that have a survivor answer the first 64 predictions.
  static bool can_cover(const Frame& frame, const Word* slot, const Menu& menu) {
    Word covered = 0;
    for (int s = 0, words = words_for(menu.predictions); s < menu.slots(); ++s) {
      Word any = 0;
      for (int w = 0; w < frame.words; ++w, slot += kLanes) any |= *slot;
      covered |= any ? menu.wrong[std::size_t(s) * words] : 0;
      if (std::popcount(covered) == std::min(menu.predictions, 64)) return true;
    }
    return false;
  }

  const std::vector<Weight>& least_;  // the least size that shatters each depth
  bool exact_scan_ = true;            // the scan sees only 64 predictions
};

std::unique_ptr<Search> make_cover_search(Game game, Switches switches, const Loops& loops, const Poll& poll) {
  return std::make_unique<CoverSearch>(std::move(game), switches, loops, poll);
}

}  // namespace dimsolve
