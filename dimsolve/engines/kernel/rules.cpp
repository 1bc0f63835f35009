// The steps of rules.hpp that are too long for it.

#include "rules.hpp"

#include <map>

namespace dimsolve {
namespace {

// Whether a plan does what the first replies of another do, so that one pass of the scan serves both.
bool is_prefix(const Plan& plan, const Plan& other) {
  const auto same_reply = [](PlannedReply a, PlannedReply b) { return a.fates == b.fates && a.charging == b.charging; };
  const auto same_fate = [](PlannedFate a, PlannedFate b) { return a.slot == b.slot && a.cost == b.cost; };
  if (plan.replies > other.replies || plan.slots > other.slots) return false;
  if (!std::equal(plan.reply, plan.reply + plan.replies, other.reply, same_reply)) return false;
  int fates = 0;
  for (int r = 0; r < plan.replies; ++r) fates += plan.reply[r].fates;
  return std::equal(plan.fates, plan.fates + fates, other.fates, same_fate) &&
         std::equal(plan.complement, plan.complement + plan.slots, other.complement);
}

}  // namespace

Rules::Rules(const Game& game, const Loops& loops, const Poll& poll)
    : game_(game), loops_(loops), frames_(game, loops, poll) {
  if (!game.is_cover) make_plans(poll);
}

// The instances of one menu are next to each other in the first frame, the menus with the most slots first.
void Rules::make_plans(const Poll& poll) {
  std::map<Cost, int> numbers;
  PollEvery polling(1 << 20, poll);
  plan_at_.resize(root().instances);
  for (int index = 0; index < root().instances; ++index) {
    const Menu& menu = this->menu(root(), index);
    if (!index || &menu != &this->menu(root(), index - 1)) {
      KeptPlan& kept = kept_.emplace_back();
      for (int r = 0; r < menu.replies(); ++r) {
        const std::span costs = menu.costs_of(r);
        kept.replies.push_back(
            {*menu.wrong_of(r), int(costs.size()), int(std::ranges::count_if(costs, &Cost::charges))});
        for (std::size_t k = 0; k < costs.size(); ++k) {
          const auto [found, is_new] = numbers.try_emplace(costs[k], int(costs_.size()));
          if (is_new) costs_.push_back(costs[k]);
          kept.fates.push_back({menu.slots_of(r)[k], found->second});
        }
        polling.spend(costs.size() + 8);
      }
      Word everything;
      fill_lowest(&everything, std::min(menu.predictions, 64));
      kept.plan = {menu.slots(),        menu.replies(),    everything, menu.complement.data(),
                   kept.replies.data(), kept.fates.data(), &kept.plan};
      if (const Plan* before = index ? &kept_[kept_.size() - 2].plan : nullptr; before && is_prefix(kept.plan, *before))
        kept.plan.longest = before->longest;
      plans_.most_slots = std::max(plans_.most_slots, menu.slots());
      plans_.most_replies = std::max(plans_.most_replies, menu.replies());
    }
    plan_at_[root().instance[index]] = &kept_.back().plan;
  }
  plans_.at = plan_at_.data();
}

template <class Worth>
Scan Rules::scan_by(Worker& worker, const Frame& frame, Position state, Weight need, int enough, Worth worth) const {
  Arena& arena = worker.arena;
  const std::size_t replies = std::size_t(blocks_for(frame.instances)) * plans_.most_replies;
  Weight* weights = arena.take<Weight>(replies * kLanes);
  Scan scan{arena.take<Candidate>(frame.instances + kLanes), 0, weights, need};
  const Arena::Scope scope(arena);
  const int groups = state.groups();
  Term* terms = arena.take<Term>(std::size_t(groups) * state.words);
  int* ends = arena.take<int>(groups);
  Weight* sizes = arena.take<Weight>((costs_.size() + 1) * groups);
  Weight* worths = sizes + groups;
  int count = 0;
  for (int g = 0; g < groups; ++g) {
    const Word* set = state.set(g);
    for (int w = 0; w < state.words; ++w) {
      terms[count] = {std::uint32_t(w), set[w]};
      count += set[w] != 0;
    }
    ends[g] = count;
    sizes[g] = size_of(set, state.words);
    for (std::size_t c = 0; c < costs_.size(); ++c) worths[c * groups + g] = worth(g, costs_[c]);
  }
  worker.spend(slots_of(frame) * count + (2 * replies + 4 * costs_.size()) * groups + 20);
  Weight* scratch = arena.take<Weight>(fates_scratch(plans_, groups));
  scan.count = loops_.scan_fates(frame, plans_, {terms, ends, sizes, worths, groups}, need, enough, scratch, weights,
                                 scan.candidates);
  return scan;
}

Scan Rules::scan_fates(Worker& worker, const Frame& frame, Position state, int enough) const {
  Weight need = game_.bounds.weights.are_proved ? Weight(1) << kWhole : 1;
  if (halves_offsets()) need = game_.bounds.threshold.least_weight(kWholeIfHalving);
  return scan_by(worker, frame, state, need, enough,
                 [&](int g, Cost cost) { return worth(state, state.after(g, cost)); });
}

// The weight in a scan of a hypothesis that has this cost after the state's next round.
Weight Rules::worth(const Position& state, Cost total) const {
  const Allowance& allowed = game_.allowed;
  if (!state.keeps(total, allowed)) return 0;
  if (state.wins_with(total, allowed)) return kWon;
  const Loss need = state.depth - total.loss;
  const Weights& weights = game_.bounds.weights;
  if (weights.needs.empty()) {
    const Loss whole = halves_offsets() ? kWholeIfHalving : kWhole;
    return Weight(1) << std::max<Loss>(whole - need, 0);
  }
  constexpr Weight kUnit = Weights::kCertain >> kWhole;
  return (weights.of(need, total, allowed) + kUnit - 1) / kUnit;
}

int Rules::repeats(const Frame& frame, Position state, int index, int reply) const {
  if (game_.is_cover || state.rounds != INT_MAX) return -1;
  const Menu& menu = this->menu(frame, index);
  const std::span costs = menu.costs_of(reply);
  int found = -1;
  for (int w = 0; w < state.words; ++w) {
    Word honest = 0, charged = 0;
    for (std::size_t k = 0; k < costs.size(); ++k) {
      const Word holders = column(frame, index, menu.slots_of(reply)[k])[w * kLanes] & state.bits[w];
      honest |= costs[k].lies ? 0 : holders;
      charged |= costs[k].charges() ? holders : 0;
    }
    if (honest != state.bits[w]) return -1;
    if (charged && found < 0) found = 64 * w + std::countr_zero(charged);
  }
  return found;
}

bool Rules::has_too_few_lives(Position state) const {
  if (!game_.bounds.is_finite) return false;
  Loss lives = 0;
  for (int g = 0; g < state.groups(); ++g)
    lives += Loss(size_of(state.set(g), state.words)) * (game_.allowed.lies - state.cost(g).lies + 1);
  const Loss least_need = state.depth - state.cost(state.groups() - 1).loss;
  return (least_need - 1) / game_.allowed.heaviest >= lives - 1;
}

bool Rules::is_light(Position state) const {
  const Weights& weights = game_.bounds.weights;
  Weight total = 0;
  if (weights.are_proved) {
    for (int g = 0; g < state.groups() && total < Weights::kCertain; ++g) {
      const Cost cost = state.cost(g);
      total += size_of(state.set(g), state.words) * weights.of(state.depth - cost.loss, cost, game_.allowed);
    }
    return total < Weights::kCertain;
  }
  if (!halves_offsets()) return false;
  // In units of the current offset. Rounding towards the side on which a tie falls keeps the comparison exact.
  const auto [more, less, is_refuted_too] = game_.bounds.threshold;
  Loss offset = 0;
  for (int g = 0; g < state.groups(); ++g) {
    const int halvings = int(std::min<Loss>(state.cost(g).loss - offset, 60));
    const Weight rounding = is_refuted_too ? (Weight(1) << halvings) - 1 : 0;
    total = ((total + rounding) >> halvings) + size_of(state.set(g), state.words) * less;
    offset = state.cost(g).loss;
  }
  return total < (more << std::min<Loss>(state.depth - offset, 50)) + (is_refuted_too ? 1 : 0);
}

bool Rules::has_fixed_predictor(Worker& worker, Position state) const {
  if (!game_.bounds.halving) return false;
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
      for (int reply = 0; reply < menu.replies(); ++reply) {
        worker.spend(1);
        if (!is_member(menu.wrong_of(reply), p)) continue;
        const Word* charged = column(frame, index, game_.is_cover ? reply : menu.slots_of(reply)[0]);
        for (std::size_t t = 0; t < count; ++t) risked[t] |= charged[terms.at[t].word * kLanes] & terms.at[t].bits;
        worker.spend(count);
      }
      if (const int size = size_of(risked, terms.count); size < fewest) {
        fewest = size;
        std::copy_n(risked, count, best);
      }
    }
    worker.spend(state.depth * count);
    for (std::size_t t = 0; t < count; ++t) {
      for (Loss n = state.depth - 1; n >= 0; --n)
        errors[n * count + t] |= best[t] & (n ? errors[(n - 1) * count + t] : ~Word(0));
      for (int g = 0; g < state.groups(); ++g)
        if (state.set(g)[terms.at[t].word] & errors[(state.depth - state.cost(g).loss - 1) * count + t]) return false;
    }
  }
  return true;
}

