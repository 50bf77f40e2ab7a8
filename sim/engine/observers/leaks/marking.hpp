// How a program marks its secrets: by calling pkbench_secret and pkbench_public, or by the client
// requests of Valgrind's memcheck.
#pragma once

#include "base/fault.hpp"
#include "observers/leaks/state.hpp"

namespace pkbench::leaks {

inline void require_readable(const State& state, u32 place, u32 address, u32 count) {
    if (count != 0 && !state.memory.allows(address, count, Memory::kRead)) {
        throw Fault("the " + std::to_string(count) + " bytes marked at " + hex(address) +
                        " are not all in the program's memory",
                    place);
    }
}

inline void mark_secret(State& state, u32 place, u32 address, u32 count) {
    require_readable(state, place, address, count);
    std::ranges::fill(state.shadow.range(address, count), 0xff);
    const auto overlaps = [&](std::pair<u32, u32> range) {
        return range.first < u64{address} + count && address < range.second;
    };
    const bool constant = count != 0 && (!state.memory.allows(address, count, Memory::kWrite) ||
                                         std::ranges::any_of(state.constants, overlaps));
    state.marks.add(place, state.calls, address, count, constant);
}

inline void mark_public(State& state, u32 place, u32 address, u32 count) {
    if (address == 0 && count == kAll) {
        state.masks = {};
        state.conditions = 0;
        state.shadow.clear_all();
    } else {
        require_readable(state, place, address, count);
        state.shadow.clear(address, count);
    }
    state.marks.lose(address, count);
}

// VALGRIND_SET_VBITS gives a mask for each byte.
inline void mark_bits(State& state, u32 place, u32 address, u32 masks_at, u32 count) {
    if (count == 0) {
        return;
    }
    require_readable(state, place, masks_at, count);
    const std::span<const u8> masks = state.memory.view(masks_at, count);
    mark_public(state, place, address, count);
    if (std::ranges::any_of(masks, [](u8 mask) { return mask != 0; })) {
        mark_secret(state, place, address, count);
        std::ranges::copy(masks, state.shadow.range(address, count).begin());
    }
}

// `block` holds a request's number and then its arguments. The numbers and the answers are those
// of valgrind.h and memcheck.h. A harness may mark its secrets only if it has such an answer.
inline std::optional<u32> serve_request(State& state, u32 place, u32 block) {
    constexpr u32 kRunningOnValgrind = 0x1001;
    constexpr u32 kMakeUndefined = 0x4d430001;
    constexpr u32 kMakeDefined = 0x4d430002;
    constexpr u32 kSetBits = 0x4d430009;
    constexpr u32 kMakeDefinedIfAddressable = 0x4d43000b;

    std::array<u32, 4> words{};
    if (!state.memory.allows(block, sizeof words, Memory::kRead)) {
        return std::nullopt;
    }
    std::memcpy(words.data(), state.memory.view(block, sizeof words).data(), sizeof words);
    const auto [request, address, second, third] = words;
    switch (request) {
    case kRunningOnValgrind: return 1;
    case kMakeUndefined: mark_secret(state, place, address, second); return kAll;
    case kMakeDefined: mark_public(state, place, address, second); return kAll;
    case kSetBits: mark_bits(state, place, address, second, third); return 1;
    case kMakeDefinedIfAddressable:
        state.shadow.clear(address, second);
        state.marks.lose(address, second);
        return kAll;
    default: return std::nullopt;
    }
}

} // namespace pkbench::leaks
