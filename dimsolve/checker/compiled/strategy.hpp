// The upper bound: every listed state must be refuted by looking ahead, or be a renaming of one that is.
//
// No state is stored. Each is played again from the start when it is needed, on the hypotheses of the subtable in hand.
#pragma once

#include <memory>
#include <optional>

#include "agreement.hpp"
#include "lookahead.hpp"

namespace checker {

// Arrays of numbers, end to end.
struct Links {
  std::span<const int> starts, numbers;
  int size() const { return int(starts.size()) - 1; }
  std::span<const int> operator[](int i) const { return numbers.subspan(starts[i], starts[i + 1] - starts[i]); }
};

struct Strategy {
  std::vector<int> rows;    // those alive at the start, in the file's order
  std::vector<int> groups;  // of each
  std::vector<Standing> standings;
  Count rounds;
  std::span<const int> parents, steps;   // of state 1, state 2, ...
  std::vector<std::array<int, 2>> step;  // an instance, and a reply of its menu
  Links cites, renamed, matched;
  bool counts_anywhere;

  // The entries of "renamed", and then those of "matched".
  int renamings() const { return renamed.size() + matched.size(); }
  std::span<const int> renaming(int i) const { return i < renamed.size() ? renamed[i] : matched[i - renamed.size()]; }
};

// The most states that are listed or cited under one, and the most rounds from the start to any.
inline std::pair<int, int> extent(std::span<const int> parents, Links cites, const Threads& threads) {
  std::vector<int> under(parents.size() + 1), depth(parents.size() + 1);
  for (int n = 0; const int parent : parents) {
    threads.poll();
    ++under[parent];
    depth[++n] = depth[parent] + 1;
  }
  for (int i = 0; i < cites.size(); ++i) {
    threads.poll();
    under[cites[i][0]] += int(cites[i].size()) - 1;
  }
  return {std::ranges::max(under), std::ranges::max(depth)};
}

class StrategyCheck {
 public:
  StrategyCheck(const Table& table, const Board& board, const Strategy& strategy, Vectors vectors,
                const Threads& threads)
      : board_(board),
        strategy_(strategy),
        vectors_(vectors),
        whole_(std::make_shared<Subtable>(board, table, strategy.rows, threads)),
        count_(int(strategy.parents.size()) + 1),
        parents_(strategy.parents.begin(), strategy.parents.end()),
        index_(table.width),
        place_(table.size, -1),
        copy_(count_),
        sizes_(count_, 1) {
    for (int i = 0; i < table.width; ++i) index_[whole_->instances[i]] = i;
    start_ = {strategy.rounds, whole_->words, strategy.standings, {}};
    start_.bits.resize(start_.planes() * start_.words);
    for (int i = 0; i < whole_->size; ++i) {
      threads.poll();
      place_[strategy.rows[i]] = i;
      start_.bits[i / 64] |= Word(1) << i % 64;
      const_cast<Word*>(start_.set(strategy.groups[i]))[i / 64] |= Word(1) << i % 64;
    }
    if (strategy.matched.size()) agreement_.emplace(table, strategy.rows, threads);
    if (strategy.counts_anywhere) find_repeats(threads);
    for (int n = count_ - 1; n; --n) {
      threads.poll();
      sizes_[parents_[n - 1]] += sizes_[n];
    }
    under_ = group(threads, [&](auto add) {
      for (int n = 1; n < count_; ++n) add(parents_[n - 1], n);
      for (int i = 0; i < strategy.cites.size(); ++i)
        for (const int cited : strategy.cites[i].subspan(1)) add(strategy.cites[i][0], ~cited);
    });
    renamings_ = group(threads, [&](auto add) {
      for (int i = 0; i < strategy.renamings(); ++i) {
        const std::span entry = strategy.renaming(i);
        add(entry[1], i);
        if (entry[0] != entry[1]) copy_[entry[0]] = true;
      }
    });
    pool_.add({0, whole_});
  }

  // Every thread of the threads calls this.
  void work(Threads& threads) {
    Workspace workspace{threads, {board_, vectors_, threads}, {board_, vectors_, threads}};
    pool_.work(threads, [&](const Job& job, std::vector<Job>& more) {
      check(job, more, workspace);
      if (++workspace.done % 256 == 0) threads.done += 256;
    });
  }

