// For loops.cpp: sums over the members of bitsets, for keys, colours and the costs of predictions.
//
// The bits serve as the mask of a vector addition, so the time depends on the length of a set and not on its members.
#pragma once

#include "loops_vectors.hpp"

namespace dimsolve {
namespace {

Key key_of(const Frame& frame, Terms terms) {
  Word low = 0, high = 0;
#ifdef DIMSOLVE_AVX512
  using Lanes = Word __attribute__((vector_size(64)));  // unsigned, since the sums wrap
  Lanes even{}, odd{};
#endif
  for (int t = 0; t < terms.count; ++t) {
    const Key* keys = frame.keys + std::size_t(terms.at[t].word) * 64;
    Word bits = terms.at[t].bits;
#ifdef DIMSOLVE_AVX512
    // A vector holds four keys, so each bit selects two lanes.
    for (int half = count_bits(bits) > 6 ? 0 : 2; half < 2; ++half, bits >>= 32, keys += 32) {
      Word lanes = _pdep_u64(bits, 0x5555555555555555) * 3;
      for (int k = 0; k < 32; k += 8, lanes >>= 16) {
        even += Lanes(_mm512_maskz_loadu_epi64(__mmask8(lanes), keys + k));
        odd += Lanes(_mm512_maskz_loadu_epi64(__mmask8(lanes >> 8), keys + k + 4));
      }
    }
#endif
    for (; bits; bits &= bits - 1) {
      low += keys[lowest_bit(bits)].low;
      high += keys[lowest_bit(bits)].high;
    }
  }
#ifdef DIMSOLVE_AVX512
  for (int i = 0; i < kWidth; i += 2) {
    low += even[i] + odd[i];
    high += even[i + 1] + odd[i + 1];
  }
#endif
  return {low, high};
}

// The colours of kHues hypotheses. `add_where` adds those whose bits are in the given piece of a word.
#if defined(DIMSOLVE_AVX512)
constexpr int kColoursAtOnce = 16;
using ColourVector = Colour __attribute__((vector_size(64)));
ColourVector add_where(ColourVector to, const Word* word, int piece, ColourVector more) {
  __mmask16 bits;
  std::memcpy(&bits, reinterpret_cast<const char*>(word) + 2 * piece, 2);
  return ColourVector(_mm512_mask_add_epi32(__m512i(to), bits, __m512i(to), __m512i(more)));
}
#else
constexpr int kColoursAtOnce = kWidth == 4 ? 8 : 4;
using ColourVector = Colour __attribute__((vector_size(4 * kColoursAtOnce)));
ColourVector add_where(ColourVector to, const Word* word, int piece, ColourVector more) {
  ColourVector bit;
  for (int i = 0; i < kColoursAtOnce; ++i) bit[i] = Colour(1) << (piece * kColoursAtOnce + i) % 32;
  Colour half;
  std::memcpy(&half, reinterpret_cast<const char*>(word) + piece * kColoursAtOnce / 32 * 4, 4);
  return to + (more & ColourVector((bit & half) == bit));
}
#endif

ColourVector load_colours(const Colour* from) {
  ColourVector colours;
  std::memcpy(&colours, from, sizeof colours);
  return colours;
}

void sum_slots(const Word* block, int slots, int words, const Colour* rows, Colour* sums) {
  for (; slots--; sums += kLanes) {
    ColourVector total[kLanes] = {};
    for (int w = 0; w < words; ++w, block += kLanes)
#pragma GCC unroll 16
      for (int piece = 0; piece < 64 / kColoursAtOnce; ++piece) {
        const ColourVector colours = load_colours(rows + std::size_t(w) * 64 + piece * kColoursAtOnce);
        for (int lane = 0; lane < kLanes; ++lane) total[lane] = add_where(total[lane], block + lane, piece, colours);
      }
    for (int lane = 0; lane < kLanes; ++lane) {
      Colour sum = 0, parts[kColoursAtOnce];
      std::memcpy(parts, total + lane, sizeof parts);
      for (const Colour part : parts) sum += part;
      sums[lane] = sum;
    }
  }
}

template <int Planes>
void sum_planes(const Word* block, int slots, int words, const Colour* weights, std::size_t weights_apart, Colour* sums,
                std::size_t sums_apart) {
  for (; slots--; weights += kLanes) {
    ColourVector weight[Planes][kLanes];
    for (int k = 0; k < Planes; ++k)
      for (int lane = 0; lane < kLanes; ++lane) weight[k][lane] = ColourVector{} + weights[k * weights_apart + lane];
    for (int w = 0; w < words; ++w, block += kLanes)
#pragma GCC unroll 16
      for (int piece = 0; piece < 64 / kColoursAtOnce; ++piece) {
        Colour* at = sums + std::size_t(w) * 64 + piece * kColoursAtOnce;
        ColourVector sum[Planes];
        for (int k = 0; k < Planes; ++k) sum[k] = load_colours(at + k * sums_apart);
        for (int lane = 0; lane < kLanes; ++lane)
          for (int k = 0; k < Planes; ++k) sum[k] = add_where(sum[k], block + lane, piece, weight[k][lane]);
        for (int k = 0; k < Planes; ++k) std::memcpy(at + k * sums_apart, sum + k, sizeof(ColourVector));
      }
  }
}

void sum_rows(const Word* block, int slots, int words, const Colour* weights, Colour* sums) {
  sum_planes<1>(block, slots, words, weights, 0, sums, 0);
}

void sum_costs(const Word* const* wrong, const Colour* costs, int replies, int predictions, Colour* totals) {
  for (int p = 0; p < predictions; p += kColoursAtOnce) {
    ColourVector total{};
    for (int r = 0; r < replies; ++r)
      total = add_where(total, wrong[r] + p / 64, p % 64 / kColoursAtOnce, ColourVector{} + costs[r]);
    std::memcpy(totals + p, &total, sizeof total);
  }
}

void recolour(Colour* colours, const Colour* sums, Colour common, int count) {
  for (int i = 0; i < count; ++i) colours[i] = blend(colours[i] * 0x9e3779b9 + sums[i] + common);
}

}  // namespace
}  // namespace dimsolve
