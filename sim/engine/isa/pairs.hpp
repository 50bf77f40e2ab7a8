// Handlers for pairs of the commonest steps, which halve the host's indirect jumps. The second op
// keeps its own handler, for when it is reached alone.
#pragma once

#include "exec/handlers.hpp"

namespace pkbench {

template <auto meaning, Handler then>
constexpr Handler followed_by() {
    if constexpr (requires { meaning.stores(); }) {
        return run_transfer<meaning, then>;
    } else {
        return run_compute<meaning, then>;
    }
}

// Each of the `common` meanings can be followed by another, by a branch, or by one of `tests`.
template <auto... tests>
struct Pairs {
    template <auto... common>
    static Handler find(Handler first, Handler second) {
        static constexpr auto kSeconds = std::to_array<Handler>(
            {followed_by<common, dispatch>()..., direct_exit, run_test<tests>...});
        const auto place_of = [](Handler handler) {
            return static_cast<u32>(std::ranges::find(kSeconds, handler) - kSeconds.begin());
        };
        return specialise<kSeconds.size()>(place_of(second), [&](auto each) -> Handler {
            constexpr std::array kPairs{followed_by<common, kSeconds[each()]>()...};
            const u32 row = place_of(first);
            return row < kPairs.size() ? kPairs[row] : nullptr;
        });
    }
};

} // namespace pkbench
