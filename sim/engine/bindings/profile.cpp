#include "bindings/profile.hpp"

namespace nb = nanobind;

namespace pkbench::bindings {

nb::dict to_python(const profile::Profile& profile) {
    nb::list sites;
    for (const auto& [address, site] : profile.sites) {
        if (site.cost.instructions == 0) {
            continue;
        }
        nb::dict cost;
        for (const auto& [name, field] : profile::kCostFields) {
            cost[name] = site.cost.*field;
        }
        sites.append(nb::make_tuple(address, site.bytes, cost));
    }
    nb::list call_targets;
    for (const u32 address : profile.call_targets) {
        call_targets.append(address);
    }
    nb::dict data_lines;
    for (std::size_t area = 0; area < profile::kAreaNames.size(); ++area) {
        data_lines[profile::kAreaNames[area]] = profile.data_lines[area];
    }
    const auto pair_from = [](const profile::Interval& misses) {
        return nb::make_tuple(misses.icache_misses, misses.dcache_misses);
    };
    nb::list intervals;
    for (const profile::Interval& interval : profile.intervals) {
        intervals.append(pair_from(interval));
    }

    nb::dict fields;
    fields["sites"] = sites;
    fields["call_targets"] = call_targets;
    fields["code_lines"] = profile.code_lines;
    fields["data_lines"] = data_lines;
    fields["fully_associative_lru"] = pair_from(profile.fully_associative_lru);
    fields["interval_instructions"] = profile.interval_instructions;
    fields["intervals"] = intervals;
    return fields;
}

} // namespace pkbench::bindings
