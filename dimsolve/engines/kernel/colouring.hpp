// Colours for a table's hypotheses and slots that do not depend on their order, and a key of the table under them.
//
// Each side is coloured by the sums of the colours that it meets on the other. Only the *short* side, the one with
// fewer items, is ever counted or named, so the long side is touched by vector loops alone.
#pragma once

#include <array>
#include <numeric>
#include <span>

#include "game.hpp"

namespace dimsolve {

// How often each colour has been met.
class ColourCounts {
 public:
  ColourCounts(Arena& arena, std::size_t size)
      : mask_(std::bit_ceil(3 * size) - 1), entries_(arena.zeroed<Entry>(mask_ + 1)) {}

  // Returns how often that is, with this time.
  int add(Colour colour) {
    std::size_t i = colour >> 1 & mask_;
    while (entries_[i].count && entries_[i].colour != colour) i = (i + 1) & mask_;
    entries_[i].colour = colour;
    return ++entries_[i].count;
  }

 private:
  struct Entry {
    Colour colour;
    int count;
  };
  std::size_t mask_;
  Entry* entries_;
};

// Never 0, which is the colour of an empty slot.
inline Colour mix_colour(Colour colour, Colour mark) { return blend(colour + mark * 0x9e3779b9) | 1; }

// A table with colours for names. Equal keys mean equal tables, in which equal entries mean the same row or instance.
struct Fingerprint {
  Key key;
  const Key* instances;
  const Word* rows;
};

class Colourer {
 public:
  // All of the frame's hypotheses count, and only those of one kind are alike; `kinds` is null if all are.
  Colourer(Worker& worker, const Loops& loops, const Game& game, bool splits, const Frame& frame, const Colour* kinds)
      : worker_(worker), loops_(loops), game_(game), splits_(splits), frame_(frame), kinds_(kinds) {
    int* items = worker.arena.take<int>(width() + 1);
    std::size_t count = 0;
    for (int i = 0; i < frame.instances; ++i) {
      const int b = i / kLanes;
      for (std::size_t t = first(b) + i % kLanes, s = 0; t < first(b + 1); t += kLanes, ++s) {
        items[count] = int(t);
        count += splits || !is_empty(column(frame, i, int(s)));
      }
      worker.spend((first(b + 1) - first(b)) / kLanes);
    }
    slots_ = {items, count};
    used_ = worker.arena.zeroed<Colour>(width());
    for (const int t : slots_) used_[t] = ~Colour(0);
    tall_ = count < std::size_t(frame.size);
  }

  // A *colouring* is an array of this length, for the rows, or for the slots as [slot][lane] with two for a split.
  std::size_t length() const { return tall_ ? width() : height(); }
  int items() const { return tall_ ? int(slots_.size()) : frame_.size; }
  int place(int item) const { return tall_ ? slots_[item] : item; }

  Colour* start() const {
    Colour* rows = plain_rows();
    return tall_ ? slots_from(rows, nullptr) : rows;
  }

  // Returns the colours after one round, which goes by way of the long side.
  Colour* refined(const Colour* colours) const {
    if (tall_) return slots_from(rows_from(colours, plain_rows()), colours);
    Colour* rows = take(height());
    std::copy_n(colours, height(), rows);
    return rows_from(slots_from(colours, nullptr), rows);
  }

  // A colouring in which only equal rows are alike, or only equal slots of equal instances.
  Colour* twins() const {
    Colour* rows = worker_.arena.zeroed<Colour>(height());
    std::iota(rows, rows + frame_.size, 1);
    loops_.recolour(rows, rows, 0, frame_.size);
    Colour* slots = slots_from(rows, nullptr);
    return tall_ ? slots : rows_from(slots, plain_rows());
  }

  // The number of kinds of instance that a colouring tells apart.
  int instances(const Colour* colours) const {
    const Arena::Scope scope(worker_.arena);
    const Colour* slots = tall_ ? colours : slots_from(colours, nullptr);
    ColourCounts counts(worker_.arena, frame_.instances);
    int count = 0;
    for (int i = 0; i < frame_.instances; ++i) {
      Colour sum = 0;
      for (std::size_t t = first(i / kLanes) + i % kLanes; t < first(i / kLanes + 1); t += kLanes) sum += slots[t];
      count += counts.add(sum) == 1;
    }
    return count;
  }

  // The items must all differ. Each gets a name of 128 bits, and a set of them the sum of those in four parts.
  Fingerprint fingerprint(const Colour* colours) const {
    Arena& arena = worker_.arena;
    Key* instances = arena.take<Key>(frame_.instances);
    Key key;
    Word* fingerprints = arena.take<Word>(frame_.size);
    const Arena::Scope scope(arena);
    const Parts rows{arena.zeroed<Colour>(4 * height()), height()};
    const Parts slots{arena.zeroed<Colour>(4 * width()), width()};
    std::array<Colour, 4> common{};
    const Parts& short_side = tall_ ? slots : rows;
    for (int i = 0; i < items(); ++i) short_side.put(place(i), absorb({}, colours[place(i)]));
    if (tall_) {
      common = sum_rows<4>(slots[0], rows[0]);
    } else {
      for (int k = 0; k < 4; ++k) sum_slots(rows[k], slots[k]);
    }
    worker_.spend(frame_.size);
    for (int h = 0; h < frame_.size; ++h) {
      const Key row = absorb(rows.get(h, common), kinds_ ? kinds_[h] : 0);
      key = key + row;
      fingerprints[h] = row.low;
    }
    key = scramble(key);
    for (int i = 0; i < frame_.instances; ++i) {
      const auto name = [&, at = first(i / kLanes) + i % kLanes](int slot) { return slots.get(at + slot * kLanes); };
      if (splits_) {
        worker_.spend(4);
        instances[i] = scramble(scramble(name(0)) + scramble(name(1)));
      } else {
        instances[i] = content_at(worker_, *game_.menus[frame_.instance[i]], name);
      }
      key = key + instances[i];
    }
    return {scramble(key), instances, fingerprints};
  }

