#include "isa/arm/decode/decode.hpp"

#include <algorithm>

#include "base/fault.hpp"
#include "isa/arm/decode/encoding.hpp"

namespace pkbench::arm {
namespace decoding {
namespace {

const Encoding* row_of(const Instruction& in) {
    const std::array narrow{kNarrow};
    const std::array wide{kDataProcessing, kLoadsAndStores, kBranchesAndControl, kMultiplies,
                          kFloatingPoint};
    for (const Table table : in.size == 2 ? std::span<const Table>(narrow) : wide) {
        if (const Encoding* row = first_match(table, in.encoding)) {
            return row;
        }
    }
    return nullptr;
}

std::string_view name_of(const Encoding& row, const Fields& f) {
    std::string_view names = row.names;
    for (u32 skipped = 0; skipped < f['v']; ++skipped) {
        names.remove_prefix(names.find(' ') + 1);
    }
    return names.substr(0, names.find(' '));
}

// The field z is the manual's sz.
Needs needs_of(const Encoding& row, const Fields& f) {
    return f.is_set('z') ? Needs::DoublePrecision : row.needs;
}

bool provides(Isa isa, Needs needs) {
    return needs == Needs::Nothing ||
           (isa == Isa::V7EM && (needs == Needs::Dsp || needs == Needs::Fpu));
}

Kind classify(Instruction& in, const Encoding& row, u32 word, Isa isa) {
    const Fields f(row.pattern, word);
    const auto is_pc = [&](char letter) { return f.reg(letter) == kPc; };
    if (name_of(row, f) == "-" || !provides(isa, needs_of(row, f)) ||
        std::ranges::any_of(std::string_view("dnmae"), is_pc)) {
        return Kind::Undefined;
    }
    in.rd = f.reg('d');
    in.rn = f.reg('n');
    in.rm = f.reg('m');
    in.set_flags = f.is_set('S');
    in.immediate = f['v'];
    return row.decode(in, f);
}

// Gives `blank`, which is Undefined, unless the table has a valid use for the word.
Instruction from_table(Table table, u32 word, const Instruction& blank) {
    Instruction in = blank;
    if (const Encoding* row = first_match(table, word)) {
        in.kind = classify(in, *row, word, Isa::V5TE);
    }
    return in.kind == Kind::Undefined ? blank : in;
}

// ITAdvance() in the manual.
u8 advance(u8 it_state) {
    return bits(it_state, 2, 0) == 0 ? 0 : (it_state & 0xe0) | ((it_state << 1) & 0x1f);
}

void put_in_it_block(Instruction& in, u8 it_state) {
    const bool misplaced =
        in.conditional() || in.kind == Kind::IfThen || (in.branches() && advance(it_state) != 0);
    in.kind = unless(misplaced, in.kind);
    in.condition = in.kind == Kind::Breakpoint ? kAlways : it_state >> 4;
    in.it_state_after = advance(it_state);
    if (in.size == 2 && !(in.kind == Kind::DataProcessing && is_comparison(in.opcode))) {
        in.set_flags = false;
    }
}

} // namespace
} // namespace decoding

Instruction decode_arm(u32 address, u32 word) {
    const auto condition = static_cast<u8>(std::min<u32>(word >> 28, kAlways));
    return decoding::from_table(
        decoding::kArm, word,
        {.address = address, .encoding = word, .pc_value = address + 8, .condition = condition});
}

Instruction decode_thumb(u32 address, u32 half, u32 following) {
    const Instruction blank{
        .address = address, .encoding = half, .pc_value = address + 4, .size = 2, .thumb = true};
    return starts_wide_instruction(half)
               ? decoding::from_table(decoding::kThumbCalls, half << 16 | following, blank)
               : decoding::from_table(decoding::kThumb, half, blank);
}

Instruction decode_thumb2(u32 address, u32 half, u32 following, u8 it_state, Isa isa) {
    const bool wide = starts_wide_instruction(half);
    Instruction blank{.address = address,
                      .encoding = wide ? half << 16 | following : half,
                      .pc_value = address + 4,
                      .size = static_cast<u8>(wide ? 4 : 2),
                      .thumb = true};
    Instruction in = blank;
    if (const decoding::Encoding* row = decoding::row_of(in)) {
        in.kind = decoding::classify(in, *row, in.encoding, isa);
    } else if (!wide) {
        in = decode_thumb(address, half, 0);
    }
    if (it_state != 0) {
        decoding::put_in_it_block(in, it_state);
        blank.condition = in.condition;
        blank.it_state_after = in.it_state_after;
    }
    return in.kind == Kind::Undefined ? blank : in;
}

std::string why_undefined(const Instruction& in, Isa isa) {
    using decoding::Needs;
    std::string undefined = "undefined instruction " + hex(in.encoding);
    const decoding::Encoding* row = isa == Isa::V5TE ? nullptr : decoding::row_of(in);
    if (row == nullptr) {
        return undefined;
    }
    const decoding::Fields f(row->pattern, in.encoding);
    const std::string name(decoding::name_of(*row, f));
    const Needs needs = decoding::needs_of(*row, f);
    if (name == "-") {
        return undefined;
    }
    if (decoding::provides(isa, needs)) {
        return undefined + ": the manual calls this use of " + name + " unpredictable";
    }
    constexpr std::array kReasons{"",
                                  "it is one of the Cortex-M4's DSP instructions",
                                  "it needs the Cortex-M4's floating-point unit",
                                  "it needs double precision",
                                  "it needs the FPv5 floating-point unit of later cores",
                                  "it needs a coprocessor"};
    return undefined + ": the " + (isa == Isa::V7M ? "Cortex-M3" : "Cortex-M4") + " lacks " + name +
           (needs == Needs::DoublePrecision ? ".F64" : "") + " (" +
           kReasons[static_cast<u32>(needs)] + ")";
}

} // namespace pkbench::arm
