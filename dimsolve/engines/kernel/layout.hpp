// The plain data that the search and its vector loops share.
//
// The table is stored by instance, with the same word of eight instances side by side. So one vector instruction counts
// a word of the version space at a whole block of instances. The cost is padding, where a block's instances differ in
// their numbers of slots.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>

namespace dimsolve {

using Word = std::uint64_t;
using Weight = std::int64_t;
using Loss = std::int64_t;  // in the game's units
using Colour = std::uint32_t;

// Instances are stored in blocks of this many, side by side, so that one vector instruction serves a block.
constexpr int kLanes = 8;

// In a table of rows, whether one hypothesis allows one label at each of so many instances.
using Piece = std::uint16_t;
constexpr int kInstancesInAPiece = 16, kMostLabelsInARow = 16;

struct Key {
  Word low = 0, high = 0;
  auto operator<=>(const Key&) const = default;
};

// A game's table, restricted to some hypotheses and instances. Each instance has a few bitsets of hypotheses, its
// slots: one side of a split, the survivors of each reply, or the hypotheses that allow each label.
struct Frame {
  int size = 0, words = 0, instances = 0;
  const int* instance = nullptr;       // the number of each instance in the game
  const std::size_t* first = nullptr;  // block b has the slots first[b] .. first[b + 1]
  const Word* masks = nullptr;         // [slot][word][lane]
  const Word* wrong = nullptr;         // [slot][lane]: the first 64 predictions that a reply answers
  const Word* everything = nullptr;    // [block][lane]: the first 64 predictions
  const Key* keys = nullptr;           // a random key for each hypothesis
  const Piece* const* rows = nullptr;  // the row of each hypothesis, if the search has a table of rows
};

// One word of a version space that is not zero.
struct Term {
  std::uint32_t word;
  Word bits;
};

// The same in the offset game, for hypotheses of one offset. Each has this weight, and gains so much by a mistake.
struct WeighedTerm {
  Word bits;
  std::uint32_t word, weight, gain;
};

template <class Item>
struct Items {
  const Item* at;
  int count;
};

using Terms = Items<Term>;
using WeighedTerms = Items<WeighedTerm>;

// A hypothesis of the offset game as its row, [piece][label], with its weight.
struct WeighedRow {
  const Piece* row;
  float weight;
};

// The same state for a scan by rows. The weights are whole numbers, and add up to less than 2^23, so sums are exact.
struct WeighedRows {
  const WeighedRow* at;
  int count, tops;  // the tops, who need one more mistake, come last
  int pieces, labels;
  float gain;  // a mistake adds this many times a hypothesis's weight; more than 1 in the beam
  float total;
};

// In any other game, the hypotheses of one slot survive a reply at one cost, which is given by its number.
struct PlannedFate {
  int slot, cost;
};

struct PlannedReply {
  Word wrong;           // the first 64 predictions that it answers
  int fates, charging;  // how many it has, and how many of the first charge the learner
};

// A menu as the scan reads it.
struct Plan {
  int slots, replies;
  Word everything;        // the first 64 predictions
  const int* complement;  // for each slot, an earlier one that holds all the other hypotheses, or -1
  const PlannedReply* reply;
  const PlannedFate* fates;  // of each reply in turn
  const Plan* longest;       // the same for plans that differ only in their predictions, and in how soon they end
};

struct Plans {
  const Plan* const* at;  // each instance of the game
  int most_slots, most_replies;
};

// A state for that scan. The terms of group g end at ends[g].
struct WeighedGroups {
  const Term* terms;
  const int* ends;
  const Weight* sizes;
  const Weight* worth;  // [cost][group]: what a hypothesis weighs once it has paid that; below 2^32
  int count;
};

// An instance that counting does not rule out. `score` is the weight of the lightest child that it needs.
struct Candidate {
  Weight score;
  int index;
  int hint;  // the learner's most promising prediction
};

// The work below a child of the offset game goes as the fourth power of its share above the counting bound, plus this.
constexpr float kLeastExcess = 0.05f;

constexpr int kSiftedWords = 7;  // the most that a frame may have for sifting
constexpr int kUnscored = 0;  // as `enough` for a scan of covers: all of the candidates, in less time, without scores

// A bijection that keeps 0 (Wellons's lowbias32). It is static since loops.cpp is compiled several times.
static inline Colour blend(Colour c) {
  c = (c ^ c >> 16) * 0x7feb352d;
  c = (c ^ c >> 15) * 0x846ca68b;
  return c ^ c >> 16;
}

// The numbers that `scan_offsets` needs for its own use.
constexpr std::size_t offset_scratch(std::size_t terms, std::size_t labels) { return (terms + 4 * labels) * kLanes; }

// The same for `scan_fates`.
static inline std::size_t fates_scratch(const Plans& plans, std::size_t groups) {
  return (plans.most_replies + plans.most_slots * groups) * kLanes;
}

// The inner loops, for one instruction set. A scan writes the candidates and returns their number, stopping early
// once it has `enough`.
struct Loops {
  int (*scan_splits)(const Frame&, Terms, Weight size, Weight need, int enough, Candidate* out);
  // Clears the bit of each instance that is no candidate, and returns how many are still set.
  int (*keep_splits)(const Frame&, Terms, Weight size, Weight need, std::uint8_t* usable);
  // Also writes the size of every reply to counts[slot][lane].
  int (*scan_covers)(const Frame&, Terms, Weight need, int enough, Weight* counts, Candidate* out);
  // Whether that scan would find any.
  bool (*has_cover)(const Frame&, Terms, Weight need);
  // The same for each of so many version spaces, which lie end to end.
  void (*sift_covers)(const Frame&, const Word* spaces, int count, Weight need, bool* open);
  // For any game. It writes the weight of every reply's child to weights[block][reply][lane]; 0 if it charges nobody.
  int (*scan_fates)(const Frame&, const Plans&, const WeighedGroups&, Weight need, int enough, Weight* scratch,
                    Weight* weights, Candidate* out);
  // Where slots are labels and mistakes are revealed. `scratch` holds kLanes numbers for each term.
  int (*scan_labels)(const Frame&, Terms, Weight need, int enough, Weight* scratch, Candidate* out);
  // Where they are hidden. A child weighs what its survivors do, with the gains of those that are charged.
  int (*scan_offsets)(const Frame&, WeighedTerms, Weight need, Weight* scratch, Candidate* out);
  // The same by rows, over the instances of the first frame.
  int (*scan_rows)(const WeighedRows&, Weight need, Candidate* out);
  // Whether at some instance every label is lacked by one of these rows that is defined there.
  bool (*share_no_label)(const Piece* const* rows, int count, int pieces, int labels);
  // As `sift_covers`, with mistakes revealed.
  void (*sift_labels)(const Frame&, const Word* spaces, int count, Weight need, bool* open);
  // The sum of its hypotheses' random keys names a version space in every frame.
  Key (*key_of)(const Frame&, Terms);
  // Squeezes the bits that the terms select out of each slot of one instance.
  void (*pack)(const Word* from, int from_words, Terms, int slots, Word* to, int to_words);
  // The same for all lanes of so many slots. `scratch` holds 8 * kLanes words for each kLanes terms.
  void (*pack_lanes)(const Word* from, int from_words, Terms, std::size_t slots, Word* to, int to_words, Word* scratch);
  // For each of the slots of a block, the sum of its hypotheses' colours. Those fill whole words.
  void (*sum_slots)(const Word* block, int slots, int words, const Colour* rows, Colour* sums);
  // Adds the weight of each of those slots to the sum of each of its hypotheses.
  void (*sum_rows)(const Word* block, int slots, int words, const Colour* weights, Colour* sums);
  // The same for four arrays of weights and of sums, which are so far apart.
  void (*sum_rows_4)(const Word* block, int slots, int words, const Colour* weights, std::size_t weights_apart,
                     Colour* sums, std::size_t sums_apart);
  // Gives each prediction the total cost of the replies that answer it. `totals` fills whole words.
  void (*sum_costs)(const Word* const* wrong, const Colour* costs, int replies, int predictions, Colour* totals);
  // Mixes each sum, and `common`, into a colour.
  void (*recolour)(Colour* colours, const Colour* sums, Colour common, int count);
};

extern const Loops kPortableLoops, kAvx2Loops, kAvx512Loops;

}  // namespace dimsolve
