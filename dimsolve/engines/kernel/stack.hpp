// Keeps the recursion within the thread's stack, which may be small: 512 kB is the default on macOS.
//
// A search that would overflow it throws std::bad_alloc, which Python reports as a limit. Shallow plies skip the test.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <new>
#include <system_error>
#include <thread>

#ifdef _WIN32  // <windows.h> would bring its macros
extern "C" __declspec(dllimport) void __stdcall GetCurrentThreadStackLimits(std::uintptr_t*, std::uintptr_t*);
#else
#include <pthread.h>
#endif

namespace dimsolve {

constexpr int kDeepestPly = 2000;

// The lowest address of this thread's stack, or 0 if the system does not say.
inline std::uintptr_t stack_end() {
#if defined(_WIN32)
  std::uintptr_t low, high;
  GetCurrentThreadStackLimits(&low, &high);
  return low;
#elif defined(__APPLE__)
  return std::uintptr_t(pthread_get_stackaddr_np(pthread_self())) - pthread_get_stacksize_np(pthread_self());
#elif defined(__GLIBC__)
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes)) return 0;
  void* low = nullptr;
  std::size_t size;
  {
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
  }
  return std::uintptr_t(low);
#else
  return 0;
#endif
}

inline void guard_stack(int ply) {
  constexpr int kShallow = 16;
  constexpr std::uintptr_t kSpare = 96 << 10;  // for the last levels, and for Python's poll
  if (ply <= kShallow) return;
  thread_local const std::uintptr_t end = stack_end();
  if (ply > kDeepestPly || std::uintptr_t(__builtin_frame_address(0)) - end < kSpare) throw std::bad_alloc();
}

#ifdef _WIN32
using Thread = std::thread;  // it has the main thread's size of stack
#else
// A thread with room for the deepest search, which std::thread cannot ask for.
class Thread {
 public:
  explicit Thread(std::function<void()> work) : work_(std::make_unique<std::function<void()> >(std::move(work))) {
    const auto start = [](void* job) -> void* {
      (*static_cast<std::function<void()>*>(job))();
      return nullptr;
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 8 << 20);
    const int error = pthread_create(&handle_, &attributes, start, work_.get());
    pthread_attr_destroy(&attributes);
    if (error) throw std::system_error(error, std::generic_category());
  }
  void join() { pthread_join(handle_, nullptr); }

 private:
  std::unique_ptr<std::function<void()> > work_;
  pthread_t handle_;
};
#endif

}  // namespace dimsolve
