// A state of the offset game, and the steps on it that the full search and the beam share.
//
// A hypothesis's weight grows with its offset. One that needs a single mistake is a *top*. A reply that charges a top
// wins, so it is given a weight that no threshold reaches.
#pragma once

#include "revealed.hpp"

namespace dimsolve {

// A state's hypotheses with their weights.
struct Weighing {
  WeighedTerms terms;      // the lowest offset first
  float gain;              // a mistake adds this many times a hypothesis's weight
  int size = 0, tops = 0;  // how many there are of each
  Weight total = 0;
};

struct OffsetState {
  const Word* levels;  // nested; the last is not empty
  int count, words, depth, rounds;

  static OffsetState of(Arena& arena, Position at) {
    const int count = int(at.cost(at.groups() - 1).loss) + 1;
    Word* levels = arena.zeroed<Word>(std::size_t(count) * at.words);
    for (int g = 0; g < at.groups(); ++g)
      std::copy_n(at.set(g), at.words, levels + std::size_t(at.cost(g).loss) * at.words);
    for (std::size_t w = std::size_t(count - 1) * at.words; w--;) levels[w] |= levels[w + at.words];
    return {levels, count, at.words, int(at.depth), at.rounds};
  }

  // The state must be normal.
  Position position(Arena& arena) const {
    if (count == 1) return {levels, words, depth, rounds};
    Word* bits = arena.take<Word>(Position::length(words, count));
    std::copy_n(levels, words, bits);
    int listed = 0;
    for (int j = 0; j < count; ++j) {
      Word* exactly = Position::put_cost(bits, words, listed, {j});
      for (int w = 0; w < words; ++w) exactly[w] = level(j)[w] & ~(j + 1 < count ? level(j + 1)[w] : 0);
      listed += size_of(exactly, words) > 0;
    }
    return {bits, words, depth, rounds, listed};
  }

  // The same state in a frame of the `size` hypotheses in `space`.
  OffsetState packed(Arena& arena, Terms space, int size, const Loops& loops) const {
    const int narrow = words_for(size);
    Word* to = arena.take<Word>(std::size_t(count) * narrow);
    for (int j = 0; j < count; ++j)
      pack_set(arena, loops, level(j), words, space, to + std::size_t(j) * narrow, narrow);
    return {to, count, narrow, depth, rounds};
  }

  const Word* level(int j) const { return levels + std::size_t(j) * words; }
  bool won() const { return count > depth; }

  // Those of level j and above, who then have the lowest offset.
  OffsetState from_level(int j) const { return {level(j), count - j, words, depth - j, rounds}; }

  // Makes the lowest offset 0, after dropping the hypotheses that the horizon leaves no time for. False if that is all.
  bool normalise() {
    int first = std::max(0, depth - rounds);
    if (first >= count) return false;
    while (first + 1 < count && is_subset(level(first), level(first + 1), words)) ++first;
    *this = from_level(first);
    return true;
  }

  // The state after one label is predicted and another is shown. It fills `child`, which has room for one more level.
  OffsetState after(const Word* predicted, const Word* shown, Word* child) const {
    for (std::size_t w = 0, step = words; w < step; ++w) {
      const Word kept = shown[w * kLanes];
      const Word charged = kept & ~predicted[w * kLanes];
      Word raised = 0;
      for (int j = 0; j < count; ++j) {
        const Word alive = levels[j * step + w];
        child[j * step + w] = (alive & kept) | raised;
        raised = alive & charged;
      }
      child[count * step + w] = raised;
    }
    OffsetState next{child, count + 1, words, depth, one_round_less(rounds)};
    while (!size_of(next.level(next.count - 1), words)) --next.count;
    return next;
  }

  // Gives the hypotheses of each offset j the weight `weight_of(j)`, and `gain` times that for a mistake.
  template <class WeightOf>
  Weighing weigh(Arena& arena, float gain, WeightOf weight_of) const {
    WeighedTerm* terms = arena.take<WeighedTerm>(std::size_t(count) * words);
    Weighing weighing{{terms, 0}, gain};
    for (int j = 0; j < count; ++j) {
      const std::uint32_t weight = weight_of(j);
      const std::uint32_t gained = j + 1 == depth ? kWinningGain : std::uint32_t(float(weight) * gain);
      int size = 0;
      for (int w = 0; w < words; ++w) {
        const Word higher = j + 1 < count ? level(j + 1)[w] : 0;
        const Word bits = level(j)[w] & ~higher;
        terms[weighing.terms.count] = {bits, std::uint32_t(w), weight, gained};
        weighing.terms.count += bits != 0;
        size += std::popcount(bits);
      }
      weighing.size += size;
      weighing.total += Weight(size) * weight;
      if (j + 1 == depth) weighing.tops = size;
    }
    return weighing;
  }

  // The weights of the counting bound: 2^offset.
  Weighing counted(Arena& arena) const {
    return weigh(arena, 1, [lowest = depth - counted_depth()](int j) { return 1u << std::max(0, j - lowest); });
  }

  // Offsets further than this below the depth are weighed as if they were not, which keeps weights within a word and
  // can only weaken the counting bound.
  int counted_depth() const { return std::min(depth, 24); }

  Key key(Arena& arena, const Frame& frame, const Loops& loops) const {
    const Arena::Scope scope(arena);
    Term* exactly = arena.take<Term>(words);
    Key key = absorb({}, Word(rounds));
    for (int j = 0; j < count; ++j) {
      int used = 0;
      for (int w = 0; w < words; ++w) {
        const Word higher = j + 1 < count ? level(j + 1)[w] : 0;
        exactly[used] = {std::uint32_t(w), level(j)[w] & ~higher};
        used += exactly[used].bits != 0;
      }
      key = scramble(key + loops.key_of(frame, {exactly, used}));
    }
    return key;
  }

  static constexpr std::uint32_t kWinningGain = 1u << 31;
};

// The weights of a state's children at one instance.
class Children {
 public:
  Children(Worker& worker, const Frame& frame, int index, int labels, WeighedTerms terms)
      : terms_(terms.at, terms.count),
        first_(column(frame, index)),
        stride_(std::size_t(frame.words) * kLanes),
        labels_(labels),
        worker_(worker) {}

  const Word* allowing(int label) const { return first_ + label * stride_; }

  // Of the child in which one label is predicted and another is shown; 0 if that charges nobody.
  Weight weight(int prediction, int label) const {
    const Word* predicted = allowing(prediction);
    const Word* shown = allowing(label);
    Weight kept = 0, gained = 0;
    for (const WeighedTerm& term : terms_) {
      const Word survivors = shown[term.word * kLanes] & term.bits;
      kept += Weight(std::popcount(survivors)) * term.weight;
      gained += Weight(std::popcount(survivors & ~predicted[term.word * kLanes])) * term.gain;
    }
    return gained ? kept + gained : 0;
  }

  // Writes each label whose child weighs `need` or more, and returns their number.
  int heavy(int prediction, Weight need, WeighedLabel* replies) const {
    worker_.spend(labels_ * terms_.size());
    int count = 0;
    for (int y = 0; y < labels_; ++y) {
      if (y == prediction) continue;
      const Weight child = weight(prediction, y);
      replies[count] = {child, y};
      count += child >= need;
    }
    return count;
  }

 private:
  std::span<const WeighedTerm> terms_;
  const Word* first_;
  std::size_t stride_;
  int labels_;
  Worker& worker_;
};

}  // namespace dimsolve
