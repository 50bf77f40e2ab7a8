// What a flash's caches make of the executed path. Machines that differ only in timing share one.
#pragma once

#include <optional>

#include "core/cortex_m/events.hpp"
#include "core/cortex_m/flash_cache.hpp"
#include "core/cortex_m/prefetch.hpp"

namespace pkbench::timing::cortex_m {

struct ViewConfig {
    FlashCacheConfig cache;
    FlashCacheConfig data_cache;
    u32 row_shift = 0;
    u32 line_shift = 0;
    bool separate_data_bus = false;

    static ViewConfig of(const Settings& machine);
    auto operator<=>(const ViewConfig&) const = default;
};

// The bytes of flash that a run of a block is taken to bring into a cache.
struct Reach {
    u32 first = 0;
    u32 last = 0;

    static Reach of(const Exit& exit);
};

// Each of its calls adds events at `out`, and returns where they end.
class FlashView {
public:
    FlashView(const ViewConfig& config, u16 number);

    [[nodiscard]] const ViewConfig& config() const { return config_; }
    [[nodiscard]] bool has_cache() const { return cache_.has_value(); }
    [[nodiscard]] bool heeds_data() const { return !config_.separate_data_bus || data_cache_; }

    // Only if it has a cache.
    Event* fetch(u32 exit, Reach reach, Event* out) {
        if (reach.first >= kFlashEnd) {
            return out;
        }
        const u32 first = reach.first >> config_.line_shift;
        // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the caller has asked has_cache()
        u64 absent = cache_->touch_run(exit, first, (reach.last >> config_.line_shift) - first + 1);
        for (u8 index = 0; absent != 0; absent >>= 32, index += 32) {
            *out++ = {static_cast<u32>(absent), Event::Kind::Absent, index, number_};
        }
        return out;
    }
    // Only if it heeds data.
    Event* load(const Operation& op, const Events::Found& found, Event* out);
    void forget_code();

private:
    ViewConfig config_;
    u16 number_;
    std::optional<FlashCache> cache_;
    std::optional<FlashCache> data_cache_;
    u32 last_table_address_ = kFlashEnd;
};

} // namespace pkbench::timing::cortex_m
