// Lists the states that the learner's strategy can meet.
//
// The search only says which children shatter, so that the learner avoids them. A state is known to be refuted before
// it is listed, so no thread ever waits for another's result.
#pragma once

#include "ledger.hpp"
#include "rules.hpp"

namespace dimsolve {

// The arrays of a file's "upper".
struct Proof {
  std::vector<int> states;  // a parent, an instance and a reply for each
  std::vector<int> cite_starts{0}, cites;
  std::vector<int> renamed;  // pairs of a state and its original
};

class Prover {
 public:
  // `places` has the search's bit for each hypothesis of the rules.
  Prover(const Rules& rules, const Search& search, std::span<const int> places, Position start, bool symmetry,
         std::size_t memory)
      : rules_(rules), search_(search), places_(places), symmetry_(symmetry), memory_(memory) {
    share({rules.root()}, start, 0);
  }

  std::size_t done() const { return listed_; }
  Proof take() { return std::move(proof_); }

  // Every thread calls this, and it returns when the list is closed.
  void work(Worker& worker) {
    for (Desk desk{worker}; unfinished_;) {
      std::unique_lock locked(mutex_);
      if (jobs_.empty()) {
        locked.unlock(), wanted_ = true;
        worker.team.tick(worker), std::this_thread::sleep_for(std::chrono::microseconds(50));
        continue;
      }
      Job job = std::move(jobs_.back());
      jobs_.pop_back(), wanted_ = jobs_.empty();
      locked.unlock();
      job.state.bits = job.bits.data();
      expand(desk, {rules_.root()}, job.state, job.number, 0);
      --unfinished_;
    }
  }

 private:
  struct Job {
    std::vector<Word> bits;
    Position state;
    int number;
  };

  struct Desk {
    Worker& worker;
    HitRate renamings[32] = {}, predictors[32] = {};  // by depth
  };

  struct Child {
    enum Status { kOpen, kClosed, kRefuted, kShatters };  // a closed one needs no entry
    Weight weight;
    int reply;
    Status status;
    Position state;
    Key key;
  };

  // A state that is listed or cited under the one in hand.
  struct Sibling {
    Position state;
    int number;
    bool is_new;
  };

  void expand(Desk& desk, View view, Position state, int number, int ply) {
    Worker& worker = desk.worker;
    const Arena::Scope scope(worker.arena);
    guard_stack(ply);
    HitRate &renamings = desk.renamings[std::min(state.depth, 31)],
            &predictors = desk.predictors[std::min(state.depth, 31)];
    if (state.depth >= 3 && predictors.tries < 2 + 8 * predictors.hits) {
      const Arena::Scope inner(worker.arena);
      const Position whole = moved(worker.arena, state, rules_.root(), [&](int h) { return view.row(h); });
      if (++predictors.tries; rules_.has_fixed_predictor(worker, whole)) return void(++predictors.hits);
    }

    const int size = size_of(state.bits, state.words);
    const bool renames = symmetry_ && state.depth >= kRenamedDepth && renamings.worth_trying();
    if (renames || 2 * words_for(size) <= state.words || (state.depth >= 4 && 3 * size <= 2 * view.frame.size)) {
      const Terms space = terms_of(worker.arena, state.bits, state.words);
      Key content = absorb(absorb({}, Word(state.depth)), Word(state.rounds));
      const bool compared = renames || view.frame.instances > kManyInstances;
      view =
          view.part(worker.arena, rules_.narrow(worker, view.frame, space, size, compared ? &content : nullptr), space);
      state = state.packed(worker.arena, space, size, rules_.loops());
      if (renames && is_renaming(content, state, number, renamings)) return;
    }

    std::vector<Sibling> siblings;
    const Scan scan = rules_.scan(worker, view.frame, state, INT_MAX);
    // Heavy children come first, since they may hold the others.
    std::sort(scan.candidates, scan.candidates + scan.count, [](const Candidate& a, const Candidate& b) {
      return a.score != b.score ? a.score > b.score : a.index < b.index;
    });
    for (const Candidate& candidate : std::span(scan.candidates, scan.count))
      answer(worker, view, state, number, scan, candidate.index, siblings);
    cite(number, siblings);
    for (const Sibling& child : siblings) {
      if (!child.is_new) continue;
      if (child.state.depth >= 3 && wanted_.load(std::memory_order_relaxed) && wanted_.exchange(false)) {
        share(view, child.state, child.number);
      } else {
        expand(desk, view, child.state, child.number, ply + 1);
      }
    }
  }

  bool is_renaming(Key content, Position state, int number, HitRate& rate) {
    for (const Word word : std::span(state.bits, state.levels * state.level_words())) content = absorb(content, word);
    const int original =
        numbers_.update(content, [&](int& first, bool is_new) { return is_new ? first = number : first; });
    if (++rate.tries; original == number) return false;
    ++rate.hits, memory_.take(16);
    const std::lock_guard locked(mutex_);
    proof_.renamed.insert(proof_.renamed.end(), {number, original});
    return true;
  }

