#include "core/xscale/fetch.hpp"

namespace pkbench::timing {

std::vector<Fetch> fetches_of(const Block& block, const BlockTiming& timed) {
    std::vector<Fetch> fetches;
    for (u32 index = 0; index < block.size(); ++index) {
        const Operation& in = block[index];
        fetches.push_back({in.address, index, timed.instructions[index].issue, true});
        fetches.push_back(
            {in.address + in.size - 1, index, timed.instructions[index].issue, false});
    }
    const Fetch last = fetches.back();
    for (const u32 address : timed.wrong_path) {
        fetches.push_back({address & ~1U, last.index, last.time + 1, true});
    }
    return fetches;
}

} // namespace pkbench::timing
