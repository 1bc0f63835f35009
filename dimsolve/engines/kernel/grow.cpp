// Builds the tree of a state that shatters, from the search's moves.
//
// A subtree depends only on its witnesses. So it also serves any sibling that holds them, and under a renaming any
// state with the same table. That can make a tree exponentially smaller, at the cost of keeping those witnesses.
//
// Every thread walks the whole tree; one that finds a child taken goes on to the next.

#include "grow.hpp"

#include <deque>
#include <stdexcept>

#include "flatten.hpp"
#include "rename.hpp"
#include "state_table.hpp"

namespace dimsolve {

class Grower {
 public:
  Grower(const Search& search, const Loops& loops, std::span<const int> rows, const Naming& naming, bool disjoint,
         std::size_t memory)
      : search_(search),
        loops_(loops),
        rows_(rows),
        naming_(naming),
        disjoint_(disjoint),
        symmetry_(search.switches().symmetry && !disjoint),
        memory_(memory) {}

  std::size_t done() const { return grown_; }

  // Every thread calls this. The tree lives as long as the grower.
  const Subtree* work(Worker& worker, Position start) {
    std::unique_lock locked(mutex_);
    ThreadState& own = thread_states_.emplace_back(worker, Renamer(search_.game().codes, naming_));
    locked.unlock();
    return grow(own, {search_.root()}, start, 0, true);
  }

 private:
  // What one thread keeps. Its part of the tree is in `lasting`.
  struct ThreadState {
    ThreadState(Worker& owner, Renamer finder) : worker(owner), renamer(std::move(finder)) {}
    Worker& worker;
    Renamer renamer;
    Arena lasting;
    std::deque<Renaming> renamings;
    HitRate hit_rate[32];  // by height
  };

  // A subtree that may be renamed, with the bits of the state that it was grown for.
  struct Pattern {
    const Subtree* tree;
    std::span<const int> space;
  };

  // One reply of a move.
  struct MoveReply {
    int reply, prediction;
    const Word* wrong;  // null where slots are labels
  };

  // An edge in the making, with the part of its child that the subtree needs.
  struct OpenEdge {
    int reply;
    Word* answered;
    const Subtree* child;
    Position core;
    bool again = false;
  };

  // Null if another thread is on it, unless this one is to `join` that.
  const Subtree* grow(ThreadState& own, const View& view, Position state, int ply, bool join) {
    Worker& worker = own.worker;
    const Arena::Scope scope(worker.arena);
    guard_stack(ply);
    worker.spend(state.length() + 20);
    if (state.won()) return leaf(own, view.row(lowest_member(state.bits)));
    if (disjoint_ && state.depth < kSharedDepth) return branch(own, view, state, ply);
    const Key key = state.key(worker.arena, view.frame, loops_);
    const auto [known, is_new] =
        trees_.update(key, [](const Subtree* tree, bool fresh) { return std::pair(tree, fresh); });
    if (known || (!is_new && !join)) return known;
    const auto part = search_.relax(worker, view.frame, state);
    const Subtree* tree = part ? grow(own, view, *part, ply + 1, true) : rename_or_branch(own, view, state, ply);
    return trees_.update(key, [&](const Subtree*& first, bool) {
      if (!first) first = tree;
      return first;
    });
  }

  const Subtree* leaf(ThreadState& own, int witness) {
    Subtree* tree = make(own, Subtree{witness, 0});
    tree->witnesses = {&tree->subject, 1};
    return tree;
  }

  // A renamed copy of an earlier subtree with the same table, or else a new subtree.
  const Subtree* rename_or_branch(ThreadState& own, const View& view, Position state, int ply) {
    Worker& worker = own.worker;
    const int height = search_.height(state);
    HitRate& rate = own.hit_rate[std::min(height, 31)];
    const int size = size_of(state.bits, state.words);
    const bool small = std::int64_t(size) * search_.game().codes.instances <= kMostCompared;
    if (!symmetry_ || !small || height < 3 || !rate.worth_trying()) return branch(own, view, state, ply);
    const Terms terms = terms_of(worker.arena, state.bits, state.words);
    std::vector<int> bits, space;
    std::vector<Colour> groups;  // of each in `space`
    for_each_member(terms, [&](int h) { bits.push_back(view.row(h)); });
    const Colour* kinds = state.kinds(worker.arena, terms, size);
    Key content = absorb(state.shape(), Word(state.depth));
    for (const int i : search_.canonical_order(worker, view.frame, state)) {
      space.push_back(bits[i]);
      content = absorb(content, groups.emplace_back(kinds ? kinds[i] : 0));
    }
    content = scramble(content + own.renamer.content(worker, hypotheses(space)));
    ++rate.tries;
    if (const Pattern* pattern = patterns_.find(content, nullptr))
      if (const Subtree* copy = rename(own, *pattern, space, groups)) {
        ++rate.hits;
        return copy;
      }
    const Subtree* tree = branch(own, view, state, ply);
    if (tree->paths < kFewPaths) return tree;
    const Pattern* pattern = make(own, Pattern{tree, keep<int>(own, space)});
    patterns_.update(content, [&](const Pattern*& first, bool is_new) {
      if (is_new) first = pattern;
    });
    return tree;
  }