 private:
  struct Job {
    int state;
    std::shared_ptr<const Subtable> subtable;  // has all of its hypotheses
  };

  // What one thread works with.
  struct Workspace {
    const Threads& threads;
    Lookahead near, far;
    State spread{}, state{}, other{}, spare{};
    std::vector<State> others{};
    std::vector<int> path{};
    std::vector<int>
        places{};  // for each hypothesis of the whole subtable, one more than its place in an original, or 0
    std::vector<Slice> slices{};
    std::size_t done = 0;
  };

  // A state's hypotheses in the order that a guide gives.
  struct Ranking {
    Guide guide;
    std::vector<int> order;
  };

  struct Groups {
    std::vector<int> starts, numbers;
    std::span<const int> operator[](int n) const { return Links{starts, numbers}[n]; }
  };

  // `list(add)` calls add(state, number) for each number that belongs to a state.
  template <class List>
  Groups group(const Threads& threads, List list) const {
    Groups groups{std::vector<int>(count_ + 2), {}};
    list([&](int n, int) {
      threads.poll();
      ++groups.starts[n + 2];
    });
    std::partial_sum(groups.starts.begin(), groups.starts.end(), groups.starts.begin());
    groups.numbers.resize(groups.starts.back());
    list([&](int n, int number) {
      threads.poll();
      groups.numbers[groups.starts[n + 1]++] = number;
    });
    return groups;
  }

  // A spread state has a word for each slice of a subtable's origin, with its bits where the whole subtable has them.
  bool play(const State& spread, int n, const std::vector<Slice>& origin, State& to) const {
    const auto [x, reply] = strategy_.step[strategy_.steps[n - 1]];
    const Word* mask = whole_->mask(index_[x], reply);
    const std::size_t part = whole_->part();
    const auto at = [&](std::size_t k, std::size_t w) { return mask[k * part + std::size_t(origin[w].word) * kSide]; };
    return board_.play(spread, board_.menu(x).replies[reply], at, to);
  }

  void play_listed(const State& spread, int n, const std::vector<Slice>& origin, State& to) const {
    if (!play(spread, n, origin, to) || board_.counting_refutes(to))
      throw Refusal{n, -1, "counting refutes it already"};
    if (to.won()) throw Refusal{n, -1, "the adversary has won"};
  }

  void replay(int n, const std::vector<Slice>& origin, State& spread, Workspace& workspace) const {
    spread.rounds = start_.rounds;
    spread.standings = start_.standings;
    spread.words = int(origin.size());
    spread.bits.resize(origin.size() * start_.planes());
    for (std::size_t plane = 0, i = 0; i < spread.bits.size(); ++plane)
      for (const Slice& slice : origin) spread.bits[i++] = start_.bits[plane * start_.words + slice.word] & slice.bits;
    for (workspace.path.clear(); n; n = parents_[n - 1]) workspace.path.push_back(n);
    for (auto step = workspace.path.rbegin(); step != workspace.path.rend(); ++step) {
      workspace.threads.poll();
      play(spread, *step, origin, workspace.spare);
      std::swap(spread, workspace.spare);
    }
  }

  void pack(const State& spread, const Subtable& subtable, State& to, Workspace& workspace) const {
    to.rounds = spread.rounds;
    to.standings = spread.standings;
    to.words = subtable.words;
    const std::size_t planes = to.planes();
    to.bits.resize(planes * to.words);
    workspace.slices = subtable.origin;
    for (int w = 0; Slice& slice : workspace.slices) slice.word = w++;
    vectors_.squeeze({workspace.slices, workspace.slices.size(), std::size_t(to.words), 1, 1}, spread.bits.data(),
                     to.bits.data(), planes);
  }

  void load(int n, const Subtable& subtable, Workspace& workspace) const {
    replay(n, subtable.origin, workspace.spread, workspace);
    pack(workspace.spread, subtable, workspace.state, workspace);
  }

  // Moves the state that is loaded to a subtable of its own.
  std::shared_ptr<const Subtable> narrow(int n, const Subtable& subtable, Workspace& workspace) const {
    std::vector<Slice> where = slices_of(workspace.spread.bits.data(), workspace.spread.words);
    for (Slice& slice : where) slice.word = subtable.origin[slice.word].word;
    auto own = std::make_shared<Subtable>(subtable, slices_of(workspace.state.bits.data(), subtable.words), where,
                                          vectors_, workspace.threads);
    load(n, *own, workspace);
    return own;
  }

