// What the searches share: the game as the kernel sees it, the switches, and the steps common to every state.
#pragma once

#include <optional>
#include <span>
#include <utility>

#include "position.hpp"
#include "team.hpp"

namespace dimsolve {

// What a reply does to the hypotheses of one slot.
struct Fate {
  int reply, loss, lies;
};

// The rules of a round. Slot s holds the hypotheses whose cell is in cells[s].
struct Menu {
  std::vector<std::vector<std::uint32_t>> cells;
  int predictions = 0;
  std::vector<Word> wrong;     // [reply][word]: the predictions that it answers; empty if the slots are labels
  std::vector<Fate> fates;     // for each slot, in the order of the replies; empty if each slot is a whole reply
  std::vector<int> feedbacks;  // for each reply, a number that is the same for those that show the same

  int slots() const { return int(cells.size()); }
};

// A matrix [hypothesis][instance] of cell numbers, each `width` bytes long.
struct Codes {
  const void* data;
  int width, hypotheses, instances;

  template <class Visit>
  void visit(Visit visit) const {
    if (width == 1) visit(static_cast<const std::uint8_t*>(data));
    if (width == 2) visit(static_cast<const std::uint16_t*>(data));
    if (width == 4) visit(static_cast<const std::uint32_t*>(data));
  }
};

struct Switches {
  bool dominance, last_levels, look_ahead, relaxation, repack, symmetry;
};

struct Game {
  Codes codes;
  std::vector<const Menu*> menus;    // for each instance
  std::pair<Weight, Weight> growth;  // each mistake takes first / second times the hypotheses, and at least one more
  int lies;
};

// The root of a tree: the slots of its replies, or pairs of slots (prediction, label shown).
struct Move {
  int index = -1;  // of the instance, in the frame
  std::vector<int> slots;
};

class Search {
 public:
  Search(Game game, Switches switches, const Loops& loops) : game_(std::move(game)), on_(switches), loops_(loops) {}
  virtual ~Search() = default;

  const Game& game() const { return game_; }
  const Frame& root() const { return root_; }

  // A hypothesis's bit in the first frame. Those that the game cannot tell apart may share one.
  int place(int hypothesis) const { return reorders() ? place_[hypothesis] : hypothesis; }
  bool reorders() const { return !place_.empty(); }

  // With `move`, the state is searched even if its answer is known, and a move that works is written there.
  virtual bool shatters(Worker& worker, const Frame& frame, Position state, Move* move) const = 0;

  // Whether it takes the first prediction, where the replies weigh up to `heaviest` and those of `score` or more cover.
  virtual bool is_indifferent(int /*depth*/, Weight /*score*/, Weight /*need*/, Weight /*heaviest*/) const {
    return false;
  }

  // A frame of these hypotheses alone, if the search can use one.
  virtual std::optional<Frame> narrow(Worker&, const Frame&, Terms, int) const { return {}; }

  // A part of the state that shatters even if mistakes are revealed.
  virtual std::optional<Position> relax(Worker&, const Frame&, Position) const { return {}; }

  // Adds the survivors of a reply to `child`. Where slots are labels, the reply shows one to the prediction.
  virtual void play(const Frame& frame, Position state, int index, int reply, int prediction, Word* child) const = 0;

 protected:
  // The scan of a small frame is cheaper than a look-up in the memo, and usually refutes the state.
  static constexpr std::int64_t kCheapScan = 300;

  // Two version spaces whose repacked tables have the same content are one class under other names of hypotheses,
  // instances and labels. So the memo also holds answers by a key of the content.
  template <class Solve>
  static bool by_content(Worker& worker, Key content, int depth, Solve solve) {
    const Verdict known = worker.team.memo.find(content, depth);
    HitRate& hit_rate = worker.hit_rate[std::min(depth, 31)];
    ++hit_rate.tries, hit_rate.hits += known != Verdict::kOpen;
    if (known != Verdict::kOpen) return known == Verdict::kShatters;
    const bool shatters = solve();
    worker.remember(content, depth, shatters);
    return shatters;
  }

  Game game_;
  const Switches on_;
  const Loops& loops_;
  Frame root_;
  std::vector<int> place_;
};

// A state's entry in the memo. Its key is worked out only if it is needed.
template <class MakeKey>
class MemoLookup {
 public:
  MemoLookup(Worker& worker, int depth, bool trusted, MakeKey make)
      : memo_(worker.team.memo), depth_(depth), trusted_(trusted), make_(make) {}

  Key key() { return std::exchange(made_, true) ? key_ : key_ = make_(); }
  void prefetch() { memo_.prefetch(key()); }
  bool knows() { return trusted_ && (verdict_ = memo_.find(key(), depth_)) != Verdict::kOpen; }
  bool shatters() const { return verdict_ == Verdict::kShatters; }

 private:
  Memo& memo_;
  int depth_;
  bool trusted_, made_ = false;
  MakeKey make_;
  Key key_;
  Verdict verdict_ = Verdict::kOpen;
};

// The children of one state that are settled so far. A child inside a refuted one is refuted, and a child around one
// that shatters does too. Only the latest few are kept, since they are read for every child.
class Siblings {
 public:
  Siblings(Arena& arena, int words, int most)
      : words_(words), most_(most), sets_{arena.take<Word>(words * most), arena.take<Word>(words * most)} {}

  Verdict find(const Word* child) const {
    for (int i = 0, count = std::min(added_[0], most_); i < count; ++i)
      if (is_subset(child, sets_[0] + std::size_t(i) * words_, words_)) return Verdict::kRefuted;
    for (int i = 0, count = std::min(added_[1], most_); i < count; ++i)
      if (is_subset(sets_[1] + std::size_t(i) * words_, child, words_)) return Verdict::kShatters;
    return Verdict::kOpen;
  }

  void add(const Word* child, bool shatters) {
    if (most_) std::copy_n(child, words_, sets_[shatters] + std::size_t(added_[shatters]++ % most_) * words_);
  }

  template <class Solve>
  bool find_or_solve(const Word* child, Solve solve) {
    if (const Verdict known = find(child); known != Verdict::kOpen) return known == Verdict::kShatters;
    const bool shatters = solve();
    add(child, shatters);
    return shatters;
  }

 private:
  int words_, most_, added_[2] = {};
  Word* sets_[2];
};

}  // namespace dimsolve