  // The pattern as a subtree for these hypotheses, or null if no renaming is allowed.
  const Subtree* rename(ThreadState& own, const Pattern& pattern, std::vector<int> space,
                        std::span<const Colour> groups) {
    const Subtree& tree = *pattern.tree;
    const auto fits = [&](std::span<const int> order, Renaming& renaming) {
      return own.renamer.rename(own.worker, hypotheses(pattern.space), hypotheses(order), tree.instances, renaming);
    };
    Renaming renaming;
    if (!fits(space, renaming)) return nullptr;
    if (const auto order = least_moved(pattern.space, space, groups)) {
      own.renamer.content(own.worker, hypotheses(*order));
      if (Renaming shorter; fits(*order, shorter)) {
        renaming = std::move(shorter);
        space = *order;
      }
    }
    std::vector<int> witnesses, instances;
    for (std::size_t i = 0; i < space.size(); ++i) {
      const int from = pattern.space[i];
      const int to = space[i];
      if (!std::ranges::binary_search(tree.witnesses, from)) continue;
      witnesses.push_back(to);
      if (to != from) renaming.rows[rows_[from]] = rows_[to];
    }
    for (const int x : tree.instances) instances.push_back(renaming.instances.contains(x) ? renaming.instances[x] : x);
    std::size_t pairs = renaming.rows.size() + renaming.instances.size();
    for (const auto& [_, moved] : renaming.labels) pairs += moved.size();
    memory_.take(kPairBytes * pairs);
    ++grown_;
    return make(own, Subtree{.subject = 0,
                             .depth = tree.depth,
                             .witnesses = keep<int>(own, witnesses),
                             .instances = keep_set(own, instances),
                             .original = &tree,
                             .renaming = &own.renamings.emplace_back(std::move(renaming)),
                             .paths = tree.paths});
  }

