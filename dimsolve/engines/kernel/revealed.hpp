// The game in which a label is shown, and the learner is told of each mistake: only the charged hypotheses survive.
//
// The slots are the hypotheses that allow each label, and a reply is worked out from two of them. So the table has a
// bitset for each label and not for each pair, at the cost of more work in each scan. The offset game has the same
// table, and builds on this search.
#pragma once

#include "guess.hpp"
#include "slots.hpp"

namespace dimsolve {

// A reply's weight and its label in one number, so that comparing is cheap.
struct WeighedLabel {
  static constexpr int kLabelBits = 24;
  Word both;

  WeighedLabel(Weight weight, int label)
      : both(std::min(Word(weight), ~Word(0) >> kLabelBits) << kLabelBits | Word(label)) {}
  Weight weight() const { return Weight(both >> kLabelBits); }
  int label() const { return int(both & ((1 << kLabelBits) - 1)); }
  auto operator<=>(const WeighedLabel&) const = default;
};

class RevealedSearch : public SlotSearch {
 public:
  RevealedSearch(Game game, Switches switches, const Loops& loops, const Poll& poll);

  bool shatters(Worker& worker, const Frame& frame, Position state, Move* move) const override {
    return shatters_if_revealed(worker, frame, state.bits, int(state.depth), 0, move);
  }

  bool has_sticky_predictions() const override { return switches_.sticky_prediction; }

  std::optional<Frame> narrow(Worker& worker, const Frame& frame, Terms space, int size) const override;

  Position after(Arena& arena, const Frame& frame, Position state, int index, int label,
                 int prediction) const override {
    const Word* shown = column(frame, index, label);
    const Word* predicted = column(frame, index, prediction);
    return state.after_mistake(arena, [=](int w) { return shown[w * kLanes] & ~predicted[w * kLanes]; });
  }

 protected:
  bool shatters_if_revealed(Worker& worker, const Frame& frame, const Word* space, int depth, int ply,
                            Move* move) const;

  // Whether every prediction at an instance has a label whose child shatters. The `first` is the likeliest to have
  // none.
  //
  // `heavy(prediction, replies)` writes the replies that counting leaves open, and returns their number.
  // `wins(prediction, label)` says whether a child shatters.
  template <class Heavy, class Wins>
  static bool answers_all(Worker& worker, int index, int labels, int first, Move* move, Heavy heavy, Wins wins) {
    const Arena::Scope scope(worker.arena);
    WeighedLabel* replies = worker.arena.take<WeighedLabel>(2 * labels);
    const auto answers = [&](int prediction) {
      const int count = heavy(prediction, replies);
      std::sort(replies, replies + count, std::greater());
      for (const WeighedLabel reply : std::span(replies, count)) {
        if (!wins(prediction, reply.label())) continue;
        if (move) move->slots.insert(move->slots.end(), {prediction, reply.label()});
        return true;
      }
      return false;
    };
    if (move) move->slots.clear();
    if (!answers(first)) return false;

    // The other predictions, the learner's best first.
    WeighedLabel* others = replies + labels;
    int count = 0;
    for (int p = 0; p < labels; ++p) {
      if (p == first) continue;
      const int open = heavy(p, replies);
      if (!open) return false;
      others[count++] = {std::max_element(replies, replies + open)->weight(), p};
    }
    std::sort(others, others + count);
    if (!std::all_of(others, others + count, [&](WeighedLabel p) { return answers(p.label()); })) return false;
    if (move) move->index = index;
    return true;
  }

 private:
  // The candidate's own hint, or the sticky prediction if that is nearly as good.
  int first_prediction(Worker& worker, const Frame& frame, Terms space, Weight need, Candidate candidate,
                       int candidates) const;

  int sift(Worker& worker, const Frame& frame, Terms terms, int size, int depth, std::span<Candidate> candidates) const;

  const std::vector<Weight>& fewest_;  // the least size that shatters each depth
  std::vector<int> sticky_;            // for each instance of the game
};

}  // namespace dimsolve
