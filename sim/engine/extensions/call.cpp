#include "extensions/call.hpp"

#include <utility>

#include <ranges>

#include "os/failure.hpp"

namespace pkbench::extensions {
namespace {

// These bound the host's memory and time, if a call is given a wild length.
constexpr std::size_t kMaxDeeds = 1U << 22;
constexpr u64 kMaxCycles = u64{1} << 32;

} // namespace

void Call::run(Unit& unit) try {
    unit.hosted.call = this;
    ++unit.uses;
    unit.accelerator().run();
} catch (const os::Failure& failure) {
    throw Fault("the accelerator " + unit.name() + " " + failure.what(), entry());
}

u32 Call::note(const Deed& deed) {
    // A plug-in may ask for its arguments on each pass of a loop.
    if (deed.kind == Deed::Kind::Argument) {
        const u64 mask = u64{1} << deed.address;
        if ((std::exchange(arguments_, arguments_ | mask) & mask) != 0) {
            return deed.value;
        }
    }
    if (deeds.size() == kMaxDeeds) {
        throw os::Failure("makes over " + std::to_string(kMaxDeeds) + " accesses in one call");
    }
    deeds.push_back(deed);
    return deed.value;
}

u32 Call::argument(unsigned index) {
    if (index >= traits_.argument_registers) {
        return load(cpu_.r[traits_.stack_pointer] + (4 * (index - traits_.argument_registers)), 4);
    }
    const u32 number = traits_.first_argument + index;
    return note({Deed::Kind::Argument, 4, number, cpu_.r[number]});
}

u32 Call::read(u32 address, u32 bytes, u8 permission) const {
    if (bytes != 1 && bytes != 2 && bytes != 4) {
        throw os::Failure("moves " + std::to_string(bytes) + " bytes at once, and not 1, 2 or 4");
    }
    if (!memory_.allows(address, bytes, permission)) {
        const bool is_readable = memory_.allows(address, bytes, Memory::kRead);
        throw os::Failure(std::string(permission == Memory::kRead ? "reads from " : "writes to ") +
                          (is_readable ? "read-only" : "unmapped") + " address " + hex(address));
    }
    u32 value = 0;
    std::memcpy(&value, memory_.view(address, bytes).data(), bytes);
    return value;
}

void Call::write(u32 address, u32 bytes, u32 value) {
    std::memcpy(memory_.change(address, bytes).data(), &value, bytes);
}

u32 Call::load(u32 address, unsigned bytes) {
    const u32 value = read(address, bytes, Memory::kRead);
    return note({Deed::Kind::Load, static_cast<u8>(bytes), address, value});
}

void Call::store(u32 address, unsigned bytes, u32 value) {
    const u32 overwritten = read(address, bytes, Memory::kWrite);
    note({Deed::Kind::Store, static_cast<u8>(bytes), address, value, overwritten});
    write(address, bytes, value);
}

void Call::result(u64 value, unsigned words) {
    results = {static_cast<u32>(value), static_cast<u32>(value >> 32)};
    results.resize(words);
}

void Call::add_cycles(u64 cycles) {
    if (cycles > kMaxCycles - added_cycles) {
        throw os::Failure("adds over " + std::to_string(kMaxCycles) + " cycles to one call");
    }
    added_cycles += cycles;
}

void Call::give_result(Cpu& cpu) const {
    std::ranges::copy(results, cpu.r.begin() + traits_.first_argument);
}

void Call::undo() {
    for (const Deed& deed : std::views::reverse(deeds)) {
        if (deed.kind == Deed::Kind::Store) {
            write(deed.address, deed.bytes, deed.overwritten);
        }
    }
}

void Call::redo() {
    for (const Deed& deed : deeds) {
        if (deed.kind == Deed::Kind::Store) {
            write(deed.address, deed.bytes, deed.value);
        }
    }
}

} // namespace pkbench::extensions
