// The kernel as Python sees it. Bitsets cross as little-endian bytes, a whole number of words long.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cstring>

#include "grow.hpp"
#include "prove.hpp"
#include "vc.hpp"

namespace nb = nanobind;

namespace dimsolve {

extern const char kSourceDigest[];  // CMakeLists.txt writes the unit that defines it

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

using Matrix = nb::ndarray<nb::ro, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using Numbers = nb::ndarray<const int, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

nb::object to_array(std::vector<int> numbers) {
  auto* owned = new std::vector<int>(std::move(numbers));
  const nb::capsule owner(owned, [](void* vector) noexcept { delete static_cast<std::vector<int>*>(vector); });
  return nb::cast(nb::ndarray<nb::numpy, int>(owned->data(), {owned->size()}, owner));
}

// Makes a `Poll` or a `Progress`. Running Python code is what lets it raise KeyboardInterrupt.
auto to_callback(nb::handle check) {
  return [check](auto... done) {
    const nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals()) throw nb::python_error();
    check(done...);
  };
}

// The fields of `Bounds`, of `Allowance` and of the rest of `Game`, as `engines/kernel_forms.py` makes them.
using GivenRules =
    std::tuple<std::tuple<bool, bool, bool, std::vector<Weight>, std::tuple<Weight, Weight, bool>>,
               std::tuple<std::vector<Loss>, std::vector<Weight>, bool>, std::tuple<int, int, Loss, int>, bool, bool>;

Game to_game(const GivenRules& given) {
  const auto& [bounds, weights, allowed, keeps_offsets, is_cover] = given;
  const auto& [halving, is_finite, halves_sizes, sizes, threshold] = bounds;
  const auto [more, less, is_refuted_too] = threshold;
  const auto& [needs, table, are_proved] = weights;
  const auto [lies, budget, heaviest, most_spent] = allowed;
  return {{},
          {},
          {},
          {halving, is_finite, halves_sizes, sizes, {more, less, is_refuted_too}, {needs, table, are_proved}},
          {lies, budget, heaviest, most_spent},
          keeps_offsets,
          is_cover};
}

// The same game on this table.
Game with_table(Game game, const Matrix& codes, const nb::list& menus, const std::vector<int>& menu_of) {
  game.codes = {codes.data(), int(codes.itemsize()), int(codes.shape(0)), int(codes.shape(1))};
  game.menu_of = menu_of;
  game.menus.clear();
  for (const int menu : menu_of) game.menus.push_back(nb::cast<const Menu*>(menus[menu]));
  return game;
}

// A state from Python: the words of a `Position`, its depth unless that is endless, and its rounds if it has a horizon.
struct Question {
  using Given = std::tuple<nb::bytes, std::optional<Loss>, std::optional<int>>;
  std::vector<Word> bits;
  Position state;

  Question(const Given& given, int hypotheses) : bits(to_words(std::get<0>(given))) {
    const int words = words_for(hypotheses);
    state = {bits.data(), words, std::get<1>(given).value_or(kEndless), std::get<2>(given).value_or(INT_MAX),
             (int(bits.size()) - words) / (Position::kCostWords + words)};
    if (state.depth < 1 || bits.empty() || bits.size() != state.length()) throw nb::value_error("not a state");
  }
};

Question::Given to_given(const Job& job) {
  const int rounds = job.state.rounds;
  return {nb::bytes(job.bits.data(), job.bits.size() * sizeof(Word)), job.state.depth,
          rounds == INT_MAX ? std::nullopt : std::optional(rounds)};
}

// The game that a certificate states, with the arrays that it reads.
struct RulesWithArrays {
  Matrix codes;
  nb::list menus;
  Game game;
  std::unique_ptr<Rules> rules;
};

class Kernel {
 public:
  Kernel(Matrix codes, const std::string& shape, const nb::list& menus, const std::vector<int>& menu_of,
         const GivenRules& rules, const std::vector<std::string>& without, int instruction_set, int threads,
         std::size_t memory, nb::handle check)
      : codes_(codes), menus_(menus), loops_(*instruction_sets().at(instruction_set).second), pool_(threads, memory) {
    Game game = with_table(to_game(rules), codes, menus, menu_of);
    const auto on = [&](const char* rule) { return std::ranges::find(without, rule) == without.end(); };
    const Switches switches{.beam = on("beam"),
                            .dominance = on("dominance"),
                            .gates = on("gates"),
                            .last_levels = on("last-levels"),
                            .look_ahead = on("look-ahead"),
                            .orbits = on("orbits"),
                            .relaxation = on("relaxation"),
                            .repack = on("repack"),
                            .rows = on("rows"),
                            .sifting = on("sifting"),
                            .sticky_prediction = on("sticky-prediction"),
                            .symmetry = on("symmetry")};
    if (switches.symmetry && !switches.gates) pool_.open_gate();
    const Poll poll = to_callback(check);
    const nb::gil_scoped_release released;
    if (shape == "split") {
      search_ = make_split_search(std::move(game), switches, loops_, poll);
    } else if (shape == "cover") {
      search_ = make_cover_search(std::move(game), switches, loops_, poll);
    } else if (shape == "general") {
      search_ = make_general_search(std::move(game), switches, loops_, poll);
    } else if (shape == "revealed") {
      search_ = make_revealed_search(std::move(game), switches, loops_, poll);
    } else {
      search_ = make_offset_search(std::move(game), switches, loops_, poll);
    }
  }

