// Which addresses the front end fetches for a block, on and past the executed path.
#pragma once

#include <vector>

#include "core/xscale/pipeline.hpp"

namespace pkbench::timing {

struct Fetch {
    u32 address;
    u32 index;   // of the instruction that it is charged to
    u32 time;    // cycles from the start of the block: never falling, and not past the block's end
    bool starts; // false for the last byte of an instruction, which may be in another line
    u32 lead;    // as in RunAhead
    bool is_wrong;
};

std::vector<Fetch> fetches_of(const Block& block, const BlockTiming& timed);

} // namespace pkbench::timing
