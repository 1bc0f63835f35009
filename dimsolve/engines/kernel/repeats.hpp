// The entries of a strategy for states that repeat another's table (U11), and for automorphisms (U13).
#pragma once

#include <deque>

#include "state_table.hpp"
#include "symmetry.hpp"

namespace dimsolve {

// Arrays of numbers, end to end.
struct Links {
  std::vector<int> starts{0}, numbers;

  void add(std::span<const int> entry) {
    if (numbers.size() + entry.size() > INT_MAX / 2) throw std::bad_alloc();
    numbers.insert(numbers.end(), entry.begin(), entry.end()), starts.push_back(int(numbers.size()));
  }
};

// Each view holds its state's hypotheses alone.
class Repeats {
 public:
  Links by_rows, by_instances;  // a file's "renamed" and "matched"

  // Where instances are `splits`, one hypothesis and the instances say where all others go.
  Repeats(Allowance& memory, bool splits) : memory_(memory), splits_(splits) {}

  // Whether an original has this key of its table in order.
  bool has(int number, Key in_order) {
    const Original* original = originals_.find(in_order, nullptr);
    if (original) add(by_rows, {number, original->number});
    return original;
  }

  // Whether one has this print. If none has, the state is from now on an original.
  bool has(int number, Key in_order, Key canonical, const View& view, const Print& print) {
    Original mine = names_of(number, view, print);
    std::unique_lock locked(mutex_);
    const Original* original = originals_.update(canonical, [&](const Original*& first, bool is_new) {
      if (is_new) memory_.take(sizeof(Original) + sizeof(int) * (mine.rows.size() + mine.instances.size()));
      return is_new ? first = &kept_.emplace_back(std::move(mine)) : first;
    });
    locked.unlock();
    if (original->number != number) return link(mine, *original), true;
    return originals_.update(in_order, [&](const Original*& first, bool) { first = original; }), false;
  }

  void add_automorphism(int number, const View& view, const Print& one, const Print& other) {
    link(names_of(number, view, one), names_of(number, view, other));
  }

 private:
  // A state's hypotheses in the order of their prints; or if that is shorter, the first, and its instances in theirs.
  struct Original {
    int number;
    std::vector<int> rows, instances;
  };

  template <class Less>
  static std::vector<int> sorted(int count, Less less) {
    std::vector<int> order(count);
    return std::iota(order.begin(), order.end(), 0), std::ranges::sort(order, less), order;
  }

  Original names_of(int number, const View& view, const Print& print) const {
    const Frame& frame = view.frame;
    Original names{number, {}, {}};
    if (splits_ && frame.instances < frame.size) {
      names.rows = {int(std::min_element(print.rows, print.rows + frame.size) - print.rows)};
      names.instances = sorted(frame.instances, [&](int a, int b) { return print.instances[a] < print.instances[b]; });
    } else {
      names.rows = sorted(frame.size, [&](int a, int b) { return print.rows[a] < print.rows[b]; });
    }
    for (int& h : names.rows) h = view.row(h);
    for (int& x : names.instances) x = frame.instance[x];
    return names;
  }

  void link(const Original& from, const Original& to) {
    std::vector<int> entry{from.number, to.number};
    if (from.instances.empty()) {
      for (const int i : sorted(int(from.rows.size()), [&](int a, int b) { return from.rows[a] < from.rows[b]; }))
        entry.push_back(to.rows[i]);
      return add(by_rows, entry);
    }
    entry.insert(entry.end(), {from.rows[0], to.rows[0]});
    for (std::size_t i = 0; i < from.instances.size(); ++i)
      entry.insert(entry.end(), {from.instances[i], to.instances[i]});
    add(by_instances, entry);
  }

  void add(Links& links, const std::vector<int>& entry) {
    memory_.take(8 * (entry.size() + 1));
    const std::lock_guard locked(mutex_);
    links.add(entry);
  }

  Allowance& memory_;
  const bool splits_;
  StateTable<const Original*> originals_{memory_};  // by both kinds of key
  std::deque<Original> kept_;
  std::mutex mutex_;
};

}  // namespace dimsolve
