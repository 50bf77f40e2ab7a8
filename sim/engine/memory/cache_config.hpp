// The keys of one cache.
#pragma once

#include <optional>

#include "base/plugin_host.hpp"

namespace pkbench::timing {

// All but the size and the associativity.
struct CacheStyle {
    u32 line_bytes = 0;
    PartConfig replacement;
    u32 random_seed = 0;
    PartConfig index; // with no library, the low bits of a line's number are its set

    auto operator<=>(const CacheStyle&) const = default;
};

struct Geometry {
    u32 sets = 0; // a power of two
    u32 ways = 0;

    auto operator<=>(const Geometry&) const = default;
};

struct CacheConfig {
    CacheStyle style;
    Geometry geometry;

    // `name` is icache, dcache, l2, flash.cache or flash.data_cache.
    static CacheConfig of(const Settings& machine, const std::string& name) {
        return {{machine.number(name + ".line_bytes"),
                 {machine, name + ".replacement"},
                 machine.number_or("l1.random_seed", 0),
                 {machine, name + ".index"}},
                {machine.number(name + ".sets"), machine.number(name + ".ways")}};
    }

    static std::optional<CacheConfig> if_any(const Settings& machine, const std::string& name) {
        return machine.has(name + ".sets") ? std::optional(of(machine, name)) : std::nullopt;
    }
    [[nodiscard]] u64 lines() const { return u64{geometry.sets} * geometry.ways; }

    void describe_to(host::Setup& setup, host::Cache& cache) const {
        setup.sets = geometry.sets;
        setup.ways = geometry.ways;
        setup.line_bytes = style.line_bytes;
        setup.seed = style.random_seed;
        setup.cache = &cache;
    }

    auto operator<=>(const CacheConfig&) const = default;
};

} // namespace pkbench::timing
