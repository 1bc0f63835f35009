// Starts, pauses and stops the threads. threads.hpp says how they share a search.

#include "threads.hpp"

#include <exception>
#include <mutex>
#include <optional>

namespace dimsolve {

ThreadPool::ThreadPool(int threads, std::size_t memory) : memo(memory), threads_(threads), leader_(*this) {
  if (memo.should_grow(SIZE_MAX)) memo.grow([] {});
}

void ThreadPool::race(const Poll& poll, const std::function<bool(Worker&)>& search) {
  std::exception_ptr failure;
  std::optional<Gate> learnt;  // only the thread that ends has seen the first levels to their end
  stop_ = false;
  job_ = [&](Worker& worker) {
    try {
      const Arena::Scope scope(worker.arena);
      const bool is_first = search(worker);
      if (is_first && &worker != &leader_) learnt = worker.symmetry_gate;
    } catch (const Stopped&) {
    } catch (...) {
      // The leader's error may be a Ctrl-C, which must not be lost to an answer.
      if (&worker == &leader_) throw;
      if (!stop_.exchange(true)) failure = std::current_exception();
    }
  };
  poll_ = &poll;
  started_ = Clock::now();
  polled_ = started_;
  leader_.next_tick = leader_.work + kWorkBetweenTicks;
  try {
    job_(leader_);
  } catch (...) {
    stop_helpers();
    throw;
  }
  stop_helpers();
  if (learnt) leader_.symmetry_gate = *learnt;
  if (failure) std::rethrow_exception(failure);
}

void ThreadPool::tick(Worker& worker) {
  worker.next_tick = worker.work + kWorkBetweenTicks;
  entries_.fetch_add(std::exchange(worker.stored, 0), std::memory_order_relaxed);
  if (stop_.load(std::memory_order_relaxed)) throw Stopped{};
  if (worker.work > worker.turn_ends) throw TurnOver{};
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
  if (threads_ > 1 && !marks_ && Clock::now() - started_ > kTimeAlone) start_helpers();
}

void ThreadPool::poll_if_due() {
  if (Clock::now() - polled_ < kBetweenPolls) return;
  (*poll_)();
  polled_ = Clock::now();
}

void ThreadPool::grow_memo() {
  struct Pause {
    std::atomic<bool>& flag;
    ~Pause() {
      flag = false;
      flag.notify_all();
    }
  } pause{paused_};
  paused_ = true;
  const std::unique_lock alone(table_);
  memo.grow([&] { poll_if_due(); });
}

void ThreadPool::start_helpers() {
  marks_ = std::make_unique<std::atomic<Word>[]>(kMarks);
  try {
    while (int(helpers_.size()) + 1 < threads_)
      helpers_.emplace_back([this, gate = leader_.symmetry_gate, work = leader_.work] {
        Worker worker(*this);
        worker.symmetry_gate = gate;
        worker.work = work;
        const std::shared_lock reading(table_);
        job_(worker);
        helpers_states_ += worker.states;
      });
  } catch (const std::system_error&) {  // no more threads to be had: go on with these
  }
}

void ThreadPool::stop_helpers() {
  stop_ = true;
  for (Thread& helper : helpers_) helper.join();
  helpers_.clear();
  marks_.reset();
}

}  // namespace dimsolve
