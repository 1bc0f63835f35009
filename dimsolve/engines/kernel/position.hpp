// A state as bitsets in a frame, and the steps on it that do not depend on the kind of game.
//
// The hypotheses are in *groups*, one for each cost that the rounds so far have had for them. So a state is as small
// with fine losses, many lies or a large budget as without. It owns no memory, so it is cheap to copy, and lives only
// as long as the arena's scope that holds its bits. The searches for one shape of game have leaner forms of their own.
#pragma once

#include <climits>
#include <span>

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

// Writes a part of `space`, which is a set of so many `words`, as a set in the frame of those hypotheses alone.
inline void pack_set(Arena& arena, const Loops& loops, const Word* set, int words, Terms space, Word* to,
                     int to_words) {
  const Arena::Scope scope(arena);
  Word* wide = arena.take<Word>(std::size_t(words) * kLanes);
  Word* narrow = arena.take<Word>(to_words * kLanes);
  for (int t = 0; t < space.count; ++t) wide[space.at[t].word * kLanes] = set[space.at[t].word];
  loops.pack(wide, words, space, 1, narrow, to_words);
  for (int w = 0; w < to_words; ++w) to[w] = narrow[w * kLanes];
}

inline int one_round_less(int rounds) { return rounds == INT_MAX ? INT_MAX : rounds - 1; }

constexpr Loss kEndless = Loss(1) << 62;  // the depth of the question whether the value is infinite

// What one round, or all so far, have cost if some hypothesis is the target.
struct Cost {
  Loss loss = 0;
  int lies = 0, spent = 0;

  auto operator<=>(const Cost&) const = default;
  bool charges() const { return loss || spent; }
  Cost operator+(Cost other) const { return {loss + other.loss, lies + other.lies, spent + other.spent}; }
  Word lies_and_spent() const { return Word(lies) | Word(spent) << 32; }
  Key key() const { return absorb(absorb({}, Word(loss)), lies_and_spent()); }
};

// The lies and the budget of a game, and the most that one round can cost.
struct Allowance {
  int lies = 0, budget = 0;
  Loss heaviest = 1;
  int most_spent = 0;
};

// The question whether the adversary can bring some hypothesis's loss to `depth`, or make the learner overspend.
struct Position {
  static constexpr int kCostWords = 2;

  const Word* bits;  // the live hypotheses, and then each group as its cost and its set; null if the state is lost
  int words;
  Loss depth;             // 0 if it is won, and then the live hypotheses are the winners
  int rounds = INT_MAX;   // that are left; INT_MAX without a horizon
  int listed = 0;         // the groups in `bits`, in order from the loss 0; none if nothing has a cost
  bool revealed = false;  // whether hidden mistakes are played as if the learner were told of them

  bool won() const { return !depth; }
  bool lost() const { return !bits; }
  static std::size_t length(int words, int listed) { return words + std::size_t(listed) * (kCostWords + words); }
  std::size_t length() const { return length(words, listed); }

  int groups() const { return std::max(listed, 1); }
  const Word* set(int group) const { return listed ? bits + length(words, group) + kCostWords : bits; }
  Cost cost(int group) const {
    if (!listed) return {};
    const Word* at = bits + length(words, group);
    return {Loss(at[0]), int(std::uint32_t(at[1])), int(at[1] >> 32)};
  }

  // Writes the cost of a group of a state in the making, and returns where its set goes.
  static Word* put_cost(Word* bits, int words, int group, Cost cost) {
    Word* at = bits + length(words, group);
    at[0] = Word(cost.loss);
    at[1] = cost.lies_and_spent();
    return at + kCostWords;
  }

  // What a group's cost comes to after a round. No finite loss brings an endless depth any nearer.
  Cost after(int group, Cost round) const {
    if (depth == kEndless) round.loss = 0;
    return cost(group) + round;
  }

  bool wins_with(Cost total, const Allowance& allowed) const {
    return total.loss >= depth || total.spent > allowed.budget;
  }

  // Whether a hypothesis with this cost after the next round is still alive, and has the time to win (U2).
  bool keeps(Cost total, const Allowance& allowed) const {
    if (total.lies > allowed.lies) return false;
    const Loss left = rounds - 1;
    return rounds == INT_MAX || wins_with({total.loss + left * allowed.heaviest, 0, total.spent}, allowed) ||
           total.spent + left * allowed.most_spent > allowed.budget;
  }

  // The state after a mistake in a cover game, which those in `mask(word)` survive.
  template <class Mask>
  Position after_mistake(Arena& arena, Mask mask) const {
    Word* child = arena.take<Word>(words);
    Word any = 0;
    for (int w = 0; w < words; ++w) any |= child[w] = bits[w] & mask(w);
    return any ? Position{child, words, depth - 1, rounds, 0, revealed} : Position{nullptr, words, 1};
  }

