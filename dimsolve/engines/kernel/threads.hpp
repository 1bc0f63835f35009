// The threads of one search.
//
// Every thread searches the same root and they share the memo. Near the root a thread marks the instance that it is
// working on, and the others leave that instance for last; there they join it, and part again one level down. The
// calling thread is the leader: it alone talks to Python, grows the memo, and starts the others once the question has
// proved not to be trivial.
#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <thread>
#include <utility>
#include <vector>

#include "gate.hpp"
#include "memo.hpp"
#include "stack.hpp"

namespace dimsolve {

using Poll = std::function<void()>;  // throws to stop the search

struct Stopped {};  // unwinds a thread when another has the answer

class ThreadPool;

// A test goes on while it often succeeds, and otherwise for a sample now and then.
struct HitRate {
  unsigned chances = 0, tries = 0, hits = 0;
  bool worth_trying() { return tries < 16 + 8 * hits || ++chances % 128 == 0; }
};

// The mean of the latest shares. While it is high, one chance in many is still taken, to see whether it has fallen.
struct Share {
  float mean = 1;
  unsigned chances = 0;
  void add(float share) { mean += (share - mean) / 4; }
  bool is_below(float most) { return mean < most || ++chances % 32 == 0; }
};

struct alignas(64) Worker {
  explicit Worker(ThreadPool& owner) : pool(owner) { std::ranges::fill(tried, 0); }
  ThreadPool& pool;
  Arena arena;
  std::int64_t work = 0, due = 0;  // in vector operations: all so far, and that at the next look at the clock
  std::size_t states = 0, stored = 0;
  Gate symmetric;
  unsigned settled = 0;  // the latest colourings in a row that one round of refining settled
  Share stubborn[32];    // by depth, of the candidates, those that sifting leaves
  float tried[32];       // by depth, the share of their candidates that the latest states had to try

  // A guess at how many of a state's candidates will be tried.
  float breadth(int depth, int count) const { return 1 + tried[std::min(depth, 31)] * float(count - 1); }
  void note_tried(int depth, int some, int count) {
    if (count > 1) tried[std::min(depth, 31)] += (float(some - 1) / float(count - 1) - tried[std::min(depth, 31)]) / 4;
  }

  inline void spend(std::int64_t more);
  inline void remember(Key key, int depth, bool shatters);
};

class ThreadPool {
 public:
  using Clock = std::chrono::steady_clock;

  ThreadPool(int threads, std::size_t memory) : memo(memory), threads_(threads), leader_(*this) {
    if (memo.should_grow(SIZE_MAX)) memo.grow([] {});
  }

  // Returns what `search` returns on whichever thread ends first.
  template <class Answer>
  Answer run(const Poll& poll, const std::function<Answer(Worker&)>& search) {
    Answer answer{};
    std::exception_ptr failure;
    std::optional<Gate> learnt;  // only the thread that ends has seen the first levels to their end
    stop_ = false;
    job_ = [&](Worker& worker) {
      try {
        const Arena::Scope scope(worker.arena);
        Answer found = search(worker);
        if (stop_.exchange(true)) return;
        answer = std::move(found);
        if (&worker != &leader_) learnt = worker.symmetric;
      } catch (const Stopped&) {
      } catch (...) {
        // The leader's error may be a Ctrl-C, which must not be lost to an answer.
        if (&worker == &leader_) throw;
        if (!stop_.exchange(true)) failure = std::current_exception();
      }
    };
    poll_ = &poll, started_ = polled_ = Clock::now(), leader_.due = leader_.work + kFuel;
    try {
      job_(leader_);
    } catch (...) {
      dismiss();
      throw;
    }
    dismiss();
    if (learnt) leader_.symmetric = *learnt;
    if (failure) std::rethrow_exception(failure);
    return answer;
  }

  void tick(Worker& worker) {
    worker.due = worker.work + kFuel;
    entries_.fetch_add(std::exchange(worker.stored, 0), std::memory_order_relaxed);
    if (stop_.load(std::memory_order_relaxed)) throw Stopped{};
    if (&worker != &leader_) {
      if (paused_) {
        table_.unlock_shared();
        paused_.wait(true);
        table_.lock_shared();
      }
      return;
    }
    poll_if_due();
    if (memo.should_grow(entries_.load(std::memory_order_relaxed))) grow_memo();
    if (threads_ > 1 && !marks_ && Clock::now() - started_ > kAlone) recruit();
  }

  // Null while the leader works alone.
  std::atomic<Word>* mark(Word tag) const { return marks_ ? &marks_[tag % kMarks] : nullptr; }

  void open_gate() { leader_.symmetric.urge(Gate::kAlways); }

  std::size_t states() const { return leader_.states + helpers_states_; }

  Memo memo;

 private:
  static constexpr std::int64_t kFuel = 1 << 15;
  static constexpr std::size_t kMarks = 1024;
  static constexpr auto kAlone = std::chrono::microseconds(300);
  static constexpr auto kBetweenPolls = std::chrono::milliseconds(20);

  void poll_if_due() {
    if (Clock::now() - polled_ < kBetweenPolls) return;
    (*poll_)();
    polled_ = Clock::now();
  }

  void grow_memo() {
    struct Pause {
      std::atomic<bool>& flag;
      ~Pause() { flag = false, flag.notify_all(); }
    } pause{paused_};
    paused_ = true;
    const std::unique_lock alone(table_);
    memo.grow([&] { poll_if_due(); });
  }

  void recruit() {
    marks_ = std::make_unique<std::atomic<Word>[]>(kMarks);
    try {
      while (int(helpers_.size()) + 1 < threads_)
        helpers_.emplace_back([this, gate = leader_.symmetric, work = leader_.work] {
          Worker worker(*this);
          worker.symmetric = gate, worker.work = work;
          const std::shared_lock reading(table_);
          job_(worker);
          helpers_states_ += worker.states;
        });
    } catch (const std::system_error&) {  // no more threads to be had: go on with these
    }
  }

  void dismiss() {
    stop_ = true;
    for (Thread& helper : helpers_) helper.join();
    helpers_.clear();
    marks_.reset();
  }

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
  if ((work += more) > due) pool.tick(*this);
}

inline void Worker::remember(Key key, int depth, bool shatters) { stored += pool.memo.store(key, depth, shatters); }

constexpr int kSharedPlies = 4;

// Whether `works` holds for some candidate. They are tried best first, those that other threads are on last.
template <class Works>
bool any_candidate(Worker& worker, Key key, int ply, Candidate* candidates, int count, Works works) {
  const auto before = [](const Candidate& a, const Candidate& b) {
    return a.score != b.score ? a.score > b.score : a.index < b.index;
  };
  // In a proof the best one nearly always works, so the others are not sorted until it fails.
  std::iter_swap(candidates, std::min_element(candidates, candidates + count, before));
  if (works(candidates[0])) return true;
  std::sort(candidates + 1, candidates + count, before);
  int deferred = 0;
  for (int i = 1; i < count; ++i) {
    const Word tag = key.low + Word(i);
    std::atomic<Word>* mark = ply < kSharedPlies ? worker.pool.mark(tag) : nullptr;
    if (mark && mark->exchange(tag, std::memory_order_relaxed) == tag) {
      std::swap(candidates[deferred++], candidates[i]);
    } else if (works(candidates[i])) {
      return true;
    }
  }
  return std::any_of(std::make_reverse_iterator(candidates + deferred), std::make_reverse_iterator(candidates), works);
}

}  // namespace dimsolve
