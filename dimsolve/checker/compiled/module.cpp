// The compiled checker as Python sees it. It shares no source with the search kernel.
//
// fast_checker.py has checked that every number is in range. A `Refusal` comes back as a ValueError with its fields.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "reader.hpp"
#include "strategy.hpp"
#include "tree.hpp"

namespace nb = nanobind;

namespace dimsolve {
extern const char kSourceDigest[];  // from the build
}

namespace checker {
namespace {

using Array = nb::ndarray<const int, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Matrix = nb::ndarray<nb::ro, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using Text = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

std::span<const int> view(const Array& array) { return {array.data(), array.size()}; }
std::string_view view(const Text& text) { return {reinterpret_cast<const char*>(text.data()), text.size()}; }
Links view(const std::pair<Array, Array>& links) { return {view(links.first), view(links.second)}; }
nb::bytes to_python(std::string_view text) { return nb::bytes(text.data(), text.size()); }

template <class Number>
nb::object to_python(std::vector<Number> numbers) {
  auto* kept = new std::vector<Number>(std::move(numbers));
  const nb::capsule owner(kept, [](void* data) noexcept { delete static_cast<std::vector<Number>*>(data); });
  return nb::cast(nb::ndarray<nb::numpy, Number, nb::ndim<1>>(kept->data(), {kept->size()}, owner));
}

Table to_table(const Matrix& codes, std::size_t cells) {
  return {codes.data(), int(codes.itemsize()), int(codes.shape(0)), int(codes.shape(1)), int(cells)};
}

// `poll(done)` may raise, to stop the work.
void run(int thread_count, nb::handle poll, const std::function<void(Threads&)>& work) {
  Threads threads;
  try {
    const nb::gil_scoped_release released;
    threads.run(
        thread_count, [&] { work(threads); },
        [&] {
          const nb::gil_scoped_acquire held;
          poll(threads.done.load());
        });
  } catch (const Refusal& refusal) {
    PyErr_SetObject(PyExc_ValueError, nb::make_tuple(refusal.place, refusal.edge, refusal.cause).ptr());
    throw nb::python_error();
  }
}

// Runs work whose time goes with the size of its input. A thread would take longer to start than short work takes.
void run_linear(std::size_t size, nb::handle poll, const std::function<void(Threads&)>& work) {
  constexpr std::size_t kShort = 4 << 20;
  if (size > kShort) return run(1, poll, work);
  Threads never_stopped;
  work(never_stopped);
}

// Each value as (outer key, inner key, begin, end); none if the text is unusual.
nb::object find_values(const Text& text, nb::handle poll) {
  Outline found;
  try {
    run_linear(text.size(), poll, [&](Threads& threads) { found = outline(Cursor(view(text), threads)); });
  } catch (const Unusual&) {
  }
  nb::list values;
  for (const auto& [outer, inner, value] : found) {
    const std::size_t begin = value.data() - view(text).data();
    values.append(nb::make_tuple(to_python(outer), to_python(inner), begin, begin + value.size()));
  }
  return values;
}

// The arrays and the pieces of a long list, or None if it is unusual. A tree is its nodes and then its root.
nb::object read_list(const std::string& kind, const std::vector<Text>& texts, nb::handle poll) {
  Lists lists;
  std::size_t size = 0;
  for (const Text& text : texts) size += text.size();
  try {
    run_linear(size, poll, [&](Threads& threads) {
      Cursor text(view(texts.at(0)), threads);
      if (kind == "tree") {
        NodeReader reader(lists);
        Cursor root(view(texts.at(1)), threads);
        reader.read_nodes(text);
        reader.read_named(root);
        Cursor::require(root.ended());
      } else if (kind == "rows") {
        read_rows(text, lists);
      } else if (kind == "states") {
        read_states(text, lists);
      } else {
        read_links(text, lists);
      }
      Cursor::require(text.ended());
    });
  } catch (const Unusual&) {
    return nb::none();
  }
  nb::list arrays, pieces;
  for (Numbers& numbers : lists.arrays) arrays.append(to_python(std::move(numbers)));
  for (const Pieces& some : lists.pieces) {
    nb::list found;
    for (const std::string_view text : some.texts) found.append(to_python(text));
    pieces.append(found);
  }
  return nb::make_tuple(arrays, pieces);
}

using GivenCost = std::tuple<Count, int, int>;
using GivenOutcome = std::tuple<std::vector<Count>, GivenCost, Labels, bool>;

Cost to_cost(GivenCost cost) { return {std::get<0>(cost), std::get<1>(cost), std::get<2>(cost)}; }

void make_round_table(RoundTable* place, std::vector<Labels> cells,
                      std::vector<std::pair<Labels, std::vector<GivenOutcome>>> given, std::vector<int> rules_of,
                      std::vector<Labels> predictions, bool shows_right_predictions, int list_size, int budget) {
  std::vector<Feedback> feedbacks;
  for (auto& [shown, outcomes] : given) {
    feedbacks.push_back({std::move(shown), {}});
    for (auto& [some, cost, labels, all_but] : outcomes)
      feedbacks.back().outcomes.push_back({std::move(some), to_cost(cost), std::move(labels), all_but});
  }
  new (place) RoundTable{std::move(cells),
                         std::move(feedbacks),
                         std::move(rules_of),
                         std::move(predictions),
                         shows_right_predictions,
                         list_size,
                         budget};
}

// The depth of each node and the root's witnesses as (row, loss, lies, spent) end to end: none, without room.
nb::object check_tree(const Matrix& codes, const RoundTable& rules, const std::vector<Array>& arrays,
                      std::vector<EdgeLabel> labels, std::map<int, Renaming> renamings, std::size_t room,
                      nb::handle poll) {
  const Table table = to_table(codes, rules.cells.size());
  const Tree tree{view(arrays[0]), view(arrays[1]),   view(arrays[2]),
                  view(arrays[3]), std::move(labels), std::move(renamings)};
  Numbers depths;
  std::vector<Count> worst;
  run(1, poll, [&](Threads& threads) {
    TreeCheck check(table, rules, tree, room, threads);
    for (const auto& [row, spent, loss, lies] : check.run().value_or(std::vector<Witness>()))
      worst.insert(worst.end(), {row, loss, lies, spent});
    depths = std::move(check.depths);
  });
  return nb::make_tuple(to_python(std::move(depths)), to_python(std::move(worst)));
}

using GivenReply = std::pair<std::vector<Word>, std::vector<std::pair<GivenCost, Numbers>>>;
using GivenWeights = std::pair<decltype(Weights::needs), decltype(Weights::rows)>;

void make_board(Board* place, std::vector<std::pair<int, std::vector<GivenReply>>> given, Numbers menu_of, bool visible,
                bool halving, bool finite, std::pair<Count, int> heaviest, std::tuple<Count, Count, bool> threshold,
                std::vector<Count> least, GivenWeights weights) {
  std::vector<Menu> menus;
  for (auto& [predictions, replies] : given) {
    Menu& menu = menus.emplace_back(Menu{predictions, {}});
    for (auto& [wrong, fates] : replies) {
      Reply& reply = menu.replies.emplace_back(Reply{std::move(wrong), {}});
      for (auto& [cost, cells] : fates) reply.fates.push_back({to_cost(cost), std::move(cells)});
    }
  }
  const auto [more, less, must_pass] = threshold;
  Facts facts{visible,          halving,
              finite,           heaviest.first,
              heaviest.second,  {more, less, must_pass},
              std::move(least), {std::move(weights.first), std::move(weights.second)}};
  new (place) Board(std::move(menus), std::move(menu_of), std::move(facts));
}

std::pair<int, int> find_extent(const Array& parents, const std::pair<Array, Array>& cites, nb::handle poll) {
  std::pair<int, int> found;
  run_linear(parents.size() + cites.second.size(), poll,
             [&](Threads& threads) { found = extent(view(parents), view(cites), threads); });
  return found;
}

void check_strategy(const Matrix& codes, std::size_t cells, const Board& board, const Array& rows, const Array& groups,
                    const std::vector<std::tuple<Count, int, int>>& given, std::optional<Count> rounds,
                    const Array& parents, const Array& steps, std::vector<std::array<int, 2>> step,
                    const std::pair<Array, Array>& cites, const std::pair<Array, Array>& renamed,
                    const std::pair<Array, Array>& matched, bool counts_anywhere, int thread_count, int vector_bits,
                    nb::handle poll) {
  const Table table = to_table(codes, cells);
  const auto copy = [](const Array& array) { return Numbers(array.data(), array.data() + array.size()); };
  std::vector<Standing> standings;
  for (const auto& [need, lies, budget] : given) standings.push_back({need, lies, budget});
  const Strategy strategy{copy(rows),    copy(groups),  std::move(standings), rounds.value_or(kNoHorizon),
                          view(parents), view(steps),   std::move(step),      view(cites),
                          view(renamed), view(matched), counts_anywhere};
  std::optional<StrategyCheck> check;
  run(1, poll, [&](Threads& threads) { check.emplace(table, board, strategy, Vectors(vector_bits), threads); });
  run(thread_count, poll, [&](Threads& threads) { check->work(threads); });
}

}  // namespace
}  // namespace checker

NB_MODULE(_checker, module) {
  using namespace checker;
  module.attr("SOURCES") = static_cast<const char*>(dimsolve::kSourceDigest);
  nb::class_<RoundTable>(module, "RoundTable").def("__init__", make_round_table);
  nb::class_<Board>(module, "Board").def("__init__", make_board);
  module.def("find_values", find_values).def("read_list", read_list).def("check_tree", check_tree);
  module.def("find_extent", find_extent);
  module.def("check_strategy", check_strategy, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg());
}
