// The frames of a game with several bitsets an instance, and the steps that its searches share.
#pragma once

#include <numeric>

#include "repack.hpp"
#include "search.hpp"

namespace dimsolve {

class SlotFrames {
 public:
  SlotFrames(const Game& game, const Loops& loops, const Poll& poll) : game_(game), loops_(loops) {
    const Codes& codes = game_.codes;
    int* instance = table_.take<int>(codes.instances);
    std::iota(instance, instance + codes.instances, 0);
    // Instances with about as many slots share a block, so little of it is padding.
    std::stable_sort(instance, instance + codes.instances, [&](int a, int b) { return slots(a) > slots(b); });
    const int blocks = blocks_for(codes.instances);
    std::size_t* first = table_.zeroed<std::size_t>(blocks + 1);
    for (int b = 0; b < blocks; ++b) first[b + 1] = first[b] + slots(instance[b * kLanes]);
    Key* keys = table_.take<Key>(codes.hypotheses);
    for (int h = 0; h < codes.hypotheses; ++h) keys[h] = absorb({}, Word(h) * 0x9e3779b97f4a7c15);
    root_ = {codes.hypotheses, words_for(codes.hypotheses), codes.instances, instance, first};
    root_.keys = keys;
    same_predictions_ = std::ranges::count(game_.menus, game_.menus[0]) == codes.instances ||
                        std::ranges::all_of(game_.menus, [](const Menu* menu) { return menu->wrong.empty(); });
    list_predictions(table_, root_);
    codes.visit([&](auto* matrix) { fill(matrix, poll); });
  }

  const Frame& root() const { return root_; }
  int slots(int instance) const { return game_.menus[instance]->slots(); }

  // Keeps the instances that are `wanted`, and `live` once packed.
  template <class Live>
  Frame repack(Worker& worker, const Frame& from, Terms terms, int size, const bool* wanted, Live live) const {
    Frame to = repacked(worker, loops_, from, terms, size, wanted, [&](const Frame& frame, Word* packed, int x) {
      return worker.spend(slots(x) * terms.count / 4 + 1), live(frame, packed, *game_.menus[x]);
    });
    if (!same_predictions_ && to.instances) list_predictions(worker.arena, to);
    return to;
  }

 private:
  void list_predictions(Arena& arena, Frame& frame) const {
    const int lanes = blocks_for(frame.instances) * kLanes;
    Word *wrong = arena.zeroed<Word>(slots_of(frame) * kLanes), *everything = arena.take<Word>(lanes);
    for (int i = 0; i < lanes; ++i) {
      // A lane of padding has no hypotheses, so it may have the last instance's menu.
      const Menu& menu = *game_.menus[frame.instance[std::min(i, frame.instances - 1)]];
      fill_lowest(everything + i, std::min(menu.predictions, 64));
      const std::size_t words = words_for(menu.predictions);
      for (std::size_t s = 0; s * words < menu.wrong.size(); ++s)
        wrong[(frame.first[i / kLanes] + s) * kLanes + i % kLanes] = menu.wrong[s * words];
    }
    frame.wrong = wrong, frame.everything = everything;
  }

  // Reads the matrix in strips of 64 rows and a block of columns, which stay in the cache.
  template <class Code>
  void fill(const Code* matrix, const Poll& poll) {
    const std::size_t stride = std::size_t(root_.words) * kLanes, instances = root_.instances;
    Word* masks = table_.take<Word>(slots_of(root_) * stride);
    root_.masks = masks;
    std::vector<Word> holders(std::size_t(*std::max_element(matrix, matrix + root_.size * instances)) + 1);
    std::size_t work = 0;
    for (int b = 0; b < blocks_for(root_.instances); ++b)
      for (int w = 0; w < root_.words; ++w) {
        Word* block = masks + root_.first[b] * stride + w * kLanes;
        for (std::size_t s = 0; s < root_.first[b + 1] - root_.first[b]; ++s)
          std::fill_n(block + s * stride, kLanes, 0);
        for (int i = b * kLanes; i < std::min((b + 1) * kLanes, root_.instances); ++i) {
          const Code* codes = matrix + std::size_t(w) * 64 * instances + root_.instance[i];
          const int rows = std::min(64, root_.size - w * 64);
          for (int h = 0; h < rows; ++h) holders[codes[h * instances]] |= Word(1) << h;
          Word* slot = block + i % kLanes;
          for (const auto& cells : game_.menus[root_.instance[i]]->cells) {
            for (const std::uint32_t cell : cells) *slot |= cell < holders.size() ? holders[cell] : 0;
            slot += stride, work += cells.size();
          }
          for (int h = 0; h < rows; ++h) holders[codes[h * instances]] = 0;
          if ((work += 128) > 1 << 22) poll(), work = 0;
        }
      }
  }

