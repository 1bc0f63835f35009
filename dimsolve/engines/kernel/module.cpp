// The kernel as Python sees it. Bitsets cross as little-endian bytes, a whole number of words long.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "cover.hpp"
#include "offset.hpp"
#include "plain.hpp"
#include "split.hpp"

namespace nb = nanobind;

namespace dimsolve {
namespace {

static_assert(std::endian::native == std::endian::little);

// The instruction sets of this processor, the fastest first.
const std::vector<std::pair<std::string, const Loops*>>& instruction_sets() {
  static const auto found = [] {
    std::vector<std::pair<std::string, const Loops*>> sets;
#ifdef DIMSOLVE_X86
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
    if (avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vpopcntdq"))
      sets.emplace_back("avx512", &kAvx512Loops);
    if (avx2) sets.emplace_back("avx2", &kAvx2Loops);
#endif
    sets.emplace_back("portable", &kPortableLoops);
    return sets;
  }();
  return found;
}

std::vector<Word> to_words(const nb::bytes& bytes) {
  std::vector<Word> words(bytes.size() / sizeof(Word));
  if (!words.empty()) std::memcpy(words.data(), bytes.c_str(), words.size() * sizeof(Word));
  return words;
}

// Running Python code is what lets it raise KeyboardInterrupt.
Team::Poll to_poll(nb::handle check) {
  return [check] {
    const nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals()) throw nb::python_error();
    check();
  };
}

class Kernel {
 public:
  Kernel(nb::ndarray<nb::ro, nb::ndim<2>, nb::c_contig, nb::device::cpu> codes, const std::string& shape,
         const nb::list& menus, const std::vector<int>& menu_of, std::pair<Weight, Weight> growth, int lies,
         const std::vector<std::string>& without, int instruction_set, int threads, std::size_t memory,
         nb::handle check)
      : menus_(menus), words_(std::size_t(words_for(int(codes.shape(0)))) * (lies + 1)), team_(threads, memory) {
    Game game{{codes.data(), int(codes.itemsize()), int(codes.shape(0)), int(codes.shape(1))}, {}, growth, lies};
    for (const int menu : menu_of) game.menus.push_back(nb::cast<const Menu*>(menus[menu]));
    const auto on = [&](const char* rule) { return std::ranges::find(without, rule) == without.end(); };
    const Switches switches{on("dominance"),  on("last-levels"), on("look-ahead"),
                            on("relaxation"), on("repack"),      on("symmetry")};
    const Loops& loops = *instruction_sets().at(instruction_set).second;
    const Team::Poll poll = to_poll(check);
    const nb::gil_scoped_release released;
    if (shape == "split") {
      search_ = std::make_unique<SplitSearch>(std::move(game), switches, loops, poll);
    } else if (shape == "cover") {
      search_ = std::make_unique<CoverSearch>(std::move(game), switches, loops, poll);
    } else if (shape == "plain") {
      search_ = std::make_unique<PlainSearch>(std::move(game), switches, loops, poll);
    } else {
      search_ = std::make_unique<OffsetSearch>(std::move(game), switches, loops, poll, shape == "revealed");
    }
  }

  // The instance is -1 if the state does not shatter. Without `want_move` it is otherwise 0, with no slots.
  std::pair<int, std::vector<int>> ask(const nb::bytes& levels, int depth, std::optional<int> rounds, bool want_move,
                                       nb::handle check) {
    const Question question{to_words(levels), depth, rounds.value_or(INT_MAX)};
    if (depth < 1 || question.levels.empty() || question.levels.size() % words_) throw nb::value_error("not a state");
    const Team::Poll poll = to_poll(check);
    const nb::gil_scoped_release released;
    Move found = team_.run<Move>(poll, [&](Worker& worker) {
      Move move{0, {}};
      return search_->shatters(worker, question, want_move ? &move : nullptr) ? move : Move{};
    });
    return {found.instance, std::move(found.slots)};
  }

  std::size_t states() const { return team_.states(); }
  std::size_t memo_bytes() const { return team_.memo.bytes(); }

 private:
  nb::list menus_;     // keeps them alive
  std::size_t words_;  // of one level
  Team team_;
  std::unique_ptr<Search> search_;
};

}  // namespace
}  // namespace dimsolve

NB_MODULE(_kernel, module) {
  using namespace dimsolve;
  nb::set_leak_warnings(false);  // menus live in caches until the interpreter ends
  module.attr("SOURCES") = DIMSOLVE_DIGEST;
  nb::class_<Menu>(module, "Menu")
      .def("__init__", [](Menu* menu, std::vector<std::vector<std::uint32_t>> cells, int predictions, nb::bytes wrong,
                          const std::vector<std::tuple<int, int, int>>& fates) {
        new (menu) Menu{std::move(cells), predictions, to_words(wrong), {}};
        for (const auto& [reply, loss, lies] : fates) menu->fates.push_back({reply, loss, lies});
      });
  nb::class_<Kernel>(module, "Kernel")
      .def(nb::init<nb::ndarray<nb::ro, nb::ndim<2>, nb::c_contig, nb::device::cpu>, const std::string&,
                    const nb::list&, const std::vector<int>&, std::pair<Weight, Weight>, int,
                    const std::vector<std::string>&, int, int, std::size_t, nb::handle>())
      .def("ask", &Kernel::ask, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg())
      .def_prop_ro("states", &Kernel::states)
      .def_prop_ro("memo_bytes", &Kernel::memo_bytes);
  module.def("instruction_sets", [] {
    std::vector<std::string> names;
    for (const auto& set : instruction_sets()) names.push_back(set.first);
    return names;
  });
}
