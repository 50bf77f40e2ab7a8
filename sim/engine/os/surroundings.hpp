// The guest's clock and its source of randomness. Neither knows the host or the machine being
// timed.
#pragma once

#include <algorithm>
#include <random>
#include <span>

#include "base/integers.hpp"

namespace pkbench::os {

// It starts at the epoch and gains a millisecond at each reading, so that a wait for it ends.
class Clock {
public:
    static constexpr u64 kMillisecond = 1'000'000;
    static constexpr u64 kSecond = 1000 * kMillisecond;

    u64 read_nanoseconds() { return now_ += kMillisecond; }
    void sleep_until(u64 nanoseconds) { now_ = std::max(now_, nanoseconds); }

private:
    u64 now_ = 0;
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
