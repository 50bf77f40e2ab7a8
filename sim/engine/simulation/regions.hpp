// Follows a program's region markers. Where regions nest or recurse, the outermost is measured.
#pragma once

#include <optional>

#include "base/fault.hpp"
#include "exec/step.hpp"

namespace pkbench {

// The addresses of the two marker functions. A linker may have folded them into one.
struct Markers {
    u32 start = 0;
    u32 stop = 0;
};

class Regions {
public:
    explicit Regions(std::optional<Markers> markers) : markers_(markers) {}

    [[nodiscard]] bool inside() const { return depth_ > 0; }

    [[nodiscard]] std::vector<u32> addresses() const {
        return markers_ ? std::vector{markers_->start, markers_->stop} : std::vector<u32>{};
    }

    [[nodiscard]] Marker marker_at(u32 address) const {
        if (!markers_ || (address != markers_->start && address != markers_->stop)) {
            return Marker::None;
        }
        const bool stops = address == markers_->stop && (address != markers_->start || inside());
        return stops ? Marker::Stop : Marker::Start;
    }

    // Returns whether measuring starts or stops here. `pc` is blamed if the marker is unbalanced.
    bool pass(Marker marker, u32 pc) {
        if (marker == Marker::Start) {
            return depth_++ == 0;
        }
        if (!inside()) {
            throw Fault("the region markers are unbalanced: the program stops a region for which "
                        "it never called pkbench_region_start()",
                        pc);
        }
        return --depth_ == 0;
    }

private:
    std::optional<Markers> markers_;
    u64 depth_ = 0;
};

} // namespace pkbench
