#include "timing/fetch.hpp"

namespace pkbench::timing {

std::vector<Fetch> fetches_of(const Exit& exit, Prediction prediction,
                              std::span<const InstructionTiming> timings,
                              const CoreConfig& config) {
    std::vector<Fetch> fetches;
    const Block& block = *exit.block;
    for (u32 index = 0; index < block.size(); ++index) {
        const arm::Instruction& in = block[index];
        fetches.push_back({in.address, index, timings[index].issue});
        fetches.push_back({in.address + in.size - 1, index, timings[index].issue});
    }
    if (config.fetch_ahead == 0 || !(exit.taken || prediction.redirect)) {
        return fetches;
    }
    const auto run_on = [&](u32 from, u32 words) {
        for (u32 word = 0; word < words; ++word) {
            fetches.push_back({(from & ~1U) + (4 * word), static_cast<u32>(block.size() - 1),
                               timings.back().issue + 1});
        }
    };
    const bool ran_straight_on = prediction.redirect && prediction.wrong_target == 0;
    run_on(exit.fall_through, ran_straight_on ? config.fetch_ahead : 1);
    if (prediction.wrong_target != 0) {
        run_on(prediction.wrong_target, config.fetch_ahead - 1);
    }
    return fetches;
}

} // namespace pkbench::timing
