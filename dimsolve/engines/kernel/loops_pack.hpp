// For loops.cpp: squeezing the bits of a version space together, for repacking.
//
// `pack` does one instance with the processor's instruction for that. `pack_lanes` does a block of them with vectors,
// which is faster where most instances are wanted, but must first work out a plan.
#pragma once

#include "loops_vectors.hpp"

namespace dimsolve {
namespace {

void pack(const Word* from, int from_words, Terms terms, int slots, Word* to, int to_words) {
  for (int s = 0; s < slots; ++s, from += std::size_t(from_words) * kLanes, to += std::size_t(to_words) * kLanes) {
    Word filling = 0;
    int filled = 0;
    Word* next = to;
    for (int t = 0; t < terms.count; ++t) {
      const Word bits = extract(from[terms.at[t].word * kLanes], terms.at[t].bits);
      filling |= bits << filled;
      const int total = filled + count_bits(terms.at[t].bits);
      if (total >= 64) {
        *next = filling;
        next += kLanes;
        filling = bits >> 1 >> (63 - filled);
      }
      filled = total & 63;
    }
    if (filled) *next = filling;
  }
}

using Bits = Word __attribute__((vector_size(sizeof(Vector))));

Bits merge(Bits mask, Bits inside, Bits outside) {
#ifdef DIMSOLVE_AVX512
  return Bits(_mm512_ternarylogic_epi64(__m512i(outside), __m512i(inside), __m512i(mask), 0xd8));
#else
  return outside ^ ((outside ^ inside) & mask);
#endif
}

// No vector instruction extracts bits. So they move down by 1, 2, 4, ... 32 places in turn, as in Warren's "Hacker's
// Delight", section 7-4, and all lanes share the work of finding which bits move at each step.
void pack_lanes(const Word* from, int from_words, Terms terms, std::size_t slots, Word* to, int to_words, Word* plan) {
  constexpr int kSteps = 6;
  constexpr int kPieces = kLanes / kWidth;
  for (int t = 0, filled = 0; t < terms.count; t += kWidth) {
    Bits held{};
    for (int i = 0; i < kWidth; ++i) held[i] = t + i < terms.count ? terms.at[t + i].bits : 0;
    Bits gaps = ~held << 1;
    for (int step = 0; step < kSteps; ++step) {
      Bits odd = gaps;
      for (int shift = 1; shift < 64; shift *= 2) odd ^= odd << shift;
      const Bits moving = odd & held;
      const Bits arrived = moving >> (1 << step);
      held = (held ^ moving) | arrived;
      gaps &= ~odd;
      for (int i = 0; i < kWidth; ++i) plan[8 * (t + i) + step] = arrived[i];
    }
    for (int i = 0; i < kWidth; ++i) {
      plan[8 * (t + i) + kSteps] = held[i];
      plan[8 * (t + i) + kSteps + 1] = filled;
      filled = (filled + count_bits(held[i])) & 63;
    }
  }
  // Some slots at a time share the plan's loads, and fill each other's waits.
  const auto pack_some = [&](auto n) {
    constexpr int kAll = decltype(n)::terms * kPieces;
    const auto apart = [&](int i, int words) {
      return std::size_t(i / kPieces) * words * kLanes + i % kPieces * kWidth;
    };
    Bits filling[kAll] = {}, bits[kAll];
    Word* next = to;
    const Word* masks = plan;
    for (int t = 0; t < terms.count; ++t, masks += 8) {
      const Word* source = from + std::size_t(terms.at[t].word) * kLanes;
      for (int i = 0; i < kAll; ++i) bits[i] = Bits(load(source + apart(i, from_words)));
      for (int step = 0; step < kSteps; ++step)
        for (int i = 0; i < kAll; ++i) bits[i] = merge(Bits{} + masks[step], bits[i] >> (1 << step), bits[i]);
      const int filled = int(masks[kSteps + 1]);
      const int total = filled + count_bits(masks[kSteps]);
      for (int i = 0; i < kAll; ++i) {
        bits[i] &= masks[kSteps];
        filling[i] |= bits[i] << filled;
      }
      if (total < 64 && t + 1 < terms.count) continue;
      for (int i = 0; i < kAll; ++i) {
        store(next + apart(i, to_words), Vector(filling[i]));
        filling[i] = bits[i] >> 1 >> (63 - filled);
      }
      next += kLanes;
      for (int i = 0; i < kAll && total > 64 && t + 1 == terms.count; ++i)
        store(next + apart(i, to_words), Vector(filling[i]));
    }
    from += apart(kAll, from_words);
    to += apart(kAll, to_words);
    slots -= decltype(n)::terms;
  };
  constexpr int kTogether = kPieces < 4 ? 4 / kPieces : 1;
  while (kTogether > 1 && slots >= kTogether) pack_some(Unrolled<kTogether>{});
  while (slots) pack_some(Unrolled<1>{});
}

}  // namespace
}  // namespace dimsolve
