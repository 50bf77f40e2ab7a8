// Which lines one set-associative cache holds. Lines are numbered by their offset in the window.
#pragma once

#include <bit>
#include <stdexcept>
#include <utility>

#include "base/lazy_array.hpp"
#include "memory/cache_config.hpp"

namespace pkbench::timing {

class Cache {
public:
    static constexpr u32 kNone = ~0U;

    struct Line {
        u32 number = kNone;
        bool dirty = false;
        bool unused = false;   // it was prefetched, and nothing has asked for it yet
        bool measured = false; // that prefetch was counted
    };

    // The policy asks `owner` what access is being served.
    Cache(const CacheConfig& config, host::Cache& owner, u64 window_bytes)
        : name_(config.style.replacement.name), set_mask_(config.geometry.sets - 1),
          ways_(config.geometry.ways), slots_((window_bytes / config.style.line_bytes) + 1),
          lines_(std::size_t{config.geometry.sets} * ways_), filled_(config.geometry.sets) {
        config.describe_to(hosted_, owner);
        policy_ = &static_cast<Replacement&>(hosted_.load(config.style.replacement));
    }

    // A slot is one way of one set. Returns kNone if the line is absent.
    [[nodiscard]] u32 find(u32 line) const { return slots_[line] - 1; }
    Line& at(u32 slot) { return lines_[slot]; }

    void hit(u32 line, u32 slot) {
        if (policy_->sees_hits) {
            const u32 set = line & set_mask_;
            policy_->on_hit(set, slot - (set * ways_));
        }
    }

    struct Filled {
        u32 slot;
        Line evicted; // its number is kNone if the slot was empty
    };
    Filled fill(Line line) {
        const u32 set = line.number & set_mask_;
        const u32 way = filled_[set] < ways_ ? filled_[set]++ : policy_->victim(set);
        if (way >= ways_) [[unlikely]] {
            refuse(way);
        }
        const u32 slot = (set * ways_) + way;
        const Line evicted = std::exchange(lines_[slot], line);
        if (evicted.number != kNone) {
            slots_[evicted.number] = 0;
        }
        slots_[line.number] = slot + 1;
        policy_->on_fill(set, way);
        return {slot, evicted};
    }

    [[nodiscard]] std::size_t size() const { return lines_.size(); }
    [[nodiscard]] bool sees_hits() const { return policy_->sees_hits; }

    // For the counters of its plug-ins, as in HostedPart.
    void end_batch(bool measured) { hosted_.end_batch(measured); }
    void report(Counts& counts, const std::string& name) const { hosted_.report(counts, name); }

private:
    [[noreturn, gnu::noinline]] void refuse(u32 way) const {
        throw std::runtime_error(name_ + " chose way " + std::to_string(static_cast<i32>(way)) +
                                 " of a cache whose ways are 0 to " + std::to_string(ways_ - 1));
    }

    std::string name_;
    u32 set_mask_;
    u32 ways_;
    LazyArray<u32> slots_; // by line: one more than its slot, or 0
    std::vector<Line> lines_;
    std::vector<u32> filled_; // how many ways of each set are in use
    HostedPart hosted_;
    Replacement* policy_;
};

} // namespace pkbench::timing
