// Which words a loop buffer holds. A flash's cache follows this too, since it must not see the
// fetches that the buffer serves.
#pragma once

#include "trace/batch.hpp"

namespace pkbench::timing {

class LoopWindow {
public:
    enum class Outcome : u8 { Outside, Fill, Hit };

    explicit LoopWindow(u32 bytes) : bytes_(bytes) {}

    // `first` and `last` are the addresses of the fetch's first and last byte.
    Outcome fetch(u32 first, u32 last) {
        if (word_of(first) == 0 || word_of(last) == 0) {
            return Outcome::Outside;
        }
        const u64 missing = ((word_of(last) << 1) - word_of(first)) & ~filled_;
        filled_ |= missing;
        return missing == 0 ? Outcome::Hit : Outcome::Fill;
    }
    [[nodiscard]] bool holds(u32 address) const { return (word_of(address) & filled_) != 0; }

    // A short branch backwards moves the buffer to its loop, unless the loop lies within it.
    void end_block(const Exit& exit) {
        const Operation& branch = exit.last();
        const u32 start = branch.target & ~3U;
        const u32 last = branch.address + branch.size - 1;
        const bool closes_loop = exit.taken && branch.flow == Flow::Direct && !branch.calls &&
                                 (branch.target & ~1U) <= branch.address && last - start < bytes_;
        if (closes_loop && (word_of(start) == 0 || word_of(last) == 0)) {
            start_ = start;
            filled_ = 0;
        }
    }

private:
    static constexpr u32 kNowhere = 1;

    // The address's bit in `filled_`, or 0 if it lies outside the buffer.
    [[nodiscard]] u64 word_of(u32 address) const {
        const u32 offset = address - start_;
        return start_ != kNowhere && offset < bytes_ ? u64{1} << (offset / 4) : 0;
    }

    u64 filled_ = 0;
    u32 start_ = kNowhere;
    u32 bytes_; // at most 256
};

} // namespace pkbench::timing
