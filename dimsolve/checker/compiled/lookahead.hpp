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
    const bool weighs = board_.halves_needs() && state.standings.back().need <= kMostWeighed;
    const Count enough = weighs ? slice_groups(state) : slice(state);
    const int count = int(subtable.instances.size());
    for (int b = 0; b < subtable.blocks(); ++b) {
      threads_.poll();
      const Block block = subtable.block(b);
      if (weights_.size() < block.replies * kSide) weights_.resize(block.replies * kSide);
      unsigned open = vectors_.weigh(block, slices_, weighs, enough, weights_.data());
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
    if (!board_.facts.halving) return false;
    const std::size_t words = subtable.words;
    const Count most = std::min(state.standings.back().need, Count(subtable.instances.size()) + 1);
    std::vector<Word> erring((most + 1) * words), wrong, best;  // erring[n]: it errs n times or more on these
    std::copy_n(state.bits.begin(), words, erring.begin());
    for (int i = 0; i < int(subtable.instances.size()); ++i) {
      Count fewest = INT64_MAX;
      for (int p = 0; p < subtable.predictions(i); ++p) {
        wrong.assign(words, 0);
        for (std::size_t r = 0; r < subtable.replies(i).size(); ++r) {
          threads_.poll();
          if (subtable.replies(i)[r].wrong[p / 64] >> p % 64 & 1)
            for (std::size_t w = 0; w < words; ++w) wrong[w] |= subtable.mask(i, r)[w * kSide] & state.bits[w];
        }
        Count count = 0;
        for (const Word word : wrong) count += std::popcount(word);
        if (count < fewest) {
          fewest = count;
          best = wrong;
        }
      }
      for (Count n = subtable.predictions(i) ? most : 0; n > 0; --n) {
        threads_.poll();
        for (std::size_t w = 0; w < words; ++w) erring[n * words + w] |= erring[(n - 1) * words + w] & best[w];
      }
    }
    for (int g = 0; g < state.groups(); ++g)
      for (std::size_t w = 0; w < words; ++w)
        if (state.set(g)[w] & erring[std::min(state.standings[g].need, most) * words + w]) return false;
    return true;
  }

 private:
  // A reply that the weights leave open.
  struct Heavy {
    Count excess;  // 0 once it is judged
    const Word* wrong;
    int number;
  };

  // Both return a weight below which counting surely refutes a child. Whatever is not below it is counted again
  // exactly. Here the weight is the number of hypotheses that the reply charges.
  Count slice(const State& state) {
    if (room_.size() < std::size_t(state.words)) room_.resize(state.words);
    slices_ = {room_.data(), add_slices(room_.data(), state.bits.data(), state.words, 0, 0)};
    return board_.facts.visible ? board_.fewest(state.standings[0].need - 1) : 1;
  }

  // And here it is the sum of 2^-need, in units of the highest need.
  Count slice_groups(const State& state) {
    const std::size_t most = std::size_t(state.groups()) * state.words;
    if (room_.size() < most) room_.resize(most);
    const Count highest = state.standings.back().need;
    Slice* end = room_.data();
    for (int g = 0; g < state.groups(); ++g) {
      const Count need = state.standings[g].need;
      const int shift = int(highest - need);
      end = add_slices(end, state.set(g), state.words, shift, need == 1 ? kWinningShift : shift + 1);
    }
    slices_ = {room_.data(), end};
    return board_.facts.threshold.least(highest);
  }

  static Slice* add_slices(Slice* end, const Word* set, int words, int shift, int charged_shift) {
    for (int w = 0; w < words; ++w) {
      *end = {w, shift, set[w], charged_shift};
      end += set[w] != 0;  // keeps it without a branch
    }
    return end;
  }

  // Each reply is judged at most once.
  template <class Refuted>
  bool has_prediction(const Subtable& subtable, int i, const State& state, Count enough, Refuted refuted) {
    const std::vector<Reply>& replies = subtable.replies(i);
    heavy_.resize(replies.size());
    std::size_t count = 0;
    for (int r = 0; r < int(replies.size()); ++r) {
      const Count weight = weights_[std::size_t(r) * kSide + i % kSide];
      heavy_[count] = {weight - enough + 1, replies[r].wrong.data(), r};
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
      return board_.play(state, replies[reply.number], part, child_) && !board_.counting_refutes(child_) &&
             !refuted(child_);
    };
    while (std::ranges::any_of(safe_, std::identity())) {
      const int p = likeliest(predictions, board_.menu(subtable.instances[i]).is_shared);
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

  static constexpr Count kMostWeighed = 24;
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
