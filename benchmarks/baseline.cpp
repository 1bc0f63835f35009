// The method of baseline.py in C++: a memoised search on bitsets with the counting bound, on one thread.
//
// compiled_baseline.py builds it, and writes the game to its standard input. It prints each depth that it proves, and
// at the end its states. It takes nothing from dimsolve.

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdint>
#include <functional>
#include <iostream>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

using Word = std::uint64_t;
using Bits = std::vector<Word>;  // a set of hypotheses

long size_of(const Bits& set) {
  long size = 0;
  for (const Word word : set) size += std::popcount(word);
  return size;
}

long size_of_both(const Bits& one, const Bits& other) {
  long size = 0;
  for (std::size_t w = 0; w < one.size(); ++w) size += std::popcount(one[w] & other[w]);
  return size;
}

Bits both(Bits one, const Bits& other) {
  for (std::size_t w = 0; w < one.size(); ++w) one[w] &= other[w];
  return one;
}

Bits without(Bits one, const Bits& other) {
  for (std::size_t w = 0; w < one.size(); ++w) one[w] &= ~other[w];
  return one;
}

// The answers so far. A key is the words of a state, and then its depth.
class Memo {
 public:
  template <class Solve>
  bool find_or_solve(Bits key, int depth, Solve solve) {
    key.push_back(Word(depth));
    if (const auto found = answers_.find(key); found != answers_.end()) return found->second;
    const bool answer = solve();
    answers_.emplace(std::move(key), answer);
    return answer;
  }

  std::size_t size() const { return answers_.size(); }

 private:
  struct Hash {
    std::size_t operator()(const Bits& key) const {
      return std::hash<std::string_view>()({reinterpret_cast<const char*>(key.data()), key.size() * sizeof(Word)});
    }
  };
  std::unordered_map<Bits, bool, Hash> answers_;
};

// A reply whose child counting does not refute.
struct Reply {
  long weight;
  int mask, prediction;
  auto operator<=>(const Reply&) const = default;
};

// An instance at which every prediction has such a reply. The heaviest reply and the hardest prediction come first.
struct Candidate {
  int instance;
  std::vector<std::vector<Reply>> replies;  // for each prediction

  void sort() {
    for (std::vector<Reply>& some : replies) std::ranges::sort(some, std::greater());
    std::ranges::sort(replies);
  }
  long hardest() const { return replies[0][0].weight; }
};

// Whether at some instance every prediction has a reply that wins.
template <class Wins>
bool any_instance(std::vector<Candidate>& candidates, Wins wins) {
  for (Candidate& candidate : candidates) candidate.sort();
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::hardest);
  return std::ranges::any_of(candidates, [&](const Candidate& candidate) {
    return std::ranges::all_of(candidate.replies, [&](const std::vector<Reply>& replies) {
      return std::ranges::any_of(replies, [&](const Reply& reply) { return wins(candidate.instance, reply); });
    });
  });
}

struct Instance {
  std::vector<Bits> masks;                // one side of a split, the survivors of each reply, or each label's holders
  std::vector<std::vector<int>> answers;  // for each prediction, the masks of the replies that make it wrong
};

struct Search {
  std::vector<Instance> instances;
  bool halves = true;  // whether each mistake takes twice the hypotheses, or only one more
  Memo memo;

  // Ldim with two labels.
  bool splits(const Bits& space, int depth) {
    if (!depth) return true;
    return memo.find_or_solve(space, depth, [&] {
      const long size = size_of(space);
      std::vector<std::pair<long, const Bits*>> found;  // the size of the lighter side, and the mask
      for (const Instance& instance : instances) {
        const long inside = size_of_both(space, instance.masks[0]);
        const long lighter = std::min(inside, size - inside);
        if (lighter >= 1L << (depth - 1)) found.emplace_back(lighter, &instance.masks[0]);
      }
      std::ranges::stable_sort(found, std::greater(), [](const auto& pair) { return pair.first; });
      return std::ranges::any_of(found, [&](const auto& pair) {
        Bits light = both(space, *pair.second), heavy = without(space, *pair.second);
        if (size_of(light) > size_of(heavy)) light.swap(heavy);
        return splits(light, depth - 1) && splits(heavy, depth - 1);
      });
    });
  }

