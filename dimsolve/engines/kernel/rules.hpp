// The game that a strategy is written in: the replies and the counting rules that its certificate states.
//
// Python makes them from the search's own game. The search may prune more, but a strategy leaves a state out only where
// these rules refute it, since the checker must see that too. The cost is a second table beside the search's.
// docs/certificates.md names the rules.
#pragma once

#include "slots.hpp"

namespace dimsolve {

struct Counting {
  bool hidden, halving;
  std::vector<Weight> least;                 // the fewest hypotheses for each depth
  std::vector<std::vector<Weight>> chances;  // [depth][lies]; empty unless U9 holds
};

// The instances at which counting leaves the learner no prediction, and the weight of each reply's child.
struct Scan {
  Candidate* candidates;
  int count;
  const Weight* weights;
  Weight need;
};

class Rules {
 public:
  // Every reply has a slot for each of the `fates`, which are a loss and a number of lies; the losses come first.
  Rules(Game game, std::vector<std::pair<int, int>> fates, Counting counting, const Loops& loops, const Poll& poll)
      : game_(std::move(game)),
        fates_(std::move(fates)),
        stride_(int(fates_.size())),
        charging_(int(std::ranges::count(fates_, 1, &std::pair<int, int>::first))),
        counting_(std::move(counting)),
        loops_(loops),
        frames_(game_, loops, poll) {
    if (counting_.halving) least_weight_ = game_.bounds.threshold.least_weight(kWholeIfHalving);
    if (!counting_.chances.empty()) least_weight_ = Weight(1) << kWhole;
  }

  const Frame& root() const { return frames_.root(); }
  const Loops& loops() const { return loops_; }
  const Game& game() const { return game_; }
  SlotLayout layout() const { return {false, stride_, charging_}; }
  const Menu& menu(const Frame& frame, int index) const { return *game_.menus[frame.instance[index]]; }
  int replies(const Menu& menu) const { return menu.slots() / stride_; }

  const Word* wrong(const Menu& menu, int reply) const {
    return menu.wrong.data() + std::size_t(reply) * stride_ * words_for(menu.predictions);
  }

  Weight weight(const Scan& scan, const Frame& frame, int index, int reply) const {
    return scan.weights[(frame.first[index / kLanes] + std::size_t(reply) * stride_) * kLanes + index % kLanes];
  }

  // Weights are rounded up, so it may give too many instances, but never too few.
  Scan scan(Worker& worker, const Frame& frame, Position state, int enough) const {
    Arena& arena = worker.arena;
    Weight* weights = arena.take<Weight>(slots_of(frame) * kLanes);
    Scan scan{arena.take<Candidate>(frame.instances + kLanes), 0, weights, 1};
    const Arena::Scope scope(arena);
    if (!counting_.hidden && !game_.lies) {
      const Terms terms = terms_of(arena, state.bits, state.words);
      worker.spend(slots_of(frame) * terms.count + 20);
      scan.need = least(state.depth - 1);
      scan.count = loops_.scan_covers(frame, terms, scan.need, enough, weights, scan.candidates);
      return scan;
    }
    Term* terms = arena.take<Term>(state.levels * state.level_words());
    Weight* worth = arena.take<Weight>(state.levels * state.level_words() * stride_);
    int count = 0;
    for (int level = 0; level < state.levels; ++level)
      for (int tier = 0; tier < state.tiers; ++tier)
        for (int w = 0; w < state.words; ++w) {
          Word bits = state.plane(level, tier)[w];
          if (level + 1 < state.levels) bits &= ~state.plane(level + 1)[w];
          if (tier + 1 < state.tiers) bits &= ~state.plane(level, tier + 1)[w];
          if (!bits) continue;
          for (int k = 0; const auto& [loss, lies] : fates_) {
            const int need = state.depth - level - loss;
            worth[count * stride_ + k++] = lies > tier || need >= state.rounds ? 0 : share(need, tier - lies);
          }
          terms[count++] = {std::uint32_t(w), bits};
        }
    worker.spend(slots_of(frame) * count + 20);
    scan.need = least_weight_;
    scan.count = loops_.scan_fates(frame, {terms, count}, worth, stride_, charging_, scan.need, enough, weights,
                                   scan.candidates);
    return scan;
  }

  // A guess at the work below a child that a scan leaves open. It is the search's own guess.
  Weight cost(Weight weight, Weight need) const {
    if (!counting_.hidden || !counting_.halving) return weight - need + 1;
    const double excess = std::min(double(weight) / double(need) - 1 + kLeastExcess, 16.0);
    return Weight(excess * excess * excess * excess * (1 << 20)) + 1;
  }

  // The child of a reply, in normal form.
  Position after(Arena& arena, const Frame& frame, Position state, int index, int reply) const {
    if (!counting_.hidden && !game_.lies) {
      const Word* mask = column(frame, index, reply);
      Word* child = arena.take<Word>(state.words);
      for (int w = 0; w < state.words; ++w) child[w] = state.bits[w] & mask[w * kLanes];
      state.bits = child;
      --state.depth;
      return state;
    }
    Word* child = arena.zeroed<Word>(state.child_words());
    for (int slot = reply * stride_; const auto& [loss, lies] : fates_) {
      const Word* mask = column(frame, index, slot);
      state.keep([mask](int w) { return mask[w * kLanes]; }, loss, lies, child);
      ++slot;
    }
    return state.child(child).normal();
  }

