#include "timing/fetch.hpp"

#include <algorithm>

namespace pkbench::timing {
namespace {

constexpr u32 kRefillCycles = 4; // from the first fetch after a flush to its issue

} // namespace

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
    const bool flushed = flushes(exit, prediction);
    if (config.fetch_ahead == 0 || !(exit.taken || flushed)) {
        return fetches;
    }
    const auto run_on = [&](u32 from, u32 words) {
        for (u32 word = 0; word < words; ++word) {
            fetches.push_back({(from & ~1U) + (4 * word), static_cast<u32>(block.size() - 1),
                               timings.back().issue + 1});
        }
    };
    // A wrong path fills the queue, and gains a word a cycle until the refill begins.
    const u32 lost =
        exit.flow == Flow::Sequential ? timings.back().stall_core : timings.back().stall_branch;
    const u32 wrong_words = config.fetch_ahead + std::max(lost, kRefillCycles) - kRefillCycles;
    // A jump is predicted only when the word after it has been asked for.
    run_on(exit.fall_through, flushed && prediction.wrong_target == 0 ? wrong_words : 1);
    if (prediction.wrong_target != 0) {
        run_on(prediction.wrong_target, wrong_words - 1);
    }
    return fetches;
}

} // namespace pkbench::timing
