// Lists the states that the learner's strategy can meet.
//
// The search only says which children shatter, so that the learner avoids them. A child is left out if counting refutes
// it or a sibling holds it, and a state that repeats another's table is not expanded. A state is known to be refuted
// before it is listed, so no thread ever waits for another's result. The cost is that nothing can be forgotten.

#include "prove.hpp"

#include "choose.hpp"
#include "repeats.hpp"

namespace dimsolve {

class Prover {
 public:
  Prover(const Rules& rules, const Search& search, std::span<const int> places, Position start, std::size_t memory,
         const KnownStates* known)
      : rules_(rules), search_(search), places_(places), known_(known), memory_(memory) {
    share(whole(), start, 0);
  }

  std::size_t done() const { return listed_; }
  Proof take() {
    proof_.renamed = std::move(repeats_.by_rows);
    proof_.matched = std::move(repeats_.by_instances);
    return std::move(proof_);
  }

  // Every thread calls this, and it returns when the list is closed.
  void work(Worker& worker) {
    ThreadState own{worker, worker.symmetry_gate};
    if (known_) {
      own.symmetry_gate.scale_work(Gate::kAlways);
    } else if (worker.symmetry_gate.has_paid()) {
      own.symmetry_gate.scale_work(kProofCost);
    }
    while (unfinished_) {
      std::unique_lock locked(mutex_);
      if (jobs_.empty()) {
        locked.unlock();
        thread_is_idle_ = true;
        worker.pool.tick(worker);
        std::this_thread::sleep_for(std::chrono::microseconds(50));
        continue;
      }
      Job job = std::move(jobs_.back());
      jobs_.pop_back();
      thread_is_idle_ = jobs_.empty();
      locked.unlock();
      job.state.bits = job.bits.data();
      if (!job.number && search_.has_sticky_predictions()) sticky_ = sticky_predictions(worker, rules_);
      expand(own, whole(), job.state, job.number, 0);
      --unfinished_;
    }
  }

 private:
  // The rules' frame, and the search's for the same hypotheses or more.
  struct PairedView : View {
    Frame search_frame;
    const int* places;  // of each hypothesis in that; null if they are the same
  };

  PairedView whole() const { return {{rules_.root()}, search_.root(), places_.data()}; }

  // What one thread keeps.
  struct ThreadState {
    Worker& worker;
    Gate symmetry_gate;
    HitRate predictors[32] = {};  // by height
  };

  // A state that is listed or cited under the one in hand.
  struct Sibling {
    Position state;
    int number;
    bool is_new;
  };

  // Answers every instance of a listed state, and goes on with the children that are new.
  void expand(ThreadState& own, PairedView view, Position state, int number, int ply) {
    Worker& worker = own.worker;
    const Arena::Scope scope(worker.arena);
    guard_stack(ply);
    const int height = search_.height(state);
    HitRate& predictors = own.predictors[std::min(height, 31)];
    if (height >= 3 && predictors.tries < 2 + 8 * predictors.hits) {
      const Arena::Scope inner(worker.arena);
      const Position whole = moved(worker.arena, state, rules_.root(), [&](int h) { return view.row(h); });
      ++predictors.tries;
      if (rules_.has_fixed_predictor(worker, whole)) {
        ++predictors.hits;
        return;
      }
    }

    const bool is_part = known_ && known(worker, view, state) != Verdict::kOpen;
    Scan scan = rules_.scan(worker, view.frame, state, INT_MAX);
    const int size = size_of(state.bits, state.words);
    const int saved = state.words - words_for(size);
    Gate::Account account(own.symmetry_gate, height, worker.work, scan.count);
    const bool renames = search_.switches().symmetry && height >= kRenamedHeight && scan.count &&
                         (account.pays(scan.count, Symmetry::unit(view.frame, size)) ||
                          (account.is_blind() && own.symmetry_gate.has_paid()));
    const bool many = view.frame.instances > kManyInstances;
    const bool* spare = nullptr;
    const bool saves_words = height >= 3 && scan.count * saved * (height - 2) >= kRepackCost * state.words;
    const bool saves_instances = many && height >= kThinnedHeight && 2 * size <= view.frame.size;
    if (renames || saves_words || saves_instances) {
      const Terms space = terms_of(worker.arena, state.bits, state.words);
      const PairedView wide = view;
      const Colour* kinds = renames ? state.kinds(worker.arena, space, size) : nullptr;
      static_cast<View&>(view) =
          wide.part(worker.arena, rules_.narrow(worker, wide.frame, space, size, renames || many), space);
      state = state.packed(worker.arena, space, size, rules_.loops());
      std::optional<Symmetry> symmetry;
      bool repeats = false;
      if (renames)
        account.apply([&](double work) { repeats = look_up(worker, view, state, kinds, number, work, symmetry); });
      if (repeats) return account.earn(1);
      if (!known_) narrow_search(worker, wide, space, view);
      scan = rules_.scan(worker, view.frame, state, INT_MAX);
      if (symmetry && symmetry->key() && scan.count > 1 && !is_part && search_.switches().orbits)
        spare = spare_moves(*symmetry, account, view, scan, number);
    }
    if (is_part) return add_part(worker, view, state, number);

    std::vector<Sibling> siblings;
    // Heavy children come first, since they may hold the others.
    std::sort(scan.candidates, scan.candidates + scan.count, IsBetter());
    for (const Candidate& candidate : std::span(scan.candidates, scan.count))
      if (!spare || !spare[candidate.index]) answer(worker, view, state, number, scan, candidate, siblings);
    cite(number, siblings);
    for (const Sibling& child : siblings) {
      if (!child.is_new) continue;
      if (search_.height(child.state) >= 3 && thread_is_idle_.load(std::memory_order_relaxed) &&
          thread_is_idle_.exchange(false)) {
        share(view, child.state, child.number);
      } else {
        expand(own, view, child.state, child.number, ply + 1);
      }
    }
    account.close(spared(spare, view));
  }

