// The lower bound, on a round table: rules T2, T3 and T6, T5 for the cells, and T1 for lists. It gives what T4 needs of
// the root. The rest of T1 and T5 takes few steps, and fast_checker.py leaves it to the one-file checker.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <unordered_map>

#include "board.hpp"
#include "table.hpp"
#include "threads.hpp"

namespace checker {

using Labels = std::vector<int>;  // sorted

inline bool holds(const Labels& labels, int y) { return std::binary_search(labels.begin(), labels.end(), y); }

// Each of these cells can give some feedback, at this cost, to these predictions or else to all but these.
struct Outcome {
  std::vector<Count> cells;  // as `RoundTable::cell_at` numbers them
  Cost cost;
  Labels predictions;
  bool all_but;

  bool answers(int p) const { return holds(predictions, p) != all_but; }
};

struct Feedback {
  Labels shown;
  std::vector<Outcome> outcomes;
};

struct RoundTable {
  std::vector<Labels> cells;
  std::vector<Feedback> feedbacks;
  std::vector<int> rules_of;        // for each instance, the number of the rules that hold there
  std::vector<Labels> predictions;  // under each of those; none if any label may be predicted
  bool shows_right_predictions;
  int list_size, budget;

  // A cell has another number under other rules.
  Count cell_at(int x, int cell) const { return Count(rules_of[x]) * Count(cells.size()) + cell; }
};

constexpr int kUnused = -1;  // the prediction of a label that no cell and no set holds

// An edge without its child: its predictions, unless it takes all that are not listed; its feedback; and whether the
// adversary then asks the same node again.
using EdgeLabel = std::tuple<std::optional<Labels>, int, bool>;
using Map = std::map<int, int>;
using Renaming = std::tuple<Map, Map, std::map<int, Map>>;  // of hypotheses, of instances, and of labels at each

struct Tree {
  std::span<const int> subjects, starts, labels, children;
  std::vector<EdgeLabel> label;
  std::map<int, Renaming> renamings;  // by node
};

// The paths to one row that spend the same.
struct Witness {
  int row, spent;
  Count loss, lies;  // the least, and the most, on such a path

  std::pair<int, int> key() const { return {row, spent}; }
};

class TreeCheck {
 public:
  std::vector<int> depths;

  // No more than `room` witnesses and instances may be held at once.
  TreeCheck(const Table& table, const RoundTable& rules, const Tree& tree, std::size_t room, Threads& threads)
      : table_(table), rules_(rules), tree_(tree), room_(room), threads_(threads), costs_(rules.cells.size()) {
    for (const Feedback& feedback : rules.feedbacks) {
      auto& by_cell = outcomes_.emplace_back();
      for (const Outcome& outcome : feedback.outcomes) {
        threads.poll();
        for (const Count cell : outcome.cells) by_cell[cell].push_back(&outcome);
      }
    }
  }

