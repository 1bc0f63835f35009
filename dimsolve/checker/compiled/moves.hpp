// U11: what the adversary can do to some hypotheses, in a form without names of instances, predictions or replies.
#pragma once

#include <utility>

#include "subtable.hpp"

namespace checker {

using Form = std::vector<Word>;

struct Move {
  Form form;
  int index;  // of the instance, on the subtable
};

// The bits of a set at these places, in their order.
inline void gather(const Word* from, const std::vector<int>& places, Form& to) {
  const std::size_t start = to.size();
  to.resize(start + words_for(Count(places.size())));
  for (std::size_t first = 0; first < places.size(); first += 64) {
    Word bits = 0;
    for (std::size_t i = first; i < std::min(first + 64, places.size()); ++i)
      bits |= (from[unsigned(places[i]) / 64] >> unsigned(places[i]) % 64 & 1) << i % 64;
    to[start + first / 64] = bits;
  }
}

// A form for each instance at which every prediction can be a mistake, sorted. It lists the distinct replies in order,
// then the distinct sets of them that answer a prediction.
inline std::vector<Move> moves(const Board& board, const Subtable& subtable, const Threads& threads) {
  const std::size_t words = subtable.words, length = board.most_fates() * (words + 1);
  std::vector<Move> found;
  Form contents, answers;
  std::vector<std::size_t> order;
  const auto in_order = [&](const Form& items, std::size_t size) {
    std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
      threads.poll();
      return std::ranges::lexicographical_compare(std::span(&items[a * size], size), std::span(&items[b * size], size));
    });
  };
  for (int i = 0; i < int(subtable.instances.size()); ++i) {
    const std::vector<Reply>& replies = subtable.replies(i);
    contents.assign(replies.size() * length, 0);
    order.clear();
    for (std::size_t r = 0; r < replies.size(); ++r) {
      threads.poll();
      // A reply is each of its fates that keeps anybody: the cost, and the hypotheses.
      Word* to = &contents[r * length];
      bool is_mistake = false;
      for (int k = 0; k < int(replies[r].fates.size()); ++k) {
        const Word* mask = subtable.mask(i, r) + board.part_of(k) * subtable.part();
        Word any = 0;
        for (std::size_t w = 0; w < words; ++w) any |= to[w + 1] = mask[w * kSide];
        if (!any) continue;
        const Cost cost = replies[r].fates[k].cost;
        is_mistake |= cost.charges();
        *to = Word(cost.loss) << 32 | Word(cost.lies) << 16 | Word(cost.spent);
        to += words + 1;
      }
      if (is_mistake && std::ranges::any_of(replies[r].wrong, std::identity())) order.push_back(r);
    }
    in_order(contents, length);
    Form form{0};  // it starts with the number of distinct replies
    const auto add = [&](const Word* item, std::size_t size, bool first) {
      const bool fresh = first || !std::equal(item, item + size, form.end() - size);
      if (fresh) form.insert(form.end(), item, item + size);
      return fresh;
    };
    std::vector<std::size_t> ranks;
    for (const std::size_t r : order) {
      if (add(&contents[r * length], length, !form[0])) ++form[0];
      ranks.push_back(form[0] - 1);
    }
    const std::size_t set = words_for(Count(form[0])), predictions = subtable.predictions(i);
    if (!set) continue;
    answers.assign(predictions * set, 0);
    for (std::size_t n = 0; n < order.size(); ++n) {
      threads.poll();
      for (std::size_t p = 0; p < predictions; ++p)
        answers[p * set + ranks[n] / 64] |= (replies[order[n]].wrong[p / 64] >> p % 64 & 1) << ranks[n] % 64;
    }
    order.resize(predictions);
    std::iota(order.begin(), order.end(), 0);
    in_order(answers, set);
    if (std::none_of(&answers[order[0] * set], &answers[order[0] * set] + set, std::identity())) continue;
    for (const std::size_t p : order) add(&answers[p * set], set, p == order[0]);
    found.push_back({std::move(form), i});
  }
  std::ranges::sort(
      found,
      [&](const Form& a, const Form& b) {
        threads.poll();
        return a < b;
      },
      &Move::form);
  return found;
}

// Whether each of my forms is among theirs. `visit` is given the moves on either side that have it.
template <class Visit>
bool match(std::span<const Move> mine, std::span<const Move> theirs, Visit visit) {
  const auto take = [](std::span<const Move>& moves) {
    std::size_t count = 1;
    while (count < moves.size() && moves[count].form == moves[0].form) ++count;
    return std::exchange(moves, moves.subspan(count)).first(count);
  };
  while (!mine.empty()) {
    while (!theirs.empty() && theirs[0].form < mine[0].form) take(theirs);
    if (theirs.empty() || theirs[0].form != mine[0].form) return false;
    visit(take(mine), take(theirs));
  }
  return true;
}

// U13: the instances of a subtable that are answered, with those that an automorphism maps to one of them.
class Orbits {
 public:
  explicit Orbits(std::size_t instances) : leads_(instances), answered_(instances) {}

  // A form is a node of its own, so that many equal instances take few links.
  void link(std::span<const Move> mine, std::span<const Move> images) {
    for (const Move& move : images) leads_[move.index].push_back(int(leads_.size()));
    leads_.emplace_back();
    answered_.push_back(false);
    for (const Move& move : mine) leads_.back().push_back(move.index);
  }

  bool is_answered(int i) const { return answered_[i]; }

  void answer(int i) {
    for (waiting_ = {i}; !waiting_.empty();) {
      const int next = waiting_.back();
      waiting_.pop_back();
      if (!std::exchange(answered_[next], true))
        waiting_.insert(waiting_.end(), leads_[next].begin(), leads_[next].end());
    }
  }

 private:
  std::vector<std::vector<int>> leads_;
  std::vector<char> answered_;
  std::vector<int> waiting_;
};

}  // namespace checker