  // Gives the search a narrower frame too, if that pays, and finds the places of the view's hypotheses in its frame.
  void narrow_search(Worker& worker, const PairedView& wide, Terms space, PairedView& view) const {
    int* places = worker.arena.take<int>(view.frame.size);
    int count = 0;
    Word* bits = worker.arena.zeroed<Word>(wide.search_frame.words);
    for_each_member(space, [&](int h) {
      const int place = wide.places ? wide.places[h] : h;
      places[count++] = place;
      add_member(bits, place);
    });
    view.places = places;
    const int size = size_of(bits, wide.search_frame.words);
    if (2 * words_for(size) > wide.search_frame.words && wide.search_frame.instances <= kManyInstances) return;
    const auto frame =
        search_.narrow(worker, wide.search_frame, terms_of(worker.arena, bits, wide.search_frame.words), size);
    if (!frame) return;
    view.search_frame = *frame;
    view.places = size == count ? nullptr : places;
    // The places never fall, so in the narrow frame each is its rank among the distinct ones.
    for (int h = 0, rank = -1, last = -1; h < count; ++h) {
      if (places[h] != last) ++rank;
      last = places[h];
      places[h] = rank;
    }
  }

  // Whether the state is a renaming. Its view holds it alone.
  bool look_up(Worker& worker, const View& view, Position state, const Colour* kinds, int number, double work,
               std::optional<Symmetry>& symmetry) {
    const auto of_state = [&](Key table) { return absorb(table + state.shape(), Word(state.depth)); };
    const Key in_order = of_state(key_in_order(worker, rules_.game(), false, view.frame, kinds));
    if (repeats_.link_to_equal(number, in_order)) return true;
    symmetry.emplace(worker, rules_.loops(), rules_.game(), false, view.frame, kinds, work);
    return symmetry->key() &&
           repeats_.link_to_renamed(number, in_order, of_state(*symmetry->key()), view, symmetry->fingerprint());
  }

  // Flags the candidates that an automorphism makes needless, and writes it into the proof.
  const bool* spare_moves(Symmetry& symmetry, Gate::Account& account, const View& view, const Scan& scan, int number) {
    const bool* spare = nullptr;
    account.apply([&](double work) {
      bool found = false;
      const int* orbits = symmetry.orbits(work, [&](const Fingerprint& other) {
        repeats_.add_automorphism(number, view, symmetry.fingerprint(), other);
        found = true;
      });
      if (found) spare = symmetry.spare(orbits, view.frame, std::span(scan.candidates, scan.count));
    });
    account.earn(double(spared(spare, view)) / scan.count);
    return spare;
  }

