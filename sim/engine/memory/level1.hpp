// One L1 with its prefetcher, victim cache and write policy. docs/memory.md gives its rules.
#pragma once

#include "memory/request.hpp"
#include "memory/victim_cache.hpp"

namespace pkbench::timing {

struct Level1Config {
    CacheConfig cache;
    PartConfig prefetcher;
    u32 prefetch_degree;
    u32 victim_lines;
    bool write_through;
    bool read_allocate;

    Level1Config(const Settings& machine, Side side);

    auto operator<=>(const Level1Config&) const = default;
};

class Level1 final : private host::Cache {
public:
    Level1(const Level1Config& config, const Stream& stream, u64 window_bytes);

    // Each of the stream's references comes between these two, unless it is a silent hit.
    void begin_batch(bool measured);
    void access(Reference reference);
    void end_batch();

    // A silent hit changes nothing here. If `can_be_silent`, this keeps bit `bit` of `masks[line]`
    // set while a load of the line would be one, and the same bit of the next byte for a store.
    [[nodiscard]] bool can_be_silent() const;
    void publish_silent_hits(u16* masks, u32 bit) { silent_ = {masks, 1U << bit}; }

    [[nodiscard]] const Stream& stream() const { return stream_; }
    [[nodiscard]] std::size_t slots() const { return cache_.size(); }
    // The last batch's requests to the next level, in order.
    [[nodiscard]] std::span<const Request> requests() const { return requests_; }
    // Adds to the counts that the two L1s share.
    void report(Counts& counts) const;

private:
    using Kind = Request::Kind;
    using Line = timing::Cache::Line;

    [[nodiscard]] Cause cause() const override;
    void prefetch(Address address) override;

    void hit(u32 slot);
    void miss();
    u32 install(Line line);
    void write(u32 slot);
    void branch(u32 visit);
    void publish(const Line& line);
    void ask(Kind kind, u32 line, u32 slot = 0);

    Level1Config config_;
    const Stream& stream_;
    timing::Cache cache_;
    VictimCache victims_;
    HostedPart hosted_prefetcher_;
    Prefetcher* prefetcher_ = nullptr;
    struct {
        u16* masks = nullptr;
        u32 bit = 0;
    } silent_;

    bool measured_ = false;
    Reference now_{};
    Place resumes_at_ = 0; // references before this are on a wrong path that a miss has cut short
    u32 prefetching_ = timing::Cache::kNone; // the line
    std::vector<Request> requests_;
    std::array<u64, static_cast<u8>(Kind::Write) + 1> counts_{}; // of each kind of request
    u64 useful_prefetches_ = 0;
};

} // namespace pkbench::timing
