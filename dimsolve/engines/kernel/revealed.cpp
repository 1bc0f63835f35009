// The search of the game with mistakes revealed. revealed.hpp has the technique.

#include "revealed.hpp"

namespace dimsolve {
namespace {

constexpr int kMostWeighed = 64;  // labels, at an instance that gets a sticky prediction
constexpr int kFewCandidates = 6;

// Writes each label whose child has `need` hypotheses or more, and returns their number.
int heavy_replies(const Frame& frame, Terms space, int index, int labels, int prediction, Weight need,
                  WeighedLabel* replies) {
  const Word* predicted = column(frame, index, prediction);
  int count = 0;
  for (int y = 0; y < labels; ++y) {
    const Word* shown = column(frame, index, y);
    Weight size = 0;
    for (const Term& term : std::span(space.at, space.count))
      size += std::popcount(shown[term.word * kLanes] & ~predicted[term.word * kLanes] & term.bits);
    replies[count] = {size, y};
    count += size >= need;
  }
  return count;
}

// By how much a prediction's children pass the counting bound, in all. `replies` is scratch.
Weight excess(const Frame& frame, Terms space, int index, int labels, int prediction, Weight need,
              WeighedLabel* replies) {
  Weight total = 0;
  for (const WeighedLabel reply :
       std::span(replies, heavy_replies(frame, space, index, labels, prediction, need, replies)))
    total += reply.weight() - need + 1;
  return total;
}

bool shares_no_label(const Frame& frame, const Word* slot, const Menu& menu) {
  for (int s = 0; s < menu.slots(); ++s) {
    int size = 0;
    for (int w = 0; w < frame.words; ++w, slot += kLanes) size += std::popcount(*slot);
    if (size == frame.size) return false;
  }
  return true;
}

}  // namespace

RevealedSearch::RevealedSearch(Game game, Switches switches, const Loops& loops, const Poll& poll)
    : SlotSearch(std::move(game), switches, loops, poll), fewest_(game_.bounds.sizes), sticky_(root_.instances) {
  Arena arena;
  const Terms whole = terms_of(arena, everyone(arena, root_.size), root_.words);
  WeighedLabel* replies = arena.take<WeighedLabel>(slots(root_.instance[0]));
  PollEvery polling(1 << 22, poll);
  for (int i = 0; i < root_.instances; ++i) {
    const int labels = slots(root_.instance[i]);
    if (labels > kMostWeighed) continue;
    Weight least = INT64_MAX;
    for (int p = 0; p < labels; ++p) {
      polling.spend(labels * root_.words);
      const Weight cost = excess(root_, whole, i, labels, p, 1, replies);
      if (cost < least) {
        least = cost;
        sticky_[root_.instance[i]] = p;
      }
    }
  }
}

std::optional<Frame> RevealedSearch::narrow(Worker& worker, const Frame& frame, Terms space, int size) const {
  return repack(worker, frame, space, size, shares_no_label);
}

bool RevealedSearch::shatters_if_revealed(Worker& worker, const Frame& wide, const Word* space, int depth, int ply,
                                          Move* move) const {
  const int size = size_of(space, wide.words);
  if (depth >= int(fewest_.size()) || size < fewest_[depth]) return false;
  Arena& arena = worker.arena;
  const Arena::Scope scope(arena);
  const Weight need = fewest_[depth - 1];
  Terms terms = terms_of(arena, space, wide.words);
  const int most_labels = slots(root_.instance[0]);
  const std::int64_t cost = 2 * slots_of(wide) * terms.count;
  const bool last = depth == 1 && switches_.last_levels && !move;
  ++worker.states;
  worker.spend(cost * most_labels / 4 + 20);

  const bool scan_first = cost <= kCheapScan || last;
  MemoLookup lookup(worker, depth, !move, [&] { return loops_.key_of(wide, terms); });
  if (!scan_first && lookup.knows()) return lookup.shatters();
  Weight* scratch = arena.take<Weight>(std::size_t(terms.count) * kLanes);
  Candidate* candidates = arena.take<Candidate>(wide.instances + kLanes);
  int count = loops_.scan_labels(wide, terms, need, last ? 1 : INT_MAX, scratch, candidates);
  if (scan_first && (!count || last)) return count;
  const int found = count;
  // Sifting a few candidates costs less than a look-up in the memo.
  const bool sifting = count && sifts(worker, size, depth, move);
  const bool few = scan_first && count <= kFewCandidates;
  if (sifting && few) {
    count = sift(worker, wide, terms, size, depth, {candidates, std::size_t(count)});
    if (!count) return false;
  }
  if (scan_first && lookup.knows()) return lookup.shatters();
  if (sifting && !few) count = sift(worker, wide, terms, size, depth, {candidates, std::size_t(count)});
  const Key key = lookup.key();

  guard_stack(ply);
  Frame frame = wide;
  if (count && !move && depth > 2 && worth_repacking(wide, size, count * std::max(2, most_labels / 2))) {
    frame = repack(worker, wide, terms, size, shares_no_label);
    renumber(wide, frame, {candidates, std::size_t(count)}, [](int, int) {});
    space = everyone(arena, size);
    terms = terms_of(arena, space, frame.words);
  }
  Siblings siblings(arena, frame.words, switches_.dominance && depth > 1 ? 8 : 0);
  Word* child = arena.take<Word>(frame.words);
  const auto works = [&](const Candidate& candidate) {
    const int labels = slots(frame.instance[candidate.index]);
    const auto heavy = [&](int prediction, WeighedLabel* replies) {
      worker.spend(labels * terms.count);
      return heavy_replies(frame, terms, candidate.index, labels, prediction, need, replies);
    };
    const auto wins = [&](int prediction, int label) {
      if (depth == 1) return true;
      const Word* predicted = column(frame, candidate.index, prediction);
      const Word* shown = column(frame, candidate.index, label);
      for (int w = 0; w < frame.words; ++w) child[w] = space[w] & shown[w * kLanes] & ~predicted[w * kLanes];
      return siblings.find_or_solve(
          child, [&] { return shatters_if_revealed(worker, frame, child, depth - 1, ply + 1, nullptr); });
    };
    const int first = first_prediction(worker, frame, terms, need, candidate, found);
    return answers_all(worker, candidate.index, labels, first, move, heavy, wins);
  };
  const auto make_state = [&] { return Position{space, frame.words, depth, INT_MAX, 0, true}; };
  const bool shatters =
      count && any_move(worker, frame, {depth, size, key, ply, move}, std::span(candidates, count), make_state, works);
  worker.remember(key, depth, shatters);
  return shatters;
}

int RevealedSearch::first_prediction(Worker& worker, const Frame& frame, Terms space, Weight need, Candidate candidate,
                                     int candidates) const {
  const int x = frame.instance[candidate.index];
  if (!switches_.sticky_prediction || sticky_[x] == candidate.hint || !may_stick(candidates, frame.instances))
    return candidate.hint;
  const Arena::Scope scope(worker.arena);
  WeighedLabel* replies = worker.arena.take<WeighedLabel>(slots(x));
  const auto cost = [&](int p) { return excess(frame, space, candidate.index, slots(x), p, need, replies); };
  return worth_sticking(cost(sticky_[x]), cost(candidate.hint), candidates, frame.instances) ? sticky_[x]
                                                                                             : candidate.hint;
}

int RevealedSearch::sift(Worker& worker, const Frame& frame, Terms terms, int size, int depth,
                         std::span<Candidate> candidates) const {
  const Weight need = fewest_[depth - 1];
  const auto list = [&](const Frame& packed, Candidate candidate, auto add) {
    const Word* predicted = column(packed, candidate.index, candidate.hint);
    const Word* shown = column(packed, candidate.index);
    for (int y = slots(packed.instance[candidate.index]); y--; shown += packed.words * kLanes) {
      const auto word = [&](int w) { return shown[w * kLanes] & ~predicted[w * kLanes]; };
      Weight weight = 0;
      for (int w = 0; w < packed.words; ++w) weight += std::popcount(word(w));
      add(word, weight >= need);
    }
  };
  return SlotSearch::sift(worker, frame, terms, size, depth, candidates, loops_.sift_labels, fewest_[depth - 2], list);
}

std::unique_ptr<Search> make_revealed_search(Game game, Switches switches, const Loops& loops, const Poll& poll) {
  return std::make_unique<RevealedSearch>(std::move(game), switches, loops, poll);
}

}  // namespace dimsolve
