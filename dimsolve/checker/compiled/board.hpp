// States of the learner's game, a round on them, and the rules that count: U2 to U5, U9, U14 and U15.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace checker {

using Word = std::uint64_t;
using Count = std::int64_t;

constexpr Count kNoHorizon = INT64_MAX;

inline int words_for(Count bits) { return int((bits + 63) / 64); }

// What a round does to a hypothesis that survives it.
struct Cost {
  Count loss;
  int lies, spent;

  bool charges() const { return loss || spent; }
  auto operator<=>(const Cost&) const = default;
};

// The cells that survive a reply at one cost.
struct Fate {
  Cost cost;
  std::vector<int> cells;
};

struct Reply {
  std::vector<Word> wrong;  // the predictions that it answers; none, if only the list of states names it
  std::vector<Fate> fates;  // by their costs, those that charge first; at least one does, if for no cell
};

struct Menu {
  int predictions;
  std::vector<Reply> replies;
  bool is_shared = false;  // unless each reply answers exactly one prediction
};

// The loss that a hypothesis still needs, and the lies and the budget that are left if it is the target.
struct Standing {
  Count need;
  int lies, budget;

  bool has_won() const { return need <= 0 || budget < 0; }
  bool is_as_good_as(Standing other) const {
    return need <= other.need && lies >= other.lies && budget <= other.budget;
  }
  auto operator<=>(const Standing&) const = default;
};

// The live hypotheses in groups, one for each standing. The groups are in order, so the first needs least.
struct State {
  Count rounds = kNoHorizon;
  int words = 0;
  std::vector<Standing> standings;
  std::vector<Word> bits;  // [plane][word]: all that are alive, and then each group if there are several

  auto operator<=>(const State&) const = default;

  int groups() const { return int(standings.size()); }
  std::size_t planes() const { return groups() > 1 ? groups() + 1 : 1; }
  const Word* set(int group) const { return bits.data() + (groups() > 1 ? std::size_t(group + 1) * words : 0); }
  bool won() const { return std::ranges::any_of(standings, &Standing::has_won); }

  Count size() const { return count(bits.data()); }
  Count size(int group) const { return count(set(group)); }