  // The state after any reply, which those in `mask(k, word)` survive at `costs[k]`. It is lost if nobody is charged.
  template <class Mask>
  Position after_reply(Arena& arena, const Allowance& allowed, std::span<const Cost> costs, Mask mask) const {
    struct Piece {
      Cost total;
      int group, fate;
    };
    const int most = groups() * int(costs.size());
    Word* child = arena.take<Word>(length(words, most));
    const Arena::Scope scope(arena);
    Piece* pieces = arena.take<Piece>(most);
    int count = 0;
    Word winners = 0, charged = 0;
    std::fill_n(child, words, 0);
    for (int g = 0; g < groups(); ++g)
      for (int k = 0; k < int(costs.size()); ++k) {
        const Cost total = after(g, costs[k]);
        if (!keeps(total, allowed)) continue;
        if (wins_with(total, allowed)) {
          const Word* from = set(g);
          for (int w = 0; w < words; ++w) winners |= child[w] |= from[w] & mask(k, w);
          continue;
        }
        int place = count++;
        for (; place && total < pieces[place - 1].total; --place) pieces[place] = pieces[place - 1];
        pieces[place] = {total, g, k};
      }
    if (winners) return {child, words, 0};

    int filled = 0;
    Loss lowest = 0;
    for (int i = 0; i < count;) {
      const Cost total = pieces[i].total;
      if (!filled) lowest = total.loss;
      Word* to = put_cost(child, words, filled, {total.loss - lowest, total.lies, total.spent});
      Word any = 0;
      for (const int first = i; i < count && pieces[i].total == total; ++i) {
        const Word* from = set(pieces[i].group);
        const int k = pieces[i].fate;
        Word some = 0;
        for (int w = 0; w < words; ++w) {
          const Word kept = from[w] & mask(k, w);
          to[w] = i == first ? kept : to[w] | kept;
          child[w] |= kept;
          some |= kept;
        }
        any |= some;
        charged |= costs[k].charges() ? some : 0;
      }
      filled += any != 0;
    }
    if (!charged) return {nullptr, words, 1};
    Position state{child, words, depth - lowest, one_round_less(rounds), filled};
    if (filled == 1 && state.cost(0) == Cost{}) state.listed = 0;
    return state;
  }

  // Whether the other is at least as good for the adversary. Neither is lost.
  bool within(const Position& other) const {
    if (!is_subset(bits, other.bits, words)) return false;
    if (other.won()) return won();
    if (rounds > other.rounds) return false;
    if (!listed && !other.listed) return other.depth <= depth;
    for (int g = 0; g < groups(); ++g) {
      const Cost mine = cost(g);
      for (int h = 0; h < other.groups(); ++h) {
        const Cost theirs = other.cost(h);
        const bool is_as_good =
            other.depth - theirs.loss <= depth - mine.loss && theirs.lies <= mine.lies && theirs.spent >= mine.spent;
        if (!is_as_good && intersect(set(g), other.set(h), words)) return false;
      }
    }
    return true;
  }

  // Names the costs of the groups and the rounds: all but the depth, and who is in which group.
  Key shape() const {
    Key key = absorb({}, Word(rounds) << 1 | revealed);
    for (int g = 0; g < listed; ++g) key = absorb(absorb(key, Word(cost(g).loss)), cost(g).lies_and_spent());
    return key;
  }

  // Names the state in every frame, but for its depth.
  Key key_but_depth(Arena& arena, const Frame& frame, const Loops& loops) const {
    Key key = shape();
    for (int g = 0; g < groups(); ++g) {
      const Arena::Scope scope(arena);
      key = scramble(key + loops.key_of(frame, terms_of(arena, set(g), words)));
    }
    return key;
  }

  Key key(Arena& arena, const Frame& frame, const Loops& loops) const {
    return absorb(key_but_depth(arena, frame, loops), Word(depth));
  }

  // The group of each of the `size` hypotheses in `space`; null if there is only one.
  const Colour* kinds(Arena& arena, Terms space, int size) const {
    if (listed <= 1) return nullptr;
    Colour* kinds = arena.zeroed<Colour>(size);
    for (int g = 1; g < listed; ++g)
      for (int t = 0, before = 0; t < space.count; before += std::popcount(space.at[t++].bits))
        for (Word left = set(g)[space.at[t].word]; left; left &= left - 1)
          kinds[before + std::popcount(space.at[t].bits & ((left & (0 - left)) - 1))] = g;
    return kinds;
  }

  // The same state with other sets, of so many words. `change(from, to)` writes each, in the room at `into`.
  template <class Change>
  Position with_sets(int new_words, Word* into, Change change) const {
    change(bits, into);
    for (int g = 0; g < listed; ++g) change(set(g), put_cost(into, new_words, g, cost(g)));
    return {into, new_words, depth, rounds, listed, revealed};
  }

  // The same state in a frame of the `size` hypotheses in `space`.
  Position packed(Arena& arena, Terms space, int size, const Loops& loops) const {
    const int narrow = words_for(size);
    return with_sets(narrow, arena.take<Word>(length(narrow, listed)),
                     [&](const Word* from, Word* to) { pack_set(arena, loops, from, words, space, to, narrow); });
  }

  // The same state in a frame of `wider` words, in which bit h is `place(h)`. It is written to `into`, which is zero.
  template <class Place>
  Position moved(int wider, Place place, Word* into) const {
    return with_sets(wider, into, [&](const Word* from, Word* to) {
      for (int w = 0; w < words; ++w)
        for (Word left = from[w]; left; left &= left - 1) add_member(to, place(w * 64 + std::countr_zero(left)));
    });
  }
};

template <class Place>
Position moved(Arena& arena, Position state, const Frame& to, Place place) {
  return state.moved(to.words, place, arena.zeroed<Word>(Position::length(to.words, state.listed)));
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
