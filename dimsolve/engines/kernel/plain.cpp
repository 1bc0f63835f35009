// The game of any round table: with lies, with mistakes that the learner cannot see, or with no bound at all.
//
// A state says of each live hypothesis how many mistakes it still needs and how many lies it has left. Only replies
// that charge somebody are tried, so the needs fall and the search ends even where the value is infinite. The price of
// taking any game is that this search has no vector loops, no repacking and no symmetry.

#include <tuple>

#include "slots.hpp"

namespace dimsolve {

class PlainSearch final : public SlotSearch {
 public:
  PlainSearch(Game game, Switches switches, const Loops& loops, const Poll& poll)
      : SlotSearch(std::move(game), switches, loops, poll),
        tiers_(game_.lies + 1),
        shares_((kDeepestPly + 1) * tiers_, 1) {
    const auto [more, less] = game_.bounds.growth;
    // Without a counting bound, the weights of halving still put the moves in order.
    const double kept = more > less ? double(less) / double(more) : 0.5;
    enough_ = more > less ? 1 - kMargin : 0;
    for (int need = 1; need <= kDeepestPly; ++need)
      for (int lies = 0; lies < tiers_; ++lies)
        shares_[need * tiers_ + lies] =
            kept * share(need - 1, lies) + (lies ? (1 - kept) * share(need - 1, lies - 1) : 0);
  }

  bool shatters(Worker& worker, const Frame&, Position question, Move* move) const override {
    guard_stack(question.depth);
    const int words = root_.words;
    const int levels = question.levels;
    const auto at = [&](int level, int tier, int w) {
      return level < levels && tier < tiers_ ? question.plane(level, tier)[w] : 0;
    };
    std::vector<Group> groups;
    for (int level = levels - 1; level >= 0; --level)
      for (int tier = 0; tier < tiers_; ++tier)
        for (int w = 0; w < words; ++w)
          if (const Word bits = at(level, tier, w) & ~at(level, tier + 1, w) & ~at(level + 1, 0, w))
            groups.push_back({question.depth - level, tier, w, bits});
    return solve(worker, {groups, question.rounds}, 0, move);
  }

  void play(const Frame&, Position state, int index, int reply, int, Word* child) const override {
    const std::vector<Fate>& fates = menu_at(index).fates;
    for (const Fate& fate : std::ranges::equal_range(fates, reply, {}, &Fate::reply)) {
      const Word* mask = column(root_, index, int(&fate - fates.data()));
      state.keep([&](int w) { return mask[w * kLanes]; }, fate.loss, fate.lies, child);
    }
  }

 private:
  // The hypotheses of one word that need as many mistakes, and have as many lies left.
  struct Group {
    int need, lies, word;
    Word bits;
    auto place() const { return std::tie(need, lies, word); }
  };

  struct State {
    std::span<const Group> groups;  // in the order of their places, no two in one
    int rounds;
  };

  struct Weighed {
    double weight;
    int reply, first;  // the reply's first slot
  };

  // Weights are rounded, so counting closes a state only if it is short by more than any rounding.
  static constexpr double kMargin = 1e-9, kWon = 1e300;

  // The chance of at most `lies` lies in `need` mistakes. The shares of a state that shatters add up to 1 or more.
  double share(int need, int lies) const { return shares_[need * tiers_ + lies]; }

  bool solve(Worker& worker, State state, int ply, Move* move) const {
    const Arena::Scope scope(worker.arena);
    const int depth = state.groups.back().need;
    Key key = absorb({}, Word(state.rounds));
    for (const Group& group : state.groups)
      key = absorb(absorb(key, Word(depth - group.need) << 48 | Word(group.lies) << 32 | Word(group.word)), group.bits);
    ++worker.states;
    worker.spend(std::int64_t(state.groups.size()) + 20);
    if (const Verdict known = worker.pool.memo.find(key, depth); known != Verdict::kOpen && !move)
      return known == Verdict::kShatters;

    guard_stack(ply);
    Candidate* candidates = worker.arena.take<Candidate>(root_.instances);
    int count = 0;
    for (int index = 0; index < root_.instances; ++index) {
      const double hardest = hardest_reply(worker, state, index);
      if (hardest >= enough_) candidates[count++] = {std::bit_cast<Weight>(hardest), index, 0};  // keeps the order
      if (hardest == kWon) break;
    }
    const auto works = [&](const Candidate& candidate) { return covers(worker, state, candidate.index, ply, move); };
    const bool shatters = count && any_candidate(worker, key, ply, candidates, count, works);
    worker.remember(key, depth, shatters);
    return shatters;
  }

  const Menu& menu_at(int index) const { return *game_.menus[root_.instance[index]]; }

  // Calls `visit` with each group of the state after the reply whose slots start at `first`, and with its loss.
  // Returns the first slot of the next reply.
  template <class Visit>
  int for_each_survivor(State state, int index, int first, Visit visit) const {
    const std::vector<Fate>& fates = menu_at(index).fates;
    int slot = first;
    for (; slot < int(fates.size()) && fates[slot].reply == fates[first].reply; ++slot) {
      const Word* holders = column(root_, index, slot);
      const auto [reply, loss, lies] = fates[slot];
      for (const Group& group : state.groups) {
        const Word bits = group.bits & holders[std::size_t(group.word) * kLanes];
        if (bits && group.lies >= lies && group.need - loss < state.rounds)
          visit(Group{group.need - loss, group.lies - lies, group.word, bits}, loss);
      }
    }
    return slot;
  }

