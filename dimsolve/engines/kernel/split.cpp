// The cover game in which each instance splits the hypotheses in two, so one bitset describes it.
//
// A state that shatters depth d has 2^d hypotheses, so one scan of the sizes of the sides rules out most instances. The
// others are tried, the most even first.
//
// Rows are sorted and repeats dropped, once. So two hypotheses always shatter depth 1, and the search does not depend
// on the order of the rows.

#include <cstring>
#include <numeric>

#include "repack.hpp"
#include "search.hpp"

namespace dimsolve {

class SplitSearch final : public Search {
 public:
  SplitSearch(Game game, Switches switches, const Loops& loops, const Poll& poll)
      : Search(std::move(game), switches, loops, true) {
    game_.codes.visit([&](auto* matrix) { build(matrix, poll); });
  }

  bool shatters(Worker& worker, const Frame& frame, Position state, Move* move) const override {
    const int size = size_of(state.bits, frame.words);
    if (state.depth > 30 || !(size >> state.depth)) return false;
    return solve(worker, frame, probe(worker, frame, state.bits, size, int(state.depth), move), 0, move);
  }

  std::optional<Frame> narrow(Worker& worker, const Frame& frame, Terms space, int size) const override {
    return repack(worker, frame, space, size);
  }

  Position after(Arena& arena, const Frame& frame, Position state, int index, int reply, int) const override {
    const Word* side = column(frame, index);
    return state.after_mistake(arena, [=](int w) { return side[w * kLanes] ^ (0 - Word(reply)); });
  }

 private:
  // A state, with what the memo and one scan say of it.
  struct Probe {
    const Word* space;
    int size, depth;
    Verdict verdict = Verdict::kOpen;
    Terms terms{};
    Key key{};
    Candidate* candidates = nullptr;
    int count = 0;
  };

  Probe probe(Worker& worker, const Frame& frame, const Word* space, int size, int depth, const Move* move) const {
    Probe state{space, size, depth};
    const bool shortcut = switches_.last_levels && !move;
    const bool last = shortcut && depth == 2;
    const auto decided = [&](bool shatters) {
      state.verdict = shatters ? Verdict::kShatters : Verdict::kRefuted;
      return state;
    };
    const int sure_depth = shortcut ? 1 : 0;
    if (depth <= sure_depth) return decided(true);
    state.terms = terms_of(worker.arena, space, frame.words);
    const std::int64_t cost = slots_of(frame) * state.terms.count;
    ++worker.states;
    worker.spend(cost + 20);
    const auto look_up = [&] {
      state.key = loops_.key_of(frame, state.terms);
      if (!move) state.verdict = worker.pool.memo.find(state.key, depth);
      return state.verdict != Verdict::kOpen;
    };
    const bool scan_first = cost <= kCheapScan + size || last;
    if (!scan_first && look_up()) return state;
    state.candidates = worker.arena.take<Candidate>(frame.instances + kLanes);
    state.count = loops_.scan_splits(frame, state.terms, size, 1 << (depth - 1), last ? 1 : INT_MAX, state.candidates);
    if (!state.count && !scan_first) worker.remember(state.key, depth, false);
    if (!state.count || last) return decided(state.count);
    if (scan_first) look_up();
    return state;
  }

  bool solve(Worker& worker, const Frame& frame, Probe state, int ply, Move* move) const {
    if (state.verdict != Verdict::kOpen) return state.verdict == Verdict::kShatters;
    const Arena::Scope scope(worker.arena);
    const int depth = state.depth;
    const int words = words_for(state.size);
    const bool shrunk = switches_.repack && !move && depth >= 3 && words < frame.words &&
                        (2 * worker.breadth(depth, state.count) + depth) * (frame.words - words) >= 8 * frame.words;
    bool shatters;
    if (shrunk) {
      const Frame packed = repack(worker, frame, state.terms, state.size);
      state.space = everyone(worker.arena, packed.size);
      state.terms = terms_of(worker.arena, state.space, packed.words);
      state.count = loops_.scan_splits(packed, state.terms, state.size, 1 << (depth - 1), INT_MAX, state.candidates);
      shatters = expand(worker, packed, state, ply, move);
    } else {
      shatters = expand(worker, frame, state, ply, move);
    }
    worker.remember(state.key, depth, shatters);
    return shatters;
  }

