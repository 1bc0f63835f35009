// The search for a shattered set of instances, on the frames of the split game.
//
// The instances chosen so far part the hypotheses into blocks, one for each pattern of labels. If r more are to come,
// every block needs 2^r hypotheses, so an instance that cuts some block too unevenly leaves the whole branch. After an
// instance has been tried, so does its orbit under the automorphisms that keep each block.

#include "vc.hpp"

namespace dimsolve {

class VcSearch {
 public:
  VcSearch(const Search& splits, const Loops& loops)
      : splits_(splits), loops_(loops), symmetry_(splits.switches().symmetry && splits.switches().orbits) {}

  // So many instances that are shattered, or none.
  std::vector<int> find(Worker& worker, int size) const {
    Arena& arena = worker.arena;
    const int rows = splits_.root().size;
    if (size > 30 || !(rows >> size)) return {};
    Block all = range(arena, 0, rows);
    const Frame distinct = splits_.narrow(worker, splits_.root(), all.terms, rows).value();
    Candidate* even = arena.take<Candidate>(distinct.instances + kLanes);
    const int count = loops_.scan_splits(distinct, all.terms, rows, 1 << (size - 1), INT_MAX, even);
    std::stable_sort(even, even + count, [](const Candidate& a, const Candidate& b) { return a.score > b.score; });
    std::vector<int> found;
    extend(worker, repack(worker, {distinct, {&all, 1}, nullptr}, std::span(even, count)), size, {}, 0, found);
    return found;
  }

 private:
  struct Block {
    Terms terms;
    int size;
  };

  struct Node {
    Frame frame;
    std::span<Block> blocks;  // the smaller ones first, roughly, since they rule out the most
    std::uint8_t* usable;     // a bit for each instance
  };

  // The block of so many neighbouring hypotheses.
  static Block range(Arena& arena, int begin, int size) {
    Term* terms = arena.take<Term>(size / 64 + 2);
    int count = 0;
    for (int at = begin, end = begin + size, next; at < end; at = next) {
      next = std::min(end, at / 64 * 64 + 64);
      terms[count++] = {std::uint32_t(at / 64), ~Word(0) >> (64 - (next - at)) << at % 64};
    }
    return {{terms, count}, size};
  }

  // Whether `more` usable instances shatter every block. If so, they are added to `found`.
  bool extend(Worker& worker, Node node, int more, Key chosen, int ply, std::vector<int>& found) const {
    ++worker.states;
    int count = 0;
    for (const Block& block : node.blocks) {
      worker.spend(slots_of(node.frame) * block.terms.count + 8);
      count = loops_.keep_splits(node.frame, block.terms, block.size, 1 << (more - 1), node.usable);
      if (count < more) return false;
    }
    Candidate* candidates = worker.arena.take<Candidate>(count);
    Key key = scramble(chosen);
    for (int b = 0, i = 0; i < count; ++b)
      for (unsigned left = node.usable[b]; left; left &= left - 1, ++i) {
        candidates[i] = {count - i, b * kLanes + std::countr_zero(left), 0};
        if (ply <= kSharedPlies) key = key + name(node.frame, candidates[i].index);
      }
    if (more == 1) {
      found.push_back(node.frame.instance[candidates[0].index]);
      return true;
    }
    // No question comes up twice, but the threads must see each other's answers.
    if (ply <= kSharedPlies && worker.pool.memo.find(key, more) == Verdict::kRefuted) return false;
    if (more >= kPackedDepth) {
      node = repack(worker, node, std::span(candidates, count));
      for (int i = 0; i < count; ++i) candidates[i].index = i;
    }
    count -= more - 1;
    Gate::Account account(worker.symmetry_gate, more, worker.work, count);
    const int* orbits = nullptr;
    int left = count;
    bool looks = symmetry_ && more >= kPackedDepth;
    const bool extends = any_candidate(worker, key, ply, candidates, count, [&](const Candidate& candidate) {
      if (looks && account.pays(left, Symmetry::unit(node.frame, node.frame.size))) {
        looks = false;
        orbits = orbits_of(worker, node, account);
      }
      const int index = candidate.index;
      --left;
      if (orbits && orbits[index] < index) return false;
      const Arena::Scope scope(worker.arena);
      const Node child = choose(worker, node, index, orbits);
      if (!extend(worker, child, more - 1, chosen + name(node.frame, index), ply + 1, found)) return false;
      found.push_back(node.frame.instance[index]);
      return true;
    });
    account.close(std::min(count - 1, spared(node, orbits)));
    if (!extends && ply <= kSharedPlies) worker.remember(key, more, false);
    return extends;
  }

