// A game as its certificate states it: every reply, and the counting rules that specs/certificates.md names.
//
// The prover lists a strategy in this game, since it may leave out only what a checker finds refuted. The general
// search plays it too. The other searches have leaner tables of their own, so for them this is a second table.
#pragma once

#include <deque>

#include "slots.hpp"

namespace dimsolve {

// The instances at which counting leaves the learner no prediction, and the weight of each reply's child.
struct Scan {
  Candidate* candidates;
  int count;
  const Weight* weights;
  Weight need;
};

class Rules {
 public:
  // The game must outlast it. In a cover game each slot is a reply; in any other, the menus list their fates.
  Rules(const Game& game, const Loops& loops, const Poll& poll);

  const Frame& root() const { return frames_.root(); }
  const Loops& loops() const { return loops_; }
  const Game& game() const { return game_; }
  const Menu& menu(const Frame& frame, int index) const { return *game_.menus[frame.instance[index]]; }

  Weight weight(const Scan& scan, const Frame& frame, int index, int reply) const {
    const std::size_t block = index / kLanes;
    const std::size_t first = game_.is_cover ? frame.first[block] : block * plans_.most_replies;
    return scan.weights[(first + reply) * kLanes + index % kLanes];
  }

  // Weights are rounded up, so it may give too many instances, but never too few.
  Scan scan(Worker& worker, const Frame& frame, Position state, int enough) const {
    if (!game_.is_cover) return scan_fates(worker, frame, state, enough);
    Arena& arena = worker.arena;
    Weight* weights = arena.take<Weight>(slots_of(frame) * kLanes);
    Scan scan{arena.take<Candidate>(frame.instances + kLanes), 0, weights, game_.bounds.fewest(state.depth - 1)};
    const Arena::Scope scope(arena);
    const Terms terms = terms_of(arena, state.bits, state.words);
    worker.spend(slots_of(frame) * terms.count + 20);
    scan.count = loops_.scan_covers(frame, terms, scan.need, enough, weights, scan.candidates);
    return scan;
  }

  // A guess at the work below a child that a scan leaves open. It is the search's own guess.
  Weight cost(Weight weight, Weight need) const {
    if (!halves_offsets()) return weight - need + 1;
    const double excess = std::min(double(weight) / double(need) - 1 + kLeastExcess, 16.0);
    return Weight(excess * excess * excess * excess * (1 << 20)) + 1;
  }

  // The child of a reply.
  Position after(Arena& arena, const Frame& frame, Position state, int index, int reply) const {
    if (game_.is_cover)
      return state.after_mistake(arena, [mask = column(frame, index, reply)](int w) { return mask[w * kLanes]; });
    const Menu& menu = this->menu(frame, index);
    const Word* masks = column(frame, index);
    const int* slots = menu.slots_of(reply).data();
    const std::size_t words = frame.words;
    return state.after_reply(arena, game_.allowed, menu.costs_of(reply),
                             [=](int k, int w) { return masks[(slots[k] * words + w) * kLanes]; });
  }

  // A hypothesis that a reply charges, if the reply leaves the adversary all that it had; and otherwise -1.
  int repeats(const Frame& frame, Position state, int index, int reply) const;

  // Whether counting refutes the state: U4, U5, U9 and U14, without rounding.
  bool refutes(Position state) const {
    if (state.lost()) return true;
    if (state.won()) return false;
    if (game_.is_cover) return size_of(state.bits, state.words) < game_.bounds.fewest(state.depth);
    return has_too_few_lives(state) || is_light(state);
  }

  // Whether each hypothesis needs more than the rounds that take a hypothesis or a lie can give it (U5).
  bool has_too_few_lives(Position state) const;

  // Whether one prediction for each instance, never changed, refutes a state in the first frame (U6).
  bool has_fixed_predictor(Worker& worker, Position state) const;

  // A frame of these hypotheses alone. If they are to be `distinct`, no instance in it repeats another.
  Frame narrow(Worker& worker, const Frame& from, Terms space, int size, bool distinct) const;

 private:
  // The sum 1 weighs 2 to these powers in a scan. The second leaves room for a last mistake to outweigh any threshold.
  static constexpr int kWhole = 30, kWholeIfHalving = 24;
  static constexpr Weight kWon = Weight(1) << 31;

  // What a `Plan` points to.
  struct KeptPlan {
    Plan plan;
    std::vector<PlannedReply> replies;
    std::vector<PlannedFate> fates;
  };

  bool halves_offsets() const { return game_.bounds.halving && !game_.is_cover; }
  void make_plans(const Poll& poll);
  bool is_light(Position state) const;
  Weight worth(const Position& state, Cost total) const;
  Scan scan_fates(Worker& worker, const Frame& frame, Position state, int enough) const;

  // `worth(group, cost)` is the weight of a hypothesis of a group that survives at one of `costs_`.
  template <class Worth>
  Scan scan_by(Worker& worker, const Frame& frame, Position state, Weight need, int enough, Worth worth) const;

  const Game& game_;
  const Loops& loops_;
  const SlotFrames frames_;
  std::vector<Cost> costs_;  // the distinct ones of all the menus
  std::deque<KeptPlan> kept_;
  std::vector<const Plan*> plan_at_;
  Plans plans_{};
};

}  // namespace dimsolve
