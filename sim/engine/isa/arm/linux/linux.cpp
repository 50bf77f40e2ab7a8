#include "isa/arm/linux/linux.hpp"

#include <utility>

#include "isa/arm/linux/numbers.hpp"
#include "os/start_up.hpp"

namespace pkbench::arm {
namespace {

using os::put_words;

constexpr u32 kUserHelpers = 0xffff0000;
constexpr u32 kThreadPointer = 0xffff0ff0;

// The entry points and their contracts are those of Linux's kernel_user_helpers.rst. With one
// thread, and no signal delivered inside them, plain loads and stores are atomic. They are timed
// like any other code.
void map_user_helpers(Memory& memory) {
    constexpr u32 kReturn = 0xe12fff1e; // bx lr
    memory.protect(kUserHelpers, Memory::kPageBytes, Memory::kRead | Memory::kExecute);
    put_words(memory, 0xffff0f60, // cmpxchg64(&old, &new, address)
              {
                  0xe92d4070, // push {r4, r5, r6, lr}
                  0xe8900030, // ldm r0, {r4, r5}
                  0xe8920048, // ldm r2, {r3, r6}
                  0xe0330004, // eors r0, r3, r4
                  0x00360005, // eorseq r0, r6, r5
                  0x08910030, // ldmeq r1, {r4, r5}
                  0x08820030, // stmeq r2, {r4, r5}
                  0xe2700000, // rsbs r0, r0, #0
                  0xe8bd8070, // pop {r4, r5, r6, pc}
              });
    put_words(memory, 0xffff0fa0, {kReturn}); // memory_barrier()
    put_words(memory, 0xffff0fc0,             // cmpxchg(old, new, address)
              {
                  0xe5923000, // ldr r3, [r2]
                  0xe0333000, // eors r3, r3, r0
                  0x05821000, // streq r1, [r2]
                  0xe2730000, // rsbs r0, r3, #0
                  kReturn,
              });
    put_words(memory, 0xffff0fe0, {0xe59f0008, kReturn}); // get_tls(): ldr r0, kThreadPointer
    put_words(memory, 0xffff0ffc, {5});                   // the version that has all of these
}

// Empty if there is no such call.
std::string_view name_of_call(u32 number) {
    static const std::vector<std::string_view> kNames = [] {
        std::vector<std::string_view> names;
        for (std::string_view rest = kCallNames; !rest.empty();
             rest.remove_prefix(rest.find(' ') + 1)) {
            names.push_back(rest.starts_with('-') ? "" : rest.substr(0, rest.find(' ')));
        }
        return names;
    }();
    if (number == kCacheFlushCall) {
        return "cacheflush";
    }
    return number < kNames.size() ? kNames[number] : "";
}

// A doubleword starts in an even register.
std::array<u8, 6> arguments_of(u32 number) {
    switch (number) {
    case "truncate64"_number:
    case "ftruncate64"_number: return {0, 2, 3, kZero, kZero, kZero};
    case "pread64"_number:
    case "pwrite64"_number: return {0, 1, 2, 4, 5, kZero};
    default: return {0, 1, 2, 3, 4, 5};
    }
}

} // namespace

Cpu start_linux(os::Process& process) {
    constexpr u32 kCapabilities = 0x97; // SWP, halfword transfers, Thumb, long multiplies, DSP
    os::System& system = process.system();
    system.machine_name = "armv5tel";
    system.files.folder_only_flag = 040000;
    map_user_helpers(process.memory());
    Cpu cpu;
    cpu.next = system.launch.entry;
    cpu.r[kSp] = os::push_arguments(system, kCapabilities);
    return cpu;
}

bool is_in_user_helper(const Cpu& cpu) { return cpu.next >= kUserHelpers; }

void call_linux(os::Process& process, Cpu& cpu, u32 address) {
    const u32 number = cpu.r[7];
    if (number == "sigreturn"_number || number == "rt_sigreturn"_number) {
        leave_handler(process, cpu, number == "rt_sigreturn"_number);
    } else if (number == kSetTlsCall) {
        put_words(process.memory(), kThreadPointer, {std::exchange(cpu.r[0], 0)});
    } else {
        process.call_linux({.name = name_of_call(number),
                            .address = address,
                            .number = 7,
                            .arguments = arguments_of(number),
                            .result = 0,
                            .stack_pointer = kSp},
                           cpu);
    }
    deliver_signals(process, cpu);
}

} // namespace pkbench::arm
