// A loop buffer, which serves the fetches of a short loop in one cycle and with no use of memory.
// docs/memory.md gives its rules.
#include "memory/port_part.hpp"

namespace pkbench::timing {
namespace {

class LoopBuffer final : public PortPart {
public:
    LoopBuffer(const Settings& machine, Ports& behind, Ledger& ledger)
        : bytes_(machine.number("loop_buffer.bytes")), behind_(behind),
          hits_(ledger.counter("loop_buffer.hits")), fills_(ledger.counter("loop_buffer.fills")) {}

    Reply fetch(const Fetch& fetch) override {
        const u64 first = word_of(fetch.address);
        const u64 last = word_of(fetch.address + fetch.bytes - 1);
        if (fetch.path != Fetch::Path::Unknown && first != 0 && last != 0) {
            if (((first | last) & ~state_.filled) == 0) {
                ++hits_;
                const Cycle granted = std::max(fetch.at, state_.last_reply);
                return {granted, granted + 1};
            }
            ++fills_;
            state_.filled |= first | last;
        }
        const Reply reply = behind_.fetch(fetch);
        state_.last_reply = reply.done;
        return reply;
    }
    Reply data(const Datum& datum, Cycle at) override { return behind_.data(datum, at); }
    [[nodiscard]] u32 bus_of_fetch(u32 address) const override {
        return (word_of(address) & state_.filled) != 0 ? kNoBus : behind_.bus_of_fetch(address);
    }

    // A short branch backwards moves the buffer to its loop, unless the loop lies within it.
    void end_block(const Exit& exit, bool /*jumps*/) override {
        const Operation& branch = exit.last();
        const u32 start = branch.target & ~3U;
        const u32 last = branch.address + branch.size - 1;
        const bool closes_loop = exit.taken && branch.flow == Flow::Direct && !branch.calls &&
                                 (branch.target & ~1U) <= branch.address && last - start < bytes_;
        if (closes_loop && (word_of(start) == 0 || word_of(last) == 0)) {
            state_.start = start;
            state_.filled = 0;
        }
    }
    void move_origin(Cycle origin) override { timing::move_origin(state_.last_reply, origin); }
    std::span<std::byte> state() override { return plain_bytes(state_); }

private:
    static constexpr u32 kNoBus = ~0U;
    static constexpr u32 kNowhere = 1;

    // The address's bit in `filled`, or 0 if it lies outside the buffer.
    [[nodiscard]] u64 word_of(u32 address) const {
        const u32 offset = address - state_.start;
        return state_.start != kNowhere && offset < bytes_ ? u64{1} << (offset / 4) : 0;
    }

    u32 bytes_; // at most 256
    Ports& behind_;
    i32& hits_;
    i32& fills_;
    struct {
        u64 filled = 0;
        u32 start = kNowhere;
        Cycle last_reply = kLongAgo; // replies come in order, so a hit waits for an earlier miss
    } state_;
};

const FrontPart kRegistered("loop_buffer.bytes", FrontPart::make<LoopBuffer>);

} // namespace
} // namespace pkbench::timing
