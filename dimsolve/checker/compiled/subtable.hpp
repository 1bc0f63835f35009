// The replies as bitsets over some of the hypotheses.
//
// A state deep in the strategy has few hypotheses, so it is checked on a subtable of its own. That leaves out the
// instances at which some prediction is never a mistake, and those that repeat another.
#pragma once

#include <memory>
#include <numeric>

#include "table.hpp"
#include "threads.hpp"
#include "vectors.hpp"

namespace checker {

inline std::vector<Slice> slices_of(const Word* bits, int words) {
  std::vector<Slice> slices;
  for (int w = 0; w < words; ++w)
    if (bits[w]) slices.push_back({w, 0, bits[w]});
  return slices;
}

// Bit j of word i changes places with bit i of word j, in 64 words. Each step exchanges blocks of one size.
template <int Size = 1>
void flip(Word* square) {
  constexpr Word kLow = ~Word(0) / ((Word(1) << Size) + 1);  // the bits whose position lacks `Size`
  for (Word* top = square; top != square + 64; top += 2 * Size)
    for (int i = 0; i < Size; ++i) {
      const Word differ = (top[i] >> Size ^ top[i + Size]) & kLow;
      top[i] ^= differ << Size;
      top[i + Size] ^= differ;
    }
  if constexpr (Size < 32) flip<2 * Size>(square);
}

class Subtable {
 public:
  static constexpr std::size_t kManyInstances = 64;  // worth comparing for repeats

  int size, words;
  std::vector<int> instances;
  std::vector<Slice> origin;  // its hypotheses, among those of the whole subtable

  // The whole subtable, with every instance. Bit i stands for rows[i].
  Subtable(const Board& board, const Table& table, const std::vector<int>& rows, const Threads& threads)
      : size(int(rows.size())), words(words_for(size)), instances(table.width), board_(board) {
    for (int w = 0; w < words; ++w) origin.push_back({w, 0, ~Word(0) >> std::max(0, 64 * w + 64 - size)});
    std::iota(instances.begin(), instances.end(), 0);
    std::ranges::stable_sort(instances, std::greater(), [&](int x) { return board.menu(x).replies.size(); });
    lay_out(threads);
    std::vector<Word> with_cell(std::size_t(table.cells) * kSide);
    for (int w = 0; w < words; ++w) {
      const std::span some = std::span(rows).subspan(64 * w, std::min(64, size - 64 * w));
      for (int first = 0; first < table.width; first += kSide) {
        threads.poll();
        const std::span block = std::span(instances).subspan(first, std::min(kSide, table.width - first));
        table.visit(some, block, [&](int bit, int side, int cell) {
          with_cell[std::size_t(cell) * kSide + side] |= Word(1) << bit;
        });
        for (int side = 0; side < int(block.size()); ++side) fill_word(first + side, w, &with_cell[side]);
        if (table.cells <= 64) {
          std::ranges::fill(with_cell, 0);
        } else {
          table.visit(some, block, [&](int, int side, int cell) { with_cell[std::size_t(cell) * kSide + side] = 0; });
        }
      }
    }
  }

  // The part of a subtable that `chosen` selects, which is `where` on the whole subtable.
  Subtable(const Subtable& from, const std::vector<Slice>& chosen, std::vector<Slice> where, Vectors vectors,
           const Threads& threads)
      : size(0), origin(std::move(where)), board_(from.board_) {
    for (const Slice& slice : chosen) size += std::popcount(slice.bits);
    words = words_for(size);
    const std::size_t reply = std::size_t(board_.parts()) * words;
    std::vector<std::pair<int, std::size_t>> kept;  // an index of `from`, and the start of its column
    std::vector<Count> weights(from.blocks() ? from.block(0).replies * kSide : 0);
    std::size_t total = 0;
    for (int b = 0; b < from.blocks(); ++b, threads.poll())
      for (unsigned useful = vectors.weigh(from.block(b), chosen, false, 1, weights.data()); useful;
           useful &= useful - 1) {
        const int i = b * kSide + std::countr_zero(useful);
        kept.emplace_back(i, total);
        total += from.replies(i).size() * reply;
      }
    const auto columns = std::make_unique_for_overwrite<Word[]>(total);
    for (const auto& [i, start] : kept) {
      threads.poll();
      vectors.squeeze({chosen, std::size_t(from.words), std::size_t(words), kSide, 1}, from.mask(i, 0), &columns[start],
                      from.replies(i).size() * board_.parts());
    }
    if (kept.size() > kManyInstances) {
      const auto compare = [&](const auto& a, const auto& b) {
        threads.poll();
        const auto menu = [&](int i) { return std::pair(~from.replies(i).size(), board_.menu_of(from.instances[i])); };
        if (const auto order = menu(a.first) <=> menu(b.first); order != 0) return order;
        const Word *one = &columns[a.second], *other = &columns[b.second];
        const std::size_t length = from.replies(a.first).size() * reply;
        return std::lexicographical_compare_three_way(one, one + length, other, other + length);
      };
      std::sort(kept.begin(), kept.end(), [&](auto& a, auto& b) { return compare(a, b) < 0; });
      kept.erase(std::unique(kept.begin(), kept.end(), [&](auto& a, auto& b) { return compare(a, b) == 0; }),
                 kept.end());
    }
    for (const auto& [i, _] : kept) instances.push_back(from.instances[i]);
    lay_out(threads);
    for (int i = 0; i < int(kept.size()); ++i) {
      threads.poll();
      Word* to = const_cast<Word*>(mask(i, 0));
      for (const Word word : std::span(&columns[kept[i].second], replies(i).size() * reply)) {
        *to = word;
        to += kSide;
      }
    }
  }

