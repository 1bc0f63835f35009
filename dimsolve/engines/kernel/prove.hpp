// Lists the states that the learner's strategy can meet.
//
// The search only says which children shatter, so that the learner avoids them. A state is known to be refuted before
// it is listed, so no thread ever waits for another's result.
#pragma once

#include <map>

#include "choose.hpp"
#include "repeats.hpp"

namespace dimsolve {

// A listed state that is still to be expanded, in the first frame.
struct Job {
  std::vector<Word> bits;
  Position state;
  int number;
};

// The arrays of a file's "upper".
struct Proof {
  std::vector<int> states;  // a parent, an instance and a reply for each
  Links cites, renamed, matched;
  std::vector<Job> parts;
};

// For the top of a strategy alone: the states that shatter, and as `kOpen` those to expand. Any other is taken to be
// refuted, and is left as a part. The search is never asked.
using Known = std::map<Key, Verdict>;

// The learner has no move at this instance of this state.
struct Lost {
  Job job;
  int instance;
};

class Prover {
 public:
  // `places` has the search's bit for each hypothesis of the rules. With `known`, one thread alone may work.
  Prover(const Rules& rules, const Search& search, std::span<const int> places, Position start, std::size_t memory,
         const Known* known)
      : rules_(rules), search_(search), places_(places), known_(known), memory_(memory) {
    share(whole(), start, 0);
  }

  std::size_t done() const { return listed_; }
  Proof take() {
    proof_.renamed = std::move(repeats_.by_rows), proof_.matched = std::move(repeats_.by_instances);
    return std::move(proof_);
  }

  // Every thread calls this, and it returns when the list is closed.
  void work(Worker& worker) {
    Desk desk{worker, worker.symmetric};
    desk.symmetric.urge(known_ ? Gate::kAlways : worker.symmetric.has_paid() ? kProofCost : 1);
    while (unfinished_) {
      std::unique_lock locked(mutex_);
      if (jobs_.empty()) {
        locked.unlock(), wanted_ = true;
        worker.pool.tick(worker), std::this_thread::sleep_for(std::chrono::microseconds(50));
        continue;
      }
      Job job = std::move(jobs_.back());
      jobs_.pop_back(), wanted_ = jobs_.empty();
      locked.unlock();
      job.state.bits = job.bits.data();
      if (!job.number && search_.has_sticky_predictions()) sticky_ = sticky_predictions(worker, rules_);
      expand(desk, whole(), job.state, job.number, 0);
      --unfinished_;
    }
  }

 private:
  // The rules' frame, and the search's for the same hypotheses or more.
  struct Frames : View {
    Frame asked;
    const int* places;  // of each hypothesis in that; null if they are the same
  };

  Frames whole() const { return {{rules_.root()}, search_.root(), places_.data()}; }

  struct Desk {
    Worker& worker;
    Gate symmetric;
    HitRate predictors[32] = {};  // by depth
  };

  // A state that is listed or cited under the one in hand.
  struct Sibling {
    Position state;
    int number;
    bool is_new;
  };

