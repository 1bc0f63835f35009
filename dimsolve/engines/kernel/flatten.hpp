// A tree as it is grown, and how it is turned into arrays.
//
// Python takes arrays far faster than objects. A shared subtree is written once, and so is each distinct edge.
#pragma once

#include "grow.hpp"

namespace dimsolve {

struct Branch;

// Witnesses are bits of the search's first frame.
struct Subtree {
  int subject, depth;  // the instance, or a leaf's witness
  std::span<const Branch> branches{};
  std::span<const int> witnesses{}, instances{};  // sorted; not kept where no hypothesis survives two replies
  const Subtree* original = nullptr;              // of a renaming
  const Renaming* renaming = nullptr;
  std::size_t paths = 1;    // to a leaf, as far as it matters
  mutable int number = -1;  // in the finished tree
};

struct Branch {
  int reply;             // or the slot of the label that is shown
  const Word* answered;  // the predictions
  const Subtree* child;
  bool again;  // whether the play goes back to this node; the child is then the leaf of a hypothesis that is charged
};

class Flattener {
 public:
  Flattener(const Game& game, const TreeOptions& options, const Poll& poll)
      : game_(game), options_(options), poll_(poll), leaves_(game.codes.hypotheses, -1) {}

  FlatTree flatten(const Subtree& root) && {
    visit(root, 0);
    return std::move(flat_);
  }

 private:
  // Adds the subtree unless it is there, and returns the number of its root.
  int visit(const Subtree& tree, int ply) {
    int& number = tree.depth ? tree.number : leaves_[options_.rows[tree.subject]];
    if (number >= 0) return number;
    guard_stack(std::min(ply, kDeepestPly));  // shared subtrees may add up to more
    if (flat_.subjects.size() % 4096 == 4095) poll_();
    int subject = tree.subject;
    if (tree.original) {
      subject = visit(*tree.original, ply);
    } else if (!tree.depth) {
      subject = options_.rows[tree.subject];
    }
    // The children come first, so that the edges of this node are next to each other.
    for (const Branch& branch : tree.branches) visit(*branch.child, ply + 1);
    for (const Branch& branch : tree.branches) {
      const bool is_first = &branch == tree.branches.data();
      flat_.edges.push_back(edge_number(subject, branch, options_.listing && !is_first));
      flat_.children.push_back(visit(*branch.child, ply + 1));
    }
    if (flat_.edges.size() > INT_MAX / 2) throw std::bad_alloc();
    number = int(flat_.subjects.size());
    if (const Renaming* names = tree.renaming) flat_.renamings[number] = {names->rows, names->instances, names->labels};
    flat_.subjects.push_back(subject);
    flat_.starts.push_back(int(flat_.edges.size()));
    flat_.depths.push_back(tree.depth);
    return number;
  }

  int edge_number(int instance, const Branch& branch, bool lists_predictions) {
    const Menu* menu = game_.menus[instance];
    const int words = lists_predictions ? words_for(menu->predictions) : 0;
    const std::vector<Word> answered(branch.answered, branch.answered + words);
    const auto [found, is_new] =
        edge_numbers_.try_emplace({menu, branch.reply, answered, branch.again}, int(flat_.distinct_edges.size()));
    if (is_new) flat_.distinct_edges.emplace_back(instance, branch.reply, answered, branch.again);
    return found->second;
  }

  const Game& game_;
  const TreeOptions& options_;
  const Poll& poll_;
  FlatTree flat_;
  std::vector<int> leaves_;  // the node of each witness, or -1
  std::map<std::tuple<const Menu*, int, std::vector<Word>, bool>, int> edge_numbers_;
};

}  // namespace dimsolve
