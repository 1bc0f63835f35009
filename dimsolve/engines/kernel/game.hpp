// The game as the kernel sees it: a matrix of cells, and for each instance a menu that sorts cells into slots.
//
// The kernel knows no model. Python runs the model once on each kind of instance, and hands over the result.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "position.hpp"
#include "threads.hpp"

namespace dimsolve {

// The rules of a round. Slot s holds the hypotheses whose cell is in cells[s].
//
// The slots are labels, or each is a whole reply; or else each reply has *fates*: slots, each with the cost at which
// its hypotheses survive. Those that charge the learner come first.
struct Menu {
  std::vector<std::vector<std::uint32_t>> cells;
  int predictions = 0;
  std::vector<Word> wrong;     // [reply][word]: the predictions that it answers; empty if the slots are labels
  std::vector<int> feedbacks;  // for each reply, a number that is the same for those that show the same
  std::vector<int> starts;     // reply r has the fates starts[r] .. starts[r + 1]; empty in a menu without fates
  std::vector<int> fate_slots;
  std::vector<Cost> costs;      // of the fates
  std::vector<Key> cost_keys;   // and their keys
  std::vector<int> complement;  // for each slot, an earlier one that holds all the other hypotheses, or -1

  int slots() const { return int(cells.size()); }
  int replies() const { return int(feedbacks.size()); }
  bool has_fates() const { return !starts.empty(); }
  const Word* wrong_of(int reply) const { return wrong.data() + std::size_t(reply) * words_for(predictions); }
  std::span<const int> slots_of(int r) const {
    return {&fate_slots[starts[r]], std::size_t(starts[r + 1] - starts[r])};
  }
  std::span<const Cost> costs_of(int r) const { return {&costs[starts[r]], std::size_t(starts[r + 1] - starts[r])}; }
};

// A matrix [hypothesis][instance] of cell numbers, each `width` bytes long.
struct Codes {
  const void* data;
  int width, hypotheses, instances;

  template <class Visit>
  void visit(Visit visit) const {
    if (width == 1) visit(static_cast<const std::uint8_t*>(data));
    if (width == 2) visit(static_cast<const std::uint16_t*>(data));
    if (width == 4) visit(static_cast<const std::uint32_t*>(data));
  }
};

// With hidden mistakes, a state that is not won is refuted if its sum of 2^-need is below more / less.
struct Threshold {
  Weight more, less;
  bool is_refuted_too;  // whether a state of exactly that sum is

  // The least sum of 2^offset that it leaves open.
  Weight least_weight(int depth) const { return ((more << depth) + (is_refuted_too ? less : less - 1)) / less; }
};

// What a hypothesis weighs in a game with lies or prices. games/weights.py works the table out.
struct Weights {
  static constexpr Weight kCertain = Weight(1) << 32;

  std::vector<Loss> needs;    // of the rows, from 1 up; empty if the game has no table
  std::vector<Weight> table;  // [row][budget left][lies left]
  bool are_proved = false;    // whether a state that weighs less than `kCertain` is refuted

  Weight of(Loss need, Cost so_far, const Allowance& allowed) const {
    const Loss rows = Loss(needs.size());
    const bool has_every_need = needs.back() == rows;
    const Loss row = has_every_need ? std::min(need, rows) : std::ranges::upper_bound(needs, need) - needs.begin();
    const Loss left = (row - 1) * (allowed.budget + 1) + allowed.budget - so_far.spent;
    return table[left * (allowed.lies + 1) + allowed.lies - so_far.lies];
  }
};

// The counting bounds of a game.
struct Bounds {
  bool halving, is_finite;  // the second: it has no trap
  bool halves_sizes;        // whether each mistake takes twice the hypotheses, or more
  std::vector<Weight>
      sizes;  // in a cover game, the fewest hypotheses that shatter each depth, up to more than there are
  Threshold threshold;
  Weights weights;

  Weight fewest(Loss depth) const { return sizes[std::min(std::size_t(depth), sizes.size() - 1)]; }
};

struct Game {
  Codes codes;
  std::vector<const Menu*> menus;  // for each instance
  std::vector<int> menu_of;        // and the number of that menu
  Bounds bounds;
  Allowance allowed;
  bool keeps_offsets;  // whether losses can be hidden or differ; if not, a horizon is in no state
  bool is_cover;       // whether each survivor of a reply is charged 1, and tells no lie
};

// All that the game at an instance depends on: the holders of each label, or for each prediction the survivors of the
// replies that answer it. `key_of(slot)` names a slot's hypotheses, and is zero for none.
template <class KeyOf>
Key content_at(Worker& worker, const Menu& menu, KeyOf key_of) {
  Key content;
  if (menu.wrong.empty()) {
    for (int s = 0; s < menu.slots(); ++s)
      if (const Key holders = key_of(s); holders != Key{}) content = content + scramble(holders);
    worker.spend(4 * menu.slots());
    return scramble(content);
  }
  const Arena::Scope scope(worker.arena);
  const int words = words_for(menu.predictions);
  Key* answers = worker.arena.zeroed<Key>(menu.predictions);
  Key* holders = worker.arena.take<Key>(menu.slots());
  for (int s = 0; s < menu.slots(); ++s) holders[s] = key_of(s);
  worker.spend(std::int64_t(menu.replies()) * (menu.predictions / 2 + 4) + 2 * menu.costs.size());
  for (int r = 0; r < menu.replies(); ++r) {
    Key survivors = menu.has_fates() ? Key{} : holders[r];
    bool charged = survivors != Key{};
    for (int k = menu.has_fates() ? menu.starts[r] : 0; menu.has_fates() && k < menu.starts[r + 1]; ++k) {
      const Key some = holders[menu.fate_slots[k]];
      if (some == Key{}) continue;
      charged |= menu.costs[k].charges();
      survivors = survivors + scramble(some + menu.cost_keys[k]);
    }
    if (!charged) continue;
    survivors = scramble(survivors);
    for (int w = 0; w < words; ++w)
      for (Word left = menu.wrong_of(r)[w]; left; left &= left - 1) {
        Key& answer = answers[w * 64 + std::countr_zero(left)];
        answer = answer + survivors;
      }
  }
  for (int p = 0; p < menu.predictions; ++p) content = content + scramble(answers[p]);
  return scramble(content);
}

// The same, with the places of the hypotheses in the frame for their names. Where instances are `splits`, each has one
// slot, which is either side.
inline Key content_in_order(Worker& worker, const Frame& frame, const Word* slots, const Menu& menu, bool splits) {
  const Word flip = splits ? 0 - (*slots & 1) : 0;  // a split is named by the side without the first hypothesis
  const Word last_word = ~Word(0) >> (64 * frame.words - frame.size);
  const auto key_of = [&](int s) {
    Key holders;
    for (Word w = 0, words = frame.words; w < words; ++w) {
      const Word in_frame = w + 1 < words ? ~Word(0) : last_word;
      const Word bits = (slots[(s * words + w) * kLanes] ^ flip) & in_frame;
      if (bits) holders = holders + absorb({w * 0x9e3779b97f4a7c15, w * 0xd1b54a32d192ed03}, bits);
    }
    worker.spend(frame.words);
    return holders;
  };
  return splits ? scramble(key_of(0)) : content_at(worker, menu, key_of);
}

}  // namespace dimsolve
