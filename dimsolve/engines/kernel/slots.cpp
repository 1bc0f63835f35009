// Builds the first frame of a game with slots from its matrix of cells.

#include "slots.hpp"

#include <numeric>

namespace dimsolve {

SlotFrames::SlotFrames(const Game& game, const Loops& loops, const Poll& poll) : game_(game), loops_(loops) {
  const Codes& codes = game_.codes;
  int* instance = table_.take<int>(codes.instances);
  std::iota(instance, instance + codes.instances, 0);
  // Instances with about as many slots share a block, so little of it is padding. Fates are weighed a menu at a time.
  const bool has_fates = game_.menus[0]->has_fates();
  std::ranges::stable_sort(instance, instance + codes.instances, {},
                           [&](int x) { return std::pair(-slots(x), has_fates ? game_.menu_of[x] : 0); });
  const int blocks = blocks_for(codes.instances);
  std::size_t* first = table_.zeroed<std::size_t>(blocks + 1);
  for (int b = 0; b < blocks; ++b) first[b + 1] = first[b] + slots(instance[b * kLanes]);
  Key* keys = table_.take<Key>(codes.hypotheses);
  for (int h = 0; h < codes.hypotheses; ++h) keys[h] = absorb({}, Word(h) * 0x9e3779b97f4a7c15);
  root_ = {codes.hypotheses, words_for(codes.hypotheses), codes.instances, instance, first};
  root_.keys = keys;
  same_predictions_ = has_fates || std::ranges::count(game_.menus, game_.menus[0]) == codes.instances ||
                      std::ranges::all_of(game_.menus, [](const Menu* menu) { return menu->wrong.empty(); });
  if (!has_fates) list_predictions(table_, root_);
  codes.visit([&](auto* matrix) { fill(matrix, poll); });
}

// Writes the predictions that each reply answers in the layout of the vector loops.
void SlotFrames::list_predictions(Arena& arena, Frame& frame) const {
  const int lanes = blocks_for(frame.instances) * kLanes;
  Word* wrong = arena.zeroed<Word>(slots_of(frame) * kLanes);
  Word* everything = arena.take<Word>(lanes);
  for (int i = 0; i < lanes; ++i) {
    // A lane of padding has no hypotheses, so it may have the last instance's menu.
    const Menu& menu = *game_.menus[frame.instance[std::min(i, frame.instances - 1)]];
    fill_lowest(everything + i, std::min(menu.predictions, 64));
    const std::size_t words = words_for(menu.predictions);
    for (std::size_t s = 0; s * words < menu.wrong.size(); ++s)
      wrong[(frame.first[i / kLanes] + s) * kLanes + i % kLanes] = menu.wrong[s * words];
  }
  frame.wrong = wrong;
  frame.everything = everything;
}

// Reads the matrix in strips of 64 rows and a block of columns, which stay in the cache. A strip is read row by row,
// so that one write does not wait for the last.
template <class Code>
void SlotFrames::fill(const Code* matrix, const Poll& poll) {
  const std::size_t stride = std::size_t(root_.words) * kLanes;
  const std::size_t instances = root_.instances;
  Word* masks = table_.take<Word>(slots_of(root_) * stride);
  root_.masks = masks;
  const std::size_t cells = std::size_t(std::ranges::max(std::span(matrix, root_.size * instances))) + 1;
  std::vector<Word> holders(cells * kLanes);  // [cell][lane]
  PollEvery polling(1 << 22, poll);
  for (int w = 0; w < root_.words; ++w)
    for (int b = 0; b < blocks_for(root_.instances); ++b) {
      const int* columns = root_.instance + b * kLanes;
      const int lanes = std::min(kLanes, root_.instances - b * kLanes);
      const auto for_each_cell = [&](auto change) {
        const Code* row = matrix + std::size_t(w) * 64 * instances;
        for (int h = 0, rows = std::min(64, root_.size - w * 64); h < rows; ++h, row += instances)
          for (int lane = 0; lane < lanes; ++lane) change(holders[std::size_t(row[columns[lane]]) * kLanes + lane], h);
      };
      for_each_cell([](Word& some, int h) { some |= Word(1) << h; });
      Word* block = masks + root_.first[b] * stride + w * kLanes;
      for (std::size_t s = 0; s < root_.first[b + 1] - root_.first[b]; ++s) std::fill_n(block + s * stride, kLanes, 0);
      for (int lane = 0; lane < lanes; ++lane) {
        std::size_t work = 128;
        Word* slot = block + lane;
        for (const auto& survivors : game_.menus[columns[lane]]->cells) {
          for (const std::size_t cell : survivors) *slot |= cell < cells ? holders[cell * kLanes + lane] : 0;
          slot += stride;
          work += survivors.size();
        }
        polling.spend(work);
      }
      if (cells <= 64) {
        std::ranges::fill(holders, 0);
      } else {
        for_each_cell([](Word& some, int) { some = 0; });
      }
    }
}

}  // namespace dimsolve
