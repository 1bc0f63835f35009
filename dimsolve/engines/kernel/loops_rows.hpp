// For loops.cpp: the scan of the offset game by rows.
//
// Each live hypothesis adds its weight to the lanes of the instances at which it allows a label, or a pair of labels.
// The time goes with the hypotheses and not with their offsets, so this beats the bitsets where few are alive.
#pragma once

#include "loops_vectors.hpp"

namespace dimsolve {
namespace {

#if defined(DIMSOLVE_AVX512)
constexpr int kFloatsAtOnce = 16;
#elif defined(DIMSOLVE_AVX2)
constexpr int kFloatsAtOnce = 8;
#else
constexpr int kFloatsAtOnce = 4;
#endif
using Floats = float __attribute__((vector_size(4 * kFloatsAtOnce)));
using Ints = int __attribute__((vector_size(4 * kFloatsAtOnce)));

// A flag for each lane, from the bits of a piece that start at `first`.
#if defined(DIMSOLVE_AVX512)
using Flags = __mmask16;
Flags flags_of(Piece piece, int) { return piece; }
Floats only_where(Flags flags, Floats some) { return _mm512_maskz_mov_ps(flags, some); }
Floats plus_where(Floats sum, Flags flags, Floats more) { return _mm512_mask_add_ps(sum, flags, sum, more); }
unsigned at_least(Floats a, Floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ); }
#else
using Flags = Ints;
Flags flags_of(Piece piece, int first) {
  Ints bit;
  for (int i = 0; i < kFloatsAtOnce; ++i) bit[i] = 1 << i;
  bit <<= first;
  return (bit & int(piece)) == bit;
}
Floats only_where(Flags flags, Floats some) { return Floats(flags & Ints(some)); }
Floats plus_where(Floats sum, Flags flags, Floats more) { return sum + only_where(flags, more); }
#if defined(DIMSOLVE_AVX2)
unsigned at_least(Floats a, Floats b) { return _mm256_movemask_ps(Floats(a >= b)); }
#else
unsigned at_least(Floats a, Floats b) {
  unsigned lanes = 0;
  for (int i = 0; i < kFloatsAtOnce; ++i) lanes |= unsigned(a[i] >= b[i]) << i;
  return lanes;
}
#endif
#endif

// The place of a pair of labels in a triangle of them.
constexpr int pair_of(int p, int y) { return p >= y ? p * (p + 1) / 2 + y : y * (y + 1) / 2 + p; }

// Adds to each label the instances of one piece at which a row is defined, and lacks that label.
[[gnu::always_inline]] inline void add_lacked(const Piece* row, int labels, Piece* lacked) {
  Piece defined = 0;
  for (int p = 0; p < labels; ++p) defined |= row[p];
  for (int p = 0; p < labels; ++p) lacked[p] |= defined & ~row[p];
}

// With K labels the sums stay in registers; K = 0 stands for any number. `Hints` are for the full search, which looks
// for the learner's best prediction. The beam needs none, and has a score of its own.
template <int K, bool Hints>
int rows(const WeighedRows& state, Weight least, Candidate* out) {
  constexpr int kMost = K ? K : kMostLabelsInARow;
  constexpr float kWon = 1u << 31;  // the weight of a child in which a top is charged
  const int labels = K ? K : state.labels;
  const int pairs = pair_of(labels, 0);
  const Floats need = Floats{} + float(least);
  const float scale = 1 / float(least);
  const Floats plenty = Floats{} + 1.25f * state.total;
  Candidate* end = out;
  for (int x = 0; x < state.pieces * kInstancesInAPiece; x += kFloatsAtOnce) {
    const int start = x / kInstancesInAPiece * labels;
    const int first = x % kInstancesInAPiece;
    Floats both[pair_of(kMost, 0)];  // the weight that allows two labels, or one
#pragma GCC unroll 21
    for (int i = 0; i < pairs; ++i) both[i] = Floats{};
    for (int h = 0; h < state.count; ++h) {
      const Piece* row = state.at[h].row + start;
      const Floats weight = Floats{} + state.at[h].weight;
      Flags allows[kMost];
#pragma GCC unroll 6
      for (int p = 0; p < labels; ++p) {
        allows[p] = flags_of(row[p], first);
        const Floats own = only_where(allows[p], weight);
        both[pair_of(p, p)] += own;
#pragma GCC unroll 6
        for (int y = 0; y < p; ++y) both[pair_of(p, y)] = plus_where(both[pair_of(p, y)], allows[y], own);
      }
    }
    Piece charges_a_top[kMost] = {};
    for (int h = state.count - state.tops; h < state.count; ++h)
      add_lacked(state.at[h].row + start, labels, charges_a_top);

    Floats score = Floats{} + kWon, cheapest = Floats{} + __builtin_inff(), hint{}, all_worst{};
#pragma GCC unroll 6
    for (int p = 0; p < labels; ++p) {
      Floats worst = only_where(flags_of(charges_a_top[p], first), Floats{} + kWon);
      Floats cost = worst * worst * worst * worst;
#pragma GCC unroll 6
      for (int y = 0; y < labels; ++y) {
        if (y == p) continue;
        const Floats kept = both[pair_of(y, y)];
        const Floats charged = kept - both[pair_of(p, y)];
        const Floats child = charged > 0 ? kept + state.gain * charged : Floats{};
        worst = worst > child ? worst : child;
        if (!Hints) continue;
        const Floats excess = child * scale - (1 - kLeastExcess);
        const Floats square = excess * excess;
        cost = child >= need ? cost + square * square : cost;
      }
      score = score < worst ? score : worst;
      if constexpr (Hints) {
        hint = cost < cheapest ? Floats{} + float(p) : hint;
        cheapest = cost < cheapest ? cost : cheapest;
      } else {
        all_worst += worst < plenty ? worst : plenty;
      }
    }
    unsigned lanes = at_least(score, need);
    // The learner's other predictions need trees too, and those of heavier children are smaller.
    if constexpr (!Hints) score = 0.8f * score + 0.2f / float(labels) * all_worst;
    for (; lanes; lanes &= lanes - 1) {
      const int lane = lowest_bit(lanes);
      *end++ = {Weight(score[lane]), x + lane, int(hint[lane])};
    }
  }
  return int(end - out);
}

int scan_rows(const WeighedRows& state, Weight need, Candidate* out) {
  return unrolled(state.labels, [&](auto n) {
    constexpr int K = decltype(n)::terms;
    return state.gain == 1 ? rows<K, true>(state, need, out) : rows<K, false>(state, need, out);
  });
}

bool share_no_label(const Piece* const* rows, int count, int pieces, int given_labels) {
  return unrolled(given_labels, [&](auto n) {
    constexpr int K = decltype(n)::terms;
    const int labels = K ? K : given_labels;
    for (int start = 0; start < pieces * labels; start += labels) {
      Piece lacked[K ? K : kMostLabelsInARow] = {};
      for (int h = 0; h < count; ++h) add_lacked(rows[h] + start, labels, lacked);
      Piece all_are = lacked[0];
      for (int p = 1; p < labels; ++p) all_are &= lacked[p];
      if (all_are) return true;
    }
    return false;
  });
}

}  // namespace
}  // namespace dimsolve