  // Asks the search for a move, and grows a subtree for each of its replies.
  const Subtree* branch(ThreadState& own, View view, Position state, int ply) {
    Worker& worker = own.worker;
    Arena& arena = worker.arena;
    if (const int size = size_of(state.bits, state.words); 2 * words_for(size) <= state.words) {
      const Terms space = terms_of(arena, state.bits, state.words);
      if (const auto frame = search_.narrow(worker, view.frame, space, size)) {
        view = view.part(arena, *frame, space);
        state = state.packed(arena, space, size, loops_);
      }
    }
    Move move;
    if (!search_.shatters(worker, view.frame, state, &move))
      throw std::logic_error("the solver found no move in a state that shatters; please report this");
    const int x = view.frame.instance[move.index];
    const Menu& menu = *search_.game().menus[x];
    const int words = words_for(menu.predictions);
    std::vector<MoveReply> items = items_of(arena, menu, move);
    const auto play = [&](int reply, int prediction) {
      worker.spend(state.length());
      return search_.after(arena, view.frame, state, move.index, reply, prediction);
    };
    // In a game without offsets the tree must fit a horizon that no state holds, so it repeats nothing needlessly.
    const auto is_plain = [&](const MoveReply& item) {
      return (state.depth < kEndless && !search_.game().keeps_offsets) ||
             search_.repeats(view.frame, state, move.index, item.reply) < 0;
    };
    std::vector<MoveReply> repeated;
    std::ranges::remove_copy_if(items, std::back_inserter(repeated), is_plain);
    if (!repeated.empty()) std::erase_if(items, std::not_fn(is_plain));
    std::vector<OpenEdge> edges;
    // An earlier edge whose subtree serves this item too. Where any label may be shown, it shows the same.
    const auto served = [&](const MoveReply& item) -> OpenEdge* {
      if (disjoint_ || edges.empty()) return nullptr;
      const Arena::Scope scope(arena);
      Position child = item.wrong ? play(item.reply, 0) : Position{};
      for (OpenEdge& edge : edges) {
        const Arena::Scope inner(arena);
        worker.spend(state.words);
        if (!item.wrong) child = play(edge.reply, item.prediction);
        if (!child.lost() && edge.core.within(child)) return &edge;
      }
      return nullptr;
    };
    const auto attempt = [&](const MoveReply& item, bool join) {
      const Arena::Scope scope(arena);
      return grow(own, view, play(item.reply, item.prediction), ply + 1, join);
    };

    Word* open = arena.take<Word>(words);
    fill_lowest(open, menu.predictions);
    const auto give_predictions = [&](const MoveReply& item, OpenEdge& edge) {
      if (!item.wrong) return add_member(edge.answered, item.prediction);
      for (int w = 0; w < words; ++w) {
        edge.answered[w] |= open[w] & item.wrong[w];
        open[w] &= ~item.wrong[w];
      }
    };
    for (std::size_t i = 0; i < items.size(); ++i) {
      const MoveReply& item = items[i];
      OpenEdge* edge = served(item);
      if (!edge) {
        const Subtree* child = attempt(item, false);
        // While another thread is on it, work on the later replies; when none is left, join that thread.
        for (std::size_t later = i + 1; !child; ++later) {
          if (later < items.size() && !served(items[later])) attempt(items[later], false);
          child = attempt(item, later >= items.size());
        }
        const Position core = disjoint_ ? Position{} : core_of(arena, view, play(item.reply, item.prediction), *child);
        edge = &edges.emplace_back(OpenEdge{item.reply, arena.zeroed<Word>(words), child, core});
      } else if (item.wrong && menu.feedbacks[edge->reply] != menu.feedbacks[item.reply]) {
        edge = &edges.emplace_back(OpenEdge{item.reply, arena.zeroed<Word>(words), edge->child, edge->core});
      }
      give_predictions(item, *edge);
    }
    if (repeated.empty()) return finish(own, x, edges, words);
    const std::size_t plain = edges.size();
    for (const MoveReply& item : repeated)
      give_predictions(item, edges.emplace_back(OpenEdge{item.reply, arena.zeroed<Word>(words), nullptr, {}}));
    std::map<Key, const Subtree*> made;
    return repeat(own, {view, move.index, plain, made}, state, edges, ply);
  }

  // A node whose last replies leave the adversary all that it had.
  struct Repetition {
    const View& view;
    int index;
    std::size_t plain;  // the number of its other edges, which come first
    std::map<Key, const Subtree*>& made;
  };

  // Gives such edges their children. For an endless depth they go back to the node. Otherwise the node is made again
  // for the next state, with the same subtrees for the other edges, until some hypothesis has won.
  const Subtree* repeat(ThreadState& own, Repetition node, Position state, std::vector<OpenEdge> edges, int ply) {
    Arena& arena = own.worker.arena;
    const Frame& frame = node.view.frame;
    guard_stack(ply);
    for (OpenEdge& edge : std::span(edges).subspan(node.plain)) {
      const Arena::Scope scope(arena);
      own.worker.spend(state.length() + 20);
      const Position child = search_.after(arena, frame, state, node.index, edge.reply, 0);
      if (child.won()) {
        edge.child = leaf(own, node.view.row(lowest_member(child.bits)));
      } else if (state.depth == kEndless) {
        edge.child = leaf(own, node.view.row(search_.repeats(frame, state, node.index, edge.reply)));
        edge.again = true;
      } else {
        const Subtree*& known = node.made[child.key(arena, frame, loops_)];
        if (!known) known = repeat(own, node, child, edges, ply + 1);
        edge.child = known;
      }
    }
    const int x = frame.instance[node.index];
    return finish(own, x, edges, words_for(search_.game().menus[x]->predictions));
  }

  // The replies of a move, but for those that the others make needless.
  static std::vector<MoveReply> items_of(Arena& arena, const Menu& menu, const Move& move) {
    std::vector<MoveReply> items;
    const std::size_t words = words_for(menu.predictions);
    const std::size_t count = move.slots.size();
    if (menu.wrong.empty()) {
      for (std::size_t i = 0; i < count; i += 2) items.push_back({move.slots[i + 1], move.slots[i], nullptr});
      return items;
    }
    const Arena::Scope scope(arena);
    const auto wrong = [&](std::size_t i) { return menu.wrong.data() + move.slots[i] * words; };
    // The predictions that the replies before each one answer, and those that the kept ones after it do.
    Word* before = arena.zeroed<Word>((count + 1) * words);
    Word* after = arena.zeroed<Word>(words);
    for (std::size_t w = 0; w < count * words; ++w) before[w + words] = before[w] | wrong(w / words)[w % words];
    for (std::size_t i = count; i--;) {
      for (std::size_t w = 0; w < words; ++w) before[i * words + w] |= after[w];
      if (size_of(before + i * words, int(words)) == menu.predictions) continue;
      items.push_back({move.slots[i], 0, wrong(i)});
      for (std::size_t w = 0; w < words; ++w) after[w] |= wrong(i)[w];
    }
    return {items.rbegin(), items.rend()};
  }

