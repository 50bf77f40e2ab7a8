// Python's view of a leak check. _engine.pyi gives its types.
#pragma once

#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "observers/leaks/tracker.hpp"
#include "simulation/simulation.hpp"

namespace pkbench::bindings {

// `query` is a pkbench.backends.engine.LeakQuery.
class LeakCheck {
public:
    LeakCheck(nanobind::handle query, Simulation& simulation, const std::string& core)
        : tracker(simulation.memory(), simulation.instruction_set(), leaks::Leakage::of(core),
                  {nanobind::cast<std::vector<u32>>(query.attr("secret")),
                   nanobind::cast<std::vector<u32>>(query.attr("public")),
                   nanobind::cast<std::vector<std::pair<u32, u32>>>(query.attr("constants"))}) {
        const auto given = nanobind::cast<nanobind::bytes>(query.attr("masks"));
        masks_ = tracker.memory_masks(nanobind::cast<u32>(query.attr("masks_at")), given.size());
        std::copy_n(given.c_str(), masks_.size(), masks_.begin());
    }

    [[nodiscard]] nanobind::dict to_python() const {
        nanobind::list findings;
        for (const leaks::Finding& each : tracker.findings.all()) {
            const char* cause = leaks::kCauseNames.at(static_cast<std::size_t>(each.cause));
            findings.append(nanobind::make_tuple(each.address, cause, as_tuple(each.stack),
                                                 each.count, each.reach.secret_bits,
                                                 each.reach.lowest, each.in_region));
        }
        nanobind::list marks;
        for (const leaks::Mark& each : tracker.marks.all()) {
            marks.append(nanobind::make_tuple(each.address, as_tuple(each.stack), each.bytes,
                                              each.buffers, each.unread, each.constant));
        }
        nanobind::dict fields;
        fields["findings"] = findings;
        fields["marks"] = marks;
        fields["instructions"] = tracker.instructions();
        fields["masks"] = nanobind::bytes(masks_.data(), masks_.size());
        return fields;
    }

    leaks::Tracker tracker;

private:
    static nanobind::tuple as_tuple(const std::vector<u32>& calls) {
        return nanobind::tuple(nanobind::cast(calls));
    }

    std::span<u8> masks_;
};

} // namespace pkbench::bindings
