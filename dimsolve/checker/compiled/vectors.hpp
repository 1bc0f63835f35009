// The two loops that take most of the time, plain and with the wide instructions of x86-64.
#pragma once

#include <new>
#include <span>

#include "board.hpp"

#ifdef DIMSOLVE_X86
#include <immintrin.h>
#endif

namespace checker {

constexpr int kSide = 8;  // instances that lie side by side

// Starts each array on a cache line, so that no load of a vector needs two lines.
template <class T>
struct Aligned {
  using value_type = T;
  static constexpr std::align_val_t kLine{64};

  Aligned() = default;
  template <class Other>
  Aligned(const Aligned<Other>&) {}
  T* allocate(std::size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), kLine)); }
  void deallocate(T* items, std::size_t) { ::operator delete(items, kLine); }
  bool operator==(const Aligned&) const = default;
};

template <class T>
using AlignedVector = std::vector<T, Aligned<T>>;

// Some bits of one word of a bitset, each of weight 2^shift; or 2^charged_shift, after a mistake.
struct Slice {
  int word, shift;
  Word bits;
  int charged_shift = 0;
};

// The replies of kSide instances.
struct Block {
  const Word* masks;                 // [reply][part][word][side]
  const Word* wrong;                 // [reply][side]: the first 64 predictions
  const Word* all;                   // [side]
  std::size_t replies, part, reply;  // their number, and the words in a part and in a reply
};

// Writes the weight of each reply's child, or 0 if it is below `enough` or charges nobody. Returns the sides at which
// the others answer all predictions.
inline unsigned weigh_plainly(const Block& block, std::span<const Slice> state, bool hidden, Count enough, Count* out) {
  unsigned open = 0;
  for (int side = 0; side < kSide; ++side) {
    Word answered = 0;
    for (std::size_t r = 0; r < block.replies; ++r) {
      Count charged = 0, spared = 0;
      for (const Slice& slice : state) {
        const Word* mask = block.masks + r * block.reply + std::size_t(slice.word) * kSide + side;
        charged += Count(std::popcount(*mask & slice.bits)) << slice.charged_shift;
        if (hidden) spared += Count(std::popcount(mask[block.part] & slice.bits)) << slice.shift;
      }
      const bool heavy = charged && charged + spared >= enough;
      out[r * kSide + side] = heavy ? charged + spared : 0;
      answered |= heavy ? block.wrong[r * kSide + side] : 0;
    }
    open |= unsigned(answered == block.all[side]) << side;
  }
  return open;
}

// Moves the chosen bits of `count` bitsets together. Words are `from_step` and `to_step` apart.
struct Squeeze {
  std::span<const Slice> chosen;
  std::size_t from_words, to_words, from_step, to_step;

  template <class Extract>
  [[gnu::always_inline]] void apply(const Word* from, Word* to, std::size_t count, Extract extract) const {
    for (; count--; from += from_words * from_step, to += to_words * to_step) {
      Word* out = to;
      Word partial = 0;
      int used = 0;
      for (const Slice& slice : chosen) {
        const Word bits = extract(from[slice.word * from_step], slice.bits);
        const int before = used;
        partial |= bits << before;
        used += std::popcount(slice.bits);
        if (used >= 64) {
          *out = partial;
          out += to_step;
          used -= 64;
          partial = before ? bits >> (64 - before) : 0;
        }
      }
      if (used) *out = partial;
    }
  }
};

inline void squeeze_plainly(const Squeeze& squeeze, const Word* from, Word* to, std::size_t count) {
  squeeze.apply(from, to, count, [](Word word, Word mask) {
    Word bits = 0;
    for (int i = 0; mask; mask &= mask - 1) bits |= (word >> std::countr_zero(mask) & 1) << i++;
    return bits;
  });
}

#ifdef DIMSOLVE_X86
// AVX2 cannot count bits, so each half of a byte is looked up.
[[gnu::target("avx2")]] inline __m256i count_256(const Word* mask, Word bits) {
  const __m256i table = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
  const __m256i both = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(mask)) & _mm256_set1_epi64x(bits);
  const __m256i low = _mm256_set1_epi8(15);
  const __m256i bytes =
      _mm256_shuffle_epi8(table, both & low) + _mm256_shuffle_epi8(table, _mm256_srli_epi64(both, 4) & low);
  return _mm256_sad_epu8(bytes, _mm256_setzero_si256());
}