Frame Rules::narrow(Worker& worker, const Frame& from, Terms space, int size, bool distinct) const {
  Arena& arena = worker.arena;
  const std::size_t buckets = distinct ? std::bit_ceil(std::size_t(2 * from.instances)) : 0;
  Key* seen = arena.zeroed<Key>(buckets);
  bool* useful = arena.zeroed<bool>(from.instances);
  {
    const Arena::Scope scope(arena);
    Word* live = arena.zeroed<Word>(from.words);
    for (int t = 0; t < space.count; ++t) live[space.at[t].word] = space.at[t].bits;
    const Position state{live, from.words, 1};  // each mistake would win this, whatever it costs and whoever lies
    const Scan found = game_.is_cover ? scan(worker, from, state, kUnscored)
                                      : scan_by(worker, from, state, 1, kUnscored, [](int, Cost) { return 1; });
    for (const Candidate& candidate : std::span(found.candidates, found.count)) useful[candidate.index] = true;
  }
  const auto is_new = [&](const Frame& frame, const Word* slot, const Menu& menu) {
    if (!distinct) return true;
    const Key key = content_in_order(worker, frame, slot, menu, false);
    std::size_t bucket = key.low & (buckets - 1);
    while (seen[bucket] != key && seen[bucket] != Key{}) bucket = (bucket + 1) & (buckets - 1);
    const bool repeats = seen[bucket] == key;
    seen[bucket] = key;
    return !repeats;
  };
  return frames_.repack(worker, from, space, size, useful, is_new);
}

}  // namespace dimsolve
