// A table from keys to values that, unlike the memo, never forgets; and the memory that a proof may take.
//
// A proof must name each state once, so its table can only grow, and it stops with std::bad_alloc at the limit. The
// table is cut into shards with a lock each, so threads seldom meet and only one shard moves at a time.
#pragma once

#include <atomic>
#include <mutex>
#include <utility>
#include <vector>

#include "layout.hpp"

namespace dimsolve {

class MemoryAllowance {
 public:
  explicit MemoryAllowance(std::size_t bytes) : left_(std::int64_t(bytes)) {}
  void take(std::size_t bytes) {
    if (left_.fetch_sub(std::int64_t(bytes), std::memory_order_relaxed) < std::int64_t(bytes)) throw std::bad_alloc();
  }

 private:
  std::atomic<std::int64_t> left_;
};

template <class Value>
class StateTable {
 public:
  explicit StateTable(MemoryAllowance& memory) : memory_(memory) {}

  // The key's value, or `absent`.
  Value find(Key key, Value absent) {
    Shard& shard = shards_[key.high % kShards];
    const std::lock_guard locked(shard.mutex);
    const Entry* entry = shard.entries.empty() ? nullptr : &shard.place(key);
    return entry && entry->key == key ? entry->value : absent;
  }

  // Returns `change(value, is_new)`, which is called while no other thread can reach the key.
  template <class Change>
  auto update(Key key, Change change) {
    Shard& shard = shards_[key.high % kShards];
    const std::lock_guard locked(shard.mutex);
    if (4 * shard.count >= 3 * shard.entries.size()) grow(shard);
    Entry& entry = shard.place(key);
    const bool is_new = entry.key != key;
    entry.key = key;
    shard.count += is_new;
    return change(entry.value, is_new);
  }

 private:
  static constexpr int kShards = 128;

  struct Entry {
    Key key;
    Value value{};
  };

  struct alignas(64) Shard {
    std::mutex mutex;
    std::vector<Entry> entries;
    std::size_t count = 0;

    Entry& place(Key key) {
      for (std::size_t i = key.low;; ++i)
        if (Entry& entry = entries[i & (entries.size() - 1)]; entry.key == key || entry.key == Key{}) return entry;
    }
  };

  void grow(Shard& shard) {
    const std::size_t size = std::max<std::size_t>(4, 2 * shard.entries.size());
    memory_.take((size - shard.entries.size()) * sizeof(Entry));
    for (const Entry& entry : std::exchange(shard.entries, std::vector<Entry>(size)))
      if (entry.key != Key{}) shard.place(entry.key) = entry;
  }

  MemoryAllowance& memory_;
  Shard shards_[kShards];
};

}  // namespace dimsolve
