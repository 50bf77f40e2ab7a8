// One machine's L1s, L2 and bus behind CoupledPorts. They are the parts that memory/system.hpp
// joins, given one request at a time. Only the D-cache runs ahead, since its contents owe nothing
// to time.
#pragma once

#include "memory/bus.hpp"
#include "memory/coupled_ports.hpp"

namespace pkbench::timing {

// Numbers the transfers of a batch in order. The low byte is the transfer's number in its block.
using BatchTransfer = u32;
constexpr u32 kAfterBlock = 0xff;
constexpr BatchTransfer kAfterBatch = kBatchVisits << 8;

inline BatchTransfer batch_transfer(Access access, bool is_first) {
    return access.visit() << 8 | transfer_number(access.index(), is_first);
}

class CoupledCaches : public Delays {
public:
    CoupledCaches(const Settings& machine, const Level1& dcache, u64 window_bytes);

    // The D-cache must have run this batch first.
    void begin_batch(const Batch& batch, bool measured);
    void begin_visit(u32 visit) { visit_ = visit; }
    u32 of_fetch(u32 line, Cycle at) override;
    u32 of_data(u32 transfer, Cycle at) override;
    void move_origin(Cycle origin) override { origin_ += origin; }
    void end_visit();
    void end_batch();

    // The next transfer for which the D-cache needs what lies behind it. Until then all are hits.
    [[nodiscard]] BatchTransfer next_data() const { return next_data_; }
    [[nodiscard]] Level1& icache() { return icache_; }
    // Whether a prefetcher is told of calls and returns, as their visits end.
    [[nodiscard]] bool follows_calls() const { return follows_calls_; }
    // Adds to the counts.
    void report(Counts& counts) const;

private:
    u32 serve(std::span<const Request> requests, Cycle at);
    u32 access(Reference reference, Cycle at);
    void find_next_data();

    Stream fetches_;
    Level1 icache_;
    const Level1& dcache_;
    NextLevel next_;
    Bus<Total> bus_;
    Totals waits_; // of one access; the bus keeps a pointer into it until the next
    bool follows_calls_;

    i64 origin_ = -kLongAgo;
    bool measured_ = false;
    Counts bus_counts_; // the bus runs outside the region too, which these make up for
    u32 visit_ = 0;
    std::size_t served_ = 0; // of the D-cache's requests
    BatchTransfer next_data_ = kAfterBatch;
};

} // namespace pkbench::timing
