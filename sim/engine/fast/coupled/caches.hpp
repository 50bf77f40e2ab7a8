// The two quick forms of CoupledCaches. Each also tells whether a fetch would be a silent hit, one
// that needs nothing from behind the I-cache. Only a cache that `sees_hits` must be told of those.
#pragma once

#include "fast/caches/cache_group.hpp"
#include "fast/coupled/icache.hpp"
#include "memory/coupled_caches.hpp"

namespace pkbench::timing {

// For any machine.
class FilteredCaches final : public CoupledCaches {
public:
    FilteredCaches(const Settings& machine, const Level1& dcache, u64 window_bytes)
        : CoupledCaches(machine, dcache, window_bytes), silent_(icache().stream().lines() + 1) {
        if (icache().can_be_silent()) {
            icache().publish_silent_hits(silent_.data(), 0);
        }
    }

    [[nodiscard]] bool is_silent(u32 line) const { return silent_[line] != 0; }
    [[nodiscard]] static bool sees_hits() { return false; }
    void hit(u32 /*line*/) {}

private:
    LazyArray<u16> silent_;
};

// A group of D-caches, with a list of each one's misses in the last batch.
class DataMisses {
public:
    struct Entry {
        BatchTransfer transfer;
        u32 wrote_back; // 0 or 1
    };

    // If they write through, only loads fill them, and only the misses of loads are listed.
    DataMisses(CacheStyle style, bool write_through, u64 window_bytes)
        : style_(std::move(style)), write_through_(write_through), window_bytes_(window_bytes) {}

    // Returns the cache's number, unless it is of another style or the group is full.
    std::optional<u32> add(const CacheConfig& cache, bool write_through);
    // Unless the batch has a misaligned access, each access is its instruction's first.
    void advance(const Batch& batch, bool has_misaligned, bool measured);

    // The list ends with kAfterBatch.
    [[nodiscard]] const Entry* of(u32 cache) const { return lists_[cache].data(); }
    [[nodiscard]] const CacheGroup& caches() const { return *caches_; }
    [[nodiscard]] u64 bytes_written_through() const { return bytes_written_through_; }

private:
    CacheStyle style_;
    bool write_through_;
    u64 window_bytes_;
    u64 bytes_written_through_ = 0;
    GroupShape shape_{.caches = {}, .writes = true};
    std::unique_ptr<CacheGroup> caches_;
    std::array<std::vector<Entry>, kGroupCaches> lists_;
};

// For a machine with nothing but a BareICache, a D-cache and the bus. The D-cache writes back,
// unless each store takes the same time, which is then left to the DelayGraph.
class BareCaches {
public:
    static bool takes(const Settings& machine);
    // That time, if the machine writes through and every store does take it.
    static std::optional<u32> store_cycles(const Settings& machine);
    BareCaches(const Settings& machine, const DataMisses& dcaches, u32 dcache, u64 window_bytes);

    void begin_batch(const Batch& /*batch*/, bool measured) {
        next_data_ = dcaches_.of(dcache_);
        weight_ = measured ? 1 : 0;
    }
    void begin_visit(u32 /*visit*/) {}
    [[nodiscard]] bool is_silent(u32 line) const { return icache_.holds(line); }
    [[nodiscard]] bool sees_hits() const { return icache_.sees_hits(); }
    void hit(u32 line) { icache_.hit(line); }
    // The line must be absent.
    u32 of_fetch(u32 line, Cycle at) {
        icache_.fill(line);
        fetch_misses_ += weight_;
        return fill(at, fetch_penalty_);
    }
    u32 of_data(u32 /*transfer*/, Cycle at) {
        const u32 delay = fill(at, data_penalty_);
        data_fills_ += weight_;
        bus_free_ += i64{next_data_++->wrote_back} * data_penalty_;
        return delay;
    }
    void move_origin(Cycle origin) { bus_free_ -= origin; }
    void end_visit() {}
    void end_batch() {}

    [[nodiscard]] BatchTransfer next_data() const { return next_data_->transfer; }
    [[nodiscard]] static bool follows_calls() { return false; }
    void report(Counts& counts) const;

private:
    u32 fill(Cycle at, u32 penalty) {
        bus_free_ = std::max<i64>(bus_free_, at) + penalty;
        return static_cast<u32>(bus_free_ - at);
    }

    BusConfig bus_;
    u32 fetch_penalty_;
    u32 data_penalty_;
    i64 bus_free_ = kLongAgo;

    BareICache icache_;
    u64 weight_ = 0;
    u64 fetch_misses_ = 0;
    u64 data_fills_ = 0;

    const DataMisses& dcaches_;
    u32 dcache_;
    const DataMisses::Entry* next_data_ = nullptr;
};

} // namespace pkbench::timing
