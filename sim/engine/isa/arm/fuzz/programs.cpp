// Random ARM and Thumb programs, which make Linux and semihosting calls.
#include "fuzz/programs.hpp"

#include <string_view>

#include "exec/memory.hpp"
#include "isa/arm/decode/decode.hpp"
#include "isa/arm/linux/numbers.hpp"

namespace pkbench::fuzz {
namespace {

using arm::operator""_number;

constexpr u32 kCode = 0x10000;
constexpr u32 kData = 0x100000;
constexpr u32 kDataBytes = 0x20000;
constexpr u32 kCounter = kData + kDataBytes - 4;
constexpr u32 kNameBytes = 32;
constexpr u32 kBlocks = kData + 0x400; // semihosting's arguments, and vectors for readv
constexpr u32 kLastMapping = 9;        // the register that keeps what mmap gave
constexpr auto kNames = std::to_array<std::string_view>(
    {"input", "./input", "new", "other", "", "a/b", "../x", "new/", "new/in", "..", ".",
     "/dev/zero", "/dev/urandom", "/dev/stdout", "/dev/stdin", "/dev/null", ":tt",
     ":semihosting-features", "\xff"});

// A letter for each argument: a descriptor, name, buffer, vector, length, open's flags, the last
// mapping, pages' worth of bytes, a small number, mmap's flags (any, or anonymous) or a break. A
// digit is itself.
struct Call {
    u32 number;
    std::string_view arguments;
};
constexpr auto kLinuxCalls = std::to_array<Call>({
    {"read"_number, "dbl"},
    {"write"_number, "dbl"},
    {"readv"_number, "dvs"},
    {"writev"_number, "dvs"},
    {"pread64"_number, "dbl0l0"},
    {"pwrite64"_number, "dbl0l0"},
    {"lseek"_number, "dls"},
    {"_llseek"_number, "d0lbs"},
    {"ftruncate"_number, "dl"},
    {"ftruncate64"_number, "d0l0"},
    {"open"_number, "no"},
    {"openat"_number, "dno"},
    {"creat"_number, "n"},
    {"close"_number, "d"},
    {"dup"_number, "d"},
    {"dup2"_number, "dd"},
    {"fcntl64"_number, "d0l"},
    {"stat64"_number, "nb"},
    {"fstat64"_number, "db"},
    {"statx"_number, "dn00b"},
    {"unlink"_number, "n"},
    {"rename"_number, "nn"},
    {"mkdir"_number, "n"},
    {"rmdir"_number, "n"},
    {"chdir"_number, "n"},
    {"getcwd"_number, "bl"},
    {"getdents64"_number, "dbl"},
    {"poll"_number, "bss"},
    {"setitimer"_number, "sbb"},
    {"sigaltstack"_number, "bb"},
    {"sigreturn"_number, ""},
    {"brk"_number, "k"},
    {"mmap2"_number, "0psfds"},
    {"mremap"_number, "mpp1"},
    {"munmap"_number, "mp"},
    {"mprotect"_number, "mps"},
    {"madvise"_number, "mps"},
    {"getrandom"_number, "bl"},
    {"uname"_number, "b"},
    {"clock_gettime64"_number, "sb"},
    {"nanosleep"_number, "b"},
    {"getrusage"_number, "sb"},
    {"prlimit64"_number, "0s0b"},
    {"rt_sigaction"_number, "lbb"},
    {"rt_sigprocmask"_number, "sbb"},
    {"kill"_number, "sl"},
    {"futex"_number, "b1s"},
    {arm::kSetTlsCall, "b"},
});
constexpr auto kSemihostingCalls = std::to_array<Call>({
    {0x01, "nss"},
    {0x02, "d"},
    {0x03, "s"},
    {0x04, "l"},
    {0x05, "dbl"},
    {0x06, "dbl"},
    {0x08, "l"},
    {0x09, "d"},
    {0x0a, "dl"},
    {0x0c, "d"},
    {0x0e, "ns"},
    {0x0f, "nsns"},
    {0x10, ""},
    {0x13, ""},
    {0x15, "bp"},
    {0x16, "b"},
});

void put(std::string& bytes, u32 value, u32 size = 4) {
    bytes.append(reinterpret_cast<const char*>(&value), size);
}

class Writer {
public:
    explicit Writer(Dice& dice) : dice_(dice), tameness_(dice.pick({5, 50, 500, 100000})) {
        for (const std::string_view name : kNames) {
            data_.append(name).append(kNameBytes - name.size(), '\0');
        }
        data_.resize(kBlocks - kData);
    }