 private:
  Count count(const Word* some) const {
    Count total = 0;
    for (int w = 0; w < words; ++w) total += std::popcount(some[w]);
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

// U9: what a hypothesis weighs.
struct Weights {
  static constexpr Count kCertain = Count(1) << 32;

  std::vector<Count> needs;                           // of the rows, from 1 up; empty if nothing is weighed
  std::vector<std::vector<std::vector<Count>>> rows;  // [row][budget left][lies left]

  Count of(Standing standing) const {
    const auto& row = rows[std::ranges::upper_bound(needs, standing.need) - needs.begin() - 1];
    return row[std::min<std::size_t>(standing.budget, row.size() - 1)][standing.lies];
  }
};

// What the one-file checker's code has confirmed of the game.
struct Facts {
  bool visible, halving, finite;
  Count heaviest;
  int most_spent;
  Threshold threshold;
  std::vector<Count> least;  // the fewest hypotheses for each need; just 1, unless U5 holds
  Weights weights;
};

class Board {
 public:
  const Facts facts;

  Board(std::vector<Menu> menus, std::vector<int> menu_of, Facts confirmed)
      : facts(std::move(confirmed)), menus_(std::move(menus)), menu_of_(std::move(menu_of)) {
    for (Menu& menu : menus_)
      for (Reply& reply : menu.replies) {
        int answered = 0;
        for (const Word word : reply.wrong) answered += std::popcount(word);
        menu.is_shared |= answered != 1;
        const auto charges = [](const Fate& fate) { return fate.cost.charges(); };
        if (std::ranges::none_of(reply.fates, charges)) reply.fates.push_back({{1, 0, 0}, {}});
        std::ranges::sort(reply.fates, {}, [&](const Fate& fate) { return std::pair(!charges(fate), fate.cost); });
        if (std::ranges::count_if(reply.fates, charges) > 1) first_fate_ = 1;
        most_fates_ = std::max(most_fates_, int(reply.fates.size()));
      }
  }

  // Whether the sum of 2^-need is what counts. Then a reply's parts are those that it charges and those that it spares.
  bool halves_needs() const { return facts.halving && !facts.visible; }

  // A reply is so many bitsets, its *parts*: all that it charges, and each fate. Those may begin with the same one.
  int parts() const { return first_fate_ + most_fates_; }
  int part_of(int fate) const { return first_fate_ + fate; }
  int most_fates() const { return most_fates_; }

  int menu_of(int x) const { return menu_of_[x]; }
  const Menu& menu(int x) const { return menus_[menu_of_[x]]; }
  Count fewest(Count need) const { return facts.least[std::clamp<Count>(need, 0, Count(facts.least.size()) - 1)]; }

  // `part(k, w)` is word w of the reply's k-th part. Returns whether it is a mistake for anybody.
  template <class Part>
  bool play(const State& from, const Reply& reply, Part part, State& to) const {
    const std::size_t words = from.words;
    to.rounds = from.rounds == kNoHorizon ? kNoHorizon : from.rounds - 1;
    to.words = from.words;
    to.standings.clear();
    if (from.groups() == 1 && reply.fates.size() == 1) return play_plainly(from, reply.fates[0].cost, part, to);

    // Each pair of a group and a fate is written to a plane of its own, which is then put in its place.
    to.bits.resize((from.groups() * reply.fates.size() + 1) * words);
    Word* const alive = to.bits.data();
    std::fill_n(alive, words, 0);
    bool is_mistake = false;
    for (int g = 0; g < from.groups(); ++g)
      for (int k = 0; k < int(reply.fates.size()); ++k) {
        const Standing standing = after(from.standings[g], reply.fates[k].cost);
        if (!can_win(standing, to.rounds)) continue;
        const Word* const group = from.set(g);
        Word* const fresh = alive + (to.standings.size() + 1) * words;
        Word any = 0;
        for (std::size_t w = 0; w < words; ++w) {
          any |= fresh[w] = group[w] & part(part_of(k), w);
          alive[w] |= fresh[w];
        }
        if (!any) continue;
        is_mistake |= reply.fates[k].cost.charges();
        std::size_t place = to.standings.size();
        while (place && standing < to.standings[place - 1]) --place;
        if (place && standing == to.standings[place - 1]) {
          for (std::size_t w = 0; w < words; ++w) alive[place * words + w] |= fresh[w];
          continue;
        }
        if (place < to.standings.size()) std::rotate(alive + (place + 1) * words, fresh, fresh + words);
        to.standings.insert(to.standings.begin() + place, standing);
      }
    to.bits.resize(to.planes() * words);
    return is_mistake;
  }

  // For a state that is not empty.
  bool counting_refutes(const State& state) const {
    if (state.won()) return false;
    // Either of these two refutes all that U15 does.
    if (facts.least.size() > 1) return state.size() < fewest(state.standings[0].need);  // U4, U5, U14
    if (halves_needs()) return is_light(state);
    Count lives = 0, weight = 0;
    for (int g = 0; g < state.groups(); ++g) {
      const Count size = state.size(g);
      lives += size * (state.standings[g].lies + 1);
      if (!facts.weights.needs.empty() && weight < Weights::kCertain)
        weight += size * facts.weights.of(state.standings[g]);
    }
    if (facts.finite && (state.standings[0].need - 1) / facts.heaviest >= lives - 1) return true;  // U15
    return !facts.weights.needs.empty() && weight < Weights::kCertain;                             // U9
  }

  // U3
  bool within(const State& state, const State& other) const {
    if (state.rounds > other.rounds || !other.groups()) return false;
    for (int w = 0; w < state.words; ++w)
      if (state.bits[w] & ~other.bits[w]) return false;
    for (int g = 0; g < state.groups(); ++g)
      for (int h = 0; h < other.groups(); ++h) {
        if (other.standings[h].is_as_good_as(state.standings[g])) continue;
        const Word *mine = state.set(g), *theirs = other.set(h);
        for (int w = 0; w < state.words; ++w)
          if (mine[w] & theirs[w]) return false;
      }
    return true;
  }

 private:
  static Standing after(Standing before, Cost cost) {
    return {before.need - cost.loss, before.lies - cost.lies, std::max(before.budget - cost.spent, -1)};
  }

  // U2
  bool can_win(Standing standing, Count rounds) const {
    if (standing.lies < 0) return false;
    return rounds == kNoHorizon || standing.need <= rounds * facts.heaviest ||
           standing.budget < rounds * facts.most_spent;
  }

  // The usual round: one group, and one fate, which charges.
  template <class Part>
  bool play_plainly(const State& from, Cost cost, Part part, State& to) const {
    const Standing standing = after(from.standings[0], cost);
    const Word is_kept = can_win(standing, to.rounds) ? ~Word(0) : 0;
    to.bits.resize(from.words);
    Word any = 0;
    for (std::size_t w = 0, words = from.words; w < words; ++w) any |= to.bits[w] = from.bits[w] & part(0, w) & is_kept;
    if (any) to.standings.push_back(standing);
    return any;
  }

  // U4, U14. The weight is in units of the current need. It is rounded up if it must pass the threshold, and down if
  // it must reach it, which keeps the comparison exact.
  bool is_light(const State& state) const {
    const auto [more, less, must_pass] = facts.threshold;
    Count weight = 0, need = state.standings.back().need;
    for (int g = state.groups() - 1; g >= 0; --g) {
      const int halvings = int(std::min<Count>(need - state.standings[g].need, 60));
      const Count rounding = must_pass ? (Count(1) << halvings) - 1 : 0;
      weight = ((weight + rounding) >> halvings) + state.size(g) * less;
      need = state.standings[g].need;
    }
    return weight < (more << std::min<Count>(need, 50)) + (must_pass ? 1 : 0);  // no class weighs that much
  }

  std::vector<Menu> menus_;
  std::vector<int> menu_of_;  // for each instance
  int first_fate_ = 0, most_fates_ = halves_needs() ? 2 : 1;
};

}  // namespace checker
