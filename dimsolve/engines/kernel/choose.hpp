// The learner's prediction at one instance of a strategy.
//
// Any prediction whose children are all refuted would do, but the size of the proof depends on which. So the cheapest
// is guessed first, and a child that shatters rules out every prediction that it answers. Children are made only when a
// guess needs them.
#pragma once

#include "guess.hpp"
#include "rules.hpp"

namespace dimsolve {

struct Child {
  enum Status { kUnmade, kOpen, kClosed, kRefuted, kShatters };  // a closed one needs no entry
  Weight cost;                                                   // a guess at the work below it
  int reply;
  Status status;
  Position state;
  Key key;
};

class PredictionChooser {
 public:
  // The children are those that counting does not refute.
  PredictionChooser(Worker& worker, const Rules& rules, const Menu& menu, std::span<Child> children)
      : worker_(worker), rules_(rules), menu_(menu), children_(children) {}

  // The prediction whose children cost least, of those in `among`; or the sticky one, if `keeps(its cost, the least)`.
  template <class Keeps>
  int cheapest(const Word* among, int sticky, Keeps keeps) const {
    const Arena::Scope scope(worker_.arena);
    const int words = words_for(menu_.predictions);
    const auto cost = [](const Child& child) { return child.status == Child::kClosed ? 0 : child.cost; };
    if (std::ranges::any_of(children_, [&](const Child& child) { return size_of(wrong(child), words) != 1; })) {
      const auto reply = [&](int r) { return std::pair(cost(children_[r]), wrong(children_[r])); };
      return PredictionCosts(worker_, rules_.loops(), menu_.predictions, int(children_.size()), reply).cheapest(among);
    }
    Weight* costs = worker_.arena.zeroed<Weight>(menu_.predictions);
    for (const Child& child : children_) {
      Weight& total = costs[lowest_member(wrong(child))];
      total = std::min(total + cost(child), INT64_MAX / 2);
    }
    int best = lowest_member(among);
    for (int p = best; p < menu_.predictions; ++p) best = is_member(among, p) && costs[p] < costs[best] ? p : best;
    return sticky >= 0 && is_member(among, sticky) && keeps(costs[sticky], costs[best]) ? sticky : best;
  }

  // The children of a prediction, all refuted or closed, the costliest first; none if each has one that shatters.
  // `guess` picks among the predictions that are left, and `settle(child, last)` settles a child's status.
  template <class Guess, class Judge>
  std::optional<std::span<Child*>> make(Guess guess, Judge settle) const {
    const int words = words_for(menu_.predictions);
    Word* safe = worker_.arena.take<Word>(words);
    Child** answers = worker_.arena.take<Child*>(children_.size());
    fill_lowest(safe, menu_.predictions);
    while (const int left = size_of(safe, words)) {
      worker_.spend((children_.size() + 64) * words);
      const int p = guess(safe);
      Child** end = answers;
      for (Child& child : children_) {
        *end = &child;
        end += is_member(wrong(child), p);
      }
      std::sort(answers, end,
                [](const Child* a, const Child* b) { return a->cost != b->cost ? a->cost > b->cost : a < b; });
      Child** threat = std::find_if(answers, end, [&](Child* child) {
        settle(*child, left == 1);
        return child->status == Child::kShatters;
      });
      if (threat == end) return std::span(answers, end);
      for (int w = 0; w < words; ++w) safe[w] &= ~wrong(**threat)[w];
    }
    return {};
  }

 private:
  const Word* wrong(const Child& child) const { return menu_.wrong_of(child.reply); }

  Worker& worker_;
  const Rules& rules_;
  const Menu& menu_;
  const std::span<Child> children_;
};

// The sticky prediction of each instance, as the search has it where mistakes are revealed; -1 where it has too many
// replies to weigh.
inline std::vector<int> sticky_predictions(Worker& worker, const Rules& rules) {
  const Frame& frame = rules.root();
  std::vector<int> sticky(frame.instances, -1);
  for (int index = 0; index < frame.instances; ++index) {
    const Menu& menu = rules.menu(frame, index);
    if (menu.predictions > 64) continue;
    std::vector<Weight> costs(menu.predictions);
    for (int reply = 0; reply < menu.replies(); ++reply) {
      const Word* charged = column(frame, index, reply);
      Weight size = 0;
      for (std::size_t w = 0; w < std::size_t(frame.words); ++w) size += std::popcount(charged[w * kLanes]);
      for (Word left = *menu.wrong_of(reply); left; left &= left - 1) costs[std::countr_zero(left)] += size;
      worker.spend(frame.words + 4);
    }
    sticky[frame.instance[index]] = int(std::ranges::min_element(costs) - costs.begin());
  }
  return sticky;
}

}  // namespace dimsolve
