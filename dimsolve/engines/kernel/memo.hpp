// What is known of each state: a depth that it shatters, and one that it does not.
//
// A bucket is one cache line with a lock of its own, so threads share the table at the cost of one miss a look-up.
// A full bucket forgets its shallowest entry, which is the cheapest to find again.
#pragma once

#include <atomic>
#include <bit>
#include <thread>

#include "bits.hpp"
#include "memory.hpp"

namespace dimsolve {

enum class Verdict { kOpen, kShatters, kRefuted };

class Memo {
 public:
  explicit Memo(std::size_t limit) : limit_(limit), storage_(sizeof(Bucket)) { new (storage_.data()) Bucket; }

  Verdict find(Key key, Loss depth) {
    shorten(key, depth);
    Bucket& bucket = buckets()[index(key, bits_)];
    const Locked locked(bucket);
    for (int i = 0; i < kWays; ++i) {
      if (bucket.key[i] != key) continue;
      if (depth <= bucket.shatters[i]) return Verdict::kShatters;
      return bucket.refuted[i] && depth >= bucket.refuted[i] ? Verdict::kRefuted : Verdict::kOpen;
    }
    return Verdict::kOpen;
  }

  // Starts to load a key's bucket, so that other work hides the wait.
  void prefetch(Key key) const { __builtin_prefetch(&buckets()[index(key, bits_)], 1); }

  // Returns whether the key is new.
  bool store(Key key, Loss depth, bool shatters) {
    shorten(key, depth);
    Bucket& bucket = buckets()[index(key, bits_)];
    const Locked locked(bucket);
    return bucket.put(key, shatters ? int(depth) : 0, shatters ? 0 : int(depth));
  }

  bool should_grow(std::size_t entries) const { return entries > (std::size_t(3) << bits_) / 2 && next_bits() > bits_; }

  // No other thread may use the table meanwhile. If `poll` throws, the table stays as it was.
  template <class Poll>
  void grow(Poll poll) {
    const int bits = next_bits();
    try {
      Storage larger(sizeof(Bucket) << bits);
      Bucket* to = reinterpret_cast<Bucket*>(larger.data());
      // The top bits of a key are its index, so the entries of a bucket move to neighbouring buckets.
      for (std::size_t b = 0; b < std::size_t(1) << bits_; ++b) {
        if (b % 4096 == 4095) poll();
        for (std::size_t n = b << (bits - bits_); n < (b + 1) << (bits - bits_); ++n) new (to + n) Bucket;
        const Bucket& from = buckets()[b];
        for (int i = 0; i < kWays; ++i)
          if (from.worth(i)) to[index(from.key[i], bits)].put(from.key[i], from.shatters[i], from.refuted[i]);
      }
      storage_ = std::move(larger);
      bits_ = bits;
    } catch (const std::bad_alloc&) {
      limit_ = 0;  // the machine has less than the limit: go on with this table
    }
  }

  std::size_t bytes() const { return storage_.size(); }

 private:
  static constexpr int kWays = 3;

  struct alignas(64) Bucket {
    Key key[kWays];
    std::uint16_t shatters[kWays] = {}, refuted[kWays] = {};  // 0 if not known
    std::atomic<bool> locked = false;

    int worth(int i) const { return std::max(shatters[i], refuted[i]); }

    bool put(Key wanted, int lower, int upper) {
      int place = 0;
      for (int i = 0; i < kWays; ++i) {
        if (key[i] == wanted) {
          shatters[i] = std::uint16_t(std::max<int>(shatters[i], lower));
          if (upper && (!refuted[i] || upper < refuted[i])) refuted[i] = std::uint16_t(upper);
          return false;
        }
        if (worth(i) < worth(place)) place = i;
      }
      key[place] = wanted;
      shatters[place] = std::uint16_t(lower);
      refuted[place] = std::uint16_t(upper);
      return true;
    }
  };
  static_assert(sizeof(Bucket) == 64);

  struct Locked {
    Bucket& bucket;
    explicit Locked(Bucket& wanted) : bucket(wanted) {
      for (int spins = 1; bucket.locked.exchange(true, std::memory_order_acquire); ++spins)
        if (spins % 256 == 0) std::this_thread::yield();
    }
    ~Locked() { bucket.locked.store(false, std::memory_order_release); }
  };

  // An entry has 16 bits for a depth. The high bits of a larger one go into the key.
  static void shorten(Key& key, Loss& depth) {
    constexpr int kBits = 15;
    if (!(depth >> kBits)) return;
    key = absorb(key, Word(depth >> kBits));
    depth = depth % (1 << kBits) + 1;
  }

  // The old table and the new one must fit in the limit together.
  int next_bits() const {
    const int step = bits_ < 18 ? 3 : 2;
    int bits = bits_ ? bits_ + step : 6;
    while (bits > bits_ && (sizeof(Bucket) << bits) + bytes() > limit_) --bits;
    return bits;
  }

  static std::size_t index(Key key, int bits) { return key.high >> 1 >> (63 - bits); }
  Bucket* buckets() const { return reinterpret_cast<Bucket*>(storage_.data()); }

  std::size_t limit_;
  int bits_ = 0;
  Storage storage_;
};

}  // namespace dimsolve
