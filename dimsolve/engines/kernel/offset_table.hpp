// The scans of the offset game, each by bitsets or by rows, whichever is cheaper for the state.
//
// The rows are the first frame's table turned over: for each hypothesis and label, a bit for each instance. Bitsets
// serve many hypotheses at once, and rows many instances, so rows are the cheaper where few hypotheses are alive.
#pragma once

#include "offset_state.hpp"

namespace dimsolve {

class OffsetTable {
 public:
  // Gives the first frame its rows, if they are `wanted` and not too large.
  OffsetTable(Frame& root, bool wanted, const Loops& loops, const Poll& poll)
      : root_(root),
        loops_(loops),
        labels_(int(root.first[1])),
        pieces_((root.instances + kInstancesInAPiece - 1) / kInstancesInAPiece) {
    const std::size_t length = std::size_t(pieces_) * labels_;
    if (!wanted || labels_ > kMostLabelsInARow || length * root.size > kMostPieces) return;
    table_.resize(length * root.size);
    PollEvery polling(1 << 20, poll);
    for (int index = 0; index < root.instances; ++index) {
      const int slots = int(root.first[index / kLanes + 1] - root.first[index / kLanes]);
      polling.spend(std::size_t(slots) * root.size);
      for (int y = 0; y < slots; ++y) {
        Piece* pieces = &table_[index / kInstancesInAPiece * labels_ + y];
        const Word* allowing = column(root, index, y);
        for (std::size_t w = 0; w < std::size_t(root.words); ++w)
          for (Word left = allowing[w * kLanes]; left; left &= left - 1)
            pieces[(64 * w + std::countr_zero(left)) * length] |= Piece(1 << index % kInstancesInAPiece);
      }
    }
    for (int h = 0; h < root.size; ++h) starts_.push_back(&table_[h * length]);
    root.rows = starts_.data();
  }

  // The instances at which every prediction has a child that weighs `need` or more, in order.
  std::span<Candidate> scan(Worker& worker, const Frame& frame, const Weighing& weighing, Weight need) const {
    Arena& arena = worker.arena;
    const WeighedTerms terms = weighing.terms;
    const std::int64_t by_bitsets = slots_of(frame) * terms.count * labels_ / 2;
    const std::int64_t by_rows = std::int64_t(weighing.size + 8) * pieces_ * labels_ * labels_ / 16;
    // The rows also give the better guesses, which is worth some work.
    if (!frame.rows || by_rows > 4 * by_bitsets || weighing.total >> 23) {
      worker.spend(by_bitsets + 20);
      Candidate* candidates = arena.take<Candidate>(frame.instances + kLanes);
      Weight* scratch = arena.take<Weight>(offset_scratch(terms.count, labels_));
      return {candidates, std::size_t(loops_.scan_offsets(frame, terms, need, scratch, candidates))};
    }
    worker.spend(by_rows + 20);
    WeighedRow* const rows = arena.take<WeighedRow>(weighing.size);
    WeighedRow* next = rows;
    for (const WeighedTerm& term : std::span(terms.at, terms.count))
      for (Word left = term.bits; left; left &= left - 1)
        *next++ = {frame.rows[64 * term.word + std::countr_zero(left)], float(term.weight)};
    Candidate* candidates = arena.take<Candidate>(root_.instances);
    const WeighedRows state{rows, weighing.size, weighing.tops, pieces_, labels_, weighing.gain, float(weighing.total)};
    const std::span found(candidates, loops_.scan_rows(state, need, candidates));
    if (frame.instances < root_.instances) renumber(root_, frame, found, [](int, int) {});
    return found;
  }

  // Whether the tops of a state share no label at some instance, so that it is won in one round.
  bool tops_win(Worker& worker, const Frame& frame, OffsetState state) const {
    if (state.count < state.depth) return false;
    const Arena::Scope scope(worker.arena);
    const Word* tops = state.level(state.count - 1);
    const int size = size_of(tops, state.words);
    if (size < 2) return false;
    const Terms terms = terms_of(worker.arena, tops, state.words);
    if (!frame.rows || size > kFewTops) {
      worker.spend(2 * slots_of(frame) * terms.count);
      Weight* scratch = worker.arena.take<Weight>(std::size_t(terms.count) * kLanes);
      Candidate found[kLanes];
      return loops_.scan_labels(frame, terms, 1, 1, scratch, found);
    }
    const Piece* rows[kFewTops];
    const Piece** next = rows;
    for_each_member(terms, [&](int h) { *next++ = frame.rows[h]; });
    worker.spend(std::int64_t(size) * pieces_);
    return loops_.share_no_label(rows, size, pieces_, labels_);
  }

 private:
  static constexpr int kFewTops = 4;
  static constexpr std::size_t kMostPieces = 1 << 23;

  const Frame& root_;
  const Loops& loops_;
  const int labels_, pieces_;
  std::vector<Piece> table_;  // [hypothesis][piece][label]
  std::vector<const Piece*> starts_;
};

}  // namespace dimsolve