    os::Launch write(std::vector<u32>& markers) {
        set(0, dice_.pick({1, 3, 40, 400}));
        set(1, kCounter);
        emit(0xe5810000); // str r0, [r1]
        linux_call({"mmap2"_number, "0p3a"});
        const u32 top = here();
        const u32 calls = dice_.pick({0, 10, 80}); // in a hundred
        for (u32 left = dice_.pick({2, 10, 40, 200}); left > 0; --left) {
            markers.push_back(here());
            dice_.below(100) < calls ? call() : instructions();
        }
        set(1, kCounter);
        emit(0xe5910000);                                 // ldr r0, [r1]
        emit(0xe2500001);                                 // subs r0, r0, #1
        emit(0xe5810000);                                 // str r0, [r1]
        emit(0xca000000 | bits(top - here() - 8, 25, 2)); // bgt top
        linux_call({"exit"_number, "s"});

        os::Launch launch;
        launch.segments = {
            {kCode, here() - kCode, code_, Memory::kRead | Memory::kWrite | Memory::kExecute},
            {kData, kDataBytes, data_.substr(0, kDataBytes), Memory::kRead | Memory::kWrite}};
        launch.entry = kCode;
        return launch;
    }

private:
    [[nodiscard]] u32 here() const { return kCode + static_cast<u32>(code_.size()); }
    bool wild() { return dice_.one_in(tameness_); }
    void emit(u32 word) { put(code_, word); }

    // A byte at a time, so that no branch ends the block.
    void set(u32 reg, u32 value) {
        emit(0xe3a00000 | reg << 12 | bits(value, 7, 0)); // mov
        for (u32 byte = 1; byte < 4; ++byte) {
            if (const u32 part = bits(value, (8 * byte) + 7, 8 * byte)) {
                emit(0xe3800000 | reg << 16 | reg << 12 | (16 - (4 * byte)) << 8 | part); // orr
            }
        }
    }

    u32 pointer() {
        if (wild()) {
            return dice_.pick({dice_.edge(), kData + kDataBytes - dice_.below(64),
                               kCode + dice_.below(code_.size())});
        }
        const u32 address = kData + 0x8000 + dice_.below(dice_.pick({64, 4096, 0x10000}));
        return dice_.one_in(8) ? address : address & ~3U;
    }

    u32 block(std::string_view kinds) {
        std::string words;
        for (const char kind : kinds) {
            put(words, argument(kind));
        }
        const auto address = kData + static_cast<u32>(data_.size());
        data_ += words;
        return address;
    }

    u32 argument(char kind) {
        if (wild()) {
            return dice_.edge();
        }
        switch (kind) {
        case 'd': return dice_.below(6);
        case 'n': return kData + (kNameBytes * dice_.below(dice_.pick({4, kNames.size()})));
        case 'b': return pointer();
        case 'v': return block("blblblblblblblbl");
        case 'l': return dice_.below(dice_.pick({4, 70, 9000}));
        case 'o': return dice_.word() & 03303;
        case 'p': return 1 + dice_.below(dice_.pick({5000, 50000}));
        case 's': return dice_.below(8);
        case 'f': return dice_.pick({0x22, 0x22, 0x02});
        case 'a': return 0x22;
        case 'k': return kData + kDataBytes + dice_.below(50000);
        default: return static_cast<u32>(kind - '0');
        }
    }

    void linux_call(const Call& call) {
        for (u32 reg = 0; reg < call.arguments.size(); ++reg) {
            if (call.arguments[reg] == 'm' && !wild()) {
                emit(0xe1a00000 | reg << 12 | kLastMapping); // mov
            } else {
                set(reg, call.arguments[reg] == 'm' ? dice_.edge() : argument(call.arguments[reg]));
            }
        }
        set(7, wild() ? dice_.below(460) : call.number);
        emit(0xef000000);
        if (call.number == "mmap2"_number || call.number == "mremap"_number) {
            emit(0xe3700a01);                      // cmn r0, #4096
            emit(0x91a00000 | kLastMapping << 12); // movls
        }
    }

    void call() {
        if (!dice_.one_in(4)) {
            return linux_call(kLinuxCalls[dice_.below(kLinuxCalls.size())]);
        }
        const Call& call = kSemihostingCalls[dice_.below(kSemihostingCalls.size())];
        set(0, wild() ? dice_.below(0x32) : call.number);
        set(1, wild() ? dice_.edge() : block(call.arguments));
        emit(0xef123456);
    }

