// What the searches share: their interface, the switches, and the steps common to every state.
//
// There is a search for each shape of game, each in a file of its own, so that its inner loop is made for its states.
// A virtual call only enters a search; within it, everything can be inlined.
#pragma once

#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <utility>

#include "symmetry.hpp"

namespace dimsolve {

// The pruning rules that are on. engines/base.py describes each.
struct Switches {
  bool beam, dominance, gates, last_levels, look_ahead, orbits, relaxation, repack, rows, sifting, sticky_prediction,
      symmetry;
};

// The root of a tree: the slots of its replies, or pairs of slots (prediction, label shown).
struct Move {
  int index = -1;  // of the instance, in the frame
  std::vector<int> slots;
};

class Search {
 public:
  Search(Game game, Switches switches, const Loops& loops, bool splits = false)
      : game_(std::move(game)), switches_(switches), loops_(loops), splits_(splits) {}
  virtual ~Search() = default;

  const Game& game() const { return game_; }
  const Switches& switches() const { return switches_; }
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

  // Whether the learner keeps to an instance's sticky prediction; see guess.hpp.
  virtual bool has_sticky_predictions() const { return false; }
  bool is_split() const { return splits_; }

  // A frame of these hypotheses alone, if the search can use one.
  virtual std::optional<Frame> narrow(Worker&, const Frame&, Terms, int) const { return {}; }

  // A part of the state that shatters even if mistakes are revealed.
  virtual std::optional<Position> relax(Worker&, const Frame&, Position) const { return {}; }

  // The state after a reply. Where slots are labels, the reply shows one to the prediction.
  virtual Position after(Arena& arena, const Frame& frame, Position state, int index, int reply,
                         int prediction) const = 0;

  // If a move may take this reply because the adversary can repeat it, a hypothesis that it charges; otherwise -1.
  virtual int repeats(const Frame&, Position, int /*index*/, int /*reply*/) const { return -1; }

  // About how many rounds the state's tree has. States of one height take about the same work.
  virtual int height(Position state) const { return int(state.depth); }

  // The state's hypotheses, as their ranks in the frame, in an order in which equal tables match; or in none.
  std::vector<int> canonical_order(Worker& worker, const Frame& frame, Position state) const {
    const Arena::Scope scope(worker.arena);
    const Terms space = terms_of(worker.arena, state.bits, state.words);
    const int size = size_of(state.bits, state.words);
    std::vector<int> order(size);
    std::iota(order.begin(), order.end(), 0);
    const std::optional<Frame> packed =
        worker.symmetry_gate.has_paid() ? narrow(worker, frame, space, size) : std::nullopt;
    if (!packed) return order;
    const Symmetry symmetry(worker, loops_, game_, splits_, *packed, state.kinds(worker.arena, space, size),
                            Gate::kMostUnits * Symmetry::unit(*packed, size));
    if (symmetry.key()) symmetry.sort_rows(order);
    return order;
  }

 protected:
  // The scan of a small frame is cheaper than a look-up in the memo, and usually refutes the state.
  static constexpr std::int64_t kCheapScan = 300;

  static constexpr int kSymmetricHeight = 3;

  // A state that is being searched, as far as every search knows it.
  struct Visit {
    int height, size;
    Key key;
    int ply;
    const Move* move;
  };

  // Whether `works` holds for some candidate. Once the work ahead is worth it, the state's table is looked up under
  // its canonical key, and once a candidate has failed, only one of each orbit is tried. Only for that is
  // `make_state` asked for the whole state.
  template <class MakeState, class Works>
  bool any_move(Worker& worker, const Frame& frame, Visit visit, std::span<Candidate> candidates, MakeState make_state,
                Works works) const {
    const int count = int(candidates.size());
    int left = count;
    const auto tries = [&](const Candidate& candidate) {
      --left;
      return works(candidate);
    };
    const bool shatters = switches_.symmetry && visit.height >= kSymmetricHeight
                              ? any_orbit(worker, frame, visit, candidates, make_state, tries)
                              : any_candidate(worker, visit.key, visit.ply, candidates.data(), count, tries);
    if (left < count) worker.note_tried(visit.height, count - left, count);
    return shatters;
  }

