// The frames of a game with several bitsets an instance, and the steps that its searches share.
//
// Each slot of each instance is stored as a bitset of hypotheses, so a child is one AND away from its parent. The table
// takes a bit for each hypothesis and slot, which is why Python refuses a game with too many replies.
#pragma once

#include "repack.hpp"
#include "search.hpp"

namespace dimsolve {

class SlotFrames {
 public:
  SlotFrames(const Game& game, const Loops& loops, const Poll& poll);

  const Frame& root() const { return root_; }
  int slots(int instance) const { return game_.menus[instance]->slots(); }

  // Keeps the instances that are `wanted`, and `live` once packed.
  template <class Live>
  Frame repack(Worker& worker, const Frame& from, Terms terms, int size, const bool* wanted, Live live) const {
    Frame to = repacked(worker, loops_, from, terms, size, wanted, [&](const Frame& frame, Word* packed, int x) {
      worker.spend(slots(x) * terms.count / 4 + 1);
      return live(frame, packed, *game_.menus[x]);
    });
    if (!same_predictions_ && to.instances) list_predictions(worker.arena, to);
    return to;
  }

 private:
  void list_predictions(Arena& arena, Frame& frame) const;

  template <class Code>
  void fill(const Code* matrix, const Poll& poll);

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
    std::fill_n(all, frame.instances, true);
    return frames_.repack(worker, frame, space, size, all, live);
  }

  // `scans` is a guess at how many scans the state's children will take.
  bool worth_repacking(const Frame& frame, int size, int scans) const {
    const int words = words_for(size);
    return switches_.repack && words < frame.words && scans * (frame.words - words) >= 20 * frame.words;
  }

  // Whether to `sift` a state's candidates. It does not see symmetry, so it gives way to that.
  bool sifts(Worker& worker, int size, int depth, const Move* move) const {
    return switches_.sifting && !move && depth >= 2 && size <= 64 * kSiftedWords && !worker.symmetry_gate.has_paid() &&
           (!switches_.gates || worker.left_by_sifting[std::min(depth, 31)].is_below(0.4f));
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
    const int words = words_for(size);
    packed.words = words;
    const std::int64_t cost = slots_of(frame) * words;
    if (size < frame.size) {
      packed.masks = arena.take<Word>(cost * kLanes);
      pack_frame(worker, loops_, frame, terms, packed);
    }
    const std::size_t most = candidates.size() * frame.first[1] + 1;
    Word* children = arena.take<Word>(most * words);
    int* owners = arena.take<int>(most);
    int total = 0;
    int left = 0;
    for (int owner = 0; const Candidate& candidate : candidates) {
      list(packed, candidate, [&](auto word, bool counts) {
        for (int w = 0; w < words; ++w) children[std::size_t(total) * words + w] = word(w);
        owners[total] = owner;
        total += counts;
      });
      ++owner;
    }
    bool* open = arena.take<bool>(total);
    bool* kept = arena.zeroed<bool>(candidates.size());
    const int batch = int(1 + (1 << 16) / cost);
    for (int done = 0; done < total; done += batch) {
      const int count = std::min(batch, total - done);
      worker.spend(count * cost);
      scan(packed, children + std::size_t(done) * words, count, need, open + done);
    }
    for (int j = 0; j < total; ++j) kept[owners[j]] |= open[j];
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      candidates[left] = candidates[i];
      left += kept[i];
    }
    worker.states += total;
    worker.left_by_sifting[std::min(depth, 31)].add(float(left) / float(candidates.size()));
    return left;
  }

  const SlotFrames frames_;
};

}  // namespace dimsolve
