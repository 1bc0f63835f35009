// The symmetry of a table: a key that ignores the order of its hypotheses, instances and labels, and its automorphisms.
//
// With the key, states that are one table under other names are searched once. With the automorphisms, only one
// instance of each orbit is tried. Each use costs many scans, so gate.hpp decides where it pays.
//
// Colours are refined until nothing changes. While some items still share one, an item is singled out and the refining
// goes on. There is no backtracking, so equal tables may get different keys; but equal keys always mean equal tables.
// Where other choices lead to the same key, the two ways differ by an automorphism, and a few random ones nearly always
// give the whole orbits.
#pragma once

#include <functional>
#include <optional>

#include "colouring.hpp"

namespace dimsolve {

// A far cheaper key, which ignores the order of instances and labels alone. The table is as for a `Colourer`.
Key key_in_order(Worker& worker, const Game& game, bool splits, const Frame& frame, const Colour* kinds);

class Symmetry {
 public:
  // The table is as for a `Colourer`. It gives up after so much work. What it takes from the arena must outlast it.
  Symmetry(Worker& worker, const Loops& loops, const Game& game, bool splits, const Frame& frame, const Colour* kinds,
           double work);

  // A number to which the cost is roughly proportional.
  static double unit(const Frame& frame, int size) { return double(slots_of(frame) + 1) * (size + 100); }

  std::optional<Key> key() const { return first_ ? std::optional(first_->key) : std::nullopt; }

  // The rest needs a key.
  const Fingerprint& fingerprint() const { return *first_; }

  // Puts rows of the frame in an order in which equal tables match.
  void sort_rows(std::span<int> rows) const;

  // For each instance of the frame, the first of its orbit. `found` is given each fingerprint that joined any.
  const int* orbits(double work, const std::function<void(const Fingerprint&)>& found = {});

  // Flags the candidates that share an orbit with an earlier one. They are instances of a frame that holds this one.
  const bool* spare(const int* orbits, const Frame& wide, std::span<const Candidate> candidates) const;

 private:
  // The items of one colour are a *cell*.
  struct Cells {
    int count = 0;
    Colour largest = 0;  // of the largest cells, the lowest colour
    int size = 0;        // of that cell
  };

  bool is_late() const { return double(worker_.work) > deadline_; }
  Cells cells_of(const Colour* colours) const;
  bool refine(Colour* colours, Cells& cells) const;
  bool part_twins();
  std::optional<Fingerprint> follow(bool at_random);

  Worker& worker_;
  const Frame frame_;
  double deadline_;
  const Colourer colourer_;
  const int items_;
  Colour* const stable_;  // before any choice
  Cells cells_;
  std::optional<Fingerprint> first_;
  Colour draws_ = 0;
};

}  // namespace dimsolve
