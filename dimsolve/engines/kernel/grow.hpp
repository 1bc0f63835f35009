// The tree that proves a lower bound, in the form that Python takes. grow.cpp has the technique.
#pragma once

#include <map>
#include <tuple>

#include "search.hpp"

namespace dimsolve {

using Labels = std::vector<int>;  // sorted

// The labels of the class, and which renamings of them a tree may use.
struct Naming {
  std::vector<Labels> cells;
  std::vector<Labels> family;  // sorted; a renaming of labels must map it onto itself
  bool rigid;                  // whether labels must keep their names
  std::vector<int> rules;      // for each instance; only one with the same number can stand for it
};

// Each map lists only what moves.
struct Renaming {
  std::map<int, int> rows, instances;
  std::map<int, std::map<int, int>> labels;  // at each instance, as it was called before
};

struct TreeOptions {
  std::vector<int> rows;  // a hypothesis for each bit of the search's first frame
  Naming naming;
  bool disjoint;  // whether no hypothesis survives two replies, so that no state is met twice
  bool listing;   // whether edges list their predictions; if not, what an edge shows says which it answers
  std::size_t memory;
};

// A tree as arrays, with every node after its children.
struct FlatTree {
  std::vector<int> subjects;  // for each node its instance, a leaf's witness, or the node that it renames
  std::vector<int> depths;
  std::vector<int> starts{0};        // node n has the edges starts[n] .. starts[n + 1]
  std::vector<int> edges, children;  // for each of those, its place in `distinct_edges`, and its node
  // An instance that has the edge, its reply, its predictions unless it takes all that are left, and `Branch::again`.
  std::vector<std::tuple<int, int, std::vector<Word>, bool>> distinct_edges;
  std::map<int, std::tuple<decltype(Renaming::rows), decltype(Renaming::instances), decltype(Renaming::labels)>>
      renamings;
};

// Returns the tree of a state that shatters.
FlatTree grow_tree(ThreadPool& pool, const Search& search, const Loops& loops, Position start,
                   const TreeOptions& options, const Progress& progress);

}  // namespace dimsolve
