// A grown tree as arrays: every node after its children, and each distinct edge once.
#pragma once

#include <tuple>

#include "grow.hpp"

namespace dimsolve {

class FlatTree {
 public:
  std::vector<int> subjects, starts{0}, heads, children, depths;
  // For each distinct edge an instance that has it, its reply, and its predictions unless it takes all that are left.
  std::vector<std::tuple<int, int, std::vector<Word>>> head;
  std::map<int, std::tuple<decltype(Renaming::rows), decltype(Renaming::instances), decltype(Renaming::labels)>>
      renamings;

  // Without `listing`, what an edge shows says which predictions it answers.
  FlatTree(const Subtree& root, const Grower& grower, const Game& game, bool listing, const Poll& poll)
      : grower_(grower), game_(game), listing_(listing), poll_(poll), leaves_(game.codes.hypotheses, -1) {
    visit(root, 0);
  }

 private:
  int visit(const Subtree& tree, int ply) {
    int& number = tree.depth ? tree.number : leaves_[grower_.hypothesis(tree.subject)];
    if (number >= 0) return number;
    guard_stack(std::min(ply, kDeepestPly));  // shared subtrees may add up to more
    if (subjects.size() % 4096 == 4095) poll_();
    const int subject = tree.original ? visit(*tree.original, ply)
                        : tree.depth  ? tree.subject
                                      : grower_.hypothesis(tree.subject);
    for (const Branch& branch : tree.branches) visit(*branch.child, ply + 1);
    for (const Branch& branch : tree.branches) {
      const Menu* menu = game_.menus[subject];
      const int words = listing_ && &branch != tree.branches.data() ? words_for(menu->predictions) : 0;
      const std::vector<Word> answered(branch.answered, branch.answered + words);
      const auto [found, is_new] = numbers_.try_emplace({menu, branch.reply, answered}, int(head.size()));
      if (is_new) head.emplace_back(subject, branch.reply, answered);
      heads.push_back(found->second), children.push_back(visit(*branch.child, ply + 1));
    }
    if (heads.size() > INT_MAX / 2) throw std::bad_alloc();
    number = int(subjects.size());
    if (const Renaming* names = tree.renaming) renamings[number] = {names->rows, names->instances, names->labels};
    subjects.push_back(subject), starts.push_back(int(heads.size())), depths.push_back(tree.depth);
    return number;
  }

  const Grower& grower_;
  const Game& game_;
  const bool listing_;
  const Poll& poll_;
  std::vector<int> leaves_;
  std::map<std::tuple<const Menu*, int, std::vector<Word>>, int> numbers_;
};

}  // namespace dimsolve