  // The root's witnesses; or nothing, if there is no room.
  std::optional<std::vector<Witness>> run() {
    const int count = int(tree_.subjects.size());
    std::vector<int> uses(count);
    for (int n = 0; n < count; ++n)
      for (const int child : children(n)) ++uses[child];
    below_.resize(count);
    depths.resize(count);
    std::size_t held = 0;
    for (int n = 0; n < count; threads_.done.store(++n, std::memory_order_relaxed)) {
      threads_.poll();
      if (const auto found = tree_.renamings.find(n); found != tree_.renamings.end()) {
        rename(n, found->second);
      } else if (children(n).empty()) {
        below_[n].witnesses = {{tree_.subjects[n], 0, 0, 0}};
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
    std::vector<Witness> witnesses;  // by their keys
    std::vector<int> instances;      // only if the tree has renamings
    std::size_t size() const { return witnesses.size() + instances.size(); }
  };

  // What one edge costs one cell: for each amount that is spent, the least loss and the most lies.
  struct EdgeCosts {
    Count edge = -1;
    std::vector<Cost> costs;

    void add(Cost cost) {
      const auto same = std::ranges::find(costs, cost.spent, &Cost::spent);
      if (same == costs.end()) return costs.push_back(cost);
      *same = {std::min(same->loss, cost.loss), std::max(same->lies, cost.lies), cost.spent};
    }
  };

  // The predictions that an edge answers: those in `labels`, or with `others` all the rest.
  struct Answered {
    const Labels* labels;
    bool others;
    bool operator()(int p) const { return holds(*labels, p) != others; }
  };

  std::span<const int> children(int n) const {
    const bool has_edges = tree_.starts[n + 1] > tree_.starts[n];
    if (!has_edges && tree_.renamings.contains(n)) return tree_.subjects.subspan(n, 1);
    return tree_.children.subspan(tree_.starts[n], tree_.starts[n + 1] - tree_.starts[n]);
  }

  const EdgeLabel& label(int edge) const { return tree_.label[tree_.labels[edge]]; }
  const Labels& shown(int edge) const { return rules_.feedbacks[std::get<1>(label(edge))].shown; }

  // Sets `listed_` to the predictions that are not left to an edge without a list. Returns whether the sets that are
  // shown say which those are: the first edge then takes what it can.
  bool find_listed(int first, int end) {
    listed_.clear();
    bool by_sets = rules_.shows_right_predictions;
    for (int edge = first; edge < end; ++edge) {
      threads_.poll();
      if (const auto& predictions = std::get<0>(label(edge))) {
        by_sets = false;
        listed_.insert(listed_.end(), predictions->begin(), predictions->end());
        if (listed_.size() > 1 << 20) make_set(listed_);
      }
    }
    make_set(listed_);
    if (!by_sets) return false;
    for (const int y : shown(first)) {
      threads_.poll();
      int edge = first + 1;
      while (edge < end && holds(shown(edge), y)) ++edge;
      if (edge < end) listed_.push_back(y);
    }
    return true;
  }

  // T1, where the learner names a list.
  void check_lists(int n, int first, int end) const {
    std::vector<int> feedbacks;
    for (int edge = first; edge < end; ++edge) feedbacks.push_back(std::get<1>(label(edge)));
    make_set(feedbacks);
    if (int(feedbacks.size()) <= rules_.list_size) throw Refusal{n, -1, "one list holds every label that is shown"};
  }

  void branch(int n) {
    const int x = tree_.subjects[n], first = tree_.starts[n], end = tree_.starts[n + 1];
    const bool by_sets = find_listed(first, end);
    if (rules_.list_size) check_lists(n, first, end);
    Below& here = below_[n];
    if (!tree_.renamings.empty()) here.instances = {x};
    gathered_.clear();
    const auto refusal = [&](int edge, const char* fault, int row) {
      return Refusal{n, edge - first, fault + std::string(" the witness in row ") + std::to_string(row)};
    };
    const auto costs_of = [&](int edge, int row) -> const std::vector<Cost>& {
      const int cell = table_.cell(row, x);
      if (costs_[cell].edge != edge)
        if (const char* fault = find_costs(edge, x, cell, by_sets && edge != first)) throw refusal(edge, fault, row);
      return costs_[cell].costs;
    };
    const int overspent = rules_.budget + 1;
    for (int edge = first; edge < end; ++edge) {
      threads_.poll();
      const int child = tree_.children[edge];
      const bool again = std::get<2>(label(edge));
      incoming_.clear();
      for (const auto& [row, spent, loss, lies] : below_[child].witnesses)
        for (const Cost cost : costs_of(edge, row)) {
          if (again && !cost.charges()) throw refusal(edge, "the round is free for", row);  // T6
          const int total = again ? overspent : std::min(spent + cost.spent, overspent);
          incoming_.push_back({row, total, loss + cost.loss, lies + cost.lies});
        }
      gather_incoming();
      depths[n] = std::max(depths[n], depths[child] + 1);
      if (!here.instances.empty()) {
        here.instances.insert(here.instances.end(), below_[child].instances.begin(), below_[child].instances.end());
        make_set(here.instances);
      }
    }
    here.witnesses = gathered_;
    for (int edge = first; edge < end; ++edge) {
      if (!std::get<2>(label(edge))) continue;
      threads_.poll();
      for (const Witness& witness : here.witnesses)  // T6
        if (std::ranges::any_of(costs_of(edge, witness.row), &Cost::lies))
          throw refusal(edge, "the round takes a lie of", witness.row);
    }
  }

  // T2 and T3: finds the costs of a witness with this cell, or else returns its fault.
  const char* find_costs(int edge, int x, int cell, bool fares_as_unused) {
    threads_.poll();
    const auto& [predictions, feedback, _] = label(edge);
    const Labels none;
    Answered answered{&listed_, true};
    if (predictions) answered = {&*predictions, false};
    if (rules_.list_size || fares_as_unused) answered = {&none, false};
    EdgeCosts& costs = costs_[cell];
    costs.edge = edge;
    costs.costs.clear();

    constexpr const char* kUnable = "the reply cannot be given by";
    const auto found = outcomes_[feedback].find(rules_.cell_at(x, cell));
    if (found == outcomes_[feedback].end()) return kUnable;
    const auto can_answer = [&](int p) {
      const auto outcome = std::ranges::find_if(found->second, [&](const Outcome* some) { return some->answers(p); });
      if (outcome != found->second.end()) costs.add((*outcome)->cost);
      return outcome != found->second.end();
    };
    if (!rules_.predictions.empty()) {
      for (const int p : answered.others ? rules_.predictions[rules_.rules_of[x]] : *answered.labels)
        if (answered(p) && !can_answer(p)) return kUnable;
      return costs.costs.empty() ? kUnable : nullptr;
    }
    if (!can_answer(kUnused)) return kUnable;
    for (const Outcome* outcome : found->second)  // any other label fares as kUnused does
      for (const int p : outcome->predictions)
        if (answered(p) && !can_answer(p)) return "a prediction is right for";
    return nullptr;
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
      if (rules_.rules_of[x] != rules_.rules_of[image(instances, x)])
        throw Refusal{n, -1, "the renaming changes the rules of instance " + std::to_string(x)};
      for (std::size_t i = 0; i < incoming_.size(); ++i) {
        threads_.poll();
        cell = rules_.cells[table_.cell(original.witnesses[i].row, x)];
        if (moved != labels.end())
          for (int& y : cell) y = image(moved->second, y);
        if (make_set(cell); cell != rules_.cells[table_.cell(incoming_[i].row, below_[n].instances.back())])
          throw Refusal{n, -1, "the renaming changes the cell of row " + std::to_string(original.witnesses[i].row)};
      }
    }
    make_set(below_[n].instances);
    gathered_.clear();
    gather_incoming();
    below_[n].witnesses = gathered_;
    depths[n] = depths[tree_.subjects[n]];
  }

  // Adds the incoming witnesses to those gathered, and keeps the worst of the paths with one key.
  void gather_incoming() {
    if (!std::ranges::is_sorted(incoming_, {}, &Witness::key)) std::ranges::sort(incoming_, {}, &Witness::key);
    merged_.resize(gathered_.size() + incoming_.size());
    std::ranges::merge(gathered_, incoming_, merged_.begin(), {}, &Witness::key, &Witness::key);
    std::size_t count = 0;
    for (const Witness next : merged_) {
      if (!count || merged_[count - 1].key() != next.key()) merged_[count++] = next;
      Witness& kept = merged_[count - 1];
      kept.loss = std::min(kept.loss, next.loss);
      kept.lies = std::max(kept.lies, next.lies);
    }
    merged_.resize(count);
    gathered_.swap(merged_);
  }

  static void make_set(std::vector<int>& items) {
    std::sort(items.begin(), items.end());
    items.erase(std::unique(items.begin(), items.end()), items.end());
  }

  const Table& table_;
  const RoundTable& rules_;
  const Tree& tree_;
  const std::size_t room_;
  Threads& threads_;
  std::vector<std::unordered_map<Count, std::vector<const Outcome*>>> outcomes_;  // by feedback and cell
  std::vector<EdgeCosts> costs_;                                                  // for each cell
  std::vector<Below> below_;
  Labels listed_;
  std::vector<Witness> incoming_, gathered_, merged_;
};

}  // namespace checker
