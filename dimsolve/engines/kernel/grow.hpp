// Builds the tree of a state that shatters, from the search's moves.
//
// A subtree depends only on its witnesses. So it also serves any sibling that holds them, and under a renaming any
// state with the same table. Every thread walks the whole tree; one that finds a child taken goes on to the next.
#pragma once

#include <deque>

#include "rename.hpp"
#include "state_table.hpp"

namespace dimsolve {

struct Branch;

// Witnesses are bits of the search's first frame.
struct Subtree {
  int subject, depth;  // the instance, or a leaf's witness
  std::span<const Branch> branches{};
  std::span<const int> witnesses{}, instances{};  // sorted; not kept where no hypothesis survives two replies
  const Subtree* original = nullptr;              // of a renaming
  const Renaming* renaming = nullptr;
  std::size_t paths = 1;    // to a leaf, as far as it matters
  mutable int number = -1;  // in the finished tree
};

struct Branch {
  int reply;             // or the slot of the label that is shown
  const Word* answered;  // the predictions
  const Subtree* child;
};

class Grower {
 public:
  // `rows` has a hypothesis for each bit of the first frame. If the game is `disjoint`, no state is met twice.
  Grower(const Search& search, const Loops& loops, std::vector<int> rows, const Naming& naming, bool disjoint,
         std::size_t memory)
      : search_(search),
        loops_(loops),
        rows_(std::move(rows)),
        naming_(naming),
        disjoint_(disjoint),
        symmetry_(search.switches().symmetry && !disjoint),
        memory_(memory) {}

  std::size_t done() const { return grown_; }
  int hypothesis(int bit) const { return rows_[bit]; }

  // Every thread calls this. The tree lives as long as the grower.
  const Subtree* work(Worker& worker, Position start) {
    std::unique_lock locked(mutex_);
    Desk& desk = desks_.emplace_back(worker, Renamer(search_.game().codes, naming_));
    locked.unlock();
    return grow(desk, {search_.root()}, start, 0, true);
  }

 private:
  struct Desk {
    Desk(Worker& own, Renamer finder) : worker(own), renamer(std::move(finder)) {}
    Worker& worker;
    Renamer renamer;
    Arena lasting;
    std::deque<Renaming> renamings;
    HitRate hit_rate[32];  // by depth
  };

  // A subtree that may be renamed, with the bits of the state that it was grown for.
  struct Pattern {
    const Subtree* tree;
    std::span<const int> space;
  };

  // One reply of a move.
  struct Item {
    int reply, prediction;
    const Word* wrong;  // null where slots are labels
  };

  // An edge in the making, with the part of its child that the subtree needs.
  struct Stem {
    int reply;
    Word* answered;
    const Subtree* child;
    const Word* core;
  };

  // Null if another thread is on it, unless this one is to `join` that.
  const Subtree* grow(Desk& desk, const View& view, Position state, int ply, bool join) {
    Worker& worker = desk.worker;
    const Arena::Scope scope(worker.arena);
    guard_stack(ply), worker.spend(state.child_words() + 20);
    if (state.won()) {
      Subtree* leaf = make(desk, Subtree{view.row(lowest_member(state.plane(state.depth))), 0});
      return leaf->witnesses = {&leaf->subject, 1}, leaf;
    }
    if (disjoint_ && state.depth < kSharedDepth) return branch(desk, view, state, ply);
    const Key key = state.key(worker.arena, view.frame, loops_);
    const auto [known, is_new] =
        trees_.update(key, [](const Subtree* tree, bool fresh) { return std::pair(tree, fresh); });
    if (known || (!is_new && !join)) return known;
    const auto part = search_.relax(worker, view.frame, state);
    const Subtree* tree = part ? grow(desk, view, *part, ply + 1, true) : rename_or_branch(desk, view, state, ply);
    return trees_.update(key, [&](const Subtree*& first, bool) { return first ? first : first = tree; });
  }

  const Subtree* rename_or_branch(Desk& desk, const View& view, Position state, int ply) {
    Worker& worker = desk.worker;
    HitRate& rate = desk.hit_rate[std::min(state.depth, 31)];
    const int size = size_of(state.bits, state.words);
    const bool small = std::int64_t(size) * search_.game().codes.instances <= kMostCompared;
    if (!symmetry_ || !small || state.depth < 3 || !rate.worth_trying()) return branch(desk, view, state, ply);
    const Terms terms = terms_of(worker.arena, state.bits, state.words);
    std::vector<int> bits, space;
    for_each_member(terms, [&](int h) { bits.push_back(view.row(h)); });
    const Colour* kinds = state.kinds(worker.arena, terms, size);
    Key content = absorb({}, Word(state.depth) << 32 | Word(state.rounds));
    for (const int i : search_.canonical_order(worker, view.frame, state))
      space.push_back(bits[i]), content = absorb(content, kinds ? kinds[i] : 0);
    content = scramble(content + desk.renamer.content(worker, hypotheses(space)));
    ++rate.tries;
    if (const Pattern* pattern = patterns_.find(content, nullptr))
      if (const Subtree* copy = rename(desk, *pattern, space)) return ++rate.hits, copy;
    const Subtree* tree = branch(desk, view, state, ply);
    if (tree->paths < kFewPaths) return tree;
    const Pattern* pattern = make(desk, Pattern{tree, keep<int>(desk, space)});
    patterns_.update(content, [&](const Pattern*& first, bool is_new) { first = is_new ? pattern : first; });
    return tree;
  }

