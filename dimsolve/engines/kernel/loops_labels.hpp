// For loops.cpp: the scans of the games whose slots are labels.
//
// Against the prediction p, the label y keeps those who allow y, and charges those of them who do not allow p. The
// heaviest label alone refutes most instances, so the pairs of labels are weighed only in a block where it does not.
#pragma once

#include "loops_scan.hpp"

namespace dimsolve {
namespace {

// A vector for each of N terms. Few stay in registers; for N = 0, any number are kept in `scratch`.
template <int N>
struct ForEachTerm {
  Vector few[N ? N : 1];
  Weight* scratch;

  explicit ForEachTerm(Weight* room) : scratch(room) {}
  Vector operator[](int t) const { return N ? few[t] : load(scratch + t * kLanes); }
  void set(int t, Vector bits) {
    if constexpr (N > 0) {
      few[t] = bits;
    } else {
      store(scratch + t * kLanes, bits);
    }
  }
};

template <int N>
int labels(const Frame& frame, Terms given, Weight need, int enough, Weight* scratch, Candidate* out) {
  const LocalTerms<N> held(given);
  const Term* term = held.terms.at;
  const int terms = N ? N : given.count;
  const std::size_t stride = std::size_t(frame.words) * kLanes;
  Candidate* end = out;
  ForEachTerm<N> outside(scratch);  // the hypotheses that do not allow the prediction in hand

  for (int x = 0; x < frame.instances; x += kWidth) {
    const int slots = int(frame.first[x / kLanes + 1] - frame.first[x / kLanes]);
    const Word* masks = frame.masks + frame.first[x / kLanes] * stride + x % kLanes;
    const auto mask = [&](int y, int t) { return load(masks + y * stride + term[t].word * kLanes); };
    const auto child = [&](int y) {
      Vector charged{};
      for (int t = 0; t < terms; ++t) charged += ones(mask(y, t) & outside[t]);
      return charged;
    };

    Vector heaviest = all(-1);
    for (int t = 0; t < terms; ++t) outside.set(t, Vector{});
    for (int y = 0; y < slots; ++y) {
      Vector weight{};
      for (int t = 0; t < terms; ++t) weight += ones(mask(y, t) & all(term[t].bits));
      for (int t = 0; t < terms; ++t) outside.set(t, weight > heaviest ? ~mask(y, t) & all(term[t].bits) : outside[t]);
      heaviest = larger(heaviest, weight);
    }
    Vector score{};
    for (int y = 0; y < slots; ++y) score = larger(score, child(y));
    if (!at_least(score, all(need))) continue;

    Vector cheapest = all(INT64_MAX);
    Vector hint{};
    for (int p = 0; p < slots; ++p) {
      for (int t = 0; t < terms; ++t) outside.set(t, ~mask(p, t) & all(term[t].bits));
      Vector worst{}, excess{};
      for (int y = 0; y < slots; ++y) {
        if (y == p) continue;
        const Vector weight = child(y);
        worst = larger(worst, weight);
        excess += larger(weight - all(need - 1), Vector{});
      }
      score = smaller(score, worst);
      hint = excess < cheapest ? all(p) : hint;
      cheapest = smaller(cheapest, excess);
      if (!at_least(score, all(need))) break;
    }
    if (const unsigned lanes = at_least(score, all(need))) {
      end = emit(lanes, x, score, hint, end);
      if (end - out >= enough) break;
    }
  }
  return int(end - out);
}

int scan_labels(const Frame& frame, Terms terms, Weight need, int enough, Weight* scratch, Candidate* out) {
  return unrolled(terms.count,
                  [&](auto n) { return labels<decltype(n)::terms>(frame, terms, need, enough, scratch, out); });
}

void sift_labels(const Frame& frame, const Word* spaces, int count, Weight need, bool* open) {
  Candidate found[kLanes];
  sift(frame, spaces, count, open,
       [&](auto n, Terms terms) { return labels<decltype(n)::terms>(frame, terms, need, 1, nullptr, found); });
}

// The gains of those who allow both p and y serve two children, so each pair of labels is weighed once.
template <int N>
int offsets(const Frame& frame, WeighedTerms given, Weight need, Weight* scratch, Candidate* out) {
  const WeighedTerm* term = given.at;
  const int terms = N ? N : given.count;
  const std::size_t stride = std::size_t(frame.words) * kLanes;
  Candidate* end = out;
  ForEachTerm<N> allowing(scratch);  // the hypotheses that allow the prediction in hand
  // For each label as the one shown, what its survivors weigh and could gain; and as the prediction, the heaviest child
  // and the children's excess over the bound.
  struct Sums {
    Vector weight, gain, worst, excess;
  };
  Sums* const sums = reinterpret_cast<Sums*>(scratch + std::size_t(terms) * kLanes);

  for (int x = 0; x < frame.instances; x += kWidth) {
    const int slots = int(frame.first[x / kLanes + 1] - frame.first[x / kLanes]);
    const Word* masks = frame.masks + frame.first[x / kLanes] * stride + x % kLanes;
    const auto mask = [&](int y, int t) { return load(masks + y * stride + term[t].word * kLanes); };
    const auto spared = [&](int y) {
      Vector gain{};
      for (int t = 0; t < terms; ++t) gain += times(ones(mask(y, t) & allowing[t]), all(term[t].gain));
      return gain;
    };
    const auto child = [&](int y, Vector not_gained) {
      const Vector gained = sums[y].gain - not_gained;
      return gained > 0 ? sums[y].weight + gained : gained;
    };

    Vector heaviest = all(-1);
    for (int t = 0; t < terms; ++t) allowing.set(t, Vector{});
    for (int y = 0; y < slots; ++y) {
      Vector weight{}, gain{};
      for (int t = 0; t < terms; ++t) {
        const Vector size = ones(mask(y, t) & all(term[t].bits));
        weight += times(size, all(term[t].weight));
        gain += times(size, all(term[t].gain));
      }
      sums[y] = {weight, gain, Vector{}, Vector{}};
      for (int t = 0; t < terms; ++t) allowing.set(t, gain > heaviest ? mask(y, t) & all(term[t].bits) : allowing[t]);
      heaviest = larger(heaviest, gain);
    }
    Vector score{};
    for (int y = 0; y < slots; ++y) score = larger(score, child(y, spared(y)));
    if (!at_least(score, all(need))) continue;

    const auto add = [&](Sums& prediction, Vector weight) {
      prediction.worst = larger(prediction.worst, weight);
      prediction.excess += larger(weight - all(need - 1), Vector{});
    };
    Vector cheapest = all(INT64_MAX);
    Vector hint{};
    for (int p = 0; p < slots; ++p) {
      for (int t = 0; t < terms; ++t) allowing.set(t, mask(p, t) & all(term[t].bits));
      Sums own = sums[p];
      for (int y = p + 1; y < slots; ++y) {
        const Vector both = spared(y);
        add(own, child(y, both));
        add(sums[y], child(p, both));
      }
      score = smaller(score, own.worst);
      hint = own.excess < cheapest ? all(p) : hint;
      cheapest = smaller(cheapest, own.excess);
      if (!at_least(score, all(need))) break;
    }
    if (const unsigned lanes = at_least(score, all(need))) end = emit(lanes, x, score, hint, end);
  }
  return int(end - out);
}

int scan_offsets(const Frame& frame, WeighedTerms terms, Weight need, Weight* scratch, Candidate* out) {
  return unrolled(terms.count, [&](auto n) { return offsets<decltype(n)::terms>(frame, terms, need, scratch, out); });
}

}  // namespace
}  // namespace dimsolve
