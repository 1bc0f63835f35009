// The inner loops.
//
// This file is compiled once for each instruction set, and module.cpp chooses among the copies at run time. So its
// parts keep to raw pointers and local functions: an inline function of the standard library, compiled here with wide
// instructions, could be the copy that the linker gives to everyone.

#include "loops_fates.hpp"
#include "loops_labels.hpp"
#include "loops_pack.hpp"
#include "loops_rows.hpp"
#include "loops_scan.hpp"
#include "loops_sum.hpp"

namespace dimsolve {

extern const Loops DIMSOLVE_LOOPS{scan_splits, keep_splits,   scan_covers,  has_cover,  sift_covers,
                                  scan_fates,  scan_labels,   scan_offsets, scan_rows,  share_no_label,
                                  sift_labels, key_of,        pack,         pack_lanes, sum_slots,
                                  sum_rows,    sum_planes<4>, sum_costs,    recolour};

}  // namespace dimsolve
