// How a program marks its secrets: by calling pkbench_secret and pkbench_public, or by the client
// requests of Valgrind's memcheck. Only the last section knows the instruction set.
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
        static_cast<Secrets&>(state) = {};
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

// A request is five instructions that change nothing: four rotations of r12, by 64 places in all,
// and then `orr r10, r10, r10`. This asks whether `in` is the last of them.
inline bool ends_request(const Instruction& in, const Memory& memory) {
    using Words = std::array<u32, 5>;
    constexpr Words kArm{0xe1a0c1ec, 0xe1a0c6ec, 0xe1a0ceec, 0xe1a0c9ec, 0xe18aa00a};
    constexpr Words kThumb{0x0cfcea4f, 0x3c7cea4f, 0x7c7cea4f, 0x4cfcea4f, 0x0a0aea4a};
    const u32 start = in.address - 16;
    return in.rd == 10 && in.rn == 10 && in.rm == 10 &&
           memory.allows(start, sizeof(Words), Memory::kExecute) &&
           std::memcmp(memory.view(start, sizeof(Words)).data(), (in.thumb ? kThumb : kArm).data(),
                       sizeof(Words)) == 0;
}

// Runs before an instruction that has a part in marking.
inline void mark(const Site& site, State& state, Cpu& cpu) {
    const auto caller = [&] {
        const u32 jump = std::exchange(state.jump_to_mark, 0);
        return jump != 0 ? jump : state.calls.callers()[0];
    };
    switch (site.marking) {
    case Marking::Secret: mark_secret(state, caller(), cpu.r[0], cpu.r[1]); break;
    case Marking::Public: mark_public(state, caller(), cpu.r[0], cpu.r[1]); break;
    case Marking::TailCall: state.jump_to_mark = site.in.address; break;
    case Marking::Request:
        if (const std::optional<u32> answer = serve_request(state, site.in.address, cpu.r[4])) {
            cpu.r[3] = *answer;
            state.mask(3) = 0;
        }
        break;
    case Marking::None: break;
    }
}

} // namespace pkbench::leaks