  const Game& game_;
  const Loops& loops_;
  Arena table_;
  Frame root_;
  bool same_predictions_;  // then every frame can use the first one's list
};

class SlotSearch : public Search {
 public:
  SlotSearch(Game game, Switches switches, const Loops& loops, const Poll& poll)
      : Search(std::move(game), switches, loops), frames_(game_, loops, poll) {
    root_ = frames_.root();
  }

 protected:
  int slots(int instance) const { return frames_.slots(instance); }

  template <class Live>
  Frame repack(Worker& worker, const Frame& frame, Terms space, int size, Live live) const {
    bool* all = worker.arena.take<bool>(frame.instances);
    return std::fill_n(all, frame.instances, true), frames_.repack(worker, frame, space, size, all, live);
  }

  // Gives the candidates, which are in order, their indices in a frame that lacks only useless instances.
  template <class Moved>
  static void renumber(const Frame& from, const Frame& to, std::span<Candidate> candidates, Moved moved) {
    for (int index = 0; Candidate& candidate : candidates) {
      while (to.instance[index] != from.instance[candidate.index]) ++index;
      if (index != candidate.index) moved(std::exchange(candidate.index, index), index);
    }
  }

  // `scans` is a guess at how many scans the state's children will take.
  bool worth_repacking(const Frame& frame, int size, int scans) const {
    const int words = words_for(size);
    return on_.repack && words < frame.words && scans * (frame.words - words) >= 20 * frame.words;
  }

  // Whether to `sift` a state's candidates. It does not see symmetry, so it gives way to that.
  bool sifts(Worker& worker, int size, int depth, const Move* move) const {
    return on_.sifting && !move && depth >= 2 && size <= 64 * kSiftedWords && !worker.symmetric.has_paid() &&
           (!on_.gates || worker.stubborn[std::min(depth, 31)].is_below(0.4f));
  }

  // Drops the candidates at which the learner's best guess leaves only children that their own scans refute.
  //
  // Where that is most of them, this is most of the search. So it is one loop on a bare copy of the table, with no
  // keys, scores or sorting, and hardly a branch that the processor cannot foresee. `list(frame, candidate, add)` calls
  // `add(word, counts)` for each reply, where `word(w)` is a word of its child.
  template <class List>
  int sift(Worker& worker, const Frame& frame, Terms terms, int size, int depth, std::span<Candidate> candidates,
           decltype(Loops::sift_covers) scan, Weight need, List list) const {
    Arena& arena = worker.arena;
    const Arena::Scope scope(arena);
    Frame packed = frame;
    const int words = packed.words = words_for(size);
    const std::int64_t cost = slots_of(frame) * words;
    if (size < frame.size)
      packed.masks = arena.take<Word>(cost * kLanes), pack_frame(worker, loops_, frame, terms, packed);
    const std::size_t most = candidates.size() * frame.first[1] + 1;
    Word* children = arena.take<Word>(most * words);
    int *owners = arena.take<int>(most), total = 0, left = 0;
    for (int owner = 0; const Candidate& candidate : candidates) {
      list(packed, candidate, [&](auto word, bool counts) {
        for (int w = 0; w < words; ++w) children[std::size_t(total) * words + w] = word(w);
        owners[total] = owner, total += counts;
      });
      ++owner;
    }
    bool *open = arena.take<bool>(total), *kept = arena.zeroed<bool>(candidates.size());
    for (int done = 0, batch = int(1 + (1 << 16) / cost); done < total; done += batch) {
      worker.spend(std::min(batch, total - done) * cost);
      scan(packed, children + std::size_t(done) * words, std::min(batch, total - done), need, open + done);
    }
    for (int j = 0; j < total; ++j) kept[owners[j]] |= open[j];
    for (std::size_t i = 0; i < candidates.size(); ++i) candidates[left] = candidates[i], left += kept[i];
    worker.states += total, worker.stubborn[std::min(depth, 31)].add(float(left) / float(candidates.size()));
    return left;
  }

  const SlotFrames frames_;
};

}  // namespace dimsolve
