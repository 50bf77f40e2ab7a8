#include "observers/timer/cortex_m.hpp"

#include <numeric>

#include "core/cortex_m/latency.hpp"

namespace pkbench::timing {
namespace {

using cortex_m::ViewConfig;

constexpr std::size_t kGroupMachines = 16;
// Of all the memos together. pkbench.sweep.sharing allows for it.
constexpr std::size_t kMemoBytes = 48 << 20;

// Such a cache's misses never fall into a pattern, so they would spoil the memo of other machines.
bool is_erratic(const ViewConfig& view) {
    return view.cache.policy == FlashCacheConfig::Policy::Random ||
           view.data_cache.policy == FlashCacheConfig::Policy::Random;
}

} // namespace

CortexMTimer::CortexMTimer(std::span<const Settings* const> machines)
    : model_(cortex_m::Config::of(*machines.front()).model), order_(machines.size()) {
    std::vector<ViewConfig> views;
    for (const Settings* machine : machines) {
        views.push_back(ViewConfig::of(*machine));
    }
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, {}, [&](std::size_t index) { return views[index]; });

    std::vector<std::vector<const Settings*>> groups;
    const ViewConfig* last = nullptr;
    for (const std::size_t index : order_) {
        const ViewConfig& view = views[index];
        if (last == nullptr || groups.back().size() == kGroupMachines ||
            (view != *last && (is_erratic(view) || is_erratic(*last)))) {
            groups.emplace_back();
        }
        groups.back().push_back(machines[index]);
        last = &view;
    }
    const bool plain = machines.front()->has("engine.plain");
    for (const auto& group : groups) {
        memos_.emplace_back(group, plain ? 0 : kMemoBytes / groups.size());
    }
}

bool CortexMTimer::needs_operands(const Operation& op) const {
    return cortex_m::depends_on_operands(model_, op);
}

void CortexMTimer::observe(const Batch& batch, bool measured) {
    const cortex_m::Events::Found* found = events_.find(batch);
    for (cortex_m::Memo& memo : memos_) {
        memo.advance(batch, found, measured);
    }
    if (!measured) {
        return;
    }
    while (exits_.size() < batch.exits.size()) {
        exits_.push_back({batch.exits[exits_.size()].block});
    }
    for (const Visit& visit : batch.visits) {
        ++exits_[visit.exit].runs;
    }
    mix_.add(batch.skipped);
}

void CortexMTimer::forget_code() {
    mix_ = mix();
    exits_.clear();
    for (cortex_m::Memo& memo : memos_) {
        memo.forget_code();
    }
}

Mix CortexMTimer::mix() const {
    Mix mix = mix_;
    for (const Counted& exit : exits_) {
        for (const Operation& op : *exit.block) {
            mix.add(op, exit.runs);
        }
    }
    return mix;
}

std::vector<Counts> CortexMTimer::counts() const {
    std::vector<Counts> all(order_.size(), mix().counts());
    auto place = order_.begin();
    for (const cortex_m::Memo& memo : memos_) {
        for (const cortex_m::Stalls<i64>& stalls : memo.totals()) {
            Counts& counts = all[*place++];
            counts["stall_core"] = static_cast<u64>(stalls.core);
            counts["stall_branch"] = static_cast<u64>(stalls.branch);
            counts["stall_icache"] = static_cast<u64>(stalls.fetch);
            counts["stall_dcache"] = static_cast<u64>(stalls.data);
            counts["icache_misses"] = static_cast<u64>(stalls.fetch_misses);
            counts["dcache_misses"] = static_cast<u64>(stalls.data_misses);
            counts["writebacks"] = 0;
        }
    }
    return all;
}

} // namespace pkbench::timing
