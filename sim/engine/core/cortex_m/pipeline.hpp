// The Cortex-M3's and M4's decode and execute stages, an instruction at a time.
#pragma once

#include <type_traits>

#include "core/cortex_m/prefetch.hpp"
#include "trace/operation.hpp"

namespace pkbench::timing::cortex_m {

// One run of an instruction.
struct Step {
    const Operation* op = nullptr;
    bool skipped = false; // by an IT block
    bool taken = false;
    u32 cycles = 1;                   // in execute, if it transfers nothing
    u32 transfers = 0;                // more than its registers, if it is unaligned
    const FlashRead* reads = nullptr; // one for each transfer, if they are from flash
};

// It holds no pointer and no padding, so two that have the same bytes will behave alike.
class Pipeline {
public:
    void enter_block(const Config& config, u32 address, u64 absent_lines) {
        prefetch_.enter_block(config.flash, address, absent_lines);
    }
    Stalls<i32> run(const Config& config, const Step& step);
    // Counts cycles afresh from the last instruction, so that the same state comes round again.
    void leave_block();

private:
    // What an instruction leaves for the next one to heed.
    struct Previous {
        u32 late = 0;             // written too late to form the next one's address
        u32 loaded = 0;           // by a transfer, which may still be under way
        u32 product = 0;          // an MLA that adds to this can start a cycle early
        u32 float_result = 0;     // the FPU's registers, for which a reader waits a cycle
        Cycle overlap = kLongAgo; // when the next one may start, under this one's data phase
        bool overlaps_transfer = false;
        bool overlaps_skipped = false;
        bool holds_queue = false; // it may be slow, so fetching does not count on its moving on
        bool takes_it = false;    // an IT can fold onto it
        bool wrote_lr = false;
        bool long_multiply = false;
        u16 unused = 0;
    };

    [[nodiscard]] bool fold(const Config& config, const Operation& op);
    [[nodiscard]] bool branches_in_decode(const Operation& op) const;
    [[nodiscard]] bool overlaps(const Config& config, const Step& step) const;
    [[nodiscard]] Cycle operands_ready(const Step& step, Cycle decode) const;
    void forward_branch(const Config& config, const Step& step, Cycle decode);
    Cycle transfer(const Config& config, const Step& step, Cycle start, Stalls<i32>& stalls);
    Cycle compute(const Config& config, const Step& step, Cycle start, const Previous& before);
    void redirect(Cycle cycle);

    Prefetch prefetch_;
    Previous previous_;
    Cycle decode_free_ = 0;
    Cycle execute_free_ = 0;
    Cycle started_ = 0;           // when the last instruction went into execute
    Cycle released_ = kLongAgo;   // and when fetching could reuse its place in the queue
    Cycle refilled_ = kLongAgo;   // when a branch's target would start, with no wait states
    Cycle store_from_ = kLongAgo; // when the data bus takes its next address
    Cycle load_from_ = kLongAgo;
    Cycle divider_free_ = kLongAgo; // the FPU's
    u32 unused_ = 0;
};

static_assert(std::has_unique_object_representations_v<Pipeline>);

} // namespace pkbench::timing::cortex_m
