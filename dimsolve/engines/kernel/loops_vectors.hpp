// For loops.cpp: the vectors of its instruction set.
//
// The loops are written once, on these few operations. Without vector instructions, a vector is one word.
#pragma once

#include "layout.hpp"

#include <cstring>

#if defined(DIMSOLVE_AVX512) || defined(DIMSOLVE_AVX2)
#include <immintrin.h>
#else
#include <bit>
#endif

namespace dimsolve {
namespace {

#if defined(DIMSOLVE_AVX512)
#define DIMSOLVE_LOOPS kAvx512Loops
using Vector = long long __attribute__((vector_size(64)));
Vector ones(Vector v) { return _mm512_popcnt_epi64(v); }
Vector times(Vector a, Vector b) { return _mm512_maskz_mul_epu32(0xff, a, b); }
unsigned at_least(Vector a, Vector b) { return _mm512_cmpge_epi64_mask(a, b); }
unsigned equal(Vector a, Vector b) { return _mm512_cmpeq_epi64_mask(a, b); }
#elif defined(DIMSOLVE_AVX2)
#define DIMSOLVE_LOOPS kAvx2Loops
using Vector = long long __attribute__((vector_size(32)));
Vector ones(Vector v) {
  const __m256i table = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
  const __m256i nibble = _mm256_set1_epi8(15);
  const __m256i low = _mm256_shuffle_epi8(table, v & nibble);
  const __m256i high = _mm256_shuffle_epi8(table, _mm256_srli_epi16(v, 4) & nibble);
  return _mm256_sad_epu8(_mm256_add_epi8(low, high), _mm256_setzero_si256());
}
Vector times(Vector a, Vector b) { return _mm256_mul_epu32(a, b); }
unsigned at_least(Vector a, Vector b) { return _mm256_movemask_pd(__m256d(a >= b)); }
unsigned equal(Vector a, Vector b) { return _mm256_movemask_pd(__m256d(a == b)); }
#else
#define DIMSOLVE_LOOPS kPortableLoops
using Vector = long long;
Vector ones(Vector v) { return std::popcount(Word(v)); }
Vector times(Vector a, Vector b) { return a * b; }
unsigned at_least(Vector a, Vector b) { return a >= b; }
unsigned equal(Vector a, Vector b) { return a == b; }
#endif

#if defined(DIMSOLVE_AVX512) || defined(DIMSOLVE_AVX2)
int count_bits(Word w) { return __builtin_popcountll(w); }
int lowest_bit(Word w) { return __builtin_ctzll(w); }
Word extract(Word w, Word mask) { return _pext_u64(w, mask); }
#else
int count_bits(Word w) { return std::popcount(w); }
int lowest_bit(Word w) { return std::countr_zero(w); }
Word extract(Word w, Word mask) {
  Word packed = 0;
  for (Word left = w & mask; left; left &= left - 1)
    packed |= Word(1) << std::popcount(mask & ((left & (0 - left)) - 1));
  return packed;
}
#endif

constexpr int kWidth = sizeof(Vector) / sizeof(Word);

Vector all(long long value) { return Vector{} + value; }
Vector lane_numbers() {
  constexpr long long kNumbers[kLanes] = {0, 1, 2, 3, 4, 5, 6, 7};
  Vector numbers;
  std::memcpy(&numbers, kNumbers, sizeof numbers);
  return numbers;
}
Vector larger(Vector a, Vector b) { return a > b ? a : b; }
Vector smaller(Vector a, Vector b) { return a < b ? a : b; }

Vector load(const void* from) {
  Vector v;
  std::memcpy(&v, from, sizeof v);
  return v;
}

void store(void* to, Vector v) { std::memcpy(to, &v, sizeof v); }

template <int N>
struct Unrolled {
  static constexpr int terms = N;
};

template <class Scan>
int unrolled(int terms, Scan scan) {
  switch (terms) {
    case 1:
      return scan(Unrolled<1>{});
    case 2:
      return scan(Unrolled<2>{});
    case 3:
      return scan(Unrolled<3>{});
    case 4:
      return scan(Unrolled<4>{});
    case 5:
      return scan(Unrolled<5>{});
    case 6:
      return scan(Unrolled<6>{});
    default:
      return scan(Unrolled<0>{});
  }
}

}  // namespace
}  // namespace dimsolve