  // The games in which the learner sees its mistakes.
  bool covers(const Bits& space, int depth) {
    if (!depth) return true;
    return memo.find_or_solve(space, depth, [&] {
      const long need = halves ? 1L << (depth - 1) : depth;
      std::vector<Candidate> found;
      std::vector<long> sizes;
      for (int x = 0; x < int(instances.size()); ++x) {
        const auto& [masks, answers] = instances[x];
        sizes.clear();
        for (const Bits& mask : masks) sizes.push_back(size_of_both(space, mask));
        const auto is_heavy = [&](int mask) { return sizes[mask] >= need; };
        if (!std::ranges::all_of(answers, [&](const auto& some) { return std::ranges::any_of(some, is_heavy); }))
          continue;
        Candidate& candidate = found.emplace_back(Candidate{x, {}});
        for (const std::vector<int>& some : answers) {
          std::vector<Reply>& replies = candidate.replies.emplace_back();
          for (const int mask : some)
            if (is_heavy(mask)) replies.push_back({sizes[mask], mask, 0});
        }
      }
      return any_instance(found, [&](int x, const Reply& reply) {
        return covers(both(space, instances[x].masks[reply.mask]), depth - 1);
      });
    });
  }

  // LDunknown. `levels[j]` holds the hypotheses of offset j or more, and the last is not empty.
  bool offsets(std::vector<Bits> levels, int depth) {
    if (int(levels.size()) > depth) return true;
    for (; levels.size() > 1 && levels[0] == levels[1]; --depth) levels.erase(levels.begin());
    Bits key;
    for (const Bits& level : levels) key.insert(key.end(), level.begin(), level.end());
    return memo.find_or_solve(std::move(key), depth, [&] {
      std::vector<Candidate> found;
      for (int x = 0; x < int(instances.size()); ++x)
        if (Candidate candidate = weigh(levels, depth, x); !candidate.replies.empty())
          found.push_back(std::move(candidate));
      return any_instance(found, [&](int x, const Reply& reply) {
        return offsets(after(levels, instances[x].masks[reply.mask], instances[x].masks[reply.prediction]), depth);
      });
    });
  }

  // The replies at an instance whose sum of 2^offset reaches 2^depth; none if some prediction has no such reply.
  Candidate weigh(const std::vector<Bits>& levels, int depth, int x) const {
    const std::vector<Bits>& allows = instances[x].masks;
    const auto weight = [&](auto word) {
      long total = 0;
      for (std::size_t j = 0; j < levels.size(); ++j)
        for (std::size_t w = 0; w < levels[j].size(); ++w)
          total += long(std::popcount(levels[j][w] & word(w))) << (j ? j - 1 : 0);
      return total;
    };
    std::vector<std::pair<long, int>> labels;  // the heaviest first, since it is the likeliest to have no reply
    for (int y = 0; y < int(allows.size()); ++y)
      labels.emplace_back(weight([&](std::size_t w) { return allows[y][w]; }), y);
    std::ranges::sort(labels, std::greater());
    Candidate candidate{x, {}};
    for (const auto& predicted : labels) {
      const int p = predicted.second;
      std::vector<Reply> replies;
      for (const auto& shown : labels) {
        const long kept = shown.first;
        const int y = shown.second;
        if (2 * kept < 1L << depth) break;
        const long charged = weight([&](std::size_t w) { return allows[y][w] & ~allows[p][w]; });
        if (charged && kept + charged >= 1L << depth) replies.push_back({kept + charged, y, p});
      }
      if (replies.empty()) return {};
      candidate.replies.push_back(std::move(replies));
    }
    return candidate;
  }

  static std::vector<Bits> after(const std::vector<Bits>& levels, const Bits& shown, const Bits& predicted) {
    std::vector<Bits> child(levels.size() + 1, Bits(shown.size()));
    for (std::size_t j = 0; j < levels.size(); ++j)
      for (std::size_t w = 0; w < shown.size(); ++w) {
        child[j][w] |= levels[j][w] & shown[w];
        child[j + 1][w] = levels[j][w] & shown[w] & ~predicted[w];
      }
    while (!size_of(child.back())) child.pop_back();
    return child;
  }
};

// A list is its length and then its items.
void read(Word& word) { std::cin >> word; }
void read(int& number) { std::cin >> number; }
void read(Instance& instance);

template <class Item>
void read(std::vector<Item>& items) {
  std::size_t count = 0;
  std::cin >> count;
  items.resize(count);
  for (Item& item : items) read(item);
}

void read(Instance& instance) {
  read(instance.masks);
  read(instance.answers);
}

int main() {
  Search search;
  std::string game;
  Bits everyone;
  std::cin >> game >> search.halves;
  read(everyone);
  read(search.instances);
  const auto shatters = [&](int depth) {
    if (game == "splits") return search.splits(everyone, depth);
    return game == "covers" ? search.covers(everyone, depth) : search.offsets({everyone}, depth);
  };
  const auto start = std::chrono::steady_clock::now();
  for (int depth = 1; shatters(depth); ++depth) std::cout << "proved " << depth << std::endl;
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  std::cout << "done " << seconds.count() << ' ' << search.memo.size() << std::endl;
}
