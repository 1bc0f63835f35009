// Decides from what a costly rule has earned so far whether to apply it to a state.
//
// The rule is applied if the work ahead, times the share of it that the rule has been saving at that depth, exceeds its
// cost. It pays from what it has saved and from a small part of all work, so it costs little where it never helps.
// Work is counted, not timed, so one thread does the same in every run.
#pragma once

#include <algorithm>
#include <cstdint>

namespace dimsolve {

class Gate {
  // Running totals for one depth, in which older states count less.
  struct Level {
    double work = 0, moves = 1e-9;  // of the latest states
    double uses = 0, shares = 0;    // the uses of the rule, and the shares of the work ahead that they saved
    double cost = 4, units = 1;     // what the latest uses cost, and their sizes
  };

 public:
  static constexpr double kAlways = 1e200;
  static constexpr double kMostUnits = 200;  // of work for one use of the rule, where that ahead is not known

  // From now on work counts so many times over; or with `kAlways`, the gate is always open.
  void scale_work(double times) { work_factor_ = std::max(work_factor_, times); }
  bool has_paid() const { return work_factor_ == kAlways || balance_ > 0; }

  // The account of one state, which has so many moves. `clock` counts the thread's work.
  class Account {
   public:
    Account(Gate& gate, int depth, const std::int64_t& clock, int moves)
        : gate_(gate),
          level_(gate.levels_[std::min(depth, kDepths - 1)]),
          clock_(clock),
          start_(clock),
          moves_(moves) {}

    // Whether to apply the rule now, with so many moves `left`. Its cost is proportional to `units`.
    bool pays(int left, double units) {
      units_ = units;
      const double cost = level_.cost / level_.units * units;
      const double ahead = estimate_ahead(left);
      if (gate_.work_factor_ == kAlways) return true;
      const bool saves_more = ahead * (level_.shares + kAssumedUses) > cost * (level_.uses + kAssumedUses);
      return saves_more && (ahead > kCheap * cost || cost < gate_.balance_ + double(clock_) / kCheap);
    }

    // Whether the work ahead is worth as much again, a few times over.
    bool pays_again(int left) { return gate_.work_factor_ == kAlways || estimate_ahead(left) > 3 * cost_; }

    // Whether nothing is known of the work at this depth.
    bool is_blind() const { return !level_.work; }

    // `rule` is given the most work that it should take.
    template <class Rule>
    void apply(Rule rule) {
      const bool first = !cost_;
      const std::int64_t before = clock_;
      rule(ahead_ && gate_.work_factor_ != kAlways ? ahead_ : kMostUnits * units_);
      const double cost = double(clock_ - before) + 1;
      cost_ += cost;
      gate_.balance_ -= cost;
      if (!first) return;
      level_.cost += cost - level_.cost / kRecent;
      level_.units += units_ - level_.units / kRecent;
      level_.uses += 1 - level_.uses / kRemembered;
      level_.shares -= level_.shares / kRemembered;
    }

    // Notes that the rule saved this share of the work ahead.
    void earn(double share) {
      level_.shares += share;
      gate_.balance_ += share * ahead_;
    }

    // Called once the state has been searched, but for so many moves that the rule `spared`.
    void close(int spared) {
      level_.work += worked() - level_.work / kRecent;
      level_.moves += moves_ - spared - level_.moves / kRecent;
    }

   private:
    double worked() const { return std::max(0.0, double(clock_ - start_) - cost_); }

    // From the moves of this state that have been tried, or if there are none, from other states of its depth.
    double estimate_ahead(int left) {
      const double each = left < moves_ ? worked() / (moves_ - left) : level_.work / level_.moves;
      ahead_ = gate_.work_factor_ * left * each;
      return ahead_;
    }

    Gate& gate_;
    Level& level_;
    const std::int64_t& clock_;
    const std::int64_t start_;
    const int moves_;
    double units_ = 0, ahead_ = 0, cost_ = 0;
  };

 private:
  static constexpr int kDepths = 64;
  static constexpr double kAssumedUses = 16;                 // uses that are taken to have saved everything
  static constexpr double kCheap = 48;                       // one part in so many of the work may be spent for nothing
  static constexpr double kRecent = 64, kRemembered = 4096;  // the states, and the uses, that the means are over

  double work_factor_ = 1, balance_ = 0;
  Level levels_[kDepths];
};

}  // namespace dimsolve