  void expand(Desk& desk, Frames view, Position state, int number, int ply) {
    Worker& worker = desk.worker;
    const Arena::Scope scope(worker.arena);
    guard_stack(ply);
    HitRate& predictors = desk.predictors[std::min(state.depth, 31)];
    if (state.depth >= 3 && predictors.tries < 2 + 8 * predictors.hits) {
      const Arena::Scope inner(worker.arena);
      const Position whole = moved(worker.arena, state, rules_.root(), [&](int h) { return view.row(h); });
      if (++predictors.tries; rules_.has_fixed_predictor(worker, whole)) return void(++predictors.hits);
    }

    const bool is_part = known_ && known(worker, view, state) != Verdict::kOpen;
    Scan scan = rules_.scan(worker, view.frame, state, INT_MAX);
    const int size = size_of(state.bits, state.words), saved = state.words - words_for(size);
    Gate::Stake stake(desk.symmetric, state.depth, worker.work, scan.count);
    const bool renames =
        search_.switches().symmetry && state.depth >= kRenamedDepth && scan.count &&
        (stake.pays(scan.count, Symmetry::unit(view.frame, size)) || (stake.is_blind() && desk.symmetric.has_paid()));
    const bool many = view.frame.instances > kManyInstances;
    const bool* spare = nullptr;
    if (renames || (state.depth >= 3 && scan.count * saved * (state.depth - 2) >= kRepackCost * state.words) ||
        (many && state.depth >= kThinnedDepth && 2 * size <= view.frame.size)) {
      const Terms space = terms_of(worker.arena, state.bits, state.words);
      const Frames wide = view;
      const Colour* kinds = renames ? state.kinds(worker.arena, space, size) : nullptr;
      static_cast<View&>(view) =
          wide.part(worker.arena, rules_.narrow(worker, wide.frame, space, size, renames || many), space);
      state = state.packed(worker.arena, space, size, rules_.loops());
      std::optional<Symmetry> symmetry;
      bool repeats = false;
      if (renames)
        stake.apply([&](double work) { repeats = look_up(worker, view, state, kinds, number, work, symmetry); });
      if (repeats) return stake.earn(1);
      if (!known_) narrow_search(worker, wide, space, view);
      scan = rules_.scan(worker, view.frame, state, INT_MAX);
      if (symmetry && symmetry->key() && scan.count > 1 && !is_part && search_.switches().orbits)
        spare = spare_moves(*symmetry, stake, view, scan, number);
    }
    if (is_part) return add_part(worker, view, state, number);

    std::vector<Sibling> siblings;
    // Heavy children come first, since they may hold the others.
    std::sort(scan.candidates, scan.candidates + scan.count, [](const Candidate& a, const Candidate& b) {
      return a.score != b.score ? a.score > b.score : a.index < b.index;
    });
    for (const Candidate& candidate : std::span(scan.candidates, scan.count))
      if (!spare || !spare[candidate.index]) answer(worker, view, state, number, scan, candidate, siblings);
    cite(number, siblings);
    for (const Sibling& child : siblings) {
      if (!child.is_new) continue;
      if (child.state.depth >= 3 && wanted_.load(std::memory_order_relaxed) && wanted_.exchange(false)) {
        share(view, child.state, child.number);
      } else {
        expand(desk, view, child.state, child.number, ply + 1);
      }
    }
    stake.close(spared(spare, view));
  }

  void narrow_search(Worker& worker, const Frames& wide, Terms space, Frames& view) const {
    int *places = worker.arena.take<int>(view.frame.size), count = 0;
    Word* bits = worker.arena.zeroed<Word>(wide.asked.words);
    for_each_member(space, [&](int h) {
      const unsigned place = places[count++] = wide.places ? wide.places[h] : h;
      bits[place / 64] |= Word(1) << place % 64;
    });
    view.places = places;
    const int size = size_of(bits, wide.asked.words);
    if (2 * words_for(size) > wide.asked.words && wide.asked.instances <= kManyInstances) return;
    const auto frame = search_.narrow(worker, wide.asked, terms_of(worker.arena, bits, wide.asked.words), size);
    if (!frame) return;
    view.asked = *frame, view.places = size == count ? nullptr : places;
    for (int h = 0, rank = -1, last = -1; h < count; ++h)  // the places never fall
      rank += last != places[h], last = std::exchange(places[h], rank);
  }

  // Whether the state is a renaming. Its view holds it alone.
  bool look_up(Worker& worker, const View& view, Position state, const Colour* kinds, int number, double work,
               std::optional<Symmetry>& symmetry) {
    const auto of_state = [&](Key table) { return absorb(table, Word(state.depth) << 32 | Word(state.rounds)); };
    const Key in_order = of_state(key_in_order(worker, rules_.game(), rules_.layout(), view.frame, kinds));
    if (repeats_.has(number, in_order)) return true;
    symmetry.emplace(worker, rules_.loops(), rules_.game(), rules_.layout(), view.frame, kinds, work);
    return symmetry->key() && repeats_.has(number, in_order, of_state(*symmetry->key()), view, symmetry->print());
  }

