// A narrow search that only looks for a tree of the offset game. Its failure proves nothing.
//
// A mistake hardly changes the sum of 2^offset, so that says little of which move is best for the adversary. The more
// weight a state has to spare, the more it can give up to charge the same few hypotheses again. So the beam finds the
// base b at which the state's sum of b^-need is 1, and ranks moves by the child's sum in a base somewhat above that. It
// tries the few best instances, and only the best reply to each prediction.
#pragma once

#include "offset_table.hpp"

namespace dimsolve {

class Beam {
 public:
  Beam(const Search& search, const OffsetTable& table, const Loops& loops, Worker& worker)
      : search_(search), table_(table), loops_(loops), worker_(worker) {}

  // The instances that it tries at a state.
  int width() const { return width_; }
  void widen() { width_ *= 2; }

  // Whether it has won many of the states that it tried since the last call.
  bool has_done_well() {
    const bool is_many = won_ > tried_ / 6;
    won_ = 0;
    tried_ = 0;
    return is_many;
  }

  // Whether it finds a tree for a state that is not won. With `move`, it writes the root of that tree there.
  bool finds(const Frame& wide, OffsetState state, int ply, Move* move) {
    if (!state.normalise()) return false;
    Arena& arena = worker_.arena;
    const Arena::Scope scope(arena);
    ++worker_.states;
    if (!move && table_.tops_win(worker_, wide, state)) return true;

    const Key key = state.key(arena, wide, loops_);
    const Key missed{key.low + Word(width_), key.high};  // in the same bucket of the memo
    Memo& memo = worker_.pool.memo;
    memo.prefetch(key);
    Weighing counted = state.counted(arena);
    if (const Verdict known = move ? Verdict::kOpen : memo.find(key, state.depth); known != Verdict::kOpen)
      return known == Verdict::kShatters;
    if (memo.find(missed, state.depth) == Verdict::kRefuted) return false;

    guard_stack(ply);
    Frame frame = wide;
    if (!move && search_.switches().repack && state.depth > 2 && 2 * words_for(counted.size) <= wide.words) {
      const Terms space = terms_of(arena, state.levels, state.words);
      frame = search_.narrow(worker_, wide, space, counted.size).value();
      state = state.packed(arena, space, counted.size, loops_);
      counted = state.counted(arena);
    }
    const bool found = any_move({frame, state, key, ranked(state), counted, ply}, move);
    ++tried_;
    if (found) ++won_;
    worker_.remember(found ? key : missed, state.depth, found);
    return found;
  }

 private:
  struct Node {
    const Frame& frame;
    OffsetState state;
    Key key;
    Weighing ranked, counted;
    int ply;
  };

  // The weights that rank a state's moves.
  Weighing ranked(OffsetState state) const {
    float* sizes = worker_.arena.take<float>(state.count);
    for (int j = state.count - 1, higher = 0; j >= 0; --j) {
      const int size = size_of(state.level(j), state.words);
      sizes[j] = float(size - higher);
      higher = size;
    }
    // Newton's method for 1/b. The sum is convex in that, and at 1/2 it is 1 or more unless counting refutes the state.
    float inverse = 0.5f;
    for (int step = 0; step < 3; ++step) {
      float sum = 0, slope = 0;
      for (int j = 0; j <= state.depth; ++j) {
        slope = slope * inverse + sum;
        sum = sum * inverse + (j < state.count ? sizes[j] : 0);
      }
      if (sum <= 1) break;
      inverse -= (sum - 1) / slope;
    }
    const float base = std::min(kLeastBase + kBoldness * (1 / inverse - 2), kGreatestBase);
    float* weights = worker_.arena.take<float>(state.count);
    float weight = kHeaviest;
    for (int j = state.count - 1; j >= 0; --j, weight /= base) weights[j] = std::max(weight, 1.f);
    return state.weigh(worker_.arena, base - 1, [&](int j) { return std::uint32_t(weights[j]); });
  }

