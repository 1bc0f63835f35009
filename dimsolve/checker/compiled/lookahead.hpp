// Looking ahead from a state: one round (U1), one more (U10), and with a fixed predictor (U6).
#pragma once

#include "moves.hpp"

namespace checker {

class Lookahead {
 public:
  Lookahead(const Board& board, Vectors vectors, const Threads& threads)
      : board_(board), vectors_(vectors), threads_(threads) {}

  // U1: an instance at which the learner has no prediction whose replies all lead to refuted states, or -1.
  template <class Refuted>
  int unanswered(const Subtable& subtable, const State& state, Refuted refuted, Orbits* orbits = nullptr) {
    const Count enough = slice(state);
    const int count = int(subtable.instances.size());
    for (int b = 0; b < subtable.blocks(); ++b) {
      threads_.poll();
      const Block block = subtable.block(b);
      if (weights_.size() < block.replies * kSide) weights_.resize(block.replies * kSide);
      unsigned open = vectors_.weigh(block, slices_, board_.hidden, enough, weights_.data());
      for (int i = b * kSide; orbits && i < std::min((b + 1) * kSide, count); ++i, open >>= 1)
        if (!orbits->is_answered(i) && (!(open & 1) || has_prediction(subtable, i, state, enough, refuted)))
          orbits->answer(i);
      for (; open && !orbits; open &= open - 1)
        if (const int i = b * kSide + std::countr_zero(open); !has_prediction(subtable, i, state, enough, refuted))
          return subtable.instances[i];
    }
    for (int i = 0; orbits && i < count; ++i)
      if (!orbits->is_answered(i)) return subtable.instances[i];
    return -1;
  }

  // U10
  bool is_last(const Subtable& subtable, const State& state) {
    return !state.won() && unanswered(subtable, state, [](const State&) { return false; }) < 0;
  }

  // U6. The subtable must have every instance.
  bool has_fixed_predictor(const Subtable& subtable, const State& state) const {
    if (!board_.halving) return false;
    const std::size_t words = subtable.words;
    std::vector<Word> erring((state.need + 1) * words), wrong, best;  // erring[n]: it errs n times or more on these
    std::copy_n(state.bits.begin(), words, erring.begin());
    for (int i = 0; i < int(subtable.instances.size()); ++i) {
      Count fewest = INT64_MAX;
      for (int p = 0; p < subtable.predictions(i); ++p) {
        wrong.assign(words, 0);
        for (std::size_t r = 0; r < subtable.replies(i).size(); ++r) {
          threads_.poll();
          if (std::get<0>(subtable.replies(i)[r])[p / 64] >> p % 64 & 1)
            for (std::size_t w = 0; w < words; ++w) wrong[w] |= subtable.mask(i, r)[w * kSide] & state.bits[w];
        }
        Count count = 0;
        for (const Word word : wrong) count += std::popcount(word);
        if (count < fewest) {
          fewest = count;
          best = wrong;
        }
      }
      for (Count n = subtable.predictions(i) ? state.need : 0; n > 0; --n) {
        threads_.poll();
        for (std::size_t w = 0; w < words; ++w) erring[n * words + w] |= erring[(n - 1) * words + w] & best[w];
      }
    }
    for (int j = 0; j < state.levels; ++j)
      for (std::size_t w = 0; w < words; ++w)
        if (state.bits[j * words + w] & erring[(state.need - j) * words + w]) return false;
    return true;
  }

 private:
  // A reply that the weights leave open.
  struct Heavy {
    Count excess;  // 0 once it is judged
    const Word* wrong;
    int number;
  };