  const bool* spare_moves(Symmetry& symmetry, Gate::Stake& stake, const View& view, const Scan& scan, int number) {
    const bool* spare = nullptr;
    stake.apply([&](double work) {
      bool found = false;
      const int* orbits = symmetry.orbits(work, [&](const Print& other) {
        repeats_.add_automorphism(number, view, symmetry.print(), other), found = true;
      });
      if (found) spare = symmetry.spare(orbits, view.frame, std::span(scan.candidates, scan.count));
    });
    return stake.earn(double(spared(spare, view)) / scan.count), spare;
  }

  static int spared(const bool* spare, const View& view) {
    return spare ? int(std::count(spare, spare + view.frame.instances, true)) : 0;
  }

  Verdict known(Worker& worker, const View& view, Position state) const {
    const auto found = known_->find(state.key(worker.arena, view.frame, rules_.loops()));
    return found == known_->end() ? Verdict::kRefuted : found->second;
  }

  void add_part(Worker& worker, const View& view, Position state, int number) {
    worker.spend(state.levels * state.tiers * rules_.root().words);
    const Job& part = proof_.parts.emplace_back(job_of(view, state, number));
    memory_.take(2 * sizeof(Word) * part.bits.size());
  }

  // Chooses the learner's prediction at an instance, and lists the children that it leaves.
  void answer(Worker& worker, const Frames& view, Position state, int number, const Scan& scan, Candidate candidate,
              std::vector<Sibling>& siblings) {
    Arena& arena = worker.arena;
    const int index = candidate.index, x = view.frame.instance[index];
    const Menu& menu = rules_.menu(view.frame, index);
    const std::size_t before = siblings.size();
    const auto is_held = [&](Position child, std::size_t first) {
      worker.spend(siblings.size() - first + state.words);
      return std::any_of(siblings.rbegin(), siblings.rend() - first,
                         [&](auto& other) { return child.within(other.state); });
    };
    const auto make = [&](Child& child) {
      child.state = rules_.after(arena, view.frame, state, index, child.reply);
      child.status = rules_.refutes(child.state) || is_held(child.state, 0) ? Child::kClosed : Child::kOpen;
    };
    std::vector<Word> kept;
    {
      const Arena::Scope scope(arena);
      Child* const first = arena.take<Child>(rules_.replies(menu));
      std::size_t count = 0;
      Weight heaviest = 0;
      for (int reply = 0, replies = rules_.replies(menu); reply < replies; ++reply) {
        const Weight weight = rules_.weight(scan, view.frame, index, reply);
        first[count].cost = weight - scan.need + 1, first[count].reply = reply, first[count].status = Child::kUnmade;
        count += weight >= scan.need, heaviest = std::max(heaviest, weight);
      }
      const std::span children(first, count);
      // Near the start it pays to look at every child before choosing, and of two the lighter may be the harder.
      if (state.depth >= kCarefulDepth) std::ranges::for_each(children, make);
      if (state.depth >= kComparedDepth && count == 2 && first[0].status == Child::kOpen &&
          first[1].status == Child::kOpen)
        if (const int one = options(worker, view, first[0]), other = options(worker, view, first[1]); one != other)
          first[0].cost = one, first[1].cost = other;
      const bool indifferent = count > 2 && search_.is_indifferent(state.depth, candidate.score, scan.need, heaviest);
      const Choice choice(worker, rules_, menu, children);
      const bool sticks = search_.has_sticky_predictions() && may_stick(scan.count, view.frame.instances);
      const auto guess = [&](const Word* safe) {
        const auto keeps = [&](Weight cost, Weight least) {
          return worth_sticking(cost, least, scan.count, view.frame.instances);
        };
        return indifferent ? lowest_member(safe) : choice.cheapest(safe, sticks ? sticky_[x] : -1, keeps);
      };
      const auto left = choice.make(guess, [&](Child& child, bool last) {
        if (child.status == Child::kUnmade) make(child);
        if (child.status == Child::kOpen) child.status = judge(worker, view, child, last);
      });
      if (!left) throw Lost{job_of(view, state, number), x};
      for (const Child* child : *left)
        if (child->status == Child::kRefuted && !is_held(child->state, before))
          siblings.push_back(list(*child, number, x));
      for (const auto& [child, _, is_new] : std::span(siblings).subspan(before))
        kept.insert(kept.end(), child.bits, child.plane(child.levels));
    }
    Word* bits = arena.take<Word>(kept.size());
    std::ranges::copy(kept, bits);
    for (auto& [child, _, is_new] : std::span(siblings).subspan(before))
      child.bits = bits, bits += child.levels * child.level_words();
  }

