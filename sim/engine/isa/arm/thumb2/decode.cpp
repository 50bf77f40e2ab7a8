#include "isa/arm/thumb2/decode.hpp"

#include <algorithm>

#include "base/fault.hpp"
#include "isa/arm/thumb2/encoding.hpp"

namespace pkbench::arm {
namespace thumb2 {

u32 Fields::operator[](char letter) const {
    u32 value = 0;
    u32 width = 0;
    u32 place = 0;
    for (auto each = pattern_.rbegin(); each != pattern_.rend(); ++each) {
        if (*each == letter) {
            value |= bits(word_, place, place) << width++;
        }
        place += *each == ' ' ? 0 : 1;
    }
    return value;
}

u8 Fields::reg(char letter) const {
    if (!has(letter)) {
        return kZero;
    }
    const auto capital = static_cast<char>(letter - 'a' + 'A');
    const u32 number = (*this)[letter];
    return static_cast<u8>(has(capital) ? kS0 + (2 * number) + (*this)[capital] : number);
}

namespace {

const Encoding* row_of(const Instruction& in) {
    const std::array narrow{kNarrow};
    const std::array wide{kDataProcessing, kLoadsAndStores, kBranchesAndControl, kMultiplies,
                          kFloatingPoint};
    for (const Table table : in.size == 2 ? std::span<const Table>(narrow) : wide) {
        const auto found = std::ranges::find_if(
            table, [&](const Encoding& row) { return (in.encoding & row.mask) == row.value; });
        if (found != table.end()) {
            return &*found;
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

Kind classify(Instruction& in, const Encoding& row, Isa isa) {
    const Fields f(row.pattern, in.encoding);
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
} // namespace thumb2

Instruction decode_thumb2(u32 address, u32 half, u32 following, u8 it_state, Isa isa) {
    const bool wide = starts_wide_instruction(half);
    Instruction blank{.address = address,
                      .encoding = wide ? half << 16 | following : half,
                      .pc_value = address + 4,
                      .size = static_cast<u8>(wide ? 4 : 2),
                      .thumb = true};
    Instruction in = blank;
    if (const thumb2::Encoding* row = thumb2::row_of(in)) {
        in.kind = thumb2::classify(in, *row, isa);
    } else if (!wide) {
        in = decode_thumb(address, half, 0);
    }
    if (it_state != 0) {
        thumb2::put_in_it_block(in, it_state);
        blank.condition = in.condition;
        blank.it_state_after = in.it_state_after;
    }
    return in.kind == Kind::Undefined ? blank : in;
}

std::string why_undefined(const Instruction& in, Isa isa) {
    using thumb2::Needs;
    std::string undefined = "undefined instruction " + hex(in.encoding);
    const thumb2::Encoding* row = isa == Isa::V5TE ? nullptr : thumb2::row_of(in);
    if (row == nullptr) {
        return undefined;
    }
    const thumb2::Fields f(row->pattern, in.encoding);
    const std::string name(thumb2::name_of(*row, f));
    const Needs needs = thumb2::needs_of(*row, f);
    if (name == "-") {
        return undefined;
    }
    if (thumb2::provides(isa, needs)) {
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
