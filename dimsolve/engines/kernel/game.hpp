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

// What a reply does to the hypotheses of one slot.
struct Fate {
  int reply, loss, lies;
};

// The rules of a round. Slot s holds the hypotheses whose cell is in cells[s].
struct Menu {
  std::vector<std::vector<std::uint32_t>> cells;
  int predictions = 0;
  std::vector<Word> wrong;     // [reply][word]: the predictions that it answers; empty if the slots are labels
  std::vector<Fate> fates;     // for each slot, in the order of the replies; empty if each slot is a whole reply
  std::vector<int> feedbacks;  // for each reply, a number that is the same for those that show the same

  int slots() const { return int(cells.size()); }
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

// The counting bounds of a game.
struct Bounds {
  std::pair<Weight, Weight> growth;  // each mistake takes first / second times the hypotheses, and at least one more
  Weight fewest_for_one_mistake;
  Threshold threshold;

  // With visible mistakes, the fewest hypotheses that shatter depth 0, 1, 2, ..., up to the first above `most`.
  std::vector<Weight> fewest(Weight most) const {
    const auto [more, less] = growth;
    std::vector<Weight> sizes{1};
    while (sizes.back() <= most)
      sizes.push_back(std::max({sizes.back() + 1, (sizes.back() * more + less - 1) / less, fewest_for_one_mistake}));
    return sizes;
  }
};

struct Game {
  Codes codes;
  std::vector<const Menu*> menus;  // for each instance
  Bounds bounds;
  int lies;
};

// What the slots of an instance mean.
struct SlotLayout {
  bool sides = false;  // one slot, which is either side of a split
  int stride = 1;      // the slots of a reply,
  int charging = 1;    // of which so many, the first, are mistakes
};

// All that the game at an instance depends on: the holders of each label, or for each prediction the survivors of the
// replies that answer it. `key_of(slot)` names a slot's hypotheses, and is zero for none.
template <class KeyOf>
Key content_at(Worker& worker, const Menu& menu, SlotLayout layout, KeyOf key_of) {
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
  worker.spend(std::int64_t(menu.slots()) * (menu.predictions / 2 + 4));
  for (int s = 0; s < menu.slots(); s += layout.stride) {
    Key survivors;
    bool charged = false;
    for (int k = 0; k < layout.stride; ++k) {
      const Key part = key_of(s + k);
      charged |= k < layout.charging && part != Key{};
      survivors = scramble(survivors + part);
    }
    for (int w = 0; w < words && charged; ++w)
      for (Word left = menu.wrong[std::size_t(s) * words + w]; left; left &= left - 1) {
        Key& answer = answers[w * 64 + std::countr_zero(left)];
        answer = answer + survivors;
      }
  }
  for (int p = 0; p < menu.predictions; ++p) content = content + scramble(answers[p]);
  return scramble(content);
}

// The same, with the places of the hypotheses in the frame for their names.
inline Key content_in_order(Worker& worker, const Frame& frame, const Word* slots, const Menu& menu,
                            SlotLayout layout) {
  const Word flip = layout.sides ? 0 - (*slots & 1) : 0;  // a split is named by the side without the first hypothesis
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
  return layout.sides ? scramble(key_of(0)) : content_at(worker, menu, layout, key_of);
}

}  // namespace dimsolve