  template <class MakeState, class Works>
  bool any_orbit(Worker& worker, const Frame& frame, Visit visit, std::span<Candidate> candidates, MakeState make_state,
                 Works works) const {
    const int size = visit.size, count = int(candidates.size());
    const double unit = Symmetry::unit(frame, size);
    Gate::Account account(worker.symmetry_gate, visit.height, worker.work, count);
    std::optional<Symmetry> symmetry;
    Position state{};
    Key keys[2];  // of the table in its own order, and then in the canonical one
    int looked = 0, spared = 0;
    int left = count;
    Verdict known = Verdict::kOpen;
    const auto is_known = [&](Key content) {
      keys[looked] = scramble(content + state.shape());
      if (!visit.move) known = worker.pool.memo.find(keys[looked], state.depth);
      ++looked;
      return known != Verdict::kOpen;
    };
    const auto look_up = [&](double work) {
      state = make_state();
      const Terms space = terms_of(worker.arena, state.bits, state.words);
      const Frame packed = size == frame.size && size < root_.size ? frame : narrow(worker, frame, space, size).value();
      const Colour* kinds = state.kinds(worker.arena, space, size);
      if (is_known(key_in_order(worker, game_, splits_, packed, kinds))) return;
      symmetry.emplace(worker, loops_, game_, splits_, packed, kinds, work);
      if (symmetry->key()) is_known(*symmetry->key());
    };
    const bool* spare = nullptr;
    const bool shatters =
        any_candidate(worker, visit.key, visit.ply, candidates.data(), count, [&](const Candidate& candidate) {
          if (!looked && account.pays(left, unit)) {
            account.apply(look_up);
            if (known != Verdict::kOpen) account.earn(1);
          }
          if (known != Verdict::kOpen) return known == Verdict::kShatters;
          if (looked == 2 && switches_.orbits && !spare && left < count && account.pays_again(left)) {
            account.apply([&](double work) { spare = symmetry->spare(symmetry->orbits(work), frame, candidates); });
            spared = int(std::count(spare, spare + frame.instances, true));
            account.earn(double(spared) / count);
          }
          --left;
          if (spare && spare[candidate.index]) return false;
          return works(candidate);
        });
    if (known == Verdict::kOpen) account.close(spared);
    for (const Key content : std::span(keys, looked)) worker.remember(content, state.depth, shatters);
    return shatters;
  }

  Game game_;
  const Switches switches_;
  const Loops& loops_;
  const bool splits_;
  Frame root_;
  std::vector<int> place_;
};

// The searches, each in the file of its name. Building the table can take long, so they poll.
std::unique_ptr<Search> make_split_search(Game game, Switches switches, const Loops& loops, const Poll& poll);
std::unique_ptr<Search> make_cover_search(Game game, Switches switches, const Loops& loops, const Poll& poll);
std::unique_ptr<Search> make_revealed_search(Game game, Switches switches, const Loops& loops, const Poll& poll);
std::unique_ptr<Search> make_offset_search(Game game, Switches switches, const Loops& loops, const Poll& poll);
std::unique_ptr<Search> make_general_search(Game game, Switches switches, const Loops& loops, const Poll& poll);

// A state's entry in the memo. Its key is worked out only if it is needed.
template <class MakeKey>
class MemoLookup {
 public:
  MemoLookup(Worker& worker, Loss depth, bool trusted, MakeKey make)
      : memo_(worker.pool.memo), depth_(depth), trusted_(trusted), make_(make) {}

  Key key() {
    if (!made_) key_ = make_();
    made_ = true;
    return key_;
  }

  bool knows() {
    if (!trusted_) return false;
    verdict_ = memo_.find(key(), depth_);
    return verdict_ != Verdict::kOpen;
  }

  bool shatters() const { return verdict_ == Verdict::kShatters; }

 private:
  Memo& memo_;
  Loss depth_;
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
  int words_, most_;
  int added_[2] = {};  // the refuted children, and those that shatter
  Word* sets_[2];      // a ring of each
};

}  // namespace dimsolve
