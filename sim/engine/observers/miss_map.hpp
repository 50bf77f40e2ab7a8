// Counts each machine's L1 misses by line, from which the contents of a scratchpad are chosen.
#pragma once

#include <unordered_map>

#include "base/window.hpp"
#include "fast/caches/hit_filter.hpp"
#include "observers/timelines.hpp"

namespace pkbench::timing {

class MissMap final : public Observer {
public:
    using ByAddress = std::unordered_map<u32, u64>;

    MissMap(std::span<const Settings* const> machines, u64 window_bytes)
        : timelines_(machines, window_bytes), systems_(window_bytes) {
        for (const Settings* machine : machines) {
            const Timeline& timeline = timelines_.of(*machine);
            machines_.push_back({&misses_[&systems_.add_level1(*machine, &timeline, Side::Fetch)],
                                 &misses_[&systems_.add_level1(*machine, &timeline, Side::Data)]});
        }
    }

    void observe(const Batch& batch, bool measured) override {
        timelines_.observe(batch, false);
        const Batch cacheable = timelines_.cacheable(batch, false);
        systems_.advance(cacheable, measured);
        for (auto& [cache, misses] : misses_) {
            for (const Request& request : cache->requests()) {
                if (measured && (request.is_miss() || request.kind == Request::Kind::FirstUse)) {
                    ++misses[window::address(request.offset)];
                }
            }
        }
    }

    void forget_code() override { timelines_.forget_code(); }
    [[nodiscard]] bool needs_operands(const Operation& op) const override {
        return timelines_.needs_operands(op);
    }

    // For each machine, its I-cache's and its D-cache's. A prefetch that was used counts as a miss.
    [[nodiscard]] const auto& machines() const { return machines_; }

private:
    Timelines timelines_;
    FilteredSystems systems_;
    std::map<const Level1*, ByAddress> misses_;
    std::vector<std::array<const ByAddress*, 2>> machines_;
};

} // namespace pkbench::timing
