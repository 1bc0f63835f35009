// Aligned storage, and the stack from which a thread takes all that a state needs.
//
// Taking from an arena is one addition, and leaving a scope gives everything back at once, so the search never calls
// the allocator. No destructor is run, and nothing that was taken may outlive its scope.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace dimsolve {

class Storage {
 public:
  explicit Storage(std::size_t bytes) : size_(bytes), data_(nullptr, Free{bytes >= kHugePage ? kHugePage : 64}) {
    data_.reset(static_cast<char*>(::operator new(bytes, std::align_val_t(data_.get_deleter().alignment))));
#ifdef MADV_HUGEPAGE
    // The memo is read at random, so small pages would miss the TLB at every look-up.
    if (bytes >= kHugePage) madvise(data_.get(), bytes, MADV_HUGEPAGE);
#endif
  }
  char* data() const { return data_.get(); }
  std::size_t size() const { return size_; }

 private:
  static constexpr std::size_t kHugePage = 2 << 20;
  struct Free {
    std::size_t alignment;
    void operator()(char* data) const { ::operator delete(data, std::align_val_t(alignment)); }
  };
  std::size_t size_;
  std::unique_ptr<char, Free> data_;
};

class Arena {
 public:
  // Gives back everything that was taken during its life.
  class Scope {
   public:
    explicit Scope(Arena& arena) : arena_(arena), opened_(arena.opened_), next_(arena.next_), end_(arena.end_) {}
    Scope(const Scope&) = delete;
    ~Scope() {
      arena_.opened_ = opened_;
      arena_.next_ = next_;
      arena_.end_ = end_;
    }

   private:
    Arena& arena_;
    std::size_t opened_;
    char *next_, *end_;
  };

  template <class T>
  T* take(std::size_t count) {
    const std::size_t bytes = (count * sizeof(T) + 63) & ~std::size_t(63);
    if (bytes > std::size_t(end_ - next_)) open(bytes);
    next_ += bytes;
    return reinterpret_cast<T*>(next_ - bytes);
  }

  template <class T>
  T* zeroed(std::size_t count) {
    T* items = take<T>(count);
    std::fill_n(items, count, T{});
    return items;
  }

 private:
  void open(std::size_t bytes) {
    const std::size_t usual = std::size_t(32 << 10) << std::min<std::size_t>(2 * opened_, 8);
    if (opened_ == chunks_.size()) chunks_.emplace_back(std::max(bytes, usual));
    if (chunks_[opened_].size() < bytes) chunks_[opened_] = Storage(bytes);
    next_ = chunks_[opened_].data();
    end_ = next_ + chunks_[opened_++].size();
  }

  std::vector<Storage> chunks_;
  std::size_t opened_ = 0;
  char *next_ = nullptr, *end_ = nullptr;
};

}  // namespace dimsolve