  static int spared(const bool* spare, const View& view) {
    return spare ? int(std::count(spare, spare + view.frame.instances, true)) : 0;
  }

  Verdict known(Worker& worker, const View& view, Position state) const {
    const auto found = known_->find(state.key(worker.arena, view.frame, rules_.loops()));
    return found == known_->end() ? Verdict::kRefuted : found->second;
  }

  void add_part(Worker& worker, const View& view, Position state, int number) {
    worker.spend(Position::length(rules_.root().words, state.listed));
    const Job& part = proof_.parts.emplace_back(job_of(view, state, number));
    memory_.take(2 * sizeof(Word) * part.bits.size());
  }

  // Chooses the learner's prediction at an instance, and lists the children that it leaves.
  void answer(Worker& worker, const PairedView& view, Position state, int number, const Scan& scan, Candidate candidate,
              std::vector<Sibling>& siblings) {
    Arena& arena = worker.arena;
    const int index = candidate.index;
    const int x = view.frame.instance[index];
    const Menu& menu = rules_.menu(view.frame, index);
    const int height = search_.height(state);
    const std::size_t before = siblings.size();
    const auto is_held = [&](Position child, std::size_t first) {
      worker.spend(siblings.size() - first + state.words);
      return std::any_of(siblings.rbegin(), siblings.rend() - first,
                         [&](auto& other) { return child.within(other.state); });
    };
    const auto make = [&](Child& child) {
      child.state = rules_.after(arena, view.frame, state, index, child.reply);
      child.status = rules_.refutes(child.state) || is_held(child.state, 0) ? Child::kClosed : Child::kOpen;
      // The search has refuted the state by a prediction whose replies cannot be repeated.
      if (child.status == Child::kOpen && !known_ && rules_.repeats(view.frame, state, index, child.reply) >= 0)
        child.status = Child::kShatters;
    };
    std::vector<Word> kept;  // the bits of the listed children, which must outlast the scope
    {
      const Arena::Scope scope(arena);
      Child* const first = arena.take<Child>(menu.replies());
      std::size_t count = 0;
      Weight heaviest = 0;
      for (int reply = 0, replies = menu.replies(); reply < replies; ++reply) {
        const Weight weight = rules_.weight(scan, view.frame, index, reply);
        first[count].cost = rules_.cost(weight, scan.need);
        first[count].reply = reply;
        first[count].status = Child::kUnmade;
        count += weight >= scan.need;
        heaviest = std::max(heaviest, weight);
      }
      const std::span children(first, count);
      // Near the start it pays to look at every child before choosing, and of two the lighter may be the harder.
      if (height >= kCarefulHeight) std::ranges::for_each(children, make);
      const bool two_are_open = count == 2 && first[0].status == Child::kOpen && first[1].status == Child::kOpen;
      if (height >= kComparedHeight && two_are_open) compare(worker, view, first[0], first[1]);
      const bool indifferent = count > 2 && search_.is_indifferent(height, candidate.score, scan.need, heaviest);
      const PredictionChooser chooser(worker, rules_, menu, children);
      const bool sticks = search_.has_sticky_predictions() && may_stick(scan.count, view.frame.instances);
      const auto guess = [&](const Word* safe) {
        const auto keeps = [&](Weight cost, Weight least) {
          return worth_sticking(cost, least, scan.count, view.frame.instances);
        };
        if (indifferent) return lowest_member(safe);
        return chooser.cheapest(safe, sticks ? sticky_[x] : -1, keeps);
      };
      const auto left = chooser.make(guess, [&](Child& child, bool last) {
        if (child.status == Child::kUnmade) make(child);
        if (child.status == Child::kOpen) child.status = settle(worker, view, child, last);
      });
      if (!left) throw NoSafePrediction{job_of(view, state, number), x};
      for (const Child* child : *left)
        if (child->status == Child::kRefuted && !is_held(child->state, before))
          siblings.push_back(list(*child, number, x));
      for (const auto& [child, _, is_new] : std::span(siblings).subspan(before))
        kept.insert(kept.end(), child.bits, child.bits + child.length());
    }
    Word* bits = arena.take<Word>(kept.size());
    std::ranges::copy(kept, bits);
    for (auto& [child, _, is_new] : std::span(siblings).subspan(before)) {
      child.bits = bits;
      bits += child.length();
    }
  }