  // Whether a state of this size, with those listed below it, is checked sooner on a subtable of its own.
  bool narrowing_pays(int n, Count size, const Subtable& subtable) const {
    // Each listed state weighs the children of about one more state for each instance (U10).
    const double weighings = double(sizes_[n]) * double(subtable.instances.size());
    const bool saves_words = weighings * (subtable.words - words_for(size)) >= kSubtableCost * subtable.words;
    const bool saves_instances =
        sizes_[n] >= kManyStates && 2 * size <= subtable.size && subtable.instances.size() > Subtable::kManyInstances;
    return saves_words || saves_instances;
  }

  void check(const Job& job, std::vector<Job>& more, Workspace& workspace) const {
    const int n = job.state;
    std::shared_ptr<const Subtable> subtable = job.subtable;
    if (copy_[n] && !renamings_[n].empty())
      throw Refusal{strategy_.renaming(renamings_[n][0])[0], -1,
                    "it is a renaming of a state that is itself only a renaming"};
    if (copy_[n] && under_[n].empty()) return;
    load(n, *subtable, workspace);
    const Count size = workspace.state.size();
    if ((narrowing_pays(n, size, *subtable) && listed_.empty()) || !renamings_[n].empty())
      subtable = narrow(n, *subtable, workspace);
    std::optional<Orbits> orbits;
    if (!renamings_[n].empty()) {
      check_renamings(n, *subtable, orbits, workspace);
      load(n, *subtable, workspace);
    }
    std::size_t count = 0;
    for (const int entry : under_[n]) {
      workspace.threads.poll();
      if (entry < 0) {
        replay(~entry, subtable->origin, workspace.other, workspace);
      } else {
        play_listed(workspace.spread, entry, subtable->origin, workspace.other);
        more.push_back({entry, subtable});
      }
      if (count == workspace.others.size()) workspace.others.emplace_back();
      pack(workspace.other, *subtable, workspace.others[count++], workspace);
    }
    if (copy_[n]) return;
    const auto refuted = [&](const State& child) {
      for (const State& other : std::span(workspace.others.data(), count))
        if (board_.within(child, other)) return true;
      return listed_.empty() ? workspace.far.is_last(*subtable, child) : std::ranges::binary_search(listed_, child);
    };
    const int x = workspace.near.unanswered(*subtable, workspace.state, refuted, orbits ? &*orbits : nullptr);
    if (x < 0) return;
    load(n, *whole_, workspace);
    if (!workspace.near.has_fixed_predictor(*whole_, workspace.state))
      throw Refusal{n, -1, "the learner has no safe prediction at instance " + std::to_string(x)};
  }

  // U11, for the renamings of the state that is loaded on its own subtable.
  void check_renamings(int original, const Subtable& subtable, std::optional<Orbits>& orbits,
                       Workspace& workspace) const {
    const State theirs = workspace.state;
    const std::vector<Move> usual = moves(board_, subtable, workspace.threads);
    std::vector<int>& places = workspace.places;
    places.resize(whole_->size);
    for (int count = 0; const Slice& slice : subtable.origin)
      for (Word left = slice.bits; left; left &= left - 1) places[64 * slice.word + std::countr_zero(left)] = ++count;
    std::vector<Ranking> rankings;
    std::vector<Word> turned;  // the subtable's rows, once they are needed
    for (const int i : renamings_[original]) {
      const std::span entry = strategy_.renaming(i);
      const int n = entry[0];
      const bool is_matched = i >= strategy_.renamed.size();
      const Refusal refusal{n, -1, "it is not a renaming of state " + std::to_string(original)};
      std::vector<int> images;
      for (const int h : entry.subspan(is_matched ? entry.size() : 2)) {
        if (place_[h] < 0 || !places[place_[h]]) throw refusal;
        images.push_back(places[place_[h]] - 1);
      }
      const Subtable& wide = n == original ? subtable : *whole_;
      load(n, wide, workspace);
      if (!workspace.state.groups() ||
          workspace.state.size() != (images.empty() ? subtable.size : Count(images.size())))
        throw refusal;
      const auto own = n == original ? nullptr : narrow(n, wide, workspace);
      if (is_matched) images = matched_images(entry, own.get(), subtable, rankings, workspace.threads);
      State& image = workspace.other = theirs;
      if (!images.empty()) {
        image.words = workspace.state.words;
        image.bits.clear();
        for (std::size_t w = 0; w < theirs.bits.size(); w += theirs.words) gather(&theirs.bits[w], images, image.bits);
      }
      if (!own && !orbits) orbits.emplace(subtable.instances.size());
      std::vector<Move> mine, moved;
      if (own) mine = moves(board_, *own, workspace.threads);
      if (!images.empty()) {
        if (turned.empty()) turned = subtable.rows(workspace.threads);
        moved = moves(board_, Subtable(subtable, turned, images, workspace.threads), workspace.threads);
      }
      const auto link = [&](auto from, auto to) {
        if (!own) orbits->link(from, to);
      };
      if (!board_.within(workspace.state, image) || !match(own ? mine : usual, images.empty() ? usual : moved, link))
        throw refusal;
    }
    for (const Slice& slice : subtable.origin) std::fill_n(&places[64 * slice.word], std::bit_width(slice.bits), 0);
  }