  bool expand(Worker& worker, const Frame& frame, Probe& state, int ply, Move* move) const {
    Arena& arena = worker.arena;
    const int words = frame.words;
    const int depth = state.depth - 1;
    Word* light = arena.take<Word>(2 * words);
    Word* heavy = light + words;
    Siblings siblings(arena, words, switches_.dominance && depth > 2 ? 8 : 0);
    const auto both_sides_shatter = [&](const Candidate& candidate) {
      const Arena::Scope scope(arena);
      // The scan leaves the size of the stored side in `hint`, and that of the lighter one in `score`.
      const Word* side = column(frame, candidate.index);
      const Word flip = candidate.hint == candidate.score ? 0 : ~Word(0);
      for (int w = 0; w < words; ++w) {
        light[w] = state.space[w] & (side[w * kLanes] ^ flip);
        heavy[w] = state.space[w] ^ light[w];
      }
      worker.spend(words);
      const Verdict known[] = {siblings.find(light), siblings.find(heavy)};
      if (known[0] == Verdict::kRefuted || known[1] == Verdict::kRefuted) return false;
      const auto look = [&](const Word* space, int size, Verdict verdict) {
        return verdict == Verdict::kOpen ? probe(worker, frame, space, size, depth, nullptr)
                                         : Probe{space, size, depth, verdict};
      };
      const auto holds = [&](const Probe& child) {
        const bool shatters = solve(worker, frame, child, ply + 1, nullptr);
        siblings.add(child.space, shatters);
        return shatters;
      };
      Probe first = look(light, int(candidate.score), known[0]);
      // The lighter side is not always the weaker: the one with fewer ways to go on is the quicker to refute.
      const bool compare = switches_.look_ahead && first.verdict == Verdict::kOpen && depth >= 5;
      if (!compare && !holds(first)) return false;
      Probe second = look(heavy, state.size - int(candidate.score), known[1]);
      if (compare && second.count < first.count) std::swap(first, second);
      if ((compare && !holds(first)) || !holds(second)) return false;
      if (move) *move = {candidate.index, {0, 1}};
      return true;
    };
    return any_move(
        worker, frame, {state.depth, state.size, state.key, ply, move}, std::span(state.candidates, state.count),
        [&] { return Position{state.space, words, state.depth}; }, both_sides_shatter);
  }

  // A frame of these hypotheses alone, without constant or repeated columns.
  Frame repack(Worker& worker, const Frame& from, Terms space, int size) const {
    Arena& arena = worker.arena;
    Candidate* live = arena.take<Candidate>(from.instances + kLanes);
    const int count = loops_.scan_splits(from, space, size, 1, INT_MAX, live);
    const int words = words_for(size);
    bool* wanted = arena.zeroed<bool>(from.instances);
    for (const Candidate& candidate : std::span(live, count)) wanted[candidate.index] = true;
    const Word* all = everyone(arena, size);
    const std::size_t mask = std::bit_ceil(std::size_t(2 * count)) - 1;
    auto* seen = arena.zeroed<std::pair<Colour, int>>(mask + 1);  // a hash, and one more than the column's index
    return repacked(worker, loops_, from, space, size, wanted, [&](const Frame& to, const Word* packed, int) {
      worker.spend(3 * space.count / 4 + 4);
      // A split is named by its side without the first hypothesis.
      const auto side = [&](const Word* bits, int w) { return (bits[w * kLanes] ^ (0 - (*bits & 1))) & all[w]; };
      Word sum = 0;
      for (int w = 0; w < words; ++w) sum += (side(packed, w) ^ side(packed, w) >> 29) * (root_.keys[w].low | 1);
      const Colour hash = blend(Colour(sum >> 32));
      std::size_t at = hash & mask;
      for (; seen[at].second; at = (at + 1) & mask) {
        if (seen[at].first != hash) continue;
        int w = 0;
        while (w < words && side(packed, w) == side(column(to, seen[at].second - 1), w)) ++w;
        if (w == words) return false;
      }
      seen[at] = {hash, to.instances + 1};
      return true;
    });
  }