  static Key name(const Frame& frame, int index) { return absorb({}, Word(frame.instance[index])); }

  // The sets that have this instance, and none that is earlier or in the orbit of an earlier one.
  static Node choose(Worker& worker, const Node& node, int index, const int* orbits) {
    Arena& arena = worker.arena;
    const std::size_t count = node.blocks.size();
    const std::size_t bytes = blocks_for(node.frame.instances);
    Node child{node.frame, {arena.take<Block>(2 * count), 2 * count}, arena.take<std::uint8_t>(bytes)};
    std::copy_n(node.usable, bytes, child.usable);
    std::fill_n(child.usable, index / kLanes, 0);
    child.usable[index / kLanes] &= 0xfe << index % kLanes;
    for (int i = index; orbits && i < node.frame.instances; ++i)
      child.usable[i / kLanes] &= ~((orbits[i] < index) << i % kLanes);
    std::size_t total = 0;
    for (const Block& block : node.blocks) total += block.terms.count;
    worker.spend(4 * total + bytes);
    Term* terms = arena.take<Term>(2 * total);
    const Word* side = column(node.frame, index);
    for (std::size_t b = 0; b < count; ++b) {
      Block halves[2];
      for (Word flip = 0; Block& half : halves) {
        half = {{terms, 0}, 0};
        for (const Term& term : std::span(node.blocks[b].terms.at, node.blocks[b].terms.count))
          if (const Word bits = term.bits & (side[std::size_t(term.word) * kLanes] ^ flip)) {
            *terms++ = {term.word, bits};
            ++half.terms.count;
            half.size += std::popcount(bits);
          }
        flip = ~flip;
      }
      const bool swapped = halves[1].size < halves[0].size;
      child.blocks[b] = halves[swapped];
      child.blocks[count + b] = halves[!swapped];
    }
    return child;
  }

  // A frame of these instances alone, in which the hypotheses of each block are next to each other.
  Node repack(Worker& worker, Node node, std::span<const Candidate> kept) const {
    Arena& arena = worker.arena;
    std::ranges::stable_sort(node.blocks, {}, &Block::size);
    const Frame from = node.frame;
    Term* const terms = arena.take<Term>(from.size);
    Term* end = terms;
    for (int begin = 0; Block& block : node.blocks) {
      end = std::copy_n(block.terms.at, block.terms.count, end);
      block = range(arena, begin, block.size);
      begin += block.size;
    }
    Frame& to = node.frame;
    to.instances = int(kept.size());
    int* instance = arena.take<int>(to.instances);
    to.instance = instance;
    to.masks = arena.zeroed<Word>(slots_of(to) * to.words * kLanes);
    node.usable = arena.zeroed<std::uint8_t>(slots_of(to));
    for (int i = 0; i < to.instances; ++i) {
      worker.spend(2 * (end - terms));
      loops_.pack(column(from, kept[i].index), from.words, {terms, int(end - terms)}, 1,
                  const_cast<Word*>(column(to, i)), to.words);
      instance[i] = from.instance[kept[i].index];
      node.usable[i / kLanes] |= 1 << i % kLanes;
    }
    return node;
  }

  // The node has just been repacked.
  const int* orbits_of(Worker& worker, const Node& node, Gate::Account& account) const {
    Colour* const kinds = worker.arena.take<Colour>(node.frame.size);
    Colour* next = kinds;
    for (Colour kind = 0; const Block& block : node.blocks) next = std::fill_n(next, block.size, kind++);
    const int* orbits = nullptr;
    account.apply([&](double work) {
      Symmetry symmetry(worker, loops_, splits_.game(), true, node.frame, kinds, work);
      if (symmetry.key()) orbits = symmetry.orbits(work);
    });
    account.earn(double(spared(node, orbits)) / node.frame.instances);
    return orbits;
  }

  static int spared(const Node& node, const int* orbits) {
    int count = 0;
    for (int i = 0; orbits && i < node.frame.instances; ++i) count += orbits[i] < i;
    return count;
  }

  static constexpr int kPackedDepth = 3;

  const Search& splits_;
  const Loops& loops_;
  const bool symmetry_;
};

std::vector<int> find_shattered_set(ThreadPool& pool, const Search& splits, const Loops& loops, int size,
                                    const Poll& poll) {
  const VcSearch search(splits, loops);
  return pool.run(poll, [&](Worker& worker) { return search.find(worker, size); });
}

}  // namespace dimsolve