    arm::Instruction draw(bool thumb) {
        for (;;) {
            u32 word = dice_.word();
            word = dice_.one_in(2) ? word : (word & 0x0fffffff) | 0xe0000000;
            const arm::Instruction in =
                thumb ? arm::decode_thumb(0, word & 0xffff, 0) : arm::decode_arm(0, word);
            const bool tame =
                in.kind != arm::Kind::Undefined && !in.branches() &&
                in.kind != arm::Kind::SupervisorCall && !bit(in.writes(), kLastMapping) &&
                !(in.loads() + in.stores() > 0 && (in.rn == arm::kPc || in.rn == in.rm));
            if (tame || (wild() && dice_.one_in(10))) {
                return in;
            }
        }
    }

    void instructions() {
        const bool thumb = dice_.one_in(4);
        const u32 from = here();
        const bool skippable = dice_.one_in(4);
        if (skippable) {
            emit(0); // becomes a conditional branch over these instructions
        }
        for (u32 left = dice_.pick({1, 3, 30}); left > 0; --left) {
            const arm::Instruction in = draw(thumb);
            if (in.loads() + in.stores() > 0) {
                aim(in);
            }
            if (thumb) {
                emit(0xe28fc001);                     // add ip, pc, #1
                emit(0xe12fff1c);                     // bx ip
                put(code_, in.encoding | 0x46c00000); // it, then nop
                put(code_, 0x46c04778);               // bx pc; nop
            } else {
                emit(in.encoding);
            }
        }
        if (dice_.one_in(30)) {
            set(0, kCode + (dice_.below(code_.size()) & ~3U));
            emit(0xe5901000); // ldr r1, [r0]
            emit(0xe5801000); // str r1, [r0]
        }
        if (skippable) {
            std::string branch;
            put(branch, dice_.below(15) << 28 | 0x0a000000 | bits(here() - from - 8, 25, 2));
            code_.replace(from - kCode, 4, branch);
        }
    }

    void aim(const arm::Instruction& in) {
        if (in.rm < arm::kPc && in.kind != arm::Kind::Swap) {
            const bool grows = in.operand != arm::Operand::Register;
            set(in.rm, wild() ? dice_.edge() : grows ? 0 : dice_.below(256));
        }
        if (in.rn < arm::kPc) {
            set(in.rn, pointer());
        }
    }

    Dice& dice_;
    u32 tameness_; // one value in this many is wild
    std::string code_;
    std::string data_;
};

void damage(os::Launch& launch, Dice& dice) {
    os::Segment& segment = launch.segments[dice.below(launch.segments.size())];
    switch (dice.below(9)) {
    case 0: segment.address = dice.edge(); break;
    case 1: segment.size = dice.edge(); break;
    case 2: segment.permissions = static_cast<u8>(dice.word()); break;
    case 3: launch.segments.push_back({dice.edge(), dice.edge(), "bytes", 7}); break;
    case 4: launch.entry = dice.one_in(2) ? dice.edge() : kCode + dice.below(256); break;
    case 5: launch.stack = {dice.edge(), dice.edge()}; break;
    case 6: launch.heap = {dice.edge(), dice.edge()}; break;
    case 7: launch.program_headers = {dice.edge(), dice.edge()}; break;
    default: launch.argv.assign(dice.pick({0, 1, 300}), std::string(dice.below(9000), '"'));
    }
}

std::vector<Machine> random_program(Dice& dice, Request& request) {
    std::vector<u32> places; // of some of its instructions
    request.instruction_set = "xscale";
    os::Launch& launch = request.launch = Writer(dice).write(places);
    launch.argv = {"program", "two words"};
    launch.files = {{"input", std::string(dice.below(20000), 'x')}};
    launch.standard_input = "standard input";
    launch.max_memory_bytes = dice.pick({100'000, 1 << 20, 1 << 20, 128 << 20, 0x80000000});
    launch.max_output_bytes = dice.pick({100, 1 << 20, 1 << 20, 1 << 20});
    while (dice.one_in(6)) {
        damage(launch, dice);
    }
    if (!request.whole) {
        request.markers = {places[dice.below(places.size())], places[dice.below(places.size())]};
    }
    return random_machines(dice, places);
}

const ProgramKind kPrograms("ARMv5TE", 2, random_program);

} // namespace
} // namespace pkbench::fuzz
