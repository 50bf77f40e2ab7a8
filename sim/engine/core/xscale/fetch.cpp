#include "core/xscale/fetch.hpp"

namespace pkbench::timing {

std::vector<Fetch> fetches_of(const Block& block, const BlockTiming& timed) {
    std::vector<Fetch> fetches;
    for (u32 index = 0; index < block.size(); ++index) {
        const Operation& in = block[index];
        const InstructionTiming& timing = timed.instructions[index];
        fetches.push_back({in.address, index, timing.issue, true, timing.lead, false});
        fetches.push_back(
            {in.address + in.size - 1, index, timing.issue, false, timing.lead, false});
    }
    const Fetch last = fetches.back();
    for (const auto [address, lead] : timed.wrong_path) {
        fetches.push_back({address & ~1U, last.index, last.time + 1, true, lead, true});
    }
    return fetches;
}

} // namespace pkbench::timing