  // Makes the first frame from the distinct rows.
  template <class Code>
  void build(const Code* matrix, const Poll& poll) {
    const int hypotheses = game_.codes.hypotheses;
    const int instances = game_.codes.instances;
    const std::size_t width = words_for(instances);
    const std::vector<Word> rows = pack_rows(matrix, width, poll);
    const std::vector<int> order = distinct_rows(rows, width, poll);
    root_.size = int(order.size());
    root_.words = words_for(root_.size);
    root_.instances = instances;
    const int blocks = blocks_for(instances);
    int* instance = table_.take<int>(instances);
    std::iota(instance, instance + instances, 0);
    std::size_t* first = table_.take<std::size_t>(blocks + 1);
    std::iota(first, first + blocks + 1, 0);
    Key* keys = table_.take<Key>(hypotheses);
    for (int h = 0; h < root_.size; ++h) keys[h] = absorb({}, Word(h) * 0x9e3779b97f4a7c15);
    root_.instance = instance;
    root_.first = first;
    root_.keys = keys;
    root_.masks = table_.take<Word>(std::size_t(blocks) * root_.words * kLanes);
    for (int w = 0; w < root_.words; ++w)
      for (std::size_t v = 0; v < width; ++v) {
        if ((w * width + v) % 16384 == 16383) poll();
        Word square[64] = {};
        for (int h = 0; h < std::min(64, root_.size - 64 * w); ++h) square[h] = rows[order[64 * w + h] * width + v];
        transpose(square);
        for (int x = 0; x < std::min(64, blocks * kLanes - 64 * int(v)); ++x)
          const_cast<Word*>(column(root_, 64 * int(v) + x))[w * kLanes] = square[x];
      }
  }

  // Bit x of a row says that it is on the first side of instance x.
  template <class Code>
  std::vector<Word> pack_rows(const Code* matrix, std::size_t width, const Poll& poll) const {
    const std::size_t instances = game_.codes.instances;
    std::vector<Code> side(instances);
    std::vector<std::uint8_t> live(instances);
    std::vector<std::uint8_t> flags(64 * width);
    for (std::size_t x = 0; x < instances; ++x) {
      live[x] = game_.menus[x]->slots() > 0;
      if (live[x]) side[x] = Code(game_.menus[x]->cells[0][0]);
    }
    std::vector<Word> rows(game_.codes.hypotheses * width);
    PollEvery polling(1 << 24, poll);
    for (Word* row = rows.data(); row != rows.data() + rows.size(); row += width, matrix += instances) {
      compare(matrix, side.data(), live.data(), flags.data(), instances);
      for (std::size_t byte = 0; byte < (instances + 7) / 8; ++byte) {
        Word eight;
        std::memcpy(&eight, &flags[8 * byte], 8);
        row[byte / 8] |= (eight * 0x0102040810204080) >> 56 << 8 * (byte % 8);  // gathers eight flags into a byte
      }
      polling.spend(instances + 16);
    }
    return rows;
  }

  template <class Code>
  static void compare(const Code* row, const Code* side, const std::uint8_t* live, std::uint8_t* __restrict flags,
                      std::size_t count) {
    for (std::size_t x = 0; x < count; ++x) flags[x] = (row[x] == side[x]) & live[x];
  }

  // Sorts the rows a word at a time, and notes each hypothesis's place among the distinct ones.
  std::vector<int> distinct_rows(const std::vector<Word>& rows, std::size_t width, const Poll& poll) {
    struct Run {  // of rows that agree before this word
      std::size_t begin, end, word;
    };
    std::vector<std::pair<Word, int>> sorted(game_.codes.hypotheses);
    for (std::size_t h = 0; h < sorted.size(); ++h) sorted[h].second = int(h);
    std::vector<int> order;
    place_.resize(sorted.size());
    PollEvery polling(1 << 17, poll);
    std::vector<Run> runs{{0, sorted.size(), 0}};
    while (!runs.empty()) {
      const auto [begin, end, word] = runs.back();
      runs.pop_back();
      if (end - begin == 1 || word == width) {
        for (std::size_t i = begin; i < end; ++i) place_[sorted[i].second] = int(order.size());
        order.push_back(sorted[begin].second);
        continue;
      }
      for (std::size_t i = begin; i < end; ++i) sorted[i].first = rows[sorted[i].second * width + word];
      std::sort(sorted.begin() + begin, sorted.begin() + end, [](auto& a, auto& b) { return a.first < b.first; });
      for (std::size_t stop = end, i = end; i-- > begin;) {
        if (i > begin && sorted[i].first == sorted[i - 1].first) continue;
        runs.push_back({i, stop, word + 1});
        stop = i;
      }
      polling.spend(end - begin);
    }
    return order;
  }

  // Of 64 by 64 bits, by swapping ever smaller blocks.
  static void transpose(Word* square) {
    Word mask = 0xffffffff;
    for (int half = 32; half; half /= 2, mask ^= mask << half)
      for (int i = 0; i < 64; i = (i + half + 1) & ~half) {
        const Word moved = (square[i] >> half ^ square[i + half]) & mask;
        square[i] ^= moved << half;
        square[i + half] ^= moved;
      }
  }

  Arena table_;
};

std::unique_ptr<Search> make_split_search(Game game, Switches switches, const Loops& loops, const Poll& poll) {
  return std::make_unique<SplitSearch>(std::move(game), switches, loops, poll);
}

}  // namespace dimsolve
