// Random RV32 programs. Each instruction is a row of the decoder's table with random fields, mended
// so that it mostly stays within the program and its data.
#include "fuzz/programs.hpp"

#include "isa/riscv/csrs.hpp"

namespace pkbench::fuzz {
namespace {

using riscv::Kind;

constexpr u32 kCode = 0x10000;
constexpr u32 kData = 0x21000; // the middle of it
constexpr u32 kBase = 8;       // the register that points there
constexpr u32 kCounter = 9;    // of the loop round the program
constexpr u32 kEcall = 0x73;

constexpr u32 with(u32 word, u32 high, u32 low, u32 value) {
    const u32 mask = bits(~0U, high, low) << low;
    return (word & ~mask) | ((value << low) & mask);
}
constexpr u32 addi(u32 rd, u32 rs1, u32 value) { return value << 20 | rs1 << 15 | rd << 7 | 0x13; }

class Writer {
public:
    Writer(Dice& dice, riscv::Extensions has) : dice_(dice), has_(has) {}

    std::string write(std::vector<u32>& places) {
        for (u32 reg = 3; reg < 32; ++reg) {
            set(reg, dice_.edge());
        }
        set(kBase, kData);
        set(kCounter, dice_.pick({1, 3, 200}));
        const u32 top = here();
        for (u32 left = dice_.pick({5, 50, 300}); left > 0; --left) {
            places.push_back(here());
            dice_.one_in(40) ? call() : instruction();
        }
        put(addi(kCounter, kCounter, ~0U));
        put(0x00048863); // beqz s1, past the next three
        set(riscv::kT0, top);
        put(0x00028067); // jr t0
        set(riscv::kA7, 93);
        put(kEcall);
        return code_;
    }

private:
    [[nodiscard]] u32 here() const { return kCode + static_cast<u32>(code_.size()); }
    void put(u32 word, u32 bytes = 4) { code_.append(reinterpret_cast<const char*>(&word), bytes); }
    void set(u32 reg, u32 value) {
        put(((value + 0x800) & ~0xfffU) | reg << 7 | 0x37); // lui
        put(addi(reg, reg, value));
    }

    void call() {
        set(riscv::kA7,
            dice_.pick({63, 64, 64, 62, 134, 214, 403, dice_.one_in(9) ? dice_.below(440) : 64}));
        set(riscv::kA0, dice_.below(3));
        set(riscv::kA0 + 1, kData);
        set(riscv::kA0 + 2, dice_.below(64));
        put(kEcall);
    }

    u32 random_word() {
        const std::span<const riscv::Encoding> all = riscv::encodings();
        const riscv::Encoding& row = all[dice_.below(dice_.one_in(2) ? 38 : all.size())];
        const u32 word = row.pattern.value | (dice_.word() & ~row.pattern.mask);
        const u32 misaligned = (has_ & riscv::Zicclsm) != 0 && dice_.one_in(4) ? 0 : 3;
        switch (row.kind) {
        case Kind::Load:
        case Kind::Store:
        case Kind::Atomic: {
            const u32 offset = row.pattern.bits_of(row.kind == Kind::Load ? 'A' : 'B');
            return with(word, 19, 15, kBase) & ~((offset & (0 - offset)) * misaligned);
        }
        // These skip the instruction that is put after them.
        case Kind::Branch: return with(with(word, 31, 25, 0), 11, 7, dice_.pick({4, 8}));
        case Kind::Jump: return with(word, 31, 12, 8 << 8);
        case Kind::Csr: return with(word, 31, 20, dice_.pick({0xb00, 0xb00, 0x340, 0x320, 0xb02}));
        default: return word;
        }
    }

    void instruction() {
        const bool is_wild = dice_.one_in(400);
        for (;;) {
            const bool is_short = dice_.one_in(4);
            const u32 word = is_short ? (dice_.word() & 0xfffc) | dice_.below(3) : random_word();
            const riscv::Instruction in =
                is_short ? riscv::decode_compressed(word) : riscv::decode_word(word);
            const bool branches = in.kind() == Kind::Branch || in.kind() == Kind::Jump;
            const bool is_tame = (in.any_of & has_) != 0 && in.rd != kBase && in.rd != kCounter &&
                                 in.kind() != Kind::JumpRegister &&
                                 in.kind() < (is_short ? Kind::Load : Kind::Call);
            if (is_wild || is_tame) {
                put(word, in.size);
                if (branches) {
                    put(addi(riscv::kA0, riscv::kA0, 1));
                }
                return;
            }
        }
    }

    Dice& dice_;
    riscv::Extensions has_;
    std::string code_;
};

std::vector<Machine> random_program(Dice& dice, Request& request) {
    const riscv::Extensions has =
        (dice.one_in(2) ? ~0U : dice.word() | riscv::Base) & ~u32{riscv::F};
    for (u32 index = 0; index < riscv::kExtensionNames.size(); ++index) {
        request.instruction_set +=
            bit(has, index) ? std::string(riscv::kExtensionNames[index]) + "_" : "";
    }
    std::vector<u32> places; // of some of its instructions
    const std::string code = Writer(dice, has).write(places);
    std::string data(0x2000, '\0');
    std::ranges::generate(data, [&] { return static_cast<char>(dice.word()); });

    os::Launch& launch = request.launch;
    launch.segments = {
        {kCode, static_cast<u32>(code.size()), code, Memory::kRead | Memory::kExecute},
        {kData - 0x1000, 0x2000, data, Memory::kRead | Memory::kWrite}};
    launch.entry = kCode;
    launch.argv = {"program"};
    launch.standard_input = "standard input";
    launch.max_memory_bytes = dice.pick({100'000, 128 << 20, 128 << 20, 0x80000000});
    launch.max_output_bytes = 1 << 20;
    if (!request.whole && dice.one_in(2)) {
        request.markers = {places[dice.below(places.size())], places[dice.below(places.size())]};
    }
    // The last traps on a misaligned access, so no machine gives it one to time.
    constexpr std::array kCores{"ibex", "ibex-maxperf", "cv32e40p", "vexriscv"};
    const u32 cores = kCores.size() - ((has & riscv::Zicclsm) != 0 ? 1 : 0);
    std::vector<Machine> machines = random_small_machines(dice, kCores[dice.below(cores)], places);
    for (Machine& machine : machines) {
        for (const std::string& name : class_names) {
            machine.values[name + ".cycles"] = dice.pick({1, 1, 2, 64});
        }
    }
    return machines;
}

const ProgramKind kPrograms("RISC-V", 1, random_program);

} // namespace
} // namespace pkbench::fuzz