 private:
  // Keys as four arrays.
  struct Parts {
    Colour* data;
    std::size_t length;

    Colour* operator[](int k) const { return data + k * length; }
    Key get(std::size_t i, std::array<Colour, 4> parts = {}) const {
      for (int k = 0; k < 4; ++k) parts[k] += (*this)[k][i];
      return {Word(parts[1]) << 32 | parts[0], Word(parts[3]) << 32 | parts[2]};
    }
    void put(std::size_t i, Key key) const {
      for (int k = 0; k < 4; ++k) (*this)[k][i] = Colour((k < 2 ? key.low : key.high) >> k % 2 * 32);
    }
  };

  std::size_t first(int block) const { return frame_.first[block] * kLanes << splits_; }
  std::size_t width() const { return first(blocks_for(frame_.instances)); }
  std::size_t height() const { return std::size_t(frame_.words) * 64; }

  bool is_empty(const Word* slot) const {
    int w = 0;
    while (w < frame_.words && !slot[std::size_t(w) * kLanes]) ++w;
    return w == frame_.words;
  }

  Colour* take(std::size_t count) const { return worker_.arena.take<Colour>(count); }

  Colour* plain_rows() const {
    Colour* rows = take(height());
    std::fill(rows + frame_.size, rows + height(), 0);
    std::fill_n(rows, frame_.size, 1);
    if (kinds_) loops_.recolour(rows, kinds_, 0, frame_.size);
    return rows;
  }

  // Counts the work of so many passes over a block, and returns its number of slots.
  int pass(int block, int times = 1) const {
    const int slots = int(frame_.first[block + 1] - frame_.first[block]);
    worker_.spend(std::int64_t(slots) * times * (4 * frame_.words + 6));
    return slots;
  }

  void sum_slots(const Colour* rows, Colour* sums) const {
    const Colour total = splits_ ? std::accumulate(rows, rows + frame_.size, Colour(0)) : 0;
    for (int b = 0; b < blocks_for(frame_.instances); ++b) {
      Colour* at = sums + first(b);
      loops_.sum_slots(column(frame_, b * kLanes), pass(b), frame_.words, rows, at);
      for (int lane = 0; lane < kLanes && splits_; ++lane) at[kLanes + lane] = total - at[lane];
    }
  }

  // For so many arrays, end to end. Returns what is to be added to every sum of each.
  template <int Planes>
  std::array<Colour, Planes> sum_rows(const Colour* slots, Colour* sums) const {
    std::array<Colour, Planes> common{};
    Colour excess[Planes * kLanes];
    for (int b = 0; b < blocks_for(frame_.instances); ++b) {
      const Colour* at = slots + first(b);
      const Colour* weights = splits_ ? excess : at;
      for (int k = 0; k < Planes && splits_; ++k, at += width())
        for (int lane = 0; lane < kLanes; ++lane) {
          excess[k * kLanes + lane] = at[lane] - at[kLanes + lane];
          common[k] += at[kLanes + lane];
        }
      const Word* block = column(frame_, b * kLanes);
      if (Planes == 1) loops_.sum_rows(block, pass(b), frame_.words, weights, sums);
      if (Planes == 4)
        loops_.sum_rows_4(block, pass(b, 2), frame_.words, weights, splits_ ? kLanes : width(), sums, height());
    }
    return common;
  }

  // Each slot's colour takes in the one `before`, if any, and those of the other slots of its instance.
  Colour* slots_from(const Colour* rows, const Colour* before) const {
    Colour* slots = take(width());
    sum_slots(rows, slots);
    loops_.recolour(slots, before ? before : used_, 0, int(width()));
    for (int b = 0; b < blocks_for(frame_.instances); ++b) {
      Colour instance[kLanes] = {};
      for (std::size_t t = first(b); t < first(b + 1); t += kLanes)
        for (int lane = 0; lane < kLanes; ++lane) instance[lane] += slots[t + lane] & used_[t + lane];
      for (std::size_t t = first(b); t < first(b + 1); t += kLanes)
        for (int lane = 0; lane < kLanes; ++lane)
          slots[t + lane] = mix_colour(slots[t + lane], instance[lane]) & used_[t + lane];
    }
    return slots;
  }

  // Changes the colours of the rows, and returns them.
  Colour* rows_from(const Colour* slots, Colour* rows) const {
    const Arena::Scope scope(worker_.arena);
    Colour* sums = worker_.arena.zeroed<Colour>(height());
    const Colour common = sum_rows<1>(slots, sums)[0];
    loops_.recolour(rows, sums, common, frame_.size);
    return rows;
  }

  Worker& worker_;
  const Loops& loops_;
  const Game& game_;
  const bool splits_;
  const Frame frame_;
  const Colour* const kinds_;
  std::span<const int> slots_;  // those that are not empty, by instance
  Colour* used_;                // all ones for those
  bool tall_;                   // whether they are the short side
};

}  // namespace dimsolve
