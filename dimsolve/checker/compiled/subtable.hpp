// The replies as bitsets over some of the hypotheses.
//
// A state deep in the strategy has few hypotheses, so it is checked on a sheet of its own. That leaves out the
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

// Bit j of word i changes places with bit i of word j, in 64 words.
inline void flip(Word* square) {
  for (int size = 1; size < 64; size *= 2) {
    const Word low = ~Word(0) / ((Word(1) << size) + 1);  // the bits whose position lacks `size`
    for (Word* top = square; top != square + 64; top += 2 * size)
      for (int i = 0; i < size; ++i) {
        const Word differ = (top[i] >> size ^ top[i + size]) & low;
        top[i] ^= differ << size, top[i + size] ^= differ;
      }
  }
}

class Sheet {
 public:
  static constexpr std::size_t kManyInstances = 64;  // worth comparing for repeats

  int size, words;
  std::vector<int> instances;
  std::vector<Slice> origin;  // its hypotheses, among those of the whole sheet

  // The whole sheet, with every instance. Bit i stands for rows[i].
  Sheet(const Game& game, const Table& table, const std::vector<int>& rows, const Crew& crew)
      : size(int(rows.size())), words(words_for(size)), instances(table.width), game_(game) {
    for (int w = 0; w < words; ++w) origin.push_back({w, 0, ~Word(0) >> std::max(0, 64 * w + 64 - size)});
    std::iota(instances.begin(), instances.end(), 0);
    std::ranges::stable_sort(instances, std::greater(), [&](int x) { return std::get<1>(game.menu(x)).size(); });
    lay_out(crew);
    std::vector<Word> with_cell(table.cells);
    for (int w = 0; w < words; ++w) {
      const std::span some = std::span(rows).subspan(64 * w, std::min(64, size - 64 * w));
      for (int i = 0; i < table.width; ++i) {
        crew.poll();
        for (int bit = 0; const int h : some) with_cell[table.cell(h, instances[i])] |= Word(1) << bit++;
        for (int r = 0; const auto& [_, fates] : replies(i)) {
          Word* word = const_cast<Word*>(mask(i, r++)) + w * kSide;
          for (const auto [cell, loss, lies] : fates) {
            if (loss) word[0] |= with_cell[cell];
            if (game.hidden) word[part()] |= with_cell[cell];
            if (lies) word[part() * liars(lies)] |= with_cell[cell];
          }
        }
        for (const int h : some) with_cell[table.cell(h, instances[i])] = 0;
      }
    }
  }

  // The part of a sheet that `chosen` selects, which is `where` on the whole sheet.
  Sheet(const Sheet& from, const std::vector<Slice>& chosen, std::vector<Slice> where, Vectors vectors,
        const Crew& crew)
      : size(0), origin(std::move(where)), game_(from.game_) {
    for (const Slice& slice : chosen) size += std::popcount(slice.bits);
    words = words_for(size);
    const std::size_t reply = std::size_t(game_.parts()) * words;
    std::vector<std::pair<int, std::size_t>> kept;  // an index of `from`, and the start of its column
    std::vector<Count> weights(from.blocks() ? from.block(0).replies * kSide : 0);
    std::size_t total = 0;
    for (int b = 0; b < from.blocks(); ++b, crew.poll())
      for (unsigned useful = vectors.weigh(from.block(b), chosen, false, 1, weights.data()); useful;
           useful &= useful - 1) {
        const int i = b * kSide + std::countr_zero(useful);
        kept.emplace_back(i, total), total += from.replies(i).size() * reply;
      }
    const auto columns = std::make_unique_for_overwrite<Word[]>(total);
    for (const auto& [i, start] : kept) {
      crew.poll();
      vectors.squeeze({chosen, std::size_t(from.words), std::size_t(words), kSide, 1}, from.mask(i, 0), &columns[start],
                      from.replies(i).size() * game_.parts());
    }
    if (kept.size() > kManyInstances) {
      const auto compare = [&](const auto& a, const auto& b) {
        crew.poll();
        const auto menu = [&](int i) { return std::pair(~from.replies(i).size(), game_.menu_of[from.instances[i]]); };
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
    lay_out(crew);
    for (int i = 0; i < int(kept.size()); ++i) {
      crew.poll();
      Word* to = const_cast<Word*>(mask(i, 0));
      for (const Word word : std::span(&columns[kept[i].second], replies(i).size() * reply)) *to = word, to += kSide;
    }
  }

  // The same instances, on the hypotheses at these places of a sheet. They are moved as rows of 64 bitsets at a time.
  Sheet(const Sheet& from, const std::vector<int>& places, const Crew& crew)
      : size(int(places.size())), words(words_for(size)), instances(from.instances), game_(from.game_) {
    lay_out(crew);
    const std::size_t bitsets = first_.back() * game_.parts() * kSide;
    std::vector<Word> rows(64 * std::size_t(from.words));
    for (std::size_t begin = 0; begin < bitsets; begin += 64) {
      const std::size_t count = std::min<std::size_t>(64, bitsets - begin);
      const auto at = [&](const Sheet& sheet, std::size_t k, std::size_t w) {
        return (begin + k) / kSide * sheet.part() + w * kSide + k % kSide;
      };
      for (std::size_t w = 0; w < std::size_t(from.words); ++w, crew.poll()) {
        for (std::size_t k = 0; k < count; ++k) rows[64 * w + k] = from.masks_[at(from, k, w)];
        flip(&rows[64 * w]);
      }
      for (std::size_t w = 0; w < std::size_t(words); ++w, crew.poll()) {
        Word square[64] = {};
        for (std::size_t h = 64 * w; h < std::min(64 * w + 64, places.size()); ++h) square[h % 64] = rows[places[h]];
        flip(square);
        for (std::size_t k = 0; k < count; ++k) masks_[at(*this, k, w)] = square[k];
      }
    }
  }

  int predictions(int i) const { return std::get<0>(game_.menu(instances[i])); }
  const std::vector<Reply>& replies(int i) const { return std::get<1>(game_.menu(instances[i])); }

  // Word w of part k of the reply is at [k * part() + w * kSide].
  std::size_t part() const { return std::size_t(words) * kSide; }
  const Word* mask(int i, std::size_t r) const {
    return masks_.data() + (first_[i / kSide] + r) * game_.parts() * part() + i % kSide;
  }

  int blocks() const { return int(first_.size()) - 1; }
  Block block(int b) const {
    return {mask(b * kSide, 0),
            wrong_.data() + first_[b] * kSide,
            all_.data() + b * kSide,
            first_[b + 1] - first_[b],
            part(),
            game_.parts() * part()};
  }

 private:
  int liars(int lies) const { return 1 + game_.hidden + int(std::ranges::find(game_.lies, lies) - game_.lies.begin()); }

  // The instances are in falling order of their numbers of replies.
  void lay_out(const Crew& crew) {
    const int count = int(instances.size());
    first_ = {0};
    for (int i = 0; i < count; i += kSide) first_.push_back(first_.back() + replies(i).size());
    const std::size_t total = first_.back() * game_.parts() * part() + kSide;
    for (masks_.reserve(total); masks_.size() < total; crew.poll())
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

  const Game& game_;
  std::vector<std::size_t> first_;  // the first reply of each block
  std::vector<Word> masks_, wrong_, all_;
};

}  // namespace checker
