// The guest's identity, clock and source of randomness. None knows the host or the machine being
// timed.
#pragma once

#include <algorithm>
#include <random>
#include <span>

#include "base/integers.hpp"

namespace pkbench::os {

constexpr u32 kUserId = 1000;
constexpr u32 kProcessId = 2;

// It starts at the epoch and follows the instructions run, never the cycles. It also gains a
// millisecond at each reading, so that a loop which only waits for it is soon over.
class Clock {
public:
    static constexpr u64 kMillisecond = 1'000'000;
    static constexpr u64 kSecond = 1000 * kMillisecond;
    static constexpr u64 kInstruction = 10;

    void set_instructions(u64 instructions) { running_ = instructions * kInstruction; }
    // In nanoseconds. Only the guest's own readings go through read().
    [[nodiscard]] u64 now() const { return running_ + skipped_; }
    u64 read() {
        skipped_ += kMillisecond;
        return now();
    }
    void sleep_until(u64 time) { skipped_ += time - std::min(time, now()); }

private:
    u64 running_ = 0;
    u64 skipped_ = 0;
};

class Entropy {
public:
    void fill(std::span<u8> bytes) {
        for (std::size_t at = 0; at < bytes.size(); at += 8) {
            const u64 word = generator_();
            std::copy_n(reinterpret_cast<const u8*>(&word),
                        std::min<std::size_t>(8, bytes.size() - at), &bytes[at]);
        }
    }

private:
    std::mt19937_64 generator_; // the standard fixes its default seed and its sequence
};

} // namespace pkbench::os
