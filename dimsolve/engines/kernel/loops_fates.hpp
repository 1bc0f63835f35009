// For loops.cpp: the scan of any game, in which a reply treats the hypotheses of several slots in several ways.
//
// Each group of the state is counted once in each slot, and the weight of a child is a sum over those counts. Which
// sum depends on the menu, so a vector's instances are weighed in one pass only if they have the same plan.
#pragma once

#include "loops_scan.hpp"

namespace dimsolve {
namespace {

// Writes the size of each group in each slot, [slot][group].
void count_groups(const Word* masks, std::size_t stride, const Plan& plan, const WeighedGroups& state, Vector* sizes) {
  for (int s = 0; s < plan.slots; ++s, masks += stride) {
    const int other = plan.complement[s];
    for (int g = 0, begin = 0; g < state.count; begin = state.ends[g++])
      sizes[s * state.count + g] = other >= 0 ? all(state.sizes[g]) - sizes[other * state.count + g]
                                              : count<0>(masks, {state.terms + begin, state.ends[g] - begin});
  }
}

// With `Groups` above 0 the state has that many, and the loop over them is unrolled.
template <int Groups>
Vector weigh_fates(const PlannedFate* fate, const PlannedFate* end, const WeighedGroups& state, const Vector* sizes) {
  const int groups = Groups ? Groups : state.count;
  Vector total{};
  for (; fate != end; ++fate)
    for (int g = 0; g < groups; ++g)
      total += times(sizes[fate->slot * groups + g], all(state.worth[fate->cost * groups + g]));
  return total;
}

template <int Groups>
int fates(const Frame& frame, const Plans& plans, const WeighedGroups& state, Weight need, int enough, Weight* scratch,
          Weight* weights, Candidate* out) {
  const std::size_t stride = std::size_t(frame.words) * kLanes;
  Word* wrong = reinterpret_cast<Word*>(scratch);  // [reply][lane]
  Vector* sizes = reinterpret_cast<Vector*>(scratch + plans.most_replies * kLanes);
  Candidate* end = out;
  for (int x = 0; x < frame.instances; x += kWidth) {
    const int lanes = frame.instances - x < kWidth ? frame.instances - x : kWidth;
    const auto plan_at = [&](int lane) -> const Plan& { return *plans.at[frame.instance[x + lane]]; };
    const Word* masks = frame.masks + frame.first[x / kLanes] * stride + x % kLanes;
    Weight* weight = weights + std::size_t(x / kLanes) * plans.most_replies * kLanes + x % kLanes;
    for (int first = 0, last; first < lanes; first = last + 1) {
      const Plan& plan = plan_at(first);
      last = &plan_at(lanes - 1) == &plan ? lanes - 1 : first;
      while (last + 1 < lanes && plan_at(last + 1).longest == plan.longest) ++last;
      if (!plan.replies) continue;
      Vector everything = all(plan.everything);
      for (int r = 0; r < plan.replies; ++r) store(wrong + r * kLanes, all(plan.reply[r].wrong));
      if (&plan_at(last) != &plan) {
        Word each[kWidth];
        store(each, everything);
        for (int lane = first + 1; lane <= last; ++lane) {
          const Plan& own = plan_at(lane);
          each[lane] = own.everything;
          for (int r = 0; r < plan.replies; ++r) wrong[r * kLanes + lane] = r < own.replies ? own.reply[r].wrong : 0;
        }
        everything = load(each);
      }

      count_groups(masks, stride, plan, state, sizes);
      Vector covered{};
      const PlannedFate* fate = plan.fates;
      for (int r = 0; r < plan.replies; ++r) {
        const PlannedFate* spared = fate + plan.reply[r].charging;
        const Vector charged = weigh_fates<Groups>(fate, spared, state, sizes);
        fate += plan.reply[r].fates;
        Vector total = charged + weigh_fates<Groups>(spared, fate, state, sizes);
        total = charged > 0 ? total : charged;
        covered = total >= all(need) ? covered | load(wrong + r * kLanes) : covered;
        store(weight + r * kLanes, first ? (lane_numbers() >= first ? total : load(weight + r * kLanes)) : total);
      }
      const unsigned open = equal(covered, everything) & ((2u << last) - (1u << first));
      if (!open) continue;
      const Vector scores = enough > 1 ? hardest(weight, wrong, plan.replies, everything, need, open) : all(need);
      end = emit(open, x, scores, scores, end);
    }
    if (enough != kUnscored && end - out >= enough) break;
  }
  return int(end - out);
}

int scan_fates(const Frame& frame, const Plans& plans, const WeighedGroups& state, Weight need, int enough,
               Weight* scratch, Weight* weights, Candidate* out) {
  return unrolled(state.count, [&](auto n) {
    return fates<decltype(n)::terms>(frame, plans, state, need, enough, scratch, weights, out);
  });
}

}  // namespace
}  // namespace dimsolve
