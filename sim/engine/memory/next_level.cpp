#include "memory/next_level.hpp"

#include "base/window.hpp"

namespace pkbench::timing {

using Kind = Request::Kind;

NextLevel::NextLevel(const Timeline* timeline, const Level1& icache, const Level1& dcache,
                     const std::optional<CacheConfig>& l2, u64 window_bytes)
    : timeline_(timeline), icache_(icache), dcache_(dcache) {
    if (l2) {
        l2_ = std::make_unique<timing::Cache>(*l2, static_cast<host::Cache&>(*this), window_bytes);
        line_shift_ = static_cast<u32>(std::countr_zero(l2->style.line_bytes));
    }
}

// In one cycle, the fetch goes first.
[[gnu::flatten]] void NextLevel::advance(bool measured) {
    const std::span<const Request> fetches = icache_.requests();
    transfers_.resize(std::max(transfers_.size(), fetches.size() + dcache_.requests().size()));
    count_ = 0;
    begin_batch(measured);
    auto fetch = fetches.begin();
    const auto add_fetches_until = [&](u32 last_cycle) {
        for (; fetch != fetches.end() && cycle_of(*fetch) <= last_cycle; ++fetch) {
            Transfer& transfer = add(*fetch, cycle_of(*fetch));
            if (!timeline_->run_ahead().empty() && fetch->kind == Kind::Fill) {
                transfer.hidden = hidden_cycles(timeline_->run_ahead()[fetch->place]);
            }
        }
    };
    for (const Request& request : dcache_.requests()) {
        const u32 cycle = cycle_of(request);
        add_fetches_until(cycle);
        add(request, cycle);
    }
    add_fetches_until(~0U);
    end_batch();
}

const Transfer& NextLevel::pass(const Request& request) {
    count_ = 0;
    return add(request, 0);
}

void NextLevel::end_batch() {
    if (l2_) {
        l2_->end_batch(weight_ != 0);
    }
}

u32 NextLevel::cycle_of(const Request& request) const {
    if (request.place >= kBranch) [[unlikely]] {
        return timeline_->cycle_after(request.place - kBranch);
    }
    return request.side == Side::Fetch
               ? Timeline::cycle_of_fetch(timeline_->fetches()[request.place])
               : timeline_->cycle_of_data(dcache_.stream().batch().data[request.place]);
}

Transfer& NextLevel::add(const Request& request, u32 cycle) {
    Transfer& transfer = transfers_[count_++];
    const bool reads = request.kind == Kind::Fill || request.kind == Kind::Prefetch;
    transfer = {request, cycle, 0, reads, request.kind == Kind::WriteBack};
    if (l2_ && (reads || request.kind >= Kind::WriteBack)) {
        look_up(transfer);
    }
    return transfer;
}

// How much of an I-miss passes while the core works through what was fetched before it. The miss
// uses up the lead, which the fetches after it then lack until the next flush.
u32 NextLevel::hidden_cycles(const RunAhead& fetch) {
    const u32 used = std::exchange(flushes_, fetch.flushes) == fetch.flushes ? lead_used_ : 0;
    lead_used_ = std::max(used, fetch.lead);
    return lead_used_ - used;
}

// The L2 is write-back and write-allocate. A write of a whole line has nothing to read first.
void NextLevel::look_up(Transfer& transfer) {
    const Request& request = transfer.request;
    const bool writes = request.kind >= Kind::WriteBack;
    const u32 line = request.offset >> line_shift_;
    (writes ? writes_ : reads_) += weight_;
    transfer.reads_memory = transfer.writes_memory = false;
    transfer.l2_slot = l2_->find(line);
    if (transfer.l2_slot != timing::Cache::kNone) {
        l2_->hit(line, transfer.l2_slot);
        l2_->at(transfer.l2_slot).dirty |= writes;
        return;
    }
    const u32 bytes = request.kind == Kind::Write ? static_cast<u32>(std::popcount(request.bytes))
                                                  : 1U << dcache_.stream().line_shift();
    const auto [slot, evicted] = l2_->fill({.number = line, .dirty = writes});
    transfer.l2_slot = slot;
    transfer.reads_memory = !writes || bytes < 1U << line_shift_;
    transfer.writes_memory = evicted.dirty;
    misses_ += transfer.reads_memory ? weight_ : 0;
}

Cause NextLevel::cause() const {
    const Request& request = transfers_[count_ - 1].request;
    const Stream& stream = (request.side == Side::Fetch ? icache_ : dcache_).stream();
    return {window::address(request.offset >> line_shift_ << line_shift_),
            stream.pc_at(request.place), request.kind >= Kind::WriteBack,
            request.kind == Kind::Prefetch};
}

void NextLevel::report(Counts& counts) const {
    counts.insert({{"l2_accesses", reads_}, {"l2_misses", misses_}, {"l2_writes", writes_}});
    if (l2_) {
        l2_->report(counts, "l2");
    }
}

} // namespace pkbench::timing