  // The images that an entry of "matched" stands for. Without a subtable of its `own`, it is an automorphism.
  //
  // The entries of one original usually name it alike on one side, so `rankings` keeps its first order and its latest.
  std::vector<int> matched_images(std::span<const int> entry, const Subtable* own, const Subtable& original,
                                  std::vector<Ranking>& rankings, const Threads& threads) const {
    const auto guide_of = [&](int side) {
      Guide guide{entry[2 + side], {}};
      for (std::size_t k = 4 + side; k < entry.size(); k += 2) guide.instances.push_back(entry[k]);
      return guide;
    };
    const auto ranked = [&](const Subtable& some, const Guide& guide) {
      std::vector<int> alive(some.size);
      for (int* next = alive.data(); const Slice& slice : some.origin)
        for (Word left = slice.bits; left; left &= left - 1) *next++ = 64 * slice.word + std::countr_zero(left);
      return agreement_->order(alive, guide, threads);
    };
    const auto of_original = [&](const Guide& guide) {
      if (const auto known = std::ranges::find(rankings, guide, &Ranking::guide); known != rankings.end())
        return known->order;
      if (rankings.size() == 2) rankings.pop_back();
      return rankings.emplace_back(Ranking{guide, ranked(original, guide)}).order;
    };
    const std::vector<int> from = own ? ranked(*own, guide_of(0)) : of_original(guide_of(0));
    const std::vector<int> to = of_original(guide_of(1));
    std::vector<int> images(from.size());
    for (std::size_t k = 0; k < from.size(); ++k) images[from[k]] = to[k];
    return images;
  }

  // In version 1 a state that is listed anywhere is refuted, and a repeat stands for the first.
  void find_repeats(const Threads& threads) {
    std::vector<State> states(count_);
    states[0] = start_;
    for (int n = 1; n < count_; ++n) {
      threads.poll();
      play_listed(states[parents_[n - 1]], n, whole_->origin, states[n]);
    }
    std::vector<int> order(count_), first(count_);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, [&](int a, int b) {
      threads.poll();
      return states[a] < states[b];
    });
    for (int same = 0; const int n : order) {
      copy_[n] = !listed_.empty() && listed_.back() == states[n];
      if (!copy_[n]) {
        same = n;
        listed_.push_back(std::move(states[n]));
      }
      first[n] = same;
    }
    for (int& parent : parents_) parent = first[parent];
  }

  static constexpr double kSubtableCost = 20;  // in weighings
  static constexpr int kManyStates = 8;

  const Board& board_;
  const Strategy& strategy_;
  const Vectors vectors_;
  const std::shared_ptr<const Subtable> whole_;
  const int count_;
  std::vector<int> parents_;
  std::vector<int> index_, place_;  // on the whole subtable, of each instance and of each row
  std::vector<char> copy_;          // whether another state answers for it
  std::vector<int> sizes_;          // the states listed from each one down
  std::optional<Agreement> agreement_;
  State start_;
  std::vector<State> listed_;  // sorted; only in version 1
  Groups under_;               // the states listed under each, and the complements of those cited
  Groups renamings_;           // the entries that name each as the original
  Pool<Job> pool_;
};

}  // namespace checker