  // Whether counting refutes the state: U4, U5, U9 and U14, without rounding.
  bool refutes(Position state) const {
    const auto size = [&](int level, int tier) {
      return level < state.levels && tier < state.tiers ? size_of(state.plane(level, tier), state.words) : 0;
    };
    Weight total = 0, lives = 0;
    if (!state.levels) return true;
    if (counting_.hidden) {
      if (!counting_.halving || state.won()) return false;
      // In units of the current level. Rounding towards the side on which a tie falls keeps the comparison exact.
      const auto [more, less, is_refuted_too] = game_.bounds.threshold;
      const int rounding = is_refuted_too ? 1 : 0;
      for (int j = 0; j < state.levels; ++j) total = (total + rounding) / 2 + (size(j, 0) - size(j + 1, 0)) * less;
      return total < (more << std::min(state.depth + 1 - state.levels, 50)) + rounding;
    }
    if (counting_.chances.empty()) return size(0, 0) < least(state.depth);
    for (int i = 0; i < state.tiers; ++i) {
      lives += size(0, i);
      total += (size(0, i) - size(0, i + 1)) * chance(state.depth, i);
    }
    return lives <= state.depth || total < chance(0, 0);
  }

  // Whether one prediction for each instance, never changed, refutes a state in the first frame (U6).
  bool has_fixed_predictor(Worker& worker, Position state) const {
    if (!counting_.halving) return false;
    const Arena::Scope scope(worker.arena);
    const Frame& frame = root();
    const Terms terms = terms_of(worker.arena, state.bits, state.words);
    const std::size_t count = terms.count;
    Word* errors = worker.arena.zeroed<Word>((state.depth + 1) * count);  // [n]: those with more than n errors
    for (int index = 0; index < frame.instances; ++index) {
      const Arena::Scope inner(worker.arena);
      const Menu& menu = this->menu(frame, index);
      Word* risked = worker.arena.take<Word>(2 * count);
      Word* best = risked + count;
      for (int p = 0, fewest = INT_MAX; p < menu.predictions; ++p) {
        std::fill_n(risked, count, 0);
        for (int reply = 0; reply < replies(menu); ++reply) {
          worker.spend(1);
          if (!is_member(wrong(menu, reply), p)) continue;
          const Word* mask = column(frame, index, reply * stride_);
          for (std::size_t t = 0; t < count; ++t) risked[t] |= mask[terms.at[t].word * kLanes] & terms.at[t].bits;
          worker.spend(count);
        }
        if (const int size = size_of(risked, terms.count); size < fewest) {
          fewest = size;
          std::copy_n(risked, count, best);
        }
      }
      worker.spend(state.depth * count);
      for (std::size_t t = 0; t < count; ++t) {
        for (int n = state.depth - 1; n >= 0; --n)
          errors[n * count + t] |= best[t] & (n ? errors[(n - 1) * count + t] : ~Word(0));
        for (int j = 0; j < state.levels; ++j)
          if (state.plane(j)[terms.at[t].word] & errors[(state.depth - j - 1) * count + t]) return false;
      }
    }
    return true;
  }

  // A frame of these hypotheses alone. If they are to be `distinct`, no instance in it repeats another.
  Frame narrow(Worker& worker, const Frame& from, Terms space, int size, bool distinct) const {
    const std::size_t buckets = distinct ? std::bit_ceil(std::size_t(2 * from.instances)) : 0;
    Key* seen = worker.arena.zeroed<Key>(buckets);
    bool* useful = worker.arena.zeroed<bool>(from.instances);
    {
      const Arena::Scope scope(worker.arena);
      Weight* ones = worker.arena.take<Weight>(std::size_t(space.count) * stride_);
      Weight* sizes = worker.arena.take<Weight>(slots_of(from) * kLanes);
      std::fill_n(ones, space.count * stride_, 1);
      Candidate* found = worker.arena.take<Candidate>(from.instances + kLanes);
      const int count = loops_.scan_fates(from, space, ones, stride_, charging_, 1, kUnscored, sizes, found);
      for (const Candidate& candidate : std::span(found, count)) useful[candidate.index] = true;
    }
    const auto is_new = [&](const Frame& frame, const Word* slot, const Menu& menu) {
      if (!distinct) return true;
      const Key key = content_in_order(worker, frame, slot, menu, layout());
      std::size_t bucket = key.low & (buckets - 1);
      while (seen[bucket] != key && seen[bucket] != Key{}) bucket = (bucket + 1) & (buckets - 1);
      const bool repeats = seen[bucket] == key;
      seen[bucket] = key;
      return !repeats;
    };
    return frames_.repack(worker, from, space, size, useful, is_new);
  }

 private:
  // The sum 1 weighs 2 to these powers in a scan. The second leaves room for a last mistake to outweigh any threshold.
  static constexpr int kWhole = 30, kWholeIfHalving = 24;

  template <class T>
  static const T& at_most(const std::vector<T>& items, int i) {
    return items[std::min(std::size_t(i), items.size() - 1)];
  }

  Weight least(int depth) const { return at_most(counting_.least, depth); }
  Weight chance(int depth, int lies) const { return at_most(counting_.chances, depth)[lies]; }

  Weight share(int need, int lies) const {
    if (counting_.halving) return need > 0 ? Weight(1) << std::max(kWholeIfHalving - need, 0) : Weight(1) << 31;
    if (counting_.chances.empty()) return Weight(1) << std::clamp(kWhole - need + lies, 0, kWhole);
    const Weight unit = chance(0, 0) >> kWhole;
    return (chance(need, lies) + unit - 1) / unit;
  }

  const Game game_;
  const std::vector<std::pair<int, int>> fates_;
  const int stride_, charging_;
  const Counting counting_;
  const Loops& loops_;
  const SlotFrames frames_;
  Weight least_weight_ = 1;  // of a child that a scan leaves open, with hidden mistakes or with lies
};

}  // namespace dimsolve
