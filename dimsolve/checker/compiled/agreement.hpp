// U11: the order of hypotheses by where they agree with one of them, which says who is whose image in "matched".
//
// A strategy may need this for many thousands of large states. So the table is packed, 64 instances to a word, and the
// hypotheses are sorted by the digits of their keys, without comparing them.
#pragma once

#include <map>
#include <numeric>

#include "board.hpp"
#include "table.hpp"
#include "threads.hpp"

namespace checker {

// One side of an entry of "matched": a row of the table, and the instances at which the others are compared with it.
struct Guide {
  int row;
  std::vector<int> instances;
  bool operator==(const Guide&) const = default;
};

class Agreement {
 public:
  // It packs these rows of the table, in this order, which keeps a state's hypotheses close together.
  Agreement(const Table& table, const std::vector<int>& rows, const Threads& threads)
      : table_(table),
        planes_(std::max<int>(1, std::bit_width(unsigned(table.cells - 1)))),
        size_(rows.size()),
        packed_(size_ * planes_ * words_for(table.width)) {
    for (int word = 0; word < words_for(table.width); ++word)
      for (std::size_t place = 0; place < size_; ++place, threads.poll())
        pack(rows[place], word, &packed_[(word * size_ + place) * planes_]);
  }

  // The positions of some `places` among the packed rows, sorted by where they differ from the guide, then by position.
  std::vector<int> order(const std::vector<int>& places, const Guide& guide, const Threads& threads) const {
    // An item has a position in its low bits, and above them a bit for each instance.
    const int low = std::max<int>(1, std::bit_width(places.size()));
    const Word position = (Word(1) << low) - 1;
    std::vector<Word> items(places.size()), spare(places.size());
    std::iota(items.begin(), items.end(), 0);
    // Each sort is stable, so the instances that matter least come first.
    for (std::span<const int> left = guide.instances; !left.empty();) {
      const std::span last = left.last(std::min<std::size_t>(64 - low, left.size()));
      left = left.first(left.size() - last.size());
      for (const auto& [word, key_bits] : key_bits_by_word(last, low)) {
        threads.poll();
        add_keys(items, position, places, guide.row, word, key_bits);
      }
      sort_by_bits(items, low, int(last.size()), spare, threads);
      for (Word& item : items) item &= position;
    }
    return {items.begin(), items.end()};
  }

 private:
  static constexpr int kMostDigitBits = 11;

  // For each bit of a packed word, the bits of an item that stand for its instance.
  using KeyBits = std::array<Word, 64>;

  // Adds each binary digit of a row's cells, at the instances of one word, to a word of its own.
  void pack(int row, int word, Word* planes) const {
    for (int x = 64 * word; x < std::min(64 * word + 64, table_.width); ++x)
      for (int plane = 0, cell = table_.cell(row, x); plane < planes_; ++plane)
        planes[plane] |= Word(cell >> plane & 1) << x % 64;
  }

  // The last of the instances has the bit `low`, and the first the highest.
  static std::map<int, KeyBits> key_bits_by_word(std::span<const int> instances, int low) {
    std::map<int, KeyBits> found;
    for (std::size_t bit = low + instances.size(); const int x : instances) found[x / 64][x % 64] |= Word(1) << --bit;
    return found;
  }

  // Sets the bit of each instance of one word at which an item's cell differs from the guide's.
  void add_keys(std::vector<Word>& items, Word position, const std::vector<int>& places, int guide, int word,
                const KeyBits& key_bits) const {
    Word of_byte[8][256];
    for (int byte = 0; byte < 8; ++byte) {
      of_byte[byte][0] = 0;
      for (int bit = 0; bit < 8; ++bit)
        for (int lower = 0; lower < 1 << bit; ++lower)
          of_byte[byte][lower | 1 << bit] = of_byte[byte][lower] | key_bits[8 * byte + bit];
    }
    const std::size_t planes = planes_;
    const Word* words = &packed_[word * size_ * planes];
    std::vector<Word> theirs(planes);
    pack(guide, word, theirs.data());
    const Word first_plane = theirs[0];
    for (Word& item : items) {
      const Word* mine = words + places[item & position] * planes;
      Word differences = mine[0] ^ first_plane;
      for (std::size_t plane = 1; plane < planes; ++plane) differences |= mine[plane] ^ theirs[plane];
      Word key = 0;
      for (int byte = 0; byte < 8; ++byte) key |= of_byte[byte][differences >> 8 * byte & 255];
      item |= key;
    }
  }

  // A stable sort by so many bits from `low` up. Each pass counts the digits for the next.
  static void sort_by_bits(std::vector<Word>& items, int low, int count, std::vector<Word>& spare,
                           const Threads& threads) {
    const int widest = std::clamp(low - 2, 4, kMostDigitBits);
    const int passes = (count + widest - 1) / widest;
    const int bits = (count + passes - 1) / passes;
    const Word digit = (Word(1) << bits) - 1;
    std::array<int, 1 << kMostDigitBits> starts, counts;
    std::fill_n(counts.begin(), digit + 1, 0);
    for (const Word item : items) ++counts[item >> low & digit];
    for (int shift = low; shift < low + count; shift += bits, threads.poll()) {
      std::exclusive_scan(counts.begin(), counts.begin() + digit + 1, starts.begin(), 0);
      std::fill_n(counts.begin(), digit + 1, 0);
      for (const Word item : items) {
        const Word rest = item >> shift;
        spare[starts[rest & digit]++] = item;
        ++counts[rest >> bits & digit];
      }
      items.swap(spare);
    }
  }

  const Table& table_;
  const int planes_;  // the bits of a cell's number
  const std::size_t size_;
  std::vector<Word> packed_;  // [word][place][plane]
};

}  // namespace checker
