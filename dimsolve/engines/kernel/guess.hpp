// The learner's most promising prediction, which is the likeliest to refute an instance.
//
// One good prediction refutes an instance, so trying it first spares the children of all the others. The guess costs
// one pass over the replies. The search and the prover guess alike, so the prover finds its children in the memo.
#pragma once

#include "game.hpp"

namespace dimsolve {

// What each prediction costs where a reply answers several. The work below a child grows faster than its excess over
// the counting bound; of the powers that were tried, the third did best.
class PredictionCosts {
 public:
  // `reply(r)` gives the r-th reply's excess, and the predictions that it answers.
  template <class Reply>
  PredictionCosts(Worker& worker, const Loops& loops, int predictions, int replies, Reply reply)
      : words_(words_for(predictions)), totals_(worker.arena.take<Colour>(64 * words_ + replies)) {
    const Word** wrong = worker.arena.take<const Word*>(replies);
    Colour* costs = totals_ + 64 * words_;
    Weight most = 0;
    for (int r = 0; r < replies; ++r) most |= reply(r).first;
    const int shift = std::max(0, int(std::bit_width(Word(most))) - 7);
    for (int r = 0; r < replies; ++r) {
      const auto [excess, answered] = reply(r);
      const Colour scaled = Colour(excess >> shift);
      costs[r] = scaled * scaled * scaled;
      wrong[r] = answered;
    }
    worker.spend(std::int64_t(replies) * words_);
    loops.sum_costs(wrong, costs, replies, predictions, totals_);
  }

  // Of a set that is not empty. A cost and its prediction share a word, so the loop has no branch.
  int cheapest(const Word* among) const {
    Word best = ~Word(0);
    for (int w = 0; w < words_; ++w)
      for (Word left = among[w]; left; left &= left - 1) {
        const int p = 64 * w + std::countr_zero(left);
        best = std::min(best, Word(totals_[p]) << 32 | Word(p));
      }
    return int(std::uint32_t(best));
  }

 private:
  int words_;
  Colour* totals_;
};

// An instance's *sticky prediction* is the one that is best on the whole class. If the learner keeps to it, different
// orders of the same instances meet in the memo. That is worth more where more of the instances are tried.
inline bool may_stick(int candidates, int instances) { return 8 * candidates >= instances; }
inline bool worth_sticking(Weight cost, Weight least, int candidates, int instances) {
  return double(cost) <= double(least) * (1 + 0.75 * candidates / instances);
}

}  // namespace dimsolve