  const Subtree* rename(Desk& desk, const Pattern& pattern, std::span<const int> space) {
    const Subtree& tree = *pattern.tree;
    Renaming renaming;
    if (!desk.renamer.rename(desk.worker, hypotheses(pattern.space), hypotheses(space), tree.instances, renaming))
      return nullptr;
    std::vector<int> witnesses, instances;
    for (std::size_t i = 0; const int bit : pattern.space) {
      if (++i; !std::ranges::binary_search(tree.witnesses, bit)) continue;
      witnesses.push_back(space[i - 1]);
      if (witnesses.back() != bit) renaming.rows[rows_[bit]] = rows_[witnesses.back()];
    }
    for (const int x : tree.instances) instances.push_back(renaming.instances.contains(x) ? renaming.instances[x] : x);
    std::size_t pairs = renaming.rows.size() + renaming.instances.size();
    for (const auto& [_, moved] : renaming.labels) pairs += moved.size();
    memory_.take(kPairBytes * pairs), ++grown_;
    return make(desk, Subtree{0,
                              tree.depth,
                              {},
                              keep<int>(desk, witnesses),
                              keep_set(desk, instances),
                              &tree,
                              &desk.renamings.emplace_back(std::move(renaming)),
                              tree.paths});
  }

  const Subtree* branch(Desk& desk, View view, Position state, int ply) {
    Worker& worker = desk.worker;
    Arena& arena = worker.arena;
    if (const int size = size_of(state.bits, state.words); 2 * words_for(size) <= state.words) {
      const Terms space = terms_of(arena, state.bits, state.words);
      if (const auto frame = search_.narrow(worker, view.frame, space, size))
        view = view.part(arena, *frame, space), state = state.packed(arena, space, size, loops_);
    }
    Move move;
    if (!search_.shatters(worker, view.frame, state, &move))
      throw std::logic_error("the solver found no move in a state that shatters; please report this");
    const int x = view.frame.instance[move.index];
    const Menu& menu = *search_.game().menus[x];
    const int words = words_for(menu.predictions);
    const std::vector<Item> items = items_of(arena, menu, move);
    const auto play = [&](int reply, int prediction) {
      Word* child = arena.zeroed<Word>(state.child_words());
      worker.spend(state.child_words()), search_.play(view.frame, state, move.index, reply, prediction, child);
      return child;
    };
    std::vector<Stem> stems;
    // An earlier edge whose subtree serves this item too. Where any label may be shown, it shows the same.
    const auto served = [&](const Item& item) -> Stem* {
      const Arena::Scope scope(arena);
      const Word* child = disjoint_ || !item.wrong ? nullptr : play(item.reply, 0);
      for (Stem& stem : std::span(stems.data(), disjoint_ ? 0 : stems.size())) {
        const Arena::Scope inner(arena);
        worker.spend(state.words);
        if (is_subset(stem.core, child ? child : play(stem.reply, item.prediction), int(state.child_words())))
          return &stem;
      }
      return nullptr;
    };
    const auto attempt = [&](const Item& item, bool join) {
      const Arena::Scope scope(arena);
      return grow(desk, view, state.child(play(item.reply, item.prediction)).normal(), ply + 1, join);
    };

    Word* open = arena.take<Word>(words);
    fill_lowest(open, menu.predictions);
    for (std::size_t i = 0; i < items.size(); ++i) {
      const Item& item = items[i];
      Stem* stem = served(item);
      if (!stem) {
        const Subtree* child = attempt(item, false);
        for (std::size_t later = i + 1; !child; ++later) {
          if (later < items.size() && !served(items[later])) attempt(items[later], false);
          child = attempt(item, later >= items.size());
        }
        const Word* core = disjoint_ ? nullptr : core_of(arena, view, state, play(item.reply, item.prediction), *child);
        stem = &stems.emplace_back(Stem{item.reply, arena.zeroed<Word>(words), child, core});
      } else if (item.wrong && menu.feedbacks[stem->reply] != menu.feedbacks[item.reply]) {
        stem = &stems.emplace_back(Stem{item.reply, arena.zeroed<Word>(words), stem->child, stem->core});
      }
      for (int w = 0; w < words && item.wrong; ++w)
        stem->answered[w] |= open[w] & item.wrong[w], open[w] &= ~item.wrong[w];
      if (!item.wrong) stem->answered[item.prediction / 64] |= Word(1) << item.prediction % 64;
    }
    return finish(desk, x, stems, words);
  }