  // The same instances, on the hypotheses at these places of a subtable, whose `rows` are given.
  Subtable(const Subtable& from, const std::vector<Word>& rows, const std::vector<int>& places, const Threads& threads)
      : size(int(places.size())), words(words_for(size)), instances(from.instances), board_(from.board_) {
    lay_out(threads);
    for (std::size_t begin = 0; begin < bitsets(); begin += 64)
      for (std::size_t w = 0; w < std::size_t(words); ++w, threads.poll()) {
        Word square[64] = {};
        for (std::size_t h = 64 * w; h < std::min(64 * w + 64, places.size()); ++h)
          square[h % 64] = rows[begin * from.words + places[h]];
        flip(square);
        for (std::size_t k = begin; k < std::min(begin + 64, bitsets()); ++k) masks_[at(k, w)] = square[k - begin];
      }
  }

  // The table turned over, so that a hypothesis can be moved whole: for each 64 bitsets, a word for each hypothesis.
  std::vector<Word> rows(const Threads& threads) const {
    std::vector<Word> found(words_for(Count(bitsets())) * std::size_t(64) * words);
    for (std::size_t begin = 0; begin < bitsets(); begin += 64)
      for (std::size_t w = 0; w < std::size_t(words); ++w, threads.poll()) {
        Word* square = &found[begin * words + 64 * w];
        for (std::size_t k = begin; k < std::min(begin + 64, bitsets()); ++k) square[k - begin] = masks_[at(k, w)];
        flip(square);
      }
    return found;
  }

  int predictions(int i) const { return board_.menu(instances[i]).predictions; }
  const std::vector<Reply>& replies(int i) const { return board_.menu(instances[i]).replies; }

  // Word w of part k of the reply is at [k * part() + w * kSide].
  std::size_t part() const { return std::size_t(words) * kSide; }
  const Word* mask(int i, std::size_t r) const {
    return masks_.data() + (first_[i / kSide] + r) * board_.parts() * part() + i % kSide;
  }

  int blocks() const { return int(first_.size()) - 1; }
  Block block(int b) const {
    return {mask(b * kSide, 0),
            wrong_.data() + first_[b] * kSide,
            all_.data() + b * kSide,
            first_[b + 1] - first_[b],
            part(),
            board_.parts() * part()};
  }

 private:
  std::size_t bitsets() const { return first_.back() * board_.parts() * kSide; }
  std::size_t at(std::size_t bitset, std::size_t w) const {
    return bitset / kSide * part() + w * kSide + bitset % kSide;
  }

  // Writes word w of each reply at an instance, from the hypotheses that have each cell. Those are kSide words apart.
  void fill_word(int i, int w, const Word* with_cell) {
    for (int r = 0; const Reply& reply : replies(i)) {
      Word* word = const_cast<Word*>(mask(i, r++)) + w * kSide;
      for (int k = 0; const auto& [cost, cells] : reply.fates) {
        Word holders = 0;
        for (const int cell : cells) holders |= with_cell[std::size_t(cell) * kSide];
        word[part() * board_.part_of(k++)] = holders;
        if (cost.charges()) word[0] |= holders;
      }
    }
  }

  // The instances are in falling order of their numbers of replies.
  void lay_out(const Threads& threads) {
    const int count = int(instances.size());
    first_ = {0};
    for (int i = 0; i < count; i += kSide) first_.push_back(first_.back() + replies(i).size());
    const std::size_t total = first_.back() * board_.parts() * part() + kSide;
    for (masks_.reserve(total); masks_.size() < total; threads.poll())
      masks_.resize(std::min(total, masks_.size() + (1 << 22)));
    wrong_.resize(first_.back() * kSide);
    all_.assign(blocks() * kSide, 1);  // nothing answers this, so a side without predictions is never open
    for (int i = 0; i < count; ++i) {
      if (!predictions(i)) continue;
      all_[i] = ~Word(0) >> std::max(0, 64 - predictions(i));
      for (std::size_t r = first_[i / kSide]; const auto& [wrong, _] : replies(i))
        wrong_[r++ * kSide + i % kSide] = wrong[0];
    }
  }

  const Board& board_;
  std::vector<std::size_t> first_;  // the first reply of each block
  AlignedVector<Word> masks_;
  std::vector<Word> wrong_, all_;
};

}  // namespace checker
