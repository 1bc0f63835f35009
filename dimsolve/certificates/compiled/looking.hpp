// Looking ahead from a state: one round (U1), one more (U10), and with a fixed predictor (U6).
#pragma once

#include "sheet.hpp"

namespace checker {

class Look {
 public:
  Look(const Game& game, Vectors vectors, const Crew& crew) : game_(game), vectors_(vectors), crew_(crew) {}

  // U1: an instance at which the learner has no prediction whose replies all lead to refuted states, or -1.
  template <class Refuted>
  int unanswered(const Sheet& sheet, const State& state, Refuted refuted) {
    const Count enough = slice(state);
    for (int b = 0; b < sheet.blocks(); ++b) {
      crew_.heed();
      const Block block = sheet.block(b);
      if (weights_.size() < block.replies * kSide) weights_.resize(block.replies * kSide);
      unsigned open = vectors_.weigh(block, slices_, game_.hidden, enough, weights_.data());
      for (; open; open &= open - 1)
        if (const int i = b * kSide + std::countr_zero(open); !has_prediction(sheet, i, state, refuted))
          return sheet.instances[i];
    }
    return -1;
  }

  // U10
  bool is_last(const Sheet& sheet, const State& state) {
    return !state.won() && unanswered(sheet, state, [](const State&) { return false; }) < 0;
  }

  // U6. The sheet must have every instance.
  bool has_fixed_predictor(const Sheet& sheet, const State& state) const {
    if (!game_.halving) return false;
    const std::size_t words = sheet.words;
    std::vector<Word> erring((state.need + 1) * words), wrong, best;  // erring[n]: it errs n times or more on these
    std::copy_n(state.bits.begin(), words, erring.begin());
    for (int i = 0; i < int(sheet.instances.size()); ++i) {
      Count fewest = INT64_MAX;
      for (int p = 0; p < sheet.predictions(i); ++p) {
        wrong.assign(words, 0);
        for (std::size_t r = 0; r < sheet.replies(i).size(); ++r)
          if (crew_.heed(); std::get<0>(sheet.replies(i)[r])[p / 64] >> p % 64 & 1)
            for (std::size_t w = 0; w < words; ++w) wrong[w] |= sheet.mask(i, r)[w * kSide] & state.bits[w];
        Count count = 0;
        for (const Word word : wrong) count += std::popcount(word);
        if (count < fewest) fewest = count, best = wrong;
      }
      for (Count n = sheet.predictions(i) ? state.need : 0; n > 0; --n) {
        crew_.heed();
        for (std::size_t w = 0; w < words; ++w) erring[n * words + w] |= erring[(n - 1) * words + w] & best[w];
      }
    }
    for (int j = 0; j < state.levels; ++j)
      for (std::size_t w = 0; w < words; ++w)
        if (state.bits[j * words + w] & erring[(state.need - j) * words + w]) return false;
    return true;
  }

 private:
  // Returns a weight below which counting surely refutes a child. Whatever is not below it is counted again exactly.
  Count slice(const State& state) {
    const bool weighed = game_.hidden && game_.halving && state.need <= 24;
    slices_.clear();
    for (int j = 0; j < (weighed ? state.levels : 1); ++j)
      for (int w = 0; w < state.words; ++w) {
        const Word higher = weighed && j + 1 < state.levels ? state.bits[(j + 1) * state.words + w] : 0;
        if (const Word bits = state.bits[j * state.words + w] & ~higher) slices_.push_back({w, j, bits});
      }
    return weighed ? Count(1) << state.need : game_.hidden ? 1 : game_.fewest(state.need - 1);
  }

  // Tries first the prediction that escapes the heaviest replies. Each reply is judged at most once.
  template <class Refuted>
  bool has_prediction(const Sheet& sheet, int i, const State& state, Refuted refuted) {
    const std::vector<Reply>& replies = sheet.replies(i);
    heavy_.clear();
    for (int r = 0; r < int(replies.size()); ++r)
      if (const Count weight = weights_[std::size_t(r) * kSide + i % kSide]) heavy_.emplace_back(-weight, r);
    std::sort(heavy_.begin(), heavy_.end());
    const int words = words_for(sheet.predictions(i));
    safe_.assign(words, ~Word(0));
    safe_.back() >>= 64 * words - sheet.predictions(i);
    const auto escapes = [&](std::vector<Word>& some, int r) {
      const Word* wrong = std::get<0>(replies[r]).data();
      Word left = 0;
      for (int w = 0; w < words; ++w) left |= some[w] & ~wrong[w];
      for (int w = 0; w < words && left; ++w) some[w] &= ~wrong[w];
      return left != 0;
    };
    for (bool threatened = true; std::exchange(threatened, false);) {
      liked_ = safe_;
      for (auto& [_, r] : heavy_) {
        if (r < 0 || escapes(liked_, r)) continue;
        crew_.heed();
        const int reply = std::exchange(r, -1);
        const Word* mask = sheet.mask(i, reply);
        const auto part = [&](std::size_t k, std::size_t w) { return mask[k * sheet.part() + w * kSide]; };
        if (!game_.play(state, part, child_) || game_.counting_refutes(child_) || refuted(child_)) continue;
        if (!escapes(safe_, reply)) return false;
        threatened = true;
        break;
      }
    }
    return true;
  }

  const Game& game_;
  const Vectors vectors_;
  const Crew& crew_;
  std::vector<Slice> slices_;
  std::vector<Count> weights_;
  std::vector<std::pair<Count, int>> heavy_;
  std::vector<Word> safe_, liked_;
  State child_;
};

}  // namespace checker