  int options(Worker& worker, const View& view, const Child& child) const {
    const Arena::Scope scope(worker.arena);
    return child.state.won() ? INT_MAX : rules_.scan(worker, view.frame, child.state, kUnscored).count;
  }

  // The children of the learner's `last` prediction are refuted, since their parent is.
  Child::Status judge(Worker& worker, const Frames& view, Child& child, bool last) {
    const Arena::Scope scope(worker.arena);
    if (child.state.won()) return Child::kShatters;
    if (!rules_.scan(worker, view.frame, child.state, 1).count) return Child::kClosed;  // U10
    child.key = child.state.key(worker.arena, view.frame, rules_.loops());
    if (known_) return known(worker, view, child.state) == Verdict::kShatters ? Child::kShatters : Child::kRefuted;
    if (last || numbers_.find(child.key, 0)) return Child::kRefuted;
    const auto place = [&](int h) { return view.places[h]; };
    const Position asked = view.places ? moved(worker.arena, child.state, view.asked, place) : child.state;
    worker.spend(asked.levels * asked.level_words());
    return search_.shatters(worker, view.asked, asked, nullptr) ? Child::kShatters : Child::kRefuted;
  }

  Sibling list(const Child& child, int parent, int instance) {
    return numbers_.update(child.key, [&](int& number, bool is_new) {
      if (is_new) {
        if (memory_.take(24); listed_ > INT_MAX / 4) throw std::bad_alloc();
        const std::lock_guard locked(mutex_);
        proof_.states.insert(proof_.states.end(), {parent, instance, child.reply});
        number = int(++listed_);
      }
      return Sibling{child.state, number, is_new};
    });
  }

  void cite(int number, const std::vector<Sibling>& siblings) {
    if (std::ranges::all_of(siblings, &Sibling::is_new)) return;
    std::vector<int> entry{number};
    for (const Sibling& sibling : siblings)
      if (!sibling.is_new) entry.push_back(sibling.number);
    memory_.take(8 * (entry.size() + 1));
    const std::lock_guard locked(mutex_);
    proof_.cites.add(entry);
  }

  Job job_of(const View& view, Position state, int number) const {
    std::vector<Word> bits(std::size_t(state.levels) * state.tiers * rules_.root().words);
    state = state.moved(rules_.root().words, [&](int h) { return view.row(h); }, bits.data());
    return {std::move(bits), state, number};
  }

  void share(const View& view, Position state, int number) {
    Job job = job_of(view, state, number);
    const std::lock_guard locked(mutex_);
    jobs_.push_back(std::move(job)), ++unfinished_;
  }

  // From these depths on a state is worth the extra work. They were measured on the benchmark.
  static constexpr int kCarefulDepth = 4, kRenamedDepth = 4, kThinnedDepth = 5, kComparedDepth = 6;
  static constexpr int kManyInstances = 64, kRepackCost = 8;
  static constexpr double kProofCost = 4;  // a listed state is also written and checked

  const Rules& rules_;
  const Search& search_;
  const std::span<const int> places_;
  const Known* const known_;
  std::vector<int> sticky_;
  Allowance memory_;
  StateTable<int> numbers_{memory_};
  Repeats repeats_{memory_, search_.is_split()};
  std::mutex mutex_;
  Proof proof_;
  std::vector<Job> jobs_;
  std::atomic<std::size_t> listed_ = 0, unfinished_ = 0;
  std::atomic<bool> wanted_ = false;  // whether a job should be put aside for another thread
};

}  // namespace dimsolve