  // Gives two open children their numbers of candidates as their costs. The lighter often has none, and is closed.
  void compare(Worker& worker, const View& view, Child& one, Child& other) const {
    Child& lighter = one.cost <= other.cost ? one : other;
    Child& heavier = one.cost <= other.cost ? other : one;
    const int few = count_candidates(worker, view, lighter);
    if (!few) {
      lighter.status = Child::kClosed;  // U10
      return;
    }
    const int many = count_candidates(worker, view, heavier);
    if (few == many) return;
    lighter.cost = few;
    heavier.cost = many;
  }

  int count_candidates(Worker& worker, const View& view, const Child& child) const {
    const Arena::Scope scope(worker.arena);
    return child.state.won() ? INT_MAX : rules_.scan(worker, view.frame, child.state, kUnscored).count;
  }

  // The children of the learner's `last` prediction are refuted, since their parent is.
  Child::Status settle(Worker& worker, const PairedView& view, Child& child, bool last) {
    const Arena::Scope scope(worker.arena);
    if (child.state.won()) return Child::kShatters;
    if (!rules_.scan(worker, view.frame, child.state, 1).count) return Child::kClosed;  // U10
    child.key = child.state.key(worker.arena, view.frame, rules_.loops());
    if (known_) return known(worker, view, child.state) == Verdict::kShatters ? Child::kShatters : Child::kRefuted;
    if (last || numbers_.find(child.key, 0)) return Child::kRefuted;
    const auto place = [&](int h) { return view.places[h]; };
    const Position asked = view.places ? moved(worker.arena, child.state, view.search_frame, place) : child.state;
    worker.spend(asked.length());
    return search_.shatters(worker, view.search_frame, asked, nullptr) ? Child::kShatters : Child::kRefuted;
  }

  // Gives the child a number, unless it has one.
  Sibling list(const Child& child, int parent, int instance) {
    return numbers_.update(child.key, [&](int& number, bool is_new) {
      if (is_new) {
        memory_.take(24);
        if (listed_ > INT_MAX / 4) throw std::bad_alloc();
        const std::lock_guard locked(mutex_);
        proof_.states.insert(proof_.states.end(), {parent, instance, child.reply});
        number = int(++listed_);
      }
      return Sibling{child.state, number, is_new};
    });
  }

  // Notes the children of a state that were listed under another.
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
    std::vector<Word> bits(Position::length(rules_.root().words, state.listed));
    state = state.moved(rules_.root().words, [&](int h) { return view.row(h); }, bits.data());
    return {std::move(bits), state, number};
  }

  // Leaves a state for whichever thread is free.
  void share(const View& view, Position state, int number) {
    Job job = job_of(view, state, number);
    const std::lock_guard locked(mutex_);
    jobs_.push_back(std::move(job));
    ++unfinished_;
  }

  // From these heights on a state is worth the extra work. They were measured on the benchmark.
  static constexpr int kCarefulHeight = 4, kRenamedHeight = 4, kThinnedHeight = 5, kComparedHeight = 6;
  static constexpr int kManyInstances = 64, kRepackCost = 8;
  static constexpr double kProofCost = 4;  // a listed state is also written and checked

  const Rules& rules_;
  const Search& search_;
  const std::span<const int> places_;
  const KnownStates* const known_;
  std::vector<int> sticky_;
  MemoryAllowance memory_;
  StateTable<int> numbers_{memory_};
  Repeats repeats_{memory_, search_.is_split()};
  std::mutex mutex_;
  Proof proof_;
  std::vector<Job> jobs_;
  std::atomic<std::size_t> listed_ = 0, unfinished_ = 0;
  std::atomic<bool> thread_is_idle_ = false;  // whether a job should be put aside for another thread
};

Proof list_strategy(ThreadPool& pool, const Rules& rules, const Search& search, std::span<const int> places,
                    Position start, const KnownStates* known, std::size_t memory, const Progress& progress) {
  Prover prover(rules, search, places, start, memory, known);
  const Poll poll = [&] { progress(prover.done()); };
  pool.run(poll, [&](Worker& worker) {
    prover.work(worker);
    return true;
  });
  return prover.take();
}

}  // namespace dimsolve