// With `Few` above 0 the state has that many slices, which then stay in registers.
template <bool Hidden, std::size_t Few>
[[gnu::target("avx2")]] unsigned weigh_256(const Block& block, std::span<const Slice> state, Count enough, Count* out) {
  Slice few[Few ? Few : 1];
  for (std::size_t t = 0; t < Few; ++t) few[t] = state[t];
  const __m256i zero = _mm256_setzero_si256(), light = _mm256_set1_epi64x(enough - 1);
  const std::size_t replies = block.replies, part = block.part, reply = block.reply;
  unsigned open = 0;
  for (int side = 0; side < kSide; side += 4) {
    __m256i answered = zero;
    const Word* masks = block.masks + side;
    for (std::size_t r = 0; r < replies; ++r, masks += reply) {
      __m256i charged = zero, spared = zero;
      for (const Slice& slice : Few ? std::span<const Slice>(few, Few) : state) {
        const Word* mask = masks + std::size_t(slice.word) * kSide;
        charged += Hidden ? count_256(mask, slice.bits) << slice.charged_shift : count_256(mask, slice.bits);
        if (Hidden) spared += count_256(mask + part, slice.bits) << slice.shift;
      }
      const __m256i heavy = _mm256_cmpgt_epi64(charged, zero) & _mm256_cmpgt_epi64(charged + spared, light);
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + r * kSide + side), heavy & (charged + spared));
      answered |= heavy & _mm256_loadu_si256(reinterpret_cast<const __m256i*>(block.wrong + r * kSide + side));
    }
    const __m256i all = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(block.all + side));
    open |= unsigned(_mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(answered, all)))) << side;
  }
  return open;
}

template <bool Hidden, std::size_t Few>
[[gnu::target("avx512f,avx512vpopcntdq")]] unsigned weigh_512(const Block& block, std::span<const Slice> state,
                                                              Count enough, Count* out) {
  Slice few[Few ? Few : 1];
  for (std::size_t t = 0; t < Few; ++t) few[t] = state[t];
  __m512i answered = _mm512_setzero_si512();
  const Word *masks = block.masks, *wrong = block.wrong;
  const std::size_t part = block.part, reply = block.reply;
  for (std::size_t r = block.replies; r--; masks += reply, wrong += kSide, out += kSide) {
    __m512i charged = _mm512_setzero_si512(), spared = charged;
    for (const Slice& slice : Few ? std::span<const Slice>(few, Few) : state) {
      const Word* mask = masks + std::size_t(slice.word) * kSide;
      const __m512i bits = _mm512_set1_epi64(slice.bits), ones = _mm512_popcnt_epi64(_mm512_loadu_si512(mask) & bits);
      charged += Hidden ? ones << slice.charged_shift : ones;
      if (Hidden) spared += _mm512_popcnt_epi64(_mm512_loadu_si512(mask + part) & bits) << slice.shift;
    }
    const __mmask8 heavy = _mm512_mask_cmpge_epi64_mask(_mm512_test_epi64_mask(charged, charged), charged + spared,
                                                        _mm512_set1_epi64(enough));
    _mm512_storeu_si512(out, _mm512_maskz_mov_epi64(heavy, charged + spared));
    answered |= _mm512_maskz_loadu_epi64(heavy, wrong);
  }
  return _mm512_cmpeq_epi64_mask(answered, _mm512_loadu_si512(block.all));
}

// The versions are for hidden mistakes, for any number of slices, and for 1, 2, ... slices.
template <auto ForHidden, auto... BySlices>
unsigned weigh_widely(const Block& block, std::span<const Slice> state, bool hidden, Count enough, Count* out) {
  static constexpr std::array kVersions{BySlices...};
  return (hidden ? ForHidden : kVersions[state.size() < kVersions.size() ? state.size() : 0])(block, state, enough,
                                                                                              out);
}

struct Pext {
  [[gnu::target("bmi2")]] Word operator()(Word word, Word mask) const { return _pext_u64(word, mask); }
};

[[gnu::target("bmi2")]] inline void squeeze_widely(const Squeeze& squeeze, const Word* from, Word* to,
                                                   std::size_t count) {
  squeeze.apply(from, to, count, Pext{});
}
#endif

struct Vectors {
  decltype(&weigh_plainly) weigh = weigh_plainly;
  decltype(&squeeze_plainly) squeeze = squeeze_plainly;

  // The widest that the processor has, up to so many bits.
  explicit Vectors([[maybe_unused]] int bits) {
#ifdef DIMSOLVE_X86
    if (bits >= 256 && __builtin_cpu_supports("bmi2")) squeeze = squeeze_widely;
    if (bits >= 256 && __builtin_cpu_supports("avx2"))
      weigh = weigh_widely<weigh_256<true, 0>, weigh_256<false, 0>, weigh_256<false, 1>, weigh_256<false, 2>,
                           weigh_256<false, 3>, weigh_256<false, 4>>;
    if (bits >= 512 && __builtin_cpu_supports("avx512vpopcntdq"))
      weigh = weigh_widely<weigh_512<true, 0>, weigh_512<false, 0>, weigh_512<false, 1>, weigh_512<false, 2>,
                           weigh_512<false, 3>, weigh_512<false, 4>>;
#endif
  }
};

}  // namespace checker
