// The entries of a strategy for states that repeat another's table (U11), and for automorphisms (U13).
//
// One such entry stands for all the states below it. The first state with each table is its *original*, and the order
// of its rows is kept, so that a later one can be matched to it.
#pragma once

#include <deque>

#include "prove.hpp"
#include "state_table.hpp"

namespace dimsolve {

// Each view holds its state's hypotheses alone.
class Repeats {
 public:
  Links by_rows, by_instances;  // a file's "renamed" and "matched"

  // Where instances are `splits`, one hypothesis and the instances say where all others go.
  Repeats(MemoryAllowance& memory, bool splits) : memory_(memory), splits_(splits) {}

  // Links the state to an original that has the same table in the same order. Returns whether there is one.
  bool link_to_equal(int number, Key in_order) {
    const Original* original = originals_.find(in_order, nullptr);
    if (original) add(by_rows, {number, original->number});
    return original;
  }

  // The same in any order. If there is none, the state is from now on an original.
  bool link_to_renamed(int number, Key in_order, Key canonical, const View& view, const Fingerprint& fingerprint) {
    Original mine = names_of(number, view, fingerprint);
    std::unique_lock locked(mutex_);
    const Original* original = originals_.update(canonical, [&](const Original*& first, bool is_new) {
      if (is_new) {
        memory_.take(sizeof(Original) + sizeof(int) * (mine.rows.size() + mine.instances.size()));
        first = &kept_.emplace_back(std::move(mine));
      }
      return first;
    });
    locked.unlock();
    if (original->number != number) {
      link(mine, *original);
      return true;
    }
    originals_.update(in_order, [&](const Original*& first, bool) { first = original; });
    return false;
  }

  void add_automorphism(int number, const View& view, const Fingerprint& one, const Fingerprint& other) {
    link(names_of(number, view, one), names_of(number, view, other));
  }

 private:
  // A state's hypotheses in the order of their fingerprints. Where that is shorter, it has only the first of them, and
  // its instances in the order of theirs.
  struct Original {
    int number;
    std::vector<int> rows, instances;
  };

  template <class Less>
  static std::vector<int> sorted(int count, Less less) {
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, less);
    return order;
  }

  Original names_of(int number, const View& view, const Fingerprint& fingerprint) const {
    const Frame& frame = view.frame;
    Original names{number, {}, {}};
    if (splits_ && frame.instances < frame.size) {
      names.rows = {int(std::min_element(fingerprint.rows, fingerprint.rows + frame.size) - fingerprint.rows)};
      names.instances =
          sorted(frame.instances, [&](int a, int b) { return fingerprint.instances[a] < fingerprint.instances[b]; });
    } else {
      names.rows = sorted(frame.size, [&](int a, int b) { return fingerprint.rows[a] < fingerprint.rows[b]; });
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

  MemoryAllowance& memory_;
  const bool splits_;
  StateTable<const Original*> originals_{memory_};  // by both kinds of key
  std::deque<Original> kept_;
  std::mutex mutex_;
};

}  // namespace dimsolve
