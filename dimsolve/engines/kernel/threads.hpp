// The threads of one search.
//
// Every thread searches the same root, and they share the memo. Near the root a thread marks the instance that it is
// working on, and the others leave that instance for last; there they join it, and part again one level down. So no
// work is handed out and no thread waits, at the cost of some states being searched twice.
//
// The calling thread is the leader. It alone talks to Python, grows the memo, and starts the helpers once the question
// has proved not to be trivial.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <optional>
#include <shared_mutex>
#include <span>
#include <utility>
#include <vector>

#include "gate.hpp"
#include "memo.hpp"
#include "stack.hpp"

namespace dimsolve {

using Poll = std::function<void()>;  // throws to stop the search

using Progress = std::function<void(std::size_t done)>;  // the same, and is told how much is done

// Polls each time that so much work has been added, in the loops that run before any worker exists.
class PollEvery {
 public:
  PollEvery(std::size_t interval, const Poll& poll) : interval_(interval), poll_(poll) {}

  void spend(std::size_t more) {
    work_ += more;
    if (work_ <= interval_) return;
    poll_();
    work_ = 0;
  }

 private:
  const std::size_t interval_;
  const Poll& poll_;
  std::size_t work_ = 0;
};

struct Stopped {};   // unwinds a thread when another has the answer
struct TurnOver {};  // unwinds a search that takes turns with another

class ThreadPool;

// A test goes on while it often succeeds, and otherwise for a sample now and then.
struct HitRate {
  unsigned chances = 0, tries = 0, hits = 0;
  bool worth_trying() { return tries < 16 + 8 * hits || ++chances % 128 == 0; }
};

// The mean of the latest shares. While it is high, one chance in many is still taken, to see whether it has fallen.
struct RecentShare {
  float mean = 1;
  unsigned chances = 0;
  void add(float share) { mean += (share - mean) / 4; }
  bool is_below(float most) { return mean < most || ++chances % 32 == 0; }
};

// What one thread keeps to itself.
struct alignas(64) Worker {
  explicit Worker(ThreadPool& owner) : pool(owner) { std::ranges::fill(tried, 0); }
  ThreadPool& pool;
  Arena arena;
  std::int64_t work = 0, next_tick = 0;  // in vector operations: all so far, and that at the next look at the clock
  std::int64_t turn_ends = INT64_MAX;    // and that at which its turn is over
  std::size_t states = 0, stored = 0;
  Gate symmetry_gate;
  unsigned settled = 0;             // the latest colourings in a row that one round of refining settled
  RecentShare left_by_sifting[32];  // by depth, of the candidates, those that sifting leaves
  float tried[32];                  // by depth, the share of their candidates that the latest states had to try

  // A guess at how many of a state's candidates will be tried.
  float breadth(int depth, int count) const { return 1 + tried[std::min(depth, 31)] * float(count - 1); }
  void note_tried(int depth, int some, int count) {
    if (count <= 1) return;
    float& mean = tried[std::min(depth, 31)];
    mean += (float(some - 1) / float(count - 1) - mean) / 4;
  }

  // Counts work. Every long loop calls this, since it is where a thread polls and is stopped.
  inline void spend(std::int64_t more);
  inline void remember(Key key, Loss depth, bool shatters);
};

class ThreadPool {
 public:
  using Clock = std::chrono::steady_clock;

  ThreadPool(int threads, std::size_t memory);

  // Runs `search` on every thread, and returns what it returns on whichever ends first.
  template <class Task>
  auto run(const Poll& poll, Task search) {
    decltype(search(leader_)) answer{};
    race(poll, [&](Worker& worker) {
      auto found = search(worker);
      const bool is_first = !stop_.exchange(true);
      if (is_first) answer = std::move(found);
      return is_first;
    });
    return answer;
  }

  // Stops the worker if the search is over. The leader also polls, grows the memo and starts the helpers.
  void tick(Worker& worker);

  // Where threads mark the candidate that they are on. It is null while the leader works alone.
  std::atomic<Word>* mark(Word tag) const { return marks_ ? &marks_[tag % kMarks] : nullptr; }

  void open_gate() { leader_.symmetry_gate.scale_work(Gate::kAlways); }

  std::size_t states() const { return leader_.states + helpers_states_; }

  Memo memo;

 private:
  static constexpr std::int64_t kWorkBetweenTicks = 1 << 15;
  static constexpr std::size_t kMarks = 1024;
  static constexpr auto kTimeAlone = std::chrono::microseconds(300);
  static constexpr auto kBetweenPolls = std::chrono::milliseconds(20);

  // `search` returns whether its thread was the first to end.
  void race(const Poll& poll, const std::function<bool(Worker&)>& search);
  void poll_if_due();
  void grow_memo();
  void start_helpers();
  void stop_helpers();

  const int threads_;
  std::unique_ptr<std::atomic<Word>[]> marks_;
  Worker leader_;
  std::vector<Thread> helpers_;
  std::function<void(Worker&)> job_;
  const Poll* poll_ = nullptr;
  Clock::time_point started_, polled_;
  std::shared_mutex table_;  // held shared by each helper, and alone by the leader while the memo moves
  std::atomic<bool> stop_ = false, paused_ = false;
  std::atomic<std::size_t> entries_ = 0, helpers_states_ = 0;
};

inline void Worker::spend(std::int64_t more) {
  work += more;
  if (work > next_tick) pool.tick(*this);
}

inline void Worker::remember(Key key, Loss depth, bool shatters) { stored += pool.memo.store(key, depth, shatters); }

// What `search` returns within so much work, or nothing. The memo keeps what it has settled for its next turn.
template <class Task>
std::optional<bool> for_a_turn(Worker& worker, std::int64_t work, Task search) {
  struct Turn {
    Worker& worker;
    ~Turn() { worker.turn_ends = INT64_MAX; }
  } turn{worker};
  worker.turn_ends = worker.work + work;
  try {
    return search();
  } catch (const TurnOver&) {
    return {};
  }
}

// Whether `works` holds for some of these. If they are `shared`, those that other threads are on are left for last.
template <class Works>
bool any_in_order(Worker& worker, Key key, bool shared, std::span<Candidate> candidates, Works works) {
  std::size_t deferred = 0;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const Word tag = key.low + Word(i);
    std::atomic<Word>* mark = shared ? worker.pool.mark(tag) : nullptr;
    if (mark && mark->exchange(tag, std::memory_order_relaxed) == tag) {
      std::swap(candidates[deferred++], candidates[i]);
    } else if (works(candidates[i])) {
      return true;
    }
  }
  return std::any_of(candidates.rend() - deferred, candidates.rend(), works);
}

struct IsBetter {
  bool operator()(const Candidate& a, const Candidate& b) const {
    return a.score != b.score ? a.score > b.score : a.index < b.index;
  }
};

constexpr int kSharedPlies = 4;

// Whether `works` holds for some candidate. They are tried best first, and near the root the threads share them.
template <class Works>
bool any_candidate(Worker& worker, Key key, int ply, Candidate* candidates, int count, Works works) {
  // In a proof the best one nearly always works, so the others are not sorted until it fails.
  std::iter_swap(candidates, std::min_element(candidates, candidates + count, IsBetter()));
  if (works(candidates[0])) return true;
  std::sort(candidates + 1, candidates + count, IsBetter());
  return any_in_order(worker, key, ply < kSharedPlies, {candidates + 1, candidates + count}, works);
}

}  // namespace dimsolve
