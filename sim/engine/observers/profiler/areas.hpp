// Which part of a guest's memory an address is in.
#pragma once

#include <algorithm>

#include "base/window.hpp"
#include "exec/memory.hpp"
#include "observers/profiler/profile.hpp"
#include "os/launch.hpp"

namespace pkbench::profile {

class Areas {
public:
    // `launch` must outlive it. `stack` is the one that the program runs on.
    Areas(const os::Launch& launch, os::Range stack) : launch_(launch), stack_(stack) {}

    [[nodiscard]] Area of(u32 address) const {
        if (stack_.start <= address && address < stack_.end) {
            return Area::Stack;
        }
        if (launch_.heap.start <= address && address < launch_.heap.end) {
            return Area::Heap;
        }
        if (address >= window::address(0)) {
            return Area::Constants; // the kernel's user helpers
        }
        const auto segment = std::ranges::find_if(
            launch_.segments, [&](const auto& each) { return address < each.address + each.size; });
        if (segment != launch_.segments.end()) {
            return (segment->permissions & Memory::kWrite) != 0 ? Area::Static : Area::Constants;
        }
        // Above an image that has its own heap there is only the loader's stack, with the
        // arguments.
        return launch_.heap.empty() ? Area::Heap : Area::Stack;
    }

private:
    const os::Launch& launch_; // its segments are in order of address
    os::Range stack_;
};

} // namespace pkbench::profile
