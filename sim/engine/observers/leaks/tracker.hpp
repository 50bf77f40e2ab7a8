// Follows each secret bit from pkbench_secret, and finds where one decides a branch, an address or
// a latency. A bit is public if no other secret that took the same path could have changed it.
#pragma once

#include <deque>

#include "observers/leaks/state.hpp"
#include "os/witness.hpp"

namespace pkbench::leaks {

// What only the program's file can tell. Each list is in order.
struct Layout {
    std::vector<u32> secret;                    // the address of each copy of pkbench_secret
    std::vector<u32> declassify;                // and of pkbench_public
    std::vector<std::pair<u32, u32>> constants; // the start and end of each read-only section
};

class Tracker final : public arm::Inspector, public os::Witness {
public:
    Tracker(const Memory& memory, arm::Isa isa, Layout layout)
        : state_(memory, isa), layout_(std::move(layout)) {
        state_.constants = std::move(layout_.constants);
    }

    [[nodiscard]] std::vector<Finding> findings() const { return state_.findings.all(); }
    [[nodiscard]] std::vector<Mark> marks() const { return state_.marks.all(); }
    // Those that ran in the measured region.
    [[nodiscard]] u64 instructions() const { return instructions_; }
    // The secret bits of memory, which a test may set before the run and read after it.
    [[nodiscard]] std::span<u8> masks(u32 address, u64 size) {
        return state_.shadow.range(address, size);
    }

    std::vector<arm::Probes> probes_for(const arm::Decoded& block) override;
    void observe(const Batch& batch, bool measured) override;
    void forget_code() override;

    void discarded(u32 address, u32 size) override;
    void copied(u32 from, u32 to, u32 size) override;
    void read_file(const os::File& file, u64 position, u32 address, u32 size) override;
    void wrote_file(const os::File& file, u64 position, u32 address, u32 size) override;
    void entered_handler(u32 address) override;
    void left_handler(u32 address) override;

private:
    arm::Probes probes_for(const arm::Decoded& block, std::size_t index);
    [[nodiscard]] Marking marking_of(const Instruction& in) const;
    [[nodiscard]] Operation operation_after(const arm::Decoded& block, std::size_t index) const;

    State state_;
    Layout layout_;
    u64 instructions_ = 0;
    std::deque<Site> sites_;
    std::deque<std::vector<Step>> steps_; // of each block
};

} // namespace pkbench::leaks
