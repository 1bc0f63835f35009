// The threads of a check. The caller only waits and polls, so no loop has to know about Python or the clock.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace checker {

// Why a file is invalid, and where: the number of a node or a state, and of an edge or -1.
struct Refusal {
  long place, edge;
  std::string cause;
};

class Threads {
 public:
  std::atomic<std::size_t> done = 0;  // for the progress line

  // Long loops call this often.
  void poll() const {
    if (halted_.load(std::memory_order_relaxed)) throw Halt{};
  }

  // Runs `work` on each thread. The first exception, of a thread or of `poll`, stops them all and is thrown again.
  void run(int count, const std::function<void()>& work, const std::function<void()>& poll) {
    std::vector<std::thread> running;
    attempt([&] {
      running.reserve(count);
      for (int i = 0; i < count; ++i) {
        try {
          running.emplace_back([&] {
            attempt(work);
            const std::lock_guard locked(mutex_);
            ++ended_;
            changed_.notify_one();
          });
        } catch (const std::system_error&) {
          if (running.empty()) throw std::bad_alloc();
          break;
        }
      }
      const auto all_ended = [&] { return ended_ == running.size(); };
      for (std::unique_lock locked(mutex_); !changed_.wait_for(locked, kBetweenPolls, all_ended); locked.lock()) {
        locked.unlock();
        poll();
      }
    });
    for (std::thread& thread : running) thread.join();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct Halt {};
  static constexpr auto kBetweenPolls = std::chrono::milliseconds(20);

  void attempt(const std::function<void()>& work) {
    try {
      work();
    } catch (...) {
      if (!halted_.exchange(true)) failure_ = std::current_exception();
    }
  }

  std::atomic<bool> halted_ = false;
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t ended_ = 0;
};

// Jobs that make more jobs. A thread keeps its own, newest first, and gives away the oldest when the pool is empty.
template <class Job>
class Pool {
 public:
  void add(Job job) {
    shared_.push_back(std::move(job));
    ++unclaimed_;
    ++unfinished_;
  }

  template <class Do>
  void work(const Threads& threads, Do run) {
    for (std::vector<Job> own; unfinished_; threads.poll()) {
      if (!claim(own)) {
        std::this_thread::sleep_for(std::chrono::microseconds(50));
        continue;
      }
      while (!own.empty()) {
        threads.poll();
        const Job job = std::move(own.back());
        own.pop_back();
        run(job, own);
        if (own.size() > 1 && !unclaimed_.load(std::memory_order_relaxed)) {
          const std::lock_guard locked(mutex_);
          const auto half = own.begin() + own.size() / 2;
          std::for_each(own.begin(), half, [&](Job& old) { add(std::move(old)); });
          own.erase(own.begin(), half);
        }
      }
      --unfinished_;
    }
  }

 private:
  bool claim(std::vector<Job>& own) {
    const std::lock_guard locked(mutex_);
    if (shared_.empty()) return false;
    own.push_back(std::move(shared_.back()));
    shared_.pop_back();
    --unclaimed_;
    return true;
  }

  std::mutex mutex_;
  std::vector<Job> shared_;
  std::atomic<std::size_t> unclaimed_ = 0, unfinished_ = 0;
};

}  // namespace checker
