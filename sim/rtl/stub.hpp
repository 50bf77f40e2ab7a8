// The harness's own code and mailbox, in the last page of the address space. The core boots here,
// and traps here until the program sets mtvec. Through the mailbox the stub hands over the
// registers of a system call and takes back its result, so the harness never reaches into a core.
#pragma once

#include <initializer_list>
#include <vector>

#include "pins.hpp"

namespace pkbench::rtl::stub {

constexpr u32 kStart = 0xffff'f000;
constexpr u32 kMailbox = 0xffff'f800; // an offset from x0 reaches it
constexpr u32 kEcall = 0x73;
constexpr u32 kJumpToItself = 0x6f;
constexpr u32 kMtvec = 0x305;

// The mailbox's words after the 32 registers. Storing the cause asks for the call.
enum Slot : std::uint8_t { Pc = 32, Cause, StaleAddress, StaleWord };

inline std::vector<u32> code(bool inhibits_counters) {
    constexpr u32 kSp = 2, kA0 = 10, kA1 = 11;
    constexpr u32 kMcountinhibit = 0x320, kMepc = 0x341, kMcause = 0x342;
    const auto offset = [](u32 slot) { return (kMailbox + (4 * slot)) & 0xfff; };
    const auto load = [&](u32 rd, u32 slot) { return offset(slot) << 20 | rd << 7 | 0x2003; };
    const auto store = [&](u32 rs, u32 slot) {
        return offset(slot) >> 5 << 25 | rs << 20 | (offset(slot) & 31) << 7 | 0x2023;
    };
    const auto read_csr = [](u32 csr) { return csr << 20 | kA0 << 7 | 0x2073; };
    const auto write_csr = [](u32 csr, u32 rs) { return csr << 20 | rs << 15 | 0x1073; };

    std::vector<u32> words;
    const auto add = [&](std::initializer_list<u32> more) { words.insert(words.end(), more); };
    for (const u32 number : {kSp, kA0, kA1, 12U, 13U, 14U, 15U, 17U}) {
        add({store(number, number)});
    }
    add({read_csr(kMepc), store(kA0, Pc), read_csr(kMcause), store(kA0, Cause)});
    // What the call changed is stored once more, which brings a cache inside the core up to date.
    add({load(kA0, StaleAddress),
         0x0005'0863, // beqz a0, past the loop
         load(kA1, StaleWord),
         0x00b5'2023,   // sw a1, 0(a0)
         0xff1f'f06f}); // j to the loop's start
    add({load(kA0, Pc), write_csr(kMepc, kA0), load(kA1, kA1), load(kA0, kA0),
         0x3020'0073, // mret
         kJumpToItself});

    // The boot code ends in a trap, so a program starts just as it goes on after a call.
    words.resize(0x80 / 4);
    add({kStart | kA0 << 7 | 0x37, write_csr(kMtvec, kA0)}); // lui
    if (inhibits_counters) {
        add({write_csr(kMcountinhibit, 0)});
    }
    for (u32 number = 1; number < 32; ++number) {
        add({load(number, number)});
    }
    add({kEcall, kJumpToItself});
    return words;
}

} // namespace pkbench::rtl::stub