  // Chooses the learner's prediction at an instance, and lists the children that it leaves.
  void answer(Worker& worker, const View& view, Position state, int number, const Scan& scan, int index,
              std::vector<Sibling>& siblings) {
    Arena& arena = worker.arena;
    const Menu& menu = rules_.menu(view.frame, index);
    const std::size_t before = siblings.size();
    const auto is_held = [&](const Child& child, std::size_t first) {
      worker.spend(siblings.size() - first + state.words);
      return std::any_of(siblings.begin() + first, siblings.end(),
                         [&](auto& other) { return child.state.within(other.state); });
    };
    std::vector<Word> kept;
    {
      const Arena::Scope scope(arena);
      Child* const first = arena.take<Child>(rules_.replies(menu));
      std::size_t count = 0;
      for (int reply = 0; reply < rules_.replies(menu); ++reply)
        if (const Weight weight = rules_.weight(scan, view.frame, index, reply); weight >= scan.need) {
          first[count] = {weight, reply, Child::kOpen, rules_.after(arena, view.frame, state, index, reply), {}};
          count += !rules_.refutes(first[count].state) && !is_held(first[count], 0);
        }
      const std::span children(first, count);
      std::ranges::sort(children, [](const Child& a, const Child& b) {
        return a.weight != b.weight ? a.weight > b.weight : a.reply < b.reply;
      });
      const int p = choose(worker, view, menu, children);
      for (const Child& child : children) {
        if (child.status != Child::kRefuted || !(rules_.wrong(menu, child.reply)[p / 64] >> p % 64 & 1)) continue;
        if (!is_held(child, before)) siblings.push_back(list(child, number, view.frame.instance[index]));
      }
      for (const auto& [child, _, is_new] : std::span(siblings).subspan(before))
        kept.insert(kept.end(), child.bits, child.plane(child.levels));
    }
    Word* bits = arena.take<Word>(kept.size());
    std::ranges::copy(kept, bits);
    for (auto& [child, _, is_new] : std::span(siblings).subspan(before))
      child.bits = bits, bits += child.levels * child.level_words();
  }

  // A prediction whose children are all refuted. It escapes as many of the heaviest as it can.
  int choose(Worker& worker, const View& view, const Menu& menu, std::span<Child> children) {
    const int words = words_for(menu.predictions);
    Word *safe = worker.arena.take<Word>(2 * words), *liked = safe + words;
    fill_lowest(safe, menu.predictions);
    for (int left; (left = size_of(safe, words));) {
      worker.spend(children.size() * words);
      std::copy_n(safe, words, liked);
      bool threatened = false;
      for (Child& child : children) {
        const Word* wrong = rules_.wrong(menu, child.reply);
        if (child.status == Child::kClosed) continue;
        if (!is_subset(liked, wrong, words)) {
          for (int w = 0; w < words; ++w) liked[w] &= ~wrong[w];
          continue;
        }
        if (child.status == Child::kOpen) child.status = judge(worker, view, child, left == 1);
        if ((threatened = child.status == Child::kShatters)) {
          for (int w = 0; w < words; ++w) safe[w] &= ~wrong[w];
          break;
        }
      }
      const int word = int(std::find_if(liked, liked + words, std::identity()) - liked);
      if (!threatened) return word * 64 + std::countr_zero(liked[word]);
    }
    throw std::logic_error("the solver refuted a state in which the learner has no move; please report this");
  }

  // The children of the learner's `last` prediction are refuted, since their parent is.
  Child::Status judge(Worker& worker, const View& view, Child& child, bool last) {
    const Arena::Scope scope(worker.arena);
    if (child.state.won()) return Child::kShatters;
    if (!rules_.scan(worker, view.frame, child.state, 1).count) return Child::kClosed;  // U10
    child.key = child.state.key(worker.arena, view.frame, rules_.loops());
    if (last || numbers_.find(child.key, 0)) return Child::kRefuted;
    const Position asked =
        moved(worker.arena, child.state, search_.root(), [&](int h) { return places_[view.row(h)]; });
    worker.spend(asked.levels * asked.level_words());
    return search_.shatters(worker, search_.root(), asked, nullptr) ? Child::kShatters : Child::kRefuted;
  }

  Sibling list(const Child& child, int parent, int instance) {
    return numbers_.update(child.key, [&](int& number, bool is_new) {
      if (is_new) {
        memory_.take(24);
        const std::lock_guard locked(mutex_);
        proof_.states.insert(proof_.states.end(), {parent, instance, child.reply});
        number = int(++listed_);
      }
      return Sibling{child.state, number, is_new};
    });
  }

  void cite(int number, const std::vector<Sibling>& siblings) {
    if (std::ranges::all_of(siblings, &Sibling::is_new)) return;
    const std::lock_guard locked(mutex_);
    proof_.cites.push_back(number);
    for (const Sibling& sibling : siblings)
      if (!sibling.is_new) proof_.cites.push_back(sibling.number);
    if (proof_.cites.size() > INT_MAX / 2 || listed_ > INT_MAX / 2) throw std::bad_alloc();
    memory_.take(8 * (proof_.cites.size() - proof_.cite_starts.back() + 1));
    proof_.cite_starts.push_back(int(proof_.cites.size()));
  }

  void share(const View& view, Position state, int number) {
    std::vector<Word> bits(std::size_t(state.levels) * state.tiers * rules_.root().words);
    state = state.moved(rules_.root().words, [&](int h) { return view.row(h); }, bits.data());
    const std::lock_guard locked(mutex_);
    jobs_.push_back({std::move(bits), state, number}), ++unfinished_;
  }

  static constexpr int kRenamedDepth = 5, kManyInstances = 64;

  const Rules& rules_;
  const Search& search_;
  const std::span<const int> places_;
  const bool symmetry_;
  Allowance memory_;
  Ledger<int> numbers_{memory_};  // by the key of a state, and by that of its content
  std::mutex mutex_;
  Proof proof_;
  std::vector<Job> jobs_;
  std::atomic<std::size_t> listed_ = 0, unfinished_ = 0;
  std::atomic<bool> wanted_ = false;  // whether a job should be put aside for another thread
};

}  // namespace dimsolve
