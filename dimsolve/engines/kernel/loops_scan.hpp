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

// A reply takes `step` slots, and `weigh` gives its size from the first.
template <class Weigh>
int covers(const Frame& frame, std::size_t step, Weigh weigh, Weight need, int enough, Weight* counts, Candidate* out) {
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
    for (std::size_t s = begin; s < stop; s += step) {
      const Vector size = weigh(masks + s * stride + lane);
      store(counts + s * kLanes + lane, size);
      covered = size >= all(need) ? covered | load(wrong + s * kLanes + lane) : covered;
    }
    const unsigned lanes = equal(covered, everything);
    if (!lanes) continue;
    // Bisect for the largest size at which the replies still cover.
    Vector low = all(need);
    Vector high = low;
    if (enough > 1)
      for (std::size_t s = begin; s < stop; s += step) high = larger(high, load(counts + s * kLanes + lane));
    while ((at_least(low, high) & lanes) != lanes) {
      const Vector middle = (low + high + 1) >> 1;
      covered = Vector{};
      for (std::size_t s = begin; s < stop; s += step)
        covered = load(counts + s * kLanes + lane) >= middle ? covered | load(wrong + s * kLanes + lane) : covered;
      low = covered == everything ? middle : low;
      high = covered == everything ? high : middle - 1;
    }
    end = emit(lanes, x, low, low, end);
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
  return unrolled(terms.count, [&](auto n) {
    constexpr int N = decltype(n)::terms;
    const LocalTerms<N> held(terms);
    return covers(frame, 1, [&](const Word* slot) { return count<N>(slot, held.terms); }, need, enough, counts, out);
  });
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

int scan_fates(const Frame& frame, Terms terms, const Weight* worth, int fates, int charging, Weight need, int enough,
               Weight* counts, Candidate* out) {
  const std::size_t stride = std::size_t(frame.words) * kLanes;
  const auto weigh = [&](const Word* slot) {
    Vector total{}, charged{};
    for (int k = 0; k < fates; ++k, slot += stride) {
      for (int t = 0; t < terms.count; ++t)
        total += times(ones(load(slot + terms.at[t].word * kLanes) & all(terms.at[t].bits)), all(worth[t * fates + k]));
      if (k < charging) charged = total;
    }
    return charged > 0 ? total : charged;
  };
  return covers(frame, fates, weigh, need, enough, counts, out);
}

}  // namespace
}  // namespace dimsolve
