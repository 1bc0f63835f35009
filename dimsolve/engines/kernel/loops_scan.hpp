// For loops.cpp: counting the children of every instance at once.
//
// A *scan* weighs each child of a state and keeps the instances at which counting does not refute the adversary. Most
// states end here, so this is where most of the time goes. Each lane of a vector is one instance.
#pragma once

#include "loops_vectors.hpp"

namespace dimsolve {
namespace {

// Writes a candidate for each of these lanes, and returns the new end.
Candidate* emit(unsigned lanes, int x, Vector scores, Vector hints, Candidate* out) {
  Weight score[kWidth], hint[kWidth];
  store(score, scores);
  store(hint, hints);
  for (; lanes; lanes &= lanes - 1) {
    const int lane = lowest_bit(lanes);
    *out++ = {score[lane], x + lane, int(hint[lane])};
  }
  return out;
}

// Most states fit in a word or two, so the loops over terms are unrolled for N terms; N = 0 stands for any number.
template <int N>
Vector count(const Word* slot, Terms terms) {
  Vector total{};
  for (int t = 0; t < (N ? N : terms.count); ++t)
    total += ones(load(slot + std::size_t(terms.at[t].word) * kLanes) & all(terms.at[t].bits));
  return total;
}

// A private copy of few terms stays in registers.
template <int N>
struct LocalTerms {
  Term copy[N ? N : 1];
  Terms terms;
  explicit LocalTerms(Terms given) : terms(given) {
    for (int t = 0; t < N; ++t) copy[t] = given.at[t];
    if (N) terms.at = copy;
  }
};

template <int N>
int splits(const Frame& frame, Terms given, Weight size, Weight need, int enough, Candidate* out) {
  const LocalTerms<N> held(given);
  const std::size_t stride = std::size_t(frame.words) * kLanes;
  const Word* masks = frame.masks;
  Candidate* end = out;
  for (int x = 0, instances = frame.instances; x < instances; x += kWidth) {
    const Vector side = count<N>(masks + x / kLanes * stride + x % kLanes, held.terms);
    const Vector lighter = smaller(side, all(size) - side);
    if (const unsigned lanes = at_least(lighter, all(need))) {
      end = emit(lanes, x, lighter, side, end);
      if (end - out >= enough) break;
    }
  }
  return int(end - out);
}

template <int N>
int kept_splits(const Frame& frame, Terms given, Weight size, Weight need, std::uint8_t* usable) {
  const LocalTerms<N> held(given);
  const std::size_t stride = std::size_t(frame.words) * kLanes;
  const Word* masks = frame.masks;
  int left = 0;
  for (int x = 0, instances = frame.instances; x < instances; x += kLanes, masks += stride, ++usable) {
    if (!*usable) continue;
    unsigned lanes = 0;
    for (int lane = 0; lane < kLanes; lane += kWidth) {
      const Vector side = count<N>(masks + lane, held.terms);
      lanes |= at_least(smaller(side, all(size) - side), all(need)) << lane;
    }
    *usable &= lanes;
    left += count_bits(*usable);
  }
  return left;
}

// The largest weight at which the replies that weigh so much still cover, in the `lanes` where they do at `need`.
// The arrays are [reply][lane].
[[gnu::always_inline]] inline Vector hardest(const Weight* weights, const Word* wrong, std::size_t replies,
                                             Vector everything, Weight need, unsigned lanes) {
  const auto covered_at = [&](Vector least) {
    Vector covered{};
    for (std::size_t r = 0; r < replies; ++r)
      covered = load(weights + r * kLanes) >= least ? covered | load(wrong + r * kLanes) : covered;
    return covered;
  };
  Vector low = all(need);
  Vector high = low;
  if (replies <= 4) {
    for (std::size_t r = 0; r < replies; ++r) {
      const Vector weight = load(weights + r * kLanes);
      low = covered_at(weight) == everything ? larger(low, weight) : low;
    }
    return low;
  }
  for (std::size_t r = 0; r < replies; ++r) high = larger(high, load(weights + r * kLanes));
  while ((at_least(low + (low >> 10), high) & lanes) != lanes) {  // it only puts moves in order, so nearly will do
    const Vector middle = (low + high + 1) >> 1;
    const Vector covered = covered_at(middle);
    low = covered == everything ? middle : low;
    high = covered == everything ? high : middle - 1;
  }
  return low;
}

template <int N>
int covers(const Frame& frame, Terms given, Weight need, int enough, Weight* counts, Candidate* out) {
  const LocalTerms<N> held(given);
  const std::size_t stride = std::size_t(frame.words) * kLanes;
  const Word* masks = frame.masks;
  const Word* wrong = frame.wrong;
  Candidate* end = out;
  for (int x = 0; x < frame.instances; x += kWidth) {
    const std::size_t begin = frame.first[x / kLanes];
    const std::size_t stop = frame.first[x / kLanes + 1];
    const std::size_t lane = x % kLanes;
    const Vector everything = load(frame.everything + x);
    Vector covered{};
    for (std::size_t s = begin; s < stop; ++s) {
      const Vector size = count<N>(masks + s * stride + lane, held.terms);
      store(counts + s * kLanes + lane, size);
      covered = size >= all(need) ? covered | load(wrong + s * kLanes + lane) : covered;
    }
    const unsigned lanes = equal(covered, everything);
    if (!lanes) continue;
    const std::size_t first = begin * kLanes + lane;
    const Vector scores =
        enough > 1 ? hardest(counts + first, wrong + first, stop - begin, everything, need, lanes) : all(need);
    end = emit(lanes, x, scores, scores, end);
    if (enough != kUnscored && end - out >= enough) break;
  }
  return int(end - out);
}

int scan_splits(const Frame& frame, Terms terms, Weight size, Weight need, int enough, Candidate* out) {
  return unrolled(terms.count,
                  [&](auto n) { return splits<decltype(n)::terms>(frame, terms, size, need, enough, out); });
}

int keep_splits(const Frame& frame, Terms terms, Weight size, Weight need, std::uint8_t* usable) {
  return unrolled(terms.count,
                  [&](auto n) { return kept_splits<decltype(n)::terms>(frame, terms, size, need, usable); });
}

int scan_covers(const Frame& frame, Terms terms, Weight need, int enough, Weight* counts, Candidate* out) {
  return unrolled(terms.count,
                  [&](auto n) { return covers<decltype(n)::terms>(frame, terms, need, enough, counts, out); });
}

template <int N>
[[gnu::always_inline]] inline bool any_cover(const Frame& frame, Terms terms, Weight need) {
  const std::size_t stride = std::size_t(frame.words) * kLanes;
  const std::size_t* first = frame.first;
  for (int x = 0, instances = frame.instances; x < instances; x += kWidth) {
    const std::size_t begin = first[x / kLanes];
    const std::size_t stop = first[x / kLanes + 1];
    const std::size_t lane = x % kLanes;
    const Word* masks = frame.masks + begin * stride + lane;
    const Word* wrong = frame.wrong + begin * kLanes + lane;
    Vector covered{};
    for (std::size_t s = begin; s < stop; ++s, masks += stride, wrong += kLanes)
      covered = count<N>(masks, terms) >= all(need) ? covered | load(wrong) : covered;
    if (equal(covered, load(frame.everything + x))) return true;
  }
  return false;
}

bool has_cover(const Frame& frame, Terms terms, Weight need) {
  return unrolled(terms.count, [&](auto n) {
    return any_cover<decltype(n)::terms>(frame, LocalTerms<decltype(n)::terms>(terms).terms, need);
  });
}

template <class Scan>
void sift(const Frame& frame, const Word* spaces, int count, bool* open, Scan scan) {
  unrolled(frame.words, [&](auto n) {
    constexpr int N = decltype(n)::terms ? decltype(n)::terms : kSiftedWords;
    for (int i = 0; i < count; ++i) {
      Term terms[N];
      for (int w = 0; w < N; ++w) terms[w] = {std::uint32_t(w), *spaces++};
      open[i] = scan(Unrolled<N>{}, Terms{terms, N});
    }
    return 0;
  });
}

void sift_covers(const Frame& frame, const Word* spaces, int count, Weight need, bool* open) {
  sift(frame, spaces, count, open,
       [&](auto n, Terms terms) { return any_cover<decltype(n)::terms>(frame, terms, need); });
}

}  // namespace
}  // namespace dimsolve