  // The replies of a move, but for those that the others make needless.
  static std::vector<Item> items_of(Arena& arena, const Menu& menu, const Move& move) {
    std::vector<Item> items;
    const std::size_t words = words_for(menu.predictions), count = move.slots.size();
    if (menu.wrong.empty()) {
      for (std::size_t i = 0; i < count; i += 2) items.push_back({move.slots[i + 1], move.slots[i], nullptr});
      return items;
    }
    const Arena::Scope scope(arena);
    const auto wrong = [&](std::size_t i) { return menu.wrong.data() + move.slots[i] * words; };
    Word *before = arena.zeroed<Word>((count + 1) * words), *after = arena.zeroed<Word>(words);
    for (std::size_t w = 0; w < count * words; ++w) before[w + words] = before[w] | wrong(w / words)[w % words];
    for (std::size_t i = count; i--;) {
      for (std::size_t w = 0; w < words; ++w) before[i * words + w] |= after[w];
      if (size_of(before + i * words, int(words)) == menu.predictions) continue;
      items.push_back({move.slots[i], 0, wrong(i)});
      for (std::size_t w = 0; w < words; ++w) after[w] |= wrong(i)[w];
    }
    return {items.rbegin(), items.rend()};
  }

  static const Word* core_of(Arena& arena, const View& view, Position state, Word* child, const Subtree& tree) {
    const Arena::Scope scope(arena);
    Word* witnesses = arena.zeroed<Word>(state.words);
    for (const int bit : tree.witnesses) {
      const int h = view.rows ? int(std::lower_bound(view.rows, view.rows + view.frame.size, bit) - view.rows) : bit;
      witnesses[h / 64] |= Word(1) << h % 64;
    }
    for (std::size_t w = 0; w < state.child_words(); ++w) child[w] &= witnesses[w % state.words];
    return child;
  }

  const Subtree* finish(Desk& desk, int x, const std::vector<Stem>& stems, int words) {
    Subtree tree{x, 0};
    std::vector<Branch> branches;
    std::vector<int> witnesses, instances{x};
    std::vector<Word> answered;
    for (const Stem& stem : stems) answered.insert(answered.end(), stem.answered, stem.answered + words);
    const Word* kept = keep<Word>(desk, answered).data();
    tree.paths = 0;
    for (const auto& [reply, _, child, core] : stems) {
      branches.push_back({reply, kept + branches.size() * words, child});
      tree.depth = std::max(tree.depth, child->depth + 1), tree.paths = std::min(tree.paths + child->paths, kFewPaths);
      if (!disjoint_) witnesses.insert(witnesses.end(), child->witnesses.begin(), child->witnesses.end());
      if (symmetry_) instances.insert(instances.end(), child->instances.begin(), child->instances.end());
    }
    desk.worker.spend(4 * witnesses.size()), ++grown_;
    tree.branches = keep<Branch>(desk, branches), tree.witnesses = keep_set(desk, witnesses);
    if (symmetry_) tree.instances = keep_set(desk, instances);
    return make(desk, tree);
  }

  std::vector<int> hypotheses(std::span<const int> bits) const {
    std::vector<int> found;
    for (const int bit : bits) found.push_back(rows_[bit]);
    return found;
  }

  template <class T>
  std::span<T> keep(Desk& desk, std::span<const T> items) {
    memory_.take((items.size_bytes() + 63) / 64 * 64);
    T* kept = desk.lasting.take<T>(items.size());
    return {kept, std::uninitialized_copy(items.begin(), items.end(), kept)};
  }

  std::span<const int> keep_set(Desk& desk, std::vector<int>& items) {
    std::ranges::sort(items);
    return keep<int>(desk, {items.begin(), std::unique(items.begin(), items.end())});
  }

  template <class T>
  T* make(Desk& desk, const T& item) {
    return keep<T>(desk, {&item, 1}).data();
  }

  static constexpr int kSharedDepth = 6;
  static constexpr std::size_t kFewPaths = 24;    // a smaller tree is easier to read as it is
  static constexpr std::size_t kPairBytes = 200;  // here and in Python
  static constexpr std::int64_t kMostCompared = 1 << 20;

  const Search& search_;
  const Loops& loops_;
  const std::vector<int> rows_;
  const Naming& naming_;
  const bool disjoint_, symmetry_;
  Allowance memory_;
  StateTable<const Subtree*> trees_{memory_};  // null while it is being grown
  StateTable<const Pattern*> patterns_{memory_};
  std::mutex mutex_;
  std::deque<Desk> desks_;
  std::atomic<std::size_t> grown_ = 0;
};

}  // namespace dimsolve