  // Cuts a child down to the witnesses of its subtree.
  static Position core_of(Arena& arena, const View& view, Position child, const Subtree& tree) {
    Word* core = arena.take<Word>(child.length());
    const Arena::Scope scope(arena);
    Word* witnesses = arena.zeroed<Word>(child.words);
    for (const int bit : tree.witnesses) {
      const int h = view.rows ? int(std::lower_bound(view.rows, view.rows + view.frame.size, bit) - view.rows) : bit;
      add_member(witnesses, h);
    }
    return child.with_sets(child.words, core, [&](const Word* from, Word* to) {
      for (int w = 0; w < child.words; ++w) to[w] = from[w] & witnesses[w];
    });
  }

  const Subtree* finish(ThreadState& own, int x, const std::vector<OpenEdge>& edges, int words) {
    Subtree tree{x, 0};
    std::vector<Branch> branches;
    std::vector<int> witnesses;
    std::vector<int> instances{x};
    std::vector<Word> answered;
    for (const OpenEdge& edge : edges) answered.insert(answered.end(), edge.answered, edge.answered + words);
    const Word* kept = keep<Word>(own, answered).data();
    tree.paths = 0;
    for (const auto& [reply, _, child, core, again] : edges) {
      branches.push_back({reply, kept + branches.size() * words, child, again});
      tree.depth = std::max(tree.depth, child->depth + 1);
      tree.paths = std::min(tree.paths + child->paths, kFewPaths);
      if (!disjoint_) witnesses.insert(witnesses.end(), child->witnesses.begin(), child->witnesses.end());
      if (symmetry_) instances.insert(instances.end(), child->instances.begin(), child->instances.end());
    }
    own.worker.spend(4 * witnesses.size());
    ++grown_;
    tree.branches = keep<Branch>(own, branches);
    tree.witnesses = keep_set(own, witnesses);
    if (symmetry_) tree.instances = keep_set(own, instances);
    return make(own, tree);
  }

  std::vector<int> hypotheses(std::span<const int> bits) const {
    std::vector<int> found;
    for (const int bit : bits) found.push_back(rows_[bit]);
    return found;
  }

  // Copies to memory that lasts as long as the tree.
  template <class T>
  std::span<T> keep(ThreadState& own, std::span<const T> items) {
    memory_.take((items.size_bytes() + 63) / 64 * 64);
    T* kept = own.lasting.take<T>(items.size());
    return {kept, std::uninitialized_copy(items.begin(), items.end(), kept)};
  }

  std::span<const int> keep_set(ThreadState& own, std::vector<int>& items) {
    std::ranges::sort(items);
    return keep<int>(own, {items.begin(), std::unique(items.begin(), items.end())});
  }

  template <class T>
  T* make(ThreadState& own, const T& item) {
    return keep<T>(own, {&item, 1}).data();
  }

  static constexpr int kSharedDepth = 6;
  static constexpr std::size_t kFewPaths = 24;    // a smaller tree is easier to read as it is
  static constexpr std::size_t kPairBytes = 200;  // here and in Python
  static constexpr std::int64_t kMostCompared = 1 << 20;

  const Search& search_;
  const Loops& loops_;
  const std::span<const int> rows_;
  const Naming& naming_;
  const bool disjoint_, symmetry_;
  MemoryAllowance memory_;
  StateTable<const Subtree*> trees_{memory_};  // null while it is being grown
  StateTable<const Pattern*> patterns_{memory_};
  std::mutex mutex_;
  std::deque<ThreadState> thread_states_;
  std::atomic<std::size_t> grown_ = 0;
};

FlatTree grow_tree(ThreadPool& pool, const Search& search, const Loops& loops, Position start,
                   const TreeOptions& options, const Progress& progress) {
  Grower grower(search, loops, options.rows, options.naming, options.disjoint, options.memory);
  const Poll poll = [&] { progress(grower.done()); };
  const Subtree* root = pool.run(poll, [&](Worker& worker) { return grower.work(worker, start); });
  return Flattener(search.game(), options, poll).flatten(*root);
}

}  // namespace dimsolve
