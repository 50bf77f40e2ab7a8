#include "bindings/profile.hpp"

namespace nb = nanobind;

namespace pkbench::bindings {
namespace {

nb::dict dict_from(const profile::Cost& cost) {
    nb::dict fields;
    for (const auto& [name, field] : profile::kCostFields) {
        fields[name] = static_cast<i64>(cost.*field); // a Cortex-M's stall_core can be negative
    }
    return fields;
}

} // namespace

nb::dict to_python(const profile::Profile& profile) {
    nb::list sites;
    for (const auto& [address, site] : profile.sites) {
        if (site.cost.instructions != 0) {
            sites.append(nb::make_tuple(address, site.bytes, dict_from(site.cost)));
        }
    }
    nb::list calls;
    for (const auto& [edge, call] : profile.calls) {
        calls.append(nb::make_tuple(edge.first, edge.second, call.count, dict_from(call.cost)));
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
    fields["calls"] = calls;
    fields["code_lines"] = profile.code_lines;
    fields["data_lines"] = data_lines;
    fields["fully_associative_lru"] = pair_from(profile.fully_associative_lru);
    fields["interval_instructions"] = profile.interval_instructions;
    fields["intervals"] = intervals;
    return fields;
}

} // namespace pkbench::bindings
