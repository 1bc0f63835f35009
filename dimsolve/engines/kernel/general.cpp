// The game of any round table: with lies, prices or a budget, or with mistakes that the learner cannot see.
//
// One scan weighs every child by the game's table of weights, and rules out the instances where some prediction leaves
// only light ones. At the others a cover is built greedily, as in cover.cpp.
//
// Only replies that charge somebody are tried, so the search ends even where the value is infinite. Without a horizon,
// a reply that also keeps every hypothesis needs no search: the adversary can ask the instance again and again, until
// the learner predicts something else or has lost.

#include "rules.hpp"

namespace dimsolve {

class GeneralSearch final : public Search {
 public:
  GeneralSearch(Game game, Switches switches, const Loops& loops, const Poll& poll)
      : Search(std::move(game), switches, loops), rules_(game_, loops, poll) {
    root_ = rules_.root();
    Loss total = 0, count = 0;
    for (int index = 0; index < root_.instances; ++index) {
      const Menu& menu = rules_.menu(root_, index);
      if (index && &menu == &rules_.menu(root_, index - 1)) continue;
      for (int r = 0; r < menu.replies(); ++r) most_fates_ = std::max(most_fates_, int(menu.costs_of(r).size()));
      for (const Cost cost : menu.costs) {
        total += cost.loss;
        count += cost.loss > 0;
      }
    }
    usual_loss_ = count ? total / count : kEndless;
  }

  bool shatters(Worker& worker, const Frame& frame, Position state, Move* move) const override {
    return solve(worker, frame, state, 0, move);
  }

  int height(Position state) const override {
    const Loss for_the_loss = state.depth == kEndless ? 1 : (state.depth - 1) / usual_loss_ + 1;
    const int for_the_budget = game_.allowed.most_spent ? game_.allowed.budget - state.cost(0).spent : 0;
    return int(std::min<Loss>(for_the_loss + for_the_budget, state.rounds));
  }

  std::optional<Frame> narrow(Worker& worker, const Frame& frame, Terms space, int size) const override {
    return rules_.narrow(worker, frame, space, size, true);
  }

  Position after(Arena& arena, const Frame& frame, Position state, int index, int reply, int) const override {
    return rules_.after(arena, frame, state, index, reply);
  }

  int repeats(const Frame& frame, Position state, int index, int reply) const override {
    return rules_.repeats(frame, state, index, reply);
  }

 private:
  // The latest children of one state that are settled, as `Siblings` has them for states that are one bitset.
  class SettledChildren {
   public:
    SettledChildren(Arena& arena, std::size_t length, int most)
        : length_(length), most_(most), bits_(arena.take<Word>(2 * most * length)) {}

    Verdict find(Position child) const {
      for (int i = 0; i < std::min(added_[0], most_); ++i)
        if (child.within(states_[0][i])) return Verdict::kRefuted;
      for (int i = 0; i < std::min(added_[1], most_); ++i)
        if (states_[1][i].within(child)) return Verdict::kShatters;
      return Verdict::kOpen;
    }

    void add(Position child, bool shatters) {
      if (!most_) return;
      const int place = added_[shatters]++ % most_;
      Word* kept = bits_ + (shatters * most_ + place) * length_;
      std::copy_n(child.bits, child.length(), kept);
      child.bits = kept;
      states_[shatters][place] = child;
    }

    static constexpr int kMost = 4;

   private:
    std::size_t length_;
    int most_;
    Word* bits_;
    int added_[2] = {};  // the refuted children, and those that shatter
    Position states_[2][kMost];
  };

  struct Node {
    Frame frame;
    Position state;
    Scan scan;
    int ply;
  };

  struct WeighedReply {
    Weight weight;
    int number;
    bool is_tried;
  };