  bool shatters(const Question::Given& given, nb::handle check) { return ask(given, false, check).index >= 0; }

  // The instance and the slots of a move, for a state that shatters.
  std::pair<int, std::vector<int>> move(const Question::Given& given, nb::handle check) {
    Move found = ask(given, true, check);
    if (found.index < 0) throw nb::value_error("the state does not shatter");
    return {search_->root().instance[found.index], std::move(found.slots)};
  }

  // So many instances of a split game that are shattered, or none.
  std::vector<int> shattered_set(int size, nb::handle check) {
    if (size < 1 || !search_->is_split()) throw nb::value_error("not a split game");
    const nb::gil_scoped_release released;
    return find_shattered_set(pool_, *search_, loops_, size, to_callback(check));
  }

  // Each hypothesis's bit in the search.
  nb::object places() const {
    std::vector<int> found(search_->game().codes.hypotheses);
    for (int h = 0; h < int(found.size()); ++h) found[h] = search_->place(h);
    return to_array(std::move(found));
  }

  // The arrays of the tree of a state that shatters, its distinct edges, and its renamings.
  nb::tuple grow(const Question::Given& given, std::vector<Labels> cells, std::vector<Labels> family, bool rigid,
                 std::vector<int> rules, bool disjoint, bool listing, std::size_t memory, nb::handle check) {
    const Question question = place(given);
    std::ranges::sort(family);
    std::vector<int> rows(search_->root().size);
    const char* live = std::get<0>(given).c_str();
    for (int h = search_->game().codes.hypotheses; h--;)
      if (live[h / 8] >> h % 8 & 1) rows[search_->place(h)] = h;
    const TreeOptions options{
        std::move(rows), {std::move(cells), std::move(family), rigid, std::move(rules)}, disjoint, listing, memory};
    FlatTree flat = [&] {
      const nb::gil_scoped_release released;
      return grow_tree(pool_, *search_, loops_, question.state, options, to_callback(check));
    }();
    const auto array = [](std::vector<int>& numbers) { return to_array(std::move(numbers)); };
    return nb::make_tuple(
        nb::make_tuple(array(flat.subjects), array(flat.starts), array(flat.edges), array(flat.children)),
        array(flat.depths), flat.distinct_edges, flat.renamings);
  }

  // The game that `prove` writes in. Its menus come from the search's own game, and the certificate states them.
  RulesWithArrays* rules(Matrix codes, const nb::list& menus, const std::vector<int>& menu_of, nb::handle check) const {
    std::unique_ptr<RulesWithArrays> kept(
        new RulesWithArrays{codes, menus, with_table(search_->game(), codes, menus, menu_of), {}});
    const Poll poll = to_callback(check);
    {
      const nb::gil_scoped_release released;
      kept->rules = std::make_unique<Rules>(kept->game, loops_, poll);
    }
    return kept.release();
  }

  // The arrays of the strategy for a state of the rules that is refuted. `places` has the search's bit for each row.
  nb::tuple prove(const RulesWithArrays& kept, const Numbers& places, const Question::Given& given, std::size_t memory,
                  nb::handle check) {
    try {
      return list_states(pool_, kept, places, given, nullptr, memory, check);
    } catch (const NoSafePrediction&) {
      throw std::logic_error("the solver refuted a state in which the learner has no move; please report this");
    }
  }

  // The same for the `split` states alone, with the others as parts; or a split state that shatters, and its instance.
  nb::tuple prove_top(const RulesWithArrays& kept, const Numbers& places, const Question::Given& given,
                      const std::vector<Question::Given>& split, const std::vector<Question::Given>& shattering,
                      std::size_t memory, nb::handle check) {
    KnownStates known;
    const auto note = [&](const Question::Given& state, Verdict verdict) {
      Arena arena;
      const Question question(state, kept.rules->root().size);
      known[question.state.key(arena, kept.rules->root(), loops_)] = verdict;
    };
    for (const Question::Given& state : split) note(state, Verdict::kOpen);
    for (const Question::Given& state : shattering) note(state, Verdict::kShatters);
    ThreadPool alone(1, 0);
    try {
      return list_states(alone, kept, places, given, &known, memory, check);
    } catch (const NoSafePrediction& lost) {
      return nb::make_tuple(to_given(lost.job), lost.instance);
    }
  }

