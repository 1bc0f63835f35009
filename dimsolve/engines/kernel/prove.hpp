// The strategy that proves an upper bound, in the form that Python takes. prove.cpp has the technique.
#pragma once

#include <map>

#include "rules.hpp"

namespace dimsolve {

// Arrays of numbers, end to end.
struct Links {
  std::vector<int> starts{0}, numbers;

  void add(std::span<const int> entry) {
    if (numbers.size() + entry.size() > INT_MAX / 2) throw std::bad_alloc();
    numbers.insert(numbers.end(), entry.begin(), entry.end());
    starts.push_back(int(numbers.size()));
  }
};

// A listed state that is still to be expanded, in the first frame.
struct Job {
  std::vector<Word> bits;
  Position state;
  int number;
};

// The arrays of a file's "upper".
struct Proof {
  std::vector<int> states;  // a parent, an instance and a reply for each
  Links cites, renamed, matched;
  std::vector<Job> parts;
};

// For the top of a strategy alone: the states that shatter, and as `kOpen` those to expand. Any other is taken to be
// refuted, and is left as a part. The search is never asked.
using KnownStates = std::map<Key, Verdict>;

// The learner has no move at this instance of this state.
struct NoSafePrediction {
  Job job;
  int instance;
};

// Returns the strategy for a state that is refuted. `places` has the search's bit for each hypothesis of the rules.
// `known` is null for a whole strategy; with it, the pool must have one thread.
Proof list_strategy(ThreadPool& pool, const Rules& rules, const Search& search, std::span<const int> places,
                    Position start, const KnownStates* known, std::size_t memory, const Progress& progress);

}  // namespace dimsolve
