// U11: the order of hypotheses by where they agree with one of them, which says who is whose image in "matched".
//
// A strategy may need this for many thousands of large states. So the table is packed, eight instances to a byte, and
// the hypotheses are sorted by one byte of their keys at a time.
#pragma once

#include <map>
#include <numeric>

#include "board.hpp"
#include "table.hpp"
#include "threads.hpp"

namespace checker {

class Agreement {
 public:
  Agreement(const Table& table, const Threads& threads)
      : planes_(std::max<int>(1, std::bit_width(unsigned(table.cells - 1)))),
        row_bytes_(std::size_t(planes_) * ((table.width + 7) / 8)),
        packed_(row_bytes_ * table.size) {
    for (int h = 0; h < table.size; ++h, threads.poll())
      for (int x = 0; x < table.width; ++x)
        for (int plane = 0, cell = table.cell(h, x); plane < planes_; ++plane)
          packed_[h * row_bytes_ + std::size_t(x / 8) * planes_ + plane] |= std::uint8_t((cell >> plane & 1) << x % 8);
  }

  // The positions of some rows, sorted by where they differ from the `guide` at these instances, and then by position.
  std::vector<int> order(const std::vector<int>& rows, int guide, std::span<const int> instances,
                         const Threads& threads) const {
    std::vector<Keyed> sorted(rows.size()), spare(rows.size());
    for (int i = 0; Keyed& item : sorted) item.position = i++;
    // Each sort is stable, so the instances that matter least come first.
    while (!instances.empty()) {
      const std::span last = instances.last(std::min<std::size_t>(64, instances.size()));
      instances = instances.first(instances.size() - last.size());
      for (Keyed& item : sorted) item.key = 0;
      for (const auto& [byte, key_bits] : key_bits_by_byte(last)) {
        threads.poll();
        const std::array<Word, 256> keys = keys_of_bytes(key_bits);
        for (Keyed& item : sorted) item.key |= keys[differences(rows[item.position], guide, byte)];
      }
      for (int shift = 0; shift < int(last.size()); shift += 8, threads.poll()) {
        sort_by_byte(sorted, shift, spare);
        sorted.swap(spare);
      }
    }
    std::vector<int> positions(rows.size());
    std::ranges::transform(sorted, positions.begin(), &Keyed::position);
    return positions;
  }

 private:
  struct Keyed {
    Word key;
    int position;
  };

  // For each bit of a packed byte, the bits of the key that stand for its instance.
  using KeyBits = std::array<Word, 8>;

  // The first of up to 64 instances has the highest bit of the key.
  static std::map<int, KeyBits> key_bits_by_byte(std::span<const int> instances) {
    std::map<int, KeyBits> found;
    for (std::size_t bit = instances.size(); const int x : instances) found[x / 8][x % 8] |= Word(1) << --bit;
    return found;
  }

  static std::array<Word, 256> keys_of_bytes(const KeyBits& key_bits) {
    std::array<Word, 256> keys;
    keys[0] = 0;
    for (int bit = 0; bit < 8; ++bit)
      for (int lower = 0; lower < 1 << bit; ++lower) keys[lower | 1 << bit] = keys[lower] | key_bits[bit];
    return keys;
  }

  // A bit for each of the eight instances of a byte: whether the two rows have different cells there.
  unsigned differences(int one, int other, std::size_t byte) const {
    const std::uint8_t* mine = &packed_[one * row_bytes_ + byte * planes_];
    const std::uint8_t* theirs = &packed_[other * row_bytes_ + byte * planes_];
    unsigned bits = mine[0] ^ theirs[0];
    for (int plane = 1; plane < planes_; ++plane) bits |= mine[plane] ^ theirs[plane];
    return bits;
  }

  static void sort_by_byte(const std::vector<Keyed>& items, int shift, std::vector<Keyed>& sorted) {
    std::array<int, 256> starts{};
    for (const Keyed& item : items) ++starts[item.key >> shift & 255];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
    for (const Keyed& item : items) sorted[starts[item.key >> shift & 255]++] = item;
  }

  const int planes_;  // the bits of a cell's number
  const std::size_t row_bytes_;
  std::vector<std::uint8_t> packed_;  // [row][byte][plane]
};

}  // namespace checker