  std::size_t states() const { return pool_.states(); }
  std::size_t memo_bytes() const { return pool_.memo.bytes(); }

 private:
  nb::tuple list_states(ThreadPool& pool, const RulesWithArrays& kept, const Numbers& places,
                        const Question::Given& given, const KnownStates* known, std::size_t memory,
                        nb::handle check) const {
    const Question question(given, kept.rules->root().size);
    Proof proof = [&] {
      const nb::gil_scoped_release released;
      return list_strategy(pool, *kept.rules, *search_, {places.data(), places.size()}, question.state, known, memory,
                           to_callback(check));
    }();
    const auto arrays = [](Links& links) {
      return nb::make_tuple(to_array(std::move(links.starts)), to_array(std::move(links.numbers)));
    };
    nb::dict parts;
    for (const Job& part : proof.parts) parts[nb::int_(part.number)] = to_given(part);
    return nb::make_tuple(to_array(std::move(proof.states)), arrays(proof.cites), arrays(proof.renamed),
                          arrays(proof.matched), parts);
  }

  // From the class's order of hypotheses to the search's.
  Question place(const Question::Given& given) const {
    Question question(given, search_->game().codes.hypotheses);
    if (!search_->reorders()) return question;
    std::vector<Word> bits(search_->root().words);
    question.state = question.state.moved(search_->root().words, [&](int h) { return search_->place(h); }, bits.data());
    question.bits = std::move(bits);
    return question;
  }

  // A move whose index is negative if the state does not shatter. Its slots are there only with `want_move`.
  Move ask(const Question::Given& given, bool want_move, nb::handle check) {
    const Question question = place(given);
    const Poll poll = to_callback(check);
    const nb::gil_scoped_release released;
    return pool_.run(poll, [&](Worker& worker) {
      Move move{0, {}};
      const bool shatters = search_->shatters(worker, search_->root(), question.state, want_move ? &move : nullptr);
      return shatters ? move : Move{};
    });
  }

  Matrix codes_;  // the search points into these two
  nb::list menus_;
  const Loops& loops_;
  ThreadPool pool_;
  std::unique_ptr<Search> search_;
};

}  // namespace
}  // namespace dimsolve

NB_MODULE(_kernel, module) {
  using namespace dimsolve;
  nb::set_leak_warnings(false);  // menus live in caches until the interpreter ends
  module.attr("SOURCES") = static_cast<const char*>(kSourceDigest);
  nb::class_<Menu>(module, "Menu")
      .def_prop_ro("slots", &Menu::slots)
      .def("__init__", [](Menu* menu, std::vector<std::vector<std::uint32_t>> cells, int predictions, nb::bytes wrong,
                          std::vector<int> feedbacks, std::vector<int> starts,
                          const std::vector<std::tuple<int, Loss, int, int>>& fates, std::vector<int> complement) {
        new (menu) Menu{
            std::move(cells),     predictions, to_words(wrong), std::move(feedbacks), std::move(starts), {}, {}, {},
            std::move(complement)};
        for (const auto& [slot, loss, lies, spent] : fates) {
          menu->fate_slots.push_back(slot);
          menu->cost_keys.push_back(menu->costs.emplace_back(Cost{loss, lies, spent}).key());
        }
      });
  nb::class_<RulesWithArrays>(module, "Rules");
  nb::class_<Kernel>(module, "Kernel")
      .def(nb::init<Matrix, const std::string&, const nb::list&, const std::vector<int>&, const GivenRules&,
                    const std::vector<std::string>&, int, int, std::size_t, nb::handle>())
      .def("shatters", &Kernel::shatters)
      .def("move", &Kernel::move)
      .def("shattered_set", &Kernel::shattered_set)
      .def("places", &Kernel::places)
      .def("grow", &Kernel::grow)
      .def("rules", &Kernel::rules)
      .def("prove", &Kernel::prove)
      .def("prove_top", &Kernel::prove_top)
      .def_prop_ro("states", &Kernel::states)
      .def_prop_ro("memo_bytes", &Kernel::memo_bytes);
  module.def("instruction_sets", [] {
    std::vector<std::string> names;
    for (const auto& set : instruction_sets()) names.push_back(set.first);
    return names;
  });
}
