// Bitsets as arrays of words, and their 128-bit keys.
//
// A key stands for its set in the memo, so no set is stored or compared. The price is that two sets may share a key,
// which is about as likely as guessing 128 random bits.
#pragma once

#include <algorithm>
#include <bit>

#include "layout.hpp"

namespace dimsolve {

inline int words_for(int bits) { return (bits + 63) / 64; }
inline int blocks_for(int instances) { return (instances + kLanes - 1) / kLanes; }

inline int size_of(const Word* set, int words) {
  int size = 0;
  for (int w = 0; w < words; ++w) size += std::popcount(set[w]);
  return size;
}

inline bool is_subset(const Word* part, const Word* whole, int words) {
  for (int w = 0; w < words; ++w)
    if (part[w] & ~whole[w]) return false;
  return true;
}

inline bool intersect(const Word* one, const Word* other, int words) {
  for (int w = 0; w < words; ++w)
    if (one[w] & other[w]) return true;
  return false;
}

inline bool is_member(const Word* set, int i) { return set[i / 64] >> i % 64 & 1; }
inline void add_member(Word* set, unsigned i) { set[i / 64] |= Word(1) << i % 64; }

// The set must not be empty.
inline int lowest_member(const Word* set) {
  int w = 0;
  while (!set[w]) ++w;
  return w * 64 + std::countr_zero(set[w]);
}

// Makes the set of 0 to `bits` - 1.
inline void fill_lowest(Word* set, int bits) {
  std::fill_n(set, bits / 64, ~Word(0));
  if (bits % 64) set[bits / 64] = (Word(1) << bits % 64) - 1;
}

template <class Visit>
void for_each_member(Terms terms, Visit visit) {
  for (int t = 0; t < terms.count; ++t)
    for (Word bits = terms.at[t].bits; bits; bits &= bits - 1) visit(terms.at[t].word * 64 + std::countr_zero(bits));
}

// The finalisers of SplitMix64 and MurmurHash3: one for each half of a key.
inline Key scramble(Key key) {
  Word low = key.low + 0x9e3779b97f4a7c15;
  low = (low ^ low >> 30) * 0xbf58476d1ce4e5b9;
  low = (low ^ low >> 27) * 0x94d049bb133111eb;
  Word high = key.high + 0xd1b54a32d192ed03;
  high = (high ^ high >> 33) * 0xff51afd7ed558ccd;
  high = (high ^ high >> 33) * 0xc4ceb9fe1a85ec53;
  return {low ^ low >> 31, high ^ high >> 33};
}

// Mixes a word into a key. The order of the words matters here, and in a sum of keys it does not.
inline Key absorb(Key key, Word word) { return scramble({key.low ^ word, key.high + word}); }
inline Key operator+(Key a, Key b) { return {a.low + b.low, a.high + b.high}; }

}  // namespace dimsolve
