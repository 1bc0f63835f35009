// A state as nested bitsets in a frame, and the steps on it that do not depend on the kind of game.
//
// Each search has a leaner form of its own. This one is how they talk to Python, the grower and the prover. It owns no
// memory, so it is cheap to copy, and lives only as long as the arena's scope that holds its bits.
#pragma once

#include <climits>

#include "bits.hpp"
#include "memory.hpp"

namespace dimsolve {

// The words of a set that are not zero.
inline Terms terms_of(Arena& arena, const Word* set, int words) {
  Term* terms = arena.take<Term>(words);
  int count = 0;
  for (int w = 0; w < words; ++w) {
    terms[count] = {std::uint32_t(w), set[w]};
    count += set[w] != 0;
  }
  return {terms, count};
}

// The set of all the hypotheses of a frame of this size.
inline const Word* everyone(Arena& arena, int size) {
  Word* all = arena.take<Word>(words_for(size));
  fill_lowest(all, size);
  return all;
}

inline std::int64_t slots_of(const Frame& frame) { return std::int64_t(frame.first[blocks_for(frame.instances)]); }

// The hypotheses in one slot of an instance. Its words are kLanes apart.
inline const Word* column(const Frame& frame, int index, int slot = 0) {
  return frame.masks + (frame.first[index / kLanes] + slot) * frame.words * kLanes + index % kLanes;
}

inline int one_round_less(int rounds) { return rounds == INT_MAX ? INT_MAX : rounds - 1; }

// Level j holds the hypotheses that need at most `depth` - j mistakes, and in it tier i those with i lies or more left.
struct Position {
  const Word* bits;  // [level][tier][word]
  int levels, tiers, words;
  int depth, rounds;      // `rounds` is INT_MAX without a horizon
  bool revealed = false;  // whether hidden mistakes are played as if the learner were told of them

  std::size_t level_words() const { return std::size_t(tiers) * words; }
  const Word* plane(int level, int tier = 0) const { return bits + level * level_words() + std::size_t(tier) * words; }
  bool won() const { return levels > depth; }

  // Makes the lowest offset 0 and the last level not empty, after dropping those that the horizon leaves no time for.
  Position normal() const {
    Position state = *this;
    while (state.levels && !size_of(plane(state.levels - 1), words)) --state.levels;
    int first = std::min(std::max(0, depth - rounds), state.levels);
    while (first + 1 < state.levels && is_subset(plane(first), plane(first + 1), tiers * words)) ++first;
    state.bits = plane(first);
    state.levels -= first;
    state.depth -= first;
    return state;
  }

  // The state after a round is built from nothing by `keep`. It has one more level, and is not normal.
  std::size_t child_words() const { return (levels + 1) * level_words(); }
  Position child(const Word* kept) const {
    return {kept, levels + 1, tiers, words, depth, one_round_less(rounds), revealed};
  }

  // Those in `mask(word)` survive with this loss, if they have so many lies left.
  template <class Mask>
  void keep(Mask mask, int loss, int lies, Word* child) const {
    for (int level = 0; level < levels + loss; ++level)
      for (int tier = 0; tier + lies < tiers; ++tier) {
        const Word* from = plane(std::max(0, level - loss), tier + lies);
        Word* to = child + (plane(level, tier) - bits);
        for (int w = 0; w < words; ++w) to[w] |= from[w] & mask(w);
      }
  }

  // Whether the other is at least as good for the adversary. Both are normal.
  bool within(const Position& other) const {
    const int shift = other.depth - depth;
    if (rounds > other.rounds || levels + shift > other.levels) return false;
    for (int j = 0; j < levels; ++j)
      if (!is_subset(plane(j), other.plane(std::max(0, j + shift)), tiers * words)) return false;
    return true;
  }

  // Names the state in every frame.
  Key key(Arena& arena, const Frame& frame, const Loops& loops) const {
    Key key = absorb(absorb({}, Word(depth) << 1 | revealed), Word(rounds));
    for (int i = 0; i < levels * tiers; ++i) {
      const Arena::Scope scope(arena);
      key = scramble(key + loops.key_of(frame, terms_of(arena, plane(0, i), words)));
    }
    return key;
  }

  // A number for each of the `size` hypotheses in `space`, from its need and its lies; null if all have the same.
  const Colour* kinds(Arena& arena, Terms space, int size) const {
    if (levels * tiers == 1) return nullptr;
    Colour* kinds = arena.zeroed<Colour>(size);
    Colour* kind = kinds;
    for_each_member(space, [&](int h) {
      for (int j = 1; j < levels && is_member(plane(j), h); ++j) *kind += tiers;
      for (int i = 1; i < tiers && is_member(plane(0, i), h); ++i) ++*kind;
      ++kind;
    });
    return kinds;
  }

  // The same state in a frame of the `size` hypotheses in `space`.
  Position packed(Arena& arena, Terms space, int size, const Loops& loops) const {
    Position state = *this;
    state.words = words_for(size);
    Word* to = arena.take<Word>(levels * state.level_words());
    state.bits = to;
    const Arena::Scope scope(arena);
    Word* wide = arena.take<Word>(std::size_t(words) * kLanes);
    Word* narrow = arena.take<Word>(state.words * kLanes);
    for (int i = 0; i < levels * tiers; ++i) {
      for (int t = 0; t < space.count; ++t) wide[space.at[t].word * kLanes] = plane(0, i)[space.at[t].word];
      loops.pack(wide, words, space, 1, narrow, state.words);
      for (int w = 0; w < state.words; ++w) *to++ = narrow[w * kLanes];
    }
    return state;
  }

  // The same state in a frame of `wider` words, in which bit h is `place(h)`. It is written to `to`, which is zero.
  template <class Place>
  Position moved(int wider, Place place, Word* to) const {
    Position state = *this;
    state.bits = to;
    state.words = wider;
    for (int i = 0; i < levels * tiers; ++i, to += wider)
      for (int w = 0; w < words; ++w)
        for (Word left = plane(0, i)[w]; left; left &= left - 1) add_member(to, place(w * 64 + std::countr_zero(left)));
    return state;
  }
};

template <class Place>
Position moved(Arena& arena, Position state, const Frame& to, Place place) {
  return state.moved(to.words, place, arena.zeroed<Word>(std::size_t(state.levels) * state.tiers * to.words));
}

// A frame, with the bit that each of its hypotheses has in the first one.
struct View {
  Frame frame;
  const int* rows = nullptr;  // null in the first frame

  int row(int h) const { return rows ? rows[h] : h; }

  // The view of a narrower frame, which holds the hypotheses in `space`.
  View part(Arena& arena, const Frame& narrow, Terms space) const {
    int* kept = arena.take<int>(narrow.size);
    const View view{narrow, kept};
    for_each_member(space, [&](int h) { *kept++ = row(h); });
    return view;
  }
};

}  // namespace dimsolve
