// Finds that two sets of hypotheses, each in its order, are one table under other names of instances and labels.
//
// Then one subtree serves both. A tree names labels, so this works on the class's own cells, where the search's key of
// content works on replies. It reads every cell of the rows, so the grower asks only where that often succeeds.
#pragma once

#include <map>
#include <numeric>
#include <optional>
#include <set>

#include "grow.hpp"

namespace dimsolve {

// Reorders `to` so that what it shares with `from` stands in the same places; or nothing, unless that moves far fewer.
// Each place keeps its group. Where hypotheses are all alike, this turns a long cycle into one exchange.
inline std::optional<std::vector<int>> least_moved(std::span<const int> from, std::span<const int> to,
                                                   std::span<const Colour> groups) {
  constexpr std::size_t kFewMoves = 8;
  std::size_t moves = 0;
  for (std::size_t i = 0; i < to.size(); ++i) moves += from[i] != to[i];
  if (moves <= kFewMoves) return {};
  std::set<std::pair<Colour, int>> unplaced;
  for (std::size_t i = 0; i < to.size(); ++i) unplaced.emplace(groups[i], to[i]);
  std::vector<std::size_t> vacant;
  for (std::size_t i = 0; i < to.size(); ++i)
    if (!unplaced.erase({groups[i], from[i]})) vacant.push_back(i);
  if (4 * vacant.size() > moves) return {};
  std::vector<int> order(from.begin(), from.end());
  for (const std::size_t i : vacant) order[i] = unplaced.extract(unplaced.lower_bound({groups[i], 0})).value().second;
  return order;
}

class Renamer {
 public:
  Renamer(const Codes& codes, const Naming& naming) : codes_(codes), naming_(naming) {}

  // The same for two sets of rows whose columns are the same, but for order, repeats and the names of labels.
  Key content(Worker& worker, std::span<const int> rows) {
    columns_.clear();
    for (int x = 0; x < codes_.instances; ++x) columns_.push_back(key_of(x, holders(worker, rows, x)));
    std::vector<Key> distinct = columns_;
    std::ranges::sort(distinct);
    distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
    return std::accumulate(distinct.begin(), distinct.end(), Key{});
  }

  // Renames these instances and their labels, from the rows `from` to those whose content was taken last.
  bool rename(Worker& worker, std::span<const int> from, std::span<const int> to, std::span<const int> instances,
              Renaming& renaming) {
    for (const int x : instances) {
      const Holders old = holders(worker, from, x);
      const Key key = key_of(x, old);
      const int image = columns_[x] == key ? x : int(std::ranges::find(columns_, key) - columns_.begin());
      worker.spend(image);
      if (image == codes_.instances) return false;
      if (image != x) renaming.instances[x] = image;
      std::map<int, int> moved, back;
      const Holders now = holders(worker, to, image);
      for (std::size_t i = 0; i < now.size(); ++i) {
        const int before = old[i].second;
        const int after = now[i].second;
        if (before != after) {
          moved[before] = after;
          back[after] = before;
        }
      }
      // A label that is only an image goes to one that has none, which makes a permutation.
      auto vacant = moved.begin();
      std::map<int, int> closing;
      for (const auto& [label, _] : back) {
        if (moved.contains(label)) continue;
        while (back.contains(vacant->first)) ++vacant;
        closing[label] = vacant->first;
        ++vacant;
      }
      moved.merge(closing);
      if (moved.empty()) continue;
      if (!keeps_family(worker, moved)) return false;
      renaming.labels[x] = std::move(moved);
    }
    return true;
  }

 private:
  using Holders = std::vector<std::pair<Key, int>>;

  // Each label in use, with a key of the places of the rows that allow it; in the order of those keys.
  Holders holders(Worker& worker, std::span<const int> rows, int x) {
    Holders found;
    codes_.visit([&](auto* matrix) {
      for (Word place = 0; const int h : rows) {
        ++place;
        const Key key = absorb({}, place);
        const Labels& cell = naming_.cells[matrix[std::size_t(h) * codes_.instances + x]];
        worker.spend(cell.size() + 4);
        for (const int label : cell) {
          if (std::size_t(label) >= slot_.size()) slot_.resize(label + 1);
          if (!slot_[label]) {
            found.emplace_back(absorb({}, naming_.rigid ? ~Word(label) : 0), label);
            slot_[label] = found.size();
          }
          Key& holding = found[slot_[label] - 1].first;
          holding = holding + key;
        }
      }
    });
    for (const auto& [_, label] : found) slot_[label] = 0;
    std::ranges::sort(found);
    return found;
  }

  Key key_of(int x, const Holders& holders) const {
    Key key = absorb({}, naming_.rules.empty() ? 0 : naming_.rules[x]);
    for (const auto& [holding, _] : holders) key = scramble(key + holding);
    return key;
  }

  bool keeps_family(Worker& worker, const std::map<int, int>& moved) const {
    return std::ranges::all_of(naming_.family, [&](Labels set) {
      worker.spend(8 * set.size());
      for (int& label : set)
        if (const auto found = moved.find(label); found != moved.end()) label = found->second;
      std::ranges::sort(set);
      return std::ranges::binary_search(naming_.family, set);
    });
  }

  const Codes& codes_;
  const Naming& naming_;
  std::vector<Key> columns_;
  std::vector<std::size_t> slot_;  // for each label, one more than its place among the holders
};

}  // namespace dimsolve