  // The replies that charge somebody and that counting does not rule out, the heaviest first.
  std::span<Weighed> heavy_replies(Worker& worker, State state, int index) const {
    const int slots = menu_at(index).slots();
    worker.spend(slots * std::int64_t(state.groups.size()) + 4);
    Weighed* replies = worker.arena.take<Weighed>(slots);
    std::size_t count = 0;
    for (int first = 0, next; first < slots; first = next) {
      double weight = 0;
      bool charged = false;
      next = for_each_survivor(state, index, first, [&](const Group& group, int loss) {
        weight += group.need ? std::popcount(group.bits) * share(group.need, group.lies) : kWon;
        charged |= loss != 0;
      });
      if (charged && weight >= enough_)
        replies[count++] = {std::min(weight, kWon), menu_at(index).fates[first].reply, first};
    }
    std::sort(replies, replies + count, [](const Weighed& a, const Weighed& b) {
      return a.weight != b.weight ? a.weight > b.weight : a.reply < b.reply;
    });
    return {replies, count};
  }

  // The weight that the adversary keeps against the best prediction, or -1 if some prediction has no answer.
  double hardest_reply(Worker& worker, State state, int index) const {
    const Arena::Scope scope(worker.arena);
    const Menu& menu = menu_at(index);
    const int words = words_for(menu.predictions);
    Word* open = worker.arena.take<Word>(words);
    fill_lowest(open, menu.predictions);
    for (const Weighed& reply : heavy_replies(worker, state, index)) {
      worker.spend(words);
      for (int w = 0; w < words; ++w) open[w] &= ~menu.wrong[std::size_t(reply.reply) * words + w];
      if (!size_of(open, words)) return reply.weight;
    }
    return -1;
  }

  bool covers(Worker& worker, State state, int index, int ply, Move* move) const {
    const Arena::Scope scope(worker.arena);
    const Menu& menu = menu_at(index);
    const int words = words_for(menu.predictions);
    const std::span<Weighed> replies = heavy_replies(worker, state, index);
    const auto wrong = [&](const Weighed& reply) { return menu.wrong.data() + std::size_t(reply.reply) * words; };
    Word* open = worker.arena.take<Word>(2 * words);
    Word* liked = open + words;
    bool* tried = worker.arena.zeroed<bool>(replies.size());
    fill_lowest(open, menu.predictions);
    if (move) move->slots.clear();
    while (size_of(open, words)) {
      // The unanswered prediction that the learner would like best is the likeliest to have no answer.
      worker.spend(std::int64_t(replies.size()) * words);
      std::copy_n(open, words, liked);
      for (std::size_t r = 0; r < replies.size(); ++r)
        if (!tried[r] && !is_subset(liked, wrong(replies[r]), words))
          for (int w = 0; w < words; ++w) liked[w] &= ~wrong(replies[r])[w];
      const int word = int(std::find_if(liked, liked + words, std::identity()) - liked);
      const Word prediction = liked[word] & (0 - liked[word]);

      std::size_t r = 0;
      for (; r < replies.size(); ++r) {
        if (tried[r] || !(wrong(replies[r])[word] & prediction)) continue;
        tried[r] = true;
        if (wins(worker, state, index, replies[r], ply)) break;
      }
      if (r == replies.size()) return false;
      for (int w = 0; w < words; ++w) open[w] &= ~wrong(replies[r])[w];
      if (move) move->slots.push_back(replies[r].reply);
    }
    if (move) move->index = index;
    return true;
  }

  bool wins(Worker& worker, State state, int index, const Weighed& reply, int ply) const {
    if (reply.weight == kWon) return true;
    const Arena::Scope scope(worker.arena);
    std::size_t count = 0, filled = 0;
    for_each_survivor(state, index, reply.first, [&](const Group&, int) { ++count; });
    Group* groups = worker.arena.take<Group>(count);
    for_each_survivor(state, index, reply.first, [&](const Group& group, int) { groups[filled++] = group; });
    std::sort(groups, groups + count, [](const Group& a, const Group& b) { return a.place() < b.place(); });
    std::size_t merged = 0;
    for (const Group& group : std::span(groups + 1, count - 1)) {
      if (group.place() == groups[merged].place()) {
        groups[merged].bits |= group.bits;
      } else {
        groups[++merged] = group;
      }
    }
    return solve(worker, {{groups, merged + 1}, one_round_less(state.rounds)}, ply + 1, nullptr);
  }

  int tiers_;
  std::vector<double> shares_;  // [need][lies]
  double enough_;
};

std::unique_ptr<Search> make_plain_search(Game game, Switches switches, const Loops& loops, const Poll& poll) {
  return std::make_unique<PlainSearch>(std::move(game), switches, loops, poll);
}

}  // namespace dimsolve
