// States of the learner's game, a round on them, and the rules that count: U2 to U5, U9 and U14.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <tuple>
#include <vector>

namespace checker {

using Word = std::uint64_t;
using Count = std::int64_t;

constexpr Count kNoHorizon = INT64_MAX;

inline int words_for(Count bits) { return int((bits + 63) / 64); }

// The predictions that it answers, and each cell that can give it, with the loss and the lies.
using Reply = std::tuple<std::vector<Word>, std::vector<std::array<int, 3>>>;
// The number of predictions, and the replies. One that only the list of states names answers no prediction.
using Menu = std::tuple<int, std::vector<Reply>>;

// In level j and tier i are the hypotheses that need at most `need` - j mistakes and have i lies or more left.
struct State {
  Count need = 0, rounds = kNoHorizon;
  int levels = 0, words = 0;
  std::vector<Word> bits;  // [level][tier][word]

  bool won() const { return levels > need; }
  auto operator<=>(const State&) const = default;

  Count size(int plane) const {
    Count total = 0;
    for (int w = 0; w < words; ++w) total += std::popcount(bits[std::size_t(plane) * words + w]);
    return total;
  }
};

// U4, U14: with hidden mistakes, the sum of 2^-need must reach more / less, or pass it.
struct Threshold {
  Count more, less;
  bool must_pass;

  // The least whole number that does, in units of 2^-need.
  Count least(Count need) const { return ((more << need) + (must_pass ? less : less - 1)) / less; }
};

struct Board {
  std::vector<Menu> menus;
  std::vector<int> menu_of;  // for each instance
  bool hidden, halving;
  Threshold threshold;
  int tiers;
  std::vector<Count> least;                 // the fewest hypotheses for each need
  std::vector<std::vector<Count>> chances;  // [need][lies]; empty unless U9 holds
  std::vector<int> lies{};                  // the numbers of lies above 0 that any reply takes
  std::vector<char> shared{};               // for each menu, unless each reply answers exactly one prediction

  // Fills in the last two.
  void survey() {
    for (const auto& [predictions, replies] : menus) {
      shared.push_back(false);
      for (const auto& [wrong, costs] : replies) {
        int answered = 0;
        for (const Word word : wrong) answered += std::popcount(word);
        shared.back() |= answered != 1;
        for (const auto& cost : costs)
          if (cost[2] && std::ranges::find(lies, cost[2]) == lies.end()) lies.push_back(cost[2]);
      }
    }
  }

  // A reply is so many bitsets: those that it charges, those that it keeps if they are more, and each kind of liar.
  int kept_part() const { return hidden ? 1 : 0; }
  int parts() const { return kept_part() + 1 + int(lies.size()); }
  const Menu& menu(int x) const { return menus[menu_of[x]]; }
  Count fewest(Count need) const { return least[std::clamp<Count>(need, 0, Count(least.size()) - 1)]; }

  // `part(k, w)` is word w of the reply's k-th bitset. Returns whether it is a mistake for anybody.
  template <class Part>
  bool play(const State& from, Part part, State& to) const {
    const std::size_t words = from.words, level = words * tiers;
    to.need = hidden ? from.need : from.need - 1;
    to.rounds = from.rounds == kNoHorizon ? kNoHorizon : from.rounds - 1;
    to.levels = from.levels && hidden ? from.levels + 1 : from.levels;
    to.words = from.words;
    to.bits.resize(to.levels * level);
    Word charged = 0;
    if (!to.levels) return false;
    if (!hidden && tiers == 1) {
      for (std::size_t w = 0; w < words; ++w) {
        to.bits[w] = from.bits[w] & part(0, w);
        charged |= to.bits[w];
      }
    } else {
      for (std::size_t w = 0; w < words; ++w)
        for (int tier = 0; tier < tiers; ++tier) {
          Word raised = 0;
          for (int j = 0; j < from.levels; ++j) {
            const std::size_t at = j * level + tier * words + w;
            Word alive = from.bits[at];
            for (int k = kept_part() + 1; const int spent : lies) {
              const Word liars = part(k++, w);
              alive = (alive & ~liars) | (tier + spent < tiers ? from.bits[at + spent * words] & liars : 0);
            }
            to.bits[at] = (alive & part(kept_part(), w)) | raised;
            raised = alive & part(0, w);
            charged |= raised;
          }
          if (hidden) to.bits[from.levels * level + tier * words + w] = raised;
        }
    }
    if (hidden) tidy(to);
    return charged;
  }

  // U2, and one form for each state: no level is empty, and the first two differ.
  void tidy(State& state) const {
    const std::size_t level = std::size_t(state.words) * tiers;
    const auto at = [&](int j) { return state.bits.begin() + j * level; };
    while (state.levels && !state.size((state.levels - 1) * tiers)) --state.levels;
    int first = 0;
    while (first < state.levels && (state.need - first > state.rounds ||
                                    (first + 1 < state.levels && std::equal(at(first), at(first + 1), at(first + 1)))))
      ++first;
    state.bits.erase(at(state.levels), state.bits.end());
    state.bits.erase(at(0), at(first));
    state.levels -= first;
    state.need -= first;
  }

  bool counting_refutes(const State& state) const {
    if (!state.levels) return true;
    if (hidden) return halving && !state.won() && is_light(state);
    if (chances.empty()) return state.size(0) < fewest(state.need);  // U4, U5, U14
    const auto& chance = chances[std::clamp<Count>(state.need, 0, Count(chances.size()) - 1)];
    Count lives = 0, sum = 0, higher = 0;
    for (int tier = tiers - 1; tier >= 0; --tier) {
      const Count here = state.size(tier);
      lives += here;
      sum += (here - higher) * chance[tier];
      higher = here;
    }
    return lives <= state.need || sum < chances[0][0];  // U9
  }

  // U4, U14. The weight is in units of the current level. It is rounded up if it must pass the threshold, and down if
  // it must reach it, which keeps the comparison exact.
  bool is_light(const State& state) const {
    const int rounding = threshold.must_pass ? 1 : 0;
    Count weight = 0, here = state.size(0);
    for (int j = 0; j < state.levels; ++j) {
      const Count higher = j + 1 < state.levels ? state.size((j + 1) * tiers) : 0;
      weight = (weight + rounding) / 2 + (here - higher) * threshold.less;
      here = higher;
    }
    const Count least_need = std::min<Count>(state.need - state.levels + 1, 50);  // no class weighs that much
    return weight < (threshold.more << least_need) + rounding;
  }

  // U3
  bool within(const State& state, const State& other) const {
    const Count shift = other.need - state.need;
    if (state.rounds > other.rounds || !other.levels || state.levels + shift > other.levels) return false;
    const std::size_t level = std::size_t(state.words) * tiers;
    for (int j = 0; j < state.levels; ++j) {
      const Word *mine = &state.bits[j * level], *theirs = &other.bits[std::max<Count>(j + shift, 0) * level];
      for (std::size_t w = 0; w < level; ++w)
        if (mine[w] & ~theirs[w]) return false;
    }
    return true;
  }
};

}  // namespace checker