  // Returns a weight below which counting surely refutes a child. Whatever is not below it is counted again exactly.
  Count slice(const State& state) {
    const bool weighed = board_.hidden && board_.halving && state.need <= 24;
    const int levels = weighed ? state.levels : 1;
    if (room_.size() < std::size_t(levels) * state.words) room_.resize(std::size_t(levels) * state.words);
    Slice* end = room_.data();
    for (int j = 0; j < levels; ++j) {
      const Word* level = &state.bits[std::size_t(j) * state.words];
      const int gain = weighed && j + 1 == state.need ? kWinningShift : j;
      for (int w = 0, words = state.words; w < words; ++w) {
        const Word bits = j + 1 < levels ? level[w] & ~level[words + w] : level[w];
        *end = {w, j, bits, gain};
        end += bits != 0;  // keeps it without a branch
      }
    }
    slices_ = {room_.data(), end};
    if (weighed) return board_.threshold.least(state.need);
    return board_.hidden ? 1 : board_.fewest(state.need - 1);
  }

  // Each reply is judged at most once.
  template <class Refuted>
  bool has_prediction(const Subtable& subtable, int i, const State& state, Count enough, Refuted refuted) {
    const std::vector<Reply>& replies = subtable.replies(i);
    heavy_.resize(replies.size());
    std::size_t count = 0;
    for (int r = 0; r < int(replies.size()); ++r) {
      const Count weight = weights_[std::size_t(r) * kSide + i % kSide];
      heavy_[count] = {weight - enough + 1, std::get<0>(replies[r]).data(), r};
      count += weight != 0;  // keeps it without a branch
    }
    heavy_.resize(count);
    const int predictions = subtable.predictions(i), words = words_for(predictions);
    safe_.assign(words, ~Word(0));
    safe_.back() >>= 64 * words - predictions;
    const auto is_threat = [&](Heavy& reply) {
      threads_.poll();
      reply.excess = 0;
      const Word* mask = subtable.mask(i, reply.number);
      const auto part = [&](std::size_t k, std::size_t w) { return mask[k * subtable.part() + w * kSide]; };
      return board_.play(state, part, child_) && !board_.counting_refutes(child_) && !refuted(child_);
    };
    while (std::ranges::any_of(safe_, std::identity())) {
      const int p = likeliest(predictions, board_.shared[board_.menu_of[subtable.instances[i]]]);
      const auto threat = std::ranges::find_if(
          heavy_, [&](Heavy& reply) { return reply.wrong[p / 64] >> p % 64 & 1 && reply.excess && is_threat(reply); });
      if (threat == heavy_.end()) return true;
      for (int w = 0; w < words; ++w) safe_[w] &= ~threat->wrong[w];
    }
    return false;
  }

  // A guess among the safe predictions: one whose replies are light, or where they are `shared` escapes the heaviest.
  int likeliest(int predictions, bool shared) {
    const auto first = [](const Word* set) {
      const Word* word = set;
      while (!*word) ++word;
      return int(word - set) * 64 + std::countr_zero(*word);
    };
    if (shared) {
      liked_ = safe_;
      std::ranges::sort(heavy_, std::greater(), &Heavy::excess);
      for (const Heavy& reply : heavy_) {
        Word left = 0;
        for (std::size_t w = 0; w < liked_.size(); ++w) left |= liked_[w] & ~reply.wrong[w];
        for (std::size_t w = 0; w < liked_.size() && left; ++w) liked_[w] &= ~reply.wrong[w];
      }
      return first(liked_.data());
    }
    totals_.assign(predictions, 0);
    for (const Heavy& reply : heavy_) totals_[first(reply.wrong)] += Word(reply.excess);
    int best = first(safe_.data());
    for (int p = best; p < predictions; ++p)
      best = safe_[p / 64] >> p % 64 & 1 && totals_[p] < totals_[best] ? p : best;
    return best;
  }

  static constexpr int kWinningShift = 31;  // the last mistake that a hypothesis needs outweighs any threshold

  const Board& board_;
  const Vectors vectors_;
  const Threads& threads_;
  std::vector<Slice> room_;
  std::span<const Slice> slices_;  // of the state in hand, at the start of `room_`
  AlignedVector<Count> weights_;
  std::vector<Heavy> heavy_;
  std::vector<Word> safe_, liked_, totals_;
  State child_;
};

}  // namespace checker
