// The search for a shattered set of instances, for the VC dimension. vc.cpp has the technique.
#pragma once

#include "search.hpp"

namespace dimsolve {

// Returns so many instances of a split game that are shattered, or none.
std::vector<int> find_shattered_set(ThreadPool& pool, const Search& splits, const Loops& loops, int size,
                                    const Poll& poll);

}  // namespace dimsolve