  bool solve(Worker& worker, const Frame& wide, Position state, int ply, Move* move) const {
    if (rules_.has_too_few_lives(state)) return false;
    Arena& arena = worker.arena;
    const Arena::Scope scope(arena);
    ++worker.states;
    const int size = size_of(state.bits, state.words);
    MemoLookup lookup(worker, state.depth, !move, [&] { return state.key_but_depth(arena, wide, loops_); });
    const bool scan_first = slots_of(wide) * state.words * state.groups() <= kCheapScan + size;
    if (!scan_first && lookup.knows()) return lookup.shatters();
    Node node{wide, state, rules_.scan(worker, wide, state, INT_MAX), ply};
    if (scan_first && !node.scan.count) return false;
    if (scan_first && lookup.knows()) return lookup.shatters();
    const Key key = lookup.key();

    guard_stack(ply);
    const int height = this->height(state);
    if (node.scan.count && !move && is_worth_repacking(worker, wide, size, height, node.scan.count)) {
      const Terms space = terms_of(arena, state.bits, state.words);
      node.frame = rules_.narrow(worker, wide, space, size, true);
      node.state = state.packed(arena, space, size, loops_);
      node.scan = rules_.scan(worker, node.frame, node.state, INT_MAX);
    }
    SettledChildren settled(arena, Position::length(node.state.words, node.state.groups() * most_fates_),
                            switches_.dominance && height > 2 ? SettledChildren::kMost : 0);
    const auto works = [&](const Candidate& candidate) { return covers(worker, node, candidate.index, settled, move); };
    const std::span candidates(node.scan.candidates, node.scan.count);
    const bool shatters =
        node.scan.count &&
        any_move(worker, node.frame, {height, size, key, ply, move}, candidates, [&] { return node.state; }, works);
    worker.remember(key, state.depth, shatters);
    return shatters;
  }

  // A smaller frame has fewer words. It also has fewer instances, since many become alike on few hypotheses.
  bool is_worth_repacking(Worker& worker, const Frame& frame, int size, int height, int candidates) const {
    if (!switches_.repack || height < 3 || 2 * size > frame.size) return false;
    if (frame.words == 1 && frame.instances <= kLanes) return false;
    return 2 * worker.breadth(height, candidates) + height >= 8;
  }

  // Takes the unanswered prediction that the learner would like best, since it is the likeliest to have no answer.
  bool covers(Worker& worker, const Node& node, int index, SettledChildren& settled, Move* move) const {
    const Arena::Scope scope(worker.arena);
    const Menu& menu = rules_.menu(node.frame, index);
    const int words = words_for(menu.predictions);
    const std::span replies = heavy_replies(worker, node, index);
    Word* open = worker.arena.take<Word>(2 * words);
    Word* liked = open + words;
    fill_lowest(open, menu.predictions);
    if (move) move->slots.clear();
    while (size_of(open, words)) {
      worker.spend(std::int64_t(replies.size()) * words + 4);
      std::copy_n(open, words, liked);
      for (const WeighedReply& reply : replies)
        if (const Word* wrong = menu.wrong_of(reply.number); !reply.is_tried && !is_subset(liked, wrong, words))
          for (int w = 0; w < words; ++w) liked[w] &= ~wrong[w];
      const int prediction = lowest_member(liked);
      const auto answer = std::ranges::find_if(replies, [&](WeighedReply& reply) {
        return is_member(menu.wrong_of(reply.number), prediction) && !std::exchange(reply.is_tried, true) &&
               wins(worker, node, index, reply.number, settled);
      });
      if (answer == replies.end()) return false;
      for (int w = 0; w < words; ++w) open[w] &= ~menu.wrong_of(answer->number)[w];
      if (move) move->slots.push_back(answer->number);
    }
    if (move) move->index = index;
    return true;
  }

  // The replies that the scan leaves open, the heaviest first.
  std::span<WeighedReply> heavy_replies(Worker& worker, const Node& node, int index) const {
    const int count = rules_.menu(node.frame, index).replies();
    WeighedReply* const replies = worker.arena.take<WeighedReply>(count);
    WeighedReply* end = replies;
    for (int r = 0; r < count; ++r) {
      *end = {rules_.weight(node.scan, node.frame, index, r), r, false};
      end += end->weight >= node.scan.need;
    }
    std::sort(replies, end, [](const WeighedReply& a, const WeighedReply& b) {
      return a.weight != b.weight ? a.weight > b.weight : a.number < b.number;
    });
    return {replies, end};
  }

  bool wins(Worker& worker, const Node& node, int index, int reply, SettledChildren& settled) const {
    if (rules_.repeats(node.frame, node.state, index, reply) >= 0) return true;
    const Arena::Scope scope(worker.arena);
    const Position child = rules_.after(worker.arena, node.frame, node.state, index, reply);
    worker.spend(node.state.length() + 10);
    if (child.won() || child.lost()) return child.won();
    if (const Verdict known = settled.find(child); known != Verdict::kOpen) return known == Verdict::kShatters;
    const bool shatters = solve(worker, node.frame, child, node.ply + 1, nullptr);
    settled.add(child, shatters);
    return shatters;
  }

  const Rules rules_;
  int most_fates_ = 1;  // of one reply
  Loss usual_loss_;     // the mean of those above 0
};

std::unique_ptr<Search> make_general_search(Game game, Switches switches, const Loops& loops, const Poll& poll) {
  return std::make_unique<GeneralSearch>(std::move(game), switches, loops, poll);
}

}  // namespace dimsolve
