// The lower bound: rules T1, T2, T3 and T5. It gives what T4 needs of the root.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <tuple>

#include "table.hpp"
#include "threads.hpp"

namespace checker {

using Labels = std::vector<int>;  // sorted

inline bool holds(const Labels& labels, int y) { return std::binary_search(labels.begin(), labels.end(), y); }

struct Model {
  std::string name;  // empty for stated rules
  std::vector<Labels> cells, family;
  int list_size;
  int labels;  // those of the class are the numbers below this
  bool lying;
  // For stated rules, [cell][prediction][feedback] is the loss and the lies.
  std::vector<std::vector<std::map<int, std::array<int, 2>>>> stated;
};

// An edge without its child: its predictions, unless it takes all that are not listed, and what it shows.
using Head = std::tuple<std::optional<Labels>, Labels>;
using Map = std::map<int, int>;
using Renaming = std::tuple<Map, Map, std::map<int, Map>>;  // of hypotheses, of instances, and of labels at each

struct Tree {
  std::span<const int> subjects, starts, heads, children;
  std::vector<Head> head;
  std::map<int, Renaming> renamings;  // by node
};

struct Witness {
  int row;
  long mistakes, lies;  // the fewest, and the most, on a path to it
};

class TreeCheck {
 public:
  std::vector<int> depths;

  // No more than `room` witnesses and instances may be held at once.
  TreeCheck(const Table& table, const Model& model, const Tree& tree, std::size_t room, Crew& crew)
      : table_(table), model_(model), tree_(tree), room_(room), crew_(crew), fates_(model.cells.size()) {
    std::vector<Labels> family = model.family;
    std::sort(family.begin(), family.end());
    for (const auto& [_, shown] : tree.head)
      in_family_.push_back(std::binary_search(family.begin(), family.end(), shown));
  }

  // The root's witnesses; or nothing, if there is no room.
  std::optional<std::vector<Witness>> run() {
    const int count = int(tree_.subjects.size());
    std::vector<int> uses(count);
    for (int n = 0; n < count; ++n)
      for (const int child : children(n)) ++uses[child];
    below_.resize(count), depths.resize(count);
    std::size_t held = 0;
    for (int n = 0; n < count; crew_.done.store(++n, std::memory_order_relaxed)) {
      crew_.poll();
      if (const auto found = tree_.renamings.find(n); found != tree_.renamings.end()) {
        rename(n, found->second);
      } else if (children(n).empty()) {
        below_[n].witnesses = {{tree_.subjects[n], 0, 0}};
      } else {
        branch(n);
      }
      if ((held += below_[n].size()) > room_) return {};
      for (const int child : children(n))
        if (!--uses[child]) held -= std::exchange(below_[child], {}).size();
    }
    return std::move(below_.back().witnesses);
  }

 private:
  struct Below {
    std::vector<Witness> witnesses;  // by row
    std::vector<int> instances;      // only if the tree has renamings
    std::size_t size() const { return witnesses.size() + instances.size(); }
  };

  struct Fate {
    long edge = -1;  // for which it was worked out
    int loss = 0, lies = 0;
  };

  // The predictions that an edge answers: those in `labels`, or with `others` all the rest.
  struct Answered {
    const Labels* labels;
    bool others;
    bool operator()(int p) const { return holds(*labels, p) != others; }
  };

  bool is(std::string_view name) const { return model_.name == name; }

  std::span<const int> children(int n) const {
    if (tree_.renamings.contains(n)) return tree_.subjects.subspan(n, 1);
    return tree_.children.subspan(tree_.starts[n], tree_.starts[n + 1] - tree_.starts[n]);
  }

  void branch(int n) {
    const int x = tree_.subjects[n], first = tree_.starts[n], edges = tree_.starts[n + 1] - first;
    const auto head = [&](int i) -> const Head& { return tree_.head[tree_.heads[first + i]]; };
    int explicit_edges = 0;
    listed_.clear();
    for (int i = 0; i < edges; ++i)
      if (const auto& predictions = std::get<0>(head(i))) {
        ++explicit_edges, listed_.insert(listed_.end(), predictions->begin(), predictions->end());
        if (listed_.size() > 1 << 20) crew_.poll(), make_set(listed_);
      }
    make_set(listed_);
    // Where sets say what they answer, the first edge is left with the labels that every set holds.
    const bool by_sets = !explicit_edges && (is("LDset") || is("SLdim"));
    if (by_sets)
      for (const int y : std::get<1>(head(0)))
        for (int i = 1; i < edges; ++i)
          if (crew_.poll(); !holds(std::get<1>(head(i)), y)) {
            listed_.push_back(y);
            break;
          }
    if (model_.list_size) {
      Labels shown;
      for (int i = 0; i < edges; ++i) shown.push_back(std::get<1>(head(i))[0]);
      if (make_set(shown); int(shown.size()) <= model_.list_size)
        throw Refusal{n, -1, "one list holds every label that is shown"};
    }
    if (explicit_edges == edges && !std::ranges::includes(listed_, in_use(x)))
      throw Refusal{n, -1, "no edge answers some prediction"};

    Below& here = below_[n];
    if (!tree_.renamings.empty()) here.instances = {x};
    const Labels none;
    for (int i = 0; i < edges; ++i) {
      crew_.poll();
      const int child = tree_.children[first + i];
      const auto& predictions = std::get<0>(head(i));
      const bool unneeded = model_.list_size || (by_sets && i);  // these are wrong by what they show
      const Answered answered{unneeded ? &none : predictions ? &*predictions : &listed_, !unneeded && !predictions};
      incoming_ = below_[child].witnesses;
      for (Witness& witness : incoming_) {
        const int cell = table_.cell(witness.row, x);
        if (fates_[cell].edge != first + i) {
          crew_.poll(), fates_[cell] = {first + i, 1, 0};
          if (const char* fault = judge(cell, answered, tree_.heads[first + i], fates_[cell]))
            throw Refusal{n, i, fault + std::to_string(witness.row)};
        }
        witness.mistakes += fates_[cell].loss, witness.lies += fates_[cell].lies;
      }
      take_incoming(here);
      depths[n] = std::max(depths[n], depths[child] + 1);
      if (!here.instances.empty()) {
        here.instances.insert(here.instances.end(), below_[child].instances.begin(), below_[child].instances.end());
        make_set(here.instances);
      }
    }
  }

