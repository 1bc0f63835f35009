// Canonical keys and orbits. symmetry.hpp has the technique.

#include "symmetry.hpp"

namespace dimsolve {
namespace {

constexpr int kIdlePaths = 3;  // random ways in a row that join no orbits
constexpr int kAlike = 3;      // items in a row whose singling out leaves the rest of their cell alike

constexpr unsigned kSure = 200, kChecked = 16;  // needless second rounds in a row, and then one in so many

// The first place of each key in an array, as a hash table.
class FirstPlaces {
 public:
  FirstPlaces(Arena& arena, const Key* keys, int count)
      : keys_(keys), mask_(std::bit_ceil(std::size_t(2 * count)) - 1), places_(arena.zeroed<int>(mask_ + 1)) {
    for (int i = 0; i < count; ++i)
      if (int& place = at(keys[i]); !place) {
        place = i + 1;
        ++distinct_;
      }
  }

  int distinct() const { return distinct_; }
  int find(Key key) const { return at(key) - 1; }

 private:
  int& at(Key key) const {
    std::size_t i = key.low & mask_;
    while (places_[i] && keys_[places_[i] - 1] != key) i = (i + 1) & mask_;
    return places_[i];
  }

  const Key* keys_;
  std::size_t mask_;
  int* places_;  // one more than each place, so that 0 is free
  int distinct_ = 0;
};

}  // namespace

Key key_in_order(Worker& worker, const Game& game, bool splits, const Frame& frame, const Colour* kinds) {
  Key key = absorb(scramble({}), Word(frame.size));
  for (int h = 0; kinds && h < frame.size; ++h) key = absorb(key, kinds[h]);
  for (int i = 0; i < frame.instances; ++i)
    key = key + content_in_order(worker, frame, column(frame, i), *game.menus[frame.instance[i]], splits);
  return key;
}

Symmetry::Symmetry(Worker& worker, const Loops& loops, const Game& game, bool splits, const Frame& frame,
                   const Colour* kinds, double work)
    : worker_(worker),
      frame_(frame),
      deadline_(double(worker.work) + work),
      colourer_(worker, loops, game, splits, frame, kinds),
      items_(colourer_.items()),
      stable_(colourer_.start()) {
  if (!items_ || !refine(stable_, cells_)) return;
  const bool distinct = splits && !kinds;  // as a repacked table of splits is
  if (cells_.count < items_ && !distinct && part_twins() && !refine(stable_, cells_)) return;
  first_ = follow(false);
}

void Symmetry::sort_rows(std::span<int> rows) const {
  std::ranges::stable_sort(rows, {}, [&](int h) { return first_->rows[h]; });
}

const int* Symmetry::orbits(double work, const std::function<void(const Fingerprint&)>& found) {
  Arena& arena = worker_.arena;
  deadline_ = double(worker_.work) + work;
  int* first = arena.take<int>(frame_.instances);  // a forest for union-find
  const auto find = [&](int i) {
    while (first[i] != i) {
      first[i] = first[first[i]];
      i = first[i];
    }
    return i;
  };
  const Arena::Scope scope(arena);
  const FirstPlaces places(arena, first_->instances, frame_.instances);
  int count = places.distinct();
  const int fewest = cells_.count < items_ ? colourer_.instances(stable_) : count;
  for (int i = 0; i < frame_.instances; ++i) first[i] = places.find(first_->instances[i]);
  int idle = 0;
  while (count > fewest && idle < kIdlePaths && !is_late()) {
    ++idle;
    const Arena::Scope inner(arena);
    const std::optional<Fingerprint> other = follow(true);
    if (!other || other->key != first_->key) continue;
    const int before = count;
    for (int i = 0; i < frame_.instances; ++i) {
      const int a = find(i);
      const int b = find(places.find(other->instances[i]));
      if (a != b) {
        first[std::max(a, b)] = std::min(a, b);
        --count;
      }
    }
    worker_.spend(4 * frame_.instances);
    if (count == before) continue;
    idle = 0;
    if (found) found(*other);
  }
  for (int i = 0; i < frame_.instances; ++i) first[i] = find(i);
  return first;
}

const bool* Symmetry::spare(const int* orbits, const Frame& wide, std::span<const Candidate> candidates) const {
  bool* flags = worker_.arena.zeroed<bool>(wide.instances);
  const Arena::Scope scope(worker_.arena);
  bool* met = worker_.arena.zeroed<bool>(frame_.instances);
  for (const Candidate& candidate : candidates) flags[candidate.index] = true;
  // A narrower frame keeps the order, and leaves out only instances that are useless or repeat another.
  for (int index = 0, i = 0; i < frame_.instances; ++index) {
    if (wide.instance[index] != frame_.instance[i]) continue;
    if (flags[index]) {
      flags[index] = met[orbits[i]];
      met[orbits[i]] = true;
    }
    ++i;
  }
  worker_.spend(wide.instances);
  return flags;
}

Symmetry::Cells Symmetry::cells_of(const Colour* colours) const {
  const Arena::Scope scope(worker_.arena);
  worker_.spend(3 * std::int64_t(items_));
  ColourCounts counts(worker_.arena, items_);
  Cells cells;
  for (int i = 0; i < items_; ++i) {
    const Colour colour = colours[colourer_.place(i)];
    const int size = counts.add(colour);
    cells.count += size == 1;
    if (size > cells.size || (size == cells.size && colour < cells.largest)) {
      cells.largest = colour;
      cells.size = size;
    }
  }
  return cells;
}

// Refines while that makes more cells, and returns whether it ended in time. A round that makes none leaves the colours
// as they were. So where a second round hardly ever makes any, it can be left out without changing a key.
bool Symmetry::refine(Colour* colours, Cells& cells) const {
  cells = cells_of(colours);
  for (int round = 0; cells.count < items_; ++round) {
    if (round == 1) {
      ++worker_.settled;
      if (worker_.settled > kSure && worker_.settled % kChecked) break;
    }
    if (is_late()) return false;
    const Arena::Scope scope(worker_.arena);
    const Colour* next = colourer_.refined(colours);
    const Cells finer = cells_of(next);
    if (finer.count <= cells.count) break;
    if (round) worker_.settled = 0;
    std::copy_n(next, colourer_.length(), colours);
    cells = finer;
  }
  return true;
}

// Equal items are numbered all at once. Returns whether there are any.
bool Symmetry::part_twins() {
  const Arena::Scope scope(worker_.arena);
  const Colour* twins = colourer_.twins();
  ColourCounts counts(worker_.arena, items_);
  bool found = false;
  for (int i = 0; i < items_; ++i) {
    Colour& colour = stable_[colourer_.place(i)];
    if (const int copies = counts.add(mix_colour(twins[colourer_.place(i)], colour)); copies > 1) {
      colour = mix_colour(colour, copies);
      found = true;
    }
  }
  return found;
}

// Singles out items and refines until all differ. Returns nothing if that takes too long.
std::optional<Fingerprint> Symmetry::follow(bool at_random) {
  Colour* colours = worker_.arena.take<Colour>(colourer_.length());
  std::copy_n(stable_, colourer_.length(), colours);
  int alike = 0;
  for (Cells cells = cells_; cells.count < items_;) {
    const Arena::Scope scope(worker_.arena);
    int* members = worker_.arena.take<int>(cells.size);
    int count = 0;
    for (int i = 0; i < items_; ++i)
      if (colours[colourer_.place(i)] == cells.largest) members[count++] = colourer_.place(i);
    const int singled_out = alike < kAlike ? 1 : count - 1;
    for (int i = 0; i < singled_out; ++i) {
      if (at_random) std::swap(members[i], members[i + blend(++draws_) % (count - i)]);
      colours[members[i]] = mix_colour(cells.largest, i + 1);
    }
    if (!refine(colours, cells)) return {};
    alike = alike < kAlike && cells.size == count - 1 ? alike + 1 : 0;
  }
  return colourer_.fingerprint(colours);
}

}  // namespace dimsolve
