// The encodings of FPv4-SP (sections A6.4 to A6.7), and of what else lies in the coprocessor space.
// The FPU's registers are numbered after the core's, so moves, loads and stores are the usual ones.
#include "isa/arm/decode/encoding.hpp"
#include "isa/arm/semantics/floats.hpp"

namespace pkbench::arm::decoding {
namespace {

using enum FloatOperation;
using enum Needs;

constexpr u32 kSign = 0x80000000;

// The field v chooses between `first` and the operation after it.
template <FloatOperation first>
Kind arithmetic(Instruction& in, const Fields& f) {
    in.immediate = static_cast<u32>(first) + f['v'];
    in.accumulate = first >= MultiplyAdd;
    in.rs = in.accumulate ? in.rd : kZero;
    return Kind::FloatArithmetic;
}

Kind copy(Instruction& in, u8 to, u8 from) {
    in.rd = to;
    in.rn = kZero;
    in.rm = from;
    in.operand = Operand::Register;
    return Kind::DataProcessing;
}

Kind move(Instruction& in, const Fields& /*f*/) { return copy(in, in.rd, in.rm); }

template <Opcode opcode>
Kind change_sign(Instruction& in, const Fields& /*f*/) {
    in.opcode = opcode;
    in.rn = in.rm;
    in.rm = kZero;
    in.immediate = kSign;
    return Kind::DataProcessing;
}

// VFPExpandImm() in the manual.
Kind constant(Instruction& in, const Fields& f) {
    const u32 field = f['i'];
    in.immediate = (bit(field, 7) ? kSign : 0) | (bit(field, 6) ? 0x3e000000 : 0x40000000) |
                   bits(field, 5, 0) << 19;
    return Kind::DataProcessing;
}

Kind compare(Instruction& in, const Fields& /*f*/) {
    in.rn = in.rd;
    in.rd = kZero;
    return Kind::FloatCompare;
}

Kind convert_half(Instruction& in, const Fields& f) {
    in.rn = f.is_set('o') ? in.rd : kZero; // it keeps the other half
    return f.is_set('o') ? Kind::FloatToHalf : Kind::HalfToFloat;
}

Kind from_integer(Instruction& in, const Fields& f) {
    in.immediate = std::bit_cast<u32>(FixedPoint{32, 0, f.is_set('s'), true});
    return Kind::FixedToFloat;
}

Kind to_integer(Instruction& in, const Fields& f) {
    in.immediate = std::bit_cast<u32>(FixedPoint{32, 0, f.is_set('s'), !f.is_set('v')});
    return Kind::FloatToFixed;
}

Kind convert_fixed(Instruction& in, const Fields& f) {
    const u32 width = f.is_set('w') ? 32 : 16;
    const u32 whole_bits = f['i'] << 1 | f['j'];
    in.rm = in.rd;
    in.immediate = std::bit_cast<u32>(FixedPoint{
        static_cast<u8>(width), static_cast<u8>(width - whole_bits), !f.is_set('U'), false});
    return unless(whole_bits > width, f.is_set('o') ? Kind::FloatToFixed : Kind::FixedToFloat);
}

// The field h is the half of a doubleword register.
Kind move_one(Instruction& in, const Fields& f) {
    const auto single = static_cast<u8>(in.rn + f['h']);
    const Kind kind = f.is_set('o') ? copy(in, f.reg('a'), single) : copy(in, single, f.reg('a'));
    return unless(f.has('h') && f.is_set('N'), kind);
}

// With w set, an instruction names a doubleword register, of which there are 16.
Kind move_two(Instruction& in, const Fields& f) {
    const std::array core{f.reg('a'), f.reg('e')};
    const std::array fpu{in.rm, static_cast<u8>(in.rm + 1)};
    const bool to_core = f.is_set('o');
    in.rd = (to_core ? core : fpu)[0];
    in.rd2 = (to_core ? core : fpu)[1];
    in.rm = (to_core ? fpu : core)[0];
    in.rs = (to_core ? fpu : core)[1];
    return unless(fpu[1] >= kFloatsEnd || (f.is_set('w') && f.is_set('M')) || in.rd == in.rd2,
                  Kind::MovePair);
}

Kind read_flags(Instruction& in, const Fields& /*f*/) {
    in.set_flags = true;
    return Kind::ReadFloatStatus;
}

Kind transfer(Instruction& in, const Fields& f) {
    in.rn = f.reg('b');
    in.pc_value &= ~3U;
    in.immediate = 4 * f['i'];
    in.subtract = !f.is_set('U');
    if (f.is_set('w')) {
        in.width = Width::Double;
        in.rd2 = in.rd + 1;
    }
    return unless((f.is_set('w') && f.is_set('D')) || (in.rn == kPc && !f.is_set('v')),
                  f.is_set('v') ? Kind::Load : Kind::Store);
}

Kind multiple(Instruction& in, const Fields& f) {
    const u32 words = f['i'];
    in.rn = f.has('n') ? in.rn : kSp;
    in.immediate = 4 * words;
    in.write_back = bit(in.encoding, 21);
    in.before = in.subtract = bit(in.encoding, 24);
    const bool bad_doubles = f.is_set('w') && (f.is_set('D') || words % 2 != 0);
    return unless(words == 0 || in.rd + words > kFloatsEnd || bad_doubles,
                  f.is_set('v') ? Kind::LoadFloats : Kind::StoreFloats);
}

constexpr Decode kAbsent = plain<Kind::Undefined>;

// clang-format off
constexpr auto kRows = std::to_array<Encoding>({
    // Data processing
    {"11101110 0D00 nnnn  dddd 101z NvM0 mmmm", "VMLA VMLS",   arithmetic<MultiplyAdd>, Fpu},
    {"11101110 0D01 nnnn  dddd 101z NvM0 mmmm", "VNMLS VNMLA", arithmetic<MultiplyAddToNegated>, Fpu},
    {"11101110 0D10 nnnn  dddd 101z NvM0 mmmm", "VMUL VNMUL",  arithmetic<Multiply>, Fpu},
    {"11101110 0D11 nnnn  dddd 101z NvM0 mmmm", "VADD VSUB",   arithmetic<Add>, Fpu},
    {"11101110 1D00 nnnn  dddd 101z N0M0 mmmm", "VDIV",        arithmetic<Divide>, Fpu},
    {"11101110 1D01 nnnn  dddd 101z NvM0 mmmm", "VFNMS VFNMA", arithmetic<FusedAddToNegated>, Fpu},
    {"11101110 1D10 nnnn  dddd 101z NvM0 mmmm", "VFMA VFMS",   arithmetic<FusedAdd>, Fpu},
    {"11101110 1D11 iiii  dddd 101z 0000 iiii", "VMOV",        constant, Fpu},
    {"11101110 1D11 0000  dddd 101z 01M0 mmmm", "VMOV",        move, Fpu},
    {"11101110 1D11 0000  dddd 101z 11M0 mmmm", "VABS",        change_sign<Opcode::Bic>, Fpu},
    {"11101110 1D11 0001  dddd 101z 01M0 mmmm", "VNEG",        change_sign<Opcode::Eor>, Fpu},
    {"11101110 1D11 0001  dddd 101z 11M0 mmmm", "VSQRT",       arithmetic<SquareRoot>, Fpu},
    {"11101110 1D11 001o  dddd 101z v1M0 mmmm", "VCVTB VCVTT", convert_half, Fpu},
    {"11101110 1D11 0100  dddd 101z v1M0 mmmm", "VCMP VCMPE",  compare, Fpu},
    {"11101110 1D11 0101  dddd 101z v100 0000", "VCMP VCMPE",  compare, Fpu},
    {"11101110 1D11 1000  dddd 101z s1M0 mmmm", "VCVT",        from_integer, Fpu},
    {"11101110 1D11 110s  dddd 101z v1M0 mmmm", "VCVTR VCVT",  to_integer, Fpu},
    {"11101110 1D11 1o1U  dddd 101z w1j0 iiii", "VCVT",        convert_fixed, Fpu},

    // Transfers to and from the core's registers
    {"11101110 000o nnnn  aaaa 1010 N001 0000", "VMOV", move_one, Fpu},
    {"11101110 00ho nnnn  aaaa 1011 N001 0000", "VMOV", move_one, Fpu},
    {"11101100 010o eeee  aaaa 101w 00M1 mmmm", "VMOV", move_two, Fpu},
    {"11101110 1110 0001  mmmm 1010 0001 0000", "VMSR", plain<Kind::WriteFloatStatus>, Fpu},
    {"11101110 1111 0001  1111 1010 0001 0000", "VMRS", read_flags, Fpu},
    {"11101110 1111 0001  dddd 1010 0001 0000", "VMRS", plain<Kind::ReadFloatStatus>, Fpu},

    // Loads and stores
    {"11101101 UD0v bbbb  dddd 101w iiii iiii", "VSTR VLDR",     transfer, Fpu},
    {"11101101 0D10 1101  dddd 101w iiii iiii", "VPUSH",         multiple, Fpu},
    {"11101100 1D1v 1101  dddd 101w iiii iiii", "VSTM VPOP",     multiple, Fpu},
    {"11101100 1Dxv nnnn  dddd 101w iiii iiii", "VSTM VLDM",     multiple, Fpu},
    {"11101101 0D1v nnnn  dddd 101w iiii iiii", "VSTMDB VLDMDB", multiple, Fpu},

    // These are here to be named in a fault.
    {"11101110 1x11 0111  xxxx 101x 11x0 xxxx", "VCVT",                        kAbsent, DoublePrecision},
    {"11101110 1x11 011v  xxxx 101x v1x0 xxxx", "VRINTR VRINTZ VRINTX -",      kAbsent, LaterFpu},
    {"11111110 0xxx xxxx  xxxx 101x x0x0 xxxx", "VSEL",                        kAbsent, LaterFpu},
    {"11111110 1x00 xxxx  xxxx 101x xvx0 xxxx", "VMAXNM VMINNM",               kAbsent, LaterFpu},
    {"11111110 1x11 10vv  xxxx 101x 01x0 xxxx", "VRINTA VRINTN VRINTP VRINTM", kAbsent, LaterFpu},
    {"11111110 1x11 11vv  xxxx 101x x1x0 xxxx", "VCVTA VCVTN VCVTP VCVTM",     kAbsent, LaterFpu},
    {"111x11xx xxxx xxxx  xxxx 101x xxxx xxxx", "-",                           kAbsent},
    {"111x1100 010v xxxx  xxxx xxxx xxxx xxxx", "MCRR MRRC",                   kAbsent, Coprocessor},
    {"111x110x xxxv xxxx  xxxx xxxx xxxx xxxx", "STC LDC",                     kAbsent, Coprocessor},
    {"111x1110 xxxv xxxx  xxxx xxxx xxxv xxxx", "CDP MCR CDP MRC",             kAbsent, Coprocessor},
});
// clang-format on

} // namespace

constinit const Table kFloatingPoint = kRows;

} // namespace pkbench::arm::decoding