  // T2 and T3: the least loss and the most lies of a witness with this cell, or else its fault.
  const char* judge(int number, Answered answered, int head, Fate& fate) const {
    constexpr const char* kUnable = "the reply cannot be given by the witness in row ";
    constexpr const char* kRight = "a prediction is right for the witness in row ";
    const Labels &cell = model_.cells[number], &shown = std::get<1>(tree_.head[head]);
    if (is("")) {
      bool any = false;
      for (int p = 0; const auto& outcomes : model_.stated[number]) {
        if (!answered(p++)) continue;
        const auto found = outcomes.find(shown[0]);
        if (found == outcomes.end()) return kUnable;
        any = true, fate.loss = std::min(fate.loss, found->second[0]),
        fate.lies = std::max(fate.lies, found->second[1]);
      }
      return any ? nullptr : kUnable;
    }
    if (cell.empty()) return kUnable;
    if (is("BLdim")) return (fate.lies = std::ranges::any_of(cell, answered)) && !model_.lying ? kRight : nullptr;
    if (is("LDknown") || is("LDunknown")) {
      fate.loss = std::ranges::none_of(cell, answered);
      return !holds(cell, shown[0]) ? kUnable : !fate.loss && is("LDknown") ? kRight : nullptr;
    }
    if (is("SLdim") ? !in_family_[head] || !holds(shown, cell[0]) : cell != shown) {
      if (!model_.lying || shown[0] >= model_.labels) return kUnable;
      fate.lies = 1;
    }
    return std::ranges::any_of(shown, answered) ? kRight : nullptr;
  }

  // T1: the predictions that need an edge.
  const Labels& in_use(int x) {
    const auto [known, fresh] = in_use_.try_emplace(x);
    Labels& labels = known->second;
    if (!fresh) return labels;
    if (is("") || model_.lying) {
      for (int y = 0; y < (is("") ? int(model_.stated[0].size()) : model_.labels); ++y) labels.push_back(y);
      return labels;
    }
    Labels cells;
    for (int h = 0; h < table_.size; ++h) crew_.poll(), cells.push_back(table_.cell(h, x));
    make_set(cells);
    for (const int cell : cells) labels.insert(labels.end(), model_.cells[cell].begin(), model_.cells[cell].end());
    make_set(labels);
    if (is("SLdim")) {
      const Labels held = std::exchange(labels, {});
      for (const Labels& set : model_.family)
        if (std::ranges::any_of(set, [&](int y) { return holds(held, y); }))
          labels.insert(labels.end(), set.begin(), set.end());
      make_set(labels);
    }
    return labels;
  }

  // T5
  void rename(int n, const Renaming& renaming) {
    const auto& [rows, instances, labels] = renaming;
    const auto image = [](const Map& map, int old) {
      const auto found = map.find(old);
      return found == map.end() ? old : found->second;
    };
    const Below& original = below_[tree_.subjects[n]];
    incoming_ = original.witnesses;
    for (Witness& witness : incoming_) witness.row = image(rows, witness.row);
    Labels cell;
    for (const int x : original.instances) {
      const auto moved = labels.find(x);
      below_[n].instances.push_back(image(instances, x));
      for (std::size_t i = 0; i < incoming_.size(); ++i) {
        crew_.poll();
        cell = model_.cells[table_.cell(original.witnesses[i].row, x)];
        if (moved != labels.end())
          for (int& y : cell) y = image(moved->second, y);
        if (make_set(cell); cell != model_.cells[table_.cell(incoming_[i].row, below_[n].instances.back())])
          throw Refusal{n, -1, "the renaming changes the cell of row " + std::to_string(original.witnesses[i].row)};
      }
    }
    make_set(below_[n].instances);
    std::ranges::sort(incoming_, {}, &Witness::row);
    take_incoming(below_[n]);
    depths[n] = depths[tree_.subjects[n]];
  }

  void take_incoming(Below& here) {
    merged_.clear();
    std::ranges::merge(here.witnesses, incoming_, std::back_inserter(merged_), {}, &Witness::row, &Witness::row);
    std::size_t count = 0;
    for (const Witness next : merged_) {
      if (!count || merged_[count - 1].row != next.row) merged_[count++] = next;
      Witness& kept = merged_[count - 1];
      kept.mistakes = std::min(kept.mistakes, next.mistakes), kept.lies = std::max(kept.lies, next.lies);
    }
    here.witnesses.assign(merged_.begin(), merged_.begin() + count);
  }

  static void make_set(std::vector<int>& items) {
    std::sort(items.begin(), items.end());
    items.erase(std::unique(items.begin(), items.end()), items.end());
  }

  const Table& table_;
  const Model& model_;
  const Tree& tree_;
  const std::size_t room_;
  Crew& crew_;
  std::vector<bool> in_family_;  // for each head
  std::vector<Fate> fates_;      // for each cell
  std::vector<Below> below_;
  std::map<int, Labels> in_use_;
  Labels listed_;
  std::vector<Witness> incoming_, merged_;
};

}  // namespace checker