  // Tries the best instances at which counting leaves the learner no way out.
  bool any_move(const Node& node, Move* move) {
    const Weight least = std::max<Weight>(1, 2 * node.ranked.total / width_);
    std::span<Candidate> left = table_.scan(worker_, node.frame, node.ranked, least);
    for (int tries = width_; tries && !left.empty(); left = left.subspan(1)) {
      const Arena::Scope scope(worker_.arena);
      worker_.spend(left.size());
      std::iter_swap(left.begin(), std::ranges::min_element(left, IsBetter()));
      const std::span answers = best_answers(node, left[0].index);
      if (answers.empty()) continue;
      if (all_win(node, left[0].index, answers, move)) return true;
      --tries;
    }
    return false;
  }

  // For each prediction as `index`, the best label that counting leaves open as `hint`; the learner's best prediction
  // first. None if some prediction has no such label.
  std::span<Candidate> best_answers(const Node& node, int index) {
    const int labels = search_.game().menus[node.frame.instance[index]]->slots();
    const Weight need = search_.game().bounds.threshold.least_weight(node.state.counted_depth());
    const Children ranked(worker_, node.frame, index, labels, node.ranked.terms);
    const Children counted(worker_, node.frame, index, labels, node.counted.terms);
    WeighedLabel* replies = worker_.arena.take<WeighedLabel>(labels);
    const std::span answers(worker_.arena.take<Candidate>(labels), labels);
    for (int p = 0; p < labels; ++p)
      for (int left = ranked.heavy(p, 1, replies);; --left) {
        if (!left) return {};
        WeighedLabel* best = std::max_element(replies, replies + left);
        answers[p] = {-best->weight(), p, best->label()};
        if (counted.weight(p, best->label()) >= need) break;
        *best = replies[left - 1];
      }
    std::ranges::sort(answers, IsBetter());
    return answers;
  }

  // Whether it finds a tree after each of these answers.
  bool all_win(const Node& node, int index, std::span<Candidate> answers, Move* move) {
    const OffsetState& state = node.state;
    const auto allowing = [&](int label) { return column(node.frame, index, label); };
    // A label that wins against one prediction does so against another, if it charges the same hypotheses or more.
    const auto serves = [&](const Candidate& won, int prediction) {
      const Word* shown = allowing(won.hint);
      const Word* spared_then = allowing(won.index);
      const Word* spared_now = allowing(prediction);
      for (int w = 0; w < state.words; ++w)
        if (state.levels[w] & shown[w * kLanes] & ~spared_then[w * kLanes] & spared_now[w * kLanes]) return false;
      return true;
    };
    Word* child = worker_.arena.take<Word>(std::size_t(state.words) * (state.count + 1));
    Candidate* const won = worker_.arena.take<Candidate>(answers.size());
    Candidate* won_end = won;
    const auto fails = [&](const Candidate& answer) {
      worker_.spend((won_end - won + state.count) * state.words);
      const Candidate* winner =
          std::find_if(won, won_end, [&](const Candidate& one) { return serves(one, answer.index); });
      if (winner == won_end) {
        const OffsetState next = state.after(allowing(answer.index), allowing(answer.hint), child);
        if (!next.won() && !finds(node.frame, next, node.ply + 1, nullptr)) return true;
        *won_end++ = answer;
      }
      if (move) move->slots.insert(move->slots.end(), {answer.index, winner->hint});
      return false;
    };
    if (move) move->slots.clear();
    if (any_in_order(worker_, absorb(node.key, ~Word(index)), node.ply < kSharedPlies, answers, fails)) return false;
    if (move) move->index = index;
    return true;
  }

  // These were measured on random classes and on raters.
  static constexpr float kLeastBase = 2.02f, kGreatestBase = 8, kBoldness = 1.5f;
  static constexpr int kFirstWidth = 4;
  static constexpr int kSharedPlies = 14;  // a node may have only two distinct children, so threads part late
  static constexpr float kHeaviest = 1 << 14;

  const Search& search_;
  const OffsetTable& table_;
  const Loops& loops_;
  Worker& worker_;
  int width_ = kFirstWidth;
  std::size_t tried_ = 0, won_ = 0;
};

}  // namespace dimsolve
